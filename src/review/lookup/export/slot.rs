//! The folders that hold exports between reviews.
//!
//! They lie in the user's cache folder and not in the store, because from inside `.git` both git and an
//! agent would find the real checkout by walking up. A call holds its slot by a lock on the folder, so
//! no two reviewers ever share one, and a repository has as many as it has had calls at once.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::error::{Context, Result};
use crate::git::Repo;
use crate::{platform, process, text};

/// A slot that no review has used for this long is removed, whichever repository it was for.
const KEEP: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub(super) enum Slot {
    Kept {
        folder: PathBuf,
        number: usize,
        _lock: File,
    },
    /// For where the cache folder cannot be written, or lies inside the repository.
    Temporary(TempDir),
}

impl Slot {
    pub fn take(git_dir: &Path, checkout: Option<&Path>) -> io::Result<Self> {
        let is_outside = |cache: &PathBuf| {
            !is_inside(cache, git_dir) && !checkout.is_some_and(|root| is_inside(cache, root))
        };
        match exports_folder().filter(is_outside).map(|exports| Self::kept(&exports, git_dir)) {
            Some(Ok(slot)) => Ok(slot),
            Some(Err(_)) | None => process::scratch_dir().map(Self::Temporary),
        }
    }

    fn kept(exports: &Path, git_dir: &Path) -> io::Result<Self> {
        let prefix = prefix(git_dir)?;
        prune(exports);
        let mut number = 0;
        loop {
            let folder = exports.join(format!("{prefix}{number}"));
            platform::create_private_dir(&folder)?;
            if let Some(lock) = lock(&folder)? {
                return Ok(Self::Kept { folder, number, _lock: lock });
            }
            number += 1;
        }
    }

    pub fn folder(&self) -> &Path {
        match self {
            Self::Kept { folder, .. } => folder,
            Self::Temporary(folder) => folder.path(),
        }
    }

    /// Where the reviewer runs.
    pub fn tree(&self) -> PathBuf {
        self.folder().join("tree")
    }
}

/// Removes a repository's exports. One that a review is using stays, until it is pruned.
pub fn remove_exports(repo: &Repo) -> Result<()> {
    let Some(exports) = exports_folder() else { return Ok(()) };
    let prefix = prefix(repo.common_dir()).context("cannot find the git directory")?;
    for slot in slots(&exports).filter(|slot| slot.file_name().to_string_lossy().starts_with(&prefix)) {
        remove_if_idle(&slot.path()).hint(
            format_args!("cannot remove {}", slot.path().display()),
            "Remove it, then run this again.",
        )?;
    }
    // These go only if nothing else is in them.
    for folder in exports.ancestors().take(2) {
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}

fn exports_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("gainsay/exports"))
}

/// How the names of one repository's slots begin. It does not say where the repository is.
fn prefix(git_dir: &Path) -> io::Result<String> {
    Ok(format!("{:.16}-", text::digest([platform::path_bytes(&git_dir.canonicalize()?)])))
}

/// `path` need not exist yet.
fn is_inside(path: &Path, folder: &Path) -> bool {
    let nearest = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    nearest.zip(folder.canonicalize().ok()).is_some_and(|(path, folder)| path.starts_with(folder))
}

fn slots(exports: &Path) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(exports).into_iter().flatten().flatten()
}

/// `None` if another call holds the folder, or has just removed it.
fn lock(folder: &Path) -> io::Result<Option<File>> {
    let lock = File::open(folder)?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(error)) => return Err(error),
    }
    let locked = platform::file_identity(&lock.metadata()?);
    let is_still_there = folder.symlink_metadata().is_ok_and(|now| platform::file_identity(&now) == locked);
    Ok(if is_still_there { Some(lock) } else { None })
}

/// Each use rewrites a file in the slot's folder, which dates it. A failure costs only disk space.
fn prune(exports: &Path) {
    for slot in slots(exports) {
        let age = slot.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > KEEP) {
            let _ = remove_if_idle(&slot.path());
        }
    }
}

fn remove_if_idle(folder: &Path) -> io::Result<()> {
    match lock(folder)? {
        Some(_held) => remove(folder),
        None => Ok(()),
    }
}

/// Removes anything, even a folder that a reviewer made read-only. No link is followed.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    fs::set_permissions(path, platform::private_dir_permissions())?;
    for entry in fs::read_dir(path)? {
        remove(&entry?.path())?;
    }
    fs::remove_dir(path)
}
