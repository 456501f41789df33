//! Whether a value that stands under a name is a secret, and what keeps a secret from being a sure one.
//!
//! [`judge`] weighs the kind of the name against the shape of the value. [`is_harmless`] then has the
//! last word on every sure hit: a fake, a hash or a key made for browsers is still masked, but refuses
//! nothing.

use std::ops::Range;

use super::encoded;
use super::hit::MASK;
use super::hit::{Certainty, Hit, Rule};
use super::name::{Name, NameKind, words};
use super::random::{self, SAMPLE};
use super::shape::{self, Shape};
use super::slices::{after, before, is_base64, is_quote, is_token_char, line_before};

/// Signs that a person made a value up.
const MADE_UP: [&str; 20] = [
    "test", "fake", "dummy", "example", "sample", "mock", "invalid", "s3cr", "passw", "p@ss", "p4ss", "pa$$",
    "123456", "abcdef", "abc123", "010203", "qwerty", "deadbeef", "xxxxx", "aaaaaaaa",
];
/// How ciphertext and hashes of passwords start: sops, Jasypt, Spring, Vault, dotenvx and the like.
const SEALED: [&str; 15] = [
    "EJ[",
    "SCRAM-SHA-",
    "ENC[",
    "ENC(",
    "{cipher}",
    "vault:v",
    "encrypted:",
    "U2FsdGVk",
    "AQICAH",
    "AQECAH",
    "gAAAAA",
    "$ANSIBLE_VAULT",
    "pbkdf2",
    "scrypt:",
    "{SSHA",
];
/// How keys start that are made to be shipped to browsers and apps.
const FOR_BROWSERS: [&str; 5] = ["AIza", "pub", "pk.eyJ", "sb_publishable_", "appl_"];
/// Settings that stand beside such a key when its form does not show it.
const BROWSER_SETTINGS: [&str; 4] = ["cf-beacon", "indexName", "authDomain", "search-only"];
/// A longer value under a secret's name is ciphertext or a signed document as often as a key.
const LONGEST_SURE: usize = 200;

/// `None` if the value is no secret.
pub(super) fn judge(name: &Name, value: &str) -> Option<Certainty> {
    // The lengths from which a value is masked, and from which it can be sure.
    let (masked_from, sure_from) = match name.kind {
        NameKind::Password => (4, 12),
        NameKind::Secret => (8, 16),
        NameKind::Token => (12, 20),
        // Any salt is masked, and none is sure.
        NameKind::Hint if name.text.to_ascii_lowercase().ends_with("salt") => {
            return judge(&Name::new("secret"), value).map(|_| Certainty::Likely);
        }
        NameKind::Hint => (12, usize::MAX),
        NameKind::Login | NameKind::Harmless | NameKind::Ordinary => return None,
    };
    if value.len() < masked_from {
        return None;
    }
    let sample = after(value, 0, SAMPLE);
    let has_spaces = sample.contains(char::is_whitespace);
    let shape = Shape::of(sample);
    let is_secret = match shape {
        Shape::Placeholder => name.kind >= NameKind::Secret && only_resembles_a_placeholder(sample),
        Shape::Random if name.kind >= NameKind::Secret => true,
        Shape::Random => is_solid(sample) && !(name.kind == NameKind::Hint && is_mere_id(name, sample)),
        Shape::Mixed if name.kind < NameKind::Password && shape::is_address(sample) => false,
        Shape::Mixed if has_spaces => name.kind >= NameKind::Secret && is_chosen_phrase(sample),
        Shape::Mixed => {
            name.kind >= NameKind::Secret
                || (name.kind == NameKind::Token
                    && sample.chars().all(is_token_char)
                    && !shape::is_common(sample))
        }
        Shape::Words if has_spaces => {
            shape::is_phrase(sample, if name.kind >= NameKind::Secret { 3 } else { 12 })
        }
        Shape::Words => name.kind >= NameKind::Secret && value.len() >= 6 && !is_label(name, sample),
    };
    if !is_secret {
        return None;
    }
    let is_sure = shape == Shape::Random
        && (sure_from..=LONGEST_SURE).contains(&value.len())
        && is_surely_generated(sample);
    // Requests, sessions and caches are told apart by such tokens.
    let may_be_id =
        name.kind == NameKind::Token && shape::is_uuid(value) && name.text.contains(char::is_lowercase);
    Some(if is_sure && !may_be_id { Certainty::Sure } else { Certainty::Likely })
}

/// Raw bytes as Python prints them, or a generated password that has `%s` or the like by chance.
fn only_resembles_a_placeholder(value: &str) -> bool {
    let signs: String = value.chars().filter(char::is_ascii_punctuation).collect();
    let is_jumbled = random::variety(&signs) >= 4
        && random::has_both_cases(value)
        && shape::is_varied(value)
        && random::is_odder_than(value, -4);
    let is_plainly_none = value.contains(MASK)
        || shape::is_spliced(value)
        || value.contains("://")
        || ["${", "$(", "{{", "<%"].iter().any(|hole| value.contains(hole));
    value.matches("\\x").count() >= 6 || (is_jumbled && !is_plainly_none)
}

/// A word of another language can look random too, but has neither digits nor capitals within it.
pub(super) fn is_surely_generated(value: &str) -> bool {
    let is_varied = random::has_digit(value) || words(value).count() * 4 > value.len();
    let is_escaped = value.contains('\\') || shape::is_escaped(value);
    random::is_hex(value) || (is_varied && is_solid(value) && !is_escaped && random::is_odder_than(value, 12))
}

/// `DHE-PSK-AES128` and `user:1:x` are odd too, but come in short parts.
fn is_solid(value: &str) -> bool {
    let is_one_part = value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_one_part && random::has_digit(value))
        || random::parts(value).any(|part| part.len() >= 10)
        || (shape::is_noise(value) && !value.chars().all(is_token_char))
}

/// Under a name as loose as `key`, these forms are far more often ids than secrets.
fn is_mere_id(name: &Name, value: &str) -> bool {
    let is_row_key = name.text == "key" && (shape::is_uuid(value) || value.contains([':', '.', '{', '$']));
    is_row_key || (!random::has_digit(value) && value.len() < 16)
}

/// The name of a field, a header or a setting, a word for "password" in some language, or `test-token`.
fn is_label(name: &Name, value: &str) -> bool {
    let names_a_secret = Name::new(value).kind > NameKind::Login;
    let is_one_name = value.contains(['.', '/', ':']) || words(value).count() == 1;
    let is_a_prop =
        words(value).any(|word| matches!(word, "test" | "fake" | "dummy" | "mock" | "fixture" | "token"));
    name.is_spelled_by(value)
        || (is_a_prop && name.kind < NameKind::Password)
        || (names_a_secret && is_one_name)
        || !value.is_ascii()
}

/// `my 2nd Secret`, and not `Must be at least 8 characters`.
fn is_chosen_phrase(value: &str) -> bool {
    let is_odd = |word: &str| random::has_digit(word) && word.contains(char::is_alphabetic);
    value.is_ascii() && value.split(' ').count() <= 5 && value.split(' ').any(is_odd)
}

/// Whether publishing what looks like a sure secret does no harm, whichever rule found it.
pub(super) fn is_harmless(text: &str, hit: &Hit) -> bool {
    let range = &hit.range;
    // What is wrapped in it has been judged already.
    if matches!(hit.rule, Rule::Encoded(_)) {
        return false;
    }
    let value = &text[range.clone()];
    // In a private key or a long token, such signs turn up by chance.
    if hit.rule == Rule::PrivateKey || (value.len() > LONGEST_SURE && !value.starts_with("eyJ")) {
        return false;
    }
    is_made_up(value)
        || is_sealed(value)
        || is_for_browsers(text, range)
        || is_checksum(text, range)
        || is_spent_jwt(value)
        || spells_words(value)
}

fn is_made_up(value: &str) -> bool {
    // Stripe's test mode has real keys.
    let value = value.strip_prefix("sk_test_").or(value.strip_prefix("rk_test_")).unwrap_or(value);
    // People keep to one case within a word, which makes a match by chance rare.
    let is_typed = |found: &str| !random::has_both_cases(&found[1..]);
    let lower = value.to_ascii_lowercase();
    MADE_UP.iter().any(|sign| lower.find(sign).is_some_and(|at| is_typed(&value[at..at + sign.len()])))
        || value
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| matches!(word, "secret" | "token") && value.len() < 40)
}

/// Whether a value is ciphertext, or the hash of a password.
pub fn is_sealed(value: &str) -> bool {
    let is_crypt_hash = value.starts_with('$')
        && value.split('$').count() >= 4
        && value[1..].find('$').is_some_and(|end| end <= 13);
    let is_mysql_hash = value.strip_prefix('*').is_some_and(|hash| hash.len() == 40 && random::is_hex(hash));
    // Maven and Jenkins put theirs in braces.
    let in_braces = value.strip_prefix('{').unwrap_or_default().trim_end_matches('}');
    let is_braced = in_braces.len() >= 40 && in_braces.bytes().all(is_base64);
    is_crypt_hash || is_mysql_hash || is_braced || SEALED.iter().any(|opening| value.starts_with(opening))
}

fn is_for_browsers(text: &str, range: &Range<usize>) -> bool {
    let value = &text[range.clone()];
    if FOR_BROWSERS.iter().any(|opening| value.starts_with(opening)) {
        // Google's keys for its models have the same form, and are billed to whoever holds them.
        let line = line_before(text, range.start).to_ascii_lowercase();
        return !["gemini", "secret", "server"].iter().any(|word| line.contains(word));
    }
    let around = [before(text, range.start, 200), after(text, range.end, 200)];
    random::is_hex(value)
        && BROWSER_SETTINGS.iter().any(|setting| around.iter().any(|side| side.contains(setting)))
}

/// Hex under a name such as `checksum/secret`, or next to a file's path that is given hex of its length.
fn is_checksum(text: &str, range: &Range<usize>) -> bool {
    let is_files_digest = |entry: &str| {
        let Some((key, hex)) = entry.split_once(':') else { return false };
        let hex = hex.trim().trim_matches(is_quote);
        let names_a_file = key.rsplit_once('/').is_some_and(|(_, name)| name.contains('.'));
        names_a_file && hex.len() == range.len() && random::is_hex(hex)
    };
    let group = line_before(text, range.start).split_once('/').map_or("", |(group, _)| group);
    let around = [before(text, range.start, 200), after(text, range.end, 200)];
    random::is_hex(&text[range.clone()])
        && (group.trim_end_matches('s').ends_with("checksum")
            || around.iter().flat_map(|side| side.split(['\n', ','])).any(is_files_digest))
}

/// Base64 of what a person typed, as `Basic` credentials in tests are.
fn spells_words(value: &str) -> bool {
    let decoded =
        encoded::from_base64(value.trim_end_matches('=')).and_then(|bytes| String::from_utf8(bytes).ok());
    decoded.is_some_and(|text| {
        !text.contains(char::is_control) && (!is_surely_generated(&text) || is_made_up(&text))
    })
}

/// A JWT that has expired, speaks for no one, or is the one that manuals show.
fn is_spent_jwt(value: &str) -> bool {
    let claims =
        value.strip_prefix("eyJ").and_then(|rest| rest.split('.').nth(1)).and_then(encoded::from_base64);
    let Some(claims) = claims.and_then(|json| serde_json::from_slice::<serde_json::Value>(&json).ok()) else {
        return false;
    };
    let now = jiff::Timestamp::now().as_second() as f64;
    let is_real = |name: &String| {
        ["sub", "iat", "exp", "jti", "role", "scope", "id", "user", "mail", "key"]
            .iter()
            .any(|part| name.to_ascii_lowercase().contains(part))
    };
    let is_toy = claims.as_object().is_some_and(|claims| !claims.keys().any(is_real));
    is_toy
        || claims["exp"].as_f64().is_some_and(|end| end < now)
        || claims["role"] == "anon"
        || claims["sub"] == "1234567890"
}
