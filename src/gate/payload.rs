//! The tool call in a hook's input, whichever agent sent it.
//!
//! Hosts agree on little more than JSON, so each part of a call is looked for under every name that
//! a host is known to give it. A host can also change its shape, or cut a long call short. That must
//! not open the gate, so a shell call whose command is not found is an error.

use std::path::PathBuf;

use serde_json::Value;

use super::simulate::{Forge, ForgeRequest, Merge, Write, is_among, mentions_landing};
use crate::error::{Error, Result};

/// Tools that always run a command, and Cursor's and Windsurf's events for one.
const SHELLS: &str = "bash sh zsh shell powershell pwsh terminal local_shell shell_command exec_command \
    execute_bash execute_command run_command run_shell_command run_terminal_command run_terminal_cmd \
    run_in_terminal beforeshellexecution pre_run_command";
/// Tools with a `command` that is not for a shell.
const EDITORS: &str =
    "apply_patch edit write multiedit str_replace_editor str_replace_based_edit_tool memory";

pub struct ToolCall {
    pub dir: PathBuf,
    pub action: ToolAction,
    /// Gemini CLI turns git's hooks off for every command, so there no push reaches pre-push.
    pub runs_git_hooks: bool,
}

pub enum ToolAction {
    Shell(String),
    PowerShell(String),
    Forge(ForgeRequest),
    Other,
}

pub fn read(input: &str) -> Result<ToolCall> {
    let payload = serde_json::from_str(input).ok().filter(Value::is_object).ok_or_else(|| {
        Error::new(
            "blocked: the hook's input is not a whole JSON object, so the gate cannot tell what would run.",
        )
        .hint("Try again. If it keeps happening, run `gainsay doctor`.")
    })?;
    // Antigravity wraps the call. Cursor has no object for the arguments, and puts the command at the top.
    let call = field(&payload, &["toolCall"]).unwrap_or(&payload);
    let arguments =
        field(call, &["tool_input", "toolInput", "toolArgs", "tool_info", "args"]).unwrap_or(call);
    // Copilot may give the arguments as JSON in a string.
    let nested = arguments.as_str().and_then(|json| serde_json::from_str(json).ok());
    let arguments = nested.as_ref().unwrap_or(arguments);
    let runs_git_hooks = tool_name(&payload) != "run_shell_command";
    Ok(ToolCall { dir: directory(&payload, arguments), action: action(&payload, arguments)?, runs_git_hooks })
}

/// In lower case, and empty if the payload names no tool.
fn tool_name(payload: &Value) -> String {
    let name = text(payload, &["tool_name", "toolName"]).or_else(|| text(&payload["toolCall"], &["name"]));
    name.unwrap_or_default().to_ascii_lowercase()
}

fn directory(payload: &Value, arguments: &Value) -> PathBuf {
    let first_root = || field(payload, &["workspace_roots", "workspacePaths"])?[0].as_str().map(Into::into);
    let mut dir = PathBuf::from(text(payload, &["cwd"]).or_else(first_root).unwrap_or(".".into()));
    // Where the payload is its own arguments, its `cwd` has been taken already.
    if !std::ptr::eq(payload, arguments) {
        dir.extend(text(arguments, &["cwd", "Cwd"]));
    }
    dir.extend(text(arguments, &["dir_path", "directory", "workdir", "working_directory"]));
    std::path::absolute(&dir).unwrap_or(dir).components().collect()
}

fn action(payload: &Value, arguments: &Value) -> Result<ToolAction> {
    let tool = tool_name(payload);
    if payload["toolInputTruncated"] == true {
        return cut_short(&tool);
    }
    // Grok gives the arguments of its own dispatcher, with the tool's inside.
    let inner = field(arguments, &["tool_input"]).unwrap_or(arguments);
    if merges(&tool) {
        return Ok(ToolAction::Forge(ForgeRequest::Merge(merge(&tool, inner))));
    }
    // A tool of such a name for local files names no project.
    if writes(&tool)
        && let Some(project) = project(inner)
    {
        let write = Write { project: Some(project), branch: text(inner, &["branch", "branch_name"]) };
        return Ok(ToolAction::Forge(ForgeRequest::Content(write)));
    }
    if is_among(&tool, EDITORS) {
        return Ok(ToolAction::Other);
    }
    match command_line(arguments) {
        Some(line) if tool.contains("powershell") || tool == "pwsh" => Ok(ToolAction::PowerShell(line)),
        Some(line) => Ok(ToolAction::Shell(line)),
        None if may_be_a_shell_call(&tool, payload) => {
            Err(Error::new("blocked: this is a shell call, and the gate cannot find its command.")
                .hint("Try again. If it keeps happening, this agent sends a form that gainsay does not know: please report it."))
        }
        None => Ok(ToolAction::Other),
    }
}

/// Grok sends only the start of long arguments, and the end of a line may be what lands.
fn cut_short(tool: &str) -> Result<ToolAction> {
    if tool.is_empty() || tool == "monitor" || is_among(tool, SHELLS) || merges(tool) || writes(tool) {
        return Err(Error::new("blocked: the agent gave its hook only the start of this call.")
            .hint("Split it into shorter commands, and write long text to a file with the editing tool."));
    }
    Ok(ToolAction::Other)
}

fn command_line(arguments: &Value) -> Option<String> {
    const NAMES: [&str; 4] = ["command", "cmd", "CommandLine", "command_line"];
    match field(arguments, &NAMES).unwrap_or(arguments) {
        // Arguments as JSON in a string, which did not parse.
        Value::String(broken) if arguments.is_string() && broken.starts_with("{\"") => None,
        Value::String(line) => Some(line.clone()),
        Value::Array(words) => {
            let words: Option<Vec<_>> = words.iter().map(Value::as_str).collect();
            words.map(shell_words::join)
        }
        _ if NAMES.iter().any(|name| arguments[name] == "") => Some(String::new()),
        _ => None,
    }
}

fn may_be_a_shell_call(tool: &str, payload: &Value) -> bool {
    if !tool.is_empty() {
        return is_among(tool, SHELLS);
    }
    let event = text(payload, &["hook_event_name", "agent_action_name"]).unwrap_or_default();
    // In a shape that is wholly unknown, only its words can tell.
    is_among(&event.to_ascii_lowercase(), SHELLS) || mentions_landing(&payload.to_string())
}

/// Whether an MCP tool merges a pull request. GitLab's name for one has `merge` in it too.
fn merges(tool: &str) -> bool {
    let name = tool.replace('-', "_").replace("merge_request", "_mr").replace("mergerequest", "_mr");
    let name = name.replace("pull_request", "_pr").replace("pullrequest", "_pr");
    let has = |list: &str| name.split(['_', '.', '/']).any(|word| is_among(word, list));
    has("merge automerge accept") && has("pr mr pull") && !has("get list check is can status disable cancel")
}

fn merge(tool: &str, arguments: &Value) -> Merge {
    let is_gitlab = tool.contains("gitlab") || tool.contains("merge_request");
    Merge {
        forge: if is_gitlab { Forge::GitLab } else { Forge::GitHub },
        request: text(
            arguments,
            &[
                "pullNumber",
                "pull_number",
                "pr_number",
                "number",
                "merge_request_iid",
                "mergeRequestIid",
                "iid",
            ],
        ),
        project: project(arguments),
        takes_stack: tool.contains("async") || tool.contains("stack"),
        head: text(arguments, &["sha", "expectedHeadSha", "expected_head_sha", "expectedHeadOid"]),
    }
}

/// Whether an MCP tool may have a forge commit files.
fn writes(tool: &str) -> bool {
    ["push_files", "update_file", "create_file", "delete_file", "create_commit"]
        .iter()
        .any(|end| tool.ends_with(end))
}

fn project(arguments: &Value) -> Option<String> {
    match (text(arguments, &["owner"]), text(arguments, &["repo"])) {
        (Some(owner), Some(repo)) => Some(format!("{owner}/{repo}")),
        _ => text(arguments, &["project_id", "projectId", "repository", "repo"]),
    }
}

/// The first of `names` that is set and not empty.
fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().map(|name| &object[name]).find(|value| !value.is_null() && *value != "")
}

fn text(object: &Value, names: &[&str]) -> Option<String> {
    field(object, names).map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
}
