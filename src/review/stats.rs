//! Each reviewer's record in this repository: what became of its findings, and what it cost.
//!
//! Nothing is counted as it happens. The tally is made from the stored calls and findings, so it covers
//! as long as the store keeps those.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::outcome::{CallRecord, Disposition};
use crate::error::Result;
use crate::findings;
use crate::reviewer::Status;
use crate::store::Store;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub name: String,
    pub calls: usize,
    pub failed_calls: usize,
    pub raised: usize,
    /// Verified, and not overturned since. A fix counts.
    pub upheld: usize,
    /// Refuted, rejected or waived.
    pub dismissed: usize,
    pub seconds: f64,
    pub tokens: u64,
    /// In US dollars, for the calls whose price is known. Null if none's is.
    pub cost: Option<f64>,
    /// How many calls `cost` covers.
    pub priced_calls: usize,
}

/// Clients report 0 for a model whose price they do not know, and for a subscription.
pub fn known_cost(cost: f64) -> Option<f64> {
    if cost > 0.0 { Some(cost) } else { None }
}

/// A cost for people to read, if it is known. It never looks like nothing.
pub fn dollars(cost: f64) -> Option<String> {
    let cost = known_cost(cost)?;
    Some(if cost < 0.01 { "<$0.01".into() } else { format!("${cost:.2}") })
}

pub fn tally(store: &Store) -> Result<Vec<Tally>> {
    let mut tallies = BTreeMap::<String, Tally>::new();
    for call in store.read_all::<CallLog>("calls")?.into_iter().flat_map(|log| log.calls) {
        let tally = tallies.entry(call.reviewer).or_default();
        tally.calls += 1;
        tally.failed_calls += usize::from(call.status != Status::Ok);
        tally.seconds += call.seconds;
        tally.tokens = tally.tokens.saturating_add(call.tokens.unwrap_or(0));
        if let Some(cost) = call.cost.and_then(known_cost) {
            tally.cost = Some(tally.cost.unwrap_or(0.0) + cost);
            tally.priced_calls += 1;
        }
    }
    for record in findings::every_record(store)? {
        for name in record.claim.raised_by() {
            let tally = tallies.entry(name).or_default();
            tally.raised += 1;
            match record.last_seen.disposition {
                Disposition::Verified | Disposition::Fixed => tally.upheld += 1,
                Disposition::Disputed | Disposition::Rejected | Disposition::Waived => tally.dismissed += 1,
                Disposition::HumanDecision | Disposition::Intended | Disposition::Advisory => {}
            }
        }
    }
    Ok(tallies.into_iter().map(|(name, tally)| Tally { name, ..tally }).collect())
}

#[derive(Serialize, Deserialize)]
pub struct CallLog {
    pub calls: Vec<CallRecord>,
}
