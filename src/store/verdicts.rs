//! Stamped verdicts and acceptances, found by tree.
//!
//! A stamp is `verdicts/TREE/BASE`, so the gate's usual question costs one listing. Two indexes serve
//! the search for the original of a rebased change: `changes/` by the set of changed paths, and
//! `latest` by time. A stamp that cannot be read counts as a failure, and an acceptance that cannot be
//! read as none.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Approval, JournalPosition, ReviewedCheckout, Store, Waiver};
use crate::error::Result;
use crate::findings::SharedFinding;
use crate::git::{ObjectId, hex};
use crate::mask::verbatim;
use crate::policy::{Settings, Severity};
use crate::text;

/// The time of a stamp that cannot be read. It may have been the newest, so it sorts after all others.
const UNKNOWN_TIME: &str = "9999";
/// How many of the latest records a search for a replay's original reads, of each kind.
pub const RECENT: usize = 16;
const LATEST: &str = "latest";

/// The trees that were stamped last, the newest first. Without it, every verdict's folder would be dated.
#[derive(Serialize, Deserialize)]
struct Latest {
    #[serde(serialize_with = "verbatim")]
    trees: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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
    /// The serious findings whose code is in the tree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<SharedFinding>,
    /// Which of this clone's findings the review knew of. It means nothing elsewhere, and is not shared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings_seen: Option<JournalPosition>,
    /// Not shared either.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<ReviewedCheckout>,
}

/// How strict a review was. A person's own settings and flags can make that differ from the team's policy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Strictness {
    /// At least this many models answered for each file.
    pub quorum: usize,
    pub serious: Severity,
    /// The files that a setting kept from the reviewers.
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
    /// The tree's fork point. With none, the acceptance does not carry over to a replay.
    #[serde(default, with = "hex::optional", skip_serializing_if = "Option::is_none")]
    pub base: Option<ObjectId>,
    #[serde(flatten)]
    pub decision: Approval,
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

    pub fn has_open_findings(&self) -> bool {
        self.findings.iter().any(SharedFinding::is_open)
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
            findings: Vec::new(),
            findings_seen: None,
            checkout: None,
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

    /// The id that people see: `r` and seven hex digits.
    pub fn id(&self) -> String {
        format!("r{:.7}", text::digest([&self.0]))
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
        let _alone = self.lock("locks/latest")?;
        let mut trees = self.latest_trees()?;
        let name = tree.to_string();
        trees.retain(|earlier| *earlier != name);
        trees.insert(0, name);
        trees.truncate(RECENT);
        self.write(LATEST, &Latest { trees })?;
        self.write(&format!("verdicts/{tree}/{base}"), stamp)
    }

    /// One for each base.
    pub fn stamps(&self, tree: ObjectId) -> Result<Vec<Stamp>> {
        let names = self.names(&format!("verdicts/{tree}"))?;
        let bases = names.iter().filter_map(|name| name.rsplit('/').next()?.parse().ok());
        Ok(bases.filter_map(|base| self.stamp_of(tree, base)).collect())
    }

    /// The latest stamps of changes to the same paths.
    pub fn stamps_of_change(&self, change: &str) -> Result<Vec<Stamp>> {
        let names = self.newest_in(&format!("changes/{change}"), RECENT)?;
        let pairs = names.iter().filter_map(|name| name.split_once('-'));
        Ok(pairs.filter_map(|(tree, base)| self.stamp_of(tree.parse().ok()?, base.parse().ok()?)).collect())
    }

    /// The stamps of the trees that were stamped last.
    pub fn recent_stamps(&self) -> Result<Vec<Stamp>> {
        let mut stamps = Vec::new();
        for tree in self.latest_trees()?.iter().filter_map(|name| name.parse().ok()) {
            stamps.extend(self.stamps(tree)?);
        }
        Ok(stamps)
    }

    fn latest_trees(&self) -> Result<Vec<String>> {
        match self.read(LATEST) {
            Ok(Some(Latest { trees })) => Ok(trees),
            // It is only an index.
            Ok(None) | Err(_) => self.newest_in("verdicts", RECENT),
        }
    }

    /// The names of the stored reports, the one that was written last first.
    pub fn report_keys(&self) -> Result<Vec<ReportKey>> {
        let mut names = self.newest_in("reports", usize::MAX)?;
        names.retain(|name| self.path(&format!("reports/{name}")).is_file());
        Ok(names.into_iter().map(ReportKey).collect())
    }

    /// The bare names of what was written last in a folder, the newest first.
    fn newest_in(&self, folder: &str, most: usize) -> Result<Vec<String>> {
        let dated = |entry: std::fs::DirEntry| {
            let name = entry.file_name().to_str()?.trim_end_matches(".json").to_owned();
            Some((entry.metadata().ok()?.modified().ok()?, name))
        };
        let mut entries: Vec<_> = self.entries(folder)?.into_iter().filter_map(dated).collect();
        entries.sort_unstable();
        Ok(entries.into_iter().rev().take(most).map(|(_, name)| name).collect())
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

    pub fn acceptances(&self) -> Result<Vec<Acceptance>> {
        self.read_all("accepted")
    }

    pub fn recent_acceptances(&self) -> Result<Vec<Acceptance>> {
        Ok(self
            .newest_in("accepted", RECENT)?
            .iter()
            .filter_map(|name| self.acceptance(name.parse().ok()?))
            .collect())
    }

    /// A damaged one counts as none, which clears nothing.
    pub fn acceptance(&self, tree: ObjectId) -> Option<Acceptance> {
        let acceptance: Acceptance = self.read(&format!("accepted/{tree}")).ok()??;
        if acceptance.tree == tree { Some(acceptance) } else { None }
    }
}
