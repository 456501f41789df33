//! A short digest, by which code is known again without being stored.
//!
//! A finding outlives the review that raised it, and the code that it cites may hold a secret. So the
//! store keeps marks of the lines, and never the lines.

use serde::{Deserialize, Serialize};

use super::outline::words;
use crate::text;

/// 48 bits, so that it is exact as a JSON number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(u64);

impl Mark {
    pub fn of<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Self {
        Self(text::sha256(parts)[..6].iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// One mark for several, in their order.
    pub fn joining(marks: impl IntoIterator<Item = Self>) -> Self {
        Self::of(marks.into_iter().map(|mark| mark.0.to_le_bytes()))
    }

    /// Equal for two rebuttals or intents that differ only in letter case and punctuation.
    pub fn of_words(text: &str) -> Self {
        Self::of(words(&text.to_lowercase()))
    }

    /// The mark that a [`text::digest`] begins with.
    pub fn from_digest(hex: &str) -> Option<Self> {
        u64::from_str_radix(hex.get(..12)?, 16).ok().map(Self)
    }
}
