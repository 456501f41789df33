//! What a refusal tells the user to do: take the secret out, or have a person waive it.
//!
//! Agents run what is in backticks. So a command that rewrites a commit appears only where `undo` has
//! found that safe, and in every other case the step is left to a person.

use super::objection::{MESSAGE, SECRET_FILE, SECRET_FILE_COPY, SECRET_FILE_IN_REACH, TAG_MESSAGE};
use super::refusal::Refusal;
use super::undo::AMEND;

const IN_REACH: &str = "A reviewer that may have tools could read it. Move it out of the working directory, \
    use built-in reviewers with `strict_egress` off, or declare that a command reads only its prompt: \
    `tool_free = true` under `[reviewer.NAME]` in your own settings.";

const IN_HISTORY: &str = "A push publishes every commit, so a later fix is not enough, and undoing this one may \
    rewrite what others have, or more than the work in hand. If the secret is real, a person must revoke it or \
    rewrite that history.";

/// Git keeps no record of which tags were pushed or fetched, so no command is offered.
const IN_TAG: &str = "Others may have this tag already. If the secret is real, a person must revoke it, or make \
    the tag again with another message.";

/// What a refusal is of, which decides how it is put right.
#[derive(Clone, Copy, PartialEq)]
enum Offender {
    Value,
    File,
    FileInReach,
    CommitMessage,
    TagMessage,
}

impl Refusal {
    /// What to do next, with commands in backticks.
    pub fn remedy(&self) -> String {
        let steps = [Some(self.fix()), Some(self.waiver()), self.fixtures_hint()];
        steps.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// What to do if the secret is real.
    pub fn fix(&self) -> String {
        let offender = self.offender();
        if offender == Offender::FileInReach {
            return IN_REACH.into();
        }
        if offender == Offender::TagMessage {
            return IN_TAG.into();
        }
        match &self.undo {
            Some(amend) if amend.ends_with(AMEND) => {
                let steps = match offender {
                    Offender::CommitMessage => format!("Run `{amend} --only -m TEXT` with another message"),
                    Offender::File => format!("{}, then `{amend} --no-edit`", self.untrack()),
                    _ => format!("Take the value out, stage the file, and run `{amend} --no-edit`"),
                };
                format!("{steps}. A push publishes every commit, so a later fix is not enough.")
            }
            Some(reset) => {
                let step = match offender {
                    Offender::CommitMessage => "Commit again with another message".into(),
                    Offender::File => format!("{}, then commit again", self.untrack()),
                    _ => "Take the value out, stage the file, and commit again".into(),
                };
                format!(
                    "A push publishes every commit, so a later fix is not enough. On that commit's branch, `{reset}` \
                     undoes the commits from there on and keeps their changes staged. {step}."
                )
            }
            None if self.commit.is_some() => IN_HISTORY.into(),
            None if offender == Offender::File => format!("{}.", self.untrack()),
            None => "Take the value out, and read it from the environment or an ignored file.".into(),
        }
    }

    /// A stored refusal says this only through its rule and its path.
    fn offender(&self) -> Offender {
        match (self.rule.as_str(), self.path.as_str()) {
            (SECRET_FILE_IN_REACH, _) => Offender::FileInReach,
            (_, TAG_MESSAGE) => Offender::TagMessage,
            (_, MESSAGE) => Offender::CommitMessage,
            (SECRET_FILE | SECRET_FILE_COPY, _) => Offender::File,
            _ => Offender::Value,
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
