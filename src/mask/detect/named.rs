//! Values given to secret-like names, in any language's way of writing that.
//!
//! For each such name, [`NameInPlace::value`] tries the forms in turn: an XML element, a `name`/`value`
//! pair, a comparison, a shell default, an assignment, and last a call or a directive. It only cuts out
//! the value; `certainty` judges it. No language is parsed, because a patch or a log line is seldom
//! whole.

use super::certainty::judge;
use super::file_kind::FileKind;
use super::hit::{Certainty, Hit, Rule};
use super::name::{Name, NameKind};
use super::random;
use super::shape::{self, Shape};
use super::slices::{
    REACH, after, is_quote, is_token_char, leading, line_after, line_before, range_in, skip_blanks,
    skip_space, trailing,
};

/// Longest first, so that `=>` is not read as `=`.
const ASSIGNMENTS: [&str; 8] = ["||=", "??=", ":=", "=>", "?=", "<-", "=", ":"];
/// After these a plain word is more likely a mode or a field's name than a password.
const COMPARISONS: [&str; 7] = ["===", "!==", "==", "!=", "||", "??", "or "];
/// Calls that only change a string's type.
const CONVERSIONS: [&str; 7] =
    ["::from(", "Some(", "String(", "SecretStr(", "Secret::new(", "[]byte(", "Buffer.from("];
/// No value with no quotes is read further. The rest of a longer one is masked as a random literal.
const LONGEST_WORD: usize = 512;

pub(super) fn find(text: &str, names: &[Name], file_kind: FileKind) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut done = 0;
    for name in names.iter().filter(|name| name.kind >= NameKind::Hint) {
        let place = range_in(text, name.text);
        if place.start < done {
            continue;
        }
        let named = NameInPlace { name, head: line_before(text, place.start), file_kind };
        let Some(value) = named.value(&text[place.end..]).map(without_scheme) else { continue };
        let Some(mut certainty) = judge(name, value) else { continue };
        if file_kind == FileKind::Catalog {
            if random::is_hex(value) || Shape::of(value) != Shape::Random {
                continue;
            }
            certainty = Certainty::Likely;
        }
        done = range_in(text, value).end;
        hits.push(Hit::new(range_in(text, value), Rule::SecretAssignment, certainty));
    }
    hits
}

/// What a word with no quotes is, where it stands.
#[derive(Clone, Copy, PartialEq)]
enum BareWord {
    /// The value itself.
    Text,
    /// Most likely a variable, so it must be plainly generated to count.
    Code,
}

/// A secret-like name where it stands.
struct NameInPlace<'a> {
    name: &'a Name<'a>,
    /// Its line, up to it.
    head: &'a str,
    file_kind: FileKind,
}

impl NameInPlace<'_> {
    /// The literal that the name is given in `rest`, which follows it.
    fn value<'t>(&self, rest: &'t str) -> Option<&'t str> {
        // What follows the closing quote, if the name is itself a string.
        let closed = rest.strip_prefix('\\').unwrap_or(rest).strip_prefix(is_quote);
        let after_name = closed.unwrap_or(rest);
        if let Some(value) = self.element(after_name).or_else(|| self.pair(after_name)) {
            return Some(value);
        }
        let rest = closed.map_or(rest, |rest| rest.strip_prefix([']', ')']).unwrap_or(rest));
        let spaced = skip_blanks(rest);
        if let Some(value) = COMPARISONS.iter().find_map(|operator| spaced.strip_prefix(operator)) {
            return quoted(skip_blanks(value)).filter(|value| Shape::of(value) != Shape::Words);
        }
        if self.head.ends_with("${")
            && let Some(default) = rest.strip_prefix(':')
        {
            let default = default.strip_prefix(['-', '=']).unwrap_or(default);
            return Some(
                leading(after(default, 0, REACH), |c| !matches!(c, '}' | '\n' | '?' | '+'))
                    .trim_matches(is_quote),
            );
        }
        let Some(operator) = ASSIGNMENTS.iter().find(|operator| spaced.starts_with(**operator)) else {
            return if closed.is_some() { self.next_argument(rest) } else { self.without_operator(rest) };
        };
        let mut value = &spaced[operator.len()..];
        if *operator == ":" {
            // In `c ? "password" : "text"` and `case "password":` the name is given nothing.
            let lead = self.head.strip_suffix(is_quote).unwrap_or_default().trim_end();
            let is_choice = closed.is_some() && rest.starts_with(" :") && self.head.contains("? ");
            if is_choice || lead.ends_with("case") || value.starts_with(':') {
                return None;
            }
            value = past_type(value).unwrap_or(value);
        }
        // In `"Password: " + input` the quote ends a string, and does not start one.
        if closed.is_none() && skip_blanks(value).starts_with('"') && self.head.matches('"').count() % 2 == 1
        {
            return None;
        }
        let is_tight =
            *operator == "=" && spaced.len() == rest.len() && !value.starts_with(char::is_whitespace);
        let value = self.past_line_break(value);
        if let Some(value) = quoted(value.strip_prefix('(').unwrap_or(value)) {
            return Some(value);
        }
        if self.name.text.eq_ignore_ascii_case("authorization")
            && self.head.ends_with(is_quote)
            && closed.is_none()
        {
            return Some(leading(after(value, 0, LONGEST_WORD), |c| {
                !is_quote(c) && !matches!(c, '\\' | '\r' | '\n')
            }));
        }
        if self.file_kind == FileKind::Settings && self.head.trim().is_empty() {
            return Some(rest_of_line(value));
        }
        let is_option = self.head.ends_with([';', '?', '&']) || self.name.text.starts_with('-');
        let is_variable = self.file_kind == FileKind::Shell || !self.name.text.contains(char::is_lowercase);
        self.bare(
            value,
            if is_tight && (is_option || is_variable) { BareWord::Text } else { self.usual_bare_word() },
        )
    }

    /// `<password>x</password>` or `<string name="api_secret">x</string>`.
    fn element<'t>(&self, rest: &'t str) -> Option<&'t str> {
        let tag = &self.head[self.head.rfind('<')?..];
        let attributes = leading(after(rest, 0, REACH), |c| !matches!(c, '<' | '>' | '\n'));
        let is_named = tag == "<" || ["name=\"", "key=\""].iter().any(|opening| tag.ends_with(opening));
        if !is_named || tag.contains('>') {
            return None;
        }
        element_text(rest[attributes.len()..].strip_prefix('>')?)
    }

    /// A name that is itself the value of `name` or `key`, or a Terraform variable, takes the `value`
    /// or `default` that comes next.
    fn pair<'t>(&self, rest: &'t str) -> Option<&'t str> {
        let is_mark = |c: char| is_quote(c) || matches!(c, ' ' | ':' | '=' | '>');
        let path_start = self.head.trim_end_matches(|c: char| {
            c == '/' || (self.head.ends_with('/') && super::name::is_name_char(c))
        });
        let label = path_start.trim_end_matches(is_mark);
        let is_labelled = ["name", "Name", "key", "Key", "variable"].iter().any(|word| label.ends_with(word));
        if !is_labelled || label.len() == path_start.len() || skip_blanks(rest).starts_with(['=', ':']) {
            return None;
        }
        let block = after(rest, 0, REACH);
        let block = &block[..["}", "/>", "- ", "\n\n", "<key>"]
            .iter()
            .filter_map(|end| block.find(end))
            .min()
            .unwrap_or(block.len())];
        let (at, word) = ["value", "Value", "default", "<string"]
            .iter()
            .find_map(|word| Some((block.find(word)?, word)))?;
        let rest = skip_blanks(rest[at + word.len()..].trim_start_matches(is_quote));
        match rest.strip_prefix('>') {
            Some(content) => element_text(content),
            None => {
                let value = skip_blanks(rest.strip_prefix([':', '='])?);
                quoted(value).or_else(|| self.bare(value, self.usual_bare_word()))
            }
        }
    }

    /// `getenv("TOKEN", "x")`: as the first argument of a call, a name is given the second. In a list
    /// the next item is no value.
    fn next_argument<'t>(&self, rest: &'t str) -> Option<&'t str> {
        let call = self.head.trim_end_matches(is_quote).trim_end().strip_suffix('(').unwrap_or_default();
        let callee = trailing(call, char::is_alphanumeric).to_ascii_lowercase();
        let sets = ["env", "define", "put", "property", "default"].iter().any(|word| callee.contains(word))
            || call.ends_with("environ.get");
        let value = quoted(skip_space(skip_blanks(rest).strip_prefix(',')?))?;
        let is_value = sets || self.is_flag() || (!callee.is_empty() && is_odd(value));
        if is_value { Some(value) } else { None }
    }

    /// `setPassword("x")`, `var key string = "x"`, `--password x`, `#define KEY "x"`.
    fn without_operator<'t>(&self, rest: &'t str) -> Option<&'t str> {
        if let Some(argument) = rest.strip_prefix('(') {
            return quoted(skip_space(argument))
                .filter(|value| self.name.text.contains("setPass") || is_odd(value));
        }
        if let Some(value) = past_type(rest) {
            return quoted(skip_space(value));
        }

        let spaced = skip_blanks(rest);
        // Before a space, a plain `pass` is a verb.
        if spaced.len() == rest.len() || matches!(self.name.text, "pass" | "Pass" | "pwd") {
            return None;
        }
        let line = self.head.trim_start();
        let is_directive =
            self.is_flag() || line == "ENV " || (self.file_kind == FileKind::Settings && line.is_empty());
        match quoted(spaced) {
            Some(value) if is_directive || line == "#define " || is_odd(value) => Some(value),
            None if is_directive => self
                .bare(spaced, BareWord::Text)
                .filter(|value| !self.is_flag() || Shape::of(value) != Shape::Words),
            Some(_) | None => None,
        }
    }

    fn is_flag(&self) -> bool {
        self.name.text.starts_with("--")
    }

    fn usual_bare_word(&self) -> BareWord {
        if self.file_kind == FileKind::Settings { BareWord::Text } else { BareWord::Code }
    }

    /// A value with no quotes.
    fn bare<'t>(&self, rest: &'t str, reads_as: BareWord) -> Option<&'t str> {
        let is_text = reads_as == BareWord::Text;
        let in_query = self.head.ends_with(['?', '&']) || self.name.kind < NameKind::Secret;
        let in_list = self.head.trim_end().ends_with(';');
        let ends =
            |c: char| c.is_whitespace() || is_quote(c) || (c == '&' && in_query) || (c == ';' && in_list);
        let word = leading(after(rest, 0, LONGEST_WORD), |c| !ends(c));
        let word = word.split_once("\\n").map_or(word, |(word, _)| word);
        let value = word.trim_end_matches([',', ';', ')', '}', ']', '\\', '.']);
        let is_expression = word.ends_with([',', ')']) || value.contains(['(', '[']);
        let is_token = value.chars().all(is_token_char) && random::parts(value).any(|part| part.len() >= 12);
        let is_generated = || {
            random::is_hex(value)
                || (is_token && random::is_odder_than(value, 12))
                || (is_text && shape::is_noise(value))
        };
        if (is_text && !is_expression) || is_generated() { Some(value) } else { None }
    }

    /// The value may be on the next line: after `=`, `= (`, or YAML's `|` and `>-`.
    fn past_line_break<'t>(&self, rest: &'t str) -> &'t str {
        let rest = skip_blanks(rest);
        let opener = leading(after(rest, 0, 4), |c| matches!(c, '(' | '\\' | '|' | '>' | '-' | '\r'));
        let Some(next) = rest[opener.len()..].strip_prefix('\n') else { return rest };
        let indent = |line: &str| line.len() - skip_blanks(line).len();
        let line = line_after(next, 0).trim();
        let is_alone = !line.contains([' ', ':'])
            && (opener.starts_with(['|', '>']) || Shape::of(line) == Shape::Random);
        let is_string = line.starts_with(is_quote) && !line.contains("\":") && !line.starts_with("\"\"\"");
        if indent(next) > indent(self.head) && (is_alone || is_string) { skip_blanks(next) } else { rest }
    }
}

/// Whether a string is a secret by its looks, where nothing says that the name is given it.
fn is_odd(value: &str) -> bool {
    match Shape::of(value) {
        Shape::Random => true,
        Shape::Mixed => {
            !shape::is_common(value) && (value.contains(char::is_uppercase) || !value.contains(['_', '=']))
        }
        Shape::Words | Shape::Placeholder => false,
    }
}

/// The content of the string that `rest` starts with, also behind `b`, `@`, `\` or `String::from(`.
fn quoted(rest: &str) -> Option<&str> {
    let wrapper = leading(after(rest, 0, 48), |c| c.is_ascii_alphanumeric() || "_:.([]@#\\&".contains(c));
    let opened = rest[wrapper.len()..].strip_prefix(is_quote)?;
    let is_prefix = wrapper.len() <= 2 && wrapper.chars().all(|c| "bfruBFRUL@#\\&".contains(c));
    // Any other call's argument is as likely to say where the secret is, as in `env("TOKEN")`.
    if !is_prefix && !CONVERSIONS.iter().any(|name| wrapper.ends_with(name)) {
        return None;
    }
    let quote = &rest[wrapper.len()..=wrapper.len()];
    let opened =
        opened.strip_prefix(quote).and_then(|rest| rest.strip_prefix(quote)).map_or(opened, skip_space);
    let is_escaped = wrapper.ends_with('\\');
    let mut ends = memchr::memchr2_iter(quote.as_bytes()[0], b'\n', opened.as_bytes());
    let end = ends.find(|&end| is_escaped || !opened[..end].ends_with('\\')).unwrap_or(opened.len());
    Some(opened[..end].trim_end_matches(['\\', '\r']))
}

/// The text of an XML element whose content starts here, if nothing else is in it.
fn element_text(content: &str) -> Option<&str> {
    let content = skip_space(content).trim_start_matches("<![CDATA[");
    let value = leading(after(content, 0, LONGEST_WORD), |c| !matches!(c, '<' | '\n')).trim_end();
    let is_closed = skip_space(&content[value.len()..]).starts_with("</");
    if is_closed { Some(value.trim_end_matches("]]>")) } else { None }
}

/// What follows the `=` of a declaration with a type: `: &str =`, ` string =`, `[] =`.
fn past_type(rest: &str) -> Option<&str> {
    let written = leading(after(rest, 0, 40), |c| c.is_ascii_alphanumeric() || " _&'[]<>?|*.".contains(c));
    let is_type = written.starts_with([' ', '['])
        && written.ends_with([' ', ']'])
        && written.split_whitespace().count() <= 3;
    rest[written.len()..].strip_prefix('=').filter(|value| is_type && !value.starts_with(['=', '>']))
}

/// A setting's value: up to a comment, and without YAML's tag or anchor.
fn rest_of_line(rest: &str) -> &str {
    let line = leading(after(rest, 0, LONGEST_WORD), |c| c != '\n');
    if line.starts_with("# ") {
        return &line[..0];
    }
    let line = line.split_once(" #").map_or(line, |(value, _)| value).trim_end();
    let marked = line.split_once(' ').filter(|(mark, _)| mark.starts_with('&') || mark.starts_with("!!"));
    marked.map_or(line, |(_, value)| value.trim_matches(is_quote))
}

/// `Bearer x` gives `x`, and so does any other scheme.
fn without_scheme(value: &str) -> &str {
    let Some((scheme, token)) = value.split_once(' ') else { return value };
    let is_usual = ["bearer", "basic", "token"].iter().any(|usual| usual.eq_ignore_ascii_case(scheme));
    let is_scheme = is_usual
        || (scheme.len() >= 3
            && scheme.chars().all(char::is_alphabetic)
            && !token.contains(' ')
            && Shape::of(token) == Shape::Random);
    if is_scheme { token } else { value }
}
