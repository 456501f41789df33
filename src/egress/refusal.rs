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
}

impl Refusal {
    /// What to do next, with commands in backticks.
    pub fn remedy(&self) -> String {
        let path = shell_words::quote(&self.path);
        let fix = match (self.rule.as_str(), &self.commit) {
            (SECRET_FILE_IN_REACH, _) => "A reviewer that may have tools could read it. Move it out of the \
                 working directory, use built-in reviewers with `strict_egress` off, or declare a command \
                 that reads only its prompt with `tool_free = true` under `[reviewer.NAME]` in your own settings."
                .into(),
            (_, Some(_)) if self.path == MESSAGE => "A push publishes messages too. Reword it: `git commit \
                 --amend` for the last commit, `git rebase -i` for an earlier one."
                .into(),
            (rule, Some(_)) => format!(
                "A push publishes every commit, so removing it in a later one is not enough. {}, then rewrite \
                 that commit: `git commit -a --amend` if it is the last, else `git rebase -i`.",
                if is_about_file(rule) { untrack(&path) } else { "Take the value out".into() }
            ),
            (rule, None) if is_about_file(rule) => format!("{}.", untrack(&path)),
            (_, None) => "Take the value out, and read it from the environment or an ignored file.".to_owned(),
        };
        format!("{fix} If it is no secret, a person can run `gainsay waive {} --reason TEXT`.", self.id)
    }
}

fn is_about_file(rule: &str) -> bool {
    matches!(rule, SECRET_FILE | SECRET_FILE_COPY)
}

fn untrack(quoted_path: &str) -> String {
    format!("List the file in .gitignore and run `git rm --cached --ignore-unmatch -- {quoted_path}`")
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
