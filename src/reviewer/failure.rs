//! Why a reviewer gave no answer. Its own words are only ever matched, never shown or kept.

use std::sync::LazyLock;

use regex::bytes::RegexSet;
use serde::{Deserialize, Serialize};

use super::{Kind, Reviewer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Failure {
    Missing,
    NoSuchModel,
    /// The client does not know a flag that confines it.
    Outdated,
    Auth,
    Quota,
    RateLimited,
    /// The provider is overloaded, or broke off.
    Unavailable,
    Offline,
    Timeout,
    TooLarge,
    Silent,
    Flooded,
    Unparseable,
    /// It says that it could not review, or fails the change without a finding.
    Declined,
    WrongModel,
    NotLocal,
    NoLease,
    /// Its private folder could not be set up.
    NoScratch,
    /// Going on without the client's own settings could send the prompt to another provider.
    BadSettings,
    /// The client would add a file of the user's to the prompt, and that file holds a secret.
    SecretInInstructions,
    Crashed,
}

/// What clients and providers say, most telling first.
const SYMPTOMS: [(Failure, &str); 8] = [
    (
        Failure::Outdated,
        r"unknown (option|arguments?|feature flag|configuration field)|unexpected argument|flag provided but not defined",
    ),
    (
        Failure::Quota,
        r"quota|usage limit|hit your .{0,20}limit|credit balance|out of credits|billing|\b402\b",
    ),
    (Failure::RateLimited, r"\b429\b|rate.?limit|too many requests|resource.{1,10}exhausted"),
    (
        Failure::Auth,
        r"\b40[13]\b|unauthori[sz]ed|authenticat|auth method|credential|api.?key|(not|please) (logged|signed|log|sign) ?in|/login|missing environment variable|token.{0,20}(expired|revoked)",
    ),
    (
        Failure::TooLarge,
        r"\b413\b|too (long|large)|exceeds .{0,30}(length|window|\d+mb)|context.length|input truncated",
    ),
    (
        Failure::NoSuchModel,
        r"model.{0,80}(not.found|not exist|not supported)|(unknown|invalid) model|modelnotfound",
    ),
    (
        Failure::Offline,
        r"connection.(refused|failed|error)|econnrefused|enotfound|eai_again|unreachable|fetch failed|error sending request|(not|n't|unable to|failed to) (connect|resolve)|name resolution|lookup address|no such host|offline",
    ),
    (
        Failure::Unavailable,
        r"\b5(0[0234]|29)\b|overloaded|high demand|internal (server )?error|unavailable|bad gateway|econnreset|connection reset|stream disconnected",
    ),
];

impl Failure {
    /// The fault that an error message describes.
    pub(super) fn described_by(message: &str) -> Option<Self> {
        static SET: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(SYMPTOMS.map(|(_, pattern)| format!("(?i-u){pattern}")))
                .expect("the patterns are valid")
        });
        SET.matches(message.as_bytes()).iter().next().map(|first| SYMPTOMS[first].0)
    }

    /// Whether another try may go better.
    pub(super) fn is_passing(self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable)
    }

    pub fn status(self) -> &'static str {
        match self {
            Self::Missing | Self::NoSuchModel => "missing",
            Self::Outdated => "outdated",
            Self::Auth => "auth",
            Self::Quota | Self::RateLimited => "quota",
            Self::Unavailable => "unavailable",
            Self::Offline => "offline",
            Self::Timeout => "timeout",
            Self::TooLarge => "too-large",
            Self::Silent | Self::Flooded | Self::Unparseable | Self::Declined => "unparseable",
            Self::WrongModel => "wrong-model",
            Self::NotLocal => "not-local",
            Self::NoLease => "no-lease",
            Self::NoScratch | Self::BadSettings | Self::SecretInInstructions | Self::Crashed => "error",
        }
    }

    /// What happened and what to do, in sentences that do not name the reviewer.
    pub fn remedy(self, reviewer: &Reviewer) -> String {
        const OTHER: &str = "or name another with `--reviewer SPEC`";
        let table = format!("`[reviewer.{:?}]`", reviewer.name);
        match (self, &reviewer.kind) {
            (Self::Missing, Kind::Client(client)) => {
                format!("`{}` is not on PATH, or cannot be started. Install it, {OTHER}.", client.name)
            }
            (Self::Missing, _) => {
                format!("Its program was not found, or cannot be started. Correct the command, {OTHER}.")
            }
            (Self::NoSuchModel, Kind::Ollama(ollama)) => {
                format!(
                    "The server lacks that model. Run `ollama pull {}`.",
                    shell_words::quote(ollama.model())
                )
            }
            (Self::NoSuchModel, _) => {
                format!("Its provider does not offer that model. Correct the name, {OTHER}.")
            }
            (Self::Outdated, _) => format!("It rejected an argument. Update it, {OTHER}."),
            (Self::Auth, Kind::Client(client)) => {
                format!("It is not logged in, or its key was refused. {}, then try again.", client.login)
            }
            (Self::Auth, _) => format!(
                "It is not logged in, or its key was refused. List any variable that it needs in `pass_env` \
                 under {table}, then try again."
            ),
            (Self::Quota, _) => {
                format!("Its quota or credit is used up. Wait or top up and try again, {OTHER}.")
            }
            (Self::RateLimited, _) => {
                "Its provider is limiting the rate of calls. Wait a minute and try again.".into()
            }
            (Self::Unavailable, _) => {
                format!("Its provider is overloaded or down. Wait a little and try again, {OTHER}.")
            }
            (Self::Offline, Kind::Ollama(_)) => {
                "No server answers at OLLAMA_HOST. Start one with `ollama serve`, then try again.".into()
            }
            (Self::Offline, _) => {
                "It cannot reach its provider. Check the network and any proxy, then try again.".into()
            }
            (Self::Timeout, _) => "It ran out of time. Allow more with `--timeout SECONDS`.".into(),
            (Self::TooLarge, _) => format!(
                "The prompt is too large for it. Set `max_prompt_bytes` below {} under {table}, then try again.",
                reviewer.max_prompt_bytes()
            ),
            (Self::Silent, _) => format!("It ended without an answer. Try again, {OTHER}."),
            (Self::Flooded, _) => {
                format!("It printed without end and was stopped. Try again, {OTHER}.")
            }
            (Self::Unparseable, _) => {
                format!("It did not give one whole answer in JSON. Try again, {OTHER}.")
            }
            (Self::Declined, _) => {
                format!("It could not review the change, or failed it with no finding. Try again, {OTHER}.")
            }
            (Self::WrongModel, _) => {
                format!("Another model answered than the one asked for. Ask for that one, {OTHER}.")
            }
            (Self::NotLocal, Kind::Custom(_)) => format!(
                "Under `local-only` it was not started. If it sends nothing off this machine, a person can set \
                 `local = true` under {table}."
            ),
            (Self::NotLocal, _) => {
                "It can leave this machine, so under `local-only` it got no prompt. Name a \
                 local model with `--reviewer ollama:MODEL`."
                    .into()
            }
            (Self::NoLease, _) if reviewer.limit.url.is_some() => {
                "The server at `limit_url` cannot be used. Start it or correct that setting, then try again."
                    .into()
            }
            (Self::NoLease | Self::NoScratch, _) => {
                "Its temporary files cannot be written. Free some space or set TMPDIR, then try again.".into()
            }
            (Self::BadSettings, _) => {
                "Its own settings file cannot be read. Correct that, then try again.".into()
            }
            (Self::SecretInInstructions, _) => {
                "It always sends the AGENTS.md in its home folder, which holds a secret. Remove that.".into()
            }
            (Self::Crashed, _) => {
                format!("It ended with an error. Run it by hand to see why, {OTHER}.")
            }
        }
    }
}
