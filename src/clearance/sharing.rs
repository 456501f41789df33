//! What another clone needs in order to clear the same commits as this one.

use std::collections::HashSet;

use super::{Candidate, Clearance, Cleared, Inquiry};
use crate::error::Result;
use crate::git::ObjectId;
use crate::mask::mask_data;
use crate::store::{Stamp, Verdict};
use crate::team::{Outgoing, Record, Replay};

/// How far back along trunk verdicts are still published. Each costs a signature, and no gate needs them.
const SETTLED_COMMITS: usize = 100;

impl Clearance<'_> {
    /// This clone's records for the commits that `pushed` reach, and for `named` and what leads to it.
    pub fn to_share(&self, pushed: &[ObjectId], named: Option<ObjectId>) -> Result<Vec<Outgoing>> {
        let (repo, settled) = (self.repo, &self.trunk.settled);
        let tips: Vec<_> = pushed.iter().copied().chain(named).collect();
        let open = repo.commits_between(settled, &tips)?;
        let is_open: HashSet<_> = open.iter().collect();
        let landed: Vec<_> = pushed.iter().copied().filter(|tip| settled.contains(tip)).collect();
        let landed = repo.latest_commits(&landed, SETTLED_COMMITS)?;

        let (mut outgoing, mut seen) = (Vec::new(), HashSet::new());
        for &commit in open.iter().chain(&landed).chain(&tips).filter(|&&commit| seen.insert(commit)) {
            outgoing
                .extend(self.own_records(repo.tree_of(commit)?)?.into_iter().map(|record| (commit, record)));
        }
        let own_tips = tips.iter().filter(|&&tip| Some(tip) == named || repo.is_own_commit(tip));
        for &tip in own_tips.filter(|tip| is_open.contains(tip)) {
            // Where the rule has no answer, as in a shallow clone, nothing rests on a replay.
            outgoing.extend(self.replays_under(tip).unwrap_or_default());
        }
        Ok(outgoing)
    }

    /// Whether a candidate is cleared through a verdict that does not meet trunk's policy.
    pub(super) fn falls_short_of_team(&self, candidate: &Candidate) -> Result<bool> {
        if !self.team().exists() {
            return Ok(false);
        }
        for (_, cleared) in self.grounds(candidate)? {
            if let Cleared::Verdict(stamp) | Cleared::Replay { original: stamp, .. } = cleared
                && self.team().shortfall(&stamp)?.is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each step by which a candidate is cleared: its own, and those of the bases and parents that it rests on.
    fn grounds(&self, candidate: &Candidate) -> Result<Vec<(Candidate, Cleared)>> {
        let (inquiry, mut seen) = (Inquiry::default(), HashSet::new());
        let (mut waiting, mut grounds) = (vec![candidate.clone()], Vec::new());
        while let Some(candidate) = waiting.pop() {
            let Some(cleared) = self.clear(&candidate, &inquiry, 0)? else { continue };
            let earlier = match &cleared {
                Cleared::Verdict(stamp) => vec![stamp.base],
                Cleared::CleanMerge => candidate.parents.clone(),
                Cleared::Replay { onto, .. } | Cleared::AcceptedReplay { onto, .. } => vec![*onto],
                Cleared::Settled | Cleared::Accepted(_) => Vec::new(),
            };
            for commit in earlier.into_iter().filter(|&id| id != self.repo.empty_tree() && seen.insert(id)) {
                waiting.push(Candidate::of_commit(self.repo, commit)?);
            }
            grounds.push((candidate, cleared));
        }
        Ok(grounds)
    }

    /// The rebases and squashes that a commit rests on, each with this clone's records on its original.
    fn replays_under(&self, tip: ObjectId) -> Result<Vec<Outgoing>> {
        let (candidate, mut outgoing) = (Candidate::of_commit(self.repo, tip)?, Vec::new());
        // An original may have failed since its replay was published.
        let published = self.records.replays(candidate.tree)?.into_iter();
        let mut originals: Vec<_> = published.map(|replay| (tip, replay.original_tree)).collect();
        for (step, cleared) in self.grounds(&candidate)? {
            let Some(commit) = step.commit else { continue };
            let (base, original_tree, original_base) = match cleared {
                Cleared::Replay { original, onto } => (onto, original.tree, original.base),
                Cleared::AcceptedReplay { original, onto } => {
                    (onto, original.tree, original.base.unwrap_or(onto))
                }
                _ => continue,
            };
            outgoing.push((
                commit,
                Record::Replay(Replay { tree: step.tree, base, original_tree, original_base }),
            ));
            originals.push((commit, original_tree));
        }
        for (commit, tree) in originals {
            outgoing.extend(self.own_records(tree)?.into_iter().map(|record| (commit, record)));
        }
        Ok(outgoing)
    }

    fn own_records(&self, tree: ObjectId) -> Result<Vec<Record>> {
        let store = self.records.store;
        let readable = store.stamps(tree)?.into_iter().filter(|stamp| stamp.verdict != Verdict::Error);
        let verdicts = readable.map(|stamp| {
            Record::Verdict(mask_data(&Stamp { findings_seen: None, checkout: None, ..stamp }).into())
        });
        Ok(verdicts
            .chain(store.acceptance(tree).map(|accepted| Record::Acceptance(mask_data(&accepted))))
            .collect())
    }
}
