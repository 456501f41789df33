//! Whether a literal value is a secret, going by its name and its shape.

use super::name::{Kind, Name, words};
use super::shape::{self, Shape};
use super::{after, is_token_char, leading};

/// Words that make a text a sentence for people to read, and not a passphrase.
const GRAMMAR: [&str; 24] = [
    "a", "an", "the", "is", "are", "be", "to", "of", "or", "and", "for", "not", "must", "you", "has", "with",
    "in", "de", "la", "le", "el", "der", "die", "password",
];

/// `None` for no secret, `Some(true)` for a sure one, and `Some(false)` for one to mask only.
pub(super) fn judge(name: &Name, value: &str) -> Option<bool> {
    if name.kind == Kind::Ordinary {
        return None;
    }
    let (shape, length) = (Shape::of(value), value.len());
    let sample = after(value, 0, 256);
    if shape != Shape::Placeholder && sample.contains(char::is_whitespace) {
        return is_passphrase(name, sample, shape).then_some(false);
    }
    let (masked_from, sure_from) = match name.kind {
        Kind::Password => (4, 12),
        Kind::Secret => (8, 16),
        Kind::Token => (12, 20),
        Kind::Hint | Kind::Ordinary => (16, usize::MAX),
    };
    // `DHE-PSK-AES128` is rough too, but comes in short parts.
    let is_long = shape::longest_part(sample) >= 10 || !sample.chars().all(is_token_char);
    let may_have_signs = length >= 32 && !name.text.contains(char::is_lowercase);
    let is_solid =
        is_long && (may_have_signs || sample.chars().all(|c| is_token_char(c) || "|:%!@#$".contains(c)));
    let is_secret = match shape {
        Shape::Placeholder => false,
        Shape::Random if name.kind == Kind::Hint => is_solid && !is_mere_id(name, sample),
        Shape::Random => {
            name.kind >= Kind::Secret
                || is_solid
                || (!is_long && length >= 20 && sample.contains(char::is_lowercase))
        }
        Shape::Mixed => {
            name.kind >= Kind::Secret
                || (name.kind == Kind::Token
                    && sample.chars().all(is_token_char)
                    && !shape::is_common(sample))
        }
        Shape::Words => name.kind >= Kind::Secret && length >= 6 && !is_label(name, sample),
    };
    let is_sure = || {
        shape == Shape::Random
            && is_long
            && length >= sure_from
            && !shape::is_made_up(value)
            && !is_hash(value)
            && !shape::is_escaped(sample)
    };
    (is_secret && length >= masked_from).then(is_sure)
}

/// Under a name as loose as `key`, these forms are far more often ids than secrets.
fn is_mere_id(name: &Name, value: &str) -> bool {
    let is_uuid = value.len() == 36 && value.matches('-').count() == 4;
    let is_row_key = name.text == "key" && (is_uuid || value.contains([':', '.', '{', '$']));
    is_row_key
        || (value.len() == 40 && shape::is_object_id(&value.to_ascii_lowercase()))
        || !value.contains(char::is_numeric) && value.len() < 24
}

/// The name of a field, a header or a setting, or a word for "password" in some language.
fn is_label(name: &Name, value: &str) -> bool {
    let is_dotted = value.contains(['.', '/', ':']) && Name::new(value).kind > Kind::Ordinary;
    let is_translation = !value.is_ascii() || (value.starts_with("Pass") && words(value).count() == 1);
    name.is_spelled_by(value) || is_dotted || is_translation
}

fn is_passphrase(name: &Name, value: &str, shape: Shape) -> bool {
    let count = value.split_whitespace().count();
    let is_prose = words(value).any(|word| GRAMMAR.contains(&&*word.to_ascii_lowercase()));
    let is_plain = value.chars().all(|c| c.is_ascii_lowercase() || c == ' ');
    let has_odd_word = value
        .split_whitespace()
        .any(|word| word.contains(char::is_numeric) && word.contains(char::is_alphabetic));
    match name.kind {
        Kind::Password | Kind::Secret if is_plain => count >= 12 || (count >= 3 && !is_prose),
        Kind::Password | Kind::Secret => shape == Shape::Mixed && has_odd_word && !is_prose,
        _ => is_plain && count >= 12 && !is_prose,
    }
}

/// A password's hash, as `crypt` writes it. It is worth masking, but seed data is full of them.
fn is_hash(value: &str) -> bool {
    value
        .strip_prefix('$')
        .is_some_and(|rest| rest[leading(rest, char::is_alphanumeric).len()..].starts_with('$'))
        || value.starts_with("pbkdf2")
}
