//! `gainsay report ID`: an earlier review or one finding, from this clone's store or the team's notes.
//!
//! A note holds no claim and no source, so a teammate's review comes back as a report with only its
//! verdict, its files, and where its open findings are.

use super::outcome::{Finding, Kind, Report};
use super::stored::{StoredReport, note_acceptance, stored_report};
use super::{Workspace, log};
use crate::clearance::TeamFinding;
use crate::error::{Error, Result};
use crate::findings::{self, FindingId};
use crate::policy::Trunk;
use crate::store::{Stamp, Store};
use crate::team::{Posting, Team, Topic};
use crate::text::one_line;

/// `typed` is the id of a review or of a finding.
pub fn recall(workspace: &Workspace, typed: &str) -> Result<Report> {
    let typed = typed.trim().trim_matches('`').to_lowercase();
    let found = match FindingId::read(&typed) {
        Some(id) => with_finding(workspace, &id)?.map(|report| only(report, &id)),
        None => review(workspace, &typed)?,
    };
    let mut report = found.ok_or_else(|| {
        Error::new(format!("no stored review or finding has the id `{}`", one_line(&typed)))
            .hint("Run `gainsay log` to see the ids. For a teammate's, run `gainsay sync` first.")
    })?;
    report.recalled = true;
    note_acceptance(&workspace.store, &mut report);
    Ok(report)
}

fn review(workspace: &Workspace, id: &str) -> Result<Option<Report>> {
    let store = &workspace.store;
    if let Some(key) = store.report_keys()?.iter().find(|key| key.id() == id) {
        return Ok(StoredReport::load(store, key)?.map(|stored| stored.report));
    }
    from_notes(workspace, |team| team.all_postings(), |stamp| log::id_of_posted(stamp) == id)
}

/// The newest report that has it.
fn with_finding(workspace: &Workspace, id: &FindingId) -> Result<Option<Report>> {
    if let Some(report) = own_report_with(&workspace.store, id)? {
        return Ok(Some(report));
    }
    let has_it = |stamp: &Stamp| stamp.findings.iter().any(|finding| finding.id == *id && finding.is_open());
    from_notes(workspace, |team| team.postings(&Topic::Finding(id.clone())), has_it)
}

fn own_report_with(store: &Store, id: &FindingId) -> Result<Option<Report>> {
    // Without a record, no report has more of it than the notes do.
    if findings::find(store, id.as_str()).is_err() {
        return Ok(None);
    }
    let has_it =
        |report: &Report| report.findings.iter().chain(&report.fixed).any(|finding| finding.id == *id);
    Ok(store.report_keys()?.iter().filter_map(|key| stored_report(store, key)).find(has_it))
}

fn only(mut report: Report, id: &FindingId) -> Report {
    report.findings.retain(|finding| finding.id == *id);
    report.fixed.retain(|finding| finding.id == *id);
    let whole = report.id.as_deref().unwrap_or_default();
    report.notes.push(format!("This shows {id} alone. For that whole review, run `gainsay report {whole}`."));
    report
}

/// The newest wanted verdict that counts.
fn from_notes(
    workspace: &Workspace,
    postings: impl FnOnce(&Team) -> Result<Vec<Posting>>,
    is_match: impl Fn(&Stamp) -> bool,
) -> Result<Option<Report>> {
    let Ok(repo) = workspace.repo() else { return Ok(None) };
    let trunk = Trunk::despite_settings(repo)?;
    let team = Team::new(repo, &trunk);
    let postings = postings(&team)?;
    let mut matching: Vec<_> =
        postings.iter().filter_map(|posting| Some((posting.stamp()?, posting))).collect();
    matching.retain(|(stamp, _)| is_match(stamp));
    matching.sort_by(|(a, _), (b, _)| b.time.cmp(&a.time));
    let mut first_rejection = None;
    for (stamp, posting) in matching {
        let signer = match team.signer_of(posting)? {
            Ok(signer) => signer,
            Err(rejection) => {
                first_rejection.get_or_insert(rejection);
                continue;
            }
        };
        let mut report = of_stamp(stamp);
        report.notes.push(format!(
            "This is from a note that {} signed. Only their clone has the full report.",
            signer.name
        ));
        let open = stamp.findings.iter().filter_map(|finding| TeamFinding::of(finding, &signer));
        report.findings.extend(open.map(Finding::of_teammate));
        return Ok(Some(report));
    }
    match first_rejection {
        Some(rejection) => Err(Error::new("that id is only in the team's notes").hint(rejection)),
        None => Ok(None),
    }
}

fn of_stamp(stamp: &Stamp) -> Report {
    let mut report = Report {
        id: Some(log::id_of_posted(stamp)),
        verdict: stamp.verdict,
        reason: log::reason_of(stamp),
        tree: Some(stamp.tree),
        base: Some(stamp.base),
        time: stamp.time.clone(),
        waivers: stamp.waivers.clone(),
        stamped: true,
        ..Report::new(Kind::Change, log::subject_of(stamp))
    };
    report.coverage.reviewed = stamp.reviewed.clone();
    if !stamp.unreviewed.is_empty() {
        report.notes.push(format!("Reviewers did not read {}.", stamp.unreviewed.join(", ")));
    }
    report
}
