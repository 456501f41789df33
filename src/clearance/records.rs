//! Where the rule looks for verdicts and acceptances. It reads them nowhere else.

use crate::repo::ObjectId;
use crate::store::{Acceptance, Stamp, Store};

/// How many of the latest verdicts are tried when none is for the same paths.
const RECENT: usize = 16;

pub(super) struct Records<'a> {
    pub store: &'a Store,
}

impl Records<'_> {
    pub fn acceptance(&self, tree: ObjectId) -> Option<Acceptance> {
        self.store.acceptance(tree)
    }

    pub fn of_tree(&self, tree: ObjectId) -> Vec<Stamp> {
        newest_first(self.store.stamps(tree))
    }

    /// The verdicts on changes to the same paths.
    pub fn of_change(&self, change: &str) -> Vec<Stamp> {
        newest_first(self.store.stamps_of_change(change))
    }

    /// For a change whose paths are no longer the same: trunk renamed one, or took part of the change.
    pub fn recent(&self) -> Vec<Stamp> {
        newest_first(self.store.recent_stamps(RECENT))
    }
}

fn newest_first(mut stamps: Vec<Stamp>) -> Vec<Stamp> {
    stamps.sort_by(|a, b| b.time.cmp(&a.time));
    stamps
}
