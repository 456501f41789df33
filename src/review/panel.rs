//! Makes the calls of one round, several at once, and keeps the account of each reviewer.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use super::Request;
use super::outcome::{CallRecord, ReviewerReport, Sent};
use crate::error::Result;
use crate::mask::Outbound;
use crate::policy::Settings;
use crate::reviewer::tools::Tools;
use crate::reviewer::{self, Answer, Call, Failure, Reply, Reviewer};
use crate::text;
use crate::ui::Ui;

pub struct Seat {
    pub reviewer: Reviewer,
    /// The model that answered, now or in a stored answer.
    pub observed: Option<String>,
    pub has_stored_answers: bool,
    /// The status and remedy of its first failed call.
    pub failure: Option<(String, String)>,
    /// Set once further calls would only fail the same way.
    out: OnceLock<()>,
}

/// One prompt, for the first of `seats` that answers it.
pub struct Ask {
    pub seats: Vec<usize>,
    pub prompt: Outbound,
    pub paths: Vec<String>,
    /// What it is about, for the progress line.
    pub about: String,
}

/// Everyone who may be called in one review.
pub struct Roster {
    pub regular: Vec<Reviewer>,
    advice: String,
    fallback: Option<Reviewer>,
    /// Named for a dispute. They rule, and review nothing.
    judges: Vec<Reviewer>,
}

pub struct Panel<'a> {
    /// The regular reviewers, then the fallback, then any judges.
    pub seats: Vec<Seat>,
    pub regular: Range<usize>,
    pub fallback: Option<usize>,
    pub calls: Vec<CallRecord>,
    advice: String,
    /// The look-ups, under `cloud+scrub`.
    tools: Option<&'a dyn Tools>,
    settings: &'a Settings,
    ui: &'a Ui,
}

impl Roster {
    pub fn new(request: &Request, settings: &Settings) -> Result<Self> {
        let regular = {
            let specs: Vec<_> = request.reviewers.iter().map(|spec| spec.parse()).collect::<Result<_>>()?;
            reviewer::lineup(&specs, settings)?
        };
        let advice = regular.advice();
        let regular = regular.regular;
        let parse = |spec: &String| Reviewer::parse(spec, settings);
        let fallback = settings.fallback.as_ref().map(parse).transpose()?;
        let fallback = fallback.filter(|fallback| regular.iter().all(|own| own.name() != fallback.name()));
        let judges = request.dispute.iter().flat_map(|dispute| &dispute.judges).map(parse);
        Ok(Self { advice, regular, fallback, judges: judges.collect::<Result<_>>()? })
    }

    pub fn everyone(&self) -> impl Iterator<Item = &Reviewer> {
        self.regular.iter().chain(&self.fallback).chain(&self.judges)
    }
}

impl Seat {
    /// Equal for two reviewers that are really one model.
    pub fn model(&self) -> String {
        self.reviewer.model_key(self.observed.as_deref())
    }

    pub fn is_out(&self) -> bool {
        self.out.get().is_some()
    }

    pub fn sit_out(&mut self, status: String, remedy: String) {
        self.failure = Some((status, remedy));
        let _ = self.out.set(());
    }
}

impl<'a> Panel<'a> {
    pub fn new(roster: Roster, tools: Option<&'a dyn Tools>, settings: &'a Settings, ui: &'a Ui) -> Self {
        let seat = |reviewer: &Reviewer| Seat {
            reviewer: reviewer.clone(),
            observed: None,
            has_stored_answers: false,
            failure: None,
            out: OnceLock::new(),
        };
        let (regular, fallback) =
            (0..roster.regular.len(), roster.fallback.as_ref().map(|_| roster.regular.len()));
        Self {
            seats: roster.everyone().map(seat).collect(),
            regular,
            fallback,
            calls: Vec::new(),
            advice: roster.advice.clone(),
            tools,
            settings,
            ui,
        }
    }

    /// Those whose answers count towards the quorum, in the order of their seats.
    pub fn reviewers(&self) -> impl Iterator<Item = &Reviewer> {
        self.seats[..self.fallback.map_or(self.regular.end, |seat| seat + 1)]
            .iter()
            .map(|seat| &seat.reviewer)
    }

    /// The seats that may rule: the judges, if any were named.
    pub fn judges(&self) -> Range<usize> {
        let first = self.reviewers().count();
        if first < self.seats.len() { first..self.seats.len() } else { 0..first }
    }

    pub fn advice_if_too_small(&self) -> Option<String> {
        let regular = &self.seats[self.regular.clone()];
        let models: BTreeSet<_> = regular.iter().map(Seat::model).collect();
        (models.len() < self.settings.quorum).then(|| self.advice.clone())
    }

    /// Hands each answer to `keep` as it arrives, with the index of its ask, its reviewer, and the
    /// model that gave it where the CLI tells.
    pub fn ask_all<A: Answer + Send>(
        &mut self,
        asks: &[Ask],
        mut keep: impl FnMut(usize, &Reviewer, Option<&str>, A) -> Result<()>,
    ) -> Result<()> {
        let (next, (sender, replies)) = (AtomicUsize::new(0), mpsc::channel());
        let mut made = Vec::new();
        let outcome = std::thread::scope(|scope| {
            for _ in 0..self.settings.max_agents.min(asks.len()) {
                let (panel, next, sender) = (&*self, &next, sender.clone());
                scope.spawn(move || {
                    let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    for (index, ask) in taken.map_while(|index| Some((index, asks.get(index)?))) {
                        for &seat in ask.seats.iter().filter(|&&seat| !panel.seats[seat].is_out()) {
                            let reply = panel.call::<A>(&panel.seats[seat], ask);
                            let answered = reply.answer.is_ok();
                            if sender.send((index, seat, reply)).is_err() {
                                return;
                            } else if answered {
                                break;
                            }
                        }
                    }
                });
            }
            drop(sender);
            for (index, seat, Reply { answer, usage }) in replies {
                let reviewer = &self.seats[seat].reviewer;
                let failure = answer
                    .as_ref()
                    .err()
                    .map(|failure| (failure.status().to_string(), failure.remedy(reviewer)));
                made.push((index, seat, failure, usage.clone()));
                if let Ok(answer) = answer {
                    keep(index, reviewer, usage.model_observed.as_deref(), answer)?;
                }
            }
            Ok(())
        });
        for (index, seat, failure, usage) in made {
            let (ask, seat) = (&asks[index], &mut self.seats[seat]);
            self.calls.extend((usage.attempts > 0).then(|| CallRecord {
                reviewer: seat.reviewer.name().into(),
                phase: A::PHASE.into(),
                status: failure.as_ref().map_or("ok".into(), |(status, _): &(String, String)| status.clone()),
                model_asked: usage.model_asked,
                model_observed: usage.model_observed.clone(),
                seconds: usage.seconds,
                tokens: usage.tokens,
                cost: usage.cost,
                packet: text::digest([ask.prompt.as_str()]),
                bytes: ask.prompt.as_str().len(),
                paths: ask.paths.clone(),
            }));
            seat.observed = seat.observed.take().or(usage.model_observed);
            seat.failure = seat.failure.take().or(failure);
        }
        outcome
    }

    fn call<A: Answer>(&self, seat: &Seat, ask: &Ask) -> Reply<A> {
        let name = seat.reviewer.name();
        let reply = seat.reviewer.ask::<A>(&Call {
            prompt: &ask.prompt,
            timeout: Duration::from_secs(self.settings.timeout),
            tools: self.tools,
            progress: &|line| self.ui.note(format_args!("  {name}: {line}")),
        });
        let status = reply.answer.as_ref().map_or_else(|failure| failure.status().as_str(), |_| "answered");
        self.ui.note(format_args!("  {name}: {status} in {:.1} s ({})", reply.usage.seconds, ask.about));
        // One garbled answer says nothing about the next prompt. Any other fault would repeat.
        if reply.answer.as_ref().is_err_and(|failure| *failure != Failure::Unparseable) {
            let _ = seat.out.set(());
        }
        reply
    }

    /// The regular reviewers, and any other who took part. `masked_in` counts a file's masked values.
    pub fn reports(&self, masked_in: impl Fn(&str) -> usize) -> Vec<ReviewerReport> {
        let report = |seat: &Seat| {
            let calls = || self.calls.iter().filter(|call| call.reviewer == seat.reviewer.name());
            let paths: BTreeSet<_> = calls().flat_map(|call| call.paths.clone()).collect();
            let (status, remedy) = seat.failure.clone().unzip();
            ReviewerReport {
                name: seat.reviewer.name().into(),
                status: status.unwrap_or("ok".into()),
                model: seat.observed.clone().or_else(|| calls().find_map(|call| call.model_asked.clone())),
                seconds: calls().fold(0.0, |sum, call| sum + call.seconds),
                tokens: calls().filter_map(|call| call.tokens).reduce(u64::saturating_add),
                cost: calls().filter_map(|call| call.cost).reduce(|sum, cost| sum + cost),
                vendor: seat.reviewer.vendor().into(),
                cached: seat.has_stored_answers,
                remedy,
                sent: Sent {
                    masked: paths.iter().map(|path| masked_in(path)).sum(),
                    bytes: calls().map(|call| call.bytes).sum(),
                    paths: paths.into_iter().collect(),
                },
            }
        };
        let mut named = BTreeSet::new();
        let reports = self.seats.iter().map(report).enumerate();
        let took_part = reports
            .filter(|(seat, report)| self.regular.contains(seat) || report.cached || report.sent.bytes > 0);
        took_part.map(|(_, report)| report).filter(|report| named.insert(report.name.clone())).collect()
    }
}
