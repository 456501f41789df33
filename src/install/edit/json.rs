//! Our entry in `{"hooks": {EVENT: [{"matcher": ..., "hooks": [HANDLER]}]}}`.
//!
//! An entry is known as ours by its command, so it is found after the user has moved it or added a
//! handler beside it. What had to be made to hold it goes into the ledger, and is removed with it.

use jsonc_parser::ParseOptions;
use jsonc_parser::ast::Value as Node;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::content::{BOM, Fault, spliced, utf8};
use super::json_text::{JsonText, fault, items, member, span};

/// What the agent hooks of `--ahead` run.
pub const NEWS_COMMAND: &str = "gainsay ahead news";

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

#[derive(Debug, Clone)]
pub struct HookEntry {
    pub event: &'static str,
    pub matcher: &'static str,
    pub handler: Value,
    /// Why the agent would not load this file, though it is JSON with comments.
    pub check: fn(&str, &Value) -> Result<(), Fault>,
}

/// What had to be made to hold the entry.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct MadeContainers {
    /// How many of the event's list, the `hooks` object and the root, in that order.
    containers: usize,
    /// A line break before the closing bracket of a container that was empty.
    closing_line: bool,
}

impl MadeContainers {
    pub const ALL: Self = Self { containers: 3, closing_line: false };
}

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
pub fn check(content: &[u8], entry: &HookEntry) -> Result<(), Fault> {
    is_current(content, entry).map(drop)
}

pub fn is_current(content: &[u8], entry: &HookEntry) -> Result<bool, Fault> {
    Ok(add(utf8(content)?, entry)?.0.as_bytes() == content)
}

/// The text with the entry in it, and what was made for it unless it was there already.
pub fn add(whole: &str, entry: &HookEntry) -> Result<(String, Option<MadeContainers>), Fault> {
    let (bom, text) = split_bom(whole);
    (entry.check)(whole, &parse(text)?)?;
    let document = JsonText::parse(text, &JSON_WITH_COMMENTS)?;
    let path = document.path(entry.event)?;
    let group = json!({"matcher": entry.matcher, "hooks": [entry.handler]});
    if let Some(found) = find_ours(&path) {
        // In place: Codex trusts an entry by its position.
        let (range, ours) = match &found.among_others {
            Some(shared) => (span(shared.own), &entry.handler),
            None => (span(found.group), &group),
        };
        if parse(&text[range.clone()])? == *ours {
            return Ok((whole.into(), None));
        }
        let fresh = document.render(ours, document.own_indent(range.start));
        return Ok((bom.to_owned() + &spliced(text, range, &fresh), None));
    }
    let events = json!({entry.event: [group]});
    let (changed, closing_line) = match path[..] {
        [] => (document.render(&json!({"hooks": events}), Some("")) + document.line_end + text, false),
        [root] => document.append(root, Some("hooks"), &events),
        [_, hooks] => document.append(hooks, Some(entry.event), &events[entry.event]),
        [.., list] => document.append(list, None, &group),
    };
    Ok((bom.to_owned() + &changed, Some(MadeContainers { containers: 3 - path.len(), closing_line })))
}

pub fn remove(content: &[u8], event: &str, made: MadeContainers) -> Result<Vec<u8>, Fault> {
    if memchr::memmem::find(content, b"gainsay").is_none() {
        return Ok(content.into());
    }
    let (bom, text) = split_bom(utf8(content)?);
    // Lenient, so that a slip made since does not keep our entry in.
    let document = JsonText::parse(text, &ParseOptions::default())?;
    let path = document.path(event)?;
    let changed = match find_ours(&path) {
        None => return Ok(content.into()),
        Some(OurEntry { among_others: Some(SharedGroup { handlers, own }), .. }) => {
            document.cut(handlers, own, false)
        }
        Some(OurEntry { group, among_others: None }) => {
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

struct OurEntry<'n, 't> {
    group: &'n Node<'t>,
    among_others: Option<SharedGroup<'n, 't>>,
}

/// A group to which someone has added handlers of their own.
struct SharedGroup<'n, 't> {
    handlers: &'n Node<'t>,
    own: &'n Node<'t>,
}

fn find_ours<'n, 't>(path: &[&'n Node<'t>]) -> Option<OurEntry<'n, 't>> {
    path.get(2)?.as_array()?.elements.iter().find_map(|group| {
        let list = member(group.as_object()?, "hooks")?;
        let handlers = &list.as_array()?.elements;
        let own = handlers.iter().find(|handler| {
            let command = handler.as_object().and_then(|handler| handler.get_string("command"));
            command.is_some_and(|command| is_ours(&command.value))
        })?;
        let among_others = if handlers.len() > 1 { Some(SharedGroup { handlers: list, own }) } else { None };
        Some(OurEntry { group, among_others })
    })
}

fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 })
}
