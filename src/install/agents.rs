//! Each coding agent: where its hook and skills go, and what it refuses to load.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edit::json::Entry;
use super::edit::{Edit, Fault};

const HOOK: &str = include_str!("../../hooks/agent.sh");
/// Above the gate's own deadline. Gemini CLI lets a call through when its hook times out.
const HOOK_SECONDS: u32 = 30;

/// Claude Code reads this from any subfolder and linked worktree, unlike the team's file.
pub const CLAUDE_LOCAL: &str = ".claude/settings.local.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
}

#[derive(Clone, Copy)]
pub struct Skill {
    name: &'static str,
    markdown: &'static str,
}

pub const REVIEW_SKILL: Skill = Skill {
    name: "adversarial-review",
    markdown: include_str!("../../install/skills/adversarial-review.md"),
};
pub const DESIGN_SKILL: Skill =
    Skill { name: "design-review", markdown: include_str!("../../install/skills/design-review.md") };

impl Agent {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    /// Its program, and its name for `--agent`.
    pub fn name(self) -> &'static str {
        ["claude", "codex", "gemini"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Claude Code", "Codex", "Gemini CLI"][self as usize]
    }

    /// The file of project instructions that it reads.
    pub fn guide(self, root: &Path) -> &'static str {
        let names: &[&str] = match self {
            // A new CLAUDE.md would hide the project's AGENTS.md from it.
            Self::Claude => &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
            Self::Codex => &["AGENTS.md"],
            Self::Gemini => &["GEMINI.md"],
        };
        names.iter().find(|name| root.join(name).exists()).unwrap_or(&names[0])
    }

    /// The folder of the user's own settings for it.
    pub fn home(self) -> Option<PathBuf> {
        let named = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        match self {
            Self::Claude => named("CLAUDE_CONFIG_DIR"),
            Self::Codex => named("CODEX_HOME"),
            Self::Gemini => named("GEMINI_CLI_HOME").map(|home| home.join(".gemini")),
        }
        .or_else(|| Some(dirs::home_dir()?.join(format!(".{}", self.name()))))
    }

    pub fn is_in_use(self, root: &Path) -> bool {
        root.join(format!(".{}", self.name())).exists()
            || (self == Self::Gemini && root.join(self.guide(root)).exists())
            || self.home().is_some_and(|home| home.exists())
            || which::which(self.name()).is_ok()
    }

    /// The project files that may hold its hook: the team's first, and a person's own last.
    pub fn hook_files(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[".claude/settings.json", CLAUDE_LOCAL],
            Self::Codex => &[".codex/hooks.json"],
            Self::Gemini => &[".gemini/settings.json"],
        }
    }

    pub fn hook(self, command: &str) -> Entry {
        let handler =
            json!({"type": "command", "command": command, "timeout": HOOK_SECONDS, "onFailure": "block"});
        match self {
            Self::Claude => Entry {
                event: "PreToolUse",
                matcher: "^(Bash|PowerShell|Monitor)$|^mcp__.*[Mm]erge",
                handler,
                check: claude_loads,
            },
            Self::Codex => {
                Entry { event: "PreToolUse", matcher: "^Bash$|^mcp__.*[Mm]erge", handler, check: codex_loads }
            }
            Self::Gemini => Entry {
                event: "BeforeTool",
                matcher: "^run_shell_command$|^mcp_.*[Mm]erge",
                handler: json!({"name": "gainsay", "type": "command", "command": command, "timeout": HOOK_SECONDS * 1000}),
                check: |text, _| without_bom(Self::Gemini, text),
            },
        }
    }

    /// The files that give it a skill. The first is the one that a user's command resolves to.
    pub fn skill_files(self, Skill { name, markdown }: Skill) -> Vec<(String, Edit)> {
        let skill = |folder: &str| {
            let edit = Edit::File { text: format!("{markdown}\n"), comment: ["<!--", " -->"] };
            (format!("{folder}/skills/{name}/SKILL.md"), edit)
        };
        match self {
            Self::Claude => vec![skill(".claude")],
            Self::Codex => vec![skill(".agents")],
            // A skill is offered to the model; only a command resolves when the user types its name.
            Self::Gemini => {
                vec![(format!(".gemini/commands/{name}.toml"), gemini_command(markdown)), skill(".agents")]
            }
        }
    }
}

/// The hook's shell line. `folder` is searched for gainsay after PATH.
pub fn hook_command(folder: Option<&str>) -> String {
    let lines: Vec<_> = HOOK.lines().map(str::trim).filter(|line| !line.starts_with('#')).collect();
    let folder = folder.map(|folder| format!("{}:", shell_words::quote(folder))).unwrap_or_default();
    lines.join(" ").replacen('~', &format!("{folder}~"), 1)
}

fn gemini_command(markdown: &str) -> Edit {
    let (front, body) = markdown.split_once("\n---\n").expect("a skill has front matter");
    let description =
        front.lines().find_map(|line| line.strip_prefix("description: ")).expect("and a description");
    let prompt = format!("{}\nThe user's arguments, if any: {{{{args}}}}\n", body.trim_start());
    let command = toml::toml! {
        description = description
        prompt = prompt
    };
    Edit::file(command.to_string())
}

/// Claude Code drops the whole file for one wrongly typed value. These are the common keys.
fn claude_loads(text: &str, settings: &Value) -> Result<(), Fault> {
    without_comments(Agent::Claude, text)?;
    let types = [
        ("/model", Value::is_string as fn(&Value) -> bool),
        ("/env", Value::is_object),
        ("/permissions", Value::is_object),
        ("/permissions/allow", Value::is_array),
        ("/permissions/deny", Value::is_array),
        ("/disableAllHooks", Value::is_boolean),
    ];
    match types.iter().find(|(key, fits)| settings.pointer(key).is_some_and(|value| !fits(value))) {
        Some((key, _)) => {
            Err(ignored(Agent::Claude, &format!("`{}` has the wrong type", key[1..].replace('/', "."))))
        }
        None => numeric_timeouts(Agent::Claude, settings),
    }
}

fn codex_loads(text: &str, settings: &Value) -> Result<(), Fault> {
    without_bom(Agent::Codex, text)?;
    without_comments(Agent::Codex, text)?;
    let mut keys = settings.as_object().into_iter().flat_map(|settings| settings.keys());
    match keys.any(|key| key != "hooks" && key != "description") {
        true => Err(ignored(Agent::Codex, "it has a top-level key besides `hooks` and `description`")),
        false => numeric_timeouts(Agent::Codex, settings),
    }
}

fn numeric_timeouts(agent: Agent, settings: &Value) -> Result<(), Fault> {
    let events = settings["hooks"].as_object().into_iter().flat_map(|events| events.values());
    let mut timeouts = events.flat_map(handlers).filter_map(|handler| handler.get("timeout"));
    match timeouts.all(Value::is_number) {
        true => Ok(()),
        false => Err(ignored(agent, "a hook's `timeout` is not a number")),
    }
}

/// The handlers in one event's list of groups.
pub fn handlers(groups: &Value) -> impl Iterator<Item = &Value> {
    groups.as_array().into_iter().flatten().filter_map(|group| group["hooks"].as_array()).flatten()
}

fn without_bom(agent: Agent, text: &str) -> Result<(), Fault> {
    match text.starts_with('\u{feff}') {
        true => Err(ignored(agent, "it starts with a byte order mark")),
        false => Ok(()),
    }
}

fn without_comments(agent: Agent, text: &str) -> Result<(), Fault> {
    let text = text.trim_start_matches('\u{feff}').trim_end();
    match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Err(error) if !text.is_empty() => {
            Err(ignored(agent, &format!("line {} is not plain JSON, which has no comments", error.line())))
        }
        _ => Ok(()),
    }
}

fn ignored(agent: Agent, why: &str) -> Fault {
    format!("{why}, so {} would not load it", agent.title())
}
