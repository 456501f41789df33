//! The export: the new side as a folder of masked files, for reviewers that cannot call our tools.
//!
//! Scanning and writing a whole tree takes seconds, so neither is done twice. A [`Plan`] says what the
//! folder must hold, and remembers which files need no mask. A [`Slot`] is a folder that outlives the
//! review, and that one call at a time holds. `sync` makes the slot match the plan, whatever an
//! earlier reviewer did to it. What gainsay remembers stays in the store, out of a reviewer's sight.

mod plan;
mod slot;
mod sync;

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use plan::Plan;
pub use slot::remove_exports;

use self::slot::Slot;
use super::Library;
use crate::error::{Context, Error, Result};
use crate::platform;
use crate::store::Store;

/// The folder of the store that holds what is remembered of exports.
const RECORDS: &str = "exports";

pub(super) struct Export {
    slot: Slot,
    pub bytes: usize,
    /// How many values were masked.
    pub masked: usize,
}

impl Export {
    pub fn make(library: &Library) -> Result<Self> {
        let plan = library.export_plan.get_or_init(|| Plan::make(library)).as_ref().map_err(Error::clone)?;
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

fn writing<T>(result: io::Result<T>) -> Result<T> {
    result.hint(
        "cannot write the masked copy of the tree",
        "Free some space, or run `gainsay review --egress cloud-diff-only`.",
    )
}

/// These records hold only digests and numbers, by the thousand, so they skip the store's masking.
fn record_path(library: &Library, name: &str) -> PathBuf {
    library.store.root().join(RECORDS).join(format!("{name}.cache"))
}

/// A record that is missing or damaged costs only the work that it would have saved.
fn recall<T: DeserializeOwned + Default>(path: &Path) -> T {
    std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

fn remember(path: &Path, record: &impl Serialize) -> io::Result<()> {
    let folder = path.parent().expect("a record is inside the store");
    platform::create_private_dir(folder)?;
    let staged = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(&staged, serde_json::to_vec(record)?)?;
    staged.persist(path)?;
    Ok(())
}
