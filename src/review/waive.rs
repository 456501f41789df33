//! A person's override of a finding, of a refusal, or of a file that no model can read.
//!
//! The first letter of an id says which it is. The waiver is stored, and then the report that showed
//! the id is decided again, so the gate opens with no further review. A teammate's waiver takes the
//! same way.

use super::outcome::{Disposition, Report};
use super::stored::{self, StoredReport};
use super::unreadable::Unreadable;
use super::{Workspace, teammates};
use crate::clearance::Clearance;
use crate::error::Result;
use crate::findings::{
    self, Event, FindingId, FindingRecord, Observation, Presence, Registry, StoredFinding,
};
use crate::guard;
use crate::policy::Trunk;
use crate::source::Mark;
use crate::store::{Approval, ReportKey, SharedWaiver, Store, Waiver};

const LOCK: &str = "locks/waive";

/// Records a waiver. Returns the report in which its id was last shown, decided again.
pub fn waive(workspace: &Workspace, typed: &str, decision: Approval) -> Result<Option<Report>> {
    let store = &workspace.store;
    if let Some(refusal) = guard::recorded_refusal(store, typed)? {
        store.waive(&Waiver { id: refusal.id, path: refusal.path, decision })?;
        return Ok(None);
    }
    let _one_at_a_time = store.lock(LOCK)?;
    let id = typed.trim().to_lowercase();
    if id.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && let Some(Unreadable { path, report }) = store.read(&format!("opaque/{id}"))?
    {
        store.waive(&Waiver { id, path, decision })?;
        return StoredReport::load(store, &report)?
            .map(|stored| stored.decide_again(workspace, &report))
            .transpose();
    }
    let published = teammates::published_forms(workspace, typed)?;
    let accused: Vec<_> = published.iter().map(|(_, accused)| *accused).collect();
    if let Some((theirs, _)) = published.into_iter().next()
        && matches!(findings::is_remembered(store, &theirs.id), Ok(false))
    {
        let waiver = SharedWaiver { id: theirs.id, path: theirs.file, accused, decision };
        store.waive_for_the_team(&waiver)?;
        let Some(key) = stored::last_key(workspace)? else { return Ok(None) };
        return decide_without(workspace, &key, &waiver.id, &waiver.decision);
    }
    match findings::find(store, typed)? {
        StoredFinding::Whole(record) => waive_finding(workspace, *record, accused, decision),
        StoredFinding::Damaged(id) => {
            store.waive(&Waiver { id: id.to_string(), path: String::new(), decision })?;
            Registry::new(store).set_aside(&id)?;
            Ok(None)
        }
    }
}

/// Applies teammates' waivers to the findings that this clone raised. Returns those that were new.
pub fn adopt_waivers(workspace: &Workspace) -> Result<Vec<Waiver>> {
    let store = &workspace.store;
    let mut adopted = Vec::new();
    let Ok(repo) = workspace.repo() else { return Ok(adopted) };
    if repo.notes()?.tip.is_none() {
        return Ok(adopted);
    }
    let trunk = Trunk::despite_settings(repo)?;
    let clearance = Clearance::new(repo, &trunk, store);
    let _one_at_a_time = store.lock(LOCK)?;
    for mut record in Registry::new(store).peek()? {
        // A waiver that has lapsed here, because the finding grew more severe, must stay lapsed.
        if record.last_seen.disposition.is_open()
            && let Some(waiver) = clearance.teammates_waiver(&record.id, record.last_seen.accused)?
            && store.waiver(record.id.as_str())?.is_none_or(|known| known.decision != waiver.decision)
        {
            close(store, &mut record, &waiver.decision)?;
            let waiver = Waiver::from(waiver);
            store.waive(&waiver)?;
            decide_without(workspace, &record.last_seen.report, &record.id, &waiver.decision)?;
            adopted.push(waiver);
        }
    }
    Ok(adopted)
}

/// `accused` are the forms of its lines that the team has been told of.
fn waive_finding(
    workspace: &Workspace,
    mut record: FindingRecord,
    mut accused: Vec<Mark>,
    decision: Approval,
) -> Result<Option<Report>> {
    close(&workspace.store, &mut record, &decision)?;
    accused.push(record.last_seen.accused);
    let waiver = SharedWaiver { id: record.id, path: record.claim.file, accused, decision };
    workspace.store.waive_for_the_team(&waiver)?;
    decide_without(workspace, &record.last_seen.report, &waiver.id, &waiver.decision)
}

fn close(store: &Store, record: &mut FindingRecord, decision: &Approval) -> Result<()> {
    Registry::new(store).update(record, |record| {
        // The person waives the code that they were shown.
        let shown = Observation {
            accused: record.last_seen.accused,
            presence: Presence::NeverFound,
            ..Default::default()
        };
        record.life = record.life.clone().after(Event::Waived(decision.clone()), &shown);
        record.last_seen.disposition = Disposition::Waived;
    })
}

/// Nothing if that report is gone, or does not have the finding.
fn decide_without(
    workspace: &Workspace,
    key: &ReportKey,
    id: &FindingId,
    waiver: &Approval,
) -> Result<Option<Report>> {
    let Some(mut stored) = StoredReport::load(&workspace.store, key)? else { return Ok(None) };
    if !stored.waive(id, waiver) {
        return Ok(None);
    }
    stored.decide_again(workspace, key).map(Some)
}
