//! Whether each hook is where its host looks, and works when it is run.

use super::probe::Probe;
use super::{Check, Health, trust};
use crate::error::Result;
use crate::git::Repo;
use crate::install::agents::{self, Agent, CLAUDE_LOCAL, REVIEW_SKILL};
use crate::install::draft::{self, peek};
use crate::install::edit::json;
use crate::install::layout::{Layout, Worktree, resolve};
use crate::install::ledger::Ledger;
use crate::install::pre_push;
use crate::store::Store;

const WORKS: &str = "blocks an unreviewed landing and allows a harmless command";
const INSTALL: &str = "Run `gainsay install`.";

pub fn hooks(repo: &Repo) -> Result<Vec<Check>> {
    let (layout, parts) = (Layout::of(repo)?, Ledger::read(&Store::of(repo))?.parts);
    let probe = Probe::new()?;
    let mut checks = match pre_push::reached(repo, &layout)? {
        Some(script) => vec![tried("pre-push", &layout.show(&script), probe.pre_push(&script))],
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
    let Some(here) = layout.here() else { return Ok(checks) };
    for agent in Agent::ALL {
        let found = agent_hooks(agent, &layout, here, &probe)?;
        let is_hooked = !found.is_empty();
        checks.extend(found);
        let remedy = format!("Run `gainsay install --agent {}`.", agent.name());
        if is_hooked {
            checks.extend(trust::checks(agent, &layout, here));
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

/// A check for each of the agent's files that has our entry.
fn agent_hooks(agent: Agent, layout: &Layout, here: &Worktree, probe: &Probe) -> Result<Vec<Check>> {
    let mut files: Vec<_> = agent.hook_files().iter().map(|file| resolve(&here.root.join(file))).collect();
    if let Some(main) = layout.main().filter(|main| main.root != here.root) {
        match agent {
            Agent::Claude => files.push(resolve(&main.root.join(CLAUDE_LOCAL))),
            // It reads the main worktree's file, and only if this one has a file too.
            Agent::Codex if files[0].exists() => files[0] = resolve(&main.root.join(agent.hook_files()[0])),
            Agent::Codex | Agent::Gemini => {}
        }
    }
    let mut checks = Vec::new();
    for file in files {
        let name = layout.show(&file);
        let content = draft::read(&file).ok().flatten().unwrap_or_default();
        let Some(command) = command_in(agent, &peek(&file)) else {
            if let Err(fault) = json::check(&content, &agent.hook("")) {
                checks.push(
                    Health::Problem.of(agent.title(), format_args!("{name}: {fault}. Correct that file.")),
                );
            }
            continue;
        };
        // A repository must not be able to have doctor run a command of its choosing.
        let is_tracked = layout.is_tracked(&file)?;
        let entry = agent.hook(&if is_tracked { agents::hook_command(None) } else { command.clone() });
        let update = if is_tracked { "Run `gainsay install --team`." } else { INSTALL };
        checks.push(match json::is_current(&content, &entry) {
            Ok(true) => tried(agent.title(), &name, probe.agent_hook(agent, &command)),
            Ok(false) => Health::Problem.of(
                agent.title(),
                format_args!("the hook in {name} was edited, or is out of date. {update}"),
            ),
            Err(fault) => {
                Health::Problem.of(agent.title(), format_args!("{name}: {fault}. Correct that file."))
            }
        });
    }
    Ok(checks)
}

fn command_in(agent: Agent, settings: &str) -> Option<String> {
    let settings = json::parse(settings).ok()?;
    let mut commands =
        agents::handlers(&settings["hooks"][agent.hook("").event]).map(|handler| &handler["command"]);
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
