//! Starts a reviewer's program in a private folder, with an allow-listed environment.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use tempfile::TempDir;

use super::call::{Request, Said};
use super::clients::Client;
use super::environment::{CONNECTION, basic_environment, inherited};
use super::failure::LastLine;
use super::lease::Lease;
use super::{Failure, Reviewer};
use crate::mask::{MASK, Masked};
use crate::process::{self, Ending, Finished, Job};
use crate::{platform, text};

/// Far above any answer, with room for clients that echo what their tools read.
pub const MAX_OUTPUT: usize = 16 << 20;

/// Above any answer of our tools. Clients keep what passes their own, lower, limit from the model.
pub const MAX_TOOL_ANSWER: usize = 100_000;

const SHORTEST_KEY: usize = 8;

/// A run being set up. Its folder is removed with it, along with all that the client left there.
pub struct Launch<'a> {
    pub command: Command,
    pub stdin: Cow<'a, str>,
    scratch: TempDir,
}

impl<'a> Launch<'a> {
    fn new(reviewer: &Reviewer, request: &Request<'a>, variables: &str) -> Result<Self, Failure> {
        let command = Command::new(reviewer.program().ok_or(Failure::Missing)?);
        let scratch = process::scratch_dir()?;
        let mut launch = Self { command, stdin: request.prompt.into(), scratch };
        let work = launch.path("work");
        let temp = launch.path("tmp");
        fs::create_dir(&work)?;
        fs::create_dir(&temp)?;
        let folder = request.folder().unwrap_or(&work);
        let allowed = format!("{CONNECTION} {variables} {}", reviewer.own.pass_env.join(" "));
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

    fn run(
        &mut self,
        request: &Request,
        lease: &Lease,
        is_stuck: fn(&str) -> Option<Failure>,
    ) -> Result<Finished, Failure> {
        let job = Job { stdin: self.stdin.as_bytes(), timeout: request.timeout, max_output: MAX_OUTPUT };
        let mut stuck_on = None;
        let hopeless = |printed: &[u8]| {
            stuck_on = is_stuck(&text::decode(printed));
            stuck_on.is_some() || lease.is_lost()
        };
        let finished = process::run_until(&mut self.command, &job, hopeless).map_err(|_| Failure::Missing)?;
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

pub fn client(
    reviewer: &Reviewer,
    client: &Client,
    request: &Request,
    lease: &Lease,
) -> Result<Said, Failure> {
    let mut launch = Launch::new(reviewer, request, client.variables)?;
    (client.prepare)(&mut launch, request)?;
    launch.option("--model", request.model);
    let finished = launch.run(request, lease, client.is_stuck)?;
    let mut said = (client.read)(&finished, launch.scratch.path());
    let is_unexplained = match &said.text {
        Ok(_) => !finished.succeeded(),
        Err(Failure::Silent) => true,
        Err(Failure::Unknown(line)) => line.as_str().is_empty(),
        Err(_) => false,
    };
    if is_unexplained {
        said.text = Err(fault(&finished, &[&finished.stderr], &[]));
    }
    Ok(said)
}

pub fn custom(
    reviewer: &Reviewer,
    arguments: &[String],
    request: &Request,
    lease: &Lease,
) -> Result<Said, Failure> {
    let mut launch = Launch::new(reviewer, request, "")?;
    launch.command.args(arguments).env("GAINSAY_PHASE", request.phase);
    launch.command.envs(request.effort.map(|effort| ("GAINSAY_EFFORT", effort)));
    let finished = launch.run(request, lease, |_| None)?;
    if !finished.succeeded() || finished.stdout.trim_ascii().is_empty() {
        return Err(fault(&finished, &[&finished.stderr, &finished.stdout], arguments));
    }
    Ok(Said::only(Ok(text::decode(&finished.stdout).into_owned())))
}

/// Why a program gave no answer, going by the last words on its streams. Only stderr is ever quoted, and
/// without the `arguments` of a custom command: they may hold a key in a form that no scan knows.
fn fault(finished: &Finished, streams: &[&[u8]], arguments: &[String]) -> Failure {
    let last_words =
        |stream: &&[u8]| Failure::described_by(&text::decode(&stream[stream.len().saturating_sub(8192)..]));
    if let Some(failure) = streams.iter().find_map(last_words) {
        return failure;
    }
    match finished.code() {
        Some(0) => Failure::Silent,
        Some(126 | 127) => Failure::Missing,
        _ => {
            let mut message = Masked::text(&text::decode(&finished.stderr)).as_str().to_owned();
            let values = arguments.iter().flat_map(|argument| argument.split([' ', '=', ':']));
            for value in values.filter(|value| value.len() >= SHORTEST_KEY && !value.starts_with('-')) {
                message = message.replace(value, MASK);
            }
            Failure::Unknown(LastLine::of(&message))
        }
    }
}
