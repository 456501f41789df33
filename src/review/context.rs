//! What every stage of one review can see.
//!
//! It is made once, after the guard, and never changes. A stage that learns something returns it as a
//! value, so [`super::run`] shows all that flows from one stage to the next.

use super::request::Request;
use super::sources::Sources;
use super::subject::Subject;
use super::workspace::Workspace;
use crate::guard::Guard;
use crate::policy::Policy;
use crate::ui::Ui;

/// What every stage after the guard works from. The subject's text is masked.
pub(super) struct Review<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub policy: &'a Policy<'a>,
    pub subject: &'a Subject,
    pub guard: &'a Guard,
    pub sources: &'a Sources<'a>,
    pub ui: &'a Ui,
}
