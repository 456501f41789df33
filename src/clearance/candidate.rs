//! What the rule is asked about: a commit, or a tree that would become one.
//!
//! Bare `gate` and `review` ask about the working tree, and the agent hook about a commit that a line
//! has yet to make. Only the tree and the parents matter, so the answer is the same before and after
//! `git commit`.

use crate::error::Result;
use crate::git::{ObjectId, Repo};

/// A commit, or one that is not made yet.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    pub commit: Option<ObjectId>,
}

impl Candidate {
    pub fn of_commit(repo: &Repo, id: ObjectId) -> Result<Self> {
        Ok(Self { tree: repo.tree_of(id)?, parents: repo.parents(id)?, commit: Some(id) })
    }

    /// `tree` as a commit on HEAD; HEAD itself if that would change nothing.
    pub fn on_head(repo: &Repo, tree: ObjectId) -> Result<Self> {
        match repo.next_parents()?[..] {
            [head] if repo.tree_of(head)? == tree => Self::of_commit(repo, head),
            ref parents => Ok(Self { tree, parents: parents.into(), commit: None }),
        }
    }

    /// The commits through which it has a history.
    pub fn tips(&self) -> &[ObjectId] {
        if self.commit.is_some() { self.commit.as_slice() } else { &self.parents }
    }
}
