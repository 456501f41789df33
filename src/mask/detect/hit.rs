//! What the detector reports: where a secret is, which rule found it, and how certain that is.
//!
//! The certainty decides what follows. Any hit is masked, a likely one is also masked wherever it
//! recurs, and only a sure one refuses work.

use std::fmt;
use std::ops::Range;

/// What stands in for a value, or for each line of one.
pub const MASK: &str = "[masked]";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It only looks like a secret. It is masked where it stands.
    Guess,
    /// It stands where secrets do. It is masked wherever it recurs.
    Likely,
    /// It also refuses the work that would publish it.
    Sure,
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub range: Range<usize>,
    pub rule: Rule,
    pub certainty: Certainty,
}

impl Hit {
    pub(super) fn new(range: Range<usize>, rule: Rule, certainty: Certainty) -> Self {
        Self { range, rule, certainty }
    }

    pub fn is_sure(&self) -> bool {
        self.certainty == Certainty::Sure
    }
}

/// Displayed as the name that a refusal gives.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rule {
    /// A provider's token, by the name of its format.
    Format(String),
    PrivateKey,
    PasswordInUrl,
    WebhookUrl,
    PasswordArgument,
    Authorization,
    SecretAssignment,
    RandomLiteral,
    /// Base64 or hex, in which this rule found something.
    Encoded(Box<Rule>),
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(name) => f.write_str(name),
            Self::PrivateKey => f.write_str("private-key"),
            Self::PasswordInUrl => f.write_str("password-in-url"),
            Self::WebhookUrl => f.write_str("webhook-url"),
            Self::PasswordArgument => f.write_str("password-argument"),
            Self::Authorization => f.write_str("authorization"),
            Self::SecretAssignment => f.write_str("secret-assignment"),
            Self::RandomLiteral => f.write_str("random-literal"),
            Self::Encoded(inner) => write!(f, "encoded-{inner}"),
        }
    }
}
