//! One line of a note: a record, who signed it, and the signature, as a JSON object.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::key::Key;
use crate::error::Result;
use crate::git::{ObjectId, hex};
use crate::mask::Masked;
use crate::store::{Acceptance, Stamp};

const FORMAT: u32 = 1;
const SIGNATURE: &str = "signature";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Record {
    Verdict(Box<Stamp>),
    Acceptance(Acceptance),
    Replay(Replay),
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

impl Record {
    pub fn tree(&self) -> ObjectId {
        match self {
            Self::Verdict(stamp) => stamp.tree,
            Self::Acceptance(Acceptance { tree, .. }) | Self::Replay(Replay { tree, .. }) => *tree,
        }
    }

    /// What it is looked up by.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        let change = if let Self::Verdict(stamp) = self { Some(stamp.change.clone()) } else { None };
        change.into_iter().chain([self.tree().to_string()])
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
        let Statement { format, record, .. } = serde_json::from_str(&message).ok()?;
        (format == FORMAT).then_some(Self { record, message, signature })
    }

    pub fn sign(record: &Record, user: &str, key: &Key) -> Result<Self> {
        let signer = Masked::text(user).as_str().into();
        let statement = Statement { format: FORMAT, record: record.clone(), signer };
        let message = serde_json::to_string(&statement).expect("a record serializes");
        Ok(Self { record: statement.record, signature: Some(key.sign(&message)?), message })
    }

    pub fn line(&self) -> String {
        let mut fields: Map<String, Value> = serde_json::from_str(&self.message).expect("it was an object");
        fields.insert(SIGNATURE.into(), self.signature.clone().into());
        Value::Object(fields).to_string()
    }
}
