//! Subjects: each way of naming something to review ends as a list of changed files.

mod design;
mod disk;
mod files;
mod github;
mod patch;
mod range;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use patch::{STDIN, UNKNOWN_LINE, is_stream};
pub use range::{Range, Start};

use self::disk::Disk;
use super::outcome::Kind;
use super::{Request, Workspace, automatic};
use crate::change::FileChange;
use crate::error::Result;
use crate::forge::Gh;
use crate::policy::{Class, Omission, Policy, Settings, Trunk};
use crate::store::ReportKey;
use crate::text;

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
    pub range: Option<Range>,
    /// A copy of `files` that the guard leaves alone, where git has none. Findings are known again by it.
    pub unmasked: Vec<FileChange>,
}

impl Default for Selector {
    fn default() -> Self {
        Self::Working { base: None }
    }
}

/// The first stage: the policy in force, and the files that a request names.
pub(super) fn resolve<'a>(workspace: &'a Workspace, request: &Request) -> Result<(Policy<'a>, Subject)> {
    let trunk = match (workspace.repo(), &request.subject) {
        (Ok(repo), Selector::Head { base: Some(base), .. }) if request.replays_history => {
            Ok(Trunk::find(repo)?.as_of(repo.commit_named(base)?))
        }
        (Ok(repo), _) => Ok(Trunk::find(repo)?),
        (Err(outside), _) => Err(outside),
    };
    let mut policy = match &trunk {
        Ok(trunk) => Policy::of_trunk(workspace.repo()?, trunk),
        Err(_) => Policy::outside_a_repository()?,
    };
    request.apply_to(&mut policy.settings);
    let mut subject = read(workspace, request, trunk, &policy.settings)?;
    if request.automatic.is_some() {
        automatic::permit(&request.subject, &policy.settings)?;
    }
    if subject.range.is_none() {
        subject.unmasked = subject.files.clone();
    }
    Ok((policy, subject))
}

/// Outside a repository, `trunk` is the error that says so.
fn read(
    workspace: &Workspace,
    request: &Request,
    trunk: Result<Trunk>,
    settings: &Settings,
) -> Result<Subject> {
    use range::{Base, Tip};
    let range = |trunk, tip, named: &Option<String>| {
        let base = match named {
            Some(name) => Base::Named(name),
            None if request.asks_for_more() => Base::ForkPoint,
            None => Base::Cheapest,
        };
        range::subject(workspace, trunk, tip, base)
    };
    match &request.subject {
        Selector::Working { base } => range(trunk?, Tip::Working, base),
        Selector::Staged { base } => range(trunk?, Tip::Staged, base),
        Selector::Head { revision, base } => range(trunk?, Tip::Commit(revision), base),
        Selector::Since(revision) => {
            let mut subject = range::subject(workspace, trunk?, Tip::Working, Base::Named(revision))?;
            if let Some(range) = &mut subject.range {
                range.stamps = false;
            }
            Ok(subject)
        }
        Selector::Patch(source) => patch::subject(&Disk::new(workspace, settings)?, source),
        Selector::Files { files, folders } => {
            files::subject(&Disk::new(workspace, settings)?, files, folders)
        }
        Selector::Design { documents, sources } => {
            design::subject(&Disk::new(workspace, settings)?, documents, sources)
        }
        Selector::PullRequest { number, with_discussion } => {
            github::pull_request(workspace, trunk?, *number, *with_discussion)
        }
        Selector::Issue(number) => github::issue(workspace, *number),
    }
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

    /// Whether the subject has become another since it was resolved, as a pull request can.
    pub fn has_moved(&self, workspace: &Workspace, subject: &Subject) -> Result<bool> {
        let (Self::PullRequest { number, .. }, Some(range)) = (self, &subject.range) else {
            return Ok(false);
        };
        let now = Gh::at(&workspace.root).pull_request(&[&number.to_string()]);
        let now =
            now.map_err(|error| error.hint("The reviewers' answers are stored, so a second run is free."))?;
        Ok(Some(now.head()) != range.candidate.commit)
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
            Self::PullRequest { number, with_discussion } => ["--pr".into(), number.to_string()]
                .into_iter()
                .chain(with_discussion.then(|| "--discussion".into()))
                .collect(),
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
