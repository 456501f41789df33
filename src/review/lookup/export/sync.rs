//! Makes a slot hold exactly what the plan says.
//!
//! As git's index does, a record keeps the inode and the times that each file had when we wrote it. A
//! file stays only if those are unchanged and its text is still wanted; all else in the slot is removed.
//! No program can set a file's change time back, so nothing that a reviewer wrote reaches the next one.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::contents::{ExportPlan, Planned};
use super::records::{recall, record_path, remember, writing};
use super::slot::{self, Slot};
use crate::change::MAX_FILE_BYTES;
use crate::error::{Error, Result};
use crate::git::ObjectReader;
use crate::platform;
use crate::review::lookup::Library;
use crate::review::lookup::library::{Text, folders_of};

/// Every file is dated to 2001, so that a write shows even in the same tick of the clock as ours.
const FILE_DATE: Duration = Duration::from_secs(1_000_000_000);

/// By each file's key in the plan.
type Stamps = HashMap<String, String>;

pub(super) fn fill(library: &Library, plan: &ExportPlan, slot: &Slot) -> Result<()> {
    let record = match slot {
        Slot::Kept { number, .. } => Some(record_path(library, &format!("slot-{number}"))),
        Slot::Temporary(_) => None,
    };
    let earlier: Stamps = record.as_deref().map(recall).unwrap_or_default();
    let tree = slot.tree();
    let mut sweep = Sweep {
        files: plan.files.iter().map(|planned| (&*planned.file.path, &planned.key)).collect(),
        folders: plan.files.iter().flat_map(|planned| folders_of(&planned.file.path)).collect(),
        earlier: &earlier,
        intact: Stamps::new(),
    };
    writing(clear_around(slot).and_then(|()| sweep.folder(&tree, "")))?;

    let mut stamps = sweep.intact;
    let missing: Vec<_> = plan.files.iter().filter(|planned| !stamps.contains_key(&planned.key)).collect();
    let written = library.for_each(&missing, |reader, planned| export(library, reader, planned, &tree))?;
    stamps.extend(written.into_iter().flatten());
    match record {
        Some(record) if stamps != earlier => writing(remember(&record, &stamps)),
        _ => Ok(()),
    }
}

/// Agents also take orders from the folder above the one in which they run.
fn clear_around(slot: &Slot) -> io::Result<()> {
    fs::set_permissions(slot.folder(), platform::private_dir_permissions())?;
    for entry in fs::read_dir(slot.folder())? {
        let entry = entry?;
        if entry.path() != slot.tree() || !entry.file_type()?.is_dir() {
            slot::remove(&entry.path())?;
        }
    }
    // git gives up at a `.git` that it cannot read, and so never finds a repository further up.
    fs::write(slot.folder().join(".git"), "This is a masked copy, and no repository.\n")?;
    platform::create_private_dir(&slot.tree())
}

struct Sweep<'a> {
    /// The key of each planned path.
    files: HashMap<&'a str, &'a String>,
    folders: HashSet<&'a str>,
    earlier: &'a Stamps,
    intact: Stamps,
}

impl Sweep<'_> {
    fn folder(&mut self, folder: &Path, prefix: &str) -> io::Result<()> {
        if platform::mode(&folder.metadata()?) != 0o700 {
            fs::set_permissions(folder, platform::private_dir_permissions())?;
        }
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let metadata = entry.metadata()?;
            if metadata.is_dir() && self.folders.contains(&*path) {
                self.folder(&entry.path(), &format!("{path}/"))?;
                continue;
            }
            let stamp = stamp(&metadata);
            match self.files.get(&*path) {
                Some(&key) if self.earlier.get(key) == Some(&stamp) => {
                    self.intact.insert(key.clone(), stamp);
                }
                _ => slot::remove(&entry.path())?,
            }
        }
        Ok(())
    }
}

fn stamp(metadata: &Metadata) -> String {
    let [_, inode, ..] = platform::file_identity(metadata);
    let [(modified, _), (changed, nanoseconds)] = platform::file_times(metadata);
    format!(
        "{inode:x} {:x} {:o} {modified:x} {changed:x}.{nanoseconds:x}",
        metadata.len(),
        platform::mode(metadata)
    )
}

/// Gives the file's key and stamp, unless this file system cannot hold its name.
fn export(
    library: &Library,
    reader: &ObjectReader,
    planned: &Planned,
    tree: &Path,
) -> Result<Option<(String, String)>> {
    let target = tree.join(&planned.file.path);
    let written = match &planned.masked_text {
        Some(text) => write(&target, text),
        None => match library.unmasked(reader, &planned.file, MAX_FILE_BYTES)? {
            Text::Is(text) => write(&target, &text),
            _ => {
                return Err(Error::new(format!(
                    "the repository has lost the content of {}",
                    planned.file.path
                ))
                .hint("Run `git fsck` to see what git makes of it."));
            }
        },
    };
    match written {
        // A name that is too long here, or that differs from another only in letter case.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidFilename | ErrorKind::AlreadyExists | ErrorKind::NotADirectory
            ) =>
        {
            Ok(None)
        }
        written => Ok(Some((planned.key.clone(), writing(written)?))),
    }
}

fn write(target: &Path, text: &str) -> io::Result<String> {
    platform::create_private_dir(target.parent().expect("a file is inside the slot"))?;
    let mut file = File::create_new(target)?;
    file.write_all(text.as_bytes())?;
    file.set_modified(SystemTime::UNIX_EPOCH + FILE_DATE)?;
    Ok(stamp(&file.metadata()?))
}
