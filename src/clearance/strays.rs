//! Untracked files that were reviewed with the work, and are no part of it.
//!
//! A review of the working tree includes a stray `PLAN.md`, and the commit does not. The pass still
//! holds, unless what is committed may need the missing file. Who names whom is worked out during the
//! review, when all the text is at hand, and kept in the stamp.

use std::collections::HashSet;
use std::path::Path;

use crate::change::FileChange;
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::source::{Outline, words};
use crate::store::{Stamp, Untracked};

/// With more, a commit that lacks some is reviewed for itself.
const MAX_UNTRACKED: usize = 200;
/// Nothing loads these by their stem alone.
const PROSE: [&str; 8] = ["md", "txt", "rst", "log", "diff", "patch", "orig", "bak"];
/// These stand for their folder.
const FOLDER_STEMS: [&str; 5] = ["mod", "index", "__init__", "init", "main"];
/// A shorter definition, such as `main` or `run`, is in every script.
const MIN_DEFINITION_BYTES: usize = 5;

/// The untracked files among those of a working tree's change.
pub fn untracked_in(repo: &Repo, files: &[FileChange]) -> Result<Vec<Untracked>> {
    // A file that took another's place is needed by all that used the other.
    let added = files.iter().filter(|file| file.old.is_none()).map(|file| file.path.as_str());
    let paths = repo.untracked(added.collect())?;
    if paths.is_empty() || paths.len() > MAX_UNTRACKED {
        return Ok(Vec::new());
    }
    let vocabularies: Vec<HashSet<_>> = files.iter().map(|file| words(file.new_text()).collect()).collect();
    let mut untracked = Vec::new();
    for file in files.iter().filter(|file| paths.contains(&file.path.as_str())) {
        let Some(side) = &file.new else { continue };
        let Ok(id) = side.id.parse() else { continue };
        let names = Names::of(file);
        let others = files.iter().zip(&vocabularies).filter(|(other, _)| other.path != file.path);
        let needing = others.filter(|(other, vocabulary)| names.are_in(other, vocabulary));
        let named_by = needing.map(|(other, _)| other.path.clone()).collect();
        untracked.push(Untracked { path: file.path.clone(), mode: side.mode, id, named_by });
    }
    Ok(untracked)
}

/// `tree` with the stamp's untracked files put back. Nothing if it lacks none, or lacks one that it needs.
pub(super) fn restored(repo: &Repo, stamp: &Stamp, tree: ObjectId) -> Result<Option<ObjectId>> {
    let mut missing = Vec::new();
    for file in stamp.checkout.iter().flat_map(|checkout| &checkout.untracked) {
        if !repo.has_path(tree, &file.path)? {
            missing.push(file);
        }
    }
    let is_missing = |path: &String| missing.iter().any(|file| file.path == *path);
    if missing.is_empty() || !missing.iter().flat_map(|file| &file.named_by).all(is_missing) {
        return Ok(None);
    }
    repo.with_files(tree, &missing.iter().map(|file| (&*file.path, file.mode, file.id)).collect::<Vec<_>>())
}

/// The ways in which another file may refer to one.
struct Names<'a> {
    path: &'a Path,
    file_name: &'a str,
    /// What an import would say: the stem, or the folder.
    modules: Vec<&'a str>,
    /// Some languages share these among a folder's files with no import.
    definitions: Vec<String>,
}

impl<'a> Names<'a> {
    fn of(file: &'a FileChange) -> Self {
        let path = Path::new(&file.path);
        let mut parts = file.path.rsplit('/');
        let file_name = parts.next().unwrap_or_default();
        let mut names = Self { path, file_name, modules: Vec::new(), definitions: Vec::new() };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if PROSE.contains(&extension.as_str()) {
            return names;
        }
        let stem = stem(&file.path);
        names.modules.push(stem);
        if FOLDER_STEMS.contains(&stem) || extension == "go" {
            names.modules.extend(parts.next());
        }
        names.modules.retain(|module| !module.is_empty());
        let outline = Outline::of(file.new_text());
        names.definitions = outline.definitions().iter().map(|definition| definition.name.clone()).collect();
        names.definitions.retain(|name| name.len() >= MIN_DEFINITION_BYTES);
        names
    }

    fn are_in(&self, other: &FileChange, vocabulary: &HashSet<&str>) -> bool {
        if other.new.is_none() {
            return self.modules.contains(&stem(&other.path));
        }
        let text = other.new_text();
        let is_said = |name: &str| words(name).all(|word| vocabulary.contains(word)) && text.contains(name);
        let is_same_language = Path::new(&other.path).extension() == self.path.extension();
        is_said(self.file_name)
            || self.modules.iter().any(|module| is_said(module))
            || (is_same_language && self.definitions.iter().any(|name| is_said(name)))
    }
}

fn stem(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).split('.').next().unwrap_or_default()
}
