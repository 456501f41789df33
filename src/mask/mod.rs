//! Finds secret values in text and covers them. [`Masked`], [`Outbound`] and [`MaskedJson`] can be
//! made only here, and they are all that output, reviewers and the store accept.

mod data;
mod detect;
mod known;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use data::{MaskedJson, mask_data, verbatim};
pub use detect::{Certainty, Hit, LIBRARY_VERSION, is_catalog, is_sealed};
pub use known::{known_digest, remember_setting};

use crate::error::{Error, Result};

/// What stands in for a value, or for each line of one.
pub const MASK: &str = "[masked]";

/// Text with no secret value in it. The only type that output prints.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Masked(String);

impl Masked {
    /// If the scan fails, all of the text is masked.
    pub fn text(text: &str) -> Self {
        Self(scrub("", text).map_or_else(|_| MASK.into(), |(masked, _)| masked))
    }

    /// Masks every string in `data`, then renders it. Masking afterwards could break the format,
    /// or miss a value that escaping has changed.
    pub fn render<T: Serialize + DeserializeOwned>(data: &T, render: impl FnOnce(&T) -> String) -> Self {
        Self(render(&mask_data(data)))
    }

    /// Indented JSON, ending in a newline.
    pub fn json(data: &impl Serialize) -> Self {
        Self(format!("{:#}\n", MaskedJson::of(data).value()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A prompt that the guard has scanned. The only type that a reviewer accepts.
#[derive(Debug, Clone)]
pub struct Outbound(String);

impl Outbound {
    /// Scans and masks a whole prompt. A scan that fails is an error, so nothing is sent.
    pub fn seal(prompt: &str) -> Result<Self> {
        Ok(Self(scrub("", prompt)?.0))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Scans one text and masks it. Also gives the number of values masked.
pub fn scrub(path: &str, text: &str) -> Result<(String, usize)> {
    Ok(cover(text, &scan(path, text)?))
}

/// Finds the secrets in a text, and remembers them so that they are masked wherever they recur.
pub fn scan(path: &str, text: &str) -> Result<Vec<Hit>> {
    scan_for(Certainty::Guess, path, text)
}

/// As [`scan`], for text that no one will be shown: it finds only what refuses, and is faster.
pub fn scan_for_sure(path: &str, text: &str) -> Result<Vec<Hit>> {
    scan_for(Certainty::Sure, path, text)
}

fn scan_for(least: Certainty, path: &str, text: &str) -> Result<Vec<Hit>> {
    // Errors are masked too, so a fault here must not stop one from being reported.
    let found = std::panic::catch_unwind(|| detect::find(path, text, least));
    let hits = found.map_err(|_| Error::new("the secret scan failed").hint("Please report it."))??;
    for hit in &hits {
        let lines = text[hit.range.clone()].lines().map(str::trim);
        known::remember(lines.filter(|line| detect::is_distinctive(line, hit.certainty)));
    }
    Ok(hits)
}

/// Masks `hits` and every remembered value. Line breaks and indentation stay.
pub fn cover(text: &str, hits: &[Hit]) -> (String, usize) {
    let mut spans = known::find(text);
    spans.extend(hits.iter().map(|hit| hit.range.clone()));
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for span in &spans {
        masked.push_str(&text[done..span.start]);
        for line in text[span.clone()].split_inclusive('\n') {
            match line.trim() {
                "" => masked.push_str(line),
                value => masked.push_str(&line.replacen(value, MASK, 1)),
            }
        }
        done = span.end;
    }
    (masked + &text[done..], spans.len())
}
