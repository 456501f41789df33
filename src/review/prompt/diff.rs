//! Source and diffs as reviewers read them: numbered lines, with some code around each edit.
//!
//! Every changed line is shown, and no two different lines look the same. What the eye would miss, such
//! as a line end or a difference inside a masked value, is said in a remark between ⟨ and ⟩.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use crate::change::{BYTE_MARK, Content, Encoding, FileChange, Hunk, Mode, Side};
use crate::review::subject::UNKNOWN_LINE;
use crate::source::Outline;
use crate::text;

pub const EVERY_LINE: Range<usize> = 0..usize::MAX;
/// A gap shorter than this is cheaper to show than to explain.
const MIN_GAP_LINES: usize = 3;
const CONTEXT_LINES: usize = 3;

/// How much unchanged code is shown around the edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surroundings {
    /// For a reviewer that can look up the rest: a few lines, or a short definition whole.
    Lean,
    /// For one that cannot: each definition that has an edit.
    Wide,
}

impl Surroundings {
    /// A file up to this size is shown whole.
    fn small_file_bytes(self) -> usize {
        match self {
            Self::Lean => 1024,
            Self::Wide => 4096,
        }
    }

    /// So is a definition up to this size, if the outline takes it for one block.
    fn small_definition_bytes(self) -> usize {
        match self {
            Self::Lean => 700,
            Self::Wide => usize::MAX,
        }
    }
}

/// The path and what happened to the file.
pub fn heading(file: &FileChange) -> String {
    let mut facts = Vec::new();
    match (&file.old, &file.new, &file.renamed_from) {
        (None, ..) => facts.push("new".into()),
        (_, None, _) => facts.push("deleted".into()),
        (.., Some(former)) => facts.push(format!("renamed from {former}")),
        _ => {}
    }
    if let Some(new) = &file.new {
        facts.extend(
            mode_fact(file.old.as_ref().map_or(Mode::File, |old| old.mode), new.mode).map(String::from),
        );
        if new.text().is_some() {
            facts.extend(text_facts(file, new));
        }
    }
    if file.old_text().contains(BYTE_MARK) || file.new_text().contains(BYTE_MARK) {
        facts.push(format!("{BYTE_MARK}e9 stands for the byte 0xE9, where that is not UTF-8"));
    }
    if facts.is_empty() { file.path.clone() } else { format!("{} ({})", file.path, facts.join("; ")) }
}

fn mode_fact(old: Mode, new: Mode) -> Option<&'static str> {
    match new {
        Mode::Link => Some("a symbolic link, shown by its target"),
        Mode::Executable if old != new => Some("now executable"),
        Mode::File if old != new => Some("now a plain, non-executable file"),
        Mode::Executable | Mode::File | Mode::Submodule => None,
    }
}

fn text_facts(file: &FileChange, new: &Side) -> Vec<String> {
    let mut facts = Vec::new();
    let old = file.old.as_ref();
    if let Some(old) = old.filter(|old| old.text().is_none()) {
        facts.push(format!("it was {}", what_it_is(old)));
    }
    if new.encoding != old.map_or(Encoding::default(), |old| old.encoding) {
        facts.push(format!("now in {}", new.encoding.describe()));
    }
    if file.old_text().is_empty() && usual_line_end(file) == "\r\n" {
        facts.push("CRLF line ends".into());
    }
    facts
}

/// What a file that cannot be shown is, and how it changed.
pub fn description(file: &FileChange) -> String {
    let states: Vec<_> = file.old.iter().chain(&file.new).map(what_it_is).collect();
    match &states[..] {
        [old, new] if old != new => format!("{}: was {old}, and is now {new}", heading(file)),
        [_, now] if file.old.as_ref().map(|old| &old.id) != file.new.as_ref().map(|new| &new.id) => {
            format!("{}: {now}, with other content than before", heading(file))
        }
        _ => format!("{}: {}", heading(file), states[0]),
    }
}

fn what_it_is(side: &Side) -> String {
    let size =
        side.bytes.map_or(String::new(), |bytes| format!(" of {}", text::count(bytes as usize, "byte")));
    match &side.content {
        Content::Text(_) => format!("text{size}"),
        Content::Binary(_) => format!("binary data{size}"),
        Content::TooLarge(_) => format!("a file{size}"),
        Content::LfsPointer(pointer) => {
            format!("an LFS pointer ({})", pointer.lines().skip(1).collect::<Vec<_>>().join(", "))
        }
        Content::Submodule => format!("a submodule at {}", side.id),
        Content::Withheld => "withheld from reviewers".into(),
    }
}

/// The lines of the new side that a reader needs to judge a file's edits.
pub fn around_edits(file: &FileChange, outline: &Outline, detail: Surroundings) -> Vec<Range<usize>> {
    let text = file.new_text();
    if text.len() <= detail.small_file_bytes() || is_fragment(file) {
        return vec![EVERY_LINE];
    }
    let lengths: Vec<_> = text.lines().map(str::len).collect();
    let bytes = |lines: &Range<usize>| lengths.iter().take(lines.end).skip(lines.start).sum::<usize>();
    let mut ranges = Vec::new();
    for hunk in &file.hunks {
        ranges.push(hunk.new.start.saturating_sub(CONTEXT_LINES)..hunk.new.end + CONTEXT_LINES);
        for line in [hunk.new.start, hunk.new.end.saturating_sub(1).max(hunk.new.start)] {
            let definition = outline.around(line).map(|definition| definition.lines.clone());
            match definition {
                _ if detail == Surroundings::Wide => ranges.push(outline.context(line)),
                Some(ref lines) if bytes(lines) <= detail.small_definition_bytes() => {
                    ranges.push(lines.clone())
                }
                _ => {}
            }
            // In a long definition, its first line still says where the reader is.
            ranges.extend(definition.map(|lines| lines.start..lines.start + 1));
        }
    }
    ranges
}

/// The given lines of the new side, with the removed lines that stood among them.
pub fn rows(file: &FileChange, ranges_shown: impl IntoIterator<Item = Range<usize>>) -> String {
    rows_condensed(file, ranges_shown, |line| line.into())
}

/// As [`rows`], with each line passed through `condense`.
pub fn rows_condensed(
    file: &FileChange,
    ranges_shown: impl IntoIterator<Item = Range<usize>>,
    condense: impl Fn(&str) -> String,
) -> String {
    let old: Vec<_> = file.old_text().split_inclusive('\n').collect();
    let new: Vec<_> = file.new_text().split_inclusive('\n').collect();
    let usual_end = usual_line_end(file);
    let has_gaps = is_fragment(file);
    let edited = |line: &str| {
        let (text, end) = split_line_end(line);
        let remark = match end {
            _ if end == usual_end => "",
            "\r\n" => " ⟨CRLF⟩",
            "\n" => " ⟨LF⟩",
            // A link's target has no line end.
            _ if file.new.as_ref().or(file.old.as_ref()).is_some_and(|side| side.mode == Mode::Link) => "",
            _ => " ⟨no line end⟩",
        };
        format!("{}{remark}", text::inert(&condense(text)))
    };
    let mut shown = String::new();
    for range in joined(ranges_shown) {
        gap(&mut shown, range.start);
        let mut hunks =
            file.hunks[file.hunks.partition_point(|hunk| hunk.new.start < range.start)..].iter().peekable();
        let mut removed = HashSet::new();
        for number in range.start..=range.end.min(new.len()) {
            if hunks.peek().is_some_and(|hunk| hunk.new.start == number) {
                removed.clear();
            }
            while let Some(Hunk { old: numbers, .. }) = hunks.next_if(|hunk| hunk.new.start == number) {
                for (number, line) in numbers.clone().zip(old.get(numbers.clone()).unwrap_or_default()) {
                    let line = edited(line);
                    row(&mut shown, number, '-', &line);
                    removed.insert(line);
                }
            }
            // One step past the end is only for the lines that were removed there.
            let Some(line) = new[..range.end.min(new.len())].get(number) else { continue };
            if file.adds_line(number) {
                let line = edited(line);
                let looks_unchanged = removed.contains(&line)
                    && (line.contains(crate::mask::MASK) || line.contains(['…', '\\']));
                let remark = if looks_unchanged {
                    " ⟨differs in what is masked, escaped or left out⟩"
                } else {
                    ""
                };
                row(&mut shown, number, '+', &format!("{line}{remark}"));
            } else if !(has_gaps && split_line_end(line).0 == UNKNOWN_LINE) {
                row(&mut shown, number, ' ', &text::inert(&condense(split_line_end(line).0)));
            } else if shown.lines().next_back() != Some("...") {
                shown.push_str("...\n");
            }
        }
    }
    shown
}

/// Lines of a file that the change leaves alone.
pub fn unchanged(text: &str, ranges_shown: impl IntoIterator<Item = Range<usize>>) -> String {
    let lines: Vec<_> = text.lines().collect();
    let mut shown = String::new();
    for range in joined(ranges_shown) {
        gap(&mut shown, range.start);
        for (number, line) in lines.iter().enumerate().take(range.end).skip(range.start) {
            row(&mut shown, number, ' ', &text::inert(line));
        }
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

/// Whether a patch holds only parts of the file.
pub fn is_fragment(file: &FileChange) -> bool {
    file.new.as_ref().is_some_and(|new| new.bytes.is_none())
        && file.new_text().lines().next_back() == Some(UNKNOWN_LINE)
}

/// That of the file's first line before the change, or after it if the file is new.
fn usual_line_end(file: &FileChange) -> &'static str {
    let text = if file.old_text().is_empty() { file.new_text() } else { file.old_text() };
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}

fn split_line_end(line: &str) -> (&str, &str) {
    let text = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
    line.split_at(text.len())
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

fn row(shown: &mut String, number: usize, sign: char, line: &str) {
    writeln!(shown, "{} {sign} {line}", number + 1).expect("a string takes any text");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(old: &str, new: &str) -> FileChange {
        let side = |text: &str| Some(Side::from_bytes(String::new(), Mode::File, text.into()));
        FileChange::new("a.py".into(), None, side(old), side(new))
    }

    #[test]
    fn numbers_each_side_by_its_own_lines() {
        let file = change("a\nb\nc\nd\n", "new\na\nB\nc\n");
        assert_eq!(rows(&file, [EVERY_LINE]), "1 + new\n2   a\n2 - b\n3 + B\n4   c\n4 - d\n");
    }

    #[test]
    fn a_changed_line_end_can_be_seen() {
        let file = change("a\nb\nc\n", "a\nb\r\nc");
        assert_eq!(rows(&file, [EVERY_LINE]), "1   a\n2 - b\n3 - c\n2 + b ⟨CRLF⟩\n3 + c ⟨no line end⟩\n");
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
            let detail = if seed % 2 == 0 { Surroundings::Lean } else { Surroundings::Wide };
            let shown = rows(&file, around_edits(&file, &Outline::of(file.new_text()), detail));
            let count = |sign| shown.lines().filter(|row| row.split(' ').nth(1) == Some(sign)).count();
            assert_eq!(
                count("-"),
                file.hunks.iter().map(|hunk| hunk.old.len()).sum::<usize>(),
                "seed {seed}"
            );
            assert_eq!(
                count("+"),
                file.hunks.iter().map(|hunk| hunk.new.len()).sum::<usize>(),
                "seed {seed}"
            );
            assert_eq!(parts(&shown, 100).concat(), shown);
        }
    }
}
