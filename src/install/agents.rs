//! Each coding agent that install knows: how to tell that it is in use, and where it looks for its hook,
//! its skills and the project's guide. Grok is not among them, because it loads what Claude Code does.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::edit::Edit;

/// Claude Code reads this from any subfolder and linked worktree, unlike the team's file.
pub const CLAUDE_LOCAL: &str = ".claude/settings.local.json";

/// Its names are part of the ledger's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Opencode,
}

#[derive(Clone, Copy)]
pub struct Skill {
    name: &'static str,
    markdown: &'static str,
}

pub const REVIEW_SKILL: Skill = Skill {
    name: "adversarial-review",
    markdown: include_str!("../../plugin/skills/adversarial-review/SKILL.md"),
};
pub const DESIGN_SKILL: Skill =
    Skill { name: "design-review", markdown: include_str!("../../install/skills/design-review.md") };

impl Agent {
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Opencode];

    /// Its program, and its name for `--agent`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Opencode => "opencode",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot CLI",
            Self::Opencode => "opencode",
        }
    }

    /// The file of project instructions that it reads.
    pub fn guide(self, root: &Path) -> &'static str {
        let names: &[&str] = match self {
            // A new CLAUDE.md would hide the project's AGENTS.md from it.
            Self::Claude => &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
            Self::Codex => &["AGENTS.md"],
            Self::Gemini => &["GEMINI.md"],
            Self::Copilot => &["AGENTS.md", ".github/copilot-instructions.md", "CLAUDE.md"],
            // A new AGENTS.md would hide the project's CLAUDE.md from it.
            Self::Opencode => &["AGENTS.md", "CLAUDE.md"],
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
            Self::Copilot => named("COPILOT_HOME"),
            Self::Opencode => {
                let config = named("XDG_CONFIG_HOME").or_else(|| Some(dirs::home_dir()?.join(".config")));
                config.map(|config| config.join("opencode"))
            }
        }
        .or_else(|| Some(dirs::home_dir()?.join(format!(".{}", self.name()))))
    }

    pub fn is_in_use(self, root: &Path) -> bool {
        root.join(format!(".{}", self.name())).exists()
            || (self == Self::Gemini && root.join(self.guide(root)).exists())
            || self.is_on_this_machine()
    }

    pub fn is_on_this_machine(self) -> bool {
        self.home().is_some_and(|home| home.exists()) || which::which(self.name()).is_ok()
    }

    /// The project files that may hold its hook: the team's first, and a person's own last.
    pub fn hook_files(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[".claude/settings.json", CLAUDE_LOCAL],
            Self::Codex => &[".codex/hooks.json"],
            Self::Gemini => &[".gemini/settings.json"],
            Self::Copilot => &[".github/hooks/gainsay.json"],
            Self::Opencode => &[".opencode/plugins/gainsay.js"],
        }
    }

    /// The file under [`Self::home`] that may hold a hook for all of the user's projects.
    pub fn user_hook_file(self) -> &'static str {
        match self {
            Self::Claude | Self::Gemini => "settings.json",
            Self::Codex => "hooks.json",
            Self::Copilot => "hooks/gainsay.json",
            Self::Opencode => "plugins/gainsay.js",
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
            Self::Codex | Self::Copilot | Self::Opencode => vec![skill(".agents")],
            // A skill is offered to the model; only a command resolves when the user types its name.
            Self::Gemini => {
                vec![(format!(".gemini/commands/{name}.toml"), gemini_command(markdown)), skill(".agents")]
            }
        }
    }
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
