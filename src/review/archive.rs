//! Finished reviews: their reports, the stamps that follow from them, and a person's waivers.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::case::Waived;
use super::outcome::{CallRecord, Disposition, Report, Verdict};
use super::verdict::{self, Circumstances};
use super::{Request, Workspace, memory};
use crate::error::{Error, Result};
use crate::guard::{self};
use crate::mask::mask_data;

use crate::store::{self, Decision, Stamp, Store, Terms, Waiver};
use crate::text;

/// A report, with what it takes to decide it again or to ask again.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub report: Report,
    pub request: Request,
    pub circumstances: Circumstances,
    /// Present if the subject is one that stamps.
    pub stamp: Option<StampKeys>,
}

#[derive(Serialize, Deserialize)]
pub struct StampKeys {
    pub change: String,
    pub policy: String,
    #[serde(default)]
    pub terms: Terms,
}

#[derive(Serialize, Deserialize)]
struct Last {
    key: String,
}

#[derive(Serialize, Deserialize)]
pub struct CallLog {
    pub calls: Vec<CallRecord>,
}

pub fn key_of_range(tree: impl Display, base: impl Display) -> String {
    format!("{tree}-{base}")
}

pub fn load(store: &Store, key: &str) -> Result<Option<Record>> {
    store.read(&format!("reports/{key}"))
}

/// The report of the last review in this worktree or folder.
pub fn last(workspace: &Workspace) -> Result<Report> {
    let last = workspace.store.read::<Last>(&last_name(workspace))?;
    let record = last.map(|last| load(&workspace.store, &last.key)).transpose()?.flatten();
    let mut report = record
        .ok_or_else(|| Error::new("nothing has been reviewed here yet").hint("Run `gainsay review`."))?
        .report;
    note_acceptance(&workspace.store, &mut report);
    Ok(report)
}

pub fn note_acceptance(store: &Store, report: &mut Report) {
    let tree = report.tree.as_ref().and_then(|tree| tree.parse().ok());
    report.accepted = tree.and_then(|tree| store.acceptance(tree)).map(|acceptance| acceptance.decision);
}

fn last_name(workspace: &Workspace) -> String {
    format!("reports/last/{:.32}", text::digest([crate::platform::path_bytes(&workspace.root)]))
}

impl Record {
    /// Stores the report and, if it is a pass or a fail of a subject that stamps, the stamp.
    pub fn file(&mut self, workspace: &Workspace, key: &str) -> Result<()> {
        let report = &mut self.report;
        let is_decided = matches!(report.verdict, Verdict::Pass | Verdict::Exempt | Verdict::Fail);
        let keys = self.stamp.as_ref().filter(|_| is_decided && !report.stale);
        report.stamped = keys.is_some();
        if let (Some(StampKeys { change, policy, terms }), Some(tree), Some(base)) =
            (keys, &report.tree, &report.base)
        {
            workspace.store.stamp(&mask_data(&Stamp {
                verdict: report.verdict.as_str().into(),
                tree: tree.clone(),
                base: base.clone(),
                change: change.clone(),
                policy: policy.clone(),
                models: self.circumstances.models.clone(),
                reviewed: report.coverage.reviewed.clone(),
                unreviewed: report.coverage.unreviewed.iter().map(|file| file.path.clone()).collect(),
                waivers: report.waivers.clone(),
                time: store::now(),
                terms: terms.clone(),
            }))?;
        }
        // Custom commands are kept only for `dispute`, and so only while there is something to dispute.
        if !report.findings.iter().any(|finding| finding.disposition.is_open()) {
            self.request.reviewers.retain(|spec| !spec.contains('='));
        }
        workspace.store.write(&format!("reports/{key}"), &mask_data(self))?;
        workspace.store.write(&last_name(workspace), &Last { key: key.into() })
    }
}

pub fn log_calls(store: &Store, calls: &[CallRecord]) -> Result<()> {
    if calls.is_empty() {
        return Ok(());
    }
    store.write(&format!("calls/{:016x}", fastrand::u64(..)), &mask_data(&CallLog { calls: calls.into() }))
}

/// Records a waiver. For a finding, decides its last report again and returns that.
pub fn waive(workspace: &Workspace, id: &str, decision: Decision) -> Result<Option<Record>> {
    let (store, decision) = (&workspace.store, mask_data(&decision));
    if let Some(refusal) = guard::recorded_refusal(store, id)? {
        store.waive(&Waiver { id: refusal.id, path: refusal.path, decision })?;
        return Ok(None);
    }
    let _one_at_a_time = store.lock("locks/waive")?;
    let mut case = memory::find(store, id)?;
    let waiver =
        Waiver { id: case.finding.id.clone(), path: case.finding.file.clone(), decision: decision.clone() };
    case.waived =
        Some(Waived { code: case.code.clone(), severity: case.finding.severity, decision: decision.clone() });
    case.finding.waiver = Some(decision);
    case.show(Disposition::Waived);
    memory::save(store, &case)?;
    store.waive(&waiver)?;

    let Some(mut record) = load(store, &case.report)? else { return Ok(None) };
    let Some(shown) = record.report.findings.iter_mut().find(|finding| finding.id == waiver.id) else {
        return Ok(None);
    };
    *shown = case.finding;
    record.report.waivers.retain(|earlier| earlier.id != waiver.id);
    record.report.waivers.push(waiver);
    verdict::decide(&mut record.report, &record.circumstances);
    record.file(workspace, &case.report)?;
    Ok(Some(record))
}
