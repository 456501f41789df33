//! What one commit writes itself, found fast enough to ask it of every commit in a long history.
//!
//! A tree diff against each parent would spend most of its time on merges, listing what the other
//! parent brought. This compares with all parents at once, and enters only the folders that differ
//! from every one of them.

use std::cmp::Ordering;

use gix::objs::TreeRefIter;
use gix::objs::tree::EntryRef;

use super::diff::leaf;
use super::{ObjectId, Repo};
use crate::change::{Mode, spell};
use crate::error::Result;

/// A file whose content no parent of the commit has at that path.
#[derive(Debug, Clone)]
pub struct Written {
    pub path: String,
    pub mode: Mode,
    pub id: ObjectId,
    /// What the parents have there.
    pub earlier: Vec<(Mode, ObjectId)>,
}

impl Repo {
    /// The files that `tree` has and none of `bases` has. With no base, that is all of them.
    pub fn written(&self, bases: &[ObjectId], tree: ObjectId) -> Result<Vec<Written>> {
        let mut written = Vec::new();
        let mut folders = vec![(String::new(), bases.to_vec(), tree)];
        while let Some((prefix, bases, tree)) = folders.pop() {
            let tree = self.gix.find_tree(tree)?;
            let bases =
                bases.iter().map(|&base| Ok(self.gix.find_tree(base)?)).collect::<Result<Vec<_>>>()?;
            let mut cursors: Vec<_> =
                bases.iter().map(|base| self.raw_entries(&base.data).peekable()).collect();
            let mut earlier = Vec::new();
            for entry in self.raw_entries(&tree.data) {
                let entry = entry?;
                earlier.clear();
                for cursor in &mut cursors {
                    while let Some(Ok(old)) = cursor.peek() {
                        match order(old, &entry) {
                            Ordering::Greater => break,
                            Ordering::Less => cursor.next(),
                            Ordering::Equal => {
                                earlier.push(*old);
                                cursor.next();
                                break;
                            }
                        };
                    }
                }
                if earlier.iter().any(|old| old.oid == entry.oid) {
                    continue;
                }
                let path = format!("{prefix}{}", spell(entry.filename));
                match leaf(entry.mode, entry.oid.into()) {
                    Some((mode, id)) => {
                        let earlier =
                            earlier.iter().filter_map(|old| leaf(old.mode, old.oid.into())).collect();
                        written.push(Written { path, mode, id, earlier });
                    }
                    None => folders.push((
                        path + "/",
                        earlier.iter().map(|old| old.oid.into()).collect(),
                        entry.oid.into(),
                    )),
                }
            }
        }
        written.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(written)
    }

    fn raw_entries<'a>(&self, tree: &'a [u8]) -> TreeRefIter<'a> {
        TreeRefIter::from_bytes(tree, self.gix.object_hash())
    }
}

/// git's order, in which a folder never equals a file. Most entries are equal, which is quick to see.
fn order(a: &EntryRef, b: &EntryRef) -> Ordering {
    if a.mode == b.mode && a.filename == b.filename { Ordering::Equal } else { a.cmp(b) }
}
