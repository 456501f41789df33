//! A file's edits, as the rules take some of them out.
//!
//! Only the hunks change, and never the text. What is left is therefore shown by the usual code, at its
//! real line numbers.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::change::{FileChange, Hunk};

/// A file, with only the hunks that are left to show.
pub struct Condensed<'a> {
    pub file: Cow<'a, FileChange>,
    /// What the rules took out, in words.
    pub remarks: Vec<String>,
    /// The repeated edits that the remarks name. A prompt spells each out once, whichever files have it.
    pub repeats: Vec<Arc<str>>,
}

impl Condensed<'_> {
    /// Stops showing these lines of each side as edits. The ranges are in order.
    pub(super) fn hide(&mut self, old: &[Range<usize>], new: &[Range<usize>]) {
        let mut hunks = Vec::new();
        for hunk in &self.file.hunks {
            let removed = outside(&hunk.old, old);
            let added = outside(&hunk.new, new);
            let offsets = |runs: &[Range<usize>], start: usize| {
                runs.iter().map(|run| (run.start - start, run.len())).collect::<Vec<_>>()
            };
            if offsets(&removed, hunk.old.start) == offsets(&added, hunk.new.start) {
                // Line for line, so each removed run stays beside what replaced it.
                hunks.extend(removed.into_iter().zip(added).map(|(old, new)| Hunk { old, new }));
            } else {
                hunks
                    .extend(removed.into_iter().map(|old| Hunk { old, new: hunk.new.start..hunk.new.start }));
                hunks.extend(added.into_iter().map(|new| Hunk { old: hunk.old.end..hunk.old.end, new }));
            }
        }
        self.file.to_mut().hunks = hunks;
    }
}

/// The runs of `lines` that are in none of `hidden`.
fn outside(lines: &Range<usize>, hidden: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = lines.start;
    let ahead = &hidden[hidden.partition_point(|range| range.end <= lines.start)..];
    for range in ahead.iter().take_while(|range| range.start < lines.end) {
        runs.push(start..range.start);
        start = range.end;
    }
    runs.push(start..lines.end);
    runs.retain(|run| !run.is_empty());
    runs
}

pub(super) fn edited_lines(hunks: &[Hunk]) -> usize {
    hunks.iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum()
}
