//! The hook that an agent runs before each tool call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use super::advice::Doubt;
use super::git::Repos;
use super::payload::{self, Action};
use super::shell;
use super::unknown::mentions_landing;
use super::world::{Stop, World};
use crate::error::Result;

pub fn judge(input: &str) -> Result<()> {
    let call = payload::read(input)?;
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
