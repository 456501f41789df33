//! Google's Antigravity CLI, from its changelog and issues. It has not been run against the real client.

use std::io;

use super::{Client, answer, failure, objects, sum};
use crate::process::Finished;
use crate::reviewer::call::{Request, Said};
use crate::reviewer::environment::{GOOGLE_CLOUD, inherited};
use crate::reviewer::launch::Launch;

pub const CLIENT: Client = Client {
    name: "agy",
    vendor: "google",
    confined: false,
    login: "Run `agy` once to log in",
    two_models: ["MODEL", "OTHER"],
    variables: "AGY_* GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL",
    default_model: || None,
    alias: |_| None,
    prepare,
    is_offline: |_| false,
    read,
};

/// With no `-p`, agy takes the prompt from a stdin that is not a terminal.
fn prepare(launch: &mut Launch, request: &Request) -> io::Result<()> {
    launch.command.envs(inherited(GOOGLE_CLOUD)).args(["--output-format", "json", "--sandbox"]);
    launch.command.arg("--json-schema").arg(request.schema.to_string());
    launch.command.arg("--print-timeout").arg(format!("{}s", request.timeout.as_secs().saturating_add(1)));
    Ok(())
}

fn read(finished: &Finished) -> Said {
    let envelope = objects(&finished.stdout).pop().unwrap_or_default();
    let text = match envelope["status"].as_str() {
        Some("SUCCESS") | None => answer(&envelope["structured_output"], &envelope["response"]),
        Some(_) => Err(failure(&[&envelope["error"], &envelope["response"]])),
    };
    let usage = &envelope["usage"];
    let tokens =
        usage["total_tokens"].as_u64().or_else(|| sum([&usage["input_tokens"], &usage["output_tokens"]]));
    Said { tokens, ..Said::only(text) }
}
