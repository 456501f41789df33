//! The team's part in a review: what its notes hold against the change, and whether it awaits this verdict.
//!
//! The gate asks `clearance` the same question, so a review never passes what the gate would then block.

use super::Workspace;
use super::context::Review;
use super::outcome::{Finding, Kind};
use super::verdict::WordedDissent;
use crate::clearance::{Clearance, Dissent, TeamFinding, TeamOpinion};
use crate::error::Result;
use crate::findings::FindingId;
use crate::policy::Trunk;
use crate::share::Sharer;
use crate::source::Mark;

pub(super) fn opinion(review: &Review) -> Result<TeamOpinion> {
    match &review.subject.range {
        Some(range) if range.stamps && !review.request.replays_history => {
            let clearance = Clearance::new(review.workspace.repo()?, &range.trunk, &review.workspace.store);
            clearance.opinion_for_review(&range.candidate, range.origin)
        }
        _ => Ok(TeamOpinion::default()),
    }
}

/// Adds the teammates' findings to this review's. Where both have one id, the open one is shown.
pub(super) fn list_findings(dissent: &[Dissent], findings: &mut Vec<Finding>) {
    for one in dissent {
        let Dissent::Finding(theirs) = one else { continue };
        findings.retain(|own| own.id != theirs.id || own.disposition.is_open());
        if findings.iter().all(|own| own.id != theirs.id) {
            findings.push(Finding::of_teammate(theirs.clone()));
        }
    }
    findings.sort_by_key(Finding::rank);
}

pub(super) fn worded(dissent: &Dissent) -> WordedDissent {
    let finding = match dissent {
        Dissent::Finding(finding) => Some(finding.id.clone()),
        Dissent::Failure(_) | Dissent::DamagedNote(_) => None,
    };
    WordedDissent { finding, reason: dissent.to_string(), steps: dissent.steps() }
}

/// Each form in which the team's notes have a finding as open, with the digest of its accused lines.
pub(super) fn published_forms(workspace: &Workspace, typed: &str) -> Result<Vec<(TeamFinding, Mark)>> {
    let (Ok(repo), Some(id)) = (workspace.repo(), FindingId::read(typed)) else { return Ok(Vec::new()) };
    Clearance::new(repo, &Trunk::despite_settings(repo)?, &workspace.store).published_forms(&id)
}

/// No push is coming that would publish the verdict on a commit which the remote has.
pub(super) fn is_sync_due(review: &Review) -> Result<bool> {
    let Some(range) = &review.subject.range else { return Ok(false) };
    let Some(&tip) = range.candidate.tips().first() else { return Ok(false) };
    let repo = review.workspace.repo()?;
    let sharer = Sharer { repo, trunk: &range.trunk, store: &review.workspace.store };
    if !sharer.has_team()? {
        return Ok(false);
    }
    let is_pushed = review.subject.kind == Kind::PullRequest || repo.is_pushed(tip)?;
    Ok(is_pushed && sharer.is_due(&[tip])?)
}
