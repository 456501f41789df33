//! Finds out whether a review could pass here, and whether each hook really blocks.

mod ahead;
mod hooks;
mod panel;
mod probe;
mod trust;

use std::fmt;

use serde_json::Value;

pub use hooks::hooks;
pub use panel::{has_quorum, reviewers};

use crate::error::Error;
use crate::policy::{self, Settings, SettingsFile, TEAM_FILE};
use crate::text::one_line;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Good,
    /// Worth knowing, and no fault.
    Note,
    Problem,
}

pub struct Check {
    pub health: Health,
    text: String,
}

impl Health {
    fn of(self, subject: &str, text: impl fmt::Display) -> Check {
        Check { health: self, text: one_line(&format!("{subject}: {text}").replace('\n', " ")).into() }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<8} {}", ["ok", "note", "PROBLEM"][self.health as usize], self.text)
    }
}

impl Check {
    pub fn failed(error: &Error) -> Self {
        Health::Problem.of("cannot be checked", error)
    }
}

/// A line for each setting, with its source. `with_defaults` adds those that no file sets.
pub fn settings(
    settings: &Settings,
    clone_file: Option<&std::path::Path>,
    with_defaults: bool,
) -> Vec<String> {
    let values = serde_json::to_value(settings).expect("settings serialize");
    let lines = values.as_object().expect("settings are a table").iter().filter_map(|(key, value)| {
        let source = match settings.sources.get(key) {
            None => with_defaults.then(|| "default".into())?,
            Some(SettingsFile::User) => format!("user: {}", policy::user_file()?.display()),
            Some(SettingsFile::Team) => format!("team: {TEAM_FILE} on trunk"),
            Some(SettingsFile::Clone) => format!("clone: {}", clone_file?.display()),
        };
        let assignment = format!("{key} = {}", shown(key, value));
        Some(one_line(&format!("{assignment:<36} # {source}")).into())
    });
    lines.collect()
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
