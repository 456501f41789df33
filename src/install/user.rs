//! Puts each agent's hook in the user's own settings, and takes it out again.
//!
//! An agent reads those wherever it is started, so this covers subfolders and worktrees that are made
//! later. The hook acts only in repositories that have asked. It is planned and recorded as a clone's
//! install is, with a ledger of its own in the user's state folder.

use std::path::PathBuf;

use super::addition::Addition;
use super::layout::{Layout, Place, resolve};
use super::ledger::{Ledger, LedgerEntry};
use super::plan::InstallPlan;
use super::program::Program;
use super::summary::InstallSummary;
use super::{Agent, agent_hook};
use crate::error::Result;
use crate::store::Store;

const CODEX_TRUST: &str = "Codex skips the hook until you trust it in `/hooks`.";
const ASKING: &str =
    "It acts only in repositories that have a .gainsay.toml, or where you have run `gainsay install`.";

/// With no `agents`: Claude Code, and the others that this user has.
pub fn install(agents: &[Agent], dry_run: bool) -> Result<InstallSummary> {
    let store = Store::of_user()?;
    let layout = layout(&store);
    let mut ledger = Ledger::read(&store)?;
    let is_asked_for = |agent: Agent| match agents {
        [] => agent == Agent::Claude || agent.is_on_this_machine(),
        named => named.contains(&agent),
    };
    let had = std::mem::take(&mut ledger.parts.gated);
    ledger.parts.gated =
        Agent::ALL.into_iter().filter(|&agent| had.contains(&agent) || is_asked_for(agent)).collect();
    let folder = Program::find()?.folder_off_path;
    let additions: Vec<_> =
        ledger.parts.gated.iter().map(|&agent| addition(agent, folder.as_deref())).collect();

    let mut plan = InstallPlan::new(&layout, ledger.records);
    plan.add(&additions)?;
    let mut summary = InstallSummary::of(&plan, &layout, dry_run);
    if dry_run {
        return Ok(summary);
    }
    ledger.records = plan.records.clone();
    ledger.write(&store)?;
    plan.carry_out()?;
    if !summary.changes.is_empty() {
        summary.notes.push(ASKING.into());
        if ledger.parts.gated.contains(&Agent::Codex) {
            summary.notes.push(CODEX_TRUST.into());
        }
    }
    Ok(summary)
}

pub fn uninstall(dry_run: bool) -> Result<InstallSummary> {
    let store = Store::of_user()?;
    let layout = layout(&store);
    let mut plan = InstallPlan::new(&layout, Ledger::read(&store)?.records);
    plan.adopt(Agent::ALL.map(stray));
    plan.revert_all()?;
    if !dry_run {
        plan.carry_out()?;
        Ledger::remove(&store)?;
    }
    Ok(InstallSummary::of(&plan, &layout, dry_run))
}

/// The user's file in which an agent has our hook, if it has.
pub(super) fn hook_file(agent: Agent) -> Result<Option<PathBuf>> {
    let layout = layout(&Store::of_user()?);
    let record = stray(agent);
    Ok(if record.is_on_disk(&layout) { layout.file(&record.place) } else { None })
}

fn layout(store: &Store) -> Layout {
    let homes = Agent::ALL.into_iter().filter_map(|agent| Some((agent.name(), agent.home()?)));
    Layout::of_folders(&resolve(store.root()), homes)
}

fn addition(agent: Agent, folder: Option<&str>) -> Addition {
    let place = Place { root: agent.name().into(), path: agent.user_hook_file().into() };
    Addition::personal(place, agent_hook::edit_for_user(agent, folder))
}

fn stray(agent: Agent) -> LedgerEntry {
    let Addition { place, edit, .. } = addition(agent, None);
    LedgerEntry::stray(place, edit.assumed_undo())
}
