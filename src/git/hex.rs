//! For `#[serde(with)]`: an object id as its hex digits, which masking leaves alone.
//!
//! Forty hex digits look like a key. Without this, the store would mask the ids by which it finds its
//! own records.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

use super::ObjectId;
use crate::mask;

pub fn serialize<S: Serializer>(id: &ObjectId, serializer: S) -> Result<S::Ok, S::Error> {
    mask::verbatim(&id.to_string(), serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectId, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
}

/// The same, for an id that may be null.
pub mod optional {
    use super::*;

    pub fn serialize<S: Serializer>(id: &Option<ObjectId>, serializer: S) -> Result<S::Ok, S::Error> {
        mask::verbatim(&id.map(|id| id.to_string()), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<ObjectId>, D::Error> {
        let hex = Option::<String>::deserialize(deserializer)?;
        hex.map(|hex| hex.parse().map_err(D::Error::custom)).transpose()
    }
}
