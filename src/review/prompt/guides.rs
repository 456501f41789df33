//! What the project tells its coding agents, in `AGENTS.md` and its kin.
//!
//! They are read from the settled commit. Those of the folders nearest to the changed files come first,
//! so that a budget cuts the most general advice.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::invariants::tidy;
use crate::error::Result;
use crate::policy::{GUIDE_NAMES, ROOT_GUIDES};
use crate::review::context::Review;
use crate::text;

pub const MAX_BYTES: usize = 12_000;

/// Masked, each under its path.
pub(super) fn gather(review: &Review) -> Result<String> {
    if review.subject.is_prose() {
        return Ok(String::new());
    }
    let mut waiting = Vec::new();
    for folder in folders(review) {
        let names = review.policy.names_in(folder)?;
        for known in GUIDE_NAMES {
            let found = names.iter().filter(|name| name.eq_ignore_ascii_case(known));
            waiting.extend(found.map(|name| format!("{folder}/{name}")));
        }
    }
    waiting.extend(ROOT_GUIDES.map(String::from));
    waiting.reverse();

    let mut guides = String::new();
    let mut seen = HashSet::new();
    while guides.len() < MAX_BYTES
        && let Some(path) = waiting.pop()
    {
        let Some(file) = review.policy.file(&path)? else { continue };
        // One guide is often a link to another, or a copy of it.
        if !seen.insert(tidy(&text::decode(&file.bytes))) {
            continue;
        }
        let Some((masked, _)) = review.guard.source(&file.path, &text::decode(&file.bytes))? else {
            continue;
        };
        waiting.extend(file.includes().into_iter().rev());
        if tidy(&masked).lines().any(|line| !line.is_empty() && !line.starts_with(['@', '#'])) {
            guides += &format!("## From {}\n{}\n\n", file.path, tidy(&masked));
        }
    }
    Ok(guides)
}

/// Every folder above a changed file: the deepest first, then those with the most changed files.
fn folders<'a>(review: &Review<'a>) -> Vec<&'a str> {
    let mut counts = BTreeMap::from([("", 0)]);
    for path in review.subject.files.iter().map(|file| &file.path) {
        for (end, _) in path.match_indices('/') {
            *counts.entry(&path[..end]).or_default() += 1;
        }
    }
    let mut folders: Vec<_> = counts.into_iter().collect();
    folders.sort_by_key(|(folder, files)| {
        (folder.is_empty(), Reverse(folder.matches('/').count()), Reverse(*files))
    });
    folders.into_iter().map(|(folder, _)| folder).collect()
}
