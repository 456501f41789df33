//! All that knows git: gix where it can, the `git` program for what gix lacks.
//!
//! [`Repo`] is the one handle, and each file here adds a family of its methods. Starting git costs more
//! than a whole call of the gate, which is why gix comes first. Trees and commits that we make stay in
//! memory, so that asking what a command would land changes nothing on disk.

mod ancestry;
mod diff;
mod files;
pub mod hex;
mod lfs;
mod links;
mod log;
mod merge;
mod notes;
mod objects;
mod program;
mod quarantine;
mod readers;
mod refs;
mod reftable;
mod remote;
mod scan;
mod search;
mod snapshot;
mod walk;
mod written;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;

pub use diff::{Delta, change_key};
pub use gix::ObjectId;
pub use log::Logged;
pub use notes::{NOTES_REF, NoteAddition, Notes};
pub use objects::{Blob, ObjectReader, Objects, TreeFile};
pub use readers::{RepoPool, Workload};
pub use written::Written;

use crate::error::{Context, Result};
use crate::platform;

/// One judgement reads the same few commits and trees many times.
const OBJECT_CACHE_BYTES: usize = 1 << 20;

/// One repository, seen from one of its worktrees. Objects that it makes stay in memory.
pub struct Repo {
    gix: gix::Repository,
    /// Files on disk that were hashed but are too large to keep.
    oversized: RefCell<HashMap<ObjectId, Oversized>>,
    /// The refs as git lists them, where they are in a format that gix cannot read.
    reftable: OnceCell<reftable::RefTable>,
    /// The commits that walks have read.
    graph: walk::CommitCache,
}

struct Oversized {
    opening: Vec<u8>,
    size: u64,
}

impl Repo {
    /// The repository around the current directory, or the one that `GIT_DIR` names.
    pub fn current() -> Result<Self> {
        let dir = std::env::current_dir().context("cannot find the current directory")?;
        // git says this to a hook that it starts inside the git directory, and gix misreads it.
        if std::env::var_os("GIT_DIR").is_some_and(|git_dir| git_dir == ".") {
            return Self::discover(&dir);
        }
        // git ignores a ceiling that is not above this folder.
        let upwards =
            gix::discover::upwards::Options { match_ceiling_dir_or_error: false, ..Default::default() };
        Self::opened(gix::discover_with_environment_overrides_opts(dir, upwards, Self::options()))
    }

    /// The repository around `dir`, whatever the environment says.
    pub fn discover(dir: &Path) -> Result<Self> {
        Self::opened(Self::options().discover(dir))
    }

    fn options() -> gix::open::Options {
        // A replacement would show us other content than what lands.
        gix::open::Options::default().cli_overrides(["core.useReplaceRefs=false"])
    }

    fn opened(gix: gix::Result<gix::Repository>) -> Result<Self> {
        let mut gix = gix.hint("cannot open a git repository here", "Run this inside a repository.")?;
        gix.objects.ignore_replacements = true;
        gix.make_paths_absolute()?;
        // git reads a relative one from the worktree's root, and gix from the current directory.
        for key in ["core.excludesFile", "core.attributesFile"] {
            let path = gix.config_snapshot().string(key).map(|path| path.to_vec());
            let relative = path.filter(|path| path.first().is_some_and(|first| !b"/~%".contains(first)));
            if let Some((path, root)) = relative.zip(gix.workdir()) {
                let path = root.join(platform::path_from_bytes(&path));
                gix.config_snapshot_mut().set_raw_value(key, platform::path_bytes(&path))?;
            }
        }
        gix.object_cache_size_if_unset(OBJECT_CACHE_BYTES);
        Ok(Self::around(gix.with_object_memory()))
    }

    fn around(gix: gix::Repository) -> Self {
        Self {
            gix,
            oversized: RefCell::default(),
            reftable: OnceCell::new(),
            graph: walk::CommitCache::default(),
        }
    }

    /// The git directory that all worktrees share.
    pub fn common_dir(&self) -> &Path {
        self.gix.common_dir()
    }

    /// This worktree's own git directory.
    pub fn git_dir(&self) -> &Path {
        self.gix.git_dir()
    }

    /// The root of this worktree. A bare repository has none.
    pub fn workdir(&self) -> Option<&Path> {
        self.gix.workdir()
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.gix.is_shallow()?)
    }

    pub fn empty_tree(&self) -> ObjectId {
        ObjectId::empty_tree(self.gix.object_hash())
    }

    /// The tree of a commit. A tree stands for itself, so the empty tree can serve as a base.
    pub fn tree_of(&self, id: ObjectId) -> Result<ObjectId> {
        Ok(self.gix.find_object(id)?.peel_to_tree()?.id)
    }

    /// One value of git's configuration.
    pub fn config(&self, key: &str) -> Option<String> {
        self.gix.config_snapshot().string(key).map(|value| value.to_string())
    }

    /// One value of the user's own git configuration, for where no repository can be read.
    pub fn user_config(key: &str) -> Option<String> {
        Some(gix::config::File::from_globals().ok()?.string(key)?.to_string())
    }

    /// Every value of a key that may be given several times.
    pub fn config_all(&self, key: &str) -> Vec<String> {
        let values = self.gix.config_snapshot().plumbing().strings(key);
        values.into_iter().flatten().map(|value| value.to_string()).collect()
    }

    /// Who is at the keyboard, as git would sign a commit.
    pub fn user(&self) -> String {
        match (self.config("user.name"), self.config("user.email")) {
            (Some(name), Some(email)) => format!("{name} <{email}>"),
            (name, email) => name.or(email).or(std::env::var("USER").ok()).unwrap_or("unknown".into()),
        }
    }
}
