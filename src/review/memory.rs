//! Findings from earlier reviews, and which of them belong to the change at hand.

use std::collections::{HashMap, HashSet};

use super::case::{self, Case, Work};
use super::sources::Sources;
use super::{Subject, Workspace};
use crate::egress::mask_data;
use crate::error::{Error, Result};
use crate::store::Store;

pub struct Memory {
    /// The work under review.
    pub work: Work,
    /// Earlier cases about files of this change, moved to where their code is now.
    pub cases: Vec<Remembered>,
}

pub struct Remembered {
    pub case: Case,
    /// Whether it stays open even if nobody raises it again.
    pub is_carried: bool,
}

impl Memory {
    pub fn recall(workspace: &Workspace, subject: &Subject, sources: &Sources) -> Result<Self> {
        let (mut work, mut commits) = (Work::default(), HashSet::new());
        if let Some(range) = &subject.range {
            let on_the_way = workspace.repo()?.commits_between(&range.known(), &range.tips())?;
            work.base = Some(range.base.to_string());
            work.branch = range.branch.clone();
            work.commit = on_the_way.first().map(ToString::to_string);
            commits.extend(on_the_way.iter().map(ToString::to_string));
        }
        // Work begun on a protected branch, or on none, often gets its own branch only later.
        let is_unnamed = |earlier: &Work| {
            let protects = |branch: &String| subject.range.iter().any(|range| range.trunk.protects(branch));
            earlier.base == work.base
                && earlier.commit.is_none()
                && earlier.branch.as_ref().is_none_or(protects)
        };
        let mut added = AddedLines { sources, by_path: HashMap::new() };
        let mut cases = Vec::new();
        for mut case in workspace.store.read_all::<Case>("findings")? {
            let earlier = case.work.clone();
            let was_only_advice = case.decided.is_empty() && case.waived.is_none();
            let is_elsewhere = sources.changed(&case.finding.file).is_none();
            if earlier.base.is_some() != work.base.is_some() || (was_only_advice && is_elsewhere) {
                continue;
            }
            let has_cause = case.causes.iter().any(|path| sources.changed(path).is_some());
            let path = match sources.changed(&case.finding.file) {
                Some(file) => file.path.clone(),
                None => match added.new_home(&earlier)? {
                    Some(path) => path,
                    None if has_cause && earlier.added.is_empty() => case.finding.file.clone(),
                    None => continue,
                },
            };
            case.relocate(&path, sources)?;
            let is_same_work = (earlier.branch.is_some() && earlier.branch == work.branch)
                || earlier.commit.as_ref().is_some_and(|commit| commits.contains(commit))
                || is_unnamed(&earlier)
                || added.holds_most(&path, &earlier.added)?
                || added.holds_most(&path, &case.code.cited)?;
            let is_carried = work.base.is_some() && is_same_work && !has_landed(&case, sources)?;
            cases.push(Remembered { case, is_carried });
        }
        Ok(Self { work, cases })
    }

    /// Lines for later prompts, so that reviewers stop repeating what a person has waived.
    pub fn waived_patterns(store: &Store, sources: &Sources) -> Result<Vec<String>> {
        let waived = store.waivers()?.into_iter().filter_map(|waiver| find(store, &waiver.id).ok());
        let mut patterns = Vec::new();
        for mut case in waived {
            let path = case.finding.file.clone();
            case.relocate(&path, sources)?;
            // A waiver that has lapsed must not talk reviewers out of looking again.
            if let Some(waived) = case
                .waived
                .as_ref()
                .filter(|waived| case.place.is_some() && waived.code.cited == case.code.cited)
            {
                let pattern =
                    format!("- {path}: {} (waived: {})\n", case.finding.claim, waived.decision.reason);
                patterns.push((
                    sources.changed(&path).is_none(),
                    std::cmp::Reverse(waived.decision.time.clone()),
                    pattern,
                ));
            }
        }
        patterns.sort();
        Ok(patterns.into_iter().take(10).map(|(.., pattern)| pattern).collect())
    }
}

/// Whether the work that a finding was raised against is part of the base by now.
fn has_landed(case: &Case, sources: &Sources) -> Result<bool> {
    let Some(old) = sources.changed(&case.finding.file).and_then(|file| file.old.as_ref()) else {
        return Ok(false);
    };
    let Some(before) = sources.get(&case.finding.file, true)? else { return Ok(false) };
    if case.work.old_file.as_ref() == Some(&old.id) {
        return Ok(false);
    }
    let marks: HashSet<_> = before.marks().iter().collect();
    Ok(match case.finding.old_side {
        true => case.place.is_none(),
        false => !case.work.added.is_empty() && case.work.added.iter().all(|mark| marks.contains(mark)),
    })
}

/// The marks of each changed file's added lines, worked out when first needed.
struct AddedLines<'a> {
    sources: &'a Sources<'a>,
    by_path: HashMap<String, HashSet<String>>,
}

impl AddedLines<'_> {
    fn holds_most(&mut self, path: &str, marks: &[String]) -> Result<bool> {
        let Some(file) = self.sources.changed(path).filter(|_| !marks.is_empty()) else { return Ok(false) };
        if !self.by_path.contains_key(path) {
            self.by_path.insert(path.into(), case::added_marks(file, self.sources)?.into_iter().collect());
        }
        Ok(marks.iter().filter(|mark| self.by_path[path].contains(*mark)).count() * 2 >= marks.len())
    }

    /// The file that earlier work has moved to, where git cannot tell because the base never had it.
    fn new_home(&mut self, earlier: &Work) -> Result<Option<String>> {
        for file in self.sources.files.iter().filter(|file| file.old.is_none() || file.renamed_from.is_some())
        {
            let same_origin = earlier.old_file.is_some()
                && earlier.old_file.as_ref() == file.old.as_ref().map(|old| &old.id);
            if same_origin || self.holds_most(&file.path, &earlier.added)? {
                return Ok(Some(file.path.clone()));
            }
        }
        Ok(None)
    }
}

/// The case with this id, which may be anything that a user typed.
pub fn find(store: &Store, id: &str) -> Result<Case> {
    let name = id.trim().to_lowercase();
    let found = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric())
        .then(|| store.read(&format!("findings/{name}")));
    found.transpose()?.flatten().ok_or_else(|| {
        Error::new(format!("no finding has the id `{id}`"))
            .hint("Run `gainsay report` to see the ids of the last review.")
    })
}

pub fn save(store: &Store, case: &Case) -> Result<()> {
    store.write(&format!("findings/{}", case.finding.id), &mask_data(case))
}
