//! xAI's Grok Build. It runs with a private `GROK_HOME` that points back at the user's login. It would
//! also load the settings of other agents, and it attaches any file that the prompt names as `@path`.

use std::path::{Path, PathBuf};

use regex::Regex;
use toml::{Table, Value};

use super::client::{Client, names};
use super::envelope::{answer, busiest_model, failure, objects, stopped_by};
use super::user_files;
use crate::process::Finished;
use crate::reviewer::attempt::{Attempt, MAX_PROMPT_BYTES, RawReply, Sight};
use crate::reviewer::environment::{inherited, is_listed, variable};
use crate::reviewer::launch::{Launch, MAX_TOOL_ANSWER};
use crate::reviewer::tools::SERVER_NAME;
use crate::reviewer::{Failure, effort};

pub const CLIENT: Client = Client {
    name: "grok",
    vendor: "xai",
    confined: true,
    sight: Sight::Tools,
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "XAI_* GROK_CODE_XAI_API_KEY GROK_DEPLOYMENT_KEY GROK_AUTH_* GROK_OIDC_* GROK_OAUTH2_* \
        GROK_CLI_CHAT_PROXY_BASE_URL GROK_XAI_API_BASE_URL GROK_MODELS_* GROK_DEFAULT_MODEL",
    login: "Run `grok login` or set XAI_API_KEY",
    payer,
    has_retired_login: || false,
    models: || names("grok-4.6 grok-4.5"),
    default_model: || variable("GROK_DEFAULT_MODEL").or_else(|| own_setting(&["models", "default"])),
    lesser_model: None,
    alias: |name| own_setting(&["model", name, "model"]),
    effort: |configured, _| {
        Some(effort::at_least(configured, own_setting(&["models", "default_reasoning_effort"])))
    },
    prepare,
    is_stuck: |_| None,
    read,
};

/// The two tools through which it reaches MCP servers. `use_tool` can take its arguments from a file,
/// hence the rule against reading.
const MCP_TOOLS: &str = "search_tool,use_tool";
const FLAGS: &str = "--verbatim --output-format json --permission-mode dontAsk --deny Read(**) --deny Read(/**) \
    --disable-web-search --no-subagents --no-memory --no-auto-update";

/// The provider, login and model parts of the user's settings.
const CARRIED: &str = "model models model_providers endpoints auth auth_provider grok_com_config";

/// Each of these is set to `false`, as is every `GROK_AGENT_KIND_ENABLED` for the agents and kinds below.
const SWITCHED_OFF: &str = "GROK_TURN_SUMMARY GROK_TITLE_REFRESH GROK_SESSION_RECAP GROK_MANAGED_MCPS_ENABLED \
    GROK_MANAGED_MCP_GATEWAY_TOOLS_ENABLED GROK_TELEMETRY_TRACE_UPLOAD GROK_WORKFLOWS";
const OTHER_AGENTS: [&str; 3] = ["CLAUDE", "CURSOR", "CODEX"];
const KINDS: [&str; 5] = ["AGENTS", "RULES", "HOOKS", "MCPS", "SKILLS"];

const WIDE_AT: &str = "\u{ff20}";
const ESCAPE_NOTE: &str = "In transit, some at signs below were replaced by the wide at sign \u{ff20}. Read each \
    as a plain at sign.";

fn home() -> PathBuf {
    user_files::folder("GROK_HOME", ".grok")
}

fn user_settings() -> Result<Table, Failure> {
    let mut settings = user_files::toml(&home().join("config.toml"))?;
    settings.retain(|key, _| is_listed(key, CARRIED));
    Ok(settings)
}

fn own_setting(path: &[&str]) -> Option<String> {
    let settings = Value::Table(user_settings().ok()?);
    path.iter().try_fold(&settings, |table, key| table.get(key))?.as_str().map(String::from)
}

fn login_file() -> PathBuf {
    variable("GROK_AUTH_PATH").map_or_else(|| home().join("auth.json"), PathBuf::from)
}

fn payer() -> String {
    let model = (CLIENT.default_model)().unwrap_or_default();
    if own_setting(&["model", &model, "api_key"]).is_some() {
        return "the key in its settings".into();
    }
    if let Some(name) = own_setting(&["model", &model, "env_key"]) {
        return name;
    }
    match user_files::first_set("XAI_API_KEY GROK_CODE_XAI_API_KEY") {
        Some(name) if !login_file().exists() => name,
        _ => "its stored login".into(),
    }
}

fn prepare(launch: &mut Launch, attempt: &Attempt) -> Result<(), Failure> {
    let mut settings = user_settings()?;
    launch.command.envs(inherited(&key_variables(&settings).join(" ")));
    keep_to_the_review(&mut settings)?;
    launch.command.args(FLAGS.split_whitespace()).args(["--tools", MCP_TOOLS]);
    match attempt.server() {
        Some(server) => {
            let program = server.program();
            let arguments = server.arguments();
            let entry = toml::toml! { command = program args = arguments };
            settings
                .insert("mcp_servers".into(), Table::from_iter([(SERVER_NAME.into(), entry.into())]).into());
            launch.command.arg("--allow").arg(format!("MCPTool({SERVER_NAME}__*)"));
            launch.command.env("GROK_MAX_MCP_OUTPUT_BYTES", MAX_TOOL_ANSWER.to_string());
        }
        None => {
            launch.command.args(["--disallowed-tools", MCP_TOOLS]);
        }
    }
    launch.write("home/config.toml", settings.to_string())?;
    // What an organisation has laid down still applies.
    launch.link(&home(), "home", &["managed_config.toml", "requirements.toml"])?;
    launch.command.env("GROK_HOME", launch.path("home")).env("GROK_AUTH_PATH", login_file());
    // Left alone, it retries a dead connection for minutes.
    launch.command.env("GROK_MAX_RETRIES", "2");
    launch.command.envs(SWITCHED_OFF.split_whitespace().map(|name| (name, "false")));
    for agent in OTHER_AGENTS {
        launch.command.envs(KINDS.map(|kind| (format!("GROK_{agent}_{kind}_ENABLED"), "false")));
    }

    // Grok does not read stdin.
    launch.stdin = "".into();
    let prompt = launch.write("prompt.txt", escape_mentions(attempt.prompt))?;
    launch.command.arg("--prompt-file").arg(prompt).arg("--json-schema").arg(attempt.schema.to_string());
    launch.option("--effort", attempt.effort);
    Ok(())
}

/// The variables in which the user's own models keep their keys.
fn key_variables(settings: &Table) -> Vec<&str> {
    let tables = ["model", "model_providers"].into_iter().filter_map(|key| settings.get(key)?.as_table());
    let mut found = Vec::new();
    for entry in tables.flat_map(Table::values) {
        match entry.get("env_key") {
            Some(Value::String(name)) => found.push(name.as_str()),
            Some(Value::Array(names)) => found.extend(names.iter().filter_map(Value::as_str)),
            _ => {}
        }
        let headers = entry.get("env_http_headers").and_then(Value::as_table);
        found.extend(headers.into_iter().flat_map(Table::values).filter_map(Value::as_str));
    }
    found
}

fn keep_to_the_review(settings: &mut Table) -> Result<(), Failure> {
    let mut add = |name: &str, entries: Table| {
        let table = settings.entry(name).or_insert(Table::new().into());
        table.as_table_mut().map(|table| table.extend(entries)).ok_or(Failure::BadSettings)
    };
    // No switch stops it from sending the prompt once more, for a title. A model with no address does.
    add("model", toml::toml! { no-title = { model = "none", base_url = "none:", max_retries = 0 } })?;
    add("models", toml::toml! { session_summary = "no-title" })?;
    add("skills", toml::toml! { ignore = ["/"] })
}

/// Its folder is empty, so only a path that leads out of it can name a file. No escape hides one from grok.
fn escape_mentions(prompt: &str) -> String {
    let leads_out = Regex::new(r"@(?:[^\w\s]*[/~]|\S*\.\.)\S*").expect("the pattern is valid");
    if !leads_out.is_match(prompt) {
        return prompt.into();
    }
    let escaped = leads_out.replace_all(prompt, |mention: &regex::Captures| mention[0].replace('@', WIDE_AT));
    format!("{ESCAPE_NOTE}\n\n{escaped}")
}

/// It calls every fault of the API an internal error, and puts the real one after that.
fn fault(message: &serde_json::Value) -> Failure {
    let Some(inner) = message.as_str().and_then(|text| text.strip_prefix("Internal error: ")) else {
        return failure(&[message]);
    };
    match serde_json::from_str::<serde_json::Value>(inner) {
        Ok(details) if details["message"].is_string() => failure(&[&details["message"]]),
        _ => Failure::from_message(inner),
    }
}

fn read(finished: &Finished, _: &Path) -> RawReply {
    let envelope = objects(&finished.stdout).pop().unwrap_or_default();
    let text = if envelope["type"] == "error" {
        Err(fault(&envelope["message"]))
    } else if let Some(failure) = stopped_by(&envelope["stopReason"]) {
        Err(failure)
    } else {
        answer(&envelope["structuredOutput"], &envelope["text"]).map(|text| text.replace(WIDE_AT, "@"))
    };
    RawReply {
        model: busiest_model(&envelope["modelUsage"]),
        tokens: envelope["usage"]["total_tokens"].as_u64(),
        cost: envelope["total_cost_usd"].as_f64(),
        ..RawReply::only(text)
    }
}
