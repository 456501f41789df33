//! Talks to a remote about its notes. It asks the user nothing, and moves no local ref.
//!
//! The remote's notes are fetched as bare objects, and `sync` decides what becomes of the local ref.
//! Whatever git says is cleared of URLs before it is shown, since one may hold a password.

use std::time::Duration;

use crate::error::{Context, Error, Result};
use crate::git::{NOTES_REF, Notes, ObjectId, Repo};
use crate::process::{self, Finished, Job};
use crate::text;

/// A ref that never exists. To delete it changes nothing, but runs the server's pre-receive hook.
pub const PROBE_REF: &str = "refs/gainsay/probe";
/// What our hook answers to that.
pub const ENFORCED: &str = "this server takes only commits that have a verdict";

const DEADLINE: Duration = Duration::from_secs(600);
/// A pull request from a fork is on no branch here.
const LISTED: [&str; 5] =
    [NOTES_REF, "refs/heads/*", "refs/tags/*", "refs/pull/*/head", "refs/merge-requests/*/head"];
const FETCH: &str = "-c gc.auto=0 -c maintenance.auto=false fetch --quiet --no-write-fetch-head --no-tags \
                     --no-prune --no-filter --no-recurse-submodules --refmap=";
/// A pre-push hook is for code, and may run a whole test suite.
const PUSH: &str = "push --quiet --no-verify --no-follow-tags --recurse-submodules=no";

pub struct Remote<'a> {
    repo: &'a Repo,
    /// A remote's name, or a URL.
    name: String,
    /// For each run of git.
    deadline: Duration,
}

/// What a remote has at one moment.
pub struct RemoteContents<'a> {
    pub notes: Notes<'a>,
    /// Commits that are on it, among them each of its tips that this clone has.
    pub tips: Vec<ObjectId>,
}

impl<'a> Remote<'a> {
    /// By default `origin`, then `upstream`, then any other.
    pub fn named(repo: &'a Repo, name: Option<&str>) -> Result<Self> {
        let name = name.map(Into::into).or_else(|| repo.remotes().into_iter().next()).ok_or_else(|| {
            Error::new("this repository has no remote to share verdicts through")
                .hint("Add one with `git remote add origin URL`.")
        })?;
        Ok(Self { repo, name, deadline: DEADLINE })
    }

    #[must_use]
    pub fn within(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// A URL may hold a password.
    pub fn label(&self) -> &str {
        if self.name.contains([':', '@']) { "the remote" } else { &self.name }
    }

    /// Lists its refs, and brings its notes here as bare objects.
    pub fn fetch(&self) -> Result<RemoteContents<'a>> {
        const CHECK: &str =
            "Check the name with `git remote -v`, and that `git fetch` works without asking anything.";
        let listed = self.git("ls-remote", &LISTED)?;
        let listed = self.checked(listed, "read").map_err(|error| error.hint(CHECK))?;
        let mut tip = None;
        let mut tips = self.repo.tips(&format!("refs/remotes/{}/", self.name)).unwrap_or_default();
        for (id, name) in listed.lines().filter_map(|line| line.split_once('\t')) {
            match id.parse() {
                Ok(id) if name == NOTES_REF => tip = Some(id),
                Ok(id) => tips.extend(self.repo.commit_of(id)),
                Err(_) => {}
            }
        }
        tips.sort();
        tips.dedup();
        // A fetch that was cut short may have left the commit without all that it reaches.
        if tip.is_some() && tip != self.repo.notes()?.tip {
            self.checked(self.git(FETCH, &[NOTES_REF])?, "fetch from").map_err(|error| error.hint(CHECK))?;
        }
        if tip.is_some_and(|tip| self.repo.commit_of(tip) != Some(tip)) {
            return Err(Error::new(format!(
                "{NOTES_REF} on {} was just rewound, or is no commit",
                self.label()
            ))
            .hint("Run `gainsay sync` again. If this stays, have an administrator delete that ref."));
        }
        Ok(RemoteContents { notes: self.repo.notes_at(tip), tips })
    }

    /// Never forced, so it fails if someone else came first.
    pub(super) fn push(&self, tip: ObjectId) -> Result<()> {
        self.checked(self.git(PUSH, &[&format!("{tip}:{NOTES_REF}")])?, "push notes to").map(drop).map_err(|error| {
            error.hint(format!("Get write access to {NOTES_REF} there, or run `gainsay sync REMOTE` with one that you can push to."))
        })
    }

    /// Whether it runs our pre-receive hook, and so needs a verdict before it takes the commit.
    pub fn enforces(&self) -> bool {
        let answer = self.git(PUSH, &[&format!(":{PROBE_REF}")]);
        answer.is_ok_and(|answer| text::decode(&answer.stderr).contains(ENFORCED))
    }

    fn git(&self, verb: &str, refs: &[&str]) -> Result<Finished> {
        let mut command = self.repo.git_command();
        command.args(verb.split_whitespace()).args(["--", &self.name]).args(refs);
        process::run(&mut command, &Job::within(self.deadline)).context("cannot run git")
    }

    fn checked(&self, finished: Finished, attempt: &str) -> Result<String> {
        if finished.succeeded() {
            return Ok(text::decode(&finished.stdout).into_owned());
        }
        let said = text::decode(&finished.stderr);
        let first = said
            .lines()
            .find(|line| !(line.trim().is_empty() || line.starts_with("To ") || line.contains("askpass")));
        // git may quote the URL.
        let words = first.unwrap_or("git gave no reason").split_whitespace();
        let words: Vec<_> = words.map(|word| if word.contains("://") { "URL" } else { word }).collect();
        Err(Error::new(format!("cannot {attempt} {}: {}", self.label(), words.join(" "))))
    }
}
