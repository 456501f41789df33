//! Subjects: each way of naming something to review ends as a list of changed files.
//!
//! A [`Selector`] is what the user named, and `resolve` turns it into a [`Subject`]. Whole files,
//! documents and issues become changes with no old side, so that the later stages need no case for
//! them. Only a subject with a [`CommitRange`] can give the gate a verdict.

mod change;
mod design;
mod disk;
mod files;
mod github;
mod patch;
mod range;
mod resolve;
mod selector;

pub use patch::{UNKNOWN_LINE, is_stream};
pub use range::{CommitRange, Start};
pub use resolve::resolve;
pub use selector::{STDIN, Selector};

use super::outcome::Kind;
use crate::change::FileChange;
use crate::error::Result;
use crate::policy::{Class, Omission, Policy};
use crate::store::ReportKey;
use crate::text;

pub struct Subject {
    pub kind: Kind,
    /// What it is, in words.
    pub label: String,
    pub files: Vec<FileChange>,
    /// Paths among `files` that are shown for reference and are not under review.
    pub references: Vec<String>,
    /// More untrusted text for reviewers, as (title, text).
    pub background: Vec<(String, String)>,
    /// For the report.
    pub notes: Vec<String>,
    /// Where it stands in git, for a change between two trees.
    pub range: Option<CommitRange>,
    /// A copy of `files` that the guard leaves alone, where git has none. Findings are known again by it.
    pub unmasked: Vec<FileChange>,
}

impl Subject {
    fn new(kind: Kind, label: String) -> Self {
        Self {
            kind,
            label,
            files: Vec::new(),
            references: Vec::new(),
            background: Vec::new(),
            notes: Vec::new(),
            range: None,
            unmasked: Vec::new(),
        }
    }

    /// One for each file. A document that a person names is read, whatever the settings say of its path.
    pub fn classes(&self, policy: &Policy) -> Result<Vec<Class>> {
        let class = |file: &FileChange| match policy.class(file)? {
            _ if self.is_prose() && file.is_text() => Ok(Class::Read),
            Class::Exempt if self.is_prose() => Ok(Class::Described(Omission::Binary)),
            class => Ok(class),
        };
        self.files.iter().map(class).collect()
    }

    /// Whether the gate is given its verdict.
    pub fn stamps(&self) -> bool {
        self.range.as_ref().is_some_and(|range| range.stamps)
    }

    /// Whether it may leave out some of the work that would land with it.
    pub fn is_part_of_a_change(&self) -> bool {
        match &self.range {
            Some(range) => {
                let has_later_base = range.base != range.origin && range.start != Start::TeammatesPass;
                self.kind == Kind::Change && (!range.stamps || has_later_base)
            }
            None => true,
        }
    }

    /// A digest of every path, both of its sides, and which are only for reference.
    pub fn fingerprint(&self) -> String {
        text::digest(self.files.iter().map(FileChange::digest).chain(self.references.iter().cloned()))
    }

    /// The name under which its report is stored.
    pub fn key(&self) -> ReportKey {
        match &self.range {
            Some(range) if range.stamps => ReportKey::of_range(range.tree(), range.base),
            _ => ReportKey::of_content(self.fingerprint()),
        }
    }

    /// Prose is read whole and together; code can be split, and reviewed again file by file.
    pub fn is_prose(&self) -> bool {
        matches!(self.kind, Kind::Design | Kind::Issue)
    }
}
