//! A repository with its trunk, and whether an agent's hook has any business there.
//!
//! An agent's hook sees every line, also those about a wiki or a scratch clone of something else. Another
//! repository is gated only if it has asked to be, or is a clone of the agent's own project. A hook that a
//! user has for all their work has no project of its own, so it acts only where it was asked.

use std::cell::OnceCell;
use std::path::Path;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::policy::{self, TEAM_FILE, Trunk};
use crate::store::Store;

/// Two clones of a project share one of this many latest commits.
const COMMITS_COMPARED: usize = 200;

/// Where an agent's hook acts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The hook is the project's own, which has thereby asked.
    Project,
    /// The hook is the user's, or a plugin's.
    WhereAsked,
}

/// The part of install's ledger that says whether it put in a gate, or only the skill.
#[derive(Deserialize)]
struct Installed {
    parts: InstalledParts,
}

#[derive(Deserialize)]
struct InstalledParts {
    pre_push: bool,
}

pub struct Project {
    pub repo: Repo,
    /// Many lines need none.
    trunk: OnceCell<Result<Trunk>>,
}

impl Project {
    pub fn new(repo: Repo) -> Self {
        Self { repo, trunk: OnceCell::new() }
    }

    pub(super) fn on_server(repo: Repo) -> Self {
        Self { trunk: Trunk::of_server(&repo).into(), repo }
    }

    pub fn trunk(&self) -> Result<&Trunk> {
        self.trunk.get_or_init(|| Trunk::despite_settings(&self.repo)).as_ref().map_err(Error::clone)
    }

    /// With broken settings, any branch may be.
    pub fn protects(&self, branch: &str) -> Result<bool> {
        Ok(self.trunk()?.protects(branch) || self.trunk()?.fault.is_some())
    }

    /// Whether a push to this remote ref is a landing.
    pub fn is_gated(&self, full_name: &str) -> Result<bool> {
        Ok(self.trunk()?.gates(full_name))
    }

    /// Whether the gate was installed in it, or it has settings of its own or a team file.
    pub(super) fn has_asked(&self) -> Result<bool> {
        let repo = &self.repo;
        let has_own_wish = match Store::of(repo).read::<Installed>("install") {
            Ok(Some(installed)) => installed.parts.pre_push,
            Ok(None) => policy::clone_file(repo.common_dir()).exists(),
            // A ledger that is damaged was still written by an install.
            Err(_) => true,
        };
        if has_own_wish || repo.workdir().is_some_and(|root| root.join(TEAM_FILE).exists()) {
            return Ok(true);
        }
        for commit in self.landmarks()? {
            if repo.has_path(commit, TEAM_FILE)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn is_same_project_as(&self, other: &Self) -> Result<bool> {
        let addresses = other.addresses();
        if self.addresses().iter().any(|address| addresses.contains(address)) {
            return Ok(true);
        }
        for (one, another) in [(&self, &other), (&other, &self)] {
            for tip in one.landmarks()? {
                let commits = one.repo.first_parents(tip, one.repo.empty_tree(), COMMITS_COMPARED)?;
                if commits.iter().any(|&commit| another.repo.has_object(commit)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether `url`, as seen from `dir`, leads to this repository or to one of its remotes.
    pub(super) fn is_at(&self, url: &str, dir: &Path) -> bool {
        self.addresses().contains(&address(url, dir))
    }

    /// Whether `OWNER/NAME` on a forge may be this project or a fork of it. With no remote there, it may.
    pub(super) fn may_be_called(&self, name: &str) -> bool {
        let last = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let hosted: Vec<_> =
            self.addresses().into_iter().filter(|address| !address.starts_with('/')).collect();
        !name.contains('/') || hosted.is_empty() || hosted.iter().any(|address| last(address) == last(name))
    }

    fn landmarks(&self) -> Result<Vec<ObjectId>> {
        Ok(self.trunk()?.tip.into_iter().chain(self.repo.head()?).collect())
    }

    fn addresses(&self) -> Vec<String> {
        let repo = &self.repo;
        let root = repo.workdir().unwrap_or(repo.git_dir());
        let mut addresses = vec![address(".", repo.common_dir())];
        for remote in repo.remotes() {
            for key in ["url", "pushurl"] {
                let urls = repo.config_all(&format!("remote.{remote}.{key}"));
                addresses.extend(urls.iter().map(|url| address(url, root)));
            }
        }
        addresses
    }
}

/// As [`Project::has_asked`], by the files alone, for a repository that cannot be opened.
pub(super) fn seems_to_have_asked(dir: &Path) -> bool {
    dir.ancestors()
        .any(|root| root.join(TEAM_FILE).exists() || root.join(".git/gainsay/install.json").exists())
}

/// One spelling for the ways to name a repository: a real path, or a host and a path.
fn address(url: &str, dir: &Path) -> String {
    let plain = match dir.join(url.trim_start_matches("file://")).canonicalize() {
        Ok(path) => path.to_string_lossy().into_owned(),
        Err(_) => {
            let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
            let after_user = after_scheme.split_once('@').map_or(after_scheme, |(_, rest)| rest);
            after_user.replace(':', "/").to_lowercase()
        }
    };
    plain.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').into()
}
