//! The commands that the guard prints which rewrite history, and when they may be printed.
//!
//! Agents run what we print. So one is offered only for the work in hand: a few commits at the tip of
//! the checked-out branch that no other ref or remote has. Where nothing under them is published, as
//! before a first push, there is no telling where that work began, so it is the last commit alone.

use std::collections::HashSet;

use crate::error::Result;
use crate::git::{ObjectId, Repo};

/// More commits than this are history, and not the work in hand.
const MOST_UNDONE: usize = 20;

pub(super) const AMEND: &str = "commit --amend";

pub(super) struct Undo {
    /// The commits that it rewrites. Their changes stay in the files.
    pub commits: Vec<ObjectId>,
    pub command: String,
}

/// One command for as many of the `refused` commits as can be undone safely.
pub(super) fn plan(repo: &Repo, published: &[ObjectId], refused: &HashSet<ObjectId>) -> Result<Option<Undo>> {
    let (Some(root), Some(branch), Some(head)) = (repo.workdir(), repo.symbolic("HEAD")?, repo.head()?)
    else {
        return Ok(None);
    };
    let mut shared: Vec<_> = published.iter().filter_map(|&id| repo.commit_of(id)).collect();
    let has_published_base = repo.merge_base(head, &shared)?.is_some();
    for prefix in ["refs/heads/", "refs/remotes/", "refs/tags/"] {
        for name in repo.ref_names(prefix)?.iter().filter(|name| **name != branch) {
            shared.extend(repo.reference(name)?.and_then(|id| repo.commit_of(id)));
        }
    }
    let own: HashSet<_> = repo.commits_between(&shared, &[head])?.into_iter().collect();
    let is_merging = repo.next_parents()?.len() > 1;
    if is_merging || !own.contains(&head) {
        return Ok(None);
    }
    // Run in another worktree, the command would move that one's branch.
    let git = match repo.common_dir().join("worktrees").exists() {
        true => format!("git -C {}", shell_words::quote(&root.to_string_lossy())),
        false => "git".into(),
    };
    let mut commits = Vec::new();
    let mut next = head;
    while has_published_base && commits.len() < MOST_UNDONE && own.contains(&next) {
        // Undoing a merge would pass off the other branch's work as this one's.
        let [parent] = repo.parents(next)?[..] else { break };
        commits.push(next);
        next = parent;
    }
    if let Some(oldest) = commits.iter().rposition(|commit| refused.contains(commit)) {
        commits.truncate(oldest + 1);
        let command = format!("{git} reset {}~", commits[oldest].to_hex_with_len(10));
        return Ok(Some(Undo { commits, command }));
    }
    if refused.len() == 1 && refused.contains(&head) {
        return Ok(Some(Undo { commits: vec![head], command: format!("{git} {AMEND}") }));
    }
    Ok(None)
}
