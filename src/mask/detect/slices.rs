//! Cutting text near a position, for the rules of the detector.
//!
//! Every function here looks a bounded distance and cuts only between characters. That keeps a scan
//! linear and free of panics, even on a file that is one very long line.

use std::ops::Range;

/// How far from a name its value may start.
pub(super) const REACH: usize = 160;

/// The maximal runs of at least `shortest` bytes that are all `accepts`.
pub(super) fn runs(
    text: &str,
    shortest: usize,
    accepts: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut from = 0;
    std::iter::from_fn(move || {
        // Testing each window from its far end skips most of ordinary text.
        while let Some(gap) = bytes.get(from..from + shortest)?.iter().rposition(|&byte| !accepts(byte)) {
            from += gap + 1;
        }
        let start = from;
        from += bytes[start..].iter().take_while(|&&byte| accepts(byte)).count();
        Some(start..from)
    })
}

/// At most `most` bytes of `text` from `at` on.
pub(super) fn after(text: &str, at: usize, most: usize) -> &str {
    &text[at..text.floor_char_boundary(at + most)]
}

/// At most `most` bytes of `text` up to `at`.
pub(super) fn before(text: &str, at: usize, most: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(most))..at]
}

/// The line up to `at`, within reach.
pub(super) fn line_before(text: &str, at: usize) -> &str {
    let head = before(text, at, REACH);
    &head[memchr::memrchr(b'\n', head.as_bytes()).map_or(0, |end| end + 1)..]
}

/// Whether what comes after `head` is given to a command's option: `-p `, `/p ` or `-Dname=`.
pub(super) fn ends_with_option(head: &str) -> bool {
    let Some(head) = head.trim_end_matches(is_quote).strip_suffix([' ', '=']) else { return false };
    let option = trailing(head, |c| c != ' ');
    let is_marked = option.starts_with('-') || (option.starts_with('/') && option.len() == 2);
    is_marked && option.ends_with(char::is_alphabetic)
}

/// The line from `at` on, within reach.
pub(super) fn line_after(text: &str, at: usize) -> &str {
    let rest = after(text, at, REACH);
    &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
}

/// The start of `text`, for as long as its characters are `accepts`.
pub(super) fn leading(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !accepts(c)).unwrap_or(text.len())]
}

/// The end of `text`, for as long as its characters are `accepts`.
pub(super) fn trailing(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(accepts).len()..]
}

/// Where `part`, which is a slice of `text`, lies in it.
pub(super) fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

pub(super) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`')
}

pub(super) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// A digit of base64, in either of its alphabets.
pub(super) fn is_token_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether a character can be part of the usual kind of token.
pub(super) fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | '+' | '/' | '=' | '~')
}

pub(super) fn skip_blanks(text: &str) -> &str {
    &text[leading(after(text, 0, REACH), |c| matches!(c, ' ' | '\t')).len()..]
}

pub(super) fn skip_space(text: &str) -> &str {
    &text[leading(after(text, 0, REACH), char::is_whitespace).len()..]
}
