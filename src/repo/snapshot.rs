//! The trees that the index and the working tree would become, found without writing anything.

use std::io::{ErrorKind, Read};

use gix::bstr::{BStr, BString, ByteSlice};
use gix::filter::plumbing::pipeline::convert::ToGitOutcome;
use gix::index::entry::Flags;
use gix::index::{Entry, State, extension};
use gix::objs::tree::{Editor, EntryKind};
use gix::status::plumbing::index_as_worktree::EntryStatus;
use gix::status::plumbing::index_as_worktree::traits::{FastEq, SubmoduleStatus};
use gix::status::plumbing::index_as_worktree_with_renames::{Entry as Item, Recorder};

use super::{ObjectId, Repo};
use crate::change::MAX_FILE_BYTES;
use crate::error::{Context, Error, Result};
use crate::platform;

/// Leaves submodules alone. gix's own way to do so reads HEAD, which it cannot with reftable.
#[derive(Clone)]
struct Unvisited;

impl SubmoduleStatus for Unvisited {
    type Output = ();

    fn status(&mut self, _: &Entry, _: &BStr) -> gix::Result<Option<()>> {
        Ok(None)
    }
}

impl Repo {
    /// What `git write-tree` would print.
    pub fn staged_tree(&self) -> Result<ObjectId> {
        self.index_tree(&*self.index()?)
    }

    /// What `git add -A && git write-tree` would print.
    pub fn working_tree(&self) -> Result<ObjectId> {
        self.tree_after_adding(|_, _| true)
    }

    /// The index's tree after staging the edits for which `wanted(path, is_tracked)` holds.
    pub fn tree_after_adding(&self, wanted: impl Fn(&str, bool) -> bool) -> Result<ObjectId> {
        self.snapshot(&wanted, false)
    }

    /// As [`Self::working_tree`], keeping the very bytes that were hashed for [`Self::blob`].
    pub fn capture_working_tree(&self) -> Result<ObjectId> {
        self.snapshot(&|_, _| true, true)
    }

    fn index(&self) -> Result<gix::worktree::Index> {
        let index = self.gix.index_or_empty()?;
        match index.entries().iter().find(|entry| entry.stage_raw() != 0) {
            Some(entry) => Err(Error::new(format!("{} has an unresolved conflict", entry.path(&index)))
                .hint("Resolve it, run `git add` on it, and try again.")),
            None => Ok(index),
        }
    }

    fn snapshot(&self, wanted: &dyn Fn(&str, bool) -> bool, keep: bool) -> Result<ObjectId> {
        if self.workdir().is_none() {
            return Err(
                Error::new("this repository has no working tree").hint("Name a commit with `--head`.")
            );
        }
        let index = self.index()?;
        let staged = self.index_tree(&index)?;
        let mut edited = self.edited_paths(&index)?;
        edited.retain(|(path, tracked)| wanted(&path.to_str_lossy(), *tracked));
        if edited.is_empty() {
            return Ok(staged);
        }
        let root = self.gix.find_tree(staged)?;
        let mut editor = Editor::new(root.decode()?.into(), &self.gix.objects, self.gix.object_hash());
        let mut filters = self.gix.filter_pipeline(None)?.0;
        // Tracked paths first, so that a file is gone before a folder takes its name.
        edited.sort_by_key(|(path, tracked)| (!tracked, path.clone()));
        for (path, _) in &edited {
            let parts = path.split_str("/").map(ByteSlice::as_bstr);
            match self.disk_entry(path.as_ref(), &index, &mut filters, keep)? {
                Some((kind, id)) => editor.upsert(parts, kind, id),
                None => editor.remove(parts),
            }
            .context(format_args!("cannot snapshot {path}"))?;
        }
        editor.write(|tree| self.gix.write_object(tree).map(gix::Id::detach)).map_err(Into::into)
    }

    /// The paths at which the disk may differ from the index, and whether each is tracked.
    fn edited_paths(&self, index: &gix::worktree::Index) -> Result<Vec<(BString, bool)>> {
        let walk = self.gix.dirwalk_options()?.emit_untracked(gix::dir::walk::EmissionMode::Matching);
        // Set whole, because `status.showUntrackedFiles` has no say in what `git add` takes.
        let options =
            gix::status::index_worktree::Options { dirwalk_options: Some(walk), ..Default::default() };
        let (mut seen, everything) = (Recorder::default(), None::<&BStr>);
        let (progress, stop) = (&mut gix::progress::Discard, &false.into());
        self.gix.index_worktree_status(
            index, everything, &mut seen, FastEq, Unvisited, progress, stop, options,
        )?;
        let mut paths = Vec::new();
        for item in seen.records {
            match item {
                Item::Modification { status: EntryStatus::NeedsUpdate(_), .. } | Item::Rewrite { .. } => {}
                Item::Modification { rela_path, .. } => paths.push((rela_path.to_owned(), true)),
                Item::DirectoryContents { entry, .. }
                    if entry.status == gix::dir::entry::Status::Untracked =>
                {
                    paths.push((entry.rela_path, false));
                }
                Item::DirectoryContents { .. } => {}
            }
        }
        // Only a submodule's HEAD counts, and that is cheaper to read than its status.
        let hidden = Flags::SKIP_WORKTREE | Flags::ASSUME_VALID;
        let submodules =
            index.entries().iter().filter(|e| e.mode.is_submodule() && !e.flags.intersects(hidden));
        paths.extend(submodules.map(|entry| (entry.path(index).to_owned(), true)));
        Ok(paths)
    }

    /// What git would store for one path; nothing if it is gone.
    fn disk_entry(
        &self,
        path: &BStr,
        index: &State,
        filters: &mut gix::filter::Pipeline<'_>,
        keep: bool,
    ) -> Result<Option<(EntryKind, ObjectId)>> {
        let root = self.workdir().expect("checked by the caller");
        let relative = platform::path_from_bytes(path);
        let on_disk = root.join(relative);
        let behind_link = relative.ancestors().skip(1).any(|dir| root.join(dir).is_symlink() && dir != "");
        let metadata = match on_disk.symlink_metadata() {
            _ if behind_link => return Ok(None),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            metadata => metadata.context(format_args!("cannot read {path}"))?,
        };
        let staged =
            index.entry_by_path(path).and_then(|e| Some((e.mode.to_tree_entry_mode()?.kind(), e.id)));
        let unreadable = |error| {
            Error::new(format!("cannot read {path}: {error}"))
                .hint("Make it readable, or have git ignore it.")
        };
        if metadata.is_dir() {
            let checked_out = on_disk.join(".git").exists().then(|| Repo::discover(&on_disk)?.head());
            let head = checked_out.transpose()?.flatten().map(|id| (EntryKind::Commit, id));
            return Ok(head.or(staged.filter(|(kind, _)| *kind == EntryKind::Commit)));
        }
        if metadata.is_symlink() {
            let target = on_disk.read_link().map_err(unreadable)?;
            return Ok(Some((EntryKind::Link, self.gix.write_blob(platform::path_bytes(&target))?.detach())));
        }
        if !metadata.is_file() {
            return Ok(None);
        }
        let file = std::fs::File::open(&on_disk).map_err(unreadable)?;
        let mut bytes = Vec::new();
        let id = match filters.convert_to_git(file, relative, index)? {
            ToGitOutcome::Unchanged(mut file) if metadata.len() > MAX_FILE_BYTES => {
                let (hash, blob) = (self.gix.object_hash(), gix::objs::Kind::Blob);
                let (progress, stop) = (&mut gix::progress::Discard, &false.into());
                let id =
                    gix::objs::compute_stream_hash(hash, blob, &mut file, metadata.len(), progress, stop)
                        .context(format_args!("cannot read {path}"))?;
                self.oversized.borrow_mut().insert(id);
                id
            }
            mut converted => {
                converted.read_to_end(&mut bytes).map_err(unreadable)?;
                match keep {
                    true => self.gix.write_blob(&bytes)?.detach(),
                    false => gix::objs::compute_hash(self.gix.object_hash(), gix::objs::Kind::Blob, &bytes)
                        .context(format_args!("cannot hash {path}"))?,
                }
            }
        };
        Ok(Some((self.file_kind(platform::is_executable(&metadata), staged.map(|(kind, _)| kind))?, id)))
    }

    /// Where the file system cannot be trusted with modes or links, git keeps what the index says.
    fn file_kind(&self, executable: bool, staged: Option<EntryKind>) -> Result<EntryKind> {
        let trusted = self.gix.filesystem_options()?;
        Ok(match staged {
            Some(EntryKind::Link) if !trusted.symlink => EntryKind::Link,
            Some(EntryKind::BlobExecutable) if !trusted.executable_bit => EntryKind::BlobExecutable,
            _ if executable && trusted.executable_bit => EntryKind::BlobExecutable,
            _ => EntryKind::Blob,
        })
    }

    fn index_tree(&self, index: &State) -> Result<ObjectId> {
        self.subtree(index, index.entries(), 0, index.tree())
    }

    /// The tree for `entries`, which share their first `depth` bytes. git's cache spares most folders.
    fn subtree(
        &self,
        index: &State,
        mut entries: &[Entry],
        depth: usize,
        cached: Option<&extension::Tree>,
    ) -> Result<ObjectId> {
        if let Some(cached) = cached.filter(|tree| tree.num_entries.is_some() && self.gix.has_object(tree.id))
        {
            return Ok(cached.id);
        }
        let mut tree = gix::objs::Tree::empty();
        while let Some(first) = entries.first() {
            let rest = &first.path(index)[depth..];
            let name = rest.split_str("/").next().expect("a split has a first part");
            let (taken, kind, oid) = if name.len() + 1 < rest.len() {
                let folder = &first.path(index)[..=depth + name.len()];
                let taken = entries.partition_point(|entry| entry.path(index).starts_with(folder));
                let cached =
                    cached.and_then(|tree| tree.children.iter().find(|child| &child.name[..] == name));
                (taken, EntryKind::Tree, self.subtree(index, &entries[..taken], folder.len(), cached)?)
            } else {
                // In a sparse index, an entry that ends in a slash is a whole tree.
                (1, first.mode.to_tree_entry_mode().map_or(EntryKind::Blob, |mode| mode.kind()), first.id)
            };
            let promised_only = kind != EntryKind::Tree && first.flags.contains(Flags::INTENT_TO_ADD);
            if !promised_only && oid != self.empty_tree() {
                tree.entries.push(gix::objs::tree::Entry { mode: kind.into(), filename: name.into(), oid });
            }
            entries = &entries[taken..];
        }
        Ok(self.gix.write_object(&tree)?.detach())
    }
}
