//! Every setting, with its default. The doc comments are the reference: they become the JSON
//! Schema and `docs/settings.md`.

mod globs;
mod load;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use globs::Globs;
pub use load::{TEAM_FILE, clone_file, user_file};

/// SVG is left out: it is text, and can hold scripts.
pub(super) const IMAGES_AND_FONTS: &str =
    "*.{png,jpg,jpeg,gif,webp,avif,bmp,ico,icns,tif,tiff,woff,woff2,ttf,otf,eot}";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "gainsay settings")]
pub struct Settings {
    /// The panel, as for `--reviewer`. Empty: up to three supported CLIs on PATH, or two models of the only one. The team file may name only built-in reviewers.
    pub reviewers: Vec<String>,
    /// A reviewer to call in place of one that fails.
    pub fallback: Option<String>,
    /// How many distinct models must answer for each file. At least 2.
    pub quorum: usize,
    /// How hard reviewers think. A higher effort that you chose in the client itself is kept.
    pub effort: Effort,
    /// Seconds allowed for each call.
    pub timeout: u64,
    /// How many calls one review makes at once.
    pub max_agents: usize,
    /// A review that plans more calls than this needs `--yes`.
    pub call_budget: usize,
    /// A review whose prompts come to more tokens than this, at four bytes each, needs `--yes`.
    pub token_budget: usize,
    /// The file that holds the project's invariants, from the repository's root.
    pub invariants: Option<String>,
    /// The least severity that blocks.
    pub serious: Severity,
    /// Paths that need no reviewer. They are still scanned for secrets.
    pub exempt: Globs,
    /// Paths that get one call for each lens, and on which `medium` blocks.
    pub high_risk: Globs,
    /// More paths that a program writes. A large change to one is described to reviewers, and listed as unreviewed.
    pub generated: Globs,
    /// Whether to run the linters found on PATH and give their results to reviewers.
    pub prescan: bool,

    /// What reviewers may see, and where they may run.
    pub egress: Posture,
    /// Refuse when a secret file is anywhere in the working directory, whoever reviews.
    pub strict_egress: bool,
    /// More names of plaintext secret files. Lists from all settings files add up.
    pub secret_files: Globs,
    /// Paths whose secrets are deliberate fakes: masked, not refused.
    pub fixtures: Globs,
    /// Paths that are never sent, and are listed as unreviewed. Lists from all settings files add up.
    pub withheld: Globs,
    /// More environment variables to pass to every reviewer. Not in the team file.
    pub pass_env: Vec<String>,

    /// Branches that are protected besides trunk, `main`, `master`, `develop`, `dev` and versioned release branches, as globs. Lists from all settings files add up.
    pub protected: Globs,
    /// Remote branches that may be pushed without a verdict, as globs. They are still scanned for secrets. Any glob but a bare `*` or `**` also frees a branch that is protected only by its name.
    pub ungated: Globs,
    /// Whether a verdict carries over to a clean rebase or squash of the same change.
    pub replay: bool,
    /// Where trunk lists signers: whether a push publishes its verdict, and a review of a teammate's commits first fetches theirs. If not, run `gainsay sync` yourself.
    pub auto_sync: bool,

    /// When an agent should review a design by itself.
    pub activation: Activation,
    /// Folders in which `review --automatic` may run. Not in the team file.
    pub automatic_projects: Vec<String>,
    /// How many automatic reviews one agent conversation may start. Not in the team file.
    pub automatic_budget: usize,

    /// How many reviewer calls may run at once, over all of this user's reviews, or over all machines that share `limit_url`.
    pub call_limit: usize,
    /// A Valkey or Redis URL at which machines share `call_limit`. Not in the team file.
    pub limit_url: Option<String>,

    /// Commands that run on the reviewed content, by name. A failure blocks. Not in the team file.
    pub checks: BTreeMap<String, String>,
    /// Commands whose output reviewers get as background, by name. Not in the team file.
    pub context: BTreeMap<String, String>,
    /// Settings for one reviewer, by its name.
    pub reviewer: BTreeMap<String, ReviewerSettings>,

    /// Which file each top-level key came from.
    #[serde(skip)]
    pub sources: BTreeMap<String, SettingsFile>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewerSettings {
    /// Declares that this reviewer reads nothing but its prompt. Not in the team file.
    pub tool_free: bool,
    /// Declares that this custom command sends nothing off the machine. Not in the team file.
    pub local: bool,
    /// Who makes the model behind this custom command.
    pub vendor: Option<String>,
    /// More environment variables to pass to this reviewer. Not in the team file.
    pub pass_env: Vec<String>,
    /// More lenses for this reviewer alone, such as `architect` or `inspector`.
    pub roles: Vec<String>,
    /// The largest prompt to send to this reviewer, in bytes.
    pub max_prompt_bytes: Option<usize>,
    /// How hard this reviewer thinks, in place of `effort`.
    pub effort: Option<Effort>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

impl Effort {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Xhigh => "xhigh",
            Self::Max => "max",
        }
    }
}

/// Ordered from least to most severe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Posture {
    /// The prompt alone, and no look-ups.
    CloudDiffOnly,
    /// The prompt, and look-ups in the reviewed tree. All that they show has passed the guard.
    #[serde(rename = "cloud+scrub")]
    #[value(name = "cloud+scrub")]
    CloudScrub,
    /// No reviewer that can leave the machine starts.
    LocalOnly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    /// Only when the user asks.
    Manual,
    /// The agent may offer a review.
    Suggest,
    /// The agent may start one, with `--automatic`.
    Auto,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            reviewers: Vec::new(),
            fallback: None,
            quorum: 2,
            effort: Effort::High,
            timeout: 600,
            max_agents: 4,
            call_budget: 24,
            token_budget: 300_000,
            invariants: None,
            serious: Severity::High,
            exempt: Globs::built_in(&[IMAGES_AND_FONTS]),
            high_risk: Globs::default(),
            generated: Globs::built_in(&["*.min.js", "*.min.css", "*.js.map", "*.css.map"]),
            prescan: true,
            egress: Posture::CloudScrub,
            strict_egress: false,
            secret_files: Globs::default(),
            fixtures: Globs::default(),
            withheld: Globs::default(),
            pass_env: Vec::new(),
            protected: Globs::default(),
            ungated: Globs::default(),
            replay: true,
            auto_sync: true,
            activation: Activation::Manual,
            automatic_projects: Vec::new(),
            automatic_budget: 3,
            call_limit: 8,
            limit_url: None,
            checks: BTreeMap::new(),
            context: BTreeMap::new(),
            reviewer: BTreeMap::new(),
            sources: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SettingsFile {
    User,
    Team,
    Clone,
}
