//! Remembers what was found clean, in one small file however long the history is.
//!
//! A set of commits is kept as its edges: the newest of them, and the parents at which it stops. Other
//! rules or another policy give the file another name, so what they found is never believed. A record
//! that is lost, damaged or overwritten by another process costs one more scan.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Guard;
use crate::git::ObjectId;
use crate::{mask, text};

/// How many stretches and how many changes are kept.
const MOST_KEPT: usize = 64;

/// For each commit, its parents.
pub(super) type ParentsByCommit = HashMap<ObjectId, Vec<ObjectId>>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Scanned {
    #[serde(serialize_with = "mask::verbatim")]
    stretches: Vec<Stretch>,
    /// Pairs of trees: the second holds nothing to refuse beyond what the first holds.
    #[serde(serialize_with = "mask::verbatim")]
    changes: Vec<[String; 2]>,
}

/// The commits that `tips` reach without passing one of `stops`.
#[derive(Serialize, Deserialize)]
struct Stretch {
    tips: Vec<String>,
    stops: Vec<String>,
}

impl Guard {
    /// Records that the whole change from `base_tree` to `tree` was screened with no refusal, so
    /// that a commit of `tree` needs only its message scanned.
    pub fn note_scanned(&self, base_tree: ObjectId, tree: ObjectId) {
        if self.seen().needs_second_look {
            return;
        }
        let mut scanned = self.scanned();
        let change = [base_tree, tree].map(|id| id.to_string());
        if !scanned.changes.contains(&change) {
            scanned.changes.insert(0, change);
            scanned.changes.truncate(MOST_KEPT);
            let _ = self.store.write(&self.record_name(), &scanned);
        }
    }

    /// Records that `clean`, which are commits of `graph`, hold nothing to object to.
    pub(super) fn note_clean(&self, graph: &ParentsByCommit, clean: &HashSet<ObjectId>) {
        let parents: HashSet<_> = clean.iter().flat_map(|commit| &graph[commit]).copied().collect();
        let stretch = Stretch {
            tips: clean.difference(&parents).map(ObjectId::to_string).collect(),
            stops: parents.difference(clean).map(ObjectId::to_string).collect(),
        };
        let mut scanned = self.scanned();
        // One that reaches further back than this scan did is still worth keeping.
        scanned.stretches.retain(|old| {
            !ids(&old.tips).all(|tip| clean.contains(&tip))
                || !ids(&old.stops).all(|stop| graph.contains_key(&stop) || parents.contains(&stop))
        });
        scanned.stretches.insert(0, stretch);
        scanned.stretches.truncate(MOST_KEPT);
        let _ = self.store.write(&self.record_name(), &scanned);
    }

    pub(super) fn scanned(&self) -> Scanned {
        self.store.read(&self.record_name()).ok().flatten().unwrap_or_default()
    }

    fn record_name(&self) -> String {
        let policy = [&self.secret_files, &self.fixtures].map(|globs| globs.patterns().join("\0"));
        format!("scanned/{:.32}", text::digest(policy.into_iter().chain([mask::rules_version()])))
    }
}

impl Scanned {
    /// The commits of `graph` that are known to be clean.
    pub fn clean_among(&self, graph: &ParentsByCommit) -> HashSet<ObjectId> {
        let mut clean = HashSet::new();
        for stretch in &self.stretches {
            let mut passed: HashSet<_> = ids(&stretch.stops).collect();
            // With a stop missing, the walk would run on into commits that were never scanned.
            if passed.len() != stretch.stops.len() {
                continue;
            }
            let mut waiting: Vec<_> = ids(&stretch.tips).collect();
            while let Some(commit) = waiting.pop() {
                if let Some(parents) = graph.get(&commit)
                    && passed.insert(commit)
                {
                    clean.insert(commit);
                    waiting.extend(parents);
                }
            }
        }
        clean
    }

    /// The trees that a review found to add nothing to one of `known`.
    pub fn screened_from(&self, known: &HashSet<ObjectId>) -> HashSet<ObjectId> {
        let changes = self
            .changes
            .iter()
            .filter(|[base, _]| base.parse().is_ok_and(|base: ObjectId| known.contains(&base)));
        changes.filter_map(|[_, tree]| tree.parse().ok()).collect()
    }
}

fn ids(written: &[String]) -> impl Iterator<Item = ObjectId> {
    written.iter().filter_map(|id| id.parse().ok())
}
