//! A tracked finding as the team is told of it.
//!
//! It goes into the stamp and from there into a note, which anyone who can fetch may read. So it has a
//! place, a severity and digests, and none of the claim.

use super::shown;
use super::tracked::Tracked;
use crate::error::Result;
use crate::findings::{ChangedCode, Citation, Cited, Presence, SharedFinding, SharedState, Sighting};

/// Its digests are taken afresh from the reviewed tree. The stored ones may be of code that is never pushed.
pub(super) fn finding(one: &Tracked, changed_code: &ChangedCode) -> Result<SharedFinding> {
    let code = one.observation();
    let citation = &one.location.citation;
    let is_here = code.presence == Presence::Here;
    let state = if one.status().disposition.is_open() {
        // With no lines to point at, it stands for as long as its file is unchanged.
        let cited = if is_here { citation.cited.clone() } else { Cited::WholeFile };
        let citation = Citation { path: citation.path.clone(), cited };
        SharedState::Open {
            line: shown::line(one).map(|line| line + 1),
            severity: one.record.life.severity(),
            accused: code.accused,
            code: Sighting::of(&citation, &one.record.claim.lead().claim, changed_code)?.into(),
            file: citation.path,
        }
    } else if is_here {
        SharedState::Closed
    } else {
        SharedState::Replaced
    };
    Ok(SharedFinding {
        id: one.record.id.clone(),
        block: if is_here { code.block } else { code.file },
        state,
    })
}
