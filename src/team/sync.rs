//! Adds this clone's records to a remote's notes, and the remote's notes to this clone's.
//!
//! The push is never forced. Whoever loses a race fetches the winner's notes and adds to those, so no line
//! is ever lost.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::entry::{NoteEntry, Outgoing, TeamRecord, Topic};
use super::key::Key;
use super::remote::Remote;
use super::signers::{is_intact, public_key};
use super::{Rejection, Team, entries};
use crate::error::{Error, Result};
use crate::git::{NOTES_REF, NoteAddition, Notes, ObjectId, Repo};
use crate::policy::Trunk;

/// Each lost race is someone else's success, so this many people can sync at the same instant.
const ATTEMPTS: u64 = 40;

/// What a sync did.
#[derive(Default)]
pub struct Synced {
    /// How many notes changed there.
    pub published: usize,
    /// How many changed here by others' doing.
    pub fetched: usize,
    /// Why the team will not count some of this clone's records.
    pub rejections: Vec<Rejection>,
    /// Why nothing was published. The fetch went ahead.
    pub failure: Option<Error>,
}

/// `theirs` are the remote's notes, as just fetched.
pub fn exchange<'a>(
    repo: &'a Repo,
    trunk: &'a Trunk,
    remote: &Remote<'a>,
    mut theirs: Notes<'a>,
    outgoing: &[Outgoing],
) -> Result<Synced> {
    let mut signing =
        Signing { repo, team: Team::new(repo, trunk), signed: Vec::new(), rejections: Vec::new() };
    let mut synced = Synced::default();
    let mut pushed = None;
    let mut was_refused = false;
    for attempt in 1..=ATTEMPTS {
        let next = match signing.additions(&theirs, outgoing) {
            Ok(additions) => theirs.with(&additions, None)?,
            Err(error) => {
                synced.failure = Some(error);
                break;
            }
        };
        synced.failure = match next.tip {
            Some(tip) if next.tip != theirs.tip => remote.push(tip).err(),
            _ => None,
        };
        if synced.failure.is_none() {
            synced.published = next.differences(&theirs)?.len();
            pushed = Some(next);
            break;
        }
        std::thread::sleep(Duration::from_millis(fastrand::u64(10..=40 * attempt.min(10))));
        let latest = remote.fetch()?.notes;
        let is_unmoved = latest.tip == theirs.tip;
        // Once, the winner may still have been holding the ref's lock. Twice, it is no race.
        if is_unmoved && was_refused {
            break;
        }
        was_refused = is_unmoved;
        theirs = latest;
    }
    let ours = repo.notes()?;
    synced.fetched = news(repo, &ours, &theirs)?.len();
    if let Some(tip) = union(repo, &ours, &pushed.unwrap_or(theirs))?.tip
        && Some(tip) != ours.tip
    {
        let old = ours.tip.map(|old| old.to_string()).unwrap_or_default();
        repo.git(&["update-ref", "-m", "gainsay sync", NOTES_REF, &tip.to_string(), &old])?;
    }
    Ok(Synced { rejections: signing.rejections, ..synced })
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
fn news(repo: &Repo, ours: &Notes, theirs: &Notes) -> Result<BTreeMap<ObjectId, NoteAddition>> {
    let mut news = BTreeMap::new();
    let Some(tip) = theirs.tip else { return Ok(news) };
    let shared = repo.notes_at(repo.merge_base(tip, ours.tip.as_slice())?);
    for commit in theirs.differences(&shared)? {
        let lines = theirs.lines(commit)?;
        let entries = lines.iter().filter_map(|line| NoteEntry::parse(line));
        let keys = entries.flat_map(|entry| keys_of(&entry.record)).collect();
        news.insert(commit, NoteAddition { lines, keys });
    }
    Ok(news)
}

fn keys_of(record: &TeamRecord) -> BTreeSet<String> {
    record.topics().iter().map(Topic::key).collect()
}

/// Signs each record at most once, however many commits and attempts need it.
struct Signing<'a> {
    repo: &'a Repo,
    team: Team<'a>,
    signed: Vec<NoteEntry>,
    rejections: Vec<Rejection>,
}

impl Signing<'_> {
    fn additions(
        &mut self,
        notes: &Notes,
        outgoing: &[Outgoing],
    ) -> Result<BTreeMap<ObjectId, NoteAddition>> {
        let mut additions = BTreeMap::<_, NoteAddition>::new();
        let key = Key::of(self.repo);
        for Outgoing { commit, record } in outgoing {
            // These are worth saying for whoever can, but no reason to fail a job that only fetches.
            if key.is_err() && matches!(record, TeamRecord::Replay(_) | TeamRecord::Pause(_)) {
                continue;
            }
            let mut present = entries(notes, *commit)?;
            present.retain(|entry| entry.record == *record);
            self.team.also_read_note_of(self.repo.commit_of(*commit));
            let entry = self.entry(record, present, &key)?;
            let addition = additions.entry(*commit).or_default();
            addition.keys.extend(keys_of(record));
            addition.lines.push(entry.line);
        }
        Ok(additions)
    }

    /// One of `present`, if a new signature would be no better.
    fn entry(
        &mut self,
        record: &TeamRecord,
        present: Vec<NoteEntry>,
        key: &Result<Key>,
    ) -> Result<NoteEntry> {
        for entry in &present {
            if matches!(self.team.examine(entry)?, Ok(_) | Err(Rejection::Policy(_))) {
                return Ok(entry.clone());
            }
        }
        let fresh = match self.signed.iter().find(|entry| entry.record == *record) {
            Some(entry) => entry.clone(),
            None => NoteEntry::sign(record, &self.repo.user(), key.as_ref().map_err(Clone::clone)?)?,
        };
        self.signed.push(fresh.clone());
        if let Err(rejection) = self.team.examine(&fresh)?
            && !self.rejections.contains(&rejection)
        {
            self.rejections.push(rejection);
        }
        // Some kinds of key never sign the same text the same way twice.
        for entry in present {
            if public_key(&entry) == public_key(&fresh) && is_intact(&entry)? {
                return Ok(entry);
            }
        }
        Ok(fresh)
    }
}
