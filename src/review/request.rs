//! What a user asked to have reviewed, and how. It is stored, so that `dispute` can ask again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::subject::Selector;
use crate::settings::{Posture, Settings};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub subject: Selector,
    pub reviewers: Vec<String>,
    /// An absolute path.
    pub invariants: Option<PathBuf>,
    pub lenses: Vec<String>,
    pub full: bool,
    pub no_prescan: bool,
    pub egress: Option<Posture>,
    pub timeout: Option<u64>,
    pub max_agents: Option<usize>,

    #[serde(skip)]
    pub yes: bool,
    #[serde(skip)]
    pub dry_run: bool,
    #[serde(skip)]
    pub synthesize: bool,
    /// The agent conversation that pays for an automatic review.
    #[serde(skip)]
    pub automatic: Option<String>,
    #[serde(skip)]
    pub dispute: Option<Dispute>,
}

#[derive(Debug, Clone)]
pub struct Dispute {
    pub id: String,
    pub rebuttal: String,
    /// Reviewers to rule on it in place of the panel.
    pub judges: Vec<String>,
}

impl Request {
    /// Flags are the strongest settings.
    pub fn apply_to(&self, settings: Settings) -> Settings {
        Settings {
            egress: self.egress.unwrap_or(settings.egress),
            timeout: self.timeout.unwrap_or(settings.timeout),
            max_agents: self.max_agents.unwrap_or(settings.max_agents),
            prescan: settings.prescan && !self.no_prescan,
            ..settings
        }
    }

    /// The command that reviews this subject again.
    pub fn command(&self) -> String {
        shell_words::join(["gainsay".into(), "review".into()].into_iter().chain(self.subject.arguments()))
    }
}
