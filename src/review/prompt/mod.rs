//! What reviewers are sent.
//!
//! `instructions` is what they are asked to look for, and `items` is the change, one item for each
//! file (`diff`, `lockfile`, `condense`). `uses` adds the lines elsewhere that use what changed. `packet` cuts all
//! that into prompts that fit each reviewer, laid out by `draft`. The wording is in `texts/` and `lenses/`.

mod assignment;
mod condense;
pub mod diff;
mod draft;
mod guides;
mod instructions;
mod invariants;
mod items;
mod lockfile;
mod packet;
mod symbols;
mod uses;

pub use assignment::{Assignment, Unit};
pub use diff::Surroundings;
pub use draft::{Draft, how_to_look, shortened};
pub use instructions::Instructions;
pub use items::{Item, ItemKind, PreparedChange};
pub use packet::{Extras, Listed, OpenFinding, Packer, Packet};
pub use uses::Uses;
