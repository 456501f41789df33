//! The text that a ruling quotes, kept as marks.
//!
//! A ruling holds only while its evidence does. [`Quoted::is_in`] says whether a later tree still has
//! that text in the same definition, or still lacks it if the evidence was a removal.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::ChangedCode;
use super::changed_code::FileRef;
use crate::change::Version;
use crate::error::Result;
use crate::source::{Code, Mark, TextScope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Quoted {
    pub(super) file: FileRef,
    /// The old side, where the evidence is that these lines were removed.
    version: Version,
    #[serde(rename = "reading")]
    scope: TextScope,
    /// None for a file that is not text, which stands as a whole.
    marks: Vec<Mark>,
    digest: Mark,
}

/// A check that has moved to another function is not the same evidence.
fn digest_in_place(code: &Code, range: Range<usize>) -> Mark {
    Mark::joining([Mark::of(code.owner(range.start)), code.digest(range)])
}

impl Quoted {
    pub(super) fn of_file(path: &str, version: Mark) -> Self {
        Self {
            file: FileRef::of(path),
            version: Version::New,
            scope: TextScope::CodeOnly,
            marks: Vec::new(),
            digest: version,
        }
    }

    pub(super) fn of_lines(
        path: &str,
        version: Version,
        scope: TextScope,
        code: &Code,
        range: Range<usize>,
    ) -> Self {
        Self {
            file: FileRef::of(path),
            version,
            scope,
            marks: code.marks(range.clone()),
            digest: digest_in_place(code, range),
        }
    }

    pub fn id(&self) -> Mark {
        Mark::joining([self.file.mark, self.digest])
    }

    pub(super) fn is_in(&self, change: &ChangedCode) -> Result<bool> {
        let path = change.path_of(&self.file);
        if self.marks.is_empty() {
            return Ok(change.digest_of(path, self.scope)? == self.digest);
        }
        if self.version == Version::Old {
            return Ok(!self.stands_in(path, change)?);
        }
        if change.side(path, Version::New)?.is_some() {
            return self.stands_in(path, change);
        }
        // Its file may have been renamed, which git cannot tell if the base never had it.
        for file in change.files().iter().filter(|file| file.old.is_none()) {
            if self.stands_in(&file.path, change)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn stands_in(&self, path: &str, change: &ChangedCode) -> Result<bool> {
        let Some(code) = change.code(path, Version::New, self.scope)? else { return Ok(false) };
        Ok(code.find(&self.marks).into_iter().any(|range| digest_in_place(&code, range) == self.digest))
    }
}
