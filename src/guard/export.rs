//! What may leave of a whole tree, for look-ups and for the export.
//!
//! Screening a change sees only the changed files. A reviewer who can look reaches the others too, and
//! among them may be a secret file that was committed long ago, a copy of it, or one of its values. A
//! [`Sieve`] reads the secret files first, so that it knows all three wherever they turn up.

use std::collections::{BTreeSet, HashSet};

use super::{Guard, copies};
use crate::change::{Content, MAX_FILE_BYTES, Mode, Side};
use crate::error::Result;
use crate::git::{Blob, ObjectId, ObjectReader, TreeFile};
use crate::{mask, text};

pub struct Sieve {
    /// The content of files that are never sent. It is not sent under another name either.
    hidden_content: HashSet<ObjectId>,
    /// Paths that themselves hold a secret value.
    hidden_paths: HashSet<String>,
    secret_files: Vec<Side>,
}

impl Guard {
    /// A sieve for `files`, which are those of every tree that reviewers can reach.
    pub fn sieve<'f>(
        &self,
        reader: &ObjectReader,
        files: impl Iterator<Item = &'f TreeFile>,
    ) -> Result<Sieve> {
        let mut hidden_content = HashSet::new();
        let mut secret_files = Vec::new();
        let mut other_paths = BTreeSet::new();
        let mut seen = HashSet::new();
        for file in files.filter(|file| is_regular(file) && seen.insert((&file.path, file.id))) {
            if !self.never_sends(&file.path) {
                other_paths.insert(&*file.path);
                continue;
            }
            // Every empty file has the same id, and is no copy of anything.
            if !file.id.is_empty_blob() {
                hidden_content.insert(file.id);
            }
            if self.is_secret_file(&file.path)
                && let Blob::Bytes(bytes) = reader.fetch_blob(file.id, MAX_FILE_BYTES)?
            {
                let side = Side::from_bytes(file.id.to_string(), file.mode, bytes);
                self.learn_secret_file(&file.path, side.text().unwrap_or_default())?;
                if self.is_secret_side(&file.path, &side) && !self.fixtures.matches_path(&file.path) {
                    secret_files.push(side);
                }
            }
        }
        let hidden_paths = paths_with_secrets(&Vec::from_iter(other_paths))?;
        Ok(Sieve { hidden_content, hidden_paths, secret_files })
    }
}

impl Sieve {
    /// Whether reviewers may know of this file. Links are never followed, so they are left out.
    pub fn lists(&self, guard: &Guard, file: &TreeFile) -> bool {
        is_regular(file)
            && !self.hidden_content.contains(&file.id)
            && !self.hidden_paths.contains(&file.path)
            && !guard.never_sends(&file.path)
    }

    /// A whole file that [`Self::lists`], masked, and how many values were. `None` if it turns out to
    /// hold all that a secret file does.
    pub fn mask(&self, guard: &Guard, path: &str, text: &str) -> Result<Option<(String, usize)>> {
        if !self.secret_files.is_empty() {
            let side = Side::new(String::new(), Mode::File, Content::Text(text.into()));
            if self.secret_files.iter().any(|secret_file| copies::is_copy(secret_file, &side)) {
                return Ok(None);
            }
        }
        guard.source(path, text)
    }

    /// Changes when [`Self::mask`] could treat a file differently, remembered values aside.
    pub fn rules(&self) -> String {
        let secret_files: BTreeSet<_> = self.secret_files.iter().map(|side| &side.id).collect();
        text::digest([&mask::rules_version()].into_iter().chain(secret_files))
    }
}

fn is_regular(file: &TreeFile) -> bool {
    matches!(file.mode, Mode::File | Mode::Executable)
}

/// One scan of all the paths is far cheaper than one of each. But there a path can look like the value
/// of the one above it, so each suspect is scanned again alone.
fn paths_with_secrets(paths: &[&str]) -> Result<HashSet<String>> {
    let (masked, _) = mask::scrub("", &paths.join("\n"))?;
    let mut hidden = HashSet::new();
    for (path, masked) in paths.iter().zip(masked.split('\n')) {
        if *path != masked && mask::scrub("", path)?.1 > 0 {
            hidden.insert((*path).to_owned());
        }
    }
    Ok(hidden)
}
