//! Source and diffs as reviewers read them: numbered lines, with the code around each edit.

use std::fmt::Write;
use std::ops::Range;

use super::outline::Outline;
use crate::change::{FileChange, Mode};
use crate::text;

pub const EVERY_LINE: Range<usize> = 0..usize::MAX;
/// Stands for each line that a patch does not hold, so that the others keep their numbers. It is
/// white space to the guard, is never shown, and nothing can anchor to it.
pub const UNKNOWN_LINE: &str = "\u{b}";
/// A file up to this size is shown whole.
const SMALL_FILE_BYTES: usize = 4096;
/// A gap shorter than this is cheaper to show than to explain.
const MIN_GAP_LINES: usize = 4;
const LOCKFILE_LINES: usize = 120;

/// The path and what happened to the file.
pub fn heading(file: &FileChange) -> String {
    let mut facts = Vec::new();
    match (&file.old, &file.new) {
        (None, _) => facts.push("new".into()),
        (_, None) => facts.push("deleted".into()),
        _ => facts.extend(file.renamed_from.as_ref().map(|from| format!("renamed from {from}"))),
    }
    let old_mode = file.old.as_ref().map_or(Mode::File, |side| side.mode);
    match file.new.as_ref().map(|side| side.mode) {
        Some(Mode::Link) => facts.push("a symbolic link, shown by its target".into()),
        Some(Mode::Executable) if old_mode != Mode::Executable => facts.push("now executable".into()),
        Some(Mode::File) if old_mode != Mode::File => facts.push("now a plain, non-executable file".into()),
        _ => {}
    }
    let crlf = file.new_text().contains("\r\n");
    if file.old.is_some() && file.new.is_some() && crlf != file.old_text().contains("\r\n") {
        facts.push(format!("line ends are now {}", if crlf { "CRLF" } else { "LF" }));
    }
    if facts.is_empty() { file.path.clone() } else { format!("{} ({})", file.path, facts.join(", ")) }
}

/// Every edit in a file, each within its enclosing definition.
pub fn whole_diff(file: &FileChange, outline: &Outline) -> String {
    if file.hunks.is_empty() { String::new() } else { diff(file, around_edits(file, outline)) }
}

/// Whether a patch holds only parts of the file.
pub fn is_fragment(file: &FileChange) -> bool {
    file.new_text().lines().next_back() == Some(UNKNOWN_LINE)
}

/// The lines of the new side that a reader needs to judge a file's edits.
pub fn around_edits(file: &FileChange, outline: &Outline) -> Vec<Range<usize>> {
    if file.new_text().len() <= SMALL_FILE_BYTES || is_fragment(file) {
        return vec![EVERY_LINE];
    }
    let around = file.hunks.iter().flat_map(|hunk| {
        let (first, last) = (hunk.new.start, hunk.new.end.saturating_sub(1).max(hunk.new.start));
        // In a long definition, its first line still says where the reader is.
        let head = outline.around(first).map(|definition| definition.lines.start..definition.lines.start + 1);
        let lines = outline.context(first).start..outline.context(last).end.max(hunk.new.end);
        head.into_iter().chain([lines])
    });
    around.collect()
}

/// The given lines of the new side, with the removed lines that stood among them.
pub fn diff(file: &FileChange, wanted: impl IntoIterator<Item = Range<usize>>) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (file.old_text().lines().collect(), file.new_text().lines().collect());
    let mut shown = String::new();
    for range in joined(wanted) {
        gap(&mut shown, range.start);
        let mut hunks =
            file.hunks[file.hunks.partition_point(|hunk| hunk.new.start < range.start)..].iter().peekable();
        for at in range.start..=range.end.min(new.len()) {
            for removed in
                hunks.next_if(|hunk| hunk.new.start == at).into_iter().flat_map(|hunk| hunk.old.clone())
            {
                row(&mut shown, removed, '-', old.get(removed).unwrap_or(&""));
            }
            if let Some(line) = new.get(at).filter(|_| at < range.end) {
                row(&mut shown, at, if file.adds_line(at) { '+' } else { ' ' }, line);
            }
        }
    }
    shown
}

/// Lines of a file that the change leaves alone.
pub fn source(text: &str, wanted: impl IntoIterator<Item = Range<usize>>) -> String {
    let lines: Vec<_> = text.lines().collect();
    let mut shown = String::new();
    for range in joined(wanted) {
        gap(&mut shown, range.start);
        (range.start..range.end.min(lines.len())).for_each(|at| row(&mut shown, at, ' ', lines[at]));
    }
    shown
}

/// A lockfile's edits without their checksums, and every host that its new lines name.
pub fn lockfile(file: &FileChange) -> String {
    let all = diff(file, file.hunks.iter().map(|hunk| hunk.new.start.saturating_sub(1)..hunk.new.end));
    let is_noise =
        |line: &&str| ["integrity", "checksum", "hash", "sha256", "..."].iter().any(|w| line.contains(w));
    let telling: Vec<_> = all.lines().filter(|line| !is_noise(line) || line.contains(" h1:")).collect();
    let added = file.new_text().lines().enumerate().filter(|(at, _)| file.adds_line(*at));
    let urls = added.flat_map(|(_, line)| line.split("://").skip(1));
    let hosts: std::collections::BTreeSet<_> =
        urls.filter_map(|url| url.split(['/', '"', ' ']).next()).collect();
    let mut shown = format!("(a lockfile, condensed; hosts on added lines: {hosts:?})\n");
    for line in telling.iter().take(LOCKFILE_LINES) {
        let _ = writeln!(shown, "{}", &line[..line.floor_char_boundary(200)]);
    }
    if let Some(more) = telling.len().checked_sub(LOCKFILE_LINES) {
        let _ = writeln!(shown, "... and {}", text::count(more, "more line"));
    }
    shown
}

/// Splits text into parts of at most `room` bytes, between lines wherever it can.
pub fn parts(mut text: &str, room: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    while text.len() > room {
        let most = &text[..text.floor_char_boundary(room)];
        let (part, rest) = text.split_at(most.rfind('\n').map_or(most.len(), |end| end + 1));
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts
}

fn joined(ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = ranges.into_iter().collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start < kept.end.saturating_add(MIN_GAP_LINES);
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

fn gap(shown: &mut String, next_line: usize) {
    if next_line > 0 {
        shown.push_str("...\n");
    }
}

fn row(shown: &mut String, at: usize, sign: char, line: &str) {
    if line != UNKNOWN_LINE {
        let _ = writeln!(shown, "{} {sign} {}", at + 1, text::inert(line));
    } else if shown.lines().next_back() != Some("...") {
        shown.push_str("...\n");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Content, Side};

    fn change(old: &str, new: &str) -> FileChange {
        let side = |text: &str| Some(Side::new(String::new(), Mode::File, Content::Text(text.into())));
        FileChange::new("a.py".into(), None, side(old), side(new))
    }

    #[test]
    fn numbers_each_side_by_its_own_lines() {
        let file = change("a\nb\nc\nd\n", "new\na\nB\nc\n");
        assert_eq!(whole_diff(&file, &Outline::default()), "1 + new\n2   a\n2 - b\n3 + B\n4   c\n4 - d\n");
    }

    #[test]
    fn every_edit_is_shown_exactly_once() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let old: Vec<_> =
                (0..400).map(|n| format!("{}line number {n}\n", ["def f():", "  ", "  "][n % 3])).collect();
            let edit = |(n, line): (usize, &String)| match random.u8(..60) {
                0 => String::new(),
                1 => format!("  added {n}\n{line}"),
                _ => line.clone(),
            };
            let file = change(&old.concat(), &old.iter().enumerate().map(edit).collect::<String>());
            let shown = whole_diff(&file, &Outline::of(file.new_text()));
            let rows = |sign| shown.lines().filter(|row| row.split(' ').nth(1) == Some(sign)).count();
            let (removed, added) =
                file.hunks.iter().fold((0, 0), |(o, n), h| (o + h.old.len(), n + h.new.len()));
            assert_eq!((rows("-"), rows("+")), (removed, added), "seed {seed}");
            assert_eq!(parts(&shown, 100).concat(), shown);
        }
    }
}
