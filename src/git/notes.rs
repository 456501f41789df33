//! One ref of git notes, with an index beside them so that a note is found without its commit.
//!
//! The index is empty files named `index/KE/KEY-COMMIT`. git keeps such files, and lists none as a note.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use gix::objs::tree::EntryKind;

use super::{ObjectId, Repo};
use crate::change::MAX_FILE_BYTES;
use crate::error::{Context, Result};

pub const NOTES_REF: &str = "refs/notes/gainsay";

/// The notes as one commit of their ref has them.
#[derive(Clone, Copy)]
pub struct Notes<'a> {
    repo: &'a Repo,
    /// Absent where there are no notes yet.
    pub tip: Option<ObjectId>,
}

/// Lines that a note should have, and the keys that should lead to it.
#[derive(Default)]
pub struct Addition {
    pub lines: Vec<String>,
    pub keys: BTreeSet<String>,
}

impl Repo {
    pub fn notes_at(&self, tip: Option<ObjectId>) -> Notes<'_> {
        Notes { repo: self, tip }
    }

    pub fn notes(&self) -> Result<Notes<'_>> {
        Ok(self.notes_at(self.reference(NOTES_REF)?))
    }

    /// Whether the user of this clone made a commit, by a rebase if not at first.
    pub fn is_own_commit(&self, commit: ObjectId) -> bool {
        let is_own = || {
            let (commit, own) = (self.gix.find_commit(commit).ok()?, self.gix.committer()?.ok()?);
            Some(commit.committer().ok()?.email.eq_ignore_ascii_case(own.email))
        };
        is_own().unwrap_or(false)
    }

    /// The latest commits that `tips` reach.
    pub fn latest_commits(&self, tips: &[ObjectId], count: usize) -> Result<Vec<ObjectId>> {
        self.gix.rev_walk(tips.iter().copied()).all()?.take(count).map(|commit| Ok(commit?.id)).collect()
    }
}

impl Notes<'_> {
    /// The lines of a commit's note. One that cannot be read has none.
    pub fn lines(&self, commit: ObjectId) -> Vec<String> {
        let read = || {
            let (_, blob) = self.find(commit)?;
            (self.repo.gix.find_header(blob).ok()?.size() <= MAX_FILE_BYTES)
                .then(|| self.repo.blob(blob).ok())?
        };
        let bytes = read().unwrap_or_default();
        crate::text::decode(&bytes).lines().filter(|line| !line.trim().is_empty()).map(Into::into).collect()
    }

    /// The commits whose notes are indexed under `key`.
    pub fn commits_under(&self, key: &str) -> Vec<ObjectId> {
        let names = self.tip.and_then(|tip| self.repo.names_in(tip, &index_folder(key)?).ok());
        let commit = |name: &String| name.strip_prefix(key)?.strip_prefix('-')?.parse().ok();
        names.iter().flatten().filter_map(commit).collect()
    }

    /// The commits whose notes, or whose places in the index, are not as `other` has them.
    pub fn differences(&self, other: &Notes) -> Result<BTreeSet<ObjectId>> {
        let deltas = self.repo.deltas(self.root(), other.root())?;
        Ok(deltas
            .iter()
            .filter_map(|delta| delta.path.rsplit('-').next()?.replace('/', "").parse().ok())
            .collect())
    }

    /// Writes a commit on these notes, and on `merged` too, that lacks none of `additions`. No ref moves.
    pub fn with(&self, additions: &BTreeMap<ObjectId, Addition>, merged: Option<ObjectId>) -> Result<Self> {
        const ATTEMPT: &str = "cannot write the notes";
        let mut disk = self.repo.gix.clone();
        disk.objects.take_object_memory();
        let before = self.repo.tree_of(self.root())?;
        let mut editor = disk.edit_tree(before).context(ATTEMPT)?;
        for (&commit, Addition { lines, keys }) in additions {
            let (mut note, hex) = (self.lines(commit), commit.to_string());
            let mut known: HashSet<_> = note.iter().cloned().collect();
            let lacking: Vec<_> = lines.iter().filter(|&line| known.insert(line.clone())).cloned().collect();
            if !lacking.is_empty() {
                note.extend(lacking);
                let path = self.find(commit).map_or(format!("{}/{}", &hex[..2], &hex[2..]), |(path, _)| path);
                let blob = disk.write_blob(note.join("\n") + "\n").context(ATTEMPT)?;
                editor.upsert(path, EntryKind::Blob, blob).context(ATTEMPT)?;
            }
            for path in keys.iter().filter_map(|key| Some(format!("{}/{key}-{hex}", index_folder(key)?))) {
                editor
                    .upsert(path, EntryKind::Blob, disk.write_blob("").context(ATTEMPT)?)
                    .context(ATTEMPT)?;
            }
        }
        let tree = editor.write().context(ATTEMPT)?.detach();
        if tree == before && merged.is_none() {
            return Ok(*self);
        }
        let time = gix::date::Time::now_utc();
        let nobody = gix::actor::Signature { name: "gainsay".into(), email: "gainsay".into(), time };
        let author = disk.committer().and_then(|user| user.ok()?.to_owned().ok()).unwrap_or(nobody);
        let commit = gix::objs::Commit {
            tree,
            parents: self.tip.into_iter().chain(merged).collect(),
            committer: author.clone(),
            author,
            encoding: None,
            message: "Notes added by 'gainsay sync'\n".into(),
            extra_headers: Vec::new(),
        };
        Ok(self.repo.notes_at(Some(disk.write_object(&commit).context(ATTEMPT)?.detach())))
    }

    fn root(&self) -> ObjectId {
        self.tip.unwrap_or(self.repo.empty_tree())
    }

    /// A note's path and blob. git splits an id into as many two-letter folders as it sees fit.
    fn find(&self, commit: ObjectId) -> Option<(String, ObjectId)> {
        let (hex, mut folders) = (commit.to_string(), String::new());
        let (mut tree, mut rest) = (self.repo.tree_of(self.tip?).ok()?, hex.as_str());
        loop {
            let listing = self.repo.gix.find_tree(tree).ok()?;
            if let Some(note) = listing.find_entry(rest).filter(|entry| entry.mode().is_blob()) {
                return Some((folders + rest, note.object_id()));
            }
            let (folder, deeper) = rest.split_at_checked(2)?;
            (tree, rest) = (listing.find_entry(folder)?.object_id(), deeper);
            folders += &format!("{folder}/");
        }
    }
}

/// Nothing for a key that is no digest: keys come from notes, which anyone may have written.
fn index_folder(key: &str) -> Option<String> {
    let is_digest = (32..=64).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_digest.then(|| format!("index/{}", &key[..2]))
}
