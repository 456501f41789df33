//! A change as lines of code: what a finding's digests are compared with.
//!
//! It holds the files as git has them, not masked, so that a finding is known again whatever the guard
//! masks today. Only digests and line numbers leave this module's parent.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::change::{FileChange, Side, Version};
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::source::{Code, Mark, TextScope};

type Codes = HashMap<(String, Version, TextScope), Option<Rc<Code>>>;

pub struct ChangedCode<'a> {
    files: Vec<FileChange>,
    /// Where the files outside the change are.
    tree: Option<(&'a Repo, ObjectId)>,
    /// By the mark of a changed file's path, or of its path before a rename.
    positions: HashMap<Mark, usize>,
    codes: RefCell<Codes>,
    edits: RefCell<HashMap<(String, TextScope), Rc<Edits>>>,
    digests: OnceCell<Vec<Mark>>,
}

/// A path as it is stored. The text may have been masked, so a changed file is found by the mark.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRef {
    path: String,
    pub mark: Mark,
}

/// One line that a change adds or removes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LineEdit {
    #[serde(rename = "+")]
    Added(Mark),
    #[serde(rename = "-")]
    Removed(Mark),
}

/// What a change does to one file.
#[derive(Default)]
pub struct Edits {
    pub lines: Vec<EditedLine>,
    pub all: HashSet<LineEdit>,
}

#[derive(Clone)]
pub struct EditedLine {
    pub edit: LineEdit,
    /// Its line number on the new side, or the number of what now stands in its place.
    pub number: usize,
    /// The definition that it is in.
    pub owner: Option<String>,
    /// Whether it is more than a bracket or a short word, which any change may have.
    pub is_telling: bool,
}

impl FileRef {
    pub fn of(path: &str) -> Self {
        Self { path: path.into(), mark: Mark::of([path]) }
    }
}

impl<'a> ChangedCode<'a> {
    pub fn of_trees(repo: &'a Repo, base: ObjectId, tree: ObjectId) -> Result<Self> {
        let deltas = repo.deltas(base, tree)?;
        let is_unkept = deltas.iter().filter_map(|delta| delta.new).any(|(_, id)| !repo.has_object(id));
        if is_unkept && repo.workdir().is_some() {
            // The gate hashes the files on disk without keeping them.
            repo.capture_working_tree()?;
        }
        Ok(Self { tree: Some((repo, tree)), ..Self::of_files(repo.changes(base, tree)?) })
    }

    pub fn of_files(files: Vec<FileChange>) -> Self {
        let mut positions = HashMap::new();
        for (position, file) in files.iter().enumerate() {
            if let Some(former) = &file.renamed_from {
                positions.entry(Mark::of([former])).or_insert(position);
            }
            positions.insert(Mark::of([&file.path]), position);
        }
        Self {
            files,
            tree: None,
            positions,
            codes: RefCell::default(),
            edits: RefCell::default(),
            digests: OnceCell::new(),
        }
    }

    pub(super) fn files(&self) -> &[FileChange] {
        &self.files
    }

    pub(super) fn changed(&self, path: &str) -> Option<&FileChange> {
        self.positions.get(&Mark::of([path])).map(|&position| &self.files[position])
    }

    /// The path that a stored file has now.
    pub(super) fn path_of<'s>(&'s self, file: &'s FileRef) -> &'s str {
        self.positions.get(&file.mark).map_or(&file.path, |&position| &self.files[position].path)
    }

    /// A file outside the change has no old side, since nothing of it was removed.
    pub(super) fn side(&self, path: &str, version: Version) -> Result<Option<Side>> {
        match (self.changed(path), self.tree) {
            (Some(file), _) => Ok(file.side(version).cloned()),
            (None, Some((repo, tree))) if version == Version::New => repo.side_at(tree, path),
            (None, _) => Ok(None),
        }
    }

    /// Nothing for a file that is missing, or is not text.
    pub(super) fn code(&self, path: &str, version: Version, scope: TextScope) -> Result<Option<Rc<Code>>> {
        let key = (path.to_owned(), version, scope);
        if let Some(known) = self.codes.borrow().get(&key) {
            return Ok(known.clone());
        }
        let side = self.side(path, version)?;
        let code = side.as_ref().and_then(Side::text).map(|text| Rc::new(Code::of(path, text, scope)));
        self.codes.borrow_mut().insert(key, code.clone());
        Ok(code)
    }

    /// Changes when the meaning of a file does, but not with its name.
    pub(super) fn digest_of(&self, path: &str, scope: TextScope) -> Result<Mark> {
        let Some(side) = self.side(path, Version::New)? else { return Ok(Mark::default()) };
        let content = match self.code(path, Version::New, scope)? {
            Some(code) => code.digest(code.all()),
            None => Mark::of([&side.id]),
        };
        Ok(Mark::joining([content, Mark::of([[side.mode as u8]]), Mark::of([side.encoding.describe()])]))
    }

    /// The digest of each changed file.
    pub(super) fn digests(&self) -> Result<&[Mark]> {
        if let Some(known) = self.digests.get() {
            return Ok(known);
        }
        let digests = self.files.iter().map(|file| self.digest_of(&file.path, TextScope::CodeOnly));
        let digests = digests.collect::<Result<_>>()?;
        Ok(self.digests.get_or_init(|| digests))
    }

    /// A file with no lines to show for its change, such as a binary, has its new version as its one edit.
    pub(super) fn edits(&self, path: &str, scope: TextScope) -> Result<Rc<Edits>> {
        let Some(file) = self.changed(path) else { return Ok(Rc::default()) };
        let key = (file.path.clone(), scope);
        if let Some(known) = self.edits.borrow().get(&key) {
            return Ok(known.clone());
        }
        let mut lines = Vec::new();
        for version in [Version::Old, Version::New] {
            let Some(code) = self.code(&file.path, version, scope)? else { continue };
            for hunk in &file.hunks {
                for position in code.within(hunk.lines(version)) {
                    let line = &code.lines[position];
                    let (edit, number) = match version {
                        Version::Old => (LineEdit::Removed(line.mark), hunk.new.start),
                        Version::New => (LineEdit::Added(line.mark), line.number),
                    };
                    let owner = code.owner(position).map(String::from);
                    lines.push(EditedLine { edit, number, owner, is_telling: line.text.len() >= 5 });
                }
            }
        }
        if file.hunks.is_empty() {
            let edit = LineEdit::Added(self.digest_of(&file.path, scope)?);
            lines.push(EditedLine { edit, number: 0, owner: None, is_telling: true });
        }
        let edits = Rc::new(Edits { all: lines.iter().map(|line| line.edit).collect(), lines });
        self.edits.borrow_mut().insert(key, edits.clone());
        Ok(edits)
    }

    /// Whether the change adds or removes any of these lines of one side.
    pub(super) fn touches(&self, path: &str, version: Version, numbers: &Range<usize>) -> bool {
        let mut edited =
            self.changed(path).into_iter().flat_map(|file| &file.hunks).map(|hunk| hunk.lines(version));
        edited.any(|lines| lines.start.max(numbers.start) < lines.end.min(numbers.end))
    }
}
