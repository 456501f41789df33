//! Findings as they are remembered from one review to the next, and as the gate sees them.
//!
//! Whether a finding is open is never stored. A [`FindingRecord`] holds what has happened to it (`life`) and
//! digests of the code that it accused (`sighting`). To learn where it stands in some tree, `locate`
//! looks for that code there and gives an [`Observation`], and [`Life::status`] gives the answer. A
//! reset, a revert or a change of branch therefore needs no bookkeeping, and review and the gate
//! cannot disagree.

mod changed_code;
mod evidence;
mod format_1;
mod id;
mod life;
mod locate;
mod location;
mod open;
mod quoted;
mod record;
mod registry;
mod shared;
mod sighting;

pub use changed_code::ChangedCode;
pub use evidence::weigh;
pub use id::FindingId;
pub use life::{
    Disposition, Event, Evidence, FindingStatus, Life, Observation, Occasion, Presence, Question, Ruling,
    RulingKind, Vote,
};
pub use locate::{Lineage, locate, locate_unchanged};
pub use location::{Location, Relation};
pub use open::open_in;
pub use record::{Claim, FindingRecord, LastSeen, RulingRecord, Statement};
pub use registry::{Registry, StoredFinding, every_record, find, is_remembered};
pub use shared::{SharedFinding, SharedState};
pub use sighting::{Citation, Cited, Sighting};
