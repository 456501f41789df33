//! What a person must have agreed to, or not switched off, for an agent to run its hook. These
//! files are only read: trust is never granted for the user.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::diagnosis::{Diagnosis, Health};
use crate::install::Agent;
use crate::install::draft::peek;
use crate::install::edit::json;
use crate::install::layout::{Layout, Worktree, resolve};
use crate::text::hex;

pub fn diagnoses(agent: Agent, layout: &Layout, here: &Worktree) -> Vec<Diagnosis> {
    let home = agent.home().unwrap_or_default();
    let mut diagnoses = Vec::new();
    match agent {
        Agent::Claude => {
            diagnoses.extend(switched_off(agent, &home, here, layout));
            diagnoses.extend(grok(here, layout));
        }
        Agent::Codex => diagnoses.push(codex(&home, &layout.main().unwrap_or(here).root, &here.root)),
        Agent::Gemini => {
            diagnoses.extend(switched_off(agent, &home, here, layout));
            diagnoses.push(gemini(&home, &here.root));
        }
        Agent::Copilot => {
            diagnoses.extend(switched_off(agent, &home, here, layout));
            diagnoses.push(copilot(&home, here, layout));
        }
        Agent::Opencode => {
            let limits = "the plugin is for opencode 1, and is not loaded under `--pure`.";
            diagnoses.push(Health::Note.of(agent.title(), limits));
        }
    }
    diagnoses
}

fn read_json(file: &Path) -> Value {
    json::parse(&peek(file)).unwrap_or_default()
}

/// Looks for a switch in the user's settings and the project's; the last one to set it decides.
fn switched_off(agent: Agent, home: &Path, here: &Worktree, layout: &Layout) -> Option<Diagnosis> {
    let (key, off) = match agent {
        Agent::Gemini => ("/hooksConfig/enabled", false),
        _ => ("/disableAllHooks", true),
    };
    let project_files = match agent {
        Agent::Copilot => &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
        _ => agent.hook_files(),
    };
    let project = project_files.iter().map(|file| here.root.join(file));
    let mut files = [home.join("settings.json")].into_iter().chain(project).rev();
    let (value, file) = files.find_map(|file| Some((read_json(&file).pointer(key)?.as_bool()?, file)))?;
    if value != off {
        return None;
    }
    let key = key[1..].replace('/', ".");
    let file = layout.show(&file);
    Some(
        Health::Problem.of(agent.title(), format_args!("`{key}` in {file} turns every hook off. Remove it.")),
    )
}

fn codex(home: &Path, main: &Path, here: &Path) -> Diagnosis {
    let config: Value = toml::from_str(&peek(&home.join("config.toml"))).unwrap_or_default();
    let trusts = |root: &Path| config["projects"][&*root.to_string_lossy()]["trust_level"] == "trusted";
    let file = main.join(Agent::Codex.hook_files()[0]);
    let hooks = read_json(&file);
    let groups = hooks["hooks"]["PreToolUse"].as_array().into_iter().flatten().enumerate();
    let ours = groups.into_iter().find_map(|(at, group)| {
        let mut handlers = group["hooks"].as_array()?.iter().enumerate();
        let (index, handler) =
            handlers.find(|(_, handler)| handler["command"].as_str().is_some_and(json::is_ours))?;
        let state = &config["hooks"]["state"][format!("{}:pre_tool_use:{at}:{index}", file.display())];
        Some((state, codex_hash(group, handler)))
    });
    let title = Agent::Codex.title();
    let skipped = "so Codex skips the hook without a word. Start `codex` here";
    let problem = match ours {
        _ if config["features"]["hooks"] == false => {
            "`features.hooks` is off in its config.toml. Remove that.".into()
        }
        _ if !trusts(main) && !trusts(here) => {
            format!(
                "this folder is not trusted, {skipped}, trust the folder, then trust the hook in `/hooks`."
            )
        }
        Some((state, _)) if state["enabled"] == false => {
            format!("it is disabled, {skipped} and enable it in `/hooks`.")
        }
        Some((state, hash)) if state["trusted_hash"] == hash => {
            return Health::Good.of(title, "the folder and the hook are trusted");
        }
        _ => format!("this entry is not trusted yet, {skipped} and trust it in `/hooks`."),
    };
    Health::Problem.of(title, problem)
}

/// What Codex stores when a person trusts an entry: a digest of it as JSON with sorted keys.
fn codex_hash(group: &Value, handler: &Value) -> String {
    let mut handler = handler.clone();
    handler["async"] = false.into();
    let mut identity = json!({"event_name": "pre_tool_use", "matcher": group["matcher"], "hooks": [handler]});
    identity.sort_all_objects();
    format!("sha256:{}", hex(&Sha256::digest(identity.to_string())))
}

/// Whether trust in `folder` reaches this worktree. That in the main one reaches the linked ones too.
fn covers(folder: &str, here: &Worktree, layout: &Layout) -> bool {
    let folder = resolve(Path::new(folder));
    here.root.starts_with(&folder) || layout.main().is_some_and(|main| main.root.starts_with(&folder))
}

/// Grok runs Claude Code's hook. Nobody asked for it by name, so its lack of trust is only a note.
fn grok(here: &Worktree, layout: &Layout) -> Option<Diagnosis> {
    let home =
        std::env::var_os("GROK_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".grok")))?;
    if !home.exists() {
        return None;
    }
    let listed: Value = toml::from_str(&peek(&home.join("trusted_folders.toml"))).unwrap_or_default();
    let mut folders = listed["folders"].as_object().into_iter().flatten();
    if folders.any(|(folder, decision)| decision["trusted"] == true && covers(folder, here, layout)) {
        return None;
    }
    let advice = "Grok runs this hook too, once you trust this folder with its `/hooks-trust`.";
    Some(Health::Note.of(Agent::Claude.title(), advice))
}

fn copilot(home: &Path, here: &Worktree, layout: &Layout) -> Diagnosis {
    let config = read_json(&home.join("config.json"));
    let mut folders = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_trusted = folders.any(|folder| covers(folder, here, layout))
        || std::env::var("COPILOT_ALLOW_ALL").is_ok_and(|value| value == "true");
    let title = Agent::Copilot.title();
    if is_trusted {
        return Health::Good.of(title, "the folder is trusted");
    }
    let advice = "Start `copilot` here and trust it for future sessions.";
    Health::Problem.of(title, format_args!("this folder is not trusted, so Copilot skips the hook. {advice}"))
}

fn gemini(home: &Path, here: &Path) -> Diagnosis {
    let listed = std::env::var_os("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
        .map_or(home.join("trustedFolders.json"), PathBuf::from);
    let listed = read_json(&listed);
    let rules = listed.as_object().into_iter().flatten().filter(|(folder, rule)| {
        let folder = resolve(Path::new(folder));
        match folder.parent() {
            Some(parent) if *rule == "TRUST_PARENT" => here.starts_with(parent),
            _ => here.starts_with(&folder),
        }
    });
    let is_trusted =
        rules.max_by_key(|(folder, _)| folder.len()).is_some_and(|(_, rule)| rule != "DO_NOT_TRUST")
            || std::env::var("GEMINI_CLI_TRUST_WORKSPACE").is_ok_and(|value| value == "true")
            || read_json(&home.join("settings.json"))["security"]["folderTrust"]["enabled"] == false;
    let limits = "It loads no project hook in a subfolder, or under `--skip-trust`.";
    let title = Agent::Gemini.title();
    if is_trusted {
        return Health::Good.of(title, format_args!("the folder is trusted. {limits}"));
    }
    let advice = "Start `gemini` here and trust it.";
    Health::Problem.of(title, format_args!("this folder is not trusted. {advice} {limits}"))
}
