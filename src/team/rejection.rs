//! Why something in a note does not count, worded in one place.
//!
//! Anyone who can push can write a note, so a line may be unsigned, altered, signed by a stranger, or a
//! pass under weaker settings than trunk's. Each case has its own next step.

use std::fmt;

use crate::policy::{SIGNERS_FILE, Severity};
use crate::text::one_line;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rejection {
    Unreadable,
    OtherTree,
    /// As in a clone of one branch.
    NoTrunk,
    NoSigners,
    Unsigned,
    Tampered,
    Unlisted,
    /// The key is in the file, on a line that does not allow this.
    Restricted,
    Policy(Shortfall),
}

/// How a review was weaker than trunk's settings ask.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shortfall {
    Quorum(usize),
    Serious(Severity),
    Skipped(String),
    HighRisk(String),
    Invariants,
}

/// Whole sentences, with the step that lifts it where `review` and `sync` are not enough.
impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LIST: &str = "`echo \"$(git config user.email) $(cat KEY.pub)\" >> .gainsay.signers`";
        f.write_str(if matches!(self, Self::NoTrunk | Self::NoSigners) {
            "No note can count: "
        } else {
            "A note does not count: "
        })?;
        match self {
            Self::Unreadable => f.write_str("it is damaged, or from a newer gainsay."),
            Self::OtherTree => f.write_str("it is about another tree."),
            Self::NoTrunk => f.write_str(
                "trunk, which lists the signers, is not fetched. Run `git remote set-branches origin '*' && git fetch`.",
            ),
            Self::NoSigners => write!(
                f,
                "trunk has no {SIGNERS_FILE}. List each signer with {LIST}, and have an administrator land that file."
            ),
            Self::Unsigned => f.write_str("it is not signed."),
            Self::Tampered => f.write_str("its signature does not match its text."),
            Self::Unlisted => write!(
                f,
                "its signer is not in {SIGNERS_FILE} on trunk, as last fetched. Someone who is listed can review the \
                 change, or first land the key with {LIST}."
            ),
            Self::Restricted => write!(
                f,
                "its signer's line in {SIGNERS_FILE} does not allow it. The line must start with an email address, \
                 be in date, and have `gainsay` among any namespaces."
            ),
            Self::Policy(shortfall) => write!(
                f,
                "it does not meet trunk's policy, {shortfall}. Rebase onto trunk, drop any weaker setting or flag of \
                 your own, and run `gainsay review`."
            ),
        }
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Quorum(quorum) => write!(f, "which asks for a quorum of {quorum} models"),
            Self::Serious(severity) => write!(f, "under which a {} finding is serious", severity.as_str()),
            Self::Skipped(path) => write!(f, "under which {} needs a review", one_line(path)),
            Self::HighRisk(path) => write!(f, "under which {} is high-risk", one_line(path)),
            Self::Invariants => f.write_str("whose invariants were replaced by others"),
        }
    }
}
