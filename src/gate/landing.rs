//! What would land where: all that the simulation tells the judge, and what git tells its hooks.
//!
//! The agent hook, pre-push, a server and `gate --rev` each turn their input into these, so that one
//! judge serves them all.

use crate::git::ObjectId;

#[derive(Debug, Clone, PartialEq)]
pub struct Landing {
    /// The commit that would land. A deletion has none.
    pub source: Option<ObjectId>,
    /// What the user called it.
    pub named: String,
    pub onto: Destination,
    /// What the destination holds now. This repository may lack it.
    pub old: Option<ObjectId>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Destination {
    /// A protected local branch, a pull request's base, or what a script names.
    Named(String),
    Remote {
        remote: String,
        full_name: String,
        forced: bool,
    },
}

impl Landing {
    pub fn is_of_a_tag(&self) -> bool {
        matches!(&self.onto, Destination::Remote { full_name, .. } if full_name.starts_with("refs/tags/"))
    }
}

/// An id as git gives it to a hook, where all zeros stand for no object.
pub fn unless_null(id: ObjectId) -> Option<ObjectId> {
    if id.is_null() { None } else { Some(id) }
}
