//! Values given to secret-like names, in any language's way of writing that.

use super::name::{Kind, Name, STEMS};
use super::shape::{self, Shape};
use super::verdict::judge;
use super::{
    Hit, REACH, Syntax, after, before, is_quote, is_token_char, leading, nearby, range_in, skip_blanks,
    skip_space,
};

const RULE: &str = "secret-assignment";
const LONGEST_NAME: usize = 64;
/// Longest first, so that `=>` is not read as `=`.
const OPERATORS: [&str; 16] =
    ["===", "!==", "||=", "??=", ":=", "=>", "==", "!=", "?=", "<-", "||", "??", "or ", ":-", "=", ":"];
/// Calls that only change a string's type.
const CONVERSIONS: [&str; 7] =
    ["::from(", "Some(", "String(", "SecretStr(", "Secret::new(", "[]byte(", "Buffer.from("];
const SCHEMES: [&str; 7] = ["bearer ", "basic ", "token ", "bot ", "apikey ", "key ", "ssws "];

pub(super) fn find(text: &str, lower: &str, syntax: Syntax) -> Vec<Hit> {
    let stems = STEMS.iter().flat_map(|stem| memchr::memmem::find_iter(lower.as_bytes(), stem.as_bytes()));
    let mut starts: Vec<_> = stems.collect();
    starts.sort_unstable();
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let (mut hits, mut done, mut near_until) = (Vec::new(), 0, 0);
    for at in starts {
        if at < done {
            continue;
        }
        let head = before(text, at, LONGEST_NAME);
        let start = at - (head.len() - head.trim_end_matches(is_name_char).len());
        done = at + leading(after(text, at, LONGEST_NAME), is_name_char).len();
        let (head, rest) = (before(text, start, REACH), &text[done..]);
        let site = Site { name: Name::after(head, &text[start..done]), head, syntax };
        if site.name.kind == Kind::Ordinary {
            continue;
        }
        let hit = |value: &str, sure| Hit::new(range_in(text, value), RULE, sure);
        let assigned = site.value(rest).map(without_scheme);
        if let Some((value, sure)) = assigned.and_then(|value| Some((value, judge(&site.name, value)?))) {
            let value = whole(text, value);
            hits.push(hit(value, sure));
            hits.extend(nearby::continuations(rest, value).map(|part| hit(part, false)));
            done = hits.last().map_or(done, |last| last.range.end);
        } else if (site.name.kind > Kind::Hint || site.name.text.ends_with("Cookie")) && at >= near_until {
            let first = nearby::value(rest).map(|value| whole(text, value));
            let all = first
                .into_iter()
                .flat_map(|first| [first].into_iter().chain(nearby::continuations(rest, first)));
            hits.extend(all.map(|value| hit(value, false)));
            // A line of many names must not read one long token once for each.
            near_until = first.map_or(0, |first| range_in(text, first).end);
        }
    }
    hits
}

/// A value with no quotes is judged by its start. This gives all of it.
fn whole<'t>(text: &'t str, value: &'t str) -> &'t str {
    let range = range_in(text, value);
    let is_cut = value.len() > REACH - 16;
    let more = leading(&text[range.end..], |c| is_cut && !c.is_whitespace() && !is_quote(c) && c != '<');
    &text[range.start..range.end + more.len()]
}

/// A secret-like name where it stands.
struct Site<'a> {
    name: Name<'a>,
    /// The text just before it.
    head: &'a str,
    syntax: Syntax,
}

impl Site<'_> {
    /// The literal that the name is given in `rest`, which follows it.
    fn value<'t>(&self, rest: &'t str) -> Option<&'t str> {
        let closed = rest.strip_prefix('\\').unwrap_or(rest).strip_prefix(is_quote);
        let is_in_string = closed.is_none() && self.line_head().matches('"').count() % 2 == 1;
        if let Some(value) = paired_value(closed.unwrap_or(rest), self.head) {
            return quoted(value).or_else(|| self.bare(value, true));
        }
        if self.head.ends_with('<') {
            let content =
                after(rest, 0, REACH).split_once('>')?.1.trim_start().trim_start_matches("<![CDATA[");
            let content = &rest[range_in(rest, content).start..];
            let value = leading(content, |c| !matches!(c, '<' | ']' | '\n'));
            let is_closed =
                after(content, value.len(), REACH).trim_start().trim_start_matches("]]>").starts_with("</");
            return is_closed.then_some(value.trim_end());
        }
        let rest = closed.map_or(rest, |rest| rest.strip_prefix([']', ')']).unwrap_or(rest));
        let spaced = skip_blanks(rest);
        let Some(operator) = OPERATORS.iter().find(|operator| spaced.starts_with(**operator)) else {
            return self.value_without_operator(rest, closed.is_some() && self.head.ends_with(is_quote));
        };
        let mut value = &spaced[operator.len()..];
        // In `c ? "password" : "text"` and `case "password":` the name is given nothing.
        let is_choice = self
            .head
            .strip_suffix(is_quote)
            .map(str::trim_end)
            .is_some_and(|head| head.ends_with('?') || head.ends_with("case"));
        if *operator == ":" && (is_choice || value.starts_with(':')) {
            return None;
        }
        if *operator == ":" {
            value = past_type(value).unwrap_or(value);
        }
        let is_tight = spaced.len() == rest.len() && !value.starts_with(char::is_whitespace);
        // In `"Password: " + input` the quote ends a string, and does not start one.
        if is_in_string && skip_blanks(value).starts_with('"') {
            return None;
        }
        let is_fallback = !matches!(*operator, "=" | ":" | ":=" | "=>" | "?=" | ":-");
        if let Some(value) = quoted(self.past_line_break(value)) {
            return (!is_fallback || Shape::of(value) != Shape::Words).then_some(value);
        }
        let in_list = self.head.ends_with([';', '?', '&']) || self.name.text.starts_with('-');
        let is_constant = !self.name.text.contains(char::is_lowercase);
        let is_text = match *operator {
            "=" if is_tight => self.syntax != Syntax::Other || in_list || is_constant,
            ":-" => true,
            _ => self.syntax == Syntax::Settings,
        };
        let value = self.past_line_break(value);
        if self.syntax == Syntax::Settings && self.line_head().trim().is_empty() {
            return Some(rest_of_line(value));
        }
        // `pw = width2` is how programs are written.
        let is_variable = |value: &str| {
            *operator == "=" && !is_tight && Shape::of(value) == Shape::Mixed && shape::is_common(value)
        };
        self.bare(value, is_text).filter(|value| is_text || !is_variable(value)).filter(|_| !is_fallback)
    }

    /// `setPassword("x")`, `getenv("TOKEN", "x")`, `var key string = "x"`, `--password x`, `#define KEY "x"`.
    fn value_without_operator<'t>(&self, rest: &'t str, is_quoted: bool) -> Option<&'t str> {
        let spaced = skip_blanks(rest);
        let is_odd = |value: &&str| Shape::of(value) != Shape::Words;
        if let Some(argument) = spaced.strip_prefix(if is_quoted { ',' } else { '(' }) {
            let value = quoted(skip_space(argument))?;
            let is_default = is_quoted && self.head.to_ascii_lowercase().rsplit('\n').next()?.contains("env");
            // In a list of names, the next one is no value.
            let is_next_name = Shape::of(value) == Shape::Mixed
                && !value.contains(char::is_uppercase)
                && (shape::is_common(value) || value.contains(['_', '=']));
            return (is_default || (is_odd(&value) && !is_next_name)).then_some(value);
        }
        if let Some(value) = past_type(rest).and_then(|value| quoted(skip_space(value))) {
            return (!is_quoted).then_some(value);
        }
        // Before a space, a plain `pass` is a verb.
        if spaced.len() == rest.len() || is_quoted || matches!(self.name.text, "pass" | "Pass" | "pwd") {
            return None;
        }
        let line = self.line_head().trim_start();
        let is_directive = line == "ENV " || (self.syntax == Syntax::Settings && line.is_empty());
        let is_flag = self.name.text.starts_with("--");
        let spaced = spaced.strip_prefix("is ").unwrap_or(spaced);
        match quoted(spaced) {
            Some(value) => {
                Some(value).filter(|value| is_directive || is_flag || line == "#define " || is_odd(value))
            }
            None if line == "#define " => None,
            None => self.bare(spaced, is_directive || is_flag).filter(|value| {
                // Anything may follow a word in a sentence, a commit's id for one.
                let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit());
                is_directive || (is_odd(value) && (is_flag || (self.name.kind == Kind::Password && !is_hex)))
            }),
        }
    }

    /// A value with no quotes. Unless the place `is_text`, it may well be code.
    fn bare<'t>(&self, rest: &'t str, is_text: bool) -> Option<&'t str> {
        let in_query = self.head.ends_with(['?', '&']) || self.name.kind < Kind::Secret;
        let in_list = self.head.ends_with(';') || self.head.ends_with("; ");
        let ends =
            |c: char| c.is_whitespace() || is_quote(c) || (c == '&' && in_query) || (c == ';' && in_list);
        let word = leading(after(rest, 0, REACH), |c| !ends(c));
        let word = word.split_once("\\n").filter(|_| !is_text).map_or(word, |(word, _)| word);
        let value = word.trim_end_matches([',', ';', ')', '}', ']', '\\', '.']);
        let callee = leading(value, |c| c.is_ascii_alphanumeric() || "_.:$@&*!?->".contains(c));
        let is_call = value[callee.len()..].starts_with(['(', '[', '<', '{']) && !shape::is_random(callee);
        let is_argument = word.ends_with([',', ')']);
        if is_text && !is_argument && (!is_call || (callee.len() < 6 && shape::is_random(value))) {
            return Some(value);
        }
        let is_last = value.len() == word.trim_end_matches('.').len()
            && skip_blanks(after(rest, word.len(), 16))
                .lines()
                .next()
                .is_none_or(|tail| tail.is_empty() || tail.starts_with('#'));
        // Whatever is left could be an expression, so it must not read as one.
        let stem = value.trim_end_matches('=');
        let is_token =
            value.chars().all(is_token_char) && !stem.contains('=') && !value.starts_with(['-', '.']);
        let longest_part = shape::longest_part(value);
        let is_literal = match Shape::of(value) {
            Shape::Random if is_token => {
                value.contains(char::is_numeric) && longest_part >= 10 || longest_part >= 12
            }
            Shape::Random => {
                is_last
                    && !is_call
                    && (value.contains(char::is_numeric)
                        || value.len() >= 12 && !value.contains(['.', '[', '(']))
                    && !value.contains("->")
                    && !value.contains("::")
            }
            Shape::Mixed => {
                let is_path = value.len() > LONGEST_NAME
                    || value.contains(['.', ':', '>', '_', '[', '(', '<', '|', ',']);
                let is_own_name = || Name::new(value).kind > Kind::Ordinary && shape::is_common(value);
                self.name.kind == Kind::Password
                    && is_last
                    && value.len() >= 7
                    && !is_path
                    && !is_own_name()
                    && !value.ends_with("Array")
            }
            Shape::Words | Shape::Placeholder => false,
        };
        is_literal.then_some(value)
    }

    /// The value may be on the next line: after `=`, `= (`, or YAML's `|` and `>-`.
    fn past_line_break<'t>(&self, rest: &'t str) -> &'t str {
        let rest = skip_blanks(rest);
        let opener = leading(after(rest, 0, 4), |c| matches!(c, '(' | '\\' | '|' | '>' | '-' | '\r'));
        let Some(next) = rest[opener.len()..].strip_prefix('\n') else { return rest };
        let indent = |line: &str| line.len() - skip_blanks(line).len();
        let line = leading(after(next, 0, REACH), |c| c != '\n').trim();
        let is_alone =
            !line.contains([' ', ':']) && (opener.starts_with(['|', '>']) || shape::is_random(line));
        let is_string = line.starts_with(is_quote) && !line.contains("\":") && !line.starts_with("\"\"\"");
        if indent(next) > indent(self.line_head()) && (is_alone || is_string) {
            skip_blanks(next)
        } else {
            rest
        }
    }

    fn line_head(&self) -> &str {
        self.head.rsplit('\n').next().unwrap_or_default()
    }
}

/// The content of the string that `rest` starts with, also behind `b`, `@`, `\` or `String::from(`.
fn quoted(rest: &str) -> Option<&str> {
    let wrapper = leading(after(rest, 0, 48), |c| c.is_ascii_alphanumeric() || "_:.([]@#\\ &".contains(c));
    let opened = rest[wrapper.len()..].strip_prefix(is_quote)?;
    let is_prefix = wrapper.len() <= 2 && !wrapper.contains([' ', '[', '.']);
    let quote = &rest[wrapper.len()..=wrapper.len()];
    let opened =
        opened.strip_prefix(quote).and_then(|rest| rest.strip_prefix(quote)).map_or(opened, skip_space);
    let is_escaped = wrapper.ends_with('\\');
    let mut ends = memchr::memchr2_iter(quote.as_bytes()[0], b'\n', opened.as_bytes());
    let end = ends.find(|&end| is_escaped || !opened[..end].ends_with('\\')).unwrap_or(opened.len());
    let value = opened[..end].trim_end_matches(['\\', '\r']);
    // An argument is as likely to say where the secret is, as in `env("TOKEN")`.
    let is_wrapped = || wrapper.ends_with('(') && value.len() >= 16 && Shape::of(value) == Shape::Random;
    (is_prefix || CONVERSIONS.iter().any(|name| wrapper.ends_with(name)) || is_wrapped()).then_some(value)
}

/// What follows the `=` of a declaration with a type: `: &str =`, ` string =`, `[] =`.
fn past_type(rest: &str) -> Option<&str> {
    let written = leading(after(rest, 0, 40), |c| c.is_ascii_alphanumeric() || " _&'[]<>?|*.".contains(c));
    let is_type = written.starts_with([' ', '['])
        && written.ends_with([' ', ']'])
        && written.split_whitespace().count() <= 3;
    rest[written.len()..].strip_prefix('=').filter(|value| is_type && !value.starts_with(['=', '>']))
}

/// The value of a pair such as `name: TOKEN` and `value: x`, or `<add key="Token" value="x"/>`,
/// or the default of a Terraform variable.
fn paired_value<'t>(rest: &'t str, head: &str) -> Option<&'t str> {
    if head.ends_with("variable \"") {
        let block = after(rest, 0, REACH * 2).split("\n}").next()?;
        let default = &rest[range_in(rest, block.split_once("default ")?.1).start..];
        return skip_blanks(default).strip_prefix('=').map(skip_blanks);
    }
    let is_mark = |c: char| c.is_whitespace() || is_quote(c) || matches!(c, ':' | '=' | ',');
    let gap = leading(after(rest, 0, REACH), is_mark);
    let word = rest.get(gap.len()..gap.len() + 5).filter(|word| word.eq_ignore_ascii_case("value"))?;
    let label = head.trim_end_matches(is_mark).to_ascii_lowercase();
    let operator = skip_blanks(rest[gap.len() + word.len()..].trim_start_matches(is_quote));
    operator
        .strip_prefix([':', '='])
        .filter(|_| label.ends_with("name") || label.ends_with("key"))
        .map(skip_blanks)
}

/// A setting's value: up to a comment, and without YAML's tag or anchor.
fn rest_of_line(rest: &str) -> &str {
    let line = leading(after(rest, 0, REACH), |c| c != '\n');
    let line = line.split(" #").next().filter(|_| !line.starts_with("# ")).unwrap_or(&line[..0]).trim_end();
    let marked = line.split_once(' ').filter(|(mark, _)| mark.starts_with('&') || mark.starts_with("!!"));
    marked.map_or(line, |(_, value)| value.trim_matches(is_quote))
}

/// `Bearer x` gives `x`.
fn without_scheme(value: &str) -> &str {
    let starts =
        |scheme: &&&str| value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    SCHEMES.iter().find(starts).map_or(value, |scheme| &value[scheme.len()..])
}
