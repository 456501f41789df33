//! The comments under an issue or a pull request, and the ones that gainsay keeps there.
//!
//! Each of ours starts with a hidden mark. That is how a second review replaces the summary, and posts
//! no remark twice. Anyone can type the mark, so it counts only in a comment of this account's.

use std::cell::OnceCell;

use serde::Deserialize;
use serde_json::{Value, json};

use super::gh::{Gh, GhFailure};
use super::remotes::remote_at;
use crate::change::Version;
use crate::error::Result;
use crate::git::{ObjectId, Repo};
use crate::mask::Masked;

/// How our comments begin. Only the first line counts, which no reviewer's words can reach.
const MARK: &str = "<!-- gainsay";
const SUMMARY_MARK: &str = "<!-- gainsay:summary -->";
/// GitHub requires one.
const REVIEW_BODY: &str =
    "<!-- gainsay:review -->\n\nNew findings of gainsay. Its summary comment has the verdict.";

pub struct Thread {
    gh: Gh,
    number: u64,
    /// For GitHub Enterprise: `gh api` takes the project from the remotes, but not the host.
    host: Option<String>,
    login: OnceCell<Result<String>>,
}

#[derive(Deserialize)]
pub struct Comment {
    id: u64,
    body: Option<String>,
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

/// A comment on one line of a pull request's diff.
pub struct Remark {
    /// Of remarks with one key, only the first is ever posted.
    pub key: String,
    pub path: String,
    pub line: usize,
    pub side: Version,
    pub body: Masked,
}

/// With the number of remarks.
pub enum Remarked {
    NothingNew,
    Taken(usize),
    /// GitHub's diff may pair lines differently, or leave a large file out. It then takes none.
    Refused(usize),
}

impl Comment {
    pub fn author(&self) -> &str {
        self.user.as_ref().map_or("a deleted account", |user| &user.login)
    }

    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }
}

impl Gh {
    /// `url` is the or the pull request's.
    pub fn thread(&self, number: u64, url: &str, repo: Option<&Repo>) -> Thread {
        let is_remote =
            |host: &&str| repo.is_some_and(|repo| remote_at(repo, |url| url.contains(host)).is_some());
        let host = url.split('/').nth(2).filter(|host| *host != "github.com").filter(is_remote);
        Thread { gh: self.clone(), number, host: host.map(Into::into), login: OnceCell::new() }
    }
}

impl Thread {
    /// What people wrote under it, oldest first. Reports of gainsay are left out.
    pub fn discussion(&self) -> Result<Vec<Comment>> {
        let mut comments = self.list("issues")?;
        comments.retain(|comment| !comment.body().starts_with(MARK));
        Ok(comments)
    }

    /// Writes this account's one summary comment. Returns whether there was one to replace.
    pub fn keep_summary(&self, body: &Masked) -> Result<bool> {
        let earlier = self.own(&self.list("issues")?, SUMMARY_MARK)?;
        let (method, path) = match earlier {
            Some(id) => ("PATCH", format!("issues/comments/{id}")),
            None => ("POST", format!("issues/{}/comments", self.number)),
        };
        let written = self.write(method, &path, &json!({"body": marked(SUMMARY_MARK, body)}));
        written
            .map(|()| earlier.is_some())
            .map_err(|failure| failure.error("post the comment", "gh auth status"))
    }

    /// Posts those that this account has not posted before, as one review that neither approves nor objects.
    pub fn add_remarks(&self, head: ObjectId, remarks: &[Remark]) -> Result<Remarked> {
        let earlier = if remarks.is_empty() { Vec::new() } else { self.list("pulls")? };
        let mut comments = Vec::new();
        for Remark { key, path, line, side, body } in remarks {
            let mark = format!("{MARK}:finding {key} -->");
            if self.own(&earlier, &mark)?.is_none() {
                let side = match side {
                    Version::Old => "LEFT",
                    Version::New => "RIGHT",
                };
                comments.push(json!({"body": marked(&mark, body), "path": path, "line": line, "side": side}));
            }
        }
        let count = comments.len();
        if count == 0 {
            return Ok(Remarked::NothingNew);
        }
        let review = json!({
            "commit_id": head.to_string(), "event": "COMMENT", "body": REVIEW_BODY, "comments": comments,
        });
        match self.write("POST", &format!("pulls/{}/reviews", self.number), &review) {
            Ok(()) => Ok(Remarked::Taken(count)),
            Err(GhFailure::Other) => Ok(Remarked::Refused(count)),
            Err(failure) => Err(failure.error("post the inline comments", "gh auth status")),
        }
    }

    /// The id of this account's comment with this mark. Anyone can write the mark.
    fn own(&self, comments: &[Comment], mark: &str) -> Result<Option<u64>> {
        for comment in comments.iter().filter(|comment| comment.body().starts_with(mark)) {
            let login = self.login.get_or_init(|| self.ask_login()).as_ref().map_err(Clone::clone)?;
            if comment.author().eq_ignore_ascii_case(login) {
                return Ok(Some(comment.id));
            }
        }
        Ok(None)
    }

    fn ask_login(&self) -> Result<String> {
        let ask = |args: &[&str], pointer| {
            let answer: Value = serde_json::from_slice(&self.api(args, &[])?).unwrap_or_default();
            answer.pointer(pointer).and_then(Value::as_str).map(String::from).ok_or(GhFailure::Unreadable)
        };
        // An app's token, such as a workflow's, has no `user`.
        ask(&["user"], "/login")
            .or_else(|_| ask(&["graphql", "-f", "query={viewer{login}}"], "/data/viewer/login"))
            .map_err(|failure| failure.error("tell which comments are this account's", "gh api user"))
    }

    fn list(&self, folder: &str) -> Result<Vec<Comment>> {
        let path = in_project(&format!("{folder}/{}/comments", self.number));
        // gh prints one array, or one for each page.
        let pages = self.api(&[&path, "--paginate"], &[]).and_then(|printed| {
            let pages = serde_json::Deserializer::from_slice(&printed).into_iter::<Vec<Comment>>();
            pages.collect::<Result<Vec<_>, _>>().map_err(|_| GhFailure::Unreadable)
        });
        let pages =
            pages.map_err(|failure| failure.error("read the comments", &format!("gh api '{path}'")))?;
        Ok(pages.into_iter().flatten().collect())
    }

    fn write(&self, method: &str, path: &str, body: &Value) -> Result<(), GhFailure> {
        self.api(&[&in_project(path), "--method", method, "--input", "-"], body.to_string().as_bytes())
            .map(drop)
    }

    fn api(&self, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>, GhFailure> {
        let host: Vec<_> = self.host.iter().flat_map(|host| ["--hostname", host]).collect();
        self.gh.run(&[&["api"], args, &host].concat(), stdin)
    }
}

fn in_project(path: &str) -> String {
    format!("repos/{{owner}}/{{repo}}/{path}")
}

fn marked(mark: &str, body: &Masked) -> String {
    format!("{mark}\n\n{}", body.as_str())
}
