//! From a hook's input to what would land where, and on to the rule.
//!
//! The agent hook follows a shell line without running it. `shell` walks the line and keeps each
//! `world` that it could lead to; `git` and `forge` say what their commands would do there, and
//! put each landing to the `gate`. The line is walked first with no repository, which settles
//! nearly every line, and again with one only if it may land.

mod advice;
pub mod agent;
mod denial;
mod forge;
mod gate;
mod git;
mod options;
mod payload;
pub mod pre_push;
pub mod pre_receive;
mod secrets;
mod shell;
mod unknown;
mod world;

pub use denial::Denial;
pub use gate::Gate;
