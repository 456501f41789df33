//! Adds an item to a JSON text, or cuts one out, and leaves every other byte as it is.
//!
//! The parser gives positions, and new text copies the indentation and line ending of its neighbours.
//! jsonc-parser can edit a document itself, but it lays out again each container that it touches: `{ }`
//! becomes `{}`, and a file on one line gets several. Uninstall could then not give the file back.

use std::ops::Range;

use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;

use super::content::{Fault, line_end, line_start, spliced};

pub struct JsonText<'t> {
    text: &'t str,
    root: Option<Node<'t>>,
    tokens: Vec<TokenAndRange<'t>>,
    pub line_end: &'static str,
}

impl<'t> JsonText<'t> {
    pub fn parse(text: &'t str, options: &ParseOptions) -> Result<Self, Fault> {
        let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
        let parsed = jsonc_parser::parse_to_ast(text, &collect, options).map_err(fault)?;
        let tokens = parsed.tokens.unwrap_or_default();
        Ok(Self { text, root: parsed.value, tokens, line_end: line_end(text.as_bytes()) })
    }

    /// The root, the `hooks` object and the event's list, as far as they exist.
    pub fn path(&self, event: &str) -> Result<Vec<&Node<'t>>, Fault> {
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
    pub fn own_indent(&self, at: usize) -> Option<&'t str> {
        Some(self.indent(at)).filter(|indent| self.text[..at - indent.len()].ends_with('\n'))
    }

    /// One level of indentation. A file that is all on one line has none.
    fn unit(&self) -> Option<&'t str> {
        let first = self.root.as_ref().and_then(|root| items(root).into_iter().next());
        first.map_or(Some("  "), |first| self.own_indent(first.start))
    }

    /// On lines indented from `indent`, or on one line without it.
    pub fn render(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent else { return value.to_string() };
        let pretty = format!("{value:#}");
        let lines = pretty.lines().map(|line| {
            let bare = line.trim_start();
            self.unit().unwrap_or("  ").repeat((line.len() - bare.len()) / 2) + bare
        });
        lines.collect::<Vec<_>>().join(&format!("{}{indent}", self.line_end))
    }

    /// The text with one more item in `container`, and whether a closing line was added.
    pub fn append(&self, container: &Node, key: Option<&str>, value: &Value) -> (String, bool) {
        let outer = self.indent(container.start());
        let (at, comma, indent) = match items(container).last() {
            Some(last) => (last.end, ",", self.own_indent(last.start).map(String::from)),
            None => (container.start() + 1, "", self.unit().map(|unit| format!("{outer}{unit}"))),
        };
        let indent = indent.as_deref();
        let new_line = |indent: &str| format!("{}{indent}", self.line_end);
        let closing_line = comma.is_empty() && indent.is_some() && !self.text[span(container)].contains('\n');
        let mut inserted = comma.to_owned();
        if let Some(indent) = indent {
            inserted += &new_line(indent);
        }
        if let Some(key) = key {
            inserted += &format!("\"{key}\":");
            if indent.is_some() {
                inserted.push(' ');
            }
        }
        inserted += &self.render(value, indent);
        if closing_line {
            inserted += &new_line(outer);
        }
        (spliced(self.text, at..at, &inserted), closing_line)
    }

    /// The text without the item of `container` that holds `inner`. Comments around it stay.
    pub fn cut(&self, container: &Node, inner: &Node, closing_line: bool) -> String {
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
pub fn member<'n, 't>(object: &'n Object<'t>, name: &str) -> Option<&'n Node<'t>> {
    object.properties.iter().rfind(|member| member.name.as_str() == name).map(|member| &member.value)
}

pub fn items(container: &Node) -> Vec<Range<usize>> {
    match container {
        Node::Object(object) => object.properties.iter().map(span).collect(),
        Node::Array(list) => list.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}

pub fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

pub fn fault(error: jsonc_parser::errors::ParseError) -> Fault {
    format!("it is not valid JSON at line {}, column {}", error.line_display(), error.column_display())
}
