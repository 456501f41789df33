//! Why something may not land, worded in one place.

use std::fmt;

use crate::findings::FindingId;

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
