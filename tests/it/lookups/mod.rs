//! Reviewers can read, search and list the tree, and nothing that they get holds a secret.

mod export;
mod secrets;
mod server;
mod tools;

use gainsay::git::Repo;
use gainsay::guard::Guard;
use gainsay::review::lookup::{Library, Visit};
use gainsay::reviewer::tools::Tools;
use gainsay::store::Store;
use serde_json::Value;

use crate::support::Sandbox;

/// A repository whose trunk has these files.
fn settled(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, content) in files {
        sandbox.write(path, content);
    }
    sandbox.git("add -Af && git commit -qm more && git push -q");
    sandbox
}

/// Runs `test` with the look-ups that a review of the working tree would offer.
fn visiting(sandbox: &Sandbox, test: impl FnOnce(&Visit)) {
    let repo = Repo::discover(&sandbox.repo).unwrap();
    let store = Store::of(&repo);
    let guard = Guard::new(&gainsay::policy::Trunk::find(&repo).map(|trunk| trunk.settings).unwrap(), &store)
        .unwrap();
    let base = repo.commit_named("origin/main").unwrap();
    let tree = repo.capture_working_tree().unwrap();
    guard.screen_in(&repo, base, &mut repo.changes(base, tree).unwrap()).unwrap();
    let library = Library::open(&repo, base, tree, &guard, &store).unwrap();
    test(&library.visit());
}

fn ask(visit: &Visit, tool: &str, arguments: Value) -> String {
    visit.call(tool, &arguments).as_str().into()
}

#[track_caller]
fn assert_holds(answer: &str, part: &str) {
    assert!(answer.contains(part), "no {part:?} in\n{answer}");
}

#[track_caller]
fn assert_lacks(answer: &str, part: &str) {
    assert!(!answer.contains(part), "{part:?} in\n{answer}");
}

/// A value that only a name beside it gives away. The guard remembers values for the whole process,
/// so each test needs a seed of its own.
fn password(seed: u64) -> String {
    let value = format!("quince{}Wharf", 4100 + seed);
    for bare in [value.clone(), format!("use {value} or connect({value})"), format!("dumps/{value}.txt")] {
        assert_eq!(gainsay::mask::scrub("a.txt", &bare).unwrap().1, 0, "it is masked without a name");
    }
    value
}
