//! Sorts a subject's files into what reviewers read and what they are only told about.

use std::collections::{BTreeSet, HashMap};

use super::outcome::{Omission, Unreviewed};
use super::outline::Outline;
use super::symbols::{self, Finder, Symbol};
use super::{Subject, brief, excerpt};
use crate::change::{Content, FileChange, Mode};
use crate::policy::Settings;
use crate::{parallel, text};

const LOCKFILES: [&str; 19] = [
    "Cargo.lock",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "deno.lock",
    "poetry.lock",
    "uv.lock",
    "pdm.lock",
    "Pipfile.lock",
    "Gemfile.lock",
    "composer.lock",
    "go.sum",
    "flake.lock",
    "mix.lock",
    "pubspec.lock",
    "Podfile.lock",
    "packages.lock.json",
];

/// One thing that a quorum must answer for: a file, or a notice about files that cannot be shown.
#[derive(Default)]
pub struct Item {
    /// The files that count as unreviewed until a quorum has answered for this.
    pub paths: Vec<String>,
    pub is_notice: bool,
    pub heading: String,
    pub body: String,
    /// Changes when the file does, or anything of this change that the file uses.
    pub key: String,
    pub is_high_risk: bool,
    pub symbols: Vec<Symbol>,
}

pub struct Material {
    /// Files that use each other are next to each other.
    pub items: Vec<Item>,
    pub unreviewed: Vec<Unreviewed>,
    finder: Finder,
    /// For each touched name, the changed files that define it, with the definition's digest.
    definers: HashMap<String, Vec<(String, String)>>,
}

impl Material {
    /// `dropped` were part of this change when it was last reviewed.
    pub fn of(subject: &Subject, dropped: &[String]) -> Self {
        let (mut shown, mut unreviewed, mut unshown) = (Vec::new(), Vec::new(), Vec::new());
        for file in &subject.files {
            match omission(file, subject) {
                Some(reason) => {
                    unreviewed.push(Unreviewed { path: file.path.clone(), reason });
                    unshown.extend((reason != Omission::Exempt).then_some((file, reason)));
                }
                None => shown.push(file),
            }
        }
        let (settings, references) = (&subject.settings, &subject.references);
        let fingerprint = subject.is_prose().then(|| subject.fingerprint());
        let items = parallel::map(shown.iter(), shown.len() / 4, |file| match &fingerprint {
            Some(fingerprint) => document(file, references.contains(&file.path), fingerprint),
            None => code(file, settings),
        });
        let mut definers = HashMap::<_, Vec<_>>::new();
        for (item, symbol) in
            items.iter().flat_map(|item| item.symbols.iter().map(move |symbol| (item, symbol)))
        {
            definers
                .entry(symbol.name.clone())
                .or_default()
                .push((item.paths[0].clone(), symbol.digest.clone()));
        }
        let finder = Finder::new(definers.keys().cloned());
        let mut material = Self { items: Vec::new(), unreviewed, finder, definers };
        if !items.is_empty() {
            material
                .items
                .extend(unshown_notice(&unshown).into_iter().chain(dropped_notice(dropped, subject)));
        }
        let linked = material.link(items);
        material.items.extend(linked);
        material
    }

    /// The other changed files whose edited definitions `text` uses, with each definition's digest.
    pub fn used_by(&self, path: &str, text: &str) -> BTreeSet<(&str, &str)> {
        let names: BTreeSet<_> = self.finder.uses(text.as_bytes()).map(|(name, _)| name).collect();
        // A name that many files define says nothing about which one is meant.
        let definers = names.into_iter().map(|name| &self.definers[name]);
        let telling =
            definers.filter(|definers| definers.len() <= 2 && definers.iter().all(|(own, _)| own != path));
        telling.flatten().map(|(path, digest)| (path.as_str(), digest.as_str())).collect()
    }

    /// Ties each file's key to what it uses, and puts it beside those files.
    fn link(&self, mut items: Vec<Item>) -> Vec<Item> {
        let index: HashMap<_, _> =
            items.iter().enumerate().map(|(at, item)| (item.paths[0].clone(), at)).collect();
        let mut neighbours = vec![Vec::new(); items.len()];
        for (at, item) in items.iter_mut().enumerate() {
            let used = self.used_by(&item.paths[0], &item.body);
            let digests: BTreeSet<_> = used.iter().map(|(_, digest)| *digest).collect();
            item.key = text::digest(digests.into_iter().chain([item.key.as_str()]));
            for (path, _) in used {
                neighbours[at].push(index[path]);
                neighbours[index[path]].push(at);
            }
        }
        let mut waiting: Vec<_> = items.into_iter().map(Some).collect();
        let (mut ordered, mut stack) = (Vec::new(), (0..waiting.len()).rev().collect::<Vec<_>>());
        while let Some(at) = stack.pop() {
            if let Some(item) = waiting[at].take() {
                ordered.push(item);
                stack.extend(neighbours[at].iter().rev());
            }
        }
        ordered
    }
}

pub fn is_high_risk(file: &FileChange, settings: &Settings) -> bool {
    file.renamed_from.iter().chain([&file.path]).any(|path| settings.high_risk.matches_path(path))
}

pub fn omission(file: &FileChange, subject: &Subject) -> Option<Omission> {
    let settings = &subject.settings;
    // A file cannot escape review by moving to such a path, or by being a program or a link there.
    let all_paths = |matches: &dyn Fn(&str) -> bool| {
        file.renamed_from
            .iter()
            .chain([&file.path])
            .all(|path| matches(path) && !brief::is_policy(path, settings))
            && !is_high_risk(file, settings)
            && !subject.is_prose()
    };
    let side = file.new.as_ref().or(file.old.as_ref())?;
    let is_data = side.mode == Mode::File || matches!(side.content, Content::Binary(_));
    match side.content {
        _ if is_data && all_paths(&|path| settings.exempt.matches_path(path)) => Some(Omission::Exempt),
        Content::Withheld => Some(Omission::Withheld),
        _ if all_paths(&|path| settings.generated.matches_path(path)) => Some(Omission::Generated),
        Content::Text(_) => None,
        // That such a file is gone, or has moved, is all there is to see.
        _ if file.new.is_none() || file.old.as_ref().is_some_and(|old| old.id == side.id) => None,
        Content::Binary(_) => Some(Omission::Binary),
        Content::LfsPointer(_) => Some(Omission::LfsPointer),
        Content::Submodule => Some(Omission::Submodule),
        Content::TooLarge(_) => Some(Omission::TooLarge),
    }
}

fn code(file: &FileChange, settings: &Settings) -> Item {
    let is_lockfile = LOCKFILES.iter().any(|name| file.path.rsplit('/').next() == Some(name));
    let (body, symbols) = if is_lockfile && !file.hunks.is_empty() {
        (excerpt::lockfile(file), Vec::new())
    } else {
        let outline = Outline::of(file.new_text());
        (excerpt::whole_diff(file, &outline), symbols::touched(file, &outline))
    };
    let (paths, heading, is_high_risk) =
        (vec![file.path.clone()], excerpt::heading(file), is_high_risk(file, settings));
    Item { paths, heading, body, key: file.digest(), is_high_risk, symbols, is_notice: false }
}

/// Documents are read together, so an edit to any makes the answers on all stale.
fn document(file: &FileChange, is_reference: bool, fingerprint: &str) -> Item {
    let heading = format!("{} ({})", file.path, if is_reference { "a source" } else { "under review" });
    let (key, body) =
        (text::digest([&heading, fingerprint]), excerpt::source(file.new_text(), [excerpt::EVERY_LINE]));
    Item { paths: vec![file.path.clone()], heading, body, key, ..Item::default() }
}

fn unshown_notice(files: &[(&FileChange, Omission)]) -> Option<Item> {
    let lines =
        files.iter().map(|(file, reason)| format!("- {}: {}\n", excerpt::heading(file), reason.describe()));
    let key = text::digest(files.iter().map(|(file, _)| file.digest()));
    let paths = files.iter().map(|(file, _)| file.path.clone()).collect();
    notice("Also changed, and not shown", lines.collect(), key, paths)
}

fn dropped_notice(paths: &[String], subject: &Subject) -> Option<Item> {
    let lines = paths.iter().map(|path| format!("- {path}\n")).collect();
    let key = text::digest(paths.iter().chain([&subject.fingerprint()]));
    notice("No longer part of this change; the rest must work without their edits", lines, key, paths.into())
}

fn notice(heading: &str, body: String, key: String, paths: Vec<String>) -> Option<Item> {
    let heading = heading.into();
    (!paths.is_empty()).then(|| Item {
        paths,
        is_notice: true,
        heading,
        body,
        key,
        is_high_risk: false,
        symbols: Vec::new(),
    })
}
