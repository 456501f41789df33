//! A repository as a command would find it: what is on disk, under what the line has done so far.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::staging::Index;
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::landing::advice::Doubt;
use crate::landing::gate::{Destination, Gate, Landing};
use crate::landing::unknown::{UNKNOWN, known};
use crate::landing::world::{Stop, Walked, World};

const MAX_CONFIG_COUNT: usize = 200;

/// The repositories that a line visits, each opened once.
pub struct Repos {
    /// The agent's directory.
    caller: PathBuf,
    /// While closed, nothing is read but aliases.
    is_open: bool,
    gates: RefCell<HashMap<PathBuf, Rc<Gate>>>,
}

/// What the line has done to repositories.
#[derive(Clone, PartialEq, Default)]
pub struct Changes {
    /// By the repository's common directory; `HEAD` and its kin, by the worktree's.
    refs: BTreeMap<(PathBuf, String), Tip>,
    pub(super) checkouts: BTreeMap<PathBuf, Checkout>,
    pub(super) config: Vec<(String, String)>,
    /// New folders: a worktree of the repository at the given place, or a new repository.
    pub(super) made: BTreeMap<PathBuf, Option<PathBuf>>,
    /// The commit last pushed to each remote branch.
    pub(super) pushed: BTreeMap<String, ObjectId>,
    /// Tips that a pull may have added to, each with the remote ref that has those additions anyway.
    pub(super) pulled: BTreeMap<ObjectId, String>,
    pub(super) fetched: bool,
    /// Whether git has run at all, other than to print something.
    pub(super) touched: bool,
    /// Whether a worktree may be gone, and its branch free.
    pub(super) pruned: bool,
    /// Whether an index or a tracked file has changed in a way that is not followed.
    pub(super) restaged: bool,
    /// Whether any ref may be anywhere.
    pub lost: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tip {
    At(ObjectId),
    Missing,
    Unknown,
}

#[derive(Clone, PartialEq)]
pub(super) struct Checkout {
    /// A branch's full name, or `HEAD` when detached. It may be unknown.
    pub head: String,
    /// What `-` means, once the line has switched.
    pub earlier: Option<String>,
    pub index: Index,
}

pub struct Site<'a> {
    pub(super) gate: Rc<Gate>,
    pub(super) world: &'a mut World,
    /// The keys of this repository and this worktree in [`Changes`].
    common: PathBuf,
    pub(super) worktree: PathBuf,
    pub(super) checkout: Checkout,
    refused: Cell<bool>,
}

impl Changes {
    pub fn has_made(&self, dir: &Path) -> bool {
        self.made.contains_key(dir)
    }

    pub(super) fn adds_remote(&self) -> bool {
        self.config.iter().any(|(key, _)| key.starts_with("remote.") && key.ends_with(".url"))
    }

    /// The innermost new folder around `dir`.
    fn made_around(&self, dir: &Path) -> Option<(&PathBuf, &Option<PathBuf>)> {
        self.made.iter().rfind(|(made, _)| dir.starts_with(made))
    }

    pub(super) fn is_scratch(&self, dir: &Path) -> bool {
        matches!(self.made_around(dir), Some((_, None)))
    }
}

impl Tip {
    pub fn id(self) -> Option<ObjectId> {
        if let Self::At(id) = self { Some(id) } else { None }
    }

    /// The result of a step that is followed only if it gives a commit.
    pub fn or_unknown(id: Option<ObjectId>) -> Self {
        id.map_or(Self::Unknown, Self::At)
    }
}

impl Repos {
    pub fn closed(caller: &Path) -> Self {
        Self { caller: caller.into(), is_open: false, gates: RefCell::default() }
    }

    pub fn open_from(caller: &Path) -> Self {
        Self { is_open: true, ..Self::closed(caller) }
    }

    /// What is unknown without the repository may be known with it.
    pub(super) fn unless_closed(&self, doubt: Doubt) -> Stop {
        if self.is_open { doubt.into() } else { Stop::MayLand }
    }

    fn gate(&self, dir: &Path) -> Result<Rc<Gate>> {
        if let Some(gate) = self.gates.borrow().get(dir) {
            return Ok(gate.clone());
        }
        let gate = Gate::new(Repo::discover(dir)?, Some(self.caller.clone()));
        // One for each worktree, because commits that the line makes live in its memory.
        let same =
            self.gates.borrow().values().find(|other| other.repo.git_dir() == gate.repo.git_dir()).cloned();
        Ok(self.gates.borrow_mut().entry(dir.into()).or_insert(same.unwrap_or(Rc::new(gate))).clone())
    }

    /// The repository in which git would start, or else the agent's own.
    fn nearest(&self, world: &World) -> Option<Rc<Gate>> {
        start(world).and_then(|dir| self.gate(&dir).ok()).or_else(|| self.gate(&self.caller).ok())
    }

    pub(super) fn root(&self, world: &World) -> Option<String> {
        Some(self.gate(&world.path(".")?).ok()?.repo.workdir()?.to_str()?.into())
    }

    pub(super) fn config(&self, world: &World, key: &str) -> Option<String> {
        overrides(world, key).pop().or_else(|| match self.nearest(world) {
            Some(gate) => gate.repo.config(key),
            None => Repo::user_config(key),
        })
    }
}

fn start(world: &World) -> Option<PathBuf> {
    let path = world.path(&world.variable("GIT_DIR").unwrap_or(".".into()))?;
    // A linked worktree's `.git` is a file.
    if path.is_file() { path.parent().map(Into::into) } else { Some(path) }
}

pub(super) fn config_count(world: &World) -> usize {
    world.variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0).min(MAX_CONFIG_COUNT)
}

/// The values that the line gives a key of git's configuration, weakest first.
pub(super) fn overrides(world: &World, key: &str) -> Vec<String> {
    let variable = |part, index| world.variable(&format!("GIT_CONFIG_{part}_{index}"));
    let passed =
        (0..config_count(world)).filter_map(|index| variable("KEY", index).zip(variable("VALUE", index)));
    let all = world.disk.git.config.iter().cloned().chain(passed);
    all.filter(|(given, _)| given.eq_ignore_ascii_case(key)).map(|(_, value)| value).collect()
}

impl<'a> Site<'a> {
    pub fn at(repos: &Repos, world: &'a mut World) -> Walked<Self> {
        if !repos.is_open {
            return Err(Stop::MayLand);
        }
        let dir = start(world).ok_or(Doubt::Directory)?;
        let (gate, made) = match world.disk.git.made_around(&dir) {
            Some((made, Some(from))) => (repos.gate(from)?, Some(made.clone())),
            None if dir.exists() => (repos.gate(&dir)?, None),
            _ => return Err(Doubt::Directory.into()),
        };
        let real = |dir: &Path| dir.canonicalize().unwrap_or(dir.into());
        let (common, worktree) =
            (real(gate.repo.common_dir()), made.unwrap_or_else(|| real(gate.repo.git_dir())));
        let mut checkout = match world.disk.git.checkouts.get(&worktree) {
            Some(checkout) => checkout.clone(),
            None => {
                let head = gate.repo.symbolic("HEAD")?.unwrap_or("HEAD".into());
                Checkout { head, earlier: None, index: Index::default() }
            }
        };
        if world.disk.git.lost {
            checkout.head = UNKNOWN.into();
        }
        Ok(Self { gate, world, common, worktree, checkout, refused: Cell::new(false) })
    }

    pub fn repo(&self) -> &Repo {
        &self.gate.repo
    }

    pub(super) fn changes(&mut self) -> &mut Changes {
        &mut self.world.disk.git
    }

    /// Keeps this worktree's state for the commands that follow.
    pub(super) fn save(&mut self) {
        self.world.disk.git.checkouts.insert(self.worktree.clone(), self.checkout.clone());
    }

    pub fn branch(&self) -> Option<&str> {
        self.checkout.head.strip_prefix("refs/heads/")
    }

    pub fn has_switched(&self) -> bool {
        self.checkout.earlier.is_some()
    }

    pub fn pushed_to(&self, branch: &str) -> Option<ObjectId> {
        self.world.disk.git.pushed.get(&format!("refs/heads/{branch}")).copied()
    }

    pub(super) fn config(&self, key: &str) -> Option<String> {
        overrides(self.world, key).pop().or_else(|| self.repo().config(key))
    }

    pub(super) fn is_set(&self, key: &str) -> bool {
        self.config(key).is_some_and(|value| !["false", "no", "off", "0"].contains(&&*value.to_lowercase()))
    }

    /// The remote and the full name there of the branch that `branch` follows.
    pub(super) fn upstream(&self, branch: &str) -> Option<(String, String)> {
        self.config(&format!("branch.{branch}.remote")).zip(self.config(&format!("branch.{branch}.merge")))
    }

    pub(super) fn set_upstream(&mut self, branch: &str, remote: &str, full_name: &str) {
        let keys = [("remote", remote), ("merge", full_name)];
        self.changes()
            .config
            .extend(keys.map(|(key, value)| (format!("branch.{branch}.{key}"), value.into())));
    }

    fn key(&self, full_name: &str) -> (PathBuf, String) {
        (if full_name.starts_with("refs/") { &self.common } else { &self.worktree }.clone(), full_name.into())
    }

    pub(super) fn set(&mut self, full_name: &str, tip: Tip) {
        let key = self.key(full_name);
        self.changes().lost |= known(full_name).is_none();
        self.changes().refs.insert(key, tip);
    }

    /// Where a ref is, leaving aside what a fetch may have brought.
    pub(super) fn recorded(&self, full_name: &str) -> Result<Tip> {
        Ok(match self.world.disk.git.refs.get(&self.key(full_name)) {
            _ if known(full_name).is_none() => Tip::Unknown,
            _ if self.world.disk.git.lost && !full_name.starts_with("refs/remotes/") => Tip::Unknown,
            Some(Tip::At(id)) if !self.repo().has_object(*id) => Tip::Unknown,
            Some(tip) => *tip,
            None if full_name.starts_with("refs/") => {
                self.repo().reference(full_name)?.map_or(Tip::Missing, Tip::At)
            }
            None => self.repo().resolve(full_name)?.map_or(Tip::Missing, Tip::At),
        })
    }

    pub(super) fn tip(&self, full_name: &str) -> Result<Tip> {
        match full_name.strip_prefix("refs/remotes/").and_then(|rest| rest.split_once('/')) {
            Some((remote, branch))
                if self.world.disk.git.fetched
                    && !self.world.disk.git.refs.contains_key(&self.key(full_name)) =>
            {
                self.remote_tip(remote, branch)
            }
            _ => self.recorded(full_name),
        }
    }

    pub(super) fn head(&self) -> Result<Tip> {
        self.tip(&self.checkout.head)
    }

    /// The full names under `prefix`.
    pub(super) fn ref_names(&self, prefix: &str) -> Result<Vec<String>> {
        let changed = self
            .world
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
    pub(super) fn full_name(&self, name: &str) -> Result<Option<String>> {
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
        let own = (name.starts_with("refs/") || name.ends_with("_HEAD")).then(|| name.into());
        let under =
            ["refs", "refs/tags", "refs/heads", "refs/remotes"].map(|folder| format!("{folder}/{name}"));
        for full_name in own.into_iter().chain(under) {
            let may_come =
                self.world.disk.git.fetched && full_name.starts_with("refs/remotes/") && name.contains('/');
            let exists = match self.world.disk.git.lost {
                true => self.repo().reference(&full_name)?.is_some() || name.ends_with("_HEAD"),
                false => self.recorded(&full_name)? != Tip::Missing,
            };
            if exists || may_come {
                return Ok(Some(full_name));
            }
        }
        Ok(None)
    }

    pub(super) fn resolve(&self, revision: &str) -> Result<Tip> {
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let is_reflog =
            name.contains("@{") && !name.starts_with("@{u") && !self.world.disk.git.refs.is_empty();
        let tip = match self.full_name(name)? {
            _ if known(revision).is_none() => Tip::Unknown,

            Some(full_name) => self.tip(&full_name)?,
            None if is_reflog || self.world.disk.git.lost => Tip::Unknown,
            None => match name.parse().ok().and_then(|id| self.repo().commit_of(id)) {
                Some(id) => Tip::At(id),
                None => return Ok(self.repo().resolve(revision)?.map_or(Tip::Missing, Tip::At)),
            },
        };
        Ok(match tip {
            Tip::At(id) if !steps.is_empty() => Tip::or_unknown(self.repo().resolve_from(id, steps)?),
            tip => tip,
        })
    }

    /// The commit that `revision` would land. `tip` is what it resolves to.
    pub(super) fn source(&self, revision: &str, tip: Tip) -> Walked<ObjectId> {
        match tip {
            Tip::At(id) => Ok(id),
            Tip::Missing => {
                Err(self.repo().commit_named(revision).err().map_or(Doubt::Commit.into(), Stop::Blocked))
            }
            Tip::Unknown => Err(Doubt::Commit.into()),
        }
    }

    /// Whether bringing commits into this local ref is a landing.
    pub(super) fn is_protected(&self, full_name: &str) -> Result<bool> {
        match full_name.strip_prefix("refs/heads/") {
            _ if known(full_name).is_none() => Ok(true),
            Some(branch) if self.recorded(full_name)? == Tip::Missing => {
                Ok(self.gate.trunk()?.protects(branch))
            }
            Some(branch) => self.gate.protects(branch),
            None => Ok(false),
        }
    }

    /// Judges `tip` coming into a local ref, if that ref is protected.
    pub(super) fn bring(&self, full_name: &str, named: &str, tip: Tip) -> Walked<()> {
        if !self.is_protected(full_name)? {
            return Ok(());
        }
        let branch = known(full_name)
            .map_or("a branch that may be protected", |name| name.trim_start_matches("refs/heads/"));
        let (onto, old) = (Destination::Named(branch.into()), self.recorded(full_name)?.id());
        self.land(&[Landing { source: Some(self.source(named, tip)?), named: named.into(), onto, old }])
    }

    pub fn land(&self, landings: &[Landing]) -> Walked<()> {
        self.refused.set(true);
        for (landing, source) in landings.iter().filter_map(|landing| Some((landing, landing.source?))) {
            for (&pulled, from) in
                self.world.disk.git.pulled.iter().filter(|(id, _)| self.repo().has_object(**id))
            {
                let goes_back =
                    matches!(&landing.onto, Destination::Remote { full_name, .. } if full_name == from);
                if !goes_back && self.repo().is_ancestor(pulled, source)? {
                    return Err(Doubt::Commit.into());
                }
            }
        }
        self.gate.judge_all(landings)?;
        self.refused.set(false);
        Ok(())
    }

    /// Whether the last error came from judging a landing.
    pub(super) fn has_refused(&self) -> bool {
        self.refused.get()
    }
}

/// The local ref that mirrors a remote's branch.
pub(super) fn tracking(remote: &str, full_name: &str) -> String {
    match remote {
        "." => full_name.into(),
        _ => format!("refs/remotes/{remote}/{}", full_name.trim_start_matches("refs/heads/")),
    }
}
