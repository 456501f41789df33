//! The one place that runs `gh`. What it prints may hold a token, so a failure is a fixed sentence.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::error::Error;
use crate::process::{self, Ending, Job};
use crate::text;

const DEADLINE: Duration = Duration::from_secs(60);
/// gh's exit code when it has no token.
const NEEDS_LOGIN: i32 = 4;

#[derive(Debug, Clone)]
pub struct Gh {
    /// gh finds the project from the remotes of the repository here.
    dir: PathBuf,
    deadline: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Failure {
    NotInstalled,
    LoggedOut,
    RateLimited,
    Forbidden,
    NotFound,
    NoProject,
    Unreachable,
    UnknownField,
    Unreadable,
    Other,
}

/// Words of gh's complaints, in lower case. The first that matches decides.
const SIGNS: [(&str, Failure); 14] = [
    ("unknown json field", Failure::UnknownField),
    ("git remotes", Failure::NoProject),
    ("not a git repository", Failure::NoProject),
    ("http 401", Failure::LoggedOut),
    ("bad credentials", Failure::LoggedOut),
    ("rate limit", Failure::RateLimited),
    ("http 403", Failure::Forbidden),
    ("not accessible", Failure::Forbidden),
    ("http 404", Failure::NotFound),
    ("could not resolve to", Failure::NotFound),
    ("no pull requests found", Failure::NotFound),
    ("error connecting", Failure::Unreachable),
    ("dial ", Failure::Unreachable),
    ("auth login", Failure::LoggedOut),
];

impl Gh {
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), deadline: DEADLINE }
    }

    /// Sets the time that each call may take.
    #[must_use]
    pub fn within(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    pub(super) fn view<T: DeserializeOwned>(
        &self,
        noun: &str,
        which: &[&str],
        fields: &str,
    ) -> Result<T, Failure> {
        let printed = self.run(&[&[noun, "view"], which, &["--json", fields]].concat(), &[])?;
        serde_json::from_slice(&printed).map_err(|_| Failure::Unreadable)
    }

    pub(super) fn run(&self, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>, Failure> {
        let mut command = Command::new("gh");
        command.args(args).current_dir(&self.dir);
        command.env("GH_PROMPT_DISABLED", "1").env("GH_NO_UPDATE_NOTIFIER", "1");
        // Either would put colours into the JSON.
        command.env_remove("GH_FORCE_TTY").env_remove("CLICOLOR_FORCE");
        let job = Job { stdin, ..Job::within(self.deadline) };
        let finished = process::run(&mut command, &job).map_err(|_| Failure::NotInstalled)?;
        match finished.code() {
            Some(0) => Ok(finished.stdout),
            Some(NEEDS_LOGIN) => Err(Failure::LoggedOut),
            _ if finished.ending == Ending::TimedOut => Err(Failure::Unreachable),
            _ => {
                let said = text::decode(&finished.stderr).to_lowercase();
                Err(SIGNS.iter().find(|(sign, _)| said.contains(sign)).map_or(Failure::Other, |sign| sign.1))
            }
        }
    }
}

impl Failure {
    pub fn reading(self, noun: &str, which: &[&str]) -> Error {
        let what = if noun == "pr" { "pull request" } else { noun };
        let which = shell_words::join(which);
        self.error(&format!("read {what} {which}"), &format!("gh {noun} view {which}"))
    }

    /// `probe` is a harmless command with which the user can see gh's own words.
    pub fn error(self, attempt: &str, probe: &str) -> Error {
        let see = format!("Run `{probe}` to see what gh says.");
        let (cause, hint) = match self {
            Self::NotInstalled => ("gh is not on PATH", "Install the GitHub CLI, and run `gh auth login`."),
            Self::LoggedOut => {
                ("gh is not logged in, or GitHub refused its token (401)", "Run `gh auth login`.")
            }
            Self::RateLimited => ("GitHub's rate limit is used up", "Wait, and try again."),
            Self::Forbidden => ("GitHub does not let this account or token do that", "Run `gh auth status`."),
            Self::NotFound => (
                "it was not found, or this account cannot see it",
                "Check the number, and the project with `gh repo set-default --view`.",
            ),
            Self::NoProject => (
                "gh finds no GitHub project here",
                "Run this in a clone of the project, after `gh auth login`, or set GH_REPO to OWNER/NAME.",
            ),
            Self::Unreachable => ("GitHub did not answer", "Check the network, and try again."),
            Self::UnknownField | Self::Unreadable => {
                ("gh's answer was not the JSON that was asked for", &*see)
            }
            Self::Other => ("gh failed", &*see),
        };
        Error::new(format!("cannot {attempt}: {cause}")).hint(hint)
    }
}
