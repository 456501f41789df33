//! One finding in one review: its stored record, and where its code is in this change.
//!
//! The record is the same in every tree and the location is not. The status follows from the two, so it
//! is computed each time and can never be out of date.

use crate::findings::{FindingRecord, FindingStatus, Location, Observation};

pub(super) struct Tracked {
    pub record: FindingRecord,
    pub location: Location,
    /// What reviewers say of it in this review's answers.
    pub raised: Option<Raising>,
    /// Whether this review is too narrow to close it.
    pub is_out_of_reach: bool,
}

pub(super) struct Raising {
    /// The line that the leading report names, counted from 0.
    pub line: Option<usize>,
    pub all_say_already_there: bool,
}

impl Tracked {
    pub fn observation(&self) -> &Observation {
        &self.location.observation
    }

    pub fn status(&self) -> FindingStatus {
        self.record.life.status(self.observation())
    }
}
