//! The default: a literal that looks random is masked unless it is known to be something else.
//!
//! No name has to give it away, so this covers any language, call or file format. What is known to be
//! something else is a path, a name in the code, a published key, or a value that is called an id or a
//! digest. Hex is what most ids and digests are written in, so it takes more to mask it.

use std::ops::Range;

use super::file_kind::FileKind;
use super::name::{Name, NameKind, is_name_char};
use super::random::{self, has_digit};
use super::shape::{self, Shape};
use super::slices::{
    REACH, after, before, ends_with_option, is_quote, is_token_char, leading, line_after, line_before,
    range_in, trailing,
};

/// `odd_runs` are the runs that may have been generated.
pub(super) fn find<'t>(text: &'t str, odd_runs: &[Range<usize>], file_kind: FileKind) -> Vec<&'t str> {
    let mut found = Vec::new();
    let mut public_until = None;
    for run in odd_runs {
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
            found
                .extend(token.split('/').filter(|step| step.len() >= 16 && is_secret(text, step, file_kind)));
        } else if !is_in_path(text, token)
            && !word_head.ends_with(";base64,")
            && is_secret(text, token, file_kind)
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
        random::parts(folder).next().is_some_and(shape::is_plain_word) && !random::is_odder_than(folder, 16);
    // `scott/tiger@db` is a login, and base64 can start with a few small letters.
    has_extension
        || ((is_folder || whole.starts_with("./")) && !rest.starts_with('@') && !token.contains(['+', '=']))
}

fn is_secret(text: &str, token: &str, file_kind: FileKind) -> bool {
    let sample = after(token, 0, random::SAMPLE);
    // Model names, versions and the like come in short parts.
    let mut long_parts = random::parts(sample).filter(|part| part.len() >= 9).peekable();
    if long_parts.peek().is_none() || Shape::of(sample) == Shape::Placeholder {
        return false;
    }
    let head = line_before(text, range_in(text, token).start);
    let rest = line_after(text, range_in(text, token).end);
    let is_quoted =
        (head.ends_with(is_quote) || head.ends_with('>')) && rest.starts_with(['"', '\'', '`', '<', '\\']);
    let ends_a_setting =
        head.trim_end().ends_with(['=', ':']) && !head.ends_with("::") && rest.trim().is_empty();
    if long_parts.all(is_hex_part) {
        let is_in_url = head.contains("://") && head.ends_with(['/', '=']);
        let is_passed = is_in_url || ends_with_option(head);
        let holds_keys = matches!(file_kind, FileKind::Code | FileKind::Settings | FileKind::Shell);
        return holds_keys
            && (is_quoted || ends_a_setting || is_passed)
            && is_hex_key(text, token, is_passed);
    }
    // With no quotes around it, it may be a name in the code.
    let is_odd = if is_quoted || (ends_a_setting && (has_digit(sample) || head.ends_with(':'))) {
        random::is_random(sample)
    } else {
        !rest.starts_with('(') && random::is_odder_than(sample, if has_digit(sample) { 14 } else { 20 })
    };
    is_odd && !is_called_harmless(head)
}

/// A letter or two may mark the kind of an id, as `git describe` does.
fn is_hex_part(part: &str) -> bool {
    part.bytes().skip(2).all(|byte| byte.is_ascii_hexdigit())
}

/// Whether the value that follows `head` is given to a name such as `id`, `sha256` or `public_key`.
pub(super) fn is_called_harmless(head: &str) -> bool {
    let is_mark = |c: char| is_quote(c) || matches!(c, ' ' | '\\' | ']');
    let Some(head) = head.trim_end_matches(is_mark).strip_suffix(['=', ':', '>']) else { return false };
    let name = trailing(head.trim_end_matches(|c| is_mark(c) || matches!(c, ':' | '=')), is_name_char);
    name == "h1" || Name::new(name).kind == NameKind::Harmless
}

/// The nearest name that says anything decides. With none, object ids and UUIDs are taken for what they
/// seem, except where they could open something: in a call, or where they are passed in a URL or an option.
fn is_hex_key(text: &str, token: &str, is_passed: bool) -> bool {
    let digits: usize = random::parts(token).filter(|part| is_hex_part(part)).map(str::len).sum();
    if digits < 32 || random::variety(token) < 10 {
        return false;
    }
    let start = range_in(text, token).start;
    match nearest_name(before(text, start, 3 * REACH)) {
        NameKind::Harmless => false,
        kind if shape::is_uuid(token) => kind >= NameKind::Token || is_passed,
        kind if kind >= NameKind::Login || !shape::is_object_id(token) => true,
        _ => {
            let call = line_before(text, start);
            let is_argument =
                call.contains('(') && call.trim_end_matches(is_quote).trim_end().ends_with(['(', ',']);
            is_argument && !is_about_ids(call)
        }
    }
}

/// Whether a line compares its arguments, or gives them to git.
fn is_about_ids(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ["assert", "expect", "equal", "git", "checkout"].iter().any(|word| line.contains(word))
}

/// What the last telling name on the last line of `head` says. An item of a list goes by the line that
/// opens the list.
fn nearest_name(head: &str) -> NameKind {
    let is_name = |word: &&str| word.contains(char::is_alphabetic) && !random::is_hex(word);
    let names = |line| str::rsplit(line, |c| !is_name_char(c)).filter(is_name);
    let line = head.rsplit('\n').find(|line| names(line).next().is_some()).unwrap_or(head);
    // In `createHmac("sha256", key)` and `client(app_id, key)` the name is only another argument.
    let is_argument = |name: &str| {
        let rest = &line[range_in(line, name).end..];
        let is_id = name.to_ascii_lowercase().ends_with("id") && line.contains('(') && !is_about_ids(line);
        rest.starts_with("\",") || rest.starts_with("',") || (is_id && rest.starts_with(','))
    };
    let mut kinds = names(line).filter(|name| !is_argument(name)).map(|name| Name::new(name).kind);
    kinds.find(|kind| *kind != NameKind::Ordinary).unwrap_or(NameKind::Ordinary)
}
