//! What an edit leaves for the ledger, so that a later run can take it back.

use serde::{Deserialize, Serialize};

use super::json;

/// What the inverse of an edit cannot tell from the file. Part of the ledger's format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Undo {
    File,
    Seed { digest: String },
    Block { added_newline: bool },
    Hook { event: String, made: json::MadeContainers },
    Setting { key: String, value: String, previous: Option<String> },
}

pub enum Applied {
    /// The file's new content, which may be what it was.
    Done(Vec<u8>, Undo),
    /// The file, or the value in it, is someone else's and stays.
    Theirs,
}

impl Undo {
    pub const BLOCK: Self = Self::Block { added_newline: false };
}
