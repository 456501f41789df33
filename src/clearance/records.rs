//! Where the rule looks for verdicts and acceptances: this clone's store, and the team's notes.
//! It reads them nowhere else. A signature is checked only where it could change the answer.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::error::Result;
use crate::git::ObjectId;
use crate::store::{Acceptance, RECENT, Stamp, Store};
use crate::team::{Claim, Record, Replay, Team};

pub(super) struct Records<'a> {
    pub store: &'a Store,
    pub team: Team<'a>,
    recent: OnceCell<Result<Vec<Stamp>>>,
    recent_acceptances: OnceCell<Result<Vec<Acceptance>>>,
}

/// The records on a change that a signer has replayed.
pub(super) struct Original {
    pub stamp: Option<Stamp>,
    pub acceptance: Option<Acceptance>,
}

impl<'a> Records<'a> {
    pub fn new(store: &'a Store, team: Team<'a>) -> Self {
        Self { store, team, recent: OnceCell::new(), recent_acceptances: OnceCell::new() }
    }

    /// One that allows a rewind comes first.
    pub fn acceptance(&self, tree: ObjectId) -> Result<Option<Acceptance>> {
        let mut found = self.store.acceptance(tree);
        for claim in self.team.claims(&tree.to_string()) {
            if let Record::Acceptance(acceptance) = claim.record()
                && found.as_ref().is_none_or(|found| acceptance.settled && !found.settled)
                && self.team.admits(&claim)?
            {
                found = Some(acceptance.clone());
            }
        }
        Ok(found)
    }

    pub fn of_tree(&self, tree: ObjectId) -> Result<Vec<Stamp>> {
        self.newest(self.store.stamps(tree)?, self.team.claims(&tree.to_string()), usize::MAX)
    }

    /// The verdicts on changes to the same paths.
    pub fn of_change(&self, change: &str) -> Result<Vec<Stamp>> {
        self.newest(self.store.stamps_of_change(change)?, self.team.claims(change), RECENT)
    }

    /// For a change whose paths are no longer the same: trunk renamed one, or took part of the change.
    pub fn recent(&self) -> Result<&[Stamp]> {
        let read = || {
            let own = self.store.recent_stamps()?;
            let claims = own.iter().flat_map(|stamp| self.team.claims(&stamp.tree.to_string())).collect();
            self.newest(own, claims, usize::MAX)
        };
        self.recent.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    pub fn recent_acceptances(&self) -> Result<&[Acceptance]> {
        self.recent_acceptances
            .get_or_init(|| self.store.recent_acceptances())
            .as_deref()
            .map_err(Clone::clone)
    }

    /// What signers have found a tree to be a clean replay of.
    pub fn replays(&self, tree: ObjectId) -> Result<Vec<Replay>> {
        let mut replays = Vec::new();
        for claim in self.team.claims(&tree.to_string()) {
            if let Record::Replay(replay) = claim.record()
                && self.team.admits(&claim)?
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
        originals
            .sort_by_key(|(_, one)| std::cmp::Reverse(one.stamp.as_ref().map(|stamp| stamp.time.clone())));
        Ok(originals)
    }

    /// The deciding verdict for each tree and base, the newest first.
    fn newest(&self, own: Vec<Stamp>, claims: Vec<Claim>, most_claims: usize) -> Result<Vec<Stamp>> {
        let claimed = claims.iter().filter_map(|claim| match claim.record() {
            Record::Verdict(stamp) => Some((&**stamp, Some(claim))),
            _ => None,
        });
        let mut all: Vec<_> = own.iter().map(|stamp| (stamp, None)).chain(claimed).collect();
        all.sort_by(|(a, _), (b, _)| b.time.cmp(&a.time).then(a.passes().cmp(&b.passes())));
        let (mut stamps, mut decided, mut admitted) = (Vec::new(), HashSet::new(), 0);
        for (stamp, claim) in all {
            match claim {
                _ if decided.contains(&(&stamp.tree, &stamp.base)) => continue,
                // The limit must never leave a pass of this clone's standing over the team's newer failure.
                Some(_) if admitted >= most_claims && stamp.passes() => continue,
                Some(claim) if !self.team.admits(claim)? => continue,
                _ => admitted += usize::from(claim.is_some()),
            }
            decided.insert((&stamp.tree, &stamp.base));
            stamps.push(stamp.clone());
        }
        Ok(stamps)
    }
}
