//! Keeps an intent for later reviews of the same work, so that it is typed once.
//!
//! Work has no id. It is known again by its added lines, which outlast a rebase, a squash and a new
//! branch name; or, after a rewrite, by its branch and base. Neither holds once the work has landed.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::context::Review;
use super::intent::Intent;
use crate::error::Result;
use crate::source::{Mark, squash};

const RECORD: &str = "intents";
const MAX_REMEMBERED: usize = 20;
const MAX_MARKS: usize = 200;

impl Intent {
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
        let mut work = IntentSubject::of(review);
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

#[derive(Default, Serialize, Deserialize)]
struct Remembered {
    /// Newest first.
    intents: Vec<(IntentSubject, Intent)>,
}

#[derive(Serialize, Deserialize)]
struct IntentSubject {
    branch_and_base: Mark,
    paths: HashSet<Mark>,
    added: HashSet<Mark>,
}

impl IntentSubject {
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
