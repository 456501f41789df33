//! Whether a commit starts its review, and whether each agent gets the news. Nothing is run: it would
//! spend money.

use super::{Check, Health};
use crate::error::Result;
use crate::git::Repo;
use crate::install::ahead::{self, GIT_HOOKS};
use crate::install::layout::{Layout, Worktree};
use crate::install::ledger::Parts;
use crate::install::wanted::Program;
use crate::install::{Agent, draft, pre_push};

const SUBJECT: &str = "--ahead";

pub fn checks(repo: &Repo, layout: &Layout, parts: &Parts) -> Result<Vec<Check>> {
    if !parts.ahead {
        return Ok(Vec::new());
    }
    let mut checks = Vec::new();
    for name in GIT_HOOKS {
        if pre_push::reached_as(name, repo, layout)?.is_none() {
            let text = format!("git's {name} hook does not start a review. Run `gainsay install`.");
            checks.push(Health::Problem.of(SUBJECT, text));
        }
    }
    if checks.is_empty() {
        let text = "each commit starts its review in the background. `gainsay install --no-ahead` ends that.";
        checks.push(Health::Good.of(SUBJECT, text));
    }
    if let Some(here) = layout.here() {
        for &agent in &parts.gated {
            checks.extend(news(agent, layout, here)?);
        }
    }
    Ok(checks)
}

fn news(agent: Agent, layout: &Layout, here: &Worktree) -> Result<Option<Check>> {
    let title = agent.title();
    for piece in ahead::news_hooks(agent, here, Program::find()?.folder_off_path.as_deref()) {
        let path = &piece.place.path;
        let content = draft::read(&here.root.join(path))?;
        if content.is_some_and(|content| piece.edit.is_made_in(&content)) {
            continue;
        }
        let step = if layout.is_tracked_at(&piece.place)? {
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
