//! Google's Antigravity CLI, from its help text and issues. It has not been run against the real client.
//! No flag is known that turns off its tools, its web search or the user's MCP servers, so it is not
//! confined, and it looks things up in the export.

use std::path::Path;

use serde_json::json;

use super::client::Client;
use super::envelope::{answer, failure, objects, string, sum};
use super::user_files;
use crate::process::Finished;
use crate::reviewer::Failure;
use crate::reviewer::attempt::{Attempt, RawReply, Sight};
use crate::reviewer::environment::{GOOGLE_CLOUD, inherited};
use crate::reviewer::launch::Launch;

pub const CLIENT: Client = Client {
    name: "agy",
    vendor: "google",
    confined: false,
    sight: Sight::Folder,
    // Its users report that it silently drops the end of a prompt past about 180 KB.
    max_prompt_bytes: 150_000,
    variables: "AGY_* GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL",
    login: "Run `agy` once to log in",
    payer: || match own_setting("modelProvider").as_deref() {
        Some("gemini") => "GEMINI_API_KEY".into(),
        _ => "its Google login".into(),
    },
    has_retired_login: || false,
    models: Vec::new,
    // It serves Claude's models too, which must not count twice beside claude.
    default_model: || own_setting("model"),
    lesser_model: None,
    alias: |_| None,
    // The effort is part of its models' names.
    effort: |_, _| None,
    prepare,
    is_stuck: |_| None,
    read,
};

/// With nobody to ask, it ends with an empty answer at the first tool that needs permission.
const TOOL_NOTE: &str = "You may view, list and search the files in your working folder, and use no other tool. \
    Do not run a command, edit a file, search the web or call an MCP server: that ends the review with no answer.";

fn own_setting(key: &str) -> Option<String> {
    let file = dirs::home_dir()?.join(".gemini/antigravity-cli/settings.json");
    string(&user_files::json(&file, key).ok()?[key])
}

/// A stream of events is its one documented way to take a prompt that is not on the command line.
fn prepare(launch: &mut Launch, attempt: &Attempt) -> Result<(), Failure> {
    let content = format!("{TOOL_NOTE}\n\n{}", attempt.prompt);
    launch.stdin = format!("{}\n", json!({"event": "user", "message": {"content": content}})).into();
    launch.command.envs(inherited(GOOGLE_CLOUD));
    launch.command.args(["--input-format", "stream-json", "--output-format", "stream-json", "--sandbox"]);
    launch.command.arg("--json-schema").arg(attempt.schema.to_string());
    launch.command.arg("--print-timeout").arg(format!("{}s", attempt.timeout.as_secs().saturating_add(1)));
    Ok(())
}

fn read(finished: &Finished, _: &Path) -> RawReply {
    let events = objects(&finished.stdout);
    let model = events.iter().find_map(|event| string(&event["init"]["model"]));
    let last = events
        .into_iter()
        .rfind(|event| event["event"] == "result" || event["event"].is_null())
        .unwrap_or_default();
    let envelope = last.get("result").unwrap_or(&last);
    let text = match envelope["status"].as_str() {
        Some("SUCCESS") => {
            answer(&envelope["structured_output"], &envelope["response"]).or(Err(Failure::ToolDenied))
        }
        None => answer(&envelope["structured_output"], &envelope["response"]),
        Some(_) => Err(failure(&[&envelope["error"], &envelope["response"]])),
    };
    let usage = &envelope["usage"];
    let tokens =
        usage["total_tokens"].as_u64().or_else(|| sum([&usage["input_tokens"], &usage["output_tokens"]]));
    RawReply { model, tokens, ..RawReply::only(text) }
}
