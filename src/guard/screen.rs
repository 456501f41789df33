//! Puts a change through the guard: it finds what to refuse, withholds secret files, and masks the rest.
//!
//! The order matters. Every file is scanned first, so that a value found in one is masked in all.
//! Objections are raised next, while the content is whole. Only then are files withheld and masked, in
//! place and with their line numbers kept.

use std::collections::BTreeMap;

use super::copies::{self, OnDisk, Originals};
use super::objection::{AfterWaivers, FileVersion, Objection, SECRET_FILE_COPY};
use super::published::PublishedSearch;
use super::refusal::Refusal;
use super::{Guard, names};
use crate::change::{self, Content, FileChange, Side};
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::mask::{self, Hit};
use crate::parallel;
use crate::store::Waiver;

/// Below this much text, starting a thread costs more than it saves.
const BYTES_PER_THREAD: usize = 64 << 10;

#[derive(Debug, Clone, Default)]
pub struct Screening {
    pub refusals: Vec<Refusal>,
    pub waived: Vec<Waiver>,
    /// How many values were masked, by path, over both sides. Paths with none are left out.
    pub masked: BTreeMap<String, usize>,
}

/// What the scan found on the two sides of a file.
struct Hits {
    old: Vec<Hit>,
    new: Vec<Hit>,
}

impl Guard {
    /// Masks both sides of every file in place, keeping line numbers, and withholds what must not
    /// be sent. The files are safe to show afterwards, even if there are refusals.
    pub fn screen(&self, files: &mut [FileChange]) -> Result<Screening> {
        self.screen_against(None, files)
    }

    /// As [`Self::screen`], for a change to `base`. It also knows the repository's secret files, its
    /// files in LFS, and the values that it has published.
    pub fn screen_in(&self, repo: &Repo, base: ObjectId, files: &mut [FileChange]) -> Result<Screening> {
        self.screen_against(Some((repo, base)), files)
    }

    fn screen_against(&self, base: Option<(&Repo, ObjectId)>, files: &mut [FileChange]) -> Result<Screening> {
        // All is scanned before any is masked, so that a value found in one file is masked in all.
        let hits = scan_all(files)?;
        let objections = self.objections(base.map(|(repo, _)| repo), files, &hits)?;
        let mut originals = match base {
            Some((repo, base)) if files.iter().any(copies::may_be_copy) => {
                Originals::in_tree(self, repo, base)?
            }
            _ => Originals::default(),
        };
        for file in files.iter() {
            if let Some(old) = &file.old {
                originals.add(self, old_path(file), old);
            }
            if let Some(new) = &file.new {
                originals.add(self, &file.path, new);
            }
        }
        let mut copies_from_disk = objections.clone();
        copies_from_disk.retain(|objection| objection.rule == SECRET_FILE_COPY);

        let AfterWaivers { remaining, used: waived } = self.apply_waivers(objections)?;
        let refusals = self.refuse(&self.unpublished(remaining, base, files)?, None)?;
        self.seen().needs_second_look |= files.iter().any(is_too_large);

        for file in files.iter_mut() {
            let is_copy =
                copies_from_disk.iter().any(|copy| copy.path == file.path) || originals.have_copy(file);
            let new_is_secret = is_copy
                || self.is_renamed_secret_file(file)
                || file.new.as_ref().is_some_and(|new| self.is_secret_side(&file.path, new));
            if new_is_secret {
                self.learn_secret_file(&file.path, file.new_text())?;
            }
            let old_is_secret = file.old.as_ref().is_some_and(|old| self.is_secret_side(old_path(file), old));
            if old_is_secret {
                self.learn_secret_file(old_path(file), file.old_text())?;
            }

            if new_is_secret || self.is_withheld(&file.path) || self.is_withheld(old_path(file)) {
                self.withhold(file);
            } else if old_is_secret {
                withhold_old_side(file);
            }
        }
        let mut masked = BTreeMap::new();
        for (file, hits) in files.iter_mut().zip(hits) {
            let count = mask(&mut file.old, &hits.old) + mask(&mut file.new, &hits.new);
            if count > 0 {
                masked.insert(file.path.clone(), count);
            }
        }
        Ok(Screening { refusals, waived, masked })
    }

    fn objections(&self, repo: Option<&Repo>, files: &[FileChange], hits: &[Hits]) -> Result<Vec<Objection>> {
        let on_disk = OnDisk::of(repo);
        let mut objections = Vec::new();
        for (file, hits) in files.iter().zip(hits) {
            let Some(side) = &file.new else { continue };
            let new = FileVersion { path: &file.path, side, hits: Some(&hits.new) };
            let old = file.old.as_ref().map(|side| FileVersion {
                path: old_path(file),
                side,
                hits: Some(&hits.old),
            });
            objections.extend(self.objections_to(repo, &on_disk, new, old.as_slice())?);
        }
        Ok(objections)
    }

    fn unpublished(
        &self,
        objections: Vec<Objection>,
        base: Option<(&Repo, ObjectId)>,
        files: &[FileChange],
    ) -> Result<Vec<Objection>> {
        if objections.is_empty() {
            return Ok(objections);
        }
        self.seen().needs_second_look = true;
        let mut search = PublishedSearch::new(objections)?;
        for old in files.iter().flat_map(|file| &file.old) {
            search.look_in_side(old);
        }
        if let Some((repo, base)) = base {
            search.look_in(repo, &[vec![base], repo.fetched_tips()?].concat())?;
        }
        Ok(search.unpublished())
    }

    /// Turning `.env` into `.env.example` is the right thing to do, if the values go.
    fn is_renamed_secret_file(&self, file: &FileChange) -> bool {
        let (Some(from), Some(old), Some(new)) = (&file.renamed_from, &file.old, &file.new) else {
            return false;
        };
        self.is_secret_side(from, old) && (!names::is_template(&file.path) || copies::is_copy(old, new))
    }

    fn withhold(&self, file: &mut FileChange) {
        self.seen().copies.extend([file.path.clone(), old_path(file).into()]);
        for side in file.old.iter_mut().chain(&mut file.new) {
            side.content = Content::Withheld;
        }
        file.hunks.clear();
    }
}

/// What is left is shown as a new file.
fn withhold_old_side(file: &mut FileChange) {
    if let Some(old) = &mut file.old {
        old.content = Content::Withheld;
    }
    file.hunks = change::hunks("", file.new_text());
}

/// Whether the change writes a file whose content it does not carry.
fn is_too_large(file: &FileChange) -> bool {
    let is_rewritten = |new: &Side| file.old.as_ref().is_none_or(|old| old.id != new.id);
    file.new.as_ref().is_some_and(|new| matches!(new.content, Content::TooLarge(_)) && is_rewritten(new))
}

fn old_path(file: &FileChange) -> &str {
    file.renamed_from.as_ref().unwrap_or(&file.path)
}

fn mask(side: &mut Option<Side>, hits: &[Hit]) -> usize {
    let Some(Side { content: Content::Text(text), .. }) = side else { return 0 };
    let (masked, count) = mask::cover(text, hits);
    *text = masked;
    count
}

/// Scans on several cores if there is enough to scan.
fn scan_all(files: &[FileChange]) -> Result<Vec<Hits>> {
    let bytes: usize = files.iter().map(|file| file.old_text().len() + file.new_text().len()).sum();
    let scan = |file: &FileChange| {
        Ok(Hits {
            old: mask::scan(old_path(file), file.old_text())?,
            new: mask::scan(&file.path, file.new_text())?,
        })
    };
    parallel::map(files.iter(), files.len().min(bytes / BYTES_PER_THREAD), scan).into_iter().collect()
}
