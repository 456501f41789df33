//! The `read` tool: a run of numbered lines from a file that was masked whole.
//!
//! Masking only the range would miss a secret whose name or header lies outside it. A path that is
//! wrong gets a suggestion, since each wasted request is a round trip. A path that is hidden gets the
//! same words as one that does not exist.

use std::borrow::Cow;

use super::answer::ToolAnswer;
use super::arguments::{ListRequest, ReadRequest};
use super::library::Text;
use super::{Library, list};
use crate::error::{Error, Result};
use crate::text;

/// Longer lines are data or minified code.
const MAX_LINE_BYTES: usize = 2_000;
const MAX_SUGGESTIONS: usize = 5;

pub fn answer(library: &Library, request: &ReadRequest, room: usize) -> Result<ToolAnswer> {
    let Some(file) = library.file(request.side, &request.path)? else {
        if list::in_folder(library.files(request.side)?, &request.path).is_empty() {
            return Err(not_there(library, request)?);
        }
        return list::answer(library, &ListRequest { path: request.path.clone(), side: request.side }, room);
    };
    match library.masked(&library.reader(), file)? {
        Text::Is(text) => excerpt(&text, request, room),
        Text::Binary => Err(Error::new("that file is not text.")),
        Text::TooLarge => Err(Error::new("that file is too large to read.")),
        Text::Absent | Text::Hidden => Err(unavailable(request)),
    }
}

fn excerpt(text: &str, request: &ReadRequest, room: usize) -> Result<ToolAnswer> {
    let name = format!("{} ({} side)", request.path, request.side.as_str());
    let total = text.lines().count();
    if total == 0 {
        return Ok(format!("{name} is empty.\n").into());
    }
    let first = request.start.unwrap_or(1).max(1);
    let asked_last = request.end.unwrap_or(total).min(total);
    if first > total {
        return Err(Error::new(format!("that file has only {}.", text::count(total, "line"))));
    }
    if asked_last < first {
        return Err(Error::new("`end` is before `start`.").hint("Both are line numbers, counted from 1."));
    }

    let mut body = String::new();
    let mut last = first;
    for (number, line) in (first..=asked_last).zip(text.lines().skip(first - 1)) {
        let line = format!("{number}: {}\n", shortened(&text::inert(line), 0, MAX_LINE_BYTES));
        if body.len() + line.len() > room {
            break;
        }
        body += &line;
        last = number;
    }
    let mut text = format!("{name}, lines {first}-{last} of {total}:\n{body}");
    if last < asked_last {
        text += &format!("Cut here for size. For the rest, read again with `start` {}.\n", last + 1);
    }
    Ok(ToolAnswer { text, lines: Some([first, last]) })
}

/// About `most` bytes of a line, around the byte at `focus`.
pub fn shortened(line: &str, focus: usize, most: usize) -> Cow<'_, str> {
    if line.len() <= most {
        return line.into();
    }
    let start = line.floor_char_boundary(focus.saturating_sub(most / 3).min(line.len() - most));
    let end = line.floor_char_boundary(start + most);
    let gap = |bytes: usize| if bytes == 0 { String::new() } else { format!("[{bytes} bytes cut]") };
    format!("{}{}{}", gap(start), &line[start..end], gap(line.len() - end)).into()
}

/// The same words whatever the reason, so that they tell nothing about what is hidden.
fn unavailable(request: &ReadRequest) -> Error {
    Error::new(format!("the {} side has no such file that you may read.", request.side.as_str())).hint(
        "It may not exist. Secret, withheld and ignored files, links and submodules are never shown either.",
    )
}

fn not_there(library: &Library, request: &ReadRequest) -> Result<Error> {
    let other = request.side.other();
    if library.file(other, &request.path)?.is_some() {
        return Ok(unavailable(request)
            .hint(format!("It is on the other side: set `side` to `{}`.", other.as_str())));
    }
    if let Some((stem, _)) = request.path.rsplit_once('.')
        && !stem.is_empty()
        && !list::in_folder(library.files(request.side)?, stem).is_empty()
    {
        return Ok(unavailable(request).hint(format!("There is a folder `{stem}`.")));
    }
    let name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let asked_name = name(&request.path);
    let files = library.files(request.side)?.iter();
    let mut namesakes: Vec<_> =
        files.map(|file| &*file.path).filter(|path| name(path) == asked_name).collect();
    if namesakes.is_empty() {
        return Ok(unavailable(request).hint("Paths start at the repository's root. `list` takes a glob."));
    }
    let shared_ending =
        |path: &str| path.bytes().rev().zip(request.path.bytes().rev()).take_while(|(a, b)| a == b).count();
    namesakes.sort_by_key(|path| std::cmp::Reverse(shared_ending(path)));
    namesakes.truncate(MAX_SUGGESTIONS);
    Ok(unavailable(request)
        .hint(format!("Files of that name (UNTRUSTED text): {:.1000}", namesakes.join(", "))))
}
