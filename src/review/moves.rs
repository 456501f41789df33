//! Follows a finding's code into another file, where git cannot tell because the base never had it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::case::{self, Case, Work};
use super::outcome::Disposition;
use super::sources::Sources;
use crate::error::Result;

/// The marks of each changed file's added lines, worked out when first needed.
pub struct AddedLines<'a> {
    sources: &'a Sources<'a>,
    by_path: HashMap<String, HashSet<String>>,
}

impl<'a> AddedLines<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, by_path: HashMap::new() }
    }

    pub fn holds_most(&mut self, path: &str, marks: &[String]) -> Result<bool> {
        let Some(file) = self.sources.changed(path).filter(|_| !marks.is_empty()) else { return Ok(false) };
        if !self.by_path.contains_key(path) {
            self.by_path.insert(path.into(), case::added_marks(file, self.sources)?.into_iter().collect());
        }
        let added = &self.by_path[path];
        Ok(marks.iter().filter(|mark| added.contains(*mark)).count() * 2 >= marks.len())
    }

    /// The other changed files that could be mistaken for a later home of this case's code.
    pub fn lookalikes(&mut self, case: &Case) -> Result<BTreeSet<String>> {
        let mut paths = BTreeSet::new();
        for file in self.sources.files.iter().filter(|file| file.path != case.finding.file) {
            if self.holds_most(&file.path, &case.code.cited)?
                || self.holds_most(&file.path, &case.work.added)?
            {
                paths.insert(file.path.clone());
            }
        }
        Ok(paths)
    }

    /// The file that earlier work has moved to as a whole.
    pub fn new_home(&mut self, earlier: &Work) -> Result<Option<String>> {
        for file in self.sources.files.iter().filter(|file| file.old.is_none() || file.renamed_from.is_some())
        {
            let same_origin = earlier.old_file.is_some()
                && earlier.old_file.as_ref() == file.old.as_ref().map(|old| &old.id);
            if same_origin
                || (!earlier.lookalikes.contains(&file.path)
                    && self.holds_most(&file.path, &earlier.added)?)
            {
                return Ok(Some(file.path.clone()));
            }
        }
        Ok(None)
    }

    /// Moves a case whose cited lines have left their file to one that has newly gained them.
    pub fn follow_split(&mut self, case: &mut Case) -> Result<()> {
        let is_over = case.decided.last().is_none_or(|last| last.disposition == Disposition::Fixed);
        if case.finding.old_side || is_over {
            return Ok(());
        }
        for file in self.sources.files {
            if case.work.lookalikes.contains(&file.path) || !self.holds_most(&file.path, &case.code.cited)? {
                continue;
            }
            let mut moved = case.clone();
            moved.relocate(&file.path, self.sources)?;
            if moved.place.is_some() {
                // The likeness may be chance, so its judge sees the former file too.
                moved.causes.extend(self.sources.changed(&case.finding.file).map(|file| file.path.clone()));
                *case = moved;
                break;
            }
        }
        Ok(())
    }
}
