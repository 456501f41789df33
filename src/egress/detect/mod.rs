//! Layer 1: where the secrets in a text are.

use std::ops::Range;

use crate::error::{Context, Result};

#[derive(Debug, Clone)]
pub struct Hit {
    pub range: Range<usize>,
    pub rule: String,
    /// Sure enough to refuse a change. Other hits are only masked.
    pub sure: bool,
}

pub const FINGERPRINT: u64 = 0;

pub fn find(text: &str) -> Result<Vec<Hit>> {
    let found = redact_secret::sanitize(text).context("the secret scan failed")?;
    let hits = found.findings().iter().map(|found| Hit {
        range: found.range().start()..found.range().end(),
        rule: found.detector().into(),
        sure: found.confidence() == redact_secret::Confidence::High,
    });
    Ok(hits.collect())
}

pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 16
}

pub fn secrets_of_setting<'a>(name: &str, value: &'a str) -> impl Iterator<Item = &'a str> {
    (name.ends_with("_KEY") && is_distinctive(value)).then_some(value).into_iter()
}
