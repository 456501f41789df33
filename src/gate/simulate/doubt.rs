//! Why a walk along a line ends early. The words for each are in `gate::words`.
//!
//! The gate fails closed, so a [`Doubt`] blocks. It is raised only where a line may land: what cannot
//! be followed in a harmless line stops nothing.

use crate::error::Error;

pub type Walked<T> = Result<T, Halt>;

pub enum Halt {
    /// The walk without a repository has met something that may land.
    MayLand,
    /// The line is past a limit of size or depth.
    TooComplex,
    Doubt(Doubt),
    /// A repository could not be read.
    Fault(Error),
}

/// Why no commit can be named for what a line may do.
#[derive(Debug, Clone)]
pub enum Doubt {
    Syntax,
    Command,
    Directory,
    Commit,
    FirstRemote,
    Patches,
    NotFetched {
        remote: String,
        named: String,
    },
    /// A ref moves on the forge.
    ForgeWrite,
    /// The forge makes a commit of files that it is sent.
    ForgeContent,
    ForgeSilent {
        forge: Forge,
        number: Option<u64>,
    },
    StackSilent {
        number: Option<u64>,
    },
    /// The request's head is not in this clone.
    ForgeAhead {
        forge: Forge,
        number: Option<u64>,
    },
    ToolMerge {
        command: String,
    },
    JjRevisions,
    JjWorkingCopy {
        bookmark: String,
    },
    JjApart,
    ForPeople,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Forge {
    GitHub,
    GitLab,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

impl From<Doubt> for Halt {
    fn from(doubt: Doubt) -> Self {
        Self::Doubt(doubt)
    }
}
