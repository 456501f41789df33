//! The default, for what no run of letters and digits holds whole: passwords with signs or spaces,
//! passwords that people choose, and keys written as numbers. Close to a name such as `login`, it
//! takes less to mask one.

use super::file_kind::FileKind;
use super::literals::is_called_harmless;
use super::name::{Name, NameKind};
use super::random::{self, has_both_cases, has_digit};
use super::shape::{self, Shape};
use super::slices::{
    REACH, after, ends_with_option, is_quote, is_token_char, leading, line_after, line_before, range_in,
    runs, trailing,
};

/// The signs that people put in passwords, and seldom in names.
const SIGNS: [char; 8] = ['!', '@', '#', '$', '%', '&', '*', '?'];

/// `names` are those in the text that have to do with secrets.
pub(super) fn find<'t>(text: &'t str, names: &[Name], file_kind: FileKind) -> Vec<&'t str> {
    let head = |value: &str| line_before(text, range_in(text, value).start);
    let mut found = Vec::new();
    for string in strings(text).filter(|string| string.len() >= 8) {
        if is_wallet_phrase(string)
            || is_grouped_code(string)
            || is_generated(string, 12)
            || (is_chosen(string) && stands_out(string, head(string)))
        {
            found.push(string);
        }
    }
    if file_kind != FileKind::Catalog {
        let words = runs(text, 8, |byte| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'!' | b'@' | b'#' | b'$' | b'_')
        });
        found.extend(words.map(|word| &text[word]).filter(|word| is_plainly_chosen(text, word)));
        for stretch in near(text, names) {
            found.extend(strings(stretch).filter(|string| is_generated(string, 0)));
            let words =
                stretch.split(|c: char| c.is_whitespace() || is_quote(c) || ",;:=|/()<>[]{}".contains(c));
            found.extend(words.map(|word| word.trim_end_matches('.')).filter(|word| is_odd_word(text, word)));
        }
    }
    found.retain(|value| !is_called_harmless(head(value)));
    for name in names.iter().filter(|name| name.kind >= NameKind::Hint) {
        found.extend(byte_list(&text[range_in(text, name.text).end..]));
    }
    found.extend(kubernetes_data(text));
    found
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

/// Twelve or twenty-four short words that make no sentence.
fn is_wallet_phrase(string: &str) -> bool {
    let words = || string.split(' ');
    string.len() >= 47
        && shape::is_phrase(string, 12)
        && words().count().is_multiple_of(12)
        && words().all(|word| word.len() <= 8)
}

/// Random text in even groups, as app passwords and recovery codes are shown.
fn is_grouped_code(string: &str) -> bool {
    let groups = || string.split([' ', '-']);
    let size = groups().next().map_or(0, str::len);
    (4..=6).contains(&size)
        && groups().all(|group| group.len() == size && group.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        && groups().count() >= 4
        && !random::is_hex(&string.replace(' ', "-"))
        && random::is_odder_than(&groups().collect::<String>(), 6)
}

/// Whether a string with signs came from a generator, by a margin of `bits`.
fn is_generated(string: &str, bits: i32) -> bool {
    string.contains(|c: char| !is_token_char(c) && !matches!(c, ' ' | ':' | ','))
        && is_scattered(string)
        && !is_format(string)
        && shape::is_varied(string)
        && random::is_odder_than(string, bits)
        && Shape::of(string) != Shape::Placeholder
}

/// `%s of %d` or `${name}`. A generator seldom makes two verbs, or a whole hole.
fn is_format(string: &str) -> bool {
    let verbs = string.split('%').skip(1).filter(|rest| rest.starts_with(['s', 'd', 'v', 'q'])).count();
    verbs >= 2 || string.split("${").skip(1).any(|rest| leading(rest, |c| c.is_ascii_lowercase()).len() >= 3)
}

/// In code and format strings, letters come as words and digits as numbers. A generator changes between
/// small letters, capitals and digits at almost every other step.
fn is_scattered(string: &str) -> bool {
    let is_full_of_signs =
        SIGNS.iter().filter(|sign| string.contains(**sign)).count() >= 2 && !string.contains(' ');
    let least_percent = match has_both_cases(string) {
        _ if string.len() >= 40 => 15,
        true if is_full_of_signs => 15,
        true => 35,
        false => return false,
    };
    let kind = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = || random::parts(string).flat_map(|part| part.as_bytes().windows(2));
    let changes = pairs().filter(|pair| kind(pair[0]) != kind(pair[1])).count();
    // Around a long token the signs belong to the text that holds it.
    let holds_token = random::parts(string).any(|part| part.len() >= 24) && !string.contains(['!', '^', '*']);
    changes >= 2 && changes * 100 >= pairs().count() * least_percent && !holds_token
}

/// What people choose when a form asks for a capital, a digit and a sign: `Winter2024`, `hunter2!`.
fn is_chosen(word: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || SIGNS.contains(&c) || matches!(c, '_' | '-');
    if !(8..=32).contains(&word.len()) || !word.chars().all(is_allowed) || !has_digit(word) {
        return false;
    }
    let number = trailing(word, |c| c.is_ascii_digit());
    let is_numbered =
        number.len() >= 2 && !is_size(number) && shape::is_plain_word(&word[..word.len() - number.len()]);
    let has_word = random::parts(word).any(|part| part.len() >= 4 && part.contains(char::is_lowercase));
    let is_code = !word.starts_with(char::is_alphanumeric)
        || ["%2", "-$"].iter().any(|sign| word.contains(sign))
        || word.trim_end_matches('?').contains('?')
        || word.ends_with('*')
        || random::is_jargon(word);
    (is_numbered || (word.contains(SIGNS) && has_word)) && !is_code
}

/// A capital, a word, a number and a sign make a password wherever they stand, with no quotes and no
/// name. As the value of a command's option, it needs no sign.
fn is_plainly_chosen(text: &str, word: &str) -> bool {
    let is_capitalised = word.starts_with(char::is_uppercase) && !word[1..].starts_with(char::is_uppercase);
    if !is_capitalised || !is_chosen(word) || !has_both_cases(word) {
        return false;
    }
    let place = range_in(text, word);
    // `Vector3!` and `Float64!` are types, and `Ann90@host` and `Page12#top` are addresses.
    let own = word.split_once(['@', '#']).filter(|(_, place)| place.starts_with(char::is_alphabetic));
    let own = own.map_or(word, |(own, _)| own);
    let digits: String = own.chars().filter(char::is_ascii_digit).collect();
    digits.len() >= 2
        && !is_size(&digits)
        && !text[place.end..].starts_with(['=', '('])
        && (own.contains(SIGNS) || ends_with_option(line_before(text, place.start)))
}

fn is_size(number: &str) -> bool {
    matches!(number, "16" | "32" | "64" | "128" | "256" | "384" | "512")
}

/// Whether a chosen word is a password with no name near it. Without a sign it might be a name itself,
/// unless it follows a user's or a file's in a call.
fn stands_out(word: &str, head: &str) -> bool {
    let earlier_arguments = head.trim_end_matches(is_quote).trim_end().strip_suffix(',').unwrap_or_default();
    let follows_a_string = earlier_arguments.ends_with(is_quote) && earlier_arguments.contains('(');
    let has_long_number = trailing(word, |c| c.is_ascii_digit()).len() >= 3;
    has_both_cases(word) && (word.contains(SIGNS) || (has_long_number && follows_a_string))
}

/// The lines of the names. A table's rows come below its heading, and arguments below their call.
fn near<'t>(text: &'t str, names: &[Name]) -> Vec<&'t str> {
    let mut stretches = Vec::new();
    let mut done = 0;
    for name in names {
        let place = range_in(text, name.text);
        // Most keys are those of maps.
        let is_any_key = name.kind == NameKind::Hint
            && name.text.to_ascii_lowercase().trim_end_matches('s').ends_with("key");
        if place.start < done || is_any_key {
            continue;
        }
        let line = line_after(text, place.end);
        done = place.end + line.len();
        let goes_on = line.trim_end().ends_with(['(', ',', '|'])
            || line.starts_with(',')
            || text[..place.start].ends_with(',');
        let end = if goes_on { place.end + after(text, place.end, REACH).len() } else { done };
        stretches.push(&text[place.start - line_before(text, place.start).len()..end]);
    }
    stretches
}

/// Whether a word near such a name is chosen or generated. With no quotes it may be a name in the code.
fn is_odd_word(text: &str, word: &str) -> bool {
    let place = range_in(text, word);
    let head = &text[..place.start];
    let is_cut =
        || head.ends_with(char::is_alphanumeric) || text[place.end..].starts_with(char::is_alphanumeric);
    if word.len() < 8 || is_cut() || shape::is_public(word) {
        return false;
    }
    let is_quoted = head.ends_with(is_quote);
    if is_chosen(word) {
        return is_quoted || word.starts_with(char::is_uppercase);
    }
    let is_id = word.bytes().skip(2).all(|byte| byte.is_ascii_hexdigit());
    if is_id || head.ends_with(['/', '.']) || !word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    let bits = match (is_quoted, has_digit(word)) {
        (true, _) if word.len() >= 16 => 0,
        (true, true) => 6,
        (false, true) if has_both_cases(word) => 8,
        _ => 12,
    };
    random::is_odder_than(word, bits)
}

/// A key written as sixteen or more numbers in braces or brackets, soon after its name.
fn byte_list(rest: &str) -> Option<&str> {
    let (_, opened) = leading(after(rest, 0, 48), |c| c != '\n').split_once('=')?;
    let open = opened.rfind(['{', '['])?;
    let start = range_in(rest, opened).start + open + 1;
    let list = leading(after(rest, start, 1024), |c| {
        c.is_ascii_hexdigit() || c.is_whitespace() || matches!(c, 'x' | ',')
    });
    let is_key = list.matches(',').count() >= 15 && random::variety(list) >= 12;
    if is_key { Some(list.trim()) } else { None }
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
