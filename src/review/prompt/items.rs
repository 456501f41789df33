//! The change as items, each of which a quorum must answer for.
//!
//! An item's key says when a stored answer on it is still good. It covers the file, and the definitions
//! in other changed files that it uses. Files that use each other are put side by side, so that they
//! tend to share a prompt.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::condense::{self, Condensed};
use super::diff::{self, Surroundings};
use super::lockfile;
use super::symbols::{self, Finder, Symbol};
use crate::change::FileChange;
use crate::policy::{self, Class};
use crate::review::context::Review;
use crate::review::outcome::Unreviewed;
use crate::source::{Mark, Outline};
use crate::{parallel, text};

/// How many lines are shown on each side of a use.
const USE_REACH: usize = 5;

pub struct PreparedChange {
    pub items: Vec<Item>,
    /// The files whose content reviewers do not get.
    pub unreviewed: Vec<Unreviewed>,
    /// The headings of the files that they are only told the names of.
    pub(super) opaque: Vec<String>,
}

pub struct Item {
    /// One, unless it is the notice of dropped files.
    pub paths: Vec<String>,
    pub kind: ItemKind,
    pub heading: String,
    lean: String,
    wide: String,
    pub(super) key: String,
    pub is_high_risk: bool,
    pub(super) symbols: Vec<Symbol>,
    /// The definitions in other changed files that it uses, as (name, version).
    uses: Vec<(String, Mark)>,
    /// The repeated edits that its body names.
    pub(super) repeats: Vec<Arc<str>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Read,
    Described,
    /// Files that were part of this change when it was last reviewed.
    Dropped,
}

impl PreparedChange {
    /// `classes` has one for each file of the subject.
    pub(in crate::review) fn of(review: &Review, classes: &[Class], dropped: &[String]) -> Self {
        let subject = review.subject;
        let files = || subject.files.iter().zip(classes.iter().copied());
        let shown: Vec<_> =
            files().filter(|(_, class)| matches!(class, Class::Read | Class::Described(_))).collect();
        let fingerprint = subject.fingerprint();
        let is_prose = subject.is_prose();
        let references = &subject.references;
        let is_high_risk: Vec<_> =
            shown.iter().map(|(file, _)| !is_prose && review.policy.is_high_risk(file)).collect();
        let may_condense = |((file, class), is_high_risk): (&(&FileChange, Class), &bool)| {
            *class == Class::Read && !is_prose && !is_high_risk && !is_lockfile(file)
        };
        let may_condense: Vec<_> = shown.iter().zip(&is_high_risk).map(may_condense).collect();
        let condensed =
            condense::condense(&Vec::from_iter(shown.iter().map(|(file, _)| *file)), &may_condense);
        let mut items =
            parallel::map(shown.iter().zip(condensed), shown.len() / 4, |((file, class), condensed)| {
                match class {
                    Class::Described(_) => Item::described(file),
                    _ if is_prose => Item::document(file, references.contains(&file.path), &fingerprint),
                    _ => Item::code(file, condensed),
                }
            });
        for (item, is_high_risk) in items.iter_mut().zip(is_high_risk) {
            item.is_high_risk = is_high_risk;
        }
        let mut items = link(items);
        if !items.is_empty() && !dropped.is_empty() {
            items.insert(0, Item::dropped(dropped, &fingerprint));
        }
        let opaque = files().filter(|(_, class)| matches!(class, Class::Opaque(_)));
        Self {
            items,
            unreviewed: files().filter_map(|(file, class)| Unreviewed::of(file, class)).collect(),
            opaque: opaque.map(|(file, _)| diff::heading(file)).collect(),
        }
    }

    /// The files of the change that reviewers answer for.
    pub fn answerable_paths(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter(|item| item.kind != ItemKind::Dropped).map(|item| item.paths[0].as_str())
    }
}

impl Item {
    fn new(kind: ItemKind, paths: Vec<String>, heading: String, body: String, key: String) -> Self {
        Self {
            paths,
            kind,
            heading,
            lean: body.clone(),
            wide: body,
            key,
            is_high_risk: false,
            symbols: Vec::new(),
            uses: Vec::new(),
            repeats: Vec::new(),
        }
    }

    fn code(file: &FileChange, condensed: Condensed) -> Self {
        let body = if is_lockfile(file) && !file.hunks.is_empty() {
            lockfile::condensed(file)
        } else {
            String::new()
        };
        let mut item =
            Self::new(ItemKind::Read, vec![file.path.clone()], diff::heading(file), body, file.digest());
        if is_lockfile(file) {
            return item;
        }
        let outline = Outline::of(file.new_text());
        let Condensed { file: left, remarks, repeats } = condensed;
        let remarks: String = remarks.iter().map(|remark| format!("⟨{remark}⟩\n")).collect();
        let body = |detail| {
            let ranges_shown =
                if left.hunks.is_empty() { Vec::new() } else { diff::around_edits(&left, &outline, detail) };
            remarks.clone() + &rows(&left, ranges_shown)
        };
        item.lean = body(Surroundings::Lean);
        item.wide = body(Surroundings::Wide);
        item.symbols = symbols::touched(&left, &outline);
        item.repeats = repeats;
        item
    }

    /// For a reviewer that has answered on the old side of `since`, when the definitions that the file
    /// uses had the versions in `used`. It gets the edits since, and each use of a definition that has changed.
    pub fn rows_since(&self, since: &FileChange, used: &HashSet<Mark>, detail: Surroundings) -> String {
        let mut ranges_shown = Vec::new();
        if !since.hunks.is_empty() {
            ranges_shown = diff::around_edits(since, &Outline::of(since.new_text()), detail);
        }
        let changed = self.uses.iter().filter(|(_, version)| !used.contains(version));
        let finder = Finder::new(changed.map(|(name, _)| name.clone()));
        for (number, line) in since.new_text().lines().enumerate() {
            if finder.uses(line.as_bytes()).next().is_some() {
                ranges_shown.push(number.saturating_sub(USE_REACH)..number + USE_REACH + 1);
            }
        }
        // A definition that it used has left the change, and its name was not kept.
        if used.len() > self.uses.len() {
            return String::new();
        }
        rows(since, ranges_shown)
    }

    pub fn used_versions(&self) -> HashSet<Mark> {
        self.uses.iter().map(|(_, version)| *version).collect()
    }

    fn described(file: &FileChange) -> Self {
        let heading = format!("{} (its content is not shown)", diff::description(file));
        let key = text::digest([file.digest(), heading.clone()]);
        Self::new(ItemKind::Described, vec![file.path.clone()], heading, String::new(), key)
    }

    /// Documents are read together, so an edit to any makes the answers on all stale.
    fn document(file: &FileChange, is_reference: bool, fingerprint: &str) -> Self {
        let heading = format!("{} ({})", file.path, if is_reference { "a source" } else { "under review" });
        let key = text::digest([&heading, fingerprint]);
        let body = diff::unchanged(file.new_text(), [diff::EVERY_LINE]);
        Self::new(ItemKind::Read, vec![file.path.clone()], heading, body, key)
    }

    fn dropped(paths: &[String], fingerprint: &str) -> Self {
        let heading = "No longer part of this change; the rest must work without their edits";
        let body = paths.iter().map(|path| format!("- {path}\n")).collect();
        let key = text::digest(paths.iter().map(String::as_str).chain([fingerprint]));
        Self::new(ItemKind::Dropped, paths.into(), heading.into(), body, key)
    }

    pub fn body(&self, detail: Surroundings) -> &str {
        match detail {
            Surroundings::Lean => &self.lean,
            Surroundings::Wide => &self.wide,
        }
    }
}

fn is_lockfile(file: &FileChange) -> bool {
    file.paths().all(policy::is_lockfile)
}

fn rows(file: &FileChange, ranges_shown: Vec<std::ops::Range<usize>>) -> String {
    if is_lockfile(file) {
        diff::rows_condensed(file, ranges_shown, lockfile::without_checksums)
    } else if condense::is_notebook(&file.path) {
        diff::rows_condensed(file, ranges_shown, condense::without_pictures)
    } else {
        diff::rows(file, ranges_shown)
    }
}

/// Ties each item's key to the definitions that it uses, and puts it beside the files that have them.
fn link(mut items: Vec<Item>) -> Vec<Item> {
    let mut definers = HashMap::<String, Vec<(usize, String)>>::new();
    for (position, item) in items.iter().enumerate() {
        for symbol in &item.symbols {
            definers.entry(symbol.name.clone()).or_default().push((position, symbol.digest.clone()));
        }
    }
    let finder = Finder::new(definers.keys().cloned());
    let mut neighbours = vec![Vec::new(); items.len()];
    for (position, item) in items.iter_mut().enumerate() {
        let names: BTreeSet<_> = finder.uses(item.wide.as_bytes()).map(|(name, _)| name).collect();
        for name in names {
            let definers = &definers[name];
            // A name that many files define says nothing about which one is meant.
            if definers.len() > 2 || definers.iter().any(|(own, _)| *own == position) {
                continue;
            }
            for (definer, digest) in definers {
                item.uses.push((name.into(), Mark::of([name, digest])));
                item.key = text::digest([&item.key, digest]);
                neighbours[position].push(*definer);
                neighbours[*definer].push(position);
            }
        }
    }
    let mut waiting: Vec<_> = items.into_iter().map(Some).collect();
    let mut ordered = Vec::new();
    let mut stack: Vec<_> = (0..waiting.len()).rev().collect();
    while let Some(position) = stack.pop() {
        if let Some(item) = waiting[position].take() {
            ordered.push(item);
            stack.extend(neighbours[position].iter().rev());
        }
    }
    ordered
}
