//! Code, not a model, computes the verdict and says what to do next.

use std::cmp::Reverse;

use super::outcome::{Disposition, Finding, Omission, Report, Verdict};
use crate::text::count;

pub const ACCEPT: &str = "`gainsay accept --reason TEXT`";

/// What the verdict needs to know besides the report.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Circumstances {
    /// The command that repeats the review, in backticks.
    pub again: String,
    pub quorum: usize,
    /// The distinct models that answered.
    pub models: Vec<String>,
    /// How to get a quorum, if the panel is too small for one.
    pub panel_advice: Option<String>,
}

pub fn decide(report: &mut Report, circumstances: &Circumstances) {
    report.findings.sort_by_key(|finding| {
        (
            finding.disposition as u8,
            Reverse(finding.severity),
            Reverse(finding.raised_by.len()),
            finding.file.clone(),
            finding.line,
        )
    });
    (report.verdict, report.reason, report.next) = judge(report, circumstances);
}

fn judge(report: &Report, circumstances: &Circumstances) -> (Verdict, String, Vec<String>) {
    let Circumstances { again, quorum, models, panel_advice } = circumstances;
    let with = |disposition| {
        report.findings.iter().filter(|finding| finding.disposition == disposition).collect::<Vec<_>>()
    };
    let omitted = |reason| report.coverage.unreviewed.iter().filter(|file| file.reason == reason).count();
    let (blocking, undecided) = (with(Disposition::Verified), with(Disposition::HumanDecision));
    let failed_checks: Vec<_> = report.checks.iter().filter(|check| !check.passed()).collect();
    let remedies = || {
        let failed =
            report.reviewers.iter().filter_map(|reviewer| Some((reviewer, reviewer.remedy.as_ref()?)));
        let remedies =
            failed.map(|(reviewer, remedy)| format!("{} ({}): {remedy}", reviewer.name, reviewer.status));
        remedies.chain(panel_advice.clone())
    };

    if report.stale {
        let reason = "the head moved during the review, so nothing was stamped or posted".into();
        return (Verdict::Inconclusive, reason, vec![format!("Run {again}; only what differs is sent.")]);
    }
    if !blocking.is_empty() || !failed_checks.is_empty() {
        let findings = (!blocking.is_empty()).then(|| count(blocking.len(), "blocking finding"));
        let checks = failed_checks.iter().map(|check| format!("the check `{}` failed", check.name));
        let reason = findings.into_iter().chain(checks).collect::<Vec<_>>().join(", and ");
        let mut next = vec![format!("Fix what blocks, then run {again}.")];
        next.extend(blocking.first().map(|finding| ways_out(finding, blocking.len())));
        // A fix that nobody could rule on would otherwise look like a fix that did not work.
        next.extend(remedies().filter(|_| blocking.iter().any(|finding| finding.awaits_ruling)));
        return (Verdict::Fail, reason, next);
    }
    if omitted(Omission::NoQuorum) > 0 {
        let files = count(omitted(Omission::NoQuorum), "file");
        let reason = format!("fewer than {quorum} distinct models answered for {files}");
        let rerun = format!("Then run {again}; stored answers are not paid for again.");
        return (Verdict::Inconclusive, reason, remedies().chain([rerun]).collect());
    }
    if let Some(first) = undecided.first() {
        let reason =
            format!("{} could not be settled by the reviewers", count(undecided.len(), "serious finding"));
        let is_unheard = undecided.iter().any(|finding| finding.awaits_ruling);
        let mut next: Vec<_> = remedies().filter(|_| is_unheard).collect();
        let step = if is_unheard {
            "Ask for the missing rulings, or for one on a fix,"
        } else {
            "If it is right, fix it and go on"
        };
        next.extend([format!("{step} with {again}."), ways_out(first, undecided.len())]);
        return (Verdict::Inconclusive, reason, next);
    }
    // Only a tree can be accepted.
    let way_on =
        |next| vec![if report.tree.is_some() { next } else { "Leave out what cannot be read.".into() }];
    if omitted(Omission::TooLarge) > 0 {
        let reason = format!("{} over 16 MB could not be read", count(omitted(Omission::TooLarge), "file"));
        let next = format!(
            "List data files under `generated` in the settings and run {again}, or have a person run {ACCEPT}."
        );
        return (Verdict::Inconclusive, reason, way_on(next));
    }
    if report.coverage.reviewed.is_empty() && omitted(Omission::Exempt) == report.coverage.unreviewed.len() {
        return (Verdict::Exempt, "only exempt files changed, and they hold no secret".into(), Vec::new());
    }
    if report.coverage.reviewed.is_empty() {
        let next = format!(
            "A person can look at it and run {ACCEPT}. Paths under `exempt` in the settings need no review."
        );
        return (Verdict::Inconclusive, "no changed file is one that a model can read".into(), way_on(next));
    }
    let vendors = if report.single_vendor { " from one vendor only" } else { "" };
    let files = count(report.coverage.reviewed.len(), "file");
    (
        Verdict::Pass,
        format!("{}{vendors} reviewed {files}, and nothing blocks", count(models.len(), "model")),
        Vec::new(),
    )
}

fn ways_out(finding: &Finding, among: usize) -> String {
    let (which, id) = (if among == 1 { "it" } else { "one" }, &finding.id);
    format!(
        "If {which} is wrong or was fixed in another file, run `gainsay dispute {id} --reason TEXT`; a person can run `gainsay waive {id} --reason TEXT`."
    )
}
