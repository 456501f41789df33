//! Layer 1: where the secrets in a text are.
//!
//! The `redact-secret` crate knows the providers' formats, and each module here covers one of its
//! gaps. No rule uses a regular expression, because compiling them would cost more than a whole
//! run of the gate, and each looks only a bounded distance from where it starts.

mod assignment;
mod commands;
mod encoded;
mod keys;
mod library;
mod name;
mod nearby;
mod prefixes;
mod shape;
mod urls;
mod verdict;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use crate::error::Result;
pub use library::VERSION as LIBRARY_VERSION;
use name::Name;
use shape::Shape;

/// Encoding within encoding is followed this far.
const MAX_DECODINGS: usize = 2;
/// How far after a name its value may start.
const REACH: usize = 160;

/// Where a word with no quotes is a value, and not a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    /// After any name.
    Settings,
    /// In `name=word`.
    Shell,
    /// In `NAME=word`.
    Other,
}

impl Syntax {
    fn of(path: &str) -> Self {
        match &*path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase() {
            "yml" | "yaml" | "ini" | "cfg" | "conf" | "cnf" | "properties" | "npmrc" => Self::Settings,
            "sh" | "bash" | "zsh" | "envrc" => Self::Shell,
            _ => Self::Other,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub range: Range<usize>,
    pub rule: String,
    /// Sure enough to refuse a change. Other hits are only masked.
    pub sure: bool,
}

impl Hit {
    fn new(range: Range<usize>, rule: &str, sure: bool) -> Self {
        Self { range, rule: rule.into(), sure }
    }
}

/// The secrets in `text`, in order. Sure hits do not overlap each other. `path` is empty for text
/// that is no file.
pub fn find(path: &str, text: &str) -> Result<Vec<Hit>> {
    let mut hits = find_within(&without_colours(text), Syntax::of(path), MAX_DECODINGS)?;
    // The sort is stable, so of equal hits the most specific rule stays.
    hits.sort_by_key(|hit| (hit.range.start, Reverse(hit.range.end)));
    let mut sure_until = 0;
    for hit in hits.iter_mut().filter(|hit| hit.sure) {
        hit.sure = hit.range.start >= sure_until;
        sure_until = sure_until.max(hit.range.end);
    }
    Ok(hits)
}

/// A program's output may have colour codes right next to a value. Spaces take their places.
fn without_colours(text: &str) -> Cow<'_, str> {
    let mut plain = Cow::from(text);
    for at in memchr::memmem::find_iter(text.as_bytes(), b"\x1b[") {
        let numbers = leading(after(text, at + 2, 24), |c| c.is_ascii_digit() || c == ';').len();
        if text[at + 2 + numbers..].starts_with(['m', 'K']) {
            plain.to_mut().replace_range(at..at + numbers + 3, &" ".repeat(numbers + 3));
        }
    }
    plain
}

fn find_within(text: &str, syntax: Syntax, decodings: usize) -> Result<Vec<Hit>> {
    if text.len() < 8 {
        return Ok(Vec::new());
    }
    let lower = text.to_ascii_lowercase();
    let mut hits = library::providers(text)?;
    hits.extend(prefixes::find(text));
    // Somewhere in a long encoded blob, any short prefix turns up by chance.
    for hit in &mut hits {
        let head = before(text, hit.range.start, 32);
        hit.sure &= !(head.len() == 32
            && head.bytes().all(|byte| is_base64(byte) && byte != b'=')
            && shape::is_random(head));
    }
    hits.extend(keys::find(text));
    hits.extend(urls::find(text));
    hits.extend(commands::find(text, &lower));
    hits.extend(assignment::find(text, &lower, syntax));
    hits.extend(nearby::find(text, &lower));
    if decodings > 0 {
        for (start, lines) in encoded::escaped_lines(text) {
            let inner = find_within(&lines, Syntax::Other, decodings - 1)?.into_iter();
            hits.extend(
                inner.map(|hit| Hit { range: start + hit.range.start..start + hit.range.end, ..hit }),
            );
        }
        for (range, decoded) in encoded::texts(text) {
            let inner = find_within(&decoded, Syntax::Other, decodings - 1)?;
            let surest = inner.iter().min_by_key(|hit| !hit.sure);
            hits.extend(surest.map(|hit| Hit::new(range, &format!("encoded-{}", hit.rule), hit.sure)));
        }
    }
    Ok(hits)
}

/// Whether a value is odd enough to mask wherever it turns up, without hitting ordinary text.
pub fn is_distinctive(value: &str, sure: bool) -> bool {
    value.len() >= 8
        && (sure || !shape::is_object_id(value))
        && match Shape::of(value) {
            Shape::Random => true,
            Shape::Mixed => sure || (value.len() >= 10 && !shape::is_common(value)),
            Shape::Words => sure,
            Shape::Placeholder => false,
        }
}

/// What is secret in the value of an environment variable or a setting.
pub fn secrets_of_setting<'a>(name: &str, value: &'a str) -> impl Iterator<Item = &'a str> {
    let whole = verdict::judge(&Name::new(name), value).map(|_| value);
    let passwords = urls::find(value).into_iter().map(|hit| &value[hit.range]);
    // A password such as `postgres` is also a word, and is masked only where it stands as a password.
    whole.into_iter().chain(passwords).filter(|value| match Shape::of(value) {
        Shape::Words => value.len() >= 12,
        _ => value.len() >= 8 || !value.bytes().all(|byte| byte.is_ascii_hexdigit()),
    })
}

/// The maximal runs of at least `shortest` bytes that are all `wanted`.
fn runs(text: &str, shortest: usize, wanted: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut from) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        // Testing each window from its far end skips most of ordinary text.
        while let Some(gap) = bytes.get(from..from + shortest)?.iter().rposition(|&byte| !wanted(byte)) {
            from += gap + 1;
        }
        let start = from;
        from += bytes[start..].iter().take_while(|&&byte| wanted(byte)).count();
        Some(start..from)
    })
}

/// At most `most` bytes of `text` from `at` on.
fn after(text: &str, at: usize, most: usize) -> &str {
    &text[at..text.floor_char_boundary(at + most)]
}

/// At most `most` bytes of `text` up to `at`.
fn before(text: &str, at: usize, most: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(most))..at]
}

/// The start of `text`, for as long as its characters are `wanted`.
fn leading(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !wanted(c)).unwrap_or(text.len())]
}

/// Where `part`, which is a slice of `text`, lies in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`')
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Whether a character can be part of the usual kind of token.
fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | '+' | '/' | '=' | '~')
}

fn skip_blanks(text: &str) -> &str {
    &text[leading(after(text, 0, REACH), |c| matches!(c, ' ' | '\t')).len()..]
}

fn skip_space(text: &str) -> &str {
    &text[leading(after(text, 0, REACH), char::is_whitespace).len()..]
}
