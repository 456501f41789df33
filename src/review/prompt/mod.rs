//! What reviewers are sent.
//!
//! `instructions` is what they are asked to look for, and `material` is the change, one item for each
//! file (`diff`, `lockfile`, `condense`). `uses` adds the lines elsewhere that use what changed. `packet` cuts all
//! that into prompts that fit each reviewer, laid out by `draft`. The wording is in `texts/` and `lenses/`.

mod condense;
pub mod diff;
mod draft;
mod guides;
mod instructions;
mod invariants;
mod lockfile;
mod material;
mod packet;
mod symbols;
mod uses;

pub use diff::Detail;
pub use draft::{Draft, shortened};
pub use instructions::Instructions;
pub use material::{Item, ItemKind, Material};
pub use packet::{Assignment, Extras, Listed, OpenFinding, Packer, Packet, Unit};
pub use uses::Uses;

use crate::reviewer::Sight;

/// A sentence on how this reviewer can see more than its prompt, if it can.
pub fn how_to_look(sight: Sight) -> Option<&'static str> {
    match sight {
        Sight::Tools => {
            Some("You can `read`, `search` and `list` the whole repository, after the change or before it.")
        }
        Sight::Folder => {
            Some("If you have tools, your working folder is a copy of the repository after the change.")
        }
        Sight::PromptOnly => None,
    }
}
