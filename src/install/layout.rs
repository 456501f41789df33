//! The folders of one clone, and what git knows about the files in them.
//!
//! A clone is its git folder and any number of worktrees, which can move, and whose files can be links.
//! So the ledger names a file by a [`Place`], and only a [`Layout`] turns that into a real path.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Context, Result};
use crate::git::Repo;
use crate::platform;

const GIT: &str = "git";
const MAIN: &str = "main";
/// As many links as the kernel follows.
const MAX_LINKS: usize = 40;

/// A file, named so that the name still holds after the clone or a worktree has moved.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// `git` for the common git folder, `main` for the main worktree, or `worktrees/ID`.
    pub root: String,
    pub path: String,
}

impl Place {
    pub fn in_git(path: impl Into<String>) -> Self {
        Self { root: GIT.into(), path: path.into() }
    }

    pub fn is_in_git(&self) -> bool {
        self.root == GIT
    }
}

pub struct Worktree {
    id: String,
    pub root: PathBuf,
    tracked: OnceCell<HashSet<PathBuf>>,
}

impl Worktree {
    pub fn place(&self, path: impl Into<String>) -> Place {
        Place { root: self.id.clone(), path: path.into() }
    }

    fn tracks(&self, path: &Path) -> Result<bool> {
        if self.tracked.get().is_none() {
            let listed = Repo::discover(&self.root)?.git(&["ls-files", "-z"])?;
            let names = listed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
            self.tracked.get_or_init(|| names.map(|name| platform::path_from_bytes(name).into()).collect());
        }
        Ok(self.tracked.get().is_some_and(|tracked| tracked.contains(path)))
    }
}

pub struct Layout {
    pub git: PathBuf,
    /// Those that are on disk.
    pub worktrees: Vec<Worktree>,
    here: Option<PathBuf>,
    resolved: RefCell<BTreeMap<Place, PathBuf>>,
}

impl Layout {
    pub fn of(repo: &Repo) -> Result<Self> {
        let git = repo.common_dir().canonicalize().context("cannot find the git folder")?;
        let here = repo.workdir().map(resolve);
        let linked = entries(&git.join("worktrees")).into_iter().filter_map(|id| {
            let admin = git.join("worktrees").join(&id);
            let link = std::fs::read(admin.join("gitdir")).ok()?;
            let link = admin.join(platform::path_from_bytes(link.trim_ascii_end())).canonicalize().ok()?;
            Some((format!("worktrees/{id}"), link.parent()?.to_owned()))
        });
        // After a move or a copy of the clone, one may be broken, or be the original's.
        let is_ours = |root: &Path| Repo::discover(root).is_ok_and(|repo| resolve(repo.common_dir()) == git);
        let mut roots: Vec<_> = linked.filter(|(_, root)| is_ours(root)).collect();
        let main = match here.as_ref().filter(|here| roots.iter().all(|(_, root)| root != *here)) {
            Some(here) => Some(here.clone()),
            None => Repo::discover(&git)?.workdir().map(resolve).filter(|root| root.join(".git").exists()),
        };
        roots.splice(..0, main.map(|root| (MAIN.into(), root)));
        let worktrees = roots.into_iter().map(|(id, root)| Worktree { id, root, tracked: OnceCell::new() });
        Ok(Self { git, worktrees: worktrees.collect(), here, resolved: RefCell::default() })
    }

    /// For the user's own settings: each of these folders, by its name, stands for a worktree that tracks nothing.
    pub fn of_folders(state: &Path, folders: impl Iterator<Item = (&'static str, PathBuf)>) -> Self {
        let worktree = |(id, root): (&str, PathBuf)| Worktree {
            id: id.into(),
            root: resolve(&root),
            tracked: HashSet::new().into(),
        };
        let worktrees = folders.map(worktree).collect();
        Self { git: state.into(), worktrees, here: None, resolved: RefCell::default() }
    }

    /// The worktree in which the command runs. A bare repository has none.
    pub fn here(&self) -> Option<&Worktree> {
        self.worktrees.iter().find(|worktree| Some(&worktree.root) == self.here.as_ref())
    }

    pub fn main(&self) -> Option<&Worktree> {
        self.worktree(MAIN)
    }

    fn worktree(&self, id: &str) -> Option<&Worktree> {
        self.worktrees.iter().find(|worktree| worktree.id == id)
    }

    /// The real file behind a place, through any links. Absent when its worktree is gone.
    pub fn file(&self, place: &Place) -> Option<PathBuf> {
        let root = if place.is_in_git() { &self.git } else { &self.worktree(&place.root)?.root };
        let mut resolved = self.resolved.borrow_mut();
        Some(resolved.entry(place.clone()).or_insert_with(|| resolve(&root.join(&place.path))).clone())
    }

    /// The worktree that holds a real file, and its path there.
    pub fn locate<'f>(&self, file: &'f Path) -> Option<(&Worktree, &'f Path)> {
        let holders = self.worktrees.iter().filter(|worktree| {
            // Worktrees can be inside the git folder, as well as the other way round.
            !file.starts_with(&self.git) || worktree.root.starts_with(&self.git)
        });
        holders
            .filter_map(|worktree| Some((worktree, file.strip_prefix(&worktree.root).ok()?)))
            .min_by_key(|(_, path)| path.as_os_str().len())
    }

    /// Whether git tracks a real file, or the submodule that it is in.
    pub fn is_tracked(&self, file: &Path) -> Result<bool> {
        self.locate(file).map_or(Ok(false), |(worktree, path)| tracks_part_of(worktree, path))
    }

    pub fn is_tracked_at(&self, place: &Place) -> Result<bool> {
        self.file(place).map_or(Ok(false), |file| self.is_tracked(&file))
    }

    /// Whether a committed link leads this place out of the worktrees. A repository must not be able
    /// to choose which of the user's files gets written.
    pub fn is_led_astray(&self, place: &Place) -> Result<bool> {
        match (self.worktree(&place.root), self.file(place)) {
            (Some(worktree), Some(file)) if self.locate(&file).is_none() => {
                tracks_part_of(worktree, Path::new(&place.path))
            }
            _ => Ok(false),
        }
    }

    /// A path for people to read: short where it is under the current worktree.
    pub fn show(&self, file: &Path) -> String {
        let short = self.here.as_ref().and_then(|here| file.strip_prefix(here).ok());
        crate::text::one_line(&short.unwrap_or(file).to_string_lossy()).into_owned()
    }
}

fn tracks_part_of(worktree: &Worktree, path: &Path) -> Result<bool> {
    for part in path.ancestors() {
        if worktree.tracks(part)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The names in a folder, sorted. None if it cannot be read.
pub fn entries(folder: &Path) -> Vec<String> {
    let found = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = found.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// As `canonicalize`, for a path whose end, or whose link's target, may not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    resolve_within(path, MAX_LINKS)
}

fn resolve_within(path: &Path, links: usize) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return path.into() };
        let parent = resolve_within(parent, links);
        match std::fs::read_link(parent.join(name)) {
            Ok(target) if links > 0 => resolve_within(&parent.join(target), links - 1),
            _ => parent.join(name),
        }
    })
}
