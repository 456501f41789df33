//! Starts the worker from git's hook, detached, so that the commit returns at once.

use std::process::Command;

use crate::error::{Context, Result};
use crate::git::Repo;
use crate::store::Store;
use crate::{install, platform};

/// What git sets for a hook, or a caller for one git command. The review outlives that command: a
/// temporary index is gone by then, and the project's checks must not commit as its author.
const ONE_COMMANDS_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX \
    GIT_IMPLICIT_WORK_TREE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG_PARAMETERS \
    GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_EDITOR GIT_REFLOG_ACTION";

/// Leaves a worker for the branch that has just gained a commit. It decides nothing else, since git waits.
pub fn start() -> Result<()> {
    start_in(&Repo::current()?, &[])
}

pub(super) fn start_in(repo: &Repo, variables: &[(&str, &str)]) -> Result<()> {
    // No branch is checked out during a rebase, which runs the hook again at its end.
    let (Some(root), Some(branch)) = (repo.workdir(), repo.branch()?) else { return Ok(()) };
    let store = Store::of(repo);
    if !install::ahead::is_on(&store)? || !is_found_from_its_root(repo) {
        return Ok(());
    }
    let mut worker = Command::new(std::env::current_exe().context("cannot find gainsay's own file")?);
    worker.args(["ahead", "work", "--", &branch]).current_dir(root).envs(variables.iter().copied());
    for name in ONE_COMMANDS_VARIABLES.split_whitespace() {
        worker.env_remove(name);
    }
    platform::start_detached(&mut worker, install::ahead::enlist(&store)?)
        .context("cannot start the review in the background")
}

/// With `git --git-dir` and `--work-tree`, the worker would find another repository there, or none.
fn is_found_from_its_root(repo: &Repo) -> bool {
    let real_git_dir = |repo: &Repo| repo.git_dir().canonicalize().ok();
    let found = repo.workdir().and_then(|root| Repo::discover(root).ok());
    found.is_some_and(|found| real_git_dir(&found) == real_git_dir(repo))
}
