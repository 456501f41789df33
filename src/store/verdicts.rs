//! Stamped verdicts and acceptances, found by tree.

use serde::{Deserialize, Serialize};

use super::{Decision, Store, Waiver};
use crate::error::Result;
use crate::git::ObjectId;
use crate::policy::{Settings, Severity};

/// The newest pass or fail for one tree and base. It holds no prompt and no source text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// `pass`, `exempt` or `fail`.
    pub verdict: String,
    pub tree: String,
    /// A commit, or the empty tree.
    pub base: String,
    /// [`crate::git::Repo::change_key`] of the base and the tree.
    pub change: String,
    /// A digest of the team's policy as the base has it.
    pub policy: String,
    /// The distinct models that answered.
    pub models: Vec<String>,
    pub reviewed: Vec<String>,
    pub unreviewed: Vec<String>,
    pub waivers: Vec<Waiver>,
    pub time: String,
    #[serde(default)]
    pub terms: Terms,
}

/// How strict a review was. A person's own settings and flags can make that differ from the team's policy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    /// At least this many models answered for each file.
    pub quorum: usize,
    pub serious: Severity,
    /// Text files that a setting kept from the reviewers.
    pub skipped: Vec<String>,
    pub high_risk: Vec<String>,
    /// Whether the base has invariants, and others were used.
    pub replaced_invariants: bool,
}

impl Default for Terms {
    fn default() -> Self {
        let Settings { quorum, serious, .. } = Settings::default();
        Self { quorum, serious, skipped: Vec::new(), high_risk: Vec::new(), replaced_invariants: false }
    }
}

impl Stamp {
    pub fn passes(&self) -> bool {
        matches!(self.verdict.as_str(), "pass" | "exempt")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    pub tree: String,
    /// Whether the commit was settled already. Only then can the person have meant a rewind to it.
    #[serde(default)]
    pub settled: bool,
    #[serde(flatten)]
    pub decision: Decision,
}

impl Store {
    pub fn stamp(&self, stamp: &Stamp) -> Result<()> {
        let Stamp { tree, base, change, .. } = stamp;
        // An index, so that a replay need not read every verdict.
        self.write(&format!("changes/{change}/{tree}-{base}"), &serde_json::Map::new())?;
        self.write(&format!("verdicts/{tree}/{base}"), stamp)
    }

    /// One for each base. A damaged stamp, or one filed under another tree, counts as none.
    pub fn stamps(&self, tree: ObjectId) -> Vec<Stamp> {
        let names = self.names(&format!("verdicts/{tree}"));
        names.iter().filter_map(|name| self.stamp_named(name)).collect()
    }

    /// The stamps of changes to the same paths.
    pub fn stamps_of_change(&self, change: &str) -> Vec<Stamp> {
        let names = self.names(&format!("changes/{change}"));
        let pairs = names.iter().filter_map(|name| name.rsplit('/').next()?.split_once('-'));
        pairs.filter_map(|(tree, base)| self.stamp_named(&format!("verdicts/{tree}/{base}"))).collect()
    }

    /// The stamps of the `count` trees that were stamped last.
    pub fn recent_stamps(&self, count: usize) -> Vec<Stamp> {
        let folders = std::fs::read_dir(self.root.join("verdicts")).into_iter().flatten().flatten();
        let dated =
            folders.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.file_name())));
        let mut dated: Vec<_> = dated.collect();
        dated.sort_unstable();
        let trees = dated.iter().rev().take(count).filter_map(|(_, name)| name.to_str()?.parse().ok());
        trees.flat_map(|tree| self.stamps(tree)).collect()
    }

    fn stamp_named(&self, name: &str) -> Option<Stamp> {
        let stamp: Stamp = self.read(name).ok()??;
        (name == format!("verdicts/{}/{}", stamp.tree, stamp.base)).then_some(stamp)
    }

    pub fn accept(&self, acceptance: &Acceptance) -> Result<()> {
        self.write(&format!("accepted/{}", acceptance.tree), acceptance)
    }

    pub fn acceptance(&self, tree: ObjectId) -> Option<Acceptance> {
        let acceptance: Acceptance = self.read(&format!("accepted/{tree}")).ok()??;
        (acceptance.tree == tree).then_some(acceptance)
    }
}
