//! Puts mechanical changes into few words, and hides nothing.
//!
//! Each rule takes the edits of a file that are still shown as rows, removes those that it can state
//! exactly, and leaves a remark that states them. What no rule takes stays a row, so a real edit among
//! mechanical ones is shown as always. A rule acts only where it saves much, so a small change is
//! shown as it is.

mod moves;
mod notebook;
mod repeats;
mod white_space;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::change::{FileChange, Hunk};
use crate::parallel;

pub use notebook::{is_notebook, without_pictures};

/// A file, with only the hunks that are left to show.
pub struct Condensed<'a> {
    pub file: Cow<'a, FileChange>,
    /// What the rules took out, in words.
    pub remarks: Vec<String>,
    /// The repeated edits that the remarks name. A prompt spells each out once, whichever files have it.
    pub repeats: Vec<Arc<str>>,
}

/// One for each of `files`. Those that are not `is_wanted` are left alone, and nothing is matched with them.
pub fn condense<'a>(files: &[&'a FileChange], is_wanted: &[bool]) -> Vec<Condensed<'a>> {
    let plain = |file: &&'a FileChange| Condensed {
        file: Cow::Borrowed(*file),
        remarks: Vec::new(),
        repeats: Vec::new(),
    };
    let mut all: Vec<_> = files.iter().map(plain).collect();
    let mut wanted: Vec<_> =
        all.iter_mut().zip(is_wanted).filter(|(_, is_wanted)| **is_wanted).map(|(one, _)| one).collect();
    let threads = wanted.len() / 4;
    parallel::map(wanted.iter_mut(), threads, |one| {
        notebook::drop_outputs(one);
        white_space::drop_meaningless(one);
    });
    repeats::name_repeats(&mut wanted);
    moves::name_moves(&mut wanted);
    all
}

impl Condensed<'_> {
    /// Stops showing these lines of each side as edits. The ranges are in order.
    fn hide(&mut self, old: &[Range<usize>], new: &[Range<usize>]) {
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

fn edited_lines(hunks: &[Hunk]) -> usize {
    hunks.iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum()
}
