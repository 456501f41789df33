//! What has become of a tree's reviews, for a block or a status that says so. None of it clears anything.
//!
//! The gate may not depend on `review`, so it reads the few fields that it needs from the stored
//! report. A review in progress is known by its lock.

use std::fs::{File, TryLockError};

use serde::Deserialize;

use super::{ReportKey, Store, Verdict};
use crate::error::Result;
use crate::git::ObjectId;

/// The part of a stored report that says how it ended.
#[derive(Debug, Clone, Deserialize)]
pub struct PastReview {
    pub verdict: Verdict,
    pub reason: String,
    pub next: Vec<String>,
    pub time: String,
    pub findings: Vec<PastFinding>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct PastFinding {
    pub id: String,
    pub file: String,
    pub claim: String,
    disposition: PastDisposition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum PastDisposition {
    Verified,
    HumanDecision,
    #[serde(other)]
    NotBlocking,
}

#[derive(Deserialize)]
struct PastReport {
    report: PastReview,
}

impl PastFinding {
    pub fn is_open(&self) -> bool {
        self.disposition != PastDisposition::NotBlocking
    }
}

impl Store {
    /// Held for as long as one panel reviews one subject. `waiting` is called if another process has it.
    pub fn lock_review(&self, key: &ReportKey, panel: &str, waiting: impl FnOnce()) -> Result<File> {
        self.lock_or_tell(&format!("locks/{key}-{panel:.16}"), waiting)
    }

    /// The system drops a lock with its process, so a review that was killed does not count.
    pub fn is_being_reviewed(&self, tree: ObjectId) -> bool {
        let prefix = format!("{tree}-");
        let locks = self.entries("locks").unwrap_or_default();
        locks.iter().filter(|lock| lock.file_name().to_string_lossy().starts_with(&prefix)).any(|lock| {
            File::open(lock.path())
                .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
        })
    }

    /// The latest review of `tree` from any of `bases`, whether or not a reviewer was started.
    pub fn last_review(&self, tree: ObjectId, bases: &[ObjectId]) -> Option<PastReview> {
        let keys = bases.iter().map(|&base| ReportKey::of_range(tree, base));
        let keys = keys.flat_map(|key| [key.beside("unheard"), key]);
        let filed = keys.filter_map(|key| self.read::<PastReport>(&format!("reports/{key}")).ok().flatten());
        filed.map(|filed| filed.report).max_by(|a, b| a.time.cmp(&b.time))
    }
}
