//! Finds a stored finding's code in a change, and says how the two are related.
//!
//! The accused lines are looked for in their own file, under any new name, and then in the other
//! changed files. Short lines such as `return true` are known by their neighbours. If they are nowhere,
//! the finding still belongs to the work that it was raised against, which is known by its other edits,
//! its commits or its branch.

use std::collections::HashSet;
use std::ops::Range;

use super::sighting::{Lines, Target, code_at};
use super::snapshot::{Edit, FileRef};
use super::{Citation, Cited, Observation, Presence, Record, Sighting, Snapshot, format_1};
use crate::change::Version;
use crate::error::Result;
use crate::source::{Code, Mark, TextScope, words};

/// The agreement of neighbours at which lines are taken for the accused ones, in their own file and in another.
const SAME_FILE: f64 = 0.3;
const OTHER_FILE: f64 = 0.5;

/// The marks of the names and the commits of the work under review.
#[derive(Debug, Default)]
pub struct Lineage {
    pub branches: HashSet<Mark>,
    pub commits: HashSet<Mark>,
}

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
    pub(super) reading: TextScope,
}

/// Nothing if the finding has nothing to do with this change.
pub fn locate(record: &Record, snapshot: &Snapshot, lineage: &Lineage) -> Result<Option<Location>> {
    let mut closest: Option<(Relation, bool, Citation, &Sighting)> = None;
    for sighting in &record.sightings {
        let search = Search { sighting, snapshot, history: Some((record, lineage)) };
        let Some((relation, citation)) = search.run()? else { continue };
        let is_found = citation.cited != Cited::Nothing;
        if closest.as_ref().is_none_or(|(best, was_found, ..)| (relation, is_found) >= (*best, *was_found)) {
            closest = Some((relation, is_found, citation, sighting));
        }
    }
    let Some((relation, _, citation, sighting)) = closest else { return Ok(None) };
    Location::of(Some(record), sighting, relation, citation, snapshot).map(Some)
}

/// Where the change brings the very code of a sighting, if it does. It takes no record, so it serves for
/// a teammate's finding.
pub fn locate_unchanged(sighting: &Sighting, snapshot: &Snapshot) -> Result<Option<Location>> {
    let search = Search { sighting, snapshot, history: None };
    let Some((Relation::Brought, citation)) = search.run()? else { return Ok(None) };
    let location = Location::of(None, sighting, Relation::Brought, citation, snapshot)?;
    Ok((location.observation.presence == Presence::Here).then_some(location))
}

struct Search<'a> {
    sighting: &'a Sighting,
    snapshot: &'a Snapshot<'a>,
    /// The work on which the finding was seen, and the work under review.
    history: Option<(&'a Record, &'a Lineage)>,
}

impl Search<'_> {
    fn run(&self) -> Result<Option<(Relation, Citation)>> {
        let own_path = self.snapshot.path_of(&self.sighting.file);
        let lines = match &self.sighting.target {
            Target::Lines(lines) => lines,
            Target::WholeFile(_) => return self.by_edits(own_path, Cited::WholeFile),
            Target::Nothing => return self.by_edits(own_path, Cited::Nothing),
        };
        let is_cause_changed = self.causes().any(|path| self.snapshot.changed(path).is_some());
        let mut inherited = None;
        if (is_cause_changed || self.snapshot.changed(own_path).is_some())
            && let Some(numbers) = self.find(lines, own_path, lines.are_distinct, SAME_FILE)?
        {
            let is_touched = self.snapshot.touches(own_path, lines.version, &numbers);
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

    /// The line numbers of the likeliest place in one file.
    fn find(&self, lines: &Lines, path: &str, is_sure: bool, needed: f64) -> Result<Option<Range<usize>>> {
        let Some(code) = self.snapshot.code(path, lines.version, self.sighting.reading)? else {
            return Ok(None);
        };
        let places = code.find(&lines.marks).into_iter().map(|range| {
            let numbers = code.numbers(&range);
            let is_alike = self.snapshot.touches(path, lines.version, &numbers) == lines.are_edited;
            let nearness = std::cmp::Reverse(numbers.start.abs_diff(lines.number));
            ((lines.agreement(&code, &range), is_alike, nearness), numbers)
        });
        let best = places.max_by(|(a, _), (b, _)| a.partial_cmp(b).expect("an agreement is a number"));
        Ok(best.filter(|((agreement, ..), _)| is_sure || *agreement >= needed).map(|(_, numbers)| numbers))
    }

    /// Code that was renamed, split off or copied. git cannot follow it if the base never had the file.
    fn in_another_file(&self, lines: &Lines, own_path: &str) -> Result<Option<Citation>> {
        if lines.version == Version::Old || !lines.are_edited {
            return Ok(None);
        }
        let has_neighbours = !(lines.before.is_empty() && lines.after.is_empty());
        for file in self.snapshot.files().iter().filter(|file| file.path != own_path) {
            let edits = self.snapshot.edits(&file.path, self.sighting.reading)?;
            if !lines.marks.iter().any(|mark| edits.all.contains(&Edit::Added(*mark)))
                || lines.twins.contains(&FileRef::of(&file.path).mark)
            {
                continue;
            }
            let is_sure = if has_neighbours {
                lines.are_distinct && self.is_same_work()?
            } else {
                lines.are_distinct || (self.is_same_work()? && self.has_most_edits([&*file.path])?)
            };
            let needed = if has_neighbours { OTHER_FILE } else { f64::INFINITY };
            if let Some(numbers) = self.find(lines, &file.path, is_sure, needed)?
                && self.snapshot.touches(&file.path, Version::New, &numbers)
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
        let is_changed = self.causes().chain([own_path]).any(|path| self.snapshot.changed(path).is_some());
        if !is_changed
            && (self.sighting.edits.len() >= 3 || cited == Cited::WholeFile || self.is_same_work()?)
        {
            for file in self.snapshot.files().iter().filter(|file| file.old.is_none()) {
                if !twins.contains(&FileRef::of(&file.path).mark) && self.has_most_edits([&*file.path])? {
                    return Ok(at(Relation::Brought, &file.path));
                }
            }
        }
        Ok(if is_changed && self.is_same_work()? { at(Relation::Continued, own_path) } else { None })
    }

    fn causes(&self) -> impl Iterator<Item = &str> {
        self.sighting.causes.iter().map(|cause| self.snapshot.path_of(cause))
    }

    /// Whether these files have half of the edits that the finding is blamed on. Any change to a line
    /// removes it, so what was added counts, if anything was.
    fn has_most_edits<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Result<bool> {
        let mut wanted: HashSet<_> = self.sighting.edits.iter().collect();
        if wanted.iter().any(|edit| matches!(edit, Edit::Added(_))) {
            wanted.retain(|edit| matches!(edit, Edit::Added(_)));
        }
        let count = wanted.len();
        for path in paths {
            let edits = self.snapshot.edits(path, self.sighting.reading)?;
            wanted.retain(|edit| !edits.all.contains(edit));
        }
        Ok(count > 0 && wanted.len() * 2 <= count)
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
        let is_same_base = self.sighting.base == Some(self.sighting.base_in(self.snapshot));
        Ok(is_same_base || !(record.life.was_ever_closed() || self.has_landed()?))
    }

    /// Whether the base has most of the edits that the finding is blamed on.
    fn has_landed(&self) -> Result<bool> {
        let mut in_base = HashSet::new();
        for path in self.causes() {
            if let Some(code) = self.snapshot.code(path, Version::Old, self.sighting.reading)? {
                in_base.extend(code.marks(code.all()));
            }
        }
        let is_in_base = |edit: &&Edit| match edit {
            Edit::Added(mark) => in_base.contains(mark),
            Edit::Removed(mark) => !in_base.contains(mark),
        };
        Ok(self.sighting.edits.iter().filter(is_in_base).count() * 2 > self.sighting.edits.len())
    }
}

impl Location {
    /// The place at which a reviewer has just pointed. `sighting` was made from `citation`.
    pub fn cited(
        record: &Record,
        sighting: &Sighting,
        citation: Citation,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let citation = match sighting.target {
            Target::WholeFile(_) => Citation { cited: Cited::WholeFile, ..citation },
            Target::Lines(_) | Target::Nothing => citation,
        };
        Self::of(Some(record), sighting, Relation::Brought, citation, snapshot)
    }

    fn of(
        record: Option<&Record>,
        sighting: &Sighting,
        relation: Relation,
        citation: Citation,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let path = citation.path.as_str();
        let mut code = Observation { changed: snapshot.versions()?.into(), ..Observation::default() };
        let mut reading = sighting.reading;
        let mut accused = None;
        let mut number = None;
        match (&citation.cited, &sighting.target) {
            (Cited::Lines(version, numbers), _) => {
                let (found_in, side) =
                    code_at(snapshot, path, *version, numbers)?.expect("it was found there");
                reading = found_in;
                accused = Some(side.digest(side.within(numbers.clone())));
                code.is_on_edit = snapshot.touches(path, *version, numbers);
                number = match (version, snapshot.changed(path)) {
                    (Version::Old, Some(file)) => Some(file.new_line_for_old(numbers.start)),
                    _ => Some(numbers.start),
                };
            }
            (_, Target::Lines(lines)) => {
                code.presence = Presence::Gone;
                number =
                    snapshot.code(path, Version::New, reading)?.and_then(|now| former_place(lines, &now));
            }
            (_, Target::WholeFile(version)) if *version != snapshot.version(path, reading)? => {
                code.presence = Presence::Gone;
            }
            (_, Target::WholeFile(_)) => code.is_on_edit = snapshot.changed(path).is_some(),
            (_, Target::Nothing) => code.presence = Presence::NeverFound,
        }
        code.file = snapshot.version(path, reading)?;
        code.block = code.file;

        let mut related: Vec<String> =
            sighting.causes.iter().map(|cause| snapshot.path_of(cause).into()).collect();
        if let (Some(number), Some(now)) = (number, snapshot.code(path, Version::New, reading)?) {
            let cited = match &citation.cited {
                Cited::Lines(Version::New, numbers) => now.within(numbers.clone()),
                _ => {
                    let position = now.within(0..number).end.min(now.lines.len().saturating_sub(1));
                    position..position
                }
            };
            code.block = now.digest(now.block(&cited));
            related.extend(linked_files(&now, &cited, snapshot)?);
        }
        for quoted in record.iter().flat_map(|record| record.life.quotes()) {
            related.push(snapshot.path_of(&quoted.file).into());
            if quoted.is_in(snapshot)? {
                code.intact.insert(quoted.id());
            }
        }
        // A file that was only renamed is no other file.
        let former = snapshot.path_of(&sighting.file);
        let is_renamed = snapshot.side(former, Version::New)?.is_none();
        related.retain(|other| other != path && !(is_renamed && other == former));
        related.sort();
        related.dedup();
        code.related =
            related.iter().map(|path| snapshot.version(path, TextScope::CodeOnly)).collect::<Result<_>>()?;
        code.accused = accused.unwrap_or(code.block);
        if record.is_some_and(|record| record.is_from_format_1) {
            code.aliases = format_1::aliases(&citation, code.presence, snapshot)?;
        }
        Ok(Self { relation, citation, number, related, observation: code, reading })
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
fn linked_files(code: &Code, cited: &Range<usize>, snapshot: &Snapshot) -> Result<Vec<String>> {
    let used: HashSet<_> = code.lines[code.block(cited)].iter().flat_map(|line| words(&line.text)).collect();
    let own_name = code.owner(cited.start);
    let mut linked = Vec::new();
    for file in snapshot.files() {
        let edits = snapshot.edits(&file.path, TextScope::CodeOnly)?;
        let is_used =
            edits.lines.iter().filter_map(|line| line.owner.as_deref()).any(|name| used.contains(name));
        let is_user = own_name.is_some_and(|name| words(file.new_text()).any(|word| word == name));
        if is_used || is_user {
            linked.push(file.path.clone());
        }
    }
    Ok(linked)
}
