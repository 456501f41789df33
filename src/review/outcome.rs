//! The result of a review, as it is stored and as `--format json` prints it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::guard::Refusal;
use crate::policy::Severity;
use crate::reviewer::Counsel;
use crate::store::{self, Decision, Waiver};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "gainsay report")]
pub struct Report {
    /// The version of this format: 1.
    pub format: u32,
    pub verdict: Verdict,
    /// The git tree that was reviewed. Null for a subject that is no tree.
    pub tree: Option<String>,
    /// The commit that the change starts from, or the empty tree.
    pub base: Option<String>,
    pub reviewers: Vec<ReviewerReport>,
    /// Ranked: what blocks, then by severity and votes.
    pub findings: Vec<Finding>,
    pub coverage: Coverage,

    pub kind: Kind,
    /// What was reviewed, in words.
    pub subject: String,
    /// A SHA-256 digest of the reviewed content.
    pub fingerprint: Option<String>,
    pub time: String,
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
    /// The waivers that this verdict rests on, of findings and of refusals.
    pub waivers: Vec<Waiver>,
    /// Set if a person has cleared this tree, whatever the verdict.
    pub accepted: Option<Decision>,
    pub blast_radius: BlastRadius,
    pub prescan: Prescan,
    pub checks: Vec<Check>,
    /// What each reviewer advises, for an issue.
    pub advice: Vec<Advice>,
    /// The calls that this run made. Stored answers make none.
    pub calls: Vec<CallRecord>,
    /// Whether this was a dry run. Its verdict is `inconclusive`, and its exit code 0.
    pub dry_run: bool,
    /// With `--dry-run`, the prompts that would be sent.
    pub prompts: Vec<Prompt>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Exempt,
    Fail,
    Inconclusive,
    Refused,
    Empty,
    #[default]
    Error,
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
    /// `ok`, or what went wrong, such as `auth`, `quota`, `offline`, `timeout` or `unparseable`.
    pub status: String,
    /// The model that answered where the CLI tells, else the one asked for.
    pub model: Option<String>,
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
    pub status: String,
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
    pub id: String,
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
    pub evidence: Vec<Evidence>,
    pub rulings: Vec<RulingRecord>,
    /// Whether a ruling is due that no reviewer has given yet.
    pub awaits_ruling: bool,
    pub waiver: Option<Decision>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Disposition {
    /// Two reviewers raised it, or another upheld it. It blocks.
    Verified,
    /// It awaits a person, so the verdict cannot be a pass.
    HumanDecision,
    /// Refuted with evidence.
    Disputed,
    /// Not serious, or not caused by the change, so nobody checked it.
    Advisory,
    Waived,
    /// About code that does not exist.
    Rejected,
    Fixed,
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub reviewer: String,
    pub severity: Severity,
    pub line: Option<usize>,
    pub invariant: String,
    pub claim: String,
    pub quote: String,
    pub scenario: String,
    pub recommendation: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RulingRecord {
    pub by: String,
    /// `upheld`, `refuted` or `fixed`.
    pub ruling: String,
    pub reason: String,
    /// `path:line` of the ruling's evidence, if that was found to be real text.
    pub evidence: Option<String>,
    /// The author's rebuttal, for a ruling on a dispute.
    pub rebuttal: Option<String>,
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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Omission {
    Exempt,
    Binary,
    LfsPointer,
    Submodule,
    Generated,
    Withheld,
    TooLarge,
    NoQuorum,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct BlastRadius {
    /// Uses of changed symbols in other files, found by word search.
    pub callers: Vec<Caller>,
    /// What may make a revert unsafe, judged from the changed paths and statements.
    pub revert_risks: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Caller {
    pub symbol: String,
    pub file: String,
    pub line: usize,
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

impl Report {
    pub fn new(kind: Kind, subject: String) -> Self {
        Self { format: 1, kind, subject, time: store::now(), ..Self::default() }
    }

    pub fn of_error(error: &Error) -> Self {
        let blank = Self::new(Kind::default(), String::new());
        Self { reason: error.cause().into(), next: error.hints().into(), ..blank }
    }
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        ["pass", "exempt", "fail", "inconclusive", "refused", "empty", "error"][self as usize]
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass | Self::Exempt => 0,
            Self::Fail => 1,
            Self::Error => 2,
            Self::Inconclusive => 3,
            Self::Refused => 4,
            Self::Empty => 5,
        }
    }
}

impl Disposition {
    pub fn as_str(self) -> &'static str {
        ["verified", "human-decision", "disputed", "advisory", "waived", "rejected", "fixed"][self as usize]
    }

    /// Whether the finding stands in the way of a pass.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Verified | Self::HumanDecision)
    }
}

impl Omission {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Exempt => "exempt",
            Self::Binary => "binary",
            Self::LfsPointer => "LFS pointer",
            Self::Submodule => "submodule",
            Self::Generated => "generated",
            Self::Withheld => "withheld",
            Self::TooLarge => "too large to read",
            Self::NoQuorum => "too few models answered",
        }
    }
}

impl Finding {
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
