//! Puts a finished report on its pull request or issue.
//!
//! There is one summary comment, which each review replaces, and an inline comment for each finding
//! that lies on the diff. Nothing is posted if the head has moved since the review.

use super::outcome::{Disposition, Finding, Report, Verdict};
use super::{Selector, Workspace};
use crate::change::{FileChange, Version};
use crate::error::{Error, Result};
use crate::forge::{Gh, Noun, Remark, Remarked};
use crate::git::{ObjectId, Repo};
use crate::mask::Masked;
use crate::text;

/// The summary has every finding. More inline comments than this only flood the page.
const MAX_INLINE: usize = 30;
/// How many unchanged lines GitHub's diff has around an edit.
const CONTEXT_LINES: usize = 3;

#[derive(Clone, Copy)]
pub enum PostTarget {
    PullRequest(u64),
    Issue(u64),
}

pub struct Wording {
    pub summary: fn(&Report) -> Masked,
    pub finding: fn(&Finding) -> Masked,
}

impl PostTarget {
    pub fn of(selector: &Selector) -> Option<Self> {
        match *selector {
            Selector::PullRequest { number, .. } => Some(Self::PullRequest(number)),
            Selector::Issue(number) => Some(Self::Issue(number)),
            _ => None,
        }
    }

    /// A refusal is never posted: it would tell everyone where a secret is.
    pub fn takes(report: &Report) -> bool {
        let is_result = !matches!(report.verdict, Verdict::Refused | Verdict::Empty | Verdict::Error);
        is_result && !report.stale && !report.dry_run
    }

    /// Returns what was done, in a sentence.
    pub fn post(self, workspace: &Workspace, report: &Report, wording: &Wording) -> Result<String> {
        let gh = Gh::at(&workspace.root);
        let (number, url, head) = match self {
            Self::Issue(number) => (number, gh.description(Noun::Issue, number)?.url, None),
            Self::PullRequest(number) => {
                let pull = gh.pull_request(&[&number.to_string()])?;
                let tree = workspace.repo()?.tree_of(pull.head()).ok();
                if tree != report.tree {
                    return Err(Error::new("the head has moved since the review, so nothing was posted"));
                }
                (number, pull.url.clone(), Some(pull.head()))
            }
        };
        // Two runs at once would each find no comment to update.
        let _one_at_a_time = workspace.store.lock(&format!("locks/post-{number}"))?;
        let thread = gh.thread(number, &url, workspace.repo().ok());
        let verb = if thread.keep_summary(&(wording.summary)(report))? { "Updated" } else { "Posted" };
        let mut done = format!("{verb} the summary comment on {}", report.subject);
        if let Some(head) = head {
            let inline = |number| text::count(number, "inline comment");
            match thread.add_remarks(head, &remarks(workspace.repo()?, head, report, wording)?)? {
                Remarked::NothingNew => {}
                Remarked::Taken(number) => done += &format!(", and added {}", inline(number)),
                Remarked::Refused(number) => done += &format!("; GitHub refused {}", inline(number)),
            }
        }
        Ok(done + ".")
    }
}

fn remarks(repo: &Repo, head: ObjectId, report: &Report, wording: &Wording) -> Result<Vec<Remark>> {
    let stands = |finding: &&Finding| {
        finding.anchored && (finding.disposition.is_open() || finding.disposition == Disposition::Advisory)
    };
    let findings: Vec<_> = report.findings.iter().filter(stands).collect();
    let Some(base) = report.base else { return Ok(Vec::new()) };
    if findings.is_empty() {
        return Ok(Vec::new());
    }
    let files = repo.changes(base, head)?;
    let remark = |finding: &Finding| {
        let file = files.iter().find(|file| file.path == finding.file)?;
        let line = finding.line?;
        let side = if finding.old_side { Version::Old } else { Version::New };
        if !is_in_diff(file, line.checked_sub(1)?, side) {
            return None;
        }
        Some(Remark {
            key: finding.id.to_string(),
            path: file.path.clone(),
            line,
            side,
            body: (wording.finding)(finding),
        })
    };
    Ok(findings.into_iter().filter_map(remark).take(MAX_INLINE).collect())
}

/// On GitHub's left side, only removed lines take a comment.
fn is_in_diff(file: &FileChange, line: usize, side: Version) -> bool {
    file.hunks.iter().any(|hunk| {
        if side == Version::Old {
            hunk.old.contains(&line)
        } else {
            (hunk.new.start.saturating_sub(CONTEXT_LINES)..hunk.new.end + CONTEXT_LINES).contains(&line)
        }
    })
}
