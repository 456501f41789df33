//! One finding as it is stored.
//!
//! Nothing in it says whether the finding is open, because that depends on the tree: see
//! [`Life::status`]. Its words are masked as they are written, and its code is kept only as marks.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Disposition, FindingId, Life, RulingKind, Sighting};
use crate::policy::Severity;
use crate::source::Mark;
use crate::store::ReportKey;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FindingRecord {
    pub id: FindingId,
    pub claim: Claim,
    pub life: Life,
    /// Each form in which its code has been accused, oldest first.
    pub sightings: Vec<Sighting>,
    /// False for a finding on a design or an issue, which is no reason to hold a commit.
    pub binds: bool,
    /// The marks of the branches and commits on which it was seen.
    pub branches: BTreeSet<Mark>,
    pub commits: BTreeSet<Mark>,
    /// Every ruling in words, with the block that it was about.
    pub rulings: Vec<(Mark, RulingRecord)>,
    pub last_seen: LastSeen,
    /// Whether some of its digests are as format 1 computed them.
    pub is_from_format_1: bool,
}

/// What reviewers said of it, and where they last pointed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claim {
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// The leading one first. It is never empty.
    pub statements: Vec<Statement>,
}

/// For the commands that name a finding by its id alone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LastSeen {
    pub report: ReportKey,
    /// Whether that review covered the whole change.
    pub was_whole: bool,
    pub accused: Mark,
    pub disposition: Disposition,
}

/// What one reviewer said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Statement {
    pub reviewer: String,
    pub severity: Severity,
    pub line: Option<usize>,
    pub invariant: String,
    pub claim: String,
    pub quote: String,
    pub scenario: String,
    pub recommendation: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RulingRecord {
    pub by: String,
    pub ruling: RulingKind,
    pub reason: String,
    /// `path:line` of the ruling's evidence, if that was found to be real text.
    pub evidence: Option<String>,
    /// The author's rebuttal, for a ruling on a dispute.
    pub rebuttal: Option<String>,
}

impl Claim {
    pub fn lead(&self) -> &Statement {
        &self.statements[0]
    }

    /// The first text in one field that is not empty.
    pub fn first(&self, field: fn(&Statement) -> &String) -> String {
        self.statements.iter().map(field).find(|text| !text.is_empty()).cloned().unwrap_or_default()
    }

    pub fn raised_by(&self) -> Vec<String> {
        let names: BTreeSet<_> = self.statements.iter().map(|statement| statement.reviewer.clone()).collect();
        names.into_iter().collect()
    }
}
