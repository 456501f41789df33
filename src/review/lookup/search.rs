//! The `search` tool.
//!
//! Files are ranked before they are read: code before tests, prose and other people's files, and
//! nearer to the change first. The search stops when enough files have hits, which bounds the masking
//! that a broad pattern costs. The lines shown are shared out, so one file cannot crowd out the rest.
//! Every line, count and remark comes from masked text; `pattern` says how.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::answer::ToolAnswer;
use super::arguments::SearchRequest;
use super::library::{Text, folders_of};
use super::pattern::Pattern;
use super::read::shortened;
use super::{FileRole, Library, enclosing, list};
use crate::change::MAX_FILE_BYTES;
use crate::error::{Error, Result};
use crate::git::TreeFile;
use crate::{mask, parallel, text};

/// A larger file is data, and is searched only when it is asked for by name.
const MAX_SEARCHED_BYTES: u64 = 2 << 20;
/// Some patterns are slow to match, and a call cannot end while its search runs.
const MAX_TIME: Duration = Duration::from_secs(30);
const MAX_FILES_WITH_HITS: usize = 60;
const MAX_HITS_SHOWN: usize = 100;
const MIN_HITS_FOR_A_FILE: usize = 3;
const MAX_LINE_BYTES: usize = 240;
/// A search is one of several, so it gets about half of what a file may take.
const MAX_RESULT_BYTES: usize = 16_000;
/// Kept for the names of files whose hits do not fit.
const NAMES_BYTES: usize = 2_000;
/// How many files are read, and how many masked, between two looks at whether there are enough hits.
const READ_AT_ONCE: usize = 2_048;
const MASKED_AT_ONCE: usize = 16;

struct FileHits<'l> {
    path: &'l str,
    text: Arc<str>,
    /// Counted from 0.
    lines: Vec<usize>,
}

#[derive(Default)]
struct Found<'l> {
    files: Vec<FileHits<'l>>,
    /// Files that were too large, or that a partial clone lacks.
    unsearched: usize,
    stopped_early: bool,
}

pub fn answer(library: &Library, request: &SearchRequest, room: usize) -> Result<ToolAnswer> {
    let mut text = String::new();
    let pattern = compile(request, &mut text)?;
    let mut files = list::select(library, request.side, &request.path)?;
    let changed_folders = library.changed_folders()?;
    files.sort_by_cached_key(|file| {
        (FileRole::of(&file.path), Reverse(nearness(&file.path, changed_folders)))
    });
    let mut found = find(library, &files, &pattern)?;
    mask_again(&mut found, &pattern);

    let side = request.side.as_str();
    let hits = text::count(found.files.iter().map(|file| file.lines.len()).sum(), "matching line");
    if found.files.is_empty() && found.stopped_early {
        text += "No line matched in the time that one search may take.\n";
    } else if found.files.is_empty() {
        text += &format!("No line matches in {} on the {side} side.\n", text::count(files.len(), "file"));
    } else {
        text += &format!("{hits} in {} on the {side} side.\n", text::count(found.files.len(), "file"));
        text += &show(&found.files, &pattern, request.context, room.min(MAX_RESULT_BYTES));
    }
    if found.stopped_early {
        text += "The search stopped there, and more files may match. Narrow `pattern` or `path`.\n";
    } else if found.unsearched > 0 {
        let unsearched = text::count(found.unsearched, "file");
        text +=
            &format!("Not searched: {unsearched} over 2 MB, as media and data are, or not in this clone.\n");
    }
    Ok(text.into())
}

/// `foo(` is a common way to ask for calls, so what is no regular expression is taken as text.
fn compile(request: &SearchRequest, remarks: &mut String) -> Result<Pattern> {
    if request.pattern.contains('\n') {
        return Err(
            Error::new("a pattern matches within one line.").hint("Search for one line, with `context`.")
        );
    }
    if !request.is_literal {
        match Pattern::regex(&request.pattern) {
            Ok(pattern) => return Ok(pattern),
            Err(fault) => {
                *remarks += &format!("Taken as plain text: it is no regular expression ({fault}).\n")
            }
        }
    }
    Pattern::literal(&request.pattern)
}

fn find<'l>(library: &Library, files: &[&'l TreeFile], pattern: &Pattern) -> Result<Found<'l>> {
    enum Look {
        MayMatch,
        CannotMatch,
        Unsearched,
    }
    let is_named = files.len() == 1;
    let started = Instant::now();
    let is_late = || started.elapsed() > MAX_TIME;
    let mut found = Found::default();
    for batch in files.chunks(READ_AT_ONCE) {
        let looks = library.for_each(batch, |reader, file| {
            if is_late() {
                return Ok(Look::Unsearched);
            }
            let max_bytes = if is_named { MAX_FILE_BYTES } else { MAX_SEARCHED_BYTES };
            Ok(match library.unmasked(reader, file, max_bytes)? {
                Text::Is(text) if pattern.may_match(&text) => Look::MayMatch,
                Text::Absent if is_named => Look::MayMatch,
                Text::TooLarge | Text::Absent => Look::Unsearched,
                Text::Is(_) | Text::Binary | Text::Hidden => Look::CannotMatch,
            })
        })?;
        let mut candidates = Vec::new();
        for (file, look) in batch.iter().zip(looks) {
            match look {
                Look::MayMatch => candidates.push(*file),
                Look::Unsearched => found.unsearched += 1,
                Look::CannotMatch => {}
            }
        }
        for group in candidates.chunks(MASKED_AT_ONCE) {
            for hits in parallel::map(group.iter(), group.len(), |file| hits_in(library, file, pattern)) {
                found.files.extend(hits?);
            }
            if found.files.len() >= MAX_FILES_WITH_HITS || is_late() {
                found.files.truncate(MAX_FILES_WITH_HITS);
                found.stopped_early = true;
                return Ok(found);
            }
        }
    }
    found.stopped_early = is_late();
    Ok(found)
}

/// Masking a later file may have taught the guard a value that an earlier one holds too.
fn mask_again(found: &mut Found, pattern: &Pattern) {
    for file in &mut found.files {
        let (text, newly_masked) = mask::cover(&file.text, &[]);
        if newly_masked > 0 {
            file.lines = matching_lines(&text, pattern);
            file.text = text.into();
        }
    }
    found.files.retain(|file| !file.lines.is_empty());
}

fn hits_in<'l>(library: &Library, file: &'l TreeFile, pattern: &Pattern) -> Result<Option<FileHits<'l>>> {
    let Text::Is(text) = library.masked(&library.reader(), file)? else { return Ok(None) };
    let lines = matching_lines(&text, pattern);
    Ok(if lines.is_empty() { None } else { Some(FileHits { path: &file.path, text, lines }) })
}

fn matching_lines(masked: &str, pattern: &Pattern) -> Vec<usize> {
    let lines = masked.lines().enumerate();
    lines.filter(|(_, line)| pattern.find(line).is_some()).map(|(at, _)| at).collect()
}

fn show(files: &[FileHits], pattern: &Pattern, context: usize, room: usize) -> String {
    let shown_with = |quota: usize| files.iter().map(|file| file.lines.len().min(quota)).sum::<usize>();
    let fitting =
        (MIN_HITS_FOR_A_FILE..=MAX_HITS_SHOWN).rev().find(|&quota| shown_with(quota) <= MAX_HITS_SHOWN);
    let quota = fitting.unwrap_or(MIN_HITS_FOR_A_FILE);

    let mut text = String::from("`N:` is a match, `N=` the definition around it, and `N-` context.\n");
    let mut rest = files;
    while let [file, others @ ..] = rest {
        let left = room.saturating_sub(text.len() + NAMES_BYTES);
        let mut blocks =
            (1..=quota.min(file.lines.len())).rev().map(|hits| block(file, hits, pattern, context));
        let Some(block) = blocks.find(|block| block.len() <= left) else { break };
        text += &block;
        rest = others;
    }
    if !rest.is_empty() {
        text +=
            "\nLeft off for size, with the number of matches. Search again with `path`, or less `context`:\n";
    }
    for (named, file) in rest.iter().enumerate() {
        if text.len() + file.path.len() > room {
            text += &format!("and {} more.\n", rest.len() - named);
            break;
        }
        text += &format!("{} ({})\n", file.path, file.lines.len());
    }
    text
}

/// One file's first `hits` matches.
fn block(file: &FileHits, hits: usize, pattern: &Pattern, context: usize) -> String {
    let lines: Vec<_> = file.text.lines().collect();
    let mut marks = BTreeMap::new();
    for &hit in &file.lines[..hits] {
        for near in hit.saturating_sub(context)..lines.len().min(hit + context + 1) {
            marks.entry(near).or_insert('-');
        }
        if let Some(definition) = enclosing::definition(&lines, hit) {
            marks.insert(definition, '=');
        }
    }
    let mut text = format!("\nIn {}:\n", file.path);
    let mut shown_hits = 0;
    for (at, mut mark) in marks {
        if file.lines.binary_search(&at).is_ok() {
            mark = ':';
            shown_hits += 1;
        }
        let line = shortened(lines[at], pattern.find(lines[at]).unwrap_or(0), MAX_LINE_BYTES);
        text += &format!("{}{mark} {}\n", at + 1, text::inert(&line));
    }
    if shown_hits < file.lines.len() {
        text += &format!("and {} more in this file.\n", file.lines.len() - shown_hits);
    }
    text
}

/// How many of a file's folders also hold a changed file.
fn nearness(path: &str, changed_folders: &HashSet<String>) -> usize {
    folders_of(path).take_while(|folder| changed_folders.contains(*folder)).count()
}
