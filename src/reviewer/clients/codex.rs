//! OpenAI's Codex CLI. Its shell is off, and a permission profile keeps its remaining tools to its empty
//! folder. Where the login allows it, it runs from a private home.

use std::path::{Path, PathBuf};

use toml::{Table, Value};
use walkdir::WalkDir;

use super::client::{Client, names};
use super::envelope::{failure, last, objects, string, sum};
use super::user_files;
use crate::mask::Masked;
use crate::process::Finished;
use crate::reviewer::attempt::{Attempt, MAX_PROMPT_BYTES, RawReply, Sight};
use crate::reviewer::environment::{inherited, is_listed, variable};
use crate::reviewer::launch::Launch;
use crate::reviewer::tools::{SERVER_NAME, Server};
use crate::reviewer::{Failure, effort};
use crate::text;

pub const CLIENT: Client = Client {
    name: "codex",
    vendor: "openai",
    confined: true,
    sight: Sight::Tools,
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "OPENAI_* CODEX_API_KEY CODEX_ACCESS_TOKEN CODEX_HOME CODEX_CA_CERTIFICATE CODEX_OSS_*",
    login: "Run `codex login` or set CODEX_API_KEY",
    payer,
    has_retired_login: || false,
    models,
    default_model: || own_setting("model"),
    lesser_model: None,
    alias: |_| None,
    effort: |configured, _| Some(effort::at_least(configured, own_setting("model_reasoning_effort"))),
    prepare,
    is_stuck,
    read,
};

/// The provider, login and model parts of the user's settings.
const CARRIED: &str = "model model_provider model_providers model_context_window \
    model_catalog_json service_tier openai_base_url chatgpt_base_url cli_auth_credentials_store \
    forced_login_method forced_chatgpt_workspace_id";

const FLAGS: &str = "exec --json --ephemeral --skip-git-repo-check --color never --ignore-rules";

/// `--sandbox` must not be passed: it would override the `review` profile, and let codex read everywhere.
const OVERRIDES: &str = r#"approval_policy="never" project_doc_max_bytes=0 project_root_markers=[]
    skills.include_instructions=false skills.bundled.enabled=false
    web_search="disabled" agents.enabled=false analytics.enabled=false
    shell_environment_policy.inherit="core" default_permissions="review"
    permissions.review.filesystem={":workspace_roots"="read"}"#;

const FEATURES_OFF: &str = "shell_tool unified_exec view_image hooks plugins apps multi_agent goals \
    image_generation shell_snapshot unbounded_connection_retries";

/// Deeper than codex looks.
const MAX_SKILL_DEPTH: usize = 8;

fn home() -> PathBuf {
    user_files::folder("CODEX_HOME", ".codex")
}

/// The user's settings, with their chosen profile laid over them.
fn all_settings() -> Result<Table, Failure> {
    let mut settings = user_files::toml(&home().join("config.toml"))?;
    let profile =
        settings.get("profile").and_then(|name| settings.get("profiles")?.get(name.as_str()?)?.as_table());
    settings.extend(profile.cloned().unwrap_or_default());
    Ok(settings)
}

/// The part of them that a review runs with.
fn user_settings() -> Result<Table, Failure> {
    let mut settings = all_settings()?;
    settings.retain(|key, _| is_listed(key, CARRIED));
    if !settings.contains_key("model_provider") && !settings.contains_key("openai_base_url") {
        settings.extend(gateway(&settings).unwrap_or_default());
    }
    let chosen = settings.get("model_provider").and_then(Value::as_str).unwrap_or("openai").to_owned();
    if let Some(Value::Table(providers)) = settings.get_mut("model_providers") {
        providers.retain(|name, _| name == chosen);
    }
    Ok(settings)
}

fn own_setting(key: &str) -> Option<String> {
    all_settings().ok()?.get(key)?.as_str().map(String::from)
}

/// The entry of the chosen provider, unless that is a built-in one.
fn provider(settings: &Table) -> Option<&Value> {
    settings.get("model_providers")?.as_table()?.values().next()
}

/// The catalogue that codex last fetched for this account, or else the one of the version that we test.
fn models() -> Vec<String> {
    let cache = user_files::json(&home().join("models_cache.json"), "models").unwrap_or_default();
    let mut listed: Vec<_> = cache["models"].as_array().into_iter().flatten().collect();
    listed.retain(|model| model["visibility"] == "list" && model["upgrade"].is_null());
    if listed.len() < 2 {
        return names("gpt-6.3-astra gpt-6.2-sol gpt-6-sol");
    }
    listed.sort_by_key(|model| model["priority"].as_i64());
    listed.into_iter().filter_map(|model| string(&model["slug"])).take(3).collect()
}

fn payer() -> String {
    let settings = user_settings().unwrap_or_default();
    if let Some(provider) = provider(&settings)
        && provider.get("requires_openai_auth") != Some(&Value::Boolean(true))
    {
        return provider
            .get("env_key")
            .and_then(Value::as_str)
            .unwrap_or("the provider in its settings")
            .into();
    }
    if let Some(name) = user_files::first_set("CODEX_API_KEY CODEX_ACCESS_TOKEN") {
        return name;
    }
    let login = user_files::json(&home().join("auth.json"), "tokens OPENAI_API_KEY").unwrap_or_default();
    if login["tokens"].is_object() {
        "its ChatGPT login".into()
    } else if login["OPENAI_API_KEY"].is_string() {
        "the API key that it has stored".into()
    } else {
        "its stored login".into()
    }
}

fn uses_keyring(settings: &Table) -> bool {
    matches!(settings.get("cli_auth_credentials_store").and_then(Value::as_str), Some("keyring" | "auto"))
}

/// Codex no longer reads OPENAI_BASE_URL. With no login to use, it would send that server's key, and
/// the prompt, to OpenAI.
fn gateway(settings: &Table) -> Option<Table> {
    let has_login = uses_keyring(settings) || home().join("auth.json").exists();
    let url = variable("OPENAI_BASE_URL")?;
    let key =
        user_files::first_set(if has_login { "CODEX_API_KEY" } else { "CODEX_API_KEY OPENAI_API_KEY" })?;
    Some(toml::toml! {
        model_provider = "gateway"
        model_providers.gateway = { name = "gateway", base_url = url, env_key = key, wire_api = "responses" }
    })
}

fn prepare(launch: &mut Launch, attempt: &Attempt) -> Result<(), Failure> {
    launch.command.args(FLAGS.split_whitespace());
    carry_over(launch)?;
    launch.command.args(FEATURES_OFF.split_whitespace().flat_map(|feature| ["--disable", feature]));
    let mut overrides = names(OVERRIDES);
    overrides.push(format!("skills.config={}", skills_turned_off()));
    if let Some(effort) = attempt.effort {
        overrides.push(format!("model_reasoning_effort={effort:?}"));
    }
    if let Some(server) = attempt.server() {
        overrides.push(format!("mcp_servers.{SERVER_NAME}={}", server_entry(server)));
        // Wait for the server. By default codex gives it a second, and then starts without it.
        overrides.push("mcp_optional_startup_grace_ms=0".into());
    }
    launch.command.args(overrides.iter().flat_map(|setting| ["-c", setting]));
    // Only its log says which model it chose.
    launch.command.env("RUST_LOG", "codex_exec=info");
    let schema = launch.write("schema.json", attempt.schema.to_string())?;
    launch.command.arg("--output-schema").arg(schema).arg("-");
    Ok(())
}

/// Codex adds a skill's whole text to any prompt that holds `$name`, and has no switch for all of them.
fn skills_turned_off() -> Value {
    let shared = dirs::home_dir().map(|home| home.join(".agents/skills"));
    let mut entries = Vec::new();
    for folder in shared.into_iter().chain([home().join("skills"), "/etc/codex/skills".into()]) {
        // What we cannot list, codex cannot either.
        for file in WalkDir::new(folder).follow_links(true).max_depth(MAX_SKILL_DEPTH).into_iter().flatten() {
            if file.file_name() == "SKILL.md" {
                let path = file.path().to_string_lossy().into_owned();
                entries.push(Value::Table(toml::toml! { path = path enabled = false }));
            }
        }
    }
    Value::Array(entries)
}

/// Left alone, codex hides a server's tools until the model writes a script that searches for them.
fn server_entry(server: &Server) -> Value {
    let program = server.program();
    let arguments = server.arguments();
    Value::Table(toml::toml! {
        command = program
        args = arguments
        default_tools_approval_mode = "approve"
        omit_tools_from = ["deferred", "code_mode"]
    })
}

/// Gives codex a home of its own where the login allows it, since it always sends the AGENTS.md in its home.
fn carry_over(launch: &mut Launch) -> Result<(), Failure> {
    let home = home();
    let settings = user_settings()?;
    let provider = provider(&settings);
    let field = |name: &str| provider.and_then(|provider| provider.get(name));
    let headers = field("env_http_headers").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let mut keys: Vec<_> = headers.chain(field("env_key")).filter_map(Value::as_str).collect();
    if settings.get("model_provider").and_then(Value::as_str).is_some_and(|name| name.contains("bedrock")) {
        keys.push("AWS_*");
    }
    launch.command.envs(inherited(&keys.join(" ")));

    let needs_login = provider.is_none() || field("requires_openai_auth") == Some(&Value::Boolean(true));
    // A login in the keyring is filed under the path of the real home.
    if uses_keyring(&settings) && needs_login && variable("CODEX_API_KEY").is_none() {
        let instructions =
            user_files::text(&home.join("AGENTS.md"))? + &user_files::text(&home.join("AGENTS.override.md"))?;
        if Masked::text(&instructions).as_str() != instructions {
            return Err(Failure::SecretInInstructions);
        }
        let carried = settings.iter().flat_map(|(key, value)| ["-c".into(), format!("{key}={value}")]);
        launch.command.arg("--ignore-user-config").args(carried);
        return Ok(());
    }
    launch.write("home/config.toml", settings.to_string())?;
    launch.link(&home, "home", &["auth.json", ".env"])?;
    launch.command.env("CODEX_HOME", launch.path("home"));
    Ok(())
}

/// Codex tries a WebSocket first, and then HTTPS, which a proxy may let through where the other failed.
fn is_stuck(printed: &str) -> Option<Failure> {
    let has_proxy = || user_files::first_set("HTTPS_PROXY https_proxy ALL_PROXY all_proxy").is_some();
    let mut retries =
        printed.lines().filter_map(|line| line.strip_prefix(r#"{"type":"error","message":"Reconnecting"#));
    let is_offline = retries.any(|retry| {
        retry.contains("(Connection failed")
            || (retry.contains(" 4/5 ")
                && Failure::described_by(retry) == Some(Failure::Offline)
                && !has_proxy())
    });
    if is_offline { Some(Failure::Offline) } else { None }
}

fn read(finished: &Finished, _: &Path) -> RawReply {
    let events = objects(&finished.stdout);
    let message = events
        .iter()
        .rfind(|event| event["type"] == "item.completed" && event["item"]["type"] == "agent_message");
    let text = match (last(&events, "turn.failed"), last(&events, "turn.completed"), last(&events, "error")) {
        (Some(failed), ..) => Err(failure(&[&failed["error"]["message"]])),
        (None, None, Some(error)) => Err(failure(&[&error["message"]])),
        (None, None, None) => Err(Failure::Silent),
        (None, Some(_), _) => message.and_then(|event| string(&event["item"]["text"])).ok_or(Failure::Silent),
    };
    let tokens = last(&events, "turn.completed")
        .and_then(|turn| sum([&turn["usage"]["input_tokens"], &turn["usage"]["output_tokens"]]));
    let log = text::decode(&finished.stderr);
    let configured =
        log.split_once("SessionConfiguredEvent {").and_then(|(_, event)| event.split_once(" model: \""));
    let model = configured.and_then(|(_, rest)| rest.split('"').next()).map(String::from);
    RawReply { model, tokens, ..RawReply::only(text) }
}
