//! The default: a literal that looks random is masked unless it is known to be something else.
//!
//! No name has to give it away, so this covers any language, call or file format. What is known to be
//! something else is a path, a name in the code, a published key, or a value that is called an id or a
//! digest. Hex is what most ids and digests are written in, so it takes more to mask it.

use std::ops::Range;

use super::name::{Kind, Name, is_name_char};
use super::random::{self, has_both_cases, has_digit};
use super::shape::{self, Shape};
use super::verdict::is_uuid;
use super::{
    Certainty, Hit, REACH, Syntax, after, before, is_quote, is_token_char, leading, line_after, line_before,
    range_in, trailing,
};

/// The signs that people put in passwords, and seldom in names.
const SIGNS: [char; 8] = ['!', '@', '#', '$', '%', '&', '*', '?'];

/// `odd` are the runs that may have been generated, and `names` those that have to do with secrets.
pub(super) fn find(text: &str, odd: &[Range<usize>], names: &[Name], syntax: Syntax) -> Vec<Hit> {
    let mut values = tokens(text, odd, syntax);
    values.extend(strings(text).filter(|string| is_password(text, string)));
    if syntax != Syntax::Catalog {
        values.extend(near_names(text, names));
    }
    values.extend(kubernetes_data(text));
    values
        .into_iter()
        .map(|value| Hit::new(range_in(text, value), "random-literal", Certainty::Guess))
        .collect()
}

fn tokens<'t>(text: &'t str, odd: &[Range<usize>], syntax: Syntax) -> Vec<&'t str> {
    let mut found = Vec::new();
    let mut public_until = None;
    for run in odd {
        if continues_public_block(text, run.start, public_until) {
            public_until = Some(run.end);
            continue;
        }
        let escape = usize::from(text[..run.start].ends_with('\\'));
        let padding = leading(after(text, run.end, 2), |c| c == '=').len();
        let token = &text[run.start + escape..run.end + padding];
        let word_head = trailing(before(text, run.start, REACH), |c| !c.is_whitespace() && !is_quote(c));
        let is_in_url = word_head.contains("://") || (word_head.ends_with(':') && token.starts_with("//"));
        if is_in_url && !word_head.contains('?') {
            found.extend(token.split('/').filter(|step| step.len() >= 16 && is_secret(text, step, syntax)));
        } else if !is_in_path(text, token)
            && !word_head.ends_with(";base64,")
            && is_secret(text, token, syntax)
        {
            found.push(token);
        }
    }
    found
}

/// Whether the run at `at` is the first or the next line of a certificate, a public key or a signature.
fn continues_public_block(text: &str, at: usize, public_until: Option<usize>) -> bool {
    let is_gap =
        |gap: &str| gap.len() <= 60 && !gap.contains(|c: char| c.is_alphabetic() && !matches!(c, 'n' | 'r'));
    if public_until.is_some_and(|until| is_gap(&text[until..at])) {
        return true;
    }
    let block =
        before(text, at, 100).rsplit_once("-----BEGIN ").and_then(|(_, rest)| rest.split_once("-----"));
    block.is_some_and(|(label, gap)| !label.contains("PRIVATE") && !label.contains("key") && is_gap(gap))
}

fn is_in_path(text: &str, token: &str) -> bool {
    let place = range_in(text, token);
    let rest = after(text, place.end, 12);
    let extension = leading(rest.strip_prefix('.').unwrap_or_default(), |c| c.is_ascii_alphanumeric());
    let has_extension = (1..=6).contains(&extension.len()) && !extension.contains(char::is_uppercase);
    let head = trailing(before(text, place.start, REACH), |c| is_token_char(c) && c != '=');
    let whole = after(text, place.start - head.len(), head.len() + token.len().min(REACH));
    let folder = whole.trim_start_matches(['.', '~', '/']).split_once('/').map_or("", |(folder, _)| folder);
    let is_folder =
        random::parts(folder).next().is_some_and(shape::is_plain_word) && !random::is_random(folder);
    // `scott/tiger@db` is a login, and base64 can start with a few small letters.
    has_extension
        || ((is_folder || whole.starts_with("./")) && !rest.starts_with('@') && !token.contains(['+', '=']))
}

fn is_secret(text: &str, token: &str, syntax: Syntax) -> bool {
    let place = range_in(text, token);
    let head = line_before(text, place.start);
    let rest = line_after(text, place.end);
    let is_quoted =
        (head.ends_with(is_quote) || head.ends_with('>')) && rest.starts_with(['"', '\'', '`', '<', '\\']);
    let is_value = is_quoted || (head.trim_end().ends_with(['=', ':']) && rest.trim().is_empty());
    let sample = after(token, 0, random::SAMPLE);
    // Model names, versions and the like come in short parts.
    let mut long_parts = random::parts(sample).filter(|part| part.len() >= 9).peekable();
    if long_parts.peek().is_none() || shape::is_public(sample) {
        return false;
    }
    // A letter or two may mark the kind of an id, as `git describe` does.
    if long_parts.all(|part| part.bytes().skip(2).all(|byte| byte.is_ascii_hexdigit())) {
        let is_in_url = head.contains("://") && head.ends_with(['/', '=']);
        return matches!(syntax, Syntax::Code | Syntax::Settings | Syntax::Shell)
            && (is_value || is_in_url)
            && is_hex_key(text, token);
    }
    // With no quotes around it, it may be a name in the code.
    let is_odd = match (is_quoted, is_value && has_digit(sample)) {
        (true, _) => random::is_random(sample),
        (false, true) => random::is_odder_than(sample, 6),
        (false, false) => {
            !rest.starts_with('(') && random::is_odder_than(sample, if has_digit(sample) { 14 } else { 20 })
        }
    };
    is_odd && Shape::of(sample) != Shape::Placeholder && !is_called_harmless(head)
}

/// Whether the value that follows `head` is given to a name such as `id`, `sha256` or `public_key`.
fn is_called_harmless(head: &str) -> bool {
    let is_mark = |c: char| is_quote(c) || matches!(c, ' ' | '\\' | ']');
    let Some(head) = head.trim_end_matches(is_mark).strip_suffix(['=', ':', '>']) else { return false };
    let name = trailing(head.trim_end_matches(|c| is_mark(c) || matches!(c, ':' | '=')), is_name_char);
    name == "h1" || Name::new(name).kind == Kind::Harmless
}

/// The nearest name that says anything decides. With none, object ids and UUIDs are taken for what they seem.
fn is_hex_key(text: &str, token: &str) -> bool {
    let digits =
        random::parts(token).filter(|part| part.bytes().skip(2).all(|byte| byte.is_ascii_hexdigit()));
    if digits.map(str::len).sum::<usize>() < 32
        || Shape::of(token) == Shape::Placeholder
        || random::variety(token) < 10
    {
        return false;
    }
    let start = range_in(text, token).start;
    let mut said = None;
    for line in before(text, start, 3 * REACH).rsplit('\n') {
        let mut names = line
            .rsplit(|c| !is_name_char(c))
            .filter(|name| name.contains(char::is_alphabetic) && !random::is_hex(name))
            .peekable();
        // An item of a list goes by the line that opens the list.
        if names.peek().is_some() {
            said = names.map(|name| Name::new(name).kind).find(|kind| *kind != Kind::Ordinary);
            break;
        }
    }
    let head = line_before(text, start);
    match said {
        Some(Kind::Harmless) => false,
        _ if is_uuid(token) => said >= Some(Kind::Token),
        _ if !shape::is_object_id(token) => true,
        Some(kind) if kind >= Kind::Token => true,
        _ => {
            let is_argument =
                head.contains('(') && head.trim_end_matches(is_quote).trim_end().ends_with(['(', ',']);
            let lower = head.to_ascii_lowercase();
            is_argument
                && (said.is_some()
                    || !["assert", "expect", "equal", "git", "checkout"]
                        .iter()
                        .any(|word| lower.contains(word)))
        }
    }
}

/// The content of each string that opens and closes on one line.
fn strings(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let open = from + memchr::memchr2(b'"', b'\'', &bytes[from..])?;
            from = open + 1;
            let reach = &bytes[from..bytes.len().min(from + random::SAMPLE)];
            let end = memchr::memchr2(bytes[open], b'\n', reach).map(|length| from + length);
            let is_apostrophe = open >= 2 && bytes[open - 2..open].iter().all(u8::is_ascii_alphabetic);
            if let Some(end) = end.filter(|&end| bytes[end] != b'\n' && !is_apostrophe) {
                from = end + 1;
                return Some(&text[open + 1..end]);
            }
        }
    })
}

/// Strings with signs or spaces, which no run holds whole: generated, chosen, or a wallet's words.
fn is_password(text: &str, string: &str) -> bool {
    if string.len() < 8 {
        return false;
    }
    let is_wallet = string.len() >= 47
        && shape::is_phrase(string, 12)
        && string.split(' ').count().is_multiple_of(12)
        && string.split(' ').all(|word| word.len() <= 8);
    if is_wallet || !string.contains(|c: char| !is_token_char(c) && !matches!(c, ' ' | ':' | ',')) {
        return is_wallet;
    }
    let is_generated =
        || shape::is_noise(string) && is_scattered(string) && Shape::of(string) == Shape::Random;
    let is_typed = || has_both_cases(string) && string.contains(SIGNS) && is_chosen(string);
    (is_typed() || is_generated()) && !is_called_harmless(line_before(text, range_in(text, string).start))
}

/// In code and format strings, letters come as words and digits as numbers. A generator changes between
/// small letters, capitals and digits at almost every other step.
fn is_scattered(string: &str) -> bool {
    let kind = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = || random::parts(string).flat_map(|part| part.as_bytes().windows(2));
    let changes = pairs().filter(|pair| kind(pair[0]) != kind(pair[1])).count();
    let least_percent = match string.len() {
        40.. => 15,
        _ if has_both_cases(string) => 35,
        _ => return false,
    };
    // Around a long token the signs belong to the text that holds it.
    let holds_token = random::parts(string).any(|part| part.len() >= 24) && !string.contains(['!', '^', '*']);
    changes >= 3 && changes * 100 >= pairs().count() * least_percent && !holds_token
}

/// What people choose when a form asks for a capital, a digit and a sign: `Winter2024`, `hunter2!`.
fn is_chosen(word: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || SIGNS.contains(&c) || matches!(c, '_' | '-');
    if !(8..=32).contains(&word.len())
        || !word.chars().all(is_allowed)
        || !has_digit(word)
        || !word.starts_with(char::is_alphanumeric)
    {
        return false;
    }
    let number = trailing(word, |c| c.is_ascii_digit());
    let is_size = matches!(number, "16" | "32" | "64" | "128" | "256" | "384" | "512");
    let is_numbered =
        number.len() >= 2 && !is_size && shape::is_plain_word(&word[..word.len() - number.len()]);
    let has_word = random::parts(word).any(|part| part.len() >= 4 && part.contains(char::is_lowercase));
    (is_numbered || (word.contains(SIGNS) && has_word))
        && !word.contains("%2")
        && !word.ends_with('*')
        && !random::is_jargon(word)
}

/// Close to a name such as `login` or `password`, shorter and plainer words are masked too.
fn near_names<'t>(text: &'t str, names: &[Name]) -> Vec<&'t str> {
    let mut found = Vec::new();
    let mut done = 0;
    for name in names {
        let place = range_in(text, name.text);
        if name.kind >= Kind::Hint {
            found.extend(byte_list(&text[place.end..]));
        }
        if place.start < done || (name.kind == Kind::Hint && !name.text.to_ascii_lowercase().contains("auth"))
        {
            continue;
        }
        let line = line_after(text, place.end);
        done = place.end + line.len();
        // The rows of a table come below its heading, and arguments below their call.
        let goes_on = line.trim_end().ends_with(['(', ',', '|'])
            || line.starts_with(',')
            || text[..place.start].ends_with(',');
        let end = if goes_on { place.end + after(text, place.end, REACH).len() } else { done };
        let stretch = &text[place.start - line_before(text, place.start).len()..end];
        let is_generated = |string: &&str| {
            shape::is_varied(string)
                && (is_scattered(string)
                    || (string.matches(SIGNS).count() >= 2
                        && has_both_cases(string)
                        && !string.contains(' ')))
                && random::is_odder_than(string, 0)
                && !string.chars().all(is_token_char)
                && Shape::of(string) != Shape::Placeholder
        };
        found.extend(strings(stretch).filter(is_generated));
        let words = stretch.split(|c: char| c.is_whitespace() || is_quote(c) || ",;:=|/()<>[]{}".contains(c));
        found.extend(words.map(|word| word.trim_end_matches('.')).filter(|word| word.len() >= 8).filter(
            |word| {
                let start = range_in(text, word).start;
                let is_quoted = text[..start].ends_with(is_quote);
                let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric());
                let is_id = word.bytes().skip(2).all(|byte| byte.is_ascii_hexdigit())
                    || text[..start].ends_with(['/', '.']);
                let is_odd = match (is_quoted, has_digit(word)) {
                    (true, true) => random::is_odder_than(word, 6),
                    (true, false) => word.len() >= 16 && random::is_odder_than(word, 0),
                    (false, true) => has_both_cases(word) && random::is_odder_than(word, 8),
                    (false, false) => false,
                };
                let is_typed = is_chosen(word) && (is_quoted || word.starts_with(char::is_uppercase));
                (is_typed || (is_plain && is_odd && !is_id))
                    && !shape::is_public(word)
                    && !is_called_harmless(line_before(text, start))
            },
        ));
    }
    found
}

/// A key written as sixteen or more numbers in braces or brackets, soon after its name.
fn byte_list(rest: &str) -> Option<&str> {
    let (_, opened) = leading(after(rest, 0, 48), |c| c != '\n').split_once('=')?;
    let open = opened.rfind(['{', '['])?;
    let start = range_in(rest, opened).start + open + 1;
    let list = leading(after(rest, start, 1024), |c| {
        c.is_ascii_hexdigit() || c.is_whitespace() || matches!(c, 'x' | ',')
    });
    (list.matches(',').count() >= 15 && random::variety(list) >= 12).then_some(list.trim())
}

/// Every value under `data` or `stringData` in a manifest that has a Kubernetes `Secret`.
fn kubernetes_data(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    if memchr::memmem::find(text.as_bytes(), b"kind: Secret").is_none() {
        return found;
    }
    for manifest in
        text.split("\n---").filter(|manifest| manifest.lines().any(|line| line.trim_end() == "kind: Secret"))
    {
        let mut is_data = false;
        for line in manifest.lines() {
            if !line.starts_with(' ') {
                is_data = matches!(line.trim_end(), "data:" | "stringData:");
            } else if is_data && let Some((_, value)) = line.split_once(": ") {
                found.push(value.trim().trim_matches(is_quote));
            }
        }
    }
    found.retain(|value| value.len() >= 4 && Shape::of(value) != Shape::Placeholder);
    found
}
