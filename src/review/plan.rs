//! Decides whether reviewers are needed at all and, if they are, what they are to be shown.

use std::fs::File;

use super::outcome::{Kind, Prescan, Report, Unreviewed};
use super::prompt::{Instructions, Material, Uses};
use super::round::Seating;
use super::screening::Screened;
use super::{Review, automatic, filed, prescan, record};
use crate::clearance::{Clearance, Cleared};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::guard::Refusal;
use crate::policy::{Class, Policy, Posture, SEMGREP_RULES, TEAM_FILE, team_file};
use crate::reviewer::Reviewer;
use crate::store::{ReportKey, Waiver};
use crate::{reviewer, text};

#[expect(clippy::large_enum_variant, reason = "there is one in a run")]
pub enum Next {
    Review(Plan),
    Stop(Stop),
}

pub struct Plan {
    pub instructions: Instructions,
    pub material: Material,
    pub uses: Uses,
    pub prescan: Prescan,
    pub scope: Scope,
    /// Where its report is stored.
    pub key: ReportKey,
    /// The last report on this very content for which a quorum answered.
    pub earlier: Option<Report>,
    pub notes: Vec<String>,
    /// Two runs of the same review at once would pay twice, so the second waits for the first's answers.
    _lock: Option<File>,
    _branch_lock: Option<File>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Whole,
    /// It sees only part of the change, or through some lenses only. It can add findings, and close none.
    Narrow,
}

/// Why no reviewer is started.
pub enum Stop {
    Secrets(Vec<Refusal>),
    /// `local-only` leaves too few reviewers. With the names of the others.
    NotLocal(Vec<String>),
    Empty,
    /// Documents are read together, so without one of them the others cannot pass.
    UnreadableDocument(Vec<Unreviewed>),
    BrokenTeamFile(Error),
    /// The clients on this machine cannot make a quorum.
    TooFewModels(Error),
    CleanMerge,
    Replay {
        waivers: Vec<Waiver>,
        original: Option<Box<Report>>,
    },
}

pub fn make(review: &Review, screened: &Screened, seating: &Seating) -> Result<Next> {
    let Review { workspace, request, subject, .. } = *review;
    let classes = subject.classes(review.policy)?;
    if let Some(stop) = reason_to_stop(review, screened, seating, &classes)? {
        return Ok(Next::Stop(stop));
    }
    let branch_lock = wait_for_this_branch(review, seating)?;
    let instructions = Instructions::gather(review)?;
    let mut notes = instructions.notes.clone();
    let mut lock = None;
    if !request.dry_run {
        if let Some(conversation) = &request.automatic {
            notes.push(automatic::reserve(conversation, subject, &review.policy.settings)?);
        }
        let panel = text::digest(seating.regular().iter().map(Reviewer::identity));
        let waiting = || review.ui.note("Waiting for the same review, which is running elsewhere.");
        lock = Some(workspace.store.lock_review(&subject.key(), &panel, waiting)?);
    }
    let earlier = filed::stored_report(&workspace.store, &subject.key());
    let earlier = earlier.filter(|report| !report.coverage.lacks_quorum());
    // The notice of dropped files is for content that has not been answered for.
    let dropped = if earlier.is_some() { Vec::new() } else { record::dropped_paths(review) };
    let material = Material::of(review, &classes, &dropped);
    let is_narrow = instructions.is_partial || subject.is_part_of_a_change();
    Ok(Next::Review(Plan {
        uses: Uses::find(review, &material)?,
        prescan: prescan(review, &classes)?,
        scope: if is_narrow && !subject.is_prose() { Scope::Narrow } else { Scope::Whole },
        key: if instructions.is_partial && subject.stamps() {
            subject.key().beside("partial")
        } else {
            subject.key()
        },
        instructions,
        material,
        earlier,
        notes,
        _lock: lock,
        _branch_lock: branch_lock,
    }))
}

/// A review of an earlier state of this branch, such as `--ahead` starts, is paying for answers about most
/// of the same files.
fn wait_for_this_branch(review: &Review, seating: &Seating) -> Result<Option<File>> {
    let Some(range) = &review.subject.range else { return Ok(None) };
    let Some(branch) = &range.branch else { return Ok(None) };
    if review.request.dry_run {
        return Ok(None);
    }
    let work = [branch.clone(), range.base.to_string()];
    let name = text::digest(seating.regular().iter().map(Reviewer::identity).chain(work));
    let waiting =
        || review.ui.note("Waiting for the review of this branch that is running, to use its answers.");
    review.workspace.store.lock_or_tell(&format!("locks/branch-{name:.16}"), waiting).map(Some)
}

/// A dry run starts no reviewer, so it refuses nothing and always shows its prompts.
fn reason_to_stop(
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
    let Some(range) = review.subject.range.as_ref().filter(|_| !review.request.replays_history) else {
        return Ok(None);
    };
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
                filed::stored_report(&workspace.store, &ReportKey::of_range(stamp.tree, stamp.base));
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

fn prescan(review: &Review, classes: &[Class]) -> Result<Prescan> {
    if !review.policy.settings.prescan || matches!(review.subject.kind, Kind::Design | Kind::Issue) {
        return Ok(Prescan::default());
    }
    let read = review.subject.files.iter().zip(classes).filter(|(_, class)| **class == Class::Read);
    let files: Vec<_> = read.map(|(file, _)| file).collect();
    let rules = review.policy.file(SEMGREP_RULES)?;
    Ok(prescan::run(&files, rules.as_ref().map(|file| &file.bytes[..])))
}
