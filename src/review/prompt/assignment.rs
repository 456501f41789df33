//! What one reviewer is to read, as units.
//!
//! A reviewer's limit, its lenses and whether it can look things up all shape its prompts, so each has
//! its own units. A unit's key covers all that was asked, and its answer is stored under that key.

use std::borrow::Cow;

use super::diff::Surroundings;
use super::instructions::Lens;
use super::items::Item;
use crate::reviewer::Sight;

#[derive(Clone)]
pub struct Unit<'a> {
    pub item: &'a Item,
    /// The item's position in the prepared change.
    pub position: usize,
    pub key: String,
    pub(super) heading: String,
    pub(super) body: Cow<'a, str>,
    /// For a step from the reviewer's last answer: the stored answers that it builds on.
    pub builds_on: Vec<String>,
}

/// All that one reviewer is to read through one set of lenses.
pub struct Assignment<'a> {
    pub units: Vec<Unit<'a>>,
    /// A digest of who is asked, and what.
    pub asked: String,
    pub(super) lenses: Vec<Lens>,
    pub(super) sight: Sight,
    /// The most bytes of a prompt, and of the units in it.
    pub(super) limit: usize,
    pub(super) room: usize,
}

impl Unit<'_> {
    pub(super) fn size(&self) -> usize {
        self.heading.len() + self.body.len() + 5
    }
}

pub(super) fn detail(sight: Sight) -> Surroundings {
    if sight == Sight::PromptOnly { Surroundings::Wide } else { Surroundings::Lean }
}
