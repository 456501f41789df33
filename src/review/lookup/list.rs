//! The `list` tool, and the choice of files by folder or glob that `search` shares.
//!
//! A listing goes as deep as fits and sums up the folders below that, so one request shows the shape
//! of a project, or every file of a small one.

use super::arguments::List;
use super::library::folders_of;
use super::{Answer, Library, Side};
use crate::error::{Error, Result};
use crate::git::TreeFile;
use crate::policy::Globs;
use crate::text;

/// Names are worth less than code, so a listing gets a smaller part of the allowance.
const MAX_LISTING_BYTES: usize = 8_000;

pub fn answer(library: &Library, request: &List, room: usize) -> Result<Answer> {
    let files = select(library, request.side, &request.path)?;
    let room = room.min(MAX_LISTING_BYTES);
    let deepest = files.iter().map(|file| folders_of(&file.path).count()).max().unwrap_or(0);
    let mut entries = entries_to(0, &files);
    for depth in 1..=deepest {
        let deeper = entries_to(depth, &files);
        let fits = deeper.iter().map(|entry| entry.len() + 1).sum::<usize>() <= room;
        // One folder alone says nothing, so it is opened even if its content must be cut.
        if !fits && entries.len() > 1 {
            break;
        }
        entries = deeper;
    }

    let mut text = format!("{} on the {} side:\n", text::count(files.len(), "file"), request.side.as_str());
    for (shown, entry) in entries.iter().enumerate() {
        if text.len() + entry.len() > room {
            let left = entries.len() - shown;
            text += &format!("Cut here for size, with {left} more to go. Narrow it with a glob.\n");
            break;
        }
        text += entry;
        text.push('\n');
    }
    Ok(text.into())
}

/// The files that are at most `depth` folders down, and one entry for each folder below that.
fn entries_to(depth: usize, files: &[&TreeFile]) -> Vec<String> {
    fn folder(file: &TreeFile, depth: usize) -> Option<&str> {
        folders_of(&file.path).nth(depth)
    }
    let groups = files.chunk_by(|a, b| folder(a, depth).is_some() && folder(a, depth) == folder(b, depth));
    let entry = |group: &[&TreeFile]| match folder(group[0], depth) {
        Some(folder) if group.len() > 1 => format!("{folder}/ ({} files)", group.len()),
        _ => group[0].path.clone(),
    };
    groups.map(entry).collect()
}

/// The files that a file's name, a folder or a glob stands for, sorted by path. Never empty.
pub fn select<'l>(library: &'l Library, side: Side, path: &str) -> Result<Vec<&'l TreeFile>> {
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
