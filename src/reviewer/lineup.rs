//! Who reviews, and who steps in when a reviewer fails.
//!
//! A panel that the user names is taken as it stands, and only `fallback` may join it: nobody else
//! has their leave to see the code. A default panel is built from the clients on PATH, with one seat
//! for each vendor. Where that gives too few seats, a client fills them with several of its models.
//! All that is left over waits as a substitute, because whether a client is logged in shows only
//! when it is called.

use super::clients::{CLIENTS, Client};
use super::spec::is_model_name;
use super::{Reviewer, Spec, Status, find_program, model};
use crate::error::{Error, Result};
use crate::policy::{Posture, Settings};
use crate::text;

const DEFAULT_SIZE: usize = 3;

pub struct Lineup {
    /// Who is called in any case. It is empty if no client is installed.
    pub regular: Vec<Reviewer>,
    /// Best first.
    pub substitutes: Vec<Reviewer>,
    is_default: bool,
    quorum: usize,
    posture: Posture,
}

/// A reviewer that has had its turn.
#[derive(Debug, Clone, Copy)]
pub struct Called<'a> {
    pub reviewer: &'a Reviewer,
    pub status: Status,
    /// The model that answered, where the client tells.
    pub observed: Option<&'a str>,
}

impl Lineup {
    /// The reviewers in `specs`, else those in the settings, else the default panel.
    pub fn choose(specs: &[Spec], settings: &Settings) -> Result<Self> {
        let named: Vec<&str> = if specs.is_empty() {
            settings.reviewers.iter().map(String::as_str).collect()
        } else {
            specs.iter().map(Spec::as_str).collect()
        };
        let mut lineup = Self {
            regular: Vec::new(),
            substitutes: Vec::new(),
            is_default: named.is_empty(),
            quorum: settings.quorum,
            posture: settings.egress,
        };
        for spec in named {
            let reviewer = Reviewer::parse(spec, settings)?;
            if lineup.has(&reviewer) {
                return Err(Error::new(format!("reviewer `{}` is named twice", reviewer.name)).hint(
                "One model cannot be its own second opinion. Name two, such as `claude:opus` and `claude:sonnet`.",
            ));
            }
            lineup.regular.push(reviewer);
        }
        let fallback = settings.fallback.as_ref().map(|spec| Reviewer::parse(spec, settings)).transpose()?;
        let mut spare = Vec::new();
        if lineup.is_default {
            let offers = installed().map(|client| Offer::of(client, settings)).collect::<Result<_>>()?;
            spare = lineup.seat(offers);
        }
        // A client that is only installed must not make the guard refuse for secret files in its reach.
        if lineup.regular.iter().chain(&fallback).all(Reviewer::is_confined) {
            spare.retain(Reviewer::is_confined);
        }
        for reviewer in fallback.into_iter().chain(spare) {
            if !lineup.has(&reviewer) {
                lineup.substitutes.push(reviewer);
            }
        }
        Ok(lineup)
    }
}

/// In the order in which they get a seat.
fn installed() -> impl Iterator<Item = &'static Client> {
    let mut found: Vec<_> =
        CLIENTS.into_iter().filter(|client| find_program(client.name).is_some()).collect();
    found.sort_by_cached_key(|client| (client.has_retired_login)());
    found.into_iter()
}

/// The reviewers that one installed client can supply.
struct Offer {
    /// The client with no model named.
    plain: Reviewer,
    /// One for each of its models, best first. The user's own choice leads.
    models: Vec<Reviewer>,
}

impl Offer {
    fn of(client: &Client, settings: &Settings) -> Result<Self> {
        let plain = Reviewer::parse(client.name, settings)?;
        let mut models = Vec::new();
        for name in (client.models)().iter().filter(|name| is_model_name(name)) {
            models.push(Reviewer::parse(&format!("{}:{name}", client.name), settings)?);
        }
        if models.is_empty() || plain.expected_model.as_deref().is_some_and(model::is_definite) {
            models.retain(|other| !is_same_model(&plain, other));
            models.insert(0, plain.clone());
        }
        Ok(Self { plain, models })
    }

    /// Who takes the client's seat beside other clients. One that serves a single vendor is left to
    /// choose its model, since it knows its own catalogue better than we do.
    fn candidates(&self) -> &[Reviewer] {
        if self.models.iter().all(|reviewer| reviewer.vendor() == self.plain.vendor()) {
            std::slice::from_ref(&self.plain)
        } else {
            &self.models
        }
    }
}

impl Lineup {
    /// Fills the regular seats, and returns who is left, best first.
    fn seat(&mut self, offers: Vec<Offer>) -> Vec<Reviewer> {
        let mut unseated = Vec::new();
        for offer in &offers {
            let has_room = self.regular.len() < DEFAULT_SIZE.max(self.quorum);
            match offer.candidates().iter().find(|reviewer| !self.has_vendor_of(reviewer)) {
                Some(reviewer) if has_room => self.regular.push(reviewer.clone()),
                _ => unseated.push(offer.candidates()[0].clone()),
            }
        }
        // The best model of each client, then the second best of each, and so on. An unconfined client
        // comes last, because beside it any secret file in the working directory stops a review.
        let mut ranked: Vec<_> = offers.iter().flat_map(|offer| offer.models.iter().enumerate()).collect();
        ranked.sort_by_key(|(rank, reviewer)| (!reviewer.is_confined(), *rank));
        let models: Vec<_> = ranked.into_iter().map(|(_, reviewer)| reviewer.clone()).collect();
        if self.regular.len() < self.quorum {
            self.seat_by_model(&models);
            // A client with no model named could turn out to repeat a seated one.
            unseated.clear();
        }
        unseated.extend(models);
        unseated.retain(|spare| !self.regular.iter().any(|seated| is_same_seat(seated, spare)));
        unseated
    }

    /// With too few vendors to go round, every seat names its model, so that they surely differ.
    fn seat_by_model(&mut self, models: &[Reviewer]) {
        self.regular.clear();
        for needs_new_vendor in [true, false] {
            for reviewer in models {
                let is_repeat = self.regular.iter().any(|seated| is_same_model(seated, reviewer))
                    || (needs_new_vendor && self.has_vendor_of(reviewer));
                if !is_repeat && self.regular.len() < self.quorum {
                    self.regular.push(reviewer.clone());
                }
            }
        }
    }

    fn has(&self, reviewer: &Reviewer) -> bool {
        self.everyone().any(|other| other.name.eq_ignore_ascii_case(&reviewer.name))
    }

    fn has_vendor_of(&self, reviewer: &Reviewer) -> bool {
        self.regular.iter().any(|seated| seated.vendor() == reviewer.vendor())
    }

    pub fn everyone(&self) -> impl Iterator<Item = &Reviewer> {
        self.regular.iter().chain(&self.substitutes)
    }

    /// Whether nobody named the panel.
    pub fn is_default(&self) -> bool {
        self.is_default
    }

    /// The best substitute that has not been called and could still add a model, given everyone who has.
    pub fn next_substitute(&self, called: &[Called]) -> Option<&Reviewer> {
        self.substitutes.iter().find(|substitute| !called.iter().any(|earlier| earlier.rules_out(substitute)))
    }

    /// If this is a default panel that could not make a quorum even with every substitute: the reason
    /// and the advice. Calling it would spend money on a review that cannot pass.
    pub fn shortfall(&self) -> Option<Error> {
        let mut distinct: Vec<&Reviewer> = Vec::new();
        for reviewer in self.everyone().filter(|reviewer| reviewer.may_start()) {
            if !distinct.iter().any(|other| is_same_model(other, reviewer)) {
                distinct.push(reviewer);
            }
        }
        if !self.is_default || distinct.len() >= self.quorum {
            return None;
        }
        let found = text::count(distinct.len(), "model");
        let reason = format!("{found} found and {} needed, so no reviewer was called", self.quorum);
        Some(Error::new(reason).hint(self.advice()))
    }

    /// How to reach a quorum from a panel that has too few models.
    pub fn advice(&self) -> String {
        const OTHERS: &str =
            "Any other model can join as `--reviewer ollama:MODEL` or `--reviewer NAME=COMMAND`.";
        const BEST_KNOWN: &str = "claude, codex, gemini, grok and copilot";
        let command = |a: &str, b: &str| format!("`gainsay review --reviewer {a} --reviewer {b}`");
        if self.posture == Posture::LocalOnly {
            let two = command("ollama:MODEL", "ollama:OTHER");
            return format!("Name two local models: {two}. `ollama list` shows yours.");
        }
        let on_panel = self.regular.iter().filter(|one| one.program.is_some()).find_map(Reviewer::client);
        let Some(client) = on_panel.or_else(|| installed().next()) else {
            return format!("Install one of {BEST_KNOWN}, and run `gainsay review` again. {OTHERS}");
        };
        let vendors = match installed().find(|other| other.vendor != client.vendor) {
            Some(other) => format!("Ask two clients: {}.", command(client.name, other.name)),
            None => format!("Install another of {BEST_KNOWN}."),
        };
        let models = (client.models)();
        let [first, second] = match &models[..] {
            [first, second, ..] => [first.as_str(), second.as_str()],
            _ => ["MODEL", "OTHER"],
        };
        let name = client.name;
        let two = command(&format!("{name}:{first}"), &format!("{name}:{second}"));
        format!("{vendors} Or ask two models of {name}: {two}. {OTHERS}")
    }
}

impl Called<'_> {
    fn rules_out(&self, substitute: &Reviewer) -> bool {
        if self.reviewer.name == substitute.name {
            return true;
        }
        if self.status != Status::Ok {
            return self.status.holds_for_the_whole_client() && is_same_client(self.reviewer, substitute);
        }
        match (self.observed, &substitute.expected_model) {
            (Some(observed), Some(expected)) => model::is_same(expected, observed),
            _ => is_same_model(self.reviewer, substitute),
        }
    }
}

fn is_same_client(a: &Reviewer, b: &Reviewer) -> bool {
    matches!((a.client(), b.client()), (Some(a), Some(b)) if a.name == b.name)
}

/// As far as can be told before either has answered.
fn is_same_model(a: &Reviewer, b: &Reviewer) -> bool {
    match (&a.expected_model, &b.expected_model) {
        (Some(a), Some(b)) if model::is_same(a, b) => true,
        _ => a.name == b.name,
    }
}

fn is_same_seat(a: &Reviewer, b: &Reviewer) -> bool {
    is_same_client(a, b) && is_same_model(a, b)
}
