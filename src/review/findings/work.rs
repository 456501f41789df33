//! What identifies the work under review, so that a finding whose lines are gone is still known to be its.
//!
//! It is the branch's name and the commits since trunk, as marks. A finding keeps those on which it was
//! seen, and is this work's if they meet.

use crate::error::Result;
use crate::findings::Lineage;
use crate::review::context::Review;
use crate::review::subject::Start;
use crate::source::Mark;

#[derive(Default)]
pub struct WorkIdentity {
    pub lineage: Lineage,
    /// What a finding keeps of it.
    pub branch: Option<Mark>,
    pub tip: Option<Mark>,
}

impl WorkIdentity {
    pub(super) fn of(review: &Review) -> Result<Self> {
        let Some(range) = &review.subject.range else { return Ok(Self::default()) };
        let mut known = vec![range.origin];
        // A base that the user named below the fork point asks for settled commits too.
        if range.origin != range.base || range.start == Start::ForkPoint {
            known.extend(&range.trunk.settled);
        }
        let commits = review.workspace.repo()?.commits_between(&known, &range.tips())?;
        let commits: Vec<_> = commits.iter().map(|commit| Mark::of([commit.to_string()])).collect();
        // Work that is begun on a protected branch, or on none, often gets its own branch only later.
        let by_base = Mark::of([range.origin.to_string()]);
        let by_name = range.branch.as_ref().map(|name| Mark::of([name]));
        let is_unnamed =
            commits.is_empty() && range.branch.as_ref().is_none_or(|name| range.trunk.protects(name));
        Ok(Self {
            branch: if is_unnamed { Some(by_base) } else { by_name },
            tip: commits.first().copied(),
            lineage: Lineage {
                branches: by_name.into_iter().chain([by_base]).collect(),
                commits: commits.into_iter().collect(),
            },
        })
    }
}
