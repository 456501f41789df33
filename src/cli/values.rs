//! Parsers for the flag values that several commands take.

use crate::error::Result;

/// A deadline: at least a second, at most a day.
pub(super) fn seconds() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(1..=86_400)
}

pub(super) fn reason(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("say why") } else { Ok(text.trim().into()) }
}
