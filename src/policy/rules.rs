//! [`Policy`]: the settings, and the settled commit from which all other policy is read.
//!
//! `files`, `class` and `generated` each add their methods to it. Nothing is read until one of them
//! asks, because the gate builds a policy on every push and seldom needs more than the settings.

use std::cell::OnceCell;

use super::Settings;
use crate::git::{ObjectId, Repo};

pub struct Policy<'a> {
    pub settings: Settings,
    /// The settled commit that has the policy files. There is none outside a repository, or before trunk exists.
    pub(super) source: Option<(&'a Repo, ObjectId)>,
    /// The paths that policy files link to.
    pub(super) linked: OnceCell<Vec<String>>,
}
