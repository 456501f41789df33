//! One test for each transition. Code is named by words: `version("b", ..)` is the accused line in
//! its second form.

use Disposition::{Advisory, Disputed, Fixed, HumanDecision, Intended, Rejected, Verified, Waived};
use RulingKind::{PreExisting, Refuted, Upheld};

use super::*;

fn mark(name: &str) -> Mark {
    Mark::of([name])
}

/// The accused line, its block and its file, each in some form.
fn version(accused: &str, block: &str, file: &str) -> Observation {
    Observation {
        accused: mark(&format!("line {accused}")),
        block: mark(&format!("block {block}")),
        file: mark(&format!("file {file}")),
        is_on_edit: true,
        intact: [quote("guard").quoted.id()].into(),
        ..Observation::default()
    }
}

fn original() -> Observation {
    version("a", "a", "a")
}

fn gone(block: &str) -> Observation {
    Observation { presence: Presence::Gone, ..version(block, block, block) }
}

fn unanchored() -> Observation {
    Observation { presence: Presence::NeverFound, ..original() }
}

fn unedited() -> Observation {
    Observation { is_on_edit: false, ..original() }
}

/// Code outside the accused lines that was there all along.
fn quote(text: &str) -> Evidence {
    Evidence {
        quoted: Quoted::of_file("a.py", mark(text)),
        file: mark("file a"),
        is_accused: false,
        is_comment: false,
        is_edit: false,
        is_removed: false,
        is_later: false,
    }
}

fn new_guard() -> Evidence {
    Evidence { file: mark("another file"), is_edit: true, is_later: true, ..quote("guard") }
}

fn raising(models: &[&str], severity: Severity, says_already_there: bool) -> Event {
    let votes = models
        .iter()
        .map(|model| Vote { model: mark(model), answer: mark(model), says_already_there })
        .collect();
    Event::Raised { votes, severity, serious: Severity::High, base: mark("base") }
}

fn raised(models: &[&str], code: &Observation) -> Life {
    Life::default().after(raising(models, Severity::High, false), code)
}

fn verified() -> Life {
    raised(&["a", "b"], &original())
}

fn critical() -> Life {
    Life::default().after(raising(&["a", "b"], Severity::Critical, false), &original())
}

fn ruling(model: &str, kind: RulingKind, evidence: Option<Evidence>) -> Ruling {
    let occasion = Occasion::Challenge;
    Ruling { model: mark(model), kind, evidence, occasion, base: mark("base"), breaks_written_rule: false }
}

fn disputing(words: &str, ruling: Ruling) -> Ruling {
    Ruling { occasion: Occasion::Dispute(mark(words)), ..ruling }
}

impl Life {
    fn ruled(self, ruling: Ruling, code: &Observation) -> Self {
        self.after(Event::Ruled(ruling), code)
    }

    #[track_caller]
    fn is(self, disposition: Disposition, question: Option<Question>, code: &Observation) -> Self {
        let status = self.status(code);
        assert_eq!((status.disposition, status.question), (disposition, question));
        self
    }
}

#[test]
fn a_minor_finding_is_advice_until_someone_calls_it_serious() {
    let minor = raising(&["a", "b"], Severity::Medium, false);
    Life::default().after(minor.clone(), &unanchored()).is(Rejected, None, &unanchored());
    let life = Life::default().after(minor, &original()).is(Advisory, None, &original());
    life.after(raising(&["c"], Severity::High, false), &original()).is(
        HumanDecision,
        Some(Question::IsItTrue),
        &original(),
    );
}

#[test]
fn it_blocks_on_the_word_of_two_models() {
    let code = &original();
    verified().is(Verified, None, code);
    let lone = raised(&["a", "a"], code).is(HumanDecision, Some(Question::IsItTrue), code);
    lone.clone().ruled(ruling("a", Upheld, None), code).is(HumanDecision, Some(Question::IsItTrue), code);
    lone.ruled(ruling("b", Upheld, None), code).is(Verified, None, code);
}

#[test]
fn a_milder_second_look_weakens_nothing() {
    let life =
        critical().after(raising(&["c"], Severity::Low, true), &unedited()).is(Verified, None, &unedited());
    assert_eq!(life.severity(), Severity::Critical);
}

#[test]
fn a_lone_finding_is_dismissed_only_with_a_quote_and_only_asked_about_once() {
    let code = &original();
    raised(&["a"], code).ruled(ruling("b", Refuted, None), code).is(HumanDecision, None, code);
    let dismissed =
        raised(&["a"], code).ruled(ruling("b", Refuted, Some(quote("guard"))), code).is(Disputed, None, code);
    dismissed.clone().after(raising(&["a"], Severity::High, false), code).is(Disputed, None, code);
    dismissed.after(raising(&["c"], Severity::High, false), code).is(Verified, None, code);
}

#[test]
fn a_dismissal_lapses_with_its_evidence_or_when_it_is_raised_against_other_code() {
    let dismissed =
        raised(&["a"], &original()).ruled(ruling("b", Refuted, Some(quote("guard"))), &original());
    let without_guard = Observation { intact: BTreeSet::new(), ..version("a", "b", "b") };
    dismissed.clone().is(HumanDecision, Some(Question::IsItStillTrue), &without_guard);
    let edited = &version("a", "b", "b");
    let dismissed = dismissed.is(Disputed, None, edited);
    dismissed.after(raising(&["a"], Severity::High, false), edited).is(
        HumanDecision,
        Some(Question::IsItTrue),
        edited,
    );
}

#[test]
fn what_nobody_can_anchor_is_rejected_by_one_model_and_awaits_a_person_with_two_behind_it() {
    let code = &unanchored();
    raised(&["a"], code).ruled(ruling("b", Refuted, None), code).is(Rejected, None, code);
    raised(&["a"], code).ruled(ruling("b", Upheld, None), code).is(HumanDecision, None, code);
    raised(&["a", "b"], code).ruled(ruling("a", Refuted, None), code).is(HumanDecision, None, code);
    raised(&["a"], code).ruled(ruling("b", Upheld, Some(quote("it"))), &original()).is(
        Verified,
        None,
        &original(),
    );
}

#[test]
fn already_there_takes_two_models_and_an_unedited_line() {
    let code = &unedited();
    let says_so = |models, code| Life::default().after(raising(models, Severity::High, true), code);
    assert!(says_so(&["a", "b"], code).is(Advisory, None, code).status(code).is_already_there);
    let edited = &original();
    says_so(&["a", "b"], edited).is(Verified, None, edited);
    let lone = says_so(&["a"], code).is(HumanDecision, Some(Question::SecondOpinion), code);
    lone.clone().ruled(ruling("b", Upheld, None), code).is(Verified, None, code);
    lone.ruled(ruling("b", PreExisting, None), code).is(Advisory, None, code);
    let unshared = raised(&["a"], code).ruled(ruling("b", PreExisting, None), code);
    unshared.ruled(ruling("a", Upheld, None), code).is(HumanDecision, None, code);
}

#[test]
fn already_there_is_true_of_one_base_only() {
    let code = &unedited();
    let old = Life::default().after(raising(&["a", "b"], Severity::High, true), code);
    let votes = vec![Vote { model: mark("a"), answer: mark("a"), says_already_there: false }];
    let wider =
        Event::Raised { votes, severity: Severity::High, serious: Severity::High, base: mark("older") };
    old.after(wider, code).is(Verified, None, code);
}

#[test]
fn an_edit_asks_for_one_ruling_and_a_return_to_judged_code_for_none() {
    let edited = &gone("b");
    let life = verified().is(Verified, Some(Question::IsItStillTrue), edited);
    life.ruled(ruling("a", Upheld, None), edited).is(Verified, None, edited).is(Verified, None, &original());
    let callee_edited = Observation { related: vec![mark("callee")], ..original() };
    verified().is(Verified, Some(Question::IsItStillTrue), &callee_edited);
}

#[test]
fn a_fix_closes_it_where_the_fix_is_and_nowhere_else() {
    let fixed = verified().ruled(ruling("a", RulingKind::Fixed, Some(new_guard())), &gone("b"));
    let fixed = fixed.is(Fixed, None, &gone("b")).is(Fixed, None, &gone("c")).is(Verified, None, &original());
    fixed.is(Verified, Some(Question::IsItStillTrue), &Observation { intact: BTreeSet::new(), ..gone("c") });
}

#[test]
fn a_fix_in_another_file_lapses_when_it_is_undone() {
    let code = &original();
    let fixed =
        verified().ruled(ruling("a", RulingKind::Fixed, Some(new_guard())), code).is(Fixed, None, code);
    fixed.is(Verified, None, &Observation { intact: BTreeSet::new(), ..original() });
}

#[test]
fn a_fix_is_judged_again_when_a_new_answer_finds_the_fault_in_code_that_its_judge_never_saw() {
    let guarded = &version("a", "b", "b");
    let gutted = &Observation { related: vec![mark("an empty guard")], ..guarded.clone() };
    let fixed = verified().ruled(ruling("a", RulingKind::Fixed, Some(new_guard())), guarded);
    let anew = || raising(&["c"], Severity::High, false);
    fixed.clone().after(raising(&["a", "b"], Severity::High, false), gutted).is(Fixed, None, gutted);
    fixed.clone().after(anew(), guarded).is(Fixed, None, guarded).is(Fixed, None, gutted);
    let reopened = fixed.after(anew(), gutted).is(Verified, Some(Question::IsItStillTrue), gutted);
    let reopened = reopened.is(Fixed, None, guarded);
    reopened.ruled(ruling("a", RulingKind::Fixed, Some(new_guard())), gutted).is(Fixed, None, gutted);
}

#[test]
fn a_verified_finding_closes_on_no_weak_evidence() {
    let code = &version("a", "b", "b");
    for evidence in [
        None,
        Some(Evidence { is_accused: true, ..quote("guard") }),
        Some(Evidence { is_comment: true, ..new_guard() }),
        Some(Evidence { is_removed: true, is_edit: true, ..quote("guard") }),
    ] {
        let weak = ruling("a", RulingKind::Fixed, evidence);
        verified().ruled(weak.clone(), code).is(Verified, None, code);
        verified().ruled(disputing("see", weak.clone()), code).is(Verified, None, code);
        // Given in passing, it does not use up the challenge.
        let in_review = Ruling { occasion: Occasion::InReview, ..weak };
        verified().ruled(in_review, code).is(Verified, Some(Question::IsItStillTrue), code);
    }
}

#[test]
fn the_accused_line_is_evidence_once_it_is_edited() {
    let code = &version("b", "b", "b");
    let evidence = Evidence { is_accused: true, is_edit: true, ..quote("guard") };
    verified().ruled(ruling("a", RulingKind::Fixed, Some(evidence)), code).is(Fixed, None, code);
}

#[test]
fn old_evidence_counts_in_a_dispute_and_is_no_reroll_outside_one() {
    let old = || ruling("c", Refuted, Some(quote("guard")));
    for code in [&original(), &version("a", "a", "edited far away")] {
        verified().ruled(old(), code).is(Verified, None, code);
        verified().ruled(disputing("see", old()), code).is(Disputed, None, code);
    }
}

#[test]
fn a_critical_finding_closes_on_two_models_rulings() {
    let code = &gone("b");
    let fixed = |model| ruling(model, RulingKind::Fixed, Some(new_guard()));
    let half = critical().ruled(fixed("a"), code).ruled(fixed("a"), code).is(
        Verified,
        Some(Question::SecondOpinion),
        code,
    );
    half.clone().ruled(fixed("b"), code).is(Fixed, None, code);
    let contested = half.ruled(ruling("b", Upheld, None), code).is(Verified, None, code);
    contested.ruled(disputing("see", fixed("b")), code).is(Fixed, None, code);
}

#[test]
fn intended_needs_an_intent_and_is_never_for_the_critical_or_a_written_rule() {
    let code = &Observation { intent: Some(mark("why")), ..original() };
    let intended = || disputing("meant", ruling("a", RulingKind::Intended, None));
    let life = verified().ruled(intended(), code).is(Intended, None, code).is(Intended, None, &original());
    life.is(
        Verified,
        Some(Question::IsItStillTrue),
        &Observation { intent: Some(mark("other")), ..original() },
    );
    verified().ruled(intended(), &original()).is(Verified, None, &original());
    verified().ruled(Ruling { breaks_written_rule: true, ..intended() }, code).is(Verified, None, code);
    let twice = critical().ruled(intended(), code).ruled(Ruling { model: mark("b"), ..intended() }, code);
    twice.is(Verified, None, code);
}

#[test]
fn one_state_of_the_code_has_two_disputes() {
    let code = &original();
    let mut life = verified();
    for (words, left) in [("one", 1), ("one", 1), ("two", 0)] {
        life = life.ruled(disputing(words, ruling("a", Upheld, None)), code);
        assert_eq!(life.disputes_left(code), left);
    }
    assert_eq!(life.disputes_left(&version("a", "a", "edited far away")), 0);
    assert_eq!(life.disputes_left(&version("a", "b", "b")), 2);
    life.ruled(disputing("three", ruling("a", Refuted, Some(quote("guard")))), code).is(Verified, None, code);
}

#[test]
fn a_waiver_lasts_while_the_accused_lines_do_and_the_finding_gets_no_worse() {
    let waive =
        || Event::Waived(Approval { by: "a person".into(), time: String::new(), reason: "known".into() });
    let waived = verified().after(waive(), &original()).is(Waived, None, &version("a", "b", "b"));
    waived.is(Verified, Some(Question::IsItStillTrue), &gone("b"));
    let minor =
        Life::default().after(raising(&["a"], Severity::Low, false), &original()).after(waive(), &original());
    minor.after(raising(&["a", "b"], Severity::High, false), &original()).is(Verified, None, &original());
}
