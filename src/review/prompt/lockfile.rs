//! A lockfile's edits, with their checksums left out and nothing else.
//!
//! No line is dropped, so each package, version and source that changed is shown. A commit id is a
//! version, and stays.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::diff;
use crate::change::FileChange;
use crate::source::indent;

/// How far above an edit the name of its package is looked for.
const MAX_ENTRY_LINES: usize = 500;

pub fn condensed(file: &FileChange) -> String {
    let lines: Vec<_> = file.new_text().lines().collect();
    let mut ranges_shown = Vec::new();
    for hunk in &file.hunks {
        ranges_shown.push(hunk.new.start.saturating_sub(1)..hunk.new.end.max(hunk.new.start + 1));
        ranges_shown.extend(names_above(&lines, hunk.new.start).into_iter().map(|number| number..number + 1));
    }
    format!(
        "(a lockfile; … stands for a checksum)\n{}",
        diff::rows_condensed(file, ranges_shown, without_checksums)
    )
}

/// The lines that say whose entry an edit is in: its `name`, or the heads of the blocks around it.
fn names_above(lines: &[&str], edit: usize) -> Vec<usize> {
    let mut depth = lines.get(edit).map_or(usize::MAX, |line| indent(line));
    let mut names = Vec::new();
    for number in (edit.saturating_sub(MAX_ENTRY_LINES)..edit.min(lines.len())).rev() {
        let line = lines[number];
        if line.trim_start().trim_start_matches('"').starts_with("name") && indent(line) <= depth {
            names.push(number);
            break;
        }
        if !line.trim().is_empty() && indent(line) < depth {
            depth = indent(line);
            names.push(number);
        }
        if names.len() == 2 {
            break;
        }
    }
    names
}

pub fn without_checksums(line: &str) -> String {
    static CHECKSUM: LazyLock<Regex> = LazyLock::new(|| {
        let algorithm = r"\b(?:sha(?:1|256|384|512)[-:=]|h1:)";
        let key = r#"^\s*"?(?:checksum|integrity|shasum|sha256|content-?hash)"?\s*[:=]\s*"?(?:\w+/)?"#;
        // Nothing but a URL has a slash before it, or anything after it but punctuation.
        Regex::new(&format!(
            r#"(?i-u)((?:^|[\s"]){algorithm}|{key})[A-Za-z0-9+/]{{27,128}}={{0,2}}([\s",}}]|$)"#
        ))
        .expect("the pattern is valid")
    });
    String::from_utf8_lossy(&CHECKSUM.replace_all(line.as_bytes(), "${1}…${2}".as_bytes())).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_checksums_are_left_out() {
        let digits = "0123456789abcdef".repeat(4);
        for (line, shown) in [
            ("checksum = \"@\"", "checksum = \"…\""),
            ("      \"integrity\": \"sha512-@==\",", "      \"integrity\": \"sha512-…\","),
            ("example.org/object-hash v1.2.0 h1:@=", "example.org/object-hash v1.2.0 h1:…"),
            (
                "{ url = \"https://a.example/x.whl\", hash = \"sha256:@\" },",
                "{ url = \"https://a.example/x.whl\", hash = \"sha256:…\" },",
            ),
            ("source = \"git+https://a.example/x#@\"", "source = \"git+https://a.example/x#@\""),
            ("\"rev\": \"@\",", "\"rev\": \"@\","),
            ("\"resolved\": \"https://a.example/sha1-@\",", "\"resolved\": \"https://a.example/sha1-@\","),
        ] {
            assert_eq!(without_checksums(&line.replace('@', &digits)), shown.replace('@', &digits));
        }
    }
}
