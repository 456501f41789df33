//! How near a finding lay to the code that the fix changed.
//!
//! A block is worth little if it was for something else. No model judges that here: the finding's line
//! is followed through the edits between the commit and its fix, and compared with what the fix edited.

use serde::{Deserialize, Serialize};

use super::choose::Pick;
use crate::change::{self, FileChange};
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::review::outcome::Finding;

/// A fix often adds a check just above the line that was wrong.
const NEAR_LINES: usize = 3;

/// From worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Nearness {
    Elsewhere,
    FixedFile,
    FixedLines,
}

/// The best over all of the pick's fixes. `None` for a commit that has none.
pub fn of(repo: &Repo, pick: &Pick, finding: &Finding) -> Result<Option<Nearness>> {
    let reviewed = if finding.old_side { pick.commit.parents[0] } else { pick.commit.id };
    let mut best = None;
    for fix in &pick.fixes {
        let seen = text_at(repo, reviewed, &finding.file)?;
        let before_fix = text_at(repo, fix.commit.parents[0], &finding.file)?;
        let after_fix = text_at(repo, fix.commit.id, &finding.file)?;
        best = best.max(Some(compare(finding.line, &seen, &before_fix, &after_fix)));
    }
    Ok(best)
}

/// Empty if the commit has no such text.
fn text_at(repo: &Repo, commit: ObjectId, path: &str) -> Result<String> {
    let side = repo.side_at(repo.tree_of(commit)?, path)?;
    Ok(side.as_ref().and_then(change::Side::text).unwrap_or_default().into())
}

/// `line` is in `seen`, counted from 1.
fn compare(line: Option<usize>, seen: &str, before_fix: &str, after_fix: &str) -> Nearness {
    let fixed = change::hunks(before_fix, after_fix);
    if fixed.is_empty() {
        return Nearness::Elsewhere;
    }
    let Some(line) = line else { return Nearness::FixedFile };
    let mut meanwhile = FileChange::new(String::new(), None, None, None);
    meanwhile.hunks = change::hunks(seen, before_fix);
    let line = meanwhile.new_line_for_old(line.saturating_sub(1));
    if fixed.iter().any(|hunk| hunk.old.start <= line + NEAR_LINES && line < hunk.old.end + NEAR_LINES) {
        Nearness::FixedLines
    } else {
        Nearness::FixedFile
    }
}
