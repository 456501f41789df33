//! The user's own commands: checks that run on the reviewed content, and sources of background.
//!
//! Checks run in a copy of the reviewed tree, so they test what would land and cannot edit the
//! checkout. They run on a thread of their own while the models think. A pass is stored by tree and
//! command, and is not run again.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::context::Review;
use super::dependencies;
use super::outcome::{Check, Kind};
use crate::error::{Context, Result};
use crate::mask::Masked;
use crate::process::{self, Finished, Job};
use crate::store::Store;
use crate::text;
use crate::ui::Ui;

const KEPT_OUTPUT_BYTES: usize = 2_000;

/// The checks of one tree, which run beside the panel. A failure is tried again next time; a pass is not.
#[derive(Default)]
pub struct Checks {
    passed_before: Vec<Check>,
    running: Option<JoinHandle<Result<Vec<Check>>>>,
}

struct Runner {
    copy: tempfile::TempDir,
    variables: Vec<(&'static str, OsString)>,
    store: Store,
    timeout: Duration,
}

struct DueCheck {
    name: String,
    command: String,
    /// Where a pass is stored.
    record: String,
}

impl Checks {
    /// A pull request has none: its code is someone else's, and is never run.
    pub(super) fn start(review: &Review) -> Result<Self> {
        let Review { workspace, subject, policy, .. } = *review;
        let mut checks = Self::default();
        let (Some(range), Kind::Change) = (&subject.range, subject.kind) else { return Ok(checks) };
        let store = workspace.store.clone();
        let mut due = Vec::new();
        for (name, command) in &policy.settings.checks {
            let key = text::digest([&store.salt()?, name, command, &range.tree().to_string()]);
            let record = format!("answers/checks/{key}");
            match store.read(&record) {
                Ok(Some(check)) => checks.passed_before.push(check),
                Ok(None) | Err(_) => {
                    due.push(DueCheck { name: name.clone(), command: command.clone(), record })
                }
            }
        }
        if !due.is_empty() {
            let copy = process::scratch_dir().context("cannot make a temporary folder")?;
            workspace.repo()?.check_out(range.tree(), copy.path())?;
            let timeout = Duration::from_secs(policy.settings.timeout);
            let mut variables = dependencies::lend(workspace.repo()?, copy.path())?;
            variables.push(("GAINSAY_CHECKOUT", workspace.root.clone().into()));
            let runner = Runner { copy, variables, store, timeout };
            // One after another, since they share a folder.
            checks.running =
                Some(std::thread::spawn(move || due.into_iter().map(|due| runner.run(due)).collect()));
        }
        Ok(checks)
    }

    pub fn finish(mut self) -> Result<Vec<Check>> {
        let mut checks = std::mem::take(&mut self.passed_before);
        if let Some(running) = self.running.take() {
            checks.extend(running.join().expect("checks do not panic")?);
        }
        checks.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(checks)
    }
}

/// A review that ends in an error must leave no command running and no copy behind.
impl Drop for Checks {
    fn drop(&mut self) {
        if let Some(running) = self.running.take() {
            drop(running.join());
        }
    }
}

impl Runner {
    fn run(&self, DueCheck { name, command, record }: DueCheck) -> Result<Check> {
        let started = Instant::now();
        let mut shell = shell(&command, self.copy.path());
        let finished = process::run(shell.envs(self.variables.clone()), &Job::within(self.timeout)).ok();
        let exit = finished.as_ref().and_then(Finished::code);
        let output = match finished {
            Some(finished) if exit != Some(0) => end_of(&[finished.stdout, finished.stderr].concat()),
            _ => String::new(),
        };
        let check = Check { name, command, exit, seconds: started.elapsed().as_secs_f64(), output };
        let result = if check.passed() { "passed" } else { "failed" };
        Ui.note(format_args!("  check {}: {result} in {:.1} s", check.name, check.seconds));
        if check.passed() {
            self.store.write(&record, &check)?;
        }
        Ok(check)
    }
}

/// The whole output is masked before it is cut, so that no secret is left in halves.
fn end_of(output: &[u8]) -> String {
    let masked = Masked::text(&text::decode(output));
    let masked = masked.as_str();
    masked[masked.ceil_char_boundary(masked.len().saturating_sub(KEPT_OUTPUT_BYTES))..].into()
}

/// Each context command's name and masked output. It gets the changed paths on stdin.
pub(super) fn background(review: &Review, notes: &mut Vec<String>) -> Vec<(String, String)> {
    let Review { workspace, subject, policy, .. } = *review;
    if subject.is_prose() {
        return Vec::new();
    }
    let paths: String = subject.files.iter().map(|file| format!("{}\n", file.path)).collect();
    let job = Job { stdin: paths.as_bytes(), ..Job::within(Duration::from_secs(policy.settings.timeout)) };
    let mut outputs = Vec::new();
    for (name, line) in &policy.settings.context {
        match process::run(&mut shell(line, &workspace.root), &job) {
            Ok(finished) if finished.succeeded() => {
                outputs.push((name.clone(), Masked::text(&text::decode(&finished.stdout)).as_str().into()));
            }
            _ => notes.push(format!("The context command `{name}` failed, so reviewers went without it.")),
        }
    }
    outputs
}

fn shell(line: &str, dir: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(dir);
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"] {
        command.env_remove(variable);
    }
    command
}
