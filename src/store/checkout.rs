//! What a stamp keeps of the checkout that was reviewed, so that a pass can carry over to a part of it:
//! the upper commits of a stack, or the work without its stray files.

use serde::{Deserialize, Serialize};

use crate::change::Mode;
use crate::git::{ObjectId, hex};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewedCheckout {
    /// The commit that was reviewed, or the one under uncommitted work.
    #[serde(with = "hex::optional")]
    pub head: Option<ObjectId>,
    pub untracked: Vec<Untracked>,
}

/// A reviewed file that git had not been told of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Untracked {
    pub path: String,
    pub mode: Mode,
    #[serde(with = "hex")]
    pub id: ObjectId,
    /// The other files of the change that may need it.
    pub named_by: Vec<String>,
}
