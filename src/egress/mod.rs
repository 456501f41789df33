//! The guard: nothing reaches a model, a terminal or a stored file except through here.
//!
//! Layer 0 (`names`) goes by file names. Layer 1 (`detect`) reads what is about to leave. Layer 2
//! (`masked`) covers what comes back and all that is printed. `docs/egress.md` is the manual.

mod copies;
mod detect;
mod export;
mod guard;
mod history;
mod known;
mod masked;
mod names;
mod refusal;
mod screen;

pub use export::Export;
pub use guard::Guard;
pub use masked::{MASK, Masked, Outbound, mask_data};
pub use refusal::{Refusal, recorded_refusal};
pub use screen::Screening;
