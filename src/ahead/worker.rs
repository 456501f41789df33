//! The process that reviews one commit in the background.
//!
//! Nobody stops a worker from outside, so no process id is stored that could come to name another
//! process. Each watches its own branch, and exits when that holds another tree. `process` then ends
//! its reviewers, as it does however gainsay ends. The answers that had arrived are stored, and the next
//! review uses them.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use super::branch::{tip, tree_at_tip};
use super::last_run::LastRun;
use super::news;
use crate::clearance::{Candidate, Clearance, Decision};
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::policy::Trunk;
use crate::review::outcome::Report;
use crate::review::{self, Request, Selector, Workspace};
use crate::store::Store;
use crate::ui::Ui;
use crate::{install, text};

/// How long a commit must stay the last one before anything is spent on it.
const QUIET: Duration = Duration::from_secs(2);
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub fn work(branch: &str, ui: &Ui) -> Result<()> {
    let Some(tree) = tree_at_tip(&Repo::current()?, branch)? else { return Ok(()) };
    let Workspace { root, store, .. } = Workspace::current()?;
    exit_once_stale(root.clone(), branch.into(), tree);
    thread::sleep(QUIET);

    // An amend runs two hooks, and a hook manager may run ours twice. The later worker finds the first one's record.
    let _one_for_each_branch = store.lock(&format!("locks/ahead-{:.16}", text::digest([branch])))?;
    let was_tried = LastRun::read(&store, branch).is_some_and(|last_run| last_run.tree == tree);
    if was_tried || !is_still_current(&root, branch, tree)? {
        return Ok(());
    }
    let report = match review_if_due(branch, ui) {
        Ok(Some(report)) => report,
        Ok(None) => return Ok(()),
        Err(error) => Report::of_error(&error),
    };
    LastRun { tree, time: report.time.clone(), news: news::of(report) }.write(&store, branch)
}

fn exit_once_stale(root: PathBuf, branch: String, tree: ObjectId) {
    thread::spawn(move || {
        // An error means that the worktree or the store has gone.
        while is_still_current(&root, &branch, tree).unwrap_or(false) {
            thread::sleep(BETWEEN_LOOKS);
        }
        std::process::exit(0);
    });
}

/// It opens the repository anew, because an open one may remember its refs.
fn is_still_current(root: &Path, branch: &str, tree: ObjectId) -> Result<bool> {
    let repo = Repo::discover(root)?;
    Ok(install::ahead::is_on(&Store::of(&repo))? && tree_at_tip(&repo, branch)? == Some(tree))
}

fn review_if_due(branch: &str, ui: &Ui) -> Result<Option<Report>> {
    let workspace = Workspace::current()?;
    let repo = workspace.repo()?;
    let Some(commit) = tip(repo, branch)? else { return Ok(None) };
    if more_commits_are_coming(repo)? || !gate_would_block(&workspace, branch, commit)? {
        return Ok(None);
    }
    // By its branch, which open findings and the intent follow. A tag of that name would come first.
    let revision =
        if repo.resolve(branch)? == Some(commit) { branch.into() } else { format!("refs/heads/{branch}") };
    // Nothing else is asked for, so the budgets hold.
    let request = Request { subject: Selector::Head { revision, base: None }, ..Request::default() };
    review::run(&workspace, &request, ui).map(Some)
}

/// A rebase, or a series of picks, is under way or has stopped at a conflict.
fn more_commits_are_coming(repo: &Repo) -> Result<bool> {
    let has = |folder| repo.git_dir().join(folder).is_dir();
    let is_rebasing = repo.branch()?.is_none() && (has("rebase-merge") || has("rebase-apply"));
    Ok(is_rebasing || has("sequencer"))
}

fn gate_would_block(workspace: &Workspace, branch: &str, commit: ObjectId) -> Result<bool> {
    let repo = workspace.repo()?;
    let trunk = Trunk::find(repo)?;
    if !trunk.gates(&format!("refs/heads/{branch}")) || workspace.store.pause_in_force().is_some() {
        return Ok(false);
    }
    let clearance = Clearance::new(repo, &trunk, &workspace.store);
    Ok(matches!(clearance.judge(&Candidate::of_commit(repo, commit)?, &[])?, Decision::Blocked(_)))
}
