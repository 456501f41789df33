//! Sends a reviewer only what has changed in a large file since its last answer on that file.
//!
//! That takes the text which it answered on, and git may never have had it, so the masked text is stored.
//! It is remembered only once the answer's findings have been recorded. Serious ones then live on by
//! themselves, and the later answer takes over the minor ones that still apply.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::change::{Content, FileChange, Side};
use crate::error::Result;
use crate::mask::verbatim;
use crate::review::context::Review;
use crate::review::prompt::{Assignment, Item, ItemKind};
use crate::source::Mark;
use crate::store::Store;
use crate::text;

/// A smaller diff is sent whole again, which gives the reviewer more to go on for little.
const MIN_BODY_BYTES: usize = 6_000;
const MAX_TEXT_BYTES: usize = 2 << 20;

/// A reviewer's last answer on one file.
#[derive(Serialize, Deserialize)]
pub struct LastAnswer {
    /// The name of the stored text.
    #[serde(serialize_with = "verbatim")]
    text: String,
    /// The versions of the definitions in other changed files that it used then.
    uses: HashSet<Mark>,
    /// The stored answers that cover it.
    #[serde(serialize_with = "verbatim")]
    pub answers: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredText {
    /// The guard has masked it already, and to scan it again would double the time that takes.
    #[serde(serialize_with = "verbatim")]
    masked: String,
}

/// A [`LastAnswer`] that has yet to be stored.
pub struct Answered {
    name: String,
    path: String,
    last: LastAnswer,
}

/// The file of an item that is worth sending in steps.
fn large_file<'a>(review: &Review<'a>, assignment: &Assignment, item: &Item) -> Option<&'a FileChange> {
    let is_large = item.kind == ItemKind::Read && item.body(assignment.detail()).len() >= MIN_BODY_BYTES;
    let file = review.sources.changed(&item.paths[0])?;
    let has_text = (1..=MAX_TEXT_BYTES).contains(&file.new_text().len());
    if is_large && has_text && review.subject.range.is_some() { Some(file) } else { None }
}

/// All about a file but its new content must be as it was, since the step shows nothing else.
fn name(assignment: &Assignment, item: &Item, file: &FileChange) -> String {
    let old = file.old.as_ref().map_or("", |old| &old.id);
    format!("answers/files/{}", text::digest([&assignment.asked, &item.heading, old]))
}

/// The step from the reviewer's last answer as rows, if that is much less than the whole diff. A record
/// that is missing or damaged only means that the whole is sent.
pub fn step(review: &Review, assignment: &Assignment, item: &Item) -> Option<(String, LastAnswer)> {
    let store = &review.workspace.store;
    let file = large_file(review, assignment, item)?;
    let last: LastAnswer = store.read(&name(assignment, item, file)).ok()??;
    let StoredText { masked } = store.read(&last.text).ok()??;
    let then = Side { content: Content::Text(masked), ..file.new.clone()? };
    let since = FileChange::new(file.path.clone(), None, Some(then), file.new.clone());
    let rows = item.rows_since(&since, &last.uses, assignment.detail());
    // With no row, all that changed is inside a masked value, or is a definition that it no longer uses.
    let saves_half = !rows.is_empty() && rows.len() * 2 <= item.body(assignment.detail()).len();
    if saves_half { Some((rows, last)) } else { None }
}

pub fn answered(
    review: &Review,
    assignment: &Assignment,
    item: &Item,
    answers: Vec<String>,
) -> Option<Answered> {
    let file = large_file(review, assignment, item)?;
    let last = LastAnswer {
        text: format!("answers/texts/{}", file.new.as_ref()?.id),
        uses: item.used_versions(),
        answers,
    };
    Some(Answered { name: name(assignment, item, file), path: file.path.clone(), last })
}

pub fn remember(review: &Review, answered: &[Answered]) -> Result<()> {
    let store: &Store = &review.workspace.store;
    let mut written = HashSet::new();
    for Answered { name, path, last } in answered {
        if let Some(file) = review.sources.changed(path)
            && written.insert(&last.text)
        {
            store.write(&last.text, &StoredText { masked: file.new_text().into() })?;
        }
        store.write(name, last)?;
    }
    Ok(())
}
