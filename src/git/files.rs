//! Reads one file or one folder of a tree.
//!
//! Links are not followed here; `links` does that. A blob that a partial clone lacks is fetched, since
//! a file that cannot be read must never look like one that is absent.

use super::diff::leaf;
use super::{ObjectId, Repo};
use crate::change::Side;
use crate::error::Result;

impl Repo {
    /// The content of the file at `path` in a commit or tree.
    pub fn file_at(&self, treeish: ObjectId, path: &str) -> Result<Option<Vec<u8>>> {
        match self.gix.find_object(treeish)?.peel_to_tree()?.lookup_entry_by_path(path)? {
            Some(entry) if entry.mode().is_blob() => Ok(Some(self.blob(entry.object_id())?)),
            _ => Ok(None),
        }
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        match self.gix.try_find_object(id)? {
            Some(object) => Ok(object.detach().data),
            // In a partial clone only git can fetch it.
            None => self.git(&["cat-file", "blob", &id.to_string()]),
        }
    }

    /// What a tree holds at `path`, unless that is a folder.
    pub fn side_at(&self, tree: ObjectId, path: &str) -> Result<Option<Side>> {
        let entry = self.gix.find_tree(tree)?.lookup_entry(path.split('/'))?;
        let found = entry.and_then(|entry| leaf(entry.mode(), entry.object_id()));
        found.map(|(mode, id)| self.side(mode, id)).transpose()
    }

    /// The names of the files and links directly in one folder of a commit.
    pub fn names_in(&self, commit: ObjectId, folder: &str) -> Result<Vec<String>> {
        let mut tree = self.gix.find_tree(self.tree_of(commit)?)?;
        if !folder.is_empty() {
            let found = tree.lookup_entry_by_path(folder)?.filter(|entry| entry.mode().is_tree());
            let Some(entry) = found else { return Ok(Vec::new()) };
            tree = self.gix.find_tree(entry.object_id())?;
        }
        let entries = tree.decode()?.entries;
        Ok(entries
            .iter()
            .filter(|entry| entry.mode.is_blob_or_symlink())
            .map(|entry| entry.filename.to_string())
            .collect())
    }
}
