//! The tool call in a hook's input, whichever agent sent it.

use std::path::PathBuf;

use serde_json::Value;

use super::forge::{Forge, Merge};
use super::options::is_among;
use crate::error::{Error, Result};

/// Tools with a `command` that is not for a shell.
const EDITORS: &str =
    "apply_patch edit write multiedit str_replace_editor str_replace_based_edit_tool memory";

pub struct Call {
    pub dir: PathBuf,
    pub action: Action,
}

pub enum Action {
    Shell(String),
    PowerShell(String),
    Merge(Merge),
    Other,
}

pub fn read(input: &str) -> Result<Call> {
    let payload = serde_json::from_str(input).ok().filter(Value::is_object).ok_or_else(|| {
        Error::new(
            "blocked: the hook's input is not a whole JSON object, so the gate cannot tell what would run.",
        )
        .hint("Try again. If it keeps happening, run `gainsay doctor`.")
    })?;
    let tool = text(&payload, "tool_name toolName").unwrap_or_default().to_ascii_lowercase();
    // Cursor has the command at the top, and Copilot may give its arguments as JSON in a string.
    let arguments = field(&payload, "tool_input toolArgs").unwrap_or(&payload);
    let nested = arguments.as_str().and_then(|json| serde_json::from_str(json).ok());
    let arguments = nested.as_ref().unwrap_or(arguments);

    let start = text(&payload, "cwd").or_else(|| payload["workspace_roots"][0].as_str().map(Into::into));
    let dir = PathBuf::from(start.unwrap_or(".".into()));
    let dir = dir.join(text(arguments, "dir_path directory workdir working_directory").unwrap_or_default());
    let line = match field(arguments, "command cmd").unwrap_or(arguments) {
        Value::String(line) => Some(line.clone()),
        Value::Array(words) => Some(shell_words::join(words.iter().filter_map(Value::as_str))),
        _ => None,
    };
    let action = match line {
        _ if merges(&tool) => Action::Merge(merge(&tool, arguments)),
        Some(line) if tool.contains("powershell") => Action::PowerShell(line),
        Some(line) if !is_among(&tool, EDITORS) => Action::Shell(line),
        _ => Action::Other,
    };
    Ok(Call { dir: std::path::absolute(&dir).unwrap_or(dir).components().collect(), action })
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
    let named =
        text(arguments, "owner").zip(text(arguments, "repo")).map(|(owner, repo)| format!("{owner}/{repo}"));
    Merge {
        forge: if is_gitlab { Forge::GitLab } else { Forge::GitHub },
        request: text(
            arguments,
            "pullNumber pull_number pr_number number merge_request_iid mergeRequestIid iid",
        ),
        project: named.or_else(|| text(arguments, "project_id projectId repository repo")),
        head: text(arguments, "sha expectedHeadSha expected_head_sha expectedHeadOid"),
    }
}

fn field<'a>(object: &'a Value, names: &str) -> Option<&'a Value> {
    names.split(' ').map(|name| &object[name]).find(|value| !value.is_null() && *value != "")
}

fn text(object: &Value, names: &str) -> Option<String> {
    field(object, names).map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
}
