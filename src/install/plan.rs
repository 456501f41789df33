//! Works out every change to files and to the ledger, before any is made.
//!
//! Install lists all that should be in place, each time. The plan applies each addition to a draft of
//! its file, and reverts whatever the ledger has that is no longer listed. So a second install repairs
//! and upgrades, and a file that cannot be used stops the run with nothing written.

use std::path::{Path, PathBuf};

use super::addition::Addition;
use super::agents::CLAUDE_LOCAL;
use super::draft::{DraftFile, DraftFiles, remove_staged};
use super::edit::{Applied, Edit, Fault, SHEBANG, Undo};
use super::ignore;
use super::layout::{Layout, Place};
use super::ledger::LedgerEntry;
use crate::error::{Error, Result};

pub struct InstallPlan<'l> {
    layout: &'l Layout,
    pub draft: DraftFiles,
    /// All that is, or may for a moment still be, ours.
    pub records: Vec<LedgerEntry>,
    /// Those that go once the draft is written.
    pub undone: Vec<LedgerEntry>,
    /// What was left as it is, and why.
    pub notes: Vec<String>,
    /// Personal files in worktrees, which `git status` must not show.
    hidden: Vec<PathBuf>,
}

impl<'l> InstallPlan<'l> {
    pub fn new(layout: &'l Layout, records: Vec<LedgerEntry>) -> Self {
        Self {
            layout,
            draft: DraftFiles::default(),
            records,
            undone: Vec::new(),
            notes: Vec::new(),
            hidden: Vec::new(),
        }
    }

    /// Takes on records of what is ours though the ledger does not say so.
    pub fn adopt(&mut self, strays: impl IntoIterator<Item = LedgerEntry>) {
        for stray in strays.into_iter().filter(|stray| stray.is_on_disk(self.layout)) {
            if self.position(&stray.place, &stray.undo).is_none() {
                self.records.push(stray);
            }
        }
    }

    /// Makes the files hold `additions`, and nothing personal besides.
    pub fn reconcile(&mut self, additions: &[Addition]) -> Result<()> {
        // First to be written and last to go, so that no personal file ever shows.
        let exclude = ignore::exclude_file();
        self.draft.open(&self.file(&exclude))?;
        self.add(additions)?;
        let ignores = ignore::additions(self.layout, &self.hidden)?;
        self.add(&ignores)?;
        self.records.sort_by_key(|record| record.place != exclude);

        let staying: Vec<_> = additions
            .iter()
            .chain(&ignores)
            .map(|addition| (self.file(&addition.place), addition.edit.assumed_undo()))
            .collect();
        self.revert_those(|record, file| {
            let is_lasting = record.shared || matches!(record.undo, Undo::Setting { .. });
            // One file can hold our hooks for several events, of which only some are still wanted.
            let is_hook = matches!(record.undo, Undo::Hook { .. });
            let keeps_it = |(path, undo): &(PathBuf, Undo)| {
                file.as_ref() == Some(path) && (!is_hook || undo.is_same_edit(&record.undo))
            };
            !is_lasting && !staying.iter().any(keeps_it)
        })
    }

    pub fn add(&mut self, additions: &[Addition]) -> Result<()> {
        additions.iter().try_for_each(|addition| self.apply(addition))
    }

    pub fn revert_all(&mut self) -> Result<()> {
        self.revert_those(|_, _| true)
    }

    fn revert_those(&mut self, goes: impl Fn(&LedgerEntry, Option<PathBuf>) -> bool) -> Result<()> {
        for record in self.records.clone().into_iter().rev() {
            if goes(&record, self.layout.file(&record.place)) {
                self.revert(record)?;
            }
        }
        Ok(())
    }

    /// The record of this edit. It goes by the real file, since two places may be links to one.
    fn position(&self, place: &Place, undo: &Undo) -> Option<usize> {
        let file = self.layout.file(place);
        self.records
            .iter()
            .position(|record| record.undo.is_same_edit(undo) && self.layout.file(&record.place) == file)
    }

    fn apply(&mut self, addition: &Addition) -> Result<()> {
        let path = self.file(&addition.place);
        let name = self.layout.show(&path);
        if !matches!(addition.edit, Edit::Hook(_)) && self.layout.is_led_astray(&addition.place)? {
            self.note(format!(
                "Skipped {}: a committed link leads it out of the repository.",
                addition.place.path
            ));
            return Ok(());
        }
        let known = self.position(&addition.place, &addition.edit.assumed_undo());
        let earlier = known.map(|at| self.records[at].clone());
        let file = self.draft.open(&path)?;
        let applied = addition.edit.apply(file.after.as_deref(), earlier.as_ref().map(|record| &record.undo));
        let Applied::Done(content, undo) = applied.map_err(|fault| unusable(&name, &fault))? else {
            if matches!(addition.edit, Edit::File { .. }) {
                self.note(format!("{} To get ours, remove it and install again.", kept(&name)));
                if earlier.is_some() && !addition.shared {
                    self.hidden.push(path);
                }
            }
            return Ok(());
        };
        if self.layout.is_tracked(&path)? {
            if file.after.as_ref() == Some(&content) {
                return Ok(());
            } else if !addition.shared {
                return self.leave_tracked(addition, &name);
            }
        }
        let record = record_of(addition, file, undo, earlier);
        file.executable = content.starts_with(b"#!");
        file.after = Some(content);
        // A file of the user's that `git status` showed before should still show.
        if !record.shared && (record.created || addition.place.path == CLAUDE_LOCAL) {
            self.hidden.push(path);
        }
        match known {
            Some(at) => self.records[at] = record,
            None => self.records.push(record),
        }
        Ok(())
    }

    fn leave_tracked(&mut self, addition: &Addition, name: &str) -> Result<()> {
        let cause = format!("{name} is tracked, and a personal install changes no tracked file");
        let step = "`gainsay install --team` does.";
        match addition.edit {
            _ if addition.required => return Err(Error::new(cause).hint(step)),
            Edit::Block(_) => self.note(format!("Skipped: {cause}.")),
            _ => self.note(format!("Skipped: {cause}. {step}")),
        }
        Ok(())
    }

    fn revert(&mut self, record: LedgerEntry) -> Result<()> {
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
            file.after = if record.created && is_bare { None } else { Some(rest) };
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
        for folder in folders.iter().rev() {
            let _ = std::fs::remove_dir(folder);
        }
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

/// The record of `addition`, once `file` holds it.
fn record_of(addition: &Addition, file: &DraftFile, undo: Undo, earlier: Option<LedgerEntry>) -> LedgerEntry {
    let made = earlier.as_ref().map_or(&undo, |earlier| &earlier.undo);
    let was_there = file.before.as_ref().is_some_and(|before| made.finds_ours(before));
    let created = file.before.is_none();
    let folders = file.path.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
    let record = match earlier {
        Some(earlier) if was_there => earlier,
        Some(earlier) => LedgerEntry { created, folders: folders.max(earlier.folders), ..earlier },
        None if was_there => LedgerEntry::stray(addition.place.clone(), undo.clone()),
        None => {
            LedgerEntry { place: addition.place.clone(), shared: false, created, folders, undo: undo.clone() }
        }
    };
    LedgerEntry { shared: record.shared || addition.shared, undo, ..record }
}

fn kept(name: &str) -> String {
    format!("Kept {name}, which someone else wrote or edited.")
}

fn unusable(name: &str, fault: &Fault) -> Error {
    Error::new(format!("{name}: {fault}"))
        .hint("Nothing was changed. Correct that file, then run this again.")
}
