//! Whether a pass is worth what trunk's policy asks for. Only what bears on this change is compared,
//! so that an edit to the team file blocks no branch that it does not concern.

use super::objection::Shortfall;
use crate::error::Result;
use crate::policy::{Policy, Treatment};
use crate::store::{Stamp, Verdict};

pub(super) fn shortfall(stamp: &Stamp, team: &Policy) -> Result<Option<Shortfall>> {
    let strictness = &stamp.strictness;
    if stamp.verdict == Verdict::Exempt {
        for path in &stamp.unreviewed {
            if team.treatment(path)? != Treatment::Exempt {
                return Ok(Some(Shortfall::Skipped(path.clone())));
            }
        }
        return Ok(None);
    }
    if strictness.quorum < team.settings.quorum {
        return Ok(Some(Shortfall::Quorum(team.settings.quorum)));
    }
    if strictness.serious > team.settings.serious {
        return Ok(Some(Shortfall::Serious(team.settings.serious)));
    }
    if strictness.replaced_invariants {
        return Ok(Some(Shortfall::Invariants));
    }
    for path in &strictness.skipped {
        if team.treatment(path)? <= Treatment::Standard && !team.settings.withheld.matches_path(path) {
            return Ok(Some(Shortfall::Skipped(path.clone())));
        }
    }
    for path in stamp.reviewed.iter().filter(|path| !strictness.high_risk.contains(path)) {
        if team.treatment(path)? == Treatment::HighRisk {
            return Ok(Some(Shortfall::HighRisk(path.clone())));
        }
    }
    Ok(None)
}
