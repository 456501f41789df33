//! OpenAI's Codex CLI.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::{Client, failure, names, objects, string, sum, user_folder, user_text};
use crate::mask::Masked;
use crate::process::Finished;
use crate::reviewer::call::{Request, Said};
use crate::reviewer::environment::{inherited, is_listed, variable};
use crate::reviewer::launch::Launch;
use crate::reviewer::{Failure, MAX_PROMPT_BYTES, Sight, effort};
use crate::{platform, text};

pub const CLIENT: Client = Client {
    name: "codex",
    vendor: "openai",
    confined: true,
    login: "Run `codex login` or set CODEX_API_KEY",
    sight: Sight::Tools,
    models: || names("gpt-6.3-astra gpt-6.2-sol gpt-6-sol"),
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "OPENAI_* CODEX_API_KEY CODEX_ACCESS_TOKEN CODEX_HOME CODEX_CA_CERTIFICATE CODEX_OSS_*",
    default_model: || own_setting("model"),
    alias: |_| None,
    effort: |wanted, _| Some(effort::at_least(wanted, own_setting("model_reasoning_effort"))),
    prepare,
    is_offline,
    read,
};

/// The provider, login and model parts of the user's settings.
const CARRIED: &str = "model model_provider model_providers model_reasoning_effort model_context_window \
    model_catalog_json service_tier openai_base_url chatgpt_base_url cli_auth_credentials_store \
    forced_login_method forced_chatgpt_workspace_id";

const FLAGS: &str = "exec --json --ephemeral --skip-git-repo-check --color never --ignore-rules";

/// `--sandbox` must not be passed: it would override the `review` profile, and let codex read everywhere.
const OVERRIDES: &str = r#"approval_policy="never" project_doc_max_bytes=0 project_root_markers=[]
    skills.include_instructions=false web_search="disabled" agents.enabled=false analytics.enabled=false
    shell_environment_policy.inherit="core" default_permissions="review""#;

const FEATURES_OFF: &str = "view_image hooks plugins apps multi_agent goals image_generation shell_snapshot \
    unbounded_connection_retries";
const SHELL_FEATURES: &str = "shell_tool unified_exec";

fn home() -> PathBuf {
    user_folder("CODEX_HOME", ".codex")
}

fn user_settings() -> Result<Table, Failure> {
    let mut settings: Table =
        user_text(&home().join("config.toml"))?.parse().map_err(|_| Failure::BadSettings)?;
    let profile =
        settings.get("profile").and_then(|name| settings.get("profiles")?.get(name.as_str()?)?.as_table());
    settings.extend(profile.cloned().unwrap_or_default());
    settings.retain(|key, _| is_listed(key, CARRIED));
    if !settings.contains_key("model_provider") && !settings.contains_key("openai_base_url") {
        settings.extend(
            gateway(uses_keyring(&settings) || home().join("auth.json").exists()).unwrap_or_default(),
        );
    }
    let chosen = settings.get("model_provider").and_then(Value::as_str).unwrap_or("openai").to_owned();
    if let Some(Value::Table(providers)) = settings.get_mut("model_providers") {
        providers.retain(|name, _| name == chosen);
    }
    Ok(settings)
}

fn own_setting(key: &str) -> Option<String> {
    user_settings().ok()?.get(key)?.as_str().map(String::from)
}

fn uses_keyring(settings: &Table) -> bool {
    matches!(settings.get("cli_auth_credentials_store").and_then(Value::as_str), Some("keyring" | "auto"))
}

/// Codex no longer reads OPENAI_BASE_URL. With no login to use, it would send that server's key, and
/// the prompt, to OpenAI.
fn gateway(has_login: bool) -> Option<Table> {
    let url = variable("OPENAI_BASE_URL")?;
    let spare_key = (!has_login).then_some("OPENAI_API_KEY");
    let key = ["CODEX_API_KEY"].into_iter().chain(spare_key).find(|name| variable(name).is_some())?;
    Some(toml::toml! {
        model_provider = "gateway"
        model_providers.gateway = { name = "gateway", base_url = url, env_key = key, wire_api = "responses" }
    })
}

fn prepare(launch: &mut Launch, request: &Request) -> Result<(), Failure> {
    launch.command.args(FLAGS.split_whitespace());
    carry_over(launch)?;
    let schema = launch.write("schema.json", request.schema.to_string())?;
    let shell = request.export.map_or(SHELL_FEATURES, |_| "");
    let features = FEATURES_OFF.split_whitespace().chain(shell.split_whitespace());
    let readable =
        format!("permissions.review.filesystem={}", readable(Path::new(launch.command.get_program())));
    launch.command.args(features.flat_map(|feature| ["--disable", feature]));
    launch.command.args(OVERRIDES.split_whitespace().chain([&*readable]).flat_map(|setting| ["-c", setting]));
    if let Some(effort) = request.effort {
        launch.command.arg("-c").arg(format!("model_reasoning_effort={effort:?}"));
    }
    // Only its log says which model it chose.
    launch.command.env("RUST_LOG", "codex_exec=info");
    launch.command.arg("--output-schema").arg(schema).arg("-");
    Ok(())
}

/// Gives codex a home of its own where the login allows it, since it always sends the AGENTS.md in its home.
fn carry_over(launch: &mut Launch) -> Result<(), Failure> {
    let (home, settings) = (home(), user_settings()?);
    let provider = settings.get("model_providers").and_then(|all| all.as_table()?.values().next());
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
            user_text(&home.join("AGENTS.md"))? + &user_text(&home.join("AGENTS.override.md"))?;
        if Masked::text(&instructions).as_str() != instructions {
            return Err(Failure::SecretInInstructions);
        }
        let carried = settings.iter().flat_map(|(key, value)| ["-c".into(), format!("{key}={value}")]);
        launch.command.arg("--ignore-user-config").args(carried);
        return Ok(());
    }
    launch.write("home/config.toml", settings.to_string())?;
    let own_home = launch.path("home");
    for name in ["auth.json", ".env"].into_iter().filter(|name| home.join(name).exists()) {
        platform::symlink(&home.join(name), &own_home.join(name))?;
    }
    launch.command.env("CODEX_HOME", own_home);
    Ok(())
}

/// What commands may read: the system's programs, the working folder, and codex's own files.
fn readable(program: &Path) -> Value {
    let program = program.canonicalize().unwrap_or(program.into());
    let package = program.ancestors().find(|folder| folder.ends_with("node_modules/@openai"));
    let own_files = package.unwrap_or(&program).to_string_lossy();
    let readable = [":minimal", ":workspace_roots", &own_files];
    let mut places = Table::from_iter(readable.map(|place| (place.into(), "read".into())));
    // The system's folders may hold the checkout itself, as /usr/src/app does in many containers.
    let here = std::env::current_dir().unwrap_or_default();
    let checkout = here.ancestors().find(|folder| folder.join(".git").exists());
    let in_system =
        checkout.filter(|folder| ["/usr", "/etc", "/opt"].iter().any(|system| folder.starts_with(system)));
    places.extend(in_system.map(|folder| (folder.to_string_lossy().into(), "none".into())));
    Value::Table(places)
}

/// Codex tries a WebSocket first, and then HTTPS, which a proxy may let through where the other failed.
fn is_offline(printed: &str) -> bool {
    let has_proxy = || inherited("HTTPS_PROXY https_proxy ALL_PROXY all_proxy").next().is_some();
    let mut retries =
        printed.lines().filter_map(|line| line.strip_prefix(r#"{"type":"error","message":"Reconnecting"#));
    retries.any(|retry| {
        retry.contains("(Connection failed")
            || (retry.contains(" 4/5 ")
                && Failure::described_by(retry) == Some(Failure::Offline)
                && !has_proxy())
    })
}

fn read(finished: &Finished) -> Said {
    let events = objects(&finished.stdout);
    let last = |kind: &str| events.iter().rfind(|event| event["type"] == kind);
    let message = events
        .iter()
        .rfind(|event| event["type"] == "item.completed" && event["item"]["type"] == "agent_message");
    let text = match (last("turn.failed"), last("turn.completed"), last("error")) {
        (Some(failed), ..) => Err(failure(&[&failed["error"]["message"]])),
        (None, None, Some(error)) => Err(failure(&[&error["message"]])),
        (None, None, None) => Err(Failure::Silent),
        (None, Some(_), _) => message.and_then(|event| string(&event["item"]["text"])).ok_or(Failure::Silent),
    };
    let tokens = last("turn.completed")
        .and_then(|turn| sum([&turn["usage"]["input_tokens"], &turn["usage"]["output_tokens"]]));
    let log = text::decode(&finished.stderr);
    let configured =
        log.split_once("SessionConfiguredEvent {").and_then(|(_, event)| event.split_once(" model: \""));
    let model = configured.and_then(|(_, rest)| rest.split('"').next()).map(String::from);
    Said { model, tokens, ..Said::only(text) }
}
