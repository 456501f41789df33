//! Signed verdicts, shared as git notes. `docs/teams.md` has the format and the rules.

mod entry;
mod key;
mod objection;
mod policy;
mod remote;
mod signers;
mod sync;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};

use entry::Entry;
pub use entry::{Record, Replay};
pub use objection::{Objection, Shortfall};
pub use remote::{ENFORCED, PROBE_REF, Remote};
use signers::Signers;
pub use sync::{Outgoing, Synced, sync};

use crate::error::Result;
use crate::git::{Notes, ObjectId, Repo};
use crate::policy::{Policy, SIGNERS_FILE, Trunk};
use crate::store::Stamp;

/// The team's notes, and trunk's word on which of them count. Nothing is read until it is needed.
pub struct Team<'a> {
    repo: &'a Repo,
    trunk: &'a Trunk,
    notes: OnceCell<Notes<'a>>,
    rules: OnceCell<Result<Option<Rules<'a>>>>,
    judged: Cell<Option<ObjectId>>,
    /// By line, for each entry that has been examined.
    objections: RefCell<HashMap<String, Option<Objection>>>,
}

struct Rules<'a> {
    signers: Signers,
    /// The team file alone: whoever checks must reach the same answer. An acceptance needs none.
    policy: Result<Policy<'a>>,
}

/// A record from a note. It is worth nothing until [`Team::admits`] it.
pub struct Claim(Entry);

impl Claim {
    pub fn record(&self) -> &Record {
        &self.0.record
    }
}

impl<'a> Team<'a> {
    pub fn new(repo: &'a Repo, trunk: &'a Trunk) -> Self {
        let (notes, rules, judged, objections) = Default::default();
        Self { repo, trunk, notes, rules, judged, objections }
    }

    /// With these notes in place of the ones that the ref has now.
    pub fn with_notes(repo: &'a Repo, trunk: &'a Trunk, notes: Notes<'a>) -> Self {
        Self { notes: notes.into(), ..Self::new(repo, trunk) }
    }

    /// Whether this repository shares verdicts at all.
    pub fn exists(&self) -> bool {
        self.notes().tip.is_some() || !matches!(self.rules(), Ok(None))
    }

    /// From now on, this commit's own note is read even if the index does not lead to it.
    pub fn look_at(&self, commit: Option<ObjectId>) {
        self.judged.set(commit);
    }

    /// The records about a tree, or the verdicts on changes with one change key.
    pub fn claims(&self, key: &str) -> Vec<Claim> {
        let notes = self.notes();
        let commits: BTreeSet<_> = notes.commits_under(key).into_iter().chain(self.judged.get()).collect();
        let entries = commits.into_iter().flat_map(|commit| entries(notes, commit));
        entries.filter(|entry| entry.record.keys().any(|own| own == key)).map(Claim).collect()
    }

    /// Whether a record is in its commit's note and in the index, whoever signed it.
    pub fn has(&self, (commit, record): &Outgoing) -> bool {
        entries(self.notes(), *commit).any(|entry| entry.record == *record)
            && record.keys().all(|key| self.notes().commits_under(&key).contains(commit))
    }

    pub fn admits(&self, claim: &Claim) -> Result<bool> {
        Ok(self.objection(&claim.0)?.is_none())
    }

    /// Why the team would not take this clone's own verdict, whoever signed it.
    pub fn shortfall(&self, stamp: &Stamp) -> Result<Option<Shortfall>> {
        match self.rules()? {
            Some(rules) if stamp.passes() => {
                policy::shortfall(stamp, rules.policy.as_ref().map_err(Clone::clone)?)
            }
            _ => Ok(None),
        }
    }

    /// What was wrong with the notes that a judgement of `commit` came across.
    pub fn objections(&self, commit: ObjectId) -> Result<Vec<Objection>> {
        let mut found: Vec<_> = self.objections.borrow().values().flatten().cloned().collect();
        found.sort_by_key(ToString::to_string);
        found.dedup();
        if found.is_empty() {
            let tree = self.repo.tree_of(commit)?;
            let lines = self.notes().lines(commit);
            let entries: Vec<_> = lines.iter().filter_map(|line| Entry::parse(line)).collect();
            if self.rules()?.is_none() {
                found.push(self.why_no_rules());
            } else if !lines.is_empty() && !entries.iter().any(|entry| entry.record.tree() == tree) {
                found.push(if entries.is_empty() { Objection::Unreadable } else { Objection::OtherTree });
            }
        }
        Ok(found)
    }

    /// Whether `next` lacks a failed review that counts here. Without it, an older pass would stand again.
    pub fn loses_a_failure(&self, next: &Notes<'a>) -> Result<bool> {
        let next_team = Self::with_notes(self.repo, self.trunk, *next);
        let is_failure = |entry: &Entry| matches!(&entry.record, Record::Verdict(stamp) if !stamp.passes());
        for commit in self.notes().differences(next)? {
            for entry in entries(self.notes(), commit).filter(is_failure) {
                let line = entry.line();
                let finds =
                    |team: &Self, key: &str| team.claims(key).iter().any(|claim| claim.0.line() == line);
                let is_lost = !entries(next, commit).any(|kept| kept.line() == line)
                    || entry.record.keys().any(|key| finds(self, &key) && !finds(&next_team, &key));
                if is_lost && self.objection(&entry)?.is_none() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn objection(&self, entry: &Entry) -> Result<Option<Objection>> {
        let line = entry.line();
        if let Some(known) = self.objections.borrow().get(&line) {
            return Ok(known.clone());
        }
        let signature =
            self.rules()?.map_or(Ok(Some(self.why_no_rules())), |rules| rules.signers.objection(entry))?;
        let objection = match (signature, &entry.record) {
            (None, Record::Verdict(stamp)) => self.shortfall(stamp)?.map(Objection::Policy),
            (objection, _) => objection,
        };
        self.objections.borrow_mut().insert(line, objection.clone());
        Ok(objection)
    }

    fn why_no_rules(&self) -> Objection {
        let is_unfetched = self.trunk.tip.is_none() && !self.repo.remotes().is_empty();
        if is_unfetched { Objection::NoTrunk } else { Objection::NoSigners }
    }

    fn notes(&self) -> &Notes<'a> {
        self.notes.get_or_init(|| self.repo.notes().unwrap_or(self.repo.notes_at(None)))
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

fn entries(notes: &Notes, commit: ObjectId) -> impl Iterator<Item = Entry> + use<> {
    notes.lines(commit).into_iter().filter_map(|line| Entry::parse(&line))
}
