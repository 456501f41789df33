//! The name by which people, models and teammates refer to a finding.
//!
//! It is a digest of what the finding is about, so the same finding gets the same id in every clone. It
//! also names the finding's file in the store, so a typed one is checked before it is used.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{mask, text};

/// `f` and seven hex digits.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct FindingId(#[serde(serialize_with = "mask::verbatim")] String);

impl FindingId {
    pub fn of<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Self {
        Self(format!("f{:.7}", text::digest(parts)))
    }

    /// An id as a user or a model typed it. Nothing if it could not be one.
    pub fn read(typed: &str) -> Option<Self> {
        let id = typed.trim().trim_matches('`').to_lowercase();
        let is_id = id.len() == 8 && id.starts_with('f') && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_id { Some(Self(id)) } else { None }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FindingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
