//! Everyone who may be called in one review.
//!
//! This is settled before the guard runs, because the guard must know whether any of them, a substitute
//! or a judge included, could read the disk.

use crate::error::{Error, Result};
use crate::policy::{Posture, Settings};
use crate::review::Request;
use crate::reviewer::{Lineup, Reviewer};

pub struct Seating {
    pub(super) lineup: Lineup,
    /// Named for a dispute. They rule, and review nothing.
    pub(super) judges: Vec<Reviewer>,
    can_read_the_disk: bool,
}

impl Seating {
    pub fn new(request: &Request, settings: &Settings) -> Result<Self> {
        let lineup = Lineup::choose(&request.reviewers, settings)?;
        let specs = request.dispute.iter().flat_map(|dispute| &dispute.judges);
        let judges: Vec<_> = specs.map(|spec| Reviewer::new(spec, settings)).collect::<Result<_>>()?;
        let may_start = |reviewer: &&Reviewer| settings.egress != Posture::LocalOnly || reviewer.is_local();
        let can_read_the_disk =
            lineup.everyone().chain(&judges).filter(may_start).any(|reviewer| !reviewer.is_confined());
        Ok(Self { lineup, judges, can_read_the_disk })
    }

    pub fn regular(&self) -> &[Reviewer] {
        &self.lineup.regular
    }

    /// Whether any of them could read more than we give it.
    pub fn can_read_the_disk(&self) -> bool {
        self.can_read_the_disk
    }

    /// Why a default panel could not make a quorum, whatever it answered.
    pub fn shortfall(&self) -> Option<Error> {
        self.lineup.shortfall()
    }
}
