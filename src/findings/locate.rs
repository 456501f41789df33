//! Finds a stored finding's code in a change, and says how the two are related.
//!
//! The accused lines are looked for in their own file, under any new name, and then in the other
//! changed files. Short lines such as `return true` are known by their neighbours. If they are nowhere,
//! the finding still belongs to the work that it was raised against, which is known by its other edits,
//! its commits or its branch.

use std::collections::HashSet;
use std::ops::Range;

use super::changed_code::{FileRef, LineEdit};
use super::location::{Location, Relation};
use super::sighting::{Lines, Target};
use super::{ChangedCode, Citation, Cited, FindingRecord, Presence, Sighting};
use crate::change::Version;
use crate::error::Result;
use crate::source::Mark;

/// The agreement of neighbours at which lines are taken for the accused ones, in their own file and in another.
const SAME_FILE: f64 = 0.3;
const OTHER_FILE: f64 = 0.5;

/// The marks of the names and the commits of the work under review.
#[derive(Debug, Default)]
pub struct Lineage {
    pub branches: HashSet<Mark>,
    pub commits: HashSet<Mark>,
}

/// Nothing if the finding has nothing to do with this change.
pub fn locate(record: &FindingRecord, change: &ChangedCode, lineage: &Lineage) -> Result<Option<Location>> {
    let mut closest: Option<(Relation, bool, Citation, &Sighting)> = None;
    for sighting in &record.sightings {
        let locator = Locator { sighting, change, history: Some((record, lineage)) };
        let Some((relation, citation)) = locator.run()? else { continue };
        let is_found = citation.cited != Cited::Nothing;
        if closest.as_ref().is_none_or(|(best, was_found, ..)| (relation, is_found) >= (*best, *was_found)) {
            closest = Some((relation, is_found, citation, sighting));
        }
    }
    let Some((relation, _, citation, sighting)) = closest else { return Ok(None) };
    Location::of(Some(record), sighting, relation, citation, change).map(Some)
}

/// Where the change brings the very code of a sighting, if it does. It takes no record, so it serves for
/// a teammate's finding.
pub fn locate_unchanged(sighting: &Sighting, change: &ChangedCode) -> Result<Option<Location>> {
    let locator = Locator { sighting, change, history: None };
    let Some((Relation::Brought, citation)) = locator.run()? else { return Ok(None) };
    let location = Location::of(None, sighting, Relation::Brought, citation, change)?;
    Ok(if location.observation.presence == Presence::Here { Some(location) } else { None })
}

struct Locator<'a> {
    sighting: &'a Sighting,
    change: &'a ChangedCode<'a>,
    /// The work on which the finding was seen, and the work under review.
    history: Option<(&'a FindingRecord, &'a Lineage)>,
}

impl Locator<'_> {
    fn run(&self) -> Result<Option<(Relation, Citation)>> {
        let own_path = self.change.path_of(&self.sighting.file);
        let lines = match &self.sighting.target {
            Target::Lines(lines) => lines,
            Target::WholeFile(_) => return self.by_edits(own_path, Cited::WholeFile),
            Target::Nothing => return self.by_edits(own_path, Cited::Nothing),
        };
        let is_cause_changed = self.causes().any(|path| self.change.changed(path).is_some());
        let mut inherited = None;
        if (is_cause_changed || self.change.changed(own_path).is_some())
            && let Some(numbers) =
                self.find(lines, own_path, if lines.are_distinct { 0.0 } else { SAME_FILE })?
        {
            let is_touched = self.change.touches(own_path, lines.version, &numbers);
            let citation = Citation { path: own_path.into(), cited: Cited::Lines(lines.version, numbers) };
            // Removed lines that the change now leaves alone have been put back.
            let is_put_back = lines.version == Version::Old && lines.are_edited && !is_touched;
            if (is_touched && lines.are_edited) || (!is_put_back && self.has_most_edits(self.causes())?) {
                return Ok(Some((Relation::Brought, citation)));
            } else if !lines.are_edited && is_cause_changed && self.is_same_work()? {
                return Ok(Some((Relation::Continued, citation)));
            } else if !is_put_back {
                inherited = Some((Relation::Inherited, citation));
            }
        }
        if let Some(citation) = self.in_another_file(lines, own_path)? {
            return Ok(Some((Relation::Brought, citation)));
        }
        if inherited.is_some() {
            return Ok(inherited);
        }
        // The lines are gone, so nothing brings them. Whether that was a fix is for a judge to say.
        let found = self.by_edits(own_path, Cited::Nothing)?;
        Ok(found.map(|(_, citation)| (Relation::Continued, citation)))
    }

    /// The line numbers of the likeliest place in one file, if its neighbours agree by `needed` or
    /// more.
    fn find(&self, lines: &Lines, path: &str, needed: f64) -> Result<Option<Range<usize>>> {
        let Some(code) = self.change.code(path, lines.version, self.sighting.scope)? else {
            return Ok(None);
        };
        let places = code.find(&lines.marks).into_iter().map(|range| {
            let numbers = code.numbers(&range);
            let is_alike = self.change.touches(path, lines.version, &numbers) == lines.are_edited;
            let nearness = std::cmp::Reverse(numbers.start.abs_diff(lines.number));
            ((lines.agreement(&code, &range), is_alike, nearness), numbers)
        });
        let best = places.max_by(|(a, _), (b, _)| a.partial_cmp(b).expect("an agreement is a number"));
        Ok(best.filter(|((agreement, ..), _)| *agreement >= needed).map(|(_, numbers)| numbers))
    }

    /// Code that was renamed, split off or copied. git cannot follow it if the base never had the file.
    fn in_another_file(&self, lines: &Lines, own_path: &str) -> Result<Option<Citation>> {
        if lines.version == Version::Old || !lines.are_edited {
            return Ok(None);
        }
        let has_neighbours = !(lines.before.is_empty() && lines.after.is_empty());
        for file in self.change.files().iter().filter(|file| file.path != own_path) {
            let edits = self.change.edits(&file.path, self.sighting.scope)?;
            if !lines.marks.iter().any(|mark| edits.all.contains(&LineEdit::Added(*mark)))
                || lines.twins.contains(&FileRef::of(&file.path).mark)
            {
                continue;
            }
            let is_sure = if has_neighbours {
                lines.are_distinct && self.is_same_work()?
            } else {
                lines.are_distinct || (self.is_same_work()? && self.has_most_edits([&*file.path])?)
            };
            if !is_sure && !has_neighbours {
                continue;
            }
            let needed = if is_sure { 0.0 } else { OTHER_FILE };
            if let Some(numbers) = self.find(lines, &file.path, needed)?
                && self.change.touches(&file.path, Version::New, &numbers)
            {
                return Ok(Some(Citation {
                    path: file.path.clone(),
                    cited: Cited::Lines(Version::New, numbers),
                }));
            }
        }
        Ok(None)
    }

    /// For a finding with no lines to look for.
    fn by_edits(&self, own_path: &str, cited: Cited) -> Result<Option<(Relation, Citation)>> {
        let at =
            |relation, path: &str| Some((relation, Citation { path: path.into(), cited: cited.clone() }));
        if self.has_most_edits(self.causes())? {
            return Ok(at(Relation::Brought, own_path));
        }
        let twins = match &self.sighting.target {
            Target::Lines(lines) => &lines.twins[..],
            Target::WholeFile(_) | Target::Nothing => &[],
        };
        let is_changed = self.causes().chain([own_path]).any(|path| self.change.changed(path).is_some());
        if !is_changed
            && (self.sighting.edits.len() >= 3 || cited == Cited::WholeFile || self.is_same_work()?)
        {
            for file in self.change.files().iter().filter(|file| file.old.is_none()) {
                if !twins.contains(&FileRef::of(&file.path).mark) && self.has_most_edits([&*file.path])? {
                    return Ok(at(Relation::Brought, &file.path));
                }
            }
        }
        Ok(if is_changed && self.is_same_work()? { at(Relation::Continued, own_path) } else { None })
    }

    fn causes(&self) -> impl Iterator<Item = &str> {
        self.sighting.causes.iter().map(|cause| self.change.path_of(cause))
    }

    /// Whether these files have half of the edits that the finding is blamed on. Any change to a line
    /// removes it, so what was added counts, if anything was.
    fn has_most_edits<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Result<bool> {
        let mut missing: HashSet<_> = self.sighting.edits.iter().collect();
        if missing.iter().any(|edit| matches!(edit, LineEdit::Added(_))) {
            missing.retain(|edit| matches!(edit, LineEdit::Added(_)));
        }
        let count = missing.len();
        for path in paths {
            let edits = self.change.edits(path, self.sighting.scope)?;
            missing.retain(|edit| !edits.all.contains(edit));
        }
        Ok(count > 0 && missing.len() * 2 <= count)
    }

    /// A branch's name outlives its work, as `main` does. So the name counts only until the work lands,
    /// and once the base has moved, only for a finding that nobody has closed.
    fn is_same_work(&self) -> Result<bool> {
        let Some((record, lineage)) = self.history else { return Ok(false) };
        if record.commits.iter().any(|commit| lineage.commits.contains(commit)) {
            return Ok(true);
        }
        if !record.branches.iter().any(|branch| lineage.branches.contains(branch)) {
            return Ok(false);
        }
        let is_same_base = self.sighting.base == Some(self.sighting.base_in(self.change));
        Ok(is_same_base || !(record.life.was_ever_closed() || self.has_landed()?))
    }

    /// Whether the base has most of the edits that the finding is blamed on.
    fn has_landed(&self) -> Result<bool> {
        let mut in_base = HashSet::new();
        for path in self.causes() {
            if let Some(code) = self.change.code(path, Version::Old, self.sighting.scope)? {
                in_base.extend(code.marks(code.all()));
            }
        }
        let is_in_base = |edit: &&LineEdit| match edit {
            LineEdit::Added(mark) => in_base.contains(mark),
            LineEdit::Removed(mark) => !in_base.contains(mark),
        };
        Ok(self.sighting.edits.iter().filter(is_in_base).count() * 2 > self.sighting.edits.len())
    }
}
