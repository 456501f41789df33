//! Keeps personal files out of `git status`.
//!
//! They are listed in the clone's own exclude file, which no commit can hold. Where the project's
//! `.gitignore` brings a path back, a nearer one hides it again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::addition::Addition;
use super::draft::peek;
use super::edit::{Edit, find_block};
use super::layout::{Layout, Place, Worktree};
use crate::error::Result;
use crate::git::Repo;
use crate::text;

pub fn exclude_file() -> Place {
    Place::in_git("info/exclude")
}

/// The ignore lines for `files`, which are real files.
pub fn additions(layout: &Layout, files: &[PathBuf]) -> Result<Vec<Addition>> {
    let mut names: BTreeMap<Place, BTreeSet<String>> = BTreeMap::new();
    for worktree in &layout.worktrees {
        let located = files.iter().filter_map(|file| layout.locate(file));
        let paths: Vec<_> = located
            .filter(|(holder, _)| holder.root == worktree.root)
            .filter_map(|(_, path)| path.to_str())
            .collect();
        let shown = brought_back(worktree, &paths)?;
        for path in paths {
            names.entry(exclude_file()).or_default().insert(path.into());
            // A `!` line in a .gitignore beats the exclude file, and only a nearer .gitignore beats that.
            let Some((folder, name)) = path.rsplit_once('/') else { continue };
            let nearest = format!("{folder}/.gitignore");
            if shown.contains(path) || has_our_lines(&worktree.root.join(&nearest)) {
                names.entry(worktree.place(nearest)).or_default().extend([name.into(), ".gitignore".into()]);
            }
        }
    }
    let additions = names.into_iter().map(|(place, names)| {
        let lines: String = names.iter().map(|name| format!("/{}\n", escape_glob(name))).collect();
        Addition::personal(place, Edit::Block(format!("# >>> gainsay\n{lines}# <<< gainsay\n")))
    });
    Ok(additions.collect())
}

fn has_our_lines(file: &Path) -> bool {
    find_block(peek(file).as_bytes()).is_some()
}

/// Those of `paths` that a `!` line matches.
fn brought_back(worktree: &Worktree, paths: &[&str]) -> Result<BTreeSet<String>> {
    let asked = [&["-c", "core.quotePath=false", "check-ignore", "--verbose", "--"], paths].concat();
    // It fails when no line matches.
    let listing = Repo::discover(&worktree.root)?.git(&asked).unwrap_or_default();
    let listing = text::decode(&listing);
    let matches = listing.lines().filter_map(|line| line.rsplit_once('\t'));
    Ok(matches.filter(|(source, _)| source.contains(":!")).map(|(_, path)| path.into()).collect())
}

/// A path as a pattern of git's that matches only itself.
pub fn escape_glob(path: &str) -> String {
    let mut pattern = String::new();
    for c in path.chars() {
        if "\\*?[ ".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}
