//! A changed file, wherever it came from: two trees, a patch, or a file on disk.
//!
//! A [`FileChange`] has an old and a new [`Side`], and the hunks between them. The guard, the policy
//! and the prompt all work on this one type, so they treat every kind of subject alike.

mod content;

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};

pub use content::{BYTE_MARK, Content, Encoding, Nature, OPENING_BYTES, decode};

use crate::error::{Error, Result};
use crate::text;

/// Files above this size are named to reviewers, not read.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// The most content that one change may hold in memory, over both of its sides.
const MAX_CHANGE_BYTES: usize = 96 << 20;

/// Counts the content of a change as it is read.
#[derive(Default)]
pub struct Allowance(usize);

impl Allowance {
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.0 += bytes;
        if self.0 > MAX_CHANGE_BYTES {
            return Err(Error::new(format!("the changed files hold over {} MB", MAX_CHANGE_BYTES >> 20))
                .hint("Have git ignore what does not belong, or land it in parts.")
                .hint("A person can skip the review with `gainsay accept --reason TEXT`."));
        }
        Ok(())
    }
}

#[derive(Debug, Clone)]
pub struct FileChange {
    /// The new side's path, or the old side's for a deletion.
    pub path: String,
    /// Where a renamed file was before.
    pub renamed_from: Option<String>,
    pub old: Option<Side>,
    pub new: Option<Side>,
    /// In order. Empty unless the file is text.
    pub hunks: Vec<Hunk>,
}

#[derive(Debug, Clone)]
pub struct Side {
    /// The git object id of the unmasked bytes, or a digest where there is no repository.
    pub id: String,
    pub mode: Mode,
    pub content: Content,
    pub encoding: Encoding,
    /// The size of the file, where it is known.
    pub bytes: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    File,
    Executable,
    /// The content is the link's target, which is never followed.
    Link,
    Submodule,
}

/// The side after the change, or the one before it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Version {
    New,
    Old,
}

impl Version {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Old => "old",
        }
    }

    #[must_use]
    pub fn other(self) -> Self {
        match self {
            Self::New => Self::Old,
            Self::Old => Self::New,
        }
    }
}

/// Something for each of the two sides.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sides<T> {
    pub old: T,
    pub new: T,
}

/// Lines of the old side that were replaced by lines of the new side, counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    pub fn lines(&self, version: Version) -> Range<usize> {
        match version {
            Version::New => self.new.clone(),
            Version::Old => self.old.clone(),
        }
    }
}

impl Side {
    pub fn new(id: String, mode: Mode, content: Content) -> Self {
        Self { id, mode, content, encoding: Encoding::default(), bytes: None }
    }

    pub fn from_bytes(id: String, mode: Mode, bytes: Vec<u8>) -> Self {
        let size = bytes.len() as u64;
        let (content, encoding) = Content::from_bytes(bytes);
        Self { id, mode, content, encoding, bytes: Some(size) }
    }

    /// A file of over [`MAX_FILE_BYTES`].
    pub fn too_large(id: String, mode: Mode, opening: &[u8], size: u64) -> Self {
        Self { bytes: Some(size), ..Self::new(id, mode, Content::TooLarge(Nature::of_opening(opening))) }
    }

    /// The bytes that it holds in memory.
    pub fn size(&self) -> usize {
        match &self.content {
            Content::Binary(bytes) => bytes.len(),
            _ => self.text().map_or(0, str::len),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl FileChange {
    pub fn new(path: String, renamed_from: Option<String>, old: Option<Side>, new: Option<Side>) -> Self {
        let mut file = Self { path, renamed_from, old, new, hunks: Vec::new() };
        if file.new.as_ref().is_none_or(|side| side.text().is_some()) {
            file.hunks = hunks(file.old_text(), file.new_text());
        }
        file
    }

    pub fn side(&self, version: Version) -> Option<&Side> {
        match version {
            Version::New => self.new.as_ref(),
            Version::Old => self.old.as_ref(),
        }
    }

    /// Whether it is text now, or was if it is deleted.
    pub fn is_text(&self) -> bool {
        self.new.as_ref().or(self.old.as_ref()).is_some_and(|side| side.text().is_some())
    }

    /// The size of the lines that it adds and removes.
    pub fn edited_bytes(&self) -> usize {
        let on_side = |text: &str, version| {
            let lengths: Vec<_> = text.split_inclusive('\n').map(str::len).collect();
            self.hunks.iter().flat_map(|hunk| lengths.get(hunk.lines(version))).flatten().sum::<usize>()
        };
        on_side(self.old_text(), Version::Old) + on_side(self.new_text(), Version::New)
    }

    /// Its path, and the one that it had before a rename.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.path).chain(&self.renamed_from).map(String::as_str)
    }

    /// Empty for a new file, and for a side that is not text.
    pub fn old_text(&self) -> &str {
        self.old.as_ref().and_then(Side::text).unwrap_or_default()
    }

    /// Empty for a deleted file, and for a side that is not text.
    pub fn new_text(&self) -> &str {
        self.new.as_ref().and_then(Side::text).unwrap_or_default()
    }

    /// Changes when either path, side or mode does.
    pub fn digest(&self) -> String {
        let side = |side: &Option<Side>| side.as_ref().map(|side| (side.id.clone(), side.mode as u8));
        let identity = (&self.path, &self.renamed_from, side(&self.old), side(&self.new));
        text::digest([serde_json::to_vec(&identity).expect("strings serialize")])
    }

    /// Where a line of the old side is, or would be, on the new side.
    pub fn new_line_for_old(&self, line: usize) -> usize {
        match self.hunks.iter().rfind(|hunk| hunk.old.start <= line) {
            Some(hunk) if line < hunk.old.end => hunk.new.start,
            Some(hunk) => hunk.new.end + (line - hunk.old.end),
            None => line,
        }
    }

    /// Whether the change wrote this line of the new side, counted from 0.
    pub fn adds_line(&self, line: usize) -> bool {
        let next = self.hunks.partition_point(|hunk| hunk.new.end <= line);
        self.hunks.get(next).is_some_and(|hunk| hunk.new.contains(&line))
    }
}

pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Hunk { old: widen(hunk.before), new: widen(hunk.after) }).collect()
}

/// A path on one line, with two names never spelled alike.
pub fn spell(path: &[u8]) -> String {
    let mut spelled = String::new();
    for chunk in path.utf8_chunks() {
        spelled += &text::one_line(&chunk.valid().replace('\\', "\\\\"));
        spelled += &chunk.invalid().escape_ascii().to_string();
    }
    spelled
}
