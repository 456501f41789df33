//! Scans the commits that a push would publish.
//!
//! Models see only the net change, but a push publishes every commit, its message, and the messages of
//! tags. `commit` scans a batch, and `scanned` remembers what was clean, so that each commit is read
//! once.

use std::collections::{HashMap, HashSet};

use super::commit::Scanner;
use super::objection::{self, Objection, TAG_MESSAGE};
use super::published::PublishedSearch;
use super::refusal::Refusal;
use super::scanned::ParentsByCommit;
use super::{Guard, undo};
use crate::error::Result;
use crate::git::{ObjectId, Repo};

/// After this many commits, progress is recorded. A scan that is cut short goes on from there.
const BATCH: usize = 8192;

/// How far a scan has come, in commits.
#[derive(Debug, Clone, Copy)]
pub struct ScanProgress {
    pub done: usize,
    pub total: usize,
}

impl Guard {
    /// For a review: what the commits that `tips` reach, and `known` does not, would be the first to
    /// publish. A review cannot know where they will go, so what any remote has counts as published.
    pub fn history(&self, repo: &Repo, known: &[ObjectId], tips: &[ObjectId]) -> Result<Vec<Refusal>> {
        let mut objections = self.in_commits(repo, known, tips, &|_| ())?;
        if objections.is_empty() {
            return Ok(Vec::new());
        }
        let published = [known, &repo.fetched_tips()?].concat();
        let unpublished: HashSet<_> =
            repo.commits_between(&published, &commits_of(repo, tips))?.into_iter().collect();
        objections.retain(|objection| objection.commit.is_none_or(|commit| unpublished.contains(&commit)));
        self.refuse_unpublished(repo, objections, &published)
    }

    /// What a push of `tips` would be the first to publish at a remote that has `held`. Each value is
    /// reported once, at the oldest commit that adds it. A tip may be an annotated tag.
    pub fn push(
        &self,
        repo: &Repo,
        held: &[ObjectId],
        tips: &[ObjectId],
        progress: &(dyn Fn(ScanProgress) + Sync),
    ) -> Result<Vec<Refusal>> {
        let objections = self.in_commits(repo, held, tips, progress)?;
        self.refuse_unpublished(repo, objections, held)
    }

    /// Whether the commits hold nothing that would need a look at what is published. It records no refusal.
    pub fn is_plainly_clean(&self, repo: &Repo, held: &[ObjectId], tips: &[ObjectId]) -> Result<bool> {
        let objections = self.in_commits(repo, held, tips, &|_| ())?;
        Ok(self.apply_waivers(objections)?.remaining.is_empty())
    }

    fn refuse_unpublished(
        &self,
        repo: &Repo,
        objections: Vec<Objection>,
        published: &[ObjectId],
    ) -> Result<Vec<Refusal>> {
        let remaining = self.apply_waivers(objections)?.remaining;
        if remaining.is_empty() {
            return Ok(Vec::new());
        }
        // The published commit that the work started from is the likeliest to have the value too.
        let mut likeliest = match remaining.iter().rev().find_map(|objection| objection.commit) {
            Some(commit) => repo.merge_bases(
                commit,
                &Vec::from_iter(published.iter().filter_map(|&id| repo.commit_of(id))),
            )?,
            None => Vec::new(),
        };
        likeliest.extend(published);
        let mut search = PublishedSearch::new(remaining)?;
        search.look_in(repo, &likeliest)?;
        let remaining = search.unpublished();
        let commits = remaining.iter().filter_map(|objection| objection.commit).collect();
        self.refuse(&remaining, undo::plan(repo, published, &commits)?.as_ref())
    }

    /// Oldest first.
    fn in_commits(
        &self,
        repo: &Repo,
        known: &[ObjectId],
        tips: &[ObjectId],
        progress: &(dyn Fn(ScanProgress) + Sync),
    ) -> Result<Vec<Objection>> {
        let listed = repo.graph_between(known, &commits_of(repo, tips))?;
        let age: HashMap<_, _> = listed.iter().enumerate().map(|(age, (commit, _))| (*commit, age)).collect();
        let mut due: Vec<_> = listed.iter().map(|(commit, _)| *commit).collect();
        let graph: ParentsByCommit = listed.into_iter().collect();
        let scanned = self.scanned();
        let mut clean = scanned.clean_among(&graph);
        due.retain(|commit| !clean.contains(commit));

        let mut outside: HashSet<_> = graph.values().flatten().collect();
        outside.retain(|parent| !graph.contains_key(*parent));
        let known_trees =
            outside.into_iter().flat_map(|&parent| repo.tree_of(parent)).chain([repo.empty_tree()]);
        let scanner = Scanner::new(self, repo, scanned.screened_from(&known_trees.collect()));
        let mut objections = Vec::new();
        for (index, batch) in due.chunks(BATCH).enumerate() {
            let found = scanner.scan(batch, &|done| {
                progress(ScanProgress { done: index * BATCH + done, total: due.len() })
            })?;
            let objected_to: HashSet<_> = found.iter().filter_map(|objection| objection.commit).collect();
            clean.extend(batch.iter().filter(|commit| !objected_to.contains(*commit)));
            objections.extend(found);
            // The agent hook scans commits that it only imagines.
            if !clean.is_empty() && repo.is_stored(batch[0]) {
                self.note_clean(&graph, &clean);
            }
        }
        objections.sort_by_key(|objection| std::cmp::Reverse(objection.commit.map(|commit| age[&commit])));
        for &tip in tips {
            for message in repo.tag_messages(tip)? {
                objections.extend(objection::in_message(TAG_MESSAGE, &message)?);
            }
        }
        Ok(objections)
    }
}

fn commits_of(repo: &Repo, tips: &[ObjectId]) -> Vec<ObjectId> {
    tips.iter().map(|&tip| repo.commit_of(tip).unwrap_or(tip)).collect()
}
