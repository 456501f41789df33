//! Values that no name is given to, in places where secrets stand. They are masked, never refused.

use std::cmp::Reverse;

use memchr::memmem::find_iter;

use super::shape::{self, Shape};
use super::{Hit, REACH, after, is_quote, is_token_char, leading, range_in, runs};

/// Ends of the names of functions that take a password by position.
const TAKE_PASSWORDS: [&str; 6] =
    ["login(", "auth(", "authenticate(", "credential(", "credentials(", "getconnection("];
/// Ends of the names of functions that take a key by position.
const TAKE_KEYS: [&str; 10] = [
    "sign(",
    "verify(",
    "hmac(",
    "hmac.new(",
    "crypt(",
    "cipher(",
    "fernet(",
    "client(",
    "connect(",
    "jwt.encode(",
];
/// Signs that a command reads a password from a pipe.
const READ_PASSWORDS: [&str; 4] = ["--password-stdin", "--with-token", "chpasswd", "sudo -S"];
/// The private members of a JSON Web Key.
const KEY_MEMBERS: [&str; 7] = ["\"d\"", "\"k\"", "\"p\"", "\"q\"", "\"dp\"", "\"dq\"", "\"qi\""];

pub(super) fn find(text: &str, lower: &str) -> Vec<Hit> {
    let following =
        |mark: &'static str| find_iter(lower.as_bytes(), mark).map(move |at| &text[at + mark.len()..]);
    let is_key = |value: &&str| {
        value.len() >= 16 && Shape::of(value) == Shape::Random && value.contains(char::is_numeric)
    };
    let is_password = |value: &&str| {
        let is_address = value.contains('@') && value.contains('.');
        is_key(value)
            || (matches!(Shape::of(value), Shape::Mixed | Shape::Random)
                && value.len() >= 8
                && !is_address
                && !value.contains([' ', '/']))
    };
    let mut values: Vec<_> =
        TAKE_KEYS.into_iter().flat_map(following).flat_map(arguments).filter(is_key).collect();
    for call in TAKE_PASSWORDS.into_iter().flat_map(following) {
        values
            .extend(arguments(call).filter(is_key).chain(arguments(call).skip(1).last().filter(is_password)));
    }
    if following("\"kty\"").next().is_some() {
        let members = KEY_MEMBERS.into_iter().flat_map(following);
        let strings = members.filter_map(|rest| rest.strip_prefix(':')?.trim_start().strip_prefix('"'));
        values.extend(strings.map(|rest| leading(rest, is_token_char)).filter(is_key));
    }
    for echo in following("echo ") {
        let line = leading(after(echo, 0, REACH * 2), |c| c != '\n');
        let piped = line
            .split_once('|')
            .filter(|(_, reader)| READ_PASSWORDS.iter().any(|sign| reader.contains(sign)));
        let words = piped.and_then(|(words, _)| {
            words.split_whitespace().last()?.trim_matches(is_quote).rsplit(':').next()
        });
        values.extend(words.filter(|word| Shape::of(word) != Shape::Placeholder));
    }
    if following("kind: secret").next().is_some() {
        values.extend(text.split("\n---").flat_map(manifest_values));
    }
    values.into_iter().map(|value| Hit::new(range_in(text, value), "likely-secret", false)).collect()
}

/// The strings on the first line of a call.
fn arguments(call: &str) -> impl Iterator<Item = &str> {
    let line = leading(after(call, 0, REACH * 2), |c| c != '\n');
    let mut pieces = line.split(is_quote);
    std::iter::from_fn(move || pieces.next().filter(|gap| !gap.contains(')')).and(pieces.next()))
}

/// What a Kubernetes `Secret` holds, under whatever keys.
fn manifest_values(document: &str) -> impl Iterator<Item = &str> {
    let is_secret = document.lines().any(|line| line.trim_end() == "kind: Secret");
    let mut in_data = false;
    document.lines().filter(move |_| is_secret).filter_map(move |line| {
        if line.starts_with(char::is_alphabetic) {
            in_data = matches!(line.trim_end(), "data:" | "stringData:");
        }
        let value = line.split_once(": ").filter(|_| in_data)?.1.trim().trim_matches(is_quote);
        (Shape::of(value) != Shape::Placeholder).then_some(value)
    })
}

/// The further parts of a value that is split over several strings or lines, or is a list.
pub(super) fn continuations<'t>(rest: &'t str, value: &str) -> impl Iterator<Item = &'t str> {
    let mut rest = &rest[range_in(rest, value).end..];
    std::iter::from_fn(move || {
        let gap = leading(after(rest, 0, REACH), |c| c.is_whitespace() || is_quote(c) || "+\\,".contains(c));
        let gap = if gap.contains('\n') && rest[gap.len()..].starts_with("- ") {
            &rest[..gap.len() + 2]
        } else {
            gap
        };
        let part = leading(&rest[gap.len()..], is_token_char);
        rest = &rest[gap.len() + part.len()..];
        let is_string = gap.ends_with(is_quote) && !rest.trim_start_matches(is_quote).starts_with(':');
        let is_line =
            gap.contains('\n') && rest.starts_with(['\r', '\n']) && !part.trim_end_matches('=').contains('=');
        ((is_string || is_line) && Shape::of(part) == Shape::Random && shape::longest_part(part) >= 12)
            .then_some(part)
    })
}

/// The first generated value soon after a name, however the two are joined: in a sentence, a
/// table, a call or a list. `rest` follows the name.
pub(super) fn value(rest: &str) -> Option<&str> {
    let mut lines = after(rest, 0, REACH).split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let reach = &rest[..first.len() + lines.next().filter(|_| first.len() <= 12).map_or(0, str::len)];
    let strings =
        reach.split(is_quote).skip(1).filter(|string| !string.contains([' ', '/', '\\', '(', '\n']));
    let tokens = runs(reach, 12, |byte| is_token_char(byte.into()) && byte != b'=');
    let tokens =
        tokens.map(|run| leading(after(rest, run.start, REACH), is_token_char).trim_end_matches('.'));
    tokens
        .chain(strings)
        .filter(|value| {
            let range = range_in(rest, value);
            let gap = &rest[..range.start];
            // In a URL or after `@`, it is some object's id.
            let is_joined = (1..=48).contains(&gap.len())
                && !gap.replace("</", "").contains(['/', '@'])
                && !gap.ends_with("h1:");
            let is_meant = if value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
                value.len() >= 20 && ((gap.ends_with(is_quote) && gap.len() <= 8) || gap == " is ")
            } else {
                is_generated(value) && !value.starts_with("//") && !rest[range.end..].starts_with('(')
            };
            is_joined && is_meant && Shape::of(value) == Shape::Random
        })
        .min_by_key(|value| (range_in(rest, value).start, Reverse(value.len())))
}

/// Random beyond what a name in a program ever is.
fn is_generated(value: &str) -> bool {
    let has_digit = value.contains(char::is_numeric);
    let has_both_cases = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let needed = match (has_digit, has_both_cases) {
        (true, true) => 12,
        (true, false) | (false, true) => 16,
        (false, false) => return false,
    };
    let is_long = |part: &str| part.len() >= needed && shape::is_random(part) && !shape::is_object_id(part);
    value.split(['/', '.', '-', '_']).any(is_long)
        || (value.len() >= 32 && has_digit && has_both_cases && !value.contains('.'))
}
