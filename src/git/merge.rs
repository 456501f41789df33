//! What git's clean merge gives. Changes to separate files are joined here; the rest is left to
//! git itself, whose rules for renames and adjacent lines no other code matches exactly.

use std::collections::BTreeMap;

use gix::objs::tree::{Entry, EntryMode};
use gix::objs::{Exists, Write};

use super::{ObjectId, Repo, program};
use crate::error::{Context, Error, Result};
use crate::{platform, process};

impl Repo {
    /// The tree with both sides' changes since `base`; nothing if they conflict. Each may be a commit or a tree.
    pub fn clean_merge(&self, base: ObjectId, ours: ObjectId, theirs: ObjectId) -> Result<Option<ObjectId>> {
        let [base, ours, theirs] = [self.tree_of(base)?, self.tree_of(ours)?, self.tree_of(theirs)?];
        if ours == theirs {
            return Ok(Some(ours));
        }
        if let Some(tree) = self.join(base, ours, theirs)? {
            return Ok(Some(tree));
        }
        // Before git 2.45, only a history can tell it which base to use.
        let root = [self.imagine_commit(base, &[], "")?];
        self.merge_by_git(self.imagine_commit(ours, &root, "")?, self.imagine_commit(theirs, &root, "")?)
    }

    /// The tree that `git merge` would make of these commits, from their own common history.
    pub fn merge_commits(&self, commits: &[ObjectId]) -> Result<Option<ObjectId>> {
        let Some((&first, others)) = commits.split_first() else { return Ok(None) };
        let mut ours = first;
        for &theirs in others {
            let tree = match self.merge_bases(ours, &[theirs])?[..] {
                [] => self.clean_merge(self.empty_tree(), ours, theirs)?,
                [base] => self.clean_merge(base, ours, theirs)?,
                _ => self.merge_by_git(ours, theirs)?,
            };
            let Some(tree) = tree else { return Ok(None) };
            ours = self.imagine_commit(tree, &[ours, theirs], "")?;
        }
        self.tree_of(ours).map(Some)
    }

    /// Nothing if both sides touched one file, or one side removed a folder that the other touched.
    fn join(&self, base: ObjectId, ours: ObjectId, theirs: ObjectId) -> Result<Option<ObjectId>> {
        if base == ours || base == theirs {
            return Ok(Some(if base == ours { theirs } else { ours }));
        }
        let mut names = BTreeMap::<_, [Option<(EntryMode, ObjectId)>; 3]>::new();
        for (side, tree) in [base, ours, theirs].into_iter().enumerate() {
            for entry in &self.gix.find_tree(tree)?.decode()?.entries {
                names.entry(entry.filename.to_owned()).or_default()[side] =
                    Some((entry.mode, entry.oid.into()));
            }
        }
        let mut entries = Vec::new();
        for (filename, sides) in names {
            let kept = match sides {
                [base, ours, theirs] if base == ours => theirs,
                [base, ours, theirs] if base == theirs => ours,
                [Some((mode, base)), Some((our_mode, ours)), Some((their_mode, theirs))]
                    if mode.is_tree() && our_mode.is_tree() && their_mode.is_tree() =>
                {
                    let Some(tree) = self.join(base, ours, theirs)? else { return Ok(None) };
                    if tree == self.empty_tree() { None } else { Some((mode, tree)) }
                }
                _ => return Ok(None),
            };
            entries.extend(kept.map(|(mode, oid)| Entry { mode, filename, oid }));
        }
        entries.sort();
        Ok(Some(self.gix.write_object(gix::objs::Tree { entries })?.detach()))
    }

    /// git works in a scratch object folder, so that the repository gains nothing and may be read-only.
    fn merge_by_git(&self, ours: ObjectId, theirs: ObjectId) -> Result<Option<ObjectId>> {
        const ATTEMPT: &str = "cannot try a merge in the temporary folder";
        let folder = process::scratch_dir().context(ATTEMPT)?;
        let info = folder.path().join("info");
        let objects = self.gix.objects.store_ref().path();
        std::fs::create_dir(&info).context(ATTEMPT)?;
        std::fs::write(info.join("alternates"), platform::path_bytes(objects)).context(ATTEMPT)?;
        let scratch = gix::odb::loose::Store::at(folder.path(), self.gix.object_hash());
        for (kind, data) in self.gix.objects.clone().take_object_memory().unwrap_or_default().values() {
            scratch.write_buf(*kind, data).context(ATTEMPT)?;
        }
        let mut git = self.git_command();
        git.args(["merge-tree", "--write-tree", "--no-messages", &ours.to_string(), &theirs.to_string()]);
        let output = program::run(git.env("GIT_OBJECT_DIRECTORY", folder.path()))?;
        let tree = String::from_utf8_lossy(&output.stdout).lines().next().and_then(|line| line.parse().ok());
        match (output.code(), tree) {
            (Some(0), Some(_)) => {}
            (Some(1), Some(_)) => return Ok(None),
            _ => return Err(Error::new("`git merge-tree` failed").hint("It needs git 2.38 or newer.")),
        }
        let mut buffer = Vec::new();
        for id in scratch.iter().flatten().filter(|id| !self.gix.objects.exists(id)) {
            if let Some(object) = scratch.try_find(&id, &mut buffer).context(ATTEMPT)? {
                self.gix.objects.write_buf(object.kind, object.data).context(ATTEMPT)?;
            }
        }
        Ok(tree)
    }
}
