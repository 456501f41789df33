//! Judges one file in which an agent looks for our hook: whether the agent would load it, whether our
//! part is current, and whether that part blocks when it is run.

use super::diagnosis::{Diagnosis, Health};
use super::probe::Probe;
use crate::error::Result;
use crate::install::agents::Agent;
use crate::install::edit::Undo;
use crate::install::edit::json::{self, HookEntry};
use crate::install::program::Program;
use crate::install::{agent_hook, loads};
use crate::text;

const WORKS: &str = "blocks an unreviewed landing and allows a harmless command";

pub(super) const INSTALL: &str = "Run `gainsay install`.";

/// A file in which an agent looks for our hook. A repository must not be able to have doctor run a
/// command of its choosing, so a tracked one is tried only if it holds what we would write.
pub(super) struct HookFile {
    pub(super) agent: Agent,
    pub(super) name: String,
    pub(super) content: Vec<u8>,
    pub(super) is_tracked: bool,
    /// `--team` wrote it, though it may not be committed yet.
    pub(super) is_for_the_team: bool,
}

impl HookFile {
    /// For the agent's own settings, in which `ours` is one entry.
    pub(super) fn check_entry(&self, ours: &HookEntry, probe: &Probe) -> Option<Diagnosis> {
        if let Err(fault) = json::check(&self.content, ours) {
            return Some(
                self.diagnosis(Health::Problem, format!("{}: {fault}. Correct that file.", self.name)),
            );
        }
        let command = command_in(ours.event, &text::decode(&self.content))?;
        let holds = |mut entry: HookEntry| {
            if !self.is_tracked {
                entry.handler["command"] = command.as_str().into();
            }
            json::is_current(&self.content, &entry) == Ok(true)
        };
        if holds(ours.clone()) {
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
        Some(self.diagnosis(Health::Note, format!("the hook in {} {gap}. {}", self.name, self.update())))
    }

    /// For a file that is wholly ours.
    pub(super) fn check_whole(&self, probe: &Probe) -> Result<Option<Diagnosis>> {
        if self.content.is_empty() {
            return Ok(None);
        }
        if !Undo::File.finds_ours(&self.content) {
            let advice = "To get ours, remove it and install again.";
            let text = format!("someone else wrote or edited {}, so it was not tried. {advice}", self.name);
            return Ok(Some(self.diagnosis(Health::Note, text)));
        }
        for folder in [None, Program::find()?.folder_off_path.as_deref()] {
            if agent_hook::edit(self.agent, folder).is_made_in(&self.content) {
                return Ok(Some(self.tried(&agent_hook::command(self.agent, folder), probe)));
            }
        }
        Ok(Some(self.out_of_date()))
    }

    fn tried(&self, command: &str, probe: &Probe) -> Diagnosis {
        tried(self.agent.title(), &self.name, probe.agent_hook(self.agent, command))
    }

    fn out_of_date(&self) -> Diagnosis {
        let text = format!("the hook in {} was edited, or is out of date. {}", self.name, self.update());
        self.diagnosis(Health::Problem, text)
    }

    fn update(&self) -> &'static str {
        if self.is_tracked || self.is_for_the_team { "Run `gainsay install --team`." } else { INSTALL }
    }

    fn diagnosis(&self, health: Health, text: String) -> Diagnosis {
        health.of(self.agent.title(), text)
    }
}

fn command_in(event: &str, settings: &str) -> Option<String> {
    let settings = json::parse(settings).ok()?;
    let mut commands = loads::handlers(&settings["hooks"][event]).map(|handler| &handler["command"]);
    commands.find_map(|command| command.as_str().filter(|command| json::is_ours(command))).map(Into::into)
}

pub(super) fn tried(subject: &str, file: &str, result: Result<()>) -> Diagnosis {
    match result {
        Ok(()) => Health::Good.of(subject, format_args!("the hook in {file} {WORKS}")),
        Err(error) => {
            Health::Problem.of(subject, format_args!("the hook in {file} failed its test: {error}"))
        }
    }
}
