//! What a value looks like, whatever it is called.
//!
//! Most values under a name such as `password` are no secret: they are variables, templates, paths or
//! labels. [`Shape::of`] sorts those out first. The order of its tests matters, since a generated
//! password can hold any sign and so pass for a template.

use super::hit::MASK;
use super::name::{Name, NameKind, words};
use super::random::{self, SAMPLE, is_separator};
use super::slices::{after, is_quote, leading, range_in};

/// How digests start, and keys and data that are meant to be published.
const PUBLISHED: [&str; 14] = [
    "sha1-",
    "sha256-",
    "sha384-",
    "sha512-",
    "pk_live_",
    "pk_test_",
    "phc_",
    "ssh-",
    "AAAAB3Nza",
    "AAAAC3Nza",
    "AAAAE2VjZH",
    "MFkwEwYH",
    "MIIBIjAN",
    "age1",
];
/// What only a regular expression, a glob, a list of rules or a colour code holds.
const PATTERN_SIGNS: [&str; 16] = [
    "[a-z",
    "[A-Z",
    "[0-9",
    "[a-f",
    "0-9]",
    "(?:",
    "(?P<",
    "\\s",
    "\\w",
    "\\d",
    "**/",
    "{}[]",
    "\\033[",
    "\\e[",
    "\\x1b[",
    "required|",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Stands for a value without being one: `${TOKEN}`, `<your key>`, `****`, a path.
    Placeholder,
    /// Letters that read as words: `access_token`, `correct horse`.
    Words,
    /// Words with digits or signs: `hunter2!`.
    Mixed,
    /// What a generator puts out.
    Random,
}

impl Shape {
    pub fn of(value: &str) -> Self {
        let value = after(value, 0, SAMPLE);
        if is_filler(value)
            || is_public(value)
            || is_location(value)
            || names_a_variable(value)
            || is_spliced(value)
        {
            Self::Placeholder
        } else if is_noise(value) {
            Self::Random
        } else if is_template(value) || PATTERN_SIGNS.iter().any(|sign| value.contains(sign)) {
            Self::Placeholder
        } else if random::is_hex(value) || (random::is_random(value) && !value.contains(' ')) {
            Self::Random
        } else if is_stand_in(value) {
            Self::Placeholder
        } else if value.chars().all(|c| c.is_alphabetic() || c.is_whitespace() || is_separator(c)) {
            Self::Words
        } else {
            Self::Mixed
        }
    }
}

/// A password from a generator can hold any sign, so it may look like a template or have spaces.
/// Unlike those, it has few characters twice, and no word.
pub(super) fn is_noise(value: &str) -> bool {
    is_varied(value) && random::is_odder_than(value, 12)
}

pub(super) fn is_varied(value: &str) -> bool {
    let start = after(value, 0, 32);
    let count = |accepts: fn(&u8) -> bool| start.bytes().filter(accepts).count();
    let is_word = |word: &str| word.len() >= 8 && !random::is_odder_than(word, -6);
    start.len() >= 12
        && random::variety(start) * 100 >= start.len() * (if start.len() < 24 { 70 } else { 55 })
        && count(u8::is_ascii_alphabetic) * 4 >= start.len()
        && count(|byte| *byte == b' ') * 6 <= start.len()
        && !PATTERN_SIGNS[..5].iter().any(|sign| value.contains(sign))
        && !value.contains('\\')
        && !is_escaped(value)
        && (value.len() > 40 || !words(value).any(is_word))
}

/// The escapes of a URL make any text look random.
pub(super) fn is_escaped(value: &str) -> bool {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    value.matches('%').count() >= 2 && value.split('%').skip(1).all(is_escape)
}

/// Code between two strings, which looks like the content of one: `'"+name+"'` or `'a='.$name.'&b'`.
pub(super) fn is_spliced(value: &str) -> bool {
    const JOINS: [char; 5] = ['+', '.', '&', '|', '~'];
    if let Some(code) = value.trim_start_matches('%').strip_prefix(is_quote) {
        return code.trim_start().starts_with(JOINS);
    }
    let code = value.trim();
    let is_joined = JOINS.iter().any(|&join| code.starts_with(join) && code.ends_with(join));
    is_joined && !random::parts(code).any(random::is_random)
}

/// `xxxx`, `****`, `sk-...`, or what is already masked.
fn is_filler(value: &str) -> bool {
    let mut marks = value.chars().filter(|c| c.is_alphanumeric());
    let first = marks.next();
    let padding = value.bytes().filter(|byte| matches!(byte, b'x' | b'X' | b'*' | b'0')).count();
    marks.all(|mark| Some(mark) == first)
        || (padding * 2 > value.len()
            && ["xxxx", "XXXX", "****", "00000000"].iter().any(|run| value.contains(run)))
        || value.contains(MASK)
        || (value.len() < 40 && value.contains("..."))
        || value.contains('…')
}

/// A published key, a number, a version, an account's address or an alphabet.
pub(super) fn is_public(value: &str) -> bool {
    let mut numbers = value.trim_start_matches(['^', '~', '>', '<', '=', 'v']).split(['.', '-']);
    let is_number =
        |part: Option<&str>| part.is_some_and(|part| part.len() <= 4 && part.parse::<u16>().is_ok());
    let is_version =
        is_number(numbers.next()) && is_number(numbers.next()) && value.contains('.') && value.len() <= 32;
    let is_hex_number = value.starts_with("0x")
        && (value.len() <= 21 || value.len() == 42)
        && value[2..].bytes().all(|byte| byte.is_ascii_hexdigit() || b"uUL_".contains(&byte));
    let steps = value.as_bytes().windows(2).filter(|pair| pair[0].wrapping_add(1) == pair[1]).count();
    let is_alphabet = value.len() >= 16 && steps * 4 >= value.len() * 3;
    is_version || is_hex_number || is_alphabet || PUBLISHED.iter().any(|prefix| value.starts_with(prefix))
}

/// A path or a URL.
fn is_location(value: &str) -> bool {
    let rooted = value.trim_start_matches(['.', '~']).strip_prefix('/');
    let folder =
        rooted.and_then(|rest| rest.split_once('/')).map(|(folder, _)| folder.trim_start_matches('.'));
    let is_url = value.split_once("://").is_some_and(|(scheme, _)| scheme.len() <= 24);
    folder.is_some_and(is_plain_word) || is_url || value.starts_with("arn:")
}

/// `tmp` or `Users`.
pub(super) fn is_plain_word(word: &str) -> bool {
    word.len() >= 3
        && word.as_bytes()[0].is_ascii_alphabetic()
        && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
}

/// `API_TOKEN` or `$S3_SECRET_KEY`.
fn names_a_variable(value: &str) -> bool {
    let name = value.trim_start_matches('$');
    name.contains('_')
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && Name::new(name).kind > NameKind::Login
        && random::parts(name).all(|part| part.len() < 16)
}

/// A variable, or a template with a hole in it.
fn is_template(value: &str) -> bool {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || is_separator(c);
    let has_hole = [("{", '}'), ("$(", ')'), ("%(", ')'), ("\\(", ')'), ("<", '>'), ("((", ')')].iter().any(
        |(open, close)| {
            let Some((head, rest)) = value.split_once(open) else { return false };
            let rest = rest.trim_start_matches([' ', '.', '$', '=', '%', '{']);
            let name = leading(rest, is_name_char);
            let reads_as_name = words(name).any(|word| word.len() >= 3) && !random::is_random(name);
            let is_whole = matches!(head, "" | "$" | "#" | "%");
            let is_closed = rest[name.len()..].starts_with(*close);
            (reads_as_name && (is_whole || is_closed)) || (is_whole && rest.len() <= name.len() + 2)
        },
    );
    let variable =
        value.strip_prefix(['$', '%', '@', ':', '*', '&', '!']).map(|rest| rest.trim_end_matches(['%', '@']));
    let is_variable = variable.is_some_and(|name| {
        name.chars().all(is_name_char) && !name.starts_with(char::is_numeric) && !random::is_random(name)
    });
    has_hole || is_variable || value == "<%="
}

/// Readable text that is no value: `null`, `your-key-here`, `API_TOKEN`, `%s`, `key.pem`.
fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_nothing = matches!(
        &*lower,
        "true"
            | "false"
            | "null"
            | "none"
            | "undefined"
            | "unset"
            | "empty"
            | "string"
            | "boolean"
            | "required"
            | "optional"
            | "default"
            | "enabled"
            | "disabled"
            | "inherit"
            | "include"
            | "same-origin"
            | "hidden"
            | "hashed"
            | "encrypted"
            | "masked"
            | "filtered"
            | "unknown"
            | "invalid"
            | "missing"
            | "password"
            | "passwd"
            | "secret"
    );
    let asks_for_one = words(value).any(|word| {
        matches!(
            &lower[range_in(value, word)],
            "your" | "here" | "placeholder" | "redacted" | "changeme" | "replace" | "insert" | "todo"
        )
    });
    let is_call = value.contains('(') && value.trim_end_matches('%').ends_with(')');
    is_nothing
        || asks_for_one
        || is_call
        || value.starts_with(['/', '-', '[', '{', '<', '('])
        || ["./", "~/", "%s", "%v", "{}", "{0}", "\\"].iter().any(|sign| value.contains(sign))
        || [".pem", ".key", ".json", ".txt", ".html"].iter().any(|ending| value.ends_with(ending))
}

/// Whether a value could well recur as something harmless: a number, an address, or a name such as `oauth2_client`.
pub(super) fn is_common(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_name = value.chars().all(|c| c.is_alphanumeric() || is_separator(c));
    (is_name && digits < 2)
        || is_address(value)
        || !value.contains(char::is_alphabetic)
        || value.contains(' ')
}

pub(super) fn is_address(value: &str) -> bool {
    value.split_once('@').is_some_and(|(_, host)| host.contains('.'))
}

pub(super) fn is_uuid(value: &str) -> bool {
    value.len() == 36 && value.matches('-').count() == 4 && random::is_hex(value)
}

/// Whether a value has the form of a git object id.
pub(super) fn is_object_id(value: &str) -> bool {
    matches!(value.len(), 40 | 64) && value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Several words with none that makes a sentence of them.
pub(super) fn is_phrase(value: &str, least_words: usize) -> bool {
    let is_grammar = |word: &str| {
        word.len() < 3
            || matches!(
                word,
                "the"
                    | "are"
                    | "and"
                    | "for"
                    | "not"
                    | "must"
                    | "you"
                    | "has"
                    | "with"
                    | "der"
                    | "die"
                    | "password"
            )
    };
    let is_plain = value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ');
    is_plain && value.split(' ').count() >= least_words && !value.split(' ').any(is_grammar)
}
