//! Trunk, the protected branches, and the commits that count as settled.

use super::{ObjectId, Repo};
use crate::error::Result;
use crate::settings::Settings;

pub struct Trunk {
    /// The branch's own name, such as `main`.
    pub name: String,
    /// Absent until the branch has been fetched, or has a commit.
    pub tip: Option<ObjectId>,
    /// The tips of trunk and of the protected branches of `origin` and `upstream`.
    pub settled: Vec<ObjectId>,
    /// The settings in force, with trunk's team file.
    pub settings: Settings,
}

impl Trunk {
    pub fn find(repo: &Repo) -> Result<Self> {
        let remotes = repo.remotes();
        let prefixes: Vec<_> = match remotes.is_empty() {
            true => vec!["refs/heads/".into()],
            false => remotes.iter().map(|remote| format!("refs/remotes/{remote}/")).collect(),
        };
        for prefix in prefixes {
            let default = repo.symbolic(&format!("{prefix}HEAD"))?;
            let default = default.as_deref().and_then(|name| name.strip_prefix(&prefix));
            for name in default.into_iter().chain(["main", "master"]) {
                if let Some(tip) = repo.reference(&format!("{prefix}{name}"))? {
                    let settings = repo.settings_at(Some(tip))?;
                    return Ok(Self { name: name.into(), tip: Some(tip), settled: vec![tip], settings });
                }
            }
        }
        Ok(Self { name: "main".into(), tip: None, settled: Vec::new(), settings: repo.settings_at(None)? })
    }

    pub fn protects(&self, branch: &str) -> bool {
        branch == self.name || self.settings.protected.matches_name(branch)
    }

    /// The nearest settled ancestor of any of `commits`; with none, the empty tree.
    pub fn fork_point(&self, repo: &Repo, commits: &[ObjectId]) -> Result<ObjectId> {
        let mut nearest = repo.empty_tree();
        for &commit in commits {
            if let Some(base) = repo.merge_base(commit, &self.settled)?
                && repo.is_ancestor(nearest, base)?
            {
                nearest = base;
            }
        }
        Ok(nearest)
    }
}
