//! The files that reviewers may see, and their text.
//!
//! The first look-up lists both trees and has the guard sift them. A file that the guard drops is in
//! no listing, so no tool can name it. Text is read when it is first needed, and kept for the review.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::export::ExportPlan;
use crate::change::{self, MAX_FILE_BYTES, Version};
use crate::error::{Error, Result};
use crate::git::{Blob, ObjectId, ObjectReader, Objects, Repo, TreeFile};
use crate::guard::{Guard, Sieve};
use crate::store::Store;
use crate::{mask, parallel};

/// Past this, text is read from git again each time it is needed.
const MAX_KEPT_BYTES: usize = 256 << 20;
/// Fewer files than this are not worth a thread.
const FILES_PER_BATCH: usize = 64;

pub struct Library<'a> {
    objects: Objects,
    old: ObjectId,
    new: ObjectId,
    catalogue: OnceLock<Result<Catalogue>>,
    kept: Mutex<Kept>,
    pub(super) guard: &'a Guard,
    pub(super) store: Store,
    pub(super) git_dir: PathBuf,
    pub(super) checkout: Option<PathBuf>,
    pub(super) export_plan: OnceLock<Result<ExportPlan>>,
}

struct Catalogue {
    sieve: Sieve,
    old: Vec<TreeFile>,
    new: Vec<TreeFile>,
    /// Every folder that holds a changed file, at any depth.
    changed_folders: HashSet<String>,
}

#[derive(Default)]
struct Kept {
    unmasked: HashMap<ObjectId, Text>,
    /// By path too, because a file's name decides how it is scanned.
    masked: HashMap<(String, ObjectId), Arc<str>>,
    bytes: usize,
}

#[derive(Clone)]
pub(super) enum Text {
    Is(Arc<str>),
    Binary,
    TooLarge,
    /// A partial clone has not fetched it.
    Absent,
    /// The guard will not let it go.
    Hidden,
}

impl<'a> Library<'a> {
    /// `old` and `new` are commits or trees. Screen the change first, so that the guard knows what it
    /// renamed or copied.
    pub fn open(repo: &Repo, old: ObjectId, new: ObjectId, guard: &'a Guard, store: &Store) -> Result<Self> {
        Ok(Self {
            guard,
            objects: repo.objects(),
            old: repo.tree_of(old)?,
            new: repo.tree_of(new)?,
            catalogue: OnceLock::new(),
            kept: Mutex::default(),
            store: store.clone(),
            git_dir: repo.common_dir().into(),
            checkout: repo.workdir().map(Into::into),
            export_plan: OnceLock::new(),
        })
    }

    /// Sorted by path.
    pub(super) fn files(&self, side: Version) -> Result<&[TreeFile]> {
        let catalogue = self.catalogue()?;
        Ok(match side {
            Version::New => &catalogue.new,
            Version::Old => &catalogue.old,
        })
    }

    pub(super) fn file(&self, side: Version, path: &str) -> Result<Option<&TreeFile>> {
        Ok(find(self.files(side)?, path))
    }

    pub(super) fn changed_folders(&self) -> Result<&HashSet<String>> {
        Ok(&self.catalogue()?.changed_folders)
    }

    pub(super) fn sieve(&self) -> Result<&Sieve> {
        Ok(&self.catalogue()?.sieve)
    }

    pub(super) fn reader(&self) -> ObjectReader<'_> {
        self.objects.reader()
    }

    /// Does `work` for each file, on several cores. The results keep the order.
    pub(super) fn for_each<F: Sync, T: Send>(
        &self,
        files: &[F],
        work: impl Fn(&ObjectReader, &F) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let batches = files.chunks(FILES_PER_BATCH);
        let threads = batches.len();
        let results = parallel::map(batches, threads, |batch| {
            let reader = self.reader();
            batch.iter().map(|file| work(&reader, file)).collect::<Vec<_>>()
        });
        results.into_iter().flatten().collect()
    }

    /// A whole file as reviewers may see it. A partial clone fetches it.
    pub(super) fn masked(&self, reader: &ObjectReader, file: &TreeFile) -> Result<Text> {
        let key = (file.path.clone(), file.id);
        let earlier = self.kept().masked.get(&key).cloned();
        if let Some(text) = earlier {
            // The guard may have learned more values since.
            return Ok(Text::Is(mask::cover(&text, &[]).0.into()));
        }
        let text = match self.unmasked(reader, file, MAX_FILE_BYTES)? {
            Text::Absent => Text::of(reader.fetch_blob(file.id, MAX_FILE_BYTES)?),
            text => text,
        };
        let Text::Is(text) = text else { return Ok(text) };
        let Some((masked, count)) = self.sieve()?.mask(self.guard, &file.path, &text)? else {
            return Ok(Text::Hidden);
        };
        let masked = if count == 0 { text } else { masked.into() };
        let mut kept = self.kept();
        if kept.has_room_for(&masked) {
            kept.masked.insert(key, masked.clone());
        }
        Ok(Text::Is(masked))
    }

    /// Never to be shown, and nothing that is shown may depend on a secret in it.
    pub(super) fn unmasked(&self, reader: &ObjectReader, file: &TreeFile, max_bytes: u64) -> Result<Text> {
        match self.kept().unmasked.get(&file.id) {
            Some(Text::Is(text)) if text.len() as u64 > max_bytes => return Ok(Text::TooLarge),
            Some(text) => return Ok(text.clone()),
            None => {}
        }
        let text = Text::of(reader.blob(file.id, max_bytes)?);
        let mut kept = self.kept();
        let is_kept = match &text {
            Text::Is(text) => kept.has_room_for(text),
            Text::Binary => true,
            Text::TooLarge | Text::Absent | Text::Hidden => false,
        };
        if is_kept {
            kept.unmasked.insert(file.id, text.clone());
        }
        Ok(text)
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn catalogue(&self) -> Result<&Catalogue> {
        self.catalogue.get_or_init(|| self.list_trees()).as_ref().map_err(Error::clone)
    }

    fn list_trees(&self) -> Result<Catalogue> {
        let reader = self.reader();
        let mut old = reader.files(self.old)?;
        let mut new = reader.files(self.new)?;
        let sieve = self.guard.sieve(&reader, old.iter().chain(&new))?;
        old.retain(|file| sieve.lists(self.guard, file));
        new.retain(|file| sieve.lists(self.guard, file));

        let mut changed_folders = HashSet::new();
        for (these, others) in [(&old, &new), (&new, &old)] {
            for file in these {
                if find(others, &file.path).is_none_or(|other| other.id != file.id) {
                    changed_folders.extend(folders_of(&file.path).map(String::from));
                }
            }
        }
        Ok(Catalogue { sieve, old, new, changed_folders })
    }
}

impl Kept {
    /// Counts the text in, if it fits.
    fn has_room_for(&mut self, text: &str) -> bool {
        let fits = self.bytes + text.len() <= MAX_KEPT_BYTES;
        if fits {
            self.bytes += text.len();
        }
        fits
    }
}

impl Text {
    pub fn of(blob: Blob) -> Self {
        match blob {
            Blob::Bytes(bytes) => {
                change::decode(&bytes).map_or(Self::Binary, |(text, _)| Self::Is(text.into()))
            }
            Blob::TooLarge => Self::TooLarge,
            Blob::Absent => Self::Absent,
        }
    }
}

/// `a` and `a/b`, for `a/b/c.txt`.
pub(super) fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

fn find<'f>(files: &'f [TreeFile], path: &str) -> Option<&'f TreeFile> {
    files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| &files[at])
}
