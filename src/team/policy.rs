//! Whether a pass is worth what trunk's settings ask for. Only what bears on this change is compared,
//! so that an edit to the team file blocks no branch that it does not concern.

use super::objection::Shortfall;
use crate::policy::Settings;
use crate::store::Stamp;

pub(super) fn shortfall(stamp: &Stamp, team: &Settings) -> Option<Shortfall> {
    let terms = &stamp.terms;
    let is_risky = |path: &str| team.high_risk.matches_path(path);
    let is_exempt = |path: &str| team.exempt.matches_path(path) && !is_risky(path);
    if stamp.verdict == "exempt" {
        return stamp.unreviewed.iter().find(|path| !is_exempt(path)).cloned().map(Shortfall::Skipped);
    }
    let may_skip = |path: &str| {
        is_exempt(path)
            || team.withheld.matches_path(path)
            || (team.generated.matches_path(path) && !is_risky(path))
    };
    if terms.quorum < team.quorum {
        Some(Shortfall::Quorum(team.quorum))
    } else if terms.serious > team.serious {
        Some(Shortfall::Serious(team.serious))
    } else if terms.replaced_invariants {
        Some(Shortfall::Invariants)
    } else if let Some(path) = terms.skipped.iter().find(|path| !may_skip(path)) {
        Some(Shortfall::Skipped(path.clone()))
    } else {
        let mut risky = stamp.reviewed.iter().filter(|path| is_risky(path));
        risky.find(|path| !terms.high_risk.contains(*path)).cloned().map(Shortfall::HighRisk)
    }
}
