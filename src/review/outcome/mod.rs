//! The result of a review, as it is stored and as `--format json` prints it.
//!
//! Every format is rendered from a [`Report`]. Its field names are the contract, and its doc comments
//! become `docs/report.schema.json`. Reports are stored, so a new field needs a default.

mod blast_radius;

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::findings::{Disposition, FindingId, RulingRecord, Statement};
pub use crate::policy::Omission;
pub use crate::store::Verdict;
pub use blast_radius::{BlastRadius, Caller};

use super::lookup::LookUp;
use crate::change::FileChange;
use crate::clearance::TeamFinding;
use crate::error::Error;
use crate::git::{ObjectId, hex};
use crate::guard::Refusal;
use crate::policy::{Class, Severity};
use crate::reviewer::{Counsel, Status};
use crate::store::{self, Approval, Waiver};
use crate::text;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "gainsay report")]
pub struct Report {
    /// The version of this format: 1.
    pub format: u32,
    pub verdict: Verdict,
    /// The git tree that was reviewed. Null for a subject that is no tree.
    #[serde(with = "hex::optional")]
    #[schemars(with = "Option<String>")]
    pub tree: Option<ObjectId>,
    /// The commit that the change starts from, or the empty tree.
    #[serde(with = "hex::optional")]
    #[schemars(with = "Option<String>")]
    pub base: Option<ObjectId>,
    pub reviewers: Vec<ReviewerReport>,
    /// Ranked: what blocks, then by severity and votes.
    pub findings: Vec<Finding>,
    pub coverage: Coverage,

    /// For `gainsay report ID`. Null for a report that is not stored.
    #[serde(serialize_with = "crate::mask::verbatim")]
    pub id: Option<String>,
    pub kind: Kind,
    /// What was reviewed, in words.
    pub subject: String,
    /// A SHA-256 digest of the reviewed content.
    pub fingerprint: Option<String>,
    pub time: String,
    /// What the author says the change is for, from `--intent` now or earlier.
    pub intent: Option<String>,
    /// Why the verdict is what it is, in one sentence.
    pub reason: String,
    /// What to do next. Commands are in backticks.
    pub next: Vec<String>,
    /// Things worth knowing that do not change the verdict.
    pub notes: Vec<String>,
    /// Whether the gate was given this verdict.
    pub stamped: bool,
    /// Whether an earlier verdict covers this change after a clean rebase, squash or merge.
    pub carried_over: bool,
    /// Whether the pull request's head moved during the review.
    pub stale: bool,
    /// Whether all the models that answered come from one vendor.
    pub single_vendor: bool,
    /// The paragraph that `--synthesize` asked a reviewer for.
    pub summary: Option<String>,
    /// Earlier findings that were ruled fixed.
    pub fixed: Vec<Finding>,
    pub refusals: Vec<Refusal>,
    /// The waivers that this verdict rests on, of findings, refusals and files that no model can read.
    pub waivers: Vec<Waiver>,
    /// Set if a person has cleared this tree, whatever the verdict.
    pub accepted: Option<Approval>,
    pub blast_radius: BlastRadius,
    pub prescan: Prescan,
    pub checks: Vec<Check>,
    /// What each reviewer advises, for an issue.
    pub advice: Vec<Advice>,
    /// The calls that this run made. Stored answers make none.
    pub calls: Vec<CallRecord>,
    /// Whether this was a dry run. Its verdict is `inconclusive`, and its exit code 0.
    pub dry_run: bool,
    /// Whether `gainsay report` was asked for it by an id.
    pub recalled: bool,
    /// With `--dry-run`, the prompts that would be sent.
    pub prompts: Vec<Prompt>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A change between two git trees.
    #[default]
    Change,
    PullRequest,
    Patch,
    Files,
    Design,
    Issue,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReviewerReport {
    pub name: String,
    pub status: Status,
    /// The model that answered where the CLI tells, else the one asked for.
    pub model: Option<String>,
    /// The model that was asked for, if another one answered.
    pub model_asked: Option<String>,
    /// How hard it was asked to think, in its client's word. Null if the client has no such control.
    pub effort: Option<String>,
    /// Summed over this run's calls, as are `tokens`, `cost` and `sent`.
    pub seconds: f64,
    pub tokens: Option<u64>,
    /// In US dollars, where the CLI tells.
    pub cost: Option<f64>,
    pub vendor: String,
    /// Whether stored answers were used.
    pub cached: bool,
    pub remedy: Option<String>,
    pub sent: Sent,
    /// Whether it could read and search the tree for all its answers. Null if it gave none.
    pub could_look: Option<bool>,
    /// What it looked up in this run, in order.
    pub looked_up: Vec<LookUp>,
}

/// What left the machine.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Sent {
    /// The files of which any content was sent.
    pub paths: Vec<String>,
    pub bytes: usize,
    /// How many values were masked in those files.
    pub masked: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CallRecord {
    pub reviewer: String,
    /// `review`, `challenge` or `synthesize`.
    pub phase: String,
    pub status: Status,
    pub model_asked: Option<String>,
    pub model_observed: Option<String>,
    pub seconds: f64,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    /// A SHA-256 digest of the prompt.
    pub packet: String,
    pub bytes: usize,
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub id: FindingId,
    pub file: String,
    pub line: Option<usize>,
    pub severity: Severity,
    pub invariant: String,
    pub claim: String,
    pub disposition: Disposition,
    pub blocking: bool,
    pub raised_by: Vec<String>,

    /// Whether `file` and `line` were found to be real text.
    pub anchored: bool,
    /// Whether `line` counts lines of the file as it was before the change.
    pub old_side: bool,
    pub origin: Origin,
    pub quote: String,
    pub scenario: String,
    pub recommendation: String,
    /// The source around `line`, masked.
    pub excerpt: Vec<SourceLine>,
    /// What each reviewer said, in its own words.
    pub evidence: Vec<Statement>,
    pub rulings: Vec<RulingRecord>,
    /// Whether a ruling is due that no reviewer has given yet.
    pub awaits_ruling: bool,
    /// How many more disputes it can have while its code stays as it is.
    #[serde(default = "two")]
    pub disputes_left: usize,
    pub waiver: Option<Approval>,
    /// The signer, for a finding that is known only from the team's notes. They hold no claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teammate: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Introduced,
    PreExisting,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SourceLine {
    pub line: usize,
    pub text: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Coverage {
    /// The files for which a quorum answered.
    pub reviewed: Vec<String>,
    pub unreviewed: Vec<Unreviewed>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Unreviewed {
    pub path: String,
    pub reason: Omission,
    /// For a file that passes only when a person waives it: the id of its content, for `gainsay waive`.
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "crate::mask::verbatim")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Approval>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Prescan {
    pub tools: Vec<Tool>,
    /// Unchecked results on changed lines. They never block.
    pub leads: Vec<Lead>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    pub name: String,
    pub state: ToolState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ToolState {
    Complete,
    Partial,
    Unavailable,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Lead {
    pub file: String,
    pub line: usize,
    pub tool: String,
    pub rule: String,
    pub message: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub command: String,
    /// Null if it did not start, was killed or ran out of time.
    pub exit: Option<i32>,
    pub seconds: f64,
    /// The end of a failed check's output, masked.
    pub output: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Advice {
    pub reviewer: String,
    #[serde(flatten)]
    pub counsel: Counsel,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Prompt {
    pub reviewers: Vec<String>,
    pub text: String,
}

/// A report of format 1 did not count disputes.
fn two() -> usize {
    2
}

impl Report {
    pub fn new(kind: Kind, subject: String) -> Self {
        Self { format: 1, kind, subject, time: store::now(), ..Self::default() }
    }

    pub fn of_error(error: &Error) -> Self {
        let blank = Self::new(Kind::default(), String::new());
        Self { reason: error.cause().into(), next: error.hints().into(), ..blank }
    }
}

impl Coverage {
    pub fn lacks_quorum(&self) -> bool {
        self.unreviewed.iter().any(|file| file.reason == Omission::NoQuorum)
    }
}

impl Unreviewed {
    pub fn new(path: &str, reason: Omission) -> Self {
        Self { path: path.into(), reason, id: None, waiver: None }
    }

    /// Nothing for a file that reviewers read.
    pub fn of(file: &FileChange, class: Class) -> Option<Self> {
        match class {
            Class::Read => None,
            Class::Exempt => Some(Self::new(&file.path, Omission::Exempt)),
            Class::Described(reason) => Some(Self::new(&file.path, reason)),
            Class::Opaque(reason) => {
                let id = format!("u{:.11}", text::digest(file.new.as_ref().map(|new| &new.id)));
                Some(Self { id: Some(id), ..Self::new(&file.path, reason) })
            }
        }
    }

    pub fn awaits_a_person(&self) -> bool {
        // A report of format 1 has no id for a file that was too large.
        matches!(self.reason, Omission::Program | Omission::TooLarge) && self.waiver.is_none()
    }
}

impl Finding {
    pub fn of_teammate(TeamFinding { id, file, line, severity, signer }: TeamFinding) -> Self {
        Self {
            id,
            file,
            line,
            severity,
            invariant: String::new(),
            claim: format!("Open in a review by {}, who has the claim", signer.name),
            disposition: Disposition::HumanDecision,
            blocking: false,
            raised_by: vec![signer.name.clone()],
            anchored: true,
            old_side: false,
            origin: Origin::Introduced,
            quote: String::new(),
            scenario: String::new(),
            recommendation: String::new(),
            excerpt: Vec::new(),
            evidence: Vec::new(),
            rulings: Vec::new(),
            awaits_ruling: false,
            disputes_left: 0,
            waiver: None,
            teammate: Some(signer.name),
        }
    }

    /// What blocks comes first, then the most severe and the most often raised.
    pub fn rank(&self) -> impl Ord + use<> {
        (
            self.disposition,
            Reverse(self.severity),
            Reverse(self.raised_by.len()),
            self.file.clone(),
            self.line,
        )
    }

    /// `path:line`, or the path alone.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

impl Check {
    pub fn passed(&self) -> bool {
        self.exit == Some(0)
    }
}
