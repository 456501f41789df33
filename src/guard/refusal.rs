//! Why the guard stopped something, and the way out.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::store::Store;

pub(super) const SECRET_FILE: &str = "secret-file";
pub(super) const SECRET_FILE_COPY: &str = "copy-of-secret-file";
pub(super) const SECRET_FILE_IN_REACH: &str = "secret-file-in-working-directory";
/// What stands for the path of a secret in a message.
pub(super) const MESSAGE: &str = "(commit message)";
pub(super) const TAG_MESSAGE: &str = "(tag message)";

const IN_REACH: &str = "A reviewer that may have tools could read it. Move it out of the working directory, \
    use built-in reviewers with `strict_egress` off, or declare that a command reads only its prompt: \
    `tool_free = true` under `[reviewer.NAME]` in your own settings.";

/// It holds no value, and no digest of one but the salted id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Refusal {
    /// For `gainsay waive`. It depends on the path and the value, not on the line or the commit.
    pub id: String,
    pub path: String,
    /// Counted from 1. Absent when the whole file is meant.
    pub line: Option<usize>,
    pub rule: String,
    /// The commit that brought it in, if it is committed.
    pub commit: Option<String>,
    /// Whether that commit has no parent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub first_commit: bool,
}

impl Refusal {
    /// What to do next, with commands in backticks.
    pub fn remedy(&self) -> String {
        let path = shell_words::quote(&self.path);
        let is_file = matches!(&*self.rule, SECRET_FILE | SECRET_FILE_COPY);
        let fix = match &self.commit {
            _ if self.rule == SECRET_FILE_IN_REACH => IN_REACH.into(),
            _ if self.path == TAG_MESSAGE => {
                "Make the tag again with another message: `git tag -f -a NAME`.".into()
            }
            Some(commit) => {
                let (undo, from) = match self.first_commit {
                    true => ("git update-ref -d HEAD && git read-tree --empty".into(), "--root".into()),
                    false => (format!("git reset {commit:.10}~"), format!("{commit:.10}~")),
                };
                let step = match &*self.path {
                    MESSAGE => "commit again with another message",
                    _ if is_file => "list the file in .gitignore and commit again",
                    _ => "take the value out and commit again",
                };
                format!(
                    "A push publishes every commit, so a later fix is not enough. On that commit's branch, \
                     `{undo}` undoes it and those after it, and keeps your files: then {step}. \
                     To keep the commits apart, use `git rebase -i {from}` instead."
                )
            }
            None if is_file => {
                format!(
                    "List the file in .gitignore, and run `git rm -f --cached --ignore-unmatch -- {path}`."
                )
            }
            None => "Take the value out, and read it from the environment or an ignored file.".into(),
        };
        format!("{fix} If it is no secret, a person can run `gainsay waive {} --reason TEXT`.", self.id)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.id, self.path)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, " ({})", self.rule)?;
        self.commit.iter().try_for_each(|commit| write!(f, " in commit {commit:.10}"))
    }
}

/// The refusal that was last made under `id`, which may be anything that a user typed.
pub fn recorded_refusal(store: &Store, id: &str) -> Result<Option<Refusal>> {
    if id.len() > 64 || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(None);
    }
    store.read(&record_name(&id.to_ascii_lowercase()))
}

pub(super) fn record_name(id: &str) -> String {
    format!("refusals/{id}")
}
