//! Works out every change to files and to the ledger, before any is made.

use std::path::{Path, PathBuf};

use super::agents::CLAUDE_LOCAL;
use super::draft::{Draft, Drafted, remove_staged};
use super::edit::{Applied, Edit, Fault, SHEBANG, Undo};
use super::ignore;
use super::layout::{Layout, Place};
use super::ledger::Record;
use crate::error::{Error, Result};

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

    /// Takes on records of what is ours though the ledger does not say so.
    pub fn adopt(&mut self, strays: impl IntoIterator<Item = Record>) {
        for stray in strays.into_iter().filter(|stray| stray.is_on_disk(self.layout)) {
            if self.position(&stray.place, &stray.undo).is_none() {
                self.records.push(stray);
            }
        }
    }

    /// Makes the files hold `pieces`, and no personal piece that is no longer wanted.
    pub fn reconcile(&mut self, pieces: &[Piece]) -> Result<()> {
        // First to be written and last to go, so that no personal file ever shows.
        let exclude = ignore::exclude_file();
        self.draft.open(&self.file(&exclude))?;
        self.add(pieces)?;
        let ignores = ignore::pieces(self.layout, &self.hidden)?;
        self.add(&ignores)?;
        self.records.sort_by_key(|record| record.place != exclude);

        let wanted: Vec<_> = pieces
            .iter()
            .chain(&ignores)
            .map(|piece| (self.file(&piece.place), piece.edit.assumed_undo()))
            .collect();
        self.revert_those(|record, file| {
            let is_lasting = record.shared || matches!(record.undo, Undo::Setting { .. });
            // One file can hold our hooks for several events, of which only some are still wanted.
            let is_hook = matches!(record.undo, Undo::Hook { .. });
            let keeps_it = |(path, undo): &(PathBuf, Undo)| {
                file.as_ref() == Some(path) && (!is_hook || undo.is_same_edit(&record.undo))
            };
            !is_lasting && !wanted.iter().any(keeps_it)
        })
    }

    pub fn add(&mut self, pieces: &[Piece]) -> Result<()> {
        pieces.iter().try_for_each(|piece| self.apply(piece))
    }

    pub fn revert_all(&mut self) -> Result<()> {
        self.revert_those(|_, _| true)
    }

    fn revert_those(&mut self, goes: impl Fn(&Record, Option<PathBuf>) -> bool) -> Result<()> {
        let going = self.records.iter().rev().filter(|record| goes(record, self.layout.file(&record.place)));
        going.cloned().collect::<Vec<_>>().into_iter().try_for_each(|record| self.revert(record))
    }

    /// The record of this edit. It goes by the real file, since two places may be links to one.
    fn position(&self, place: &Place, undo: &Undo) -> Option<usize> {
        let file = self.layout.file(place);
        self.records
            .iter()
            .position(|record| record.undo.is_same_edit(undo) && self.layout.file(&record.place) == file)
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
        let known = self.position(&piece.place, &piece.edit.assumed_undo());
        let earlier = known.map(|at| self.records[at].clone());
        let file = self.draft.open(&path)?;
        let applied = piece.edit.apply(file.after.as_deref(), earlier.as_ref().map(|record| &record.undo));
        let Applied::Done(content, undo) = applied.map_err(|fault| unusable(&name, &fault))? else {
            if matches!(piece.edit, Edit::File { .. }) {
                self.note(format!("{} To get ours, remove it and install again.", kept(&name)));
                self.hidden.extend(earlier.filter(|_| !piece.shared).map(|_| path));
            }
            return Ok(());
        };
        if self.layout.is_tracked(&path)? {
            if file.after.as_ref() == Some(&content) {
                return Ok(());
            } else if !piece.shared {
                return self.leave_tracked(piece, &name);
            }
        }
        let record = record_of(piece, file, undo, earlier);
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

    fn leave_tracked(&mut self, piece: &Piece, name: &str) -> Result<()> {
        let cause = format!("{name} is tracked, and a personal install changes no tracked file");
        let step = "`gainsay install --team` does.";
        match piece.edit {
            _ if piece.required => return Err(Error::new(cause).hint(step)),
            Edit::Block(_) => self.note(format!("Skipped: {cause}.")),
            _ => self.note(format!("Skipped: {cause}. {step}")),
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
                self.note(kept(&name));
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
            remove_staged(&file);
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

/// The record of `piece`, once `file` holds it.
fn record_of(piece: &Piece, file: &Drafted, undo: Undo, earlier: Option<Record>) -> Record {
    let made = earlier.as_ref().map_or(&undo, |earlier| &earlier.undo);
    let was_there = file.before.as_ref().is_some_and(|before| made.finds_ours(before));
    let created = file.before.is_none();
    let folders = file.path.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
    let record = match earlier {
        Some(earlier) if was_there => earlier,
        Some(earlier) => Record { created, folders: folders.max(earlier.folders), ..earlier },
        None if was_there => Record::stray(piece.place.clone(), undo.clone()),
        None => Record { place: piece.place.clone(), shared: false, created, folders, undo: undo.clone() },
    };
    Record { shared: record.shared || piece.shared, undo, ..record }
}

fn kept(name: &str) -> String {
    format!("Kept {name}, which someone else wrote or edited.")
}

fn unusable(name: &str, fault: &Fault) -> Error {
    Error::new(format!("{name}: {fault}"))
        .hint("Nothing was changed. Correct that file, then run this again.")
}
