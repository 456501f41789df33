//! Leaves out changes to indentation, trailing white space and blank lines, where they have no meaning.
//!
//! Both sides are compared again by what each line means, over the whole file. So in Python, a line that
//! a reindent has moved into another block is shown, even if its own text is unchanged.

use super::condensed::{Condensed, edited_lines};
use crate::mask::MASK;
use crate::source::lines_by_meaning;
use crate::{change, text};

/// Fewer rows than this are not worth a remark.
const MIN_SAVED_ROWS: usize = 16;

pub(super) fn drop_meaningless(one: &mut Condensed) {
    let file = &one.file;
    let rows = edited_lines(&file.hunks);
    if rows < MIN_SAVED_ROWS || file.old.is_none() || file.new.is_none() || !one.remarks.is_empty() {
        return;
    }
    let Some(old) = lines_by_meaning(&file.path, file.old_text()) else { return };
    let Some(mut new) = lines_by_meaning(&file.path, file.new_text()) else { return };
    for (number, line) in new.iter_mut().enumerate() {
        // It may differ in the masked value too.
        if line.contains(MASK) && file.adds_line(number) {
            line.push('\0');
        }
    }
    let as_text = |lines: &[String]| lines.iter().flat_map(|line| [line, "\n"]).collect::<String>();
    let mut hunks = change::hunks(&as_text(&old), &as_text(&new));
    hunks.retain(|hunk| {
        old[hunk.old.clone()].iter().chain(&new[hunk.new.clone()]).any(|line| !line.is_empty())
    });
    let saved = rows.saturating_sub(edited_lines(&hunks));
    if saved >= MIN_SAVED_ROWS {
        let left_out = text::count(saved, "row");
        one.remarks.push(format!("{left_out} left out: only white space with no meaning changed"));
        one.file.to_mut().hunks = hunks;
    }
}
