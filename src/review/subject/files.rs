//! Whole files and folders, reviewed as if all of them were new.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::Subject;
use super::disk::{self, Disk};
use crate::error::{Context, Error, Result};
use crate::git::Repo;
use crate::platform;
use crate::review::outcome::Kind;

const MAX_FILES: usize = 5_000;
const MAX_BYTES: usize = 64 << 20;
/// Folders of other people's code, or of built files.
const SKIPPED: [&str; 2] = ["node_modules", "target"];

#[derive(Default)]
struct Listing {
    files: BTreeSet<PathBuf>,
    skipped: BTreeSet<PathBuf>,
}

pub fn subject(disk: &Disk, files: &[String], folders: &[String]) -> Result<Subject> {
    let mut listing = Listing::default();
    for file in files {
        listing.files.insert(disk.locate(file)?);
    }
    for folder in folders {
        let path = disk.locate(folder)?;
        if !path.is_dir() {
            return Err(Error::new(format!("{} is not a folder", disk.spell(&path)))
                .hint("For one file, run `gainsay review --file PATH`."));
        }
        listing.add(&path, true)?;
    }
    let names: Vec<_> = files.iter().chain(folders).map(|path| disk.spell(Path::new(path))).collect();
    let mut subject = Subject::new(Kind::Files, names.join(", "));
    let mut held = 0;
    for path in &listing.files {
        let file = disk.read(path)?;
        held += disk::size(&file);
        if held > MAX_BYTES {
            return Err(too_much(&format!("{} MB", MAX_BYTES >> 20)));
        }
        subject.files.extend(Some(file).filter(|file| !disk::is_blank(file)));
    }
    if listing.files.is_empty() && disk.workspace.repo().is_ok() {
        subject.notes.push("`--dir` leaves out what git ignores. Name such a file with `--file`.".into());
    }
    let skipped: Vec<_> = listing.skipped.iter().map(|path| disk.spell(path)).collect();
    if !skipped.is_empty() {
        subject.notes.push(format!("Left out, unless named with `--dir`: {}.", skipped.join(", ")));
    }
    Ok(subject)
}

impl Listing {
    /// `folder` is a real path. Within a repository, git says what is in it.
    fn add(&mut self, folder: &Path, is_named: bool) -> Result<()> {
        let repo = (is_named || folder.join(".git").exists()).then(|| Repo::discover(folder).ok()).flatten();
        let names = match repo {
            Some(repo) => not_ignored(&repo, folder)?,
            None => {
                let entries = std::fs::read_dir(folder)
                    .and_then(|entries| entries.map(|entry| Ok(entry?.file_name().into())).collect());
                entries.hint(format_args!("cannot list {}", folder.display()), "Check its permissions.")?
            }
        };
        for name in names {
            let path = folder.join(&name);
            // git still lists a tracked file that is gone, or whose folder has become a link.
            let is_in_place =
                || path.parent().is_some_and(|dir| dir.canonicalize().is_ok_and(|real| real == dir));
            let is_skipped =
                |step: &&Path| SKIPPED.iter().any(|name| step.ends_with(name)) && folder.join(step).is_dir();
            if let Some(skipped) = name.ancestors().filter(is_skipped).last() {
                self.skipped.insert(folder.join(skipped));
            } else if let Ok(metadata) = path.symlink_metadata()
                && !name.components().any(|step| step == Component::Normal(".git".as_ref()))
                && path != folder
                && is_in_place()
            {
                if metadata.is_dir() {
                    self.add(&path, false)?;
                } else if metadata.is_file() || metadata.is_symlink() {
                    self.files.insert(path);
                }
            }
            if self.files.len() > MAX_FILES {
                return Err(too_much(&format!("{MAX_FILES} files")));
            }
        }
        Ok(())
    }
}

fn not_ignored(repo: &Repo, folder: &Path) -> Result<Vec<PathBuf>> {
    let from = folder
        .to_str()
        .ok_or_else(|| Error::new(format!("the name of {} is not UTF-8", folder.display())))?;
    let listed = repo.git(&["-C", from, "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    let listed = listed.context(format_args!("cannot list {from}"))?;
    let names = listed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| platform::path_from_bytes(name).components().collect()).collect())
}

fn too_much(limit: &str) -> Error {
    Error::new(format!("that is over {limit}, the most for one review"))
        .hint("Review smaller folders, one at a time.")
}
