//! What a project asks of a review: its settings, the files that instruct reviewers, and what each
//! changed path needs.
//!
//! All of it comes from trunk as last fetched, whatever base a review has. A change therefore cannot
//! weaken its own review, and a laptop, the gate and CI read the same rules.

mod branches;
mod class;
mod files;
mod generated;
mod settings;
mod trunk;

use std::cell::OnceCell;

pub use branches::Published;
pub use class::{Class, Omission};
pub use files::{GUIDE_NAMES, LENS_FOLDER, PolicyFile, ROOT_GUIDES, SEMGREP_RULES, SIGNERS_FILE, team_file};
pub use generated::is_lockfile;
pub use settings::*;
pub use trunk::{Trunk, single_branch_remote};

use crate::error::Result;
use crate::git::{ObjectId, Repo};

pub struct Policy<'a> {
    pub settings: Settings,
    /// The settled commit that has the policy files. There is none outside a repository, or before trunk exists.
    source: Option<(&'a Repo, ObjectId)>,
    /// The paths that policy files link to.
    linked: OnceCell<Vec<String>>,
}

impl<'a> Policy<'a> {
    pub fn of_trunk(repo: &'a Repo, trunk: &Trunk) -> Self {
        Self::new(trunk.settings.clone(), trunk.tip.map(|tip| (repo, tip)))
    }

    /// With the team file alone and nobody's own settings, so that everyone gets the same answers.
    pub fn of_team(repo: &'a Repo, commit: ObjectId) -> Result<Self> {
        Ok(Self::new(Settings::of_team(team_file(repo, commit)?.as_deref())?, Some((repo, commit))))
    }

    pub fn outside_a_repository() -> Result<Self> {
        Ok(Self::new(Settings::load(None, None)?, None))
    }

    pub fn commit(&self) -> Option<ObjectId> {
        self.source.map(|(_, commit)| commit)
    }

    /// The policy of the team whose member this is.
    pub fn team(&self) -> Result<Option<Self>> {
        self.source.map(|(repo, commit)| Self::of_team(repo, commit)).transpose()
    }

    fn new(settings: Settings, source: Option<(&'a Repo, ObjectId)>) -> Self {
        Self { settings, source, linked: OnceCell::new() }
    }
}
