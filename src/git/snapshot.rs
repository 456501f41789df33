//! The trees that the index and the working tree would become, found without writing anything.
//!
//! The index's tree comes first. `scan` names the paths that may differ on disk, and each of those goes
//! through git's filters, is hashed, and replaces its entry. A verdict is stamped with the result, so
//! it must be the very id that git gives after a commit; `tests/it/snapshot.rs` compares the two.

use std::io::{ErrorKind, Read};

use gix::bstr::{BStr, ByteSlice};
use gix::filter::plumbing::pipeline::convert::ToGitOutcome;
use gix::index::entry::Flags;
use gix::index::{State, extension};
use gix::objs::tree::{Editor, EntryKind};

use super::scan::{Child, IndexFolder, SuspectPath};
use super::{ObjectId, Oversized, Repo};
use crate::change::{Allowance, MAX_FILE_BYTES, Mode, OPENING_BYTES};
use crate::error::{Context, Error, Result};
use crate::platform;

impl Repo {
    /// What `git write-tree` would print.
    pub fn staged_tree(&self) -> Result<ObjectId> {
        self.index_tree(&self.index()?)
    }

    /// What `git add -A && git write-tree` would print, but for this repository's own worktrees. Agents
    /// keep theirs inside the checkout, where git would take each for a new submodule.
    pub fn working_tree(&self) -> Result<ObjectId> {
        self.snapshot(&|path, is_tracked| is_tracked || !self.is_own_worktree(path), None)
    }

    /// The index's tree after staging the edits for which `is_staged(path, is_tracked)` holds.
    pub fn tree_after_adding(&self, is_staged: impl Fn(&str, bool) -> bool) -> Result<ObjectId> {
        self.snapshot(&is_staged, None)
    }

    /// As [`Self::tree_after_adding`], keeping the new content, so that the tree can be scanned and merged.
    pub fn capture_after_adding(&self, is_staged: impl Fn(&str, bool) -> bool) -> Result<ObjectId> {
        self.snapshot(&is_staged, Some(Allowance::default()))
    }

    /// As [`Self::working_tree`], keeping the very bytes that were hashed for [`Self::blob`].
    pub fn capture_working_tree(&self) -> Result<ObjectId> {
        self.snapshot(
            &|path, is_tracked| is_tracked || !self.is_own_worktree(path),
            Some(Allowance::default()),
        )
    }

    /// Those of `paths` that git has not been told of.
    pub fn untracked<'p>(&self, mut paths: Vec<&'p str>) -> Result<Vec<&'p str>> {
        if !paths.is_empty() {
            let index = self.index()?;
            paths.retain(|path| index.entry_by_path((*path).into()).is_none());
        }
        Ok(paths)
    }

    /// `tree` with more files, whose content need not be in the repository. Nothing if a path is taken.
    pub fn with_files(&self, tree: ObjectId, files: &[(&str, Mode, ObjectId)]) -> Result<Option<ObjectId>> {
        let start = self.gix.find_tree(tree)?;
        let mut editor = Editor::new(start.decode()?.into(), &self.gix.objects, self.gix.object_hash());
        for &(path, mode, id) in files {
            let kind = match mode {
                Mode::File => EntryKind::Blob,
                Mode::Executable => EntryKind::BlobExecutable,
                Mode::Link => EntryKind::Link,
                Mode::Submodule => EntryKind::Commit,
            };
            editor.upsert(path.split('/'), kind, id).context(format_args!("cannot place {path}"))?;
        }
        let fuller = editor.write(|tree| self.gix.write_object(tree).map(gix::Id::detach))?;
        let replaces = self.deltas(tree, fuller)?.iter().any(|delta| delta.old.is_some());
        Ok(if replaces { None } else { Some(fuller) })
    }

    /// Whether a commit or tree has a file or folder at `path`.
    pub fn has_path(&self, treeish: ObjectId, path: &str) -> Result<bool> {
        Ok(self.gix.find_object(treeish)?.peel_to_tree()?.lookup_entry(path.split('/'))?.is_some())
    }

    fn is_own_worktree(&self, path: &str) -> bool {
        let Some(folder) = self.workdir().map(|root| root.join(path)) else { return false };
        let common = |repo: &Repo| repo.common_dir().canonicalize().ok();
        folder.join(".git").is_file()
            && Repo::discover(&folder).is_ok_and(|inner| common(&inner) == common(self))
    }

    fn index(&self) -> Result<State> {
        // git does not check the index's checksum either, which would take as long as reading it.
        let path = self.gix.index_path();
        let hash = self.gix.object_hash();
        let index = gix::index::File::at_or_default(path, hash, true, Default::default());
        let index: State =
            index.hint("cannot read git's index", "Run `git status` to see what git makes of it.")?.into();
        match index.entries().iter().find(|entry| entry.stage_raw() != 0) {
            Some(entry) => Err(Error::new(format!("{} has an unresolved conflict", entry.path(&index)))
                .hint("Resolve it, run `git add` on it, and try again.")),
            None => Ok(index),
        }
    }

    /// New content is kept only if there is an allowance for it.
    fn snapshot(
        &self,
        is_staged: &dyn Fn(&str, bool) -> bool,
        mut keep: Option<Allowance>,
    ) -> Result<ObjectId> {
        let no_checkout =
            || Error::new("this repository has no working tree").hint("Name a commit with `--head`.");
        let root = self.workdir().ok_or_else(no_checkout)?;
        let mut index = self.index()?;
        let staged = self.index_tree(&index)?;
        let mut suspect_paths = self.suspect_paths(root, &index)?;
        suspect_paths.retain(|suspect| is_staged(&suspect.path.to_str_lossy(), suspect.is_tracked));
        if suspect_paths.is_empty() {
            return Ok(staged);
        }
        let tree = self.gix.find_tree(staged)?;
        let mut editor = Editor::new(tree.decode()?.into(), &self.gix.objects, self.gix.object_hash());
        // The index's copy stands in for a missing attributes file, but not for one whose deletion is being staged.
        for SuspectPath { path, .. } in suspect_paths.iter().filter(|suspect| suspect.holds_attributes()) {
            if !root.join(platform::path_from_bytes(path)).exists() {
                index.remove_entries(|_, staged, _| staged == path);
            }
        }
        let source = gix::worktree::stack::state::attributes::Source::WorktreeThenIdMapping;
        let mut filters =
            gix::filter::Pipeline::new(&self.gix, self.gix.attributes_only(&index, source)?.detach())?;
        // Tracked paths first, so that a file is gone before a folder takes its name.
        suspect_paths.sort_by(|a, b| (!a.is_tracked, &a.path).cmp(&(!b.is_tracked, &b.path)));
        for SuspectPath { path, is_tracked } in &suspect_paths {
            let parts = path.split_str("/").map(ByteSlice::as_bstr);
            match self.disk_entry(path.as_ref(), &index, &mut filters, keep.as_mut())? {
                Some((kind, id)) => editor.upsert(parts, kind, id),
                None if *is_tracked => editor.remove(parts),
                None => continue,
            }
            .context(format_args!("cannot snapshot {path}"))?;
        }
        editor.write(|tree| self.gix.write_object(tree).map(gix::Id::detach)).map_err(Into::into)
    }

    /// What git would store for one path; nothing if it is gone.
    fn disk_entry(
        &self,
        path: &BStr,
        index: &State,
        filters: &mut gix::filter::Pipeline<'_>,
        keep: Option<&mut Allowance>,
    ) -> Result<Option<(EntryKind, ObjectId)>> {
        let root = self.workdir().expect("checked by the caller");
        let relative = platform::path_from_bytes(path);
        let on_disk = root.join(relative);
        let behind_link = relative.ancestors().skip(1).any(|dir| root.join(dir).is_symlink() && dir != "");
        if behind_link {
            return Ok(None);
        }
        let metadata = match on_disk.symlink_metadata() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            metadata => metadata.context(format_args!("cannot read {path}"))?,
        };
        let staged = index
            .entry_by_path(path)
            .and_then(|entry| Some((entry.mode.to_tree_entry_mode()?.kind(), entry.id)));
        let unreadable = |error| {
            Error::new(format!("cannot read {path}: {error}"))
                .hint("Make it readable, or have git ignore it.")
        };
        if metadata.is_dir() {
            if on_disk.join(".git").exists()
                && let Some(head) = Repo::discover(&on_disk)?.head()?
            {
                return Ok(Some((EntryKind::Commit, head)));
            }
            // A submodule that is not checked out stays as it is.
            return Ok(staged.filter(|(kind, _)| *kind == EntryKind::Commit));
        }
        if metadata.is_symlink() {
            let target = on_disk.read_link().map_err(unreadable)?;
            return Ok(Some((EntryKind::Link, self.gix.write_blob(platform::path_bytes(&target))?.detach())));
        }
        // A sandbox hides a file by mounting a device over it. That is no edit, and git would not stage it.
        if !metadata.is_file() {
            return Ok(staged);
        }
        let file = std::fs::File::open(&on_disk).map_err(unreadable)?;
        let mut bytes = Vec::new();
        let id = match filters.convert_to_git(file, relative, index)? {
            ToGitOutcome::Unchanged(mut file) if metadata.len() > MAX_FILE_BYTES => {
                let hash = self.gix.object_hash();
                let blob = gix::objs::Kind::Blob;
                let progress = &mut gix::progress::Discard;
                let stop = &false.into();
                let mut opening = vec![0; OPENING_BYTES];
                file.read_exact(&mut opening).map_err(unreadable)?;
                let mut whole = opening.as_slice().chain(file);
                let id =
                    gix::objs::compute_stream_hash(hash, blob, &mut whole, metadata.len(), progress, stop)
                        .context(format_args!("cannot read {path}"))?;
                self.oversized.borrow_mut().insert(id, Oversized { opening, size: metadata.len() });
                id
            }
            mut converted => {
                converted.read_to_end(&mut bytes).map_err(unreadable)?;
                let id = gix::objs::compute_hash(self.gix.object_hash(), gix::objs::Kind::Blob, &bytes)
                    .context(format_args!("cannot hash {path}"))?;
                if bytes.len() as u64 > MAX_FILE_BYTES {
                    let opening = bytes[..OPENING_BYTES].to_vec();
                    self.oversized.borrow_mut().insert(id, Oversized { opening, size: bytes.len() as u64 });
                } else if let Some(allowance) = keep
                    && !self.gix.has_object(id)
                {
                    allowance.spend(bytes.len())?;
                    self.gix.write_blob(&bytes)?;
                }
                id
            }
        };
        Ok(Some((self.file_kind(&metadata, staged.map(|(kind, _)| kind))?, id)))
    }

    /// Where the file system cannot be trusted with modes or links, git keeps what the index says.
    fn file_kind(&self, metadata: &std::fs::Metadata, staged: Option<EntryKind>) -> Result<EntryKind> {
        let trusted = self.gix.filesystem_options()?;
        Ok(match staged {
            Some(EntryKind::Link) if !trusted.symlink => EntryKind::Link,
            Some(EntryKind::BlobExecutable) if !trusted.executable_bit => EntryKind::BlobExecutable,
            _ if platform::is_executable(metadata) && trusted.executable_bit => EntryKind::BlobExecutable,
            _ => EntryKind::Blob,
        })
    }

    fn index_tree(&self, index: &State) -> Result<ObjectId> {
        self.subtree(IndexFolder::root(index), index.tree())
    }

    /// git's cache of trees spares most folders.
    fn subtree(&self, folder: IndexFolder, cached: Option<&extension::Tree>) -> Result<ObjectId> {
        if let Some(cached) = cached.filter(|tree| tree.num_entries.is_some() && self.gix.has_object(tree.id))
        {
            return Ok(cached.id);
        }
        let mut tree = gix::objs::Tree::empty();
        for (name, child) in folder.children() {
            let (kind, oid) = match child {
                Child::Leaf(entry) if entry.flags.contains(Flags::INTENT_TO_ADD) => continue,
                Child::Leaf(entry) => {
                    (entry.mode.to_tree_entry_mode().map_or(EntryKind::Blob, |mode| mode.kind()), entry.id)
                }
                Child::Folder(folder) => {
                    let cached =
                        cached.and_then(|tree| tree.children.iter().find(|child| child.name[..] == *name));
                    (EntryKind::Tree, self.subtree(folder, cached)?)
                }
            };
            if oid != self.empty_tree() {
                tree.entries.push(gix::objs::tree::Entry { mode: kind.into(), filename: name.into(), oid });
            }
        }
        Ok(self.gix.write_object(&tree)?.detach())
    }
}
