//! What a line has done to repositories so far. It is plain data, laid over what is on disk by `view`.
//!
//! Each path through a line has its own copy, and paths are compared and merged, so nothing here refers
//! to an open repository. What cannot be followed is marked as unknown, and becomes a doubt only if a
//! landing needs it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::git::ObjectId;

#[derive(Clone, PartialEq, Default)]
pub struct Changes {
    /// By the repository's common directory; `HEAD` and its kin, by the worktree's.
    pub refs: BTreeMap<(PathBuf, String), RefTip>,
    pub checkouts: BTreeMap<PathBuf, WorktreeState>,
    pub config: Vec<(String, String)>,
    /// New folders: a worktree of the repository at the given place, or a new repository.
    pub made: BTreeMap<PathBuf, Option<PathBuf>>,
    /// What was last pushed to each remote branch. The branch too may be unknown.
    pub pushed: BTreeMap<String, RefTip>,
    /// Tips that a pull may have added to, each with the remote ref that has those additions anyway.
    pub pulled: BTreeMap<ObjectId, String>,
    pub fetched: bool,
    /// Whether git has run at all, other than to print something.
    pub touched: bool,
    /// Whether a worktree may be gone, and its branch free.
    pub pruned: bool,
    /// Whether an index or a tracked file has changed in a way that is not followed.
    pub restaged: bool,
    /// Whether any ref may be anywhere.
    pub lost: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RefTip {
    At(ObjectId),
    Missing,
    Unknown,
}

#[derive(Clone, PartialEq)]
pub struct WorktreeState {
    /// A branch's full name, or `HEAD` when detached. It may be unknown.
    pub head: String,
    /// What `-` means, once the line has switched.
    pub earlier: Option<String>,
    pub index: Index,
}

impl Changes {
    pub fn has_made(&self, dir: &Path) -> bool {
        self.made.contains_key(dir)
    }

    pub fn adds_remote(&self) -> bool {
        self.config.iter().any(|(key, _)| key.starts_with("remote.") && key.ends_with(".url"))
    }

    /// The innermost new folder around `dir`.
    pub fn made_around(&self, dir: &Path) -> Option<(&PathBuf, &Option<PathBuf>)> {
        self.made.iter().rfind(|(made, _)| dir.starts_with(made))
    }

    pub fn is_scratch(&self, dir: &Path) -> bool {
        matches!(self.made_around(dir), Some((_, None)))
    }
}

impl RefTip {
    pub fn id(self) -> Option<ObjectId> {
        if let Self::At(id) = self { Some(id) } else { None }
    }

    /// The result of a step that is followed only if it gives a commit.
    pub fn or_unknown(id: Option<ObjectId>) -> Self {
        id.map_or(Self::Unknown, Self::At)
    }
}

/// A worktree's index: the one on disk, with what the line has staged, carried to where the line has moved.
#[derive(Clone, PartialEq, Default)]
pub struct Index {
    /// Each path that was added, from the root.
    pub added: Vec<(String, Adding)>,
    /// The commit whose files the line has put in place, if it has moved.
    pub resting: Option<RefTip>,
    /// The part of the edits on disk that the line has committed already.
    pub committed: Option<ObjectId>,
    /// The other parents of the next commit, if the line has decided them.
    pub merging: Option<Vec<ObjectId>>,
    /// A worktree that the line made has no edits.
    pub is_fresh: bool,
    pub is_unknown: bool,
}

/// Which of the files under a path are staged.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Adding {
    TrackedOnly,
    UntrackedToo,
}

impl Index {
    pub fn fresh() -> Self {
        Self { is_fresh: true, merging: Some(Vec::new()), ..Self::default() }
    }

    pub fn rest_on(&mut self, tip: RefTip) {
        self.resting = Some(tip);
    }
}
