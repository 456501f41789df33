//! One reviewer: who it is, how it is run, and what its answer means.
//!
//! A [`Spec`] names a reviewer, and [`Lineup`] says who reviews. [`Reviewer::ask`] makes one call: it
//! starts the program confined (`launch`, with an adapter from `clients`) or talks to ollama, and reads
//! the reply as an [`Answer`] or a [`Failure`]. Nothing here knows about changes or verdicts.

mod answer;
mod attempt;
mod call;
mod clients;
mod effort;
mod environment;
mod failure;
mod launch;
mod lease;
mod lineup;
mod model;
mod ollama;
mod programs;
mod remedy;
mod spec;
mod status;
pub mod tools;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use answer::{Answer, Counsel, DesignAnswer, RawFinding, RawRuling, ReviewAnswer, Summary, read_answer};
pub use attempt::Sight;
pub use call::{Call, Reply, Usage};
pub use environment::{author_vendor, basic_environment, find_program};
pub use failure::Failure;
pub use lineup::{Called, Lineup};
pub use spec::Spec;
pub use status::Status;

use self::attempt::MAX_PROMPT_BYTES;
use crate::mask::Masked;
use crate::policy::{Posture, ReviewerSettings};
use crate::process::{self, Job};
use crate::text;

#[derive(Clone)]
pub struct Reviewer {
    name: String,
    backend: Backend,
    /// The model that the SPEC names.
    model: Option<String>,
    /// The model that is expected to answer: the SPEC's, or the one in the client's own settings.
    expected_model: Option<String>,
    effort: Option<String>,
    /// `None` when it is not installed, and for ollama, which is reached over HTTP.
    program: Option<PathBuf>,
    /// Its `[reviewer.NAME]` table.
    own: ReviewerSettings,
    posture: Posture,
    limit: lease::Limit,
}

#[derive(Clone)]
enum Backend {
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

    /// The vendor of the model that is expected to answer.
    pub fn vendor(&self) -> &str {
        self.vendor_of(None)
    }

    /// The vendor of the model that answered. Some clients serve several vendors' models.
    pub fn vendor_of(&self, observed: Option<&str>) -> &str {
        if let Some(declared) = &self.own.vendor {
            return declared;
        }
        match &self.backend {
            Backend::Client(client) => {
                observed.or(self.expected_model.as_deref()).and_then(model::vendor).unwrap_or(client.vendor)
            }
            Backend::Ollama(_) => "ollama",
            Backend::Custom(_) => &self.name,
        }
    }

    /// The effort that it is asked for, in the client's word. `None` if it has no such control.
    pub fn effort(&self) -> Option<&str> {
        self.effort.as_deref()
    }

    pub fn sight(&self) -> Sight {
        match &self.backend {
            _ if self.posture == Posture::CloudDiffOnly => Sight::PromptOnly,
            Backend::Client(client) => client.sight,
            Backend::Ollama(_) => Sight::Tools,
            Backend::Custom(_) if self.own.tool_free => Sight::PromptOnly,
            Backend::Custom(_) => Sight::Folder,
        }
    }

    /// Changes when the model, the effort or the command does, also through the client's own settings.
    pub fn identity(&self) -> String {
        let model = self.expected_model.as_deref().unwrap_or_default();
        let mut parts = vec![self.name(), model, self.effort().unwrap_or_default()];
        if let Backend::Custom(words) = &self.backend {
            parts.extend(words.iter().map(String::as_str));
        }
        text::digest(parts)
    }

    /// Equal for two reviewers that are really one model.
    pub fn model_key(&self, observed: Option<&str>) -> String {
        match (&self.backend, observed.or(self.expected_model.as_deref())) {
            (Backend::Custom(_), _) => format!("{}=", self.name),
            (_, Some(model)) => model::canonical(model),
            (_, None) => self.name.clone(),
        }
    }

    /// The model that was asked for, if `observed` is another one. Clients remap retired names, and
    /// fall back after a refusal or a quota error. The answer counts for `observed`.
    pub fn asked_instead_of(&self, observed: &str) -> Option<&str> {
        self.expected_model.as_deref().filter(|expected| !model::satisfies(expected, observed))
    }

    /// Whether it can read nothing but its prompt and what gainsay lets it look up.
    pub fn is_confined(&self) -> bool {
        self.own.tool_free
            || match &self.backend {
                Backend::Client(client) => client.confined,
                Backend::Ollama(_) => true,
                Backend::Custom(_) => false,
            }
    }

    /// Whether it stays on this machine, as far as can be told without starting it.
    pub fn is_local(&self) -> bool {
        match &self.backend {
            Backend::Client(_) => false,
            Backend::Ollama(ollama) => ollama.looks_local(),
            Backend::Custom(_) => self.own.local,
        }
    }

    pub fn max_prompt_bytes(&self) -> usize {
        self.own.max_prompt_bytes.unwrap_or_else(|| match &self.backend {
            Backend::Ollama(ollama) => ollama.max_prompt_bytes(self.posture),
            Backend::Client(client) => client.max_prompt_bytes,
            Backend::Custom(_) => MAX_PROMPT_BYTES,
        })
    }

    /// The credential that a built-in client's calls are billed to, by name.
    pub fn payer(&self) -> Option<String> {
        self.client().map(|client| (client.payer)())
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
        let said = match &self.backend {
            Backend::Custom(_) => return None,
            Backend::Ollama(_) if !self.may_start() => return None,
            Backend::Ollama(ollama) => ollama.version()?,
            Backend::Client(_) => {
                let folder = process::scratch_dir().ok()?;
                let mut command = Command::new(self.program()?);
                command.arg("--version").current_dir(&folder).env_clear().envs(basic_environment());
                let finished = process::run(&mut command, &Job::within(Duration::from_secs(20))).ok()?;
                text::decode(&finished.stdout).into_owned()
            }
        };
        let number = said.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
        Some(Masked::text(number.trim_end_matches('.')).as_str().chars().take(40).collect())
    }

    fn may_start(&self) -> bool {
        self.posture != Posture::LocalOnly || self.is_local()
    }

    fn client(&self) -> Option<&'static clients::Client> {
        match self.backend {
            Backend::Client(client) => Some(client),
            Backend::Ollama(_) | Backend::Custom(_) => None,
        }
    }
}
