//! Whether each hook is where its host looks, and works when it is run.
//!
//! The ledger says what was asked for, but only the files say what a host will do. So each hook is
//! looked for as git or the agent would look for it, and the ledger only decides whether a missing one
//! is a problem.

use std::path::Path;

use super::diagnosis::{Diagnosis, Health};
use super::hook_file::{HookFile, INSTALL, tried};
use super::probe::Probe;
use super::{ahead, trust};
use crate::error::Result;
use crate::git::Repo;
use crate::install::agents::{Agent, CLAUDE_LOCAL, REVIEW_SKILL};
use crate::install::edit::Edit;
use crate::install::layout::{Layout, Worktree, resolve};
use crate::install::ledger::{Ledger, LedgerEntry, Parts};
use crate::install::program::Program;
use crate::install::{agent_hook, draft, lefthook, lfs, pre_push, relays, user};
use crate::store::Store;

pub fn hooks(repo: &Repo) -> Result<Vec<Diagnosis>> {
    let layout = Layout::of(repo)?;
    let ledger = Ledger::read(&Store::of(repo))?;
    let probe = Probe::new()?;
    let mut diagnoses = git_hook(repo, &layout, &ledger.parts, &probe)?;
    for name in relays::unrelayed(repo, &layout) {
        diagnoses
            .push(Health::Problem.of(name, format_args!("this hook of yours has no relay yet. {INSTALL}")));
    }
    diagnoses.extend(ahead::diagnoses(repo, &layout, &ledger.parts)?);
    let Some(here) = layout.here() else { return Ok(diagnoses) };
    for agent in Agent::ALL {
        diagnoses.extend(one_agent(agent, &layout, here, &ledger, &probe)?);
    }
    if which::which("gainsay").is_err() {
        let advice = "not on PATH, so neither you nor an agent can run the commands that a block names";
        diagnoses.push(Health::Problem.of("gainsay", format_args!("{advice}. Add its folder to PATH.")));
    }
    Ok(diagnoses)
}

fn git_hook(repo: &Repo, layout: &Layout, parts: &Parts, probe: &Probe) -> Result<Vec<Diagnosis>> {
    if let Some(script) = pre_push::reached(repo, layout)? {
        let mut diagnoses = vec![tried("pre-push", &layout.show(&script), probe.pre_push(&script))];
        diagnoses.extend(lfs_upload(repo, layout, &script));
        return Ok(diagnoses);
    }
    if parts.pre_push {
        let hook = layout.show(&pre_push::folder_in_force(repo)?.join("pre-push"));
        let why = format!("git runs {hook}, which is missing, not executable or without the gate");
        return Ok(vec![Health::Problem.of("pre-push", format_args!("never reached: {why}. {INSTALL}"))]);
    }
    // With `--skill-only`, the user chose to have no gate.
    let health = if parts.agents.is_empty() { Health::Problem } else { Health::Note };
    Ok(vec![health.of("pre-push", format_args!("not installed, so pushes are not gated. {INSTALL}"))])
}

fn one_agent(
    agent: Agent,
    layout: &Layout,
    here: &Worktree,
    ledger: &Ledger,
    probe: &Probe,
) -> Result<Vec<Diagnosis>> {
    let Ledger { parts, records } = ledger;
    let title = agent.title();
    let remedy = format!("Run `gainsay install --agent {}`.", agent.name());
    let mut diagnoses = agent_hooks(agent, layout, here, records, probe)?;
    let is_hooked = !diagnoses.is_empty();
    let users_file = user::hook_file(agent)?;
    if let Some(file) = &users_file {
        diagnoses.push(users_hook(agent, &layout.show(file), &draft::read(file)?.unwrap_or_default())?);
    }
    if is_hooked {
        diagnoses.extend(trust::diagnoses(agent, layout, here));
    } else if users_file.is_some() && parts.pre_push {
        // The user's hook covers this worktree.
    } else if parts.gated.contains(&agent) {
        diagnoses.push(Health::Problem.of(title, format_args!("no hook in this worktree. {remedy}")));
    } else if agent.is_in_use(&here.root) {
        diagnoses.push(Health::Note.of(title, format_args!("in use, and not gated. {remedy}")));
    }
    let (skill, _) = &agent.skill_files(REVIEW_SKILL)[0];
    if parts.agents.contains(&agent) && !here.root.join(skill).is_file() {
        diagnoses.push(Health::Problem.of(title, format_args!("no skill in this worktree. {remedy}")));
    }
    Ok(diagnoses)
}

fn users_hook(agent: Agent, name: &str, content: &[u8]) -> Result<Diagnosis> {
    let folder = Program::find()?.folder_off_path;
    let is_current = |folder| agent_hook::edit_for_user(agent, folder).is_made_in(content);
    Ok(if is_current(None) || is_current(folder.as_deref()) {
        Health::Good.of(agent.title(), format_args!("{name} has the hook for every repository that asks"))
    } else {
        let text = format!("the hook in {name} was edited, or is out of date. Run `gainsay install --user`.");
        Health::Problem.of(agent.title(), text)
    })
}

/// An earlier release's lines did not upload, and kept Git LFS from writing the hook that would.
fn lfs_upload(repo: &Repo, layout: &Layout, script: &Path) -> Option<Diagnosis> {
    let own = relays::own_hook(repo, layout);
    let uploads = |hook: &Path| lefthook::wrote(hook) || lfs::uploads(&draft::peek(hook));
    if uploads(script) || uploads(&own) || !lfs::is_in_use(repo) {
        return None;
    }
    let remedy = "Run `gainsay install`, then `git lfs push --all REMOTE` for what was pushed already.";
    let text = format!("{} does not upload large files. {remedy}", layout.show(script));
    Some(Health::Problem.of("Git LFS", text))
}

/// A check for each of the agent's files that has our entry.
fn agent_hooks(
    agent: Agent,
    layout: &Layout,
    here: &Worktree,
    records: &[LedgerEntry],
    probe: &Probe,
) -> Result<Vec<Diagnosis>> {
    let mut files: Vec<_> = agent.hook_files().iter().map(|file| resolve(&here.root.join(file))).collect();
    if let Some(main) = layout.main().filter(|main| main.root != here.root) {
        match agent {
            Agent::Claude => files.push(resolve(&main.root.join(CLAUDE_LOCAL))),
            // It reads the main worktree's file, and only if this one has a file too.
            Agent::Codex if files[0].exists() => files[0] = resolve(&main.root.join(agent.hook_files()[0])),
            Agent::Codex | Agent::Gemini | Agent::Copilot | Agent::Opencode => {}
        }
    }
    let mut diagnoses = Vec::new();
    for file in files {
        let is_shared =
            |record: &LedgerEntry| record.shared && layout.file(&record.place).as_ref() == Some(&file);
        let hook_file = HookFile {
            agent,
            name: layout.show(&file),
            // What cannot be read holds no hook.
            content: draft::read(&file).ok().flatten().unwrap_or_default(),
            is_tracked: layout.is_tracked(&file)?,
            is_for_the_team: records.iter().any(is_shared),
        };
        diagnoses.extend(match agent_hook::edit(agent, None) {
            Edit::Hook(entry) => hook_file.check_entry(&entry, probe),
            _ => hook_file.check_whole(probe)?,
        });
    }
    Ok(diagnoses)
}
