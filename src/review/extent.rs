//! The files of a piece of work when a quorum last answered for it, to tell which were dropped since.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Subject;
use crate::error::Result;
use crate::store::Store;
use crate::text;

#[derive(Default, Serialize, Deserialize)]
struct Extent {
    paths: Vec<String>,
}

pub fn dropped_paths(store: &Store, subject: &Subject) -> Vec<String> {
    let earlier: Extent = name(subject).and_then(|name| store.read(&name).ok()?).unwrap_or_default();
    let now: BTreeSet<_> =
        subject.files.iter().flat_map(|file| file.renamed_from.iter().chain([&file.path])).collect();
    earlier
        .paths
        .into_iter()
        .filter(|path| !now.contains(path) && !subject.settings.exempt.matches_path(path))
        .collect()
}

pub fn remember(store: &Store, subject: &Subject) -> Result<()> {
    let paths = subject.files.iter().map(|file| file.path.clone()).collect();
    name(subject).map_or(Ok(()), |name| store.write(&name, &crate::mask::mask_data(&Extent { paths })))
}

fn name(subject: &Subject) -> Option<String> {
    let range = subject.range.as_ref()?;
    Some(format!("answers/extents/{}", text::digest([&range.base.to_string(), range.branch.as_ref()?])))
}
