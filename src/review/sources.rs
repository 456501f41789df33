//! The masked text of any file in the snapshot, changed or not, ready to be searched.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::excerpt::UNKNOWN_LINE;
use super::outline::{Outline, indent};
use crate::change::{Content, FileChange, spell};
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::guard::Guard;
use crate::{parallel, text};

const INDENTED_LANGUAGES: [&str; 10] =
    [".py", ".pyi", ".yml", ".yaml", ".hs", ".nim", ".fs", ".elm", ".mk", "Makefile"];

type Loaded = HashMap<String, Option<Rc<Source>>>;

pub struct Sources<'a> {
    pub files: &'a [FileChange],
    by_path: HashMap<&'a str, &'a FileChange>,
    snapshot: Option<(&'a Repo, ObjectId)>,
    guard: &'a Guard,
    /// By path: new sides, then old sides.
    loaded: [RefCell<Loaded>; 2],
    masked: RefCell<BTreeMap<String, usize>>,
}

/// One side of one file.
pub struct Source {
    pub path: String,
    pub is_old: bool,
    pub text: String,
    lines: Vec<Range<usize>>,
    /// The text with no white space, which models do not copy faithfully, and where each line starts in it.
    squashed: OnceCell<(String, Vec<usize>)>,
    outline: OnceCell<Outline>,
    marks: OnceCell<Vec<String>>,
}

impl<'a> Sources<'a> {
    /// `files` have been screened, and `masked` is how many values that masked in each.
    pub fn new(
        files: &'a [FileChange],
        masked: BTreeMap<String, usize>,
        snapshot: Option<(&'a Repo, ObjectId)>,
        guard: &'a Guard,
    ) -> Self {
        let renamed = files.iter().filter_map(|file| Some((file.renamed_from.as_deref()?, file)));
        let by_path = renamed.chain(files.iter().map(|file| (file.path.as_str(), file))).collect();
        Self { files, by_path, snapshot, guard, loaded: Default::default(), masked: masked.into() }
    }

    /// The changed file that has this path, or had it before a rename, however it is spelled.
    pub fn changed(&self, path: &str) -> Option<&'a FileChange> {
        self.by_path.get(path).or_else(|| self.by_path.get(&*spell(path.as_bytes()))).copied()
    }

    /// Nothing for a file that is missing, is not text, or must not be sent.
    pub fn get(&self, path: &str, is_old: bool) -> Result<Option<Rc<Source>>> {
        let changed = self.changed(path);
        let (path, loaded) = (changed.map_or(path, |file| &file.path), &self.loaded[usize::from(is_old)]);
        if let Some(known) = loaded.borrow().get(path) {
            return Ok(known.clone());
        }
        let text = match changed {
            Some(file) => if is_old { &file.old } else { &file.new }
                .as_ref()
                .and_then(|side| side.text().map(Into::into)),
            None if is_old => None,
            None => self.unchanged(path)?,
        };
        let source = text.map(|text| Rc::new(Source::new(path.into(), is_old, text)));
        loaded.borrow_mut().insert(path.into(), source.clone());
        Ok(source)
    }

    fn unchanged(&self, path: &str) -> Result<Option<String>> {
        let Some(text) = self.unscanned_text(path)? else { return Ok(None) };
        Ok(self.counted(path, self.guard.source(path, &text)?))
    }

    fn unscanned_text(&self, path: &str) -> Result<Option<String>> {
        let Some((repo, tree)) = self.snapshot.filter(|_| !self.guard.never_sends(path)) else {
            return Ok(None);
        };
        Ok(match repo.side_at(tree, path)?.map(|side| side.content) {
            Some(Content::Text(text)) => Some(text),
            _ => None,
        })
    }

    fn counted(&self, path: &str, scanned: Option<(String, usize)>) -> Option<String> {
        let (text, masked) = scanned?;
        self.masked.borrow_mut().insert(path.into(), masked);
        Some(text)
    }

    /// The new side, for finding line numbers only: outside the change it is not masked. Scanning
    /// is the slowest step, so it is left for the files that get shown.
    pub fn peek(&self, path: &str) -> Result<Option<Rc<Source>>> {
        match self.changed(path) {
            Some(_) => self.get(path, false),
            None => Ok(self.unscanned_text(path)?.map(|text| Rc::new(Source::new(path.into(), false, text)))),
        }
    }

    /// Scans peeked files on all cores, so that [`Self::get`] has them ready.
    pub fn scan_ahead<'s>(&self, peeked: impl Iterator<Item = &'s Source>) -> Result<()> {
        let is_due = |source: &&Source| !self.loaded[0].borrow().contains_key(&source.path);
        let due: Vec<_> = peeked.filter(is_due).map(|source| (&source.path, &source.text)).collect();
        let guard = self.guard;
        let scanned = parallel::map(due.iter(), due.len(), |(path, text)| guard.source(path, text));
        for ((path, _), scanned) in due.into_iter().zip(scanned) {
            let source =
                self.counted(path, scanned?).map(|text| Rc::new(Source::new(path.clone(), false, text)));
            self.loaded[0].borrow_mut().insert(path.clone(), source);
        }
        Ok(())
    }

    pub fn masked_in(&self, path: &str) -> usize {
        self.masked.borrow().get(path).copied().unwrap_or(0)
    }
}

impl Source {
    fn new(path: String, is_old: bool, text: String) -> Self {
        let (mut lines, mut offset) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            lines.push(offset..offset + line.trim_end_matches(['\n', '\r']).len());
            offset += line.len();
        }
        Self {
            path,
            is_old,
            text,
            lines,
            squashed: OnceCell::new(),
            outline: OnceCell::new(),
            marks: OnceCell::new(),
        }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Counted from 0, as all lines here are.
    pub fn line(&self, at: usize) -> Option<&str> {
        Some(&self.text[self.lines.get(at)?.clone()]).filter(|line| *line != UNKNOWN_LINE)
    }

    pub fn line_at_byte(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.start <= offset).saturating_sub(1)
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text))
    }

    /// The lines that hold each occurrence of some squashed text.
    pub fn find(&self, squashed: &str) -> impl Iterator<Item = Range<usize>> {
        let (text, starts) = self.squashed.get_or_init(|| {
            let (mut text, mut starts) = (String::new(), Vec::new());
            for line in &self.lines {
                starts.push(text.len());
                text.extend(self.text[line.clone()].split_whitespace());
            }
            (text, starts)
        });
        let line_of = |offset: usize| starts.partition_point(|&start| start <= offset) - 1;
        text.match_indices(squashed).map(move |(at, found)| line_of(at)..line_of(at + found.len() - 1) + 1)
    }

    /// A short digest of each line, white space aside, by which code is known again without being stored.
    pub fn marks(&self) -> &[String] {
        let mark = |at| self.line(at).map_or(String::new(), |line| text::digest([squash(line)])[..12].into());
        self.marks.get_or_init(|| (0..self.line_count()).map(mark).collect())
    }

    /// A digest of these lines that only an edit to more than white space changes. Where indentation
    /// has meaning, its structure counts.
    pub fn digest(&self, lines: Range<usize>) -> String {
        let lines = lines.start..lines.end.min(self.line_count());
        let lines: Vec<_> =
            lines.filter_map(|at| self.line(at)).filter(|line| !line.trim().is_empty()).collect();
        let (mut open, mut depths) = (Vec::new(), Vec::new());
        if INDENTED_LANGUAGES.iter().any(|ending| self.path.ends_with(ending)) {
            for indent in lines.iter().map(|line| indent(line)) {
                open.retain(|&outer| outer < indent);
                depths.push(open.len() as u8);
                open.push(indent);
            }
        }
        text::digest([squash(&lines.concat()).into_bytes(), depths])
    }
}

pub fn squash(text: &str) -> String {
    text.split_whitespace().collect()
}
