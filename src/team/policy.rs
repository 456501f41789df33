//! Whether a pass is worth what trunk's policy asks for.
//!
//! The files are put to the same functions as in a review, with the team's settings in place of the
//! author's. Only what bears on this change is compared, so an edit to the team file blocks no branch
//! that it does not concern.

use super::rejection::Shortfall;
use crate::change::FileChange;
use crate::error::Result;
use crate::policy::{Class, Policy};
use crate::store::{Stamp, Verdict};

/// `files` gives the change that the pass is for. Most passes are judged without reading it.
pub(super) fn shortfall(
    stamp: &Stamp,
    team: &Policy,
    files: impl FnOnce() -> Result<Vec<FileChange>>,
) -> Result<Option<Shortfall>> {
    let strictness = &stamp.strictness;
    let had_reviewers = stamp.verdict != Verdict::Exempt;
    if had_reviewers {
        if strictness.quorum < team.settings.quorum {
            return Ok(Some(Shortfall::Quorum(team.settings.quorum)));
        }
        if strictness.serious > team.settings.serious {
            return Ok(Some(Shortfall::Serious(team.settings.serious)));
        }
        if strictness.replaced_invariants {
            return Ok(Some(Shortfall::Invariants));
        }
    }
    let skipped = if had_reviewers { &strictness.skipped } else { &stamp.unreviewed };
    if skipped.is_empty() && team.settings.high_risk.patterns().is_empty() {
        return Ok(None);
    }
    for file in files()? {
        if skipped.contains(&file.path) && !may_be_skipped(&file, team, stamp.verdict)? {
            return Ok(Some(Shortfall::Skipped(file.path)));
        }
        let was_reviewed_as_usual =
            stamp.reviewed.contains(&file.path) && !strictness.high_risk.contains(&file.path);
        if was_reviewed_as_usual && team.is_high_risk(&file) {
            return Ok(Some(Shortfall::HighRisk(file.path)));
        }
    }
    Ok(None)
}

fn may_be_skipped(file: &FileChange, team: &Policy, verdict: Verdict) -> Result<bool> {
    let had_reviewers = verdict != Verdict::Exempt;
    Ok(match team.class(file)? {
        Class::Exempt => true,
        Class::Described(_) => had_reviewers,
        // In a review the guard has emptied a withheld file before it is classed.
        Class::Read | Class::Opaque(_) => {
            had_reviewers && file.paths().any(|path| team.settings.withheld.matches_path(path))
        }
    })
}
