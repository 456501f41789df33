//! No secret value leaves, and ordinary code is left alone.

mod advice;
mod detection;
mod files;
mod forms;
mod history;
mod ordinary;
mod places;
mod published;
mod refusals;
mod secrets;

use gainsay::change::{Content, FileChange, Mode, Side};
use gainsay::git::{ObjectId, Repo};
use gainsay::guard::{Guard, Refusal, Screening};
use gainsay::store::{Approval, Store, Waiver, now};

use crate::support::Sandbox;

/// A repository, and the guard as a fresh process would make it there.
struct Bench {
    sandbox: Sandbox,
    guard: Guard,
}

impl Bench {
    fn new() -> Self {
        Self::around(Sandbox::new())
    }

    fn around(sandbox: Sandbox) -> Self {
        let repo = Repo::discover(&sandbox.repo).unwrap();
        let settings = gainsay::policy::Trunk::find(&repo).map(|trunk| trunk.settings).unwrap();
        Self { guard: Guard::new(&settings, &Store::of(&repo)).unwrap(), sandbox }
    }

    fn with_settings(self, toml: &str) -> Self {
        self.sandbox.configure(toml);
        Self::around(self.sandbox)
    }

    fn repo(&self) -> Repo {
        Repo::discover(&self.sandbox.repo).unwrap()
    }

    fn id(&self, revision: &str) -> ObjectId {
        self.sandbox.git(&format!("rev-parse '{revision}'")).parse().unwrap()
    }

    /// Screens the working tree against trunk.
    fn screen(&self) -> (Vec<FileChange>, Screening) {
        let repo = self.repo();
        let base = self.id("origin/main");
        let mut files = repo.changes(base, repo.capture_working_tree().unwrap()).unwrap();
        let screening = self.guard.screen_in(&repo, base, &mut files).unwrap();
        (files, screening)
    }

    fn history(&self) -> Vec<Refusal> {
        self.guard.history(&self.repo(), &[self.id("origin/main")], &[self.id("HEAD")]).unwrap()
    }

    fn waive(&self, refusal: &Refusal) {
        let decision = Approval { by: "Test".into(), time: now(), reason: "made up".into() };
        let waiver = Waiver { id: refusal.id.clone(), path: refusal.path.clone(), decision };
        Store::of(&self.repo()).waive(&waiver).unwrap();
    }

    /// Screens a new file, and gives its text as a reviewer would see it.
    fn add(&self, path: &str, text: &str) -> (String, Screening) {
        let side = Side::new(gainsay::text::digest([text]), Mode::File, Content::Text(text.into()));
        let mut files = [FileChange::new(path.into(), None, None, Some(side))];
        let screening = self.guard.screen(&mut files).unwrap();
        (files[0].new_text().into(), screening)
    }
}

/// `path (rule)`, with the line if there is one.
fn places(refusals: &[Refusal]) -> Vec<String> {
    let line = |refusal: &Refusal| refusal.line.map(|line| format!(":{line}")).unwrap_or_default();
    refusals.iter().map(|refusal| format!("{}{} ({})", refusal.path, line(refusal), refusal.rule)).collect()
}
