//! Our entry in `{"hooks": {EVENT: [{"matcher": ..., "hooks": [HANDLER]}]}}`, spliced into the text
//! so that every other byte stays.

use std::ops::Range;

use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{BOM, Fault, line_end, line_start, spliced, utf8};
use crate::install::ahead::NEWS_COMMAND;

#[derive(Debug, Clone)]
pub struct Entry {
    pub event: &'static str,
    pub matcher: &'static str,
    pub handler: Value,
    /// Why the agent would not load this file, though it is JSON with comments.
    pub check: fn(&str, &Value) -> Result<(), Fault>,
}

/// What had to be made to hold the entry.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Made {
    /// How many of the event's list, the `hooks` object and the root, in that order.
    containers: usize,
    /// A line break before the closing bracket of a container that was empty.
    closing_line: bool,
}

impl Made {
    pub const ALL: Self = Self { containers: 3, closing_line: false };
}

const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The value in a settings file; null if it is blank.
pub fn parse(text: &str) -> Result<Value, Fault> {
    jsonc_parser::parse_to_serde_value(split_bom(text).1, &JSON_WITH_COMMENTS).map_err(fault)
}

/// Whether a hook's command is one that some release of install wrote.
pub fn is_ours(command: &str) -> bool {
    command.contains("command -v gainsay")
        && (command.contains("gainsay gate --hook agent") || command.contains(NEWS_COMMAND))
}

/// Whether the agent would load this file with the entry in it.
pub fn check(content: &[u8], entry: &Entry) -> Result<(), Fault> {
    is_current(content, entry).map(drop)
}

pub fn is_current(content: &[u8], entry: &Entry) -> Result<bool, Fault> {
    Ok(add(utf8(content)?, entry)?.0.as_bytes() == content)
}

/// The text with the entry in it, and what was made for it unless it was there already.
pub fn add(whole: &str, entry: &Entry) -> Result<(String, Option<Made>), Fault> {
    let (bom, text) = split_bom(whole);
    (entry.check)(whole, &parse(text)?)?;
    let document = Document::parse(text, &JSON_WITH_COMMENTS)?;
    let path = document.path(entry.event)?;
    let group = json!({"matcher": entry.matcher, "hooks": [entry.handler]});
    if let Some((found, handler)) = find_ours(&path) {
        // In place: Codex trusts an entry by its position.
        let (range, wanted) = handler.map_or((span(found), &group), |(_, own)| (span(own), &entry.handler));
        let is_current = parse(&text[range.clone()])? == *wanted;
        let fresh = document.render(wanted, document.own_indent(range.start));
        return Ok((
            if is_current { whole.into() } else { bom.to_owned() + &spliced(text, range, &fresh) },
            None,
        ));
    }
    let events = json!({entry.event: [group]});
    let (changed, closing_line) = match path[..] {
        [] => (document.render(&json!({"hooks": events}), Some("")) + document.line_end + text, false),
        [root] => document.append(root, Some("hooks"), &events),
        [_, hooks] => document.append(hooks, Some(entry.event), &events[entry.event]),
        [.., list] => document.append(list, None, &group),
    };
    Ok((bom.to_owned() + &changed, Some(Made { containers: 3 - path.len(), closing_line })))
}

pub fn remove(content: &[u8], event: &str, made: Made) -> Result<Vec<u8>, Fault> {
    if memchr::memmem::find(content, b"gainsay").is_none() {
        return Ok(content.into());
    }
    let (bom, text) = split_bom(utf8(content)?);
    // Lenient, so that a slip made since does not keep our entry in.
    let document = Document::parse(text, &ParseOptions::default())?;
    let path = document.path(event)?;
    let changed = match find_ours(&path) {
        None => return Ok(content.into()),
        Some((_, Some((handlers, own)))) => document.cut(handlers, own, false),
        Some((group, None)) => {
            // A container of our making goes too, unless others have put something in it.
            let only_ours = path.iter().rev().take(made.containers).take_while(|node| items(node).len() == 1);
            let emptied = only_ours.count();
            match path.len() - emptied {
                0 => {
                    let root = span(path[0]);
                    let rest = &text[root.end..];
                    [&text[..root.start], rest.strip_prefix(document.line_end).unwrap_or(rest)].concat()
                }
                kept => {
                    let closing_line = made.closing_line && emptied == made.containers;
                    document.cut(path[kept - 1], path.get(kept).unwrap_or(&group), closing_line)
                }
            }
        }
    };
    // Someone may have copied the entry.
    remove((bom.to_owned() + &changed).as_bytes(), event, made)
}

type Handler<'n, 't> = (&'n Node<'t>, &'n Node<'t>);

/// Our group; and if it holds other handlers too, their list and our own.
fn find_ours<'n, 't>(path: &[&'n Node<'t>]) -> Option<(&'n Node<'t>, Option<Handler<'n, 't>>)> {
    path.get(2)?.as_array()?.elements.iter().find_map(|group| {
        let list = member(group.as_object()?, "hooks")?;
        let handlers = &list.as_array()?.elements;
        let own = handlers.iter().find(|handler| {
            let command = handler.as_object().and_then(|handler| handler.get_string("command"));
            command.is_some_and(|command| is_ours(&command.value))
        })?;
        Some((group, (handlers.len() > 1).then_some((list, own))))
    })
}

struct Document<'t> {
    text: &'t str,
    root: Option<Node<'t>>,
    tokens: Vec<TokenAndRange<'t>>,
    line_end: &'static str,
}

impl<'t> Document<'t> {
    fn parse(text: &'t str, options: &ParseOptions) -> Result<Self, Fault> {
        let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
        let parsed = jsonc_parser::parse_to_ast(text, &collect, options).map_err(fault)?;
        let tokens = parsed.tokens.unwrap_or_default();
        Ok(Self { text, root: parsed.value, tokens, line_end: line_end(text.as_bytes()) })
    }

    /// The root, the `hooks` object and the event's list, as far as they exist.
    fn path(&self, event: &str) -> Result<Vec<&Node<'t>>, Fault> {
        let Some(root) = &self.root else { return Ok(Vec::new()) };
        let Some(hooks) = member(root.as_object().ok_or("it does not hold a JSON object")?, "hooks") else {
            return Ok(vec![root]);
        };
        match member(hooks.as_object().ok_or("`hooks` is not an object")?, event) {
            None => Ok(vec![root, hooks]),
            Some(list @ Node::Array(_)) => Ok(vec![root, hooks, list]),
            Some(_) => Err(format!("`hooks.{event}` is not a list")),
        }
    }

    /// The indentation of the line that holds `at`.
    fn indent(&self, at: usize) -> &'t str {
        let line = &self.text[line_start(self.text.as_bytes(), at)..at];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The indentation of what starts at `at`, if it starts a line.
    fn own_indent(&self, at: usize) -> Option<&'t str> {
        Some(self.indent(at)).filter(|indent| self.text[..at - indent.len()].ends_with('\n'))
    }

    /// One level of indentation. A file that is all on one line has none.
    fn unit(&self) -> Option<&'t str> {
        let first = self.root.as_ref().and_then(|root| items(root).into_iter().next());
        first.map_or(Some("  "), |first| self.own_indent(first.start))
    }

    /// On lines indented from `indent`, or on one line without it.
    fn render(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent else { return value.to_string() };
        let pretty = format!("{value:#}");
        let lines = pretty.lines().map(|line| {
            let bare = line.trim_start();
            self.unit().unwrap_or("  ").repeat((line.len() - bare.len()) / 2) + bare
        });
        lines.collect::<Vec<_>>().join(&format!("{}{indent}", self.line_end))
    }

    /// The text with one more item in `container`, and whether a closing line was added.
    fn append(&self, container: &Node, key: Option<&str>, value: &Value) -> (String, bool) {
        let outer = self.indent(container.start());
        let (at, comma, indent) = match items(container).last() {
            Some(last) => (last.end, ",", self.own_indent(last.start).map(String::from)),
            None => (container.start() + 1, "", self.unit().map(|unit| format!("{outer}{unit}"))),
        };
        let indent = indent.as_deref();
        let new_line = |indent: &str| format!("{}{indent}", self.line_end);
        let closing_line = comma.is_empty() && indent.is_some() && !self.text[span(container)].contains('\n');
        let inserted = [
            comma.into(),
            indent.map(new_line).unwrap_or_default(),
            key.map(|key| format!("\"{key}\":{}", indent.map_or("", |_| " "))).unwrap_or_default(),
            self.render(value, indent),
            if closing_line { new_line(outer) } else { String::new() },
        ];
        (spliced(self.text, at..at, &inserted.concat()), closing_line)
    }

    /// The text without the item of `container` that holds `inner`. Comments around it stay.
    fn cut(&self, container: &Node, inner: &Node, closing_line: bool) -> String {
        let siblings = items(container);
        let mut item = siblings.iter().find(|item| item.end >= inner.end()).expect("it is inside").clone();
        let is_comma = |token: &&TokenAndRange| token.token == Token::Comma;
        let before =
            self.tokens.iter().rfind(|token| token.range.end <= item.start).expect("a bracket is before");
        let after = self.tokens.iter().find(|token| token.range.start >= item.end);
        // After a comment, the line break must stay: it ends the comment.
        if self.text[before.range.end..item.start].trim().is_empty() {
            item.start = before.range.end;
        }
        let closing = format!("{}{}", self.line_end, self.indent(container.start()));
        if closing_line && siblings.len() == 1 && self.text[item.end..].starts_with(&closing) {
            item.end += closing.len();
        }
        match (Some(before).filter(is_comma), after.filter(is_comma)) {
            (Some(comma), _) => spliced(&spliced(self.text, item, ""), span(comma), ""),
            (None, Some(comma)) => spliced(&spliced(self.text, span(comma), ""), item, ""),
            (None, None) => spliced(self.text, item, ""),
        }
    }
}

/// Of two members with one name, the agents read the last.
fn member<'n, 't>(object: &'n Object<'t>, name: &str) -> Option<&'n Node<'t>> {
    object.properties.iter().rfind(|member| member.name.as_str() == name).map(|member| &member.value)
}

fn items(container: &Node) -> Vec<Range<usize>> {
    match container {
        Node::Object(object) => object.properties.iter().map(span).collect(),
        Node::Array(list) => list.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 })
}

fn fault(error: jsonc_parser::errors::ParseError) -> Fault {
    format!("it is not valid JSON at line {}, column {}", error.line_display(), error.column_display())
}
