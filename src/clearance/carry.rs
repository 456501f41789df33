//! Clause 4: finds the pass or acceptance that carries over to a candidate.
//!
//! The candidate is split at its fork point, or at one of its own recent commits. What is below the
//! split must be cleared, and what is above it must be a clean replay of a change that passed. As the
//! lower part may be a replay in turn, this follows a whole restack, or squash upon squash.

use super::candidate::Candidate;
use super::replay::{self, Change};
use super::{Clearance, Cleared, Query, strays};
use crate::error::Result;
use crate::git::{self, Delta, ObjectId};
use crate::store::{Acceptance, Stamp};

/// How many commits back a candidate, or a reviewed stack, is split.
const MAX_SPLITS: usize = 30;
/// Splits further back are not tried once so many changed paths have been looked at.
const MAX_PATHS: usize = 300;
/// A reviewed tree that never became objects cannot be compared cheaply, so only the latest few are tried.
const MAX_UNSTORED: usize = 4;

/// The upper part of a candidate.
struct Split {
    change: Change,
    deltas: Vec<Delta>,
}

impl Clearance<'_> {
    /// A replay that a signer has vouched for. Its original may never have been pushed.
    pub(super) fn replayed_by_signer(&self, query: Query) -> Result<Option<Cleared>> {
        let candidate = query.candidate;
        for (onto, original) in self.records.replayed_by_signer(candidate.tree)? {
            let has_only_lost_strays = original.stamp.as_ref().is_some_and(|stamp| stamp.base == onto);
            if !(self.trunk.settings.replay || has_only_lost_strays) || !self.is_cleared_up_to(onto, query)? {
                continue;
            }
            if let Some(original) = original.acceptance {
                return Ok(Some(Cleared::AcceptedReplay { original, onto }));
            }
            // A later verdict on another form of the same change overrules it.
            let verdicts =
                original.stamp.into_iter().chain(self.verdict_on(&self.split(onto, candidate)?, candidate)?);
            if let Some(stamp) = verdicts.max_by(|a, b| a.time.cmp(&b.time)) {
                return self.carried(stamp, onto, query);
            }
        }
        Ok(None)
    }

    pub(super) fn replayed(&self, query: Query) -> Result<Option<Cleared>> {
        let candidate = query.candidate;
        let fork = query.fork;
        let own_commits = match candidate.parents.first() {
            Some(&parent) => self.repo.first_parents(parent, fork, MAX_SPLITS)?,
            None => Vec::new(),
        };
        let mut paths = 0;
        for onto in [fork].into_iter().chain(own_commits) {
            if paths > MAX_PATHS {
                break;
            }
            let split = self.split(onto, candidate)?;
            if onto != fork {
                paths += split.deltas.len();
            }
            if let Some(original) = self.accepted_as(&split)?
                && self.is_cleared_up_to(onto, query)?
            {
                return Ok(Some(Cleared::AcceptedReplay { original, onto }));
            }
            if let Some(stamp) = self.verdict_on(&split, candidate)?
                && self.is_cleared_up_to(onto, query)?
            {
                return self.carried(stamp, onto, query);
            }
        }
        Ok(None)
    }

    /// A pass on the same base for this tree and some stray files. It is no replay, so no setting turns it off.
    pub(super) fn without_strays(&self, query: Query) -> Result<Option<Cleared>> {
        let candidate = query.candidate;
        for stamp in self.records.recent()?.iter().filter(|stamp| stamp.passes()) {
            let onto = stamp.base;
            if strays::restored(self.repo, stamp, candidate.tree)? == Some(stamp.tree)
                && self.is_cleared_up_to(onto, query)?
                && self.clears(stamp, query)?
            {
                return Ok(Some(Cleared::Replay { original: stamp.clone(), onto }));
            }
        }
        Ok(None)
    }

    /// Whether all that the candidate has up to `onto` is cleared.
    fn is_cleared_up_to(&self, onto: ObjectId, query: Query) -> Result<bool> {
        Ok(onto == query.fork || self.rests_on_cleared(onto, query)?)
    }

    /// The newest verdict on a change decides, so one that does not clear it ends the search.
    fn carried(&self, original: Stamp, onto: ObjectId, query: Query) -> Result<Option<Cleared>> {
        Ok(if self.clears(&original, query)? { Some(Cleared::Replay { original, onto }) } else { None })
    }

    fn split(&self, onto: ObjectId, candidate: &Candidate) -> Result<Split> {
        let change = Change { base: onto, tree: candidate.tree };
        Ok(Split { change, deltas: self.repo.deltas(onto, candidate.tree)? })
    }

    fn accepted_as(&self, split: &Split) -> Result<Option<Acceptance>> {
        let replays = |acceptance: &&Acceptance| {
            let Some(base) = acceptance.base else { return false };
            self.carries_over(Change { base, tree: acceptance.tree }, split)
        };
        Ok(self.records.recent_acceptances()?.iter().find(replays).cloned())
    }

    /// The newest verdict on a change of which `split` is a replay, if any such change has passed.
    fn verdict_on(&self, split: &Split, candidate: &Candidate) -> Result<Option<Stamp>> {
        let change_key = git::change_key(&split.deltas);
        let mut stamps = self.records.of_change(&change_key)?;
        stamps.extend(self.records.of_tree(candidate.tree)?);
        stamps.extend(self.records.recent()?.iter().cloned());
        stamps.sort_by(|a, b| (&b.time, b.tree, b.base).cmp(&(&a.time, a.tree, a.base)));
        stamps.dedup();
        let mut unstored = 0;
        for (at, stamp) in stamps.iter().enumerate().filter(|(_, stamp)| stamp.passes()) {
            if !self.repo.has_object(stamp.tree) {
                if unstored == MAX_UNSTORED || !self.may_be_about(stamp, split)? {
                    continue;
                }
                unstored += 1;
            }
            if self.stands_for(stamp, split)? {
                // A failure that cannot be compared may be about this very change.
                let is_overruling = |later: &&Stamp| {
                    !later.passes()
                        && self.replays(Change { base: later.base, tree: later.tree }, split).unwrap_or(true)
                };
                return Ok(Some(stamps[..at].iter().find(is_overruling).unwrap_or(stamp).clone()));
            }
        }
        Ok(None)
    }

    /// By its paths alone: it covers those of the split, or one of its files has moved.
    fn may_be_about(&self, stamp: &Stamp, split: &Split) -> Result<bool> {
        let paths: Vec<_> = stamp.reviewed.iter().chain(&stamp.unreviewed).collect();
        // A renamed file is listed under its new name only.
        if split.deltas.iter().all(|delta| delta.new.is_none() || paths.contains(&&delta.path)) {
            return Ok(true);
        }
        if split.deltas.len() > 2 * paths.len() || !self.repo.has_object(stamp.base) {
            return Ok(false);
        }
        for path in paths {
            if self.repo.has_path(stamp.base, path)? && !self.repo.has_path(split.change.base, path)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `split` is a replay of a stamp's change or of its upper part, with or without its stray files.
    fn stands_for(&self, stamp: &Stamp, split: &Split) -> Result<bool> {
        let fuller = match strays::restored(self.repo, stamp, split.change.tree)? {
            Some(tree) => {
                let change = Change { tree, ..split.change };
                Some(Split { change, deltas: self.repo.deltas(change.base, tree)? })
            }
            None => None,
        };
        for base in self.layers_of(stamp)?.iter().copied() {
            let original = Change { base, tree: stamp.tree };
            if fuller.iter().chain([split]).any(|split| self.carries_over(original, split)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A stamp's base, and the commits above it that were cleared for themselves: the lower branches of a stack.
    fn layers_of(&self, stamp: &Stamp) -> Result<Vec<ObjectId>> {
        let Some(head) = stamp.checkout.as_ref().and_then(|checkout| checkout.head) else {
            return Ok(vec![stamp.base]);
        };
        if let Some(layers) = self.layers.borrow().get(&(stamp.tree, stamp.base)) {
            return Ok(layers.clone());
        }
        let mut layers = vec![stamp.base];
        for commit in self.repo.first_parents(head, stamp.base, MAX_SPLITS)? {
            let tree = self.repo.tree_of(commit)?;
            if tree != stamp.tree
                && (self.records.of_tree(tree)?.iter().any(Stamp::passes)
                    || self.records.acceptance(tree)?.is_some())
            {
                layers.push(commit);
            }
        }
        self.layers.borrow_mut().insert((stamp.tree, stamp.base), layers.clone());
        Ok(layers)
    }

    /// A merge that cannot be tried carries nothing over, and a review of the result still clears it.
    fn carries_over(&self, original: Change, split: &Split) -> bool {
        self.replays(original, split).unwrap_or(false)
    }

    fn replays(&self, original: Change, split: &Split) -> Result<bool> {
        Ok(!split.deltas.is_empty()
            && original.base != split.change.base
            && replay::gives(self.repo, original, split.change, &split.deltas)?
            && self.can_stand_in_for(split.change.base, original.base)?)
    }

    /// Whether `onto` can stand where `base` stood: it descends from it, or has its work in another form,
    /// as after a squash, a rebase or an amendment. A change is not carried to where that work is missing.
    fn can_stand_in_for(&self, onto: ObjectId, base: ObjectId) -> Result<bool> {
        if self.repo.is_ancestor(base, onto)? {
            return Ok(true);
        }
        let fork = self.trunk.fork_point(self.repo, &[base])?;
        if !self.repo.is_ancestor(fork, onto)? {
            return Ok(false);
        }
        let since = self.repo.merge_base(base, &[onto])?.unwrap_or(fork);
        let present = self.repo.deltas(since, onto)?;
        let is_present = |delta: &Delta| present.binary_search_by(|one| one.path.cmp(&delta.path)).is_ok();
        Ok(self.repo.deltas(since, base)?.iter().all(is_present))
    }
}
