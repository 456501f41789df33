//! How commits are related: parents, ancestors, merge bases and ranges.
//!
//! The empty tree stands for "before the first commit", so that a branch with no base needs no case of
//! its own. The walking itself is in `walk`.

use super::{ObjectId, Repo};
use crate::error::Result;

impl Repo {
    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        Ok(self.gix.find_commit(commit)?.parent_ids().map(gix::Id::detach).collect())
    }

    /// A commit is its own ancestor, and the empty tree is every commit's.
    pub fn is_ancestor(&self, ancestor: ObjectId, descendant: ObjectId) -> Result<bool> {
        if ancestor == descendant || ancestor == self.empty_tree() {
            return Ok(true);
        }
        Ok(descendant != self.empty_tree() && self.is_reachable(ancestor, &[descendant])?)
    }

    /// Whether `commit` is an ancestor of any of `tips`.
    pub fn is_reachable(&self, commit: ObjectId, tips: &[ObjectId]) -> Result<bool> {
        if commit == self.empty_tree() {
            return Ok(true);
        }
        Ok(!tips.is_empty() && self.graph.meeting_points(&self.gix, &[commit], tips)?.contains(&commit))
    }

    /// The nearest commit that `commit` shares with any of `others`.
    pub fn merge_base(&self, commit: ObjectId, others: &[ObjectId]) -> Result<Option<ObjectId>> {
        Ok(self.merge_bases(commit, others)?.first().copied())
    }

    /// The shared commits of which none descends from another.
    pub fn merge_bases(&self, commit: ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>> {
        if others.is_empty() {
            return Ok(Vec::new());
        }
        let mut bases = self.graph.meeting_points(&self.gix, &[commit], others)?;
        for point in bases.clone() {
            let rest: Vec<_> = bases.iter().copied().filter(|&other| other != point).collect();
            if self.is_reachable(point, &rest)? {
                bases = rest;
            }
        }
        Ok(bases)
    }

    /// `start` and its first parents, the newest first, up to `most` of them. `end` is left out.
    pub fn first_parents(&self, start: ObjectId, end: ObjectId, most: usize) -> Result<Vec<ObjectId>> {
        let mut line = Vec::new();
        let mut next = Some(start);
        // A shallow clone lacks the last parent.
        while let Some(commit) = next
            && commit != end
            && line.len() < most
            && self.has_object(commit)
        {
            line.push(commit);
            next = self.parents(commit)?.first().copied();
        }
        Ok(line)
    }

    /// The commits that `tips` reach and `known` does not, newest first.
    pub fn commits_between(&self, known: &[ObjectId], tips: &[ObjectId]) -> Result<Vec<ObjectId>> {
        Ok(self.graph_between(known, tips)?.into_iter().map(|(commit, _)| commit).collect())
    }

    /// As [`Self::commits_between`], each with its parents.
    pub fn graph_between(
        &self,
        known: &[ObjectId],
        tips: &[ObjectId],
    ) -> Result<Vec<(ObjectId, Vec<ObjectId>)>> {
        let mut known: Vec<_> = known.iter().copied().filter(|&id| id != self.empty_tree()).collect();
        if known.len() > 1 {
            // gix would read the history back to the oldest of them.
            known = self.graph.meeting_points(&self.gix, tips, &known)?;
        }
        let walk = self.gix.rev_walk(tips.iter().copied()).with_hidden(known).all()?;
        walk.map(|commit| {
            let commit = commit?;
            Ok((commit.id, commit.parent_ids.to_vec()))
        })
        .collect()
    }

    pub fn message(&self, commit: ObjectId) -> Result<String> {
        Ok(self.gix.find_commit(commit)?.message_raw_sloppy().to_string())
    }

    pub fn has_object(&self, id: ObjectId) -> bool {
        id == self.empty_tree() || self.gix.has_object(id)
    }

    /// Whether an object is on disk, and not only in this process.
    pub fn is_stored(&self, id: ObjectId) -> bool {
        gix::objs::Exists::exists(&*self.gix.objects, &id)
    }

    /// A commit that exists only in this process, to reason about one that is not made yet.
    pub fn imagine_commit(&self, tree: ObjectId, parents: &[ObjectId], message: &str) -> Result<ObjectId> {
        // Walks take the newest commit first. A fixed time keeps the id the same for the same content.
        let time = gix::date::Time::new(i64::from(u32::MAX), 0);
        let author = gix::actor::Signature { name: "gainsay".into(), email: "gainsay".into(), time };
        let commit = gix::objs::Commit {
            tree,
            parents: parents.into(),
            committer: author.clone(),
            author,
            encoding: None,
            message: message.into(),
            extra_headers: Vec::new(),
        };
        Ok(self.gix.write_object(&commit)?.detach())
    }
}
