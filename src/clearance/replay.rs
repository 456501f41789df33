//! Whether one change is git's clean replay of another, on a new base.
//!
//! Only a merge can say yes, and where both sides touched a file that starts git. Most originals that
//! are tried are about other work, so the two changes' paths and lines are compared first. That can
//! only say no.

use std::collections::HashMap;

use crate::change::Sides;
use crate::error::Result;
use crate::git::{Delta, ObjectId, Repo};

/// How far back a base may be, and how many stops are made on the way, when no single move is clean.
const MAX_DISTANCE: usize = 1000;
const MAX_STOPS: usize = 100;
/// After this many conflicts in a row, the way is shut.
const MAX_CONFLICTS: usize = 4;

/// The step from a base commit to a tree.
#[derive(Debug, Clone, Copy)]
pub(super) struct Change {
    pub base: ObjectId,
    pub tree: ObjectId,
}

/// Whether `original`, moved onto the base of `moved`, gives exactly its tree. `deltas` are those of `moved`.
pub(super) fn gives(repo: &Repo, original: Change, moved: Change, deltas: &[Delta]) -> Result<bool> {
    if !repo.has_object(original.base) {
        return Ok(false);
    }
    if !repo.has_object(original.tree) {
        // Work that was reviewed uncommitted may never have become objects. Undoing the move rebuilds them.
        if repo.clean_merge(moved.base, original.base, moved.tree)? != Some(original.tree) {
            return Ok(false);
        }
    } else if !may_give(repo, original, moved.base, deltas)? {
        return Ok(false);
    }
    match repo.clean_merge(original.base, moved.base, original.tree)? {
        Some(tree) => Ok(tree == moved.tree),
        None => Ok(in_steps(repo, original, moved.base)? == Some(moved.tree)),
    }
}

/// The change after it has followed its base commit by commit, as one rebase after another would take it.
/// That can be clean where one move is not: a file is renamed, and later rewritten around the edit.
fn in_steps(repo: &Repo, original: Change, onto: ObjectId) -> Result<Option<ObjectId>> {
    let way = repo.first_parents(onto, original.base, MAX_DISTANCE)?;
    let Some(&first) = way.last() else { return Ok(None) };
    if way.len() < 2 || repo.parents(first)?.first() != Some(&original.base) {
        return Ok(None);
    }
    let mut current = original;
    let mut conflicts = 0;
    for &stop in way.iter().step_by(way.len().div_ceil(MAX_STOPS)).rev() {
        match repo.clean_merge(current.base, stop, current.tree)? {
            Some(tree) => {
                current = Change { base: stop, tree };
                conflicts = 0;
            }
            None if conflicts == MAX_CONFLICTS => break,
            None => conflicts += 1,
        }
    }
    Ok(if current.base == onto { Some(current.tree) } else { None })
}

/// Whether each of `deltas` could come from the original: from the same path, or from one that has moved.
fn may_give(repo: &Repo, original: Change, onto: ObjectId, deltas: &[Delta]) -> Result<bool> {
    let originals = repo.deltas(original.base, original.tree)?;
    if deltas.len() > originals.len() {
        return Ok(false);
    }
    let may_rename = originals.iter().any(|original| original.new.is_none());
    for delta in deltas {
        let could_be = match originals.binary_search_by(|one| one.path.cmp(&delta.path)) {
            // A new file arrives as it was written.
            Ok(at) if originals[at].old.is_none() && !may_rename => delta.new == originals[at].new,
            Ok(at) => is_part_of(repo, delta, &originals[at])?,
            Err(_) => has_moved_twin(repo, delta, &originals, onto)?,
        };
        if !could_be {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_moved_twin(repo: &Repo, delta: &Delta, originals: &[Delta], onto: ObjectId) -> Result<bool> {
    for original in originals {
        let is_alike = original.old.is_some() == delta.old.is_some();
        if is_alike && !repo.has_path(onto, &original.path)? && is_part_of(repo, delta, original)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether every line that one edit adds or removes is added or removed by the other too.
fn is_part_of(repo: &Repo, part: &Delta, whole: &Delta) -> Result<bool> {
    if part.new == whole.new {
        return Ok(true);
    }
    // A file that the original renamed takes the new base's edits with it, which no lines here explain.
    if part.old.is_none() || whole.old.is_none() || part.new.is_none() || whole.new.is_none() {
        return Ok(part.new.is_some() == whole.new.is_some());
    }
    if part.old == whole.old {
        return Ok(false);
    }
    // Uncommitted content may have been hashed and not kept.
    if [part.old, part.new, whole.old, whole.new].iter().flatten().any(|(_, id)| !repo.has_object(*id)) {
        return Ok(true);
    }
    let text = |side: Option<_>| -> Result<String> {
        let Some((mode, id)) = side else { return Ok(String::new()) };
        Ok(repo.side(mode, id)?.text().unwrap_or_default().to_owned())
    };
    let part = Sides { old: text(part.old)?, new: text(part.new)? };
    let whole = Sides { old: text(whole.old)?, new: text(whole.new)? };
    let whole_gains = gains(&whole);
    let is_explained =
        |(line, gain): (&str, isize)| whole_gains.get(line).is_some_and(|all| all.signum() == gain.signum());
    Ok(gains(&part).into_iter().all(is_explained))
}

/// For each line, how many more times the new text has it.
fn gains(text: &Sides<String>) -> HashMap<&str, isize> {
    let old: Vec<_> = text.old.lines().collect();
    let new: Vec<_> = text.new.lines().collect();
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut gains = HashMap::new();
    for (lines, gain) in [(&old, -1), (&new, 1)] {
        for line in &lines[start..lines.len() - end] {
            *gains.entry(*line).or_default() += gain;
        }
    }
    gains.retain(|_, gain| *gain != 0);
    gains
}
