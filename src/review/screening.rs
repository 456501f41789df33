//! The guard's stage: masks the subject, and finds every reason to refuse it, before any reviewer starts.
//!
//! There are three looks: at the change, at the commits that lead to it, and, if a reviewer could read
//! the disk, at the working directory. All their refusals are given at once, so that one round of fixes
//! is enough.

use std::collections::BTreeMap;

use super::round::Seating;
use super::{Request, Subject, Workspace};
use crate::error::Result;
use crate::guard::{Guard, Refusal};
use crate::mask::Masked;
use crate::policy::{Policy, Settings};
use crate::store::Waiver;

pub struct Screened {
    pub refusals: Vec<Refusal>,
    /// The waivers that lifted other refusals.
    pub waivers: Vec<Waiver>,
    /// How many values were masked in each changed file.
    pub masked: BTreeMap<String, usize>,
}

pub fn screen(
    workspace: &Workspace,
    request: &Request,
    subject: &mut Subject,
    policy: &Policy,
    guard: &Guard,
    seating: &Seating,
) -> Result<Screened> {
    if !request.dry_run {
        workspace.store.probe()?;
        workspace.store.prune();
    }
    // First in the list, because the remedy for a secret that is committed says to rewrite the commit.
    let mut refusals = Vec::new();
    let screening = match (&subject.range, workspace.repo()) {
        (Some(range), repo) => {
            let repo = repo?;
            let screening = guard.screen_in(repo, range.base, &mut subject.files)?;
            if screening.refusals.is_empty() {
                guard.note_scanned(repo.tree_of(range.base)?, range.tree());
            }
            refusals = guard.history(repo, &range.known(), &range.tips())?;
            screening
        }
        (None, Ok(repo)) => {
            guard.screen_in(repo, policy.commit().unwrap_or(repo.empty_tree()), &mut subject.files)?
        }
        (None, Err(_)) => guard.screen(&mut subject.files)?,
    };
    let mut more = screening.refusals;
    // A backtest has looked already, with this clone's waivers, which its own stores lack.
    if !subject.files.is_empty() && !request.replays_history {
        let mut in_reach = in_reach(workspace, &policy.settings, guard, seating)?;
        in_reach.retain(|wide| more.iter().all(|narrow| narrow.path != wide.path));
        more.extend(in_reach);
    }
    more.retain(|refusal| refusals.iter().all(|known| known.id != refusal.id));
    refusals.extend(more);
    guard.group(&mut refusals)?;
    // Each is masked whole, because a secret that has been cut short may no longer be recognised.
    for (_, text) in &mut subject.background {
        *text = Masked::text(text).as_str().into();
    }
    Ok(Screened { refusals, waivers: guard.waivers_used(), masked: screening.masked })
}

/// The secret files in the working directory that would refuse any review by this request's panel.
pub fn secret_files_in_reach(
    workspace: &Workspace,
    request: &Request,
    settings: &Settings,
) -> Result<Vec<Refusal>> {
    let guard = Guard::new(settings, &workspace.store)?;
    in_reach(workspace, settings, &guard, &Seating::new(request, settings)?)
}

fn in_reach(
    workspace: &Workspace,
    settings: &Settings,
    guard: &Guard,
    seating: &Seating,
) -> Result<Vec<Refusal>> {
    if settings.strict_egress || seating.can_read_the_disk() {
        guard.working_directory(&workspace.root)
    } else {
        Ok(Vec::new())
    }
}
