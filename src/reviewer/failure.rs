//! Why a reviewer gave no answer. Clients report faults in prose, so a message is matched against
//! known symptoms and then dropped. Only of a message that matches none is anything kept: one masked
//! line, without which nobody could find out what went wrong.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};

use super::Status;
use crate::mask::Masked;
use crate::text;

const MAX_LINE_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    Missing,
    NoSuchModel,
    /// The client does not know a flag that confines it, or is too old for the model.
    Outdated,
    Auth,
    /// The provider has ended this kind of login.
    LoginRetired,
    /// The login is good, but its plan does not include this client.
    NotInPlan,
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
    /// The model used up its output before it had finished.
    CutOff,
    /// It says that it could not review, or fails the change without a finding.
    Declined,
    /// The client ended because the model called a tool that needs a person's permission.
    ToolDenied,
    /// The model does not take the effort that was asked for.
    EffortRejected,
    /// The provider's policy refused the prompt.
    Refused,
    NotLocal,
    NoLease,
    /// Its private folder could not be set up.
    NoScratch,
    /// Going on without the client's own settings could send the prompt to another provider.
    BadSettings,
    /// The client would add a file of the user's to the prompt, and that file holds a secret.
    SecretInInstructions,
    /// A fault that we cannot classify.
    Unknown(LastLine),
}

/// The last error line of a message: masked, bounded, and inert in a terminal. It may be empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LastLine(String);

/// What clients and providers say, most telling first.
const SYMPTOMS: &[(Failure, &str)] = &[
    (
        Failure::EffortRejected,
        r"(unknown|invalid|unsupported|not support)[^.]{0,40}\beffort|effort.{0,80}(not supported|unsupported)|unsupported value: .{1,3}(xhigh|max)\b",
    ),
    (
        Failure::Outdated,
        r"unknown (option|arguments?|feature flag|configuration field)|unexpected argument|flag provided but not defined|requires a newer version|(update|upgrade) to the latest (app|cli|version)",
    ),
    (
        Failure::Refused,
        r"flagged (for|as|this)|cyber_policy|(usage|content|safety) polic(y|ies)|content.?(filter|management)|prohibited.content|safety (reasons|filters?|settings|system)|stop.reason.{1,4}refusal",
    ),
    (Failure::LoginRetired, r"no longer supported for gemini code assist|ineligibletier|unsupported_client"),
    (
        Failure::NotInPlan,
        r"usage.not.included|to use codex with your chatgpt plan|(no|not have an?) (active )?copilot (subscription|license)",
    ),
    // Google words every limit as a quota, and advises a retry even when the day's is used up.
    (Failure::Quota, r"per.?day|daily (quota|limit)|limit: 0\b"),
    (Failure::RateLimited, r"per.?minute|retry in \d{1,2}(\.\d+)?m?s"),
    (
        Failure::Quota,
        r"quota|usage limit|hit your .{0,20}limit|credit balance|out of credits|billing|\b402\b",
    ),
    (Failure::Unavailable, r"at capacity|no capacity|capacity.exhausted"),
    (Failure::RateLimited, r"\b429\b|rate.?limit|too many requests|resource.{1,10}exhausted"),
    // Copilot blames its login when it cannot reach GitHub to check it.
    (Failure::Offline, r"network fetch failed"),
    (
        Failure::Auth,
        r"\b40[13]\b|unauthori[sz]ed|authenticat|auth method|credential|api.?key|(not|please) (logged|signed|log|sign) ?in|/login|no providers are available|missing environment variable|token.{0,20}(expired|revoked)",
    ),
    (
        Failure::TooLarge,
        r"\b413\b|too (long|large)|exceeds .{0,30}(length|window|\d+mb)|context.length|input truncated",
    ),
    (
        Failure::NoSuchModel,
        r"model.{0,80}(not.found|not exist|not supported|not available)|(unknown|invalid) model|modelnotfound",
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
    /// The fault that an error message describes, if it is a known one.
    pub(super) fn described_by(message: &str) -> Option<Self> {
        static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(SYMPTOMS.iter().map(|(_, pattern)| format!("(?i-u){pattern}")))
                .expect("the patterns are valid")
        });
        // A line's number is no HTTP status.
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)\b(line|column|position) \d+|\.[a-z]+:\d+(:\d+)?").expect("it is valid")
        });
        let message = PLACE.replace_all(message.as_bytes(), b"");
        let first = PATTERNS.matches(&message).into_iter().next()?;
        Some(SYMPTOMS[first].0.clone())
    }

    /// The fault that an error message describes, or else its last line.
    pub(super) fn from_message(message: &str) -> Self {
        Self::described_by(message).unwrap_or_else(|| Self::Unknown(LastLine::of(message)))
    }

    /// Whether another try may go better.
    pub(super) fn is_transient(&self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable)
    }

    /// Whether another model of the same provider may get through.
    pub(super) fn may_spare_another_model(&self) -> bool {
        matches!(self, Self::Quota | Self::RateLimited | Self::Unavailable | Self::NoSuchModel)
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Missing | Self::NoSuchModel => Status::Missing,
            Self::Outdated => Status::Outdated,
            Self::Auth | Self::LoginRetired | Self::NotInPlan => Status::Auth,
            Self::Quota | Self::RateLimited => Status::Quota,
            Self::Unavailable => Status::Unavailable,
            Self::Offline => Status::Offline,
            Self::Timeout => Status::Timeout,
            Self::TooLarge => Status::TooLarge,
            Self::Silent
            | Self::Flooded
            | Self::Unparseable
            | Self::CutOff
            | Self::Declined
            | Self::ToolDenied => Status::Unparseable,
            Self::Refused => Status::Refused,
            Self::NotLocal => Status::NotLocal,
            Self::NoLease => Status::NoLease,
            Self::NoScratch
            | Self::BadSettings
            | Self::SecretInInstructions
            | Self::EffortRejected
            | Self::Unknown(_) => Status::Error,
        }
    }
}

impl LastLine {
    pub(super) fn of(message: &str) -> Self {
        // Masked first: a secret that has been cut, or parted from its name, may not be recognised.
        let masked = Masked::text(&without_colours(message));
        let lines = masked.as_str().lines().map(str::trim);
        // A stack trace or a closing bracket often follows the line that matters.
        let mut lines = lines.filter(|line| line.contains(char::is_alphabetic) && !line.starts_with("at "));
        let names_an_error = |line: &&str| line.to_lowercase().contains("error");
        let line = lines.clone().rfind(names_an_error).or_else(|| lines.next_back()).unwrap_or_default();
        // Backticks mark the commands that we ask an agent to run.
        let line = text::one_line(line).replace('`', "'");
        match line.char_indices().nth(MAX_LINE_CHARS) {
            Some((end, _)) => Self(format!("{}...", &line[..end])),
            None => Self(line),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn without_colours(message: &str) -> String {
    anstream::adapter::strip_str(message).to_string()
}

#[cfg(test)]
mod tests {
    use super::{Failure, LastLine};

    #[test]
    fn the_number_of_a_line_is_no_status() {
        for message in ["SyntaxError at /opt/cli.js:429:17", "Cannot parse settings.json at line 401"] {
            assert_eq!(Failure::described_by(message), None, "{message}");
        }
    }

    #[test]
    fn what_providers_say_is_classified() {
        for (message, failure) in [
            ("Selected model is at capacity. Please try a different model.", Failure::Unavailable),
            ("429 No capacity available for model gemini-3.1-pro on the server", Failure::Unavailable),
            ("This content was flagged for possible cybersecurity risk.", Failure::Refused),
            (
                "Unable to respond to this request, which appears to violate our Usage Policy",
                Failure::Refused,
            ),
            ("The 'gpt-7' model requires a newer version of Codex.", Failure::Outdated),
            ("To use Codex with your ChatGPT plan, upgrade to Plus", Failure::NotInPlan),
            (r#"429 {"type":"usage_not_included"}"#, Failure::NotInPlan),
            ("Authentication token could not be validated: network fetch failed", Failure::Offline),
            ("Unsupported value: 'max' is not supported with the 'gpt-5.5' model.", Failure::EffortRejected),
            ("Model \"gpt-4.1\" does not support reasoning effort configuration", Failure::EffortRejected),
            ("This client is no longer supported for Gemini Code Assist", Failure::LoginRetired),
            ("429 You exceeded your current quota. Please retry in 21.5s.", Failure::RateLimited),
            ("429 Quota exceeded for 'Generate Content API requests per minute'", Failure::RateLimited),
            ("429 Quota exceeded: GenerateRequestsPerDay. Please retry in 21.5s.", Failure::Quota),
            ("429 Quota exceeded for metric: requests, limit: 0. Please retry in 3s.", Failure::Quota),
        ] {
            assert_eq!(Failure::from_message(message), failure, "{message}");
        }
    }

    #[test]
    fn the_last_line_is_the_error_and_not_its_stack() {
        let message = "starting\n\x1b[31mTypeError: run `x`\x1b[0m\n    at main (cli.js:1)\n}\nNode.js v22\n";
        assert_eq!(LastLine::of(message).as_str(), "TypeError: run 'x'");
    }

    #[test]
    fn a_secret_is_masked_before_the_line_is_cut() {
        let secret = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
        let line = LastLine::of(&format!("{} {secret} {}", "word ".repeat(56), "more ".repeat(99)));
        assert!(!line.as_str().contains("aB3d") && line.as_str().len() <= 303, "{line:?}");
    }
}
