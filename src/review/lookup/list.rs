//! The `list` tool, and the choice of files by folder or glob that `search` shares.
//!
//! A listing goes as deep as fits and sums up the folders below that, so one request shows the shape
//! of a project, or every file of a small one.

use std::cmp::Reverse;

use super::answer::ToolAnswer;
use super::arguments::ListRequest;
use super::library::folders_of;
use super::{FileRole, Library};
use crate::change::Version;
use crate::error::{Error, Result};
use crate::git::TreeFile;
use crate::policy::Globs;
use crate::text;

/// Names are worth less than code, so a listing gets a smaller part of the allowance.
const MAX_LISTING_BYTES: usize = 8_000;
const HEADING_BYTES: usize = 50;

pub fn answer(library: &Library, request: &ListRequest, room: usize) -> Result<ToolAnswer> {
    let files = select(library, request.side, &request.path)?;
    let room = room.min(MAX_LISTING_BYTES);
    let entries = opened_within(room - HEADING_BYTES, &files);

    let mut text = format!("{} on the {} side:\n", text::count(files.len(), "file"), request.side.as_str());
    for (shown, entry) in entries.iter().map(ListingLine::line).enumerate() {
        if text.len() + entry.len() > room {
            let left = entries.len() - shown;
            text += &format!("Cut here for size, with {left} more to go. Narrow it with a glob.\n");
            break;
        }
        text += &entry;
    }
    Ok(text.into())
}

/// One line of a listing: a file, or a folder that stands for all the files in it.
struct ListingLine<'a> {
    files: &'a [&'a TreeFile],
    /// How many folders lie above it.
    depth: usize,
}

impl<'a> ListingLine<'a> {
    /// What lies directly in the folder that `files` share, which is `depth` folders down.
    fn all(files: &'a [&'a TreeFile], depth: usize) -> Vec<Self> {
        let groups = files
            .chunk_by(|a, b| folder_at(a, depth).is_some() && folder_at(a, depth) == folder_at(b, depth));
        groups.map(|files| Self { files, depth }).collect()
    }

    /// A folder with a single file is shown as that file.
    fn folder(&self) -> Option<&'a str> {
        if self.files.len() > 1 { folder_at(self.files[0], self.depth) } else { None }
    }

    fn line(&self) -> String {
        match self.folder() {
            Some(folder) => format!("{folder}/ ({} files)\n", self.files.len()),
            None => format!("{}\n", self.files[0].path),
        }
    }
}

fn folder_at(file: &TreeFile, depth: usize) -> Option<&str> {
    folders_of(&file.path).nth(depth)
}

/// Opens each folder whose entries still fit: level by level, and code before the rest.
fn opened_within<'a>(room: usize, files: &'a [&'a TreeFile]) -> Vec<ListingLine<'a>> {
    let size = |entries: &[ListingLine]| entries.iter().map(|entry| entry.line().len()).sum::<usize>();
    let mut level = ListingLine::all(files, 0);
    let mut used = size(&level);
    let mut listing = Vec::new();
    while !level.is_empty() {
        // One folder alone says nothing, so it is opened even if its content must be cut.
        let is_alone = listing.is_empty() && level.len() == 1;
        level.sort_by_cached_key(|entry| (entry.folder().map(FileRole::of), Reverse(entry.files.len())));
        let mut next_level = Vec::new();
        for entry in level {
            if entry.folder().is_some() {
                let inner = ListingLine::all(entry.files, entry.depth + 1);
                let if_opened = used - entry.line().len() + size(&inner);
                if is_alone || if_opened <= room {
                    used = if_opened;
                    next_level.extend(inner);
                    continue;
                }
            }
            listing.push(entry);
        }
        level = next_level;
    }
    listing.sort_by_key(|entry| &entry.files[0].path);
    listing
}

/// The files that a file's name, a folder or a glob stands for, sorted by path. Never empty.
pub fn select<'l>(library: &'l Library, side: Version, path: &str) -> Result<Vec<&'l TreeFile>> {
    // Real names come first, because some look like globs: `app/[id]/page.tsx`.
    if let Some(file) = library.file(side, path)? {
        return Ok(vec![file]);
    }
    let files = library.files(side)?;
    let mut selected: Vec<_> = in_folder(files, path).iter().collect();
    if selected.is_empty() && !path.is_empty() {
        let glob = Globs::try_from(vec![path.to_owned()])
            .map_err(|cause| Error::new(format!("`path` is no file, folder or glob: {cause}")))?;
        selected = files.iter().filter(|file| glob.matches_path(&file.path)).collect();
    }
    if selected.is_empty() {
        return Err(Error::new(format!(
            "no file that you may read on the {} side fits `path`.",
            side.as_str()
        ))
        .hint("Paths start at the repository's root. `*` stays within a folder, and `**` crosses folders."));
    }
    Ok(selected)
}

/// The part of a sorted list that lies in `folder`. The root's name is empty.
pub fn in_folder<'f>(files: &'f [TreeFile], folder: &str) -> &'f [TreeFile] {
    if folder.is_empty() {
        return files;
    }
    let prefix = format!("{folder}/");
    let rest = &files[files.partition_point(|file| file.path < prefix)..];
    &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
}
