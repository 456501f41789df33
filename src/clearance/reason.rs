//! Why something may not land, worded in one place.
//!
//! A reason is a value, so that the gate, `status` and a server can each add their own next step. Names
//! and paths from notes are others' text, and are kept from passing for commands.

use std::fmt;

use crate::findings::{FindingId, SharedFinding, SharedState};
use crate::git::ObjectId;
use crate::policy::Severity;
use crate::team::Signer;
use crate::text::without_commands;

/// How many paths a reason names.
const NAMED_PATHS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    NotReviewed,
    /// An earlier state passed. `paths` differ from it; it is empty if that state was never committed.
    Stale {
        paths: Vec<String>,
    },
    Failed,
    /// A review of other content found fault with code that it brings.
    OpenFinding(FindingId),
    /// It has a pass, and the team's notes hold something against it.
    Dissent(Box<Dissent>),
    /// Its verdict cannot be read.
    Damaged,
    /// It passed against a base that leaves out commits, or that is behind the fork point.
    WrongBase,
    /// Its parents are cleared, but it is not their clean merge.
    EditedMerge,
    /// Bare `gate` on a tree that is settled, and has no verdict.
    Unchanged,
    /// It would drop commits from a protected remote branch.
    Rewinds,
    Deletes,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Dissent {
    Finding(TeamFinding),
    /// A failure that lists no finding.
    Failure(Signer),
    /// The commit whose note it is.
    DamagedNote(ObjectId),
}

/// A teammate's open finding, at the place where the change has its code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TeamFinding {
    pub id: FindingId,
    pub file: String,
    pub line: Option<usize>,
    pub severity: Severity,
    pub signer: Signer,
}

impl TeamFinding {
    /// At the place that its note gives. Nothing for one that is closed.
    pub fn of(finding: &SharedFinding, signer: &Signer) -> Option<Self> {
        let SharedState::Open { file, line, severity, .. } = &finding.state else { return None };
        Some(Self {
            id: finding.id.clone(),
            file: file.clone(),
            line: *line,
            severity: *severity,
            signer: signer.clone(),
        })
    }
}

impl Dissent {
    /// What lifts it. No review by anyone else does.
    pub fn steps(&self) -> Vec<String> {
        match self {
            Self::Finding(TeamFinding { id, signer, .. }) => {
                let name = without_commands(&signer.name);
                vec![
                    format!(
                        "Fix those lines, then run `gainsay review`. Notes hold no claim, so ask {name} for it."
                    ),
                    format!(
                        "If it is wrong or fixed already, {name} can close it by a review or a dispute, or a person can \
                         run `gainsay waive {id} --reason TEXT`. Then run `gainsay sync`, in both clones."
                    ),
                ]
            }
            Self::Failure(signer) => vec![format!(
                "Ask {} what failed, fix it, and run `gainsay review`. If it passes there now, run `gainsay sync`, in \
                 both clones.",
                without_commands(&signer.name)
            )],
            Self::DamagedNote(commit) => vec![format!(
                "Upgrade gainsay, and have whoever reviewed it run `gainsay sync` again. If the note stays damaged, a \
                 person can mend it with `git notes --ref gainsay edit {commit}` and push that ref."
            )],
        }
    }
}

/// A predicate, as for [`Reason`].
impl fmt::Display for Dissent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finding(TeamFinding { id, file, line, severity, signer }) => {
                let name = without_commands(&signer.name);
                let file = without_commands(file);
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                write!(
                    f,
                    "failed its review by {name}, whose {} finding {id} at {file}{line} is open",
                    severity.as_str()
                )
            }
            Self::Failure(signer) => write!(f, "failed its review by {}", without_commands(&signer.name)),
            Self::DamagedNote(_) => f.write_str(
                "has a note that is damaged, or from a newer gainsay, and may hold a failed review",
            ),
        }
    }
}

/// The predicate of a sentence whose subject is what would land.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotReviewed => f.write_str("has not been reviewed"),
            Self::Stale { paths } => {
                f.write_str("has changed since its review, so the verdict is stale")?;
                match paths.split_at(paths.len().min(NAMED_PATHS)) {
                    ([], _) => Ok(()),
                    (named, []) => write!(f, " ({})", named.join(", ")),
                    (named, rest) => write!(f, " ({} and {} more)", named.join(", "), rest.len()),
                }
            }
            Self::Failed => f.write_str("failed its review"),
            Self::OpenFinding(id) => write!(f, "brings the code of finding {id}, which is open"),
            Self::Dissent(dissent) => dissent.fmt(f),
            Self::Damaged => f.write_str("has a verdict that is damaged, or from a newer gainsay"),
            Self::WrongBase => {
                f.write_str("was reviewed against a base that does not cover all that would land")
            }
            Self::EditedMerge => {
                f.write_str("is a merge with a resolved conflict or an edit that has not been reviewed")
            }
            Self::Unchanged => f.write_str("has no verdict, and no change since its fork point"),
            Self::Rewinds => f.write_str("would drop commits from a protected branch"),
            Self::Deletes => f.write_str("is protected, and would be deleted"),
        }
    }
}
