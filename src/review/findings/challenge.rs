//! Asks another model to rule on a finding, showing it that finding and its code alone.
//!
//! A finding's life says whether a ruling is due, and who may give it. There are at most two passes: the
//! second is for what one ruling cannot settle, such as closing a critical finding.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tracked::Tracked;
use super::tracker::Tracker;
use super::{anchor, shown};
use crate::change::Version;
use crate::error::{Error, Result};
use crate::findings::{Occasion, Presence, Question};
use crate::mask::{Masked, Outbound};
use crate::policy::Severity;
use crate::review::Dispute;
use crate::review::context::Review;
use crate::review::plan::Plan;
use crate::review::prompt::{Draft, Surroundings, diff, how_to_look, shortened};
use crate::review::round::{Ask, Panel};
use crate::reviewer::{RawRuling, Sight};
use crate::source::Mark;
use crate::{reviewer, text};

const PASSES: usize = 2;
const MAX_FILE_BYTES: usize = 16_000;
const MAX_FILES: usize = 6;

pub(in crate::review) fn challenge(
    review: &Review,
    plan: &Plan,
    tracker: &mut Tracker,
    panel: &mut Panel,
) -> Result<()> {
    let disputed = match &review.request.dispute {
        Some(dispute) => admit(dispute, tracker)?,
        None => None,
    };
    let mut budget = if review.request.yes { usize::MAX } else { review.policy.settings.call_budget };
    // As (finding, seat). Nobody is asked the same thing twice in one run.
    let mut asked = BTreeSet::new();
    for pass in 0..PASSES {
        let mut asks = Vec::new();
        let mut subjects = Vec::new();
        for (position, tracked) in tracker.tracked.iter().enumerate() {
            let question = tracked.status().question;
            let occasion = match disputed {
                Some((disputed, occasion)) if disputed == position && (pass == 0 || question.is_some()) => {
                    occasion
                }
                _ if question.is_none()
                    || tracked.is_out_of_reach
                    || !tracker.bears_on_the_change(tracked)
                    || budget == 0 =>
                {
                    continue;
                }
                _ => Occasion::Challenge,
            };
            let mut seats = judges_for(tracked, occasion, panel);
            seats.retain(|seat| !asked.contains(&(position, *seat)));
            if !seats.is_empty() {
                budget = budget.saturating_sub(1);
                asks.push(RulingPrompt { review, plan, tracked, occasion }.ask(&seats, panel)?);
                subjects.push((position, occasion));
            }
        }
        if asks.is_empty() {
            break;
        }
        review.ui.note(format_args!("Asking for {}.", text::count(asks.len(), "ruling")));
        let mut answered_by = vec![None; asks.len()];
        panel.ask_all::<RawRuling>(&asks, |received| {
            let (position, occasion) = subjects[received.ask];
            answered_by[received.ask] = Some(received.seat);
            let model = received.reviewer.model_key(received.observed);
            tracker.rule(position, received.reviewer.name(), &model, &received.answer, occasion)
        })?;
        for ((ask, (position, _)), answered_by) in asks.iter().zip(subjects).zip(answered_by) {
            let seats = ask.seats.iter().map(|(seat, _)| *seat);
            let tried = seats.take_while(|seat| Some(*seat) != answered_by).chain(answered_by);
            asked.extend(tried.map(|seat| (position, seat)));
        }
    }
    Ok(())
}

/// The finding that is disputed. Nothing if it has had its ruling on these very words.
fn admit(Dispute { id, rebuttal, .. }: &Dispute, tracker: &Tracker) -> Result<Option<(usize, Occasion)>> {
    let is_it = |tracked: &Tracked| tracked.record.id == *id && tracker.bears_on_the_change(tracked);
    let Some(position) = tracker.tracked.iter().position(is_it) else {
        return Err(Error::new(format!(
            "{id} does not stand in this change's way, so there is nothing to dispute"
        ))
        .hint("Run `gainsay review` to see what is open."));
    };
    let tracked = &tracker.tracked[position];
    let words = Mark::of_words(rebuttal);
    if !tracked.status().disposition.is_open() || tracked.record.life.has_heard(words, tracked.observation())
    {
        return Ok(None);
    }
    if tracked.record.life.disputes_left(tracked.observation()) == 0 {
        return Err(Error::new(format!(
            "{id} has been disputed twice for this state of its code, and it stands"
        ))
        .hint(format!(
            "Fix it and run `gainsay review`. Or a person can run `gainsay waive {id} --reason TEXT`."
        )));
    }
    Ok(Some((position, Occasion::Dispute(words))))
}

/// Best first: on the panel already, not a backer, not of the author's vendor, and new to this finding.
fn judges_for(tracked: &Tracked, occasion: Occasion, panel: &Panel) -> Vec<usize> {
    let life = &tracked.record.life;
    let model = |seat: usize| Mark::of([panel.seats[seat].model()]);
    let mut seats = panel.judges();
    seats.retain(|&seat| life.may_judge(model(seat), occasion, tracked.observation()));
    seats.sort_by_key(|&position| {
        let seat = &panel.seats[position];
        let has_raised = tracked
            .record
            .claim
            .statements
            .iter()
            .any(|statement| statement.reviewer == seat.reviewer.name());
        let has_ruled = tracked.record.rulings.iter().any(|(_, ruling)| ruling.by == seat.reviewer.name());
        (!seat.takes_part(), has_raised, reviewer::author_vendor() == Some(seat.reviewer.vendor()), has_ruled)
    });
    seats
}

/// What a judge is told.
struct RulingPrompt<'a> {
    review: &'a Review<'a>,
    plan: &'a Plan,
    tracked: &'a Tracked,
    occasion: Occasion,
}

impl RulingPrompt<'_> {
    fn ask(&self, seats: &[usize], panel: &Panel) -> Result<Ask> {
        let limit =
            seats.iter().map(|&seat| panel.seats[seat].reviewer.max_prompt_bytes()).min().unwrap_or_default();
        let (code, paths) = self.code(limit / 2)?;
        let mut prompts: Vec<(Sight, Outbound)> = Vec::new();
        let mut asked = Vec::new();
        for &seat in seats {
            let sight = panel.sight(&panel.seats[seat].reviewer);
            if prompts.iter().all(|(known, _)| *known != sight) {
                prompts.push((sight, self.draft(sight, &code, limit).seal()?));
            }
            asked.extend(
                prompts.iter().find(|(known, _)| *known == sight).map(|(_, prompt)| (seat, prompt.clone())),
            );
        }
        Ok(Ask { seats: asked, paths, about: format!("ruling on {}", self.tracked.record.id) })
    }

    fn draft(&self, sight: Sight, code: &str, limit: usize) -> Draft {
        let instructions = &self.plan.instructions;
        let may_be_intended = self.tracked.record.life.severity() < Severity::Critical;
        let intent = match &instructions.intent {
            Some(intent) if may_be_intended => intent.as_str(),
            _ => "",
        };
        let share = limit / 12;
        Draft::new(include_str!("../prompt/texts/challenge.md"))
            .trusted(
                "",
                how_to_look(sight).map_or(String::new(), |how| {
                    format!("{how} Check what the scenario turns on before you rule.")
                }),
            )
            .trusted("Invariants", shortened(&instructions.invariants, share))
            .untrusted("What the author says the change is for", shortened(intent, share / 2))
            .untrusted("The finding", shortened(&self.finding(), share))
            .trusted("", self.situation())
            .untrusted(
                "The author's rebuttal: check it, do not believe it",
                shortened(&self.rebuttal(), share),
            )
            .untrusted("The code", code)
            .trusted("Your answer", include_str!("../prompt/texts/ruling-answer.md"))
    }

    fn finding(&self) -> String {
        let Tracked { record, location, .. } = self.tracked;
        let path = &location.citation.path;
        let place = shown::line(self.tracked).map_or(path.clone(), |line| format!("{path}:{}", line + 1));
        let mut told = format!("place: {place}\nseverity: {}\n", record.life.severity().as_str());
        let mut said = BTreeSet::new();
        for statement in &record.claim.statements {
            let fields = [
                ("claim", &statement.claim),
                ("invariant", &statement.invariant),
                ("quote", &statement.quote),
                ("scenario", &statement.scenario),
            ];
            for (name, text) in fields {
                if !text.is_empty() && said.insert((name, text)) {
                    told += &format!("{name}: {text}\n");
                }
            }
        }
        if self.tracked.status().question == Some(Question::SecondOpinion)
            && let Some((_, ruling)) = record.rulings.last()
        {
            told += &format!("another reviewer ruled it {}: {}\n", ruling.ruling.as_str(), ruling.reason);
        }
        told
    }

    fn situation(&self) -> &'static str {
        match (self.tracked.observation().presence, self.tracked.status().question) {
            (Presence::NeverFound, _) => {
                "The text that this finding cites was not found. Uphold it only with a quote of the real line."
            }
            (Presence::Gone, _) => {
                "The lines that this finding cites have been edited or removed. Quote code that is there now."
            }
            (Presence::Here, Some(Question::IsItStillTrue)) => {
                "The code has been edited since this finding was raised."
            }
            (Presence::Here, _) => "",
        }
    }

    /// Masked whole, because it may be cut short.
    fn rebuttal(&self) -> String {
        match (&self.review.request.dispute, self.occasion) {
            (Some(dispute), Occasion::Dispute(_)) => Masked::text(&dispute.rebuttal).as_str().into(),
            _ => String::new(),
        }
    }

    /// The finding's file, those that the rebuttal names, and those in which a fix is likely.
    fn code(&self, mut room: usize) -> Result<(String, Vec<String>)> {
        let mut paths = vec![self.tracked.location.citation.path.clone()];
        let rebuttal = self.rebuttal();
        let words = rebuttal.split(|c: char| c.is_whitespace() || "`'\"(),:;".contains(c));
        for word in words.map(|word| word.trim_end_matches('.')).filter(|word| word.contains(['.', '/'])) {
            paths.extend(anchor::real_path(self.review.sources, word)?);
        }
        paths.extend(self.tracked.location.related.iter().cloned());
        let mut code = String::new();
        let mut shown = Vec::new();
        for path in paths {
            if shown.len() < MAX_FILES
                && !shown.contains(&path)
                && let Some(section) = self.section(&path, room.min(MAX_FILE_BYTES))?
            {
                room = room.saturating_sub(section.len());
                code += &section;
                shown.push(path);
            }
        }
        Ok((code, shown))
    }

    /// A file's edits with the accused block; if that is too much, less and less around the accused line.
    fn section(&self, path: &str, room: usize) -> Result<Option<String>> {
        let sources = self.review.sources;
        let changed = sources.changed(path);
        let source = sources.get(path, Version::New)?.or(sources.get(path, Version::Old)?);
        let Some(source) = source else {
            return Ok(changed.map(|file| format!("## {}\n\n", diff::description(file))));
        };
        let mut choices: Vec<Vec<Range<usize>>> = Vec::new();
        let mut everything = match changed {
            Some(file) => diff::around_edits(file, source.outline(), Surroundings::Wide),
            None => vec![diff::EVERY_LINE],
        };
        match self.tracked.location.number {
            Some(line) if path == self.tracked.location.citation.path => {
                let block = source.outline().context(line);
                everything.push(block.clone());
                choices.push(everything);
                choices.extend(
                    [block, line.saturating_sub(5)..line + 6, line..line + 1].map(|lines| vec![lines]),
                );
            }
            _ => choices.push(everything),
        }
        let mut lines = String::new();
        for ranges in choices {
            lines = match changed {
                Some(file) => diff::rows(file, ranges),
                None => diff::unchanged(&source.text, ranges),
            };
            if lines.len() <= room {
                break;
            }
        }
        Ok(Some(format!("## {}\n{}\n", changed.map_or(path.into(), diff::heading), shortened(&lines, room))))
    }
}
