//! The masked text of any file in the reviewed tree, changed or not, for prompts and for anchoring quotes.
//!
//! A file outside the change is read and masked when it is first asked for. Quotes are matched against
//! this text and not the real one, because it is all that a reviewer has seen.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::screening::Screened;
use super::subject::UNKNOWN_LINE;
use super::{Subject, Workspace};
use crate::change::{Content, FileChange, Side, Version, spell};
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::guard::Guard;
use crate::parallel;
use crate::source::Outline;

type Loaded = HashMap<(String, Version), Option<Rc<SourceFile>>>;

pub struct Sources<'a> {
    pub files: &'a [FileChange],
    by_path: HashMap<&'a str, &'a FileChange>,
    tree: Option<(&'a Repo, ObjectId)>,
    guard: &'a Guard,
    loaded: RefCell<Loaded>,
    /// How many values were masked in each file.
    masked: RefCell<BTreeMap<String, usize>>,
}

/// One side of one file. Its lines are counted from 0.
pub struct SourceFile {
    pub path: String,
    pub version: Version,
    pub text: String,
    lines: Vec<Range<usize>>,
    /// The text with no white space, and where each line starts in it.
    squashed: OnceCell<(String, Vec<usize>)>,
    outline: OnceCell<Outline>,
}

impl<'a> Sources<'a> {
    pub fn new(
        workspace: &'a Workspace,
        subject: &'a Subject,
        screened: &Screened,
        guard: &'a Guard,
    ) -> Result<Self> {
        let files = &subject.files;
        let renamed = files.iter().filter_map(|file| Some((file.renamed_from.as_deref()?, file)));
        let by_path = renamed.chain(files.iter().map(|file| (file.path.as_str(), file))).collect();
        let tree = match &subject.range {
            Some(range) => Some((workspace.repo()?, range.tree())),
            None => None,
        };
        Ok(Self {
            files,
            by_path,
            tree,
            guard,
            loaded: RefCell::default(),
            masked: screened.masked.clone().into(),
        })
    }

    /// The changed file that has this path, or had it before a rename, however it is spelled.
    pub fn changed(&self, path: &str) -> Option<&'a FileChange> {
        self.by_path.get(path).or_else(|| self.by_path.get(&*spell(path.as_bytes()))).copied()
    }

    /// Nothing for a file that is missing, is not text, or must not be sent.
    pub fn get(&self, path: &str, version: Version) -> Result<Option<Rc<SourceFile>>> {
        let changed = self.changed(path);
        let key = (changed.map_or(path, |file| &file.path).to_owned(), version);
        if let Some(known) = self.loaded.borrow().get(&key) {
            return Ok(known.clone());
        }
        let text = match (changed, version) {
            (Some(file), _) => file.side(version).and_then(Side::text).map(String::from),
            (None, Version::Old) => None,
            (None, Version::New) => match self.unmasked(path)? {
                Some(text) => self.counted(path, self.guard.source(path, &text)?),
                None => None,
            },
        };
        Ok(self.keep(key, text))
    }

    /// Masks files from outside the change on all cores, so that [`Self::get`] has them ready.
    pub fn load<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<()> {
        let mut due = Vec::new();
        for path in paths.filter(|path| self.changed(path).is_none()) {
            if !self.loaded.borrow().contains_key(&(path.into(), Version::New)) {
                due.extend(self.unmasked(path)?.map(|text| (path, text)));
            }
        }
        let guard = self.guard;
        let scanned = parallel::map(due.iter(), due.len(), |(path, text)| guard.source(path, text));
        for ((path, _), scanned) in due.iter().zip(scanned) {
            self.keep(((*path).into(), Version::New), self.counted(path, scanned?));
        }
        Ok(())
    }

    /// The text of a file outside the change as git has it. Use it to choose lines, and never show it.
    pub fn unmasked(&self, path: &str) -> Result<Option<String>> {
        let Some((repo, tree)) = self.tree else { return Ok(None) };
        if self.guard.never_sends(path) {
            return Ok(None);
        }
        Ok(match repo.side_at(tree, path)?.map(|side| side.content) {
            Some(Content::Text(text)) => Some(text),
            _ => None,
        })
    }

    pub fn masked_in(&self, path: &str) -> usize {
        self.masked.borrow().get(path).copied().unwrap_or(0)
    }

    fn counted(&self, path: &str, scanned: Option<(String, usize)>) -> Option<String> {
        let (text, masked) = scanned?;
        self.masked.borrow_mut().insert(path.into(), masked);
        Some(text)
    }

    fn keep(&self, key: (String, Version), text: Option<String>) -> Option<Rc<SourceFile>> {
        let source = text.map(|text| Rc::new(SourceFile::new(key.0.clone(), key.1, text)));
        self.loaded.borrow_mut().insert(key, source.clone());
        source
    }
}

impl SourceFile {
    fn new(path: String, version: Version, text: String) -> Self {
        let mut lines = Vec::new();
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            lines.push(offset..offset + line.trim_end_matches(['\n', '\r']).len());
            offset += line.len();
        }
        Self { path, version, text, lines, squashed: OnceCell::new(), outline: OnceCell::new() }
    }

    pub fn line(&self, number: usize) -> Option<&str> {
        Some(&self.text[self.lines.get(number)?.clone()]).filter(|line| *line != UNKNOWN_LINE)
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text))
    }

    /// The lines that hold each occurrence of some text that has no white space.
    pub fn find(&self, squashed: &str) -> impl Iterator<Item = Range<usize>> {
        let (text, starts) = self.squashed.get_or_init(|| {
            let mut text = String::new();
            let mut starts = Vec::new();
            for line in &self.lines {
                starts.push(text.len());
                text.extend(self.text[line.clone()].split_whitespace());
            }
            (text, starts)
        });
        let line_of = |offset: usize| starts.partition_point(|&start| start <= offset) - 1;
        text.match_indices(squashed).map(move |(at, found)| line_of(at)..line_of(at + found.len() - 1) + 1)
    }
}
