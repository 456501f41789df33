//! Marked lines in someone else's file, which need not be UTF-8.
//!
//! The marks are all that says which lines are ours. So the lines are found again after the user has
//! moved them, or a hook manager has renamed the file.

use std::ops::Range;

use memchr::memmem;

use super::content::{BOM, Fault, line_end, line_start, next_line};
use super::undo::{Applied, Undo};

/// All that is in a script of our making, besides our lines.
pub const SHEBANG: &str = "#!/bin/sh\n";

/// What the first and the last of our lines hold.
const MARKS: [[&str; 2]; 2] = [["# >>> gainsay", "# <<< gainsay"], ["<!-- gainsay -->"; 2]];

/// Our lines, with their line endings.
pub fn find(content: &[u8]) -> Option<Range<usize>> {
    MARKS.iter().find_map(|[first, last]| {
        // From the end, so that a first line that lost its last cannot claim what follows it.
        let end = memmem::rfind(content, last.as_bytes())? + last.len();
        let start = memmem::rfind(&content[..end], first.as_bytes())?;
        Some(line_start(content, start)..next_line(content, end))
    })
}

pub fn append(content: &[u8], lines: &str, known: Undo) -> Result<Applied, Fault> {
    if content.contains(&0) {
        return Err("it is not saved as UTF-8".into());
    }
    Ok(put(content, content.len(), lines, line_end(content), known))
}

/// Ahead of all but the `#!` line, so that no early exit can skip them.
pub fn prepend(script: &[u8], lines: &str, known: Undo) -> Applied {
    put(script, next_line(script, 0), lines, "\n", known)
}

fn put(content: &[u8], at: usize, lines: &str, line_end: &str, known: Undo) -> Applied {
    let lines = lines.replace('\n', line_end);
    let (range, lines, undo) = match find(content) {
        Some(range) => (range, lines, known),
        None if content[..at].ends_with(b"\n") || at == 0 || content == BOM.as_bytes() => {
            (at..at, lines, Undo::BLOCK)
        }
        None => (at..at, format!("{line_end}{lines}"), Undo::Block { added_newline: true }),
    };
    Applied::Done([&content[..range.start], lines.as_bytes(), &content[range.end..]].concat(), undo)
}

pub fn remove(content: &[u8], added_newline: bool) -> Vec<u8> {
    let Some(range) = find(content) else { return content.into() };
    let mut before = &content[..range.start];
    let after = &content[range.end..];
    if added_newline && after.is_empty() {
        before = before.strip_suffix(line_end(&content[range]).as_bytes()).unwrap_or(before);
    }
    [before, after].concat()
}
