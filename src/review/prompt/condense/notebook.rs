//! Leaves out what a notebook's cells printed. Their source is shown as any other text is.
//!
//! Outputs change on every run, and one picture can be larger than all the code. They are found by the
//! layout in which Jupyter saves them, and left out only where those lines are one whole JSON list.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::IgnoredAny;

use super::condensed::{Condensed, edited_lines};
use crate::source::indent;
use crate::text;

pub fn is_notebook(path: &str) -> bool {
    path.to_lowercase().ends_with(".ipynb")
}

pub(super) fn drop_outputs(one: &mut Condensed) {
    if !is_notebook(&one.file.path) {
        return;
    }
    let rows = edited_lines(&one.file.hunks);
    one.hide(&outputs(one.file.old_text()), &outputs(one.file.new_text()));
    let saved = rows - edited_lines(&one.file.hunks);
    if saved > 0 {
        one.remarks.push(format!("{} of the cells' outputs left out", text::count(saved, "row")));
    }
}

/// For an output that is shown all the same: beside an edit, or in a notebook that is all on one line.
pub fn without_pictures(line: &str) -> String {
    static PICTURE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"("image/[a-z]+": ?")[A-Za-z0-9+/=\\]{100,}""#).expect("the pattern is valid")
    });
    PICTURE.replace_all(line, "${1}…\"").into_owned()
}

/// The lines inside each list of outputs. Each must be one JSON list, so that no source hides in it.
fn outputs(text: &str) -> Vec<Range<usize>> {
    let lines: Vec<_> = text.lines().collect();
    let mut found = Vec::new();
    let mut number = 0;
    while let Some(line) = lines.get(number) {
        number += 1;
        if line.trim() != "\"outputs\": [" {
            continue;
        }
        let length = lines[number..].iter().take_while(|inner| indent(inner) > indent(line)).count();
        let inside = number..number + length;
        if serde_json::from_str::<Vec<IgnoredAny>>(&format!("[{}]", lines[inside.clone()].join("\n"))).is_ok()
        {
            found.push(inside);
        }
        number += length;
    }
    found
}
