//! Small conversions that every layer needs: bytes to text, digests, and text that is safe to show.
//!
//! Names, claims and messages come from repositories and models. [`inert`] and its kin keep such text
//! from moving a terminal's cursor, or from passing for a command of ours.

use std::borrow::Cow;
use std::fmt::Write;

use sha2::{Digest, Sha256};

/// Text as an editor saved it: UTF-8, or UTF-16 behind a byte order mark. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// SHA-256 of several parts. Lengths are hashed too, so that parts cannot run together.
pub fn sha256<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// [`sha256`] in hex.
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    hex(&sha256(parts))
}

pub fn hex(bytes: &[u8]) -> String {
    let mut hex = String::new();
    for byte in bytes {
        write!(hex, "{byte:02x}").expect("a string takes any text");
    }
    hex
}

/// Whether a character can move a terminal's cursor or reorder the text around it.
pub fn is_deceptive(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// Spells out the characters that a terminal would act on. Line breaks and tabs stay.
pub fn inert(text: &str) -> Cow<'_, str> {
    escape(text, is_deceptive)
}

/// As [`inert`], for a name that must also stay on its line.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, |c| c.is_control() || is_deceptive(c))
}

/// As [`one_line`], for others' words in a block. Agents run what a block has in backticks.
pub fn without_commands(text: &str) -> String {
    one_line(text).replace('`', "'")
}

fn escape(text: &str, must_escape: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(must_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if must_escape(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// About how many tokens a model makes of so many bytes of code.
pub fn tokens(bytes: usize) -> usize {
    bytes / 4
}
