//! Goes through all the files of a tree: to search their content, or to write them out.
//!
//! The search finds the callers of what a change touches. The copy is where a user's checks and linters
//! run, so that they see the reviewed content and cannot edit the checkout.

use std::collections::{BTreeSet, HashSet};
use std::io::Read;
use std::path::Path;

use gix::bstr::{BString, ByteSlice, ByteVec};

use super::diff::leaf;
use super::{ObjectId, Repo};
use crate::change::{Mode, spell};
use crate::error::{Context, Result};
use crate::{parallel, platform};

/// A larger file is data, not a caller.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

/// A file of a tree, by its path as git has it.
struct RawFile {
    path: BString,
    mode: Mode,
    id: ObjectId,
}

impl Repo {
    /// The `is_searched` files in which `look` finds anything. Reading the checkout is many times faster
    /// than inflating objects, so this only nominates files: read those from the tree.
    pub fn search(
        &self,
        tree: ObjectId,
        is_searched: impl Fn(&str) -> bool,
        look: impl Fn(&[u8]) -> BTreeSet<String> + Sync,
    ) -> Result<Vec<(String, BTreeSet<String>)>> {
        let mut entries = self.entries(tree)?;
        entries.retain(|entry| {
            matches!(entry.mode, Mode::File | Mode::Executable) && is_searched(&entry.path.to_str_lossy())
        });
        let checked_out = self.head()?.unwrap_or(self.empty_tree());
        let differing: HashSet<_> =
            self.deltas(checked_out, tree)?.into_iter().filter_map(|delta| Some(delta.new?.1)).collect();
        let root = self.workdir();
        let on_disk = |entry: &RawFile| {
            if differing.contains(&entry.id) {
                return None;
            }
            let path = root?.join(platform::path_from_bytes(&entry.path));
            // Room for most files, so that each takes one read.
            let mut content = Vec::with_capacity(64 << 10);
            std::fs::File::open(path).ok()?.take(MAX_SEARCHED_BYTES).read_to_end(&mut content).ok()?;
            Some(look(&content))
        };
        let mut results = Vec::new();
        for (entry, names) in entries.iter().zip(parallel::map(entries.iter(), entries.len() / 64, on_disk)) {
            let names = match names {
                Some(names) => names,
                None => match self.gix.try_find_header(entry.id)? {
                    Some(header) if header.size() <= MAX_SEARCHED_BYTES => look(&self.blob(entry.id)?),
                    // In a partial clone, a file that was never fetched is not worth fetching.
                    _ => continue,
                },
            };
            if !names.is_empty() {
                results.push((spell(&entry.path), names));
            }
        }
        Ok(results)
    }

    /// Writes a tree's files, unmasked, into an empty folder.
    pub fn check_out(&self, tree: ObjectId, dir: &Path) -> Result<()> {
        let mut entries = self.entries(tree)?;
        // Links last, so that nothing is ever written through one.
        entries.sort_by_key(|entry| entry.mode == Mode::Link);
        for RawFile { path, mode, id } in entries {
            let relative = platform::path_from_bytes(&path);
            let is_plain = |part: std::path::Component| matches!(part, std::path::Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
            let target = dir.join(relative);
            if !relative.components().all(is_plain)
                || target.ancestors().take_while(|at| *at != dir).any(Path::is_symlink)
            {
                continue;
            }
            let mut written = std::fs::create_dir_all(target.parent().unwrap_or(dir));
            if let Some(root) = self.workdir()
                && self.oversized.borrow().contains_key(&id)
            {
                // Only its id was kept.
                written = written.and_then(|()| std::fs::copy(root.join(relative), &target).map(drop));
            } else if mode == Mode::Submodule {
                written = written.and_then(|()| std::fs::create_dir(&target));
            } else {
                let content = self.blob(id)?;
                written = written.and_then(|()| write_file(&target, mode, &content));
            }
            written.hint(
                format_args!("cannot write a temporary copy of {path}"),
                "Free some space, or set TMPDIR.",
            )?;
        }
        Ok(())
    }

    fn entries(&self, tree: ObjectId) -> Result<Vec<RawFile>> {
        let mut entries = Vec::new();
        let mut folders = vec![(BString::default(), tree)];
        while let Some((prefix, id)) = folders.pop() {
            for entry in self.gix.find_tree(id)?.decode()?.entries {
                let mut path = BString::from([&prefix[..], entry.filename].concat());
                match leaf(entry.mode, entry.oid.into()) {
                    Some((mode, id)) => entries.push(RawFile { path, mode, id }),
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

fn write_file(path: &Path, mode: Mode, content: &[u8]) -> std::io::Result<()> {
    if mode == Mode::Link {
        return platform::symlink(platform::path_from_bytes(content), path);
    }
    std::fs::write(path, content)?;
    if mode == Mode::Executable {
        platform::set_mode(path, 0o755)?;
    }
    Ok(())
}
