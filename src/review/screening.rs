//! Puts a subject through the guard before any reviewer starts.

use std::collections::BTreeMap;

use super::outcome::{Kind, Report, Verdict};
use super::panel::Roster;
use super::{Request, Subject, Workspace};
use crate::error::Result;
use crate::guard::{Guard, Refusal};
use crate::mask::Masked;
use crate::policy::Posture;
use crate::reviewer::Reviewer;
use crate::text;

/// Masks the subject in place and notes every refusal. Returns how many values each file had masked.
pub fn screen(
    workspace: &Workspace,
    subject: &mut Subject,
    guard: &Guard,
    roster: &Roster,
    report: &mut Report,
) -> Result<BTreeMap<String, usize>> {
    let screening = match &subject.range {
        None => match workspace.repo() {
            Ok(repo) => {
                let trunk = workspace.policy_commit(subject)?.unwrap_or(repo.empty_tree());
                guard.screen_in(repo, trunk, &mut subject.files)?
            }
            Err(_) => guard.screen(&mut subject.files)?,
        },
        Some(range) => {
            let repo = workspace.repo()?;
            let screening = guard.screen_in(repo, range.base, &mut subject.files)?;
            if screening.refusals.is_empty() {
                guard.note_scanned(repo.tree_of(range.base)?, range.tree());
            }
            // First, because the remedy for a secret that is committed says to rewrite the commit.
            report.refusals = guard.history(repo, &range.known(), &range.tips())?;
            screening
        }
    };
    let mut more = screening.refusals;
    let may_start =
        |reviewer: &&Reviewer| subject.settings.egress != Posture::LocalOnly || reviewer.is_local();
    let is_wide = subject.settings.strict_egress
        || roster.everyone().filter(may_start).any(|reviewer| !reviewer.is_confined());
    if is_wide && !subject.files.is_empty() {
        let mut in_reach = guard.working_directory(&workspace.root)?;
        in_reach.retain(|wide| more.iter().all(|narrow| narrow.path != wide.path));
        more.extend(in_reach);
    }
    more.retain(|refusal| report.refusals.iter().all(|known| known.id != refusal.id));
    report.refusals.extend(more);
    guard.group(&mut report.refusals)?;
    report.waivers = guard.waivers_used();
    // Whole, before anything is cut from it.
    subject.background.iter_mut().for_each(|(_, text)| *text = Masked::text(text).as_str().into());
    Ok(screening.masked)
}

/// Whether the review stops here. A dry run starts no reviewer, so it refuses nothing.
pub fn refuses(report: &mut Report, subject: &Subject, reviewers: &[Reviewer], request: &Request) -> bool {
    let barred: Vec<_> =
        reviewers.iter().filter(|reviewer| !reviewer.is_local()).map(Reviewer::name).collect();
    let is_barred = subject.settings.egress == Posture::LocalOnly
        && !(barred.is_empty() || subject.files.is_empty())
        && reviewers.len() - barred.len() < subject.settings.quorum;
    if request.dry_run {
        let refusals = std::mem::take(&mut report.refusals).into_iter();
        report.notes.extend(refusals.map(|refusal| format!("A real run would refuse {refusal}.")));
        return false;
    }
    if !report.refusals.is_empty() {
        report.reason =
            format!("the guard found {}, so nothing was sent", text::count(report.refusals.len(), "secret"));
        report.next = vec![format!("Deal with each as it says, then run {}.", request.again(&[]))];
        let elsewhere = "Or leave those files out of what you name for review.";
        let is_named = |refusal: &Refusal| subject.files.iter().any(|file| file.path == refusal.path);
        let can_leave_out =
            matches!(subject.kind, Kind::Files | Kind::Design) && report.refusals.iter().all(is_named);
        report.next.extend(can_leave_out.then(|| elsewhere.into()));
    } else if is_barred {
        report.reason =
            format!("`local-only` is in force, and {} can leave this machine", barred.join(" and "));
        report.next = vec![
            "Run `gainsay review --reviewer ollama:MODEL --reviewer ollama:OTHER` with local models, or declare a \
             command of your own with `local = true` under `[reviewer.NAME]` in your settings."
                .into(),
        ];
    } else {
        return false;
    }
    report.verdict = Verdict::Refused;
    true
}
