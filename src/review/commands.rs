//! The user's own commands: checks that run on the reviewed content, and sources of background.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::outcome::{Check, Kind};
use super::{Subject, Workspace};
use crate::error::{Context, Result};
use crate::mask::{Masked, mask_data};
use crate::process::{self, Finished, Job};
use crate::store::Store;
use crate::text;
use crate::ui::Ui;

const KEPT_OUTPUT_BYTES: usize = 2_000;

/// The checks of one tree, ready to run beside the panel.
pub struct Checks<'a> {
    /// As (name, command, record name).
    commands: Vec<(&'a str, &'a str, String)>,
    copy: Option<tempfile::TempDir>,
    checkout: &'a Path,
    store: &'a Store,
    timeout: Duration,
}

impl<'a> Checks<'a> {
    /// A pull request has none: its code is someone else's, and is never run.
    pub fn prepare(workspace: &'a Workspace, subject: &'a Subject) -> Result<Self> {
        let (store, timeout) = (&workspace.store, Duration::from_secs(subject.settings.timeout));
        let mut checks = Self { commands: Vec::new(), copy: None, checkout: &workspace.root, store, timeout };
        let Some(range) = subject.range.as_ref().filter(|_| subject.kind == Kind::Change) else {
            return Ok(checks);
        };
        for (name, command) in &subject.settings.checks {
            let key = text::digest([&store.salt()?, name, command, &range.tree().to_string()]);
            checks.commands.push((name, command, format!("answers/checks/{key}")));
        }
        if checks.commands.iter().any(|(.., record)| checks.passed_before(record).is_none()) {
            let copy = process::scratch_dir().context("cannot make a temporary folder")?;
            workspace.repo()?.check_out(range.tree(), copy.path())?;
            checks.copy = Some(copy);
        }
        Ok(checks)
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// One after another, since they share a folder. A failure is tried again next time; a pass is not.
    pub fn run(&self, ui: &Ui) -> Result<Vec<Check>> {
        let run = |(name, line, record): &(&str, &str, String)| {
            let Some(copy) = self.copy.as_ref().filter(|_| self.passed_before(record).is_none()) else {
                return Ok(self.passed_before(record));
            };
            let started = Instant::now();
            let mut command = shell(line, copy.path());
            // The whole output is masked before it is cut, so that no secret is left in halves.
            let finished =
                process::run(command.env("GAINSAY_CHECKOUT", self.checkout), &Job::within(self.timeout)).ok();
            let exit = finished.as_ref().and_then(Finished::code);
            let output = finished.filter(|_| exit != Some(0)).map(|done| [done.stdout, done.stderr].concat());
            let output = Masked::text(&text::decode(&output.unwrap_or_default()));
            let tail =
                output.as_str().ceil_char_boundary(output.as_str().len().saturating_sub(KEPT_OUTPUT_BYTES));
            let (name, command, output) = ((*name).into(), (*line).into(), output.as_str()[tail..].into());
            let check =
                mask_data(&Check { name, command, exit, seconds: started.elapsed().as_secs_f64(), output });
            let result = if check.passed() { "passed" } else { "failed" };
            ui.note(format_args!("  check {}: {result} in {:.1} s", check.name, check.seconds));
            if check.passed() {
                self.store.write(record, &check)?;
            }
            Ok(Some(check))
        };
        self.commands.iter().filter_map(|command| run(command).transpose()).collect()
    }

    fn passed_before(&self, record: &str) -> Option<Check> {
        self.store.read(record).ok()?
    }
}

/// Each context command's name and masked output. It gets the changed paths on stdin.
pub fn background(
    workspace: &Workspace,
    subject: &Subject,
    notes: &mut Vec<String>,
) -> Vec<(String, String)> {
    let paths: String = subject.files.iter().map(|file| format!("{}\n", file.path)).collect();
    let job = Job { stdin: paths.as_bytes(), ..Job::within(Duration::from_secs(subject.settings.timeout)) };
    let commands = subject.settings.context.iter().filter(|_| !subject.is_prose());
    let outputs = commands.filter_map(|(name, line)| {
        let finished = process::run(&mut shell(line, &workspace.root), &job).ok().filter(Finished::succeeded);
        notes.extend(
            finished
                .is_none()
                .then(|| format!("The context command `{name}` failed, so reviewers went without it.")),
        );
        Some((name.clone(), Masked::text(&text::decode(&finished?.stdout)).as_str().into()))
    });
    outputs.collect()
}

fn shell(line: &str, dir: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(dir);
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"] {
        command.env_remove(variable);
    }
    command
}
