//! Follows symbolic links within one tree.
//!
//! A project's `CLAUDE.md` is often a link. The policy needs the file behind it, and also each link on
//! the way, since an edit to any of them changes what reviewers are told.

use super::{ObjectId, Repo};
use crate::error::Result;
use crate::text;

/// More links in a row than this are a loop.
const MAX_LINKS: usize = 16;

/// Where a path leads.
#[derive(Debug, Default)]
pub struct Trail {
    /// Nothing if it leads out of the tree, or in a circle. What it names need not exist.
    pub end: Option<String>,
    /// The links that were followed, those of folders too.
    pub links: Vec<String>,
}

impl Repo {
    pub fn follow_links(&self, treeish: ObjectId, path: &str) -> Result<Trail> {
        let tree = self.gix.find_tree(self.tree_of(treeish)?)?;
        let mut trail = Trail::default();
        let mut done: Vec<String> = Vec::new();
        let mut ahead: Vec<String> = path.rsplit('/').map(String::from).collect();
        while let Some(step) = ahead.pop() {
            match step.as_str() {
                "" | "." => continue,
                ".." if done.pop().is_none() => return Ok(trail),
                ".." => continue,
                _ => done.push(step),
            }
            let entry = tree.lookup_entry(done.iter().map(String::as_str))?;
            if let Some(link) = entry.filter(|entry| entry.mode().is_link()) {
                trail.links.push(done.join("/"));
                done.pop();
                let target = text::decode(&self.blob(link.object_id())?).into_owned();
                if target.starts_with('/') || trail.links.len() > MAX_LINKS {
                    return Ok(trail);
                }
                ahead.extend(target.rsplit('/').map(String::from));
            }
        }
        trail.end = Some(done.join("/"));
        Ok(trail)
    }
}
