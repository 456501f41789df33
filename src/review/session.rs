//! One review of a subject that has passed the guard, from packets to verdict.

use std::collections::{BTreeMap, BTreeSet};

use super::answers::Answers;
use super::archive::{self, Record, StampKeys};
use super::brief::Brief;
use super::callers::Callers;
use super::challenge::Challenge;
use super::commands::{self, Checks};
use super::docket::Docket;
use super::hearing::{self, Hearing, Planned};
use super::lookup::Library;
use super::material::Material;
use super::memory::{self, Memory};
use super::outcome::{Disposition, Finding, Prescan, Report, Verdict};
use super::packet::{Extras, Packer};
use super::panel::{Panel, Roster};
use super::sources::Sources;
use super::verdict::{self, Circumstances};
use super::{Request, Subject, Workspace, extent, prescan, summary, terms};
use crate::error::{Error, Result};
use crate::guard::Guard;
use crate::policy::Posture;
use crate::reviewer::Reviewer;
use crate::reviewer::tools::Tools;
use crate::store::Waiver;
use crate::text;
use crate::ui::Ui;

pub struct Session<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub subject: &'a Subject,
    pub guard: &'a Guard,
    pub ui: &'a Ui,
}

impl Session<'_> {
    /// `masked` is how many values the guard masked in each changed file.
    pub fn run(&self, mut report: Report, masked: BTreeMap<String, usize>, roster: Roster) -> Result<Report> {
        let Self { workspace, request, subject, guard, ui } = *self;
        let store = &workspace.store;
        let _lock = self.lock(&roster)?;
        let earlier = archive::load(store, &subject.key()).ok().flatten().map(|record| record.report);
        let earlier = earlier.filter(|report| !report.coverage.lacks_quorum());

        let snapshot = subject.range.as_ref().map(|range| Ok::<_, Error>((workspace.repo()?, range.tree())));
        let sources = Sources::new(&subject.files, masked, snapshot.transpose()?, guard);
        let brief = Brief::gather(workspace, subject, request, guard)?;
        let dropped = if earlier.is_some() { Vec::new() } else { extent::dropped_paths(store, subject) };
        let material = Material::of(subject, &dropped);
        let callers = Callers::find(workspace, subject, &material, &sources)?;
        report.notes.extend(brief.notes.iter().filter(|_| !material.items.is_empty()).cloned());
        report.blast_radius = callers.blast_radius(subject, &sources);
        report.prescan = self.prescan(&material)?;

        let library = self.library()?;
        let visit = library.as_ref().map(Library::visit);
        let tools = visit.as_ref().map(|visit| visit as &dyn Tools);
        let mut panel = Panel::new(roster, tools, &subject.settings, ui);
        let packer = Packer::new(subject, &material, &brief, request.full);
        let assignments: Vec<_> =
            panel.reviewers().map(|reviewer| packer.assignments(reviewer)).collect::<Result<_>>()?;
        let mut hearing = Hearing {
            packer: &packer,
            sources: &sources,
            assignments: &assignments,
            answers: Answers::new(store),
        };
        hearing.recall(&mut panel, earlier.as_ref());

        let mut background = subject.background.clone();
        if !hearing.due(&panel).is_empty() {
            background.extend(commands::background(workspace, subject, &mut report.notes));
        }
        let (leads, waived) = (report.prescan.leads.clone(), Memory::waived_patterns(store, &sources)?);
        let extras = Extras {
            callers: &callers,
            sources: &sources,
            leads: &leads,
            background: &background,
            waived: &waived,
        };
        let planned = hearing.plan(&hearing.due(&panel), &extras)?;
        if request.dry_run {
            report.coverage = hearing.coverage(&panel);
            report.prompts = hearing.prompts(&planned, &panel, &extras)?;
            report.reason =
                format!("a dry run: a real one would make {}", text::count(planned.len(), "call"));
            return Ok(Report { verdict: Verdict::Inconclusive, dry_run: true, ..report });
        }

        self.announce(&planned, &panel)?;
        let checks = Checks::prepare(workspace, subject)?;
        std::thread::scope(|scope| {
            let checking = (!checks.is_empty()).then(|| scope.spawn(|| checks.run(ui)));
            hearing.hold(&planned, &mut panel)?;
            if let Some(seat) = panel.fallback.filter(|_| hearing.coverage(&panel).lacks_quorum()) {
                let planned = hearing.plan(&[seat], &extras)?;
                self.announce(&planned, &panel)?;
                hearing.hold(&planned, &mut panel)?;
            }
            let findings = self.rule(&hearing, &mut panel)?.into_iter();
            (report.fixed, report.findings) =
                findings.partition(|finding| finding.disposition == Disposition::Fixed);
            report.checks =
                checking.map_or(Ok(Vec::new()), |checking| checking.join().expect("checks do not panic"))?;
            Ok::<_, Error>(())
        })?;
        self.conclude(report, &hearing, &mut panel)
    }

    /// Two runs of the same review at once would pay twice, so the second waits for the first's answers.
    fn lock(&self, roster: &Roster) -> Result<Option<std::fs::File>> {
        let review = text::digest(roster.regular.iter().map(Reviewer::identity).chain([self.subject.key()]));
        let waiting = || self.ui.note("Waiting for the same review, which is running elsewhere.");
        let lock = || self.workspace.store.lock_or_tell(&format!("locks/{review:.16}"), waiting);
        (!self.request.dry_run).then(lock).transpose()
    }

    fn prescan(&self, material: &Material) -> Result<Prescan> {
        if !self.subject.settings.prescan || self.subject.is_prose() {
            return Ok(Prescan::default());
        }
        let omitted: BTreeSet<_> = material.unreviewed.iter().map(|file| &file.path).collect();
        let files: Vec<_> = self.subject.files.iter().filter(|file| !omitted.contains(&file.path)).collect();
        let base = self.workspace.policy_commit(self.subject)?;
        let rules = base.map(|base| self.workspace.repo()?.file_at(base, ".semgrep.yml")).transpose()?;
        Ok(prescan::run(&files, rules.flatten().as_deref()))
    }

    /// What reviewers can look up, under `cloud+scrub`.
    fn library(&self) -> Result<Option<Library<'_>>> {
        let is_wanted = self.subject.settings.egress == Posture::CloudScrub && !self.request.dry_run;
        let Some(range) = self.subject.range.as_ref().filter(|_| is_wanted) else { return Ok(None) };
        Library::open(self.workspace.repo()?, range.base, range.tree(), self.guard, &self.workspace.store)
            .map(Some)
    }

    fn announce(&self, planned: &[Planned], panel: &Panel) -> Result<()> {
        let (plan, budget) = (hearing::describe(planned, panel), self.subject.settings.call_budget);
        if planned.len() > budget && !self.request.yes {
            return Err(Error::new(format!(
                "this review needs {plan}, which is over the budget of {budget} calls"
            ))
            .hint(format!("To go ahead, run {}.", self.request.again(&["--yes"]))));
        }
        if !planned.is_empty() {
            self.ui.note(format_args!("Reviewing {}: {plan}.", self.subject.label));
        }
        Ok(())
    }

    /// Anchors and merges what was raised, adds what is remembered, and holds the challenge round.
    fn rule(&self, hearing: &Hearing, panel: &mut Panel) -> Result<Vec<Finding>> {
        let (store, settings, sources) = (&self.workspace.store, &self.subject.settings, hearing.sources);
        let memory = Memory::recall(self.workspace, self.subject, sources)?;
        let docket = Docket { sources, material: hearing.packer.material, settings };
        let (mut cases, key) = (docket.assemble(hearing.raised(panel)?, memory)?, self.subject.key());
        for case in &mut cases {
            case.report = key.clone();
            memory::save(store, case)?;
        }
        let challenge = Challenge {
            sources,
            store,
            invariants: &hearing.packer.brief.invariants,
            dispute: self.request.dispute.as_ref(),
            budget: if self.request.yes { usize::MAX } else { settings.call_budget },
        };
        challenge.run(&mut cases, panel, self.ui)?;
        Ok(cases.into_iter().map(|case| case.finding).collect())
    }

    fn conclude(&self, mut report: Report, hearing: &Hearing, panel: &mut Panel) -> Result<Report> {
        let (models, vendors) = hearing.models_and_vendors(panel);
        let circumstances = Circumstances {
            again: self.request.again(&[]),
            quorum: self.subject.settings.quorum,
            models,
            panel_advice: panel.advice_if_too_small(),
        };
        report.single_vendor = vendors == 1;
        report.coverage = hearing.coverage(panel);
        report.advice = hearing.advice();
        report.waivers.extend(report.findings.iter().filter_map(|finding| {
            Some(Waiver {
                id: finding.id.clone(),
                path: finding.file.clone(),
                decision: finding.waiver.clone()?,
            })
        }));
        report.stale = self.request.subject.has_moved(self.workspace, self.subject)?;
        let masked_in = |path: &str| hearing.sources.masked_in(path);
        report.reviewers = panel.reports(masked_in);
        verdict::decide(&mut report, &circumstances);
        if self.request.synthesize {
            report.summary = summary::write(&report, panel, &self.workspace.store)?;
            report.notes.extend(report.summary.is_none().then(|| "No reviewer wrote a summary.".into()));
            report.reviewers = panel.reports(masked_in);
        }
        report.calls = panel.calls.clone();
        self.file(report, circumstances, hearing.packer.brief)
    }

    fn file(&self, mut report: Report, circumstances: Circumstances, brief: &Brief) -> Result<Report> {
        let (store, mut key, mut stamp) = (&self.workspace.store, self.subject.key(), None);
        match &self.subject.range {
            Some(range) if range.stamps && !brief.is_partial => {
                let repo = self.workspace.repo()?;
                let change = repo.change_key(range.base, range.tree())?;
                let terms = terms::of(self.subject, &report, &circumstances, brief);
                stamp = Some(StampKeys { change, policy: repo.policy_digest(range.base)?, terms });
            }
            Some(range) => {
                report.notes.push("This review is partial, so it gives the gate no verdict.".into());
                key.extend(range.stamps.then_some("-partial"));
            }
            None => {}
        }
        if !report.coverage.lacks_quorum() {
            extent::remember(store, self.subject)?;
        }
        archive::log_calls(store, &report.calls)?;
        let mut record = Record { report, request: self.request.clone(), circumstances, stamp };
        record.file(self.workspace, &key)?;
        Ok(record.report)
    }
}
