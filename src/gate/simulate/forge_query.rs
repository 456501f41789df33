//! Asks a forge about one pull or merge request, at most once.
//!
//! `gh pr merge` lands the head that the forge has, which need not be any local branch. If the forge
//! does not answer in time, the caller raises a doubt.

use std::cell::OnceCell;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::doubt::Forge;
use crate::forge::Gh;
use crate::git::{ObjectId, Repo};
use crate::process::{self, Finished, Job};

const DEADLINE: Duration = Duration::from_secs(8);

#[derive(PartialEq)]
pub struct ForgeQuery {
    forge: Forge,
    dir: String,
    /// The client's arguments that choose the request.
    which: Vec<String>,
    answer: OnceCell<Option<RequestState>>,
}

#[derive(PartialEq)]
pub(super) struct RequestState {
    pub head: ObjectId,
    pub branch: String,
    base: Option<ObjectId>,
    target: Option<String>,
}

impl ForgeQuery {
    pub(super) fn new(forge: Forge, dir: String, which: Vec<String>) -> Self {
        Self { forge, dir, which, answer: OnceCell::new() }
    }

    pub(super) fn answer(&self) -> Option<&RequestState> {
        self.answer.get_or_init(|| self.ask()).as_ref()
    }

    /// The tip of the branch that the request would be merged into, if this clone has it.
    pub fn base(&self, repo: &Repo) -> Option<ObjectId> {
        let answer = self.answer()?;
        let fetched = || repo.reference(&format!("refs/remotes/origin/{}", answer.target.as_ref()?)).ok()?;
        answer.base.and_then(|base| repo.commit_of(base)).or_else(fetched)
    }

    fn ask(&self) -> Option<RequestState> {
        let which: Vec<_> = self.which.iter().map(String::as_str).collect();
        match self.forge {
            Forge::GitHub => {
                let pull = Gh::at(&self.dir).within(DEADLINE).pull_request(&which).ok()?;
                Some(RequestState {
                    head: pull.head(),
                    branch: pull.branch,
                    base: pull.base,
                    target: Some(pull.target),
                })
            }
            Forge::GitLab => {
                let mut command = Command::new("glab");
                command.current_dir(&self.dir).args(["mr", "view"]).args(which).args(["--output", "json"]);
                let finished =
                    process::run(&mut command, &Job::within(DEADLINE)).ok().filter(Finished::succeeded)?;
                let answer: Value = serde_json::from_slice(&finished.stdout).ok()?;
                let branch = answer["source_branch"].as_str().unwrap_or_default().into();
                Some(RequestState {
                    head: answer["sha"].as_str()?.parse().ok()?,
                    branch,
                    base: None,
                    target: None,
                })
            }
        }
    }
}
