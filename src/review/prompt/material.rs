//! The change as items, each of which a quorum must answer for.
//!
//! An item's key says when a stored answer on it is still good. It covers the file, and the definitions
//! in other changed files that it uses. Files that use each other are put side by side, so that they
//! tend to share a prompt.

use std::collections::{BTreeSet, HashMap};

use super::diff::{self, Detail};
use super::lockfile;
use super::symbols::{self, Finder, Symbol};
use crate::change::FileChange;
use crate::policy::Class;
use crate::review::Review;
use crate::review::outcome::Unreviewed;
use crate::source::Outline;
use crate::{parallel, text};

pub struct Material {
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
    pub(super) heading: String,
    lean: String,
    wide: String,
    pub(super) key: String,
    pub(super) is_high_risk: bool,
    pub(super) symbols: Vec<Symbol>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Read,
    Described,
    /// Files that were part of this change when it was last reviewed.
    Dropped,
}

impl Material {
    /// `classes` has one for each file of the subject.
    pub(in crate::review) fn of(review: &Review, classes: &[Class], dropped: &[String]) -> Self {
        let subject = review.subject;
        let files = || subject.files.iter().zip(classes.iter().copied());
        let shown: Vec<_> =
            files().filter(|(_, class)| matches!(class, Class::Read | Class::Described(_))).collect();
        let fingerprint = subject.fingerprint();
        let is_prose = subject.is_prose();
        let references = &subject.references;
        let mut items = parallel::map(shown.iter(), shown.len() / 4, |(file, class)| match class {
            Class::Described(_) => Item::described(file),
            _ if is_prose => Item::document(file, references.contains(&file.path), &fingerprint),
            _ => Item::code(file),
        });
        for (item, (file, _)) in items.iter_mut().zip(&shown) {
            item.is_high_risk = !is_prose && review.policy.is_high_risk(file);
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
        }
    }

    fn code(file: &FileChange) -> Self {
        let mut item = Self::new(
            ItemKind::Read,
            vec![file.path.clone()],
            diff::heading(file),
            String::new(),
            file.digest(),
        );
        let outline = Outline::of(file.new_text());
        if file.hunks.is_empty() {
            item.symbols = symbols::touched(file, &outline);
        } else if lockfile::is_lockfile(file) {
            item.lean = lockfile::condensed(file);
            item.wide = item.lean.clone();
        } else {
            item.lean = diff::rows(file, diff::around_edits(file, &outline, Detail::Lean));
            item.wide = diff::rows(file, diff::around_edits(file, &outline, Detail::Wide));
            item.symbols = symbols::touched(file, &outline);
        }
        item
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

    pub(super) fn body(&self, detail: Detail) -> &str {
        match detail {
            Detail::Lean => &self.lean,
            Detail::Wide => &self.wide,
        }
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
        // A name that many files define says nothing about which one is meant.
        let is_telling = |definers: &&Vec<(usize, String)>| {
            definers.len() <= 2 && definers.iter().all(|(own, _)| *own != position)
        };
        let used: BTreeSet<_> =
            names.into_iter().map(|name| &definers[name]).filter(is_telling).flatten().collect();
        let digests: BTreeSet<_> = used.iter().map(|(_, digest)| digest.as_str()).collect();
        item.key = text::digest(digests.into_iter().chain([item.key.as_str()]));
        for (definer, _) in used {
            neighbours[position].push(*definer);
            neighbours[*definer].push(position);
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
