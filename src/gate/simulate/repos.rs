//! The repositories that a line visits, each opened once, and the landings that the walk has met in them.
//!
//! It is shared by all states of a walk, so it holds only what is true in each: what is on disk, who is
//! calling, and which repositories are the gate's business.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::doubt::{Doubt, Halt};
use super::forge_query::ForgeQuery;
use super::state::LineState;
use crate::error::Result;
use crate::gate::landing::Landing;
use crate::gate::project::{Project, Reach, seems_to_have_asked};
use crate::git::Repo;

const MAX_CONFIG_COUNT: usize = 200;

/// The agent whose call this is.
pub struct HookCaller {
    pub dir: PathBuf,
    /// The folder in which it was started, if its host says.
    pub home: Option<PathBuf>,
    pub runs_git_hooks: bool,
    pub reach: Reach,
    /// Whether a push from a repository reaches the gate's pre-push hook.
    pub has_pre_push: fn(&Repo) -> bool,
}

/// The landings of one command.
pub struct LandingStep {
    pub project: Rc<Project>,
    pub landings: Vec<Landing>,
    pub route: Route,
}

#[derive(PartialEq)]
pub enum Route {
    Local,
    Push {
        remote: String,
        pre_push: PrePush,
    },
    /// With the way to learn the request's base, if what that holds does not land.
    Forge(Option<ForgeQuery>),
}

/// Whether git would run its pre-push hook for a push.
#[derive(Clone, Copy, PartialEq)]
pub enum PrePush {
    Runs,
    Skipped,
}

pub struct Repos<'a> {
    pub caller: &'a HookCaller,
    /// False on the first walk, which reads nothing of a repository but its aliases.
    pub may_read: bool,
    /// Whether the line may remove or replace pre-push before it pushes.
    pub may_touch_hooks: bool,
    projects: RefCell<HashMap<PathBuf, Rc<Project>>>,
    /// Folders in which no repository could be opened.
    unopened: RefCell<Vec<PathBuf>>,
    steps: RefCell<Vec<LandingStep>>,
}

impl<'a> Repos<'a> {
    pub fn unread(caller: &'a HookCaller) -> Self {
        Self {
            caller,
            may_read: false,
            may_touch_hooks: false,
            projects: RefCell::default(),
            unopened: RefCell::default(),
            steps: RefCell::default(),
        }
    }

    pub fn readable(caller: &'a HookCaller) -> Self {
        Self { may_read: true, ..Self::unread(caller) }
    }

    /// What is unknown without the repository may be known with it.
    pub fn doubt_once_read(&self, doubt: Doubt) -> Halt {
        if self.may_read { doubt.into() } else { Halt::MayLand }
    }

    /// Many paths through a line meet the same landing.
    pub fn note(&self, step: LandingStep) {
        let mut steps = self.steps.borrow_mut();
        let is_same = |other: &LandingStep| {
            Rc::ptr_eq(&other.project, &step.project)
                && other.landings == step.landings
                && other.route == step.route
        };
        if !steps.iter().any(is_same) {
            steps.push(step);
        }
    }

    pub fn into_steps(self) -> Vec<LandingStep> {
        self.steps.into_inner()
    }

    pub fn project(&self, dir: &Path) -> Result<Rc<Project>> {
        if let Some(project) = self.projects.borrow().get(dir) {
            return Ok(project.clone());
        }
        let repo = Repo::discover(dir).inspect_err(|_| self.unopened.borrow_mut().push(dir.into()))?;
        let mut projects = self.projects.borrow_mut();
        // One for each worktree, because commits that the line makes live in its memory.
        let same = projects.values().find(|other| other.repo.git_dir() == repo.git_dir()).cloned();
        let project = same.unwrap_or_else(|| Rc::new(Project::new(repo)));
        projects.insert(dir.into(), project.clone());
        Ok(project)
    }

    /// Whether the gate has no business with a command in `project`, whose operands are `words`.
    /// An agent that is in no repository has none that is another's.
    pub fn is_foreign(&self, project: &Project, words: &[&str]) -> Result<bool> {
        if self.caller.reach == Reach::WhereAsked {
            return Ok(!project.has_asked()?);
        }
        let home = self.caller.home.as_ref().unwrap_or(&self.caller.dir);
        if project.repo.workdir() == Some(home) {
            return Ok(false);
        }
        let Some(own) = self.own() else { return Ok(false) };
        let root = project.repo.workdir().unwrap_or(project.repo.git_dir());
        Ok(!(own.repo.common_dir() == project.repo.common_dir()
            || words.iter().any(|word| own.is_at(word, root))
            || project.has_asked()?
            || project.is_same_project_as(&own)?))
    }

    /// Whether a doubt or a fault on this line is the gate's business.
    pub fn is_concerned(&self) -> bool {
        if self.caller.reach == Reach::Project {
            return true;
        }
        // Opening them adds them to those that the line has visited.
        for dir in self.caller.home.iter().chain([&self.caller.dir]) {
            drop(self.project(dir));
        }
        self.projects.borrow().values().any(|project| project.has_asked().unwrap_or(true))
            || self.unopened.borrow().iter().any(|dir| seems_to_have_asked(dir))
    }

    /// Whether `OWNER/NAME` on a forge may be the project that a command runs in, or the agent's own.
    pub fn may_be_gated(&self, project: &Project, name: &str) -> bool {
        project.may_be_called(name) || self.own().is_some_and(|own| own.may_be_called(name))
    }

    pub fn will_reach_pre_push(&self, project: &Project) -> bool {
        !self.may_touch_hooks && (self.caller.has_pre_push)(&project.repo)
    }

    pub fn root(&self, state: &LineState) -> Option<String> {
        Some(self.project(&state.path(".")?).ok()?.repo.workdir()?.to_str()?.into())
    }

    pub fn config(&self, state: &LineState, key: &str) -> Option<String> {
        overrides(state, key).pop().or_else(|| match self.nearest(state) {
            Some(project) => project.repo.config(key),
            None => Repo::user_config(key),
        })
    }

    fn own(&self) -> Option<Rc<Project>> {
        self.caller.home.iter().chain([&self.caller.dir]).find_map(|dir| self.project(dir).ok())
    }

    /// The repository in which git would start, or else the agent's.
    fn nearest(&self, state: &LineState) -> Option<Rc<Project>> {
        start(state).and_then(|dir| self.project(&dir).ok()).or_else(|| self.project(&self.caller.dir).ok())
    }
}

/// The folder in which git would look for its repository.
pub fn start(state: &LineState) -> Option<PathBuf> {
    let path = state.path(&state.variable("GIT_DIR").unwrap_or(".".into()))?;
    // A linked worktree's `.git` is a file.
    if path.is_file() { path.parent().map(Into::into) } else { Some(path) }
}

pub fn config_count(state: &LineState) -> usize {
    state.variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0).min(MAX_CONFIG_COUNT)
}

/// The values that the line gives a key of git's configuration, weakest first.
pub fn overrides(state: &LineState, key: &str) -> Vec<String> {
    let variable = |part, index| state.variable(&format!("GIT_CONFIG_{part}_{index}"));
    let passed =
        (0..config_count(state)).filter_map(|index| variable("KEY", index).zip(variable("VALUE", index)));
    let all = state.disk.git.config.iter().cloned().chain(passed);
    all.filter(|(given, _)| given.eq_ignore_ascii_case(key)).map(|(_, value)| value).collect()
}
