//! Looks things up in a tree: one file, one folder, or the content of many files at once.

use std::collections::{BTreeSet, HashSet};
use std::io::Read;
use std::path::Path;

use gix::bstr::{BString, ByteSlice, ByteVec};

use super::diff::leaf;
use super::{ObjectId, Repo};
use crate::change::{Mode, Side, spell};
use crate::error::{Context, Result};
use crate::{parallel, platform};

/// A larger file is data, not a caller.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

/// A file of a tree, by its path as git has it.
struct Entry {
    path: BString,
    mode: Mode,
    id: ObjectId,
}

impl Repo {
    /// What a tree holds at `path`, unless that is a folder.
    pub fn side_at(&self, tree: ObjectId, path: &str) -> Result<Option<Side>> {
        let entry = self.gix.find_tree(tree)?.lookup_entry(path.split('/'))?;
        let found = entry.and_then(|entry| leaf(entry.mode(), entry.object_id()));
        found.map(|(mode, id)| self.side(mode, id)).transpose()
    }

    /// The names of the files and links directly in one folder of a commit.
    pub fn names_in(&self, commit: ObjectId, folder: &str) -> Result<Vec<String>> {
        let mut tree = self.gix.find_tree(self.tree_of(commit)?)?;
        if !folder.is_empty() {
            let found = tree.lookup_entry_by_path(folder)?.filter(|entry| entry.mode().is_tree());
            let Some(entry) = found else { return Ok(Vec::new()) };
            tree = self.gix.find_tree(entry.object_id())?;
        }
        let entries = tree.decode()?.entries;
        Ok(entries
            .iter()
            .filter(|entry| entry.mode.is_blob_or_symlink())
            .map(|entry| entry.filename.to_string())
            .collect())
    }

    /// The `wanted` files in which `look` finds anything. Reading the checkout is many times faster
    /// than inflating objects, so this only nominates files: read those from the tree.
    pub fn search(
        &self,
        tree: ObjectId,
        wanted: impl Fn(&str) -> bool,
        look: impl Fn(&[u8]) -> BTreeSet<String> + Sync,
    ) -> Result<Vec<(String, BTreeSet<String>)>> {
        let mut entries = self.entries(tree)?;
        entries.retain(|entry| {
            matches!(entry.mode, Mode::File | Mode::Executable) && wanted(&entry.path.to_str_lossy())
        });
        let checked_out = self.head()?.unwrap_or(self.empty_tree());
        let differing: HashSet<_> =
            self.deltas(checked_out, tree)?.into_iter().filter_map(|delta| Some(delta.new?.1)).collect();
        let root = self.workdir();
        let on_disk = |entry: &Entry| {
            let path =
                root.filter(|_| !differing.contains(&entry.id))?.join(platform::path_from_bytes(&entry.path));
            // Room for most files, so that each takes one read.
            let mut content = Vec::with_capacity(64 << 10);
            std::fs::File::open(path).ok()?.take(MAX_SEARCHED_BYTES).read_to_end(&mut content).ok()?;
            Some(look(&content))
        };
        let mut results = Vec::new();
        for (entry, names) in entries.iter().zip(parallel::map(entries.iter(), entries.len() / 64, on_disk)) {
            // In a partial clone, a file that was never fetched is not worth fetching.
            let is_at_hand = || {
                Ok::<_, crate::error::Error>(
                    self.gix
                        .try_find_header(entry.id)?
                        .is_some_and(|header| header.size() <= MAX_SEARCHED_BYTES),
                )
            };
            let names = match names {
                None if is_at_hand()? => look(&self.blob(entry.id)?),
                names => names.unwrap_or_default(),
            };
            results.extend((!names.is_empty()).then(|| (spell(&entry.path), names)));
        }
        Ok(results)
    }

    /// Writes a tree's files, unmasked, into an empty folder.
    pub fn check_out(&self, tree: ObjectId, dir: &Path) -> Result<()> {
        let mut entries = self.entries(tree)?;
        // Links last, so that nothing is ever written through one.
        entries.sort_by_key(|entry| entry.mode == Mode::Link);
        for Entry { path, mode, id } in entries {
            let relative = platform::path_from_bytes(&path);
            let is_plain = |part: std::path::Component| matches!(part, std::path::Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
            let target = dir.join(relative);
            if !relative.components().all(is_plain)
                || target.ancestors().take_while(|at| *at != dir).any(Path::is_symlink)
            {
                continue;
            }
            let unkept = self.workdir().filter(|_| self.oversized.borrow().contains_key(&id));
            let content =
                if mode == Mode::Submodule || unkept.is_some() { Vec::new() } else { self.blob(id)? };
            let written =
                std::fs::create_dir_all(target.parent().unwrap_or(dir)).and_then(|()| match (mode, unkept) {
                    (_, Some(root)) => std::fs::copy(root.join(relative), &target).map(drop),
                    (Mode::Submodule, _) => std::fs::create_dir(&target),
                    (Mode::Link, _) => platform::symlink(platform::path_from_bytes(&content), &target),
                    (Mode::File, _) => std::fs::write(&target, content),
                    (Mode::Executable, _) => {
                        std::fs::write(&target, content).and_then(|()| platform::set_mode(&target, 0o755))
                    }
                });
            written.hint(
                format_args!("cannot write a temporary copy of {path}"),
                "Free some space, or set TMPDIR.",
            )?;
        }
        Ok(())
    }

    fn entries(&self, tree: ObjectId) -> Result<Vec<Entry>> {
        let (mut entries, mut folders) = (Vec::new(), vec![(BString::default(), tree)]);
        while let Some((prefix, id)) = folders.pop() {
            for entry in self.gix.find_tree(id)?.decode()?.entries {
                let mut path = BString::from([&prefix[..], entry.filename].concat());
                match leaf(entry.mode, entry.oid.into()) {
                    Some((mode, id)) => entries.push(Entry { path, mode, id }),
                    None => {
                        path.push_byte(b'/');
                        folders.push((path, entry.oid.into()));
                    }
                }
            }
        }
        Ok(entries)
    }
}
