//! The files of an export, each with the text that it must have.
//!
//! `plan` works this out once for a review, and the library keeps it, so that every call of that review
//! fills its slot from the same list.

use crate::git::TreeFile;

pub struct ExportPlan {
    /// Sorted by path.
    pub(super) files: Vec<Planned>,
    pub(super) bytes: usize,
    pub(super) masked: usize,
}

pub(super) struct Planned {
    pub file: TreeFile,
    /// Changes when the path or the exported text does.
    pub key: String,
    /// `None` if the file needs no mask.
    pub masked_text: Option<String>,
}
