//! Reads the settings files, weakest first, into one value.
//!
//! The user's file comes first, then the team's, then this clone's. Each is checked alone, so that an
//! error names its file and line. The tables are then laid over one another, and the result becomes
//! [`Settings`].

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::{ReviewerSettings, Settings, SettingsFile};
use crate::error::{Context, Error, Result};
use crate::{platform, text};

pub const TEAM_FILE: &str = ".gainsay.toml";

/// Keys that name a program, pass a variable, spend money unasked or vouch for a reviewer. A
/// repository must not be able to set them for those who clone it.
const PERSONAL: [&str; 8] = [
    "checks",
    "context",
    "pass_env",
    "limit_url",
    "automatic_projects",
    "automatic_budget",
    "tool_free",
    "local",
];

/// Lists that protect something: a stronger file adds to them, and cannot empty them by accident.
const ADDITIVE: [&str; 3] = ["secret_files", "withheld", "protected"];

pub fn user_file() -> Option<PathBuf> {
    Some(platform::config_dir()?.join("config.toml"))
}

pub fn clone_file(common_dir: &Path) -> PathBuf {
    common_dir.join("gainsay/config.toml")
}

impl Settings {
    /// `team` is the content of the team file in a commit; `common_dir` is absent outside a repository.
    pub fn load(team: Option<&[u8]>, common_dir: Option<&Path>) -> Result<Self> {
        let mut merged = Table::new();
        let mut sources = std::collections::BTreeMap::new();
        let layers = [
            (SettingsFile::User, read(user_file())?),
            (SettingsFile::Team, team.map(parse_team).transpose()?),
            (SettingsFile::Clone, read(common_dir.map(clone_file))?),
        ];
        for (source, table) in layers {
            let table = table.unwrap_or_default();
            sources.extend(table.keys().map(|key| (key.clone(), source)));
            overlay(&mut merged, table);
        }
        Ok(Self { sources, ..merged.try_into().context("the settings files do not fit together")? })
    }

    /// Whether the user, not the repository, chose this key's value.
    pub fn is_personal(&self, key: &str) -> bool {
        matches!(self.sources.get(key), Some(SettingsFile::User | SettingsFile::Clone))
    }

    /// The settings of a team file alone, or what is wrong with it.
    pub fn of_team(bytes: Option<&[u8]>) -> Result<Self> {
        let table = bytes.map(parse_team).transpose()?.unwrap_or_default();
        table.try_into().context(TEAM_FILE)
    }
}

fn read(path: Option<PathBuf>) -> Result<Option<Table>> {
    let Some(path) = path else { return Ok(None) };
    let name = path.display();
    match std::fs::read(&path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        bytes => parse(&bytes.context(format_args!("cannot read {name}"))?)
            .map(Some)
            .map_err(|fault| Error::new(format!("{name}: {fault}")).hint("Correct that file, or remove it.")),
    }
}

fn parse_team(bytes: &[u8]) -> Result<Table> {
    let in_team_file = |fault: String| Error::new(format!("{TEAM_FILE}: {fault}"));
    let table = parse(bytes).map_err(in_team_file)?;
    match personal_key(&table) {
        Some(key) => {
            Err(in_team_file(format!("{key} belongs in a person's own settings, not in the team's")))
        }
        None => Ok(table),
    }
}

/// What a team file holds that only a person may set, in words for an error.
fn personal_key(table: &Table) -> Option<String> {
    let mut keys = reviewer_tables(table).chain([table]).flat_map(Table::keys);
    if let Some(key) = keys.find(|key| PERSONAL.contains(&key.as_str())) {
        return Some(format!("`{key}`"));
    }
    let listed = table.get("reviewers").and_then(Value::as_array).into_iter().flatten();
    let mut specs = listed.chain(table.get("fallback")).filter_map(Value::as_str);
    if specs.any(|spec| spec.contains('=')) {
        return Some("a `NAME=COMMAND` reviewer".into());
    }
    None
}

/// Each `[reviewer.NAME]`.
fn reviewer_tables(table: &Table) -> impl Iterator<Item = &Table> {
    let by_name = table.get("reviewer").and_then(Value::as_table);
    by_name.into_iter().flat_map(Table::values).filter_map(Value::as_table)
}

/// A fault names the line and never quotes it: the line may hold a password.
fn parse(bytes: &[u8]) -> Result<Table, String> {
    let text = text::decode(bytes);
    let describe = |error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        format!("line {line}: {}", without_value(error.message()))
    };
    let table: Table = toml::from_str(&text).map_err(describe)?;
    known_keys(&table, &Settings::default())?;
    for own in reviewer_tables(&table) {
        known_keys(own, &ReviewerSettings::default())?;
    }
    let settings: Settings = toml::from_str(&text).map_err(describe)?;
    let least = [
        ("quorum", settings.quorum, 2),
        ("timeout", settings.timeout as usize, 1),
        ("max_agents", settings.max_agents, 1),
        ("call_limit", settings.call_limit, 1),
    ];
    match least.into_iter().find(|(_, value, least)| value < least) {
        Some((key, _, least)) => Err(format!("`{key}` must be at least {least}")),
        None => Ok(table),
    }
}

fn without_value(message: &str) -> String {
    match message.strip_prefix("invalid type: ").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, wanted)) => format!("expected {}", wanted.replace("a sequence", "a list, in [brackets]")),
        None => message.into(),
    }
}

fn known_keys(table: &Table, defaults: &impl serde::Serialize) -> Result<(), String> {
    let defaults = serde_json::to_value(defaults).expect("settings serialize");
    let known = defaults.as_object().expect("settings are a table");
    let Some(unknown) = table.keys().find(|key| !known.contains_key(*key)) else { return Ok(()) };
    let likeness = |key: &&String| strsim::jaro_winkler(&unknown.to_lowercase(), key);
    let nearest = known.keys().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    Err(match nearest.filter(|key| likeness(key) > 0.8) {
        Some(key) => format!("there is no setting `{unknown}`; did you mean `{key}`?"),
        None => format!("there is no setting `{unknown}`; `gainsay doctor` lists them all"),
    })
}

fn overlay(under: &mut Table, over: Table) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Table(under)), Value::Table(over)) => overlay(under, over),
            (Some(Value::Array(under)), Value::Array(over)) if ADDITIVE.contains(&key.as_str()) => {
                under.extend(over);
            }
            (_, value) => {
                under.insert(key, value);
            }
        }
    }
}
