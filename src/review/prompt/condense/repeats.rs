//! States an edit that is made many times once, and says where it is made.
//!
//! An edit is either one text put for another throughout a line, as by a rename, or one whole hunk, as
//! with a licence header. A line counts only if that edit, and nothing else, turns its old text into its new.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::condensed::Condensed;
use crate::change::Hunk;
use crate::mask::MASK;
use crate::source::is_word_char;
use crate::text;

/// Fewer are shown as they are.
const MIN_REPEATS: usize = 20;
/// The first few stay rows, so that the edit is seen in its surroundings.
const SHOWN_REPEATS: usize = 3;
const MAX_EDIT_BYTES: usize = 2_000;
/// How many places in one file a remark lists.
const LISTED_PLACES: usize = 6;

#[derive(PartialEq, Eq, Hash)]
enum RepeatedEdit {
    InLine { from: String, to: String },
    Lines { removed: String, added: String },
}

pub(super) fn name_repeats(files: &mut [&mut Condensed]) {
    let mut places = HashMap::<RepeatedEdit, Vec<(usize, Hunk)>>::new();
    for (position, one) in files.iter().enumerate() {
        for (edit, hunk) in edits(one) {
            places.entry(edit).or_default().push((position, hunk));
        }
    }
    let mut by_file = BTreeMap::<usize, BTreeMap<Arc<str>, Vec<Hunk>>>::new();
    for (edit, places) in places.into_iter().filter(|(_, places)| places.len() >= MIN_REPEATS) {
        let spelled: Arc<str> = edit.spelled_out().into();
        for (position, hunk) in places.into_iter().skip(SHOWN_REPEATS) {
            by_file.entry(position).or_default().entry(spelled.clone()).or_default().push(hunk);
        }
    }
    for (position, edits) in by_file {
        let one = &mut files[position];
        let mut hidden = Vec::new();
        for (spelled, hunks) in edits {
            let lines: Vec<_> =
                hunks.iter().take(LISTED_PLACES).map(|hunk| (hunk.new.start + 1).to_string()).collect();
            let more = hunks.len() - lines.len();
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            let (name, _) = spelled.split_once(':').expect("it starts with its name");
            one.remarks.push(format!("{name} at line {}{more}", lines.join(", ")));
            one.repeats.push(spelled);
            hidden.extend(hunks);
        }
        hidden.sort_by_key(|hunk| (hunk.old.start, hunk.new.start));
        let (mut old, mut new): (Vec<_>, Vec<_>) =
            hidden.into_iter().map(|hunk| (hunk.old, hunk.new)).unzip();
        old.retain(|lines| !lines.is_empty());
        new.retain(|lines| !lines.is_empty());
        one.hide(&old, &new);
    }
}

/// A new or deleted file is no repeat of anything, and masked values may differ unseen.
fn edits(one: &Condensed) -> Vec<(RepeatedEdit, Hunk)> {
    let file = &one.file;
    if file.old.is_none() || file.new.is_none() {
        return Vec::new();
    }
    let old: Vec<_> = file.old_text().split_inclusive('\n').collect();
    let new: Vec<_> = file.new_text().split_inclusive('\n').collect();
    let is_plain =
        |before: &str, after: &str| before.len() + after.len() <= MAX_EDIT_BYTES && !after.contains(MASK);
    let mut edits = Vec::new();
    for hunk in &file.hunks {
        if hunk.old.len() == hunk.new.len() {
            for (before, after) in hunk.old.clone().zip(hunk.new.clone()) {
                if is_plain(old[before], new[after])
                    && let Some(edit) = replacement(old[before], new[after])
                {
                    edits.push((edit, Hunk { old: before..before + 1, new: after..after + 1 }));
                }
            }
        } else {
            let removed = old[hunk.old.clone()].concat();
            let added = new[hunk.new.clone()].concat();
            if is_plain(&removed, &added) {
                edits.push((RepeatedEdit::Lines { removed, added }, hunk.clone()));
            }
        }
    }
    edits
}

/// The replacement of whole words that makes one line of the other: of the first word that differs, or
/// else of all from the first difference to the last.
fn replacement(old: &str, new: &str) -> Option<RepeatedEdit> {
    let old_tokens = tokens(old);
    let new_tokens = tokens(new);
    let same_start = old_tokens.iter().zip(&new_tokens).take_while(|(a, b)| a == b).count();
    let old_rest = &old_tokens[same_start..];
    let new_rest = &new_tokens[same_start..];
    let same_end = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let first_word = (old_rest.first()?.to_string(), new_rest.first()?.to_string());
    let span =
        (old_rest[..old_rest.len() - same_end].concat(), new_rest[..new_rest.len() - same_end].concat());
    let is_exact = |(from, to): &(String, String)| {
        from.contains(|c: char| !c.is_whitespace())
            && !from.contains('\n')
            && !to.contains('\n')
            && old.replace(from, to) == new
    };
    [first_word, span].into_iter().find(is_exact).map(|(from, to)| RepeatedEdit::InLine { from, to })
}

/// Words, and single other characters.
fn tokens(line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = after;
    }
    tokens
}

impl RepeatedEdit {
    /// It starts with a name, which depends on the edit alone.
    fn spelled_out(&self) -> String {
        let rows = |sign: char, lines: &str| {
            lines.lines().map(|line| format!("{sign} {}\n", text::inert(line))).collect::<String>()
        };
        let what = match self {
            Self::InLine { from, to } => format!(" each {from:?} in the line becomes {to:?}\n"),
            Self::Lines { removed, added } => format!("\n{}{}", rows('-', removed), rows('+', added)),
        };
        format!("repeated edit {:.6}:{what}", text::digest([&what]))
    }
}
