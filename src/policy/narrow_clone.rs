//! Clones that do not know their remote's trunk, such as one made with `--single-branch`.
//!
//! There a branch seems to share no history with trunk, and a review would start from the first commit.
//! This tells that case from a truly unrelated history, and gives the fetch that mends it.

use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::text::one_line;

/// The first remote, if this clone fetches only some of its branches.
pub fn single_branch_remote(repo: &Repo) -> Option<String> {
    let remote = repo.remotes().into_iter().next()?;
    let specs = repo.config_all(&format!("remote.{remote}.fetch"));
    let fetches_all = specs.is_empty() || specs.iter().any(|spec| spec.contains("refs/heads/*"));
    if fetches_all { None } else { Some(remote) }
}

/// Work that shares history with a remote, and none with trunk, would be reviewed from the first commit.
/// That is an error where this clone cannot know the remote's trunk.
pub(super) fn unfetched_trunk(repo: &Repo, tip: ObjectId) -> Result<Option<Error>> {
    let Some(remote) = repo.remotes().into_iter().next() else { return Ok(None) };
    let is_single_branch = single_branch_remote(repo).is_some();
    let head = format!("refs/remotes/{remote}/HEAD");
    let is_head_stale = repo.symbolic(&head)?.is_some() && repo.reference(&head)?.is_none();
    if !is_single_branch && !is_head_stale {
        return Ok(None);
    }
    // A clone of one tag has no branch at all.
    let mut fetched = repo.tips_of_remote(&remote)?;
    fetched.extend(repo.tips("refs/tags/")?);
    if repo.merge_base(tip, &fetched)?.is_none() {
        return Ok(None);
    }
    let remote = one_line(&remote);
    let remote = shell_words::quote(&remote);
    let deepen = if repo.is_shallow()? { " --unshallow" } else { "" };
    let fetch = format!("git fetch{deepen} {remote} && git remote set-head {remote} --auto");
    let error = if is_single_branch {
        Error::new(
            "this clone fetches only some branches, and the work shares no history with trunk as fetched",
        )
        .hint(format!("Run `git remote set-branches {remote} '*' && {fetch}`, and try again."))
    } else {
        Error::new(format!(
            "{remote}/HEAD names a branch that is gone, so this clone does not know its trunk"
        ))
        .hint(format!("Run `{fetch}`, and try again."))
    };
    Ok(Some(
        error.hint(format!(
            "If the remote names no default branch, run `git remote set-head {remote} BRANCH`."
        )),
    ))
}
