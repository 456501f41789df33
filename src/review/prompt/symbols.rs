//! The names that a change touches, and where text uses them.
//!
//! They serve twice: to show reviewers the callers of what changed, and to make a file's stored answer
//! stale when a definition that it uses is edited. A name is found as a whole word, with no parser, so
//! a wrong match costs only some context or one more call.

use std::collections::{BTreeMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};

use crate::change::FileChange;
use crate::source::{Outline, is_word_char};
use crate::text;

/// Names that nearly every file has for something of its own.
const UBIQUITOUS: [&str; 16] = [
    "new",
    "main",
    "init",
    "__init__",
    "constructor",
    "default",
    "from",
    "fmt",
    "get",
    "set",
    "len",
    "test",
    "tests",
    "String",
    "toString",
    "Error",
];

#[derive(Debug, Clone)]
pub struct Symbol {
    pub name: String,
    /// Changes when the definition does.
    pub digest: String,
    /// Whether code from before the change can be using it.
    pub existed: bool,
}

/// The definitions that the change adds, edits or removes. A file with none is known by its name.
pub fn touched(file: &FileChange, outline: &Outline) -> Vec<Symbol> {
    let before = Outline::of(file.old_text());
    let lines: Vec<_> = file.new_text().lines().collect();
    let mut spans = BTreeMap::<&str, Vec<std::ops::Range<usize>>>::new();
    for hunk in &file.hunks {
        for definition in hunk.old.clone().filter_map(|line| before.around(line)) {
            spans.entry(&definition.name).or_default();
        }
        for definition in hunk.new.clone().filter_map(|line| outline.around(line)) {
            spans.entry(&definition.name).or_default();
        }
    }
    for definition in outline.definitions() {
        spans.entry(&definition.name).and_modify(|spans| spans.push(definition.lines.clone()));
    }
    // Nothing outside a C file can use what it declares `static`.
    let is_local = |line: &str| file.path.ends_with(".c") && line.starts_with("static ");
    let old_lines: Vec<_> = file.old_text().lines().collect();
    let usable = before.definitions().iter().filter(|old| !is_local(old_lines[old.lines.start]));
    let known: HashSet<_> = usable.map(|old| &*old.name).collect();
    let mut symbols: Vec<_> = (spans.into_iter())
        .filter(|(name, _)| name.len() >= 3 && !UBIQUITOUS.contains(name))
        .filter(|(name, spans)| known.contains(name) || spans.iter().any(|span| !is_local(lines[span.start])))
        .map(|(name, spans)| Symbol {
            name: name.into(),
            digest: text::digest(spans.into_iter().flat_map(|span| &lines[span])),
            existed: known.contains(name),
        })
        .collect();
    let name = file.path.rsplit('/').next().expect("a split has a last part");
    if symbols.is_empty() && outline.definitions().is_empty() && name.contains('.') {
        symbols.push(Symbol { name: name.into(), digest: file.digest(), existed: false });
    }
    symbols
}

/// Finds many names at once, as whole words.
pub struct Finder {
    automaton: AhoCorasick,
    names: Vec<String>,
}

impl Finder {
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        let names: Vec<_> =
            names.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&names);
        Self { automaton: automaton.expect("a change has a bounded number of short names"), names }
    }

    /// Each use, with its byte offset.
    pub fn uses<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (&'a str, usize)> {
        let in_word = |byte: Option<&u8>| byte.is_some_and(|&byte| is_word_char(byte.into()));
        self.automaton.find_iter(text).filter_map(move |found| {
            let name = &self.names[found.pattern()];
            let next = text.get(found.end());
            let whole = !in_word(next) && !in_word(text[..found.start()].last());
            // A plain word also turns up in prose and as a variable, so only a call counts.
            let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase());
            let is_use = whole && (!is_plain || next == Some(&b'('));
            if is_use { Some((name.as_str(), found.start())) } else { None }
        })
    }
}
