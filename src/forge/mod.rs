//! GitHub, through `gh`. Nothing here can approve, merge or close.
//!
//! `gh` already has the user's login, host and project, so gainsay holds no token of its own. This file
//! reads pull requests and issues, `fetch` gets their commits, and `comments` posts a review.

mod comments;
mod fetch;
mod gh;
mod remotes;

use serde::{Deserialize, Deserializer};

pub use comments::{Comment, Remark, Remarked, Thread};
pub use gh::{Gh, Noun};

use self::gh::GhFailure;
use crate::error::Result;
use crate::git::ObjectId;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct PullRequest {
    pub url: String,
    #[serde(rename = "headRefName")]
    pub branch: String,
    /// The branch that it would be merged into.
    #[serde(rename = "baseRefName")]
    pub target: String,
    /// Where `target` is. Older releases of gh cannot tell.
    #[serde(rename = "baseRefOid", deserialize_with = "commit_id")]
    pub base: Option<ObjectId>,
    #[serde(rename = "headRefOid", deserialize_with = "commit_id")]
    head: Option<ObjectId>,
}

/// What an issue or a pull request says.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Description {
    pub url: String,
    pub title: String,
    pub body: Option<String>,
}

pub struct CheckResult {
    pub name: String,
    /// In lower case, such as `success`, `failure` or `pending`.
    pub state: String,
}

impl PullRequest {
    pub fn head(&self) -> ObjectId {
        self.head.expect("checked when read")
    }
}

impl Gh {
    /// `which` is as `gh pr view` takes it: a number, URL or branch, and perhaps `--repo NAME`.
    pub fn pull_request(&self, which: &[&str]) -> Result<PullRequest> {
        let view = |fields| self.view::<PullRequest>(Noun::PullRequest, which, fields);
        let pull = match view("url,headRefOid,headRefName,baseRefName,baseRefOid") {
            Err(GhFailure::UnknownField) => view("url,headRefOid,headRefName,baseRefName"),
            pull => pull,
        };
        let pull = pull.and_then(|pull| pull.head.map(|_| pull).ok_or(GhFailure::Unreadable));
        pull.map_err(|failure| failure.reading(Noun::PullRequest, which))
    }

    pub fn description(&self, noun: Noun, number: u64) -> Result<Description> {
        let which = [&*number.to_string()];
        self.view(noun, &which, "url,title,body").map_err(|failure| failure.reading(noun, &which))
    }

    /// What continuous integration says of a pull request's head.
    pub fn checks(&self, number: u64) -> Result<Vec<CheckResult>> {
        let which = [&*number.to_string()];
        let answer: serde_json::Value = self
            .view(Noun::PullRequest, &which, "statusCheckRollup")
            .map_err(|failure| failure.reading(Noun::PullRequest, &which))?;
        // Check runs and commit statuses name the same things differently.
        let result = |check: &serde_json::Value| {
            let first = |keys: &[&str]| {
                keys.iter()
                    .filter_map(|key| check[key].as_str())
                    .find(|text| !text.is_empty())
                    .map(String::from)
            };
            let state = first(&["conclusion", "state"]).unwrap_or("pending".into()).to_lowercase();
            Some(CheckResult { name: first(&["name", "context"])?, state })
        };
        Ok(answer["statusCheckRollup"].as_array().into_iter().flatten().filter_map(result).collect())
    }
}

fn commit_id<'de, D: Deserializer<'de>>(value: D) -> Result<Option<ObjectId>, D::Error> {
    Ok(Option::<String>::deserialize(value)?.and_then(|id| id.parse().ok()))
}
