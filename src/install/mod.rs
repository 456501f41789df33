//! Wires the gate and the skills into one clone, and takes them out again.
//!
//! `wanted` says what should be in place, `plan` works out the changes in memory with `edit`, the
//! `ledger` records them, and only then are files written, each by a rename.

mod agent_hook;
mod agents;
pub mod ahead;
pub mod doctor;
mod draft;
mod edit;
mod ignore;
mod layout;
mod ledger;
mod lefthook;
mod lfs;
mod loads;
mod plan;
mod pre_push;
pub mod user;
mod wanted;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;

pub use agents::Agent;

use crate::error::{Context, Result};
use crate::git::Repo;
use crate::policy::{self, Posture, Settings};
use crate::store::Store;
use crate::text;
use layout::Layout;
use ledger::{Ledger, Record};
use plan::{Piece, Plan};

#[derive(Default)]
pub struct Request {
    /// Empty: Claude Code, and the others that are in use.
    pub agents: Vec<Agent>,
    pub team: bool,
    pub skill_only: bool,
    pub design_skill: bool,
    /// Whether each commit starts its review. If absent, that stays as it is.
    pub ahead: Option<bool>,
    pub dry_run: bool,
    pub reviewers: Vec<String>,
    pub egress: Option<Posture>,
    pub invariants: Option<PathBuf>,
    pub ungated: Vec<String>,
}

/// What was done, or in a dry run would be.
pub struct Outcome {
    /// A line for each file, or in a dry run its diff.
    pub changes: Vec<String>,
    pub notes: Vec<String>,
}

pub fn install(repo: &Repo, request: &Request, settings: &Settings) -> Result<Outcome> {
    let layout = Layout::of(repo)?;
    let store = Store::of(repo);
    let _lock = lock(&layout);
    let mut ledger = Ledger::read(&store)?;
    let was_ahead = ledger.parts.ahead;
    ledger.parts = wanted::parts(request, &layout, ledger.parts);
    let pieces = wanted::pieces(request, repo, &layout, &ledger, settings)?;
    let mut plan = Plan::new(&layout, ledger.records);
    if ledger.parts.pre_push {
        plan.adopt(pre_push::strays(&layout, !pieces.iter().any(|piece| pre_push::is_relay(&piece.place))));
    }
    plan.reconcile(&pieces)?;
    let mut outcome = Outcome::of(&plan, &layout, request.dry_run);
    if request.dry_run {
        return Ok(outcome);
    }
    ledger.records = plan.records.clone();
    if !outcome.changes.is_empty() {
        ledger.write(&store)?;
    }
    plan.carry_out()?;
    ledger.records.retain(|record| !plan.undone.contains(record));
    ledger.write(&store)?;
    if was_ahead && !ledger.parts.ahead {
        ahead::wait_for_workers(&store)?;
    }
    outcome.notes.extend(commit_advice(repo, &pieces).filter(|_| !outcome.changes.is_empty()));
    Ok(outcome)
}

/// Whether a push from here reaches the gate. Where that cannot be told, it does not.
pub fn has_pre_push(repo: &Repo) -> bool {
    Layout::of(repo).and_then(|layout| pre_push::reached(repo, &layout)).is_ok_and(|script| script.is_some())
}

pub fn uninstall(repo: &Repo, dry_run: bool) -> Result<Outcome> {
    let layout = Layout::of(repo)?;
    let store = Store::of(repo);
    let _lock = lock(&layout);
    let mut ledger = Ledger::read(&store)?;
    let had_pre_push = ledger.parts.pre_push || pre_push::reached(repo, &layout)?.is_some();
    let mut plan = Plan::new(&layout, ledger.records.clone());
    let exclude = Record::stray(ignore::exclude_file(), edit::Undo::BLOCK);
    let in_worktrees = layout.worktrees.iter().flat_map(wanted::strays);
    let strays = [exclude].into_iter().chain(in_worktrees).chain(pre_push::strays(&layout, true));
    plan.adopt(strays);
    plan.revert_all()?;
    let mut outcome = Outcome::of(&plan, &layout, dry_run);
    // A review that went on would write into the store again.
    if ledger.parts.ahead && !dry_run {
        ledger.parts.ahead = false;
        ledger.write(&store)?;
        ahead::wait_for_workers(&store)?;
    }

    let settings_file = policy::clone_file(&layout.git);
    let names = layout::entries(store.root());
    let state: Vec<_> =
        names.iter().filter(|name| Some(name.as_ref()) != settings_file.file_name()).collect();
    if state.iter().any(|name| *name != ledger::FILE) {
        let verb = if dry_run { "Would remove" } else { "Removed" };
        let folder = layout.show(&layout::resolve(store.root()));
        outcome.changes.push(format!("{verb} the stored verdicts, reports and waivers in {folder}"));
    }
    if dry_run {
        return Ok(outcome);
    }
    plan.carry_out()?;
    if had_pre_push {
        outcome.notes.extend(lfs::hand_back(repo, &layout)?);
    }
    crate::review::lookup::remove_exports(repo)?;
    // The ledger goes last, so that an interrupted run can be taken up again.
    for name in state.into_iter().filter(|name| *name != ledger::FILE) {
        let path = store.root().join(name);
        let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        removed.or_else(|error| if path.exists() { Err(error) } else { Ok(()) }).hint(
            format_args!("cannot remove {}", path.display()),
            "Make its folder writable, then run this again.",
        )?;
    }
    Ledger::remove(&store)?;
    let _ = fs::remove_dir(store.root());
    let relays = pre_push::relay_folder(&layout);
    if settings_file.exists() {
        outcome.notes.push(format!("Kept your own settings in {}.", layout.show(&settings_file)));
    }
    if relays.exists() {
        let folder = layout.show(&relays);
        outcome.notes.push(format!(
            "Another tool put hooks in {folder}, which git no longer reads. Install them again."
        ));
    }
    Ok(outcome)
}

impl Outcome {
    fn of(plan: &Plan, layout: &Layout, dry_run: bool) -> Self {
        let relays = pre_push::relay_folder(layout);
        let changes = plan.draft.changes().map(|file| {
            let verb = match (&file.before, &file.after) {
                _ if dry_run => return file.diff(&layout.show(&file.path)).trim_end().into(),
                (None, _) => "Created",
                (_, None) => "Removed",
                (Some(before), Some(after)) if after.len() < before.len() && !plan.undone.is_empty() => {
                    "Took our part out of"
                }
                _ => "Updated",
            };
            if file.path.starts_with(&relays) {
                format!("{verb} relays to your own hooks in {}", layout.show(&relays))
            } else {
                format!("{verb} {}", layout.show(&file.path))
            }
        });
        let mut changes: Vec<String> = changes.collect();
        changes.dedup();
        Self { changes, notes: plan.notes.clone() }
    }
}

/// Holds off other installs without making a file. Not every file system can.
fn lock(layout: &Layout) -> Option<File> {
    File::open(&layout.git).ok().filter(|folder| folder.lock().is_ok())
}

fn commit_advice(repo: &Repo, pieces: &[Piece]) -> Option<String> {
    let paths: BTreeSet<_> =
        pieces.iter().filter(|piece| piece.shared).map(|piece| &*piece.place.path).collect();
    let asked: Vec<_> = ["check-ignore", "--"].into_iter().chain(paths.iter().copied()).collect();
    let force = if repo.git(&asked).is_ok() { " --force" } else { "" };
    (!paths.is_empty()).then(|| {
        format!(
            "For the team: from the worktree's root, `git add{force} {}` and commit. Each person then runs `gainsay install` once.",
            text::one_line(&shell_words::join(&paths))
        )
    })
}
