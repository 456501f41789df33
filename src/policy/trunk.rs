//! Trunk, the protected branches, and the commits that count as settled.
//!
//! Trunk is the default branch of the first remote that has one, as last fetched. Its team file gives
//! the settings, and the settings say which other branches are protected. A commit is *settled* if
//! trunk or a protected branch has it: it has landed, and needs no review. Local branches count only
//! where there is no remote, since anyone can commit to a local `main`.

use super::branches::{Published, is_long_lived, is_versioned};
use super::narrow_clone::unfetched_trunk;
use super::{Globs, Settings, team_file};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};

#[derive(Clone)]
pub struct Trunk {
    /// The branch's own name, such as `main`.
    pub name: String,
    /// Absent until the branch has been fetched, or has a commit.
    pub tip: Option<ObjectId>,
    /// The tips of trunk and of the protected branches of `origin`, `upstream` and the first remote.
    pub settled: Vec<ObjectId>,
    /// The settings in force, with trunk's team file.
    pub settings: Settings,
    /// Why `settings` are only the defaults. [`Trunk::find`] never leaves one.
    pub fault: Option<Error>,
    /// The `ungated` globs that name something. "Everything" means all that is not protected.
    freed: Globs,
}

impl Trunk {
    pub fn find(repo: &Repo) -> Result<Self> {
        let mut trunk = Self::despite_settings(repo)?;
        match trunk.fault.take() {
            Some(fault) => Err(fault),
            None => Ok(trunk),
        }
    }

    /// For the gate, which must still let through what is settled or accepted when a settings file is broken.
    pub fn despite_settings(repo: &Repo) -> Result<Self> {
        let remotes = repo.remotes();
        let shared =
            remotes.iter().filter(|remote| Some(*remote) == remotes.first() || *remote == "upstream");
        Self::with_settled_under(
            repo,
            &remotes,
            &Vec::from_iter(shared.map(|remote| format!("refs/remotes/{remote}/"))),
        )
    }

    /// On a server, its own branches are the settled ones, whatever it was cloned from.
    pub fn of_server(repo: &Repo) -> Result<Self> {
        Self::with_settled_under(repo, &[], &["refs/heads/".into()])
    }

    /// `settled_prefixes` are the prefixes under which a protected branch is settled.
    fn with_settled_under(repo: &Repo, remotes: &[String], settled_prefixes: &[String]) -> Result<Self> {
        let (name, tip) = match fetched_default_branch(repo, remotes)? {
            Some((name, tip)) => (name, Some(tip)),
            None if remotes.is_empty() => {
                let name = first_branch(repo)?;
                let tip = repo.reference(&format!("refs/heads/{name}"))?;
                (name, tip)
            }
            None => (usual_branch(repo, "refs/heads/")?.map_or("main".into(), |(name, _)| name), None),
        };
        let (settings, fault) = match settings_at(repo, tip) {
            Ok(settings) => (settings, None),
            Err(fault) => (Settings::default(), Some(fault)),
        };
        let names_something =
            |glob: &&str| !glob.trim_start_matches("refs/heads").chars().all(|c| "*/".contains(c));
        let ungated = settings.ungated.patterns().iter().map(String::as_str);
        let freed = Globs::built_in(&ungated.filter(names_something).collect::<Vec<_>>());
        let mut trunk = Self { name, tip, settled: Vec::from_iter(tip), settings, fault, freed };
        for prefix in settled_prefixes {
            for full_name in repo.ref_names(prefix)? {
                if trunk.protects(&full_name[prefix.len()..])
                    && let Some(tip) = repo.reference(&full_name)?
                    && !trunk.settled.contains(&tip)
                {
                    trunk.settled.push(tip);
                }
            }
        }
        Ok(trunk)
    }

    /// Trunk as it was at an earlier commit. The settings stay today's, since they say what may be sent.
    #[must_use]
    pub fn as_of(self, commit: ObjectId) -> Self {
        Self { tip: Some(commit), settled: vec![commit], ..self }
    }

    pub fn protects(&self, branch: &str) -> bool {
        let is_freed =
            || self.freed.matches_name(branch) || self.freed.matches_name(&format!("refs/heads/{branch}"));
        self.was_told_to_protect(branch) || (is_long_lived(branch) && !is_freed())
    }

    /// Whether it is a release branch that only its name protects, so that it may be deleted once it is merged.
    pub fn may_be_retired(&self, branch: &str) -> bool {
        self.fault.is_none() && is_versioned(branch) && !self.was_told_to_protect(branch)
    }

    fn was_told_to_protect(&self, branch: &str) -> bool {
        branch == self.name || self.settings.protected.matches_name(branch)
    }

    /// Whether a push to this remote ref is a landing. With broken settings, any branch may be protected.
    pub fn gates(&self, full_name: &str) -> bool {
        let ungated = &self.settings.ungated;
        match full_name.strip_prefix("refs/heads/") {
            Some(branch) if self.fault.is_some() || self.protects(branch) => true,
            Some(branch) => !(ungated.matches_name(branch) || ungated.matches_name(full_name)),
            None => !full_name.starts_with("refs/notes/") && !ungated.matches_name(full_name),
        }
    }

    /// The gated branches of one remote, or of all, as last fetched.
    pub fn published(&self, repo: &Repo, remote: Option<&str>) -> Result<Vec<Published>> {
        let mut branches = Vec::new();
        for name in repo.remotes().iter().filter(|name| remote.is_none_or(|remote| remote == *name)) {
            branches.extend(Published::on(repo, name)?);
        }
        branches.retain(|published| self.gates(&format!("refs/heads/{}", published.branch())));
        Ok(branches)
    }

    /// The name of a protected branch that has a fork point: trunk's, unless it is only on another.
    pub fn branch_of(&self, repo: &Repo, fork: ObjectId) -> Result<String> {
        if self.settled.len() > 1 && self.tip != Some(fork) {
            let mut others = self.published(repo, None)?;
            others.retain(|other| self.settled.contains(&other.tip) && self.protects(other.branch()));
            if let Some(other) = others.iter().find(|other| other.tip == fork) {
                return Ok(other.branch().into());
            }
            if !repo.is_reachable(fork, self.tip.as_slice())?
                && let Some((other, _)) = Published::nearest(repo, &others, fork, repo.empty_tree())?
            {
                return Ok(other.branch().into());
            }
        }
        Ok(self.name.clone())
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
        if let Some(fork) = nearest.iter().copied().max_by_key(|id| (on_trunk(id), *id)) {
            return Ok(fork);
        }
        if let Some(fault) = unfetched_trunk(repo, tip)? {
            return Err(fault);
        }
        if repo.is_shallow()? {
            return Err(Error::new("this shallow clone lacks the commit at which the work left trunk")
                .hint("Run `git fetch --unshallow`, and try again."));
        }
        Ok(repo.empty_tree())
    }
}

fn settings_at(repo: &Repo, tip: Option<ObjectId>) -> Result<Settings> {
    let Some(tip) = tip else { return Settings::load(None, Some(repo.common_dir())) };
    let in_force = |fault: Error| {
        fault.hint(
            "The committed copy is the one in force. Commit a correction; a person can let it land with \
             `gainsay accept --reason TEXT`.",
        )
    };
    let team = team_file(repo, tip).map_err(in_force)?;
    Settings::of_team(team.as_deref()).map_err(in_force)?;
    Settings::load(team.as_deref(), Some(repo.common_dir()))
}

/// The default branch of the first remote that has one.
fn fetched_default_branch(repo: &Repo, remotes: &[String]) -> Result<Option<(String, ObjectId)>> {
    for remote in remotes {
        let prefix = format!("refs/remotes/{remote}/");
        if let Some(full) = repo.symbolic(&format!("{prefix}HEAD"))?
            && let Some(name) = full.strip_prefix(&prefix)
            && let Some(tip) = repo.reference(&full)?
        {
            return Ok(Some((name.into(), tip)));
        }
        if let Some(found) = usual_branch(repo, &prefix)? {
            return Ok(Some(found));
        }
    }
    // A clone of one release branch takes its policy from there.
    let Some(first) = remotes.first() else { return Ok(None) };
    let long_lived = Published::on(repo, first)?.into_iter().find(|one| is_long_lived(one.branch()));
    Ok(long_lived.map(|one| (one.branch().into(), one.tip)))
}

/// The first branch under `prefix` that has one of the names that trunks usually have.
fn usual_branch(repo: &Repo, prefix: &str) -> Result<Option<(String, ObjectId)>> {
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
    // In a bare repository, HEAD names the default branch.
    if let Some(default) = current
        && repo.workdir().is_none()
        && repo.head()?.is_some()
    {
        return Ok(default);
    }
    if let Some((name, _)) = usual_branch(repo, "refs/heads/")? {
        return Ok(name);
    }
    // Every worktree must find the same one, so ask the first.
    let first = Repo::discover(repo.common_dir())?;
    let exists = |name: &String| repo.reference(&format!("refs/heads/{name}")).is_ok_and(|tip| tip.is_some());
    Ok(first.earlier_checkouts().into_iter().rfind(exists).or(first.branch()?).unwrap_or("main".into()))
}
