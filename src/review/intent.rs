//! What the author says a change is for, from `--intent`.
//!
//! Reviewers check the change against it, and a judge may rule a finding intended by it. It goes into
//! every prompt, so it is short, masked, and never read from a secret file.

use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::error::{Context, Error, Result};
use crate::guard::Guard;
use crate::mask::Masked;
use crate::text;

const MAX_BYTES: usize = 8_000;
/// Masked, and never empty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Intent(String);

impl Intent {
    /// The value of `--intent`: the text itself, or `@FILE`.
    pub fn read(argument: &str, workspace: &Workspace) -> Result<Self> {
        let text = match argument.strip_prefix('@') {
            Some(path) => read_file(path, workspace)?,
            None => argument.to_owned(),
        };
        let text = text.trim().replace("\r\n", "\n");
        if text.is_empty() {
            return Err(Error::new("the intent is empty")
                .hint("Say what the change is for, or leave `--intent` out."));
        }
        if text.len() > MAX_BYTES {
            return Err(Error::new(format!(
                "the intent is over {} KB, too long for every prompt",
                MAX_BYTES / 1000
            ))
            .hint("Say in a paragraph what the change is for."));
        }
        Ok(Self(Masked::text(&text).as_str().into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn read_file(path: &str, workspace: &Workspace) -> Result<String> {
    let attempt = format!("cannot read the intent in {path}");
    let hint = "Check the path. For an intent that starts with `@`, put a space before it.";
    let real = std::fs::canonicalize(path).hint(&attempt, hint)?;
    let guard = Guard::new(&workspace.settings()?, &workspace.store)?;
    if guard.never_sends(path) || guard.never_sends(&workspace.relative(&real)) {
        return Err(Error::new(format!("{path} is a secret or withheld file, so it cannot hold the intent"))
            .hint("Give the text itself: `--intent TEXT`."));
    }
    Ok(text::decode(&std::fs::read(&real).hint(&attempt, hint)?).into_owned())
}
