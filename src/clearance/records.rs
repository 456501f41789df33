//! Where the rule looks for verdicts and acceptances: this clone's store, and the team's notes.
//! It reads them nowhere else. A signature is checked only where it could change the answer.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashSet;

use crate::error::Result;
use crate::git::ObjectId;
use crate::store::{Acceptance, RECENT, Stamp, Store};
use crate::team::{Posting, Replay, Team, TeamRecord, Topic};

pub(super) struct Records<'a> {
    pub store: &'a Store,
    pub team: Team<'a>,
    recent: OnceCell<Result<Vec<Stamp>>>,
    failures: OnceCell<Result<Failures>>,
    recent_acceptances: OnceCell<Result<Vec<Acceptance>>>,
}

/// The records on a change that a signer has replayed.
pub(super) struct Original {
    pub stamp: Option<Stamp>,
    pub acceptance: Option<Acceptance>,
}

impl<'a> Records<'a> {
    pub fn new(store: &'a Store, team: Team<'a>) -> Self {
        Self {
            store,
            team,
            recent: OnceCell::new(),
            failures: OnceCell::new(),
            recent_acceptances: OnceCell::new(),
        }
    }

    /// One that allows a rewind comes first.
    pub fn acceptance(&self, tree: ObjectId) -> Result<Option<Acceptance>> {
        let mut found = self.store.acceptance(tree);
        let postings = match self.team.postings(&Topic::Tree(tree)) {
            // An acceptance must work when nothing else does.
            Err(_) if found.is_some() => return Ok(found),
            postings => postings?,
        };
        for posting in postings {
            if let TeamRecord::Acceptance(acceptance) = posting.record()
                && found.as_ref().is_none_or(|found| acceptance.settled && !found.settled)
                && self.team.admits(&posting)?
            {
                found = Some(acceptance.clone());
            }
        }
        Ok(found)
    }

    pub fn of_tree(&self, tree: ObjectId) -> Result<Vec<Stamp>> {
        self.deciding(self.store.stamps(tree)?, &self.team.postings(&Topic::Tree(tree))?, usize::MAX)
    }

    /// The verdicts on changes to the same paths.
    pub fn of_change(&self, change: &str) -> Result<Vec<Stamp>> {
        let postings = self.team.postings(&Topic::Change(change.into()))?;
        self.deciding(self.store.stamps_of_change(change)?, &postings, RECENT)
    }

    /// For a change whose paths are no longer the same: trunk renamed one, or took part of the change.
    pub fn recent(&self) -> Result<&[Stamp]> {
        let read = || {
            let own = self.store.recent_stamps()?;
            let mut postings = Vec::new();
            for stamp in &own {
                postings.extend(self.team.postings(&Topic::Tree(stamp.tree))?);
            }
            self.deciding(own, &postings, usize::MAX)
        };
        self.recent.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    /// Whether this clone has a verdict of its own on the same tree and base.
    pub fn is_own(&self, stamp: &Stamp) -> Result<bool> {
        Ok(self.store.stamps(stamp.tree)?.iter().any(|own| own.base == stamp.base))
    }

    pub fn recent_acceptances(&self) -> Result<&[Acceptance]> {
        self.recent_acceptances
            .get_or_init(|| self.store.recent_acceptances())
            .as_deref()
            .map_err(Clone::clone)
    }

    pub fn failures(&self) -> Result<&Failures> {
        let read = || {
            let postings = self.team.postings(&Topic::OpenFindings)?;
            Ok(Failures { postings, damaged_notes: self.team.damaged_notes(&Topic::OpenFindings)? })
        };
        self.failures.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// What signers have found a tree to be a clean replay of.
    pub fn replays(&self, tree: ObjectId) -> Result<Vec<Replay>> {
        let mut replays = Vec::new();
        for posting in self.team.postings(&Topic::Tree(tree))? {
            if let TeamRecord::Replay(replay) = posting.record()
                && self.team.admits(&posting)?
            {
                replays.push(replay.clone());
            }
        }
        Ok(replays)
    }

    /// The changes whose replay gave `tree` in a signer's clone, each with the commit that it was put on.
    pub fn replayed_by_signer(&self, tree: ObjectId) -> Result<Vec<(ObjectId, Original)>> {
        let mut originals = Vec::new();
        for Replay { base, original_tree, original_base, .. } in self.replays(tree)? {
            let stamp = self.of_tree(original_tree)?.into_iter().find(|stamp| stamp.base == original_base);
            originals.push((base, Original { stamp, acceptance: self.acceptance(original_tree)? }));
        }
        // The newest verdict decides.
        originals.sort_by_key(|(_, one)| Reverse(one.stamp.as_ref().map(|stamp| stamp.time.clone())));
        Ok(originals)
    }

    /// The deciding verdict for each tree and base, the newest first: this clone's own, or else the team's
    /// newest pass, or else its newest failure. Clocks therefore decide nothing between people. A failure
    /// that this puts behind a pass is not lost: `dissent` holds it against that pass.
    fn deciding(
        &self,
        mut stamps: Vec<Stamp>,
        postings: &[Posting],
        most_passes: usize,
    ) -> Result<Vec<Stamp>> {
        let mut decided: HashSet<_> = stamps.iter().map(|stamp| (stamp.tree, stamp.base)).collect();
        let mut posted: Vec<_> = postings.iter().filter_map(|one| Some((one.stamp()?, one))).collect();
        posted.sort_by_key(|(stamp, _)| Reverse((stamp.passes(), &stamp.time)));
        let mut passes = 0;
        for (stamp, posting) in posted {
            let is_needless =
                decided.contains(&(stamp.tree, stamp.base)) || (stamp.passes() && passes >= most_passes);
            if !is_needless && self.team.admits(posting)? {
                passes += usize::from(stamp.passes());
                decided.insert((stamp.tree, stamp.base));
                stamps.push(stamp.clone());
            }
        }
        stamps.sort_by(|a, b| b.time.cmp(&a.time).then(a.passes().cmp(&b.passes())));
        Ok(stamps)
    }
}

/// The verdicts with open findings, and the notes that should have one and cannot be read.
pub(super) struct Failures {
    pub(super) postings: Vec<Posting>,
    pub(super) damaged_notes: Vec<ObjectId>,
}
