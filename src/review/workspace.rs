//! Where a review runs: a repository, or just a folder.
//!
//! Patches, files and designs can be reviewed outside any repository. Their state then goes to the
//! user's own store, and their settings come from the user's file alone.

use std::path::{Path, PathBuf};

use crate::error::{Context, Result};
use crate::git::Repo;
use crate::policy::{Policy, Settings, Trunk};
use crate::store::Store;

pub struct Workspace {
    repo: Result<Repo>,
    /// The worktree's root, or else the current directory.
    pub root: PathBuf,
    pub store: Store,
}

impl Workspace {
    pub fn current() -> Result<Self> {
        let repo = Repo::current();
        let root = repo.as_ref().ok().and_then(Repo::workdir).unwrap_or(Path::new("."));
        let root = root.canonicalize().context("cannot find the current directory")?;
        // Taking a broken repository for none would drop its settings, and so its withheld paths.
        if let Err(error) = &repo
            && root
                .ancestors()
                .any(|folder| folder.join(".git/HEAD").exists() || folder.join(".git").is_file())
        {
            return Err(error.clone());
        }
        let store = match &repo {
            Ok(repo) => Store::of(repo),
            Err(_) => Store::of_user()?,
        };
        Ok(Self { repo, root, store })
    }

    /// Who is at the keyboard.
    pub fn user(&self) -> String {
        self.repo().map_or_else(|_| std::env::var("USER").unwrap_or_default(), Repo::user)
    }

    /// Outside a repository, the error that says so.
    pub fn repo(&self) -> Result<&Repo> {
        self.repo.as_ref().map_err(Clone::clone)
    }

    pub fn settings(&self) -> Result<Settings> {
        Ok(match &self.repo {
            Ok(repo) => Trunk::find(repo)?.settings,
            Err(_) => Policy::outside_a_repository()?.settings,
        })
    }

    /// Whether a path, with its links resolved, is under the root and outside `.git`.
    pub fn holds(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|path| path.starts_with(&self.root) && !path.starts_with(self.root.join(".git")))
    }

    /// A path as the project spells it, so that its globs apply.
    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }
}
