//! Turns what reviewers raised, and what is remembered, into cases with a disposition or a question.

use std::collections::BTreeSet;

use super::anchor::Place;
use super::answers::Raised;
use super::case::{Case, Code, Decided, Question};
use super::material::{self, Material};
use super::memory::{Memory, Remembered};
use super::merge::{self, THRESHOLD, Terms};
use super::moves::AddedLines;
use super::outcome::{Disposition, Evidence, Finding, Origin};
use super::outline::words;
use super::sources::Sources;
use crate::error::Result;
use crate::policy::{Settings, Severity};
use crate::text;

/// Findings further apart than this, in different definitions, are about different code.
const NEAR_LINES: usize = 10;

pub struct Docket<'a> {
    pub sources: &'a Sources<'a>,
    pub material: &'a Material,
    pub settings: &'a Settings,
}

impl Docket<'_> {
    pub fn assemble(&self, mut raised: Vec<Raised>, memory: Memory) -> Result<Vec<Case>> {
        raised.sort_by(|a, b| a.reviewer.cmp(&b.reviewer));
        let terms: Vec<_> = raised.iter().map(|one| Terms::of(&one.finding.claim)).collect();
        let likeness = |a: usize, b: usize| {
            let is_same_file = raised[a].finding.file == raised[b].finding.file;
            let closeness = closeness(raised[a].place.as_ref(), raised[b].place.as_ref(), is_same_file);
            let is_verbatim = raised[a].finding.claim == raised[b].finding.claim;
            if closeness == 0.0 || is_verbatim { closeness } else { closeness * terms[a].likeness(&terms[b]) }
        };
        // A reviewer that cites two lines means two findings, however alike it words them.
        let line = |index: usize| raised[index].place.as_ref().map(|place| place.line);
        let answers: Vec<_> = raised.iter().map(|one| &one.answer).collect();
        let groups = merge::group(&answers, likeness, |a, b| line(a) == line(b));

        let (mut cases, mut earlier) = (Vec::<Case>::new(), memory.cases);
        for group in groups {
            let mut case = self.open(group.iter().map(|&index| &raised[index]).collect())?;
            if cases.iter().any(|twin| twin.finding.id == case.finding.id) {
                case.finding.id =
                    short_id([&case.finding.id, &case.finding.place(), &cases.len().to_string()]);
            }
            cases.push(case);
        }
        // Ids first, so that a merely similar finding cannot take the history of an identical one.
        let mut adopted = vec![false; cases.len()];
        for by_id in [true, false] {
            for (case, adopted) in cases.iter_mut().zip(&mut adopted).filter(|(_, adopted)| !**adopted) {
                let same_id = || earlier.iter().position(|known| known.case.finding.id == case.finding.id);
                if let Some(index) = if by_id { same_id() } else { most_alike(case, &earlier) } {
                    self.adopt(case, earlier.swap_remove(index))?;
                    *adopted = true;
                }
            }
        }
        for Remembered { mut case, .. } in earlier.into_iter().filter(|known| known.is_carried) {
            self.refresh(&mut case)?;
            if stays_open(&case, self.sources) {
                cases.push(case);
            }
        }
        let mut added = AddedLines::new(self.sources);
        for case in &mut cases {
            case.work = memory.work.on_file(self.sources.changed(&case.finding.file), self.sources)?;
            self.dispose(case);
            if !case.decided.is_empty() {
                case.work.lookalikes = added.lookalikes(case)?;
            }
        }
        Ok(cases)
    }

    fn open(&self, mut group: Vec<&Raised>) -> Result<Case> {
        group.sort_by_key(|one| (one.place.is_none(), std::cmp::Reverse(one.finding.severity)));
        let (lead, evidence): (_, Vec<_>) = (group[0], group.iter().map(|one| evidence(one)).collect());
        let first = |field: fn(&Evidence) -> &String| {
            evidence.iter().map(field).find(|text| !text.is_empty()).cloned()
        };
        let finding = Finding {
            id: String::new(),
            file: super::anchor::real_path(self.sources, &lead.finding.file)?
                .unwrap_or(lead.finding.file.clone()),
            line: lead.finding.line,
            severity: evidence.iter().map(|one| one.severity).max().expect("a group is never empty"),
            invariant: first(|one| &one.invariant).unwrap_or_default(),
            claim: lead.finding.claim.clone(),
            disposition: Disposition::Advisory,
            blocking: false,
            raised_by: reviewers(&evidence),
            anchored: false,
            old_side: false,
            origin: self.origin(&group),
            quote: lead.finding.quote.clone(),
            scenario: first(|one| &one.scenario).unwrap_or_default(),
            recommendation: first(|one| &one.recommendation).unwrap_or_default(),
            excerpt: Vec::new(),
            evidence,
            rulings: Vec::new(),
            awaits_ruling: false,
            waiver: None,
        };
        let mut case = Case {
            finding,
            models: group.iter().map(|one| one.model.clone()).collect(),
            code: Code::default(),
            causes: BTreeSet::new(),
            work: Default::default(),
            decided: Vec::new(),
            waived: None,
            report: String::new(),
            place: None,
            is_fresh: true,
        };
        lead.place.iter().for_each(|place| case.move_to(place.clone()));
        case.causes = self.causes(&case);
        if case.causes.is_empty() && self.sources.changed(&case.finding.file).is_none() {
            case.causes.extend(lead.packet.iter().cloned());
        }
        case.code = case.current_code(self.sources)?;
        case.finding.id =
            short_id([&case.finding.file, &case.finding.claim].into_iter().chain(&case.code.cited));
        Ok(case)
    }

    /// The changed files whose edited definitions the finding's code uses.
    fn causes(&self, case: &Case) -> BTreeSet<String> {
        let uses = |place: &Place| self.material.used_by(&place.source.path, &block_text(place));
        case.place.iter().flat_map(uses).map(|(path, _)| path.into()).collect()
    }

    /// On a line that the change did not touch, reviewers know best. If they do not say, a finding
    /// is the change's when anything ties the two together.
    fn origin(&self, group: &[&Raised]) -> Origin {
        let is_introduced = |one: &&Raised| {
            let Some(place) = &one.place else { return true };
            let hunks = self.sources.changed(&place.source.path).map_or(&[][..], |file| &file.hunks);
            let edits = || hunks.iter().map(|hunk| if place.source.is_old { &hunk.old } else { &hunk.new });
            if edits().any(|edit| edit.start < place.cited.end && place.cited.start < edit.end) {
                return true;
            }
            one.finding.pre_existing.map(|said| !said).unwrap_or_else(|| {
                let block = place
                    .source
                    .outline()
                    .around(place.line)
                    .map_or(place.block(), |around| around.lines.clone());
                let text = format!("{} {} {}", block_text(place), one.finding.claim, one.finding.scenario);
                let mentioned: BTreeSet<_> = words(&text).collect();
                let mut touched = self.material.items.iter().flat_map(|item| &item.symbols);
                edits().any(|edit| edit.start <= block.end && block.start <= edit.end)
                    || touched.any(|symbol| mentioned.contains(&*symbol.name))
                    || (hunks.is_empty() && self.sources.changed(&place.source.path).is_some())
            })
        };
        if group.iter().any(is_introduced) { Origin::Introduced } else { Origin::PreExisting }
    }

    /// Gives a finding that was raised again its old id and history.
    fn adopt(&self, case: &mut Case, Remembered { case: earlier, is_carried }: Remembered) -> Result<()> {
        // A challenger may have found the text that the raiser could not cite.
        if let Some(place) = earlier.place.filter(|_| case.place.is_none()) {
            case.move_to(place);
        }
        case.causes.extend(earlier.causes.iter().cloned());
        case.code = case.current_code(self.sources)?;
        if earlier.code.state == case.code.state {
            case.models.extend(earlier.models);
        }
        let others = earlier
            .finding
            .evidence
            .into_iter()
            .filter(|one| !case.finding.raised_by.contains(&one.reviewer));
        case.finding
            .evidence
            .extend(others.filter(|_| earlier.code.state == case.code.state).collect::<Vec<_>>());
        case.finding.raised_by = reviewers(&case.finding.evidence);
        // A milder second look does not close what is open.
        if is_carried && earlier.decided.last().is_some_and(|last| last.disposition.is_open()) {
            case.finding.severity = case.finding.severity.max(earlier.finding.severity);
            case.finding.origin = Origin::Introduced;
        }
        (case.finding.id, case.decided, case.waived) = (earlier.finding.id, earlier.decided, earlier.waived);
        Ok(())
    }

    fn refresh(&self, case: &mut Case) -> Result<()> {
        let known =
            case.causes.iter().map(|path| self.sources.changed(path).map_or(path, |file| &file.path).clone());
        case.causes = known.chain(self.causes(case)).collect();
        let code = case.current_code(self.sources)?;
        if code.state != case.code.state {
            case.models.clear();
        }
        if case.place.is_none() {
            case.finding.excerpt.clear();
        }
        // Lines that are gone keep their marks, to be known again if they come back.
        case.code = if case.place.is_some() {
            code
        } else {
            Code { cited: std::mem::take(&mut case.code.cited), ..code }
        };
        Ok(())
    }

    fn dispose(&self, case: &mut Case) {
        case.finding.waiver = case.waiver().cloned();
        if case.finding.waiver.is_some() {
            return case.show(Disposition::Waived);
        }
        let is_high_risk = self.settings.high_risk.matches_path(&case.finding.file)
            || self
                .sources
                .changed(&case.finding.file)
                .is_some_and(|file| material::is_high_risk(file, self.settings));
        let serious =
            if is_high_risk { self.settings.serious.min(Severity::Medium) } else { self.settings.serious };
        if case.finding.severity < serious || case.finding.origin == Origin::PreExisting {
            let is_real = case.place.is_some();
            return case.show(if is_real { Disposition::Advisory } else { Disposition::Rejected });
        }
        let votes = case.models.len();
        let is_agreed = votes >= 2 && case.place.is_some();
        let fresh = |disposition, pending| Decided {
            code: case.code.clone(),
            disposition,
            votes,
            pending,
            rulings: Vec::new(),
        };
        // A dismissal lasts while the definition around the finding is untouched.
        let dismissal = case.decided.last().filter(|last| {
            matches!(last.disposition, Disposition::Disputed | Disposition::Rejected)
                && last.code.block == case.code.block
        });
        let open = case.decided.iter().rfind(|earlier| earlier.disposition.is_open());
        let decided = match (case.now().or(dismissal), open) {
            (Some(known), _) if !is_agreed || known.votes >= 2 => {
                Decided { code: case.code.clone(), ..known.clone() }
            }
            _ if is_agreed => fresh(Disposition::Verified, None),
            (_, Some(open)) if !case.is_fresh => fresh(open.disposition, Some(Question::IsItFixed)),
            _ => {
                let was_verified =
                    case.decided.last().is_some_and(|last| last.disposition == Disposition::Verified);
                let meanwhile = if was_verified { Disposition::Verified } else { Disposition::HumanDecision };
                fresh(meanwhile, Some(Question::IsItTrue))
            }
        };
        case.decide(decided);
    }
}

/// Whether a finding that nobody raised this time still has to be shown or ruled on.
fn stays_open(case: &Case, sources: &Sources) -> bool {
    let Some(last) = case.now().or(case.decided.last()) else { return false };
    let is_back = |earlier: &Decided| earlier.disposition.is_open() && earlier.code.block == case.code.block;
    match last.disposition {
        disposition if disposition.is_open() => true,
        // It is shown for as long as the fix is the last edit, and reopens if the fix is undone.
        Disposition::Fixed => {
            let is_added = |place: &Place| {
                sources.changed(&place.source.path).is_some_and(|file| file.adds_line(place.line))
            };
            let is_written_again = last.code.block.is_empty() && case.place.as_ref().is_some_and(is_added);
            case.now().is_some()
                || (last.code.block != case.code.block
                    && case.place.is_some()
                    && (is_written_again || case.decided.iter().any(is_back)))
        }
        _ => case.now().is_some(),
    }
}

/// A factor for the likeness of two claims, by where they point.
fn closeness(a: Option<&Place>, b: Option<&Place>, cite_same_file: bool) -> f64 {
    match (a, b) {
        (Some(a), Some(b)) if a.source.path != b.source.path => 0.0,
        (Some(a), Some(b)) if a.line == b.line => 1.0,
        (Some(a), Some(b)) if a.line.abs_diff(b.line) <= NEAR_LINES || a.block().contains(&b.line) => 0.95,
        (None, None) if cite_same_file => 1.0,
        (Some(_), Some(_)) => 0.5,
        _ if cite_same_file => 0.5,
        _ => 0.0,
    }
}

fn most_alike(case: &Case, earlier: &[Remembered]) -> Option<usize> {
    let claims =
        |case: &Case| case.finding.evidence.iter().map(|one| Terms::of(&one.claim)).collect::<Vec<_>>();
    let own = claims(case);
    let same_file =
        earlier.iter().enumerate().filter(|(_, known)| known.case.finding.file == case.finding.file);
    let scored = same_file.filter_map(|(index, Remembered { case: known, is_carried })| {
        let pairs =
            claims(known).into_iter().flat_map(|claim| own.iter().map(move |other| claim.likeness(other)));
        let likeness = pairs.fold(0.0, f64::max);
        let is_open = known.waived.is_none() && known.finding.disposition.is_open();
        let is_same_line =
            known.place.as_ref().map(|place| place.line) == case.place.as_ref().map(|place| place.line);
        // Taking a closed finding's history would clear a new one, so that needs a closer match.
        let needed = match (is_open && *is_carried, is_same_line) {
            (true, _) if known.place.is_none() => THRESHOLD,
            (true, _) => THRESHOLD / closeness(known.place.as_ref(), case.place.as_ref(), true),
            (false, true) => THRESHOLD * 1.3,
            (false, false) => return None,
        };
        (likeness >= needed).then_some((likeness, index))
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
}

fn block_text(place: &Place) -> String {
    let lines =
        place.source.outline().around(place.line).map_or(place.cited.clone(), |around| around.lines.clone());
    let block = place.block();
    lines
        .filter(|at| block.contains(at))
        .filter_map(|at| place.source.line(at))
        .collect::<Vec<_>>()
        .join("\n")
}

fn evidence(Raised { finding, reviewer, place, .. }: &Raised) -> Evidence {
    Evidence {
        reviewer: reviewer.clone(),
        severity: finding.severity,
        line: place.as_ref().map(|place| place.line + 1).or(finding.line),
        invariant: finding.invariant.clone(),
        claim: finding.claim.clone(),
        quote: finding.quote.clone(),
        scenario: finding.scenario.clone(),
        recommendation: finding.recommendation.clone(),
    }
}

fn reviewers(evidence: &[Evidence]) -> Vec<String> {
    evidence.iter().map(|one| one.reviewer.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn short_id<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    format!("f{:.7}", text::digest(parts))
}
