//! One ref of git notes, with an index beside them so that a note is found without its commit.
//!
//! The index is empty files named `index/KE/KEY-COMMIT`. git keeps such files, and lists none as a note.
//! A note that cannot be read is an error, never an empty note, because it may hold a failed review.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use gix::objs::tree::EntryKind;

use super::{ObjectId, Repo};
use crate::change::MAX_FILE_BYTES;
use crate::error::{Context, Error, Result};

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
pub struct NoteAddition {
    pub lines: Vec<String>,
    pub keys: BTreeSet<String>,
}

impl Repo {
    pub fn notes_at(&self, tip: Option<ObjectId>) -> Notes<'_> {
        Notes { repo: self, tip }
    }

    pub fn notes(&self) -> Result<Notes<'_>> {
        // git will not delete a ref whose file it cannot read.
        let file = self.common_dir().join(NOTES_REF);
        let removal = || format!("rm -f {} && ", shell_words::quote(&file.to_string_lossy()));
        let tip = self.reference(NOTES_REF).map_err(|fault| unreadable_until(&removal(), &fault))?;
        Ok(self.notes_at(tip))
    }
}

impl Notes<'_> {
    /// The lines of a commit's note. There are none if it has no note.
    pub fn lines(&self, commit: ObjectId) -> Result<Vec<String>> {
        let Some((_, blob)) = self.find(commit).map_err(unreadable)? else { return Ok(Vec::new()) };
        if self.repo.gix.find_header(blob).is_ok_and(|header| header.size() > MAX_FILE_BYTES) {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(unreadable(Error::new(format!("the note on {commit} is over {limit} MB"))));
        }
        let bytes = self.repo.blob(blob).map_err(unreadable)?;
        Ok(crate::text::decode(&bytes)
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(Into::into)
            .collect())
    }

    /// The commits whose notes are indexed under `key`.
    pub fn commits_under(&self, key: &str) -> Result<Vec<ObjectId>> {
        let (Some(tip), Some(folder)) = (self.tip, index_folder(key)) else { return Ok(Vec::new()) };
        let names = self.repo.names_in(tip, &folder).map_err(unreadable)?;
        let commit = |name: &String| name.strip_prefix(key)?.strip_prefix('-')?.parse().ok();
        Ok(names.iter().filter_map(commit).collect())
    }

    /// Every commit that has a note.
    pub fn commits(&self) -> Result<BTreeSet<ObjectId>> {
        self.differences(&self.repo.notes_at(None)).map_err(unreadable)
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
    pub fn with(
        &self,
        additions: &BTreeMap<ObjectId, NoteAddition>,
        merged: Option<ObjectId>,
    ) -> Result<Self> {
        const ATTEMPT: &str = "cannot write the notes";
        let mut disk = self.repo.gix.clone();
        disk.objects.take_object_memory();
        let before = self.repo.tree_of(self.root())?;
        let mut editor = disk.edit_tree(before).context(ATTEMPT)?;
        for (&commit, NoteAddition { lines, keys }) in additions {
            let mut note = self.lines(commit)?;
            let hex = commit.to_string();
            let mut known: HashSet<_> = note.iter().cloned().collect();
            let lacking: Vec<_> = lines.iter().filter(|&line| known.insert(line.clone())).cloned().collect();
            if !lacking.is_empty() {
                note.extend(lacking);
                let path =
                    self.find(commit)?.map_or(format!("{}/{}", &hex[..2], &hex[2..]), |(path, _)| path);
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
    fn find(&self, commit: ObjectId) -> Result<Option<(String, ObjectId)>> {
        let Some(tip) = self.tip else { return Ok(None) };
        let hex = commit.to_string();
        let mut tree = self.repo.tree_of(tip)?;
        let mut folders = String::new();
        let mut rest = hex.as_str();
        loop {
            let listing = self.repo.gix.find_tree(tree)?;
            if let Some(note) = listing.find_entry(rest).filter(|entry| entry.mode().is_blob()) {
                return Ok(Some((folders + rest, note.object_id())));
            }
            let Some((folder, deeper)) = rest.split_at_checked(2) else { return Ok(None) };
            let Some(entry) = listing.find_entry(folder) else { return Ok(None) };
            tree = entry.object_id();
            rest = deeper;
            folders += &format!("{folder}/");
        }
    }
}

fn unreadable(fault: Error) -> Error {
    unreadable_until("", &fault)
}

/// `first_step` goes before the commands that fetch the notes again.
fn unreadable_until(first_step: &str, fault: &Error) -> Error {
    Error::new(format!("the team's notes cannot be read, and may hold a failed review: {}", fault.cause()))
        .hint(format!("Fetch them afresh, with `{first_step}git update-ref -d {NOTES_REF} && gainsay sync`."))
        .hint("If that does not help, a person can go on with `gainsay accept --reason TEXT`.")
}

/// Nothing for a key that is no digest: keys come from notes, which anyone may have written.
fn index_folder(key: &str) -> Option<String> {
    let is_digest = (32..=64).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_digest { Some(format!("index/{}", &key[..2])) } else { None }
}
