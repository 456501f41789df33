//! Google's Antigravity CLI, from its help text and issues. It has not been run against the real client.

use serde_json::json;

use super::{Client, answer, failure, objects, sum};
use crate::process::Finished;
use crate::reviewer::call::{Request, Said};
use crate::reviewer::environment::{GOOGLE_CLOUD, inherited};
use crate::reviewer::launch::Launch;
use crate::reviewer::{Failure, Sight};

pub const CLIENT: Client = Client {
    name: "agy",
    vendor: "google",
    confined: false,
    login: "Run `agy` once to log in",
    sight: Sight::Folder,
    models: Vec::new,
    // Its users report that it silently drops the end of a prompt past about 180 KB.
    max_prompt_bytes: 150_000,
    variables: "AGY_* GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL",
    default_model: || None,
    alias: |_| None,
    effort: |_, _| None,
    prepare,
    is_offline: |_| false,
    read,
};

/// A stream of events is its one documented way to take a prompt that is not on the command line.
fn prepare(launch: &mut Launch, request: &Request) -> Result<(), Failure> {
    launch.stdin = format!("{}\n", json!({"event": "user", "message": {"content": request.prompt}})).into();
    launch.command.envs(inherited(GOOGLE_CLOUD));
    launch.command.args(["--input-format", "stream-json", "--output-format", "stream-json", "--sandbox"]);
    launch.command.arg("--json-schema").arg(request.schema.to_string());
    launch.command.arg("--print-timeout").arg(format!("{}s", request.timeout.as_secs().saturating_add(1)));
    Ok(())
}

fn read(finished: &Finished) -> Said {
    let events = objects(&finished.stdout);
    let last = events
        .into_iter()
        .rfind(|event| event["event"] == "result" || event["event"].is_null())
        .unwrap_or_default();
    let envelope = last.get("result").unwrap_or(&last);
    let text = match envelope["status"].as_str() {
        Some("SUCCESS") | None => answer(&envelope["structured_output"], &envelope["response"]),
        Some(_) => Err(failure(&[&envelope["error"], &envelope["response"]])),
    };
    let usage = &envelope["usage"];
    let tokens =
        usage["total_tokens"].as_u64().or_else(|| sum([&usage["input_tokens"], &usage["output_tokens"]]));
    Said { tokens, ..Said::only(text) }
}
