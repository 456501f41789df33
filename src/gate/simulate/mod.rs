//! A model of the shell, of git and of the tools around it. It returns landings, and judges none.
//!
//! `shell` walks a line along every path that it could take, and keeps a `state` for each. `git`,
//! `forge`, `jj` and `tools` say what their commands would do in that state. Each works on a `view`,
//! which is a repository with the `changes` that the line has made so far, and notes what would land.
//! Where that cannot be known, the walk ends with a [`Doubt`].
//!
//! A line is walked first without reading any repository, which settles nearly every line. Only one
//! that may land is walked again with them.

mod changes;
mod doubt;
mod forge;
mod forge_query;
mod gainsay;
mod git;
mod jj;
mod options;
mod repos;
mod shell;
mod state;
mod tools;
mod truth;
mod unknown;
mod view;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use doubt::{Doubt, Forge};
pub use forge::{ForgeRequest, Merge, Write};
pub use options::is_among;
pub use repos::{HookCaller, LandingStep, PrePush, Route};
pub use unknown::{is_plainly_harmless, known, mentions_landing};

use self::doubt::{Halt, Walked};
use self::repos::Repos;
use self::state::LineState;
use crate::error::Error;

/// A line with one of these may replace the pre-push hook, or point git at another.
const HOOK_WORDS: [&str; 9] = [
    "hooks",
    "pre-push",
    "lefthook",
    "husky",
    "lfs install",
    "lfs update",
    "pre-commit install",
    "prek install",
    "overcommit",
];

/// What a call would land, in order.
#[derive(Default)]
pub struct Forecast {
    pub steps: Vec<LandingStep>,
    /// Why the call may land more than that.
    pub obstacle: Option<Obstacle>,
}

pub enum Obstacle {
    Doubt(Doubt),
    /// A repository could not be read.
    Fault(Error),
}

pub fn shell_line(line: &str, caller: &HookCaller) -> Forecast {
    let walk = |repos: &Repos| shell::walk(line, LineState::starting_in(&caller.dir), repos);
    let unread = Repos::unread(caller);
    // A fault of ours must not lock the agent out of its shell.
    match catch_unwind(AssertUnwindSafe(|| walk(&unread))).unwrap_or(Err(Halt::TooComplex)) {
        Ok(()) => Forecast::default(),
        Err(Halt::TooComplex) if !mentions_landing(line) => Forecast::default(),
        Err(Halt::MayLand) => {
            let mut repos = Repos::readable(caller);
            repos.may_touch_hooks = HOOK_WORDS.iter().any(|word| line.contains(word));
            let walked = walk(&repos);
            Forecast::of(repos, walked)
        }
        stopped => Forecast::of(unread, stopped),
    }
}

/// PowerShell is not parsed, but a plain command means the same in both languages.
pub fn powershell_line(line: &str, caller: &HookCaller) -> Forecast {
    if line.chars().all(|c| c.is_alphanumeric() || " -_./:=+~^".contains(c)) {
        shell_line(line, caller)
    } else if mentions_landing(line) {
        Forecast::of(Repos::unread(caller), Err(Doubt::Syntax.into()))
    } else {
        Forecast::default()
    }
}

pub fn forge_request(request: &ForgeRequest, caller: &HookCaller) -> Forecast {
    let repos = Repos::readable(caller);
    let walked = request.follow(&repos, &mut LineState::starting_in(&caller.dir));
    Forecast::of(repos, walked)
}

impl Forecast {
    fn of(repos: Repos, walked: Walked<()>) -> Self {
        let obstacle = match walked {
            Ok(()) => None,
            Err(_) if !repos.is_concerned() => None,
            Err(Halt::Doubt(doubt)) => Some(Obstacle::Doubt(doubt)),
            Err(Halt::Fault(error)) => Some(Obstacle::Fault(error)),
            Err(Halt::MayLand | Halt::TooComplex) => Some(Obstacle::Doubt(Doubt::Syntax)),
        };
        Self { steps: repos.into_steps(), obstacle }
    }
}
