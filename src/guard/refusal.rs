//! Why the guard stopped something, and the way out. Refusals are recorded, so that `waive` can find
//! one by its id, and many by the id of their group.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Guard;
use super::objection::Objection;
use super::undo::{AMEND, Undo};
use crate::error::Result;
use crate::mask::Masked;
use crate::store::Store;
use crate::text;

pub(super) const SECRET_FILE: &str = "secret-file";
pub(super) const SECRET_FILE_COPY: &str = "copy-of-secret-file";
pub(super) const SECRET_FILE_IN_REACH: &str = "secret-file-in-working-directory";
/// What stands for the path of a secret in a message.
pub(super) const MESSAGE: &str = "(commit message)";
pub(super) const TAG_MESSAGE: &str = "(tag message)";

const IN_REACH: &str = "A reviewer that may have tools could read it. Move it out of the working directory, \
    use built-in reviewers with `strict_egress` off, or declare that a command reads only its prompt: \
    `tool_free = true` under `[reviewer.NAME]` in your own settings.";
const IN_HISTORY: &str = "A push publishes every commit, so a later fix is not enough, and undoing this one may \
    rewrite what others have, or more than the work in hand. If the secret is real, a person must revoke it or \
    rewrite that history.";
/// Git keeps no record of which tags were pushed or fetched, so no command is offered.
const IN_TAG: &str = "Others may have this tag already. If the secret is real, a person must revoke it, or make \
    the tag again with another message.";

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
pub struct Group {
    pub refusals: Vec<Refusal>,
}

impl Guard {
    /// Turns objections into refusals, and records them.
    pub(super) fn refuse(&self, objections: &[Objection], undo: Option<&Undo>) -> Result<Vec<Refusal>> {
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
        self.store.write(&record_name(&id), &Group { refusals: refusals.to_vec() })?;
        refusals.iter_mut().for_each(|refusal| refusal.group = Some(id.clone()));
        Ok(())
    }
}

impl Refusal {
    /// What to do next, with commands in backticks.
    pub fn remedy(&self) -> String {
        let steps = [Some(self.fix()), Some(self.waiver()), self.fixtures_hint()];
        steps.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// What to do if the secret is real.
    pub fn fix(&self) -> String {
        let is_file = matches!(&*self.rule, SECRET_FILE | SECRET_FILE_COPY);
        if self.rule == SECRET_FILE_IN_REACH {
            IN_REACH.into()
        } else if self.path == TAG_MESSAGE {
            IN_TAG.into()
        } else if let Some(amend) = self.undo.as_ref().filter(|undo| undo.ends_with(AMEND)) {
            let steps = match &*self.path {
                MESSAGE => format!("Run `{amend} --only -m TEXT` with another message"),
                _ if is_file => format!("{}, then `{amend} --no-edit`", self.untrack()),
                _ => format!("Take the value out, stage the file, and run `{amend} --no-edit`"),
            };
            format!("{steps}. A push publishes every commit, so a later fix is not enough.")
        } else if let Some(undo) = &self.undo {
            let step = match &*self.path {
                MESSAGE => "Commit again with another message".into(),
                _ if is_file => format!("{}, then commit again", self.untrack()),
                _ => "Take the value out, stage the file, and commit again".into(),
            };
            format!(
                "A push publishes every commit, so a later fix is not enough. On that commit's branch, `{undo}` \
                 undoes the commits from there on and keeps their changes staged. {step}."
            )
        } else if self.commit.is_some() {
            IN_HISTORY.into()
        } else if is_file {
            format!("{}.", self.untrack())
        } else {
            "Take the value out, and read it from the environment or an ignored file.".into()
        }
    }

    fn untrack(&self) -> String {
        // With this magic the path is read from the root, and is no pattern.
        let path = format!(":(top,literal){}", self.path);
        format!(
            "List the file in .gitignore, and run `git rm -f --cached --ignore-unmatch -- {}`",
            shell_words::quote(&path)
        )
    }

    /// What to do if it is not.
    pub fn waiver(&self) -> String {
        match &self.group {
            None => {
                format!("If it is no secret, a person can run `gainsay waive {} --reason TEXT`.", self.id)
            }
            Some(group) => format!(
                "If none of them is a live secret, a person can run `gainsay waive {group} --reason TEXT`, or name \
                 only some by their own ids."
            ),
        }
    }

    /// What to do about fakes that will keep coming, if this is among tests.
    pub fn fixtures_hint(&self) -> Option<String> {
        let is_for_tests = |name: &str| {
            name.to_ascii_lowercase().split(|c: char| !c.is_ascii_alphabetic()).any(|word| {
                matches!(
                    word,
                    "test"
                        | "tests"
                        | "testing"
                        | "testdata"
                        | "spec"
                        | "fixture"
                        | "fixtures"
                        | "mocks"
                        | "examples"
                )
            })
        };
        let steps: Vec<_> = self.path.split('/').collect();
        let last = steps.iter().position(|step| is_for_tests(step))?;
        Some(format!(
            "If the keys in {}{} are all made up, a person can list it under `fixtures` in .gainsay.toml, which counts once \
             it is on trunk.",
            steps[..=last].join("/"),
            if last + 1 < steps.len() { "/" } else { "" }
        ))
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
    typed_name('s', id).map_or(Ok(None), |name| store.read(&name))
}

/// As [`recorded_refusal`], for the id of a group.
pub fn recorded_group(store: &Store, id: &str) -> Result<Option<Group>> {
    typed_name('g', id).map_or(Ok(None), |name| store.read(&name))
}

fn typed_name(kind: char, id: &str) -> Option<String> {
    let id = id.to_ascii_lowercase();
    let is_id = id.starts_with(kind) && id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_id.then(|| record_name(&id))
}

fn record_name(id: &str) -> String {
    format!("refusals/{id}")
}
