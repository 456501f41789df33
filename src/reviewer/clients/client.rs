//! What an adapter must say about its CLI.
//!
//! It is a table of values and functions, so that each adapter opens with all that is special about its
//! client, and a new field must be answered by every one of them.

use std::path::Path;

use crate::policy::Effort;
use crate::process::Finished;
use crate::reviewer::Failure;
use crate::reviewer::attempt::{Attempt, RawReply, Sight};
use crate::reviewer::launch::Launch;

pub struct Client {
    /// Also its program's name.
    pub name: &'static str,
    /// For a model whose name does not tell who makes it.
    pub vendor: &'static str,
    /// Whether tests with the real client show that it reads only what it is given.
    pub confined: bool,
    pub sight: Sight,
    pub max_prompt_bytes: usize,
    /// Its provider's variables, as a list for `environment::inherited`.
    pub variables: &'static str,
    /// How a person logs in, as the start of a sentence.
    pub login: &'static str,
    /// The credential that a call would be billed to, by name and never by value.
    pub payer: fn() -> String,
    /// Whether its settings choose a kind of login that its vendor has ended.
    pub has_retired_login: fn() -> bool,
    /// Models that are fit to review, best first. A default panel takes its second opinion from these.
    pub models: fn() -> Vec<String>,
    /// The model that answers when the SPEC names none, where that can be known beforehand.
    pub default_model: fn() -> Option<String>,
    /// The model to ask when the default one is out of quota.
    pub lesser_model: Option<&'static str>,
    /// The model that the user's settings put behind a name.
    pub alias: fn(&str) -> Option<String>,
    /// The effort to ask of a model, given the one in our settings.
    pub effort: fn(Effort, Option<&str>) -> Option<String>,
    /// Adds arguments and files. `--model` is added afterwards.
    pub prepare: fn(&mut Launch, &Attempt) -> Result<(), Failure>,
    /// The fault that a piece of output shows, for a client that would go on retrying for long.
    pub is_stuck: fn(&str) -> Option<Failure>,
    /// Finds the answer in the client's output and private folder. A failing exit code is dealt with afterwards.
    pub read: fn(&Finished, &Path) -> RawReply,
}

pub(super) fn names(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}
