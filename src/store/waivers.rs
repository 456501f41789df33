//! A person's overrides of findings, of guard refusals and of files that no model can read.
//!
//! Each is kept under the id that it waives, and is never pruned. The waiver of a finding has a second
//! record that can be signed and sent to the team.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::error::Result;
use crate::findings::FindingId;
use crate::source::Mark;

/// Who decided something, when and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub by: String,
    pub time: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Waiver {
    /// The id of a finding, a refusal or a file that no model can read.
    #[serde(serialize_with = "crate::mask::verbatim")]
    pub id: String,
    pub path: String,
    #[serde(flatten)]
    pub decision: Approval,
}

/// The waiver of a finding as the team needs it: it says for which code it holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedWaiver {
    pub id: FindingId,
    pub path: String,
    /// Each form of the accused lines that the person waived.
    pub accused: Vec<Mark>,
    #[serde(flatten)]
    pub decision: Approval,
}

impl From<SharedWaiver> for Waiver {
    fn from(SharedWaiver { id, path, decision, .. }: SharedWaiver) -> Self {
        Self { id: id.to_string(), path, decision }
    }
}

impl Store {
    pub fn waive_for_the_team(&self, waiver: &SharedWaiver) -> Result<()> {
        self.write(&format!("team-waivers/{}", waiver.id), waiver)?;
        self.waive(&waiver.clone().into())
    }

    pub fn shared_waiver(&self, id: &FindingId) -> Result<Option<SharedWaiver>> {
        self.read(&format!("team-waivers/{id}"))
    }

    pub fn shared_waivers(&self) -> Result<Vec<SharedWaiver>> {
        self.read_all("team-waivers")
    }

    pub fn waive(&self, waiver: &Waiver) -> Result<()> {
        self.write(&format!("waivers/{}", waiver.id), waiver)
    }

    pub fn waiver(&self, id: &str) -> Result<Option<Waiver>> {
        self.read(&format!("waivers/{id}"))
    }

    pub fn waivers(&self) -> Result<Vec<Waiver>> {
        self.read_all("waivers")
    }
}
