//! The round: gets each reviewer's answer on each part of the change, from the store or by asking.
//!
//! The regular reviewers are asked for all that they have not answered. While that leaves a file short
//! of a quorum, substitutes are asked in turn. An answer counts for the model that really gave it.

mod answers;
mod coverage;
mod panel;
mod seating;
mod since;

use std::collections::BTreeSet;

pub use answers::Raised;
pub use panel::{Ask, Panel};
pub use seating::Seating;
pub(super) use since::remember as remember_answered;

use self::answers::{AnswerStore, StoredAnswer};
use self::panel::{Received, SeatRole};
use super::checks;
use super::context::Review;
use super::outcome::{self, Coverage, Kind, Prompt, Verdict};
use super::plan::Plan;
use super::prompt::{Assignment, Extras, Listed, Packer, Packet, Unit};
use crate::error::{Error, Result};
use crate::findings::FindingId;
use crate::policy::Settings;
use crate::reviewer::{self, DesignAnswer, RawRuling, Reviewer};
use crate::text;

pub struct Round<'a> {
    review: &'a Review<'a>,
    plan: &'a Plan,
    packer: Packer<'a>,
    /// By seat. There is none for a judge, or for a substitute that could not take the change.
    assignments: Vec<Option<Vec<Assignment<'a>>>>,
    stored: AnswerStore<'a>,
    rulings: Vec<GivenRuling>,
    /// The keys of the units that were answered in this run.
    fresh: BTreeSet<String>,
}

pub struct Answers {
    pub raised: Vec<Raised>,
    /// Given in this run, on the open findings that the prompts listed.
    pub rulings: Vec<GivenRuling>,
    pub coverage: Coverage,
    /// The distinct models that answered anything, and their vendors.
    pub models: BTreeSet<String>,
    pub vendors: BTreeSet<String>,
    /// The fewest distinct models that answered for any file.
    pub least_models: Option<usize>,
    pub advice: Vec<outcome::Advice>,
    /// The large files that were answered for in this run.
    pub answered: Vec<since::Answered>,
}

pub struct GivenRuling {
    pub id: FindingId,
    pub reviewer: String,
    pub model: String,
    pub ruling: RawRuling,
}

/// What a dry run shows.
pub struct Preview {
    pub calls: usize,
    pub prompts: Vec<Prompt>,
    pub coverage: Coverage,
}

/// A packet that a reviewer has yet to answer.
struct DueCall<'a> {
    seat: usize,
    packet: Packet<'a>,
}

impl<'a> Round<'a> {
    /// Finds the stored answers, and refuses to go on if the rest would be over the budget.
    pub(super) fn prepare(
        review: &'a Review,
        plan: &'a Plan,
        listed: &Listed,
        panel: &mut Panel,
    ) -> Result<Self> {
        let extras = Extras { background: review.subject.background.clone(), listed: listed.clone() };
        let mut round = Self {
            review,
            plan,
            packer: Packer::new(review, plan, extras),
            assignments: Vec::new(),
            stored: AnswerStore::new(&review.workspace.store),
            rulings: Vec::new(),
            fresh: BTreeSet::new(),
        };
        for seat in &panel.seats {
            let assignments = || round.packer.assignments(&seat.reviewer, panel.sight(&seat.reviewer));
            round.assignments.push(match seat.role {
                SeatRole::Regular => Some(assignments()?),
                SeatRole::Substitute => assignments().ok(),
                SeatRole::Judge => None,
            });
        }
        for assignment in round.assignments.iter_mut().flatten().flatten() {
            assignment.units = in_steps(review, assignment, &mut round.stored);
        }
        round.recall(panel);
        let behind = round.behind(panel);
        if !behind.is_empty() {
            round.packer.extras.background.extend(checks::background(review, &mut panel.notes));
        }
        if !review.request.dry_run {
            round.keep_to_budget(&round.due(&behind)?, panel)?;
        }
        Ok(round)
    }

    pub fn hold(mut self, panel: &mut Panel) -> Result<Answers> {
        self.ask(&self.behind(panel), panel)?;
        let mut tried = Vec::new();
        while self.coverage(panel).lacks_quorum()
            && let Some(seat) = panel.next_substitute(&tried)
        {
            tried.push(seat);
            self.ask(&[seat], panel)?;
        }
        let mut answers = Answers {
            raised: Vec::new(),
            rulings: std::mem::take(&mut self.rulings),
            coverage: self.coverage(panel),
            models: BTreeSet::new(),
            vendors: BTreeSet::new(),
            least_models: self.models_by_item(panel).into_iter().min(),
            advice: Vec::new(),
            answered: self.answered(),
        };
        for (position, seat) in panel.seats.iter().enumerate() {
            let units: Vec<_> = self.units(position).collect();
            answers.raised.extend(self.stored.raised(&seat.reviewer, &units, self.review.sources)?);
            for stored in units.iter().filter_map(|unit| self.stored.get(unit)) {
                answers.models.insert(seat.reviewer.model_key(stored.observed.as_deref()));
                answers.vendors.insert(seat.reviewer.vendor_of(stored.observed.as_deref()).into());
            }
            let firsts =
                self.assignments[position].iter().flatten().filter_map(|assignment| assignment.units.first());
            answers.advice.extend(firsts.filter_map(|unit| self.stored.get(unit)?.advice.clone()));
        }
        Ok(answers)
    }

    /// With no call due, what a new reviewer would be sent is still worth seeing.
    pub fn preview(&self, panel: &Panel) -> Result<Preview> {
        let due = self.due(&self.behind(panel))?;
        let mut prompts = Vec::<Prompt>::new();
        for DueCall { seat, packet } in &due {
            let name = panel.seats[*seat].reviewer.name().to_owned();
            match prompts.iter_mut().find(|prompt| prompt.text == packet.prompt.as_str()) {
                Some(prompt) => prompt.reviewers.push(name),
                None => prompts.push(Prompt { reviewers: vec![name], text: packet.prompt.as_str().into() }),
            }
        }
        if due.is_empty() {
            let anyone = Reviewer::parse("claude", &self.review.policy.settings)?;
            let assignments = self.packer.assignments(&anyone, panel.sight(&anyone))?;
            for packet in self.packer.packets(&assignments, |_| true)? {
                prompts.push(Prompt { reviewers: Vec::new(), text: packet.prompt.as_str().into() });
            }
        }
        Ok(Preview { calls: due.len(), prompts, coverage: self.coverage(panel) })
    }

    fn units(&self, seat: usize) -> impl Iterator<Item = &Unit<'a>> {
        self.assignments[seat].iter().flatten().flat_map(|assignment| &assignment.units)
    }

    /// If this very content has passed before, a reviewer who failed then is not waited for again.
    fn recall(&mut self, panel: &mut Panel) {
        for (seat, assignments) in panel.seats.iter_mut().zip(&self.assignments) {
            for unit in assignments.iter().flatten().flat_map(|assignment| &assignment.units) {
                if let Some(stored) = self.stored.get(unit) {
                    seat.has_stored_answers = true;
                    seat.note_answer(stored.observed.as_deref(), stored.could_look);
                }
            }
        }
        let Some(earlier) = &self.plan.earlier else { return };
        if earlier.verdict != Verdict::Pass || self.coverage(panel).lacks_quorum() {
            return;
        }
        for failed in &earlier.reviewers {
            let seat = panel.seats.iter_mut().find(|seat| seat.reviewer.name() == failed.name);
            if let (Some(seat), Some(remedy)) = (seat, &failed.remedy) {
                seat.sit_out(failed.status, remedy.clone());
            }
        }
    }

    fn answered(&self) -> Vec<since::Answered> {
        let mut answered = Vec::new();
        for assignment in self.assignments.iter().flatten().flatten() {
            for parts in assignment.units.chunk_by(|a, b| a.position == b.position) {
                let names: Option<Vec<_>> =
                    parts.iter().map(|part| self.stored.name(part).cloned()).collect();
                if let Some(names) = names
                    && parts.iter().any(|part| self.fresh.contains(&part.key))
                {
                    answered.extend(since::answered(self.review, assignment, parts[0].item, names));
                }
            }
        }
        answered
    }

    /// The regular reviewers who have anything left to answer.
    fn behind(&self, panel: &Panel) -> Vec<usize> {
        let is_behind = |position: &usize| {
            let seat = &panel.seats[*position];
            seat.role == SeatRole::Regular
                && !seat.is_out()
                && self.units(*position).any(|unit| self.stored.get(unit).is_none())
        };
        (0..panel.seats.len()).filter(is_behind).collect()
    }

    /// The calls that these reviewers have yet to answer, with the reviewers taking turns.
    fn due(&self, seats: &[usize]) -> Result<Vec<DueCall<'a>>> {
        let mut turns = Vec::new();
        for &seat in seats {
            let assignments = self.assignments[seat].as_deref().unwrap_or_default();
            let packets = self.packer.packets(assignments, |unit| self.stored.get(unit).is_none())?;
            turns.extend(packets.into_iter().map(|packet| DueCall { seat, packet }).enumerate());
        }
        turns.sort_by_key(|(turn, _)| *turn);
        Ok(turns.into_iter().map(|(_, due)| due).collect())
    }

    fn keep_to_budget(&self, due: &[DueCall], panel: &Panel) -> Result<()> {
        let Review { request, policy, .. } = *self.review;
        let Settings { call_budget, token_budget, .. } = policy.settings;
        if request.yes || (due.len() <= call_budget && tokens(due) <= token_budget) {
            return Ok(());
        }
        let exceeded = if due.len() > call_budget {
            format!("{call_budget} calls")
        } else {
            format!("{token_budget} tokens")
        };
        Err(Error::new(format!(
            "this review needs {}, which is over the budget of {exceeded}",
            describe(due, panel)
        ))
        .hint(format!("To go ahead, run {}.", request.again(&["--yes"]))))
    }

    fn ask(&mut self, seats: &[usize], panel: &mut Panel) -> Result<()> {
        let Review { subject, policy, sources, ui, .. } = *self.review;
        let due = self.due(seats)?;
        if due.is_empty() {
            return Ok(());
        }
        self.keep_to_budget(&due, panel)?;
        ui.note(format_args!("Reviewing {}: {}.", subject.label, describe(&due, panel)));
        let ask = |DueCall { seat, packet }: &DueCall| Ask {
            seats: vec![(*seat, packet.prompt.clone())],
            paths: packet.paths.clone(),
            about: packet.about.clone(),
        };
        let asks: Vec<_> = due.iter().map(ask).collect();
        let units = |ask: usize| due[ask].packet.units.iter().collect::<Vec<_>>();
        if subject.kind == Kind::Issue {
            return panel.ask_all(
                &asks,
                |Received { ask, reviewer, observed, answer, .. }: Received<DesignAnswer>| {
                    let mut stored = StoredAnswer::new(&units(ask), answer.findings, sources)?;
                    stored.observed = observed.map(String::from);
                    stored.advice =
                        Some(outcome::Advice { reviewer: reviewer.name().into(), counsel: answer.counsel });
                    self.stored.keep(&units(ask), stored)
                },
            );
        }
        panel.ask_all(&asks, |received: Received<reviewer::ReviewAnswer>| {
            let Received { ask, reviewer, observed, could_look, answer, .. } = received;
            let (rulings, unlisted): (Vec<_>, Vec<_>) =
                answer.rulings.into_iter().partition(|(id, _)| due[ask].packet.listed.contains(id));
            let upholds = |(_, ruling): &(FindingId, RawRuling)| reviewer::Answer::is_adverse(ruling);
            if answer.findings.is_empty() && unlisted.iter().any(upholds) && !rulings.iter().any(upholds) {
                // It objects to something, and we cannot tell what. That is no clean answer.
                return Ok(());
            }
            self.rulings.extend(rulings.into_iter().map(|(id, ruling)| GivenRuling {
                id,
                reviewer: reviewer.name().into(),
                model: reviewer.model_key(observed),
                ruling,
            }));
            let mut findings = answer.findings;
            for unit in units(ask) {
                let serious = policy.least_serious(unit.item.is_high_risk);
                findings.extend(self.stored.minor_findings(unit, serious, sources)?);
                self.fresh.insert(unit.key.clone());
            }
            let mut stored = StoredAnswer::new(&units(ask), findings, sources)?;
            stored.observed = observed.map(String::from);
            stored.could_look = could_look;
            self.stored.keep(&units(ask), stored)
        })
    }
}

/// An assignment's units, with one step in place of each large file that its reviewer has answered on before.
fn in_steps<'a>(review: &Review, assignment: &Assignment<'a>, stored: &mut AnswerStore) -> Vec<Unit<'a>> {
    let mut units = Vec::new();
    for parts in assignment.units.chunk_by(|a, b| a.position == b.position) {
        if parts.iter().filter(|part| stored.recall(part).is_some()).count() == parts.len() {
            units.extend_from_slice(parts);
            continue;
        }
        let answered = assignment
            .step(&parts[0], String::new(), Vec::new())
            .filter(|step| stored.recall(step).is_some());
        let due = || {
            let (rows, last) = since::step(review, assignment, parts[0].item)?;
            assignment.step(&parts[0], rows, last.answers)
        };
        match answered.or_else(due) {
            Some(step) => units.push(step),
            None => units.extend_from_slice(parts),
        }
    }
    units
}

/// An estimate: code takes about four bytes for a token.
fn tokens(due: &[DueCall]) -> usize {
    text::tokens(due.iter().map(|due| due.packet.prompt.as_str().len()).sum())
}

fn describe(due: &[DueCall], panel: &Panel) -> String {
    let names: BTreeSet<_> = due.iter().map(|due| panel.seats[due.seat].reviewer.name()).collect();
    let names = Vec::from_iter(names).join(", ");
    format!(
        "{} to {names}, about {}k tokens in all",
        text::count(due.len(), "call"),
        tokens(due).div_ceil(1000)
    )
}
