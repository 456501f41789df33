//! The hook that each agent gets: which tools it sees, the shell line that it runs, and the form in
//! which the agent's file holds that.
//!
//! The line is in the file itself, not in a script beside it, so that it still blocks a landing when
//! gainsay has gone, and so that a committed file works in a clone where nothing was installed.

use serde_json::{Value, json};

use super::edit::Edit;
use super::edit::json::HookEntry;
use super::{Agent, loads};

const PLAIN_SCRIPT: &str = include_str!("../../hooks/agent.sh");
const JSON_SCRIPT: &str = include_str!("../../hooks/agent-json.sh");
const IF_ASKED_SCRIPT: &str = include_str!("../../hooks/if-asked.sh");
const OPENCODE_PLUGIN: &str = include_str!("../../hooks/opencode.js");

/// Above the gate's own deadline. Gemini CLI, Copilot CLI and Grok let a call through when its hook times out.
const SECONDS: u32 = 30;

/// Also read by Grok, whose `monitor` runs commands, and by Copilot CLI, which matches whole names.
/// Neither starts the name of an MCP tool with `mcp__`.
const CLAUDE_TOOLS: &str = "^(Bash|PowerShell|Monitor|monitor)$|.*[Mm]erge.*|.*(push_files|(create|update|delete)_file|create_commit)";

const GEMINI_TOOLS: &str =
    "^run_shell_command$|^mcp_.*([Mm]erge|push_files|(create|update|delete)_file|create_commit)";

/// What puts the hook in one of the agent's hook files. `folder` is searched for gainsay after PATH.
pub fn edit(agent: Agent, folder: Option<&str>) -> Edit {
    edit_running(agent, &command(agent, folder))
}

/// As [`edit`], for the user's own settings, where the hook acts only in repositories that have asked.
pub fn edit_for_user(agent: Agent, folder: Option<&str>) -> Edit {
    let gate = command(agent, None).replace("gate --hook agent", "gate --hook agent --if-asked");
    let (_, after_path) = gate.split_once("; ").expect("each script first sets PATH");
    edit_running(agent, &format!("{} {after_path}", as_line(IF_ASKED_SCRIPT, folder)))
}

fn edit_running(agent: Agent, command: &str) -> Edit {
    match agent {
        Agent::Claude => Edit::Hook(claude_entry(CLAUDE_TOOLS, command)),
        Agent::Codex => Edit::Hook(HookEntry {
            event: "PreToolUse",
            // A wider matcher would make Codex drop its trust in the entry, and skip the hook without a word.
            matcher: "^Bash$|^mcp__.*[Mm]erge",
            handler: blocking_handler(command),
            check: loads::codex,
        }),
        Agent::Gemini => Edit::Hook(gemini_entry(GEMINI_TOOLS, command)),
        Agent::Copilot => copilot_file(command),
        Agent::Opencode => {
            let plugin = OPENCODE_PLUGIN.replace("@SECONDS@", &SECONDS.to_string());
            Edit::File { text: plugin.replace("@COMMAND@", &json!(command).to_string()), comment: ["//", ""] }
        }
    }
}

/// The hook's shell line.
pub fn command(agent: Agent, folder: Option<&str>) -> String {
    match agent {
        Agent::Codex | Agent::Gemini => as_line(PLAIN_SCRIPT, folder),
        Agent::Claude | Agent::Copilot | Agent::Opencode => as_line(JSON_SCRIPT, folder),
    }
}

/// The entry of the first release, where it differs. It still gates, so doctor does not call it a fault.
pub fn first_entry(agent: Agent) -> Option<HookEntry> {
    let command = as_line(PLAIN_SCRIPT, None);
    match agent {
        Agent::Claude => Some(claude_entry("^(Bash|PowerShell|Monitor)$|^mcp__.*[Mm]erge", &command)),
        Agent::Gemini => Some(gemini_entry("^run_shell_command$|^mcp_.*[Mm]erge", &command)),
        Agent::Codex | Agent::Copilot | Agent::Opencode => None,
    }
}

fn as_line(script: &str, folder: Option<&str>) -> String {
    let lines: Vec<_> = script.lines().map(str::trim).filter(|line| !line.starts_with('#')).collect();
    let folder = folder.map(|folder| format!("{}:", shell_words::quote(folder))).unwrap_or_default();
    lines.join(" ").replacen('~', &format!("{folder}~"), 1)
}

fn claude_entry(matcher: &'static str, command: &str) -> HookEntry {
    HookEntry { event: "PreToolUse", matcher, handler: blocking_handler(command), check: loads::claude }
}

fn gemini_entry(matcher: &'static str, command: &str) -> HookEntry {
    let handler =
        json!({"name": "gainsay", "type": "command", "command": command, "timeout": SECONDS * 1000});
    HookEntry { event: "BeforeTool", matcher, handler, check: loads::gemini }
}

fn blocking_handler(command: &str) -> Value {
    json!({"type": "command", "command": command, "timeout": SECONDS, "onFailure": "block"})
}

/// With the event named as Claude Code names it, Copilot CLI uses that agent's payload and tool names.
fn copilot_file(command: &str) -> Edit {
    let hook = json!({"type": "command", "matcher": CLAUDE_TOOLS, "bash": command, "timeoutSec": SECONDS});
    Edit::json_file(&json!({"version": 1, "hooks": {"PreToolUse": [hook]}}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plugin_has_the_hook_that_a_user_gets() {
        let Edit::Hook(HookEntry { event, matcher, handler, .. }) = edit_for_user(Agent::Claude, None) else {
            panic!("Claude Code's hook is an entry");
        };
        let expected = json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}});
        let shipped: Value = serde_json::from_str(include_str!("../../plugin/hooks/hooks.json")).unwrap();
        assert!(shipped == expected, "plugin/hooks/hooks.json should be:\n{expected:#}");
    }
}
