//! Stamped verdicts and acceptances, found by tree.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decision, JournalPosition, Store, Waiver};
use crate::error::Result;
use crate::git::{ObjectId, hex};
use crate::mask::verbatim;
use crate::policy::{Settings, Severity};

/// The time of a stamp that cannot be read. It may have been the newest, so it sorts after all others.
const UNKNOWN_TIME: &str = "9999";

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

/// The newest pass or fail for one tree and base. It holds no prompt and no source text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// `Error` stands for a stamp that cannot be read.
    pub verdict: Verdict,
    #[serde(with = "hex")]
    pub tree: ObjectId,
    /// A commit, or the empty tree.
    #[serde(with = "hex")]
    pub base: ObjectId,
    /// [`crate::git::Repo::change_key`] of the base and the tree.
    #[serde(serialize_with = "verbatim")]
    pub change: String,
    /// A digest of the team file that was in force.
    #[serde(serialize_with = "verbatim")]
    pub policy: String,
    /// The distinct models that answered.
    pub models: Vec<String>,
    pub reviewed: Vec<String>,
    pub unreviewed: Vec<String>,
    pub waivers: Vec<Waiver>,
    pub time: String,
    #[serde(default, rename = "terms")]
    pub strictness: Strictness,
    /// Which of this clone's findings the review knew of. It means nothing elsewhere, and is not shared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings_seen: Option<JournalPosition>,
}

/// How strict a review was. A person's own settings and flags can make that differ from the team's policy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Strictness {
    /// At least this many models answered for each file.
    pub quorum: usize,
    pub serious: Severity,
    /// Text files that a setting kept from the reviewers.
    pub skipped: Vec<String>,
    pub high_risk: Vec<String>,
    /// Whether the project has invariants, and others were used.
    pub replaced_invariants: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    #[serde(with = "hex")]
    pub tree: ObjectId,
    /// Whether the commit was settled already. Only then can the person have meant a rewind to it.
    #[serde(default)]
    pub settled: bool,
    #[serde(flatten)]
    pub decision: Decision,
}

/// The name under which a review's report is stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReportKey(#[serde(serialize_with = "verbatim")] String);

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Exempt => "exempt",
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
            Self::Refused => "refused",
            Self::Empty => "empty",
            Self::Error => "error",
        }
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

    pub fn passes(self) -> bool {
        matches!(self, Self::Pass | Self::Exempt)
    }
}

impl Default for Strictness {
    fn default() -> Self {
        let Settings { quorum, serious, .. } = Settings::default();
        Self { quorum, serious, skipped: Vec::new(), high_risk: Vec::new(), replaced_invariants: false }
    }
}

impl Stamp {
    pub fn passes(&self) -> bool {
        self.verdict.passes()
    }

    /// It may have been a failure, so it overrules as one does, until a review replaces it.
    fn unreadable(tree: ObjectId, base: ObjectId) -> Self {
        Self {
            verdict: Verdict::Error,
            tree,
            base,
            change: String::new(),
            policy: String::new(),
            models: Vec::new(),
            reviewed: Vec::new(),
            unreviewed: Vec::new(),
            waivers: Vec::new(),
            time: UNKNOWN_TIME.into(),
            strictness: Strictness::default(),
            findings_seen: None,
        }
    }
}

impl ReportKey {
    pub fn of_range(tree: ObjectId, base: ObjectId) -> Self {
        Self(format!("{tree}-{base}"))
    }

    pub fn of_content(fingerprint: String) -> Self {
        Self(fingerprint)
    }

    /// For a lesser review of the same content, which must not replace the report of a full one.
    #[must_use]
    pub fn beside(&self, label: &str) -> Self {
        Self(format!("{self}-{label}"))
    }
}

impl fmt::Display for ReportKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Store {
    pub fn stamp(&self, stamp: &Stamp) -> Result<()> {
        let Stamp { tree, base, change, .. } = stamp;
        // An index, so that a replay need not read every verdict.
        self.write(&format!("changes/{change}/{tree}-{base}"), &serde_json::Map::new())?;
        self.write(&format!("verdicts/{tree}/{base}"), stamp)
    }

    /// One for each base.
    pub fn stamps(&self, tree: ObjectId) -> Result<Vec<Stamp>> {
        let names = self.names(&format!("verdicts/{tree}"))?;
        let bases = names.iter().filter_map(|name| name.rsplit('/').next()?.parse().ok());
        Ok(bases.filter_map(|base| self.stamp_of(tree, base)).collect())
    }

    /// The stamps of changes to the same paths.
    pub fn stamps_of_change(&self, change: &str) -> Result<Vec<Stamp>> {
        let names = self.names(&format!("changes/{change}"))?;
        let pairs = names.iter().filter_map(|name| name.rsplit('/').next()?.split_once('-'));
        Ok(pairs.filter_map(|(tree, base)| self.stamp_of(tree.parse().ok()?, base.parse().ok()?)).collect())
    }

    /// The stamps of the `count` trees that were stamped last.
    pub fn recent_stamps(&self, count: usize) -> Result<Vec<Stamp>> {
        let folders = self.entries("verdicts")?.into_iter();
        let dated =
            folders.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.file_name())));
        let mut dated: Vec<_> = dated.collect();
        dated.sort_unstable();
        let mut stamps = Vec::new();
        for tree in dated.iter().rev().take(count).filter_map(|(_, name)| name.to_str()?.parse().ok()) {
            stamps.extend(self.stamps(tree)?);
        }
        Ok(stamps)
    }

    fn stamp_of(&self, tree: ObjectId, base: ObjectId) -> Option<Stamp> {
        match self.read::<Stamp>(&format!("verdicts/{tree}/{base}")) {
            Ok(None) => None,
            Ok(Some(stamp)) if stamp.tree == tree && stamp.base == base => Some(stamp),
            Ok(Some(_)) | Err(_) => Some(Stamp::unreadable(tree, base)),
        }
    }

    pub fn accept(&self, acceptance: &Acceptance) -> Result<()> {
        self.write(&format!("accepted/{}", acceptance.tree), acceptance)
    }

    /// A damaged one counts as none, which clears nothing.
    pub fn acceptance(&self, tree: ObjectId) -> Option<Acceptance> {
        let acceptance: Acceptance = self.read(&format!("accepted/{tree}")).ok()??;
        (acceptance.tree == tree).then_some(acceptance)
    }
}
