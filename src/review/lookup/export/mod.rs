//! The export: the new side as a folder of masked files, for reviewers that cannot call our tools.
//!
//! Scanning and writing a whole tree takes seconds, so neither is done twice. A [`ExportPlan`] says what the
//! folder must hold, and remembers which files need no mask. A [`Slot`] is a folder that outlives the
//! review, and that one call at a time holds. `sync` makes the slot match the plan, whatever an
//! earlier reviewer did to it. What gainsay remembers stays in the store, out of a reviewer's sight.

mod contents;
mod plan;
mod records;
mod slot;
mod sync;

use std::path::PathBuf;

pub(super) use contents::ExportPlan;
pub use slot::remove_exports;

use self::records::{RECORDS, writing};
use self::slot::Slot;
use super::Library;
use crate::error::{Error, Result};
use crate::platform;
use crate::store::Store;

pub(super) struct Export {
    slot: Slot,
    pub bytes: usize,
    /// How many values were masked.
    pub masked: usize,
}

impl Export {
    pub fn make(library: &Library) -> Result<Self> {
        let plan =
            library.export_plan.get_or_init(|| ExportPlan::make(library)).as_ref().map_err(Error::clone)?;
        let slot = writing(Slot::take(&library.git_dir, library.checkout.as_deref()))?;
        sync::fill(library, plan, &slot)?;
        Ok(Self { slot, bytes: plan.bytes, masked: plan.masked })
    }

    pub fn path(&self) -> PathBuf {
        self.slot.tree()
    }
}

/// Lets reviews that keep their records in `other` use and add to what `store` remembers of exports.
/// Without that, each of them would scan the whole tree again.
pub fn share_exports(store: &Store, other: &Store) -> Result<()> {
    let shared = store.root().join(RECORDS);
    writing(platform::create_private_dir(&shared).and_then(|()| platform::create_private_dir(other.root())))?;
    let link = other.root().join(RECORDS);
    // An earlier link leads nowhere once the repository has moved.
    if link.is_symlink() {
        writing(std::fs::remove_file(&link))?;
    }
    writing(platform::symlink(&shared, &link))
}
