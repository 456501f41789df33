//! Makes calls, several at once, and keeps the account of each reviewer.
//!
//! Each reviewer has a [`Seat`]. Threads take questions from one list and send each reply back as it
//! comes, so answers are stored on the review's own thread. A reviewer whose fault would only repeat is
//! not called again.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use super::Seating;
use crate::error::Result;
use crate::mask::Outbound;
use crate::policy::Posture;
use crate::review::context::Review;
use crate::review::lookup::{Library, LookUp};
use crate::review::outcome::{CallRecord, ReviewerReport, Sent};
use crate::review::stats::known_cost;
use crate::reviewer::tools::Tools;
use crate::reviewer::{Answer, Call, Called, Failure, Lineup, Reply, Reviewer, Sight, Status};
use crate::text;
use crate::ui::Ui;

pub struct Panel<'a> {
    /// The regular reviewers, then the substitutes, then any judges.
    pub seats: Vec<Seat>,
    pub calls: Vec<CallRecord>,
    pub notes: Vec<String>,
    lineup: Lineup,
    library: Option<Library<'a>>,
    review: &'a Review<'a>,
}

pub struct Seat {
    pub reviewer: Reviewer,
    pub role: SeatRole,
    /// The model that answered, now or in a stored answer.
    pub observed: Option<String>,
    pub has_stored_answers: bool,
    /// Whether it could look things up for every answer that it gave. As in the report, it is absent
    /// until it has given one.
    pub could_look: Option<bool>,
    /// The status and remedy of its first failed call.
    failure: Option<(Status, String)>,
    was_called: bool,
    /// The effort that it was last asked for. A model may not take the one in the settings.
    effort: Option<String>,
    looked_up: Vec<LookUp>,
    /// Set once further calls would only fail the same way.
    is_out: AtomicBool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SeatRole {
    Regular,
    Substitute,
    Judge,
}

/// One question, for the first of `seats` that answers it.
pub struct Ask {
    pub seats: Vec<(usize, Outbound)>,
    /// The files of which the prompt holds any content.
    pub paths: Vec<String>,
    /// What it is about, for the progress line.
    pub about: String,
}

/// An answer as it arrives.
pub struct Received<'a, A> {
    /// The position of its [`Ask`].
    pub ask: usize,
    pub seat: usize,
    pub reviewer: &'a Reviewer,
    /// The model that gave it, where the client tells.
    pub observed: Option<&'a str>,
    pub could_look: bool,
    pub answer: A,
}

/// What the threads that make calls share.
struct CallWorker<'a> {
    seats: &'a [Seat],
    library: Option<&'a Library<'a>>,
    timeout: Duration,
    ui: &'a Ui,
}

impl Seat {
    fn new(reviewer: &Reviewer, role: SeatRole) -> Self {
        Self {
            reviewer: reviewer.clone(),
            role,
            observed: None,
            has_stored_answers: false,
            could_look: None,
            failure: None,
            was_called: false,
            effort: reviewer.effort().map(String::from),
            looked_up: Vec::new(),
            is_out: AtomicBool::new(false),
        }
    }

    /// Equal for two reviewers that are really one model.
    pub fn model(&self) -> String {
        self.reviewer.model_key(self.observed.as_deref())
    }

    pub fn is_out(&self) -> bool {
        self.is_out.load(Ordering::Relaxed)
    }

    /// False for a substitute that has not been needed.
    pub fn takes_part(&self) -> bool {
        self.role == SeatRole::Regular || self.was_called || self.has_stored_answers
    }

    pub fn sit_out(&mut self, status: Status, remedy: String) {
        self.failure = Some((status, remedy));
        *self.is_out.get_mut() = true;
    }

    pub fn note_answer(&mut self, observed: Option<&str>, could_look: bool) {
        self.observed = self.observed.take().or(observed.map(String::from));
        self.could_look = Some(could_look && self.could_look != Some(false));
    }
}

impl<'a> Panel<'a> {
    pub(in crate::review) fn new(
        review: &'a Review<'a>,
        Seating { lineup, judges, .. }: Seating,
    ) -> Result<Self> {
        let Review { workspace, subject, policy, guard, .. } = *review;
        let roles = [
            (&lineup.regular, SeatRole::Regular),
            (&lineup.substitutes, SeatRole::Substitute),
            (&judges, SeatRole::Judge),
        ];
        let seats =
            roles.iter().flat_map(|(reviewers, role)| reviewers.iter().map(|one| Seat::new(one, *role)));
        let library = match &subject.range {
            Some(range) if policy.settings.egress != Posture::CloudDiffOnly => {
                Some(Library::open(workspace.repo()?, range.base, range.tree(), guard, &workspace.store)?)
            }
            _ => None,
        };
        Ok(Self { seats: seats.collect(), calls: Vec::new(), notes: Vec::new(), lineup, library, review })
    }

    /// How a reviewer can get at the code in this review.
    pub fn sight(&self, reviewer: &Reviewer) -> Sight {
        if self.library.is_some() { reviewer.sight() } else { Sight::PromptOnly }
    }

    /// The seats that may rule: the judges, if any were named.
    pub fn judges(&self) -> Vec<usize> {
        let are_named = self.seats.iter().any(|seat| seat.role == SeatRole::Judge);
        let may_rule = |seat: &Seat| !seat.is_out() && (seat.role == SeatRole::Judge) == are_named;
        (0..self.seats.len()).filter(|&seat| may_rule(&self.seats[seat])).collect()
    }

    /// The best substitute that could still add a model. `tried` are those whose turn has come already.
    pub fn next_substitute(&self, tried: &[usize]) -> Option<usize> {
        let had_a_turn = self
            .seats
            .iter()
            .enumerate()
            .filter(|(at, seat)| seat.role == SeatRole::Regular || tried.contains(at));
        let called: Vec<_> = had_a_turn
            .map(|(_, seat)| Called {
                reviewer: &seat.reviewer,
                status: seat.failure.as_ref().map_or(Status::Ok, |(status, _)| *status),
                observed: seat.observed.as_deref(),
            })
            .collect();
        let name = self.lineup.next_substitute(&called)?.name();
        self.seats.iter().position(|seat| seat.reviewer.name() == name)
    }

    pub fn advice_if_too_small(&self) -> Option<String> {
        let taking_part = self.seats.iter().filter(|seat| seat.takes_part() && seat.role != SeatRole::Judge);
        let models: BTreeSet<_> = taking_part.map(Seat::model).collect();
        if models.len() < self.review.policy.settings.quorum { Some(self.lineup.advice()) } else { None }
    }

    /// Hands each answer to `keep` as it arrives, so that a review which is killed has lost none.
    pub fn ask_all<A: Answer + Send>(
        &mut self,
        asks: &[Ask],
        mut keep: impl FnMut(Received<A>) -> Result<()>,
    ) -> Result<()> {
        let settings = &self.review.policy.settings;
        let worker = CallWorker {
            seats: &self.seats,
            library: self.library.as_ref(),
            timeout: Duration::from_secs(settings.timeout),
            ui: self.review.ui,
        };
        let next = AtomicUsize::new(0);
        let (sender, replies) = mpsc::channel();
        let mut made = Vec::new();
        let kept = std::thread::scope(|scope| {
            for _ in 0..settings.max_agents.min(asks.len()) {
                let sender = sender.clone();
                scope.spawn(|| worker.work::<A>(asks, &next, sender));
            }
            drop(sender);
            for FinishedCall { ask, turn, reply: Reply { answer, usage }, looked_up } in replies {
                let seat = asks[ask].seats[turn].0;
                let reviewer = &worker.seats[seat].reviewer;
                let failure =
                    answer.as_ref().err().map(|failure| (failure.status(), failure.remedy(reviewer)));
                made.push((ask, turn, failure, usage.clone(), looked_up));
                if let Ok(answer) = answer {
                    let observed = usage.model_observed.as_deref();
                    keep(Received { ask, seat, reviewer, observed, could_look: usage.could_look, answer })?;
                }
            }
            Ok(())
        });
        for (ask, turn, failure, usage, looked_up) in made {
            let (seat, prompt) = &asks[ask].seats[turn];
            let seat = &mut self.seats[*seat];
            if failure.is_none() {
                seat.note_answer(usage.model_observed.as_deref(), usage.could_look);
                seat.effort = usage.effort;
            }
            if usage.attempts > 0 {
                self.calls.push(CallRecord {
                    reviewer: seat.reviewer.name().into(),
                    phase: A::PHASE.into(),
                    status: failure.as_ref().map_or(Status::Ok, |(status, _)| *status),
                    model_asked: usage.model_asked,
                    model_observed: usage.model_observed,
                    seconds: usage.seconds,
                    tokens: usage.tokens,
                    cost: usage.cost.and_then(known_cost),
                    packet: text::digest([prompt.as_str()]),
                    bytes: prompt.as_str().len(),
                    paths: asks[ask].paths.clone(),
                });
            }
            seat.was_called = true;
            seat.looked_up.extend(looked_up);
            seat.failure = seat.failure.take().or(failure);
        }
        kept
    }

    /// For a question that is no part of the verdict, so that a failure does not count against its reviewer.
    pub fn ask_anyone<A: Answer + Send>(&mut self, prompt: Outbound, about: &str) -> Result<Option<A>> {
        let Some(seat) = self.seats.iter().position(|seat| !seat.is_out()) else { return Ok(None) };
        let earlier_failure = self.seats[seat].failure.clone();
        let could_look = self.seats[seat].could_look;
        let library = self.library.take();
        let mut answer = None;
        let ask = Ask { seats: vec![(seat, prompt)], paths: Vec::new(), about: about.into() };
        self.ask_all(&[ask], |received| {
            answer = Some(received.answer);
            Ok(())
        })?;
        self.library = library;
        self.seats[seat].failure = earlier_failure;
        self.seats[seat].could_look = could_look;
        Ok(answer)
    }

    /// The regular reviewers, and any other who took part.
    pub fn reports(&self) -> Vec<ReviewerReport> {
        let mut reports: Vec<ReviewerReport> = Vec::new();
        for seat in self.seats.iter().filter(|seat| seat.takes_part()) {
            // A judge may be on the panel too.
            if reports.iter().all(|report| report.name != seat.reviewer.name()) {
                reports.push(self.report(seat));
            }
        }
        reports
    }

    fn report(&self, seat: &Seat) -> ReviewerReport {
        let reviewer = &seat.reviewer;
        let calls = || self.calls.iter().filter(|call| call.reviewer == reviewer.name());
        let paths: BTreeSet<_> = calls().flat_map(|call| call.paths.clone()).collect();
        let namesakes = self.seats.iter().filter(|other| other.reviewer.name() == reviewer.name());
        let (status, remedy) = seat.failure.clone().unzip();
        ReviewerReport {
            name: reviewer.name().into(),
            status: status.unwrap_or(Status::Ok),
            model: seat.observed.clone().or_else(|| calls().find_map(|call| call.model_asked.clone())),
            model_asked: seat
                .observed
                .as_deref()
                .and_then(|model| reviewer.asked_instead_of(model))
                .map(String::from),
            effort: seat.effort.clone(),
            seconds: calls().fold(0.0, |sum, call| sum + call.seconds),
            tokens: calls().filter_map(|call| call.tokens).reduce(u64::saturating_add),
            cost: calls().filter_map(|call| call.cost).reduce(|sum, cost| sum + cost),
            vendor: reviewer.vendor_of(seat.observed.as_deref()).into(),
            cached: seat.has_stored_answers,
            remedy,
            could_look: seat.could_look,
            looked_up: namesakes.flat_map(|seat| seat.looked_up.iter().cloned()).collect(),
            sent: Sent {
                masked: paths.iter().map(|path| self.review.sources.masked_in(path)).sum(),
                bytes: calls().map(|call| call.bytes).sum(),
                paths: paths.into_iter().collect(),
            },
        }
    }
}

/// One finished call.
struct FinishedCall<A> {
    ask: usize,
    /// Which of the ask's seats was called.
    turn: usize,
    reply: Reply<A>,
    looked_up: Vec<LookUp>,
}

impl CallWorker<'_> {
    /// Takes asks until none is left, or nobody listens.
    fn work<A: Answer>(&self, asks: &[Ask], next: &AtomicUsize, made: mpsc::Sender<FinishedCall<A>>) {
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(ask) = asks.get(position) else { return };
            for (turn, (seat, prompt)) in ask.seats.iter().enumerate() {
                let seat = &self.seats[*seat];
                if seat.is_out() {
                    continue;
                }
                let (reply, looked_up) = self.call::<A>(seat, prompt, &ask.about);
                let is_answered = reply.answer.is_ok();
                if made.send(FinishedCall { ask: position, turn, reply, looked_up }).is_err() {
                    return;
                }
                if is_answered {
                    break;
                }
            }
        }
    }

    fn call<A: Answer>(&self, seat: &Seat, prompt: &Outbound, about: &str) -> (Reply<A>, Vec<LookUp>) {
        let name = seat.reviewer.name();
        let visit = self.library.map(Library::visit);
        let activity = self.ui.activity(format_args!("{name} ({about})"));
        let reply = seat.reviewer.ask::<A>(&Call {
            prompt,
            timeout: self.timeout,
            tools: visit.as_ref().map(|visit| visit as &dyn Tools),
            progress: &|line| activity.update(line),
        });
        let seconds = reply.usage.seconds;
        match &reply.answer {
            Ok(_) => activity.succeed(format_args!("answered in {seconds:.1} s")),
            Err(failure) => activity.fail(format_args!("{} after {seconds:.1} s", failure.status())),
        }
        // A garbled or refused answer says nothing about the next prompt. Any other fault would repeat.
        if reply
            .answer
            .as_ref()
            .is_err_and(|failure| !matches!(failure, Failure::Unparseable | Failure::Refused))
        {
            seat.is_out.store(true, Ordering::Relaxed);
        }
        (reply, visit.map(|visit| visit.look_ups()).unwrap_or_default())
    }
}
