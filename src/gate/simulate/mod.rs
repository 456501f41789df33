//! A model of the shell, of git and of the tools around it. It returns landings, and judges none.
//!
//! `shell` walks a line along every path, and keeps each `world` that it could lead to. `git`, `forge`,
//! `jj` and `tools` say what their commands would do there: each works on a `site`, which is a repository
//! under the `changes` that the line has made so far, and notes what would land. Where that cannot be
//! known, the walk ends with a [`Doubt`]. A line is walked first with no repository, which settles nearly
//! every line, and again with one only if it may land.

mod changes;
mod doubt;
mod forge;
mod gainsay;
mod git;
mod jj;
mod options;
mod question;
mod repos;
mod shell;
mod site;
mod tools;
mod unknown;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use doubt::{Doubt, Forge};
pub use forge::{Merge, Request, Write};
pub use options::is_among;
pub use repos::{Caller, Route, Step};
pub use unknown::{is_plainly_harmless, known, mentions_landing};

use self::doubt::{Stop, Walked};
use self::repos::Repos;
use self::world::World;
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
    pub steps: Vec<Step>,
    /// Why the call may land more than that.
    pub obstacle: Option<Obstacle>,
}

pub enum Obstacle {
    Doubt(Doubt),
    /// A repository could not be read.
    Fault(Error),
}

pub fn shell_line(line: &str, caller: &Caller) -> Forecast {
    let walk = |repos: &Repos| shell::walk(line, World::starting_in(&caller.dir), repos);
    let closed = Repos::closed(caller);
    // A fault of ours must not lock the agent out of its shell.
    match catch_unwind(AssertUnwindSafe(|| walk(&closed))).unwrap_or(Err(Stop::TooComplex)) {
        Ok(()) => Forecast::default(),
        Err(Stop::TooComplex) if !mentions_landing(line) => Forecast::default(),
        Err(Stop::MayLand) => {
            let mut repos = Repos::open(caller);
            repos.may_touch_hooks = HOOK_WORDS.iter().any(|word| line.contains(word));
            let walked = walk(&repos);
            Forecast::of(repos, walked)
        }
        stopped => Forecast::of(closed, stopped),
    }
}

/// PowerShell is not parsed, but a plain command means the same in both languages.
pub fn powershell_line(line: &str, caller: &Caller) -> Forecast {
    if line.chars().all(|c| c.is_alphanumeric() || " -_./:=+~^".contains(c)) {
        shell_line(line, caller)
    } else if mentions_landing(line) {
        Forecast::of(Repos::closed(caller), Err(Doubt::Syntax.into()))
    } else {
        Forecast::default()
    }
}

pub fn forge_request(request: &Request, caller: &Caller) -> Forecast {
    let repos = Repos::open(caller);
    let walked = request.follow(&repos, &mut World::starting_in(&caller.dir));
    Forecast::of(repos, walked)
}

impl Forecast {
    fn of(repos: Repos, walked: Walked<()>) -> Self {
        let obstacle = match walked {
            Ok(()) => None,
            Err(_) if !repos.is_concerned() => None,
            Err(Stop::Doubt(doubt)) => Some(Obstacle::Doubt(doubt)),
            Err(Stop::Fault(error)) => Some(Obstacle::Fault(error)),
            Err(Stop::MayLand | Stop::TooComplex) => Some(Obstacle::Doubt(Doubt::Syntax)),
        };
        Self { steps: repos.into_steps(), obstacle }
    }
}
