//! The hook by which an agent asks for news, after a tool call or with the user's prompt.
//!
//! News is told once, so it is taken only by a call whose answer reaches the main model. Copilot CLI and
//! Grok load Claude Code's hooks too, and treat their answers in other ways.
//!
//! Gemini CLI turns git's hooks off in its shell, so there this hook starts the review too.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::news;
use super::start::start_in;
use crate::error::{Context, Result};
use crate::git::Repo;
use crate::review::Workspace;

#[derive(Deserialize)]
struct Payload {
    cwd: PathBuf,
    hook_event_name: String,
    /// Only Grok spells it so.
    #[serde(rename = "hookEventName")]
    grok_event: Option<String>,
    /// Set for a subagent, whose context is thrown away.
    agent_id: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

/// What to print for the hook's input, if there is news.
pub fn answer_hook(input: impl std::io::Read) -> Result<Option<Value>> {
    let payload: Payload = serde_json::from_reader(input)
        .hint("this is not the input of an agent's hook", "To see the last review, run `gainsay report`.")?;
    // Grok runs its prompt hook, and drops the text.
    if payload.agent_id.is_some() || payload.grok_event.as_deref() == Some("user_prompt_submit") {
        return Ok(None);
    }
    std::env::set_current_dir(&payload.cwd).context("cannot enter the agent's folder")?;
    let workspace = Workspace::current()?;
    let Ok(repo) = workspace.repo() else { return Ok(None) };
    if gemini_may_have_committed(&payload, repo)? {
        // Its shell has this, and the choice of reviewers goes by it.
        start_in(repo, &[("GEMINI_CLI", "1")])?;
    }
    let Some(news) = news::take(&workspace)? else { return Ok(None) };
    // Copilot CLI reads only the outer key, and Codex rejects an answer that has it.
    Ok(Some(if std::env::var_os("COPILOT_PROJECT_DIR").is_some() {
        json!({"additionalContext": news})
    } else {
        json!({"hookSpecificOutput": {"hookEventName": payload.hook_event_name, "additionalContext": news}})
    }))
}

/// A wrong yes starts a worker that finds its commit reviewed. Work that was only checked out is a no.
fn gemini_may_have_committed(payload: &Payload, repo: &Repo) -> Result<bool> {
    const MAKE_COMMITS: [&str; 4] = ["commit", "rebase", "cherry-pick", "revert"];
    let line = payload.tool_input["command"].as_str().unwrap_or_default();
    if payload.hook_event_name != "AfterTool" || !MAKE_COMMITS.iter().any(|verb| line.contains(verb)) {
        return Ok(false);
    }
    if repo.head()?.is_none() {
        return Ok(false);
    }
    let last_move = repo.git(&["log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs"])?;
    Ok(MAKE_COMMITS.iter().any(|verb| last_move.starts_with(verb.as_bytes())))
}
