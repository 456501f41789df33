//! The words of a block: one line of cause, the command that lifts it, and a person's way out.
//!
//! `advice` is for content that is not cleared, and `doubts` for a line that cannot be foreseen. This
//! file has the blocks of a server, of a team and of the scan for secrets.

mod advice;
mod commands;
mod doubts;
mod names;

pub use advice::{Adviser, Blocked, LaterBase};

use self::names::{destination, word};
use super::landing::Landing;
use crate::clearance::{Overrides, Reason};
use crate::error::Error;
use crate::guard::Refusal;
use crate::store::{Approval, Pause};
use crate::team::Rejection;
use crate::text::{count, one_line};

/// How many objections, or pieces of advice of one kind, one block spells out.
const SHOWN: usize = 5;
const REFUSALS_SHOWN: usize = 20;

/// Adds what a team needs to know to a block.
pub(super) fn on_notes(error: Error, rejections: &[Rejection]) -> Error {
    with_rejections(error, rejections).hint(
        "To use a verdict from another clone, run `gainsay sync` there after the review, and then here.",
    )
}

/// The commands are for the clone that pushed, whose names for things a server cannot know.
pub(super) fn on_server(landing: &Landing, reason: &Reason, rejections: &[Rejection]) -> Error {
    let onto = destination(&landing.onto);
    if matches!(reason, Reason::Rewinds | Reason::Deletes) {
        return with_rejections(Error::new(format!("blocked: {onto} {reason}.")), rejections).hint(
            "Only a person can allow that, with `gainsay accept REV --reason TEXT` and `gainsay sync --head REV`. \
             REV is the commit to go back to, or the tip of the branch to delete.",
        );
    }
    let error =
        with_rejections(Error::new(format!("blocked: the commit bound for {onto} {reason}.")), rejections);
    if let Reason::Dissent(dissent) = reason {
        return dissent.steps().iter().fold(error, Error::hint);
    }
    error
        .hint("In your clone, run `gainsay review` and then `gainsay sync`, and push again.")
        .hint("If the commit is not checked out, add `--head REV` to both.")
}

fn with_rejections(error: Error, rejections: &[Rejection]) -> Error {
    rejections.iter().take(SHOWN).fold(error, |error, rejection| error.hint(rejection))
}

/// `unknown` names the remote if nothing is known to be on it.
pub(super) fn secrets(refusals: &[Refusal], unknown: Option<&str>) -> Error {
    let mut error =
        Error::new(format!("blocked: this push would publish {}.", count(refusals.len(), "secret")));
    for refusal in refusals.iter().take(REFUSALS_SHOWN) {
        error = error.hint(format!("  {refusal}"));
    }
    let mut steps = Vec::new();
    let fixtures = refusals.iter().filter_map(Refusal::fixtures_hint);
    add_distinct(&mut steps, refusals.iter().map(Refusal::fix));
    steps.extend(refusals.first().map(Refusal::waiver));
    if let Some(group) = refusals.get(REFUSALS_SHOWN).and_then(|refusal| refusal.group.as_ref()) {
        let more = refusals.len() - REFUSALS_SHOWN;
        steps.push(format!(
            "There are {more} more. `gainsay waive {group} --list` prints them all, and waives nothing."
        ));
    }
    add_distinct(&mut steps, fixtures);
    if let Some(remote) = unknown {
        steps.push(format!(
            "If the remote has these commits already, run `git fetch {}` and push again.",
            word(&one_line(remote))
        ));
    }
    steps.iter().fold(error, Error::hint)
}

/// Many refusals share their advice.
fn add_distinct(steps: &mut Vec<String>, more: impl Iterator<Item = String>) {
    let most = steps.len() + SHOWN;
    for step in more {
        if steps.len() < most && !steps.contains(&step) {
            steps.push(step);
        }
    }
}

pub(super) fn not_fetched(landing: &Landing) -> Error {
    Error::new(format!("blocked: {} holds commits that this clone lacks.", destination(&landing.onto)))
        .hint("Run `git fetch --all`, then try again.")
}

pub(super) fn let_through(landing: &Landing, pause: &Pause) -> String {
    format!("gainsay: what goes to {} has not passed review. {pause}.", destination(&landing.onto))
}

pub(super) fn published(remote: &str, notes: usize) -> String {
    format!("gainsay: published {} to {}.", count(notes, "note"), one_line(remote))
}

pub(super) fn notes_not_exchanged(fault: &Error) -> String {
    format!("gainsay: the team's notes are as last fetched, so a newer failure is not known here: {fault}")
}

/// `fault` is what kept the push from publishing, if it tried.
pub(super) fn sync_is_due(remote: &str, fault: Option<&Error>) -> String {
    // A URL may hold a password.
    let remote = if remote.contains([':', '@']) { "REMOTE".into() } else { word(&one_line(remote)) };
    let command = if remote == "origin" { "gainsay sync".into() } else { format!("gainsay sync {remote}") };
    let due = format!(
        "gainsay: the verdict is not published. After this push, `{command}` is due, or a check of it fails."
    );
    match fault {
        Some(fault) => format!("{due}\nIt could not be published now: {fault}"),
        None => due,
    }
}

/// A line for each override that lets something land.
pub(super) fn relied_on(Overrides { acceptances, waivers }: &Overrides) -> Vec<String> {
    let line = |what: &str, Approval { by, time, reason }: &Approval| {
        one_line(&format!("gainsay: this relies on {what}, by {by} on {time:.10}: {reason}")).into_owned()
    };
    let accepted =
        acceptances.iter().map(|acceptance| line("an acceptance without review", &acceptance.decision));
    let waived = waivers
        .iter()
        .map(|waiver| line(&format!("a waiver of {} in {}", waiver.id, waiver.path), &waiver.decision));
    accepted.chain(waived).collect()
}
