//! The text that a ruling quotes: what kind of evidence it is, and whether a later tree still has it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::sighting::{Target, code_at};
use super::snapshot::{Edit, FileRef};
use super::{Citation, Cited, Evidence, Location, Presence, Record, Snapshot};
use crate::change::Version;
use crate::error::Result;
use crate::source::{Code, Mark, TextScope, words};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Quoted {
    pub(super) file: FileRef,
    /// The old side, where the evidence is that these lines were removed.
    version: Version,
    reading: TextScope,
    /// None for a file that is not text, which stands as a whole.
    marks: Vec<Mark>,
    digest: Mark,
}

/// What a quote, which is known to be real, says about the finding at `location`.
pub fn weigh(
    quote: &Citation,
    record: &Record,
    location: &Location,
    snapshot: &Snapshot,
) -> Result<Option<Evidence>> {
    let path = quote.path.as_str();
    let file = snapshot.version(path, TextScope::CodeOnly)?;
    let is_own_file = path == location.citation.path;
    let Cited::Lines(version, numbers) = &quote.cited else {
        let quoted = Quoted::of_file(path, file);
        let is_later = !record.sightings.iter().any(|sighting| sighting.edits.contains(&Edit::Added(file)));
        let is_edit = snapshot.changed(path).is_some();
        return Ok(Some(Evidence {
            quoted,
            file,
            is_accused: is_own_file,
            is_comment: false,
            is_edit,
            is_removed: false,
            is_later: is_edit && is_later,
        }));
    };
    let Some((found_in, code)) = code_at(snapshot, path, *version, numbers)? else { return Ok(None) };
    let range = code.within(numbers.clone());
    let numbers = code.numbers(&range);
    let marks = code.marks(range.clone());
    let is_edit = snapshot.touches(path, *version, &numbers);
    let is_accused = match &location.citation.cited {
        Cited::Lines(side, accused) if is_own_file && side == version => {
            let is_within = accused.start <= numbers.start && numbers.end <= accused.end;
            is_within && !is_reordered(record, &code, &code.within(accused.clone()))
        }
        Cited::Lines(..) | Cited::WholeFile | Cited::Nothing => false,
    };
    // All that is left of `{/* a comment */}` is its braces.
    let is_wordless = code.lines[range.clone()].iter().all(|line| words(&line.text).next().is_none());
    // Where the accused lines are gone, code was edited, and a comment may be all that shows it.
    let is_comment = (found_in == TextScope::WithComments || is_wordless)
        && location.reading == TextScope::CodeOnly
        && location.observation.presence != Presence::Gone;
    Ok(Some(Evidence {
        file,
        is_accused,
        is_comment,
        is_edit,
        is_removed: *version == Version::Old,
        is_later: marks.iter().any(|mark| is_later(*mark, *version, is_edit, record)),
        quoted: Quoted {
            file: FileRef::of(path),
            version: *version,
            reading: found_in,
            digest: digest_in_place(&code, range),
            marks,
        },
    }))
}

/// Whether the accused lines have changed places with a neighbour, which is an edit to them.
fn is_reordered(record: &Record, code: &Code, accused: &Range<usize>) -> bool {
    let mut sighted = record.sightings.iter().filter_map(|sighting| match &sighting.target {
        Target::Lines(lines) => Some(lines.have_passed_a_neighbour(code, accused)),
        Target::WholeFile(_) | Target::Nothing => None,
    });
    sighted.next() == Some(true) && sighted.all(|has_passed| has_passed)
}

/// Whether a line has been written, removed or put back since the finding was raised.
fn is_later(mark: Mark, version: Version, is_edit: bool, record: &Record) -> bool {
    let was_blamed = |edit| record.sightings.iter().any(|sighting| sighting.edits.contains(&edit));
    let was_beside = record.sightings.iter().any(|sighting| match &sighting.target {
        Target::Lines(lines) => lines.before.iter().chain(&lines.after).any(|neighbour| *neighbour == mark),
        Target::WholeFile(_) | Target::Nothing => false,
    });
    match version {
        Version::Old => is_edit && !was_blamed(Edit::Removed(mark)),
        Version::New if is_edit => !was_blamed(Edit::Added(mark)) && !was_beside,
        Version::New => was_blamed(Edit::Removed(mark)),
    }
}

/// A check that has moved to another function is not the same evidence.
fn digest_in_place(code: &Code, range: Range<usize>) -> Mark {
    Mark::joining([Mark::of(code.owner(range.start)), code.digest(range)])
}

impl Quoted {
    pub(super) fn of_file(path: &str, version: Mark) -> Self {
        Self {
            file: FileRef::of(path),
            version: Version::New,
            reading: TextScope::CodeOnly,
            marks: Vec::new(),
            digest: version,
        }
    }

    pub fn id(&self) -> Mark {
        Mark::joining([self.file.mark, self.digest])
    }

    pub(super) fn is_in(&self, snapshot: &Snapshot) -> Result<bool> {
        let path = snapshot.path_of(&self.file);
        if self.marks.is_empty() {
            return Ok(snapshot.version(path, self.reading)? == self.digest);
        }
        if self.version == Version::Old {
            return Ok(!self.stands_in(path, snapshot)?);
        }
        if snapshot.side(path, Version::New)?.is_some() {
            return self.stands_in(path, snapshot);
        }
        // Its file may have been renamed, which git cannot tell if the base never had it.
        for file in snapshot.files().iter().filter(|file| file.old.is_none()) {
            if self.stands_in(&file.path, snapshot)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn stands_in(&self, path: &str, snapshot: &Snapshot) -> Result<bool> {
        let Some(code) = snapshot.code(path, Version::New, self.reading)? else { return Ok(false) };
        Ok(code.find(&self.marks).into_iter().any(|range| digest_in_place(&code, range) == self.digest))
    }
}
