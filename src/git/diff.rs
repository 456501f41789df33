//! What differs between two trees. Attributes have no say: they could hide content from review.
//!
//! [`Repo::deltas`] compares ids alone and is what the gate uses. [`Repo::changes`] also reads the
//! content and pairs renames, for a review.

use std::collections::{HashMap, HashSet};

use gix::diff::tree::recorder::Change;
use gix::objs::tree::{EntryKind, EntryMode};

use super::{ObjectId, Oversized, Repo};
use crate::change::{Allowance, Content, FileChange, MAX_FILE_BYTES, Mode, OPENING_BYTES, Side, spell};
use crate::error::{Context, Result};
use crate::text;

/// Past this many pairs of deleted and added files, only exact renames are found.
const MAX_RENAME_PAIRS: usize = 10_000;

/// One path that differs, with no content read.
#[derive(Debug, Clone)]
pub struct Delta {
    /// Bytes that are not UTF-8 are spelled `\xNN`.
    pub path: String,
    pub old: Option<(Mode, ObjectId)>,
    pub new: Option<(Mode, ObjectId)>,
}

impl Repo {
    /// Sorted by path. Either side may be a commit or a tree.
    pub fn deltas(&self, old: ObjectId, new: ObjectId) -> Result<Vec<Delta>> {
        let old = self.gix.find_tree(self.tree_of(old)?)?;
        let new = self.gix.find_tree(self.tree_of(new)?)?;
        let entries = |data| gix::objs::TreeRefIter::from_bytes(data, self.gix.object_hash());
        let mut recorder = gix::diff::tree::Recorder::default();
        let state = gix::diff::tree::State::default();
        gix::diff::tree(entries(&old.data), entries(&new.data), state, &self.gix.objects, &mut recorder)
            .hint("cannot compare two trees", "If this is a partial clone, run `git fetch --refetch`.")?;
        let mut deltas: Vec<_> = recorder.records.into_iter().filter_map(delta).collect();
        deltas.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(deltas)
    }

    /// A digest of the paths that differ. A clean rebase keeps it, unless trunk renamed one of them.
    pub fn change_key(&self, old: ObjectId, new: ObjectId) -> Result<String> {
        Ok(change_key(&self.deltas(old, new)?))
    }

    /// The changed files with their content, sorted by path, and with renames paired.
    pub fn changes(&self, old: ObjectId, new: ObjectId) -> Result<Vec<FileChange>> {
        let mut allowance = Allowance::default();
        let mut read = |side: Option<(Mode, ObjectId)>| {
            let side = side.map(|(mode, id)| self.side(mode, id)).transpose()?;
            allowance.spend(side.as_ref().map_or(0, Side::size)).map(|()| side)
        };
        let mut files = Vec::new();
        let mut deleted = Vec::new();
        let mut added = Vec::new();
        for Delta { path, old, new } in self.deltas(old, new)? {
            match (read(old)?, read(new)?) {
                (Some(old), None) => deleted.push((path, old)),
                (None, Some(new)) => added.push((path, new)),
                (old, new) => files.push(FileChange::new(path, None, old, new)),
            }
        }
        let origins = rename_origins(&deleted, &added);
        let mut deleted: Vec<_> = deleted.into_iter().map(Some).collect();
        for ((path, new), origin) in added.into_iter().zip(origins) {
            let (from, old) = origin.and_then(|origin| deleted[origin].take()).unzip();
            files.push(FileChange::new(path, from, old, Some(new)));
        }
        files.extend(
            deleted.into_iter().flatten().map(|(path, old)| FileChange::new(path, None, Some(old), None)),
        );
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    pub fn side(&self, mode: Mode, id: ObjectId) -> Result<Side> {
        if mode == Mode::Submodule {
            return Ok(Side::new(id.to_string(), mode, Content::Submodule));
        }
        if let Some(Oversized { opening, size }) = self.oversized.borrow().get(&id) {
            return Ok(Side::too_large(id.to_string(), mode, opening, *size));
        }
        match self.gix.try_find_header(id)?.map(|header| header.size()) {
            Some(size) if size > MAX_FILE_BYTES => {
                // gix would inflate the whole blob, and git streams it.
                let opening = self.git_opening(&["cat-file", "blob", &id.to_string()], OPENING_BYTES)?;
                Ok(Side::too_large(id.to_string(), mode, &opening, size))
            }
            _ => Ok(Side::from_bytes(id.to_string(), mode, self.blob(id)?)),
        }
    }
}

/// As [`Repo::change_key`].
pub fn change_key(deltas: &[Delta]) -> String {
    text::digest(deltas.iter().map(|delta| &delta.path))[..32].into()
}

fn delta(change: Change) -> Option<Delta> {
    let (path, old, new) = match change {
        Change::Addition { entry_mode, oid, path, .. } => (path, None, leaf(entry_mode, oid)),
        Change::Deletion { entry_mode, oid, path, .. } => (path, leaf(entry_mode, oid), None),
        Change::Modification { previous_entry_mode, previous_oid, entry_mode, oid, path } => {
            (path, leaf(previous_entry_mode, previous_oid), leaf(entry_mode, oid))
        }
    };
    let is_folder = old.is_none() && new.is_none();
    if is_folder { None } else { Some(Delta { path: spell(&path), old, new }) }
}

/// A tree's entry, unless it is a folder.
pub(super) fn leaf(mode: EntryMode, id: ObjectId) -> Option<(Mode, ObjectId)> {
    match mode.kind() {
        EntryKind::Tree => None,
        EntryKind::Blob => Some((Mode::File, id)),
        EntryKind::BlobExecutable => Some((Mode::Executable, id)),
        EntryKind::Link => Some((Mode::Link, id)),
        EntryKind::Commit => Some((Mode::Submodule, id)),
    }
}

/// For each added file, the deleted one that it was renamed from.
fn rename_origins(deleted: &[(String, Side)], added: &[(String, Side)]) -> Vec<Option<usize>> {
    let mut by_id: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, (_, side)) in deleted.iter().enumerate().rev() {
        by_id.entry(&side.id).or_default().push(index);
    }
    let mut origins: Vec<_> = added.iter().map(|(_, side)| by_id.get_mut(&*side.id)?.pop()).collect();
    // Each of the other added files takes the most similar deleted one, if they share half of their
    // lines.
    let mut left: Vec<_> = by_id.into_values().flatten().collect();
    if left.is_empty()
        || left.len() * origins.iter().filter(|origin| origin.is_none()).count() > MAX_RENAME_PAIRS
    {
        return origins;
    }
    left.sort_unstable();
    let mut left: Vec<_> = left.into_iter().map(|index| (index, distinct_lines(&deleted[index].1))).collect();
    for (origin, (_, side)) in origins.iter_mut().zip(added).filter(|(origin, _)| origin.is_none()) {
        let lines = distinct_lines(side);
        let percent =
            |old: &HashSet<&str>| old.intersection(&lines).count() * 100 / old.len().max(lines.len()).max(1);
        let best = left.iter().enumerate().map(|(at, (_, old))| (percent(old), at)).max();
        *origin = best.filter(|(percent, _)| *percent >= 50).map(|(_, at)| left.remove(at).0);
    }
    origins
}

fn distinct_lines(side: &Side) -> HashSet<&str> {
    side.text().unwrap_or_default().lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}
