//! `install --ahead`: a commit starts its review, so that the push need not wait for one.
//!
//! There is no daemon. git's hook calls [`start`], which leaves a `worker` behind and returns. The
//! worker waits for the commits to stop coming, runs the ordinary review, and ends itself as soon as
//! its branch has moved on. It leaves an [`Attempt`], from which `news` tells the agent what was found.

mod host;
mod news;
mod worker;

use std::process::Command;

use serde::{Deserialize, Serialize};

pub use host::answer_hook;
pub use worker::work;

use crate::error::{Context, Result};
use crate::git::{ObjectId, Repo, hex};
use crate::store::Store;
use crate::{install, platform, text};

/// What git sets for a hook, or a caller for one git command. The review outlives that command: a
/// temporary index is gone by then, and the project's checks must not commit as its author.
const ONE_COMMANDS_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX \
    GIT_IMPLICIT_WORK_TREE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG_PARAMETERS \
    GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_EDITOR GIT_REFLOG_ACTION";

/// The last background review of one branch that ran to its end.
#[derive(Serialize, Deserialize)]
struct Attempt {
    #[serde(with = "hex")]
    tree: ObjectId,
    /// Its report's time.
    time: String,
    /// What the agent has yet to be told.
    news: Option<String>,
}

impl Attempt {
    fn name(branch: &str) -> String {
        format!("reports/ahead/{:.32}", text::digest([branch]))
    }

    /// It only saves a call or tells of findings that the gate holds too, so a damaged one counts as none.
    fn read(store: &Store, branch: &str) -> Option<Self> {
        store.read(&Self::name(branch)).ok().flatten()
    }

    fn write(&self, store: &Store, branch: &str) -> Result<()> {
        store.write(&Self::name(branch), self)
    }
}

/// Leaves a worker for the branch that has just gained a commit. It decides nothing else, since git waits.
pub fn start() -> Result<()> {
    start_in(&Repo::current()?, &[])
}

fn start_in(repo: &Repo, variables: &[(&str, &str)]) -> Result<()> {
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

fn tip(repo: &Repo, branch: &str) -> Result<Option<ObjectId>> {
    repo.reference(&format!("refs/heads/{branch}"))
}

/// What a branch holds now. A new message or date leaves it as it is, and so needs no new review.
fn tree_at_tip(repo: &Repo, branch: &str) -> Result<Option<ObjectId>> {
    tip(repo, branch)?.map(|commit| repo.tree_of(commit)).transpose()
}
