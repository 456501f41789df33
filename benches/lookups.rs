//! Times look-ups and the export on a real repository: `cargo bench --profile dist --bench lookups -- FOLDER`.
//! It looks at the last commit there. Its records and its export go to a temporary folder.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use gainsay::error::{Context, Error, Result};
use gainsay::git::{ObjectId, Repo};
use gainsay::guard::Guard;
use gainsay::policy::Settings;
use gainsay::review::lookup::Library;
use gainsay::reviewer::tools::Tools;
use gainsay::store::Store;
use gainsay::ui::Ui;
use serde_json::json;

/// Set for the second start of this program, which has a home folder of its own.
const INNER: &str = "GAINSAY_BENCH_HOME";

fn main() -> Result<()> {
    let Some(folder) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        Ui.say("Name a repository: `cargo bench --profile dist --bench lookups -- FOLDER`.");
        return Ok(());
    };
    match std::env::var_os(INNER) {
        Some(home) => {
            measure(&Repo::discover(Path::new(&folder))?, &Store::at(Path::new(&home).join("store")))
        }
        None => start_in_a_temporary_home(&folder),
    }
}

fn start_in_a_temporary_home(folder: &str) -> Result<()> {
    let home = tempfile::tempdir().context("cannot make a temporary folder")?;
    let mut command = Command::new(std::env::current_exe().context("cannot find this program")?);
    command.arg(folder).env(INNER, home.path()).env("HOME", home.path()).env_remove("XDG_CACHE_HOME");
    let status = command.status().context("cannot start this program again")?;
    if status.success() { Ok(()) } else { Err(Error::new("the measurement failed")) }
}

fn measure(repo: &Repo, store: &Store) -> Result<()> {
    let guard = Guard::new(&Settings::default(), store)?;
    let head = repo.commit_named("HEAD")?;
    let parent = repo.commit_named("HEAD~")?;
    let open = |new: ObjectId| Library::open(repo, parent, new, &guard, store);

    let library = timed("open", || open(head))?;
    let visit = library.visit();
    for (what, tool, arguments) in [
        ("first read", "read", json!({"path": "README.md"})),
        ("first search, no hit", "search", json!({"pattern": "no_such_name_anywhere"})),
        ("later search, no hit", "search", json!({"pattern": r"\bno_other_name\("})),
        ("later search, 60 files with hits", "search", json!({"pattern": "(?i)timeout"})),
        ("list", "list", json!({})),
    ] {
        timed(what, || visit.call(tool, &arguments));
    }
    for (what, tree) in [("first export", parent), ("the same again", parent), ("one commit later", head)] {
        let library = open(tree)?;
        let visit = library.visit();
        timed(what, || visit.folder())?;
        let export = &visit.look_ups()[0];
        Ui.say(format_args!("          {} MB, {} values masked", export.bytes / 1_000_000, export.masked));
    }
    Ok(())
}

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    Ui.say(format_args!("{:>6} ms {what}", started.elapsed().as_millis()));
    result
}
