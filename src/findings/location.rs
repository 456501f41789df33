//! Where a finding stands in one change, and what its code is like there.
//!
//! `locate` finds the place, or a reviewer points at it. This then takes the digests that `life` goes
//! by: of the accused lines, of the definition around them, of their file, and of the files in which a
//! fix is likely.

use std::collections::HashSet;
use std::ops::Range;

use super::sighting::{Lines, Target, code_at};
use super::{ChangedCode, Citation, Cited, FindingRecord, Observation, Presence, Sighting, format_1};
use crate::change::Version;
use crate::error::Result;
use crate::source::{Code, TextScope, words};

/// From the loosest to the closest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    /// The code is there, but it is not this change's doing.
    Inherited,
    /// This is the same work, edited since.
    Continued,
    /// The change brings the accused code, or the edits that make it faulty.
    Brought,
}

#[derive(Debug, Clone)]
pub struct Location {
    pub relation: Relation,
    /// Where the accused code is now.
    pub citation: Citation,
    /// The line number on the new side at which it stands, or stood.
    pub number: Option<usize>,
    /// The other files in which a fix is likely.
    pub related: Vec<String>,
    pub observation: Observation,
    pub(super) scope: TextScope,
}

impl Location {
    /// The place at which a reviewer has just pointed. `sighting` was made from `citation`.
    pub fn cited(
        record: &FindingRecord,
        sighting: &Sighting,
        citation: Citation,
        change: &ChangedCode,
    ) -> Result<Self> {
        let citation = match sighting.target {
            Target::WholeFile(_) => Citation { cited: Cited::WholeFile, ..citation },
            Target::Lines(_) | Target::Nothing => citation,
        };
        Self::of(Some(record), sighting, Relation::Brought, citation, change)
    }

    pub(super) fn of(
        record: Option<&FindingRecord>,
        sighting: &Sighting,
        relation: Relation,
        citation: Citation,
        change: &ChangedCode,
    ) -> Result<Self> {
        let path = citation.path.as_str();
        let mut observed = Observation { changed: change.digests()?.into(), ..Observation::default() };
        let mut scope = sighting.scope;
        let mut accused = None;
        let mut number = None;
        match (&citation.cited, &sighting.target) {
            (Cited::Lines(version, numbers), _) => {
                let (found_in, side) = code_at(change, path, *version, numbers)?.expect("it was found there");
                scope = found_in;
                accused = Some(side.digest(side.within(numbers.clone())));
                observed.is_on_edit = change.touches(path, *version, numbers);
                number = match (version, change.changed(path)) {
                    (Version::Old, Some(file)) => Some(file.new_line_for_old(numbers.start)),
                    _ => Some(numbers.start),
                };
            }
            (_, Target::Lines(lines)) => {
                observed.presence = Presence::Gone;
                number = change.code(path, Version::New, scope)?.and_then(|now| former_place(lines, &now));
            }
            (_, Target::WholeFile(version)) if *version != change.digest_of(path, scope)? => {
                observed.presence = Presence::Gone;
            }
            (_, Target::WholeFile(_)) => observed.is_on_edit = change.changed(path).is_some(),
            (_, Target::Nothing) => observed.presence = Presence::NeverFound,
        }
        observed.file = change.digest_of(path, scope)?;
        observed.block = observed.file;

        let mut related: Vec<String> =
            sighting.causes.iter().map(|cause| change.path_of(cause).into()).collect();
        if let (Some(number), Some(now)) = (number, change.code(path, Version::New, scope)?) {
            let cited = match &citation.cited {
                Cited::Lines(Version::New, numbers) => now.within(numbers.clone()),
                _ => {
                    let position = now.within(0..number).end.min(now.lines.len().saturating_sub(1));
                    position..position
                }
            };
            observed.block = now.digest(now.block(&cited));
            related.extend(linked_files(&now, &cited, change)?);
        }
        for quoted in record.iter().flat_map(|record| record.life.quotes()) {
            related.push(change.path_of(&quoted.file).into());
            if quoted.is_in(change)? {
                observed.intact.insert(quoted.id());
            }
        }
        // A file that was only renamed is no other file.
        let former = change.path_of(&sighting.file);
        let is_renamed = change.side(former, Version::New)?.is_none();
        related.retain(|other| other != path && !(is_renamed && other == former));
        related.sort();
        related.dedup();
        observed.related =
            related.iter().map(|path| change.digest_of(path, TextScope::CodeOnly)).collect::<Result<_>>()?;
        observed.accused = accused.unwrap_or(observed.block);
        if record.is_some_and(|record| record.is_from_format_1) {
            observed.aliases = format_1::aliases(&citation, observed.presence, change)?;
        }
        Ok(Self { relation, citation, number, related, observation: observed, scope })
    }
}

/// The line number at which lines that are gone would stand among their neighbours.
fn former_place(lines: &Lines, code: &Code) -> Option<usize> {
    let likeness = |position: usize| {
        let mark_at = |position: Option<usize>| Some(code.lines.get(position?)?.mark);
        let before = (0..)
            .zip(&lines.before)
            .filter(|(step, mark)| mark_at(position.checked_sub(step + 1)) == Some(**mark));
        let before = before.count();
        // What replaced them may have any length, and so may nothing.
        let after = (0..=lines.marks.len() + 2).map(|gap| {
            (0..)
                .zip(&lines.after)
                .filter(|(step, mark)| mark_at(Some(position + gap + step)) == Some(**mark))
                .count()
        });
        2 * before + after.max().unwrap_or(0)
    };
    let nearness = |position: usize| std::cmp::Reverse(code.lines[position].number.abs_diff(lines.number));
    let position = code.all().max_by_key(|&position| (likeness(position), nearness(position)))?;
    Some(code.lines[position].number)
}

/// The changed files that edit a definition which the block uses, or that use the block's own.
fn linked_files(code: &Code, cited: &Range<usize>, change: &ChangedCode) -> Result<Vec<String>> {
    let used: HashSet<_> = code.lines[code.block(cited)].iter().flat_map(|line| words(&line.text)).collect();
    let own_name = code.owner(cited.start);
    let mut linked = Vec::new();
    for file in change.files() {
        let edits = change.edits(&file.path, TextScope::CodeOnly)?;
        let is_used =
            edits.lines.iter().filter_map(|line| line.owner.as_deref()).any(|name| used.contains(name));
        let is_user = own_name.is_some_and(|name| words(file.new_text()).any(|word| word == name));
        if is_used || is_user {
            linked.push(file.path.clone());
        }
    }
    Ok(linked)
}
