//! Asks a remote which of our commits it has. Nothing is fetched, and no one is prompted.
//!
//! A remote that cannot be asked gives `None`. The callers then assume that it has less, so that more
//! is scanned.

use std::time::Duration;

use super::{ObjectId, Repo};
use crate::process::{self, Job};

/// For each of two questions. Both must fit into the agent hook's deadline.
const PATIENCE: Duration = Duration::from_secs(7);
/// Each is an argument of one command.
const MOST_OFFERED: usize = 1000;

impl Repo {
    /// Commits of this clone that the remote at `url` has, with all their ancestors. `None` if it
    /// cannot be asked. Where it has moved on, `offered` and their ancestors are put to it.
    pub fn commits_at(&self, url: &str, offered: &[ObjectId]) -> Option<Vec<ObjectId>> {
        let listed = self.ask(&["ls-remote".into(), "--heads".into(), "--tags".into()], url)?;
        let mut held: Vec<_> = listed.iter().filter_map(|&id| self.commit_of(id)).collect();
        let offered: Vec<_> = offered.iter().filter(|&&id| self.is_stored(id)).take(MOST_OFFERED).collect();
        if !offered.is_empty() && listed.iter().any(|&id| !self.has_object(id)) {
            let mut args = vec!["fetch".into(), "--negotiate-only".into()];
            args.extend(offered.iter().map(|id| format!("--negotiation-tip={id}")));
            // An old server cannot answer this, and then more is scanned.
            held.extend(self.ask(&args, url).unwrap_or_default());
        }
        held.sort_unstable();
        held.dedup();
        Some(held)
    }

    /// The commits of this clone that the remote at `url` has tags for. `None` if it cannot be asked.
    pub fn tagged_at(&self, url: &str) -> Option<std::collections::HashSet<ObjectId>> {
        let listed = self.ask(&["ls-remote".into(), "--tags".into()], url)?;
        Some(listed.into_iter().filter_map(|id| self.commit_of(id)).collect())
    }

    /// The ids that start the lines of git's answer.
    fn ask(&self, args: &[String], url: &str) -> Option<Vec<ObjectId>> {
        let mut git = self.git_command();
        git.args(args).arg("--").arg(url);
        let answer =
            process::run(&mut git, &Job::within(PATIENCE)).ok().filter(process::Finished::succeeded)?;
        let lines = String::from_utf8_lossy(&answer.stdout);
        Some(lines.lines().filter_map(|line| line.split('\t').next()?.parse().ok()).collect())
    }
}
