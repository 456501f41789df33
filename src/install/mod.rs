//! Wires the gate and the skills into one clone, and takes them out again.
//!
//! `manifest` says what should be in place, `plan` works out the changes in memory with `edit`, the
//! `ledger` records them, and only then are files written, each by a rename.

mod addition;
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
mod manifest;
mod plan;
mod pre_push;
mod program;
mod relays;
mod request;
mod saved_flags;
mod summary;
pub mod user;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

pub use agents::Agent;
pub use request::{InstallRequest, Switch};
pub use summary::InstallSummary;

use self::addition::Addition;
use self::layout::Layout;
use self::ledger::{Ledger, LedgerEntry};
use self::plan::InstallPlan;
use crate::error::{Context, Result};
use crate::git::Repo;
use crate::policy::{self, Settings};
use crate::store::Store;
use crate::text;

pub fn install(repo: &Repo, request: &InstallRequest, settings: &Settings) -> Result<InstallSummary> {
    let layout = Layout::of(repo)?;
    let store = Store::of(repo);
    let _lock = lock(&layout);
    let mut ledger = Ledger::read(&store)?;
    let was_ahead = ledger.parts.ahead;
    ledger.parts = manifest::parts(request, &layout, ledger.parts);
    let additions = manifest::additions(request, repo, &layout, &ledger, settings)?;
    let mut plan = InstallPlan::new(&layout, ledger.records);
    if ledger.parts.pre_push {
        plan.adopt(pre_push::stray_lines(&layout));
        let needs_relays = additions.iter().any(|addition| relays::is_relay(&addition.place));
        if !needs_relays {
            plan.adopt(relays::stray_relays(&layout));
        }
    }
    plan.reconcile(&additions)?;
    let mut summary = InstallSummary::of(&plan, &layout, request.dry_run);
    if request.dry_run {
        return Ok(summary);
    }
    ledger.records = plan.records.clone();
    if !summary.changes.is_empty() {
        ledger.write(&store)?;
    }
    plan.carry_out()?;
    ledger.records.retain(|record| !plan.undone.contains(record));
    ledger.write(&store)?;
    if was_ahead && !ledger.parts.ahead {
        ahead::wait_for_workers(&store)?;
    }
    if !summary.changes.is_empty() {
        summary.notes.extend(commit_advice(repo, &additions));
    }
    Ok(summary)
}

/// Whether a push from here reaches the gate. Where that cannot be told, it does not.
pub fn has_pre_push(repo: &Repo) -> bool {
    Layout::of(repo).and_then(|layout| pre_push::reached(repo, &layout)).is_ok_and(|script| script.is_some())
}

pub fn uninstall(repo: &Repo, dry_run: bool) -> Result<InstallSummary> {
    let layout = Layout::of(repo)?;
    let store = Store::of(repo);
    let _lock = lock(&layout);
    let mut ledger = Ledger::read(&store)?;
    let had_pre_push = ledger.parts.pre_push || pre_push::reached(repo, &layout)?.is_some();
    let mut plan = InstallPlan::new(&layout, ledger.records.clone());
    plan.adopt([LedgerEntry::stray(ignore::exclude_file(), edit::Undo::BLOCK)]);
    plan.adopt(layout.worktrees.iter().flat_map(manifest::strays));
    plan.adopt(pre_push::stray_lines(&layout));
    plan.adopt(relays::stray_relays(&layout));
    plan.revert_all()?;
    let mut summary = InstallSummary::of(&plan, &layout, dry_run);
    // A review that went on would write into the store again.
    if ledger.parts.ahead && !dry_run {
        ledger.parts.ahead = false;
        ledger.write(&store)?;
        ahead::wait_for_workers(&store)?;
    }

    let settings_file = policy::clone_file(&layout.git);
    let stored = stored_files(&store, &settings_file);
    if !stored.is_empty() {
        let verb = if dry_run { "Would remove" } else { "Removed" };
        let folder = layout.show(&layout::resolve(store.root()));
        summary.changes.push(format!("{verb} the stored verdicts, reports and waivers in {folder}"));
    }
    if dry_run {
        return Ok(summary);
    }
    plan.carry_out()?;
    if had_pre_push {
        summary.notes.extend(lfs::hand_back(repo, &layout, &pre_push::folder_in_force(repo)?));
    }
    crate::review::lookup::remove_exports(repo)?;
    // The ledger goes last, so that an interrupted run can be taken up again.
    for path in &stored {
        remove(path)?;
    }
    Ledger::remove(&store)?;
    // It stays if it holds the user's settings.
    let _ = fs::remove_dir(store.root());
    let relays = relays::relay_folder(&layout);
    if settings_file.exists() {
        summary.notes.push(format!("Kept your own settings in {}.", layout.show(&settings_file)));
    }
    if relays.exists() {
        let folder = layout.show(&relays);
        summary.notes.push(format!(
            "Another tool put hooks in {folder}, which git no longer reads. Install them again."
        ));
    }
    Ok(summary)
}

/// All that is in the store's folder, but for the ledger and the user's own settings.
fn stored_files(store: &Store, settings_file: &Path) -> Vec<PathBuf> {
    let mut names = layout::entries(store.root());
    names.retain(|name| name != ledger::FILE && Some(name.as_ref()) != settings_file.file_name());
    names.iter().map(|name| store.root().join(name)).collect()
}

fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    if !path.exists() {
        return Ok(());
    }
    removed.hint(
        format_args!("cannot remove {}", path.display()),
        "Make its folder writable, then run this again.",
    )
}

/// Holds off other installs without making a file. Not every file system can.
fn lock(layout: &Layout) -> Option<File> {
    File::open(&layout.git).ok().filter(|folder| folder.lock().is_ok())
}

fn commit_advice(repo: &Repo, additions: &[Addition]) -> Option<String> {
    let paths: BTreeSet<_> =
        additions.iter().filter(|addition| addition.shared).map(|addition| &*addition.place.path).collect();
    if paths.is_empty() {
        return None;
    }
    let asked: Vec<_> = ["check-ignore", "--"].into_iter().chain(paths.iter().copied()).collect();
    let force = if repo.git(&asked).is_ok() { " --force" } else { "" };
    let add = format!("git add{force} {}", text::one_line(&shell_words::join(&paths)));
    let then = "Each person then runs `gainsay install` once.";
    Some(format!("For the team: from the worktree's root, `{add}` and commit. {then}"))
}
