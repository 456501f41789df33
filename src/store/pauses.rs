//! A person's pauses of the gate. Each is a record of its own that is never pruned, and the latest decides.
//!
//! Nothing runs when a pause is over: the gate compares its end with the clock.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Approval, Store};
use crate::error::Result;
use crate::text::one_line;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    /// RFC 3339, in UTC. A record that ends a pause early has its own time here.
    pub until: String,
    #[serde(flatten)]
    pub decision: Approval,
}

impl fmt::Display for Pause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Approval { by, reason, .. } = &self.decision;
        f.write_str(&one_line(&format!("{by} paused the gate until {:.19}Z ({reason})", self.until)))
    }
}

impl Store {
    pub fn pause(&self, pause: &Pause) -> Result<()> {
        let _alone = self.lock("locks/pauses")?;
        let last =
            self.names("pauses")?.iter().filter_map(|name| name["pauses/".len()..].parse::<u64>().ok()).max();
        self.write(&format!("pauses/{:08}", last.map_or(1, |last| last + 1)), pause)
    }

    pub fn pauses(&self) -> Result<Vec<Pause>> {
        self.read_all("pauses")
    }

    /// A record that cannot be read pauses nothing.
    pub fn pause_in_force(&self) -> Option<Pause> {
        let pause: Pause = self.read(self.names("pauses").ok()?.last()?).ok()??;
        let until: Timestamp = pause.until.parse().ok()?;
        if Timestamp::now() < until { Some(pause) } else { None }
    }
}
