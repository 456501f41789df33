//! Reads a SPEC: `claude`, `claude:MODEL`, `ollama:MODEL` or `NAME=COMMAND`.

use std::path::Path;

use super::clients::CLIENTS;
use super::ollama::Ollama;
use super::{Kind, Reviewer, find_program, lease};
use crate::error::{Error, Result};
use crate::policy::Settings;
use crate::text;

const FORMS: &str = "A reviewer is `claude`, `codex`, `gemini`, `grok` or `agy`, one of those as `NAME:MODEL`, \
                     `ollama:MODEL`, or `NAME=COMMAND`.";

impl Reviewer {
    /// A program that is not installed is no error here: asking it gives the status `missing`.
    pub fn parse(spec: &str, settings: &Settings) -> Result<Self> {
        let (name, kind, model) = match spec.split_once('=') {
            Some((name, command)) => (name.trim().into(), custom(name.trim(), command)?, None),
            None => built_in(spec.trim())?,
        };
        let program = match &kind {
            Kind::Client(client) => find_program(client.name),
            Kind::Custom(words) => find_program(&words[0]),
            Kind::Ollama(_) => None,
        };
        // `[reviewer.claude]` also serves `claude:opus`, unless that has a table of its own.
        let family = name.split(':').next().unwrap_or_default();
        let table = |wanted: &str| settings.reviewer.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted));
        let mut own = table(&name).or_else(|| table(family)).map(|(_, own)| own.clone()).unwrap_or_default();
        own.pass_env.extend(settings.pass_env.iter().cloned());
        own.vendor = own.vendor.map(|vendor| vendor.to_lowercase());
        let limit = lease::Limit { calls: settings.call_limit, url: settings.limit_url.clone() };
        Ok(Self { name, kind, model, program, own, posture: settings.egress, limit })
    }
}

fn built_in(spec: &str) -> Result<(String, Kind, Option<String>)> {
    let (family, model) = spec.split_once(':').map_or((spec, None), |(a, b)| (a.trim(), Some(b.trim())));
    let family = family.to_lowercase();
    let fault = |what: &str| Error::new(format!("reviewer `{}` {what}", text::one_line(spec))).hint(FORMS);
    // The team file may name a model, and must not get a flag onto the client's command line that way.
    if model
        .is_some_and(|model| !model.starts_with(char::is_alphanumeric) || model.contains(char::is_control))
    {
        return Err(fault("has no model name after its colon"));
    }
    let kind = match (CLIENTS.iter().find(|client| client.name == family), model) {
        (Some(client), _) => Kind::Client(client),
        (None, Some(model)) if family == "ollama" => Kind::Ollama(Ollama::new(model)),
        (None, None) if family == "ollama" => return Err(fault("needs a model; `ollama list` shows yours")),
        (None, _) => return Err(fault("is not one that gainsay knows")),
    };
    Ok((model.map_or(family.clone(), |model| format!("{family}:{model}")), kind, model.map(String::from)))
}

/// Faults never quote the command: it may hold a key.
fn custom(name: &str, command: &str) -> Result<Kind> {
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
    let anchor = |(place, word): (usize, String)| anchored(&word, place == 0).unwrap_or(word);
    Ok(Kind::Custom(words.into_iter().enumerate().map(anchor).collect()))
}

/// The command runs in an empty folder, so the files that it names are found from here first.
fn anchored(word: &str, is_program: bool) -> Option<String> {
    let path = match word.strip_prefix("~/") {
        Some(rest) => dirs::home_dir()?.join(rest),
        None if (word.contains('/') || (!is_program && word.contains('.'))) && Path::new(word).is_file() => {
            std::path::absolute(word).ok()?
        }
        None => return None,
    };
    path.into_os_string().into_string().ok()
}
