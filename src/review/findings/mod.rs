//! Turns what reviewers say into findings, and gets each serious one its ruling.
//!
//! `anchor` ties a quote to real text and `merge` groups reports of one fault. `tracker` matches them
//! with what is remembered and feeds events to each finding's life (`crate::findings`), which owns every
//! rule. `challenge` asks the questions that this leaves, and `shown` makes the report's findings.

pub mod anchor;
mod challenge;
mod matching;
pub mod merge;
mod shared;
mod shown;
mod tracked;
mod tracker;
mod work;

pub(super) use challenge::challenge;
pub use tracker::Tracker;
