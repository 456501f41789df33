//! The settings in force, each with the file that sets it.

use std::path::Path;

use serde_json::Value;

use crate::policy::{self, Settings, SettingsFile, TEAM_FILE};
use crate::text::one_line;

/// A line for each setting, in the order of the reference.
#[derive(Default)]
pub struct SettingLines {
    /// Those that a file sets.
    pub set: Vec<String>,
    pub defaults: Vec<String>,
}

impl SettingLines {
    pub fn of(settings: &Settings, clone_file: Option<&Path>) -> Self {
        let values = serde_json::to_value(settings).expect("settings serialize");
        let mut lines = Self::default();
        for (key, value) in values.as_object().expect("settings are a table") {
            let assignment = format!("{key} = {}", shown(key, value));
            let line = |source: &str| one_line(&format!("{assignment:<36} # {source}")).into_owned();
            match settings.sources.get(key) {
                Some(file) => lines.set.push(line(&source(*file, clone_file))),
                None => lines.defaults.push(line("default")),
            }
        }
        lines
    }
}

fn source(file: SettingsFile, clone_file: Option<&Path>) -> String {
    match file {
        SettingsFile::User => format!("user: {}", policy::user_file().unwrap_or_default().display()),
        SettingsFile::Team => format!("team: {TEAM_FILE} on trunk"),
        SettingsFile::Clone => format!("clone: {}", clone_file.unwrap_or(Path::new("")).display()),
    }
}

/// Commands and URLs are left out: they may hold a key in a form that no scan knows.
fn shown(key: &str, value: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match (key, value) {
        (_, Value::Null) => "(none)".into(),
        ("limit_url", _) => "(set)".into(),
        ("checks" | "context", Value::Object(commands)) => {
            format!("{{{}}}", list(commands.keys().map(|name| format!("{name} = ...")).collect()))
        }
        (_, Value::Array(items)) => {
            format!("[{}]", list(items.iter().map(|item| shown(key, item)).collect()))
        }
        ("reviewers" | "fallback", Value::String(spec)) => {
            spec.split_once('=').map_or(value.to_string(), |(name, _)| format!("\"{name}=...\""))
        }
        _ => value.to_string(),
    }
}
