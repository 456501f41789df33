//! The order in which findings changed.
//!
//! A verdict records the position that its review had reached. The gate then reads only the findings
//! that changed later. Positions are random, so one from another store, or from a journal that was lost,
//! is simply not found, and the gate reads everything. Callers hold the findings' lock.

use serde::{Deserialize, Serialize};

use super::Store;
use crate::error::Result;

const NAME: &str = "journal";
/// The gate reads the whole journal on every push.
const MAX_ENTRIES: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct JournalPosition(u64);

#[derive(Default, Serialize, Deserialize)]
struct Journal {
    #[serde(serialize_with = "crate::mask::verbatim")]
    entries: Vec<(JournalPosition, String)>,
}

impl Store {
    /// The ids of the findings that changed after `position`. Nothing if the journal cannot tell.
    pub fn journal_after(&self, position: JournalPosition) -> Option<Vec<String>> {
        let entries = self.journal().entries;
        let seen = entries.iter().position(|(known, _)| *known == position)?;
        let mut ids: Vec<_> = entries.into_iter().skip(seen + 1).map(|(_, id)| id).collect();
        ids.sort();
        ids.dedup();
        Some(ids)
    }

    pub fn journal_end(&self) -> Result<JournalPosition> {
        match self.journal().entries.last() {
            Some((position, _)) => Ok(*position),
            None => self.add_to_journal(""),
        }
    }

    pub fn add_to_journal(&self, id: &str) -> Result<JournalPosition> {
        let mut journal = self.journal();
        // Small enough to be exact as a JSON number.
        let position = JournalPosition(fastrand::u64(..1 << 53));
        journal.entries.push((position, id.into()));
        journal.entries.drain(..journal.entries.len().saturating_sub(MAX_ENTRIES));
        self.write(NAME, &journal)?;
        Ok(position)
    }

    /// A damaged journal is an empty one, in which no position is found.
    fn journal(&self) -> Journal {
        self.read(NAME).ok().flatten().unwrap_or_default()
    }
}
