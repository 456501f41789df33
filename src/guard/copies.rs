//! A secret file keeps its nature under another name.
//!
//! `cp .env notes.txt` must not put it before a model. A copy of a file in git is known by its lines. A
//! copy of an ignored file is known by its form and its size alone, since the guard never opens those.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::env_lines::{sets_variable, statements};
use super::{Guard, names};
use crate::change::{FileChange, Mode, Side};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};

/// What most new files are.
const CODE_EXTENSIONS: [&str; 17] = [
    "c", "cpp", "cs", "css", "go", "h", "java", "js", "jsx", "kt", "md", "php", "py", "rb", "rs", "ts", "tsx",
];

/// The secret files in git that a changed file may have been copied from. Such a copy is withheld. It
/// is not refused, because it publishes nothing that its original does not.
#[derive(Default)]
pub(super) struct Originals(Vec<Side>);

impl Originals {
    pub fn in_tree(guard: &Guard, repo: &Repo, tree: ObjectId) -> Result<Self> {
        let mut originals = Self::default();
        for delta in repo.deltas(repo.empty_tree(), tree)? {
            if guard.is_secret_file(&delta.path)
                && let Some((mode, id)) = delta.new
            {
                originals.add(guard, &delta.path, &repo.side(mode, id)?);
            }
        }
        Ok(originals)
    }

    /// Takes note of a file, if it is a secret one.
    pub fn add(&mut self, guard: &Guard, path: &str, side: &Side) {
        if guard.is_secret_side(path, side) && side.mode != Mode::Link && !guard.fixtures.matches_path(path) {
            self.0.push(side.clone());
        }
    }

    pub fn have_copy(&self, file: &FileChange) -> bool {
        may_be_copy(file) && file.new.iter().any(|new| self.0.iter().any(|original| is_copy(original, new)))
    }
}

/// The secret files in the working directory. They are never opened, so a copy is known by its size.
pub(super) struct OnDisk {
    root: Option<PathBuf>,
    sizes: OnceLock<Result<HashSet<u64>>>,
}

impl OnDisk {
    pub fn of(repo: Option<&Repo>) -> Self {
        Self { root: repo.and_then(Repo::workdir).map(Into::into), sizes: OnceLock::new() }
    }

    pub fn have_copy(&self, guard: &Guard, path: &str, text: &str) -> Result<bool> {
        let Some(root) = &self.root else { return Ok(false) };
        // A fresh `.env` is often a plain copy of its template.
        if !is_env_list(text) || names::is_template(path) {
            return Ok(false);
        }
        let sizes = self.sizes.get_or_init(|| {
            let paths = guard.secret_files_under(root)?;
            Ok(paths.iter().filter_map(|path| Some(root.join(path).symlink_metadata().ok()?.len())).collect())
        });
        Ok(sizes.as_ref().map_err(Error::clone)?.contains(&(text.len() as u64)))
    }
}

/// Whether it is worth listing a whole tree to find what `file` was copied from.
pub(super) fn may_be_copy(file: &FileChange) -> bool {
    let is_code =
        file.path.rsplit_once('.').is_some_and(|(_, extension)| CODE_EXTENSIONS.contains(&extension));
    let added: usize = file.hunks.iter().map(|hunk| hunk.new.len()).sum();
    let is_mostly_new = file.new.is_some() && added * 2 >= file.new_text().lines().count();
    is_mostly_new && (!is_code || statements(file.new_text()).any(sets_variable))
}

/// Whether `new` holds all that `original` does, comments aside. One or two lines, such as
/// `PORT=3000`, may recur anywhere, so they count only if they are most of `new`.
pub(super) fn is_copy(original: &Side, new: &Side) -> bool {
    let (Some(original), Some(new)) = (original.text(), new.text()) else { return original.id == new.id };
    if !statements(original).next().is_some_and(|first| new.contains(first)) {
        return false;
    }
    let needed: HashSet<_> = statements(original).collect();
    let held: HashSet<_> = statements(new).collect();
    needed.is_subset(&held) && (needed.len() > 2 || needed.len() * 2 > held.len())
}

/// Whether at least half of the lines of `new` are from `old`.
pub(super) fn is_mostly_from(old: &Side, new: &Side) -> bool {
    let (Some(old), Some(new)) = (old.text(), new.text()) else { return old.id == new.id };
    let earlier: HashSet<_> = statements(old).collect();
    statements(new).filter(|line| earlier.contains(line)).count() * 2 >= statements(new).count()
}

fn is_env_list(text: &str) -> bool {
    statements(text).next().is_some() && statements(text).all(sets_variable)
}
