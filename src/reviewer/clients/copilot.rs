//! GitHub's Copilot CLI. One login serves several vendors' models, so it can fill a panel alone. It runs
//! with a private `COPILOT_HOME` that holds the user's login, and that takes the session's log with it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::client::{Client, names};
use super::envelope::{failure, last, objects, string, sum};
use super::user_files;
use crate::process::Finished;
use crate::reviewer::attempt::{Attempt, MAX_PROMPT_BYTES, RawReply, Sight};
use crate::reviewer::environment::variable;
use crate::reviewer::launch::{Launch, MAX_TOOL_ANSWER};
use crate::reviewer::tools::SERVER_NAME;
use crate::reviewer::{Failure, effort};

pub const CLIENT: Client = Client {
    name: "copilot",
    vendor: "github",
    confined: true,
    sight: Sight::Tools,
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "COPILOT_GITHUB_TOKEN GH_TOKEN GITHUB_TOKEN GH_HOST GH_CONFIG_DIR COPILOT_GH_HOST COPILOT_MODEL \
        COPILOT_PROVIDER_* COPILOT_OFFLINE COPILOT_AUTO_TIER COPILOT_PROXY_KERBEROS_SPN COPILOT_CACHE_HOME CODESPACES",
    login: "Run `copilot login` or set COPILOT_GITHUB_TOKEN",
    payer,
    has_retired_login: || false,
    // Plans and organisations allow different models. One that is not allowed fails at no cost.
    models: || {
        names("claude-opus-5.5 gpt-6.1-sol gemini-4-argon claude-sonnet-5.5 gpt-5.4 claude-sonnet-4.6")
    },
    default_model: || variable("COPILOT_MODEL").or_else(|| own_setting("model")),
    lesser_model: None,
    alias: |_| wire_model(),
    effort: |configured, _| Some(effort::at_least(configured, own_setting("effortLevel"))),
    prepare,
    is_stuck: |_| None,
    read,
};

const FLAGS: &str = "--output-format json --stream off --no-custom-instructions --disable-builtin-mcps \
    --no-ask-user --no-auto-update --no-remote-export --disallow-temp-dir";

/// Who is logged in, and the tokens themselves where there is no keyring. Older versions spell them with `_`.
const LOGIN: &str = "loggedInUsers lastLoggedInUser authTokens copilotTokens logged_in_users last_logged_in_user \
    copilot_tokens";
const CARRIED: &str = "model contextTier autoTier proxyUrl proxyKerberosServicePrincipal storeTokenPlaintext";
const USAGE_FILE: &str = "usage.json";

fn home() -> PathBuf {
    user_files::folder("COPILOT_HOME", ".copilot")
}

fn own_setting(key: &str) -> Option<String> {
    string(&user_files::json(&home().join("settings.json"), key).ok()?[key])
}

/// With a provider of the user's own, this one model answers under every name.
fn wire_model() -> Option<String> {
    variable("COPILOT_PROVIDER_BASE_URL").and(variable("COPILOT_PROVIDER_WIRE_MODEL"))
}

fn payer() -> String {
    if variable("COPILOT_PROVIDER_BASE_URL").is_some() {
        return "the provider at COPILOT_PROVIDER_BASE_URL".into();
    }
    match user_files::first_set("COPILOT_GITHUB_TOKEN GH_TOKEN GITHUB_TOKEN") {
        Some(name) => format!("the Copilot plan of {name}"),
        None => "the Copilot plan of its stored login".into(),
    }
}

fn prepare(launch: &mut Launch, attempt: &Attempt) -> Result<(), Failure> {
    let mut settings = user_files::json(&home().join("settings.json"), CARRIED)?;
    settings["disableAllHooks"] = true.into();
    launch.write("home/settings.json", settings.to_string())?;
    launch.write("home/config.json", user_files::json(&home().join("config.json"), LOGIN)?.to_string())?;
    launch.command.env("COPILOT_HOME", launch.path("home"));
    launch.command.args(FLAGS.split_whitespace());
    let usage = launch.path(USAGE_FILE);
    launch.command.arg("--usage-output-file").arg(usage);
    launch.option("--reasoning-effort", attempt.effort);

    let Some(server) = attempt.server() else {
        // An empty list would mean all of them.
        launch.command.arg("--available-tools=none");
        return Ok(());
    };
    let entry =
        json!({"type": "local", "command": server.program(), "args": server.arguments(), "tools": ["*"]});
    launch.write("home/mcp-config.json", json!({"mcpServers": {SERVER_NAME: entry}}).to_string())?;
    launch.command.arg(format!("--available-tools={SERVER_NAME}")).arg(format!("--allow-tool={SERVER_NAME}"));
    launch.command.env("COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES", MAX_TOOL_ANSWER.to_string());
    Ok(())
}

fn read(finished: &Finished, folder: &Path) -> RawReply {
    let events = objects(&finished.stdout);
    let message = last(&events, "assistant.message").map_or(&Value::Null, |event| &event["data"]);
    let text = match last(&events, "session.error") {
        Some(error) if !finished.succeeded() || message.is_null() => {
            Err(failure(&[&error["data"]["statusCode"], &error["data"]["message"]]))
        }
        _ => string(&message["content"]).ok_or(Failure::Silent),
    };
    let usage = user_files::json(&folder.join(USAGE_FILE), "modelMetrics").unwrap_or_default();
    let models = usage["modelMetrics"].as_object().into_iter().flat_map(|models| models.values());
    RawReply {
        model: wire_model().or_else(|| string(&message["model"])),
        tokens: sum(models.flat_map(|used| [&used["usage"]["inputTokens"], &used["usage"]["outputTokens"]])),
        ..RawReply::only(text)
    }
}
