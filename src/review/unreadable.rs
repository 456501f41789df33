//! Files that no model can read, such as a compiled program, and their waivers.
//!
//! Such a file passes only when a person vouches for that very content. Its id is a digest of the
//! content, so the waiver lapses when the file changes.

use serde::{Deserialize, Serialize};

use super::outcome::Coverage;
use crate::error::Result;
use crate::store::{ReportKey, Store};

/// Where the id of a file that no model can read was last shown.
#[derive(Serialize, Deserialize)]
pub(super) struct Unreadable {
    pub(super) path: String,
    pub(super) report: ReportKey,
}

/// Puts each waiver of an unreadable file beside that file.
pub(super) fn show_waivers(store: &Store, coverage: &mut Coverage) -> Result<()> {
    for file in &mut coverage.unreviewed {
        if let Some(id) = &file.id {
            file.waiver = store.waiver(id)?.map(|waiver| waiver.decision);
        }
    }
    Ok(())
}

/// Lets `waive` find the ids that a report is about to show.
pub(super) fn remember_unreadable(store: &Store, coverage: &Coverage, report: &ReportKey) -> Result<()> {
    for file in coverage.unreviewed.iter().filter(|file| file.awaits_a_person()) {
        if let Some(id) = &file.id {
            store.write(
                &format!("opaque/{id}"),
                &Unreadable { path: file.path.clone(), report: report.clone() },
            )?;
        }
    }
    Ok(())
}
