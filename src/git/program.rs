//! Runs the `git` program, for what gix lacks: merges, reflogs, reftables and the network.
//!
//! It goes through [`process::run`] like every other program, so that a git which hangs, or outlives an
//! interrupted review, is ended with its children.

use std::process::Command;
use std::time::Duration;

use super::Repo;
use crate::error::{Context, Error, Result};
use crate::process::{self, Ending, Finished, Job};

/// Long enough for a partial clone to fetch a large file.
const PATIENCE: Duration = Duration::from_mins(10);
const MAX_OUTPUT_BYTES: usize = 1 << 30;

impl Repo {
    /// A `git` command bound to this repository and worktree. It asks nobody for a password.
    pub fn git_command(&self) -> Command {
        let mut command = Command::new("git");
        command.arg("--no-replace-objects").arg("--git-dir").arg(self.gix.git_dir());
        if let Some(root) = self.workdir() {
            command.arg("--work-tree").arg(root).current_dir(root);
        }
        command.env_remove("GIT_INDEX_FILE").env("GIT_OPTIONAL_LOCKS", "0").env("GIT_GRAFT_FILE", "");
        process::without_prompts(&mut command);
        command
    }

    /// Runs git, and returns what it printed.
    pub fn git(&self, args: &[&str]) -> Result<Vec<u8>> {
        let finished = run(self.git_command().args(args))?;
        if finished.succeeded() { Ok(finished.stdout) } else { Err(failure(args[0], &finished)) }
    }

    /// What git printed, without the last line break; nothing if it failed.
    pub(super) fn git_line(&self, args: &[&str]) -> Option<String> {
        let printed = self.git(args).ok()?;
        Some(String::from_utf8_lossy(&printed).trim_end().into())
    }

    /// The first `length` bytes that git prints. It is stopped there.
    pub(super) fn git_opening(&self, args: &[&str], length: usize) -> Result<Vec<u8>> {
        let finished = run_up_to(self.git_command().args(args), length)?;
        if finished.succeeded() || finished.stdout.len() == length {
            Ok(finished.stdout)
        } else {
            Err(failure(args[0], &finished))
        }
    }
}

/// For a caller that reads the exit code itself.
pub(super) fn run(git: &mut Command) -> Result<Finished> {
    run_up_to(git, MAX_OUTPUT_BYTES)
}

fn run_up_to(git: &mut Command, max_output: usize) -> Result<Finished> {
    let job = Job { max_output, ..Job::within(PATIENCE) };
    process::run(git, &job).hint("cannot run git", "Install git, or put it on PATH.")
}

fn failure(verb: &str, finished: &Finished) -> Error {
    let said = String::from_utf8_lossy(&finished.stderr);
    let reason = match finished.ending {
        Ending::Exited(_) => said.lines().next().unwrap_or("it gave no reason"),
        Ending::TimedOut => "it took too long",
        Ending::Flooded => "it printed too much",
    };
    Error::new(format!("`git {verb}` failed: {reason}"))
}
