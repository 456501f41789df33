//! When this clone's records go to the team: on `gainsay sync`, and with a push. The team's also come
//! here before a review of a teammate's commits.
//!
//! `clearance` says which records some commits need, and `team` signs and sends them. A record names paths,
//! so none leaves for work that the remote lacks, unless that work is on its way.

use std::time::Duration;

use crate::clearance::Clearance;
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::policy::Trunk;
use crate::store::Store;
use crate::team::{self, Outgoing, Remote, Synced, Team, Topic};

/// For each run of git while a push or a review waits.
const DEADLINE_UNASKED: Duration = Duration::from_secs(30);
const LOCK: &str = "locks/sync";

pub struct Sharer<'a> {
    pub repo: &'a Repo,
    pub trunk: &'a Trunk,
    pub store: &'a Store,
}

pub struct FullSync {
    pub synced: Synced,
    /// Whether the current branch has records that wait for its push.
    pub is_held_back: bool,
}

impl<'a> Sharer<'a> {
    /// Publishes for all that the remote has, and for `named` even if it lacks that.
    pub fn sync(&self, remote: &Remote<'a>, named: Option<ObjectId>) -> Result<FullSync> {
        let _one_at_a_time = self.store.lock(LOCK)?;
        let listing = remote.fetch()?;
        let clearance = self.clearance(Team::with_notes(self.repo, self.trunk, listing.notes));
        let mut outgoing = lacking(&clearance, &listing.tips)?;

        // These are sent even if they are there, so that a signature which does not count is replaced.
        let mut current = clearance.to_share(&[], named.or(self.repo.head()?))?;
        let mut unpushed = Vec::new();
        for one in &current {
            if named.is_none()
                && !clearance.team().has(one)?
                && !self.repo.is_reachable(one.commit, &listing.tips)?
            {
                unpushed.push(one.clone());
            }
        }
        let is_held_back = !unpushed.is_empty() && !remote.enforces();
        if is_held_back {
            current.retain(|one| !unpushed.contains(one));
        }
        outgoing.extend(current);
        let synced = team::exchange(self.repo, self.trunk, remote, listing.notes, &outgoing)?;
        Ok(FullSync { synced, is_held_back })
    }

    pub fn has_team(&self) -> Result<bool> {
        Team::new(self.repo, self.trunk).has_signers()
    }

    /// Whether trunk lists signers, and the notes as last fetched lack a record that these commits need.
    pub fn is_due(&self, tips: &[ObjectId]) -> Result<bool> {
        let clearance = self.clearance(Team::new(self.repo, self.trunk));
        Ok(clearance.team().has_signers()? && !lacking(&clearance, tips)?.is_empty())
    }

    /// Publishes for commits that are about to be pushed, so that the verdict is there before any check starts.
    pub fn publish_ahead_of(&self, remote: &str, tips: &[ObjectId]) -> Result<Synced> {
        let remote = Remote::named(self.repo, Some(remote))?.within(DEADLINE_UNASKED);
        let _one_at_a_time = self.store.lock(LOCK)?;
        let notes = remote.fetch()?.notes;
        let clearance = self.clearance(Team::with_notes(self.repo, self.trunk, notes));
        team::exchange(self.repo, self.trunk, &remote, notes, &lacking(&clearance, tips)?)
    }

    /// Fetches the notes if some of the commits under `tips` came from a remote, and nothing here is about the
    /// newest of those. `git pull` brings no notes, and without them that commit would be paid for again.
    pub fn catch_up_on(&self, tips: &[ObjectId]) -> Result<()> {
        let team = Team::new(self.repo, self.trunk);
        if !self.trunk.settings.auto_sync || !team.has_signers()? || self.repo.remotes().is_empty() {
            return Ok(());
        }
        let unpushed = self.repo.commits_between(&self.repo.tips("refs/remotes/")?, tips)?;
        let commits = self.repo.commits_between(&self.trunk.settled, tips)?;
        let Some(&pushed) = commits.iter().find(|commit| !unpushed.contains(commit)) else { return Ok(()) };
        let tree = self.repo.tree_of(pushed)?;
        if !self.store.stamps(tree)?.is_empty() || !team.postings(&Topic::Tree(tree))?.is_empty() {
            return Ok(());
        }
        let remote = Remote::named(self.repo, None)?.within(DEADLINE_UNASKED);
        let _one_at_a_time = self.store.lock(LOCK)?;
        team::exchange(self.repo, self.trunk, &remote, remote.fetch()?.notes, &[]).map(drop)
    }

    fn clearance(&self, team: Team<'a>) -> Clearance<'a> {
        Clearance::with_team(self.repo, self.trunk, self.store, team)
    }
}

fn lacking(clearance: &Clearance, tips: &[ObjectId]) -> Result<Vec<Outgoing>> {
    let mut lacking = Vec::new();
    for one in clearance.to_share(tips, None)?.into_iter().chain(clearance.decisions_to_share()?) {
        if !clearance.team().has(&one)? {
            lacking.push(one);
        }
    }
    Ok(lacking)
}
