//! What a batch of commits would publish, found on all cores.
//!
//! First each commit lists the files that it writes. Then the versions of each path are read together,
//! newest first, because that is the order in which a pack has them as edits of one another. A quick
//! look at the new lines clears nearly all. Only the rest are read whole, and judged as a change is.

use std::collections::{BTreeMap, HashSet};

use super::copies::{self, OnDisk};
use super::objection::{self, FileVersion, MESSAGE, Objection};
use super::{Guard, fresh};
use crate::change::{Mode, Side};
use crate::error::Result;
use crate::git::{ObjectId, Repo, RepoPool, Workload, Written};
use crate::mask;

/// Neighbouring commits share trees, so a thread takes this many at a time.
const COMMITS_PER_TASK: usize = 64;
/// Fewer files than this are not worth a thread.
const FILES_PER_THREAD: usize = 32;

pub(super) struct Scanner<'a> {
    guard: &'a Guard,
    on_disk: OnDisk,
    tree_readers: RepoPool,
    blob_readers: RepoPool,
    /// Trees that a review has found clean.
    screened: HashSet<ObjectId>,
}

/// What one commit writes.
struct CommitWrites {
    commit: ObjectId,
    tree: ObjectId,
    /// The trees of its parents.
    bases: Vec<ObjectId>,
    files: Vec<Written>,
    in_message: Vec<Objection>,
}

impl<'a> Scanner<'a> {
    pub fn new(guard: &'a Guard, repo: &Repo, screened: HashSet<ObjectId>) -> Self {
        Self {
            guard,
            on_disk: OnDisk::of(Some(repo)),
            tree_readers: RepoPool::new(repo, Workload::Trees),
            blob_readers: RepoPool::new(repo, Workload::Blobs),
            screened,
        }
    }

    /// The objections to `commits`, which come newest first. Each names its commit. `progress` is told
    /// how many commits the work so far amounts to.
    pub fn scan(&self, commits: &[ObjectId], progress: &(dyn Fn(usize) + Sync)) -> Result<Vec<Objection>> {
        // The two steps take about as long as each other.
        let half = commits.len() / 2;
        let tasks: Vec<_> = commits.chunks(COMMITS_PER_TASK).collect();
        let all_writes = self.tree_readers.map(
            &tasks,
            tasks.len(),
            &|done| progress(half * done / tasks.len()),
            |repo, commits| commits.iter().map(|&commit| self.list(repo, commit)).collect(),
        )?;
        let mut by_path: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for writes in &all_writes {
            for file in &writes.files {
                by_path.entry(&file.path).or_default().push((writes, file));
            }
        }
        by_path.retain(|path, _| !self.guard.fixtures.matches_path(path));
        let tasks: Vec<_> = by_path.into_values().collect();
        let threads = tasks.iter().map(Vec::len).sum::<usize>() / FILES_PER_THREAD;
        let mut objections = self.blob_readers.map(
            &tasks,
            threads,
            &|done| progress(half + half * done / tasks.len()),
            |repo, versions| self.in_versions(repo, versions),
        )?;
        objections.extend(all_writes.iter().flat_map(|writes| writes.in_message.clone()));
        Ok(objections)
    }

    fn list(&self, repo: &Repo, commit: ObjectId) -> Result<CommitWrites> {
        let tree = repo.tree_of(commit)?;
        // A shallow clone lacks the parents of its oldest commits: all of such a commit is new.
        let bases: Vec<_> =
            repo.parents(commit)?.into_iter().flat_map(|parent| repo.tree_of(parent)).collect();
        let mut files = if self.screened.contains(&tree) { Vec::new() } else { repo.written(&bases, tree)? };
        files.retain(|file| file.mode != Mode::Submodule);
        let mut in_message = objection::in_message(MESSAGE, &repo.message(commit)?)?;
        for objection in &mut in_message {
            objection.commit = Some(commit);
        }
        Ok(CommitWrites { commit, tree, bases, files, in_message })
    }

    fn in_versions(&self, repo: &Repo, versions: &[(&CommitWrites, &Written)]) -> Result<Vec<Objection>> {
        let mut objections = Vec::new();
        // What one version replaces is usually the next one.
        let mut at_hand: Vec<(ObjectId, Vec<u8>)> = Vec::new();
        for (writes, file) in versions {
            let mut read = |id| match at_hand.iter().position(|(held, _)| *held == id) {
                Some(at) => Ok(at_hand.swap_remove(at)),
                None => repo.blob(id).map(|bytes| (id, bytes)),
            };
            let (_, new) = read(file.id)?;
            let earlier = file.earlier.iter().filter(|(mode, _)| *mode != Mode::Submodule);
            let earlier = earlier.map(|&(_, id)| read(id)).collect::<Result<Vec<_>>>()?;
            if self.needs_a_close_look(&file.path, &new, &earlier)? {
                let found = self.close_look(repo, writes, file, new, &earlier)?;
                objections.extend(
                    found.into_iter().map(|found| Objection { commit: Some(writes.commit), ..found }),
                );
            }
            at_hand = earlier;
        }
        Ok(objections)
    }

    fn needs_a_close_look(&self, path: &str, new: &[u8], earlier: &[(ObjectId, Vec<u8>)]) -> Result<bool> {
        let is_plain_text = memchr::memchr(0, new).is_none() && !new.starts_with(b"version https://git-lfs");
        if !is_plain_text || self.guard.is_secret_file(path) {
            return Ok(true);
        }
        let earlier: Vec<_> = earlier.iter().map(|(_, bytes)| bytes.as_slice()).collect();
        let excerpt = fresh::excerpt(new, &earlier);
        let excerpt = crate::text::decode(&excerpt);
        Ok(!mask::scan_for_sure(path, &excerpt)?.is_empty()
            || self.on_disk.have_copy(self.guard, path, &excerpt)?
            || (earlier.is_empty() && !objection::in_bytes(path, path.as_bytes())?.is_empty()))
    }

    fn close_look(
        &self,
        repo: &Repo,
        writes: &CommitWrites,
        file: &Written,
        new: Vec<u8>,
        earlier: &[(ObjectId, Vec<u8>)],
    ) -> Result<Vec<Objection>> {
        let side = Side::from_bytes(file.id.to_string(), file.mode, new);
        let new = FileVersion { path: &file.path, side: &side, hits: None };
        let mut earlier: Vec<_> = earlier
            .iter()
            .map(|(id, bytes)| {
                (file.path.clone(), Side::from_bytes(id.to_string(), Mode::File, bytes.clone()))
            })
            .collect();
        let judge = |earlier: &[(String, Side)]| {
            let earlier: Vec<_> =
                earlier.iter().map(|(path, side)| FileVersion { path, side, hits: None }).collect();
            self.guard.objections_to(Some(repo), &self.on_disk, new, &earlier)
        };
        let objections = judge(&earlier)?;
        if objections.is_empty() || !earlier.is_empty() {
            return Ok(objections);
        }
        earlier.extend(origin(repo, writes, file, &side)?);
        if earlier.is_empty() { Ok(objections) } else { judge(&earlier) }
    }
}

/// The file that a new one was renamed from: the same content, or failing that much of it.
fn origin(repo: &Repo, writes: &CommitWrites, file: &Written, new: &Side) -> Result<Option<(String, Side)>> {
    const MOST_COMPARED: usize = 16;
    let [base] = writes.bases[..] else { return Ok(None) };
    let mut deleted = repo.written(&[writes.tree], base)?;
    deleted.retain(|old| old.earlier.is_empty() && old.mode != Mode::Submodule);
    let name = |path: &str| path.rsplit('/').next().map(String::from);
    deleted.sort_by_cached_key(|old| (old.id != file.id, name(&old.path) != name(&file.path)));
    for old in deleted.into_iter().take(MOST_COMPARED) {
        let side = repo.side(old.mode, old.id)?;
        if copies::is_mostly_from(&side, new) {
            return Ok(Some((old.path, side)));
        }
    }
    Ok(None)
}
