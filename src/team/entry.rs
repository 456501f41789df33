//! One line of a note: a record, who signed it, and the signature, as a JSON object.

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
pub enum Record {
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

impl Record {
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
struct Statement {
    format: u32,
    #[serde(flatten)]
    record: Record,
    /// For whoever reads the note. Only the signature proves anything.
    signer: String,
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub record: Record,
    /// What the signer calls themselves.
    pub signer: String,
    /// What the signature covers: the line without it.
    pub message: String,
    pub signature: Option<String>,
}

impl Entry {
    /// Nothing for a line that is damaged, foreign, or from a newer gainsay.
    pub fn parse(line: &str) -> Option<Self> {
        let mut fields: Map<String, Value> = serde_json::from_str(line).ok()?;
        let signature = fields.shift_remove(SIGNATURE).and_then(|value| value.as_str().map(Into::into));
        let message = Value::Object(fields).to_string();
        let Statement { format, record, signer } = serde_json::from_str(&message).ok()?;
        (format == FORMAT).then_some(Self { record, signer, message, signature })
    }

    /// Whether a line was written as an entry, or is a piece of one. A remark in prose was not.
    pub fn resembles(line: &str) -> bool {
        line.trim_start().starts_with('{') || line.contains("SSH SIGNATURE")
    }

    pub fn sign(record: &Record, user: &str, key: &Key) -> Result<Self> {
        let signer = Masked::text(user).as_str().into();
        let statement = Statement { format: FORMAT, record: record.clone(), signer };
        let message = serde_json::to_string(&statement).expect("a record serializes");
        let signature = Some(key.sign(&message)?);
        Ok(Self { record: statement.record, signer: statement.signer, signature, message })
    }

    pub fn line(&self) -> String {
        let mut fields: Map<String, Value> = serde_json::from_str(&self.message).expect("it was an object");
        fields.insert(SIGNATURE.into(), self.signature.clone().into());
        Value::Object(fields).to_string()
    }
}
