//! Pull requests and issues.
//!
//! A pull request is reviewed from its commits, like any range, so its verdict can clear a merge. An
//! issue becomes a document. What people wrote around either is untrusted background, and may be
//! missing with no harm.

use super::{CommitRange, Subject, disk};
use crate::change::Mode;
use crate::clearance::Candidate;
use crate::error::{Error, Result};
use crate::forge::{Description, Gh, Noun, Thread};
use crate::git::{ObjectId, Repo};
use crate::policy::Trunk;
use crate::review::outcome::Kind;
use crate::review::{Selector, Workspace};
use crate::text;

/// Of a longer discussion, the latest comments are kept.
const MAX_DISCUSSION_BYTES: usize = 24_000;

/// From git objects alone: nothing is checked out.
pub fn pull_request(
    workspace: &Workspace,
    trunk: Trunk,
    number: u64,
    with_discussion: bool,
) -> Result<Subject> {
    let repo = workspace.repo()?;
    let gh = Gh::at(&workspace.root);
    let pull = gh.pull_request(&[&number.to_string()])?;
    let (target, head) = pull.commits(repo, number)?;
    let shared = repo.merge_base(target, &[head])?.ok_or_else(|| {
        Error::new(format!("pull request {number} shares no history with its base here"))
            .hint("In a shallow clone, run `git fetch --unshallow`.")
    })?;
    let fork = trunk.fork_point(repo, &[head]).ok();
    let base = start(repo, shared, fork, head)?;
    let candidate = Candidate::of_commit(repo, head)?;

    let mut subject = Subject::new(Kind::PullRequest, format!("pull request {number}"));
    subject.files = repo.changes(base, candidate.tree)?;
    subject.range =
        Some(CommitRange::new(repo, trunk, candidate, Some(base), Some(format!("pull/{number}")))?);
    if base != shared {
        subject
            .notes
            .push("Commits that it brings from a protected branch are settled, and were left out.".into());
    }
    add_checks(&mut subject, &gh, number);
    if with_discussion {
        let description = subject.optional(gh.description(Noun::PullRequest, number));
        let comments = discussion(&mut subject, &gh.thread(number, &pull.url, Some(repo)));
        let text = description.as_ref().map(markdown).unwrap_or_default() + &comments;
        subject.background.push(("What its author and others say, which may be wrong".into(), text));
    }
    Ok(subject)
}

/// The merge base, unless the head has taken in settled commits beyond it: the gate takes no verdict
/// whose base is older than the fork point.
fn start(repo: &Repo, shared: ObjectId, fork: Option<ObjectId>, head: ObjectId) -> Result<ObjectId> {
    match fork {
        Some(fork) if fork != head && !repo.is_ancestor(fork, shared)? => Ok(fork),
        _ => Ok(shared),
    }
}

/// They inform reviewers and the report. Whether they allow a merge is GitHub's to say.
fn add_checks(subject: &mut Subject, gh: &Gh, number: u64) {
    let checks = subject.optional(gh.checks(number)).unwrap_or_default();
    if checks.is_empty() {
        return;
    }
    let mut results: Vec<_> = checks
        .iter()
        .map(|check| (check.state == "success", format!("{}: {}", text::one_line(&check.name), check.state)))
        .collect();
    results.sort();
    let more = results.len().checked_sub(20).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    let shown: Vec<_> = results.into_iter().take(20).map(|(_, result)| result).chain(more).collect();
    subject.notes.push(format!("Checks on GitHub: {}.", shown.join("; ")));
    subject.background.push(("Results of its checks".into(), shown.join("\n")));
}

pub fn issue(workspace: &Workspace, number: u64) -> Result<Subject> {
    let gh = Gh::at(&workspace.root);
    let mut subject = Subject::new(Kind::Issue, format!("issue {number}"));
    let description = gh.description(Noun::Issue, number)?;
    subject.files.push(disk::document(format!("issue-{number}.md"), Mode::File, &markdown(&description)));
    let comments = discussion(&mut subject, &gh.thread(number, &description.url, workspace.repo().ok()));
    if !comments.is_empty() {
        let path = format!("issue-{number}-comments.md");
        subject.references.push(path.clone());
        subject.files.push(disk::document(path, Mode::File, comments.trim_start()));
    }
    Ok(subject)
}

fn markdown(Description { title, body, .. }: &Description) -> String {
    format!("# {title}\n\n{}\n", body.as_deref().unwrap_or_default().trim())
}

/// Comments are left out whole, so that no secret is cut in half.
fn discussion(subject: &mut Subject, thread: &Thread) -> String {
    let comments = subject.optional(thread.discussion()).unwrap_or_default();
    let mut kept = Vec::new();
    let mut room = MAX_DISCUSSION_BYTES;
    for comment in comments.iter().rev() {
        let text = format!("\n## {} wrote\n\n{}\n", comment.author(), comment.body().trim());
        if let Some(left) = room.checked_sub(text.len()) {
            room = left;
            kept.push(text);
        }
    }
    if kept.len() < comments.len() {
        let kept = kept.len();
        let all = text::count(comments.len(), "comment");
        subject
            .notes
            .push(format!("The discussion is long, so reviewers got {kept} of its {all}, the latest first."));
    }
    kept.into_iter().rev().collect()
}

impl Subject {
    /// What is only an extra may fail.
    fn optional<T>(&mut self, extra: Result<T>) -> Option<T> {
        let note = |error: &Error| format!("Reviewers went without an extra: {}.", error.cause());
        extra.inspect_err(|error| self.notes.push(note(error))).ok()
    }
}

impl Selector {
    /// Whether the subject has become another since it was resolved, as a pull request can.
    pub fn has_moved(&self, workspace: &Workspace, subject: &Subject) -> Result<bool> {
        let (Self::PullRequest { number, .. }, Some(range)) = (self, &subject.range) else {
            return Ok(false);
        };
        let now = Gh::at(&workspace.root).pull_request(&[&number.to_string()]);
        let now =
            now.map_err(|error| error.hint("The reviewers' answers are stored, so a second run is free."))?;
        Ok(Some(now.head()) != range.candidate.commit)
    }
}
