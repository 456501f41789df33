//! Who reviewed or overrode what, when and why: this clone's records and the team's notes, in one list.
//!
//! A review is listed once for each tree and base, with its latest result. An entry from a note is shown
//! under the name that trunk gives its signer, or with the reason why it does not count.

use std::collections::HashSet;

use serde::Serialize;

use super::Workspace;
use super::stored::stored_report;
use crate::error::Result;
use crate::git::{ObjectId, hex};
use crate::mask::verbatim;
use crate::policy::Trunk;
use crate::store::{Acceptance, Approval, Pause, ReportKey, Stamp, Verdict, Waiver};
use crate::team::{Posting, Team, TeamRecord};
use crate::text::count;

#[derive(Serialize)]
pub struct LogEntry {
    #[serde(flatten)]
    pub event: LogEvent,
    #[serde(flatten)]
    pub decision: Approval,
    /// For an entry from the team's notes: the listed signer.
    pub signer: Option<String>,
    /// For such an entry: why it does not count.
    #[serde(rename = "objection")]
    pub rejection: Option<String>,
}

#[derive(Serialize, PartialEq, Eq, Hash, Clone)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum LogEvent {
    Review {
        #[serde(serialize_with = "verbatim")]
        id: String,
        verdict: Verdict,
        subject: String,
        #[serde(with = "hex::optional")]
        tree: Option<ObjectId>,
    },
    Waiver {
        #[serde(serialize_with = "verbatim")]
        id: String,
        path: String,
    },
    Acceptance {
        #[serde(with = "hex")]
        tree: ObjectId,
    },
    Pause {
        until: String,
    },
}

/// The newest first.
pub fn latest(workspace: &Workspace, most: usize) -> Result<Vec<LogEntry>> {
    let mut entries = own_entries(workspace, most)?;
    if let Ok(repo) = workspace.repo() {
        let trunk = Trunk::despite_settings(repo)?;
        entries.extend(team_entries(workspace, &Team::new(repo, &trunk), &entries, most)?);
    }
    entries.sort_by(|a, b| b.decision.time.cmp(&a.decision.time));
    entries.truncate(most);
    Ok(entries)
}

fn own_entries(workspace: &Workspace, most: usize) -> Result<Vec<LogEntry>> {
    let store = &workspace.store;
    let user = workspace.user();
    let mut entries = Vec::new();
    for key in store.report_keys()?.iter().take(most) {
        let Some(report) = stored_report(store, key) else { continue };
        let event = LogEvent::Review {
            id: key.id(),
            verdict: report.verdict,
            subject: report.subject,
            tree: report.tree,
        };
        entries.push(LogEntry::new(
            event,
            Approval { by: user.clone(), time: report.time, reason: report.reason },
        ));
    }
    entries.extend(store.waivers()?.into_iter().map(LogEntry::of_waiver));
    entries.extend(store.acceptances()?.into_iter().map(LogEntry::of_acceptance));
    entries.extend(store.pauses()?.into_iter().map(LogEntry::of_pause));
    Ok(entries)
}

/// Only the signatures of the entries that may be shown are checked.
fn team_entries(workspace: &Workspace, team: &Team, own: &[LogEntry], most: usize) -> Result<Vec<LogEntry>> {
    let postings = team.all_postings()?;
    let mut posted = Vec::new();
    for posting in &postings {
        posted.extend(entries_of(posting).into_iter().map(|entry| (entry, posting)));
    }
    posted.sort_by(|(a, _), (b, _)| b.decision.time.cmp(&a.decision.time));
    let mut seen: HashSet<_> = own.iter().map(LogEntry::identity).collect();
    let mut entries = Vec::new();
    for (mut entry, posting) in posted {
        if entries.len() == most {
            break;
        }
        let is_own_review = match (&entry.event, posting.stamp()) {
            (LogEvent::Review { .. }, Some(stamp)) => has_own_report(workspace, stamp)?,
            _ => false,
        };
        if is_own_review || !seen.insert(entry.identity()) {
            continue;
        }
        match team.signer_of(posting)? {
            Ok(signer) => entry.signer = Some(signer.name),
            Err(rejection) => entry.rejection = Some(rejection.to_string()),
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn has_own_report(workspace: &Workspace, stamp: &Stamp) -> Result<bool> {
    let store = &workspace.store;
    Ok(store.stamps(stamp.tree)?.iter().any(|own| own.time == stamp.time)
        && stored_report(store, &ReportKey::of_range(stamp.tree, stamp.base)).is_some())
}

fn entries_of(posting: &Posting) -> Vec<LogEntry> {
    match posting.record() {
        TeamRecord::Verdict(stamp) => {
            let event = LogEvent::Review {
                id: id_of_posted(stamp),
                verdict: stamp.verdict,
                subject: subject_of(stamp),
                tree: Some(stamp.tree),
            };
            let by = posting.stated_signer().into();
            let review =
                LogEntry::new(event, Approval { by, time: stamp.time.clone(), reason: reason_of(stamp) });
            stamp.waivers.iter().cloned().map(LogEntry::of_waiver).chain([review]).collect()
        }
        TeamRecord::Acceptance(acceptance) => vec![LogEntry::of_acceptance(acceptance.clone())],
        TeamRecord::Waiver(waiver) => vec![LogEntry::of_waiver(waiver.clone().into())],
        TeamRecord::Pause(pause) => vec![LogEntry::of_pause(pause.clone())],
        TeamRecord::Replay(_) => Vec::new(),
    }
}

/// The notes can hold many verdicts on one tree and base, so the time is part of it.
pub(super) fn id_of_posted(stamp: &Stamp) -> String {
    ReportKey::of_range(stamp.tree, stamp.base).beside(&stamp.time).id()
}

pub(super) fn subject_of(stamp: &Stamp) -> String {
    let paths: Vec<_> = stamp.reviewed.iter().chain(&stamp.unreviewed).collect();
    match paths[..] {
        [] => format!("tree {}", stamp.tree.to_hex_with_len(10)),
        [path] => path.clone(),
        [first, ..] => format!("{first} and {}", count(paths.len() - 1, "other file")),
    }
}

pub(super) fn reason_of(stamp: &Stamp) -> String {
    let open = stamp.findings.iter().filter(|finding| finding.is_open()).count();
    let outcome = match stamp.verdict {
        Verdict::Exempt => return "only exempt files changed".into(),
        Verdict::Pass => "nothing blocks".into(),
        _ if open == 0 => "it failed, and its note lists no finding".into(),
        _ => format!("it left {} open", count(open, "finding")),
    };
    format!(
        "{} reviewed {}, and {outcome}",
        count(stamp.models.len(), "model"),
        count(stamp.reviewed.len(), "file")
    )
}

impl LogEntry {
    fn new(event: LogEvent, decision: Approval) -> Self {
        Self { event, decision, signer: None, rejection: None }
    }

    fn of_waiver(Waiver { id, path, decision }: Waiver) -> Self {
        Self::new(LogEvent::Waiver { id, path }, decision)
    }

    fn of_acceptance(Acceptance { tree, decision, .. }: Acceptance) -> Self {
        Self::new(LogEvent::Acceptance { tree }, decision)
    }

    fn of_pause(Pause { until, decision }: Pause) -> Self {
        Self::new(LogEvent::Pause { until }, decision)
    }

    /// One record can be in the store, and in the notes of several commits.
    fn identity(&self) -> (LogEvent, String) {
        (self.event.clone(), self.decision.time.clone())
    }
}
