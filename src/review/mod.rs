//! The one pipeline: subject, guard, packets, panel, anchor, merge, challenge, verdict.

mod anchor;
mod answers;
pub mod archive;
pub mod automatic;
mod brief;
mod callers;
mod case;
mod challenge;
mod commands;
mod docket;
mod excerpt;
mod extent;
mod hearing;
pub mod lookup;
mod material;
mod memory;
pub mod merge;
mod moves;
pub mod outcome;
mod outline;
mod packet;
mod panel;
pub mod post;
mod prescan;
mod prompt;
mod request;
mod screening;
mod session;
mod sources;
pub mod standing;
pub mod stats;
pub mod subject;
mod summary;
mod symbols;
mod terms;
mod verdict;
mod workspace;

pub use request::{Dispute, Request};
pub use subject::{Selector, Subject};
pub use workspace::Workspace;

use self::archive::Record;
use self::outcome::{Kind, Report, Unreviewed, Verdict};
use self::panel::Roster;
use self::session::Session;
use crate::clearance::{Clearance, Cleared, Ruling};
use crate::error::{Error, Result};
use crate::guard::Guard;
use crate::ui::Ui;

pub fn run(workspace: &Workspace, request: &Request, ui: &Ui) -> Result<Report> {
    let mut subject = request.subject.resolve(workspace)?;
    subject.settings = request.apply_to(subject.settings);
    if request.automatic.is_some() {
        automatic::permit(&request.subject, &subject.settings)?;
    }
    let guard = Guard::new(&subject.settings, &workspace.store)?;
    let roster = Roster::new(request, &subject.settings)?;
    if !request.dry_run {
        workspace.store.probe()?;
        workspace.store.prune();
    }

    let mut report = Report::new(subject.kind, subject.label.clone());
    report.notes = std::mem::take(&mut subject.notes);
    report.fingerprint = Some(subject.fingerprint());
    report.tree = subject.range.as_ref().map(|range| range.tree().to_string());
    report.base = subject.range.as_ref().map(|range| range.base.to_string());
    archive::note_acceptance(&workspace.store, &mut report);
    let masked = screening::screen(workspace, &mut subject, &guard, &roster, &mut report)?;

    let is_refused = screening::refuses(&mut report, &subject, &roster.regular, request);
    if is_refused
        || is_empty(&mut report, &subject)
        || lacks_a_document(&mut report, &subject)
        || is_carried_over(workspace, &mut report, &subject, request)?
    {
        if !request.dry_run && report.verdict != Verdict::Empty {
            // Under a key of its own, so that it never replaces a real review of the same content.
            let mut record = Record {
                report: report.clone(),
                request: request.clone(),
                circumstances: Default::default(),
                stamp: None,
            };
            record.file(workspace, &format!("{}-unheard", subject.key()))?;
        }
        return Ok(report);
    }
    if let Some(conversation) = request.automatic.as_ref().filter(|_| !request.dry_run) {
        report.notes.push(automatic::reserve(conversation, &subject)?);
    }
    let session = Session { workspace, request, subject: &subject, guard: &guard, ui };
    let mut report = session.run(report, masked, roster)?;
    warn_of_uncleared_base(workspace, &subject, &mut report);
    Ok(report)
}

/// Has a reviewer rule on the author's rebuttal, by repeating the review that showed the finding.
pub fn dispute(workspace: &Workspace, mut dispute: Dispute, timeout: Option<u64>, ui: &Ui) -> Result<Report> {
    let case = memory::find(&workspace.store, &dispute.id)?;
    let record = archive::load(&workspace.store, &case.report)?;
    let gone = || Error::new("that finding's review is no longer stored").hint("Run `gainsay review` first.");
    let Record { mut request, mut report, .. } = record.ok_or_else(gone)?;
    // That report may be of another branch, so its verdict says nothing here.
    if case.finding.disposition == outcome::Disposition::Fixed {
        return Err(Error::new(format!("{} was ruled fixed when it was last seen", case.finding.id))
            .hint("Run `gainsay review` to see what is open."));
    }
    if !case.finding.disposition.is_open() {
        let (id, disposition) = (&case.finding.id, case.finding.disposition.as_str());
        report.notes.push(format!("{id} is {disposition} and blocks nothing, so no reviewer was asked."));
        return Ok(report);
    }
    if matches!(&request.subject, Selector::Patch(source) if subject::is_stream(source)) {
        return Err(Error::new("that finding is about a patch from a pipe, which was not kept").hint(
            "Save the patch and run `gainsay review --diff FILE`, which uses the stored answers. Then dispute it again.",
        ));
    }
    // A command that held a secret was stored masked, so it cannot be run again.
    if request.reviewers.iter().any(|spec| spec.contains(crate::mask::MASK)) {
        request.reviewers = std::mem::take(&mut dispute.judges);
    }
    dispute.id = case.finding.id;
    run(workspace, &Request { dispute: Some(dispute), timeout: timeout.or(request.timeout), ..request }, ui)
}

fn is_empty(report: &mut Report, subject: &Subject) -> bool {
    if subject.files.is_empty() {
        (report.verdict, report.reason) =
            (Verdict::Empty, format!("there is nothing to review in {}", subject.label));
        let elsewhere = "For another branch, run `gainsay review --head BRANCH`; for work that has landed, `gainsay review --base REF`.";
        report.next.extend(subject.range.as_ref().map(|_| elsewhere.into()));
    }
    subject.files.is_empty()
}

/// Documents are read together, so without one of them the others cannot pass.
fn lacks_a_document(report: &mut Report, subject: &Subject) -> bool {
    let unreadable = subject.files.iter().filter(|_| subject.is_prose()).filter_map(|file| {
        Some(Unreviewed { path: file.path.clone(), reason: material::omission(file, subject)? })
    });
    report.coverage.unreviewed = unreadable.collect();
    let Some(Unreviewed { path, reason }) = report.coverage.unreviewed.first() else { return false };
    report.reason = format!("reviewers cannot read {path} ({}), so none was started", reason.describe());
    report.next.push("Leave it out, or name a plain-text file that may be sent.".into());
    report.verdict = Verdict::Inconclusive;
    true
}

fn is_carried_over(
    workspace: &Workspace,
    report: &mut Report,
    subject: &Subject,
    request: &Request,
) -> Result<bool> {
    let wants_more = request.full
        || request.dry_run
        || request.invariants.is_some()
        || request.dispute.is_some()
        || !request.lenses.is_empty();
    let Some(range) =
        subject.range.as_ref().filter(|range| range.stamps && range.from_fork_point && !wants_more)
    else {
        return Ok(false);
    };
    let how = match Clearance::new(workspace.repo()?, &range.trunk, &workspace.store)
        .carried_over(&range.candidate)?
    {
        None => return Ok(false),
        Some(Cleared::Replay(stamp)) => {
            let earlier = archive::load(&workspace.store, &archive::key_of_range(&stamp.tree, &stamp.base))
                .ok()
                .flatten();
            if let Some(Record { report: earlier, .. }) = earlier {
                // A later panel left this unsettled, and a rebase does not settle it.
                if earlier.findings.iter().any(|finding| finding.disposition.is_open()) {
                    return Ok(false);
                }
                (report.findings, report.coverage, report.single_vendor) =
                    (earlier.findings, earlier.coverage, earlier.single_vendor);
            }
            report.waivers.extend(stamp.waivers);
            "a clean replay of a change that passed"
        }
        Some(_) => "a clean merge of commits that passed",
    };
    (report.verdict, report.carried_over, report.reason) =
        (Verdict::Pass, true, format!("carried over: this is {how}"));
    Ok(true)
}

fn warn_of_uncleared_base(workspace: &Workspace, subject: &Subject, report: &mut Report) {
    if let (Some(range), Ok(repo)) = (&subject.range, workspace.repo())
        && subject.kind == Kind::Change
        && (report.stamped && report.verdict != Verdict::Fail && !range.from_fork_point)
        && let Ok(Ruling::Blocked(_)) =
            Clearance::new(repo, &range.trunk, &workspace.store).judge(&range.candidate, None)
    {
        report.next.push("The gate will still block, because the base has not passed. Run `gainsay review` without `--base`.".into());
    }
}
