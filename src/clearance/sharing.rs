//! What another clone needs in order to clear the same commits as this one.
//!
//! That is more than the verdict on a tip: also those on the commits under it, the replays that join
//! them, and what people decided. Each record is masked, and is stripped of what means nothing in
//! another clone.

use std::collections::HashSet;

use super::candidate::Candidate;
use super::steps::ClearedStep;
use super::{Clearance, Cleared, Inquiry, strays};
use crate::error::Result;
use crate::findings::SharedState;
use crate::git::ObjectId;
use crate::mask::mask_data;
use crate::store::{Stamp, Verdict};
use crate::team::{Outgoing, Replay, TeamRecord, Topic};

/// How far back along trunk verdicts are still published. Each costs a signature, and no gate needs them.
const SETTLED_COMMITS: usize = 100;

impl Clearance<'_> {
    /// This clone's records for the commits that `pushed` reach, and for `named` and what leads to it.
    pub fn to_share(&self, pushed: &[ObjectId], named: Option<ObjectId>) -> Result<Vec<Outgoing>> {
        let repo = self.repo;
        let settled = &self.trunk.settled;
        let tips: Vec<_> = pushed.iter().copied().chain(named).collect();
        let open = repo.commits_between(settled, &tips)?;
        let settled_tips: Vec<_> = pushed.iter().copied().filter(|tip| settled.contains(tip)).collect();
        let landed = repo.latest_commits(&settled_tips, SETTLED_COMMITS)?;

        let mut outgoing = Vec::new();
        let mut seen = HashSet::new();
        for &commit in open.iter().chain(&landed).chain(&tips) {
            if seen.insert(commit) {
                outgoing.extend(self.own_records(commit, repo.tree_of(commit)?)?);
                outgoing.extend(self.findings_among_strays(commit)?);
            }
        }
        let open: HashSet<_> = open.into_iter().collect();
        for &tip in &tips {
            if open.contains(&tip) && (Some(tip) == named || repo.is_own_commit(tip)) {
                // Where the rule has no answer, as in a shallow clone, nothing rests on a replay.
                outgoing.extend(self.replays_under(tip).unwrap_or_default());
            }
        }
        Ok(outgoing)
    }

    /// This clone's pauses, and its waivers of findings that the team has been told of. Other waivers travel
    /// with the verdict that rests on them.
    pub fn decisions_to_share(&self) -> Result<Vec<Outgoing>> {
        if !self.team().has_signers()? {
            return Ok(Vec::new());
        }
        let store = self.records.store;
        let mut records: Vec<_> =
            store.pauses()?.iter().map(|pause| TeamRecord::Pause(mask_data(pause))).collect();
        for waiver in store.shared_waivers()? {
            let postings = self.team().postings(&Topic::Finding(waiver.id.clone()))?;
            if postings.iter().filter_map(|posting| posting.stamp()).any(Stamp::has_open_findings) {
                records.push(TeamRecord::Waiver(mask_data(&waiver)));
            }
        }
        let commit = self.repo.empty_tree();
        Ok(records.into_iter().map(|record| Outgoing { commit, record }).collect())
    }

    /// The rebases and squashes that a commit rests on, each with this clone's records on its original.
    fn replays_under(&self, tip: ObjectId) -> Result<Vec<Outgoing>> {
        let candidate = Candidate::of_commit(self.repo, tip)?;
        let mut outgoing = Vec::new();
        // An original may have failed since its replay was published.
        for replay in self.records.replays(candidate.tree)? {
            outgoing.extend(self.own_records(tip, replay.original_tree)?);
        }
        for ClearedStep { candidate, cleared } in self.steps(&candidate, &Inquiry::default())? {
            let Some(commit) = candidate.commit else { continue };
            let (base, original_tree, original_base) = match cleared {
                Cleared::Replay { original, onto } => (onto, original.tree, original.base),
                Cleared::AcceptedReplay { original, onto } => {
                    (onto, original.tree, original.base.unwrap_or(onto))
                }
                _ => continue,
            };
            let replay = Replay { tree: candidate.tree, base, original_tree, original_base };
            outgoing.push(Outgoing { commit, record: TeamRecord::Replay(replay) });
            outgoing.extend(self.own_records(commit, original_tree)?);
        }
        Ok(outgoing)
    }

    /// A review of a checkout with stray files is of a tree that no commit has. What it found in the commit's
    /// own files must reach the team all the same.
    fn findings_among_strays(&self, commit: ObjectId) -> Result<Vec<Outgoing>> {
        let mut outgoing = Vec::new();
        for stamp in self.records.recent()? {
            let Some(checkout) = &stamp.checkout else { continue };
            if checkout.head != Some(commit)
                || strays::restored(self.repo, stamp, self.repo.tree_of(commit)?)? != Some(stamp.tree)
            {
                continue;
            }
            let mut stamp = stamp.clone();
            stamp.findings.retain(|finding| match &finding.state {
                SharedState::Open { file, .. } => checkout.untracked.iter().all(|stray| stray.path != *file),
                SharedState::Closed | SharedState::Replaced => true,
            });
            if !stamp.findings.is_empty() {
                outgoing.push(Outgoing { commit, record: shared(stamp) });
            }
        }
        Ok(outgoing)
    }

    /// The records on `tree`, for the note of `commit`.
    fn own_records(&self, commit: ObjectId, tree: ObjectId) -> Result<Vec<Outgoing>> {
        let store = self.records.store;
        let mut records = Vec::new();
        for stamp in store.stamps(tree)? {
            if stamp.verdict != Verdict::Error {
                records.push(shared(stamp));
            }
        }
        records
            .extend(store.acceptance(tree).map(|acceptance| TeamRecord::Acceptance(mask_data(&acceptance))));
        Ok(records.into_iter().map(|record| Outgoing { commit, record }).collect())
    }
}

fn shared(stamp: Stamp) -> TeamRecord {
    TeamRecord::Verdict(mask_data(&Stamp { findings_seen: None, checkout: None, ..stamp }).into())
}
