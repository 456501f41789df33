//! Reads much of a history on all cores. Each thread borrows a copy of the repository whose caches are
//! sized for that, and finds them warm from the task before.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use gix::odb::pack::cache::lru::MemoryCappedHashmap;

use super::Repo;
use crate::error::Result;
use crate::parallel;

/// Most objects in a pack are edits of one that was read a moment ago.
const DELTA_CACHE_BYTES: usize = 32 << 20;
const TREE_CACHE_BYTES: usize = 4 << 20;
/// More threads would gain little, and each has its own caches.
const MOST_THREADS: usize = 32;

#[derive(Clone, Copy)]
pub enum Workload {
    /// A tree is read for its commit, and again for that commit's child.
    Trees,
    /// A blob is read once, so keeping it would only cost time.
    Blobs,
}

pub struct RepoPool(Mutex<Vec<Repo>>);

impl RepoPool {
    pub fn new(repo: &Repo, workload: Workload) -> Self {
        let copy = |_| {
            let mut gix = repo.gix.clone();
            gix.objects.ignore_replacements = true;
            gix.objects.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_CACHE_BYTES)));
            gix.object_cache_size(match workload {
                Workload::Trees => TREE_CACHE_BYTES,
                Workload::Blobs => 0,
            });
            Repo::around(gix)
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self(Mutex::new((0..cores.min(MOST_THREADS)).map(copy).collect()))
    }

    /// The results of all tasks, in their order. `progress` is told how many are done.
    pub fn map<I: Sync, T: Send>(
        &self,
        tasks: &[I],
        useful_threads: usize,
        progress: &(dyn Fn(usize) + Sync),
        work: impl Fn(&Repo, &I) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let threads = useful_threads.min(idle().len());
        let done = AtomicUsize::new(0);
        let results = parallel::map(tasks.iter(), threads, |task| {
            let repo = idle().pop().expect("there is one for each thread");
            let result = work(&repo, task);
            idle().push(repo);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1);
            result
        });
        Ok(results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
