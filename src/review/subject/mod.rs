//! Subjects: each way of naming something to review ends as a list of changed files.

mod range;

use serde::{Deserialize, Serialize};

pub use range::Range;

use super::Workspace;
use super::outcome::Kind;
use crate::change::FileChange;
use crate::error::Result;
use crate::settings::Settings;
use crate::text;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selector {
    Working {
        base: Option<String>,
    },
    Staged {
        base: Option<String>,
    },
    Head {
        revision: String,
        base: Option<String>,
    },
    /// Part of a change, so it never stamps.
    Since(String),
}

pub struct Subject {
    pub kind: Kind,
    /// What it is, in words.
    pub label: String,
    pub files: Vec<FileChange>,
    /// Paths among `files` that are shown for reference and are not under review.
    pub references: Vec<String>,
    /// More untrusted text for reviewers, as (title, text).
    pub background: Vec<(String, String)>,
    /// Where it stands in git, for a change between two trees.
    pub range: Option<Range>,
    /// The settings in force for it.
    pub settings: Settings,
}

impl Default for Selector {
    fn default() -> Self {
        Self::Working { base: None }
    }
}

impl Selector {
    pub fn resolve(&self, workspace: &Workspace) -> Result<Subject> {
        use range::Tip;
        match self {
            Self::Working { base } => range::subject(workspace.repo()?, Tip::Working, base.as_deref()),
            Self::Staged { base } => range::subject(workspace.repo()?, Tip::Staged, base.as_deref()),
            Self::Head { revision, base } => {
                range::subject(workspace.repo()?, Tip::Commit(revision), base.as_deref())
            }
            Self::Since(revision) => {
                let mut subject = range::subject(workspace.repo()?, Tip::Working, Some(revision))?;
                subject.range.iter_mut().for_each(|range| range.stamps = false);
                Ok(subject)
            }
        }
    }

    /// The flags that select this subject.
    pub fn arguments(&self) -> Vec<String> {
        let (flags, base) = match self {
            Self::Working { base } => (vec![], base),
            Self::Staged { base } => (vec!["--staged"], base),
            Self::Head { revision, base } => (vec!["--head", revision], base),
            Self::Since(revision) => (vec!["--since", revision], &None),
        };
        flags.into_iter().chain(base.iter().flat_map(|base| ["--base", base])).map(Into::into).collect()
    }
}

impl Subject {
    /// A digest of every path and both of its sides.
    pub fn fingerprint(&self) -> String {
        text::digest(self.files.iter().map(FileChange::digest))
    }

    /// The name under which its report is stored.
    pub fn key(&self) -> String {
        match &self.range {
            Some(range) if range.stamps => super::archive::key_of_range(range.tree(), range.base),
            _ => self.fingerprint(),
        }
    }

    /// Prose is read whole and together; code can be split, and reviewed again file by file.
    pub fn is_prose(&self) -> bool {
        matches!(self.kind, Kind::Design | Kind::Issue)
    }
}
