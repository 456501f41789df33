//! Reviews that an agent starts unasked: where they may run, and how many.
//!
//! They spend the user's money with nobody watching. So the user must list the folders, each
//! conversation has a budget, and one snapshot is reviewed once. The count is taken before the first
//! call, and is kept outside the repository.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Selector, Subject};
use crate::error::{Context, Error, Result};
use crate::policy::{Activation, Settings};
use crate::store::{self, Store};
use crate::text;

/// What agents set for the commands that they run.
const SESSION_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];
const ASK: &str = "Ask the user, who can have it reviewed without `--automatic`.";

#[derive(Serialize)]
struct Reservation {
    time: String,
}

pub fn conversation(named: Option<&str>) -> Result<String> {
    let from_agent = SESSION_VARIABLES.iter().filter_map(|name| std::env::var(name).ok());
    let mut ids = named.map(String::from).into_iter().chain(from_agent).map(|id| id.trim().to_owned());
    ids.find(|id| !id.is_empty()).ok_or_else(|| {
        Error::new("an automatic review needs to know its conversation")
            .hint("Add `--conversation ID`, with the same ID for all of one conversation.")
    })
}

/// The current folder, and all that is named, must be in a folder that the user has listed.
pub fn permit(selector: &Selector, settings: &Settings) -> Result<()> {
    if settings.activation != Activation::Auto {
        return Err(
            Error::new("automatic reviews are off: `activation` is not \"auto\" in the settings").hint(ASK)
        );
    }
    let projects: Vec<_> = settings.automatic_projects.iter().filter_map(|folder| project(folder)).collect();
    for path in [Path::new(".")].into_iter().chain(selector.paths().into_iter().map(|(_, path)| path)) {
        let real = path.canonicalize().context(format_args!("cannot find {}", path.display()))?;
        if !projects.iter().any(|project| real.starts_with(project)) {
            let cause = format!(
                "{} is in no folder that `automatic_projects` lists by its full path",
                real.display()
            );
            return Err(Error::new(cause).hint(ASK));
        }
    }
    Ok(())
}

/// A relative path would allow whichever folder the agent is in.
fn project(folder: &str) -> Option<PathBuf> {
    let path = match Path::new(folder).strip_prefix("~") {
        Ok(rest) => dirs::home_dir()?.join(rest),
        Err(_) => folder.into(),
    };
    if path.is_absolute() { path.canonicalize().ok() } else { None }
}

/// Spends one review of the budget, for good. Returns a note of what is left.
pub fn reserve(conversation: &str, subject: &Subject, settings: &Settings) -> Result<String> {
    // The user's own store, so that another clone or folder is no fresh budget.
    let store = Store::of_user()?;
    let _one_at_a_time = store.lock("automatic/reserve")?;
    let reservations = format!("automatic/conversations/{}", text::digest([conversation]));
    let used = store.names(&reservations)?.len();
    let budget = settings.automatic_budget;
    if used >= budget {
        let reviews = text::count(budget, "automatic review");
        return Err(Error::new(format!("this conversation has used its budget of {reviews}")).hint(ASK));
    }
    let reservation = Reservation { time: store::now() };
    let fingerprint = subject.fingerprint();
    if !store.create(&format!("automatic/snapshots/{fingerprint}"), &reservation)? {
        return Err(Error::new("this very snapshot has had its automatic review")
            .hint("Run `gainsay report` to see the last result, or change the text first."));
    }
    store.write(&format!("{reservations}/{fingerprint}"), &reservation)?;
    Ok(format!("This was automatic review {} of the {budget} that this conversation may start.", used + 1))
}
