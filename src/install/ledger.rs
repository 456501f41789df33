//! What install did to this clone, so that uninstall can undo exactly that.
//!
//! This is a stored format, and every later release must open it: add fields with defaults, and
//! change none. It holds nothing of other people's files, which may have secrets in them. It is
//! written before the files that it describes, so a record may describe what never happened.

use serde::{Deserialize, Serialize};

use super::edit::Undo;
use super::layout::{Layout, Place};
use super::{Agent, draft};
use crate::error::Result;
use crate::store::Store;

const NAME: &str = "install";
/// The ledger's name in the store's folder.
pub const FILE: &str = "install.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub parts: Parts,
    /// In the order in which they were made. They are undone in reverse.
    /// A masked path could not be undone.
    #[serde(serialize_with = "crate::mask::verbatim")]
    pub records: Vec<LedgerEntry>,
}

/// What has been asked for so far. A later install keeps all of it up to date.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Parts {
    /// Agents that get the skill.
    pub agents: Vec<Agent>,
    /// Those of them that get the hook too.
    pub gated: Vec<Agent>,
    pub pre_push: bool,
    pub design_skill: bool,
    /// Each commit starts its review.
    pub ahead: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub place: Place,
    /// Written by `--team`, to be committed.
    pub shared: bool,
    /// The file did not exist, so it goes when nothing else is left in it.
    pub created: bool,
    /// How many of the folders above it did not exist.
    pub folders: usize,
    pub undo: Undo,
}

impl LedgerEntry {
    /// For something that is plainly ours but not in the ledger: it was moved, or the ledger was lost.
    pub fn stray(place: Place, undo: Undo) -> Self {
        let is_gits_own =
            place.is_in_git() && ["hooks/", "info/"].iter().any(|own| place.path.starts_with(own));
        let folders = if is_gits_own { 0 } else { place.path.matches('/').count() };
        Self { place, shared: false, created: true, folders, undo }
    }

    /// Whether its file has anything of ours in it.
    pub fn is_on_disk(&self, layout: &Layout) -> bool {
        let content = layout.file(&self.place).and_then(|file| draft::read(&file).ok()?);
        content.is_some_and(|content| self.undo.finds_ours(&content))
    }
}

impl Ledger {
    pub fn read(store: &Store) -> Result<Self> {
        Ok(store.read(NAME)?.unwrap_or_default())
    }

    pub fn write(&self, store: &Store) -> Result<()> {
        if Self::read(store)? == *self { Ok(()) } else { store.write(NAME, self) }
    }

    pub fn remove(store: &Store) -> Result<()> {
        store.remove(NAME)
    }
}
