//! Yes, no, or not known without running the line.
//!
//! Most commands may succeed or fail, and then the walk takes both ways. Where the outcome is certain,
//! as for `false` or `[ -d x ]`, it takes one, so that a landing which cannot happen blocks nothing.

use std::ops::Not;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Truth {
    Yes,
    No,
    #[default]
    Unknown,
}

impl Truth {
    /// Whether the walk has to follow the path on which it turns out so.
    pub fn may_be(self, outcome: Self) -> bool {
        self == outcome || self == Self::Unknown
    }

    /// What holds on both of two paths.
    pub fn in_common(self, other: Self) -> Self {
        if self == other { self } else { Self::Unknown }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            Self::Unknown => Self::Unknown,
        }
    }
}
