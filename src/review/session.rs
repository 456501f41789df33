//! One review of a subject that has passed the guard, from packets to verdict.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::answers::Answers;
use super::archive::{self, Record, StampKeys};
use super::brief::Brief;
use super::callers::Callers;
use super::challenge::Challenge;
use super::commands::{self, Checks};
use super::docket::Docket;
use super::hearing::{Hearing, Planned};
use super::material::Material;
use super::memory::{self, Memory};
use super::outcome::{Disposition, Prompt, Report, Verdict};
use super::packet::{Extras, Packer};
use super::panel::{Ask, Panel};
use super::prompt::Draft;
use super::sources::Sources;
use super::verdict::{self, Circumstances};
use super::{Request, Subject, Workspace, prescan};
use crate::egress::Guard;
use crate::error::{Context, Error, Result};
use crate::reviewer::{self, Reviewer, Summary};
use crate::settings::Posture;
use crate::store::Waiver;
use crate::ui::Ui;
use crate::{process, text};

pub struct Session<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub subject: &'a Subject,
    pub guard: &'a Guard,
    pub ui: &'a Ui,
}

/// The files of a piece of work when a quorum last answered for it.
#[derive(Default, Serialize, Deserialize)]
struct Extent {
    paths: Vec<String>,
}

impl Session<'_> {
    /// `reviewers` are the panel, its fallback, and any judges named for a dispute.
    pub fn run(
        &self,
        mut report: Report,
        masked: BTreeMap<String, usize>,
        (reviewers, fallback, judges): (Vec<Reviewer>, Option<Reviewer>, Vec<Reviewer>),
    ) -> Result<Report> {
        let Self { workspace, request, subject, guard, ui } = *self;
        let (store, settings, key) = (&workspace.store, &subject.settings, subject.key());
        let same_review = text::digest(reviewers.iter().map(Reviewer::identity).chain([key.clone()]));
        let wait = || ui.note("Waiting for the same review, which is running elsewhere.");
        let _lock = (!request.dry_run)
            .then(|| store.lock_or_tell(&format!("locks/{same_review:.16}"), wait))
            .transpose()?;

        let snapshot = subject
            .range
            .as_ref()
            .map(|range| Ok::<_, Error>((workspace.repo()?, range.tree())))
            .transpose()?;
        let sources = Sources::new(&subject.files, masked, snapshot, guard);
        let brief = Brief::gather(workspace, subject, request, guard)?;
        let material = Material::of(subject, &self.dropped_paths());
        let callers = Callers::find(workspace, subject, &material, &sources)?;
        report.notes.extend(brief.notes.iter().filter(|_| !material.items.is_empty()).cloned());
        report.blast_radius = callers.blast_radius(subject, &sources);
        report.prescan = self.prescan(&material)?;

        let export = self.export()?;
        let mut panel = Panel::new(reviewers.clone(), settings, ui);
        let regular: Vec<_> = (0..panel.seats.len()).collect();
        let fallback = fallback.map(|reviewer| panel.seat(reviewer));
        panel.export = export.as_ref().map(|(dir, _)| dir.path());
        let packer = Packer {
            subject,
            material: &material,
            brief: &brief,
            full: request.full,
            sealed: Default::default(),
        };
        let assignments =
            panel.seats.iter().map(|seat| packer.assignments(&seat.reviewer)).collect::<Result<Vec<_>>>()?;
        let mut hearing = Hearing {
            packer: &packer,
            sources: &sources,
            assignments: &assignments,
            answers: Answers::new(store),
        };
        hearing.recall(&mut panel);
        self.excuse_the_missing(&hearing, &mut panel);

        let due: Vec<_> = regular
            .iter()
            .copied()
            .filter(|&seat| !panel.seats[seat].is_out() && !hearing.has_answered(seat))
            .collect();
        let mut background = subject.background.clone();
        if !due.is_empty() {
            background.extend(commands::background(workspace, subject, &mut report.notes));
        }
        let waived = Memory::waived_patterns(store, &sources)?;
        let leads = report.prescan.leads.clone();
        let extras = Extras { callers: &callers, leads: &leads, background: &background, waived: &waived };
        let planned = hearing.plan(&due, &extras)?;
        if request.dry_run {
            report.coverage = hearing.coverage(&panel);
            return self.dry_run(report, &planned, &panel, (&packer, &extras));
        }

        self.announce(&planned, &panel)?;
        let checks = Checks::prepare(workspace, subject)?;
        let is_partial = brief.is_partial;
        let models = std::thread::scope(|scope| {
            let say = |check: &super::outcome::Check| {
                ui.note(format_args!(
                    "  check {}: {} in {:.1} s",
                    check.name,
                    if check.passed() { "passed" } else { "failed" },
                    check.seconds
                ));
            };
            let checking = (!settings.checks.is_empty()).then(|| scope.spawn(move || checks.run(say)));
            hearing.hold(&planned, &mut panel)?;
            if let Some(seat) = fallback.filter(|_| hearing.coverage(&panel).lacks_quorum()) {
                let planned = hearing.plan(&[seat], &extras)?;
                self.announce(&planned, &panel)?;
                hearing.hold(&planned, &mut panel)?;
            }
            report.coverage = hearing.coverage(&panel);
            report.advice = hearing.advice();
            let heard: Vec<_> = hearing.heard().collect();
            let models: BTreeSet<_> = heard.iter().map(|&seat| panel.seats[seat].model()).collect();
            let vendors: BTreeSet<_> =
                heard.iter().map(|&seat| panel.seats[seat].reviewer.vendor()).collect();
            report.single_vendor = vendors.len() == 1;

            let docket = Docket { sources: &sources, material: &material, settings };
            let mut cases =
                docket.assemble(hearing.raised(&panel)?, Memory::recall(workspace, subject, &sources)?)?;
            for case in &mut cases {
                case.report = key.clone();
                memory::save(store, case)?;
            }
            let judges = match judges.is_empty() {
                true => (0..panel.seats.len()).collect(),
                false => judges.into_iter().map(|judge| panel.seat(judge)).collect(),
            };
            let budget = if request.yes { usize::MAX } else { settings.call_budget };
            let challenge = Challenge {
                sources: &sources,
                store,
                invariants: &brief.invariants,
                dispute: request.dispute.as_ref(),
                judges,
                budget,
            };
            challenge.run(&mut cases, &mut panel, |calls| {
                ui.note(format_args!("Asking for {}.", text::count(calls, "ruling")))
            })?;
            let findings = cases.into_iter().map(|case| case.finding);
            (report.fixed, report.findings) =
                findings.partition(|finding| finding.disposition == Disposition::Fixed);
            report.checks = checking
                .map_or(Ok(Vec::new()), |checking| checking.join().expect("running checks does not panic"))?;
            Ok::<_, Error>(models)
        })?;

        let distinct: BTreeSet<_> = regular.iter().map(|&seat| panel.seats[seat].model()).collect();
        let circumstances = Circumstances {
            again: request.command(),
            quorum: settings.quorum,
            models: models.into_iter().collect(),
            panel_advice: (distinct.len() < settings.quorum)
                .then(|| reviewer::second_opinion_advice(&reviewers)),
        };
        let waived = report.findings.iter().filter_map(|finding| {
            Some(Waiver {
                id: finding.id.clone(),
                path: finding.file.clone(),
                decision: finding.waiver.clone()?,
            })
        });
        report.waivers.extend(waived);
        let account = |report: &mut Report, panel: &Panel| {
            report.reviewers = panel.reports(regular.len(), |path| sources.masked_in(path));
            report.calls = panel.calls.clone();
        };
        account(&mut report, &panel);
        verdict::decide(&mut report, &circumstances);
        if request.synthesize {
            self.synthesize(&mut report, &mut panel)?;
            account(&mut report, &panel);
        }
        report.notes.extend(export.as_ref().map(|(_, note)| note.clone()));
        self.file(report, circumstances, is_partial)
    }

    fn file(&self, mut report: Report, circumstances: Circumstances, is_partial: bool) -> Result<Report> {
        let (store, mut key, mut stamp) = (&self.workspace.store, self.subject.key(), None);
        match &self.subject.range {
            Some(range) if range.stamps && !is_partial => {
                let repo = self.workspace.repo()?;
                stamp = Some(StampKeys {
                    change: repo.change_key(range.base, range.tree())?,
                    policy: repo.policy_digest(range.base)?,
                });
            }
            Some(range) => {
                report.notes.push("This review is partial, so it gives the gate no verdict.".into());
                key.extend(range.stamps.then_some("-partial"));
            }
            None => {}
        }
        if let Some(name) = self.extent_name().filter(|_| !report.coverage.lacks_quorum()) {
            store.write(
                &name,
                &Extent { paths: self.subject.files.iter().map(|file| file.path.clone()).collect() },
            )?;
        }
        archive::log_calls(store, &report.calls)?;
        let mut record = Record { report, request: self.request.clone(), circumstances, stamp };
        record.file(self.workspace, &key)?;
        Ok(record.report)
    }

    fn extent_name(&self) -> Option<String> {
        let range = self.subject.range.as_ref()?;
        Some(format!("answers/extents/{}", text::digest([&range.base.to_string(), range.branch.as_ref()?])))
    }

    /// Files that were part of this work when it was last reviewed, and are not now.
    fn dropped_paths(&self) -> Vec<String> {
        let earlier = self.extent_name().and_then(|name| self.workspace.store.read::<Extent>(&name).ok()?);
        let (mut dropped, now) = (earlier.unwrap_or_default().paths, &self.subject.files);
        let now: BTreeSet<_> =
            now.iter().flat_map(|file| file.renamed_from.iter().chain([&file.path])).collect();
        // Content that has had its own review is not asked about again.
        let is_known = || {
            archive::load(&self.workspace.store, &self.subject.key())
                .ok()
                .flatten()
                .is_some_and(|record| !record.report.coverage.lacks_quorum())
        };
        dropped.retain(|path| !now.contains(path) && !self.subject.settings.exempt.matches_path(path));
        if !dropped.is_empty() && is_known() { Vec::new() } else { dropped }
    }

    /// A reviewer without whom this very content already passed is not waited for again.
    fn excuse_the_missing(&self, hearing: &Hearing, panel: &mut Panel) {
        let earlier = archive::load(&self.workspace.store, &self.subject.key()).ok().flatten();
        let passed = earlier.filter(|record| {
            record.report.verdict == Verdict::Pass && !hearing.coverage(panel).lacks_quorum()
        });
        for failed in passed.into_iter().flat_map(|record| record.report.reviewers) {
            let seat = panel.seats.iter_mut().find(|seat| seat.reviewer.name() == failed.name);
            if let Some((seat, remedy)) = seat.zip(failed.remedy) {
                seat.sit_out(failed.status, remedy);
            }
        }
    }

    fn prescan(&self, material: &Material) -> Result<super::outcome::Prescan> {
        if !self.subject.settings.prescan || self.subject.is_prose() {
            return Ok(Default::default());
        }
        let omitted: BTreeSet<_> = material.unreviewed.iter().map(|file| &file.path).collect();
        let files: Vec<_> = self.subject.files.iter().filter(|file| !omitted.contains(&file.path)).collect();
        let base = self.workspace.policy_commit(self.subject)?;
        let rules =
            base.map(|base| self.workspace.repo()?.file_at(base, ".semgrep.yml")).transpose()?.flatten();
        Ok(prescan::run(&files, rules.as_deref()))
    }

    /// The scrubbed export for `cloud+scrub`, and a note of what it holds.
    fn export(&self) -> Result<Option<(tempfile::TempDir, String)>> {
        let is_wanted = self.subject.settings.egress == Posture::CloudScrub && !self.request.dry_run;
        let Some(range) = self.subject.range.as_ref().filter(|_| is_wanted) else { return Ok(None) };
        let dir = process::scratch_dir().context("cannot make a temporary folder")?;
        let export = self.guard.export(self.workspace.repo()?, range.tree(), dir.path())?;
        let (files, masked) = (text::count(export.paths.len(), "file"), text::count(export.masked, "value"));
        Ok(Some((
            dir,
            format!(
                "Reviewers with tools could also read an export of {files} ({} bytes, {masked} masked).",
                export.bytes
            ),
        )))
    }

    fn announce(&self, planned: &[Planned], panel: &Panel) -> Result<()> {
        let (calls, budget) = (text::count(planned.len(), "call"), self.subject.settings.call_budget);
        let bytes: usize = planned.iter().map(|planned| planned.packet.prompt.as_str().len()).sum();
        let names: BTreeSet<_> =
            planned.iter().map(|planned| panel.seats[planned.seat].reviewer.name()).collect();
        let plan =
            format!("{calls} to {}, {} KB in all", Vec::from_iter(names).join(", "), bytes.div_ceil(1000));
        if planned.len() > budget && !self.request.yes {
            return Err(Error::new(format!(
                "this review needs {plan}, which is over the budget of {budget} calls"
            ))
            .hint(format!("To go ahead, run `{} --yes`.", self.request.command())));
        }
        if !planned.is_empty() {
            self.ui.note(format_args!("Reviewing {}: {plan}.", self.subject.label));
        }
        Ok(())
    }

    fn dry_run(
        &self,
        mut report: Report,
        planned: &[Planned],
        panel: &Panel,
        (packer, extras): (&Packer, &Extras),
    ) -> Result<Report> {
        for Planned { seat, packet, .. } in planned {
            let (name, text) = (panel.seats[*seat].reviewer.name().to_owned(), packet.prompt.as_str());
            match report.prompts.iter_mut().find(|prompt| prompt.text == text) {
                Some(prompt) => prompt.reviewers.push(name),
                None => report.prompts.push(Prompt { reviewers: vec![name], text: text.into() }),
            }
        }
        // With no call due, what a new reviewer would be sent is still worth seeing.
        if planned.is_empty() {
            for assignment in &packer.assignments(&Reviewer::parse("anyone=true", &self.subject.settings)?)? {
                let packets = packer.packets(assignment, assignment.units.iter().collect(), extras)?;
                report.prompts.extend(
                    packets
                        .iter()
                        .map(|packet| Prompt { reviewers: Vec::new(), text: packet.prompt.as_str().into() }),
                );
            }
        }
        report.verdict = Verdict::Inconclusive;
        report.reason = format!("a dry run: a real one would make {}", text::count(planned.len(), "call"));
        report.dry_run = true;
        Ok(report)
    }

    fn synthesize(&self, report: &mut Report, panel: &mut Panel) -> Result<()> {
        let findings = report.findings.iter().take(50).map(|finding| {
            format!(
                "- {} {} at {}: {}\n",
                finding.disposition.as_str(),
                finding.severity.as_str(),
                finding.place(),
                finding.claim
            )
        });
        let result =
            format!("{}: {}\n{}", report.verdict.as_str(), report.reason, findings.collect::<String>());
        let draft = Draft::new(include_str!("prompts/summary.md")).untrusted("The result", result);
        let prompt = draft.trusted("Your answer", include_str!("prompts/summary-answer.md")).seal()?;
        let name = format!("answers/summaries/{}", text::digest([prompt.as_str(), &self.subject.key()]));
        let mut summary: Option<Summary> = self.workspace.store.read(&name).ok().flatten();
        if summary.is_none() {
            let seats = (0..panel.seats.len()).filter(|&seat| !panel.seats[seat].is_out()).take(1).collect();
            // A summary that fails must not make its writer look like a failed reviewer.
            let failures: Vec<_> = panel.seats.iter().map(|seat| seat.failure.clone()).collect();
            panel.ask_all(
                &[Ask { seats, prompt, paths: Vec::new(), about: "summary".into() }],
                |_, _, _, answer: Summary| self.workspace.store.write(&name, &*summary.insert(answer)),
            )?;
            panel.seats.iter_mut().zip(failures).for_each(|(seat, failure)| seat.failure = failure);
        }
        report.notes.extend(summary.is_none().then(|| "No reviewer wrote a summary.".into()));
        report.summary = summary.map(|summary| summary.summary);
        Ok(())
    }
}
