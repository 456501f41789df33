//! Code, not a model, computes the verdict and says what to do next.
//!
//! A [`Judgement`] can be made only here, and only a judgement can be stamped.
//!
//! [`decide`] tries each reason not to pass, in order, and passes only if none applies. It reads
//! nothing but its [`Facts`].

use serde::{Deserialize, Serialize};

use super::context::Review;
use super::outcome::{Check, Coverage, Disposition, Finding, Kind, Omission, ReviewerReport, Verdict};
use super::stop::Stop;
use crate::findings::{FindingId, RulingKind};
use crate::policy::Severity;
use crate::text::count;

/// How many ids one printed command names.
const MAX_IDS: usize = 20;

pub struct Judgement {
    verdict: Verdict,
    /// One sentence.
    reason: String,
    next: Vec<String>,
}

/// All that a verdict rests on.
pub struct Facts<'a> {
    pub findings: &'a [Finding],
    pub coverage: &'a Coverage,
    pub checks: &'a [Check],
    pub reviewers: &'a [ReviewerReport],
    pub is_stale: bool,
    pub is_single_vendor: bool,
    pub circumstances: &'a Circumstances,
}

/// The facts that a report does not hold. They are stored, so that a waiver can be decided with no review.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Circumstances {
    /// The command that repeats the review, in backticks.
    pub again: String,
    /// The command that can close its findings, if this review is too narrow to.
    pub to_close: Option<String>,
    pub quorum: usize,
    /// The distinct models that answered.
    pub models: Vec<String>,
    /// How to get a quorum, if the panel is too small for one.
    pub panel_advice: Option<String>,
    /// What the team's notes hold against the change.
    pub dissent: Vec<WordedDissent>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct WordedDissent {
    /// The finding whose waiver lifts it.
    pub finding: Option<FindingId>,
    /// The predicate of a sentence about the change.
    pub reason: String,
    pub steps: Vec<String>,
}

impl Judgement {
    fn new(verdict: Verdict, reason: impl Into<String>, next: impl IntoIterator<Item = String>) -> Self {
        Self { verdict, reason: reason.into(), next: next.into_iter().collect() }
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn reason(&self) -> &str {
        &self.reason
    }

    pub fn next(&self) -> &[String] {
        &self.next
    }
}

pub fn decide(facts: &Facts) -> Judgement {
    let unmet = [stale, blocked, dissented, without_quorum, undecided, unreadable];
    unmet.into_iter().find_map(|judge| judge(facts)).unwrap_or_else(|| passed(facts))
}

fn stale(facts: &Facts) -> Option<Judgement> {
    if !facts.is_stale {
        return None;
    }
    let reason = "the head moved during the review, so nothing was stamped or posted";
    let step = format!("Run {}; only what differs is sent.", facts.circumstances.again);
    Some(Judgement::new(Verdict::Inconclusive, reason, [step]))
}

fn blocked(facts: &Facts) -> Option<Judgement> {
    let blocking = facts.with(Disposition::Verified);
    let mut causes = Vec::new();
    if !blocking.is_empty() {
        causes.push(count(blocking.len(), "blocking finding"));
    }
    let failed_checks = facts.checks.iter().filter(|check| !check.passed());
    causes.extend(failed_checks.map(|check| format!("the check `{}` failed", check.name)));
    if causes.is_empty() {
        return None;
    }
    let mut next = vec![format!("Fix what blocks, then run {}.", facts.command_to_close())];
    next.extend(blocking.iter().find_map(|finding| why_a_ruling_did_not_count(finding)));
    next.extend(ways_out(&blocking));
    // A fix that nobody could rule on would otherwise look like a fix that did not work.
    if blocking.iter().any(|finding| finding.awaits_ruling) {
        next.extend(facts.remedies());
    }
    Some(Judgement::new(Verdict::Fail, causes.join(", and "), next))
}

/// It is no failure of this review's, so nothing is stamped. Two people's failures would keep each other alive.
fn dissented(facts: &Facts) -> Option<Judgement> {
    let (first, others) = facts.circumstances.dissent.split_first()?;
    let mut reason = format!("this change {}", first.reason);
    if !others.is_empty() {
        reason += &format!(", and the team's notes hold {} more against it", others.len());
    }
    Some(Judgement::new(Verdict::Inconclusive, reason, first.steps.clone()))
}

fn without_quorum(facts: &Facts) -> Option<Judgement> {
    let Circumstances { again, quorum, .. } = facts.circumstances;
    let missing = facts.coverage.unreviewed.iter().filter(|file| file.reason == Omission::NoQuorum).count();
    if missing == 0 {
        return None;
    }
    let reason = format!("fewer than {quorum} distinct models answered for {}", count(missing, "file"));
    let rerun = format!("Then run {again}; stored answers are not paid for again.");
    Some(Judgement::new(Verdict::Inconclusive, reason, facts.remedies().chain([rerun])))
}

fn undecided(facts: &Facts) -> Option<Judgement> {
    let undecided = facts.with(Disposition::HumanDecision);
    if undecided.is_empty() {
        return None;
    }
    let command = facts.command_to_close();
    let mut next = Vec::new();
    if undecided.iter().any(|finding| finding.awaits_ruling) {
        next.extend(facts.remedies());
        next.push(format!("Ask for the missing rulings, or for one on a fix, with {command}."));
    } else {
        next.push(format!("If it is right, fix it and go on with {command}."));
    }
    next.extend(ways_out(&undecided));
    let reason =
        format!("{} could not be settled by the reviewers", count(undecided.len(), "serious finding"));
    Some(Judgement::new(Verdict::Inconclusive, reason, next))
}

fn unreadable(facts: &Facts) -> Option<Judgement> {
    let waiting: Vec<_> = facts.coverage.unreviewed.iter().filter(|file| file.awaits_a_person()).collect();
    let first = waiting.first()?;
    let reason = match waiting.len() {
        1 => format!("no model can read {}, which is {}", first.path, first.reason.describe()),
        many => format!("no model can read {} and {}", first.path, count(many - 1, "other file")),
    };
    let mut ids: Vec<_> = waiting.iter().filter_map(|file| file.id.as_deref()).collect();
    ids.sort_unstable();
    ids.dedup();
    let mut next: Vec<_> = (ids.chunks(MAX_IDS))
        .map(|ids| {
            format!(
                "A person who knows where it came from can run `gainsay waive {} --reason TEXT`.",
                ids.join(" ")
            )
        })
        .collect();
    if waiting.iter().any(|file| file.reason == Omission::TooLarge) {
        let again = &facts.circumstances.again;
        next.push(format!("Or list large data files under `generated` in the settings, and run {again}."));
    }
    Some(Judgement::new(Verdict::Inconclusive, reason, next))
}

fn passed(facts: &Facts) -> Judgement {
    let Coverage { reviewed, unreviewed } = facts.coverage;
    let needing_review = unreviewed.iter().filter(|file| file.reason != Omission::Exempt).count();
    if reviewed.is_empty() && needing_review == 0 {
        return Judgement::new(Verdict::Exempt, "only exempt files changed, and they hold no secret", []);
    }
    let models = &facts.circumstances.models;
    let vendors = if facts.is_single_vendor { " from one vendor only" } else { "" };
    let who = format!("{}{vendors}", count(models.len(), "model"));
    let reason = if models.is_empty() {
        "a person has waived all that changed".to_owned()
    } else if reviewed.is_empty() {
        format!("{who} saw a description of {}, and nothing blocks", count(needing_review, "file"))
    } else {
        format!("{who} reviewed {}, and nothing blocks", count(reviewed.len(), "file"))
    };
    Judgement::new(Verdict::Pass, reason, [])
}

fn why_a_ruling_did_not_count(finding: &Finding) -> Option<String> {
    let last = finding.rulings.last()?;
    let needed = if finding.severity == Severity::Critical { "two models' rulings, each with " } else { "" };
    if !matches!(last.ruling, RulingKind::Fixed | RulingKind::Refuted) {
        return None;
    }
    Some(format!(
        "{} was ruled {}, but to close it takes {needed}a quote of edited code, or in a dispute of code \
         outside its lines.",
        finding.id,
        last.ruling.as_str()
    ))
}

fn ways_out(findings: &[&Finding]) -> Option<String> {
    let which = if findings.len() == 1 { "it" } else { "one" };
    let Some(Finding { id, .. }) = findings.iter().find(|finding| finding.disputes_left > 0) else {
        let id = &findings.first()?.id;
        return Some(format!(
            "No dispute is left. If {which} is wrong, a person can run `gainsay waive {id} --reason TEXT`."
        ));
    };
    Some(format!(
        "If {which} is wrong, intended or fixed already, run `gainsay dispute {id} --reason TEXT`; a person can run \
         `gainsay waive {id} --reason TEXT`."
    ))
}

impl Facts<'_> {
    fn with(&self, disposition: Disposition) -> Vec<&Finding> {
        self.findings.iter().filter(|finding| finding.disposition == disposition).collect()
    }

    fn command_to_close(&self) -> &str {
        self.circumstances.to_close.as_ref().unwrap_or(&self.circumstances.again)
    }

    fn remedies(&self) -> impl Iterator<Item = String> {
        let remedy = |reviewer: &ReviewerReport| {
            Some(format!("{} ({}): {}", reviewer.name, reviewer.status, reviewer.remedy.as_ref()?))
        };
        self.reviewers.iter().filter_map(remedy).chain(self.circumstances.panel_advice.clone())
    }
}

/// The verdict of a review in which no reviewer was started.
pub(super) fn of_stop(review: &Review, stop: &Stop) -> Judgement {
    let again = review.request.again(&[]);
    match stop {
        Stop::Secrets(refusals) => {
            let are_all_named =
                refusals.iter().all(|refusal| review.sources.changed(&refusal.path).is_some());
            let mut next = vec![format!("Deal with each as it says, then run {again}.")];
            if matches!(review.subject.kind, Kind::Files | Kind::Design) && are_all_named {
                next.push("Or leave those files out of what you name for review.".into());
            }
            if let [first, _, ..] = &refusals[..] {
                next.push(first.waiver());
            }
            let reason = format!("the guard found {}, so nothing was sent", count(refusals.len(), "secret"));
            Judgement::new(Verdict::Refused, reason, next)
        }
        Stop::NotLocal(names) => {
            let reason =
                format!("`local-only` is in force, and {} can leave this machine", names.join(" and "));
            let step = "Run `gainsay review --reviewer ollama:MODEL --reviewer ollama:OTHER` with local models, or \
                        declare a command of your own with `local = true` under `[reviewer.NAME]` in your settings.";
            Judgement::new(Verdict::Refused, reason, [step.into()])
        }
        Stop::Empty => {
            let mut next = Vec::new();
            if review.subject.range.is_some() {
                let step = "For another branch, run `gainsay review --head BRANCH`; for work that has landed, \
                            `gainsay review --base REF`.";
                next.push(step.into());
            }
            Judgement::new(
                Verdict::Empty,
                format!("there is nothing to review in {}", review.subject.label),
                next,
            )
        }
        Stop::UnreadableDocument(files) => {
            let first = &files[0];
            let reason = format!(
                "reviewers cannot read {} ({}), so none was started",
                first.path,
                first.reason.describe()
            );
            Judgement::new(
                Verdict::Inconclusive,
                reason,
                ["Leave it out, or name a plain-text file that may be sent.".into()],
            )
        }
        Stop::BrokenTeamFile(fault) => {
            let reason =
                format!("this change would break every later review, so none was started: {}", fault.cause());
            Judgement::new(Verdict::Fail, reason, [format!("Correct that, then run {again}.")])
        }
        Stop::TooFewModels(fault) => {
            Judgement::new(Verdict::Inconclusive, fault.cause(), fault.hints().to_vec())
        }
        Stop::CleanMerge => {
            Judgement::new(Verdict::Pass, "carried over: this is a clean merge of commits that passed", [])
        }
        Stop::Replay { .. } => {
            Judgement::new(Verdict::Pass, "carried over: this is a clean replay of a change that passed", [])
        }
    }
}

pub(super) fn of_dry_run(calls: usize) -> Judgement {
    Judgement::new(
        Verdict::Inconclusive,
        format!("a dry run: a real one would make {}", count(calls, "call")),
        [],
    )
}
