//! The guard decides what may leave this machine.
//!
//! It withholds secret files (`names`, `secret_file`, `copies`) and masks the rest through `crate::mask`.
//! It refuses only work that would be the first to publish a sure secret: `screen` looks at a change and
//! `history` at each commit, both raise an `objection`, and `published` drops those that come too late.
//! `docs/egress.md` is the manual.

mod commit;
mod copies;
mod export;
mod fresh;
mod history;
mod names;
mod objection;
mod published;
mod refusal;
mod scanned;
mod screen;
mod secret_file;
mod undo;

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use export::Sieve;
pub use history::Progress;
pub use refusal::{Group, Refusal, recorded_group, recorded_refusal};
pub use screen::Screening;

use self::objection::Objection;
use self::refusal::SECRET_FILE_IN_REACH;
use crate::error::{Context, Result};
use crate::mask;
use crate::policy::{Globs, Settings};
use crate::store::{Store, Waiver};
use crate::text;

/// Folders of other people's code, which are large and full of test keys.
const NOT_WALKED: [&str; 4] = [".git", "node_modules", "target", "site-packages"];

#[derive(Debug)]
pub struct Guard {
    store: Store,
    secret_files: Globs,
    fixtures: Globs,
    withheld: Globs,
    seen: Mutex<Seen>,
}

#[derive(Debug, Default)]
struct Seen {
    /// Paths that were withheld for what they came from, whatever they are called.
    copies: HashSet<String>,
    /// Whether a change passed with something that a push must look at again: a file too large to scan
    /// there, or a value that one remote has and another may lack.
    needs_second_look: bool,
    waivers: BTreeMap<String, Waiver>,
}

impl Guard {
    pub fn new(settings: &Settings, store: &Store) -> Result<Self> {
        settings.limit_url.iter().for_each(|url| mask::remember_setting("limit_url", url));
        Ok(Self {
            store: store.clone(),
            secret_files: settings.secret_files.clone(),
            fixtures: settings.fixtures.clone(),
            withheld: settings.withheld.clone(),
            seen: Mutex::default(),
        })
    }

    /// A whole file from outside the change, masked, and how many values were. `None` if it must
    /// never be sent.
    pub fn source(&self, path: &str, text: &str) -> Result<Option<(String, usize)>> {
        if self.never_sends(path) {
            return Ok(None);
        }
        mask::scrub(path, text).map(Some)
    }

    /// Layer 0 on the wide surface: every secret file under `root`, ignored or not. No file is
    /// opened, and no link is followed.
    pub fn working_directory(&self, root: &Path) -> Result<Vec<Refusal>> {
        let mut paths = self.secret_files_under(root)?;
        let is_empty = |path: &str| root.join(path).symlink_metadata().is_ok_and(|file| file.len() == 0);
        paths.retain(|path| !self.fixtures.matches_path(path) && !is_empty(path));
        let objections = paths.iter().map(|path| Objection::to_file(path, SECRET_FILE_IN_REACH, ""));
        let (standing, _) = self.without_waived(objections.collect())?;
        self.refuse(&standing, None)
    }

    /// The waivers that have lifted a refusal so far: in a change, in history or in the working directory.
    pub fn waivers_used(&self) -> Vec<Waiver> {
        self.seen().waivers.values().cloned().collect()
    }

    pub fn never_sends(&self, path: &str) -> bool {
        self.is_secret_file(path) || self.is_withheld(path) || self.seen().copies.contains(path)
    }

    fn secret_files_under(&self, root: &Path) -> Result<Vec<String>> {
        let walk = walkdir::WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| {
            !(entry.file_type().is_dir() && NOT_WALKED.iter().any(|name| entry.file_name() == *name))
        });
        let mut paths = Vec::new();
        for entry in walk {
            let entry = match entry {
                // What this user cannot list, a reviewer cannot either.
                Err(error)
                    if error
                        .io_error()
                        .is_some_and(|io| matches!(io.kind(), NotFound | PermissionDenied)) =>
                {
                    continue;
                }
                entry => entry.context("cannot list the working directory")?,
            };
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
            if !entry.file_type().is_dir() && self.is_secret_file(&path) {
                paths.push(text::one_line(&path).into_owned());
            }
        }
        paths.sort();
        Ok(paths)
    }

    fn is_secret_file(&self, path: &str) -> bool {
        names::is_secret(path) || self.secret_files.matches_path(path)
    }

    fn is_withheld(&self, path: &str) -> bool {
        self.withheld.matches_path(path)
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
