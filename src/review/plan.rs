//! Decides whether reviewers are needed at all and, if they are, what they are to be shown.
//!
//! `preflight` has the reasons to call nobody. Past those, the plan holds all that is the same for every
//! reviewer: the instructions, the change as items, the uses of what changed, and the linters' leads.
//! It also holds the locks that keep two runs from paying for the same answers.

use std::fs::File;

use super::context::Review;
use super::outcome::{Kind, Prescan, Report};
use super::preflight::reason_to_stop;
use super::prompt::{Instructions, PreparedChange, Uses};
use super::round::Seating;
use super::screening::Screened;
use super::stop::Stop;
use super::{automatic, dropped, prescan, stored};
use crate::error::Result;
use crate::policy::{Class, SEMGREP_RULES};
use crate::reviewer::Reviewer;
use crate::store::ReportKey;
use crate::text;

#[expect(clippy::large_enum_variant, reason = "there is one in a run")]
pub enum Next {
    Review(Plan),
    Stop(Stop),
}

pub struct Plan {
    pub instructions: Instructions,
    pub prepared: PreparedChange,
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
    let earlier = stored::stored_report(&workspace.store, &subject.key());
    let earlier = earlier.filter(|report| !report.coverage.lacks_quorum());
    // The notice of dropped files is for content that has not been answered for.
    let dropped = if earlier.is_some() { Vec::new() } else { dropped::paths(review) };
    let prepared = PreparedChange::of(review, &classes, &dropped);
    let is_narrow = instructions.is_partial || subject.is_part_of_a_change();
    Ok(Next::Review(Plan {
        uses: Uses::find(review, &prepared)?,
        prescan: prescan(review, &classes)?,
        scope: if is_narrow && !subject.is_prose() { Scope::Narrow } else { Scope::Whole },
        key: if instructions.is_partial && subject.stamps() {
            subject.key().beside("partial")
        } else {
            subject.key()
        },
        instructions,
        prepared,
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

fn prescan(review: &Review, classes: &[Class]) -> Result<Prescan> {
    if !review.policy.settings.prescan || matches!(review.subject.kind, Kind::Design | Kind::Issue) {
        return Ok(Prescan::default());
    }
    let read = review.subject.files.iter().zip(classes).filter(|(_, class)| **class == Class::Read);
    let files: Vec<_> = read.map(|(file, _)| file).collect();
    let rules = review.policy.file(SEMGREP_RULES)?;
    Ok(prescan::run(&files, rules.as_ref().map(|file| &file.bytes[..])))
}
