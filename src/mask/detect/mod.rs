//! Where the secrets in a text are.
//!
//! Masking costs little and refusing costs a person's time, so there are two kinds of rule. The first
//! knows a secret by its form (`formats`, `keys`) or by its place (`named`, `urls`, `commands`), and
//! may be sure of it. The second (`literals`, `passwords`) masks whatever looks random and is not
//! known to be something else, and is never sure. No rule uses a regular expression, because compiling them would
//! cost more than a whole run of the gate, and each looks only a bounded distance from where it starts.

mod certainty;
mod commands;
mod encoded;
mod file_kind;
mod formats;
mod hit;
mod keys;
mod library;
mod literals;
mod name;
mod named;
mod passwords;
mod random;
mod shape;
mod slices;
mod urls;

use std::borrow::Cow;
use std::cmp::Reverse;

pub use certainty::is_sealed;
pub use file_kind::is_catalog;
pub use hit::{Certainty, Hit, MASK, Rule};
pub use library::rules_version;

use self::file_kind::FileKind;
use self::name::Name;
use self::shape::Shape;
use self::slices::{after, is_token_byte, leading, range_in, runs};
use crate::error::Result;

/// Encoding within encoding is followed this far.
const MAX_DECODINGS: usize = 2;
/// The secrets in `text` that are at least as certain as `least`, in order. Sure hits do not overlap
/// each other. `path` is empty for text that is no file.
pub fn find(path: &str, text: &str, least: Certainty) -> Result<Vec<Hit>> {
    let mut hits = find_within(&without_colours(text), FileKind::of(path), least, MAX_DECODINGS)?;
    // The sort is stable, so of equal hits the most specific rule stays.
    hits.sort_by_key(|hit| (hit.range.start, Reverse(hit.range.end)));
    let mut sure_until = 0;
    for hit in hits.iter_mut().filter(|hit| hit.is_sure()) {
        if hit.range.start < sure_until || certainty::is_harmless(text, hit) {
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

/// Runs every rule. `decodings` is how many more layers of encoding may be taken off.
fn find_within(text: &str, file_kind: FileKind, least: Certainty, decodings: usize) -> Result<Vec<Hit>> {
    if text.len() < 8 {
        return Ok(Vec::new());
    }
    // Nearly all of a text is plainly words. The dearer rules look only at the rest.
    let odd_runs: Vec<_> =
        runs(text, 12, is_token_byte).filter(|run| may_be_generated(&text[run.clone()])).collect();
    let lower = text.to_ascii_lowercase();
    let mut hits = formats::find(text, &odd_runs)?;
    hits.extend(keys::find(text));
    hits.extend(urls::find(text));
    hits.extend(commands::find(text, &lower));
    let names = name::find(text, &lower);
    hits.extend(named::find(text, &names, file_kind));
    if decodings > 0 {
        for (range, decoded) in encoded::texts(text, &odd_runs) {
            let inner = find_within(&decoded, FileKind::NoFile, least.max(Certainty::Likely), decodings - 1)?;
            let certainty_of = |hit: &Hit| match hit.certainty {
                Certainty::Sure if certainty::is_harmless(&decoded, hit) => Certainty::Likely,
                certainty => certainty,
            };
            if let Some(surest) = inner.iter().min_by_key(|hit| Reverse(certainty_of(hit))) {
                hits.push(Hit::new(range, Rule::Encoded(surest.rule.clone().into()), certainty_of(surest)));
            }
        }
    }
    if least == Certainty::Guess {
        let values =
            [literals::find(text, &odd_runs, file_kind), passwords::find(text, &names, file_kind)].concat();
        hits.extend(
            values.iter().map(|value| Hit::new(range_in(text, value), Rule::RandomLiteral, Certainty::Guess)),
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
    match Shape::of(value) {
        Shape::Placeholder => false,
        _ if certainty == Certainty::Sure => true,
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
    let whole = certainty::judge(&Name::new(name), value).map(|_| value);
    let passwords = urls::find(value).into_iter().map(|hit| &value[hit.range]);
    // A password such as `postgres` is also a word, and is masked only where it stands as a password.
    whole.into_iter().chain(passwords).filter(|value| match Shape::of(value) {
        Shape::Words => value.len() >= 12,
        _ => value.len() >= 8 || !value.bytes().all(|byte| byte.is_ascii_hexdigit()),
    })
}
