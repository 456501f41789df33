//! One reviewer: who it is, how it is run, and what its answer means.
//!
//! A [`Spec`] names a reviewer, and [`lineup`] says who reviews. [`Reviewer::ask`] makes one call: it
//! starts the program confined (`launch`, with an adapter from `clients`) or talks to ollama, and reads
//! the reply as an [`Answer`] or a [`Failure`]. Nothing here knows about changes or verdicts.

mod answer;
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
mod remedy;
mod spec;
mod status;
pub mod tools;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use answer::{Advice, Answer, Counsel, RawFinding, RawRuling, Review, Summary, read_answer};
pub use call::{Call, Reply, Usage};
pub use environment::{author_vendor, basic_environment, find_program};
pub use failure::Failure;
pub use lineup::{Called, Lineup, lineup};
pub use spec::Spec;
pub use status::Status;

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
    /// The model that is expected to answer: the SPEC's, or the one in the client's own settings.
    expected_model: Option<String>,
    effort: Option<String>,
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

/// How a reviewer gets at the code beyond its prompt, when a call offers look-ups.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// It calls the read, search and list tools that gainsay serves.
    Tools,
    /// It runs in a masked export of the tree, and uses tools of its own.
    Folder,
    PromptOnly,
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
        match &self.kind {
            Kind::Client(client) => {
                observed.or(self.expected_model.as_deref()).and_then(model::vendor).unwrap_or(client.vendor)
            }
            Kind::Ollama(_) => "ollama",
            Kind::Custom(_) => &self.name,
        }
    }

    /// The effort that it is asked for, in the client's word. `None` if it has no such control.
    pub fn effort(&self) -> Option<&str> {
        self.effort.as_deref()
    }

    pub fn sight(&self) -> Sight {
        match &self.kind {
            _ if self.posture == Posture::CloudDiffOnly => Sight::PromptOnly,
            Kind::Client(client) => client.sight,
            Kind::Ollama(_) => Sight::Tools,
            Kind::Custom(_) if self.own.tool_free => Sight::PromptOnly,
            Kind::Custom(_) => Sight::Folder,
        }
    }

    /// Changes when the model, the effort or the command does, also through the client's own settings.
    pub fn identity(&self) -> String {
        let model = self.expected_model.as_deref().unwrap_or_default();
        let mut parts = vec![self.name(), model, self.effort().unwrap_or_default()];
        if let Kind::Custom(words) = &self.kind {
            parts.extend(words.iter().map(String::as_str));
        }
        text::digest(parts)
    }

    /// Equal for two reviewers that are really one model.
    pub fn model_key(&self, observed: Option<&str>) -> String {
        match (&self.kind, observed.or(self.expected_model.as_deref())) {
            (Kind::Custom(_), _) => format!("{}=", self.name),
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
            Kind::Ollama(ollama) => ollama.max_prompt_bytes(self.posture == Posture::CloudScrub),
            Kind::Client(client) => client.max_prompt_bytes,
            Kind::Custom(_) => MAX_PROMPT_BYTES,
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
        let said = match &self.kind {
            Kind::Custom(_) => return None,
            Kind::Ollama(_) if !self.may_start() => return None,
            Kind::Ollama(ollama) => ollama.version()?,
            Kind::Client(_) => {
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
        match self.kind {
            Kind::Client(client) => Some(client),
            Kind::Ollama(_) | Kind::Custom(_) => None,
        }
    }
}
