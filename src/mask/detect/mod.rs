//! Where the secrets in a text are.
//!
//! Masking costs little and refusing costs a person's time, so there are two kinds of rule. The first
//! knows a secret by its form (`formats`, `keys`) or by its place (`named`, `urls`, `commands`), and
//! may be sure of it. The second (`literals`, `passwords`) masks whatever looks random and is not
//! known to be something else, and is never sure. No rule uses a regular expression, because compiling them would
//! cost more than a whole run of the gate, and each looks only a bounded distance from where it starts.

mod commands;
mod encoded;
mod formats;
mod keys;
mod library;
mod literals;
mod name;
mod named;
mod passwords;
mod random;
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
pub use verdict::is_sealed;

/// Encoding within encoding is followed this far.
const MAX_DECODINGS: usize = 2;
/// How far from a name its value may start.
const REACH: usize = 160;

/// What a file's name says about its content.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    /// A word with no quotes is a value after any name.
    Settings,
    /// It is one in `name=word`.
    Shell,
    /// It is one in `NAME=word`.
    Code,
    /// Checksums or translations, listed under names that say nothing about them.
    Catalog,
    /// A prompt, a message or a record, which is full of object ids and digests.
    NoFile,
}

impl Syntax {
    fn of(path: &str) -> Self {
        if path.is_empty() {
            return Self::NoFile;
        }
        let path = path.to_ascii_lowercase();
        let is_catalog = random::parts(&path).any(|word| {
            matches!(word, "locale" | "locales" | "i18n" | "l10n" | "lang" | "translations" | "checksums")
        });
        match path.rsplit('.').next().unwrap_or_default() {
            "lock" | "lockfile" | "sum" | "resolved" | "po" | "xliff" | "xlf" | "arb" | "xcstrings"
            | "strings" | "ftl" => Self::Catalog,
            "json" | "yml" | "yaml" | "properties" | "js" | "ts" | "php"
                if is_catalog || path.contains("-lock.") =>
            {
                Self::Catalog
            }
            "yml" | "yaml" | "ini" | "cfg" | "conf" | "cnf" | "properties" | "npmrc" | "env" => {
                Self::Settings
            }
            "sh" | "bash" | "zsh" | "envrc" => Self::Shell,
            _ => Self::Code,
        }
    }
}

/// Whether a path is that of a translation or a list of checksums.
pub fn is_catalog(path: &str) -> bool {
    Syntax::of(path) == Syntax::Catalog
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It only looks like a secret. It is masked where it stands.
    Guess,
    /// It stands where secrets do. It is masked wherever it recurs.
    Likely,
    /// It also refuses the work that would publish it.
    Sure,
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub range: Range<usize>,
    pub rule: String,
    pub certainty: Certainty,
}

impl Hit {
    fn new(range: Range<usize>, rule: &str, certainty: Certainty) -> Self {
        Self { range, rule: rule.into(), certainty }
    }

    pub fn is_sure(&self) -> bool {
        self.certainty == Certainty::Sure
    }
}

/// The secrets in `text` that are at least as certain as `least`, in order. Sure hits do not overlap
/// each other. `path` is empty for text that is no file.
pub fn find(path: &str, text: &str, least: Certainty) -> Result<Vec<Hit>> {
    let mut hits = find_within(&without_colours(text), Syntax::of(path), least, MAX_DECODINGS)?;
    // The sort is stable, so of equal hits the most specific rule stays.
    hits.sort_by_key(|hit| (hit.range.start, Reverse(hit.range.end)));
    let mut sure_until = 0;
    for hit in hits.iter_mut().filter(|hit| hit.is_sure()) {
        if hit.range.start < sure_until || verdict::is_harmless(text, hit) {
            hit.certainty = Certainty::Likely;
        }
        sure_until = sure_until.max(hit.range.end);
    }
    hits.retain(|hit| hit.certainty >= least);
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

fn find_within(text: &str, syntax: Syntax, least: Certainty, decodings: usize) -> Result<Vec<Hit>> {
    if text.len() < 8 {
        return Ok(Vec::new());
    }
    // Nearly all of a text is plainly words. The dearer rules look only at the rest.
    let odd: Vec<_> =
        runs(text, 12, is_token_byte).filter(|run| may_be_generated(&text[run.clone()])).collect();
    let lower = text.to_ascii_lowercase();
    let mut hits = formats::find(text, &odd)?;
    hits.extend(keys::find(text));
    hits.extend(urls::find(text));
    hits.extend(commands::find(text, &lower));
    let names = name::find(text, &lower);
    hits.extend(named::find(text, &names, syntax));
    if decodings > 0 {
        for (range, decoded) in encoded::texts(text, &odd) {
            let inner = find_within(&decoded, Syntax::NoFile, least.max(Certainty::Likely), decodings - 1)?;
            let certainty = |hit: &Hit| match hit.certainty {
                Certainty::Sure if verdict::is_harmless(&decoded, hit) => Certainty::Likely,
                certainty => certainty,
            };
            if let Some(surest) = inner.iter().min_by_key(|hit| Reverse(certainty(hit))) {
                hits.push(Hit::new(range, &format!("encoded-{}", surest.rule), certainty(surest)));
            }
        }
    }
    if least == Certainty::Guess {
        let values = [literals::find(text, &odd, syntax), passwords::find(text, &names, syntax)].concat();
        hits.extend(
            values.iter().map(|value| Hit::new(range_in(text, value), "random-literal", Certainty::Guess)),
        );
    }
    Ok(hits)
}

fn may_be_generated(token: &str) -> bool {
    let has_long_code = || {
        random::parts(after(token, 0, random::SAMPLE)).any(|part| part.len() >= 16 && random::has_digit(part))
    };
    random::is_odder_than(token, -4) || random::is_hex(token) || has_long_code()
}

/// Whether a value is odd enough to mask wherever it turns up, without hitting ordinary text.
pub fn is_distinctive(value: &str, certainty: Certainty) -> bool {
    if value.len() < 8 || certainty == Certainty::Guess {
        return false;
    }
    let is_sure = certainty == Certainty::Sure;
    match Shape::of(value) {
        Shape::Placeholder => false,
        _ if is_sure => true,
        Shape::Random if random::is_hex(value) => !shape::is_object_id(value),
        Shape::Random => random::is_odder_than(value, 12),
        // With these signs it may well be the name of a model, a host or a setting.
        Shape::Mixed => {
            value.len() >= 10 && !shape::is_common(value) && !value.contains(['.', '/', ':', '='])
        }
        // A passphrase, unless it is a sentence, a constant or the name of what it stands for.
        Shape::Words => {
            value.len() >= 16
                && value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
                && !["pass", "secret", "token", "key", "cred", "auth"].iter().any(|word| value.contains(word))
        }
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
    let bytes = text.as_bytes();
    let mut from = 0;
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

/// The line up to `at`, within reach.
fn line_before(text: &str, at: usize) -> &str {
    let head = before(text, at, REACH);
    &head[memchr::memrchr(b'\n', head.as_bytes()).map_or(0, |end| end + 1)..]
}

/// Whether what comes after `head` is given to a command's option: `-p `, `/p ` or `-Dname=`.
fn ends_with_option(head: &str) -> bool {
    let Some(head) = head.trim_end_matches(is_quote).strip_suffix([' ', '=']) else { return false };
    let option = trailing(head, |c| c != ' ');
    let is_marked = option.starts_with('-') || (option.starts_with('/') && option.len() == 2);
    is_marked && option.ends_with(char::is_alphabetic)
}

/// The line from `at` on, within reach.
fn line_after(text: &str, at: usize) -> &str {
    let rest = after(text, at, REACH);
    &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
}

/// The start of `text`, for as long as its characters are `wanted`.
fn leading(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !wanted(c)).unwrap_or(text.len())]
}

/// The end of `text`, for as long as its characters are `wanted`.
fn trailing(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(wanted).len()..]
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

/// A digit of base64, in either of its alphabets.
fn is_token_byte(byte: u8) -> bool {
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
fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | '+' | '/' | '=' | '~')
}

fn skip_blanks(text: &str) -> &str {
    &text[leading(after(text, 0, REACH), |c| matches!(c, ' ' | '\t')).len()..]
}

fn skip_space(text: &str) -> &str {
    &text[leading(after(text, 0, REACH), char::is_whitespace).len()..]
}
