//! The reasons for which a review starts no reviewer.
//!
//! Some refuse it, such as a secret. Some find that it could not pass, such as too few models. And some
//! find it needless, as for a clean rebase of what has passed. `preflight` finds them, and `verdict`
//! words each.

use super::outcome::{Report, Unreviewed};
use crate::error::Error;
use crate::guard::Refusal;
use crate::store::Waiver;

/// Why no reviewer is started.
pub enum Stop {
    Secrets(Vec<Refusal>),
    /// `local-only` leaves too few reviewers. With the names of the others.
    NotLocal(Vec<String>),
    Empty,
    /// Documents are read together, so without one of them the others cannot pass.
    UnreadableDocument(Vec<Unreviewed>),
    BrokenTeamFile(Error),
    /// The clients on this machine cannot make a quorum.
    TooFewModels(Error),
    CleanMerge,
    Replay {
        waivers: Vec<Waiver>,
        original: Option<Box<Report>>,
    },
}
