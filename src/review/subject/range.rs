//! A change from a base commit to the working tree, the index or a commit.

use super::Subject;
use crate::clearance::Candidate;
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::policy::Trunk;
use crate::review::outcome::Kind;

pub enum Tip<'a> {
    Working,
    Staged,
    Commit(&'a str),
}

pub struct Range {
    /// A commit, or the empty tree.
    pub base: ObjectId,
    pub candidate: Candidate,
    pub trunk: Trunk,
    /// Whether `base` is the fork point, so that a pass is all that the gate needs.
    pub from_fork_point: bool,
    /// Whether the verdict goes to the gate.
    pub stamps: bool,
    /// The branch that the work is on. Open findings follow it.
    pub branch: Option<String>,
}

impl Range {
    pub fn tree(&self) -> ObjectId {
        self.candidate.tree
    }

    /// The newest commits of the change.
    pub fn tips(&self) -> Vec<ObjectId> {
        self.candidate.commit.map_or_else(|| self.candidate.parents.clone(), |commit| vec![commit])
    }

    /// Commits that are not this change's to answer for.
    pub fn known(&self) -> Vec<ObjectId> {
        self.trunk.settled.iter().copied().chain([self.base]).collect()
    }
}

pub fn subject(repo: &Repo, tip: Tip, base: Option<&str>) -> Result<Subject> {
    let trunk = Trunk::find(repo)?;
    let uncommitted = |tree| Candidate::on_head(repo, tree);
    let (name, candidate, branch) = match tip {
        Tip::Working => ("the working tree", uncommitted(repo.capture_working_tree()?)?, repo.branch()?),
        Tip::Staged => ("the index", uncommitted(repo.staged_tree()?)?, repo.branch()?),
        Tip::Commit(revision) => (
            revision,
            Candidate::of_commit(repo, repo.commit_named(revision)?)?,
            branch_named(repo, revision)?,
        ),
    };
    let mut range =
        Range { base: repo.empty_tree(), candidate, trunk, from_fork_point: true, stamps: true, branch };
    let start = match base {
        None => {
            range.base = range.trunk.fork_point(repo, &range.tips())?;
            match range.base == repo.empty_tree() {
                true => "the beginning".into(),
                false => format!("its fork from {}", range.trunk.name),
            }
        }
        Some(base) => {
            range.base = shared_base(repo, base, &range.tips())?;
            range.from_fork_point = range.trunk.fork_point(repo, &range.tips()).ok() == Some(range.base);
            base.into()
        }
    };
    let subject =
        Subject::new(Kind::Change, format!("{name} since {start}"), repo.settings_at(Some(range.base))?);
    Ok(Subject { files: repo.changes(range.base, range.tree())?, range: Some(range), ..subject })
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
