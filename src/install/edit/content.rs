//! Positions in a file's bytes, for edits that must keep its byte order mark and its line endings.

pub(super) const BOM: &str = "\u{feff}";

/// What is wrong with a file, in words that quote none of it.
pub type Fault = String;

pub(super) fn utf8(bytes: &[u8]) -> Result<&str, Fault> {
    str::from_utf8(bytes).map_err(|_| "it is not saved as UTF-8".into())
}

/// The line ending that a file uses.
pub(super) fn line_end(content: &[u8]) -> &'static str {
    if memchr::memmem::find(content, b"\r\n").is_some() { "\r\n" } else { "\n" }
}

pub(super) fn spliced(text: &str, range: std::ops::Range<usize>, with: &str) -> String {
    [&text[..range.start], with, &text[range.end..]].concat()
}

/// Where the line that holds `at` begins.
pub(super) fn line_start(content: &[u8], at: usize) -> usize {
    let first = if content.starts_with(BOM.as_bytes()) { BOM.len() } else { 0 };
    memchr::memrchr(b'\n', &content[..at]).map_or(first, |newline| newline + 1)
}

/// Where the line after the one that holds `at` begins, or the end.
pub(super) fn next_line(content: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &content[at..]).map_or(content.len(), |newline| at + newline + 1)
}

pub(super) fn line_number(text: &str, at: usize) -> usize {
    text[..at].matches('\n').count() + 1
}
