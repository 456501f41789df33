//! Puts each agent's hook in the user's own settings, and takes it out again.
//!
//! An agent reads those wherever it is started, so this covers subfolders and worktrees that are made
//! later. The hook acts only in repositories that have asked. It is planned and recorded as a clone's
//! install is, with a ledger of its own in the user's state folder.

use std::path::PathBuf;

use super::layout::{Layout, Place, resolve};
use super::ledger::{Ledger, Record};
use super::plan::{Piece, Plan};
use super::wanted::Program;
use super::{Agent, Outcome, agent_hook};
use crate::error::Result;
use crate::store::Store;

const CODEX_TRUST: &str = "Codex skips the hook until you trust it in `/hooks`.";
const ASKING: &str =
    "It acts only in repositories that have a .gainsay.toml, or where you have run `gainsay install`.";

/// With no `agents`: Claude Code, and the others that this user has.
pub fn install(agents: &[Agent], dry_run: bool) -> Result<Outcome> {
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
    let pieces: Vec<_> = ledger.parts.gated.iter().map(|&agent| piece(agent, folder.as_deref())).collect();

    let mut plan = Plan::new(&layout, ledger.records);
    plan.add(&pieces)?;
    let mut outcome = Outcome::of(&plan, &layout, dry_run);
    if dry_run {
        return Ok(outcome);
    }
    ledger.records = plan.records.clone();
    ledger.write(&store)?;
    plan.carry_out()?;
    if !outcome.changes.is_empty() {
        outcome.notes.push(ASKING.into());
        if ledger.parts.gated.contains(&Agent::Codex) {
            outcome.notes.push(CODEX_TRUST.into());
        }
    }
    Ok(outcome)
}

pub fn uninstall(dry_run: bool) -> Result<Outcome> {
    let store = Store::of_user()?;
    let layout = layout(&store);
    let mut plan = Plan::new(&layout, Ledger::read(&store)?.records);
    plan.adopt(Agent::ALL.map(stray));
    plan.revert_all()?;
    if !dry_run {
        plan.carry_out()?;
        Ledger::remove(&store)?;
    }
    Ok(Outcome::of(&plan, &layout, dry_run))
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

fn piece(agent: Agent, folder: Option<&str>) -> Piece {
    let place = Place { root: agent.name().into(), path: agent.user_hook_file().into() };
    Piece::personal(place, agent_hook::edit_for_user(agent, folder))
}

fn stray(agent: Agent) -> Record {
    let Piece { place, edit, .. } = piece(agent, None);
    Record::stray(place, edit.assumed_undo())
}
