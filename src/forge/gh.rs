//! The one place that runs `gh`. What it prints may hold a token, so a failure is a fixed sentence.
//!
//! Its complaints are only searched for known words, which choose a [`GhFailure`]. Where that says too
//! little, the hint gives a harmless command with which the user can see them.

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
pub(super) enum GhFailure {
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
const SIGNS: [(&str, GhFailure); 14] = [
    ("unknown json field", GhFailure::UnknownField),
    ("git remotes", GhFailure::NoProject),
    ("not a git repository", GhFailure::NoProject),
    ("http 401", GhFailure::LoggedOut),
    ("bad credentials", GhFailure::LoggedOut),
    ("rate limit", GhFailure::RateLimited),
    ("http 403", GhFailure::Forbidden),
    ("not accessible", GhFailure::Forbidden),
    ("http 404", GhFailure::NotFound),
    ("could not resolve to", GhFailure::NotFound),
    ("no pull requests found", GhFailure::NotFound),
    ("error connecting", GhFailure::Unreachable),
    ("dial ", GhFailure::Unreachable),
    ("auth login", GhFailure::LoggedOut),
];

/// What a `gh` command is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noun {
    PullRequest,
    Issue,
}

impl Noun {
    fn command(self) -> &'static str {
        match self {
            Self::PullRequest => "pr",
            Self::Issue => "issue",
        }
    }
}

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
        noun: Noun,
        which: &[&str],
        fields: &str,
    ) -> Result<T, GhFailure> {
        let printed = self.run(&[&[noun.command(), "view"], which, &["--json", fields]].concat(), &[])?;
        serde_json::from_slice(&printed).map_err(|_| GhFailure::Unreadable)
    }

    pub(super) fn run(&self, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>, GhFailure> {
        let mut command = Command::new("gh");
        command.args(args).current_dir(&self.dir);
        command.env("GH_PROMPT_DISABLED", "1").env("GH_NO_UPDATE_NOTIFIER", "1");
        // Either would put colours into the JSON.
        command.env_remove("GH_FORCE_TTY").env_remove("CLICOLOR_FORCE");
        let job = Job { stdin, ..Job::within(self.deadline) };
        let finished = process::run(&mut command, &job).map_err(|_| GhFailure::NotInstalled)?;
        match finished.code() {
            Some(0) => Ok(finished.stdout),
            Some(NEEDS_LOGIN) => Err(GhFailure::LoggedOut),
            _ if finished.ending == Ending::TimedOut => Err(GhFailure::Unreachable),
            _ => {
                let said = text::decode(&finished.stderr).to_lowercase();
                Err(SIGNS
                    .iter()
                    .find(|(sign, _)| said.contains(sign))
                    .map_or(GhFailure::Other, |sign| sign.1))
            }
        }
    }
}

impl GhFailure {
    pub fn reading(self, noun: Noun, which: &[&str]) -> Error {
        let what = match noun {
            Noun::PullRequest => "pull request",
            Noun::Issue => "issue",
        };
        let which = shell_words::join(which);
        self.error(&format!("read {what} {which}"), &format!("gh {} view {which}", noun.command()))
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
