//! A secret file keeps its nature under another name.

use std::collections::HashSet;

use super::{Guard, names};
use crate::change::{FileChange, Mode, Side};
use crate::error::Result;
use crate::git::{ObjectId, Repo};

/// What most new files are.
const CODE_EXTENSIONS: [&str; 17] = [
    "c", "cpp", "cs", "css", "go", "h", "java", "js", "jsx", "kt", "md", "php", "py", "rb", "rs", "ts", "tsx",
];

/// The secret files that a changed file may have been copied from.
#[derive(Default)]
pub(super) struct Originals {
    tracked: Vec<Side>,
    /// Of secret files on disk, which are never opened.
    sizes: HashSet<u64>,
}

impl Originals {
    /// Adds the secret files of `base`, and those on disk if one of `files` has their form.
    pub fn gather(&mut self, guard: &Guard, repo: &Repo, base: ObjectId, files: &[FileChange]) -> Result<()> {
        for delta in repo.deltas(repo.empty_tree(), base)? {
            if let Some((mode, id)) = delta.new.filter(|_| guard.is_secret_file(&delta.path)) {
                self.add(guard, &delta.path, &repo.side(mode, id)?);
            }
        }
        if let Some(root) = repo.workdir()
            && files.iter().any(|file| is_mostly_new(file) && is_env_list(file.new_text()))
        {
            let on_disk = guard.secret_files_under(root)?.into_iter();
            self.sizes
                .extend(on_disk.filter_map(|path| Some(root.join(path).symlink_metadata().ok()?.len())));
        }
        Ok(())
    }

    /// Takes note of a file, if it is a secret one.
    pub fn add(&mut self, guard: &Guard, path: &str, side: &Side) {
        if guard.is_secret_side(path, side) && side.mode != Mode::Link && !guard.fixtures.matches_path(path) {
            self.tracked.push(side.clone());
        }
    }

    pub fn have_copy(&self, file: &FileChange) -> bool {
        let Some(new) = file.new.as_ref().filter(|_| may_be_copy(file)) else { return false };
        // A fresh `.env` is often a plain copy of its template.
        let same_size =
            self.sizes.contains(&(file.new_text().len() as u64)) && !names::is_template(&file.path);
        (same_size && is_env_list(file.new_text()))
            || self.tracked.iter().any(|original| is_copy(original, new))
    }
}

/// Whether it is worth listing a whole tree to find what `file` was copied from.
pub(super) fn may_be_copy(file: &FileChange) -> bool {
    let is_code =
        file.path.rsplit_once('.').is_some_and(|(_, extension)| CODE_EXTENSIONS.contains(&extension));
    is_mostly_new(file) && (!is_code || statements(file.new_text()).any(sets_variable))
}

/// Whether the change wrote at least half of the file.
fn is_mostly_new(file: &FileChange) -> bool {
    let added: usize = file.hunks.iter().map(|hunk| hunk.new.len()).sum();
    file.new.is_some() && added * 2 >= file.new_text().lines().count()
}

/// Whether `new` holds all that `original` does, comments aside. One or two lines, such as
/// `PORT=3000`, may recur anywhere, so they count only if they are most of `new`.
pub(super) fn is_copy(original: &Side, new: &Side) -> bool {
    let (Some(original), Some(new)) = (original.text(), new.text()) else { return original.id == new.id };
    statements(original).next().is_some_and(|first| new.contains(first)) && {
        let (wanted, held): (HashSet<_>, HashSet<_>) =
            (statements(original).collect(), statements(new).collect());
        wanted.is_subset(&held) && (wanted.len() > 2 || wanted.len() * 2 > held.len())
    }
}

fn is_env_list(text: &str) -> bool {
    statements(text).next().is_some() && statements(text).all(sets_variable)
}

fn sets_variable(line: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    line.trim_start_matches("export ").split_once('=').is_some_and(|(name, _)| is_name(name))
}

fn statements(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}
