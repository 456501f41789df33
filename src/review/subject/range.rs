//! Where a change stands in git: its base, its newest commits, and trunk.
//!
//! The base is usually the fork point, but a user or a teammate's pass can move it. [`Start`] says
//! which, because that decides whether a pass is enough to land, and whether the review may close
//! findings.

use crate::clearance::Candidate;
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::policy::{Published, Trunk, single_branch_remote};
use crate::store::ReviewedCheckout;
use crate::text::{count, one_line};

/// What a range's base is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    ForkPoint,
    /// A later commit that a teammate's review has cleared.
    TeammatesPass,
    /// A later commit that the user named, on a remote's gated branch such as a colleague's.
    Published,
    Elsewhere,
}

impl Start {
    /// Whether a pass from here is all that any landing needs.
    pub fn covers_the_work(self) -> bool {
        matches!(self, Self::ForkPoint | Self::TeammatesPass)
    }
}

pub struct CommitRange {
    /// A commit, or the empty tree.
    pub base: ObjectId,
    /// Where the whole piece of work starts: the fork point, or `base` if that is older.
    pub origin: ObjectId,
    pub candidate: Candidate,
    pub trunk: Trunk,
    pub start: Start,
    /// What a pass keeps, so that it can carry over to a part of this change.
    pub checkout: ReviewedCheckout,
    /// Whether the verdict goes to the gate.
    pub stamps: bool,
    /// The branch that the work is on. Open findings follow it.
    pub branch: Option<String>,
}

impl CommitRange {
    /// With no `base`, it starts at the fork point.
    pub(super) fn new(
        repo: &Repo,
        trunk: Trunk,
        candidate: Candidate,
        base: Option<ObjectId>,
        branch: Option<String>,
    ) -> Result<Self> {
        let fork = trunk.fork_point(repo, candidate.tips());
        let base = base.map_or_else(|| fork.clone(), Ok)?;
        // A shallow clone may have the base and lack the fork point.
        let fork = fork.ok();
        let origin = match fork {
            Some(fork) if repo.is_ancestor(fork, base)? => fork,
            _ => base,
        };
        let is_published = || {
            let tips: Vec<_> = trunk.published(repo, None)?.iter().map(|branch| branch.tip).collect();
            repo.is_reachable(base, &tips)
        };
        let start = if fork == Some(base) {
            Start::ForkPoint
        } else if base != origin && is_published()? {
            Start::Published
        } else {
            Start::Elsewhere
        };
        Ok(Self {
            base,
            origin,
            start,
            checkout: ReviewedCheckout { head: candidate.tips().first().copied(), untracked: Vec::new() },
            candidate,
            trunk,
            stamps: true,
            branch,
        })
    }

    pub fn tree(&self) -> ObjectId {
        self.candidate.tree
    }

    /// The newest commits of the change.
    pub fn tips(&self) -> Vec<ObjectId> {
        self.candidate.tips().into()
    }

    /// What to say before anything is spent, if the range holds commits of another remote branch.
    pub(super) fn warning(&self, repo: &Repo) -> Result<Option<String>> {
        let Some(&tip) = self.candidate.tips().first() else { return Ok(None) };
        let mut others = self.trunk.published(repo, None)?;
        others.retain(|other| Some(other.branch()) != self.branch.as_deref());
        let Some((other, shared)) = Published::nearest(repo, &others, tip, self.base)? else {
            return self.untracked_branch_warning(repo, tip);
        };
        // A branch that has all of the work is a copy of it, or is built on it.
        if Some(shared) == self.candidate.commit {
            return Ok(None);
        }
        let commits = count(repo.commits_between(&[self.base], &[shared])?.len(), "commit");
        let name = one_line(&other.name);
        Ok(Some(format!(
            "This review includes {commits} of {name}. To leave that out, add `--base {}`. If {} is a long-lived \
             branch, list it under `protected` in the settings.",
            shell_words::quote(&name),
            one_line(other.branch()),
        )))
    }

    /// A single-branch clone can hold a release branch with no remote-tracking ref, so none of it is settled.
    fn untracked_branch_warning(&self, repo: &Repo, tip: ObjectId) -> Result<Option<String>> {
        let Some(remote) = single_branch_remote(repo) else { return Ok(None) };
        for full_name in repo.ref_names("refs/heads/")? {
            let branch = &full_name["refs/heads/".len()..];
            if self.trunk.protects(branch)
                && repo.reference(&format!("refs/remotes/{remote}/{branch}"))?.is_none()
                && let Some(shared) = repo.merge_base(tip, repo.reference(&full_name)?.as_slice())?
                && !repo.is_ancestor(shared, self.base)?
            {
                let commits = count(repo.commits_between(&[self.base], &[shared])?.len(), "commit");
                let [remote, branch] =
                    [&remote, branch].map(|name| shell_words::quote(&one_line(name)).into_owned());
                return Ok(Some(format!(
                    "This review includes {commits} of {branch}, which this clone does not track. If {remote} has that \
                     branch, leave it out with `git remote set-branches --add {remote} {branch} && git fetch {remote}`."
                )));
            }
        }
        Ok(None)
    }

    /// Commits that are not this change's to answer for.
    pub fn known(&self) -> Vec<ObjectId> {
        self.trunk.settled.iter().copied().chain([self.base]).collect()
    }
}
