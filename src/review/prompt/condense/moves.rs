//! Says that a long block was moved, within a file or to another, in place of showing it twice.
//!
//! Every line must be the same, apart from one shift of the indentation. An edited line ends a block,
//! and stays a row. So do a block's first and last lines, which show where it was and where it is.

use std::collections::HashMap;
use std::ops::Range;

use super::condensed::Condensed;
use crate::change::{Sides, Version};
use crate::mask::MASK;
use crate::source::indent;

/// Moved code may be wrong in its new place, so a block that is cheap to read is shown.
const MIN_LINES: usize = 30;
/// A block is found by its first lines.
const KEY_LINES: usize = 4;
/// How many removed blocks with the same first lines are tried.
const MAX_TRIES: usize = 8;
const KEPT_AT_EACH_END: usize = 2;

/// The edited lines of one hunk, on one side.
struct Run<'a> {
    file: usize,
    /// The number of the first.
    start: usize,
    lines: Vec<&'a str>,
}

struct Move {
    /// As (file, line numbers).
    from: (usize, Range<usize>),
    to: (usize, Range<usize>),
    shift: isize,
}

pub(super) fn name_moves(files: &mut [&mut Condensed]) {
    let moves = find(&runs(files, Version::Old), &runs(files, Version::New));
    let mut hidden = vec![Sides { old: Vec::new(), new: Vec::new() }; files.len()];
    for Move { from: (origin, old), to: (destination, new), shift } in moves {
        let span = |lines: &Range<usize>| format!("lines {}-{}", lines.start + 1, lines.end);
        let inner = |lines: &Range<usize>| lines.start + KEPT_AT_EACH_END..lines.end - KEPT_AT_EACH_END;
        let shift = if shift == 0 { String::new() } else { format!(" but for {shift:+} of indentation") };
        let came = format!(
            "{} were moved here, unchanged{shift}, from old {} of {}",
            span(&new),
            span(&old),
            files[origin].file.path
        );
        let went =
            format!("old {} were moved to {} of {}", span(&old), span(&new), files[destination].file.path);
        files[destination].remarks.push(came);
        files[origin].remarks.push(went);
        hidden[origin].old.push(inner(&old));
        hidden[destination].new.push(inner(&new));
    }
    for (one, Sides { mut old, new }) in files.iter_mut().zip(hidden) {
        if !(old.is_empty() && new.is_empty()) {
            old.sort_by_key(|lines| lines.start);
            one.hide(&old, &new);
        }
    }
}

fn runs<'a>(files: &'a [&mut Condensed], version: Version) -> Vec<Run<'a>> {
    let mut runs = Vec::new();
    for (position, one) in files.iter().enumerate() {
        let mut long = one
            .file
            .hunks
            .iter()
            .map(|hunk| hunk.lines(version))
            .filter(|lines| lines.len() >= MIN_LINES)
            .peekable();
        if long.peek().is_some() {
            let text = one.file.side(version).and_then(|side| side.text()).unwrap_or_default();
            let lines: Vec<_> = text.split_inclusive('\n').collect();
            runs.extend(long.map(|numbers| Run {
                file: position,
                start: numbers.start,
                lines: lines[numbers].into(),
            }));
        }
    }
    runs
}

fn find(removed: &[Run], added: &[Run]) -> Vec<Move> {
    let mut starts = HashMap::<_, Vec<(usize, usize)>>::new();
    for (position, run) in removed.iter().enumerate() {
        for (offset, lines) in run.lines.windows(KEY_LINES).enumerate() {
            starts.entry(key(lines)).or_default().push((position, offset));
        }
    }
    // A removed line is moved once. A second copy of it is new code.
    let mut is_taken: Vec<_> = removed.iter().map(|run| vec![false; run.lines.len()]).collect();
    let mut moves = Vec::new();
    for run in added {
        let mut offset = 0;
        while offset + MIN_LINES <= run.lines.len() {
            let ahead = &run.lines[offset..];
            let candidates =
                starts.get(&key(ahead)).into_iter().flatten().filter(|(origin, at)| !is_taken[*origin][*at]);
            let matches = candidates.take(MAX_TRIES).map(|&(origin, at)| {
                let (length, shift) =
                    common_block(&removed[origin].lines[at..], ahead, &is_taken[origin][at..]);
                (length, shift, origin, at)
            });
            match matches.max_by_key(|(length, ..)| *length) {
                Some((length, shift, origin, at)) if length >= MIN_LINES => {
                    is_taken[origin][at..at + length].fill(true);
                    let place = |run: &Run, at: usize| (run.file, run.start + at..run.start + at + length);
                    moves.push(Move { from: place(&removed[origin], at), to: place(run, offset), shift });
                    offset += length;
                }
                _ => offset += 1,
            }
        }
    }
    moves
}

fn key<'a>(lines: &[&'a str]) -> [&'a str; KEY_LINES] {
    std::array::from_fn(|number| lines[number].trim_start())
}

/// How many lines two runs begin with in common, and by how much their indentation differs.
fn common_block(old: &[&str], new: &[&str], is_taken: &[bool]) -> (usize, isize) {
    let mut shift = None;
    let mut is_same = |old: &str, new: &str| {
        if old.trim().is_empty() {
            return new.trim().is_empty();
        }
        let own = indent(new) as isize - indent(old) as isize;
        let is_same_text = if own == 0 { old == new } else { old.trim_start() == new.trim_start() };
        is_same_text && !new.contains(MASK) && *shift.get_or_insert(own) == own
    };
    let length = old
        .iter()
        .zip(new)
        .zip(is_taken)
        .take_while(|((old, new), is_taken)| !**is_taken && is_same(old, new))
        .count();
    (length, shift.unwrap_or(0))
}
