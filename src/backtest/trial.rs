//! Reviews one old commit, apart from the gate's records.
//!
//! Each pair of a panel and a commit has a store of its own under `backtest/`. So no verdict reaches the
//! gate, no finding follows the code into another commit's review, and a second panel starts fresh.
//! That store also keeps the answers and the result, which is all that resuming needs.

use std::path::PathBuf;

use super::choose::Pick;
use super::nearness;
use super::results::{Trial, TrialCall, TrialFinding, TrialOutcome};
use crate::error::{Context, Error, Result};
use crate::policy::Settings;
use crate::review::outcome::{Disposition, Report, Verdict};
use crate::review::{self, Request, Selector, Workspace, lookup};
use crate::reviewer::{self, Reviewer};
use crate::store::Store;
use crate::ui::Ui;
use crate::{process, text};

const RECORD: &str = "trial";

pub struct Trials<'a> {
    /// The reviewers' names.
    pub panel: Vec<String>,
    /// Its store is replaced for each review.
    workspace: Workspace,
    repository_store: Store,
    /// Where this panel's stores lie.
    folder: PathBuf,
    request: &'a Request,
    settings: Settings,
    ui: &'a Ui,
}

pub struct PlannedCall {
    pub reviewer: String,
    pub prompt_bytes: usize,
}

impl<'a> Trials<'a> {
    pub fn new(
        workspace: Workspace,
        request: &'a Request,
        mut settings: Settings,
        ui: &'a Ui,
    ) -> Result<Self> {
        request.apply_to(&mut settings);
        let lineup = reviewer::Lineup::choose(&request.reviewers, &settings)?;
        if let Some(shortfall) = lineup.shortfall()
            && !request.dry_run
        {
            return Err(shortfall);
        }
        let mut identities: Vec<_> = lineup.regular.iter().map(Reviewer::identity).collect();
        identities.sort();
        let rules = (settings.egress, settings.quorum, settings.serious, &settings.high_risk, request.full);
        let rules = serde_json::to_string(&rules).expect("settings serialize");
        let key = text::digest(identities.into_iter().chain([rules, env!("CARGO_PKG_VERSION").into()]));
        Ok(Self {
            panel: lineup.regular.iter().map(|reviewer| reviewer.name().into()).collect(),
            folder: workspace.store.root().join("backtest").join(&key[..16]),
            repository_store: workspace.store.clone(),
            workspace,
            request,
            settings,
            ui,
        })
    }

    /// What earlier runs found, if anything.
    pub fn recall(&self, pick: &Pick) -> Result<Trial> {
        Ok(self.store_for(pick).read(RECORD)?.unwrap_or_default())
    }

    /// The calls that a first review would make. It starts no reviewer, and stores nothing.
    pub fn plan(&mut self, pick: &Pick, trial: &mut Trial) -> Result<Vec<PlannedCall>> {
        let scratch = process::scratch_dir().context("cannot make a temporary folder")?;
        self.workspace.store = Store::at(scratch.path().into());
        let request = Request { dry_run: true, ..self.request_for(pick) };
        let mut calls = Vec::new();
        let report = match review::run(&self.workspace, &request, self.ui) {
            Ok(report) => report,
            // One commit that cannot be reviewed must not stop every run at the same place.
            Err(error) => {
                trial.outcome = TrialOutcome::Skipped;
                trial.reason = error.cause().into();
                return Ok(calls);
            }
        };
        let bytes: usize =
            report.prompts.iter().map(|prompt| prompt.text.len() * prompt.reviewers.len()).sum();
        if !self.request.yes && text::tokens(bytes) > self.settings.token_budget {
            trial.outcome = TrialOutcome::Skipped;
            trial.reason = "its prompts are over `token_budget`".into();
            return Ok(calls);
        }
        for prompt in report.prompts {
            let prompt_bytes = prompt.text.len();
            calls.extend(prompt.reviewers.into_iter().map(|reviewer| PlannedCall { reviewer, prompt_bytes }));
        }
        trial.planned_calls = calls.len();
        Ok(calls)
    }

    /// Reviews the commit, brings `trial` up to date and stores it. Returns how many calls that took.
    pub fn review(&mut self, pick: &Pick, trial: &mut Trial) -> Result<usize> {
        self.refuse_secret_files_in_reach()?;
        let store = self.store_for(pick);
        lookup::share_exports(&self.repository_store, &store)?;
        self.workspace.store = store.clone();
        // The backtest's own budget has allowed these calls already.
        let yes = self.request.yes || trial.planned_calls > self.settings.call_budget;
        let report = review::run(&self.workspace, &Request { yes, ..self.request_for(pick) }, self.ui)?;

        trial.outcome = outcome(&report);
        trial.reason = report.reason.clone();
        trial.planned_calls = 0;
        trial.findings = self.raised(pick, &report)?;
        trial.calls.extend(report.calls.iter().map(|call| TrialCall {
            reviewer: call.reviewer.clone(),
            seconds: call.seconds,
            tokens: call.tokens,
            cost: call.cost,
        }));
        if trial.outcome == TrialOutcome::Unfinished {
            for remedy in report.reviewers.iter().filter_map(|reviewer| reviewer.remedy.as_ref()) {
                self.ui.note(remedy);
            }
        }
        // A skip costs nothing to find again, and other settings may lift it.
        if trial.outcome != TrialOutcome::Skipped {
            store.write(RECORD, trial)?;
        }
        Ok(report.calls.len())
    }

    /// Such a file would refuse every commit alike, so it ends the run.
    pub fn refuse_secret_files_in_reach(&mut self) -> Result<()> {
        self.workspace.store = self.repository_store.clone();
        match review::secret_files_in_reach(&self.workspace, self.request, &self.settings)?.first() {
            Some(refusal) => {
                Err(Error::new(format!("the guard refuses every review here: {refusal}"))
                    .hint(refusal.remedy()))
            }
            None => Ok(()),
        }
    }

    fn raised(&self, pick: &Pick, report: &Report) -> Result<Vec<TrialFinding>> {
        let mut raised = Vec::new();
        for finding in report.findings.iter().filter(|finding| finding.disposition != Disposition::Rejected) {
            raised.push(TrialFinding {
                file: finding.file.clone(),
                line: finding.line,
                claim: finding.claim.clone(),
                blocking: finding.disposition.is_open(),
                raised_by: finding.raised_by.clone(),
                place: nearness::of(self.workspace.repo()?, pick, finding)?,
            });
        }
        Ok(raised)
    }

    fn store_for(&self, pick: &Pick) -> Store {
        Store::at(self.folder.join(pick.commit.id.to_string()))
    }

    fn request_for(&self, pick: &Pick) -> Request {
        let revision = pick.commit.id.to_string();
        let base = Some(pick.commit.parents[0].to_string());
        Request { subject: Selector::Head { revision, base }, replays_history: true, ..self.request.clone() }
    }
}

fn outcome(report: &Report) -> TrialOutcome {
    let awaits_a_person =
        report.findings.iter().any(|finding| finding.disposition.is_open() && !finding.awaits_ruling);
    let can_go_on =
        report.coverage.lacks_quorum() || report.findings.iter().any(|finding| finding.awaits_ruling);
    match report.verdict {
        Verdict::Fail => TrialOutcome::Blocked,
        Verdict::Pass => TrialOutcome::Passed,
        Verdict::Inconclusive if can_go_on => TrialOutcome::Unfinished,
        Verdict::Inconclusive if awaits_a_person => TrialOutcome::Blocked,
        Verdict::Error => TrialOutcome::Unfinished,
        Verdict::Inconclusive | Verdict::Exempt | Verdict::Empty | Verdict::Refused => TrialOutcome::Skipped,
    }
}
