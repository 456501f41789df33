//! Starts a reviewer's program in a private folder, with an allow-listed environment.
//!
//! It never starts in the checkout, and inherits no variable that it was not given, so it can find
//! neither the user's files nor their other keys. An adapter adds its arguments and files to a
//! [`Launch`], and `programs` runs it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use tempfile::TempDir;

use super::Failure;
use super::attempt::{Attempt, MAX_OUTPUT};
use super::environment::{CONNECTION, basic_environment, inherited};
use super::lease::Lease;
use crate::process::{self, Ending, Finished, Job};
use crate::{platform, text};

/// Above any answer of our tools. Clients keep what passes their own, lower, limit from the model.
pub const MAX_TOOL_ANSWER: usize = 100_000;

/// A run being set up. Its folder is removed with it, along with all that the client left there.
pub struct Launch<'a> {
    pub command: Command,
    pub stdin: Cow<'a, str>,
    pub(super) scratch: TempDir,
}

impl<'a> Launch<'a> {
    /// `variables` are those that it inherits beside the basic ones.
    pub(super) fn new(program: &Path, attempt: &Attempt<'a>, variables: &str) -> Result<Self, Failure> {
        let command = Command::new(program);
        let scratch = process::scratch_dir()?;
        let mut launch = Self { command, stdin: attempt.prompt.into(), scratch };
        let work = launch.path("work");
        let temp = launch.path("tmp");
        fs::create_dir(&work)?;
        fs::create_dir(&temp)?;
        let folder = attempt.folder().unwrap_or(&work);
        let allowed = format!("{CONNECTION} {variables}");
        launch.command.current_dir(folder).env_clear().envs(basic_environment()).envs(inherited(&allowed));
        // Should TMPDIR lie inside a repository, git must not find that one.
        launch.command.env("TMPDIR", temp).env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap_or(folder));
        Ok(launch)
    }

    /// A place in the private folder. `work` is the empty folder in which a reviewer runs.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> io::Result<PathBuf> {
        let path = self.path(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&path, content).map(|()| path)
    }

    /// Links those of `names` that the user has in `folder` into the private folder `place`. A link, unlike
    /// a copy, lets the client renew a login.
    pub fn link(&self, folder: &Path, place: &str, names: &[&str]) -> io::Result<()> {
        let place = self.path(place);
        fs::create_dir_all(&place)?;
        for name in names.iter().filter(|name| folder.join(name).exists()) {
            platform::symlink(&folder.join(name), &place.join(name))?;
        }
        Ok(())
    }

    /// Adds a flag with its value, if there is one.
    pub fn option(&mut self, flag: &str, value: Option<&str>) {
        if let Some(value) = value {
            self.command.args([flag, value]);
        }
    }

    pub(super) fn run(
        &mut self,
        attempt: &Attempt,
        lease: &Lease,
        is_stuck: fn(&str) -> Option<Failure>,
    ) -> Result<Finished, Failure> {
        let job = Job { stdin: self.stdin.as_bytes(), timeout: attempt.timeout, max_output: MAX_OUTPUT };
        let mut stuck_on = None;
        let is_hopeless = |printed: &[u8]| {
            stuck_on = is_stuck(&text::decode(printed));
            stuck_on.is_some() || lease.is_lost()
        };
        let finished =
            process::run_until(&mut self.command, &job, is_hopeless).map_err(|_| Failure::Missing)?;
        match finished.ending {
            Ending::Exited(_) => Ok(finished),
            Ending::TimedOut if lease.is_lost() => Err(Failure::NoLease),
            Ending::TimedOut => Err(stuck_on.unwrap_or(Failure::Timeout)),
            Ending::Flooded => Err(Failure::Flooded),
        }
    }
}

/// Setting up a run writes only to its private folder.
impl From<io::Error> for Failure {
    fn from(_: io::Error) -> Self {
        Self::NoScratch
    }
}
