//! One small adapter for each supported CLI. To add one, write its `Client` and list it here.

mod agy;
mod claude;
mod codex;
mod gemini;
mod grok;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::call::{Request, Said};
use super::environment::{is_listed, variable};
use super::launch::Launch;
use super::{Failure, Sight};
use crate::policy::Effort;
use crate::process::Finished;
use crate::text;

/// In the order in which a default panel takes them.
pub const CLIENTS: [&Client; 5] =
    [&claude::CLIENT, &codex::CLIENT, &gemini::CLIENT, &grok::CLIENT, &agy::CLIENT];

pub struct Client {
    /// Also its program's name.
    pub name: &'static str,
    /// For a model whose name does not tell who makes it.
    pub vendor: &'static str,
    /// Whether tests with the real client show that it reads only what it is given.
    pub confined: bool,
    /// How a person logs in, as the start of a sentence.
    pub login: &'static str,
    pub sight: Sight,
    /// Models that are fit to review, best first. A default panel takes its second opinion from these.
    pub models: fn() -> Vec<String>,
    pub max_prompt_bytes: usize,
    /// Its provider's variables, as a list for `environment::inherited`.
    pub variables: &'static str,
    /// The model that the user's settings for this client choose.
    pub default_model: fn() -> Option<String>,
    /// The model that those settings put behind a name.
    pub alias: fn(&str) -> Option<String>,
    /// The effort to ask of a model, given the one in our settings.
    pub effort: fn(Effort, Option<&str>) -> Option<String>,
    /// Adds arguments and files. `--model` is added afterwards.
    pub prepare: fn(&mut Launch, &Request) -> Result<(), Failure>,
    /// Whether a piece of output shows that there is no network, for a client that would retry for long.
    pub is_offline: fn(&str) -> bool,
    /// Finds the answer in the client's envelope. A failing exit code is dealt with afterwards.
    pub read: fn(&Finished) -> Said,
}

fn names(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}

/// The JSON objects that begin a line, in order. Warnings may stand between them.
fn objects(output: &[u8]) -> Vec<Value> {
    let (mut rest, mut found) = (output, Vec::new());
    while !rest.is_empty() {
        let mut stream = serde_json::Deserializer::from_slice(rest).into_iter();
        if rest.starts_with(b"{")
            && let Some(Ok(object)) = stream.next()
        {
            found.push(object);
        }
        rest = &rest[stream.byte_offset()..];
        rest = memchr::memchr(b'\n', rest).map_or(&[], |end| &rest[end + 1..]);
    }
    found
}

/// The checked answer if the client has one, else the model's text.
fn answer(structured: &Value, text: &Value) -> Result<String, Failure> {
    if structured.is_object() { Ok(structured.to_string()) } else { string(text).ok_or(Failure::Silent) }
}

fn string(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(String::from)
}

/// The fault that these parts of an envelope describe.
fn failure(parts: &[&Value]) -> Failure {
    let words: Vec<_> = parts.iter().filter(|part| !part.is_null()).map(|part| plain(part)).collect();
    Failure::from_message(&words.join(" "))
}

/// A string without its quotes, and any other value as JSON.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn sum<'a>(numbers: impl IntoIterator<Item = &'a Value>) -> Option<u64> {
    numbers.into_iter().filter_map(Value::as_u64).reduce(u64::saturating_add)
}

/// Of the models in a `modelUsage` table, the one that wrote most.
fn busiest_model(usage: &Value) -> Option<String> {
    Some(usage.as_object()?.iter().max_by_key(|(_, used)| used["outputTokens"].as_u64())?.0.clone())
}

/// A folder that `name` may move, and that is otherwise `default` in the home folder.
fn user_folder(name: &str, default: &str) -> PathBuf {
    let folder =
        variable(name).map_or_else(|| dirs::home_dir().unwrap_or("/".into()).join(default), PathBuf::from);
    std::path::absolute(&folder).unwrap_or(folder)
}

/// A file of the user's, which is empty if they have none.
fn user_text(path: &Path) -> Result<String, Failure> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(text::decode(&bytes).into_owned()),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        Err(_) => Err(Failure::BadSettings),
    }
}

/// The entries of a JSON settings file that are named in `keys`.
fn user_json(path: &Path, keys: &str) -> Result<Value, Failure> {
    let all: Option<Map<String, Value>> =
        jsonc_parser::parse_to_serde_value(&user_text(path)?, &Default::default())
            .map_err(|_| Failure::BadSettings)?;
    Ok(all.into_iter().flatten().filter(|(key, _)| is_listed(key, keys)).collect())
}
