//! What an install should leave in place.

use std::path::{Path, PathBuf};

use super::agents::{Agent, CLAUDE_LOCAL, DESIGN_SKILL, REVIEW_SKILL};
use super::edit::Edit;
use super::layout::{Layout, Place, Worktree, resolve};
use super::ledger::{Ledger, Parts, Record};
use super::plan::Piece;
use super::{Request, agent_hook, ahead, lefthook, pre_push};
use crate::error::{Context, Error, Result};
use crate::git::Repo;
use crate::policy::{Settings, TEAM_FILE};

const POINTER: &str = include_str!("../../install/pointer.md");
const TEAM_TEMPLATE: &str = include_str!("../../install/team.toml");
const CLONE_FILE: &str = "gainsay/config.toml";

/// The parts of earlier installs, and those that `request` adds.
pub fn parts(request: &Request, layout: &Layout, mut parts: Parts) -> Parts {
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
    parts.ahead = request.ahead.unwrap_or(parts.ahead);
    parts
}

pub fn pieces(
    request: &Request,
    repo: &Repo,
    layout: &Layout,
    ledger: &Ledger,
    settings: &Settings,
) -> Result<Vec<Piece>> {
    let parts = &ledger.parts;
    let program = Program::find()?;
    let mut pieces = Vec::new();
    if request.team {
        let here = layout
            .here()
            .ok_or_else(|| Error::new("`--team` writes files to commit").hint("Run it in a worktree."))?;
        pieces = team(layout, here, parts)?;
    }
    // An ignore line holds for every worktree, and must not hide what waits to be committed.
    let mut spoken_for: Vec<_> = pieces.iter().map(|piece| piece.place.path.clone()).collect();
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
            personal.push(Piece { required: is_here && request.agents.contains(&agent), ..hook });
            if parts.ahead {
                for piece in ahead::news_hooks(agent, worktree, program.folder_off_path.as_deref()) {
                    // The team's file is no place for one person's choice. `doctor` says what that costs.
                    if !layout.is_tracked_at(&piece.place)? {
                        personal.push(piece);
                    }
                }
            }
        }
        pieces.extend(personal.into_iter().filter(|piece| !spoken_for.contains(&piece.place.path)));
    }
    if parts.pre_push {
        pieces.extend(pre_push::pieces(repo, layout, &program.file, parts.ahead)?);
    }
    pieces.extend(choices(request, layout, settings)?);
    Ok(pieces)
}

/// Every personal piece that a worktree could hold, for when the ledger has been lost.
pub fn strays(worktree: &Worktree) -> Vec<Record> {
    let all = Parts { agents: Agent::ALL.into(), design_skill: true, ..Parts::default() };
    let hooks = Agent::ALL.into_iter().map(|agent| {
        let file = agent.hook_files().last().expect("each agent has one");
        Piece::personal(worktree.place(*file), agent_hook::edit(agent, None))
    });
    let news = Agent::ALL.into_iter().flat_map(|agent| ahead::news_hooks(agent, worktree, None));
    let pieces = hooks.chain(news).chain(skills(worktree, &all));
    let records = pieces.map(|piece| Record::stray(piece.place, piece.edit.assumed_undo()));
    records.chain(lefthook::strays(worktree)).collect()
}

/// In the most personal of the agent's files that is not tracked.
fn personal_hook(agent: Agent, layout: &Layout, worktree: &Worktree, folder: Option<&str>) -> Result<Piece> {
    let places: Vec<_> = agent.hook_files().iter().rev().map(|file| worktree.place(*file)).collect();
    let piece = |place: &Place, folder| Piece::personal(place.clone(), agent_hook::edit(agent, folder));
    for place in &places {
        if !layout.is_tracked_at(place)? {
            return Ok(piece(place, folder));
        }
    }
    // The team's entry will do, if it is there.
    Ok(piece(&places[0], None))
}

fn team(layout: &Layout, here: &Worktree, parts: &Parts) -> Result<Vec<Piece>> {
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
    let pieces = files.map(|(path, edit)| Piece::personal(here.place(path), edit)).chain(skills(here, parts));
    Ok(pieces.map(|piece| Piece { shared: true, ..piece }).collect())
}

fn skills(worktree: &Worktree, parts: &Parts) -> Vec<Piece> {
    let skills = [Some(REVIEW_SKILL), parts.design_skill.then_some(DESIGN_SKILL)].into_iter().flatten();
    let files = skills.flat_map(|skill| parts.agents.iter().flat_map(move |agent| agent.skill_files(skill)));
    files.map(|(path, edit)| Piece::personal(worktree.place(path), edit)).collect()
}

/// Saved for this clone, where they hold at once, and with `--team` also where they will once landed.
fn choices(request: &Request, layout: &Layout, settings: &Settings) -> Result<Vec<Piece>> {
    let mut chosen: Vec<(&'static str, toml::Value, bool)> = Vec::new();
    if !request.reviewers.is_empty() {
        let is_built_in = request.reviewers.iter().all(|spec| !spec.contains('='));
        chosen.push(("reviewers", request.reviewers.clone().into(), is_built_in));
    }
    if let Some(posture) = request.egress {
        chosen.push(("egress", toml::Value::try_from(posture).expect("a posture is a string"), true));
    }
    if let Some(file) = &request.invariants {
        let path = invariants(file, layout)?;
        chosen.push(("invariants", path.to_string_lossy().as_ref().into(), path.is_relative()));
    }
    if !request.ungated.is_empty() {
        let mut globs = settings.ungated.patterns().to_vec();
        globs.extend(
            request.ungated.iter().filter(|glob| !settings.ungated.patterns().contains(glob)).cloned(),
        );
        crate::policy::Globs::try_from(globs.clone())
            .hint("`--ungated` takes a glob", "Try `--ungated 'wip/**'`.")?;
        chosen.push(("ungated", globs.into(), true));
    }
    let pieces = chosen.into_iter().flat_map(|(key, value, suits_the_team)| {
        let edit = Edit::Setting { key, value: value.to_string() };
        let team = layout.here().filter(|_| request.team && suits_the_team);
        let team =
            team.map(|here| Piece { shared: true, ..Piece::personal(here.place(TEAM_FILE), edit.clone()) });
        team.into_iter().chain([Piece::personal(Place::in_git(CLONE_FILE), edit)])
    });
    Ok(pieces.collect())
}

/// From the worktree's root, if it is in one.
fn invariants(file: &Path, layout: &Layout) -> Result<PathBuf> {
    if !file.is_file() {
        return Err(
            Error::new(format!("there is no file {}", file.display())).hint("Give `--invariants` a file.")
        );
    }
    let file = resolve(file);
    Ok(layout.locate(&file).map_or(file.as_path(), |(_, path)| path).into())
}

/// Where the hooks will find gainsay.
pub struct Program {
    /// By its name on PATH if it has one: that name outlives an upgrade.
    file: PathBuf,
    pub folder_off_path: Option<String>,
}

impl Program {
    pub fn find() -> Result<Self> {
        if let Some(file) = which::which("gainsay").ok().and_then(|found| std::path::absolute(found).ok()) {
            return Ok(Self { file, folder_off_path: None });
        }
        let file = std::env::current_exe().context("cannot find gainsay's own file")?;
        let folder_off_path = file.parent().map(|folder| folder.to_string_lossy().into_owned());
        Ok(Self { file, folder_off_path })
    }
}
