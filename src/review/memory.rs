//! Findings from earlier reviews, and which of them belong to the change at hand.

use std::collections::HashSet;

use super::case::{Case, Work};
use super::moves::AddedLines;
use super::sources::Sources;
use super::{Subject, Workspace};
use crate::error::{Error, Result};
use crate::mask::mask_data;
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
        let mut added = AddedLines::new(sources);
        let mut cases = Vec::new();
        for mut case in workspace.store.read_all::<Case>("findings")? {
            let earlier = case.work.clone();
            let was_only_advice = case.decided.is_empty() && case.waived.is_none();
            let is_elsewhere = sources.changed(&case.finding.file).is_none();
            if earlier.base.is_some() != work.base.is_some() || (was_only_advice && is_elsewhere) {
                continue;
            }
            let has_cause = case.causes.iter().any(|path| sources.changed(path).is_some());
            let home = match sources.changed(&case.finding.file) {
                Some(file) => Some(file.path.clone()),
                None => added
                    .new_home(&earlier)?
                    .or_else(|| (has_cause && earlier.added.is_empty()).then(|| case.finding.file.clone())),
            };
            if let Some(path) = &home {
                case.relocate(path, sources)?;
            }
            let is_continued = (earlier.branch.is_some() && earlier.branch == work.branch)
                || earlier.commit.as_ref().is_some_and(|commit| commits.contains(commit))
                || is_unnamed(&earlier);
            let is_unlanded = work.base.is_some() && !has_landed(&case, sources)?;
            if is_continued && is_unlanded && case.place.is_none() {
                added.follow_split(&mut case)?;
            }
            if home.is_none() && case.place.is_none() {
                continue;
            }
            let is_carried = is_unlanded
                && (is_continued
                    || added.holds_most(&case.finding.file, &earlier.added)?
                    || added.holds_most(&case.finding.file, &case.code.cited)?);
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
