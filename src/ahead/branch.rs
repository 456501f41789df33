//! What a local branch holds, for the worker that watches it and the hook that reports on it.

use crate::error::Result;
use crate::git::{ObjectId, Repo};

pub(super) fn tip(repo: &Repo, branch: &str) -> Result<Option<ObjectId>> {
    repo.reference(&format!("refs/heads/{branch}"))
}

/// What a branch holds now. A new message or date leaves it as it is, and so needs no new review.
pub(super) fn tree_at_tip(repo: &Repo, branch: &str) -> Result<Option<ObjectId>> {
    tip(repo, branch)?.map(|commit| repo.tree_of(commit)).transpose()
}
