//! What is kept of the code that a finding accuses, so that it can be found in any other tree.
//!
//! A sighting has the marks of the cited lines and of their neighbours, and the edits that the fault is
//! blamed on. It has no source text.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::ChangedCode;
use super::changed_code::{EditedLine, FileRef, LineEdit};
use crate::change::Version;
use crate::error::Result;
use crate::source::{Code, Mark, TextScope, words};

/// How many lines on each side tell one place from another.
const NEIGHBOURS: usize = 4;
/// Shorter code, such as `return true`, says nothing by itself about where it is from.
const DISTINCT_BYTES: usize = 16;
const MAX_EDITS: usize = 200;

/// Where a reviewer pointed, once that has been checked against the real text.
#[derive(Debug, Clone, PartialEq)]
pub struct Citation {
    pub path: String,
    pub cited: Cited,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Cited {
    /// Line numbers, counted from 0.
    Lines(Version, Range<usize>),
    WholeFile,
    Nothing,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub(super) file: FileRef,
    #[serde(rename = "reading")]
    pub(super) scope: TextScope,
    pub(super) target: Target,
    /// The edits that the fault is blamed on, and the files that they are in.
    pub(super) edits: Vec<LineEdit>,
    pub(super) causes: Vec<FileRef>,
    /// A digest of those files as the base had them. It is absent where there was no base.
    pub(super) base: Option<Mark>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Target {
    Lines(Lines),
    /// With the file's version.
    WholeFile(Mark),
    Nothing,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Lines {
    pub version: Version,
    pub marks: Vec<Mark>,
    /// The neighbours, nearest first.
    pub before: Vec<Mark>,
    pub after: Vec<Mark>,
    /// The number of the first, which decides between places that are otherwise alike.
    pub number: usize,
    /// Whether the change wrote or removed them.
    pub are_edited: bool,
    /// Whether they are long enough to be known without their neighbours, and stand once in their file.
    pub are_distinct: bool,
    /// The other changed files that had the same lines then, so that the code has not moved there since.
    pub twins: Vec<Mark>,
}

impl Sighting {
    /// `claim` is the finding in words, which may name the definition that it blames.
    pub fn of(citation: &Citation, claim: &str, change: &ChangedCode) -> Result<Self> {
        let path = citation.path.as_str();
        let mut sighting = Self {
            file: FileRef::of(path),
            scope: TextScope::CodeOnly,
            target: Target::Nothing,
            edits: Vec::new(),
            causes: Vec::new(),
            base: None,
        };
        let mut blame =
            Blame { change, path, block: 0..0, near: 0, names: words(claim).map(String::from).collect() };
        if let Cited::Lines(version, numbers) = &citation.cited
            && let Some((scope, code)) = code_at(change, path, *version, numbers)?
        {
            let cited = code.within(numbers.clone());
            let lines = Lines::of(change, path, *version, scope, &code, &cited)?;
            if lines.are_edited {
                blame.block = 0..usize::MAX;
            } else {
                let block = code.block(&cited);
                blame.block = code.numbers(&block);
                blame
                    .names
                    .extend(code.lines[block].iter().flat_map(|line| words(&line.text)).map(String::from));
            }
            blame.near = numbers.start;
            sighting.scope = scope;
            sighting.target = Target::Lines(lines);
        } else if citation.cited != Cited::Nothing {
            let code = change.code(path, Version::New, TextScope::CodeOnly)?;
            if code.is_some_and(|code| code.lines.is_empty()) {
                sighting.scope = TextScope::WithComments;
            }
            blame.block = 0..usize::MAX;
            sighting.target = Target::WholeFile(change.digest_of(path, sighting.scope)?);
        }
        for (cause, edit) in blame.edits(sighting.scope)? {
            if sighting.causes.last().is_none_or(|last| *last != FileRef::of(cause)) {
                sighting.causes.push(FileRef::of(cause));
            }
            sighting.edits.push(edit);
        }
        sighting.base = Some(sighting.base_in(change));
        Ok(sighting)
    }

    /// Whether two sightings are of one place in the same code.
    pub fn repeats(&self, other: &Self) -> bool {
        let is_same_target = match (&self.target, &other.target) {
            (Target::Lines(own), Target::Lines(other)) => {
                (&own.marks, &own.before, &own.after) == (&other.marks, &other.before, &other.after)
            }
            (own, other) => own == other,
        };
        is_same_target && self.file.mark == other.file.mark && self.edits == other.edits
    }

    pub fn is_in(&self, path: &str) -> bool {
        self.file.mark == FileRef::of(path).mark
    }

    /// Changes when the cited lines do.
    pub fn fingerprint(&self) -> Mark {
        match &self.target {
            Target::Lines(lines) => Mark::joining(lines.marks.iter().copied()),
            Target::WholeFile(_) | Target::Nothing => Mark::default(),
        }
    }

    pub(super) fn base_in(&self, change: &ChangedCode) -> Mark {
        let old_id = |cause: &FileRef| Some(&change.changed(change.path_of(cause))?.old.as_ref()?.id);
        Mark::of(self.causes.iter().filter_map(old_id))
    }
}

/// The scope in which some of these line numbers count: as code if any is code, and else as comments.
pub(super) fn code_at(
    change: &ChangedCode,
    path: &str,
    version: Version,
    numbers: &Range<usize>,
) -> Result<Option<(TextScope, std::rc::Rc<Code>)>> {
    for scope in [TextScope::CodeOnly, TextScope::WithComments] {
        if let Some(code) = change.code(path, version, scope)?
            && !code.within(numbers.clone()).is_empty()
        {
            return Ok(Some((scope, code)));
        }
    }
    Ok(None)
}

impl Lines {
    fn of(
        change: &ChangedCode,
        path: &str,
        version: Version,
        scope: TextScope,
        code: &Code,
        cited: &Range<usize>,
    ) -> Result<Self> {
        let marks = code.marks(cited.clone());
        let numbers = code.numbers(cited);
        let bytes: usize = code.lines[cited.clone()].iter().map(|line| line.text.len()).sum();
        let mut twins = Vec::new();
        for other in change.files().iter().filter(|file| file.path != path) {
            if change.code(&other.path, version, scope)?.is_some_and(|code| !code.find(&marks).is_empty()) {
                twins.push(FileRef::of(&other.path).mark);
            }
        }
        Ok(Self {
            version,
            before: code.lines[..cited.start].iter().rev().take(NEIGHBOURS).map(|line| line.mark).collect(),
            after: code.lines[cited.end..].iter().take(NEIGHBOURS).map(|line| line.mark).collect(),
            number: numbers.start,
            are_edited: change.touches(path, version, &numbers),
            are_distinct: bytes >= DISTINCT_BYTES && code.find(&marks).len() == 1,
            twins,
            marks,
        })
    }

    /// How well the code around `range` agrees with the neighbours, from 0 to 1. Near ones weigh more.
    /// With no neighbours to compare, nothing speaks against a place.
    pub fn agreement(&self, code: &Code, range: &Range<usize>) -> f64 {
        let (before, after) = surroundings(code, range);
        let mut found = 0.0;
        let mut possible = 0.0;
        for (neighbours, marks) in [(&self.before, before), (&self.after, after)] {
            for (distance, mark) in neighbours.iter().enumerate() {
                let weight = 0.5_f64.powi(distance as i32);
                possible += weight;
                if marks.contains(mark) {
                    found += weight;
                }
            }
        }
        if possible == 0.0 { 1.0 } else { found / possible }
    }

    /// Whether a line that stood only on one side of them now stands only on the other side of `range`.
    pub fn have_passed_a_neighbour(&self, code: &Code, range: &Range<usize>) -> bool {
        let (before, after) = surroundings(code, range);
        let side = |mark: &Mark, before: &[Mark], after: &[Mark]| match (
            before.contains(mark),
            after.contains(mark),
        ) {
            (true, false) => Some(Ordering::Less),
            (false, true) => Some(Ordering::Greater),
            _ => None,
        };
        self.before.iter().chain(&self.after).any(|mark| {
            let sides = side(mark, &self.before, &self.after).zip(side(mark, &before, &after));
            sides.is_some_and(|(then, now)| then != now)
        })
    }
}

/// The marks before `range` and after it, far enough to allow for new lines among the neighbours.
fn surroundings(code: &Code, range: &Range<usize>) -> (Vec<Mark>, Vec<Mark>) {
    let before = range.start.saturating_sub(2 * NEIGHBOURS)..range.start;
    let after = range.end..code.lines.len().min(range.end + 2 * NEIGHBOURS);
    (code.marks(before), code.marks(after))
}

/// Whether to blame an edited line of a file.
type Choice<'a> = &'a dyn Fn(&str, &EditedLine) -> bool;

/// Chooses the edits that a finding is blamed on.
struct Blame<'a> {
    change: &'a ChangedCode<'a>,
    path: &'a str,
    /// The line numbers in `path` whose edits are the first suspects.
    block: Range<usize>,
    near: usize,
    /// The words of the finding and of its code.
    names: HashSet<String>,
}

impl<'a> Blame<'a> {
    /// The narrowest choice that is not empty: the edits in the block, those in the definitions that it
    /// names, those in its file, or all.
    fn edits(&self, scope: TextScope) -> Result<Vec<(&'a str, LineEdit)>> {
        let is_named = |line: &EditedLine| line.owner.as_ref().is_some_and(|name| self.names.contains(name));
        let is_in_block = |line: &EditedLine| (self.block.start..=self.block.end).contains(&line.number);
        let choices: [Choice; 4] = [
            &|path, line| path == self.path && !self.block.is_empty() && is_in_block(line),
            &|_, line| is_named(line),
            &|path, _| path == self.path,
            &|_, _| true,
        ];
        for is_chosen in choices {
            let mut chosen = Vec::new();
            for file in self.change.files() {
                let edits = self.change.edits(&file.path, scope)?;
                let lines = edits.lines.iter().filter(|line| is_chosen(&file.path, line));
                chosen.extend(lines.map(|line| (file.path.as_str(), line.clone())));
            }
            if chosen.iter().any(|(_, line)| line.is_telling) {
                chosen.retain(|(_, line)| line.is_telling);
            }
            chosen.sort_by_key(|(_, line)| line.number.abs_diff(self.near));
            chosen.truncate(MAX_EDITS);
            chosen.sort_by_key(|(path, line)| (*path, line.number));
            if !chosen.is_empty() {
                return Ok(chosen.into_iter().map(|(path, line)| (path, line.edit)).collect());
            }
        }
        Ok(Vec::new())
    }
}
