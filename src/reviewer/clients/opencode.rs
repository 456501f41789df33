//! opencode. It runs with private folders for its settings, data and state, which hold the user's
//! providers and logins, and as an agent that may call nothing but our tools.

use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::{Value, json};

use super::client::Client;
use super::envelope::{failure, last, objects, stopped_by, string, sum};
use super::user_files;
use crate::policy::Effort;
use crate::process::Finished;
use crate::reviewer::attempt::{Attempt, MAX_PROMPT_BYTES, RawReply, Sight};
use crate::reviewer::environment::{GOOGLE_CLOUD, inherited, variable};
use crate::reviewer::launch::Launch;
use crate::reviewer::tools::SERVER_NAME;
use crate::reviewer::{Failure, effort};
use crate::text;

pub const CLIENT: Client = Client {
    name: "opencode",
    vendor: "opencode",
    confined: true,
    sight: Sight::Tools,
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "OPENCODE_API_KEY OPENCODE_AUTH_CONTENT OPENCODE_MODELS_* OPENCODE_DISABLE_MODELS_FETCH",
    login: "Run `opencode auth login`, and set `model` in its settings or name one as `opencode:PROVIDER/MODEL`",
    payer: || match default_model() {
        Some(model) => format!("its login or key for {}", provider_of(&model)),
        None => "the first provider for which it has a login or key".into(),
    },
    has_retired_login: || false,
    models: used_models,
    default_model,
    lesser_model: None,
    alias: |_| None,
    effort,
    prepare,
    is_stuck,
    read,
};

/// With a title given, it does not send the prompt once more to have one written. Only its log names the model.
const FLAGS: &str = "run --pure --format json --agent gainsay --title review --print-logs --log-level INFO";

const SWITCHES: &str = "OPENCODE_DISABLE_PROJECT_CONFIG OPENCODE_DISABLE_CLAUDE_CODE OPENCODE_DISABLE_EXTERNAL_SKILLS \
    OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_AUTOCOMPACT OPENCODE_DISABLE_LSP_DOWNLOAD";

const CARRIED: &str = "model provider enabled_providers disabled_providers";

/// The keys that it may choose a provider by, when the user has named no model anywhere.
const COMMON_KEYS: &str =
    "ANTHROPIC_* OPENAI_* GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_API_KEY XAI_API_KEY";

fn user_folder(name: &str, default: &str) -> PathBuf {
    user_files::folder(name, default).join("opencode")
}

/// Its settings files, weakest first, merged as it merges them.
fn user_settings() -> Result<Value, Failure> {
    let folder = user_folder("XDG_CONFIG_HOME", ".config");
    let mut files =
        Vec::from(["config.json", "opencode.json", "opencode.jsonc"].map(|name| folder.join(name)));
    files.extend(variable("OPENCODE_CONFIG").map(PathBuf::from));
    let in_home = dirs::home_dir().map(|home| home.join(".opencode"));
    for folder in in_home.into_iter().chain(variable("OPENCODE_CONFIG_DIR").map(PathBuf::from)) {
        files.extend(["opencode.json", "opencode.jsonc"].map(|name| folder.join(name)));
    }
    let mut settings = json!({});
    for file in files {
        merge(&mut settings, user_files::json(&file, CARRIED)?);
    }
    merge(
        &mut settings,
        user_files::json_in(&variable("OPENCODE_CONFIG_CONTENT").unwrap_or_default(), CARRIED)?,
    );
    Ok(settings)
}

fn merge(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            for (key, value) in over {
                merge(under.entry(key).or_insert(Value::Null), value);
            }
        }
        (under, over) => *under = over,
    }
}

/// What it remembers of the user's choices in its model picker.
fn picker() -> Value {
    let file = user_folder("XDG_STATE_HOME", ".local/state").join("model.json");
    user_files::json(&file, "recent favorite variant").unwrap_or_default()
}

/// It serves any provider, so only models that the user has used or marked are known to be theirs.
fn used_models() -> Vec<String> {
    let picker = picker();
    let entries = ["recent", "favorite"].into_iter().filter_map(|list| picker[list].as_array()).flatten();
    let name =
        |entry: &Value| Some(format!("{}/{}", string(&entry["providerID"])?, string(&entry["modelID"])?));
    entries.filter_map(name).take(4).collect()
}

fn default_model() -> Option<String> {
    string(&user_settings().ok()?["model"]).or_else(|| used_models().into_iter().next())
}

fn provider_of(model: &str) -> &str {
    model.split('/').next().unwrap_or_default()
}

fn effort(configured: Effort, model: Option<&str>) -> Option<String> {
    Some(effort::at_least(configured, model.and_then(|model| string(&picker()["variant"][model]))))
}

fn prepare(launch: &mut Launch, attempt: &Attempt) -> Result<(), Failure> {
    let mut settings = user_settings()?;
    let model = attempt.model.map(String::from).or_else(default_model);
    launch.command.envs(inherited(&key_variables(&settings, model.as_deref())));
    match model {
        Some(model) => settings["model"] = model.into(),
        // With no login it would fall back on a free hosted model, to which the user never chose to send code.
        None => {
            let mut disabled = settings["disabled_providers"].as_array().cloned().unwrap_or_default();
            disabled.push("opencode".into());
            settings["disabled_providers"] = disabled.into();
        }
    }
    let permission = json!({"*": "deny", format!("{SERVER_NAME}_*"): "allow"});
    settings["agent"] = json!({"gainsay": {"mode": "primary", "permission": permission}});
    settings["permission"] = permission;
    settings["share"] = "disabled".into();
    settings["snapshot"] = false.into();
    if let Some(server) = attempt.server() {
        let command: Vec<String> = [server.program().into()].into_iter().chain(server.arguments()).collect();
        settings["mcp"] = json!({SERVER_NAME: {"type": "local", "command": command}});
    }
    launch.write("config/opencode/opencode.json", settings.to_string())?;
    launch.link(&user_folder("XDG_DATA_HOME", ".local/share"), "data/opencode", &["auth.json"])?;
    let folders = [
        ("XDG_CONFIG_HOME", "config"),
        ("XDG_DATA_HOME", "data"),
        ("XDG_STATE_HOME", "state"),
        // Where it looks for `.opencode`. HOME itself must stay, for a cloud's credentials.
        ("OPENCODE_TEST_HOME", "home"),
    ];
    for (name, folder) in folders {
        launch.command.env(name, launch.path(folder));
    }
    launch.command.envs(SWITCHES.split_whitespace().map(|name| (name, "true")));
    // It would download its plugin library into every new settings folder.
    launch.command.env("npm_config_offline", "true");
    launch.command.args(FLAGS.split_whitespace());
    launch.option("--variant", attempt.effort);
    Ok(())
}

/// The variables of the model's provider, and any that its entry in the settings refers to.
fn key_variables(settings: &Value, model: Option<&str>) -> String {
    let provider = model.map(provider_of);
    let mut list = match provider {
        None => COMMON_KEYS.into(),
        Some("amazon-bedrock") => "AWS_*".into(),
        Some("google") => "GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_API_KEY".into(),
        Some("github-copilot") => "GITHUB_TOKEN".into(),
        Some("opencode") => String::new(),
        Some(name) if name.starts_with("google-vertex") => {
            format!("{GOOGLE_CLOUD} GOOGLE_VERTEX_* VERTEX_LOCATION")
        }
        Some(name) => {
            let prefix = name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            format!("{prefix}_API_KEY {prefix}_BASE_URL {prefix}_RESOURCE_NAME")
        }
    };
    let entry = provider.map_or(&settings["provider"], |name| &settings["provider"][name]);
    let reference = Regex::new(r"\{env:(\w+)\}").expect("the pattern is valid");
    for found in reference.captures_iter(&entry.to_string()) {
        list = format!("{list} {}", &found[1]);
    }
    for name in entry["env"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        list = format!("{list} {name}");
    }
    list
}

/// It retries a failed request for minutes, and tells only its log.
fn is_stuck(printed: &str) -> Option<Failure> {
    printed.lines().find_map(|line| {
        let (_, fields) = line.split_once(r#"message="stream error""#)?;
        Failure::described_by(fields.split_once(" error")?.1)
    })
}

fn read(finished: &Finished, _: &Path) -> RawReply {
    let events = objects(&finished.stdout);
    let log = text::decode(&finished.stderr);
    let steps = || events.iter().filter(|event| event["type"] == "step_finish").map(|event| &event["part"]);
    let text = match (last(&events, "error"), steps().next_back()) {
        (Some(event), _) => Err(fault(&event["error"], &log)),
        (None, Some(step)) => stopped_by(&step["reason"]).map_or_else(|| text_of(&events, step), Err),
        (None, None) => Err(Failure::Silent),
    };
    let model = log.rsplit_once(" modelID=").and_then(|(_, rest)| rest.split_whitespace().next());
    RawReply {
        model: model.map(String::from),
        tokens: sum(steps().map(|step| &step["tokens"]["total"])),
        cost: steps().filter_map(|step| step["cost"].as_f64()).reduce(|a, b| a + b),
        ..RawReply::only(text)
    }
}

/// Of a fault of its own it gives only a reference to its log.
fn fault(error: &Value, log: &str) -> Failure {
    let data = &error["data"];
    let logged = data["ref"].as_str().and_then(|id| log.split_once(&format!(r#"ref={id} error=""#)));
    match logged.and_then(|(_, rest)| rest.lines().next()?.split(r#"" cause="#).next()) {
        Some(message) => Failure::from_message(message),
        None => failure(&[&error["name"], &data["statusCode"], &data["message"]]),
    }
}

/// All that the model wrote in one step.
fn text_of(events: &[Value], step: &Value) -> Result<String, Failure> {
    let parts =
        events.iter().map(|event| &event["part"]).filter(|part| part["messageID"] == step["messageID"]);
    let texts = parts.filter(|part| part["type"] == "text").filter_map(|part| string(&part["text"]));
    texts.reduce(|all, next| all + "\n" + &next).ok_or(Failure::Silent)
}
