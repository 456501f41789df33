//! The gate's question about findings: does this commit bring code that an open one accuses?
//!
//! A pass says that a tree was clean when it was reviewed. A finding may have been raised since, by
//! another review of the same code, and while that is open the pass clears nothing.

use super::changed_code::ChangedCode;
use super::id::FindingId;
use super::locate::{Lineage, locate};
use super::location::Relation;
use super::registry;
use crate::error::Result;
use crate::git::{ObjectId, Repo};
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
    let change = ChangedCode::of_trees(repo, fork, tree)?;
    for record in records {
        if let Some(location) = locate(&record, &change, &Lineage::default())?
            && location.relation == Relation::Brought
            && record.life.status(&location.observation).disposition.is_open()
        {
            return Ok(Some(record.id));
        }
    }
    Ok(None)
}
