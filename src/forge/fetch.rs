//! Brings a pull request's commits here as bare objects. No ref and no `FETCH_HEAD` is written.
//!
//! A review must leave the repository as it found it. git fetches by ref first and then by id, since a
//! server need not allow the one and the other may have moved.

use std::time::Duration;

use super::PullRequest;
use super::remotes::remote_at;
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::process::{self, Job};

const DEADLINE: Duration = Duration::from_secs(600);
const FETCH: &str = "-c gc.auto=0 -c maintenance.auto=false fetch --quiet --no-write-fetch-head --no-tags \
                     --no-prune --no-recurse-submodules --refmap= --";

impl PullRequest {
    /// Its base and its head, each fetched only if this clone lacks it.
    pub fn commits(&self, repo: &Repo, number: u64) -> Result<(ObjectId, ObjectId)> {
        let project = self.url.to_lowercase().split('/').skip(3).take(2).collect::<Vec<_>>().join("/");
        let is_project =
            |url: &str| url.strip_suffix(&project).is_some_and(|rest| rest.ends_with(['/', ':']));
        let remote = remote_at(repo, is_project).or_else(|| repo.remotes().into_iter().next());
        let remote = remote.unwrap_or("origin".into());
        let obtain = |commit: ObjectId, refs: &[String]| {
            // A server need not give out a commit by its id, and a ref may have moved.
            let mut sources = refs.iter().cloned().chain([commit.to_string()]);
            while repo.commit_of(commit).is_none() {
                fetch(repo, &remote, &sources.next()?);
            }
            Some(commit)
        };
        let missing = |what: &str, source: &str| {
            Error::new(format!("cannot fetch the {what} of pull request {number} from {remote}")).hint(
                format!("Run `{}`, and try again.", shell_words::join(["git", "fetch", &remote, source])),
            )
        };
        let pull = format!("refs/pull/{number}/head");
        let head = obtain(self.head(), &[pull.clone(), format!("refs/heads/{}", self.branch)]);
        let head = head.ok_or_else(|| missing("head", &pull))?;
        let target = format!("refs/heads/{}", self.target);
        let base = self.base.or_else(|| tip_of(repo, &remote, &target));
        let base = base.and_then(|base| obtain(base, std::slice::from_ref(&target)));
        Ok((base.ok_or_else(|| missing("base", &target))?, head))
    }
}

fn fetch(repo: &Repo, remote: &str, source: &str) {
    // In a refspec, what follows a colon is a ref to write.
    if !source.contains(':') {
        ask_remote(repo, FETCH, remote, source);
    }
}

fn tip_of(repo: &Repo, remote: &str, full_name: &str) -> Option<ObjectId> {
    let listing = ask_remote(repo, "ls-remote --", remote, full_name)?;
    listing.lines().find_map(|line| line.strip_suffix(full_name)?.trim_end().parse().ok())
}

/// git's complaints are dropped: they can hold a URL with a token in it.
fn ask_remote(repo: &Repo, verb: &str, remote: &str, source: &str) -> Option<String> {
    let mut command = repo.git_command();
    command.args(verb.split_whitespace()).args([remote, source]);
    let finished = process::run(&mut command, &Job::within(DEADLINE)).ok()?;
    Some(crate::text::decode(&finished.stdout).into_owned())
}
