//! Says what kind of evidence a quote is.
//!
//! A judge can quote anything that is real: the accused line itself, a comment, or an edit that was
//! there all along. This only describes the quote. `life` decides which kinds can close a finding.

use std::ops::Range;

use super::changed_code::LineEdit;
use super::quoted::Quoted;
use super::sighting::{Target, code_at};
use super::{ChangedCode, Citation, Cited, Evidence, FindingRecord, Location, Presence};
use crate::change::Version;
use crate::error::Result;
use crate::source::{Code, Mark, TextScope, words};

/// What a quote, which is known to be real, says about the finding at `location`.
pub fn weigh(
    quote: &Citation,
    record: &FindingRecord,
    location: &Location,
    change: &ChangedCode,
) -> Result<Option<Evidence>> {
    let path = quote.path.as_str();
    let file = change.digest_of(path, TextScope::CodeOnly)?;
    let is_own_file = path == location.citation.path;
    let Cited::Lines(version, numbers) = &quote.cited else {
        let quoted = Quoted::of_file(path, file);
        let is_later =
            !record.sightings.iter().any(|sighting| sighting.edits.contains(&LineEdit::Added(file)));
        let is_edit = change.changed(path).is_some();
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
    let Some((found_in, code)) = code_at(change, path, *version, numbers)? else { return Ok(None) };
    let range = code.within(numbers.clone());
    let numbers = code.numbers(&range);
    let marks = code.marks(range.clone());
    let is_edit = change.touches(path, *version, &numbers);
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
        && location.scope == TextScope::CodeOnly
        && location.observation.presence != Presence::Gone;
    Ok(Some(Evidence {
        file,
        is_accused,
        is_comment,
        is_edit,
        is_removed: *version == Version::Old,
        is_later: marks.iter().any(|mark| is_later(*mark, *version, is_edit, record)),
        quoted: Quoted::of_lines(path, *version, found_in, &code, range),
    }))
}

/// Whether the accused lines have changed places with a neighbour, which is an edit to them.
fn is_reordered(record: &FindingRecord, code: &Code, accused: &Range<usize>) -> bool {
    let mut sighted = record
        .sightings
        .iter()
        .filter_map(|sighting| match &sighting.target {
            Target::Lines(lines) => Some(lines),
            Target::WholeFile(_) | Target::Nothing => None,
        })
        .peekable();
    sighted.peek().is_some() && sighted.all(|lines| lines.have_passed_a_neighbour(code, accused))
}

/// Whether a line has been written, removed or put back since the finding was raised.
fn is_later(mark: Mark, version: Version, is_edit: bool, record: &FindingRecord) -> bool {
    let was_blamed = |edit| record.sightings.iter().any(|sighting| sighting.edits.contains(&edit));
    let was_beside = record.sightings.iter().any(|sighting| match &sighting.target {
        Target::Lines(lines) => lines.before.iter().chain(&lines.after).any(|neighbour| *neighbour == mark),
        Target::WholeFile(_) | Target::Nothing => false,
    });
    match version {
        Version::Old => is_edit && !was_blamed(LineEdit::Removed(mark)),
        Version::New if is_edit => !was_blamed(LineEdit::Added(mark)) && !was_beside,
        Version::New => was_blamed(LineEdit::Removed(mark)),
    }
}
