//! Matches a forge's project with one of this clone's remotes.
//!
//! A fork has two, and a pull request's commits are only at the one that it was opened against.

use crate::git::Repo;

/// The first remote whose URL, in lower case and without `.git`, is wanted.
pub(super) fn remote_at(repo: &Repo, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    repo.remotes().into_iter().find(|name| {
        let url = repo.config(&format!("remote.{name}.url")).unwrap_or_default().to_lowercase();
        is_wanted(url.trim_end_matches('/').trim_end_matches(".git"))
    })
}
