//! What is remembered of exports between reviews: which files need no mask, and what each slot holds.
//!
//! All of it only saves time. It lies in the store and not beside the export, where a reviewer could
//! edit it.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Context, Result};
use crate::platform;
use crate::review::lookup::Library;

/// The folder of the store that holds what is remembered of exports.
pub(super) const RECORDS: &str = "exports";

pub(super) fn writing<T>(result: io::Result<T>) -> Result<T> {
    result.hint(
        "cannot write the masked copy of the tree",
        "Free some space, or run `gainsay review --egress cloud-diff-only`.",
    )
}

/// These records hold only digests and numbers, by the thousand, so they skip the store's masking.
pub(super) fn record_path(library: &Library, name: &str) -> PathBuf {
    library.store.root().join(RECORDS).join(format!("{name}.cache"))
}

/// A record that is missing or damaged costs only the work that it would have saved.
pub(super) fn recall<T: DeserializeOwned + Default>(path: &Path) -> T {
    std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub(super) fn remember(path: &Path, record: &impl Serialize) -> io::Result<()> {
    let folder = path.parent().expect("a record is inside the store");
    platform::create_private_dir(folder)?;
    let staged = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(&staged, serde_json::to_vec(record)?)?;
    staged.persist(path)?;
    Ok(())
}
