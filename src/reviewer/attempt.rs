//! What passes between a call and whatever makes one attempt at it: a client's adapter, ollama, or a
//! custom command.
//!
//! They all take an [`Attempt`] and give a [`RawReply`]. Retries, the reading of the answer and its
//! masking are the same for all of them, and belong to `call`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::Failure;
use super::tools::{Server, Tools};

/// About 60,000 tokens: well inside every hosted model's window, and small enough to be read with care.
pub(super) const MAX_PROMPT_BYTES: usize = 200_000;

/// Far above any answer, with room for clients that echo what their tools read.
pub const MAX_OUTPUT: usize = 16 << 20;

/// How a reviewer gets at the code beyond its prompt, when a call offers look-ups.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// It calls the read, search and list tools that gainsay serves.
    Tools,
    /// It runs in a masked export of the tree, and uses tools of its own.
    Folder,
    PromptOnly,
}

/// One attempt, as an adapter needs it.
pub(super) struct Attempt<'a> {
    pub prompt: &'a str,
    pub phase: &'static str,
    pub schema: &'a Value,
    /// Whether a text holds a whole answer.
    pub is_answer: &'a dyn Fn(&str) -> bool,
    pub model: Option<&'a str>,
    pub effort: Option<&'a str>,
    pub timeout: Duration,
    pub access: &'a Access<'a>,
}

/// The way in which one attempt can look things up.
pub(super) enum Access<'a> {
    None,
    /// For a CLI that speaks MCP.
    Server(Server),
    /// For ollama, whose tool calls we answer ourselves.
    Direct(&'a dyn Tools),
    Folder(PathBuf),
}

/// What an adapter found in the reviewer's output. The text is raw, and must go no further than the reader.
pub(super) struct RawReply {
    pub text: Result<String, Failure>,
    pub model: Option<String>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    pub could_look: bool,
}

impl RawReply {
    pub fn only(text: Result<String, Failure>) -> Self {
        Self { text, model: None, tokens: None, cost: None, could_look: false }
    }
}

impl Attempt<'_> {
    pub fn server(&self) -> Option<&Server> {
        match self.access {
            Access::Server(server) => Some(server),
            _ => None,
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        match self.access {
            Access::Folder(folder) => Some(folder),
            _ => None,
        }
    }
}
