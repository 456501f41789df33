//! How commits are related.

use super::{ObjectId, Repo};
use crate::error::Result;

impl Repo {
    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        Ok(self.gix.find_commit(commit)?.parent_ids().map(gix::Id::detach).collect())
    }

    /// A commit is its own ancestor, and the empty tree is every commit's.
    pub fn is_ancestor(&self, ancestor: ObjectId, descendant: ObjectId) -> Result<bool> {
        if ancestor == descendant || ancestor == self.empty_tree() {
            return Ok(true);
        }
        Ok(descendant != self.empty_tree() && self.gix.is_ancestor(ancestor, descendant)?)
    }

    /// The nearest commit that `commit` shares with any of `others`.
    pub fn merge_base(&self, commit: ObjectId, others: &[ObjectId]) -> Result<Option<ObjectId>> {
        if others.is_empty() {
            return Ok(None);
        }
        Ok(self.gix.merge_bases_many(commit, others)?.first().map(|id| id.detach()))
    }

    /// The commits that `tips` reach and `known` does not, newest first.
    pub fn commits_between(&self, known: &[ObjectId], tips: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let known = known.iter().copied().filter(|&id| id != self.empty_tree());
        let walk = self.gix.rev_walk(tips.iter().copied()).with_hidden(known).all()?;
        walk.map(|commit| Ok(commit?.id)).collect()
    }

    pub fn message(&self, commit: ObjectId) -> Result<String> {
        Ok(self.gix.find_commit(commit)?.message_raw_sloppy().to_string())
    }
}
