//! The usual subject: from a base commit to the working tree, the index or a commit.
//!
//! Uncommitted work becomes a tree in memory, so all three are compared and stamped alike. With no
//! `--base`, the review starts at the fork point, or above it where a teammate's review has passed.

use super::Subject;
use super::range::{CommitRange, Start};
use crate::clearance::{Candidate, Clearance, untracked_in};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::policy::Trunk;
use crate::review::Workspace;
use crate::review::outcome::Kind;
use crate::share::Sharer;
use crate::ui::Ui;

pub enum NewSide<'a> {
    Working,
    Staged,
    Commit(&'a str),
}

/// The base that a review asks for.
#[derive(Clone, Copy)]
pub enum BaseChoice<'a> {
    Named(&'a str),
    ForkPoint,
    /// The fork point, or a teammate's pass above it.
    Cheapest,
}

pub fn subject(workspace: &Workspace, trunk: Trunk, tip: NewSide, base: BaseChoice) -> Result<Subject> {
    let repo = workspace.repo()?;
    let is_working = matches!(tip, NewSide::Working);
    let uncommitted = |tree| Candidate::on_head(repo, tree);
    let (name, candidate, branch) = match tip {
        NewSide::Working => ("the working tree", uncommitted(repo.capture_working_tree()?)?, repo.branch()?),
        NewSide::Staged => ("the index", uncommitted(repo.staged_tree()?)?, repo.branch()?),
        NewSide::Commit(revision) => (
            revision,
            Candidate::of_commit(repo, repo.commit_named(revision)?)?,
            branch_named(repo, revision)?,
        ),
    };
    let later_base = match base {
        BaseChoice::Named(name) => Some(shared_base(repo, name, candidate.tips())?),
        BaseChoice::ForkPoint => None,
        BaseChoice::Cheapest => teammates_pass(workspace, &trunk, &candidate)?,
    };
    let mut range = CommitRange::new(repo, trunk, candidate, later_base, branch)?;
    let since = match (base, later_base) {
        (BaseChoice::Named(name), _) => name.into(),
        (_, Some(commit)) => {
            range.start = Start::TeammatesPass;
            format!("{}, which a teammate's review passed", commit.to_hex_with_len(10))
        }
        _ if range.base == repo.empty_tree() => "the beginning".into(),
        _ => format!("its fork from {}", range.trunk.branch_of(repo, range.base)?),
    };
    let mut subject = Subject::new(Kind::Change, format!("{name} since {since}"));
    subject.files = repo.changes(range.base, range.tree())?;
    if is_working {
        range.checkout.untracked = untracked_in(repo, &subject.files)?;
    }
    if later_base.is_none()
        && let Some(warning) = range.warning(repo)?
    {
        Ui.note(&warning);
        subject.notes.push(warning);
    }
    subject.range = Some(range);
    Ok(subject)
}

fn teammates_pass(workspace: &Workspace, trunk: &Trunk, candidate: &Candidate) -> Result<Option<ObjectId>> {
    let repo = workspace.repo()?;
    let store = &workspace.store;
    if let Err(fault) = (Sharer { repo, trunk, store }).catch_up_on(candidate.tips()) {
        Ui.note(format_args!("The team's verdicts could not be fetched: {}.", fault.cause()));
    }
    Clearance::new(repo, trunk, store).teammates_pass_below(candidate)
}

/// Where the change left `base`. What `base` has gained since is no part of the change.
fn shared_base(repo: &Repo, base: &str, tips: &[ObjectId]) -> Result<ObjectId> {
    if base.parse().ok() == Some(repo.empty_tree()) {
        return Ok(repo.empty_tree());
    }
    repo.merge_base(repo.commit_named(base)?, tips)?.ok_or_else(|| {
        Error::new(format!("`{base}` shares no history with this change"))
            .hint("Choose another base. In a shallow clone, run `git fetch --unshallow`.")
    })
}

fn branch_named(repo: &Repo, revision: &str) -> Result<Option<String>> {
    if matches!(revision, "HEAD" | "@") {
        return repo.branch();
    }
    let name = revision.strip_prefix("refs/heads/").unwrap_or(revision);
    Ok(repo.reference(&format!("refs/heads/{name}")).ok().flatten().map(|_| name.into()))
}
