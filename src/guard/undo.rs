//! The commands that the guard prints which rewrite history, and when they may be printed.
//!
//! Agents run what we print. So one is offered only for the work in hand: a few commits at the tip of
//! the checked-out branch that were made in this clone, and that no other ref or remote has. Where nothing
//! under them is published, as before a first push, there is no telling where that work began, so it is
//! the last commit alone. No command touches the index or the files.

use std::collections::HashSet;

use crate::error::Result;
use crate::git::{ObjectId, Repo};

/// More commits than this are history, and not the work in hand.
const MOST_UNDONE: usize = 20;

/// Taking a file out may leave the commit empty.
pub(super) const AMEND: &str = "commit --amend --allow-empty";

pub(super) struct Rewind {
    /// The commits that it rewrites. Their changes stay in the files.
    pub commits: Vec<ObjectId>,
    pub command: String,
}

/// One command for as many of the `refused` commits as can be undone safely.
pub(super) fn plan(
    repo: &Repo,
    published: &[ObjectId],
    refused: &HashSet<ObjectId>,
) -> Result<Option<Rewind>> {
    let (Some(root), Some(branch), Some(head)) = (repo.workdir(), repo.symbolic("HEAD")?, repo.head()?)
    else {
        return Ok(None);
    };
    if !tracks_every_push(repo) {
        return Ok(None);
    }
    let mut shared: Vec<_> = published.iter().filter_map(|&id| repo.commit_of(id)).collect();
    let has_published_base = repo.merge_base(head, &shared)?.is_some();
    for prefix in ["refs/heads/", "refs/remotes/", "refs/tags/"] {
        for name in repo.ref_names(prefix)?.iter().filter(|name| **name != branch) {
            shared.extend(repo.reference(name)?.and_then(|id| repo.commit_of(id)));
        }
    }
    let mut own = made_here(repo, &branch)?;
    let unshared: HashSet<_> = repo.commits_between(&shared, &[head])?.into_iter().collect();
    own.retain(|commit| unshared.contains(commit));
    let is_merging = repo.next_parents()?.len() > 1;
    if is_merging || !own.contains(&head) {
        return Ok(None);
    }
    // Run in another worktree, the command would move that one's branch.
    let git = if repo.common_dir().join("worktrees").exists() {
        format!("git -C {}", shell_words::quote(&root.to_string_lossy()))
    } else {
        "git".into()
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
        let command = format!("{git} reset --soft {}~", commits[oldest].to_hex_with_len(10));
        return Ok(Some(Rewind { commits, command }));
    }
    if refused.len() == 1 && refused.contains(&head) {
        return Ok(Some(Rewind { commits: vec![head], command: format!("{git} {AMEND}") }));
    }
    Ok(None)
}

/// Whether a push of any branch leaves a remote-tracking ref. In a single-branch clone it leaves none.
fn tracks_every_push(repo: &Repo) -> bool {
    repo.remotes().iter().all(|remote| {
        let refspecs = repo.config_all(&format!("remote.{remote}.fetch"));
        refspecs
            .iter()
            .any(|refspec| refspec.trim_start_matches('+').starts_with("refs/heads/*:refs/remotes/"))
            && !refspecs.iter().any(|refspec| refspec.starts_with('^'))
    })
}

/// The commits that the reflogs show being made. Any other was fetched, so someone else has it.
fn made_here(repo: &Repo, branch: &str) -> Result<HashSet<ObjectId>> {
    let log =
        repo.git(&["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", branch, "--"])?;
    let mut made = HashSet::new();
    for line in crate::text::decode(&log).lines() {
        let Some((commit, entry)) = line.split_once(' ') else { continue };
        let (action, subject) = entry.split_once(": ").unwrap_or((entry, ""));
        let is_commit = matches!(action.split(' ').next(), Some("commit" | "cherry-pick" | "revert" | "am"));
        let is_rebase_step = ["(pick)", "(reword)", "(squash)", "(fixup)", "(continue)"]
            .iter()
            .any(|step| action.ends_with(step));
        if (is_commit || is_rebase_step) && subject != "fast-forward" {
            made.extend(commit.parse::<ObjectId>());
        }
    }
    Ok(made)
}
