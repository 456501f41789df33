//! Reads a SPEC: `claude`, `claude:MODEL`, `ollama:MODEL` or `NAME=COMMAND`.
//!
//! A custom command may hold a key, so no error or debug output quotes it. A model's name may come from
//! the team file, so it is checked before it reaches a command line.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::clients::CLIENTS;
use super::ollama::Ollama;
use super::{Backend, Reviewer, find_program, lease};
use crate::error::{Error, Result};
use crate::policy::{ReviewerSettings, Settings};
use crate::text;

const FORMS: &str = "A reviewer is `claude`, `codex`, `gemini`, `grok`, `copilot`, `opencode` or `agy`, one of those \
                     as `NAME:MODEL`, `ollama:MODEL`, or `NAME=COMMAND`.";

/// A reviewer as the user wrote it. A stored one opens unchecked, since its command may have been masked.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Spec(String);

impl Spec {
    /// Whether it is `NAME=COMMAND`. Such a command may hold a key, so it must not be shown.
    pub fn is_custom(&self) -> bool {
        self.0.contains('=')
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self> {
        Named::read(spec)?;
        Ok(Self(spec.into()))
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.split_once('=') {
            Some((name, _)) => write!(f, "{name}=..."),
            None => f.write_str(&self.0),
        }
    }
}

impl Reviewer {
    /// A program that is not installed is no error here: asking it gives the status `missing`.
    pub fn new(spec: &Spec, settings: &Settings) -> Result<Self> {
        Self::parse(spec.as_str(), settings)
    }

    /// As [`Reviewer::new`], from the text of a SPEC.
    pub fn parse(spec: &str, settings: &Settings) -> Result<Self> {
        let Named { name, backend, model } = Named::read(spec)?;
        let own = own_settings(&name, settings);
        let effort = own.effort.unwrap_or(settings.effort);
        let limit = lease::Limit { calls: settings.call_limit, url: settings.limit_url.clone() };
        let mut reviewer = Self {
            name,
            backend,
            expected_model: model.clone(),
            model,
            effort: None,
            program: None,
            own,
            posture: settings.egress,
            limit,
        };
        match &reviewer.backend {
            Backend::Client(client) => {
                let chosen = reviewer.model.clone().or_else(client.default_model);
                reviewer.expected_model = chosen.map(|name| (client.alias)(&name).unwrap_or(name));
                reviewer.effort = (client.effort)(effort, reviewer.expected_model.as_deref());
                reviewer.program = find_program(client.name);
            }
            Backend::Custom(words) => {
                reviewer.effort = Some(effort.as_str().into());
                reviewer.program = find_program(&words[0]);
            }
            Backend::Ollama(_) => {}
        }
        Ok(reviewer)
    }
}

/// `[reviewer.claude]` also serves `claude:opus`, unless that has a table of its own.
fn own_settings(name: &str, settings: &Settings) -> ReviewerSettings {
    let family = name.split(':').next().unwrap_or_default();
    let table = |name: &str| settings.reviewer.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    let mut own = table(name).or_else(|| table(family)).map(|(_, own)| own.clone()).unwrap_or_default();
    own.pass_env.extend(settings.pass_env.iter().cloned());
    own.vendor = own.vendor.map(|vendor| vendor.to_lowercase());
    own
}

/// What a SPEC says by itself.
struct Named {
    name: String,
    backend: Backend,
    model: Option<String>,
}

impl Named {
    fn read(spec: &str) -> Result<Self> {
        let Some((name, command)) = spec.split_once('=') else { return built_in(spec.trim()) };
        Ok(Self { name: name.trim().into(), backend: custom(name.trim(), command)?, model: None })
    }
}

fn built_in(spec: &str) -> Result<Named> {
    let (family, model) = match spec.split_once(':') {
        Some((family, model)) => (family.trim().to_lowercase(), Some(model.trim())),
        None => (spec.to_lowercase(), None),
    };
    let fault = |what: &str| Error::new(format!("reviewer `{}` {what}", text::one_line(spec))).hint(FORMS);
    if model.is_some_and(|model| !is_model_name(model)) {
        return Err(fault("has no model name after its colon"));
    }
    let backend = match (CLIENTS.iter().find(|client| client.name == family), model) {
        (Some(client), _) => Backend::Client(client),
        (None, Some(model)) if family == "ollama" => Backend::Ollama(Ollama::new(model)),
        (None, None) if family == "ollama" => return Err(fault("needs a model; `ollama list` shows yours")),
        (None, _) => return Err(fault("is not one that gainsay knows")),
    };
    let name = match model {
        Some(model) => format!("{family}:{model}"),
        None => family,
    };
    Ok(Named { name, backend, model: model.map(String::from) })
}

/// The team file may name a model, and must not get a flag onto the client's command line that way.
pub(super) fn is_model_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && !name.contains(|c: char| c.is_control() || c == '=')
}

/// Faults never quote the command: it may hold a key.
fn custom(name: &str, command: &str) -> Result<Backend> {
    if !name.starts_with(char::is_alphanumeric)
        || !name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
    {
        let cause = "in `NAME=COMMAND`, a reviewer's name is made of letters, digits, `.`, `_` and `-`";
        return Err(Error::new(cause).hint(FORMS));
    }
    let fault = |what: &str| {
        Error::new(format!("the command of reviewer `{name}` {what}"))
            .hint(format!("Write it as shell words, such as `--reviewer '{name}=llm -m MODEL'`."))
    };
    let words = shell_words::split(command).map_err(|_| fault("has a quote that is never closed"))?;
    if words.is_empty() {
        return Err(fault("is empty"));
    }
    let mut anchored_words = Vec::new();
    for (place, word) in words.into_iter().enumerate() {
        // A program with no slash is looked for on PATH.
        let may_be_file = word.contains('/') || (place > 0 && word.contains('.'));
        anchored_words.push(if may_be_file { anchored(&word).unwrap_or(word) } else { word });
    }
    Ok(Backend::Custom(anchored_words))
}

/// The command runs in an empty folder, so the files that it names are found from here first.
fn anchored(word: &str) -> Option<String> {
    let path = match word.strip_prefix("~/") {
        Some(rest) => dirs::home_dir()?.join(rest),
        None if Path::new(word).is_file() => std::path::absolute(word).ok()?,
        None => return None,
    };
    path.into_os_string().into_string().ok()
}
