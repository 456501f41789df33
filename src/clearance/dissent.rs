//! What the team's notes hold against a change, whoever has passed it.
//!
//! A teammate's open finding stands while the change brings its code. A failure that lists no finding,
//! such as a failed check, stands for that tree. Only a later word of the same signer lifts either, and a
//! person's waiver lifts a finding. Otherwise an author could erase a failure by reviewing again.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::Clearance;
use super::candidate::Candidate;
use super::reason::{Dissent, TeamFinding};
use crate::error::Result;
use crate::findings::{self, ChangedCode, FindingId, SharedFinding, SharedState};
use crate::git::ObjectId;
use crate::source::Mark;
use crate::store::{SharedWaiver, Stamp};
use crate::team::{Posting, Signer, TeamRecord, Topic};

#[derive(Default)]
pub struct TeamOpinion {
    pub dissent: Vec<Dissent>,
    /// The waivers without which there would be more.
    pub waivers: Vec<SharedWaiver>,
}

impl Clearance<'_> {
    /// For a review that is about to give this clone's newest word on the candidate.
    pub fn opinion_for_review(&self, candidate: &Candidate, fork: ObjectId) -> Result<TeamOpinion> {
        let mut opinion = self.opinion(candidate, fork, candidate.tree)?;
        opinion.dissent.retain(|one| !matches!(one, Dissent::Failure(signer) if self.team().is_own(signer)));
        Ok(opinion)
    }

    /// Each form in which a listed signer has published a finding as open.
    pub fn published_forms(&self, id: &FindingId) -> Result<Vec<(TeamFinding, Mark)>> {
        let mut forms = Vec::new();
        for posting in self.team().postings(&Topic::Finding(id.clone()))? {
            for finding in posting.stamp().iter().flat_map(|stamp| &stamp.findings) {
                if let SharedState::Open { accused, .. } = finding.state
                    && finding.id == *id
                    && let Ok(signer) = self.team().signer_of(&posting)?
                {
                    forms.extend(TeamFinding::of(finding, &signer).map(|theirs| (theirs, accused)));
                }
            }
        }
        Ok(forms)
    }

    /// `reviewed` is the tree of the pass that would clear the candidate, which differs after a replay.
    pub(super) fn opinion(
        &self,
        candidate: &Candidate,
        fork: ObjectId,
        reviewed: ObjectId,
    ) -> Result<TeamOpinion> {
        let mut opinion = TeamOpinion::default();
        if !self.team().has_notes()? || !self.team().has_signers()? {
            return Ok(opinion);
        }
        let failures = self.records.failures()?;
        let mut damaged = BTreeSet::new();
        for tree in BTreeSet::from([candidate.tree, reviewed]) {
            damaged.extend(self.team().damaged_notes(&Topic::Tree(tree))?);
            opinion.dissent.extend(self.bare_failures(tree)?);
        }
        // One damaged note on other work must not stop the whole team.
        if !failures.damaged_notes.is_empty() {
            let commits = self.repo.commits_between(&self.trunk.settled, candidate.tips())?;
            damaged.extend(failures.damaged_notes.iter().filter(|commit| commits.contains(commit)));
        }
        opinion.dissent.extend(damaged.into_iter().map(Dissent::DamagedNote));
        self.add_findings(&mut opinion, &failures.postings, candidate, fork)?;
        Ok(opinion)
    }

    /// Each signer whose newest verdict on `tree` is a failure that lists no finding.
    fn bare_failures(&self, tree: ObjectId) -> Result<Vec<Dissent>> {
        let is_bare_failure = |stamp: &Stamp| !stamp.passes() && !stamp.has_open_findings();
        let postings = self.team().postings(&Topic::Tree(tree))?;
        let mut verdicts: Vec<_> = postings.iter().filter_map(|one| Some((one.stamp()?, one))).collect();
        let mut dissent = Vec::new();
        if !verdicts.iter().any(|(stamp, _)| is_bare_failure(stamp)) {
            return Ok(dissent);
        }
        verdicts.sort_by(|(a, _), (b, _)| b.time.cmp(&a.time));
        let own_stamps = self.records.store.stamps(tree)?;
        let mut seen_signers = BTreeSet::new();
        for (stamp, posting) in verdicts {
            let Ok(signer) = self.team().signer_of(posting)? else { continue };
            if !seen_signers.insert(signer.key.clone()) || !is_bare_failure(stamp) {
                continue;
            }
            let has_later_word_here =
                own_stamps.iter().any(|own| own.time > stamp.time) && self.team().is_own(&signer);
            if !has_later_word_here {
                dissent.push(Dissent::Failure(signer));
            }
        }
        Ok(dissent)
    }

    fn add_findings(
        &self,
        opinion: &mut TeamOpinion,
        failures: &[Posting],
        candidate: &Candidate,
        fork: ObjectId,
    ) -> Result<()> {
        let change = OnceCell::new();
        let mut decided = BTreeSet::new();
        for posting in failures {
            let Some(stamp) = posting.stamp() else { continue };
            for finding in &stamp.findings {
                let SharedState::Open { file, line, severity, accused, code } = &finding.state else {
                    continue;
                };
                let mut place = (file.clone(), *line);
                let mut block = finding.block;
                if stamp.tree != candidate.tree {
                    let change =
                        change.get_or_init(|| ChangedCode::of_trees(self.repo, fork, candidate.tree));
                    let change = change.as_ref().map_err(Clone::clone)?;
                    let Some(location) = findings::locate_unchanged(code, change)? else { continue };
                    place = (location.citation.path, line.and(location.number).map(|number| number + 1));
                    block = location.observation.block;
                }
                let Ok(signer) = self.team().signer_of(posting)? else { continue };
                // The clone that raised it has the whole record, and may know of a closing that is not published.
                let is_known_here =
                    self.team().is_own(&signer) && findings::is_remembered(self.records.store, &finding.id)?;
                if is_known_here || !decided.insert((finding.id.clone(), signer.key.clone(), *accused)) {
                    continue;
                }
                if let Some(waiver) = self.waiver_of(&finding.id, *accused)? {
                    opinion.waivers.push(waiver);
                } else if !self.has_closed(&signer, &finding.id, block)? {
                    let (file, line) = place;
                    let id = finding.id.clone();
                    opinion.dissent.push(Dissent::Finding(TeamFinding {
                        id,
                        file,
                        line,
                        severity: *severity,
                        signer,
                    }));
                }
            }
        }
        Ok(())
    }

    fn waiver_of(&self, id: &FindingId, accused: Mark) -> Result<Option<SharedWaiver>> {
        if let Some(own) = self.records.store.shared_waiver(id)?
            && own.accused.contains(&accused)
        {
            return Ok(Some(own));
        }
        self.teammates_waiver(id, accused)
    }

    /// A listed person's waiver of a finding, for these accused lines.
    pub fn teammates_waiver(&self, id: &FindingId, accused: Mark) -> Result<Option<SharedWaiver>> {
        for posting in &self.team().postings(&Topic::Finding(id.clone()))? {
            if let TeamRecord::Waiver(waiver) = posting.record()
                && waiver.accused.contains(&accused)
                && self.team().admits(posting)?
            {
                return Ok(Some(waiver.clone()));
            }
        }
        Ok(None)
    }

    /// The signer's newest word decides, but one given for this very block comes first. So a fix around the
    /// accused lines survives later edits, and does not survive its revert.
    fn has_closed(&self, signer: &Signer, id: &FindingId, block: Mark) -> Result<bool> {
        let postings = self.team().postings(&Topic::Finding(id.clone()))?;
        let mut statements: Vec<(&SharedFinding, &Stamp)> = Vec::new();
        for posting in &postings {
            if let Some(stamp) = posting.stamp()
                && self.team().signer_of(posting)?.is_ok_and(|other| other.key == signer.key)
            {
                statements.extend(
                    stamp.findings.iter().filter(|stated| stated.id == *id).map(|stated| (stated, stamp)),
                );
            }
        }
        statements.retain(|(stated, _)| stated.block == block || stated.state != SharedState::Replaced);
        let deciding = statements
            .iter()
            .max_by_key(|(stated, stamp)| (stated.block == block, &stamp.time, stated.is_open()));
        Ok(deciding.is_some_and(|(stated, _)| !stated.is_open()))
    }
}
