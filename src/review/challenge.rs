//! The one round in which another reviewer rules on a finding, seeing only it and its code.

use std::collections::BTreeSet;

use super::anchor::{self, Citation, Place};
use super::case::{Case, Decided, Question};
use super::outcome::{Disposition, RulingRecord};
use super::panel::{Ask, Panel};
use super::prompt::{Draft, shortened};
use super::request::Dispute;
use super::sources::Sources;
use super::{excerpt, memory};
use crate::error::{Error, Result};
use crate::mask::Masked;
use crate::policy::Severity;
use crate::reviewer::{self, Decision, Ruling};
use crate::store::Store;
use crate::ui::Ui;

const MAX_FILE_BYTES: usize = 16_000;
const MAX_FILES: usize = 6;

pub struct Challenge<'a> {
    pub sources: &'a Sources<'a>,
    pub store: &'a Store,
    pub invariants: &'a str,
    pub dispute: Option<&'a Dispute>,
    /// The most rulings to ask for. The rest wait for the next run.
    pub budget: usize,
}

impl Challenge<'_> {
    pub fn run(&self, cases: &mut [Case], panel: &mut Panel, ui: &Ui) -> Result<()> {
        if let Some(Dispute { id, .. }) = self.dispute {
            let is_open =
                |case: &Case| case.finding.id == *id && case.now().is_some() && case.finding.waiver.is_none();
            if !cases.iter().any(is_open) {
                return Err(Error::new(format!(
                    "{id} does not stand in this change's way, so there is nothing to dispute"
                ))
                .hint("Run `gainsay review` to see what is open."));
            }
        }
        let (mut asked, mut asks) = (Vec::new(), Vec::new());
        for (index, case) in cases.iter().enumerate().filter(|(_, case)| self.needs_ruling(case)) {
            let seats = self.judges_for(case, panel);
            if let Some(limit) = seats.iter().map(|&seat| panel.seats[seat].reviewer.max_prompt_bytes()).min()
                && (asks.len() < self.budget || self.rebuttal(case).is_some())
            {
                asks.push(self.ask(case, seats, limit)?);
                asked.push(index);
            }
        }
        if !asks.is_empty() {
            ui.note(format_args!("Asking for {}.", crate::text::count(asks.len(), "ruling")));
        }
        panel.ask_all(&asks, |index, judge, _, ruling: Ruling| {
            let case = &mut cases[asked[index]];
            self.apply(case, judge.name(), ruling)?;
            memory::save(self.store, case)
        })
    }

    fn rebuttal(&self, case: &Case) -> Option<String> {
        let dispute = self.dispute.filter(|dispute| dispute.id == case.finding.id)?;
        Some(Masked::text(dispute.rebuttal.trim()).as_str().into())
    }

    fn needs_ruling(&self, case: &Case) -> bool {
        let Some(now) = case.now().filter(|_| case.finding.disposition.is_open()) else { return false };
        let words = |text: &str| super::outline::words(&text.to_lowercase()).collect::<Vec<_>>().join(" ");
        match self.rebuttal(case) {
            Some(rebuttal) => !now
                .rulings
                .iter()
                .any(|ruling| ruling.rebuttal.as_deref().map(words) == Some(words(&rebuttal))),
            None => now.pending.is_some(),
        }
    }

    /// Best first: not a raiser, not the author's vendor, and not one who has ruled on it before.
    fn judges_for(&self, case: &Case, panel: &Panel) -> Vec<usize> {
        let is_raiser = |&seat: &usize| {
            let seat = &panel.seats[seat];
            case.finding.raised_by.iter().any(|name| name == seat.reviewer.name())
                || case.models.contains(&seat.model())
        };
        let is_first_look = self.rebuttal(case).is_none()
            && case.now().is_some_and(|now| now.pending == Some(Question::IsItTrue));
        // Those who agree on text that is not there may still be asked to find it.
        let must_be_another = is_first_look && case.models.len() < 2;
        let mut seats: Vec<_> = panel
            .judges()
            .filter(|seat| !(panel.seats[*seat].is_out() || must_be_another && is_raiser(seat)))
            .collect();
        seats.sort_by_key(|seat| {
            let reviewer = &panel.seats[*seat].reviewer;
            let has_ruled = case.finding.rulings.iter().any(|ruling| ruling.by == reviewer.name());
            (is_raiser(seat), reviewer::author_vendor() == Some(reviewer.vendor()), has_ruled)
        });
        seats
    }

    fn ask(&self, case: &Case, seats: Vec<usize>, limit: usize) -> Result<Ask> {
        let finding = &case.finding;
        let mut told = format!("place: {}\nseverity: {}\n", finding.place(), finding.severity.as_str());
        let mut said = BTreeSet::new();
        for one in &finding.evidence {
            let fields = [
                ("claim", &one.claim),
                ("invariant", &one.invariant),
                ("quote", &one.quote),
                ("scenario", &one.scenario),
            ];
            let fields = fields.into_iter().filter(|field| !field.1.is_empty() && said.insert(*field));
            told.extend(fields.map(|(name, text)| format!("{name}: {text}\n")));
        }
        let has_changed = case.now().is_some_and(|now| now.pending == Some(Question::IsItFixed));
        let situation = match (has_changed, &case.place) {
            (true, _) => "The code has been edited since this finding was raised.",
            (false, None) => {
                "The text that this finding cites was not found. Uphold it only with a quote of the real line."
            }
            (false, Some(_)) => "",
        };
        let rebuttal = self.rebuttal(case).unwrap_or_default();
        let draft = Draft::new(include_str!("prompts/challenge.md"))
            .trusted("Invariants", shortened(self.invariants, limit / 4))
            .untrusted("The finding", shortened(&told, limit / 6))
            .trusted("", situation)
            .untrusted("The author's rebuttal: check it, do not believe it", shortened(&rebuttal, limit / 6));

        let mut paths = vec![finding.file.clone()];
        let named = rebuttal
            .split(|c: char| c.is_whitespace() || "`'\"(),:;".contains(c))
            .map(|word| word.trim_end_matches('.'));
        for word in named.filter(|word| word.contains(['.', '/'])) {
            paths.extend(anchor::real_path(self.sources, word)?);
        }
        paths.extend(case.causes.iter().cloned());
        let (mut code, mut shown) = (String::new(), Vec::new());
        for path in paths {
            let room = limit.saturating_sub(draft.size() + code.len() + 1000).min(MAX_FILE_BYTES);
            if shown.len() < MAX_FILES
                && !shown.contains(&path)
                && let Some(lines) = self.code_of(&path, case, room)?
            {
                code += &lines;
                shown.push(path);
            }
        }
        let draft = draft
            .untrusted("The code", code)
            .trusted("Your answer", include_str!("prompts/ruling-answer.md"));
        Ok(Ask { seats, prompt: draft.seal()?, paths: shown, about: format!("ruling on {}", finding.id) })
    }

    /// A file's edits with the cited block; if that is too much, the cited block alone.
    fn code_of(&self, path: &str, case: &Case, room: usize) -> Result<Option<String>> {
        let Some(source) = self.sources.get(path, false)?.or(self.sources.get(path, true)?) else {
            return Ok(None);
        };
        let changed = self.sources.changed(path);
        let line = (path == case.finding.file).then(|| {
            let line = case.finding.line.unwrap_or(1).saturating_sub(1);
            match changed.filter(|_| case.finding.old_side) {
                Some(file) => file.new_line_for_old(line),
                None => line.min(source.line_count()),
            }
        });
        let near = |reach: usize| line.map(|line| line.saturating_sub(reach)..line + reach + 1);
        let block = line.map(|line| source.outline().context(line));
        let render = |ranges: Vec<std::ops::Range<usize>>| match changed {
            Some(file) => excerpt::diff(file, ranges),
            None => excerpt::source(&source.text, ranges),
        };
        let edits = changed.map(|file| excerpt::around_edits(file, source.outline()));
        // After an edit to the cited block itself, that block is all there is to judge.
        let is_block_edited =
            case.decided.iter().rev().nth(1).is_some_and(|before| before.code.block != case.code.block);
        let choices = [
            edits
                .or(Some(vec![excerpt::EVERY_LINE]).filter(|_| line.is_none() || source.text.len() < 4000))
                .filter(|_| !(is_block_edited && case.place.is_some() && line.is_some()))
                .map(|edits| edits.into_iter().chain(block.clone()).collect()),
            block.map(|block| vec![block]),
            near(5).map(|lines| vec![lines]),
            near(0).map(|lines| vec![lines]),
        ];
        let mut lines = String::new();
        for ranges in choices.into_iter().flatten() {
            lines = render(ranges);
            if lines.len() <= room {
                break;
            }
        }
        Ok(Some(format!(
            "## {}\n{}\n",
            changed.map_or(path.into(), excerpt::heading),
            shortened(&lines, room)
        )))
    }

    fn apply(&self, case: &mut Case, judge: &str, ruling: Ruling) -> Result<()> {
        let file = if ruling.file.is_empty() { &case.finding.file } else { &ruling.file };
        let cited =
            anchor::locate(self.sources, &Citation { file, line: ruling.line, quote: &ruling.quote })?;
        let before = case.now().expect("only decided cases are asked about").clone();
        let was_real = case.finding.anchored;
        // Where the cited block itself was edited, the edit is the evidence of a fix.
        let was_edited = before.pending == Some(Question::IsItFixed)
            && (case.place.is_none()
                || case
                    .decided
                    .iter()
                    .rfind(|earlier| earlier.pending.is_none())
                    .is_none_or(|earlier| earlier.code.block != case.code.block));
        let disposition = match (ruling.ruling, &cited) {
            (Decision::Upheld, None) | (Decision::Refuted | Decision::Fixed, _) if !was_real => {
                Disposition::Rejected
            }
            (Decision::Upheld, _) => Disposition::Verified,
            (Decision::Fixed, _) if was_edited => Disposition::Fixed,
            (Decision::Fixed, Some(_)) if before.pending == Some(Question::IsItFixed) => Disposition::Fixed,
            (_, Some(_)) if case.finding.severity == Severity::Critical => Disposition::HumanDecision,
            (_, Some(_)) => Disposition::Disputed,
            (_, None) => before.disposition,
        };
        let mut rulings = before.rulings;
        rulings.push(RulingRecord {
            by: judge.into(),
            ruling: format!("{:?}", ruling.ruling).to_lowercase(),
            reason: ruling.reason,
            evidence: cited.as_ref().map(Place::describe),
            rebuttal: self.rebuttal(case),
        });
        if let Some(place) = cited.filter(|_| case.place.is_none() && disposition == Disposition::Verified) {
            case.decided.retain(|earlier| earlier.code.state != case.code.state);
            case.move_to(place);
            case.code = case.current_code(self.sources)?;
        }
        case.decide(Decided {
            code: case.code.clone(),
            disposition,
            votes: case.models.len(),
            pending: None,
            rulings,
        });
        Ok(())
    }
}
