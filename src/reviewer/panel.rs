//! Who reviews.

use super::clients::{CLIENTS, Client};
use super::{Kind, Reviewer, find_program};
use crate::error::{Error, Result};
use crate::policy::{Posture, Settings};

const DEFAULT_SIZE: usize = 3;

/// The reviewers in `specs`, else those in the settings, else supported CLIs on PATH. It may be empty.
pub fn panel(specs: &[String], settings: &Settings) -> Result<Vec<Reviewer>> {
    let named = if specs.is_empty() { &settings.reviewers } else { specs };
    if named.is_empty() {
        let found = installed().into_iter().take(DEFAULT_SIZE.max(settings.quorum));
        return found.map(|client| Reviewer::parse(client.name, settings)).collect();
    }
    let mut panel: Vec<Reviewer> = Vec::new();
    for spec in named {
        let reviewer = Reviewer::parse(spec, settings)?;
        if panel.iter().any(|other| other.name.eq_ignore_ascii_case(&reviewer.name)) {
            return Err(Error::new(format!("reviewer `{}` is named twice", reviewer.name))
                .hint("One model cannot be its own second opinion. Name two, such as `claude:opus` and `claude:sonnet`."));
        }
        panel.push(reviewer);
    }
    Ok(panel)
}

/// One client of each vendor.
fn installed() -> Vec<&'static Client> {
    let mut found: Vec<&Client> = Vec::new();
    for client in CLIENTS {
        if found.iter().all(|other| other.vendor != client.vendor) && find_program(client.name).is_some() {
            found.push(client);
        }
    }
    found
}

/// How to reach a quorum from a panel that has too few models.
pub fn second_opinion_advice(panel: &[Reviewer]) -> String {
    let command = |a: &str, b: &str| format!("`gainsay review --reviewer {a} --reviewer {b}`");
    if panel.iter().any(|reviewer| reviewer.posture == Posture::LocalOnly) {
        let two = command("ollama:MODEL", "ollama:OTHER");
        return format!("Name two local models: {two}. `ollama list` shows yours.");
    }
    let on_panel = panel.iter().find_map(|reviewer| match reviewer.kind {
        Kind::Client(client) if reviewer.program.is_some() => Some(client),
        _ => None,
    });
    let installed = installed();
    let others = "Any other model can join as `--reviewer ollama:MODEL` or `--reviewer NAME=COMMAND`.";
    let Some(client) = on_panel.or(installed.first().copied()) else {
        return format!(
            "Install two of claude, codex, gemini, grok and agy, and run `gainsay review` again. With one of \
             them, name two of its models: {}. {others}",
            command("claude:opus", "claude:sonnet")
        );
    };
    let [a, b] = client.two_models.map(|model| format!("{}:{model}", client.name));
    let vendors = match installed.iter().find(|other| other.vendor != client.vendor) {
        Some(other) => format!("Ask two vendors: {}.", command(client.name, other.name)),
        None => "For a second vendor, install another of claude, codex, gemini and grok.".into(),
    };
    format!("{vendors} Or ask two models of {}: {}. {others}", client.name, command(&a, &b))
}
