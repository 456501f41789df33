//! The record that a background review leaves for its branch.
//!
//! It keeps a second worker from reviewing the same tree, and holds what the agent has yet to hear. The
//! gate never reads it.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::{ObjectId, hex};
use crate::store::Store;
use crate::text;

/// The last background review of one branch that ran to its end.
#[derive(Serialize, Deserialize)]
pub(super) struct LastRun {
    #[serde(with = "hex")]
    pub(super) tree: ObjectId,
    /// Its report's time.
    pub(super) time: String,
    /// What the agent has yet to be told.
    pub(super) news: Option<String>,
}

impl LastRun {
    fn name(branch: &str) -> String {
        format!("reports/ahead/{:.32}", text::digest([branch]))
    }

    /// It only saves a call or tells of findings that the gate holds too, so a damaged one counts as none.
    pub(super) fn read(store: &Store, branch: &str) -> Option<Self> {
        store.read(&Self::name(branch)).ok().flatten()
    }

    pub(super) fn write(&self, store: &Store, branch: &str) -> Result<()> {
        store.write(&Self::name(branch), self)
    }
}
