//! What an install should leave in place, as a list of additions.
//!
//! The list is made anew on each run, from all that has been asked for so far. So a later release, or a
//! new worktree, needs only another `install`.

use super::addition::Addition;
use super::agents::{Agent, CLAUDE_LOCAL, DESIGN_SKILL, REVIEW_SKILL};
use super::edit::Edit;
use super::layout::{Layout, Place, Worktree};
use super::ledger::{Ledger, LedgerEntry, Parts};
use super::program::Program;
use super::request::{InstallRequest, Switch};
use super::{agent_hook, ahead, lefthook, pre_push, saved_flags};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::policy::{Settings, TEAM_FILE};

const POINTER: &str = include_str!("../../install/pointer.md");
const TEAM_TEMPLATE: &str = include_str!("../../install/team.toml");
/// The parts of earlier installs, and those that `request` adds.
pub fn parts(request: &InstallRequest, layout: &Layout, mut parts: Parts) -> Parts {
    let in_use = |agent: &Agent| {
        *agent == Agent::Claude || layout.here().is_some_and(|here| agent.is_in_use(&here.root))
    };
    let asked = if request.agents.is_empty() {
        Agent::ALL.into_iter().filter(in_use).chain(parts.agents.clone()).collect()
    } else {
        request.agents.clone()
    };
    let with_asked = |had: &[Agent]| {
        Agent::ALL.into_iter().filter(|agent| had.contains(agent) || asked.contains(agent)).collect()
    };
    parts.agents = with_asked(&parts.agents);
    if !request.skill_only {
        parts.gated = with_asked(&parts.gated);
        parts.pre_push = true;
    }
    parts.design_skill |= request.design_skill;
    match request.ahead {
        Switch::On => parts.ahead = true,
        Switch::Off => parts.ahead = false,
        Switch::Unchanged => {}
    }
    parts
}

pub fn additions(
    request: &InstallRequest,
    repo: &Repo,
    layout: &Layout,
    ledger: &Ledger,
    settings: &Settings,
) -> Result<Vec<Addition>> {
    let parts = &ledger.parts;
    let program = Program::find()?;
    let mut additions = Vec::new();
    if request.team {
        let here = layout
            .here()
            .ok_or_else(|| Error::new("`--team` writes files to commit").hint("Run it in a worktree."))?;
        additions = team(layout, here, parts)?;
    }
    // An ignore line holds for every worktree, and must not hide what waits to be committed.
    let mut spoken_for: Vec<_> = additions.iter().map(|addition| addition.place.path.clone()).collect();
    for record in ledger.records.iter().filter(|record| record.shared) {
        if let Some(file) = layout.file(&record.place).filter(|file| file.exists())
            && !layout.is_tracked(&file)?
        {
            spoken_for.push(record.place.path.clone());
        }
    }
    for worktree in &layout.worktrees {
        let is_here = layout.here().is_some_and(|here| here.root == worktree.root);
        let mut personal = skills(worktree, parts);
        for &agent in &parts.gated {
            let hook = personal_hook(agent, layout, worktree, program.folder_off_path.as_deref())?;
            personal.push(Addition { required: is_here && request.agents.contains(&agent), ..hook });
            if parts.ahead {
                for addition in ahead::news_hooks(agent, worktree, program.folder_off_path.as_deref()) {
                    // The team's file is no place for one person's choice. `doctor` says what that costs.
                    if !layout.is_tracked_at(&addition.place)? {
                        personal.push(addition);
                    }
                }
            }
        }
        additions.extend(personal.into_iter().filter(|addition| !spoken_for.contains(&addition.place.path)));
    }
    if parts.pre_push {
        additions.extend(pre_push::additions(repo, layout, &program.file, parts.ahead)?);
    }
    additions.extend(saved_flags::additions(request, layout, settings)?);
    Ok(additions)
}

/// Every personal piece that a worktree could hold, for when the ledger has been lost.
pub fn strays(worktree: &Worktree) -> Vec<LedgerEntry> {
    let all = Parts { agents: Agent::ALL.into(), design_skill: true, ..Parts::default() };
    let hooks = Agent::ALL.into_iter().map(|agent| {
        let file = agent.hook_files().last().expect("each agent has one");
        Addition::personal(worktree.place(*file), agent_hook::edit(agent, None))
    });
    let news = Agent::ALL.into_iter().flat_map(|agent| ahead::news_hooks(agent, worktree, None));
    let additions = hooks.chain(news).chain(skills(worktree, &all));
    let records = additions.map(|addition| LedgerEntry::stray(addition.place, addition.edit.assumed_undo()));
    records.chain(lefthook::strays(worktree)).collect()
}

/// In the most personal of the agent's files that is not tracked.
fn personal_hook(
    agent: Agent,
    layout: &Layout,
    worktree: &Worktree,
    folder: Option<&str>,
) -> Result<Addition> {
    let places: Vec<_> = agent.hook_files().iter().rev().map(|file| worktree.place(*file)).collect();
    let addition = |place: &Place, folder| Addition::personal(place.clone(), agent_hook::edit(agent, folder));
    for place in &places {
        if !layout.is_tracked_at(place)? {
            return Ok(addition(place, folder));
        }
    }
    // The team's entry will do, if it is there.
    Ok(addition(&places[0], None))
}

fn team(layout: &Layout, here: &Worktree, parts: &Parts) -> Result<Vec<Addition>> {
    let mut hooks = Vec::new();
    for &agent in &parts.gated {
        for &file in agent.hook_files() {
            if file != CLAUDE_LOCAL || layout.is_tracked_at(&here.place(file))? {
                hooks.push((file, agent_hook::edit(agent, None)));
            }
        }
    }
    let pointers = parts.agents.iter().map(|&agent| (agent.guide(&here.root), Edit::Block(POINTER.into())));
    let files = hooks.into_iter().chain(pointers).chain([(TEAM_FILE, Edit::Seed(TEAM_TEMPLATE))]);
    let additions =
        files.map(|(path, edit)| Addition::personal(here.place(path), edit)).chain(skills(here, parts));
    Ok(additions.map(|addition| Addition { shared: true, ..addition }).collect())
}

fn skills(worktree: &Worktree, parts: &Parts) -> Vec<Addition> {
    let mut skills = vec![REVIEW_SKILL];
    if parts.design_skill {
        skills.push(DESIGN_SKILL);
    }
    let mut additions = Vec::new();
    for skill in skills {
        for (path, edit) in parts.agents.iter().flat_map(|agent| agent.skill_files(skill)) {
            additions.push(Addition::personal(worktree.place(path), edit));
        }
    }
    additions
}
