//! What a value looks like, whatever it is called.

use super::name::{Kind, Name, words};
use super::{after, leading};
use crate::mask::MASK;

/// For each letter, those that commonly follow it in English words and in names in programs.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeilorsuy",
    "acehiklorstu",
    "adeilorsu",
    "abcdefgilmnpqrstvwxy",
    "aefilortu",
    "aehilnorsu",
    "aeiortu",
    "abcdefglmnoprstvxz",
    "aeosu",
    "eis",
    "adefilostuy",
    "abeimopsu",
    "acdefgiklnostuvy",
    "abcdfgiklmnoprstuvw",
    "aehiloprstuy",
    "u",
    "acdefgiklmnorstuvy",
    "acehiklmopstuwy",
    "acdehiloprstuwy",
    "abcdefgilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "inopst",
    "ae",
];
/// Terms that make a name look random, as in `PBKDF2WithHmacSHA256`.
const JARGON: [&str; 9] =
    ["sha256", "sha384", "sha512", "pbkdf", "x509", "base64", "25519", "pkcs", "secp256"];
/// How much of a value is looked at.
const SAMPLE: usize = 256;

/// Whole values that stand for "nothing" or name a type.
const EMPTY_WORDS: [&str; 26] = [
    "true",
    "false",
    "null",
    "none",
    "undefined",
    "unset",
    "empty",
    "string",
    "boolean",
    "required",
    "optional",
    "default",
    "enabled",
    "disabled",
    "inherit",
    "include",
    "same-origin",
    "hidden",
    "masked",
    "filtered",
    "unknown",
    "invalid",
    "missing",
    "password",
    "passwd",
    "secret",
];
/// Words that ask the reader to put a value there.
const PROMPT_WORDS: [&str; 8] =
    ["your", "here", "placeholder", "redacted", "changeme", "replace", "insert", "todo"];
/// How digests start, and keys that are meant to be published.
const PUBLISHED: [&str; 9] = [
    "pk_live_",
    "pk_test_",
    "phc_",
    "ssh-rsa",
    "ssh-ed25519",
    "sha256-",
    "sha512-",
    "MFkwEwYHKoZI",
    "MIIBIjANBgkq",
];
/// Signs that a person made a value up.
const MADE_UP: [&str; 21] = [
    "test", "fake", "dummy", "example", "sample", "mock", "invalid", "secret", "s3cr", "token", "passw",
    "p@ss", "p4ss", "pa$$", "12345", "abcde", "abc123", "010203", "qwerty", "deadbeef", "xxxxx",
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
        let is_plain = |c: char| c.is_alphabetic() || c.is_whitespace() || is_separator(c);
        if is_filler(value)
            || is_template(value)
            || is_location(value)
            || is_public(value)
            || is_pattern(value)
        {
            Self::Placeholder
        } else if is_random(value) {
            Self::Random
        } else if is_stand_in(value) {
            Self::Placeholder
        } else if value.chars().all(is_plain) {
            Self::Words
        } else {
            Self::Mixed
        }
    }
}

fn is_separator(c: char) -> bool {
    matches!(c, '_' | '-' | '.' | '/' | ':')
}

/// Whether a value, or a long part of it, is too rough to be words.
pub(super) fn is_random(value: &str) -> bool {
    let value = after(value, 0, SAMPLE);
    let is_one_word = value.is_ascii() && !value.contains(char::is_whitespace);
    is_one_word && (is_rough(value) || has_random_part(value))
}

fn has_random_part(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| part.len() >= 16 && is_rough(part))
}

/// The length of the longest stretch between two separators.
pub(super) fn longest_part(value: &str) -> usize {
    value.split(is_separator).map(str::len).max().unwrap_or(0)
}

/// In words, most letters follow their neighbour naturally. In random text, about one in four does.
fn is_rough(value: &str) -> bool {
    let mut seen = [false; 128];
    value.bytes().for_each(|byte| seen[usize::from(byte)] = true);
    if value.len() < 8 || seen.iter().filter(|&&seen| seen).count() < 6 {
        return false;
    }
    let lower = value.to_ascii_lowercase();
    if value.len() <= 32 && JARGON.iter().any(|term| lower.contains(term)) {
        return false;
    }
    let digits = value.strip_prefix("0x").unwrap_or(value);
    if digits.len() >= 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
        return digits.contains(char::is_alphabetic) && digits.contains(char::is_numeric);
    }
    let (bytes, mut pairs, mut rough) = (value.as_bytes(), 0, 0);
    for (at, pair) in bytes.windows(2).enumerate() {
        let (left, right) = (pair[0], pair[1]);
        if is_separator(left.into()) || is_separator(right.into()) || pair.iter().all(u8::is_ascii_digit) {
            continue;
        }
        let starts_word = || {
            let word = bytes.get(at + 1..at + 4);
            word.is_some_and(|word| {
                word[1..].iter().all(u8::is_ascii_lowercase)
                    && follows(word[0], word[1])
                    && follows(word[1], word[2])
            })
        };
        let smooth = if left.is_ascii_lowercase() && right.is_ascii_uppercase() {
            starts_word()
        } else {
            follows(left, right)
        };
        pairs += 1;
        rough += usize::from(!smooth);
    }
    // A short name can be rough by chance, as `x509Cfg` is.
    let is_choppy = words(value).count() * 7 > value.len() * 2 && longest_part(value) >= 14;
    let percent = match pairs {
        13.. if is_choppy => 25,
        // No word is this long.
        _ if words(value).any(|word| word.len() >= 24) => 25,
        16.. => 38,
        _ => 50,
    };
    rough >= 5 && rough * 100 >= pairs * percent
}

fn follows(left: u8, right: u8) -> bool {
    left.is_ascii_alphabetic()
        && FOLLOWERS[usize::from(left.to_ascii_lowercase() - b'a')]
            .as_bytes()
            .contains(&right.to_ascii_lowercase())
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
        || value.contains("...")
        || value.contains('…')
}

/// A regular expression, a glob, a list of rules or a colour code.
fn is_pattern(value: &str) -> bool {
    let has = |signs: &[&str]| signs.iter().any(|sign| value.contains(sign));
    (has(&["a-z", "A-Z", "0-9", "a-f"]) && value.contains('['))
        || has(&[
            "(?:",
            "(?=",
            "(?P<",
            "\\s+",
            "\\s*",
            "\\w+",
            "\\d+",
            "**/",
            "{}[]",
            "\\033[",
            "\\e[",
            "\\x1b[",
            "required|",
        ])
}

/// A published key, a number, an address, an alphabet, or a version as a dependency named `auth-token` has.
fn is_public(value: &str) -> bool {
    let mut numbers = value.trim_start_matches(['^', '~', '>', '<', '=', 'v']).split(['.', '-']);
    let is_number =
        |part: Option<&str>| part.is_some_and(|part| part.len() <= 4 && part.parse::<u16>().is_ok());
    (is_number(numbers.next()) && is_number(numbers.next()) && value.contains('.') && value.len() <= 32)
        || (value.contains('.') && value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
        || value
            .strip_prefix("0x")
            .is_some_and(|digits| u64::from_str_radix(digits.trim_end_matches(['u', 'U', 'L']), 16).is_ok())
        || (value.len() > 50 && value.contains("abcdefghijklmnopqrstuvwxyz"))
        || (value.starts_with("0x") && value.len() == 42)
        || PUBLISHED.iter().any(|prefix| value.starts_with(prefix))
}

/// A path, a URL, or something that only its owner can decrypt.
fn is_location(value: &str) -> bool {
    let folder = value.trim_start_matches(['.', '~']).strip_prefix('/').and_then(|rest| rest.split_once('/'));
    let is_path = folder
        .map(|(folder, _)| folder.trim_start_matches('.').as_bytes())
        .is_some_and(|folder| folder.len() >= 3 && folder[1..].iter().all(u8::is_ascii_lowercase));
    is_path
        || value.contains("://")
        || ["ENC[", "ENC(", "$ANSIBLE_VAULT", "arn:"].iter().any(|opener| value.starts_with(opener))
}

/// A variable, or a template with a hole in it. A random password can hold any sign, so a sign
/// counts only in front of a name.
fn is_template(value: &str) -> bool {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || is_separator(c);
    let has_hole = [("{", "}"), ("$(", ")"), ("%(", ")"), ("\\(", ")"), ("<", ">"), ("((", "))")].iter().any(
        |(open, close)| {
            let Some((head, rest)) = value.split_once(open) else { return false };
            let rest = rest.trim_start_matches([' ', '.', '$', '=', '%', '{']);
            let name = leading(rest, is_name_char);
            let is_whole = matches!(head, "" | "$" | "#" | "%");
            let is_closed = rest[name.len()..].starts_with(close);
            if is_whole {
                let is_plain = is_closed || rest.ends_with(close) || !is_random(value);
                (reads_as_name(name) && is_plain) || (is_closed && rest.len() <= name.len() + 2)
            } else {
                is_closed && reads_as_name(name)
            }
        },
    );
    let variable =
        value.strip_prefix(['$', '%', '@', ':', '*', '&', '!']).map(|rest| rest.trim_end_matches(['%', '@']));
    let is_variable = variable.is_some_and(|name| {
        name.chars().all(is_name_char) && !name.starts_with(char::is_numeric) && !is_rough(name)
    });
    let is_opener = matches!(value, "${{" | "{{" | "<%=");
    (has_hole || is_variable || is_opener) && !has_random_part(value)
}

fn reads_as_name(name: &str) -> bool {
    let is_word =
        |word: &str| word.len() >= 3 && word.as_bytes().windows(2).all(|pair| follows(pair[0], pair[1]));
    words(name).any(is_word) && !is_rough(name)
}

/// Readable text that is no value: `null`, `your-key-here`, `API_TOKEN`, `%s`, `key.pem`.
fn is_stand_in(value: &str) -> bool {
    let is_one_of = |word: &str, list: &[&str]| list.iter().any(|listed| listed.eq_ignore_ascii_case(word));
    let is_variable_name = value.contains('_')
        && value.chars().all(|c| c.is_ascii_uppercase() || c == '_')
        && words(value).last().is_some_and(|word| Name::new(word).kind > Kind::Ordinary);
    let is_call = value.contains('(') && value.trim_end_matches('%').ends_with(')');
    is_one_of(value, &EMPTY_WORDS)
        || is_call
        || words(value).any(|word| is_one_of(word, &PROMPT_WORDS))
        || is_variable_name
        || value.starts_with(['/', '-', '[', '{', '<', '('])
        || ["./", "~/", "%s", "%v", "{}", "{0}", "\\"].iter().any(|sign| value.contains(sign))
        || [".pem", ".key", ".json", ".txt", ".html"].iter().any(|ending| value.ends_with(ending))
}

/// Escapes make any text look random.
pub(super) fn is_escaped(value: &str) -> bool {
    value.contains('\\') || value.matches('%').count() * 8 > value.len()
}

pub(super) fn is_made_up(value: &str) -> bool {
    let value = after(value, 0, SAMPLE).to_ascii_lowercase();
    MADE_UP.iter().any(|sign| value.contains(sign))
}

/// Whether a value could well recur as something harmless: a number, or a name such as `oauth2_client`.
pub(super) fn is_common(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_name = value.chars().all(|c| c.is_alphanumeric() || is_separator(c));
    (is_name && digits < 2) || !value.contains(char::is_alphabetic) || value.contains(' ')
}

/// Whether a value has the form of a git object id.
pub(super) fn is_object_id(value: &str) -> bool {
    matches!(value.len(), 40 | 64) && value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
