//! Google's Gemini CLI. It runs from a private home that holds the user's login and nothing else of
//! theirs. The chat log, which holds the prompt, goes there too.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::{Value, json};

use super::client::{Client, names};
use super::envelope::{failure, objects, string, sum};
use super::user_files;
use crate::platform;
use crate::process::Finished;
use crate::reviewer::attempt::{Attempt, MAX_PROMPT_BYTES, RawReply, Sight};
use crate::reviewer::environment::{GOOGLE_CLOUD, inherited, variable};
use crate::reviewer::launch::Launch;
use crate::reviewer::tools::SERVER_NAME;
use crate::reviewer::{Failure, model};

pub const CLIENT: Client = Client {
    name: "gemini",
    vendor: "google",
    confined: true,
    sight: Sight::Tools,
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "GEMINI_API_* GEMINI_MODEL GEMINI_DEFAULT_AUTH_TYPE GEMINI_CLI_CUSTOM_HEADERS GEMINI_FORCE_* \
        GEMINI_CLI_USE_COMPUTE_ADC GEMINI_CLI_SYSTEM_* GOOGLE_API_KEY GOOGLE_GENAI_* GOOGLE_GEMINI_BASE_URL \
        GOOGLE_VERTEX_BASE_URL GOOGLE_CLOUD_ACCESS_TOKEN CLOUD_SHELL",
    login: "Set GEMINI_API_KEY, or run `gemini` once to log in with a work account",
    payer,
    has_retired_login,
    models: || names("pro flash"),
    default_model: || Some(default_model()),
    lesser_model: Some("flash"),
    alias: |_| None,
    // It has no flag for effort, and its models think at their highest level unasked.
    effort: |_, _| Some("high".into()),
    prepare,
    is_stuck,
    read,
};

const FLAGS: &str = "--output-format json --skip-trust -e none";
const LOGIN_FILES: [&str; 4] =
    ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id"];

/// With no tool at all gemini sends an empty list of them, which the API rejects. This one can see
/// only its empty folder. It stays beside our server too, which may fail to start.
const HARMLESS_TOOL: &str = "list_directory";

const ESCAPE_NOTE: &str = "In transit, one backslash was put before every at sign below. It is not part of the \
    text: read and quote the text without it.";

fn home() -> PathBuf {
    user_files::folder("GEMINI_CLI_HOME", "")
}

fn user_settings() -> Result<Value, Failure> {
    user_files::json(&home().join(".gemini/settings.json"), "security model modelConfigs billing privacy")
}

/// The file of variables that gemini would load for the user.
fn dotenv() -> Option<PathBuf> {
    [".gemini/.env", ".env"].into_iter().map(|name| home().join(name)).find(|file| file.exists())
}

/// A variable as gemini would see it: the environment wins over its file.
fn setting(name: &str) -> Option<String> {
    variable(name).or_else(|| {
        let text = user_files::text(&dotenv()?).ok()?;
        let mut lines = text.lines().map(|line| line.trim().trim_start_matches("export "));
        let value = lines.find_map(|line| line.strip_prefix(name)?.trim_start().strip_prefix('='))?;
        Some(value.split_whitespace().next()?.trim_matches(['"', '\'']).to_owned())
    })
}

/// The user's choice, or else the strongest. Left to itself, gemini's router sends most reviews to Flash.
fn default_model() -> String {
    let chosen = setting("GEMINI_MODEL").or_else(|| string(&user_settings().ok()?["model"]["name"]));
    chosen.filter(|name| model::is_definite(name)).unwrap_or("pro".into())
}

/// A Google login still works for a work account, which needs a Cloud project.
fn has_retired_login() -> bool {
    let login = &user_settings().unwrap_or_default()["security"]["auth"]["selectedType"];
    login == "oauth-personal"
        && setting("GOOGLE_CLOUD_PROJECT").or(setting("GOOGLE_CLOUD_PROJECT_ID")).is_none()
}

fn payer() -> String {
    let settings = user_settings().unwrap_or_default();
    let payer = match settings["security"]["auth"]["selectedType"].as_str() {
        Some("oauth-personal") => "its Google login, which must be a work account",
        Some("vertex-ai" | "compute-default-credentials" | "cloud-shell") => "your Google Cloud project",
        None if variable("GOOGLE_GENAI_USE_VERTEXAI").is_some() => "your Google Cloud project",
        _ if variable("GEMINI_API_KEY").is_some() => "GEMINI_API_KEY",
        _ => "the API key that it has stored",
    };
    payer.into()
}

fn prepare(launch: &mut Launch, attempt: &Attempt) -> Result<(), Failure> {
    make_home(launch, attempt)?;
    let policy = format!(
        "[[rule]]\ntoolName = '*'\nmcpName = '{SERVER_NAME}'\ndecision = 'allow'\npriority = 999\n\
         [[rule]]\ntoolName = '{HARMLESS_TOOL}'\ndecision = 'allow'\npriority = 999\n\
         [[rule]]\ntoolName = '*'\ndecision = 'deny'\npriority = 998\n"
    );
    let policy = launch.write("policy.toml", policy)?;
    launch.command.args(FLAGS.split_whitespace()).arg("--admin-policy").arg(policy);
    launch.command.args(["--allowed-mcp-server-names", SERVER_NAME]);
    if attempt.model.is_none() {
        launch.command.arg(format!("--model={}", default_model()));
    }
    // It runs just below its home, whose `.env` ends its search for one. No prompt can guess this name.
    let work = launch.path(&format!("work-{:08x}", fastrand::u32(..)));
    fs::create_dir(&work)?;
    launch.command.env("GEMINI_CLI_HOME", launch.path("")).current_dir(work).envs(inherited(GOOGLE_CLOUD));
    launch.command.env("GEMINI_CLI_NO_RELAUNCH", "true").env("NO_BROWSER", "true");
    if names_its_folder(attempt.prompt) {
        launch.stdin = format!("{ESCAPE_NOTE}\n\n{}", attempt.prompt.replace('@', "\\@")).into();
    }
    Ok(())
}

/// Once any `@path` names something that gemini can see, it attaches that and respaces every `@` in the
/// prompt. Its folder is empty, so only a path to the folder itself can do so.
fn names_its_folder(prompt: &str) -> bool {
    Regex::new(r#"@"?(?:\S*[/\\])?\.+/*(?:[^\w./]|$)"#).expect("the pattern is valid").is_match(prompt)
}

fn make_home(launch: &Launch, attempt: &Attempt) -> Result<(), Failure> {
    let mut settings = json!({
        "general": {"maxAttempts": 2, "enableAutoUpdate": false},
        "context": {"memoryBoundaryMarkers": [], "includeDirectoryTree": false},
        "experimental": {"enableAgents": false},
        "hooksConfig": {"enabled": false},
        "skills": {"enabled": false},
        // Gemini ignores `--admin-policy` on a machine that has policies of its own.
        "tools": {"core": [HARMLESS_TOOL]},
    });
    if let Some(server) = attempt.server() {
        let entry = json!({"command": server.program(), "args": server.arguments(), "trust": true});
        settings["mcpServers"] = json!({SERVER_NAME: entry});
    }
    let user = user_settings()?;
    for path in ["/security/auth", "/modelConfigs", "/billing", "/privacy"] {
        if let Some(value) = user.pointer(path) {
            *path.split('/').skip(1).fold(&mut settings, |table, key| &mut table[key]) = value.clone();
        }
    }
    // With a key and another address, but no chosen login, gemini picks a kind that it then rejects.
    let is_set = |name| setting(name).is_some();
    if user.pointer("/security/auth/selectedType").is_none()
        && is_set("GEMINI_API_KEY")
        && !(is_set("GOOGLE_GENAI_USE_VERTEXAI") || is_set("GOOGLE_GENAI_USE_GCA"))
    {
        settings["security"]["auth"]["selectedType"] = "gemini-api-key".into();
    }
    launch.write(".gemini/settings.json", settings.to_string())?;
    launch.link(&home().join(".gemini"), ".gemini", &LOGIN_FILES)?;
    // Gemini loads the nearest `.env` above its folder. Even an empty one ends that search.
    match dotenv() {
        Some(file) => platform::symlink(&file, &launch.path(".gemini/.env"))?,
        None => fs::write(launch.path(".gemini/.env"), "")?,
    }
    Ok(())
}

fn is_stuck(printed: &str) -> Option<Failure> {
    let is_offline =
        printed.lines().any(|line| line.starts_with("Attempt ") && line.contains("fetch failed"));
    if is_offline { Some(Failure::Offline) } else { None }
}

fn read(finished: &Finished, _: &Path) -> RawReply {
    // A failure's envelope is the last thing on stderr.
    let envelope =
        objects(&finished.stdout).pop().or_else(|| objects(&finished.stderr).pop()).unwrap_or_default();
    let error = &envelope["error"];
    let text = match error {
        Value::Null => string(&envelope["response"]).ok_or(Failure::Silent),
        _ => Err(match failure(&[&error["code"], &error["message"]]) {
            telling @ (Failure::Refused | Failure::LoginRetired) => telling,
            _ if error["type"] == "INVALID_STREAM" => Failure::Silent,
            _ if error["code"] == 41 => Failure::Auth,
            other => other,
        }),
    };
    // A router model may have been called too, and a model that failed before another took over.
    let models = || envelope["stats"]["models"].as_object().into_iter().flatten();
    let main = models().filter(|(_, used)| used["roles"].is_null() || used["roles"]["main"].is_object());
    RawReply {
        model: main
            .max_by_key(|(_, used)| used["tokens"]["candidates"].as_u64())
            .map(|(name, _)| name.clone()),
        tokens: sum(models().map(|(_, used)| &used["tokens"]["total"])),
        ..RawReply::only(text)
    }
}
