//! Reads the user's own settings for a client. A file that is missing is empty. One that cannot be read
//! is a failure, since going on without it could send the prompt to another provider.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::reviewer::Failure;
use crate::reviewer::environment::{is_listed, variable};
use crate::text;

/// A folder that the variable `name` may move, and that is otherwise `default` in the home folder.
pub fn folder(name: &str, default: &str) -> PathBuf {
    let folder = match variable(name) {
        Some(moved) => PathBuf::from(moved),
        None => dirs::home_dir().unwrap_or("/".into()).join(default),
    };
    std::path::absolute(&folder).unwrap_or(folder)
}

pub fn text(path: &Path) -> Result<String, Failure> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(text::decode(&bytes).into_owned()),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        Err(_) => Err(Failure::BadSettings),
    }
}

/// The entries of a JSON file that are named in `keys`, as an object. Comments are allowed.
pub fn json(path: &Path, keys: &str) -> Result<Value, Failure> {
    json_in(&text(path)?, keys)
}

/// As [`json`], from a text.
pub fn json_in(text: &str, keys: &str) -> Result<Value, Failure> {
    let all: Option<Map<String, Value>> =
        jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|_| Failure::BadSettings)?;
    Ok(Value::Object(all.into_iter().flatten().filter(|(key, _)| is_listed(key, keys)).collect()))
}

pub fn toml(path: &Path) -> Result<toml::Table, Failure> {
    text(path)?.parse().map_err(|_| Failure::BadSettings)
}

/// The first of these variables that is set.
pub fn first_set(names: &str) -> Option<String> {
    names.split_whitespace().find(|name| variable(name).is_some()).map(String::from)
}
