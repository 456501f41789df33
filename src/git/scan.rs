//! Finds where the disk may differ from the index, listing each folder once. gix's own status takes
//! three times as long, and this runs on every bare `gate`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::DirEntry;
use std::path::Path;

use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::index::{Entry, State};

use super::Repo;
use crate::error::Result;
use crate::{parallel, platform};

/// Fewer entries than this are not worth a thread.
const ENTRIES_PER_THREAD: usize = 500;

/// A path to look at closely. Naming one that turns out to be unchanged costs only time.
pub struct SuspectPath {
    pub path: BString,
    pub is_tracked: bool,
}

impl SuspectPath {
    pub fn holds_attributes(&self) -> bool {
        self.path.ends_with(b".gitattributes")
    }
}

/// The index entries under one folder, whose path with its slash is `depth` bytes long.
#[derive(Clone, Copy)]
pub struct IndexFolder<'a> {
    index: &'a State,
    entries: &'a [Entry],
    depth: usize,
}

pub enum Child<'a> {
    /// In a sparse index, this may be a whole tree.
    Leaf(&'a Entry),
    Folder(IndexFolder<'a>),
}

impl<'a> IndexFolder<'a> {
    pub fn root(index: &'a State) -> Self {
        Self { index, entries: index.entries(), depth: 0 }
    }

    /// By name, in git's order.
    pub fn children(self) -> impl Iterator<Item = (&'a [u8], Child<'a>)> {
        let Self { index, mut entries, depth } = self;
        std::iter::from_fn(move || {
            let first = entries.first()?;
            let path: &'a [u8] = first.path(index);
            let end = path[depth..].find_byte(b'/').map_or(path.len(), |slash| depth + slash);
            if end + 1 >= path.len() {
                entries = &entries[1..];
                return Some((&path[depth..end], Child::Leaf(first)));
            }
            let inside = entries
                .split_off(..entries.partition_point(|entry| entry.path(index).starts_with(&path[..=end])))?;
            Some((&path[depth..end], Child::Folder(Self { index, entries: inside, depth: end + 1 })))
        })
    }

    fn prefix(&self) -> &'a [u8] {
        self.entries.first().map_or(&[], |entry| &entry.path(self.index)[..self.depth])
    }
}

struct Scan<'a> {
    root: &'a Path,
    index: &'a State,
    stat: stat::Options,
    ignores_case: bool,
    precomposes: bool,
}

impl Repo {
    pub(super) fn suspect_paths(&self, root: &Path, index: &State) -> Result<Vec<SuspectPath>> {
        // git reads every file from the same second as the index, which after a clone is most of them.
        // Nanoseconds spare that, unless new attributes could make git store those files differently.
        let as_git = self.gix.stat_options()?;
        let suspect_paths = self.scan(root, index, stat::Options { use_nsec: true, ..as_git })?;
        if suspect_paths.iter().any(SuspectPath::holds_attributes) {
            self.scan(root, index, as_git)
        } else {
            Ok(suspect_paths)
        }
    }

    fn scan(&self, root: &Path, index: &State, stat: stat::Options) -> Result<Vec<SuspectPath>> {
        let file_system = self.gix.filesystem_options()?;
        let precomposes = file_system.precompose_unicode && platform::DECOMPOSES_NAMES;
        let scan = Scan { root, index, stat, ignores_case: file_system.ignore_case, precomposes };
        let mut folders = Vec::new();
        let mut waiting = vec![IndexFolder::root(index)];
        while let Some(folder) = waiting.pop() {
            waiting.extend(folder.children().filter_map(|(_, child)| match child {
                Child::Folder(folder) => Some(folder),
                Child::Leaf(_) => None,
            }));
            folders.push(folder);
        }
        let threads = index.entries().len() / ENTRIES_PER_THREAD;
        let mut suspect_paths = Vec::new();
        let mut untracked = Vec::new();
        for (tracked, unknown) in parallel::map(folders.into_iter(), threads, |folder| scan.compare(folder)) {
            suspect_paths
                .extend(tracked.into_iter().map(|path| SuspectPath { path: path.into(), is_tracked: true }));
            untracked.extend(unknown);
        }
        if untracked.is_empty() {
            return Ok(suspect_paths);
        }
        // An untracked folder is entered unless git ignores it, or it is a repository of its own.
        let source = gix::worktree::stack::state::ignore::Source::WorktreeThenIdMappingIfNotSkipped;
        let mut excludes = self.gix.excludes(index, None, source)?;
        let by_folded_path = scan.ignores_case.then(|| index.prepare_icase_backing());
        while let Some(UntrackedEntry { path, is_dir }) = untracked.pop() {
            let is_tracked = by_folded_path
                .iter()
                .any(|lookup| index.entry_by_path_icase(path.as_ref(), true, lookup).is_some());
            let mode = if is_dir { Mode::DIR } else { Mode::FILE };
            if (is_tracked && !is_dir) || excludes.at_entry(path.as_bstr(), Some(mode))?.is_excluded() {
                continue;
            }
            if is_dir
                && gix::discover::is_git(&root.join(platform::path_from_bytes(&path)).join(".git")).is_err()
            {
                let prefix = [&path[..], b"/"].concat();
                untracked
                    .extend(scan.list(&prefix).map(|(name, entry)| untracked_entry(&prefix, &name, &entry)));
            } else {
                suspect_paths.push(SuspectPath { path, is_tracked: false });
            }
        }
        Ok(suspect_paths)
    }
}

impl<'a> Scan<'a> {
    /// The tracked paths that may have changed, and the paths that the index does not have.
    fn compare(&self, folder: IndexFolder<'a>) -> (Vec<&'a BStr>, Vec<UntrackedEntry>) {
        let mut changed = Vec::new();
        let mut untracked = Vec::new();
        let mut unseen = HashMap::new();
        for (name, child) in folder.children() {
            // Two names that differ only in case cannot both be found by listing.
            if let Some(twin) = unseen.insert(self.folded(name), child) {
                self.nominate(&twin, &mut changed);
            }
        }
        for (name, on_disk) in self.list(folder.prefix()) {
            let is_dir = on_disk.file_type().is_ok_and(|kind| kind.is_dir());
            let child = unseen.remove(&*self.folded(&name));
            let (is_same_kind, is_clean) = match &child {
                None => (false, false),
                Some(Child::Folder(_)) => (is_dir, is_dir),
                // A submodule's stat says nothing about its HEAD.
                Some(Child::Leaf(entry)) if is_dir => {
                    (entry.mode.is_submodule() || entry.mode.is_sparse(), false)
                }
                Some(Child::Leaf(entry)) => (true, self.is_unchanged(entry, &on_disk)),
            };
            if let Some(child) = &child
                && !is_clean
            {
                self.nominate(child, &mut changed);
            }
            if !is_same_kind {
                untracked.push(untracked_entry(folder.prefix(), &name, &on_disk));
            }
        }
        for deleted in unseen.values() {
            self.nominate(deleted, &mut changed);
        }
        (changed, untracked)
    }

    fn nominate(&self, child: &Child<'a>, changed: &mut Vec<&'a BStr>) {
        let entries = match child {
            Child::Leaf(entry) => std::slice::from_ref(*entry),
            Child::Folder(folder) => folder.entries,
        };
        let watched = entries
            .iter()
            .filter(|entry| !entry.flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID));
        changed.extend(watched.map(|entry| entry.path(self.index)));
    }

    fn is_unchanged(&self, entry: &Entry, on_disk: &DirEntry) -> bool {
        let Ok(metadata) = on_disk.metadata() else { return false };
        let [mtime, ctime] = platform::file_times(&metadata).map(|(secs, nsecs)| stat::Time { secs, nsecs });
        let [dev, ino, uid, gid] = platform::file_identity(&metadata);
        let now = Stat { mtime, ctime, dev, ino, uid, gid, size: metadata.len() as u32 };
        let mode = if metadata.is_symlink() {
            Mode::SYMLINK
        } else if platform::is_executable(&metadata) {
            Mode::FILE_EXECUTABLE
        } else {
            Mode::FILE
        };
        // git records a size of 0 for a file that changed within the same second as the index.
        let is_distrusted = entry.stat.size == 0 && !entry.id.is_empty_blob();
        entry.mode == mode
            && entry.stat.matches(&now, self.stat)
            && !entry.stat.is_racy(self.index.timestamp(), self.stat)
            && !(is_distrusted || entry.flags.contains(Flags::INTENT_TO_ADD))
    }

    /// As git does, this takes a folder that cannot be listed for an empty one.
    fn list(&self, prefix: &[u8]) -> impl Iterator<Item = (Vec<u8>, DirEntry)> + use<'_, 'a> {
        let listing =
            std::fs::read_dir(self.root.join(platform::path_from_bytes(prefix))).into_iter().flatten();
        listing.flatten().filter_map(|entry| {
            let name = Cow::Owned(entry.file_name());
            let name = if self.precomposes { gix::utils::str::precompose_os_string(name) } else { name };
            let name = name.into_owned().into_encoded_bytes();
            if *self.folded(&name) == *b".git" { None } else { Some((name, entry)) }
        })
    }

    fn folded<'n>(&self, name: &'n [u8]) -> Cow<'n, [u8]> {
        if self.ignores_case { name.to_ascii_lowercase().into() } else { name.into() }
    }
}

/// A file or folder on disk that the index does not have.
struct UntrackedEntry {
    path: BString,
    is_dir: bool,
}

fn untracked_entry(prefix: &[u8], name: &[u8], entry: &DirEntry) -> UntrackedEntry {
    let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
    UntrackedEntry { path: [prefix, name].concat().into(), is_dir }
}
