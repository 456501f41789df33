//! Signed verdicts, shared as git notes. `docs/teams.md` has the format and the rules.
//!
//! Anyone who can push can write a note, so a line that is read is only a [`Posting`]. It counts once its
//! signature is a listed signer's and, for a pass, once it meets trunk's policy. A signature costs two
//! processes to check, so callers first pick the postings that could change their answer.

mod entry;
mod key;
mod policy;
mod rejection;
mod remote;
mod signers;
mod sync;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub use entry::{Outgoing, Replay, TeamRecord, Topic};
pub use rejection::{Rejection, Shortfall};
pub use remote::{ENFORCED, PROBE_REF, Remote};
pub use signers::Signer;
pub use sync::{Synced, exchange};

use self::entry::NoteEntry;
use self::key::Key;
use self::signers::Signers;
use crate::change::FileChange;
use crate::error::Result;
use crate::git::{Notes, ObjectId, Repo};
use crate::policy::{Policy, SIGNERS_FILE, Trunk};
use crate::store::Stamp;

/// The team's notes, and trunk's word on which of them count. Nothing is read until it is needed.
pub struct Team<'a> {
    repo: &'a Repo,
    trunk: &'a Trunk,
    notes: OnceCell<Result<Notes<'a>>>,
    rules: OnceCell<Result<Option<Rules<'a>>>>,
    /// By commit, for each note that has been read.
    parsed: RefCell<HashMap<ObjectId, Rc<Note>>>,
    own_key: OnceCell<Option<String>>,
    judged_commit: Cell<Option<ObjectId>>,
    /// By line, for each entry that has been examined.
    examined: RefCell<HashMap<String, Result<Signer, Rejection>>>,
}

struct Rules<'a> {
    signers: Signers,
    /// The team file alone: whoever checks must reach the same answer. An acceptance needs none.
    policy: Result<Policy<'a>>,
}

struct Note {
    postings: Vec<Posting>,
    is_missing: bool,
    /// Whether a line that is no posting was written as one.
    has_broken_line: bool,
}

/// A record from a note. It is worth nothing until [`Team::admits`] it.
#[derive(Clone)]
pub struct Posting(Rc<NoteEntry>);

impl Posting {
    pub fn record(&self) -> &TeamRecord {
        &self.0.record
    }

    pub fn stamp(&self) -> Option<&Stamp> {
        match self.record() {
            TeamRecord::Verdict(stamp) => Some(stamp),
            _ => None,
        }
    }

    /// What its signer calls themselves, which nothing proves.
    pub fn stated_signer(&self) -> &str {
        &self.0.signer
    }
}

impl<'a> Team<'a> {
    pub fn new(repo: &'a Repo, trunk: &'a Trunk) -> Self {
        Self {
            repo,
            trunk,
            notes: OnceCell::new(),
            rules: OnceCell::new(),
            parsed: RefCell::default(),
            own_key: OnceCell::new(),
            judged_commit: Cell::new(None),
            examined: RefCell::default(),
        }
    }

    /// With these notes in place of the ones that the ref has now.
    pub fn with_notes(repo: &'a Repo, trunk: &'a Trunk, notes: Notes<'a>) -> Self {
        Self { notes: Ok(notes).into(), ..Self::new(repo, trunk) }
    }

    /// Whether this repository shares verdicts at all.
    pub fn exists(&self) -> Result<bool> {
        Ok(self.has_notes()? || self.has_signers()?)
    }

    pub fn has_notes(&self) -> Result<bool> {
        Ok(self.notes()?.tip.is_some())
    }

    pub fn has_signers(&self) -> Result<bool> {
        Ok(self.rules()?.is_some())
    }

    /// From now on, this commit's own note is read even if the index does not lead to it.
    pub fn also_read_note_of(&self, commit: Option<ObjectId>) {
        self.judged_commit.set(commit);
    }

    pub fn postings(&self, topic: &Topic) -> Result<Vec<Posting>> {
        let indexed = self.notes()?.commits_under(&topic.key())?;
        let mut postings = self.postings_on(indexed.into_iter().chain(self.judged_commit.get()).collect())?;
        postings.retain(|posting| posting.record().topics().contains(topic));
        Ok(postings)
    }

    /// It reads every note.
    pub fn all_postings(&self) -> Result<Vec<Posting>> {
        self.postings_on(self.notes()?.commits()?)
    }

    /// The commits whose notes on a topic have a line that cannot be read, or have lost the line that the
    /// index leads to.
    pub fn damaged_notes(&self, topic: &Topic) -> Result<Vec<ObjectId>> {
        let indexed: BTreeSet<_> = self.notes()?.commits_under(&topic.key())?.into_iter().collect();
        let mut damaged = Vec::new();
        for commit in indexed.iter().copied().chain(self.judged_commit.get()) {
            let note = self.note(commit)?;
            let has_its_line = note.postings.iter().any(|posting| posting.record().topics().contains(topic));
            if note.has_broken_line || (indexed.contains(&commit) && !note.is_missing && !has_its_line) {
                damaged.push(commit);
            }
        }
        Ok(damaged)
    }

    /// Whether a record is in its commit's note and in the index, whoever signed it.
    pub fn has(&self, Outgoing { commit, record }: &Outgoing) -> Result<bool> {
        let notes = self.notes()?;
        for topic in record.topics() {
            if !notes.commits_under(&topic.key())?.contains(commit) {
                return Ok(false);
            }
        }
        Ok(self.note(*commit)?.postings.iter().any(|posting| posting.record() == record))
    }

    pub fn admits(&self, posting: &Posting) -> Result<bool> {
        Ok(self.signer_of(posting)?.is_ok())
    }

    /// Whose word a posting is, or why it does not count.
    pub fn signer_of(&self, posting: &Posting) -> Result<Result<Signer, Rejection>> {
        self.examine(&posting.0)
    }

    /// Whether this clone signs with that signer's key.
    pub fn is_own(&self, signer: &Signer) -> bool {
        let own_key = self.own_key.get_or_init(|| Key::of(self.repo).ok()?.public());
        own_key.as_ref() == Some(&signer.key)
    }

    /// Why the team would not take a pass, whoever signed it.
    pub fn shortfall(&self, stamp: &Stamp) -> Result<Option<Shortfall>> {
        match self.rules()? {
            Some(rules) if stamp.passes() => {
                let team = rules.policy.as_ref().map_err(Clone::clone)?;
                policy::shortfall(stamp, team, || self.files_of(stamp))
            }
            _ => Ok(None),
        }
    }

    /// What was wrong with the notes that a judgement of `commit` came across.
    pub fn rejections(&self, commit: ObjectId) -> Result<Vec<Rejection>> {
        let mut found: Vec<_> = self.examined.borrow().values().filter_map(|one| one.clone().err()).collect();
        found.sort_by_key(ToString::to_string);
        found.dedup();
        if !found.is_empty() {
            return Ok(found);
        }
        if !self.has_signers()? {
            return Ok(vec![self.why_no_rules()]);
        }
        let tree = self.repo.tree_of(commit)?;
        let note = self.note(commit)?;
        if !note.is_missing && !note.postings.iter().any(|posting| posting.record().tree() == Some(tree)) {
            found.push(if note.postings.is_empty() { Rejection::Unreadable } else { Rejection::OtherTree });
        }
        Ok(found)
    }

    /// Whether `next` lacks a failed review that counts here. Without it, an older pass would stand again.
    pub fn loses_a_failure(&self, next: &Notes<'a>) -> Result<bool> {
        let notes = self.notes()?;
        for commit in notes.differences(next)? {
            let kept_lines = next.lines(commit)?;
            for entry in entries(notes, commit)? {
                if !matches!(&entry.record, TeamRecord::Verdict(stamp) if !stamp.passes()) {
                    continue;
                }
                let mut is_lost = !kept_lines.contains(&entry.line);
                for key in entry.record.topics().iter().map(Topic::key) {
                    is_lost |= notes.commits_under(&key)?.contains(&commit)
                        && !next.commits_under(&key)?.contains(&commit);
                }
                if is_lost && self.examine(&entry)?.is_ok() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn postings_on(&self, commits: BTreeSet<ObjectId>) -> Result<Vec<Posting>> {
        let mut postings = Vec::new();
        for commit in commits {
            postings.extend_from_slice(&self.note(commit)?.postings);
        }
        Ok(postings)
    }

    fn note(&self, commit: ObjectId) -> Result<Rc<Note>> {
        if let Some(known) = self.parsed.borrow().get(&commit) {
            return Ok(known.clone());
        }
        let lines = self.notes()?.lines(commit)?;
        let mut note = Note { postings: Vec::new(), is_missing: lines.is_empty(), has_broken_line: false };
        for line in &lines {
            match NoteEntry::parse(line) {
                Some(entry) => note.postings.push(Posting(entry.into())),
                None => note.has_broken_line |= NoteEntry::resembles(line),
            }
        }
        let note = Rc::new(note);
        self.parsed.borrow_mut().insert(commit, note.clone());
        Ok(note)
    }

    fn examine(&self, entry: &NoteEntry) -> Result<Result<Signer, Rejection>> {
        if let Some(known) = self.examined.borrow().get(&entry.line) {
            return Ok(known.clone());
        }
        let Some(rules) = self.rules()? else { return Ok(Err(self.why_no_rules())) };
        let mut outcome = rules.signers.check(entry)?;
        if let (Ok(_), TeamRecord::Verdict(stamp)) = (&outcome, &entry.record)
            && let Some(shortfall) = self.shortfall(stamp)?
        {
            outcome = Err(Rejection::Policy(shortfall));
        }
        self.examined.borrow_mut().insert(entry.line.clone(), outcome.clone());
        Ok(outcome)
    }

    /// The original of a replay may never have been pushed. What would land in its place then stands for it.
    fn files_of(&self, stamp: &Stamp) -> Result<Vec<FileChange>> {
        if self.repo.has_object(stamp.tree) && self.repo.has_object(stamp.base) {
            return self.repo.changes(stamp.base, stamp.tree);
        }
        let Some(commit) = self.judged_commit.get() else { return Ok(Vec::new()) };
        self.repo.changes(self.trunk.fork_point(self.repo, &[commit])?, commit)
    }

    fn why_no_rules(&self) -> Rejection {
        let is_unfetched = self.trunk.tip.is_none() && !self.repo.remotes().is_empty();
        if is_unfetched { Rejection::NoTrunk } else { Rejection::NoSigners }
    }

    fn notes(&self) -> Result<&Notes<'a>> {
        self.notes.get_or_init(|| self.repo.notes()).as_ref().map_err(Clone::clone)
    }

    fn rules(&self) -> Result<Option<&Rules<'a>>> {
        let read = || {
            let Some(tip) = self.trunk.tip else { return Ok(None) };
            let Some(signers) = self.repo.file_at(tip, SIGNERS_FILE)? else { return Ok(None) };
            Ok(Some(Rules { signers: Signers::parse(&signers), policy: Policy::of_team(self.repo, tip) }))
        };
        self.rules.get_or_init(read).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }
}

/// The lines of a commit's note that can be read. [`Team::damaged_notes`] answers for the others.
fn entries(notes: &Notes, commit: ObjectId) -> Result<Vec<NoteEntry>> {
    Ok(notes.lines(commit)?.iter().filter_map(|line| NoteEntry::parse(line)).collect())
}
