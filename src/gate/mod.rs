//! From a hook's input to a pass, or to a block with its cause and next step.
//!
//! There are three parts, and each knows only those before it. `simulate` follows an agent's shell line
//! without running it, and returns what it would land. `judge` puts each `Landing` to the
//! rule in `crate::clearance`. `words` says why one may not land, and how to lift the block. The entry
//! points, `agent`, `pre_push` and `pre_receive`, read their input and join the parts.

pub mod agent;
mod denial;
mod judge;
mod landing;
mod payload;
pub mod pre_push;
pub mod pre_receive;
mod project;
mod secrets;
mod simulate;
mod words;

pub use denial::Denial;
pub use judge::{Asker, Gate};
pub use project::{Project, Reach};
