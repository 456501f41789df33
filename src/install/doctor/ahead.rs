//! Whether a commit starts its review, and whether each agent gets the news. Nothing is run: it would
//! spend money.

use super::diagnosis::{Diagnosis, Health};
use crate::error::Result;
use crate::git::Repo;
use crate::install::ahead::{self, GIT_HOOKS};
use crate::install::layout::{Layout, Worktree};
use crate::install::ledger::Parts;
use crate::install::program::Program;
use crate::install::{Agent, draft, pre_push};

const SUBJECT: &str = "--ahead";

pub fn diagnoses(repo: &Repo, layout: &Layout, parts: &Parts) -> Result<Vec<Diagnosis>> {
    if !parts.ahead {
        return Ok(Vec::new());
    }
    let mut diagnoses = Vec::new();
    for name in GIT_HOOKS {
        if pre_push::reached_as(name, repo, layout)?.is_none() {
            let text = format!("git's {name} hook does not start a review. Run `gainsay install`.");
            diagnoses.push(Health::Problem.of(SUBJECT, text));
        }
    }
    if diagnoses.is_empty() {
        let text = "each commit starts its review in the background. `gainsay install --no-ahead` ends that.";
        diagnoses.push(Health::Good.of(SUBJECT, text));
    }
    if let Some(here) = layout.here() {
        for &agent in &parts.gated {
            diagnoses.extend(news(agent, layout, here)?);
        }
    }
    Ok(diagnoses)
}

fn news(agent: Agent, layout: &Layout, here: &Worktree) -> Result<Option<Diagnosis>> {
    let title = agent.title();
    for addition in ahead::news_hooks(agent, here, Program::find()?.folder_off_path.as_deref()) {
        let path = &addition.place.path;
        let content = draft::read(&here.root.join(path))?;
        if content.is_some_and(|content| addition.edit.is_made_in(&content)) {
            continue;
        }
        let step = if layout.is_tracked_at(&addition.place)? {
            format!("{path} is the team's, and this is personal.")
        } else {
            format!("Unless {path} is for the team, run `gainsay install`.")
        };
        let text = format!("{title} learns of findings only at the gate. {step}");
        return Ok(Some(Health::Note.of(SUBJECT, text)));
    }
    if agent == Agent::Codex {
        let text = "Codex learns of findings early once you trust its two further entries in `/hooks`.";
        return Ok(Some(Health::Note.of(SUBJECT, text)));
    }
    Ok(None)
}
