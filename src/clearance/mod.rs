//! The one rule: whether a commit is cleared to land. `docs/gate.md` numbers its four clauses.
//!
//! A commit is cleared by a record of its own, or through commits that are cleared in turn: a verdict's
//! base, a merge's parents, the commit under a replay. `records` finds verdicts and acceptances, `carry`
//! finds one that carries over, and every pass then goes through `Clearance::clears`, where an open
//! finding or a teammate's `dissent` stops it. No model is called, and nothing is written.

mod candidate;
mod carry;
mod dissent;
mod explain;
mod reason;
mod records;
mod replay;
mod sharing;
mod steps;
mod strays;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

pub use candidate::Candidate;
pub use dissent::TeamOpinion;
pub use reason::{Dissent, Reason, TeamFinding};
pub use steps::Overrides;
pub use strays::untracked_in;

use self::records::Records;
use crate::error::Result;
use crate::findings;
use crate::git::{ObjectId, Repo};
use crate::policy::Trunk;
use crate::store::{Acceptance, Stamp, Store};
use crate::team::Team;

/// The longest chain of verdicts and merges that is followed. Past it, one whole review is needed.
const MAX_CHAIN: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Decision {
    Cleared(Cleared),
    Blocked(Reason),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cleared {
    /// Clause 1: it brings nothing new.
    Settled,
    Accepted(Acceptance),
    Verdict(Stamp),
    CleanMerge,
    /// The pass that carries over, and the cleared commit on which its change now stands.
    Replay {
        original: Stamp,
        onto: ObjectId,
    },
    AcceptedReplay {
        original: Acceptance,
        onto: ObjectId,
    },
}

pub struct Clearance<'a> {
    repo: &'a Repo,
    trunk: &'a Trunk,
    records: Records<'a>,
    /// Fork points by the tips that they are of.
    forks: RefCell<HashMap<Vec<ObjectId>, ObjectId>>,
    /// Where each reviewed stack can be split, by its tree and base.
    layers: RefCell<HashMap<(ObjectId, ObjectId), Vec<ObjectId>>>,
}

/// What one judgement knows as it follows bases and parents.
#[derive(Default)]
struct Inquiry {
    /// Commits that the landing need not answer for, with their ancestors.
    held: Vec<ObjectId>,
    cleared: RefCell<HashMap<ObjectId, bool>>,
    /// The first finding or dissent that kept a pass from counting.
    obstacle: OnceCell<Reason>,
}

/// One commit on the way, with all that the clauses need to know of it.
#[derive(Clone, Copy)]
struct Query<'q> {
    candidate: &'q Candidate,
    /// The candidate's nearest settled ancestor.
    fork: ObjectId,
    inquiry: &'q Inquiry,
    /// How many commits it is from the one that would land.
    depth: usize,
}

impl Inquiry {
    fn given(held: &[ObjectId]) -> Self {
        Self { held: held.into(), ..Self::default() }
    }
}

impl<'a> Clearance<'a> {
    pub fn new(repo: &'a Repo, trunk: &'a Trunk, store: &'a Store) -> Self {
        Self::with_team(repo, trunk, store, Team::new(repo, trunk))
    }

    pub fn with_team(repo: &'a Repo, trunk: &'a Trunk, store: &'a Store, team: Team<'a>) -> Self {
        Self {
            repo,
            trunk,
            records: Records::new(store, team),
            forks: RefCell::default(),
            layers: RefCell::default(),
        }
    }

    pub fn team(&self) -> &Team<'a> {
        &self.records.team
    }

    /// The whole rule. `held` are the commits that the destination has already.
    pub fn judge(&self, candidate: &Candidate, held: &[ObjectId]) -> Result<Decision> {
        let inquiry = Inquiry::given(held);
        self.team().also_read_note_of(candidate.commit);
        let cleared = self.clear(candidate, &inquiry, 0)?;
        self.decision(cleared, candidate, &inquiry)
    }

    /// Whether a candidate brings nothing new, or has a record of its own from its fork point. Most landings
    /// end here, before the caller has to work out what the destination holds.
    pub fn is_plainly_cleared(&self, candidate: &Candidate) -> Result<bool> {
        self.team().also_read_note_of(candidate.commit);
        if self.records.acceptance(candidate.tree)?.is_some() {
            return Ok(true);
        }
        // What keeps the fork point from being known, `judge` will say.
        let Ok(fork) = self.fork(candidate) else { return Ok(false) };
        if self.repo.tree_of(fork)? == candidate.tree {
            return Ok(true);
        }
        match self.own_verdict(candidate, fork)? {
            Some(stamp) if self.trunk.fault.is_none() => {
                self.clears(&stamp, Query { candidate, fork, inquiry: &Inquiry::default(), depth: 0 })
            }
            _ => Ok(false),
        }
    }

    /// How a commit is cleared for any destination, if it is.
    pub fn grounds_of(&self, commit: ObjectId) -> Result<Option<Cleared>> {
        self.clear(&Candidate::of_commit(self.repo, commit)?, &Inquiry::default(), 0)
    }

    /// Whether a pass for the candidate from `base` would clear it.
    pub fn would_clear_from(&self, base: ObjectId, candidate: &Candidate, held: &[ObjectId]) -> Result<bool> {
        let fork = self.fork(candidate)?;
        Ok(self.own_verdict(candidate, fork)?.is_none()
            && self.rests_on_cleared(
                base,
                Query { candidate, fork, inquiry: &Inquiry::given(held), depth: 0 },
            )?)
    }

    /// The rule without clause 1, as bare `gate` has it: a verdict is always wanted.
    pub fn judge_bare(&self, candidate: &Candidate) -> Result<Decision> {
        if let Some(acceptance) = self.records.acceptance(candidate.tree)? {
            return Ok(Decision::Cleared(Cleared::Accepted(acceptance)));
        }
        let fork = self.fork(candidate)?;
        let inquiry = Inquiry::default();
        if self.repo.tree_of(fork)? != candidate.tree {
            let cleared = self.by_verdicts(Query { candidate, fork, inquiry: &inquiry, depth: 0 })?;
            return self.decision(cleared, candidate, &inquiry);
        }
        let stamps = self.records.of_tree(candidate.tree)?;
        let reason = if stamps.is_empty() { Reason::Unchanged } else { Reason::Failed };
        let passed = stamps.into_iter().find(Stamp::passes);
        Ok(passed.map_or(Decision::Blocked(reason), |stamp| Decision::Cleared(Cleared::Verdict(stamp))))
    }

    /// Clauses 3 and 4 alone: [`Cleared::CleanMerge`] or [`Cleared::Replay`], if no reviewer is needed.
    pub fn carried_over(&self, candidate: &Candidate) -> Result<Option<Cleared>> {
        let fork = self.fork(candidate)?;
        if self.repo.tree_of(fork)? == candidate.tree || self.own_verdict(candidate, fork)?.is_some() {
            return Ok(None);
        }
        match self.derived(Query { candidate, fork, inquiry: &Inquiry::default(), depth: 0 })? {
            // A person's word is no verdict.
            Some(Cleared::AcceptedReplay { .. }) => Ok(None),
            // Else no review could ever replace a verdict that the team refuses.
            Some(_) if self.falls_short_of_team(candidate)? => Ok(None),
            carried => Ok(carried),
        }
    }

    /// Whether a person has allowed a protected remote branch to be forced to `commit`, or deleted at it.
    /// An acceptance that only let it land in the first place does not allow a return to it.
    pub fn may_force(&self, commit: ObjectId) -> Result<bool> {
        let Some(acceptance) = self.records.acceptance(self.repo.tree_of(commit)?)? else { return Ok(false) };
        Ok(acceptance.settled || !self.repo.is_reachable(commit, &self.trunk.settled)?)
    }

    pub fn fork(&self, candidate: &Candidate) -> Result<ObjectId> {
        if let Some(&fork) = self.forks.borrow().get(candidate.tips()) {
            return Ok(fork);
        }
        let fork = self.trunk.fork_point(self.repo, candidate.tips())?;
        self.forks.borrow_mut().insert(candidate.tips().into(), fork);
        Ok(fork)
    }

    /// The rule for one commit: an acceptance, clause 1, and then the verdicts.
    fn clear(&self, candidate: &Candidate, inquiry: &Inquiry, depth: usize) -> Result<Option<Cleared>> {
        if let Some(acceptance) = self.records.acceptance(candidate.tree)? {
            return Ok(Some(Cleared::Accepted(acceptance)));
        }
        if let Some(commit) = candidate.commit
            && let [shared] = self.repo.merge_bases(commit, &inquiry.held)?[..]
            && self.repo.tree_of(shared)? == candidate.tree
        {
            return Ok(Some(Cleared::Settled));
        }
        let fork = self.fork(candidate)?;
        if self.repo.tree_of(fork)? == candidate.tree {
            return Ok(Some(Cleared::Settled));
        }
        self.by_verdicts(Query { candidate, fork, inquiry, depth })
    }

    fn is_cleared(&self, commit: ObjectId, inquiry: &Inquiry, depth: usize) -> Result<bool> {
        if let Some(&known) = inquiry.cleared.borrow().get(&commit) {
            return Ok(known);
        }
        let cleared = depth < MAX_CHAIN
            && self.clear(&Candidate::of_commit(self.repo, commit)?, inquiry, depth + 1)?.is_some();
        inquiry.cleared.borrow_mut().insert(commit, cleared);
        Ok(cleared)
    }

    fn own_verdict(&self, candidate: &Candidate, fork: ObjectId) -> Result<Option<Stamp>> {
        Ok(self.records.of_tree(candidate.tree)?.into_iter().find(|stamp| stamp.base == fork))
    }

    /// Clause 2, then 3 and 4. A failed review of the whole change overrules all that came before it.
    fn by_verdicts(&self, query: Query) -> Result<Option<Cleared>> {
        if let Some(fault) = &self.trunk.fault {
            return Err(fault.clone());
        }
        for stamp in self.records.of_tree(query.candidate.tree)? {
            let is_whole = stamp.base == query.fork;
            if is_whole || (stamp.passes() && self.rests_on_cleared(stamp.base, query)?) {
                return Ok(if self.clears(&stamp, query)? { Some(Cleared::Verdict(stamp)) } else { None });
            }
        }
        self.derived(query)
    }

    /// Whether `base` lies between the fork point and the candidate, and is cleared.
    fn rests_on_cleared(&self, base: ObjectId, query: Query) -> Result<bool> {
        Ok(self.repo.has_object(base)
            && self.repo.is_ancestor(query.fork, base)?
            && self.repo.is_reachable(base, &query.candidate.parents)?
            && self.is_cleared(base, query.inquiry, query.depth)?)
    }

    /// A pass counts unless a finding has opened since, about code that the candidate brings, or a teammate's
    /// failure stands.
    fn clears(&self, stamp: &Stamp, query: Query) -> Result<bool> {
        let Query { candidate, fork, inquiry, .. } = query;
        if !stamp.passes() {
            return Ok(false);
        }
        let open =
            findings::open_in(self.records.store, self.repo, fork, candidate.tree, stamp.findings_seen)?;
        let obstacle = match open {
            Some(id) => Reason::OpenFinding(id),
            None => match self.opinion(candidate, fork, stamp.tree)?.dissent.into_iter().next() {
                Some(dissent) => Reason::Dissent(dissent.into()),
                None => return Ok(true),
            },
        };
        inquiry.obstacle.get_or_init(|| obstacle);
        Ok(false)
    }

    /// Clauses 3 and 4: a clean merge of cleared commits, or a pass that carries over.
    fn derived(&self, query: Query) -> Result<Option<Cleared>> {
        let candidate = query.candidate;
        // A merge that cannot be tried carries nothing over, and a review of the result still clears it.
        if self.merges_cleared_parents(candidate, query.inquiry, query.depth)?
            && self.repo.merge_commits(&candidate.parents).is_ok_and(|tree| tree == Some(candidate.tree))
        {
            return Ok(Some(Cleared::CleanMerge));
        }
        if let Some(cleared) = self.without_strays(query)? {
            return Ok(Some(cleared));
        }
        if let Some(cleared) = self.replayed_by_signer(query)? {
            return Ok(Some(cleared));
        }
        if self.trunk.settings.replay { self.replayed(query) } else { Ok(None) }
    }

    fn merges_cleared_parents(&self, candidate: &Candidate, inquiry: &Inquiry, depth: usize) -> Result<bool> {
        if candidate.parents.len() < 2 {
            return Ok(false);
        }
        for &parent in candidate.parents.iter().rev() {
            if !self.is_cleared(parent, inquiry, depth)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
