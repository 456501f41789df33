//! Whether each hook is where its host looks, and works when it is run.

use std::path::Path;

use super::probe::Probe;
use super::{Check, Health, ahead, trust};
use crate::error::Result;
use crate::git::Repo;
use crate::install::agents::{Agent, CLAUDE_LOCAL, REVIEW_SKILL};
use crate::install::draft;
use crate::install::edit::json::{self, Entry};
use crate::install::edit::{Edit, Undo};
use crate::install::layout::{Layout, Worktree, resolve};
use crate::install::ledger::{Ledger, Record};
use crate::install::wanted::Program;
use crate::install::{agent_hook, lefthook, lfs, loads, pre_push, user};
use crate::store::Store;
use crate::text;

const WORKS: &str = "blocks an unreviewed landing and allows a harmless command";
const INSTALL: &str = "Run `gainsay install`.";

pub fn hooks(repo: &Repo) -> Result<Vec<Check>> {
    let layout = Layout::of(repo)?;
    let Ledger { parts, records } = Ledger::read(&Store::of(repo))?;
    let probe = Probe::new()?;
    let mut checks = match pre_push::reached(repo, &layout)? {
        Some(script) => {
            let mut checks = vec![tried("pre-push", &layout.show(&script), probe.pre_push(&script))];
            checks.extend(lfs_upload(repo, &layout, &script));
            checks
        }
        None if parts.pre_push => {
            let hook = layout.show(&pre_push::folder_in_force(repo)?.join("pre-push"));
            let why = format!("git runs {hook}, which is missing, not executable or without the gate");
            vec![Health::Problem.of("pre-push", format_args!("never reached: {why}. {INSTALL}"))]
        }
        None => {
            let health = if parts.agents.is_empty() { Health::Problem } else { Health::Note };
            vec![health.of("pre-push", format_args!("not installed, so pushes are not gated. {INSTALL}"))]
        }
    };
    for name in pre_push::unrelayed(repo, &layout) {
        checks.push(Health::Problem.of(name, format_args!("this hook of yours has no relay yet. {INSTALL}")));
    }
    checks.extend(ahead::checks(repo, &layout, &parts)?);
    let Some(here) = layout.here() else { return Ok(checks) };
    for agent in Agent::ALL {
        let found = agent_hooks(agent, &layout, here, &records, &probe)?;
        let is_hooked = !found.is_empty();
        checks.extend(found);
        let remedy = format!("Run `gainsay install --agent {}`.", agent.name());
        let users_file = user::hook_file(agent)?;
        if let Some(file) = &users_file {
            checks.push(users_hook(agent, &layout.show(file), &draft::read(file)?.unwrap_or_default())?);
        }
        if is_hooked {
            checks.extend(trust::checks(agent, &layout, here));
        } else if users_file.is_some() && parts.pre_push {
            // The user's hook covers this worktree.
        } else if parts.gated.contains(&agent) {
            checks
                .push(Health::Problem.of(agent.title(), format_args!("no hook in this worktree. {remedy}")));
        } else if agent.is_in_use(&here.root) {
            checks.push(Health::Note.of(agent.title(), format_args!("in use, and not gated. {remedy}")));
        }
        if parts.agents.contains(&agent) && !here.root.join(&agent.skill_files(REVIEW_SKILL)[0].0).is_file() {
            checks
                .push(Health::Problem.of(agent.title(), format_args!("no skill in this worktree. {remedy}")));
        }
    }
    if which::which("gainsay").is_err() {
        let advice = "not on PATH, so neither you nor an agent can run the commands that a block names";
        checks.push(Health::Problem.of("gainsay", format_args!("{advice}. Add its folder to PATH.")));
    }
    Ok(checks)
}

fn users_hook(agent: Agent, name: &str, content: &[u8]) -> Result<Check> {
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
fn lfs_upload(repo: &Repo, layout: &Layout, script: &Path) -> Option<Check> {
    let own = pre_push::own_hook(repo, layout);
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
    records: &[Record],
    probe: &Probe,
) -> Result<Vec<Check>> {
    let mut files: Vec<_> = agent.hook_files().iter().map(|file| resolve(&here.root.join(file))).collect();
    if let Some(main) = layout.main().filter(|main| main.root != here.root) {
        match agent {
            Agent::Claude => files.push(resolve(&main.root.join(CLAUDE_LOCAL))),
            // It reads the main worktree's file, and only if this one has a file too.
            Agent::Codex if files[0].exists() => files[0] = resolve(&main.root.join(agent.hook_files()[0])),
            Agent::Codex | Agent::Gemini | Agent::Copilot | Agent::Opencode => {}
        }
    }
    let mut checks = Vec::new();
    for file in files {
        let is_shared = |record: &Record| record.shared && layout.file(&record.place).as_ref() == Some(&file);
        let hook_file = HookFile {
            agent,
            name: layout.show(&file),
            content: draft::read(&file).ok().flatten().unwrap_or_default(),
            is_tracked: layout.is_tracked(&file)?,
            is_for_the_team: records.iter().any(is_shared),
        };
        checks.extend(match agent_hook::edit(agent, None) {
            Edit::Hook(entry) => hook_file.check_entry(&entry, probe),
            _ => hook_file.check_whole(probe)?,
        });
    }
    Ok(checks)
}

/// A file in which an agent looks for our hook. A repository must not be able to have doctor run a
/// command of its choosing, so a tracked one is tried only if it holds what we would write.
struct HookFile {
    agent: Agent,
    name: String,
    content: Vec<u8>,
    is_tracked: bool,
    /// `--team` wrote it, though it may not be committed yet.
    is_for_the_team: bool,
}

impl HookFile {
    /// For the agent's own settings, in which `wanted` is one entry.
    fn check_entry(&self, wanted: &Entry, probe: &Probe) -> Option<Check> {
        if let Err(fault) = json::check(&self.content, wanted) {
            return Some(
                self.finding(Health::Problem, format!("{}: {fault}. Correct that file.", self.name)),
            );
        }
        let command = command_in(wanted.event, &text::decode(&self.content))?;
        let holds = |mut entry: Entry| {
            if !self.is_tracked {
                entry.handler["command"] = command.as_str().into();
            }
            json::is_current(&self.content, &entry) == Ok(true)
        };
        if holds(wanted.clone()) {
            return Some(self.tried(&command, probe));
        }
        if !agent_hook::first_entry(self.agent).is_some_and(holds) {
            return Some(self.out_of_date());
        }
        let check = self.tried(&command, probe);
        if check.health == Health::Problem {
            return Some(check);
        }
        let gap = "works, but is an earlier release's and misses some tools that can land";
        Some(self.finding(Health::Note, format!("the hook in {} {gap}. {}", self.name, self.update())))
    }

    /// For a file that is wholly ours.
    fn check_whole(&self, probe: &Probe) -> Result<Option<Check>> {
        if self.content.is_empty() {
            return Ok(None);
        }
        if !Undo::File.finds_ours(&self.content) {
            let advice = "To get ours, remove it and install again.";
            let text = format!("someone else wrote or edited {}, so it was not tried. {advice}", self.name);
            return Ok(Some(self.finding(Health::Note, text)));
        }
        for folder in [None, Program::find()?.folder_off_path.as_deref()] {
            if agent_hook::edit(self.agent, folder).is_made_in(&self.content) {
                return Ok(Some(self.tried(&agent_hook::command(self.agent, folder), probe)));
            }
        }
        Ok(Some(self.out_of_date()))
    }

    fn tried(&self, command: &str, probe: &Probe) -> Check {
        tried(self.agent.title(), &self.name, probe.agent_hook(self.agent, command))
    }

    fn out_of_date(&self) -> Check {
        let text = format!("the hook in {} was edited, or is out of date. {}", self.name, self.update());
        self.finding(Health::Problem, text)
    }

    fn update(&self) -> &'static str {
        if self.is_tracked || self.is_for_the_team { "Run `gainsay install --team`." } else { INSTALL }
    }

    fn finding(&self, health: Health, text: String) -> Check {
        health.of(self.agent.title(), text)
    }
}

fn command_in(event: &str, settings: &str) -> Option<String> {
    let settings = json::parse(settings).ok()?;
    let mut commands = loads::handlers(&settings["hooks"][event]).map(|handler| &handler["command"]);
    commands.find_map(|command| command.as_str().filter(|command| json::is_ours(command))).map(Into::into)
}

fn tried(subject: &str, file: &str, result: Result<()>) -> Check {
    match result {
        Ok(()) => Health::Good.of(subject, format_args!("the hook in {file} {WORKS}")),
        Err(error) => {
            Health::Problem.of(subject, format_args!("the hook in {file} failed its test: {error}"))
        }
    }
}
