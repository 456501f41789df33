//! Keeps findings in the store.
//!
//! Serious and waived ones are in `findings/`, and minor ones in `advisories/`, which no review or gate
//! reads. Each change to a finding's life is first noted in the store's journal, so that the gate need
//! read only the findings that a pass did not know of. A finding that cannot be read is an error: to
//! skip it would uncover any pass that came before it.

use std::cell::Cell;

use super::{FindingId, FindingRecord, format_1};
use crate::error::{Error, Result};
use crate::store::{JournalPosition, Store};

const FORMAT: u32 = 2;
const SERIOUS: &str = "findings";
const MINOR: &str = "advisories";
const LOCK: &str = "locks/findings";

pub struct Registry<'a> {
    store: &'a Store,
    /// Up to here, this process knows every change.
    seen: Cell<Option<JournalPosition>>,
}

/// What the store has under an id.
pub enum StoredFinding {
    Whole(Box<FindingRecord>),
    Damaged(FindingId),
}

impl<'a> Registry<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, seen: Cell::new(None) }
    }

    /// The serious and waived findings. It writes nothing, so a pass cannot rest on it.
    pub fn peek(&self) -> Result<Vec<FindingRecord>> {
        changed_since(self.store, None)
    }

    /// As [`Self::peek`], and notes how far the journal has got.
    pub fn recall(&self) -> Result<Vec<FindingRecord>> {
        let _alone = self.store.lock(LOCK)?;
        self.seen.set(Some(self.store.journal_end()?));
        self.peek()
    }

    pub fn seen(&self) -> Option<JournalPosition> {
        self.seen.get()
    }

    /// Applies `change` to the finding as it is stored now, since a person may have waived it while
    /// the reviewers were at work. `record` is used if there is none, and is replaced by the result.
    pub fn update(&self, record: &mut FindingRecord, change: impl FnOnce(&mut FindingRecord)) -> Result<()> {
        let _alone = self.store.lock(LOCK)?;
        let stored = read(self.store, SERIOUS, &record.id)?;
        let is_new = stored.is_none();
        if let Some(stored) = stored {
            *record = stored;
        }
        let before = (record.life.clone(), record.sightings.len());
        change(record);
        if !record.life.is_serious() && record.life.waiver.is_none() {
            return self.store.write_as(&name(MINOR, &record.id), FORMAT, record);
        }
        if is_new || before != (record.life.clone(), record.sightings.len()) {
            let is_up_to_date = self.seen.get() == Some(self.store.journal_end()?);
            let position = self.store.add_to_journal(record.id.as_str())?;
            if is_up_to_date {
                self.seen.set(Some(position));
            }
        }
        self.store.write_as(&name(SERIOUS, &record.id), FORMAT, record)?;
        self.store.remove(&name(MINOR, &record.id))
    }

    /// For a person who has decided to go on without a finding that cannot be read.
    pub fn set_aside(&self, id: &FindingId) -> Result<()> {
        self.store.set_aside(&name(SERIOUS, id))
    }
}

/// The serious findings that have changed since `seen`. That is all of them if the journal cannot tell.
pub(super) fn changed_since(store: &Store, seen: Option<JournalPosition>) -> Result<Vec<FindingRecord>> {
    let names = match seen.and_then(|seen| store.journal_after(seen)) {
        Some(ids) => ids,
        None => store.names(SERIOUS)?,
    };
    let ids = names.iter().filter_map(|name| FindingId::read(name.rsplit('/').next()?));
    ids.filter_map(|id| read(store, SERIOUS, &id).transpose()).collect()
}

/// Minor ones too.
pub fn every_record(store: &Store) -> Result<Vec<FindingRecord>> {
    let mut records = changed_since(store, None)?;
    for name in store.names(MINOR)? {
        records.extend(store.read_as(&name, FORMAT)?);
    }
    Ok(records)
}

/// Whether this clone has the whole record of a serious finding, and so can tell by itself if it is open.
pub fn is_remembered(store: &Store, id: &FindingId) -> Result<bool> {
    Ok(read(store, SERIOUS, id)?.is_some())
}

/// The finding with this id, which may be anything that a user typed.
pub fn find(store: &Store, typed: &str) -> Result<StoredFinding> {
    if let Some(id) = FindingId::read(typed) {
        for folder in [SERIOUS, MINOR] {
            match read(store, folder, &id) {
                Ok(Some(record)) => return Ok(StoredFinding::Whole(record.into())),
                Ok(None) => {}
                Err(_) => return Ok(StoredFinding::Damaged(id)),
            }
        }
    }
    Err(Error::new(format!("no finding has the id `{typed}`"))
        .hint("Run `gainsay report` to see the ids of the last review."))
}

impl StoredFinding {
    pub fn whole(self) -> Result<FindingRecord> {
        match self {
            Self::Whole(record) => Ok(*record),
            Self::Damaged(id) => Err(damaged(&id)),
        }
    }
}

fn read(store: &Store, folder: &str, id: &FindingId) -> Result<Option<FindingRecord>> {
    let name = name(folder, id);
    let record = match store.read_as(&name, FORMAT) {
        Ok(record) => record,
        Err(_) => store.read(&name).map_err(|_| damaged(id))?.map(format_1::migrate),
    };
    match record {
        Some(record) if !is_sound(&record, id) => Err(damaged(id)),
        record => Ok(record),
    }
}

fn is_sound(record: &FindingRecord, id: &FindingId) -> bool {
    record.id == *id && !record.sightings.is_empty() && !record.claim.statements.is_empty()
}

fn damaged(id: &FindingId) -> Error {
    Error::new(format!("the record of finding {id} is damaged, or from a newer gainsay, and it may be open"))
        .hint(format!("Upgrade gainsay. If that is not it, a person can go on without it: `gainsay waive {id} --reason TEXT`."))
}

fn name(folder: &str, id: &FindingId) -> String {
    format!("{folder}/{id}")
}
