//! Findings as they are remembered from one review to the next, and as the gate sees them.
//!
//! Whether a finding is open is never stored. A [`Record`] holds what has happened to it (`life`) and
//! digests of the code that it accused (`sighting`). To learn where it stands in some tree, `locate`
//! looks for that code there and gives an [`Observation`], and [`Life::status`] gives the answer. A
//! reset, a revert or a change of branch therefore needs no bookkeeping, and review and the gate
//! cannot disagree.

mod format_1;
mod id;
mod life;
mod locate;
mod quoted;
mod record;
mod registry;
mod shared;
mod sighting;
mod snapshot;

pub use id::FindingId;
pub use life::{
    Disposition, Event, Evidence, Life, Observation, Occasion, Presence, Question, Ruling, RulingKind,
    Status, Vote,
};
pub use locate::{Lineage, Location, Relation, locate, locate_unchanged};
pub use quoted::weigh;
pub use record::{Claim, LastSeen, Record, RulingRecord, Statement};
pub use registry::{Registry, Stored, every_record, find, is_remembered};
pub use shared::{SharedFinding, SharedState};
pub use sighting::{Citation, Cited, Sighting};
pub use snapshot::Snapshot;

use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::source::{Mark, words};
use crate::store::{JournalPosition, Store};

/// A finding that is open in `tree`, about code that the change from `fork` brings.
///
/// `seen` is how far the review that passed this change had read the journal. That review dealt with
/// all that happened before, so on most pushes no finding is read at all.
pub fn open_in(
    store: &Store,
    repo: &Repo,
    fork: ObjectId,
    tree: ObjectId,
    seen: Option<JournalPosition>,
) -> Result<Option<FindingId>> {
    let mut records = registry::changed_since(store, seen)?;
    records.retain(|record| record.binds && record.life.is_serious());
    if records.is_empty() {
        return Ok(None);
    }
    let snapshot = Snapshot::of_trees(repo, fork, tree)?;
    for record in records {
        if let Some(location) = locate(&record, &snapshot, &Lineage::default())?
            && location.relation == Relation::Brought
            && record.life.status(&location.observation).disposition.is_open()
        {
            return Ok(Some(record.id));
        }
    }
    Ok(None)
}

/// Equal for two rebuttals or intents that differ only in letter case and punctuation.
pub fn mark_of_words(text: &str) -> Mark {
    Mark::of(words(&text.to_lowercase()))
}
