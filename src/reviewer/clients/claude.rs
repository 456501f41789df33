//! Claude Code. It runs in the user's real home, where its login is, and flags keep it from loading
//! anything else there.

use std::path::Path;

use serde_json::{Value, json};

use super::client::{Client, names};
use super::envelope::{answer, busiest_model, failure, last, objects, plain, stopped_by, string, sum};
use super::user_files;
use crate::policy::Effort;
use crate::process::Finished;
use crate::reviewer::answer::relaxed;
use crate::reviewer::attempt::{Attempt, MAX_PROMPT_BYTES, RawReply, Sight};
use crate::reviewer::environment::{CONNECTION, GOOGLE_CLOUD, inherited, is_listed, variable};
use crate::reviewer::launch::Launch;
use crate::reviewer::tools::SERVER_NAME;
use crate::reviewer::{Failure, effort, model};

pub const CLIENT: Client = Client {
    name: "claude",
    vendor: "anthropic",
    confined: true,
    sight: Sight::Tools,
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "ANTHROPIC_* CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_* \
        CLAUDE_CODE_CLIENT_* CLAUDE_CODE_CERT_STORE CLAUDE_CODE_PROXY_RESOLVES_HOSTS CLAUDE_CODE_MAX_OUTPUT_TOKENS \
        CLAUDE_CODE_DISABLE_* DISABLE_TELEMETRY DISABLE_ERROR_REPORTING DISABLE_PROMPT_CACHING API_TIMEOUT_MS \
        CLOUD_ML_REGION VERTEX_REGION_*",
    login: "Run `claude auth login` or set ANTHROPIC_API_KEY (Claude Code hides CLAUDE_CODE_OAUTH_TOKEN from the \
        commands that it runs, so give such a token as GAINSAY_CLAUDE_OAUTH_TOKEN too)",
    payer,
    has_retired_login: || false,
    models: || names("opus sonnet"),
    default_model: || setting("ANTHROPIC_MODEL").or_else(|| string(&user_settings("model").ok()?["model"])),
    lesser_model: None,
    alias: |name| setting(&format!("ANTHROPIC_DEFAULT_{}_MODEL", name.to_uppercase())),
    effort,
    prepare,
    is_stuck: |_| None,
    read,
};

/// A cloud's credentials are passed only when claude is set to use that cloud.
const CLOUDS: [Cloud; 4] = [
    Cloud { switch: "CLAUDE_CODE_USE_BEDROCK", variables: "AWS_*", name: "AWS" },
    Cloud { switch: "CLAUDE_CODE_USE_MANTLE", variables: "AWS_*", name: "AWS" },
    Cloud { switch: "CLAUDE_CODE_USE_VERTEX", variables: GOOGLE_CLOUD, name: "Google Cloud" },
    Cloud { switch: "CLAUDE_CODE_USE_FOUNDRY", variables: "AZURE_*", name: "Azure" },
];

struct Cloud {
    switch: &'static str,
    variables: &'static str,
    name: &'static str,
}

const FLAGS: &str = "-p --output-format stream-json --verbose --no-session-persistence --restricted \
    --strict-mcp-config --disable-slash-commands --permission-mode dontAsk";

const SWITCHES: [(&str, &str); 5] = [
    // Without this, claude attaches any file that the diff names as `@path`.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
    ("ENABLE_TOOL_SEARCH", "false"),
];

/// The provider, login and model parts of the user's settings, which the flags would drop with the rest.
const CARRIED: &str = "model modelOverrides apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh";

/// Claude Code removes its own token from the environment of the commands that it runs, and so from ours.
const NESTED_TOKEN: &str = "GAINSAY_CLAUDE_OAUTH_TOKEN";

fn user_settings(keys: &str) -> Result<Value, Failure> {
    user_files::json(&user_files::folder("CLAUDE_CONFIG_DIR", ".claude").join("settings.json"), keys)
}

/// A variable as claude would see it: its settings win over the environment.
fn setting(name: &str) -> Option<String> {
    let own = user_settings("env").unwrap_or_default()["env"].get(name).map(plain);
    own.or_else(|| variable(name)).filter(|value| !value.is_empty())
}

fn clouds_in_use() -> impl Iterator<Item = Cloud> {
    CLOUDS
        .into_iter()
        .filter(|cloud| setting(cloud.switch).is_some_and(|value| value != "0" && value != "false"))
}

/// Claude asks once whether to use a key that it finds, and notes the answer by the key's end. With `-p`
/// it bills the key whatever the answer was.
fn has_rejected_key() -> Result<bool, Failure> {
    let Some(key) = setting("ANTHROPIC_API_KEY") else { return Ok(false) };
    let state = user_files::folder("CLAUDE_CONFIG_DIR", "").join(".claude.json");
    let answers = &user_files::json(&state, "customApiKeyResponses")?["customApiKeyResponses"];
    let key = key.trim();
    let end = &key[key.ceil_char_boundary(key.len().saturating_sub(20))..];
    let lists =
        |answer: &str| answers[answer].as_array().is_some_and(|ends| ends.iter().any(|one| one == end));
    Ok(lists("rejected") && !lists("approved"))
}

fn payer() -> String {
    if let Some(cloud) = clouds_in_use().next() {
        format!("your {} account", cloud.name)
    } else if setting("ANTHROPIC_AUTH_TOKEN").is_some() {
        "ANTHROPIC_AUTH_TOKEN".into()
    } else if setting("ANTHROPIC_API_KEY").is_some() && has_rejected_key() != Ok(true) {
        "ANTHROPIC_API_KEY".into()
    } else if user_settings("apiKeyHelper").is_ok_and(|settings| settings["apiKeyHelper"].is_string()) {
        "the key from its apiKeyHelper".into()
    } else if setting("CLAUDE_CODE_OAUTH_TOKEN").is_some() {
        "CLAUDE_CODE_OAUTH_TOKEN".into()
    } else {
        user_files::first_set(NESTED_TOKEN).unwrap_or("its stored login".into())
    }
}

/// Claude keeps an effort for each model, and ignores the `effortLevel` at the top of its settings. While
/// the model is not known, the effort of any model may be the one that applies.
fn effort(configured: Effort, expected_model: Option<&str>) -> Option<String> {
    let settings = user_settings("modelSettings").unwrap_or_default();
    let mut chosen = Vec::from_iter(setting("CLAUDE_CODE_EFFORT_LEVEL"));
    for (name, own) in settings["modelSettings"].as_object().into_iter().flatten() {
        if expected_model
            .is_none_or(|expected| model::satisfies(expected, name) || model::is_same(expected, name))
        {
            chosen.extend(string(&own["effortLevel"]));
        }
    }
    Some(effort::at_least(configured, chosen))
}

fn prepare(launch: &mut Launch, attempt: &Attempt) -> Result<(), Failure> {
    carry_over(launch)?;
    launch.command.envs(SWITCHES);
    launch.command.args(FLAGS.split_whitespace()).args(["--setting-sources", "", "--tools", ""]);
    match attempt.server() {
        Some(server) => {
            let entry = json!({"command": server.program(), "args": server.arguments()});
            let config = launch.write("mcp.json", json!({"mcpServers": {SERVER_NAME: entry}}).to_string())?;
            launch.command.arg("--mcp-config").arg(config);
            launch.command.arg("--allowedTools").arg(format!("mcp__{SERVER_NAME}"));
        }
        // One more guard, which would turn off our server with the rest.
        None => {
            launch.command.arg("--safe-mode");
        }
    }
    launch.option("--effort", attempt.effort);
    launch.command.arg("--json-schema").arg(relaxed(attempt.schema).to_string());
    Ok(())
}

fn carry_over(launch: &mut Launch) -> Result<(), Failure> {
    let settings = launch.write("settings.json", user_settings(CARRIED)?.to_string())?;
    launch.command.arg("--settings").arg(settings);

    let clouds = clouds_in_use().map(|cloud| cloud.variables).collect::<Vec<_>>().join(" ");
    launch.command.envs(inherited(&clouds));
    let allowed = format!("{} {CONNECTION} {clouds}", CLIENT.variables);
    for (name, value) in user_settings("env")?["env"].as_object().into_iter().flatten() {
        if is_listed(name, &allowed) {
            launch.command.env(name, plain(value));
        }
    }
    if let Some(token) = setting("CLAUDE_CODE_OAUTH_TOKEN").or_else(|| variable(NESTED_TOKEN)) {
        launch.command.env("CLAUDE_CODE_OAUTH_TOKEN", token);
    }
    if has_rejected_key()? {
        launch.command.env_remove("ANTHROPIC_API_KEY");
    }
    Ok(())
}

fn read(finished: &Finished, _: &Path) -> RawReply {
    let events = objects(&finished.stdout);
    let Some(result) = last(&events, "result").or(events.last().filter(|event| event["type"].is_null()))
    else {
        return RawReply::only(Err(Failure::Silent));
    };
    let text = if let Some(failure) = stopped_by(&result["stop_reason"]) {
        Err(failure)
    } else if result["subtype"] == "error_max_structured_output_retries" {
        Err(Failure::Unparseable)
    } else if result["is_error"] == true {
        Err(failure(&[
            &result["api_error_status"],
            &result["api_error"],
            &result["result"],
            &result["errors"],
        ]))
    } else {
        answer(&result["structured_output"], &result["result"])
    };
    // `modelUsage` names the model that was asked for; only a message names the one that answered.
    let served = last(&events, "assistant").and_then(|event| string(&event["message"]["model"]));
    let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
    RawReply {
        model: served.filter(|model| model != "<synthetic>").or_else(|| busiest_model(&result["modelUsage"])),
        tokens: sum(counts.map(|count| &result["usage"][count])),
        cost: result["total_cost_usd"].as_f64(),
        ..RawReply::only(text)
    }
}
