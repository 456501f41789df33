//! Trunk, the protected branches, and the commits that count as settled.

use super::{Settings, team_file};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};

#[derive(Clone)]
pub struct Trunk {
    /// The branch's own name, such as `main`.
    pub name: String,
    /// Absent until the branch has been fetched, or has a commit.
    pub tip: Option<ObjectId>,
    /// The tips of trunk and of the protected branches of `origin` and `upstream`.
    pub settled: Vec<ObjectId>,
    /// The settings in force, with trunk's team file.
    pub settings: Settings,
    /// Why `settings` are only the defaults. [`Trunk::find`] never leaves one.
    pub fault: Option<Error>,
}

impl Trunk {
    pub fn find(repo: &Repo) -> Result<Self> {
        let mut trunk = Self::despite_settings(repo)?;
        trunk.fault.take().map_or(Ok(trunk), Err)
    }

    /// For the gate, which must still let through what is settled or accepted when a settings file is broken.
    pub fn despite_settings(repo: &Repo) -> Result<Self> {
        let remotes = repo.remotes();
        let shared = remotes.iter().filter(|remote| ["origin", "upstream"].contains(&remote.as_str()));
        Self::among(repo, &remotes, &Vec::from_iter(shared.map(|remote| format!("refs/remotes/{remote}/"))))
    }

    /// On a server, its own branches are the settled ones, whatever it was cloned from.
    pub fn of_server(repo: &Repo) -> Result<Self> {
        Self::among(repo, &[], &["refs/heads/".into()])
    }

    /// `homes` are the prefixes under which a protected branch is settled.
    fn among(repo: &Repo, remotes: &[String], homes: &[String]) -> Result<Self> {
        let (name, tip) = match fetched(repo, remotes)? {
            Some((name, tip)) => (name, Some(tip)),
            None if remotes.is_empty() => {
                let name = first_branch(repo)?;
                let tip = repo.reference(&format!("refs/heads/{name}"))?;
                (name, tip)
            }
            None => (usual(repo, "refs/heads/")?.map_or("main".into(), |(name, _)| name), None),
        };
        let (settings, fault) = match settings_at(repo, tip) {
            Ok(settings) => (settings, None),
            Err(fault) => (Settings::default(), Some(fault)),
        };
        let mut settled = Vec::from_iter(tip);
        for prefix in homes {
            let mut branches = vec![format!("{prefix}{name}")];
            if !settings.protected.patterns().is_empty() {
                let all = repo.ref_names(prefix)?.into_iter();
                branches.extend(all.filter(|full| settings.protected.matches_name(&full[prefix.len()..])));
            }
            for branch in branches {
                settled.extend(repo.reference(&branch)?.filter(|id| Some(*id) != tip));
            }
        }
        Ok(Self { name, tip, settled, settings, fault })
    }

    /// Trunk as it was at an earlier commit. The settings stay today's, since they say what may be sent.
    #[must_use]
    pub fn as_of(self, commit: ObjectId) -> Self {
        Self { tip: Some(commit), settled: vec![commit], ..self }
    }

    pub fn protects(&self, branch: &str) -> bool {
        branch == self.name || self.settings.protected.matches_name(branch)
    }

    /// The nearest settled ancestor of any of `commits`; with none, the empty tree.
    pub fn fork_point(&self, repo: &Repo, commits: &[ObjectId]) -> Result<ObjectId> {
        let tip = match commits {
            [] => return Ok(repo.empty_tree()),
            [commit] => *commit,
            // So that the answer is the same before and after a merge is committed.
            several => repo.imagine_commit(repo.empty_tree(), several, "")?,
        };
        let nearest = repo.merge_bases(tip, &self.settled)?;
        // Of several that are equally near, trunk's own comes first.
        let on_trunk =
            |id: &ObjectId| nearest.len() > 1 && repo.is_reachable(*id, self.tip.as_slice()).unwrap_or(false);
        match nearest.iter().copied().max_by_key(|id| (on_trunk(id), *id)) {
            Some(fork) => Ok(fork),
            None if repo.is_shallow()? => {
                Err(Error::new("this shallow clone lacks the commit at which the work left trunk")
                    .hint("Run `git fetch --unshallow`, and try again."))
            }
            None => Ok(repo.empty_tree()),
        }
    }
}

fn settings_at(repo: &Repo, tip: Option<ObjectId>) -> Result<Settings> {
    let read =
        |tip| team_file(repo, tip).and_then(|bytes| Settings::of_team(bytes.as_deref()).map(|_| bytes));
    let team = tip.map(read).transpose().map_err(|fault| {
        fault.hint(
            "The committed copy is the one in force. Commit a correction; a person can let it land with \
             `gainsay accept --reason TEXT`.",
        )
    })?;
    Settings::load(team.flatten().as_deref(), Some(repo.common_dir()))
}

/// The default branch of the first remote that has one.
fn fetched(repo: &Repo, remotes: &[String]) -> Result<Option<(String, ObjectId)>> {
    for remote in remotes {
        let prefix = format!("refs/remotes/{remote}/");
        if let Some(full) = repo.symbolic(&format!("{prefix}HEAD"))?
            && let Some(name) = full.strip_prefix(&prefix)
            && let Some(tip) = repo.reference(&full)?
        {
            return Ok(Some((name.into(), tip)));
        }
        if let Some(found) = usual(repo, &prefix)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// The first branch under `prefix` that has one of the names that trunks usually have.
fn usual(repo: &Repo, prefix: &str) -> Result<Option<(String, ObjectId)>> {
    let configured = repo.config("init.defaultBranch");
    for name in ["main", "master"].into_iter().chain(configured.as_deref()).chain(["trunk", "develop"]) {
        if let Some(tip) = repo.reference(&format!("{prefix}{name}"))? {
            return Ok(Some((name.into(), tip)));
        }
    }
    Ok(None)
}

/// Trunk's name where there is no remote: a usual one, or else the branch on which the work began.
fn first_branch(repo: &Repo) -> Result<String> {
    let current = repo.branch()?;
    if let Some(default) = current.clone().filter(|_| repo.workdir().is_none())
        && repo.head()?.is_some()
    {
        return Ok(default);
    }
    if let Some((name, _)) = usual(repo, "refs/heads/")? {
        return Ok(name);
    }
    // Every worktree must find the same one, so ask the first.
    let first = Repo::discover(repo.common_dir())?;
    let exists = |name: &String| repo.reference(&format!("refs/heads/{name}")).is_ok_and(|tip| tip.is_some());
    Ok(first.earlier_checkouts().into_iter().rfind(exists).or(first.branch()?).unwrap_or("main".into()))
}
