//! What `install --ahead` puts in place: git hooks that start a review, and agent hooks that fetch its news.
//!
//! The ledger is the switch. A hook that is left somewhere spends nothing while that says no, and a review
//! that is running looks at it and stops. All of it is personal, because it spends one person's money.

use std::fs::File;
use std::path::Path;

use serde_json::json;

use super::addition::Addition;
use super::edit::json::{HookEntry, NEWS_COMMAND};
use super::edit::{Edit, SHEBANG};
use super::layout::Worktree;
use super::ledger::Ledger;
use super::{Agent, loads};
use crate::error::{Context, Result};
use crate::store::Store;

/// The first runs after a commit, an amend and each pick. The second runs at the end of a rebase.
pub(super) const GIT_HOOKS: [&str; 2] = ["post-commit", "post-rewrite"];
const START: &str = include_str!("../../hooks/ahead.sh");
const OPENCODE_PLUGIN: &str = include_str!("../../hooks/opencode-ahead.js");
const SECONDS: u32 = 10;
/// Copilot CLI drops a whole file of Claude Code's, and the gate with it, for an empty matcher.
const ANY: &str = ".*";

pub fn is_on(store: &Store) -> Result<bool> {
    Ok(Ledger::read(store)?.parts.ahead)
}

/// Held by each background review while it lives, so that `wait_for_workers` can.
pub fn enlist(store: &Store) -> Result<File> {
    let lock = workers_lock(store)?;
    lock.lock_shared().context("cannot take the lock of the background reviews")?;
    Ok(lock)
}

/// Once the ledger says no, each ends within a moment.
pub(super) fn wait_for_workers(store: &Store) -> Result<()> {
    workers_lock(store)?.lock().context("cannot wait for the background reviews")
}

fn workers_lock(store: &Store) -> Result<File> {
    let path = store.root().join("ahead.lock");
    File::create(&path).context(format_args!("cannot write {}", path.display()))
}

/// Our marked lines in each of [`GIT_HOOKS`].
pub(super) fn start_lines(program: &Path) -> String {
    START[SHEBANG.len()..].replace("@PROGRAM@", &shell_words::quote(&program.to_string_lossy()))
}

/// The hooks that bring an agent the news. `folder` is searched for gainsay after PATH.
pub(super) fn news_hooks(agent: Agent, worktree: &Worktree, folder: Option<&str>) -> Vec<Addition> {
    let folder = folder.map(|folder| format!("{}:", shell_words::quote(folder))).unwrap_or_default();
    // Exit 2 would throw the user's prompt away, and news is never worth that.
    let command = format!(
        "PATH=\"$PATH\":{folder}~/.cargo/bin; if command -v gainsay >/dev/null; then {NEWS_COMMAND}; fi; exit 0"
    );
    let handler = json!({"type": "command", "command": command, "timeout": SECONDS});
    let entries = |events: [&'static str; 2], handler: serde_json::Value, check| {
        events
            .map(|event| Edit::Hook(HookEntry { event, matcher: ANY, handler: handler.clone(), check }))
            .into()
    };
    let settings = *agent.hook_files().last().expect("each agent has one");
    let (file, edits): (&str, Vec<Edit>) = match agent {
        Agent::Claude => (settings, entries(["PostToolUse", "UserPromptSubmit"], handler, loads::claude)),
        Agent::Codex => (settings, entries(["PostToolUse", "UserPromptSubmit"], handler, loads::codex)),
        Agent::Gemini => {
            let handler = json!({"name": "gainsay-ahead", "type": "command", "command": command, "timeout": SECONDS * 1000});
            (settings, entries(["AfterTool", "BeforeAgent"], handler, loads::gemini))
        }
        Agent::Copilot => (".github/hooks/gainsay-ahead.json", vec![copilot_file(&command)]),
        Agent::Opencode => (".opencode/plugins/gainsay-ahead.js", vec![opencode_plugin(&command)]),
    };
    edits.into_iter().map(|edit| Addition::personal(worktree.place(file), edit)).collect()
}

fn copilot_file(command: &str) -> Edit {
    let hook = json!({"type": "command", "bash": command, "timeoutSec": SECONDS});
    Edit::json_file(&json!({"version": 1, "hooks": {"PostToolUse": [hook], "UserPromptSubmit": [hook]}}))
}

fn opencode_plugin(command: &str) -> Edit {
    let plugin = OPENCODE_PLUGIN.replace("@SECONDS@", &SECONDS.to_string());
    Edit::File { text: plugin.replace("@COMMAND@", &json!(command).to_string()), comment: ["//", ""] }
}
