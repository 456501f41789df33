//! One reviewer: who it is, how it is run, and what its answer means.

mod answer;
mod call;
mod clients;
mod environment;
mod failure;
mod launch;
mod lease;
mod model;
mod ollama;
mod panel;
mod spec;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use answer::{Advice, Answer, Counsel, Decision, RawFinding, Review, Ruling, Summary, read_answer};
pub use call::{Call, Reply, Usage};
pub use environment::{author_vendor, basic_environment, find_program};
pub use failure::Failure;
pub use panel::{panel, second_opinion_advice};

use crate::mask::Masked;
use crate::policy::{Posture, ReviewerSettings};
use crate::process::{self, Job};
use crate::text;

/// About 60,000 tokens: well inside every hosted model's window, and small enough to be read with care.
const MAX_PROMPT_BYTES: usize = 200_000;

#[derive(Clone)]
pub struct Reviewer {
    name: String,
    kind: Kind,
    /// The model that the SPEC names.
    model: Option<String>,
    /// `None` when it is not installed, and for ollama, which is reached over HTTP.
    program: Option<PathBuf>,
    own: ReviewerSettings,
    posture: Posture,
    limit: lease::Limit,
}

#[derive(Clone)]
enum Kind {
    Client(&'static clients::Client),
    Ollama(ollama::Ollama),
    /// A program and its arguments.
    Custom(Vec<String>),
}

/// The command is left out: it may hold a key.
impl std::fmt::Debug for Reviewer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl Reviewer {
    /// `claude`, `claude:opus`, or a custom command's NAME.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn vendor(&self) -> &str {
        self.own.vendor.as_deref().unwrap_or(match &self.kind {
            Kind::Client(client) => client.vendor,
            Kind::Ollama(_) => "ollama",
            Kind::Custom(_) => &self.name,
        })
    }

    /// Changes when the model or the command does, also through the client's own settings.
    pub fn identity(&self) -> String {
        let behind = match &self.kind {
            Kind::Custom(words) => words.clone(),
            Kind::Client(_) | Kind::Ollama(_) => Vec::from_iter(self.chosen_model()),
        };
        text::digest([&self.name].into_iter().chain(&behind))
    }

    /// Equal for two reviewers that are really one model.
    pub fn model_key(&self, observed: Option<&str>) -> String {
        match (&self.kind, observed.map(String::from).or_else(|| self.chosen_model())) {
            (Kind::Custom(_), _) => format!("{}=", self.name),
            (_, Some(model)) => model::canonical(&model),
            (_, None) => self.name.clone(),
        }
    }

    /// Whether it can read nothing but its prompt and, under `cloud+scrub`, the export.
    pub fn is_confined(&self) -> bool {
        self.own.tool_free
            || match &self.kind {
                Kind::Client(client) => client.confined,
                Kind::Ollama(_) => true,
                Kind::Custom(_) => false,
            }
    }

    /// Whether it stays on this machine, as far as can be told without starting it.
    pub fn is_local(&self) -> bool {
        match &self.kind {
            Kind::Client(_) => false,
            Kind::Ollama(ollama) => ollama.looks_local(),
            Kind::Custom(_) => self.own.local,
        }
    }

    pub fn max_prompt_bytes(&self) -> usize {
        self.own.max_prompt_bytes.unwrap_or_else(|| match &self.kind {
            Kind::Ollama(ollama) => ollama.max_prompt_bytes(),
            Kind::Client(client) => client.max_prompt_bytes,
            Kind::Custom(_) => MAX_PROMPT_BYTES,
        })
    }

    pub fn roles(&self) -> &[String] {
        &self.own.roles
    }

    /// The program that would run. `None` if it is missing, and for ollama, which needs none.
    pub fn program(&self) -> Option<&Path> {
        self.program.as_deref()
    }

    /// What a built-in client, or ollama's server, gives as its version. No model is called.
    pub fn version(&self) -> Option<String> {
        let said = match &self.kind {
            Kind::Custom(_) => return None,
            Kind::Ollama(ollama) => self.may_start().then(|| ollama.version())??,
            Kind::Client(_) => {
                let folder = process::scratch_dir().ok()?;
                let mut command = Command::new(self.program()?);
                command.arg("--version").current_dir(&folder).env_clear().envs(basic_environment());
                let finished = process::run(&mut command, &Job::within(Duration::from_secs(20))).ok()?;
                text::decode(&finished.stdout).into_owned()
            }
        };
        let number = said.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
        Some(Masked::text(number).as_str().chars().take(40).collect())
    }

    fn may_start(&self) -> bool {
        self.posture != Posture::LocalOnly || self.is_local()
    }

    /// The model that the SPEC names, or else the one in the client's own settings.
    fn chosen_model(&self) -> Option<String> {
        self.model.clone().or_else(|| match &self.kind {
            Kind::Client(client) => (client.default_model)(),
            Kind::Ollama(_) | Kind::Custom(_) => None,
        })
    }
}
