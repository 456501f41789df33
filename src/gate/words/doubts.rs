//! The block for a line whose landing cannot be foreseen. Each names a plain command that can be.
//!
//! The gate fails closed, so it blocks lines that might have been fine. That must be no dead end:
//! nearly always, the landing goes through when it is run as a command of its own.

use super::names::word;
use crate::error::Error;
use crate::gate::simulate::{Doubt, Forge, Obstacle, known};
use crate::text::one_line;

const ALONE: &str = "Run the other steps first. Then run the landing as a command of its own, with plain names, such \
                     as `git push origin BRANCH`.";

impl From<Obstacle> for Error {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::Fault(error) => error,
            Obstacle::Doubt(doubt) => doubt.into(),
        }
    }
}

impl From<Doubt> for Error {
    fn from(doubt: Doubt) -> Self {
        let say = |cause: &str, step: &str| Error::new(format!("blocked: {cause}.")).hint(step);
        match doubt {
            Doubt::Syntax => say("this line may land something, and the gate cannot follow it", ALONE),
            Doubt::Command => say("this line may land something, and builds its command as it runs", ALONE),
            Doubt::Directory => {
                say("this line may land something, and the gate cannot tell in which repository", ALONE)
            }
            Doubt::Commit => {
                say("this line may land something, and the gate cannot tell which commit, or where", ALONE)
            }
            Doubt::FirstRemote => say(
                "this line adds the first remote and pushes to it, so none of the history is settled",
                "Add the remote first. Then run `gainsay review`, and push as a command of its own.",
            ),
            Doubt::Patches => say(
                "this would put patches on a protected branch, and only commits can be reviewed",
                "Apply them on a new branch, run `gainsay review` there, and merge that branch.",
            ),
            Doubt::NotFetched { remote, named } => say(
                "this would bring commits that are not fetched yet into a protected branch",
                &format!(
                    "Fetch them with `git fetch {} {}`. Then run `git merge FETCH_HEAD` as a command of its own.",
                    plain(&remote, "REMOTE"),
                    plain(&named, "BRANCH")
                ),
            ),
            Doubt::ForgeWrite => say(
                "this would merge or move a branch on the forge, and the gate cannot tell to which commit",
                "Use `gh pr merge NUMBER` or `git push` as a command of its own.",
            ),
            Doubt::ForgeContent => say(
                "this would write files straight to a branch on the forge, where nobody has reviewed them",
                "Commit them in a clone, run `gainsay review`, and then `git push`.",
            ),
            Doubt::ForgeSilent { forge, number } => {
                let (merge, pin) = match forge {
                    Forge::GitHub => ("gh pr merge", "--match-head-commit"),
                    Forge::GitLab => ("glab mr merge", "--sha"),
                };
                let number = number.map_or(String::new(), |number| format!(" {number}"));
                say(
                    "the forge did not say which commit it would merge",
                    &format!(
                        "On the branch to merge, name the commit yourself: `{merge}{number} {pin} \"$(git rev-parse HEAD)\"`."
                    ),
                )
            }
            Doubt::StackSilent { number } => say(
                "the gate cannot tell which commits of the stack would be merged",
                &format!(
                    "On the top branch to merge, name the commit yourself: `gh api -X PUT \
                     'repos/{{owner}}/{{repo}}/pulls/{}/merge-async' -f sha=\"$(git rev-parse HEAD)\"`.",
                    number_or_name(number)
                ),
            ),
            Doubt::ForgeAhead { forge, number } => {
                let folder = if forge == Forge::GitHub { "pull" } else { "merge-requests" };
                say(
                    "the forge would merge a commit that this clone lacks",
                    &format!(
                        "Run `git fetch --all` (for a fork's branch, `git fetch origin {folder}/{}/head`), then try again.",
                        number_or_name(number)
                    ),
                )
            }
            Doubt::ToolMerge { command } => say(
                &format!("{command} would merge branches of its own choice, and the gate cannot tell which"),
                "Use `gh pr merge NUMBER`, or `git merge BRANCH` and then `git push`, each as a command of its own.",
            ),
            Doubt::JjRevisions => say(
                "the gate cannot tell which commits jj would push",
                "Name the commit with `jj bookmark set NAME -r REV`. Then run `jj git push -b NAME` as a command of its own.",
            ),
            Doubt::JjWorkingCopy { bookmark } => {
                let bookmark = plain(&bookmark, "BOOKMARK");
                say(
                    "jj may first add the edits on disk to the commit that it pushes",
                    &format!(
                        "Run `jj new {bookmark}`. Then run `jj git push -b {bookmark}` as a command of its own."
                    ),
                )
            }
            Doubt::JjApart => say(
                "this jj repository has no git checkout, so its commits cannot be reviewed",
                "Run `jj git colocation enable`, then try again.",
            ),
            Doubt::ForPeople => say(
                "only a person may accept a tree, waive a finding, or pause, weaken or remove the gate",
                "Ask the user to run that command in their own terminal, or run `gainsay review`.",
            ),
        }
    }
}

fn number_or_name(number: Option<u64>) -> String {
    number.map_or("NUMBER".into(), |number| number.to_string())
}

/// A URL may hold a password, so it is not repeated.
fn plain(text: &str, placeholder: &str) -> String {
    let is_plain = known(text).is_some() && !text.contains([':', '@']) && !text.starts_with('-');
    if is_plain { word(&one_line(text)) } else { placeholder.into() }
}
