//! The tools as a model sees them, and the reading of what it sends.
//!
//! Every wasted request costs a round trip to the model. So what can be understood is accepted, such
//! as a number in quotes or a `null`, and what cannot gets an answer that says what would work.

use serde_json::{Map, Value, json};

use super::answer::{LookUp, LookUpTool};
use crate::change::Version;
use crate::error::{Error, Result};
use crate::mask::Masked;
use crate::reviewer::tools::ToolDefinition;
use crate::text;

/// Paths and patterns come back in answers and in the report, so they are kept short.
const MAX_TEXT_BYTES: usize = 600;
const MAX_CONTEXT_LINES: usize = 20;

pub enum Arguments {
    Read(ReadRequest),
    Search(SearchRequest),
    List(ListRequest),
}

pub struct ReadRequest {
    pub path: String,
    pub start: Option<usize>,
    pub end: Option<usize>,
    pub side: Version,
}

pub struct SearchRequest {
    pub pattern: String,
    pub is_literal: bool,
    /// Empty for the whole tree.
    pub path: String,
    pub context: usize,
    pub side: Version,
}

pub struct ListRequest {
    /// Empty for the root.
    pub path: String,
    pub side: Version,
}

pub fn definitions() -> Vec<ToolDefinition> {
    let field = |kind: &str, description: &str| json!({"type": kind, "description": description});
    let side = json!({
        "type": "string",
        "enum": ["new", "old"],
        "description": "`new` (the default) is the repository with the change, `old` is before it.",
    });
    vec![
        ToolDefinition {
            name: "read",
            description: "Read a file of the repository under review, changed or not, with line numbers. One \
                          answer holds about 700 lines; in a longer file, search first and read a range.",
            parameters: json!({
                "type": "object",
                "properties": {
                    "path": field("string", "From the repository's root, such as `src/main.py`."),
                    "start": field("integer", "The first line to show, counted from 1."),
                    "end": field("integer", "The last line to show."),
                    "side": side,
                },
                "required": ["path"],
            }),
        },
        ToolDefinition {
            name: "search",
            description: "Find the lines of the repository under review that match a regular expression, each \
                          under the definition that holds it. Code near the change comes first, tests and \
                          vendored files last. Ask for several names at once with `a|b`, and use `context` to \
                          see a short function or a call without another request.",
            parameters: json!({
                "type": "object",
                "properties": {
                    "pattern": field("string", "Matched within one line, as by ripgrep. `(?i)` ignores case."),
                    "literal": field("boolean", "Take the pattern as plain text."),
                    "path": field("string", "Only this file, folder or glob, such as `src` or `*.{yml,toml}`."),
                    "context": field("integer", "Lines to show before and after each match, up to 20."),
                    "side": side,
                },
                "required": ["pattern"],
            }),
        },
        ToolDefinition {
            name: "list",
            description: "List files of the repository under review: those in a folder, as deep as fits, or \
                          those that match a glob.",
            parameters: json!({
                "type": "object",
                "properties": {
                    "path": field("string", "A folder, or a glob such as `*docker*`. The root if left out."),
                    "side": side,
                },
            }),
        },
    ]
}

impl Arguments {
    pub fn parse(tool: &str, arguments: &Value) -> Result<Self> {
        let given = Given::checked(tool, arguments)?;
        let side = given.side()?;
        let path = relative(&given.text("path")?);
        Ok(match tool {
            "read" => Self::Read(ReadRequest {
                path,
                start: given.number("start")?,
                end: given.number("end")?,
                side,
            }),
            "search" => Self::Search(SearchRequest {
                pattern: given.text("pattern")?,
                is_literal: given.flag("literal")?,
                path,
                context: given.number("context")?.unwrap_or(0).min(MAX_CONTEXT_LINES),
                side,
            }),
            _ => Self::List(ListRequest { path, side }),
        })
    }

    /// The record of this request, before it has an answer.
    pub fn look_up(&self) -> LookUp {
        let (tool, path, pattern, side) = match self {
            Self::Read(read) => (LookUpTool::Read, &read.path, "", read.side),
            Self::Search(search) => (LookUpTool::Search, &search.path, &*search.pattern, search.side),
            Self::List(list) => (LookUpTool::List, &list.path, "", list.side),
        };
        LookUp {
            tool,
            path: recorded(path),
            pattern: recorded(pattern),
            side,
            lines: None,
            bytes: 0,
            masked: 0,
        }
    }
}

fn recorded(asked: &str) -> Option<String> {
    if asked.is_empty() { None } else { Some(text::one_line(Masked::text(asked).as_str()).into()) }
}

/// Drops the `./` and the slashes that people and models put around a path. `..` stays, and is in no tree.
fn relative(path: &str) -> String {
    let parts: Vec<_> = path.trim().split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    parts.join("/")
}

/// The arguments of one request, without those that are `null`.
struct Given(Map<String, Value>);

impl Given {
    fn checked(tool: &str, arguments: &Value) -> Result<Self> {
        let Some(definition) = definitions().into_iter().find(|definition| definition.name == tool) else {
            return Err(Error::new("there is no such tool.").hint("Use `read`, `search` or `list`."));
        };
        let known = definition.parameters["properties"].as_object().expect("a schema lists its properties");
        let names: Vec<_> = known.keys().map(|name| format!("`{name}`")).collect();
        let misuse = |cause: String| Error::new(cause).hint(format!("`{tool}` takes {}.", names.join(", ")));

        let mut given = match arguments {
            Value::Null => Map::new(),
            Value::Object(given) => given.clone(),
            _ => return Err(misuse("the arguments must be a JSON object.".into())),
        };
        given.retain(|_, value| !value.is_null() && value != "");
        if let Some(unknown) = given.keys().find(|name| !known.contains_key(*name)) {
            let unknown = Masked::text(unknown);
            return Err(misuse(format!("there is no argument `{:.40}`.", text::one_line(unknown.as_str()))));
        }
        let required = definition.parameters["required"].as_array().into_iter().flatten();
        if let Some(missing) = required.filter_map(Value::as_str).find(|name| !given.contains_key(*name)) {
            return Err(misuse(format!("`{missing}` is missing.")));
        }
        Ok(Self(given))
    }

    /// Empty if it was not given.
    fn text(&self, name: &str) -> Result<String> {
        match self.0.get(name) {
            None => Ok(String::new()),
            Some(Value::Number(number)) => Ok(number.to_string()),
            Some(Value::String(text)) if text.len() <= MAX_TEXT_BYTES => Ok(text.clone()),
            Some(_) => {
                Err(Error::new(format!("`{name}` must be one string of at most {MAX_TEXT_BYTES} bytes.")))
            }
        }
    }

    fn number(&self, name: &str) -> Result<Option<usize>> {
        let Some(value) = self.0.get(name) else { return Ok(None) };
        match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
            Some(number) if number >= 0.0 => Ok(Some(number as usize)),
            _ => {
                Err(Error::new(format!("`{name}` must be a number, and not below 0. You can leave it out.")))
            }
        }
    }

    fn flag(&self, name: &str) -> Result<bool> {
        let Some(value) = self.0.get(name) else { return Ok(false) };
        let flag = value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok());
        flag.ok_or_else(|| Error::new(format!("`{name}` must be true or false.")))
    }

    fn side(&self) -> Result<Version> {
        match &*self.text("side")?.trim().to_lowercase() {
            "" | "new" => Ok(Version::New),
            "old" => Ok(Version::Old),
            _ => Err(Error::new("`side` must be `new` (with the change) or `old` (before it).")),
        }
    }
}
