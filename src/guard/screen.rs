//! Layers 0 and 1 on a change.

use std::collections::BTreeMap;

use super::copies::{self, Originals};
use super::names;
use super::refusal::{Refusal, SECRET_FILE, SECRET_FILE_COPY};
use super::{Guard, Objection};
use crate::change::{self, Content, FileChange, Side};
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::mask;
use crate::mask::Hit;
use crate::parallel;
use crate::store::Waiver;

/// Below this much text, starting a thread costs more than it saves.
const BYTES_PER_THREAD: usize = 16 << 10;
/// The shortest run of text in a binary file that could be a token.
const SHORTEST_STRING: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Screening {
    pub refusals: Vec<Refusal>,
    pub waived: Vec<Waiver>,
    /// How many values were masked, by path, over both sides. Paths with none are left out.
    pub masked: BTreeMap<String, usize>,
}

impl Guard {
    /// Masks both sides of every file in place, keeping line numbers, and withholds what must not
    /// be sent. The files are safe to show afterwards, even if there are refusals.
    pub fn screen(&self, files: &mut [FileChange]) -> Result<Screening> {
        self.screen_against(Originals::default(), files)
    }

    /// As [`Self::screen`], for a change to `base`. It also knows copies of the repository's secret files.
    pub fn screen_in(&self, repo: &Repo, base: ObjectId, files: &mut [FileChange]) -> Result<Screening> {
        let mut originals = Originals::default();
        if files.iter().any(copies::may_be_copy) {
            originals.gather(self, repo, base, files)?;
        }
        self.screen_against(originals, files)
    }

    fn screen_against(&self, mut originals: Originals, files: &mut [FileChange]) -> Result<Screening> {
        // All is scanned before any is masked, so that a value found in one file is masked in all.
        let old_sides = files.iter().map(|file| (old_path(file), file.old_text()));
        let new_sides = files.iter().map(|file| (&*file.path, file.new_text()));
        let mut old_hits = scan_all(&old_sides.chain(new_sides).collect::<Vec<_>>())?;
        let new_hits = old_hits.split_off(files.len());
        let objections = self.objections(&mut originals, files, &new_hits)?;
        self.seen().skipped_a_file |= files.iter().any(is_too_large);
        let (refusals, waived) = self.decide(objections)?;
        files.iter_mut().for_each(|file| self.withhold(&originals, file));
        let mut masked = BTreeMap::new();
        for ((file, old_hits), new_hits) in files.iter_mut().zip(old_hits).zip(new_hits) {
            let count = mask(&mut file.old, &old_hits) + mask(&mut file.new, &new_hits);
            if count > 0 {
                masked.insert(file.path.clone(), count);
            }
        }
        Ok(Screening { refusals, waived, masked })
    }

    /// What `files` add that must not be published. `hits` are those of each new side. Binary and
    /// withheld files count too: no model sees them, but a push publishes them.
    pub(super) fn objections(
        &self,
        originals: &mut Originals,
        files: &[FileChange],
        hits: &[Vec<Hit>],
    ) -> Result<Vec<Objection>> {
        for file in files {
            file.old.iter().for_each(|old| originals.add(self, old_path(file), old));
            file.new.iter().for_each(|new| originals.add(self, &file.path, new));
        }
        let mut objections = Vec::new();
        for (file, hits) in files.iter().zip(hits) {
            let Some(new) = file.new.as_ref().filter(|_| !self.fixtures.matches_path(&file.path)) else {
                continue;
            };
            if let Some(rule) = self.secret_file_rule(originals, file) {
                objections.push(Objection::new(&file.path, None, rule, &new.id));
                continue;
            }
            objections.extend(on_lines(&file.path, file.new_text(), hits, |line| file.adds_line(line)));
            if file.old.is_none() || file.renamed_from.is_some() {
                objections.extend(in_bytes(&file.path, file.path.as_bytes())?);
            }
            if let Content::Binary(bytes) = &new.content
                && has_new_content(file)
            {
                objections.extend(in_bytes(&file.path, bytes)?);
            }
        }
        Ok(objections)
    }

    pub(super) fn is_secret_side(&self, path: &str, side: &Side) -> bool {
        let is_public = || side.text().is_some_and(|text| names::holds_only_public_blocks(path, text));
        side.content != Content::Submodule
            && (self.secret_files.matches_path(path) || (names::is_secret(path) && !is_public()))
    }

    /// Why the new side is a secret file, if it is one.
    fn secret_file_rule(&self, originals: &Originals, file: &FileChange) -> Option<&'static str> {
        let new = file.new.as_ref()?;
        if self.is_secret_side(&file.path, new) {
            return Some(SECRET_FILE);
        }
        // Turning `.env` into `.env.example` is the right thing to do, if the values go.
        let renamed = file.renamed_from.as_ref().zip(file.old.as_ref()).is_some_and(|(from, old)| {
            self.is_secret_side(from, old) && (!names::is_template(&file.path) || copies::is_copy(old, new))
        });
        (renamed || originals.have_copy(file)).then_some(SECRET_FILE_COPY)
    }

    fn withhold(&self, originals: &Originals, file: &mut FileChange) {
        let new_is_secret = self.secret_file_rule(originals, file).is_some();
        let old_is_secret = file.old.as_ref().is_some_and(|old| self.is_secret_side(old_path(file), old));
        for (text, is_secret) in [(file.old_text(), old_is_secret), (file.new_text(), new_is_secret)] {
            let settings = text.lines().filter(|_| is_secret).filter_map(|line| line.split_once('='));
            settings
                .for_each(|(name, value)| mask::remember_setting(name, value.trim_matches([' ', '"', '\''])));
        }
        let hide = |side: &mut Side| side.content = Content::Withheld;
        if new_is_secret || self.is_withheld(&file.path) || self.is_withheld(old_path(file)) {
            self.seen().copies.insert(file.path.clone());
            file.old.iter_mut().chain(&mut file.new).for_each(hide);
            file.hunks.clear();
        } else if old_is_secret {
            file.old.iter_mut().for_each(hide);
            file.hunks = change::hunks("", file.new_text());
        }
    }
}

fn has_new_content(file: &FileChange) -> bool {
    file.new.as_ref().map(|new| &new.id) != file.old.as_ref().map(|old| &old.id)
}

/// Whether the change writes a file whose content it does not carry.
pub(super) fn is_too_large(file: &FileChange) -> bool {
    has_new_content(file) && file.new.as_ref().is_some_and(|new| matches!(new.content, Content::TooLarge(_)))
}

fn old_path(file: &FileChange) -> &str {
    file.renamed_from.as_ref().unwrap_or(&file.path)
}

fn mask(side: &mut Option<Side>, hits: &[Hit]) -> usize {
    let Some(Side { content: Content::Text(text), .. }) = side else { return 0 };
    let (masked, count) = mask::cover(text, hits);
    *text = masked;
    count
}

/// The sure hits that touch a line, counted from 0, for which `is_added` holds.
pub(super) fn on_lines(
    path: &str,
    text: &str,
    hits: &[Hit],
    is_added: impl Fn(usize) -> bool,
) -> Vec<Objection> {
    let breaks = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
    let (mut line, mut counted) = (0, 0);
    let sure = hits.iter().filter(|hit| hit.sure).filter_map(|hit| {
        line += breaks(&text[counted..hit.range.start]);
        counted = hit.range.start;
        let value = &text[hit.range.clone()];
        let added = (line..=line + breaks(value)).find(|&line| is_added(line))?;
        // Without white space, so that a waiver outlives a change of indentation or line endings.
        Some(Objection::new(path, Some(added + 1), &hit.rule, &value.split_whitespace().collect::<String>()))
    });
    sure.collect()
}

/// The sure secrets in the runs of printable text in any bytes.
pub(super) fn in_bytes(path: &str, bytes: &[u8]) -> Result<Vec<Objection>> {
    let is_text = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
    let narrow = bytes.split(|byte| !is_text(byte)).filter(|run| run.len() >= SHORTEST_STRING);
    let pairs: &[[u8; 2]] = bytes.as_chunks().0;
    let wide =
        pairs.split(|[low, high]| *high != 0 || !is_text(low)).filter(|run| run.len() >= SHORTEST_STRING);
    let mut strings = narrow.collect::<Vec<_>>().join(&b'\n');
    strings.extend(wide.flat_map(|run| std::iter::once(b'\n').chain(run.iter().map(|[low, _]| *low))));
    let strings = crate::text::decode(&strings);
    let found = on_lines(path, &strings, &mask::scan("", &strings)?, |_| true);
    Ok(found.into_iter().map(|objection| Objection { line: None, ..objection }).collect())
}

/// Scans several texts, each with its path, on several cores if they are long enough.
pub(super) fn scan_all(texts: &[(&str, &str)]) -> Result<Vec<Vec<Hit>>> {
    let bytes: usize = texts.iter().map(|(_, text)| text.len()).sum();
    let threads = texts.len().min(bytes / BYTES_PER_THREAD);
    parallel::map(texts.iter(), threads, |(path, text)| mask::scan(path, text)).into_iter().collect()
}
