//! What a finding's life takes in and gives out. These are plain values, with no rule among them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::findings::quoted::Quoted;
use crate::policy::Severity;
use crate::source::Mark;
use crate::store::Approval;

/// A finding's code as one tree has it. The marks ignore comments and meaningless white space.
#[derive(Debug, Clone, Default)]
pub struct Observation {
    pub presence: Presence,
    /// The accused lines. Where there are none, this is `block`.
    pub accused: Mark,
    /// The definition around them, or around the place where they stood.
    pub block: Mark,
    /// Their file.
    pub file: Mark,
    /// The other files in which a fix is likely: those that caused it, use it or are used by it.
    pub related: Vec<Mark>,
    /// Every file of the change.
    pub changed: Vec<Mark>,
    /// Whether the change wrote or removed the accused lines.
    pub is_on_edit: bool,
    /// The ids of the quotes from earlier rulings that the tree still has.
    pub intact: BTreeSet<Mark>,
    /// What the author says the change is for. The gate does not know.
    pub intent: Option<Mark>,
    /// What format 1 would have called `accused` and `block`, for a finding that it stored.
    pub aliases: Vec<Mark>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Presence {
    #[default]
    Here,
    /// The accused lines were edited or removed.
    Gone,
    /// Nobody has pointed at real text.
    NeverFound,
}

#[derive(Debug, Clone)]
pub enum Event {
    Raised {
        votes: Vec<Vote>,
        severity: Severity,
        /// The least severity that blocks on its path.
        serious: Severity,
        /// The base of the review that raised it.
        base: Mark,
    },
    Ruled(Ruling),
    Waived(Approval),
}

/// One model's raising of a finding.
#[derive(Debug, Clone, Copy)]
pub struct Vote {
    pub model: Mark,
    /// The answer that it is in.
    pub answer: Mark,
    pub says_already_there: bool,
}

#[derive(Debug, Clone)]
pub struct Ruling {
    pub model: Mark,
    pub kind: RulingKind,
    /// Its quote, if that is real text.
    pub evidence: Option<Evidence>,
    pub occasion: Occasion,
    /// The base of the review in which it was given.
    pub base: Mark,
    /// Whether the finding names a rule that the project wrote.
    pub breaks_written_rule: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RulingKind {
    Upheld,
    Refuted,
    Fixed,
    /// It is real, and failed in the same way before the change.
    PreExisting,
    /// Its only harm is what the change is for.
    Intended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// Given beside a review's findings. If it is of no use, a challenge call follows.
    InReview,
    Challenge,
    /// With the mark of the rebuttal's words.
    Dispute(Mark),
}

/// Real text that a ruling quotes.
#[derive(Debug, Clone)]
pub struct Evidence {
    pub quoted: Quoted,
    /// The file that it is in.
    pub file: Mark,
    /// Whether all of it lies within the accused lines.
    pub is_accused: bool,
    /// Whether it is only a comment or a document, while the accused lines are code.
    pub is_comment: bool,
    /// Whether the change wrote or removed it.
    pub is_edit: bool,
    /// Whether the change removed it.
    pub is_removed: bool,
    /// Whether it is an edit that the finding was not raised against.
    pub is_later: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FindingStatus {
    pub disposition: Disposition,
    /// Whether it is advisory because two models say that the change did not cause it.
    pub is_already_there: bool,
    /// What a judge should be asked now.
    pub question: Option<Question>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    IsItTrue,
    /// The code has changed since anyone ruled on it.
    IsItStillTrue,
    /// One model would close it, and that takes two.
    SecondOpinion,
}

/// In the order in which a report lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Disposition {
    /// Two reviewers raised it, or another upheld it. It blocks.
    Verified,
    /// It awaits a person, so the verdict cannot be a pass.
    HumanDecision,
    /// Refuted with evidence.
    Disputed,
    /// Its only harm is what `--intent` says the change is for.
    Intended,
    /// Not serious, or already there before the change.
    Advisory,
    Waived,
    /// About code that does not exist.
    Rejected,
    Fixed,
}

impl Disposition {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::HumanDecision => "human-decision",
            Self::Disputed => "disputed",
            Self::Intended => "intended",
            Self::Advisory => "advisory",
            Self::Waived => "waived",
            Self::Rejected => "rejected",
            Self::Fixed => "fixed",
        }
    }

    /// Whether the finding stands in the way of a pass.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Verified | Self::HumanDecision)
    }
}

impl RulingKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Upheld => "upheld",
            Self::Refuted => "refuted",
            Self::Fixed => "fixed",
            Self::PreExisting => "pre-existing",
            Self::Intended => "intended",
        }
    }
}
