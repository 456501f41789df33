//! Adds this clone's records to a remote's notes, and the remote's notes to this clone's.

use std::collections::BTreeMap;
use std::time::Duration;

use super::entry::{Entry, Record};
use super::key::Key;
use super::remote::{Listing, Remote};
use super::signers::{is_intact, public_key};
use super::{Objection, Team, entries};
use crate::error::{Error, Result};
use crate::git::{Addition, NOTES_REF, Notes, ObjectId, Repo};
use crate::policy::Trunk;

/// Each lost race is someone else's success, so this many people can sync at the same instant.
const ATTEMPTS: u64 = 40;

/// A record, and the commit in whose note it belongs.
pub type Outgoing = (ObjectId, Record);

#[derive(Default)]
pub struct Synced {
    /// How many commits' notes changed there, and here by others' doing.
    pub published: usize,
    pub fetched: usize,
    /// Why the team will not count some of this clone's records.
    pub objections: Vec<Objection>,
    /// Why nothing was published. The fetch went ahead.
    pub failure: Option<Error>,
}

pub fn sync(
    repo: &Repo,
    trunk: &Trunk,
    remote: &Remote,
    listing: Listing,
    outgoing: &[Outgoing],
) -> Result<Synced> {
    let mut signer =
        Signer { repo, team: Team::new(repo, trunk), signed: Vec::new(), objections: Vec::new() };
    let (mut theirs, mut synced, mut was_refused) = (listing.notes, Synced::default(), false);
    let mut after = theirs;
    for attempt in 1..=ATTEMPTS {
        let next = match signer.additions(&theirs, outgoing) {
            Ok(additions) => theirs.with(&additions, None)?,
            Err(error) => {
                synced.failure = Some(error);
                break;
            }
        };
        synced.failure = next.tip.filter(|_| next.tip != theirs.tip).and_then(|tip| remote.push(tip).err());
        if synced.failure.is_none() {
            (synced.published, after) = (next.differences(&theirs)?.len(), next);
            break;
        }
        std::thread::sleep(Duration::from_millis(fastrand::u64(10..=40 * attempt.min(10))));
        after = remote.fetch()?.notes;
        // Once, the winner may still have been holding the ref's lock. Twice, it is no race.
        if after.tip == theirs.tip && was_refused {
            break;
        }
        (was_refused, theirs) = (after.tip == theirs.tip, after);
    }
    let ours = repo.notes()?;
    synced.fetched = news(repo, &ours, &theirs)?.len();
    if let Some(tip) = union(repo, &ours, &after)?.tip.filter(|&tip| Some(tip) != ours.tip) {
        let old = ours.tip.map(|old| old.to_string()).unwrap_or_default();
        repo.git(&["update-ref", "-m", "gainsay sync", NOTES_REF, &tip.to_string(), &old])?;
    }
    Ok(Synced { objections: signer.objections, ..synced })
}

/// This clone's notes may have gone their own way: by hand, or with another remote.
fn union<'a>(repo: &Repo, ours: &Notes<'a>, theirs: &Notes<'a>) -> Result<Notes<'a>> {
    match (ours.tip, theirs.tip) {
        (Some(own), Some(other)) if repo.is_ancestor(other, own)? => Ok(*ours),
        (Some(own), Some(other)) if !repo.is_ancestor(own, other)? => {
            ours.with(&news(repo, ours, theirs)?, Some(other))
        }
        (_, Some(_)) => Ok(*theirs),
        (_, None) => Ok(*ours),
    }
}

/// The notes that `theirs` has changed since the two were last merged.
fn news(repo: &Repo, ours: &Notes, theirs: &Notes) -> Result<BTreeMap<ObjectId, Addition>> {
    let Some(tip) = theirs.tip else { return Ok(BTreeMap::new()) };
    let shared = repo.notes_at(repo.merge_base(tip, ours.tip.as_slice())?);
    let addition = |commit| Addition {
        lines: theirs.lines(commit),
        keys: entries(theirs, commit).flat_map(|entry| entry.record.keys().collect::<Vec<_>>()).collect(),
    };
    Ok(theirs.differences(&shared)?.into_iter().map(|commit| (commit, addition(commit))).collect())
}

/// Signs each record at most once, however many commits and attempts need it.
struct Signer<'a> {
    repo: &'a Repo,
    team: Team<'a>,
    signed: Vec<Entry>,
    objections: Vec<Objection>,
}

impl Signer<'_> {
    fn additions(&mut self, notes: &Notes, outgoing: &[Outgoing]) -> Result<BTreeMap<ObjectId, Addition>> {
        let (mut additions, key) = (BTreeMap::<_, Addition>::new(), Key::of(self.repo));
        for (commit, record) in outgoing {
            // Worth saying for whoever can, but a job that only fetches has done no work of its own.
            if key.is_err() && matches!(record, Record::Replay(_)) {
                continue;
            }
            let present: Vec<_> = entries(notes, *commit).filter(|entry| entry.record == *record).collect();
            let entry = self.entry(record, present, &key)?;
            let addition = additions.entry(*commit).or_default();
            addition.keys.extend(record.keys());
            addition.lines.push(entry.line());
        }
        Ok(additions)
    }

    /// One of `present`, if a new signature would be no better.
    fn entry(&mut self, record: &Record, present: Vec<Entry>, key: &Result<Key>) -> Result<Entry> {
        for entry in &present {
            if matches!(self.team.objection(entry)?, None | Some(Objection::Policy(_))) {
                return Ok(entry.clone());
            }
        }
        let fresh = match self.signed.iter().find(|entry| entry.record == *record) {
            Some(entry) => entry.clone(),
            None => Entry::sign(record, &self.repo.user(), key.as_ref().map_err(Clone::clone)?)?,
        };
        self.signed.push(fresh.clone());
        self.objections.extend(self.team.objection(&fresh)?.filter(|new| !self.objections.contains(new)));
        // Some kinds of key never sign the same text the same way twice.
        for entry in present {
            if public_key(&entry) == public_key(&fresh) && is_intact(&entry)? {
                return Ok(entry);
            }
        }
        Ok(fresh)
    }
}
