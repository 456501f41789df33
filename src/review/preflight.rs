//! Looks for a reason to start no reviewer, before anything is spent.
//!
//! The order matters. A secret is refused before all else, so that no later message can quote it. Then
//! come the reasons for which a review could not pass, and last those that make it needless.

use super::context::Review;
use super::outcome::Unreviewed;
use super::round::Seating;
use super::screening::Screened;
use super::stop::Stop;
use super::stored;
use crate::clearance::{Clearance, Cleared};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::policy::{Class, Policy, Posture, TEAM_FILE, team_file};
use crate::reviewer;
use crate::store::ReportKey;

/// A dry run starts no reviewer, so it refuses nothing and always shows its prompts.
pub(super) fn reason_to_stop(
    review: &Review,
    screened: &Screened,
    seating: &Seating,
    classes: &[Class],
) -> Result<Option<Stop>> {
    let Review { request, subject, policy, .. } = *review;
    if !screened.refusals.is_empty() && !request.dry_run {
        return Ok(Some(Stop::Secrets(screened.refusals.clone())));
    }
    if subject.files.is_empty() {
        return Ok(Some(Stop::Empty));
    }
    if subject.is_prose() && classes.iter().any(|class| *class != Class::Read) {
        let unread =
            subject.files.iter().zip(classes).filter_map(|(file, class)| Unreviewed::of(file, *class));
        return Ok(Some(Stop::UnreadableDocument(unread.collect())));
    }
    if request.dry_run {
        return Ok(None);
    }
    let barred: Vec<_> = seating.regular().iter().filter(|reviewer| !reviewer.is_local()).collect();
    let allowed = seating.regular().len() - barred.len();
    if policy.settings.egress == Posture::LocalOnly && !barred.is_empty() && allowed < policy.settings.quorum
    {
        return Ok(Some(Stop::NotLocal(barred.iter().map(|reviewer| reviewer.name().into()).collect())));
    }
    if let Some(fault) = fault_in_team_file(review)? {
        return Ok(Some(Stop::BrokenTeamFile(fault)));
    }
    if let Some(stop) = carried_over(review)? {
        return Ok(Some(stop));
    }
    let needs_models = classes.iter().any(|class| matches!(class, Class::Read | Class::Described(_)));
    Ok(if needs_models { seating.shortfall().map(Stop::TooFewModels) } else { None })
}

/// Once such a file landed, no review could run until a person accepted its repair.
fn fault_in_team_file(review: &Review) -> Result<Option<Error>> {
    let Some(range) = &review.subject.range else { return Ok(None) };
    if review.request.replays_history {
        return Ok(None);
    }
    let repo = review.workspace.repo()?;
    let Err(fault) = check_team_file(repo, range.tree()) else { return Ok(None) };
    let is_unchanged = team_file(repo, range.origin).ok() == team_file(repo, range.tree()).ok();
    Ok(if is_unchanged && check_team_file(repo, range.origin).is_err() { None } else { Some(fault) })
}

/// What would keep a review from running, if a tree's team file were in force.
pub fn check_team_file(repo: &Repo, tree: ObjectId) -> Result<()> {
    let team = Policy::of_team(repo, tree)?;
    for spec in team.settings.reviewers.iter().chain(&team.settings.fallback) {
        spec.parse::<reviewer::Spec>()
            .map_err(|fault| Error::new(format!("{TEAM_FILE}: {}", fault.cause())))?;
    }
    match &team.settings.invariants {
        Some(path) if team.file(path)?.is_none() => Err(Error::new(format!(
            "{TEAM_FILE}: `invariants` names {path}, which is no file in this project"
        ))),
        _ => Ok(()),
    }
}

fn carried_over(review: &Review) -> Result<Option<Stop>> {
    let Review { workspace, request, subject, .. } = *review;
    let Some(range) = &subject.range else { return Ok(None) };
    if request.asks_for_more() || request.dispute.is_some() || !range.stamps || !range.start.covers_the_work()
    {
        return Ok(None);
    }
    let clearance = Clearance::new(workspace.repo()?, &range.trunk, &workspace.store);
    Ok(match clearance.carried_over(&range.candidate)? {
        None => None,
        Some(Cleared::Replay { original: stamp, .. }) => {
            let original =
                stored::stored_report(&workspace.store, &ReportKey::of_range(stamp.tree, stamp.base));
            // Reviewers have yet to check the change against an intent that is new.
            let is_new_intent = request.intent.is_some()
                && original.as_ref().is_some_and(|report| {
                    report.intent.as_deref() != request.intent.as_ref().map(|intent| intent.as_str())
                });
            if is_new_intent {
                None
            } else {
                Some(Stop::Replay { waivers: stamp.waivers, original: original.map(Box::new) })
            }
        }
        Some(_) => Some(Stop::CleanMerge),
    })
}
