//! Who could review, and whether they are enough.

use std::collections::HashSet;
use std::time::Duration;

use super::{Check, Health};
use crate::error::Result;
use crate::mask::Outbound;
use crate::policy::{Posture, Settings};
use crate::reviewer::{self, Call, Lineup, Review, Reviewer};
use crate::text::count;

const LIVE_PROMPT: &str = "This is a test of the connection, with no change to review. \
    Answer with exactly this JSON object: {\"verdict\": \"pass\", \"findings\": []}\n";

/// A check for each reviewer, and one for the quorum. `live` makes a small call to each.
pub fn reviewers(settings: &Settings, live: bool) -> Result<Vec<Check>> {
    let lineup = reviewer::lineup(&[], settings)?;
    let panel = &lineup.regular;
    let prompt = live.then(|| Outbound::seal(LIVE_PROMPT)).transpose()?;
    let examined: Vec<_> = std::thread::scope(|scope| {
        let running: Vec<_> =
            panel.iter().map(|one| scope.spawn(|| examine(one, settings, prompt.as_ref()))).collect();
        running.into_iter().map(|thread| thread.join().expect("an examination does not panic")).collect()
    });
    let (mut checks, models): (Vec<_>, Vec<_>) = examined.into_iter().unzip();
    checks.push(quorum(models.into_iter().flatten().collect(), &lineup, settings));
    Ok(checks)
}

/// Whether enough models are at hand for a review to pass. No client is started.
pub fn has_quorum(settings: &Settings) -> Result<bool> {
    let lineup = reviewer::lineup(&[], settings)?;
    let panel = &lineup.regular;
    let models = panel.iter().filter(|one| obstacle(one, settings).is_none()).map(|one| one.model_key(None));
    Ok(models.collect::<HashSet<_>>().len() >= settings.quorum)
}

fn quorum(models: HashSet<String>, lineup: &Lineup, settings: &Settings) -> Check {
    let tally = format!("{} at hand, {} needed", count(models.len(), "distinct model"), settings.quorum);
    if models.len() >= settings.quorum {
        return Health::Good.of("quorum", format_args!("possible ({tally})"));
    }
    let advice = lineup.advice();
    let save = "`gainsay install` takes the same flags, and saves them.";
    Health::Problem
        .of("quorum", format_args!("not possible ({tally}), so no review can pass. {advice} {save}"))
}

fn obstacle(one: &Reviewer, settings: &Settings) -> Option<&'static str> {
    if settings.egress == Posture::LocalOnly && !one.is_local() {
        return Some("never started, because egress is local-only and it can leave the machine");
    }
    // ollama has no program here, only a server.
    (one.program().is_none() && one.version().is_none())
        .then_some("not found. Install or start it, or name another")
}

/// The check, and the model that this reviewer adds to a quorum.
fn examine(one: &Reviewer, settings: &Settings, prompt: Option<&Outbound>) -> (Check, Option<String>) {
    if let Some(obstacle) = obstacle(one, settings) {
        return (Health::Problem.of(one.name(), obstacle), None);
    }
    let facts = [
        Some(one.program().map_or("found".into(), |program| format!("found at {}", program.display()))),
        one.version().map(|version| format!("version {version}")),
        Some(match one.is_confined() {
            true => "confined".into(),
            false => "not confined, so a secret file anywhere in the working directory stops a review".into(),
        }),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let Some(prompt) = prompt else { return (Health::Good.of(one.name(), facts), Some(one.model_key(None))) };
    let call =
        Call { prompt, timeout: Duration::from_secs(settings.timeout), tools: None, progress: &|_| {} };
    let reply = one.ask::<Review>(&call);
    let observed = reply.usage.model_observed.as_deref();
    match reply.answer {
        Ok(_) => {
            let model = observed.map(|model| format!(" as {model}")).unwrap_or_default();
            let said = format!("{facts}; answered in {:.1} s{model}", reply.usage.seconds);
            (Health::Good.of(one.name(), said), Some(one.model_key(observed)))
        }
        Err(failure) => {
            let said = format!("{facts}; no answer ({}). {}", failure.status(), failure.remedy(one));
            (Health::Problem.of(one.name(), said), None)
        }
    }
}
