//! A person's overrides of findings and of guard refusals.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::error::Result;

/// Who decided something, when and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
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
    pub decision: Decision,
}

impl Store {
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
