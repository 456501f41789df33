//! What the author says a change is for. It is remembered for later reviews of the same work.
//!
//! Work has no id. It is known again by its added lines, which outlast a rebase, a squash and a new
//! branch name; or, after a rewrite, by its branch and base. Neither holds once the work has landed.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Review, Workspace};
use crate::error::{Context, Error, Result};
use crate::guard::Guard;
use crate::mask::Masked;
use crate::source::{Mark, squash};
use crate::text;

const RECORD: &str = "intents";
const MAX_BYTES: usize = 8_000;
const MAX_REMEMBERED: usize = 20;
const MAX_MARKS: usize = 200;

/// Masked, and never empty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Intent(String);

#[derive(Default, Serialize, Deserialize)]
struct Remembered {
    /// Newest first.
    intents: Vec<(Work, Intent)>,
}

#[derive(Serialize, Deserialize)]
struct Work {
    branch_and_base: Mark,
    paths: HashSet<Mark>,
    added: HashSet<Mark>,
}

impl Intent {
    /// The value of `--intent`: the text itself, or `@FILE`.
    pub fn read(argument: &str, workspace: &Workspace) -> Result<Self> {
        let text = match argument.strip_prefix('@') {
            Some(path) => read_file(path, workspace)?,
            None => argument.to_owned(),
        };
        let text = text.trim().replace("\r\n", "\n");
        if text.is_empty() {
            return Err(Error::new("the intent is empty")
                .hint("Say what the change is for, or leave `--intent` out."));
        }
        if text.len() > MAX_BYTES {
            return Err(Error::new(format!(
                "the intent is over {} KB, too long for every prompt",
                MAX_BYTES / 1000
            ))
            .hint("Say in a paragraph what the change is for."));
        }
        Ok(Self(Masked::text(&text).as_str().into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The one that was given now, or else the one that was last given for this work.
    pub(super) fn of(review: &Review) -> Result<Option<Self>> {
        let given = review.request.intent.clone();
        if review.subject.range.is_none() || review.request.replays_history {
            return Ok(given);
        }
        let store = &review.workspace.store;
        // To forget an intent only makes a review stricter.
        let Remembered { mut intents } = store.read(RECORD).ok().flatten().unwrap_or_default();
        if given.is_none() && intents.is_empty() {
            return Ok(None);
        }
        let mut work = Work::of(review);
        let earlier =
            intents.iter().position(|(earlier, _)| earlier.goes_on_in(&work)).map(|at| intents.remove(at));
        let Some(intent) = given.or(earlier.map(|(_, intent)| intent)) else { return Ok(None) };
        if !review.request.dry_run {
            work.added = work.added.into_iter().take(MAX_MARKS).collect();
            intents.insert(0, (work, intent.clone()));
            intents.truncate(MAX_REMEMBERED);
            store.write(RECORD, &Remembered { intents })?;
        }
        Ok(Some(intent))
    }
}

fn read_file(path: &str, workspace: &Workspace) -> Result<String> {
    let attempt = format!("cannot read the intent in {path}");
    let hint = "Check the path. For an intent that starts with `@`, put a space before it.";
    let real = std::fs::canonicalize(path).hint(&attempt, hint)?;
    let guard = Guard::new(&workspace.settings()?, &workspace.store)?;
    if guard.never_sends(path) || guard.never_sends(&workspace.relative(&real)) {
        return Err(Error::new(format!("{path} is a secret or withheld file, so it cannot hold the intent"))
            .hint("Give the text itself: `--intent TEXT`."));
    }
    Ok(text::decode(&std::fs::read(&real).hint(&attempt, hint)?).into_owned())
}

impl Work {
    fn of(review: &Review) -> Self {
        let range = review.subject.range.as_ref().expect("only a range is work");
        let mut work = Self {
            branch_and_base: Mark::of([range.branch.clone().unwrap_or_default(), range.origin.to_string()]),
            paths: HashSet::new(),
            added: HashSet::new(),
        };
        for file in &review.subject.files {
            work.paths.insert(Mark::of([&file.path]));
            let added = file.new_text().lines().enumerate().filter(|(number, _)| file.adds_line(*number));
            let telling = added.map(|(_, line)| squash(line)).filter(|line| line.len() >= 8);
            work.added.extend(telling.map(|line| Mark::of([&file.path, &line])));
        }
        work
    }

    fn goes_on_in(&self, later: &Self) -> bool {
        let is_rewritten =
            self.branch_and_base == later.branch_and_base && !self.paths.is_disjoint(&later.paths);
        let kept = self.added.intersection(&later.added).count();
        is_rewritten || (kept > 0 && kept * 2 >= self.added.len())
    }
}
