//! Why the guard stopped something. `remedy` words the way out.
//!
//! Refusals are recorded, so that `waive` can find one by its id, and many by the id of their group.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Guard;
use super::objection::Objection;
use super::undo::Rewind;
use crate::error::Result;
use crate::mask::Masked;
use crate::store::Store;
use crate::text;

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
    /// A command that rewrites that commit and keeps the files. Absent unless it is part of the work in hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<String>,
    /// One id for this refusal and all that came with it. Absent when it came alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

/// Refusals that a person can waive with one decision.
#[derive(Debug, Serialize, Deserialize)]
pub struct RefusalGroup {
    pub refusals: Vec<Refusal>,
}

impl Guard {
    /// Turns objections into refusals, and records them.
    pub(super) fn refuse(&self, objections: &[Objection], undo: Option<&Rewind>) -> Result<Vec<Refusal>> {
        let mut refusals = Vec::new();
        for objection in objections {
            let undo =
                undo.filter(|undo| objection.commit.is_some_and(|commit| undo.commits.contains(&commit)));
            let refusal = Refusal {
                id: objection.id(&self.store.salt()?),
                path: Masked::text(&objection.path).as_str().into(),
                line: objection.line,
                rule: objection.rule.clone(),
                commit: objection.commit.map(|commit| commit.to_string()),
                undo: undo.map(|undo| undo.command.clone()),
                group: None,
            };
            self.store.write(&record_name(&refusal.id), &refusal)?;
            refusals.push(refusal);
        }
        Ok(refusals)
    }

    /// Gives several refusals one more id, which stands for exactly these.
    pub fn group(&self, refusals: &mut [Refusal]) -> Result<()> {
        if refusals.len() < 2 {
            return Ok(());
        }
        let mut ids: Vec<_> = refusals.iter().map(|refusal| &refusal.id).collect();
        ids.sort();
        let id = format!("g{:.8}", text::digest(ids));
        self.store.write(&record_name(&id), &RefusalGroup { refusals: refusals.to_vec() })?;
        for refusal in refusals {
            refusal.group = Some(id.clone());
        }
        Ok(())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.id, self.path)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, " ({})", self.rule)?;
        if let Some(commit) = &self.commit {
            write!(f, " in commit {commit:.10}")?;
        }
        Ok(())
    }
}

/// The refusal that was last made under `id`, which may be anything that a user typed.
pub fn recorded_refusal(store: &Store, id: &str) -> Result<Option<Refusal>> {
    typed_name('s', id).map_or(Ok(None), |name| store.read(&name))
}

/// As [`recorded_refusal`], for the id of a group.
pub fn recorded_group(store: &Store, id: &str) -> Result<Option<RefusalGroup>> {
    typed_name('g', id).map_or(Ok(None), |name| store.read(&name))
}

fn typed_name(kind: char, id: &str) -> Option<String> {
    let id = id.to_ascii_lowercase();
    let is_id = id.starts_with(kind) && id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_id { Some(record_name(&id)) } else { None }
}

fn record_name(id: &str) -> String {
    format!("refusals/{id}")
}
