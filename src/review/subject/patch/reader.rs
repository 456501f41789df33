//! Reads the files out of a unified diff. The text between them, such as a mail's, is dropped.
//!
//! It is stricter than `patch`, because nothing here is applied and so nothing else would notice a
//! loss. A hunk that is longer or shorter than its header says, or a header with no hunk, is an error.
//! It is looser about what editors do to a saved patch: line ends, a byte order mark, and stripped
//! spaces.
//!
//! diffy's `PatchSet` cannot take its place. It ends a hunk where its header says, and takes what
//! follows for prose, so an added line can vanish. It also accepts a patch that is cut off after a
//! file's header.

use super::fragment::PatchLine;
use super::names::{self, Label};
use crate::change::{Mode, Sides};
use crate::error::{Error, Result};

/// How git names the empty file, with SHA-1 and with SHA-256.
const EMPTY_BLOBS: [&str; 2] = ["e69d", "473a"];
const AGAIN: &str = "Save it again, whole and unedited: `git diff > FILE` or `diff -u OLD NEW > FILE`.";

/// One patch to one file.
#[derive(Debug, Default)]
pub struct FilePatch<'a> {
    pub path: String,
    /// Where a renamed or copied file came from.
    pub origin: Option<String>,
    pub is_copy: bool,
    /// The other names that the patch has for it, where they are more than `path` with a prefix.
    pub aliases: Vec<String>,
    /// A side that does not exist has none.
    pub modes: Sides<Option<Mode>>,
    /// For a binary file, what the patch says of it.
    pub binary: Option<String>,
    pub pieces: Vec<PatchLine<'a>>,
}

#[derive(Debug, Default)]
pub struct Patch<'a> {
    pub sections: Vec<FilePatch<'a>>,
    /// Files that `diff -r` named and left out, because one side lacks them.
    pub only_named: Vec<String>,
}

struct PatchReader<'a> {
    rest: std::str::SplitTerminator<'a, char>,
    /// Of the last line that was taken, counted from 1.
    number: usize,
}

pub fn read(text: &str) -> Result<Patch<'_>> {
    let mut reader = PatchReader { rest: text.split_terminator('\n'), number: 0 };
    let mut patch = Patch::default();
    while let Some(line) = reader.peek(0) {
        if reader.is_at_labels() {
            patch.sections.push(reader.plain_section()?);
            continue;
        }
        reader.take();
        if let Some(names) = line.strip_prefix("diff --git ") {
            patch.sections.push(reader.git_section(names)?);
        } else if let Some((old, new)) = binary_names(line) {
            let path = names::path(Some(&old), Some(&new));
            let modes = on_both_sides(Mode::File);
            patch.sections.push(FilePatch { path, modes, binary: Some(line.into()), ..FilePatch::default() });
        } else if let Some((folder, name)) =
            line.strip_prefix("Only in ").and_then(|rest| rest.split_once(": "))
        {
            patch.only_named.push(names::read(&format!("{}/{name}", folder.trim_end_matches('/'))));
        } else if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
            return Err(Error::new("this is the combined diff of a merge, which has no one old side")
                .hint("Compare the merge with one parent: `git diff COMMIT^ COMMIT`."));
        } else if line.eq_ignore_ascii_case("content-transfer-encoding: quoted-printable") {
            return Err(Error::new("this mail is encoded, so its lines are not the patch's")
                .hint("Decode it with `git mailinfo /dev/null FILE < MAIL`, and review FILE."));
        } else if ranges(line).is_some() {
            return Err(reader.fault("has a hunk that belongs to no file"));
        } else if reader.peek(0).is_none()
            && ["diff -", "--- ", "+"].iter().any(|sign| line.starts_with(sign))
        {
            return Err(reader.cut_off());
        }
    }
    Ok(patch)
}

impl<'a> PatchReader<'a> {
    /// A line that is yet to be taken, as a header: without what an editor may have put around it.
    fn peek(&self, ahead: usize) -> Option<&'a str> {
        Some(self.rest.clone().nth(ahead)?.trim_start_matches('\u{feff}').trim_end())
    }

    fn take(&mut self) -> Option<&'a str> {
        self.rest.next().inspect(|_| self.number += 1)
    }

    fn fault(&self, what: &str) -> Error {
        Error::new(format!("the patch {what}, at line {}", self.number)).hint(AGAIN)
    }

    fn cut_off(&self) -> Error {
        self.fault("is cut off")
    }

    fn is_at_labels(&self) -> bool {
        let starts = |ahead, sign| self.peek(ahead).is_some_and(|line| line.starts_with(sign));
        starts(0, "--- ") && starts(1, "+++ ")
    }

    fn labels(&mut self) -> Sides<Label> {
        Sides { old: self.label(), new: self.label() }
    }

    fn label(&mut self) -> Label {
        let label = Label::parse(&self.peek(0).expect("at a label")["--- ".len()..]);
        self.take();
        label
    }

    fn plain_section(&mut self) -> Result<FilePatch<'a>> {
        let Sides { old, new } = self.labels();
        let pieces = self.hunks()?;
        let mode = |label: &Label, is_foreign: fn(&PatchLine) -> bool| {
            let is_missing = label.is_undated && pieces.iter().all(is_foreign);
            if label.name.is_none() || is_missing { None } else { Some(Mode::File) }
        };
        let modes = Sides {
            old: mode(&old, |piece| matches!(piece, PatchLine::Added(_))),
            new: mode(&new, |piece| matches!(piece, PatchLine::Removed(_))),
        };
        let path = names::path(old.name.as_deref(), new.name.as_deref());
        let aliases = [new.name, old.name].into_iter().flatten().collect();
        self.checked(FilePatch { path, aliases, modes, pieces, ..FilePatch::default() })
    }

    fn git_section(&mut self, both: &str) -> Result<FilePatch<'a>> {
        let (mut old, mut new) = names::pair(both, " ").ok_or_else(|| self.cut_off())?;
        let mut section = FilePatch { modes: on_both_sides(Mode::File), ..FilePatch::default() };
        let mut index = "";
        let mut target = None;
        let mut is_edited = false;
        while let Some(line) = self.peek(0) {
            match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
                ["old", "mode", mode] => section.modes.old = Some(mode_of(mode)),
                ["new", "mode", mode] => section.modes.new = Some(mode_of(mode)),
                ["new", "file", mode] => section.modes = Sides { old: None, new: Some(mode_of(mode)) },
                ["deleted", "file", mode] => section.modes = Sides { old: Some(mode_of(mode)), new: None },
                [how @ ("rename" | "copy"), "from", name] => {
                    section.origin = Some(names::read(name));
                    section.is_copy = how == "copy";
                }
                ["rename" | "copy", "to", name] => target = Some(names::read(name)),
                ["index", ids] => index = ids,
                ["index", ids, mode] => {
                    index = ids;
                    section.modes = on_both_sides(mode_of(mode));
                }
                ["similarity" | "dissimilarity", "index", share] => is_edited = share != "100%",
                _ => break,
            }
            self.take();
        }
        if self.is_at_labels() {
            let labels = self.labels();
            match labels.old.name {
                Some(name) => old = name,
                None => section.modes.old = None,
            }
            match labels.new.name {
                Some(name) => new = name,
                None => section.modes.new = None,
            }
            section.pieces = self.hunks()?;
        } else if self.peek(0).is_some_and(|line| line == "GIT binary patch" || binary_names(line).is_some())
        {
            self.take();
            section.binary = Some(index.into());
        } else {
            // Only a move, a mode, a deletion or an empty file is told by its header alone.
            let new_id = index.rsplit('.').next().unwrap_or_default();
            let is_whole = match section.modes {
                Sides { new: None, .. } => true,
                Sides { old: None, .. } => EMPTY_BLOBS.iter().any(|empty| new_id.starts_with(empty)),
                Sides { old, new } => index.is_empty() && !is_edited && (old != new || target.is_some()),
            };
            if !is_whole {
                return Err(self.cut_off());
            }
        }
        section.path = target.unwrap_or_else(|| names::path(Some(&old), Some(&new)));
        // `git diff --no-index` compares any two paths.
        let named = [new.strip_prefix("b/"), old.strip_prefix("a/")].into_iter().flatten();
        if section.origin.is_none() {
            section.aliases = named.map(Into::into).collect();
        }
        self.checked(section)
    }

    /// No line may be on a side that does not exist, where nobody would see it.
    fn checked(&self, section: FilePatch<'a>) -> Result<FilePatch<'a>> {
        let fits = |piece: &PatchLine| match piece {
            PatchLine::Added(_) => section.modes.new.is_some(),
            PatchLine::Removed(_) => section.modes.old.is_some(),
            PatchLine::Gap(_) | PatchLine::Kept(_) => {
                section.modes.old.is_some() && section.modes.new.is_some()
            }
        };
        if section.pieces.iter().all(fits) && !section.path.is_empty() {
            Ok(section)
        } else {
            Err(self.fault("has a file whose header does not fit its lines"))
        }
    }

    /// At least one hunk, and the gaps before each.
    fn hunks(&mut self) -> Result<Vec<PatchLine<'a>>> {
        let mut pieces = Vec::new();
        let mut reached = 0;
        while let Some((start, counts)) = self.peek(0).and_then(ranges) {
            let header = self.take().expect("it was just seen");
            // A hunk that removes nothing names the line before it.
            let start = if counts.old == 0 { start } else { start.saturating_sub(1) };
            let gap = start.checked_sub(reached).ok_or_else(|| self.fault("has hunks that overlap"))?;
            if gap > 0 {
                pieces.push(PatchLine::Gap(gap));
            }
            self.lines(header, counts, &mut pieces)?;
            reached = start + counts.old;
            self.leave_hunk()?;
        }
        if pieces.is_empty() { Err(self.cut_off()) } else { Ok(pieces) }
    }

    fn lines(&mut self, header: &str, mut left: Sides<usize>, pieces: &mut Vec<PatchLine<'a>>) -> Result<()> {
        // A carriage return on the header is the editor's. Otherwise it is the file's own.
        let is_crlf = header.ends_with('\r');
        while left.old > 0 || left.new > 0 {
            let line = self.take().ok_or_else(|| self.cut_off())?;
            let line = if is_crlf { line.trim_end_matches('\r') } else { line };
            let piece = match line.as_bytes().first() {
                Some(b'\\') => continue,
                Some(b' ') => PatchLine::Kept(&line[1..]),
                Some(b'-') => PatchLine::Removed(&line[1..]),
                Some(b'+') => PatchLine::Added(&line[1..]),
                // Editors strip the space from a blank line, and from before a tab.
                None | Some(b'\r' | b'\t') => PatchLine::Kept(line),
                Some(_) => return Err(self.fault("has a hunk that is shorter than its header says")),
            };
            let one_less = |left: usize| {
                left.checked_sub(1).ok_or_else(|| self.fault("has a hunk that its header miscounts"))
            };
            if !matches!(piece, PatchLine::Added(_)) {
                left.old = one_less(left.old)?;
            }
            if !matches!(piece, PatchLine::Removed(_)) {
                left.new = one_less(left.new)?;
            }
            pieces.push(piece);
        }
        Ok(())
    }

    /// Edits that follow a hunk's last line would go unreviewed.
    fn leave_hunk(&mut self) -> Result<()> {
        while self.peek(0).is_some_and(|line| line.is_empty() || line.starts_with([' ', '\\'])) {
            self.take();
        }
        // Two dashes begin a mail's signature, or the next file.
        match self.peek(0) {
            Some(line) if line.starts_with(['+', '-']) && !line.starts_with("--") => {
                self.take();
                Err(self.fault("has a hunk that is longer than its header says"))
            }
            Some(line) if line.starts_with('@') && ranges(line).is_none() => {
                self.take();
                Err(self.fault("has a hunk whose header is damaged"))
            }
            _ => Ok(()),
        }
    }
}

/// From `@@ -12,3 +14,5 @@`: the first old line, and how many lines each side has.
fn ranges(line: &str) -> Option<(usize, Sides<usize>)> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let range = |range: &str| {
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        Some((start.parse::<u32>().ok()? as usize, count.parse::<u32>().ok()? as usize))
    };
    let (start, old) = range(old)?;
    let (_, new) = range(new)?;
    Some((start, Sides { old, new }))
}

fn binary_names(line: &str) -> Option<(String, String)> {
    names::pair(line.strip_prefix("Binary files ")?.strip_suffix(" differ")?, " and ")
}

fn mode_of(text: &str) -> Mode {
    match text.rsplit(' ').next() {
        Some("100755") => Mode::Executable,
        Some("120000") => Mode::Link,
        Some("160000") => Mode::Submodule,
        _ => Mode::File,
    }
}

fn on_both_sides(mode: Mode) -> Sides<Option<Mode>> {
    Sides { old: Some(mode), new: Some(mode) }
}
