//! Scanning a text, and covering what was found.
//!
//! They are two steps so that a caller can scan many texts first. A value that is found in one is
//! remembered, and is then covered in all of them, even where nothing around it gives it away.

use super::detect::{Certainty, Hit, MASK};
use super::{detect, known};
use crate::error::{Error, Result};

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

/// For a caller that cannot fail. If the scan does, all of the text is masked.
pub(super) fn masked_or_blank(text: &str) -> String {
    match scrub("", text) {
        Ok((masked, _)) => masked,
        Err(_) => MASK.into(),
    }
}
