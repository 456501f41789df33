//! The one word that a report gives for how a reviewer fared.
//!
//! These words are part of the report's format, and are stored, so none may be dropped. A `Failure` is
//! finer, and is never stored.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `ok`, or why a reviewer gave no answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ok,
    /// No such program or model.
    Missing,
    /// The client is too old for a flag or a model.
    Outdated,
    /// Not logged in, or the login or key was refused.
    Auth,
    /// Out of quota or credit, or rate-limited.
    Quota,
    /// The provider is overloaded, or broke off.
    Unavailable,
    /// The provider cannot be reached.
    Offline,
    Timeout,
    /// The prompt does not fit.
    TooLarge,
    /// It did not give one whole answer.
    Unparseable,
    /// The provider's policy refused the prompt.
    Refused,
    /// Another model answered than the one named. Only in reports that version 0.1.0 stored.
    WrongModel,
    /// Barred by `local-only`.
    NotLocal,
    /// The limit on calls at once could not be applied.
    NoLease,
    /// Any other failure.
    #[default]
    Error,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Missing => "missing",
            Self::Outdated => "outdated",
            Self::Auth => "auth",
            Self::Quota => "quota",
            Self::Unavailable => "unavailable",
            Self::Offline => "offline",
            Self::Timeout => "timeout",
            Self::TooLarge => "too-large",
            Self::Unparseable => "unparseable",
            Self::Refused => "refused",
            Self::WrongModel => "wrong-model",
            Self::NotLocal => "not-local",
            Self::NoLease => "no-lease",
            Self::Error => "error",
        }
    }

    /// Whether every other model of the same client would fail in the same way. A quota is not such
    /// a fault: providers count it for each model.
    pub(super) fn holds_for_the_whole_client(self) -> bool {
        matches!(self, Self::Auth | Self::Offline | Self::NoLease)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::Status;

    #[test]
    fn every_stored_word_opens_and_is_printed_as_it_was_stored() {
        let words = "ok missing outdated auth quota unavailable offline timeout too-large unparseable \
                     refused wrong-model not-local no-lease error";
        for word in words.split_whitespace() {
            assert_eq!(serde_json::from_value::<Status>(word.into()).unwrap().to_string(), word);
        }
    }
}
