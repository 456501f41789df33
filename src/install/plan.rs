//! Works out every change to files and to the ledger, before any is made.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::agents::CLAUDE_LOCAL;
use super::draft::Draft;
use super::edit::{Applied, Edit, Fault, SHEBANG, Undo};
use super::layout::{Layout, Place};
use super::ledger::Record;
use crate::error::{Error, Result};

pub const EXCLUDE: &str = "info/exclude";

/// One thing that should be in one file.
pub struct Piece {
    pub place: Place,
    /// Meant to be committed.
    pub shared: bool,
    /// The user named it, so the install stops if it cannot be made.
    pub required: bool,
    pub edit: Edit,
}

impl Piece {
    pub fn personal(place: Place, edit: Edit) -> Self {
        Self { place, shared: false, required: false, edit }
    }
}

pub struct Plan<'l> {
    layout: &'l Layout,
    pub draft: Draft,
    /// All that is, or may for a moment still be, ours.
    pub records: Vec<Record>,
    /// Those that go once the draft is written.
    pub undone: Vec<Record>,
    /// What was left as it is, and why.
    pub notes: Vec<String>,
    /// Personal files in worktrees, which `git status` must not show.
    hidden: Vec<PathBuf>,
}

impl<'l> Plan<'l> {
    pub fn new(layout: &'l Layout, records: Vec<Record>) -> Self {
        Self {
            layout,
            draft: Draft::default(),
            records,
            undone: Vec::new(),
            notes: Vec::new(),
            hidden: Vec::new(),
        }
    }

    /// Takes on records of what may be ours though the ledger does not say so.
    pub fn adopt(&mut self, strays: impl IntoIterator<Item = Record>) {
        for stray in strays.into_iter().filter(|stray| stray.is_on_disk(self.layout)) {
            if !self.records.iter().any(|record| record.is_for(&stray.place, &stray.undo)) {
                self.records.push(stray);
            }
        }
    }

    /// Makes the files hold `pieces`, and no personal piece that is no longer wanted.
    pub fn reconcile(&mut self, pieces: Vec<Piece>) -> Result<()> {
        let exclude = Place::in_git(EXCLUDE);
        // First on disk, so that no personal file ever shows.
        self.draft.open(&self.file(&exclude))?;
        // By the real file: two places may be links to one.
        let wanted: HashSet<_> = pieces.iter().map(|piece| self.layout.file(&piece.place)).collect();
        let is_stale = |record: &&Record| {
            let is_kept =
                record.shared || record.place == exclude || matches!(record.undo, Undo::Setting { .. });
            !is_kept && !wanted.contains(&self.layout.file(&record.place))
        };
        let stale: Vec<_> = self.records.iter().rev().filter(is_stale).cloned().collect();
        pieces.iter().try_for_each(|piece| self.apply(piece))?;
        stale.into_iter().try_for_each(|record| self.revert(record))?;

        let paths = self.hidden.iter().filter_map(|file| self.layout.locate(file));
        let mut patterns: Vec<_> =
            paths.map(|(_, path)| format!("/{}\n", super::escape_glob(&path.to_string_lossy()))).collect();
        patterns.sort();
        patterns.dedup();
        if patterns.is_empty() {
            return self.revert(
                self.records
                    .iter()
                    .find(|record| record.place == exclude)
                    .cloned()
                    .unwrap_or(Record::stray(exclude, Undo::BLOCK)),
            );
        }
        let lines = format!("# >>> gainsay\n{}# <<< gainsay\n", patterns.concat());
        self.apply(&Piece::personal(exclude.clone(), Edit::Block(lines)))?;
        // Last to go, for the same reason.
        self.records.sort_by_key(|record| record.place != exclude);
        Ok(())
    }

    pub fn revert_all(&mut self) -> Result<()> {
        self.records.clone().into_iter().rev().try_for_each(|record| self.revert(record))
    }

    fn apply(&mut self, piece: &Piece) -> Result<()> {
        let path = self.file(&piece.place);
        let name = self.layout.show(&path);
        if !matches!(piece.edit, Edit::Hook(_)) && self.layout.is_led_astray(&piece.place)? {
            self.note(format!(
                "Skipped {}: a committed link leads it out of the repository.",
                piece.place.path
            ));
            return Ok(());
        }
        let is_tracked = self.layout.is_tracked(&path)?;
        let assumed = piece.edit.assumed_undo();
        let known = self.records.iter().position(|record| record.is_for(&piece.place, &assumed));
        let earlier = known.map(|at| self.records[at].clone());
        let file = self.draft.open(&path)?;
        let applied = piece.edit.apply(file.after.as_deref(), earlier.as_ref().map(|record| &record.undo));
        let Applied::Done(content, undo) = applied.map_err(|fault| unusable(&name, &fault))? else {
            if matches!(piece.edit, Edit::File { .. }) {
                self.note(format!("Kept {name}, which someone else wrote or edited. To get ours, remove it and install again."));
                self.hidden.extend(earlier.filter(|_| !piece.shared).map(|_| path));
            }
            return Ok(());
        };
        let is_there = file.after.as_ref() == Some(&content);
        if is_tracked && !is_there && !piece.shared {
            let (cause, step) =
                (format!("{name} is tracked"), "`gainsay install --team` changes tracked files.");
            if piece.required {
                return Err(
                    Error::new(format!("{cause}, and a personal install changes no tracked file")).hint(step)
                );
            }
            self.note(format!("Skipped: {cause}. {step}"));
            return Ok(());
        }
        if is_tracked && is_there {
            // It came with the repository, or has been committed since.
            return Ok(());
        }
        let made = earlier.as_ref().map_or(&undo, |earlier| &earlier.undo);
        let was_ours = file.before.as_ref().is_some_and(|before| made.finds_ours(before));
        let mut record = match earlier {
            Some(earlier) if was_ours => earlier,
            None if was_ours && !matches!(undo, Undo::Setting { .. }) => {
                Record::stray(piece.place.clone(), assumed)
            }
            earlier => Record {
                place: piece.place.clone(),
                shared: false,
                created: file.before.is_none(),
                folders: missing_folders(&path).max(earlier.map_or(0, |earlier| earlier.folders)),
                undo: assumed,
            },
        };
        (record.shared, record.undo) = (record.shared || piece.shared, undo);
        file.executable = content.starts_with(b"#!");
        file.after = Some(content);
        // A file of the user's that `git status` showed before should still show.
        if !record.shared && (record.created || piece.place.path == CLAUDE_LOCAL) {
            self.hidden.push(path);
        }
        match known {
            Some(at) => self.records[at] = record,
            None => self.records.push(record),
        }
        Ok(())
    }

    fn revert(&mut self, record: Record) -> Result<()> {
        self.undone.push(record.clone());
        let Some(path) = self.layout.file(&record.place).filter(|path| path.is_file()) else { return Ok(()) };
        let name = self.layout.show(&path);
        let is_committed = !record.shared && self.layout.is_tracked(&path)?;
        let file = self.draft.open(&path)?;
        let Some(content) = &file.after else { return Ok(()) };
        let rest = record.undo.revert(content).map_err(|fault| unusable(&name, &fault))?;
        if rest == *content {
            if record.undo == Undo::File
                && !is_committed
                && memchr::memmem::find(content, b"gainsay").is_some()
            {
                self.note(format!("Kept {name}, which someone else wrote or edited."));
            }
        } else if is_committed {
            self.note(format!("Kept {name}, which is tracked: it is the team's."));
        } else {
            let is_bare = rest.is_empty() || rest == SHEBANG.as_bytes();
            file.after = (!(record.created && is_bare)).then_some(rest);
        }
        Ok(())
    }

    /// Writes the files, then removes the folders that were made for those now gone.
    pub fn carry_out(&self) -> Result<()> {
        self.draft.write()?;
        let files =
            self.undone.iter().filter_map(|record| Some((self.layout.file(&record.place)?, record.folders)));
        let mut folders = Vec::new();
        for (file, made) in files {
            super::draft::remove_staged(&file);
            folders.extend(file.ancestors().skip(1).take(made).map(Path::to_path_buf));
        }
        folders.sort();
        // One that is not empty holds something of the user's.
        folders.iter().rev().for_each(|folder| drop(std::fs::remove_dir(folder)));
        Ok(())
    }

    fn file(&self, place: &Place) -> PathBuf {
        self.layout.file(place).expect("pieces are in folders that exist")
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

fn missing_folders(file: &Path) -> usize {
    file.ancestors().skip(1).take_while(|folder| !folder.exists()).count()
}

fn unusable(name: &str, fault: &Fault) -> Error {
    Error::new(format!("{name}: {fault}"))
        .hint("Nothing was changed. Correct that file, then run this again.")
}
