//! Notices when a file has left a change since its last review.
//!
//! Answers are stored by file. If a needed edit is reverted, every other file still has its clean
//! answer, and the change would pass with no call. So reviewers are told what was dropped, and asked
//! whether the rest still works.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::context::Review;
use crate::change::FileChange;
use crate::error::Result;
use crate::text;

/// Stands for the paths where their record cannot be read.
const FORGOTTEN: &str = "(files whose names were lost)";

/// The files of a piece of work when a quorum last answered for it.
#[derive(Serialize, Deserialize)]
struct AnsweredPaths {
    paths: Vec<String>,
}

pub(super) fn remember<'a>(review: &Review, paths: impl Iterator<Item = &'a str>) -> Result<()> {
    let Some(name) = record_name(review) else { return Ok(()) };
    review.workspace.store.write(&name, &AnsweredPaths { paths: paths.map(String::from).collect() })
}

/// The files that this work had when a quorum last answered for it, and has no longer.
pub(super) fn paths(review: &Review) -> Vec<String> {
    let Some(name) = record_name(review) else { return Vec::new() };
    let mut paths = match review.workspace.store.read(&name) {
        Ok(Some(AnsweredPaths { paths })) => paths,
        Ok(None) => return Vec::new(),
        // Any file may have been dropped, so the stored answers must not pass alone.
        Err(_) => return vec![FORGOTTEN.into()],
    };
    let now: BTreeSet<_> = review.subject.files.iter().flat_map(FileChange::paths).collect();
    paths.retain(|path| !now.contains(path.as_str()));
    paths
}

fn record_name(review: &Review) -> Option<String> {
    let range = review.subject.range.as_ref()?;
    Some(format!("answers/extents/{}", text::digest([&range.base.to_string(), range.branch.as_ref()?])))
}
