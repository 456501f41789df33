//! One line of a note: a record, who signed it, and the signature, as a JSON object.
//!
//! The signature covers the line as it stands, less the signature itself. So an entry keeps its own
//! text, and a field that a later release adds does not break it here.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::key::Key;
use crate::error::Result;
use crate::findings::FindingId;
use crate::git::{ObjectId, hex};
use crate::mask::Masked;
use crate::store::{Acceptance, Pause, SharedWaiver, Stamp};
use crate::text;

const FORMAT: u32 = 1;
const SIGNATURE: &str = "signature";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum TeamRecord {
    Verdict(Box<Stamp>),
    Acceptance(Acceptance),
    Replay(Replay),
    Waiver(SharedWaiver),
    Pause(Pause),
}

/// That `tree` on `base` is git's clean replay of another change. Only the clone that rebased can
/// always tell: the original may never have been pushed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    #[serde(with = "hex")]
    pub tree: ObjectId,
    #[serde(with = "hex")]
    pub base: ObjectId,
    #[serde(with = "hex")]
    pub original_tree: ObjectId,
    #[serde(with = "hex")]
    pub original_base: ObjectId,
}

/// What the index knows a record by.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Topic {
    Tree(ObjectId),
    /// A [`crate::git::Repo::change_key`].
    Change(String),
    /// Every verdict that has an open finding. Its code may turn up in any commit, under any path.
    OpenFindings,
    Finding(FindingId),
}

impl Topic {
    /// Its name in the index.
    pub(super) fn key(&self) -> String {
        match self {
            Self::Tree(tree) => tree.to_string(),
            Self::Change(key) => key.clone(),
            Self::OpenFindings => text::digest(["open findings"]),
            Self::Finding(id) => text::digest(["finding", id.as_str()]),
        }
    }
}

impl TeamRecord {
    pub fn tree(&self) -> Option<ObjectId> {
        match self {
            Self::Verdict(stamp) => Some(stamp.tree),
            Self::Acceptance(Acceptance { tree, .. }) | Self::Replay(Replay { tree, .. }) => Some(*tree),
            Self::Waiver(_) | Self::Pause(_) => None,
        }
    }

    pub(super) fn topics(&self) -> Vec<Topic> {
        let mut topics = Vec::from_iter(self.tree().map(Topic::Tree));
        match self {
            Self::Verdict(stamp) => {
                topics.push(Topic::Change(stamp.change.clone()));
                topics.extend(stamp.findings.iter().map(|finding| Topic::Finding(finding.id.clone())));
                if stamp.has_open_findings() {
                    topics.push(Topic::OpenFindings);
                }
            }
            Self::Waiver(waiver) => topics.push(Topic::Finding(waiver.id.clone())),
            Self::Acceptance(_) | Self::Replay(_) | Self::Pause(_) => {}
        }
        topics
    }
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    format: u32,
    #[serde(flatten)]
    record: TeamRecord,
    /// For whoever reads the note. Only the signature proves anything.
    signer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
}

#[derive(Debug, Clone)]
pub(super) struct NoteEntry {
    pub record: TeamRecord,
    /// What the signer calls themselves.
    pub signer: String,
    pub signature: Option<String>,
    pub line: String,
}

impl NoteEntry {
    /// Nothing for a line that is damaged, foreign, or from a newer gainsay. A field that is given twice is
    /// damage, so the signature cannot be for one value while the record has the other.
    pub fn parse(line: &str) -> Option<Self> {
        let StoredEntry { format, record, signer, signature } = serde_json::from_str(line).ok()?;
        if format == FORMAT { Some(Self { record, signer, signature, line: line.into() }) } else { None }
    }

    /// Whether a line was written as an entry, or is a piece of one. A remark in prose was not.
    pub fn resembles(line: &str) -> bool {
        line.trim_start().starts_with('{') || line.contains("SSH SIGNATURE")
    }

    pub fn sign(record: &TeamRecord, user: &str, key: &Key) -> Result<Self> {
        let signer = Masked::text(user).as_str().into();
        let mut stored = StoredEntry { format: FORMAT, record: record.clone(), signer, signature: None };
        let as_line = |stored: &StoredEntry| serde_json::to_string(stored).expect("a record serializes");
        stored.signature = Some(key.sign(&as_line(&stored))?);
        Ok(Self::parse(&as_line(&stored)).expect("it was just written"))
    }

    /// What the signature covers: the line without it.
    pub fn message(&self) -> String {
        let mut fields: Map<String, Value> = serde_json::from_str(&self.line).expect("it was parsed before");
        fields.shift_remove(SIGNATURE);
        Value::Object(fields).to_string()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outgoing {
    /// In whose note it belongs. What is about no commit goes in the note of the empty tree.
    pub commit: ObjectId,
    pub record: TeamRecord,
}
