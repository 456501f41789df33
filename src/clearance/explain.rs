//! Finds the reason to give for a candidate that is not cleared. Nothing here can clear one.
//!
//! The most useful reason comes first: a teammate's dissent, an open finding, a verdict on this very
//! tree, and last an earlier state of the same work, from which the block can name what has changed
//! since.

use super::candidate::Candidate;
use super::{Clearance, Cleared, Decision, Inquiry, Reason};
use crate::error::Result;
use crate::findings;
use crate::store::Verdict;

/// How many commits back a block looks for the state that was last reviewed.
const MAX_LOOK_BACK: usize = 50;

impl Clearance<'_> {
    pub(super) fn decision(
        &self,
        cleared: Option<Cleared>,
        candidate: &Candidate,
        inquiry: &Inquiry,
    ) -> Result<Decision> {
        match cleared {
            Some(cleared) => Ok(Decision::Cleared(cleared)),
            None => self.reason(candidate, inquiry).map(Decision::Blocked),
        }
    }

    fn reason(&self, candidate: &Candidate, inquiry: &Inquiry) -> Result<Reason> {
        let fork = self.fork(candidate)?;
        let own = self.own_verdict(candidate, fork)?;
        let has_failed_here = match &own {
            Some(stamp) => !stamp.passes() && self.records.is_own(stamp)?,
            None => false,
        };
        // The obstacle may be to a commit below the candidate, whose code the candidate has since changed.
        if !has_failed_here
            && let Some(dissent) = self.opinion(candidate, fork, candidate.tree)?.dissent.into_iter().next()
        {
            return Ok(Reason::Dissent(dissent.into()));
        }
        if let Some(obstacle) = inquiry.obstacle.get() {
            return Ok(obstacle.clone());
        }
        if let Some(stamp) = own.as_ref().or(self.records.of_tree(candidate.tree)?.first()) {
            return Ok(match stamp.verdict {
                Verdict::Pass | Verdict::Exempt => Reason::WrongBase,
                Verdict::Error => Reason::Damaged,
                _ => Reason::Failed,
            });
        }
        if self.merges_cleared_parents(candidate, inquiry, 0)? {
            return Ok(Reason::EditedMerge);
        }
        let parent = candidate.parents.first().copied().unwrap_or(fork);
        let earlier = self.repo.first_parents(parent, fork, MAX_LOOK_BACK)?.into_iter();
        let of_earlier = earlier
            .filter_map(|commit| self.repo.tree_of(commit).ok())
            .flat_map(|tree| self.records.of_tree(tree).unwrap_or_default());
        let same_paths = self.records.of_change(&self.repo.change_key(fork, candidate.tree)?)?;
        let same_base = same_paths.into_iter().filter(|stamp| stamp.base == fork);
        let Some(last) = of_earlier.chain(same_base).next() else {
            // A review that failed on another base has no verdict here, but its findings still stand.
            let open = findings::open_in(self.records.store, self.repo, fork, candidate.tree, None)?;
            return Ok(open.map_or(Reason::NotReviewed, Reason::OpenFinding));
        };
        let deltas = self.repo.deltas(last.tree, candidate.tree).ok();
        Ok(Reason::Stale { paths: deltas.into_iter().flatten().map(|delta| delta.path).collect() })
    }
}
