//! Whole files and folders, reviewed as if all of them were new.
//!
//! In a repository git lists a folder, so what it ignores is never read. Limits on the number and size
//! of files give a quick refusal where a wrong folder was named.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::Subject;
use super::disk::{self, NamedFiles};
use crate::change::Side;
use crate::error::{Context, Error, Result};
use crate::git::Repo;
use crate::platform;
use crate::review::outcome::Kind;

const MAX_FILES: usize = 5_000;
const MAX_BYTES: usize = 64 << 20;
/// Folders of other people's code, or of built files.
const SKIPPED: [&str; 2] = ["node_modules", "target"];

#[derive(Default)]
struct FoundFiles {
    files: BTreeSet<PathBuf>,
    skipped: BTreeSet<PathBuf>,
}

pub fn subject(disk: &NamedFiles, files: &[String], folders: &[String]) -> Result<Subject> {
    let mut listing = FoundFiles::default();
    for file in files {
        listing.files.insert(disk.locate(file)?);
    }
    for folder in folders {
        let path = disk.locate(folder)?;
        if !path.is_dir() {
            return Err(Error::new(format!("{} is not a folder", disk.spell(&path)))
                .hint("For one file, run `gainsay review --file PATH`."));
        }
        listing.add(&path, Repo::discover(&path).ok())?;
    }
    let names: Vec<_> = files.iter().chain(folders).map(|path| disk.spell(Path::new(path))).collect();
    let mut subject = Subject::new(Kind::Files, names.join(", "));
    let mut held = 0;
    for path in &listing.files {
        let file = disk.read(path)?;
        held += file.new.as_ref().map_or(0, Side::size);
        if held > MAX_BYTES {
            return Err(too_much(&format!("{} MB", MAX_BYTES >> 20)));
        }
        if !disk::is_blank(&file) {
            subject.files.push(file);
        }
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

impl FoundFiles {
    /// `folder` is a real path. If it is in `repo`, git says what is in it.
    fn add(&mut self, folder: &Path, repo: Option<Repo>) -> Result<()> {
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
            } else if !name.components().any(|step| step == Component::Normal(".git".as_ref()))
                && path != folder
            {
                match path.symlink_metadata() {
                    Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                    // To pass over it would leave it unreviewed, and say nothing.
                    Err(error) => {
                        return Err(error)
                            .hint(format_args!("cannot read {}", path.display()), "Check its permissions.");
                    }
                    Ok(_) if !is_in_place() => {}
                    Ok(metadata) if metadata.is_dir() => {
                        let inner =
                            if path.join(".git").exists() { Repo::discover(&path).ok() } else { None };
                        self.add(&path, inner)?;
                    }
                    Ok(metadata) if metadata.is_file() || metadata.is_symlink() => {
                        self.files.insert(path);
                    }
                    Ok(_) => {}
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
