//! The steps by which a candidate is cleared, for those who need more than a yes: a log that must name each
//! override, and a review that can start above a teammate's.

use std::collections::HashSet;

use super::candidate::Candidate;
use super::{Clearance, Cleared, Inquiry};
use crate::error::Result;
use crate::git::ObjectId;
use crate::store::{Acceptance, Stamp, Waiver};
use crate::team::Topic;

/// How many commits back a teammate's pass is looked for.
const MAX_COMMITS_ABOVE_A_PASS: usize = 100;

/// What people decided, where a candidate is not cleared by reviewers alone.
#[derive(Default)]
pub struct Overrides {
    pub acceptances: Vec<Acceptance>,
    pub waivers: Vec<Waiver>,
}

pub(super) struct ClearedStep {
    pub candidate: Candidate,
    pub cleared: Cleared,
}

impl ClearedStep {
    fn stamp(&self) -> Option<&Stamp> {
        match &self.cleared {
            Cleared::Verdict(stamp) | Cleared::Replay { original: stamp, .. } => Some(stamp),
            _ => None,
        }
    }
}

impl Clearance<'_> {
    /// `held` is as for [`Self::judge`].
    pub fn overrides(&self, candidate: &Candidate, held: &[ObjectId]) -> Result<Overrides> {
        let mut overrides = Overrides::default();
        for step in self.steps(candidate, &Inquiry::given(held))? {
            if let Some(stamp) = step.stamp() {
                let opinion = self.opinion(&step.candidate, self.fork(&step.candidate)?, stamp.tree)?;
                for waiver in stamp.waivers.iter().cloned().chain(opinion.waivers.into_iter().map(Into::into))
                {
                    if !overrides.waivers.contains(&waiver) {
                        overrides.waivers.push(waiver);
                    }
                }
            }
            if let Cleared::Accepted(original) | Cleared::AcceptedReplay { original, .. } = step.cleared {
                overrides.acceptances.push(original);
            }
        }
        Ok(overrides)
    }

    /// The latest commit below the candidate that is cleared by a review in another clone. This clone has no
    /// stored answers on that work, so a review from the fork point would pay for it again.
    pub fn teammates_pass_below(&self, candidate: &Candidate) -> Result<Option<ObjectId>> {
        let Some(&parent) = candidate.parents.first() else { return Ok(None) };
        if !self.team().has_notes()? || !self.team().has_signers()? {
            return Ok(None);
        }
        let fork = self.fork(candidate)?;
        let inquiry = Inquiry::default();
        for commit in self.repo.first_parents(parent, fork, MAX_COMMITS_ABOVE_A_PASS)? {
            let below = Candidate::of_commit(self.repo, commit)?;
            if below.tree == candidate.tree || !self.repo.is_ancestor(fork, commit)? {
                continue;
            }
            self.team().also_read_note_of(below.commit);
            if !self.may_be_known_to_the_team(&below, fork)? {
                continue;
            }
            let steps = self.steps(&below, &inquiry)?;
            if self.is_teammates_work(&steps)? && !self.any_falls_short(&steps)? {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    /// It spares most commits the search for a replay.
    fn may_be_known_to_the_team(&self, candidate: &Candidate, fork: ObjectId) -> Result<bool> {
        let change = || self.repo.change_key(fork, candidate.tree).map(Topic::Change);
        Ok(candidate.parents.len() > 1
            || !self.team().postings(&Topic::Tree(candidate.tree))?.is_empty()
            || !self.team().postings(&change()?)?.is_empty())
    }

    /// Where the top step is this clone's own review, the stored answers reach down to that review's base.
    fn is_teammates_work(&self, steps: &[ClearedStep]) -> Result<bool> {
        for (position, step) in steps.iter().enumerate() {
            let Some(stamp) = step.stamp() else { continue };
            if !self.records.is_own(stamp)? {
                return Ok(true);
            }
            if position == 0 {
                break;
            }
        }
        Ok(false)
    }

    /// Whether a candidate is cleared through a verdict that does not meet trunk's policy.
    pub(super) fn falls_short_of_team(&self, candidate: &Candidate) -> Result<bool> {
        Ok(self.team().has_signers()?
            && self.any_falls_short(&self.steps(candidate, &Inquiry::default())?)?)
    }

    fn any_falls_short(&self, steps: &[ClearedStep]) -> Result<bool> {
        for step in steps {
            if let Some(stamp) = step.stamp()
                && self.team().shortfall(stamp)?.is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The candidate's own step first, then those of the bases and parents that it rests on. There is none
    /// if it is not cleared.
    pub(super) fn steps(&self, candidate: &Candidate, inquiry: &Inquiry) -> Result<Vec<ClearedStep>> {
        let mut seen = HashSet::from([self.repo.empty_tree()]);
        let mut waiting = vec![candidate.clone()];
        let mut steps = Vec::new();
        while let Some(candidate) = waiting.pop() {
            let Some(cleared) = self.clear(&candidate, inquiry, 0)? else { continue };
            let below = match &cleared {
                Cleared::Verdict(stamp) => vec![stamp.base],
                Cleared::CleanMerge => candidate.parents.clone(),
                Cleared::Replay { onto, .. } | Cleared::AcceptedReplay { onto, .. } => vec![*onto],
                Cleared::Settled | Cleared::Accepted(_) => Vec::new(),
            };
            for commit in below {
                // What has landed is not this change's to answer for, even if it was once accepted.
                if seen.insert(commit) && !self.repo.is_reachable(commit, &self.trunk.settled)? {
                    waiting.push(Candidate::of_commit(self.repo, commit)?);
                }
            }
            steps.push(ClearedStep { candidate, cleared });
        }
        Ok(steps)
    }
}
