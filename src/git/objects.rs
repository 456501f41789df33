//! The objects of a repository, for several threads at once.
//!
//! A [`Repo`] belongs to one thread, and it alone holds the uncommitted files that it has hashed.
//! [`Objects`] takes a copy of those and shares git's object store, so each thread can have a cheap
//! [`ObjectReader`] of its own.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gix::objs::{Find, FindHeader, TreeRefIter};

use super::diff::leaf;
use super::{ObjectId, Repo};
use crate::change::{Mode, spell};
use crate::error::{Error, Result};

pub struct Objects {
    unstored: gix::odb::memory::Storage,
    /// Files on disk that were hashed, and were too large to keep.
    oversized: HashSet<ObjectId>,
    /// The repository without its unstored objects.
    repo: Mutex<Repo>,
}

pub struct ObjectReader<'a> {
    objects: &'a Objects,
    stored: gix::odb::HandleArc,
}

/// Anything in a tree but a folder.
#[derive(Debug, Clone)]
pub struct TreeFile {
    /// Spelled as in a [`super::Delta`].
    pub path: String,
    pub mode: Mode,
    pub id: ObjectId,
}

pub enum Blob {
    Bytes(Vec<u8>),
    TooLarge,
    /// A partial clone has not fetched it.
    Absent,
}

impl Repo {
    /// The objects that this repository has now, those in memory included.
    pub fn objects(&self) -> Objects {
        let mut gix = self.gix.clone();
        let unstored = gix.objects.take_object_memory().unwrap_or_default();
        let repo = Self::around(gix);
        let oversized = self.oversized.borrow().keys().copied().collect();
        Objects { unstored, oversized, repo: Mutex::new(repo) }
    }
}

impl Objects {
    pub fn reader(&self) -> ObjectReader<'_> {
        let mut stored = (*self.repo().gix.objects).clone();
        stored.ignore_replacements = true;
        // Each blob is read once, so keeping it would only cost time.
        stored.unset_object_cache();
        ObjectReader { objects: self, stored }
    }

    fn repo(&self) -> MutexGuard<'_, Repo> {
        self.repo.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ObjectReader<'_> {
    /// All that a tree holds, sorted by path.
    pub fn files(&self, tree: ObjectId) -> Result<Vec<TreeFile>> {
        let mut files = Vec::new();
        let mut folders = vec![(String::new(), tree)];
        while let Some((prefix, id)) = folders.pop() {
            if id.is_empty_tree() {
                continue;
            }
            let bytes = self.bytes(id)?.ok_or_else(|| {
                Error::new(format!("the repository lacks the tree {id}"))
                    .hint("If this is a partial clone, run `git fetch --refetch`.")
            })?;
            for entry in TreeRefIter::from_bytes(&bytes, id.kind()) {
                let entry = entry?;
                let path = format!("{prefix}{}", spell(entry.filename));
                match leaf(entry.mode, entry.oid.into()) {
                    Some((mode, id)) => files.push(TreeFile { path, mode, id }),
                    None => folders.push((path + "/", entry.oid.into())),
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// A blob that is on this machine, unless it has more than `max_bytes`.
    pub fn blob(&self, id: ObjectId, max_bytes: u64) -> Result<Blob> {
        if self.objects.oversized.contains(&id) {
            return Ok(Blob::TooLarge);
        }
        let size = match self.objects.unstored.get(&id) {
            Some((_, bytes)) => Some(bytes.len() as u64),
            None => self.stored.try_header(&id)?.map(|header| header.size),
        };
        match size {
            None => Ok(Blob::Absent),
            Some(size) if size > max_bytes => Ok(Blob::TooLarge),
            Some(_) => Ok(self.bytes(id)?.map_or(Blob::Absent, Blob::Bytes)),
        }
    }

    /// As [`Self::blob`], but a partial clone fetches what it lacks.
    pub fn fetch_blob(&self, id: ObjectId, max_bytes: u64) -> Result<Blob> {
        match self.blob(id, max_bytes)? {
            Blob::Absent => {
                let bytes = self.objects.repo().blob(id)?;
                Ok(if bytes.len() as u64 > max_bytes { Blob::TooLarge } else { Blob::Bytes(bytes) })
            }
            blob => Ok(blob),
        }
    }

    fn bytes(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        if let Some((_, bytes)) = self.objects.unstored.get(&id) {
            return Ok(Some(bytes.clone()));
        }
        let mut buffer = Vec::new();
        Ok(self.stored.try_find(&id, &mut buffer)?.map(|object| object.data.to_vec()))
    }
}
