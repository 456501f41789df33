//! What a project asks of a review: its settings, the files that instruct reviewers, and what each
//! changed path needs.
//!
//! All of it comes from trunk as last fetched, whatever base a review has. A change therefore cannot
//! weaken its own review, and a laptop, the gate and CI read the same rules.

mod branches;
mod class;
mod files;
mod generated;
mod narrow_clone;
mod rules;
mod settings;
mod team_file;
mod trunk;

use std::cell::OnceCell;

pub use branches::Published;
pub use class::{Class, Omission};
pub use files::{GUIDE_NAMES, LENS_FOLDER, PolicyFile, ROOT_GUIDES, SEMGREP_RULES, SIGNERS_FILE};
pub use generated::is_lockfile;
pub use narrow_clone::single_branch_remote;
pub use rules::Policy;
pub use settings::{
    Activation, Effort, Globs, Posture, ReviewerSettings, Settings, SettingsFile, Severity, TEAM_FILE,
    clone_file, user_file,
};
pub use team_file::team_file;
pub use trunk::Trunk;

use crate::error::Result;
use crate::git::{ObjectId, Repo};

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
