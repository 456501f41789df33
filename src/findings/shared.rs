//! What a verdict tells the team of a finding: its place, its severity and digests of its code.
//!
//! It holds no claim and no source text, so no other clone can have it judged again. There it stands
//! for as long as the accused code does, unless its signer or a person's waiver closes it.

use serde::{Deserialize, Serialize};

use super::id::FindingId;
use super::sighting::Sighting;
use crate::policy::Severity;
use crate::source::Mark;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedFinding {
    pub id: FindingId,
    /// The definition around the accused lines, as the review saw it. With no lines, their file.
    pub block: Mark,
    #[serde(flatten)]
    pub state: SharedState,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum SharedState {
    Open {
        file: String,
        line: Option<usize>,
        severity: Severity,
        /// The accused lines. A waiver is tied to them.
        accused: Mark,
        code: Box<Sighting>,
    },
    /// The accused lines are still there, and the finding is refuted, waived, or fixed around them.
    Closed,
    /// It is closed, and the accused lines are gone. That says nothing of any other version of the file.
    Replaced,
}

impl SharedFinding {
    pub fn is_open(&self) -> bool {
        matches!(self.state, SharedState::Open { .. })
    }
}
