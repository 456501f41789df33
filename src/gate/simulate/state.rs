//! One way in which a line may have gone so far: the shell's state, and what has changed on disk.
//!
//! A condition that cannot be decided splits a state in two. When there are too many,
//! [`LineState::blur`] merges them, and whatever they disagree on becomes unknown. The disk is never
//! written: files that the line makes are kept here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::changes::Changes;
use super::truth::Truth;
use super::unknown::{UNKNOWN, derived_from, known};

#[derive(Clone, PartialEq, Default)]
pub struct LineState {
    pub shell: Shell,
    pub disk: DiskChanges,
    pub stdin: Rc<str>,
    /// What has been printed, where something reads it.
    pub stdout: Option<String>,
    /// Whether the last command succeeded.
    pub succeeded: Truth,
    pub jump: Option<Jump>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    /// Out of this many loops.
    Break(usize),
    Continue(usize),
    Return,
    Exit,
}

/// What a subshell's changes do not outlast. The directory is the variable `PWD`.
#[derive(Clone, PartialEq, Default)]
pub struct Shell {
    /// Each is an array; a plain one has one item, and one that is unset has none.
    pub variables: BTreeMap<String, Vec<String>>,
    pub exported: BTreeSet<String>,
    /// The values that the running function's `local` variables hide.
    pub shadowed: BTreeMap<String, Vec<String>>,
    /// `$0` and on.
    pub arguments: Vec<String>,
    /// Places in the walker's list of function bodies.
    pub functions: BTreeMap<String, usize>,
    pub aliases: BTreeMap<String, String>,
    /// How many loops of this function or shell the command is in.
    pub loops: usize,
    pub is_in_function: bool,
    pub pushed_dirs: Vec<String>,
    /// By signal. Any of them may run when the shell ends.
    pub traps: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Default)]
pub struct DiskChanges {
    /// The files that the line has written.
    pub files: BTreeMap<PathBuf, Rc<str>>,
    /// Whether something has run that may have changed any file.
    pub edited: bool,
    /// Whether `gainsay review` has run, so that there may be verdicts that are not there now.
    pub reviewed: bool,
    pub git: Changes,
}

impl DiskChanges {
    /// Whether what is on disk now is still what the next command would find.
    pub fn is_untouched(&self) -> bool {
        !self.edited && self.files.is_empty() && self.git == Changes::default()
    }
}

impl LineState {
    pub fn starting_in(dir: &Path) -> Self {
        let mut state = Self::default();
        state.export("PWD", &dir.to_string_lossy());
        state.shell.arguments = vec!["sh".into()];
        state
    }

    /// A variable that the line has not set is taken from the hook's environment, which is the agent's.
    pub fn items(&self, name: &str) -> Option<Vec<String>> {
        self.shell.variables.get(name).cloned().or_else(|| Some(vec![std::env::var(name).ok()?]))
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.items(name)?.into_iter().next()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.shell.variables.insert(name.into(), vec![value.into()]);
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.set(name, value);
        self.shell.exported.insert(name.into());
    }

    pub fn dir(&self) -> String {
        self.variable("PWD").unwrap_or(UNKNOWN.into())
    }

    /// A path as the shell would follow it from here; nothing if any of it is unknown.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let joined = Path::new(&self.dir()).join(name);
        if known(joined.to_str()?).is_none() || name.contains(['*', '?']) {
            return None;
        }
        let mut path = PathBuf::new();
        for part in joined.components() {
            if part == Component::ParentDir {
                path.pop();
            } else {
                path.push(part);
            }
        }
        Some(path)
    }

    /// As a program changes directory: `..` leads up from where a link points.
    pub fn enter(&mut self, dir: &str) {
        let real = self.path(dir).map(|path| Path::new(&self.dir()).join(dir).canonicalize().unwrap_or(path));
        self.set("PWD", real.as_deref().and_then(Path::to_str).unwrap_or(UNKNOWN));
    }

    /// A file's text, if this line wrote it. Other files are not read.
    pub fn written(&self, name: &str) -> Option<Rc<str>> {
        match name {
            "-" | "/dev/stdin" => Some(self.stdin.clone()),
            "/dev/null" => Some("".into()),
            _ => self.disk.files.get(&self.path(name).unwrap_or(name.into())).cloned(),
        }
    }

    pub fn write(&mut self, name: &str, text: &str) {
        if is_device(name) {
            return;
        }
        let path = self.path(name);
        self.disk.edited |= path.is_none();
        self.disk.files.insert(path.unwrap_or(name.into()), text.into());
    }

    pub fn append(&mut self, name: &str, text: &str) {
        let before = self.written(name).unwrap_or(format!("{UNKNOWN}\n").into());
        self.write(name, &format!("{before}{text}"));
    }

    pub fn print(&mut self, text: &str) {
        if let Some(stdout) = &mut self.stdout {
            stdout.push_str(text);
        }
    }

    /// One state that claims only what both have in common.
    pub fn blur(mut self, other: Self) -> Self {
        let names: BTreeSet<_> =
            self.shell.variables.keys().chain(other.shell.variables.keys()).cloned().collect();
        for name in names {
            let ours = self.shell.variables.get(&name);
            let theirs = other.shell.variables.get(&name);
            if ours != theirs {
                self.set(&name, derived_from(ours.into_iter().chain(theirs).flatten()));
            }
        }
        if self.shell.arguments != other.shell.arguments {
            let marker = derived_from(self.shell.arguments.iter().chain(&other.shell.arguments));
            self.shell.arguments = vec![marker.into(); 10];
        }
        if self.stdin != other.stdin {
            self.stdin = derived_from([self.stdin, other.stdin]).into();
        }
        if self.stdout != other.stdout {
            self.stdout = Some(derived_from(self.stdout.iter().chain(&other.stdout)).into());
        }
        for (path, theirs) in other.disk.files {
            let ours = self.disk.files.entry(path).or_insert(theirs.clone());
            if *ours != theirs {
                *ours = derived_from([&*ours, &theirs]).into();
            }
        }
        self.shell.functions.extend(other.shell.functions);
        self.shell.aliases.extend(other.shell.aliases);
        self.shell.traps.extend(other.shell.traps.into_iter().filter(|(_, script)| !script.is_empty()));
        self.disk.edited |= other.disk.edited;
        self.disk.reviewed &= other.disk.reviewed;
        self.disk.git.lost |= self.disk.git != other.disk.git;
        self.succeeded = self.succeeded.in_common(other.succeeded);
        if self.jump != other.jump {
            self.jump = None;
        }
        self
    }
}

/// `/dev/shm` holds ordinary files, and `/dev/fd` the pipes of a process substitution.
fn is_device(name: &str) -> bool {
    name.strip_prefix("/dev/").is_some_and(|rest| !rest.starts_with("shm/") && !rest.starts_with("fd/"))
}
