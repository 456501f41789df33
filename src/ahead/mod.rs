//! `install --ahead`: a commit starts its review, so that the push need not wait for one.
//!
//! There is no daemon. git's hook calls `start`, which leaves a `worker` behind and returns. The
//! worker waits for the commits to stop coming, runs the ordinary review, and ends itself as soon as
//! its branch has moved on. It leaves a `last_run` record, from which `news` tells the agent what was
//! found when its `agent_hook` next asks.

mod agent_hook;
mod branch;
mod last_run;
mod news;
mod start;
mod worker;

pub use agent_hook::answer_hook;
pub use start::start;
pub use worker::work;
