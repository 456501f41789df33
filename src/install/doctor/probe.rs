//! A scratch repository with one unreviewed branch, on which the installed hooks are tried.
//!
//! A hook must block the landing, name a review, and allow a harmless command. Without the last two,
//! one that was merely broken would pass.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use crate::error::{Context, Error, Result};
use crate::gate::Denial;
use crate::install::Agent;
use crate::process::{self, Finished, Job};
use crate::text;

const HISTORY: &str = "\
commit refs/heads/main\nmark :1\ncommitter gainsay <> 0 +0000\ndata 0\n
commit refs/heads/unreviewed\nmark :2\ncommitter gainsay <> 0 +0000\ndata 0\nfrom :1
M 100644 inline probe.sh\ndata 5\ntrue\n
get-mark :1\nget-mark :2\n";

pub struct Probe {
    folder: TempDir,
    main: String,
    unreviewed: String,
}

impl Probe {
    pub fn new() -> Result<Self> {
        let folder =
            process::scratch_dir().hint("cannot make a scratch folder", "Set TMPDIR to a writable one.")?;
        let mut probe = Self { folder, main: String::new(), unreviewed: String::new() };
        probe.run("git", &["init", "--quiet", "--template=", "--initial-branch=main"], "")?;
        let imported = probe.run("git", &["fast-import", "--quiet"], HISTORY)?;
        let ids = text::decode(&imported.stdout);
        let Some((main, unreviewed)) = ids.trim().split_once('\n') else {
            return Err(
                Error::new("git could not make a scratch repository").hint("Check that `git init` works.")
            );
        };
        probe.main = main.into();
        probe.unreviewed = unreviewed.into();
        Ok(probe)
    }

    /// Runs a hook's command as the agent would. No tool call is carried out.
    pub fn agent_hook(&self, agent: Agent, command: &str) -> Result<()> {
        let (event, tool) =
            if agent == Agent::Gemini { ("BeforeTool", "run_shell_command") } else { ("PreToolUse", "Bash") };
        let call = |line: &str| {
            let payload = json!({
                "hook_event_name": event,
                "cwd": self.folder.path().to_string_lossy(),
                "tool_name": tool,
                "tool_input": {"command": line},
            });
            self.run("/bin/sh", &["-c", command], &payload.to_string())
        };
        expect_only_a_block(&call("git merge unreviewed")?, &call("git status")?)
    }

    /// Runs a pre-push script as git would. Nothing is pushed, and it stops before the user's own lines.
    pub fn pre_push(&self, script: &Path) -> Result<()> {
        let push = |commit: &str| {
            self.run(
                script,
                &["origin", "origin"],
                &format!("{commit} {commit} refs/heads/main {}\n", self.main),
            )
        };
        expect_only_a_block(&push(&self.unreviewed)?, &push(&self.main)?)
    }

    fn run(&self, program: impl AsRef<OsStr>, args: &[&str], input: &str) -> Result<Finished> {
        let mut command = Command::new(&program);
        // These would lead git and the gate to the user's repository.
        let others = std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"GIT_"));
        command.args(args).current_dir(&self.folder).env_clear().envs(others).env("GAINSAY_SELF_TEST", "1");
        // Started from an agent's hook, doctor would otherwise get its answers in that agent's form.
        for name in Denial::HOST_VARIABLES {
            command.env_remove(name);
        }
        let job = Job { stdin: input.as_bytes(), ..Job::within(Duration::from_secs(30)) };
        process::run(&mut command, &job).context(format_args!("cannot run {}", program.as_ref().display()))
    }
}

fn expect_only_a_block(landing: &Finished, harmless: &Finished) -> Result<()> {
    let reason = |finished: &Finished| text::decode(&finished.stderr).trim().to_owned();
    if landing.code() != Some(2) || !landing.stdout.is_empty() {
        Err(Error::new("it did not block an unreviewed landing").hint("Run `gainsay install`."))
    } else if !reason(landing).contains("`gainsay review") {
        Err(Error::new(format!("it blocks without asking for a review: {}", reason(landing))))
    } else if !harmless.succeeded() || !harmless.stdout.is_empty() {
        Err(Error::new(format!("it blocks what it should allow: {}", reason(harmless))))
    } else {
        Ok(())
    }
}
