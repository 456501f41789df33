//! What a user asked to have reviewed, and how. It is stored, so that `dispute` can ask again.

use std::path::PathBuf;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::subject::Selector;
use crate::policy::{Posture, Settings};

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

    /// The command that repeats this review with `more` flags, in backticks. A custom reviewer's
    /// command may hold anything, so it is never printed.
    pub fn again(&self, more: &[&str]) -> String {
        let is_custom = self.reviewers.iter().any(|spec| spec.contains('='));
        let posture = self.egress.and_then(|posture| posture.to_possible_value());
        let valued = (self.reviewers.iter().filter(|_| !is_custom).map(|spec| ("--reviewer", spec.clone())))
            .chain(self.lenses.iter().map(|lens| ("--lens", lens.clone())))
            .chain(self.invariants.iter().map(|path| ("--invariants", path.display().to_string())))
            .chain(posture.map(|posture| ("--egress", posture.get_name().into())));
        let mut words = [vec!["gainsay".into(), "review".into()], self.subject.arguments()].concat();
        words.extend(valued.flat_map(|(flag, value)| [flag.into(), value]));
        words.extend(self.full.then_some("--full").iter().chain(more).map(|&flag| flag.into()));
        format!("`{}`{}", shell_words::join(words), if is_custom { " with the same reviewers" } else { "" })
    }
}
