//! Google's Gemini CLI.

use std::path::{Path, PathBuf};
use std::{fs, io};

use regex::Regex;
use serde_json::{Value, json};

use super::{Client, failure, names, objects, string, sum, user_folder, user_json};
use crate::platform;
use crate::process::Finished;
use crate::reviewer::call::{Request, Said};
use crate::reviewer::environment::{GOOGLE_CLOUD, inherited, variable};
use crate::reviewer::launch::Launch;
use crate::reviewer::{Failure, MAX_PROMPT_BYTES, Sight};

pub const CLIENT: Client = Client {
    name: "gemini",
    vendor: "google",
    confined: true,
    login: "Run `gemini` once to log in, or set GEMINI_API_KEY",
    sight: Sight::Tools,
    models: || names("pro flash"),
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "GEMINI_API_* GEMINI_MODEL GEMINI_DEFAULT_AUTH_TYPE GEMINI_CLI_CUSTOM_HEADERS GEMINI_FORCE_* \
        GEMINI_CLI_USE_COMPUTE_ADC GEMINI_CLI_SYSTEM_* GOOGLE_API_KEY GOOGLE_GENAI_* GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL \
        GOOGLE_CLOUD_ACCESS_TOKEN CLOUD_SHELL",
    default_model: || variable("GEMINI_MODEL").or_else(|| string(&user_settings().ok()?["model"]["name"])),
    alias: |_| None,
    effort: |_, _| None,
    prepare,
    is_offline: |printed| {
        printed.lines().any(|line| line.starts_with("Attempt ") && line.contains("fetch failed"))
    },
    read,
};

const FLAGS: &str = "--output-format json --skip-trust -e none --allowed-mcp-server-names none";
const LOGIN_FILES: [&str; 4] =
    ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id"];
const READ_TOOLS: [&str; 4] = ["read_file", "list_directory", "glob", "grep_search"];

const ESCAPE_NOTE: &str = "In transit, one backslash was put before every at sign below. It is not part of the \
    text: read and quote the text without it.";

fn home() -> PathBuf {
    user_folder("GEMINI_CLI_HOME", "")
}

fn user_settings() -> Result<Value, Failure> {
    user_json(&home().join(".gemini/settings.json"), "security model modelConfigs billing privacy")
}

fn prepare(launch: &mut Launch, request: &Request) -> Result<(), Failure> {
    let tools = request.export.map_or(&[][..], |_| &READ_TOOLS);
    make_home(launch, &user_settings()?, tools)?;
    let rule = |tool: &str, decision: &str, priority: u16| {
        format!("[[rule]]\ntoolName = {tool:?}\ndecision = {decision:?}\npriority = {priority}\n")
    };
    let rules = tools.iter().map(|tool| rule(tool, "allow", 999)).chain([rule("*", "deny", 998)]);
    let policy = launch.write("policy.toml", rules.collect::<String>())?;
    // It runs just below its home, whose `.env` ends its search for one. No prompt can guess this name.
    let (home, work) = (launch.path(""), launch.path(&format!("work-{:08x}", fastrand::u32(..))));
    request.export.map_or_else(|| fs::create_dir(&work), |export| link_files(export, &work))?;
    launch.command.current_dir(work).env("GEMINI_CLI_HOME", home).envs(inherited(GOOGLE_CLOUD));
    launch.command.env("GEMINI_CLI_NO_RELAUNCH", "true").env("NO_BROWSER", "true");
    launch.command.args(FLAGS.split_whitespace()).arg("--admin-policy").arg(policy);
    if let Some(escaped) = escape_mentions(request.prompt, request.export.is_some()) {
        launch.stdin = escaped.into();
    }
    Ok(())
}

fn link_files(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let entry = entry?;
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() { link_files(&source, &target) } else { fs::hard_link(source, target) }
    })
}

/// Once any `@path` names something that gemini can see, it attaches that and respaces every `@` in the
/// prompt. Its folder is empty, so without an export only a path to the folder itself can do so.
fn escape_mentions(prompt: &str, has_export: bool) -> Option<String> {
    let to_own_folder = r#"@"?(?:\S*[/\\])?\.+/*(?:[^\w./]|$)"#;
    let mention =
        Regex::new(if has_export { r"@\S" } else { to_own_folder }).expect("the patterns are valid");
    mention.is_match(prompt).then(|| format!("{ESCAPE_NOTE}\n\n{}", prompt.replace('@', "\\@")))
}

/// A home that has the user's login, provider and model and nothing else of theirs. The chat log,
/// which holds the prompt, goes there too.
fn make_home(launch: &Launch, user: &Value, tools: &[&str]) -> io::Result<()> {
    let mut settings = json!({
        "general": {"maxAttempts": 2, "enableAutoUpdate": false},
        "context": {"memoryBoundaryMarkers": [], "includeDirectoryTree": false},
        "experimental": {"enableAgents": false},
        "hooksConfig": {"enabled": false},
        "skills": {"enabled": false},
        // Gemini ignores `--admin-policy` on a machine that has policies of its own.
        "tools": {"core": tools},
    });
    for path in ["/security/auth", "/model/name", "/modelConfigs", "/billing", "/privacy"] {
        if let Some(value) = user.pointer(path) {
            *path.split('/').skip(1).fold(&mut settings, |table, key| &mut table[key]) = value.clone();
        }
    }
    launch.write(".gemini/settings.json", settings.to_string())?;
    let (theirs, ours) = (home().join(".gemini"), launch.path(".gemini"));
    for name in LOGIN_FILES.into_iter().filter(|name| theirs.join(name).exists()) {
        platform::symlink(&theirs.join(name), &ours.join(name))?;
    }
    // Gemini loads the nearest `.env` above its folder. Even an empty one ends that search.
    match [theirs.join(".env"), home().join(".env")].into_iter().find(|file| file.exists()) {
        Some(file) => platform::symlink(&file, &ours.join(".env")),
        None => launch.write(".gemini/.env", "").map(drop),
    }
}

fn read(finished: &Finished) -> Said {
    // A failure's envelope is the last thing on stderr.
    let envelope =
        objects(&finished.stdout).pop().or_else(|| objects(&finished.stderr).pop()).unwrap_or_default();
    let (error, models) = (&envelope["error"], envelope["stats"]["models"].as_object());
    let text = match error {
        Value::Null => string(&envelope["response"]).ok_or(Failure::Silent),
        _ if error["type"] == "INVALID_STREAM" => Err(Failure::Silent),
        _ if error["code"] == 41 => Err(Failure::Auth),
        _ => Err(failure(&[&error["code"], &error["message"]])),
    };
    // A router model may have been called too, and a model that failed before another took over.
    let models = || models.into_iter().flatten();
    let main = models().filter(|(_, used)| used["roles"].is_null() || used["roles"]["main"].is_object());
    Said {
        model: main
            .max_by_key(|(_, used)| used["tokens"]["candidates"].as_u64())
            .map(|(name, _)| name.clone()),
        tokens: sum(models().map(|(_, used)| &used["tokens"]["total"])),
        ..Said::only(text)
    }
}
