//! Finds where histories meet, and reads each commit at most once in a process.
//!
//! This is git's own method: paint the ancestors of both sides, newest first, and keep the first
//! commits that get both colours. It differs in when it stops. Without a commit-graph file, git and gix
//! go on to the oldest tip that they were given, which with a ten-year-old release branch is most of
//! the history. Here, tips that are much older than all the commits in question are left unread.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use gix::hashtable::HashMap;

use crate::error::{Context, Error, Result};
use gix::ObjectId;

/// How much older than its ancestor a commit may claim to be, among several tips. Past that, an older
/// meeting point may be given, so that more is reviewed.
const CLOCK_SKEW_SECONDS: i64 = 24 * 60 * 60;

const OURS: u8 = 1;
const THEIRS: u8 = 2;
const SHARED: u8 = OURS | THEIRS;
/// An ancestor of a meeting point.
const STALE: u8 = 4;

#[derive(Default)]
pub(super) struct CommitCache {
    nodes: RefCell<HashMap<ObjectId, Arc<Node>>>,
    file: OnceCell<Option<gix::commitgraph::Graph>>,
}

struct Node {
    time: i64,
    parents: Vec<ObjectId>,
}

#[derive(Default)]
struct Painting {
    colours: HashMap<ObjectId, u8>,
    /// Of commits with the same time, the one that was queued first comes first.
    queue: BinaryHeap<(i64, Reverse<usize>, ObjectId)>,
    queued: usize,
}

impl Painting {
    fn colour(&self, commit: &ObjectId) -> u8 {
        self.colours.get(commit).copied().unwrap_or(0)
    }

    fn paint(&mut self, commit: ObjectId, time: i64, colour: u8) {
        *self.colours.entry(commit).or_default() |= colour;
        self.queued += 1;
        self.queue.push((time, Reverse(self.queued), commit));
    }

    fn waiting(&self) -> impl Iterator<Item = (ObjectId, u8)> {
        self.queue.iter().map(|(_, _, commit)| (*commit, self.colour(commit)))
    }

    /// The meeting points, if no commit that is still waiting can add one or make one redundant.
    fn outcome(&self, found: &[ObjectId]) -> Option<Vec<ObjectId>> {
        let mut points: Vec<_> = found.iter().copied().filter(|id| self.colour(id) == SHARED).collect();
        let mut has_open_point = false;
        for (commit, colour) in self.waiting() {
            if colour == OURS {
                return None;
            }
            if colour == SHARED && !points.contains(&commit) {
                has_open_point = true;
                points.push(commit);
            }
        }
        let is_final = points.len() == 1 || (points.len() > 1 && !has_open_point);
        if is_final { Some(points) } else { None }
    }
}

impl CommitCache {
    /// Commits that both sides reach, and that between them reach all such commits. One may be an
    /// ancestor of another.
    pub(super) fn meeting_points(
        &self,
        repo: &gix::Repository,
        ours: &[ObjectId],
        theirs: &[ObjectId],
    ) -> Result<Vec<ObjectId>> {
        let mut painting = Painting::default();
        for (tips, colour) in [(ours, OURS), (theirs, THEIRS)] {
            for &tip in tips {
                let lacking =
                    || Error::new("a commit is missing from this repository").hint("Run `git fsck`.");
                painting.paint(tip, self.node(repo, tip)?.ok_or_else(lacking)?.time, colour);
            }
        }
        let mut found = Vec::new();
        let mut oldest_of_ours = i64::MAX;
        while let Some(&(time, _, commit)) = painting.queue.peek() {
            if ours.iter().all(|tip| painting.colour(tip) & THEIRS != 0) {
                return Ok(ours.into());
            }
            if painting.waiting().all(|(_, colour)| colour & STALE != 0) {
                break;
            }
            if theirs.len() > 1
                && time.saturating_add(CLOCK_SKEW_SECONDS) < oldest_of_ours
                && let Some(points) = painting.outcome(&found)
            {
                return Ok(points);
            }
            painting.queue.pop();
            let mut colour = painting.colour(&commit);
            if colour == OURS {
                oldest_of_ours = oldest_of_ours.min(time);
            } else if colour == SHARED {
                if !found.contains(&commit) {
                    found.push(commit);
                }
                colour |= STALE;
            }
            for &parent in &self.node(repo, commit)?.expect("it was read when it was queued").parents {
                // A shallow clone lacks some parents.
                if painting.colour(&parent) & colour != colour
                    && let Some(node) = self.node(repo, parent)?
                {
                    painting.paint(parent, node.time, colour);
                }
            }
        }
        found.retain(|commit| painting.colour(commit) == SHARED);
        Ok(found)
    }

    fn node(&self, repo: &gix::Repository, commit: ObjectId) -> Result<Option<Arc<Node>>> {
        if let Some(node) = self.nodes.borrow().get(&commit) {
            return Ok(Some(node.clone()));
        }
        let node = match self.node_from_file(repo, commit)? {
            Some(node) => node,
            None => {
                let Some(object) = repo.try_find_object(commit)? else { return Ok(None) };
                let object = object.try_into_commit().context("cannot read a commit")?;
                // git takes a date that it cannot read for the oldest.
                let time = object.time().map_or(0, |time| time.seconds);
                Node { time, parents: object.parent_ids().map(gix::Id::detach).collect() }
            }
        };
        let node = Arc::new(node);
        self.nodes.borrow_mut().insert(commit, node.clone());
        Ok(Some(node))
    }

    fn node_from_file(&self, repo: &gix::Repository, commit: ObjectId) -> Result<Option<Node>> {
        // The file only saves time, so a damaged one is passed over.
        let file = self.file.get_or_init(|| repo.commit_graph_if_enabled().ok().flatten());
        let Some(file) = file else { return Ok(None) };
        let Some(entry) = file.commit_by_id(commit) else { return Ok(None) };
        let mut parents = Vec::new();
        for position in entry.iter_parents() {
            parents.push(file.id_at(position.context("cannot read git's commit-graph file")?).into());
        }
        Ok(Some(Node { time: entry.committer_timestamp().cast_signed(), parents }))
    }
}
