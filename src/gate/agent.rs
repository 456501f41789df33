//! The hook that an agent runs before each tool call: simulates the call, and judges what it would land.
//!
//! It runs before every shell command, so [`read`] first drops the calls that plainly cannot land. For
//! the rest, each command that would land is put to the same judge as a push is. A block is an error,
//! and silence is a pass.

use std::path::PathBuf;

use super::judge::{Asker, Gate};
use super::landing::Landing;
use super::payload::{self, ToolAction, ToolCall};
use super::project;
use super::project::{Project, Reach};
use super::simulate::{self, Doubt, HookCaller, LandingStep, PrePush, Route};
use crate::error::Result;
use crate::git::Repo;

/// Hosts set one of these for their hooks. The payload's own folder follows the agent's `cd`.
const PROJECT_VARIABLES: [&str; 3] = ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR"];

/// The tool call in a hook's input, unless it plainly cannot land. Most calls end here, with no
/// thread started and no parser paged in.
pub fn read(input: &str, reach: Reach) -> Result<Option<ToolCall>> {
    let call = match payload::read(input) {
        Ok(call) => call,
        Err(_) if reach == Reach::WhereAsked && !has_asked_here()? => return Ok(None),
        Err(fault) => return Err(fault),
    };
    Ok(match &call.action {
        ToolAction::Shell(line) if simulate::is_plainly_harmless(line) => None,
        _ => Some(call),
    })
}

/// For a call that cannot be read, the hook's own folder is all there is to go by.
fn has_asked_here() -> Result<bool> {
    match Repo::current() {
        Ok(repo) => Project::new(repo).has_asked(),
        Err(_) => Ok(std::env::current_dir().is_ok_and(|dir| project::seems_to_have_asked(&dir))),
    }
}

/// `has_pre_push` says whether a push from a repository reaches the gate's own pre-push hook.
pub fn judge(call: ToolCall, reach: Reach, has_pre_push: fn(&Repo) -> bool) -> Result<()> {
    let home = PROJECT_VARIABLES.iter().find_map(std::env::var_os).map(PathBuf::from);
    let caller = HookCaller { dir: call.dir, home, runs_git_hooks: call.runs_git_hooks, reach, has_pre_push };
    let forecast = match &call.action {
        ToolAction::Other => return Ok(()),
        ToolAction::Shell(line) => simulate::shell_line(line, &caller),
        ToolAction::PowerShell(line) => simulate::powershell_line(line, &caller),
        ToolAction::Forge(request) => simulate::forge_request(request, &caller),
    };
    for step in &forecast.steps {
        if reach == Reach::Project || step.project.has_asked()? {
            judge_step(step, &caller)?;
        }
    }
    match forecast.obstacle {
        Some(obstacle) => Err(obstacle.into()),
        None => Ok(()),
    }
}

fn judge_step(LandingStep { project, landings, route }: &LandingStep, caller: &HookCaller) -> Result<()> {
    let gate = Gate::new(project, Asker::AgentHook(&caller.dir));
    match route {
        Route::Local => gate.judge_all(landings),
        Route::Push { remote, pre_push: PrePush::Skipped } => {
            // The way out of a secret is to rewrite a commit, so that commit must be made first.
            let is_made = landings.iter().filter_map(|one| one.source).all(|id| project.repo.is_stored(id));
            gate.scan(remote, landings)
                .map_err(|block| if is_made { block } else { Doubt::Commit.into() })?;
            judge_push(&gate, remote, landings, || false)
        }
        Route::Push { remote, pre_push: PrePush::Runs } => {
            judge_push(&gate, remote, landings, || (caller.has_pre_push)(&project.repo))
        }
        Route::Forge(query) => {
            let Err(block) = gate.judge_all(landings) else { return Ok(()) };
            // What the request's base has already does not land, though this clone may not know it as settled.
            let Some(base) = query.as_ref().and_then(|query| query.base(&project.repo)) else {
                return Err(block);
            };
            landings
                .iter()
                .try_for_each(|landing| gate.judge(&Landing { old: Some(base), ..landing.clone() }))
        }
    }
}

/// git leaves out the tags that the remote has, and no local ref says which those are. So a tag
/// blocks only if the remote lacks it, or if neither the remote nor pre-push can say.
fn judge_push(
    gate: &Gate,
    remote: &str,
    landings: &[Landing],
    reaches_pre_push: impl Fn() -> bool,
) -> Result<()> {
    let Err(block) = gate.judge_all(landings) else { return Ok(()) };
    if !landings.iter().any(Landing::is_of_a_tag) {
        return Err(block);
    }
    let mut rest = landings.to_vec();
    match gate.tagged_on(remote) {
        Some(tagged) => {
            rest.retain(|one| !one.is_of_a_tag() || one.source.is_none_or(|id| !tagged.contains(&id)))
        }
        None if reaches_pre_push() => rest.retain(|one| !one.is_of_a_tag()),
        None => return Err(block),
    }
    gate.judge_all(&rest)
}
