//! Keeps the findings of one review: recalls those that bear on the change, adds what is raised, and
//! passes each event to a finding's life. Every event is stored at once, so a killed review loses none.
//!
//! Findings are always placed against the whole piece of work, from where it left trunk. A review of
//! part of it therefore sees the same open findings, and cannot mistake the work's own lines for old ones.

use std::cell::OnceCell;

use super::tracked::{Raising, Tracked};
use super::work::WorkIdentity;
use super::{anchor, matching, shared, shown};
use crate::change::Version;
use crate::error::Result;
use crate::findings::{
    self, ChangedCode, Citation, Cited, Claim, Disposition, Event, FindingId, FindingRecord, LastSeen, Life,
    Location, Observation, Occasion, Registry, Relation, Ruling, RulingKind, RulingRecord, SharedFinding,
    Sighting, Statement, Vote,
};
use crate::policy::Severity;
use crate::review::context::Review;
use crate::review::outcome::Finding;
use crate::review::plan::{Plan, Scope};
use crate::review::prompt::Listed;
use crate::review::round::{Answers, Raised};
use crate::review::subject::{CommitRange, Start};
use crate::reviewer::RawRuling;
use crate::source::Mark;
use crate::store::JournalPosition;

/// The forms of its code that a finding keeps. The first is never dropped.
const MAX_SIGHTINGS: usize = 12;

pub struct Tracker<'a> {
    review: &'a Review<'a>,
    plan: &'a Plan,
    registry: Registry<'a>,
    /// Made when the first finding needs it.
    changed_code: OnceCell<ChangedCode<'a>>,
    work: WorkIdentity,
    /// The remembered findings whose code is here, and the new ones.
    pub(super) tracked: Vec<Tracked>,
    /// The ids of the remembered findings that are about other work.
    elsewhere: Vec<FindingId>,
}

impl<'a> Tracker<'a> {
    pub(in crate::review) fn recall(review: &'a Review<'a>, plan: &'a Plan) -> Result<Self> {
        let registry = Registry::new(&review.workspace.store);
        let records = if review.request.dry_run { registry.peek()? } else { registry.recall()? };
        let mut tracker = Self {
            review,
            plan,
            registry,
            changed_code: OnceCell::new(),
            work: WorkIdentity::of(review)?,
            tracked: Vec::new(),
            elsewhere: Vec::new(),
        };
        for record in records {
            match tracker.locate(&record)? {
                Some(location) => {
                    let status = record.life.status(&location.observation);
                    let is_established = record.last_seen.was_whole
                        || (status.disposition == Disposition::Verified
                            && !tracker.sees_all_unpublished_work());
                    let is_out_of_reach =
                        plan.scope == Scope::Narrow && status.disposition.is_open() && is_established;
                    tracker.tracked.push(Tracked { record, location, raised: None, is_out_of_reach });
                }
                None => tracker.elsewhere.push(record.id),
            }
        }
        Ok(tracker)
    }

    /// Whether a fix of any finding here can be confirmed by running this same review again.
    pub(in crate::review) fn can_close_all(&self) -> bool {
        self.plan.scope == Scope::Whole
            || (self.sees_all_unpublished_work() && !self.tracked.iter().any(|one| one.is_out_of_reach))
    }

    /// On a colleague's branch, such a review is all that a push needs, so it must be able to close what it raises.
    fn sees_all_unpublished_work(&self) -> bool {
        let is_from_published = |range: &CommitRange| range.start == Start::Published && range.stamps;
        !self.plan.instructions.is_partial
            && self.review.subject.range.as_ref().is_some_and(is_from_published)
    }

    /// What the prompts say of earlier findings.
    pub(in crate::review) fn open_findings(&self) -> Listed {
        shown::for_prompts(
            self.tracked.iter().filter(|one| {
                self.bears_on_the_change(one) || one.status().disposition == Disposition::Waived
            }),
        )
    }

    pub(in crate::review) fn take(&mut self, answers: &Answers) -> Result<()> {
        let groups = matching::group(&answers.raised, self.review.sources)?;
        for (group, known) in groups.iter().zip(self.match_up(&groups)?) {
            self.raise(group, known)?;
        }
        // Where reviewers differ on a fix, the finding stays open. A dispute can settle it.
        let mut rulings: Vec<_> = answers.rulings.iter().collect();
        rulings.sort_by_key(|given| (given.ruling.ruling != RulingKind::Upheld, &given.reviewer));
        for given in rulings {
            let is_it = |one: &Tracked| one.record.id == given.id && one.status().disposition.is_open();
            if let Some(position) = self.tracked.iter().position(is_it) {
                self.rule(position, &given.reviewer, &given.model, &given.ruling, Occasion::InReview)?;
            }
        }
        Ok(())
    }

    /// What a stamp says of the serious findings in this change.
    pub(in crate::review) fn for_the_team(&self) -> Result<Vec<SharedFinding>> {
        let mut findings = Vec::new();
        for one in &self.tracked {
            if one.record.life.is_serious() && self.bears_on_the_change(one) {
                findings.push(shared::finding(one, self.changed_code()?)?);
            }
        }
        Ok(findings)
    }

    /// The findings for the report, and how far this review has read the journal.
    pub(in crate::review) fn finish(mut self) -> Result<(Vec<Finding>, Option<JournalPosition>)> {
        let mut findings = Vec::new();
        for position in 0..self.tracked.len() {
            if self.is_shown(&self.tracked[position]) {
                let moved = self.sighting_if_moved(&self.tracked[position])?;
                self.update(position, |record, _| {
                    if let Some(moved) = moved {
                        add_sighting(record, moved);
                    }
                })?;
                findings.push(shown::finding(&self.tracked[position], self.review)?);
            }
        }
        findings.sort_by_key(Finding::rank);
        Ok((findings, self.registry.seen()))
    }

    /// Only a change in git has a history to hold it to. Any other subject has what is raised against it.
    pub(super) fn bears_on_the_change(&self, one: &Tracked) -> bool {
        let is_remembered = self.review.subject.range.is_some() && one.record.binds;
        one.raised.is_some() || (is_remembered && one.location.relation != Relation::Inherited)
    }

    /// A fix will be made where the code is now, so that is where the finding must be looked for next.
    fn sighting_if_moved(&self, Tracked { record, location, .. }: &Tracked) -> Result<Option<Sighting>> {
        let citation = &location.citation;
        if citation.cited == Cited::Nothing
            || record.sightings.iter().any(|earlier| earlier.is_in(&citation.path))
        {
            return Ok(None);
        }
        Sighting::of(citation, &record.claim.lead().claim, self.changed_code()?).map(Some)
    }

    fn is_shown(&self, one: &Tracked) -> bool {
        let is_as_closed = one.record.life.was_closed_in(one.observation());
        let is_of_interest = match one.status().disposition {
            Disposition::Verified | Disposition::HumanDecision | Disposition::Waived => true,
            Disposition::Disputed | Disposition::Intended => {
                is_as_closed || one.location.relation == Relation::Brought
            }
            Disposition::Fixed => is_as_closed,
            Disposition::Advisory | Disposition::Rejected => false,
        };
        one.raised.is_some() || (is_of_interest && self.bears_on_the_change(one))
    }

    /// For each group, the remembered finding that it repeats. The best fits are taken first.
    fn match_up(&self, groups: &[Vec<&Raised>]) -> Result<Vec<Option<usize>>> {
        let mut fits = Vec::new();
        for (known, one) in self.tracked.iter().enumerate() {
            let disposition = one.status().disposition;
            // A fault that has landed is not this change's for having been open once.
            if disposition.is_open() && one.location.relation == Relation::Inherited {
                continue;
            }
            for (position, group) in groups.iter().enumerate() {
                let fit = matching::fit(
                    group,
                    &one.record.claim,
                    &one.location.citation,
                    disposition,
                    self.review.sources,
                )?;
                fits.extend(fit.map(|fit| (fit, position, known)));
            }
        }
        fits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut matches = vec![None; groups.len()];
        for (_, position, known) in fits {
            if matches[position].is_none() && !matches.contains(&Some(known)) {
                matches[position] = Some(known);
            }
        }
        Ok(matches)
    }

    fn raise(&mut self, group: &[&Raised], known: Option<usize>) -> Result<()> {
        let lead = group[0];
        let citation = self.in_the_work(lead.citation.clone());
        let sighting = Sighting::of(
            &citation,
            &format!("{} {}", lead.finding.claim, lead.finding.scenario),
            self.changed_code()?,
        )?;
        let is_placed = known.is_none() || citation.cited != Cited::Nothing;
        let position = match known {
            Some(position) => position,
            None => {
                let record = self.new_record(lead, &sighting);
                let location = Location::cited(&record, &sighting, citation.clone(), self.changed_code()?)?;
                self.tracked.push(Tracked { record, location, raised: None, is_out_of_reach: false });
                self.tracked.len() - 1
            }
        };
        if is_placed {
            self.move_to(position, &sighting, citation)?;
        }
        let says_already_there = |one: &Raised| one.finding.pre_existing == Some(true);
        let tracked = &mut self.tracked[position];
        tracked.raised = Some(Raising {
            line: lead.line,
            all_say_already_there: group.iter().all(|one| says_already_there(one)),
        });
        let vote = |one: &&Raised| Vote {
            model: Mark::of([&one.model]),
            answer: Mark::of([&one.answer]),
            says_already_there: says_already_there(one) && !tracked.is_out_of_reach,
        };
        let event = Event::Raised {
            votes: group.iter().map(vote).collect(),
            severity: group.iter().map(|one| one.finding.severity).max().expect("a group is never empty"),
            serious: self.least_serious(&lead.citation.path),
            base: self.base(),
        };
        let binds = !self.review.subject.is_prose();
        self.update(position, |record, observed| {
            record.life = record.life.clone().after(event, observed);
            record.binds |= binds;
            let statements = &mut record.claim.statements;
            statements.retain(|earlier| group.iter().all(|one| one.reviewer != earlier.reviewer));
            statements.splice(0..0, group.iter().map(|one| statement(one)));
            if is_placed {
                add_sighting(record, sighting);
            }
        })
    }

    pub(super) fn rule(
        &mut self,
        position: usize,
        judge: &str,
        model: &str,
        raw: &RawRuling,
        occasion: Occasion,
    ) -> Result<()> {
        let quote =
            anchor::of_ruling(self.review.sources, raw, &self.tracked[position].location.citation.path)?;
        let quote = quote.map(|quote| self.in_the_work(quote));
        let mut sighting = None;
        // A judge who upholds a finding may have found the lines that nobody could cite, or their new form.
        let is_unplaced = self.tracked[position].location.citation.cited == Cited::Nothing;
        if is_unplaced
            && raw.ruling == RulingKind::Upheld
            && let Some(quote) = quote.clone()
        {
            let found = Sighting::of(
                &quote,
                &self.tracked[position].record.claim.lead().claim,
                self.changed_code()?,
            )?;
            self.move_to(position, &found, quote)?;
            sighting = Some(found);
        }
        let Tracked { record, location, .. } = &self.tracked[position];
        let evidence = match &quote {
            Some(quote) => findings::weigh(quote, record, location, self.changed_code()?)?,
            None => None,
        };
        // The quote was made from this very tree.
        let intact = evidence.as_ref().map(|evidence| evidence.quoted.id());
        let ruling = Ruling {
            model: Mark::of([model]),
            kind: raw.ruling,
            evidence,
            occasion,
            base: self.base(),
            breaks_written_rule: record
                .claim
                .statements
                .iter()
                .any(|one| self.plan.instructions.has_written(&one.invariant)),
        };
        let in_words = RulingRecord {
            by: judge.into(),
            ruling: raw.ruling,
            reason: raw.reason.clone(),
            evidence: quote.as_ref().map(shown::place),
            rebuttal: match (occasion, &self.review.request.dispute) {
                (Occasion::Dispute(_), Some(dispute)) => Some(dispute.rebuttal.clone()),
                _ => None,
            },
        };
        self.tracked[position].location.observation.intact.extend(intact);
        self.update(position, |record, observed| {
            record.life = record.life.clone().after(Event::Ruled(ruling), observed);
            record.rulings.push((observed.block, in_words));
            if let Some(sighting) = sighting {
                add_sighting(record, sighting);
            }
        })
    }

    /// Changes a finding in the store, and notes that this review has seen it.
    fn update(
        &mut self,
        position: usize,
        change: impl FnOnce(&mut FindingRecord, &Observation),
    ) -> Result<()> {
        let Tracked { record, location, .. } = &mut self.tracked[position];
        let observed = &location.observation;
        let is_whole = self.plan.scope == Scope::Whole;
        self.registry.update(record, |record| {
            change(record, observed);
            record.branches.extend(self.work.branch);
            record.commits.extend(self.work.tip);
            if is_whole || !record.last_seen.was_whole {
                let disposition = record.life.status(observed).disposition;
                record.last_seen = LastSeen {
                    report: self.plan.key.clone(),
                    was_whole: is_whole,
                    accused: observed.accused,
                    disposition,
                };
                record.claim.file = location.citation.path.clone();
            }
        })
    }

    fn new_record(&self, lead: &Raised, sighting: &Sighting) -> FindingRecord {
        let seed = format!("{}\n{}\n{:?}", lead.citation.path, lead.finding.claim, sighting.fingerprint());
        let is_free = |id: &FindingId| {
            !self.elsewhere.contains(id) && self.tracked.iter().all(|one| one.record.id != *id)
        };
        let id = (0..).map(|attempt| FindingId::of([format!("{seed}{attempt}")])).find(is_free);
        FindingRecord {
            id: id.expect("there are more ids than findings"),
            claim: Claim {
                file: lead.citation.path.clone(),
                line: lead.line.map(|line| line + 1).or(lead.finding.line),
                statements: vec![statement(lead)],
            },
            life: Life::default(),
            sightings: vec![sighting.clone()],
            binds: false,
            branches: Default::default(),
            commits: Default::default(),
            rulings: Vec::new(),
            last_seen: LastSeen {
                report: self.plan.key.clone(),
                was_whole: false,
                accused: Mark::default(),
                disposition: Disposition::Advisory,
            },
            is_from_format_1: false,
        }
    }

    fn locate(&self, record: &FindingRecord) -> Result<Option<Location>> {
        let mut location = findings::locate(record, self.changed_code()?, &self.work.lineage)?;
        if let Some(location) = &mut location {
            location.observation.intent = self.intent();
        }
        Ok(location)
    }

    fn move_to(&mut self, position: usize, sighting: &Sighting, citation: Citation) -> Result<()> {
        let mut location =
            Location::cited(&self.tracked[position].record, sighting, citation, self.changed_code()?)?;
        location.observation.intent = self.intent();
        self.tracked[position].location = location;
        Ok(())
    }

    /// A review of part of the work has an old side of its own, so what it removes is placed where it stood.
    fn in_the_work(&self, citation: Citation) -> Citation {
        let has_own_base = self.review.subject.range.as_ref().is_some_and(|range| range.base != range.origin);
        match (&citation.cited, self.review.sources.changed(&citation.path)) {
            (Cited::Lines(Version::Old, lines), Some(file)) if has_own_base => {
                let line = file.new_line_for_old(lines.start);
                Citation { cited: Cited::Lines(Version::New, line.saturating_sub(1)..line + 1), ..citation }
            }
            _ => citation,
        }
    }

    fn changed_code(&self) -> Result<&ChangedCode<'a>> {
        if let Some(changed_code) = self.changed_code.get() {
            return Ok(changed_code);
        }
        let Review { workspace, subject, .. } = *self.review;
        let changed_code = match &subject.range {
            Some(range) => ChangedCode::of_trees(workspace.repo()?, range.origin, range.tree())?,
            None => ChangedCode::of_files(subject.unmasked.clone()),
        };
        Ok(self.changed_code.get_or_init(|| changed_code))
    }

    fn least_serious(&self, path: &str) -> Severity {
        let policy = self.review.policy;
        let is_high_risk = match self.review.sources.changed(path) {
            Some(file) => policy.is_high_risk(file),
            None => policy.settings.high_risk.matches_path(path),
        };
        policy.least_serious(is_high_risk)
    }

    fn base(&self) -> Mark {
        Mark::of(self.review.subject.range.as_ref().map(|range| range.base.to_string()))
    }

    fn intent(&self) -> Option<Mark> {
        self.plan.instructions.intent.as_ref().map(|intent| Mark::of_words(intent.as_str()))
    }
}

fn add_sighting(record: &mut FindingRecord, sighting: Sighting) {
    if !record.sightings.iter().any(|earlier| earlier.repeats(&sighting)) {
        if record.sightings.len() == MAX_SIGHTINGS {
            record.sightings.remove(1);
        }
        record.sightings.push(sighting);
    }
}

fn statement(Raised { finding, reviewer, line, .. }: &Raised) -> Statement {
    Statement {
        reviewer: reviewer.clone(),
        severity: finding.severity,
        line: line.map(|line| line + 1).or(finding.line),
        invariant: finding.invariant.clone(),
        claim: finding.claim.clone(),
        quote: finding.quote.clone(),
        scenario: finding.scenario.clone(),
        recommendation: finding.recommendation.clone(),
    }
}
