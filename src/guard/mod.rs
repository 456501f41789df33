//! The guard decides what may leave this machine. It withholds files by name (`names`, `copies`),
//! masks the rest through `crate::mask`, and refuses work that would publish a secret (`screen` for
//! a change, `history` for its commits). `docs/egress.md` is the manual.

mod copies;
mod export;
mod history;
mod names;
mod refusal;
mod screen;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use export::Sieve;
pub use refusal::{Refusal, recorded_refusal};
pub use screen::Screening;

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
    pub copies: HashSet<String>,
    /// Whether a change had a file that was too large to scan there.
    pub skipped_a_file: bool,
    waivers: BTreeMap<String, Waiver>,
}

/// A reason to refuse, unless a person has waived it.
#[derive(Clone)]
struct Objection {
    pub path: String,
    pub line: Option<usize>,
    pub rule: String,
    /// The secret, or the id of the file that is one. A waiver lapses when this changes.
    pub value: String,
    pub commit: Option<String>,
    pub first_commit: bool,
}

impl Objection {
    pub fn new(path: &str, line: Option<usize>, rule: &str, value: &str) -> Self {
        Self {
            path: path.into(),
            line,
            rule: rule.into(),
            value: value.into(),
            commit: None,
            first_commit: false,
        }
    }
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
        (!self.never_sends(path)).then(|| mask::scrub(path, text)).transpose()
    }

    /// Layer 0 on the wide surface: every secret file under `root`, ignored or not. No file is
    /// opened, and no link is followed.
    pub fn working_directory(&self, root: &Path) -> Result<Vec<Refusal>> {
        let mut paths = self.secret_files_under(root)?;
        paths.retain(|path| !self.fixtures.matches_path(path));
        let objections = paths.iter().map(|path| Objection::new(path, None, SECRET_FILE_IN_REACH, ""));
        Ok(self.decide(objections.collect())?.0)
    }

    /// The waivers that have lifted a refusal so far: in a change, in history or in the working directory.
    pub fn waivers_used(&self) -> Vec<Waiver> {
        self.seen().waivers.values().cloned().collect()
    }

    fn secret_files_under(&self, root: &Path) -> Result<Vec<String>> {
        let walk = walkdir::WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| {
            !(entry.file_type().is_dir() && NOT_WALKED.iter().any(|name| entry.file_name() == *name))
        });
        let mut paths = Vec::new();
        for entry in walk {
            use std::io::ErrorKind::{NotFound, PermissionDenied};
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

    pub fn never_sends(&self, path: &str) -> bool {
        self.is_secret_file(path) || self.is_withheld(path) || self.seen().copies.contains(path)
    }

    /// Sorts objections into refusals, which it records, and the waivers that lift the rest.
    fn decide(&self, objections: Vec<Objection>) -> Result<(Vec<Refusal>, Vec<Waiver>)> {
        let (mut refusals, mut waived) = (Vec::new(), BTreeMap::new());
        if objections.is_empty() {
            return Ok((refusals, Vec::new()));
        }
        let (salt, waivers) = (self.store.salt()?, self.store.waivers()?);
        let mut recorded = HashSet::new();
        for Objection { path, line, rule, value, commit, first_commit } in objections {
            let id = format!("s{:.8}", text::digest([&salt, &path, &value]));
            if let Some(waiver) = waivers.iter().find(|waiver| waiver.id == id) {
                waived.insert(id, waiver.clone());
            } else if recorded.insert(id.clone()) {
                let path = mask::Masked::text(&path).as_str().into();
                let refusal = Refusal { id, path, line, rule, commit, first_commit };
                self.store.write(&refusal::record_name(&refusal.id), &refusal)?;
                refusals.push(refusal);
            }
        }
        self.seen().waivers.extend(waived.clone());
        Ok((refusals, waived.into_values().collect()))
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
