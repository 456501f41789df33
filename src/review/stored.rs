//! A report as it is stored, and the stamp that goes with it.
//!
//! With the report go its request, for `dispute`, and the facts of its verdict, so that a waiver can
//! change the verdict with no new review. This is the only place that writes a stamp, and it takes a
//! [`Judgement`] to do so.

use serde::{Deserialize, Serialize};

use super::outcome::{Disposition, Finding, Report, Verdict};
use super::verdict::{self, Circumstances, Facts, Judgement};
use super::{Request, Workspace, unreadable};
use crate::error::{Error, Result};
use crate::findings::{FindingId, SharedFinding, SharedState};
use crate::mask::verbatim;
use crate::store::{
    self, Approval, JournalPosition, ReportKey, ReviewedCheckout, Stamp, Store, Strictness, Waiver,
};
use crate::text;

/// A report, with what it takes to decide it again or to ask again.
#[derive(Serialize, Deserialize)]
pub struct StoredReport {
    pub report: Report,
    pub request: Request,
    pub circumstances: Circumstances,
    /// Present if the subject is one that stamps.
    pub(super) stamp: Option<StampParts>,
}

/// The parts of a stamp that its report lacks.
#[derive(Serialize, Deserialize)]
pub(super) struct StampParts {
    #[serde(serialize_with = "verbatim")]
    pub change: String,
    #[serde(serialize_with = "verbatim")]
    pub policy: String,
    #[serde(default, rename = "terms")]
    pub strictness: Strictness,
    #[serde(default)]
    pub findings: Vec<SharedFinding>,
    #[serde(default)]
    pub findings_seen: Option<JournalPosition>,
    #[serde(default)]
    pub checkout: Option<ReviewedCheckout>,
}

#[derive(Serialize, Deserialize)]
struct Last {
    key: ReportKey,
}

impl StoredReport {
    pub fn load(store: &Store, key: &ReportKey) -> Result<Option<Self>> {
        let mut stored: Option<Self> = store.read(&format!("reports/{key}"))?;
        if let Some(stored) = &mut stored {
            stored.report.id = Some(key.id());
        }
        Ok(stored)
    }

    /// Shows a finding as waived. Returns whether the report has it.
    pub fn waive(&mut self, id: &FindingId, decision: &Approval) -> bool {
        let Some(shown) = self.report.findings.iter_mut().find(|finding| finding.id == *id) else {
            return false;
        };
        shown.disposition = Disposition::Waived;
        shown.blocking = false;
        shown.awaits_ruling = false;
        shown.waiver = Some(decision.clone());
        self.circumstances.dissent.retain(|dissent| dissent.finding.as_ref() != Some(id));
        for shared in self.stamp.iter_mut().flat_map(|parts| &mut parts.findings) {
            if shared.id == *id {
                shared.state = SharedState::Closed;
            }
        }
        true
    }

    /// Decides it again, after a person has waived something in it.
    pub fn decide_again(mut self, workspace: &Workspace, key: &ReportKey) -> Result<Report> {
        unreadable::show_waivers(&workspace.store, &mut self.report.coverage)?;
        self.report.findings.sort_by_key(Finding::rank);
        let report = &self.report;
        let judgement = verdict::decide(&Facts {
            findings: &report.findings,
            coverage: &report.coverage,
            checks: &report.checks,
            reviewers: &report.reviewers,
            is_stale: report.stale,
            is_single_vendor: report.single_vendor,
            circumstances: &self.circumstances,
        });
        self.store(workspace, key, &judgement)
    }

    /// Stores the report and, if it is a pass or a fail of a subject that stamps, the stamp.
    pub(super) fn store(
        mut self,
        workspace: &Workspace,
        key: &ReportKey,
        judgement: &Judgement,
    ) -> Result<Report> {
        let report = &mut self.report;
        report.id = Some(key.id());
        report.verdict = judgement.verdict();
        report.reason = judgement.reason().into();
        report.next = judgement.next().into();
        add_waivers(report);
        report.stamped = false;
        if let (Some(parts), Some(tree), Some(base)) = (&self.stamp, report.tree, report.base)
            && matches!(judgement.verdict(), Verdict::Pass | Verdict::Exempt | Verdict::Fail)
        {
            workspace.store.stamp(&Stamp {
                verdict: judgement.verdict(),
                tree,
                base,
                change: parts.change.clone(),
                policy: parts.policy.clone(),
                models: self.circumstances.models.clone(),
                reviewed: report.coverage.reviewed.clone(),
                unreviewed: report.coverage.unreviewed.iter().map(|file| file.path.clone()).collect(),
                waivers: report.waivers.clone(),
                time: store::now(),
                strictness: parts.strictness.clone(),
                findings: parts.findings.clone(),
                findings_seen: parts.findings_seen,
                checkout: parts.checkout.clone(),
            })?;
            report.stamped = true;
        }
        // Custom commands are kept only for `dispute`, and so only while there is something to dispute.
        if !report.findings.iter().any(|finding| finding.disposition.is_open()) {
            self.request.reviewers.retain(|spec| !spec.is_custom());
        }
        workspace.store.write(&format!("reports/{key}"), &self)?;
        workspace.store.write(&last_name(workspace), &Last { key: key.clone() })?;
        Ok(self.report)
    }
}

/// Lists the waivers of findings and of unreadable files beside those of refusals.
fn add_waivers(report: &mut Report) {
    let of_findings =
        report.findings.iter().map(|finding| (Some(finding.id.as_str()), &finding.file, &finding.waiver));
    let of_files =
        report.coverage.unreviewed.iter().map(|file| (file.id.as_deref(), &file.path, &file.waiver));
    for (id, path, decision) in of_findings.chain(of_files) {
        if let (Some(id), Some(decision)) = (id, decision) {
            report.waivers.retain(|earlier| earlier.id != id);
            report.waivers.push(Waiver { id: id.into(), path: path.clone(), decision: decision.clone() });
        }
    }
}

/// A report is only ever shown or used to save a call, so a damaged one counts as none.
pub fn stored_report(store: &Store, key: &ReportKey) -> Option<Report> {
    Some(StoredReport::load(store, key).ok()??.report)
}

/// The report of the last review in this worktree or folder.
pub fn last_report(workspace: &Workspace) -> Result<Report> {
    let stored = match last_key(workspace)? {
        Some(key) => StoredReport::load(&workspace.store, &key)?,
        None => None,
    };
    let Some(StoredReport { mut report, .. }) = stored else {
        return Err(Error::new("nothing has been reviewed here yet").hint("Run `gainsay review`."));
    };
    note_acceptance(&workspace.store, &mut report);
    Ok(report)
}

pub(super) fn last_key(workspace: &Workspace) -> Result<Option<ReportKey>> {
    Ok(workspace.store.read::<Last>(&last_name(workspace))?.map(|last| last.key))
}

pub(super) fn note_acceptance(store: &Store, report: &mut Report) {
    report.accepted =
        report.tree.and_then(|tree| store.acceptance(tree)).map(|acceptance| acceptance.decision);
}

fn last_name(workspace: &Workspace) -> String {
    format!("reports/last/{:.32}", text::digest([crate::platform::path_bytes(&workspace.root)]))
}
