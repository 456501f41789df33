//! Who could review, who would pay, and whether they are enough.
//!
//! It chooses the panel and its substitutes as a review would, so that it cannot promise a quorum which
//! a review would then lack.

use std::collections::HashSet;
use std::time::Duration;

use super::diagnosis::{Diagnosis, Health};
use crate::error::Result;
use crate::mask::Outbound;
use crate::policy::{Posture, Settings};
use crate::review::{self, Request, Workspace};
use crate::reviewer::{self, Call, Called, Lineup, ReviewAnswer, Reviewer, Status};
use crate::text::count;

const LIVE_PROMPT: &str = "This is a test of the connection, with no change to review. \
    Answer with exactly this JSON object: {\"verdict\": \"pass\", \"findings\": []}\n";

/// What was found out about one reviewer.
struct Examined<'a> {
    reviewer: &'a Reviewer,
    diagnosis: Diagnosis,
    status: Status,
    observed: Option<String>,
}

/// A check for each reviewer that a review would call, and one for the quorum. `live` makes a small call
/// to each.
pub fn reviewers(settings: &Settings, live: bool) -> Result<Vec<Diagnosis>> {
    let lineup = reviewer::Lineup::choose(&[], settings)?;
    let prompt = if live { Some(Outbound::seal(LIVE_PROMPT)?) } else { None };
    let prompt = prompt.as_ref();
    let mut examined: Vec<_> = std::thread::scope(|scope| {
        let running: Vec<_> =
            lineup.regular.iter().map(|one| scope.spawn(|| examine(one, settings, prompt))).collect();
        running.into_iter().map(|thread| thread.join().expect("an examination does not panic")).collect()
    });
    while distinct_models(&examined) < settings.quorum {
        let called: Vec<_> = examined.iter().map(Examined::called).collect();
        let Some(substitute) = lineup.next_substitute(&called) else { break };
        examined.push(examine(substitute, settings, prompt));
    }
    let quorum = quorum(distinct_models(&examined), &lineup, settings);
    let is_waiting = |name: &&str| examined.iter().all(|one| one.reviewer.name() != *name);
    let waiting: Vec<_> = lineup.substitutes.iter().map(Reviewer::name).filter(is_waiting).collect();
    let mut diagnoses: Vec<_> = examined.into_iter().map(|one| one.diagnosis).collect();
    if !waiting.is_empty() {
        diagnoses.push(Health::Note.of("if too few answer", waiting.join(", then ")));
    }
    diagnoses.push(quorum);
    Ok(diagnoses)
}

/// A problem if a secret file in this checkout would refuse every review.
pub fn secret_files(settings: &Settings) -> Result<Option<Diagnosis>> {
    let refusals = review::secret_files_in_reach(&Workspace::current()?, &Request::default(), settings)?;
    let Some(first) = refusals.first() else { return Ok(None) };
    let files = count(refusals.len(), "secret file");
    Ok(Some(Health::Problem.of(
        "the guard",
        format_args!("every review is refused for {files}, such as {first}. {}", first.remedy()),
    )))
}

/// Whether enough models are at hand for a review to pass. No client is started.
pub fn has_quorum(settings: &Settings) -> Result<bool> {
    let lineup = reviewer::Lineup::choose(&[], settings)?;
    let at_hand = lineup.everyone().filter(|one| obstacle(one, settings).is_none());
    Ok(at_hand.map(|one| one.model_key(None)).collect::<HashSet<_>>().len() >= settings.quorum)
}

impl Examined<'_> {
    fn called(&self) -> Called<'_> {
        Called { reviewer: self.reviewer, status: self.status, observed: self.observed.as_deref() }
    }
}

fn distinct_models(examined: &[Examined]) -> usize {
    let usable = examined.iter().filter(|one| one.status == Status::Ok);
    usable.map(|one| one.reviewer.model_key(one.observed.as_deref())).collect::<HashSet<_>>().len()
}

fn quorum(models: usize, lineup: &Lineup, settings: &Settings) -> Diagnosis {
    let tally = format!("{} at hand, {} needed", count(models, "distinct model"), settings.quorum);
    if models >= settings.quorum {
        return Health::Good.of("quorum", format_args!("possible ({tally})"));
    }
    let advice = lineup.advice();
    let save = "`gainsay install` takes the same flags, and saves them.";
    Health::Problem
        .of("quorum", format_args!("not possible ({tally}), so no review can pass. {advice} {save}"))
}

fn obstacle(one: &Reviewer, settings: &Settings) -> Option<(Status, &'static str)> {
    if settings.egress == Posture::LocalOnly && !one.is_local() {
        return Some((
            Status::NotLocal,
            "never started, because egress is local-only and it can leave the machine",
        ));
    }
    // ollama has no program here, only a server.
    if one.program().is_none() && one.version().is_none() {
        return Some((Status::Missing, "not found. Install or start it, or name another"));
    }
    None
}

fn examine<'a>(reviewer: &'a Reviewer, settings: &Settings, prompt: Option<&Outbound>) -> Examined<'a> {
    let found = |status: Status, text: String, observed: Option<String>| {
        let health = if status == Status::Ok { Health::Good } else { Health::Problem };
        Examined { reviewer, diagnosis: health.of(reviewer.name(), text), status, observed }
    };
    if let Some((status, obstacle)) = obstacle(reviewer, settings) {
        return found(status, obstacle.into(), None);
    }
    let facts = facts(reviewer);
    let Some(prompt) = prompt else { return found(Status::Ok, facts, None) };
    let call =
        Call { prompt, timeout: Duration::from_secs(settings.timeout), tools: None, progress: &|_| {} };
    let reply = reviewer.ask::<ReviewAnswer>(&call);
    if let Err(failure) = reply.answer {
        let status = failure.status();
        return found(status, format!("{facts}; no answer ({status}). {}", failure.remedy(reviewer)), None);
    }
    let mut text = format!("{facts}; answered in {:.1} s", reply.usage.seconds);
    if let Some(observed) = &reply.usage.model_observed {
        text += &format!(" as {observed}");
        if let Some(asked) = reviewer.asked_instead_of(observed) {
            text += &format!(", though {asked} was asked for");
        }
    }
    found(Status::Ok, text, reply.usage.model_observed)
}

fn facts(reviewer: &Reviewer) -> String {
    let mut facts = vec![match reviewer.program() {
        Some(program) => format!("found at {}", program.display()),
        None => "found".into(),
    }];
    facts.extend(reviewer.version().map(|version| format!("version {version}")));
    facts.push(if reviewer.is_confined() {
        "confined".into()
    } else {
        "not confined, so a secret file anywhere in the working directory stops a review".into()
    });
    facts.extend(reviewer.effort().map(|effort| format!("effort {effort}")));
    facts.extend(reviewer.payer().map(|payer| format!("paid for by {payer}")));
    facts.join(", ")
}
