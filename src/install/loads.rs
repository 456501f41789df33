//! Whether an agent would load a settings file. Each drops the whole file, and our hook with it, for
//! faults that a JSON parser accepts, and then runs every command. So install stops at such a file.

use serde_json::Value;

use super::Agent;
use super::edit::Fault;

/// Claude Code drops the whole file for one wrongly typed value. These are the common keys.
pub fn claude(text: &str, settings: &Value) -> Result<(), Fault> {
    without_comments(Agent::Claude, text)?;
    let types = [
        ("/model", Value::is_string as fn(&Value) -> bool),
        ("/env", Value::is_object),
        ("/permissions", Value::is_object),
        ("/permissions/allow", Value::is_array),
        ("/permissions/deny", Value::is_array),
        ("/disableAllHooks", Value::is_boolean),
    ];
    match types.iter().find(|(key, fits)| settings.pointer(key).is_some_and(|value| !fits(value))) {
        Some((key, _)) => {
            Err(ignored(Agent::Claude, &format!("`{}` has the wrong type", key[1..].replace('/', "."))))
        }
        None => numeric_timeouts(Agent::Claude, settings),
    }
}

pub fn codex(text: &str, settings: &Value) -> Result<(), Fault> {
    without_bom(Agent::Codex, text)?;
    without_comments(Agent::Codex, text)?;
    let mut keys = settings.as_object().into_iter().flat_map(|settings| settings.keys());
    if keys.any(|key| key != "hooks" && key != "description") {
        Err(ignored(Agent::Codex, "it has a top-level key besides `hooks` and `description`"))
    } else {
        numeric_timeouts(Agent::Codex, settings)
    }
}

pub fn gemini(text: &str, _: &Value) -> Result<(), Fault> {
    without_bom(Agent::Gemini, text)
}

fn numeric_timeouts(agent: Agent, settings: &Value) -> Result<(), Fault> {
    let events = settings["hooks"].as_object().into_iter().flat_map(|events| events.values());
    let mut timeouts = events.flat_map(handlers).filter_map(|handler| handler.get("timeout"));
    if timeouts.all(Value::is_number) {
        Ok(())
    } else {
        Err(ignored(agent, "a hook's `timeout` is not a number"))
    }
}

/// The handlers in one event's list of groups.
pub fn handlers(groups: &Value) -> impl Iterator<Item = &Value> {
    groups.as_array().into_iter().flatten().filter_map(|group| group["hooks"].as_array()).flatten()
}

fn without_bom(agent: Agent, text: &str) -> Result<(), Fault> {
    if text.starts_with('\u{feff}') {
        Err(ignored(agent, "it starts with a byte order mark"))
    } else {
        Ok(())
    }
}

fn without_comments(agent: Agent, text: &str) -> Result<(), Fault> {
    let text = text.trim_start_matches('\u{feff}').trim_end();
    match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Err(error) if !text.is_empty() => {
            Err(ignored(agent, &format!("line {} is not plain JSON, which has no comments", error.line())))
        }
        _ => Ok(()),
    }
}

fn ignored(agent: Agent, why: &str) -> Fault {
    format!("{why}, so {} would not load it", agent.title())
}
