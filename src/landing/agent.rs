//! The hook that an agent runs before each tool call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use super::advice::Doubt;
use super::git::Repos;
use super::payload::{self, Action, Call};
use super::shell;
use super::unknown::{is_plainly_harmless, mentions_landing};
use super::world::{Stop, World};
use crate::error::Result;

/// The tool call in a hook's input, unless it plainly cannot land. Most calls end here, with no
/// thread started and no parser paged in.
pub fn read(input: &str) -> Result<Option<Call>> {
    let call = payload::read(input)?;
    Ok(match &call.action {
        Action::Shell(line) if is_plainly_harmless(line) => None,
        _ => Some(call),
    })
}

pub fn judge(call: Call) -> Result<()> {
    match call.action {
        Action::Other => Ok(()),
        Action::Merge(merge) => merge
            .judge(&Repos::open_from(&call.dir), &mut World::starting_in(&call.dir))
            .or_else(|stop| ending(stop, true)),
        Action::Shell(line) => judge_line(&line, &call.dir),
        // A plain command means the same in both languages.
        Action::PowerShell(line) if line.chars().all(|c| c.is_alphanumeric() || " -_./:=+~^".contains(c)) => {
            judge_line(&line, &call.dir)
        }
        Action::PowerShell(line) if mentions_landing(&line) => Err(Doubt::Syntax.into()),
        Action::PowerShell(_) => Ok(()),
    }
}

fn judge_line(line: &str, dir: &Path) -> Result<()> {
    let walk = |repos: Repos| shell::walk(line, World::starting_in(dir), &repos);
    // A fault of ours must not lock the agent out of its shell.
    match catch_unwind(AssertUnwindSafe(|| walk(Repos::closed(dir)))).unwrap_or(Err(Stop::TooComplex)) {
        Ok(()) => Ok(()),
        Err(Stop::MayLand) => walk(Repos::open_from(dir)).or_else(|stop| ending(stop, true)),
        Err(stop) => ending(stop, mentions_landing(line)),
    }
}

fn ending(stop: Stop, may_land: bool) -> Result<()> {
    match stop {
        Stop::Blocked(error) => Err(error),
        _ if may_land => Err(Doubt::Syntax.into()),
        _ => Ok(()),
    }
}
