//! The last stage: writes the report, stores it, and gives the gate its stamp.
//!
//! There are three ways to end: [`stopped`] before any call, [`previewed`] for a dry run, and
//! [`reviewed`]. Only the last can stamp. None of them decides anything; each is given the judgement.

use super::context::Review;
use super::findings::Tracker;
use super::outcome::{
    Advice, BlastRadius, Check, Coverage, Disposition, Finding, Kind, Omission, Report, ReviewerReport,
    Verdict,
};
use super::plan::Plan;
use super::round::{self, Answers, Panel, Preview};
use super::screening::Screened;
use super::stats::CallLog;
use super::stop::Stop;
use super::stored::{StampParts, StoredReport, note_acceptance};
use super::subject::Start;
use super::verdict::{self, Circumstances, Facts, Judgement};
use super::{dropped, summary, teammates, unreadable};
use crate::clearance::{Clearance, Decision};
use crate::error::Result;
use crate::findings::SharedFinding;
use crate::store::{JournalPosition, Strictness, Waiver};

/// What the round, the challenge and the checks came to.
pub struct ReviewResults {
    findings: Vec<Finding>,
    fixed: Vec<Finding>,
    coverage: Coverage,
    checks: Vec<Check>,
    reviewers: Vec<ReviewerReport>,
    advice: Vec<Advice>,
    /// The fewest distinct models that answered for any file.
    least_models: Option<usize>,
    is_stale: bool,
    is_single_vendor: bool,
    findings_seen: Option<JournalPosition>,
    shared_findings: Vec<SharedFinding>,
    /// Of teammates' findings.
    waivers: Vec<Waiver>,
    circumstances: Circumstances,
}

impl ReviewResults {
    pub(super) fn gather(
        review: &Review,
        answers: Answers,
        tracker: Tracker,
        checks: Vec<Check>,
        panel: &Panel,
    ) -> Result<Self> {
        let Review { request, subject, .. } = *review;
        let is_narrow_range = !tracker.can_close_all() && subject.range.is_some();
        let shared_findings = if subject.stamps() { tracker.for_the_team()? } else { Vec::new() };
        let (mut findings, findings_seen) = tracker.finish()?;
        let opinion = teammates::opinion(review)?;
        teammates::list_findings(&opinion.dissent, &mut findings);
        round::remember_answered(review, &answers.answered)?;
        let (fixed, findings) =
            findings.into_iter().partition(|finding| finding.disposition == Disposition::Fixed);
        let mut coverage = answers.coverage;
        unreadable::show_waivers(&review.workspace.store, &mut coverage)?;
        Ok(Self {
            findings,
            fixed,
            coverage,
            checks,
            reviewers: panel.reports(),
            advice: answers.advice,
            least_models: answers.least_models,
            is_stale: request.subject.has_moved(review.workspace, subject)?,
            is_single_vendor: answers.vendors.len() == 1,
            findings_seen,
            shared_findings,
            waivers: opinion.waivers.into_iter().map(Into::into).collect(),
            circumstances: Circumstances {
                again: request.again(&[]),
                to_close: if is_narrow_range { Some(request.widened().again(&[])) } else { None },
                quorum: review.policy.settings.quorum,
                models: answers.models.into_iter().collect(),
                panel_advice: panel.advice_if_too_small(),
                dissent: opinion.dissent.iter().map(teammates::worded).collect(),
            },
        })
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts {
            findings: &self.findings,
            coverage: &self.coverage,
            checks: &self.checks,
            reviewers: &self.reviewers,
            is_stale: self.is_stale,
            is_single_vendor: self.is_single_vendor,
            circumstances: &self.circumstances,
        }
    }
}

pub(super) fn stopped(
    review: &Review,
    screened: Screened,
    judgement: Judgement,
    stop: Stop,
) -> Result<Report> {
    let mut report = outline(review, screened, &judgement);
    match stop {
        Stop::UnreadableDocument(files) => report.coverage.unreviewed = files,
        Stop::CleanMerge => report.carried_over = true,
        Stop::Replay { waivers, original } => {
            report.carried_over = true;
            report.waivers.extend(waivers);
            if let Some(original) = original {
                // What was open in it has been closed since, or nothing would have carried over.
                report.findings = original.findings;
                report.findings.retain(|finding| !finding.disposition.is_open());
                report.coverage = original.coverage;
                report.single_vendor = original.single_vendor;
                report.intent = original.intent;
            }
        }
        Stop::Secrets(_)
        | Stop::NotLocal(_)
        | Stop::Empty
        | Stop::BrokenTeamFile(_)
        | Stop::TooFewModels(_) => {}
    }
    if review.request.dry_run || judgement.verdict() == Verdict::Empty {
        return Ok(report);
    }
    let stored = StoredReport {
        report,
        request: review.request.clone(),
        circumstances: Circumstances::default(),
        stamp: None,
    };
    stored.store(review.workspace, &review.subject.key().beside("unheard"), &judgement)
}

pub(super) fn previewed(
    review: &Review,
    screened: Screened,
    plan: &Plan,
    preview: Preview,
) -> Result<Report> {
    let report = with_plan(outline(review, screened, &verdict::of_dry_run(preview.calls)), review, plan);
    Ok(Report { dry_run: true, coverage: preview.coverage, prompts: preview.prompts, ..report })
}

pub(super) fn reviewed(
    review: &Review,
    screened: Screened,
    plan: &Plan,
    results: ReviewResults,
    judgement: Judgement,
    mut panel: Panel,
) -> Result<Report> {
    let store = &review.workspace.store;
    let stamp = stamp_parts(review, plan, &results)?;
    let mut report = Report {
        findings: results.findings,
        fixed: results.fixed,
        coverage: results.coverage,
        checks: results.checks,
        reviewers: results.reviewers,
        advice: results.advice,
        stale: results.is_stale,
        single_vendor: results.is_single_vendor,
        ..with_plan(outline(review, screened, &judgement), review, plan)
    };
    report.notes.append(&mut panel.notes);
    report.waivers.extend(results.waivers);
    if stamp.is_none() && review.subject.range.is_some() {
        report.notes.push("This review is partial, so it gives the gate no verdict.".into());
    }
    if review.request.synthesize {
        report.summary = summary::write(&report, &mut panel, store)?;
        report.reviewers = panel.reports();
        if report.summary.is_none() {
            report.notes.push("No reviewer wrote a summary.".into());
        }
    }
    report.calls = panel.calls;
    if !report.calls.is_empty() {
        store
            .write(&format!("calls/{:016x}", fastrand::u64(..)), &CallLog { calls: report.calls.clone() })?;
    }
    unreadable::remember_unreadable(store, &report.coverage, &plan.key)?;
    if !report.coverage.lacks_quorum() {
        dropped::remember(review, plan.prepared.answerable_paths())?;
    }
    let stored =
        StoredReport { report, request: review.request.clone(), circumstances: results.circumstances, stamp };
    let mut report = stored.store(review.workspace, &plan.key, &judgement)?;
    if report.stamped && report.verdict.passes() && has_uncleared_base(review)? {
        let step = if review.subject.range.as_ref().is_some_and(|range| range.start == Start::Published) {
            "This may be pushed to an unprotected branch. For a protected one, run `gainsay review` without `--base`."
        } else {
            "The gate will still block, because the base has not passed. Run `gainsay review` without `--base`."
        };
        report.next.push(step.into());
    }
    if report.stamped && teammates::is_sync_due(review)? {
        report.next.push("This work is pushed already, so run `gainsay sync` to tell the team.".into());
    }
    Ok(report)
}

/// What every report has.
fn outline(review: &Review, screened: Screened, judgement: &Judgement) -> Report {
    let subject = review.subject;
    let mut report = Report {
        verdict: judgement.verdict(),
        reason: judgement.reason().into(),
        next: judgement.next().into(),
        notes: subject.notes.clone(),
        fingerprint: Some(subject.fingerprint()),
        tree: subject.range.as_ref().map(|range| range.tree()),
        base: subject.range.as_ref().map(|range| range.base),
        waivers: screened.waivers,
        ..Report::new(subject.kind, subject.label.clone())
    };
    if review.request.dry_run {
        report
            .notes
            .extend(screened.refusals.iter().map(|refusal| format!("A real run would refuse {refusal}.")));
    } else {
        report.refusals = screened.refusals;
    }
    note_acceptance(&review.workspace.store, &mut report);
    report
}

fn with_plan(mut report: Report, review: &Review, plan: &Plan) -> Report {
    if !plan.prepared.items.is_empty() {
        report.notes.extend(plan.notes.iter().cloned());
    }
    Report {
        intent: plan.instructions.intent.as_ref().map(|intent| intent.as_str().into()),
        blast_radius: if review.subject.is_prose() {
            BlastRadius::default()
        } else {
            BlastRadius::of(&review.subject.files, plan.uses.callers())
        },
        prescan: plan.prescan.clone(),
        ..report
    }
}

fn stamp_parts(review: &Review, plan: &Plan, results: &ReviewResults) -> Result<Option<StampParts>> {
    let Review { subject, policy, .. } = *review;
    let Some(range) = &subject.range else { return Ok(None) };
    if !range.stamps || plan.instructions.is_partial {
        return Ok(None);
    }
    // A secret file is withheld whatever the settings say.
    let was_skipped = |path: &str, reason| match reason {
        Omission::Exempt | Omission::Generated => true,
        Omission::Withheld => policy.settings.withheld.matches_path(path),
        _ => false,
    };
    let skipped = plan.prepared.unreviewed.iter().filter(|file| was_skipped(&file.path, file.reason));
    let high_risk = subject.files.iter().filter(|file| policy.is_high_risk(file));
    Ok(Some(StampParts {
        change: review.workspace.repo()?.change_key(range.base, range.tree())?,
        policy: policy.digest()?,
        strictness: Strictness {
            quorum: results.least_models.unwrap_or(policy.settings.quorum),
            serious: policy.settings.serious,
            skipped: skipped.map(|file| file.path.clone()).collect(),
            high_risk: high_risk.map(|file| file.path.clone()).collect(),
            replaced_invariants: plan.instructions.replaces_invariants,
        },
        findings: results.shared_findings.clone(),
        findings_seen: results.findings_seen,
        checkout: Some(range.checkout.clone()),
    }))
}

fn has_uncleared_base(review: &Review) -> Result<bool> {
    let Some(range) = &review.subject.range else { return Ok(false) };
    if range.start.covers_the_work() || review.subject.kind != Kind::Change {
        return Ok(false);
    }
    let clearance = Clearance::new(review.workspace.repo()?, &range.trunk, &review.workspace.store);
    // This is only advice: what keeps the gate from answering, the gate will say.
    Ok(matches!(clearance.judge(&range.candidate, &[]), Ok(Decision::Blocked(_))))
}
