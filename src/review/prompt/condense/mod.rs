//! Puts mechanical changes into few words, and hides nothing.
//!
//! Each rule takes the edits of a file that are still shown as rows, removes those that it can state
//! exactly, and leaves a remark that states them. What no rule takes stays a row, so a real edit among
//! mechanical ones is shown as always. A rule acts only where it saves much, so a small change is
//! shown as it is.

mod condensed;
mod moves;
mod notebook;
mod repeats;
mod white_space;

use std::borrow::Cow;

pub use condensed::Condensed;
pub use notebook::{is_notebook, without_pictures};

use crate::change::FileChange;
use crate::parallel;

/// One for each of `files`. Those for which `may_condense` is false are left alone, and nothing is matched with them.
pub fn condense<'a>(files: &[&'a FileChange], may_condense: &[bool]) -> Vec<Condensed<'a>> {
    let plain = |file: &&'a FileChange| Condensed {
        file: Cow::Borrowed(*file),
        remarks: Vec::new(),
        repeats: Vec::new(),
    };
    let mut all: Vec<_> = files.iter().map(plain).collect();
    let mut allowed: Vec<_> = all
        .iter_mut()
        .zip(may_condense)
        .filter(|(_, may_condense)| **may_condense)
        .map(|(one, _)| one)
        .collect();
    let threads = allowed.len() / 4;
    parallel::map(allowed.iter_mut(), threads, |one| {
        notebook::drop_outputs(one);
        white_space::drop_meaningless(one);
    });
    repeats::name_repeats(&mut allowed);
    moves::name_moves(&mut allowed);
    all
}
