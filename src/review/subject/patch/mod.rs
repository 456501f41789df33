//! A unified diff, from a file or from stdin. It is never applied, and no file that it names is opened.
//!
//! `reader` takes the text apart into one patch for each file. The patches of a series are then
//! composed, and each file becomes two texts in which every known line has its real number. A patch
//! that could be misread is refused, since its lost lines would pass unreviewed.

mod fragment;
mod names;
mod reader;

use std::collections::BTreeMap;
use std::io::{IsTerminal, Read};
use std::path::Path;

pub use fragment::UNKNOWN_LINE;

use self::fragment::PatchLine;
use self::reader::FilePatch;
use super::Subject;
use super::disk::NamedFiles;
use super::selector::STDIN;
use crate::change::{self, Content, FileChange, Mode, Side};
use crate::error::{Context, Error, Result};
use crate::review::outcome::Kind;
use crate::text;

const MAX_BYTES: u64 = 32 << 20;
/// Each file takes memory up to its last hunk, though the patch holds little of it.
const MAX_SPANNED_LINES: usize = 2_000_000;
const MAX_PATCHES_TO_A_FILE: usize = 250;
const NET_DIFF: &str = "Review the patches one at a time, or their net change: `git diff BASE HEAD > FILE`.";

pub fn subject(disk: &NamedFiles, source: &str) -> Result<Subject> {
    let name = if source == STDIN { "stdin".into() } else { disk.spell(Path::new(source)) };
    let mut subject = Subject::new(Kind::Patch, format!("the patch from {name}"));
    let bytes = match source {
        STDIN if std::io::stdin().is_terminal() => {
            return Err(Error::new("nothing is piped in").hint("Run `git diff | gainsay review --diff -`."));
        }
        STDIN => read_all(std::io::stdin(), &name)?,
        _ => {
            let path = if is_stream(source) { source.into() } else { disk.locate(source)? };
            if let Some(unopened) = disk.unopened(&path) {
                subject.files.push(unopened);
                return Ok(subject);
            }
            read_all(std::fs::File::open(path).context(format_args!("cannot read {name}"))?, &name)?
        }
    };
    let Some((text, _)) = change::decode(&bytes) else {
        return Err(Error::new(format!("{name} holds no unified diff, but binary data"))
            .hint("Make one with `git diff`."));
    };
    let is_coloured = text.starts_with("\x1b[");
    let text = if is_coloured { anstream::adapter::strip_str(&text).to_string() } else { text };
    let mut patch = reader::read(&text)?;
    if let Some(first) = patch.only_named.first() {
        let files = text::count(patch.only_named.len(), "file");
        subject.notes.push(format!(
            "Not reviewed: {files} that the patch names but does not hold, such as {first}. `diff -ruN` includes them."
        ));
    }
    if patch.sections.is_empty() && patch.only_named.is_empty() && !text.trim().is_empty() {
        return Err(Error::new(format!("{name} holds no unified diff")).hint(
            "Make one with `git diff` or `diff -u`. For a whole file, run `gainsay review --file PATH`.",
        ));
    }
    for section in &mut patch.sections {
        name_in_project(section, disk);
    }
    let copies = patch.sections.iter().filter(|section| section.is_copy);
    let copies: String = copies.map(|copy| format!("- {}\n", copy.path)).collect();
    let title = "Shown as renamed, but copied: their originals stay";
    if !copies.is_empty() {
        subject.background.push((title.into(), copies));
    }
    subject.files = net_changes(patch.sections)?;
    Ok(subject)
}

/// Whether a patch can be read only once, as stdin and `<(git diff)` can.
pub fn is_stream(source: &str) -> bool {
    source == STDIN
        || ["/dev/stdin", "/dev/fd/", "/proc/self/fd/"].iter().any(|start| source.starts_with(start))
}

fn read_all(source: impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes).context(format_args!("cannot read {name}"))?;
    if bytes.len() as u64 > MAX_BYTES {
        Err(Error::new(format!("the patch is over {} MB", MAX_BYTES >> 20)).hint("Review it in parts."))
    } else {
        Ok(bytes)
    }
}

/// `diff` takes any two paths, from any folder. If one reading of them must not be sent, that one stands.
fn name_in_project(section: &mut FilePatch, disk: &NamedFiles) {
    let relative = |name: &str| disk.workspace.relative(Path::new(name));
    section.path = relative(&section.path);
    let mut readings: Vec<_> = section.aliases.iter().map(|alias| relative(alias)).collect();
    if let [new, old] = &readings[..] {
        let shared = new.rsplit('/').zip(old.rsplit('/')).take_while(|(new, old)| new == old).count();
        let folders: Vec<_> = new.split('/').collect();
        readings.push(folders[folders.len() - shared..].join("/"));
    }
    let here: Vec<_> = readings.iter().flat_map(std::path::absolute).collect();
    readings.extend(here.iter().map(|path| disk.workspace.relative(path)));
    if !disk.never_sends(&section.path)
        && let Some(name) = readings.into_iter().find(|name| disk.never_sends(name))
    {
        section.path = name;
    }
}

/// One change for each file, however many patches of a series touch it.
fn net_changes(sections: Vec<FilePatch>) -> Result<Vec<FileChange>> {
    let mut files = BTreeMap::<String, (FilePatch, usize)>::new();
    for mut later in sections {
        let before = match &later.origin {
            Some(origin) if !later.is_copy => origin,
            _ => &later.path,
        };
        let clash = |path: &str| {
            Error::new(format!("the patches to {path} do not apply one after the other")).hint(NET_DIFF)
        };
        let mut patches = 1;
        if let Some((earlier, count)) = files.remove(before) {
            patches += count;
            if patches > MAX_PATCHES_TO_A_FILE {
                return Err(Error::new(format!("over {MAX_PATCHES_TO_A_FILE} patches change {before}"))
                    .hint(NET_DIFF));
            }
            if earlier.modes.new.is_some() != later.modes.old.is_some() {
                return Err(clash(before));
            }
            later.pieces = fragment::compose(earlier.pieces, &later.pieces).ok_or_else(|| clash(before))?;
            later.modes.old = earlier.modes.old;
            later.origin = earlier.origin.or(later.origin);
            if later.binary.is_none() && later.modes.new.is_some() {
                later.binary = earlier.binary;
            }
        }
        if let Some((taken, _)) = files.insert(later.path.clone(), (later, patches)) {
            return Err(clash(&taken.path));
        }
    }
    let pieces = files.values().flat_map(|(section, _)| &section.pieces);
    if pieces.map(|piece| if let PatchLine::Gap(lines) = piece { *lines } else { 1 }).sum::<usize>()
        > MAX_SPANNED_LINES
    {
        return Err(Error::new(format!(
            "the patch reaches over more than {MAX_SPANNED_LINES} lines of its files"
        ))
        .hint("Check the numbers in its `@@` lines, or review it in parts."));
    }
    Ok(files.into_values().filter_map(|(section, _)| change(section)).collect())
}

/// Nothing for a file that a series adds and removes again.
fn change(section: FilePatch) -> Option<FileChange> {
    let FilePatch { path, origin, modes, binary, mut pieces, .. } = section;
    if modes.old.is_some() && modes.new.is_some() {
        // Nothing says that the file ends with its last hunk.
        pieces.push(PatchLine::Gap(1));
    }
    let (texts, mut hunks) = fragment::unfold(&pieces);
    let side = |mode: Option<Mode>, text: String, which: &str| {
        let mode = mode?;
        let id =
            text::digest([&text].into_iter().chain(&binary.as_ref().map(|said| format!("{which} {said}"))));
        let content = match &binary {
            Some(_) => Content::Binary(Vec::new()),
            None if mode == Mode::Submodule => Content::Submodule,
            None => Content::Text(text),
        };
        Some(Side::new(id, mode, content))
    };
    let old = side(modes.old, texts.old, "old");
    let new = side(modes.new, texts.new, "new");
    if new.as_ref().or(old.as_ref())?.text().is_none() {
        hunks.clear();
    }
    let renamed_from = origin.filter(|origin| *origin != path && old.is_some());
    Some(FileChange { path, renamed_from, old, new, hunks })
}

#[cfg(test)]
mod tests;
