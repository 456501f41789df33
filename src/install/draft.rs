//! Changes to files, gathered in memory so that nothing is written until all are known to work.
//!
//! Each file is read once and written once, by a rename, so an interrupted run leaves it whole: as it
//! was, or as it should be. A dry run prints the draft's diff in place of writing it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::change::hunks;
use crate::error::{Context, Error, Result};
use crate::{platform, text};

/// No settings file or hook script comes near this.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Files are written in the order in which they were first opened.
#[derive(Default)]
pub struct DraftFiles {
    files: Vec<DraftFile>,
}

pub struct DraftFile {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// Whether it must end up executable.
    pub executable: bool,
}

impl DraftFiles {
    /// `path` has its links resolved, so that a link stays a link and a file is drafted once.
    pub fn open(&mut self, path: &Path) -> Result<&mut DraftFile> {
        let at = self.files.iter().position(|file| file.path == path).unwrap_or(self.files.len());
        if at == self.files.len() {
            let before = read(path)?;
            self.files.push(DraftFile {
                path: path.into(),
                after: before.clone(),
                before,
                executable: false,
            });
        }
        Ok(&mut self.files[at])
    }

    pub fn changes(&self) -> impl Iterator<Item = &DraftFile> {
        self.files.iter().filter(|file| file.is_changed())
    }

    pub fn write(&self) -> Result<()> {
        self.files.iter().try_for_each(|file| {
            file.write().hint(
                format_args!("cannot write {}", file.path.display()),
                "Free some space or make it writable, then run this again. It goes on where it stopped.",
            )
        })
    }
}

/// A file's content, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let attempt = format!("cannot read {}", path.display());
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Ok(found) if !found.is_file() || found.len() > MAX_FILE_BYTES => Err(Error::new(format!(
            "{attempt}: it is not a plain file of at most {} MB",
            MAX_FILE_BYTES >> 20
        ))
        .hint("Move it away, then run this again.")),
        _ => fs::read(path).map(Some).hint(attempt, "Make it readable, then run this again."),
    }
}

/// A file's text, for a look at what it says. Empty if it cannot be read.
pub fn peek(path: &Path) -> String {
    read(path).ok().flatten().map(|bytes| text::decode(&bytes).into_owned()).unwrap_or_default()
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && platform::is_executable(&found))
}

pub fn is_hard_linked(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| platform::is_hard_linked(&found))
}

/// Clears the name under which a file is written before it is renamed, and returns it. The name is
/// fixed, so that a run finds what an interrupted one left.
pub fn remove_staged(file: &Path) -> PathBuf {
    let staged = file.with_added_extension("gainsay-tmp");
    let _ = fs::remove_file(&staged);
    staged
}

impl DraftFile {
    fn is_changed(&self) -> bool {
        self.before != self.after || (self.executable && !is_executable(&self.path))
    }

    fn write(&self) -> io::Result<()> {
        let staged = remove_staged(&self.path);
        match &self.after {
            _ if !self.is_changed() => Ok(()),
            None => fs::remove_file(&self.path),
            // A rename would part it from its other names.
            Some(content) if is_hard_linked(&self.path) => fs::write(&self.path, content),
            Some(content) => self.replace(&staged, content).inspect_err(|_| drop(fs::remove_file(&staged))),
        }
    }

    fn replace(&self, staged: &Path, content: &[u8]) -> io::Result<()> {
        fs::create_dir_all(self.path.parent().expect("a file is in a folder"))?;
        let mut file = File::create_new(staged)?;
        let mode = platform::mode(&self.path.metadata().or_else(|_| file.metadata())?);
        let must_run = self.executable && !is_executable(&self.path);
        // As `chmod +x` would: whoever may read it may run it.
        let run_bits = if must_run { (mode & 0o444) >> 2 } else { 0 };
        platform::set_mode(staged, mode | run_bits)?;
        file.write_all(content)?;
        fs::rename(staged, &self.path)
    }

    /// The lines that change. What a changed line keeps is left out: it may hold a secret.
    pub fn diff(&self, name: &str) -> String {
        let side = |content: &Option<Vec<u8>>| match content {
            Some(content) => (name, text::decode(content).into_owned()),
            None => ("/dev/null", String::new()),
        };
        let (old_name, old) = side(&self.before);
        let (new_name, new) = side(&self.after);
        let [old_lines, new_lines] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let mut diff = format!("--- {old_name}\n+++ {new_name}\n");
        for hunk in hunks(&old, &new) {
            let span = |lines: &std::ops::Range<usize>| {
                format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
            };
            diff += &format!("@@ -{} +{} @@\n", span(&hunk.old), span(&hunk.new));
            let sides = without_shared_ends(&old_lines[hunk.old].concat(), &new_lines[hunk.new].concat());
            for (sign, side) in ['-', '+'].into_iter().zip(sides) {
                diff.extend(side.lines().map(|line| format!("{sign}{line}\n")));
            }
        }
        diff
    }
}

fn without_shared_ends(old: &str, new: &str) -> [String; 2] {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let start = shared(old.chars(), new.chars());
    let old = old[start..].trim_end();
    let new = new[start..].trim_end();
    let end = shared(old.chars().rev(), new.chars().rev());
    let dots = |length: usize| if length > 0 { "..." } else { "" };
    [old, new].map(|side| format!("{}{}{}", dots(start), &side[..side.len() - end], dots(end)))
}
