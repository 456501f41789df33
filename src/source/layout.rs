//! Each line of a file without the white space at its ends, wherever that has no meaning.
//!
//! The prompt leaves out lines that were only indented again. That must hide no edit, so white space
//! stays inside a string and after a backslash, and where indentation is syntax it becomes the depth of
//! the block.

use super::indent;
use super::syntax::{LineRules, Syntax};

/// One entry for each line, which is empty for a blank one. Two lines mean the same if their entries are
/// equal. Nothing if that cannot be told for this file.
pub fn lines_by_meaning(path: &str, text: &str) -> Option<Vec<String>> {
    let syntax = Syntax::of(path, text).wary_of_strings(text)?;
    let mut lines = Vec::new();
    let mut open_indents: Vec<&str> = Vec::new();
    let mut is_continued = false;
    for (stripped, line) in syntax.strip(text).iter().zip(text.split_inclusive('\n')) {
        let mut line = line.trim_end_matches('\n');
        if syntax.ignores_line_ends() {
            line = line.trim_end_matches('\r');
        }
        let own_indent = &line[..indent(line)];
        let mut meaning = String::new();
        if stripped.starts_in_string || is_continued {
            meaning += "|";
        } else {
            line = line.trim_start_matches([' ', '\t']);
        }
        if syntax.line_rules == LineRules::Indented
            && stripped.starts_statement
            && !is_continued
            && !stripped.text.is_empty()
        {
            meaning += &depth(&mut open_indents, own_indent);
        }
        // After a backslash, a space keeps the line from going on.
        is_continued = line.trim_end().ends_with('\\');
        if !(stripped.ends_in_string || is_continued) {
            line = line.trim_end_matches([' ', '\t']);
        }
        lines.push(meaning + line);
    }
    Some(lines)
}

/// The nesting of a statement. Indentation that fits no open block is an error, and is kept as it is.
fn depth<'a>(open: &mut Vec<&'a str>, own: &'a str) -> String {
    if let Some(level) = open.iter().position(|outer| *outer == own) {
        open.truncate(level + 1);
    } else if own.starts_with(open.last().unwrap_or(&"")) && (own.is_empty() || !open.is_empty()) {
        open.push(own);
    } else {
        return format!("{own:?} ");
    }
    format!("{} ", open.len())
}
