//! A repository as a command would find it: what is on disk, under what the line has done so far.
//!
//! In `git switch main && git merge topic && git push`, the push must see a `main` that exists only in
//! the simulation. So every read of a ref or of the configuration goes through here, and takes the
//! line's own changes first. [`RepoView::land`] is where a landing is noted.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::changes::{Changes, Index, RefTip, WorktreeState};
use super::doubt::{Doubt, Halt, Walked};
use super::repos::{LandingStep, Repos, Route, overrides, start};
use super::state::LineState;
use super::unknown::{UNKNOWN, known};
use crate::error::Result;
use crate::gate::landing::{Destination, Landing};
use crate::gate::project::Project;
use crate::git::{ObjectId, Repo};

pub struct RepoView<'a> {
    pub project: Rc<Project>,
    pub repos: &'a Repos<'a>,
    pub state: &'a mut LineState,
    /// The keys of this repository and this worktree in [`Changes`].
    common: PathBuf,
    pub worktree: PathBuf,
    pub checkout: WorktreeState,
    /// Whether a landing of this command has been put in doubt, so that the doubt must not be dropped.
    has_doubted: Cell<bool>,
}

impl<'a> RepoView<'a> {
    pub fn at(repos: &'a Repos<'a>, state: &'a mut LineState) -> Walked<Self> {
        if !repos.may_read {
            return Err(Halt::MayLand);
        }
        let dir = start(state).ok_or(Doubt::Directory)?;
        let (project, made) = match state.disk.git.made_around(&dir) {
            Some((made, Some(from))) => (repos.project(from)?, Some(made.clone())),
            None if dir.exists() => (repos.project(&dir)?, None),
            _ => return Err(Doubt::Directory.into()),
        };
        let real = |dir: &Path| dir.canonicalize().unwrap_or(dir.into());
        let common = real(project.repo.common_dir());
        let worktree = made.unwrap_or_else(|| real(project.repo.git_dir()));
        let mut checkout = match state.disk.git.checkouts.get(&worktree) {
            Some(checkout) => checkout.clone(),
            None => {
                let head = project.repo.symbolic("HEAD")?.unwrap_or("HEAD".into());
                WorktreeState { head, earlier: None, index: Index::default() }
            }
        };
        if state.disk.git.lost {
            checkout.head = UNKNOWN.into();
        }
        Ok(Self { project, repos, state, common, worktree, checkout, has_doubted: Cell::new(false) })
    }

    pub fn repo(&self) -> &Repo {
        &self.project.repo
    }

    pub fn changes(&mut self) -> &mut Changes {
        &mut self.state.disk.git
    }

    /// Keeps this worktree's state for the commands that follow.
    pub fn save(&mut self) {
        self.state.disk.git.checkouts.insert(self.worktree.clone(), self.checkout.clone());
    }

    pub fn branch(&self) -> Option<&str> {
        self.checkout.head.strip_prefix("refs/heads/")
    }

    pub fn has_switched(&self) -> bool {
        self.checkout.earlier.is_some()
    }

    pub fn pushed_to(&self, branch: &str) -> Option<RefTip> {
        let pushed = &self.state.disk.git.pushed;
        pushed.get(UNKNOWN).or(pushed.get(&format!("refs/heads/{branch}"))).copied()
    }

    pub fn config(&self, key: &str) -> Option<String> {
        overrides(self.state, key).pop().or_else(|| self.repo().config(key))
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.config(key).is_some_and(|value| !["false", "no", "off", "0"].contains(&&*value.to_lowercase()))
    }

    /// The remote and the full name there of the branch that `branch` follows.
    pub fn upstream(&self, branch: &str) -> Option<(String, String)> {
        self.config(&format!("branch.{branch}.remote")).zip(self.config(&format!("branch.{branch}.merge")))
    }

    pub fn set_upstream(&mut self, branch: &str, remote: &str, full_name: &str) {
        let keys = [("remote", remote), ("merge", full_name)];
        self.changes()
            .config
            .extend(keys.map(|(key, value)| (format!("branch.{branch}.{key}"), value.into())));
    }

    fn key(&self, full_name: &str) -> (PathBuf, String) {
        let owner = if full_name.starts_with("refs/") { &self.common } else { &self.worktree };
        (owner.clone(), full_name.into())
    }

    pub fn set(&mut self, full_name: &str, tip: RefTip) {
        let key = self.key(full_name);
        self.changes().lost |= known(full_name).is_none();
        self.changes().refs.insert(key, tip);
    }

    /// Where a ref is, leaving aside what a fetch may have brought.
    pub fn recorded(&self, full_name: &str) -> Result<RefTip> {
        Ok(match self.state.disk.git.refs.get(&self.key(full_name)) {
            _ if known(full_name).is_none() => RefTip::Unknown,
            _ if self.state.disk.git.lost && !full_name.starts_with("refs/remotes/") => RefTip::Unknown,
            Some(RefTip::At(id)) if !self.repo().has_object(*id) => RefTip::Unknown,
            Some(tip) => *tip,
            None if full_name.starts_with("refs/") => {
                self.repo().reference(full_name)?.map_or(RefTip::Missing, RefTip::At)
            }
            None => self.repo().resolve(full_name)?.map_or(RefTip::Missing, RefTip::At),
        })
    }

    pub fn tip(&self, full_name: &str) -> Result<RefTip> {
        match full_name.strip_prefix("refs/remotes/").and_then(|rest| rest.split_once('/')) {
            Some((remote, branch))
                if self.state.disk.git.fetched
                    && !self.state.disk.git.refs.contains_key(&self.key(full_name)) =>
            {
                self.remote_tip(remote, branch)
            }
            _ => self.recorded(full_name),
        }
    }

    pub fn head(&self) -> Result<RefTip> {
        self.tip(&self.checkout.head)
    }

    /// The full names under `prefix`.
    pub fn ref_names(&self, prefix: &str) -> Result<Vec<String>> {
        let changed = self
            .state
            .disk
            .git
            .refs
            .keys()
            .filter(|(dir, name)| *dir == self.common && name.starts_with(prefix));
        let mut names = self.repo().ref_names(prefix)?;
        names.extend(changed.map(|(_, name)| name.clone()));
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// The ref that a short name means. As in git, a tag comes before a branch.
    pub fn full_name(&self, name: &str) -> Result<Option<String>> {
        if matches!(name, "HEAD" | "@") {
            return Ok(Some(self.checkout.head.clone()));
        }
        if let Some(branch) = name.strip_suffix("@{u}").or(name.strip_suffix("@{upstream}")) {
            let branch =
                if matches!(branch, "" | "HEAD") { self.branch().unwrap_or(UNKNOWN) } else { branch };
            return Ok(self.upstream(branch).map(|(remote, full_name)| tracking(&remote, &full_name)));
        }
        if matches!(name, "-" | "@{-1}") {
            let on_disk = || Some(format!("refs/heads/{}", self.repo().earlier_checkouts().first()?));
            return Ok(self.checkout.earlier.clone().or_else(on_disk));
        }
        let is_full = name.starts_with("refs/") || name.ends_with("_HEAD");
        let own = if is_full { Some(name.into()) } else { None };
        let under =
            ["refs", "refs/tags", "refs/heads", "refs/remotes"].map(|folder| format!("{folder}/{name}"));
        for full_name in own.into_iter().chain(under) {
            let may_come =
                self.state.disk.git.fetched && full_name.starts_with("refs/remotes/") && name.contains('/');
            let exists = if self.state.disk.git.lost {
                self.repo().reference(&full_name)?.is_some() || name.ends_with("_HEAD")
            } else {
                self.recorded(&full_name)? != RefTip::Missing
            };
            if exists || may_come {
                return Ok(Some(full_name));
            }
        }
        Ok(None)
    }

    pub fn resolve(&self, revision: &str) -> Result<RefTip> {
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let is_reflog =
            name.contains("@{") && !name.starts_with("@{u") && !self.state.disk.git.refs.is_empty();
        let tip = match self.full_name(name)? {
            _ if known(revision).is_none() => RefTip::Unknown,

            Some(full_name) => self.tip(&full_name)?,
            None if is_reflog || self.state.disk.git.lost => RefTip::Unknown,
            None => match name.parse().ok().and_then(|id| self.repo().commit_of(id)) {
                Some(id) => RefTip::At(id),
                None => return Ok(self.repo().resolve(revision)?.map_or(RefTip::Missing, RefTip::At)),
            },
        };
        Ok(match tip {
            RefTip::At(id) if !steps.is_empty() => RefTip::or_unknown(self.repo().resolve_from(id, steps)?),
            tip => tip,
        })
    }

    /// The commit that `revision` would land. `tip` is what it resolves to.
    pub fn source(&self, revision: &str, tip: RefTip) -> Walked<ObjectId> {
        match tip {
            RefTip::At(id) => Ok(id),
            RefTip::Missing => {
                Err(self.repo().commit_named(revision).err().map_or(Doubt::Commit.into(), Halt::Fault))
            }
            RefTip::Unknown => Err(Doubt::Commit.into()),
        }
    }

    /// Whether bringing commits into this local ref is a landing.
    pub fn is_protected(&self, full_name: &str) -> Result<bool> {
        match full_name.strip_prefix("refs/heads/") {
            _ if known(full_name).is_none() => Ok(true),
            Some(branch) if self.recorded(full_name)? == RefTip::Missing => {
                Ok(self.project.trunk()?.protects(branch))
            }
            Some(branch) => self.project.protects(branch),
            None => Ok(false),
        }
    }

    /// Notes `tip` coming into a local ref, if that ref is protected.
    pub fn note_landing_in(&self, full_name: &str, named: &str, tip: RefTip) -> Walked<()> {
        if !self.is_protected(full_name)? {
            return Ok(());
        }
        let branch = known(full_name)
            .map_or("a branch that may be protected", |name| name.trim_start_matches("refs/heads/"));
        let onto = Destination::Named(branch.into());
        let old = self.recorded(full_name)?.id();
        let source = Some(self.source(named, tip)?);
        self.land(vec![Landing { source, named: named.into(), onto, old }], Route::Local)
    }

    pub fn land(&self, landings: Vec<Landing>, route: Route) -> Walked<()> {
        for landing in &landings {
            let Some(source) = landing.source else { continue };
            for (&pulled, from) in
                self.state.disk.git.pulled.iter().filter(|(id, _)| self.repo().has_object(**id))
            {
                let goes_back =
                    matches!(&landing.onto, Destination::Remote { full_name, .. } if full_name == from);
                if !goes_back && self.repo().is_ancestor(pulled, source)? {
                    self.has_doubted.set(true);
                    return Err(Doubt::Commit.into());
                }
            }
        }
        self.repos.note(LandingStep { project: self.project.clone(), landings, route });
        Ok(())
    }

    pub fn has_doubted(&self) -> bool {
        self.has_doubted.get()
    }

    /// Moves the checked-out branch, and its files with it.
    pub fn advance(&mut self, tip: RefTip) -> Walked<()> {
        self.set("ORIG_HEAD", self.head()?);
        self.checkout.index.rest_on(tip);
        self.set(&self.checkout.head.clone(), tip);
        self.save();
        Ok(())
    }

    /// Another program switches to a branch of its own choice.
    pub fn switch_to_unknown(&mut self) {
        self.checkout.earlier = Some(std::mem::replace(&mut self.checkout.head, UNKNOWN.into()));
        self.checkout.index.rest_on(RefTip::Unknown);
        self.save();
    }

    /// The configured remote that a name or URL means, or the default one.
    pub fn remote_named(&self, given: Option<&str>) -> String {
        let remotes = self.repo().remotes();
        let Some(given) = given else { return remotes.into_iter().next().unwrap_or("origin".into()) };
        if remotes.iter().any(|name| name == given) {
            return given.into();
        }
        let common = |repo: &Repo| repo.common_dir().canonicalize().ok();
        if given != "."
            && self
                .local_remote(given)
                .is_some_and(|there| there.git_dir().canonicalize().ok() == common(self.repo()))
        {
            return ".".into();
        }
        let has_url =
            |name: &String| self.config(&format!("remote.{name}.url")).is_some_and(|url| url == given);
        remotes.into_iter().find(has_url).unwrap_or(given.into())
    }

    /// A remote that is a folder on this machine can simply be read.
    pub fn local_remote(&self, remote: &str) -> Option<Repo> {
        let url = self.config(&format!("remote.{remote}.url")).unwrap_or(remote.into());
        let root = self.repo().workdir().unwrap_or(self.repo().git_dir());
        let dir = root.join(url.trim_start_matches("file://"));
        let is_repository = dir.join("HEAD").exists() || dir.join(".git").exists();
        if is_repository { Repo::discover(&dir).ok() } else { None }
    }

    /// What a fetch of a remote's branch would give. Whatever is new on a settled branch is settled
    /// too, so there the last fetch stands for it.
    pub fn remote_tip(&self, remote: &str, branch: &str) -> Result<RefTip> {
        let trunk = self.project.trunk()?;
        let short = branch.trim_start_matches("refs/heads/");
        if let RefTip::At(last) = self.recorded(&tracking(remote, short))?
            && (trunk.protects(short) || short == "HEAD")
            && self.repo().is_reachable(last, &trunk.settled)?
            && (["origin", "upstream"].contains(&remote)
                || self.repo().remotes().first().is_some_and(|first| first == remote))
        {
            return Ok(RefTip::At(last));
        }
        let local_remote = self.local_remote(remote);
        let there = local_remote.as_ref().map(|there| there.resolve(branch)).transpose()?.flatten();
        let is_ours = local_remote.is_some_and(|there| {
            there.common_dir().canonicalize().ok() == self.repo().common_dir().canonicalize().ok()
        });
        match (is_ours, self.pushed_to(short)) {
            (true, _) if branch != "HEAD" => self.resolve(branch),
            (_, Some(pushed)) => Ok(pushed),
            _ => Ok(RefTip::or_unknown(there.and_then(|id| self.repo().commit_of(id)))),
        }
    }
}

/// The local ref that mirrors a remote's branch.
pub fn tracking(remote: &str, full_name: &str) -> String {
    match remote {
        "." => full_name.into(),
        _ => format!("refs/remotes/{remote}/{}", full_name.trim_start_matches("refs/heads/")),
    }
}
