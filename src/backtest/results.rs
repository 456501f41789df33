//! What a backtest found, as `--format json` prints it. The totals are worked out from the commits.
//!
//! The same record of a commit is stored between runs and printed, so a resumed backtest reports
//! exactly what a single run would have.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::blame::Charge;
use super::nearness::Nearness;

#[derive(Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub dry_run: bool,
    pub panel: Vec<String>,
    /// The most calls that this run could start. Null with `--yes`.
    pub budget: Option<usize>,
    pub blamed: Totals,
    pub unblamed: Totals,
    pub reviewers: Vec<ReviewerScore>,
    /// For a dry run: what the commits that are still to do would take.
    pub estimate: Option<Estimate>,
    pub commits: Vec<TestedCommit>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TestedCommit {
    #[serde(serialize_with = "crate::mask::verbatim")]
    pub commit: String,
    pub subject: String,
    pub changed_lines: usize,
    /// Empty for a commit that none blames.
    pub fixes: Vec<FixedBy>,
    #[serde(flatten)]
    pub trial: Trial,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FixedBy {
    #[serde(serialize_with = "crate::mask::verbatim")]
    pub commit: String,
    pub subject: String,
    pub charge: Charge,
    /// The words in its message that say so.
    pub words: String,
}

/// What the panel made of one commit. It is stored, so that a later run can go on from it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Trial {
    pub outcome: TrialOutcome,
    pub reason: String,
    pub findings: Vec<TrialFinding>,
    /// Every call for this commit, over all runs.
    pub calls: Vec<TrialCall>,
    /// The calls that a review would start with, for a commit that is still to do.
    pub planned_calls: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrialOutcome {
    /// A finding would have kept it from landing.
    Blocked,
    Passed,
    /// It cannot be reviewed, as when the guard refuses it.
    Skipped,
    /// Too few reviewers answered. The next run tries again.
    Unfinished,
    #[default]
    ToDo,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TrialFinding {
    pub file: String,
    pub line: Option<usize>,
    pub claim: String,
    pub blocking: bool,
    pub raised_by: Vec<String>,
    /// Null on a commit that none blames.
    pub place: Option<Nearness>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TrialCall {
    pub reviewer: String,
    pub seconds: f64,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub chosen: usize,
    /// Blocked or passed. No other commit counts either way.
    pub reviewed: usize,
    pub blocked: usize,
    /// Blocked by a finding on the lines that the fix changed.
    pub blocked_on_fix: usize,
}

/// One reviewer's part. The counts are of commits on which it raised a finding that blocked.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ReviewerScore {
    pub name: String,
    pub blamed: usize,
    pub on_fix: usize,
    /// Blamed commits on which no other reviewer raised one.
    pub alone: usize,
    pub unblamed: usize,
    pub calls: usize,
    pub seconds: f64,
    /// Null where the client does not tell, as is `cost`, which is in US dollars.
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Estimate {
    /// Before any ruling on a finding.
    pub calls: usize,
    pub prompt_bytes: usize,
    /// In US dollars, from what each reviewer's calls have cost here. Null if that is not known for all.
    pub cost: Option<f64>,
}

impl TrialOutcome {
    pub fn is_reviewed(self) -> bool {
        matches!(self, Self::Blocked | Self::Passed)
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Unfinished | Self::ToDo)
    }
}

impl TestedCommit {
    pub fn is_blamed(&self) -> bool {
        !self.fixes.is_empty()
    }

    /// The findings that blocked it.
    pub fn blocking(&self) -> impl Iterator<Item = &TrialFinding> {
        let is_blocked = self.trial.outcome == TrialOutcome::Blocked;
        self.trial.findings.iter().filter(move |finding| is_blocked && finding.blocking)
    }
}

impl TrialFinding {
    fn is_on_fix(&self) -> bool {
        self.place == Some(Nearness::FixedLines)
    }
}

impl Totals {
    pub fn of<'a>(commits: impl Iterator<Item = &'a TestedCommit>) -> Self {
        let mut totals = Self::default();
        for commit in commits {
            totals.chosen += 1;
            totals.reviewed += usize::from(commit.trial.outcome.is_reviewed());
            totals.blocked += usize::from(commit.trial.outcome == TrialOutcome::Blocked);
            totals.blocked_on_fix += usize::from(commit.blocking().any(TrialFinding::is_on_fix));
        }
        totals
    }
}

impl ReviewerScore {
    /// One for each reviewer that was called, by name.
    pub fn of_all(commits: &[TestedCommit]) -> Vec<Self> {
        let mut scores = BTreeMap::new();
        for call in commits.iter().flat_map(|commit| &commit.trial.calls) {
            let blank = || Self { name: call.reviewer.clone(), ..Self::default() };
            scores.entry(&call.reviewer).or_insert_with(blank).add_call(call);
        }
        let mut scores: Vec<_> = scores.into_values().collect();
        for score in &mut scores {
            for commit in commits {
                score.add_findings(commit);
            }
        }
        scores
    }

    fn add_call(&mut self, call: &TrialCall) {
        self.calls += 1;
        self.seconds += call.seconds;
        if let Some(tokens) = call.tokens {
            self.tokens = Some(self.tokens.unwrap_or(0).saturating_add(tokens));
        }
        if let Some(cost) = call.cost {
            self.cost = Some(self.cost.unwrap_or(0.0) + cost);
        }
    }

    fn add_findings(&mut self, commit: &TestedCommit) {
        let own: Vec<_> =
            commit.blocking().filter(|finding| finding.raised_by.contains(&self.name)).collect();
        if own.is_empty() {
            return;
        }
        if !commit.is_blamed() {
            self.unblamed += 1;
            return;
        }
        let mut raisers = commit.blocking().flat_map(|finding| &finding.raised_by);
        self.blamed += 1;
        self.on_fix += usize::from(own.iter().any(|finding| finding.is_on_fix()));
        self.alone += usize::from(raisers.all(|name| *name == self.name));
    }
}

impl Results {
    /// As for a review: 3 when it is incomplete, and 5 when there is nothing to do.
    pub fn exit_code(&self) -> u8 {
        let is_incomplete = self.commits.iter().any(|commit| commit.trial.outcome.is_open())
            || self.blamed.reviewed + self.unblamed.reviewed == 0;
        if self.commits.is_empty() {
            5
        } else if is_incomplete && !self.dry_run {
            3
        } else {
            0
        }
    }
}
