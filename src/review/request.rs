//! What a user asked to have reviewed, and how. It is stored, so that `dispute` can ask again.
//!
//! Flags that are about one run, such as `--yes`, are not stored. [`Request::again`] turns a request
//! back into a command, which is how each next step repeats the review that the user really ran.

use std::path::PathBuf;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Intent;
use super::subject::Selector;
use crate::findings::FindingId;
use crate::policy::{Posture, Settings};
use crate::reviewer::Spec;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub subject: Selector,
    pub reviewers: Vec<Spec>,
    /// An absolute path.
    pub invariants: Option<PathBuf>,
    pub intent: Option<Intent>,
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
    /// Reviews an old commit as if its base were trunk, with nothing that is known only today.
    #[serde(skip)]
    pub replays_history: bool,
}

#[derive(Debug, Clone)]
pub struct Dispute {
    pub id: FindingId,
    pub rebuttal: String,
    /// Reviewers to rule on it in place of the panel.
    pub judges: Vec<Spec>,
}

impl Request {
    /// Flags are the strongest settings.
    pub fn apply_to(&self, settings: &mut Settings) {
        settings.egress = self.egress.unwrap_or(settings.egress);
        settings.timeout = self.timeout.unwrap_or(settings.timeout);
        settings.max_agents = self.max_agents.unwrap_or(settings.max_agents);
        settings.prescan &= !self.no_prescan;
        if self.replays_history {
            // These commands would see today's checkout.
            settings.checks.clear();
            settings.context.clear();
        }
    }

    /// Whether it asks a question that no earlier pass has answered.
    pub fn asks_for_more(&self) -> bool {
        self.full || self.replays_history || self.invariants.is_some() || !self.lenses.is_empty()
    }

    /// The same review of the whole change, through every lens.
    #[must_use]
    pub fn widened(&self) -> Self {
        Self { subject: self.subject.widened(), lenses: Vec::new(), ..self.clone() }
    }

    /// The command that repeats this review with `more` flags, in backticks. A custom reviewer's
    /// command may hold anything, so it is never printed.
    pub fn again(&self, more: &[&str]) -> String {
        let mut words = vec!["gainsay".to_owned(), "review".to_owned()];
        words.extend(self.subject.arguments());
        let mut add = |flag: &str, value: String| words.extend([flag.into(), value]);
        let is_custom = self.reviewers.iter().any(Spec::is_custom);
        if !is_custom {
            for spec in &self.reviewers {
                add("--reviewer", spec.to_string());
            }
        }
        for lens in &self.lenses {
            add("--lens", lens.clone());
        }
        if let Some(path) = &self.invariants {
            add("--invariants", path.display().to_string());
        }
        if let Some(posture) = self.egress.and_then(|posture| posture.to_possible_value()) {
            add("--egress", posture.get_name().into());
        }
        if self.full {
            words.push("--full".into());
        }
        words.extend(more.iter().map(|&flag| flag.into()));
        format!("`{}`{}", shell_words::join(words), if is_custom { " with the same reviewers" } else { "" })
    }
}
