//! Reasons to refuse, and the one rule by which a file raises them, in a change or in a commit.
//!
//! An objection holds the secret itself, and lives only in memory. It becomes a refusal, which holds
//! none, unless a person has waived it or `published` finds that it comes too late.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader, Read};

use super::Guard;
use super::copies::{self, OnDisk};
use super::secret_file::Holds;
use crate::change::{self, Content, Nature, OPENING_BYTES, Side};
use crate::error::{Context, Result};
use crate::git::{ObjectId, Repo};
use crate::mask::{self, Hit};
use crate::store::Waiver;
use crate::text;

/// The shortest run of text in a binary file that could be a token.
const SHORTEST_STRING: usize = 16;
/// Text in LFS can be of any size, so it is read in pieces. Each repeats the end of the one before,
/// by more than the longest key.
const PIECE_BYTES: u64 = 8 << 20;
const OVERLAP_BYTES: usize = 32 << 10;

pub(super) const SECRET_FILE: &str = "secret-file";
pub(super) const SECRET_FILE_COPY: &str = "copy-of-secret-file";
pub(super) const SECRET_FILE_IN_REACH: &str = "secret-file-in-working-directory";
/// What stands for the path of a secret in a message.
pub(super) const MESSAGE: &str = "(commit message)";
pub(super) const TAG_MESSAGE: &str = "(tag message)";

/// A reason to refuse, unless it is published already or a person has waived it.
#[derive(Clone)]
pub(super) struct Objection {
    pub path: String,
    pub line: Option<usize>,
    pub rule: String,
    pub secret: Secret,
    /// The id of the secret file that it is in. A waiver for that whole file covers it.
    pub within: Option<String>,
    pub commit: Option<ObjectId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Secret {
    /// As it is written, perhaps over several lines.
    Value(String),
    /// A whole file, by its object id.
    File(String),
}

impl Objection {
    pub fn to_file(path: &str, rule: &str, id: &str) -> Self {
        Self {
            path: path.into(),
            line: None,
            rule: rule.into(),
            secret: Secret::File(id.into()),
            within: None,
            commit: None,
        }
    }

    /// A waiver lapses when the path or the secret changes, but outlives a change of indentation or line endings.
    pub fn id(&self, salt: &str) -> String {
        let (Secret::Value(secret) | Secret::File(secret)) = &self.secret;
        id_of(salt, &self.path, &secret.split_whitespace().collect::<String>())
    }
}

fn id_of(salt: &str, path: &str, secret: &str) -> String {
    format!("s{:.8}", text::digest([salt, path, secret]))
}

#[derive(Default)]
pub(super) struct AfterWaivers {
    /// The objections that no waiver lifts, each once.
    pub remaining: Vec<Objection>,
    pub used: Vec<Waiver>,
}

/// One version of a file.
#[derive(Clone, Copy)]
pub(super) struct FileVersion<'a> {
    pub path: &'a str,
    pub side: &'a Side,
    /// What a scan of its text found, if one has been made.
    pub hits: Option<&'a [Hit]>,
}

impl Guard {
    /// What `new` holds that must not be published. `earlier` are the versions that it replaces. Binary
    /// and withheld files count too: no model sees them, but a push publishes them.
    pub(super) fn objections_to(
        &self,
        repo: Option<&Repo>,
        on_disk: &OnDisk,
        new: FileVersion,
        earlier: &[FileVersion],
    ) -> Result<Vec<Objection>> {
        if self.fixtures.matches_path(new.path) {
            return Ok(Vec::new());
        }
        if let Some(rule) = self.file_rule(on_disk, new, earlier)? {
            return Ok(vec![Objection::to_file(new.path, rule, &new.side.id)]);
        }
        let mut objections = Vec::new();
        if earlier.iter().all(|old| old.side.id != new.side.id) {
            objections = in_version(repo, new)?;
        }
        for &old in earlier {
            drop_moved(&mut objections, repo, old)?;
        }
        if self.is_secret_side(new.path, new.side) {
            for objection in &mut objections {
                objection.within = Some(new.side.id.clone());
            }
        }
        if earlier.iter().all(|old| old.path != new.path) {
            objections.extend(in_bytes(new.path, new.path.as_bytes())?);
        }
        Ok(objections)
    }

    /// Why a file is refused as a whole, if it is.
    fn file_rule(
        &self,
        on_disk: &OnDisk,
        new: FileVersion,
        earlier: &[FileVersion],
    ) -> Result<Option<&'static str>> {
        match self.holds(new.path, new.side)? {
            Some(Holds::Plaintext) => {
                for old in earlier {
                    // A file that was empty, encrypted or something else until now is new as plain text.
                    if self.holds(old.path, old.side)? == Some(Holds::Plaintext) {
                        return Ok(None);
                    }
                }
                Ok(Some(SECRET_FILE))
            }
            Some(Holds::Nothing | Holds::Ciphertext | Holds::SomethingElse) => Ok(None),
            None => {
                let is_copy = on_disk.have_copy(self, new.path, new.side.text().unwrap_or_default())?;
                let is_new = || !earlier.iter().any(|old| copies::is_mostly_from(old.side, new.side));
                Ok(if is_copy && is_new() { Some(SECRET_FILE_COPY) } else { None })
            }
        }
    }

    pub(super) fn apply_waivers(&self, objections: Vec<Objection>) -> Result<AfterWaivers> {
        if objections.is_empty() {
            return Ok(AfterWaivers::default());
        }
        let salt = self.store.salt()?;
        let waivers: BTreeMap<_, _> =
            self.store.waivers()?.into_iter().map(|waiver| (waiver.id.clone(), waiver)).collect();
        let mut remaining = Vec::new();
        let mut used = BTreeMap::new();
        let mut ids = HashSet::new();
        for objection in objections {
            let id = objection.id(&salt);
            let of_file =
                objection.within.as_ref().and_then(|file| waivers.get(&id_of(&salt, &objection.path, file)));
            if let Some(waiver) = waivers.get(&id).or(of_file) {
                used.insert(waiver.id.clone(), waiver.clone());
            } else if ids.insert(id) {
                remaining.push(objection);
            }
        }
        self.seen().waivers.extend(used.clone());
        Ok(AfterWaivers { remaining, used: used.into_values().collect() })
    }
}

/// Drops what `old` has as a sure secret too. Whoever wrote that version answers for it.
fn drop_moved(objections: &mut Vec<Objection>, repo: Option<&Repo>, old: FileVersion) -> Result<()> {
    if !objections.is_empty() {
        let had: HashSet<_> = in_version(repo, old)?.iter().map(|had| without_space(&had.secret)).collect();
        objections.retain(|objection| !had.contains(&without_space(&objection.secret)));
    }
    Ok(())
}

fn without_space(secret: &Secret) -> Secret {
    match secret {
        Secret::Value(value) => Secret::Value(value.split_whitespace().collect()),
        Secret::File(_) => secret.clone(),
    }
}

fn in_version(repo: Option<&Repo>, FileVersion { path, side, hits }: FileVersion) -> Result<Vec<Objection>> {
    match (&side.content, hits, repo) {
        (Content::Text(text), Some(hits), _) => Ok(from_hits(path, text, hits)),
        (Content::Text(text), None, _) => Ok(from_hits(path, text, &mask::scan_for_sure(path, text)?)),
        (Content::Binary(bytes), ..) => in_bytes(path, bytes),
        (Content::LfsPointer(pointer), _, Some(repo)) => {
            let mut objections = Vec::new();
            read_lfs_text(repo, pointer, |piece| {
                let found = from_hits(path, piece, &mask::scan_for_sure(path, piece)?);
                objections.extend(found.into_iter().map(|objection| Objection { line: None, ..objection }));
                Ok(())
            })?;
            Ok(objections)
        }
        _ => Ok(Vec::new()),
    }
}

/// Gives the content behind a pointer to `visit`, in pieces, if it is text.
pub(super) fn read_lfs_text(
    repo: &Repo,
    pointer: &str,
    mut visit: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    const FAILED: &str = "cannot read a file in LFS";
    let Some(file) = repo.lfs_content(pointer)? else { return Ok(()) };
    let mut file = BufReader::with_capacity(OPENING_BYTES, file);
    if Nature::of_opening(file.fill_buf().context(FAILED)?) != Nature::Text {
        return Ok(());
    }
    let mut piece = Vec::new();
    while file.by_ref().take(PIECE_BYTES).read_to_end(&mut piece).context(FAILED)? > 0 {
        visit(&change::decode(&piece).map_or_else(|| strings(&piece), |(text, _)| text))?;
        piece.drain(..piece.len().saturating_sub(OVERLAP_BYTES));
    }
    Ok(())
}

/// The sure secrets in a commit's or a tag's message. `place` stands for the path.
pub(super) fn in_message(place: &str, message: &str) -> Result<Vec<Objection>> {
    Ok(from_hits(place, message, &mask::scan_for_sure("", message)?))
}

/// The sure secrets in the runs of printable text in any bytes.
pub(super) fn in_bytes(path: &str, bytes: &[u8]) -> Result<Vec<Objection>> {
    let found = in_message(path, &strings(bytes))?;
    Ok(found.into_iter().map(|objection| Objection { line: None, ..objection }).collect())
}

/// The runs of printable text in any bytes, one byte or two to a character, each on a line.
fn strings(bytes: &[u8]) -> String {
    let is_text = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
    let narrow = bytes.split(|byte| !is_text(byte)).filter(|run| run.len() >= SHORTEST_STRING);
    let pairs: &[[u8; 2]] = bytes.as_chunks().0;
    let wide =
        pairs.split(|[low, high]| *high != 0 || !is_text(low)).filter(|run| run.len() >= SHORTEST_STRING);
    let mut strings = narrow.collect::<Vec<_>>().join(&b'\n');
    strings.extend(wide.flat_map(|run| std::iter::once(b'\n').chain(run.iter().map(|[low, _]| *low))));
    String::from_utf8(strings).expect("it is ASCII")
}

fn from_hits(path: &str, text: &str, hits: &[Hit]) -> Vec<Objection> {
    let mut objections = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for hit in hits.iter().filter(|hit| hit.is_sure()) {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..hit.range.start]).count();
        counted = hit.range.start;
        let secret = Secret::Value(text[hit.range.clone()].into());
        objections.push(Objection {
            path: path.into(),
            line: Some(line),
            rule: hit.rule.to_string(),
            secret,
            within: None,
            commit: None,
        });
    }
    objections
}
