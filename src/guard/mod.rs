//! The guard decides what may leave this machine.
//!
//! It withholds secret files (`names`, `secret_file`, `copies`) and masks the rest through `crate::mask`.
//! It refuses only work that would be the first to publish a sure secret: `screen` looks at a change and
//! `history` at each commit, both raise an `objection`, and `published` drops those that come too late.
//! `docs/egress.md` is the manual.

mod commit;
mod copies;
mod env_lines;
mod export;
mod fresh;
mod history;
mod in_reach;
mod names;
mod objection;
mod published;
mod refusal;
mod remedy;
mod scanned;
mod screen;
mod secret_file;
mod undo;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use export::Sieve;
pub use history::ScanProgress;
pub use refusal::{Refusal, RefusalGroup, recorded_group, recorded_refusal};
pub use screen::Screening;

use crate::error::Result;
use crate::mask;
use crate::policy::{Globs, Settings};
use crate::store::{Store, Waiver};

/// Made once for a review or a push. Each file of this folder adds its methods.
#[derive(Debug)]
pub struct Guard {
    store: Store,
    secret_files: Globs,
    fixtures: Globs,
    withheld: Globs,
    seen: Mutex<Seen>,
}

/// What screening has learned so far.
#[derive(Debug, Default)]
struct Seen {
    /// Paths that were withheld for what they came from, whatever they are called.
    copies: HashSet<String>,
    /// Whether a change passed with something that a push must look at again: a file too large to scan
    /// there, or a value that one remote has and another may lack.
    needs_second_look: bool,
    waivers: BTreeMap<String, Waiver>,
}

impl Guard {
    pub fn new(settings: &Settings, store: &Store) -> Result<Self> {
        if let Some(url) = &settings.limit_url {
            mask::remember_setting("limit_url", url);
        }
        Ok(Self {
            store: store.clone(),
            secret_files: settings.secret_files.clone(),
            fixtures: settings.fixtures.clone(),
            withheld: settings.withheld.clone(),
            seen: Mutex::default(),
        })
    }

    /// A whole file from outside the change, masked, and how many values were. `None` if it must
    /// never be sent.
    pub fn source(&self, path: &str, text: &str) -> Result<Option<(String, usize)>> {
        if self.never_sends(path) {
            return Ok(None);
        }
        mask::scrub(path, text).map(Some)
    }

    /// The waivers that have lifted a refusal so far: in a change, in history or in the working directory.
    pub fn waivers_used(&self) -> Vec<Waiver> {
        self.seen().waivers.values().cloned().collect()
    }

    pub fn never_sends(&self, path: &str) -> bool {
        self.is_secret_file(path) || self.is_withheld(path) || self.seen().copies.contains(path)
    }

    fn is_secret_file(&self, path: &str) -> bool {
        names::is_secret(path) || self.secret_files.matches_path(path)
    }

    fn is_withheld(&self, path: &str) -> bool {
        self.withheld.matches_path(path)
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
