//! What a user named for review, in a form that can be stored and turned back into flags.
//!
//! `dispute` repeats a review from it, and every printed next step is built from it.

use std::path::Path;

use serde::{Deserialize, Serialize};

pub const STDIN: &str = "-";

/// Paths are absolute, so that a review can be repeated from any folder.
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
    /// A path, or [`STDIN`].
    Patch(String),
    Files {
        files: Vec<String>,
        folders: Vec<String>,
    },
    Design {
        documents: Vec<String>,
        sources: Vec<String>,
    },
    PullRequest {
        number: u64,
        with_discussion: bool,
    },
    Issue(u64),
}

impl Selector {
    /// The whole change of which this selects a part.
    #[must_use]
    pub fn widened(&self) -> Self {
        match self {
            Self::Working { .. } | Self::Since(_) => Self::Working { base: None },
            Self::Staged { .. } => Self::Staged { base: None },
            Self::Head { revision, .. } => Self::Head { revision: revision.clone(), base: None },
            other => other.clone(),
        }
    }

    /// The paths that the user named, each with its flag.
    pub fn paths(&self) -> Vec<(&'static str, &Path)> {
        let lists: Vec<(_, &[String])> = match self {
            Self::Patch(source) if source != STDIN => vec![("--diff", std::slice::from_ref(source))],
            Self::Files { files, folders } => vec![("--file", files), ("--dir", folders)],
            Self::Design { documents, sources } => vec![("--design", documents), ("--with", sources)],
            _ => Vec::new(),
        };
        lists
            .into_iter()
            .flat_map(|(flag, paths)| paths.iter().map(move |path| (flag, Path::new(path))))
            .collect()
    }

    /// The flags that select this subject.
    pub fn arguments(&self) -> Vec<String> {
        let words = |words: &[&str], base: &Option<String>| {
            let base = base.iter().flat_map(|base| ["--base", base]);
            words.iter().copied().chain(base).map(Into::into).collect()
        };
        match self {
            Self::Working { base } => words(&[], base),
            Self::Staged { base } => words(&["--staged"], base),
            Self::Head { revision, base } => words(&["--head", revision], base),
            Self::Since(revision) => words(&["--since", revision], &None),
            Self::Patch(source) if source == STDIN => words(&["--diff", STDIN], &None),
            Self::PullRequest { number, with_discussion: false } => {
                words(&["--pr", &number.to_string()], &None)
            }
            Self::PullRequest { number, with_discussion: true } => {
                words(&["--pr", &number.to_string(), "--discussion"], &None)
            }
            Self::Issue(number) => words(&["--issue", &number.to_string()], &None),
            Self::Patch(_) | Self::Files { .. } | Self::Design { .. } => {
                self.paths().into_iter().flat_map(|(flag, path)| [flag.into(), from_here(path)]).collect()
            }
        }
    }
}

/// A path as one would type it in the current folder.
fn from_here(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    match path.strip_prefix(here).unwrap_or(path).display().to_string() {
        path if path.is_empty() => ".".into(),
        path if path.starts_with('-') => format!("./{path}"),
        path => path,
    }
}

impl Default for Selector {
    fn default() -> Self {
        Self::Working { base: None }
    }
}
