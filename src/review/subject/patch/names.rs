//! File names as git and diff write them.
//!
//! The name decides whether a file is withheld, so it must be read as the tool meant it: with C
//! quoting, with or without a date after it, and behind any prefix.

use crate::change::spell;

/// The name on a `---` or `+++` line.
pub struct Label {
    /// Nothing for `/dev/null`.
    pub name: Option<String>,
    /// Whether its date is the one that `diff -N` gives a missing file.
    pub is_undated: bool,
}

impl Label {
    pub fn parse(text: &str) -> Self {
        // An editor may have turned the tab before the date into spaces.
        let is_date = |at: &usize| {
            let shape =
                text[*at..].bytes().take(14).map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
            shape.eq(*b" 0000-00-00 00")
        };
        let end = text.find('\t').or_else(|| text.match_indices(' ').map(|(at, _)| at).find(is_date));
        let (name, date) = text.split_at(end.unwrap_or(text.len()));
        let is_undated = ["1970-01-01", "1969-12-31", "Jan  1 00:00:00 1970", "(nonexistent)"];
        Self {
            name: Some(read(name.trim())).filter(|name| name != "/dev/null"),
            is_undated: is_undated.iter().any(|sign| date.contains(sign)),
        }
    }
}

/// One name, quoted or not. git and diff quote a backslash, so a bare one separates folders.
pub fn read(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return spell(name.replace('\\', "/").as_bytes());
    };
    let mut bytes = Vec::new();
    let mut rest = quoted.as_bytes();
    loop {
        let (byte, after) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ref after @ ..] => {
                ([a, b, c].iter().fold(0, |byte, digit| byte * 8 + (digit - b'0')), after)
            }
            [b'\\', letter, ref after @ ..] => (
                b"abtnvfr".iter().position(|known| *known == letter).map_or(letter, |at| 7 + at as u8),
                after,
            ),
            [byte, ref after @ ..] => (byte, after),
            [] => return spell(&bytes),
        };
        bytes.push(byte);
        rest = after;
    }
}

/// The two names in `OLD NEW` or `OLD and NEW`. Either may hold the separator too.
pub fn pair(text: &str, separator: &str) -> Option<(String, String)> {
    let halves = |at: usize| (&text[..at], &text[at + separator.len()..]);
    let splits = || text.match_indices(separator).map(|(at, _)| halves(at));
    let most_even = splits().min_by_key(|(old, new)| old.len().abs_diff(new.len()));
    let at_prefix = splits().find(|(_, new)| new.trim_start_matches('"').starts_with("b/"));
    let (old, new) = most_even.filter(|(old, new)| old.len() == new.len()).or(at_prefix).or(most_even)?;
    Some((read(old), read(new)))
}

/// The file's own path: without `a/` and `b/`, or whichever folders tell the two sides apart.
pub fn path(old: Option<&str>, new: Option<&str>) -> String {
    let old = old.map(|old| old.trim_start_matches("./"));
    let new = new.map(|new| new.trim_start_matches("./"));
    let below = |name: &'_ str| name.split_once('/').map(|(_, rest)| rest.to_owned());
    match (old, new) {
        (Some(old), Some(new)) if old == new => new.into(),
        (Some(old), Some(new)) if below(new).is_some() && below(old) == below(new) => {
            below(new).unwrap_or_default()
        }
        (old, Some(new)) if old.is_none_or(|old| old.starts_with("a/")) => {
            new.strip_prefix("b/").unwrap_or(new).into()
        }
        (_, Some(new)) => new.into(),
        (old, None) => old.map(|old| old.strip_prefix("a/").unwrap_or(old)).unwrap_or_default().into(),
    }
}
