//! Secret files that lie in the working directory.
//!
//! Built-in reviewers are confined, and never see it. A custom command may be an agent that reads
//! whatever it finds, ignored files too, so it does not start while such a file is in its reach.

use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::path::Path;

use super::Guard;
use super::objection::{Objection, SECRET_FILE_IN_REACH};
use super::refusal::Refusal;
use crate::error::{Context, Result};
use crate::text;

/// Folders of other people's code, which are large and full of test keys.
const NOT_WALKED: [&str; 4] = [".git", "node_modules", "target", "site-packages"];

impl Guard {
    /// For a reviewer that may have tools of its own: refuses each secret file under `root`, ignored or
    /// not.
    /// No file is opened, and no link is followed.
    pub fn working_directory(&self, root: &Path) -> Result<Vec<Refusal>> {
        let mut paths = self.secret_files_under(root)?;
        let is_empty = |path: &str| root.join(path).symlink_metadata().is_ok_and(|file| file.len() == 0);
        paths.retain(|path| !self.fixtures.matches_path(path) && !is_empty(path));
        let objections = paths.iter().map(|path| Objection::to_file(path, SECRET_FILE_IN_REACH, ""));
        self.refuse(&self.apply_waivers(objections.collect())?.remaining, None)
    }

    pub(super) fn secret_files_under(&self, root: &Path) -> Result<Vec<String>> {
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
}
