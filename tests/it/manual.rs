//! The manual's links lead somewhere, and its commands and source files exist.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::Sandbox;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(PathBuf, String)> {
    let mut paths = Vec::new();
    for place in ["README.md", "runbook.md", "CHANGELOG.md", "docs", "plugin/skills", "install/skills"] {
        paths.extend(files_in(place).filter(|path| path.extension().is_some_and(|ending| ending == "md")));
    }
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn files_in(place: &str) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(Path::new(CHECKOUT).join(place)).into_iter();
    entries.map(|entry| entry.unwrap().into_path())
}

/// The groups of each match in the manual, with its page. There must be many.
fn mentions<const GROUPS: usize>(pattern: &str) -> Vec<(PathBuf, [String; GROUPS])> {
    let pattern = Regex::new(pattern).unwrap();
    let mut found = Vec::new();
    for (page, text) in pages() {
        for mention in pattern.captures_iter(&text) {
            found.push((page.clone(), mention.extract().1.map(String::from)));
        }
    }
    assert!(found.len() > 20, "{pattern} finds too little");
    found
}

/// As GitHub makes them from headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap().to_lowercase();
    let headings = text.lines().filter_map(|line| line.strip_prefix('#'));
    let is_dropped = |c: char| !c.is_alphanumeric() && c != ' ' && c != '-';
    headings.map(|heading| heading.replace(is_dropped, "").trim().replace(' ', "-")).collect()
}

#[test]
fn links_lead_to_a_file_and_a_heading() {
    for (page, [path, anchor]) in mentions(r"\]\(([^)#:]*)#?([^):]*)\)") {
        // The published crate has no workflows.
        if path.contains(".github") {
            continue;
        }
        let target = if path.is_empty() { page.clone() } else { page.with_file_name(&path) };
        assert!(target.exists(), "{}: {path}", page.display());
        assert!(anchor.is_empty() || anchors(&target).contains(&anchor), "{}: #{anchor}", page.display());
    }
}

#[test]
fn commands_have_the_flags_that_they_are_shown_with() {
    let sandbox = Sandbox::empty();
    let mut helps = BTreeMap::new();
    for (page, [command, rest]) in mentions(r"(?m)(?:`|^ {4}|^\$ |&& )gainsay ([a-z]+)([^`\n#&|]*)") {
        let ask = || sandbox.gainsay(&["help", &command]).expect(0).stdout;
        let help = helps.entry(command.clone()).or_insert_with(ask);
        for flag in rest.split([' ', '=']).filter(|word| word.starts_with("--")) {
            assert!(help.split_whitespace().any(|word| word == flag), "{}: {command} {flag}", page.display());
        }
    }
}

#[test]
fn the_source_files_that_are_named_exist() {
    let sources: Vec<_> = files_in("src").chain(files_in("tests")).collect();
    for (page, [name]) in mentions(r"`([\w/]+\.rs|(?:src|tests)/[\w/]+/)`") {
        assert!(sources.iter().any(|source| source.ends_with(&name)), "{}: {name}", page.display());
    }
}
