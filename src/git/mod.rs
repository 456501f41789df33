//! All that knows git: gix where it can, the `git` program for what gix lacks.

mod ancestry;
mod diff;
pub mod hex;
mod lfs;
mod links;
mod log;
mod merge;
mod notes;
mod objects;
mod quarantine;
mod readers;
mod refs;
mod remote;
mod scan;
mod search;
mod snapshot;
mod walk;
mod written;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};

pub use diff::{Delta, change_key};
pub use gix::ObjectId;
pub use log::Logged;
pub use notes::{Addition, NOTES_REF, Notes};
pub use objects::{Blob, Objects, Reader, TreeFile};
pub use readers::{Readers, Reading};
pub use written::Written;

use crate::error::{Context, Error, Result};
use crate::platform;

/// One judgement reads the same few commits and trees many times.
const OBJECT_CACHE_BYTES: usize = 1 << 20;

/// One repository, seen from one of its worktrees. Objects that it makes stay in memory.
pub struct Repo {
    gix: gix::Repository,
    /// Files on disk that were hashed but are too large to keep.
    oversized: RefCell<HashMap<ObjectId, Oversized>>,
    /// The refs as git lists them, where they are in a format that gix cannot read.
    reftable: OnceCell<refs::Listing>,
    /// The commits that walks have read.
    graph: walk::Graph,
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
        Ok(Self {
            gix: gix.with_object_memory(),
            oversized: RefCell::default(),
            reftable: OnceCell::new(),
            graph: walk::Graph::default(),
        })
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

    /// The content of the file at `path` in a commit or tree.
    pub fn file_at(&self, treeish: ObjectId, path: &str) -> Result<Option<Vec<u8>>> {
        let entry = self.gix.find_object(treeish)?.peel_to_tree()?.lookup_entry_by_path(path)?;
        entry.filter(|entry| entry.mode().is_blob()).map(|entry| self.blob(entry.object_id())).transpose()
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        match self.gix.try_find_object(id)? {
            Some(object) => Ok(object.detach().data),
            // In a partial clone only git can fetch it.
            None => self.git(&["cat-file", "blob", &id.to_string()]),
        }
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

    /// A `git` command bound to this repository and worktree.
    pub fn git_command(&self) -> Command {
        let mut command = Command::new("git");
        command.arg("--no-replace-objects").arg("--git-dir").arg(self.gix.git_dir());
        if let Some(root) = self.workdir() {
            command.arg("--work-tree").arg(root).current_dir(root);
        }
        command.env_remove("GIT_INDEX_FILE").env("GIT_OPTIONAL_LOCKS", "0").env("GIT_GRAFT_FILE", "");
        command.stdin(Stdio::null());
        command
    }

    /// Runs git, and returns what it printed.
    pub fn git(&self, args: &[&str]) -> Result<Vec<u8>> {
        output(self.git_command().args(args), args[0])
    }

    /// What git printed, without the last line break; nothing if it failed.
    fn git_line(&self, args: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.git(args).ok()?).trim_end().into())
    }
}

fn output(command: &mut Command, verb: &str) -> Result<Vec<u8>> {
    let output = command.output().hint("cannot run git", "Install git, or put it on PATH.")?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(Error::new(format!("`git {verb}` failed: {}", said.lines().next().unwrap_or("it gave no reason"))))
}
