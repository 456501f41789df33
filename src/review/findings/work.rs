//! What identifies the work under review, so that a finding whose lines are gone is still known to be its.

use crate::error::Result;
use crate::findings::Lineage;
use crate::review::Review;
use crate::review::subject::Start;
use crate::source::Mark;

#[derive(Default)]
pub struct Work {
    pub lineage: Lineage,
    /// What a finding keeps of it.
    pub branch: Option<Mark>,
    pub tip: Option<Mark>,
}

impl Work {
    pub(super) fn of(review: &Review) -> Result<Self> {
        let Some(range) = &review.subject.range else { return Ok(Self::default()) };
        let known: Vec<_> = range
            .trunk
            .settled
            .iter()
            .copied()
            .filter(|_| range.origin != range.base || range.start == Start::ForkPoint)
            .chain([range.origin])
            .collect();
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
