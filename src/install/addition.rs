//! The unit in which install works: one edit to one file, and whom it is for.

use super::edit::Edit;
use super::layout::Place;

/// One thing that should be in one file.
pub struct Addition {
    pub place: Place,
    /// Meant to be committed.
    pub shared: bool,
    /// The user named it, so the install stops if it cannot be made.
    pub required: bool,
    pub edit: Edit,
}

impl Addition {
    pub fn personal(place: Place, edit: Edit) -> Self {
        Self { place, shared: false, required: false, edit }
    }
}
