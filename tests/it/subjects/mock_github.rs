//! As much of GitHub as gh needs here, on loopback. gh takes it for a proxy to `github.localhost`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::support::{Sandbox, real_tool};

pub const ME: &str = "review-account";
/// Small, so that gh has to turn pages.
const PAGE: usize = 2;

#[derive(Default)]
pub struct State {
    pub comments: Vec<Value>,
    pub inline: Vec<Value>,
    /// Each request that changes something, as `METHOD path`.
    pub writes: Vec<String>,
    /// Requests whose `METHOD path body` holds the text get the status.
    pub refusing: Vec<(&'static str, u16)>,
    origin: PathBuf,
}

pub struct GitHub(Arc<Mutex<State>>);

impl GitHub {
    /// Serves pull request 7 from the sandbox's `origin.git`, and issue 9.
    pub fn serve(sandbox: &Sandbox) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let settings = "GH_HOST=github.localhost GH_REPO=o/r GH_TOKEN=made-up GH_TELEMETRY=false";
        let proxy = listener.local_addr().unwrap();
        let gh = real_tool("gh");
        sandbox.script("gh", &format!("{settings} HTTP_PROXY=http://{proxy} exec '{}' \"$@\"", gh.display()));
        let state =
            Arc::new(Mutex::new(State { origin: sandbox.root.join("origin.git"), ..State::default() }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                exchange(&stream, &shared);
            }
        });
        Self(state)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn take_writes(&self) -> Vec<String> {
        std::mem::take(&mut self.state().writes)
    }

    pub fn comment(&self, login: &str, body: &str) {
        add(&mut self.state().comments, login, json!({"body": body}));
    }
}

fn add(comments: &mut Vec<Value>, login: &str, mut comment: Value) -> Value {
    (comment["id"], comment["user"]) = (comments.len().into(), json!({"login": login}));
    comments.push(comment.clone());
    comment
}

fn exchange(mut stream: &TcpStream, state: &Mutex<State>) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let [method, url, _] = head.first().map_or(Vec::new(), |line| line.split(' ').collect())[..] else {
        return;
    };
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = String::new();
    if head.iter().any(|line| line == "Transfer-Encoding: chunked") {
        let chunks = reader.lines().map_while(Result::ok).take_while(|line| line != "0");
        body.extend(chunks.skip(1).step_by(2));
    } else {
        reader.take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
    }
    let (status, answer, more) = state.lock().unwrap().answer(method, url, &body);
    let link = more.map_or(String::new(), |next| format!("Link: <{next}>; rel=\"next\"\r\n"));
    let answer = answer.to_string();
    let kind = "Content-Type: application/json\r\nConnection: close";
    let _ = write!(
        stream,
        "HTTP/1.1 {status} -\r\n{link}{kind}\r\nContent-Length: {}\r\n\r\n{answer}",
        answer.len()
    );
}

impl State {
    /// The status, the body, and the URL of the next page.
    fn answer(&mut self, method: &str, url: &str, body: &str) -> (u16, Value, Option<String>) {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let path =
            address.trim_start_matches("http://api.github.localhost/").trim_start_matches("repos/o/r/");
        let request = format!("{method} {path} {body}");
        if let Some((_, status)) = self.refusing.iter().find(|(text, _)| request.contains(text)) {
            return (*status, json!({"message": "raw words of the server"}), None);
        }
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        if method != "GET" && (path != "graphql" || request.contains("mutation")) {
            self.writes.push(format!("{method} {path}"));
        }
        let comments = if path.starts_with("pulls/") { &mut self.inline } else { &mut self.comments };
        match (method, &path.split('/').collect::<Vec<_>>()[..]) {
            ("POST", ["graphql"]) => (200, self.graphql(&body), None),
            ("GET", ["user"]) => (200, json!({"login": ME}), None),
            ("GET", [_, "7" | "9", "comments"]) => {
                let page =
                    query.split('&').find_map(|pair| pair.strip_prefix("page=")?.parse().ok()).unwrap_or(1);
                let next = (comments.len() > page * PAGE).then(|| format!("{address}?page={}", page + 1));
                (200, comments.iter().skip((page - 1) * PAGE).take(PAGE).cloned().collect(), next)
            }
            ("POST", ["pulls", "7", "reviews"]) if body["event"] == "COMMENT" && body["body"].is_string() => {
                for mut comment in body["comments"].as_array().unwrap().clone() {
                    comment["commit_id"] = body["commit_id"].clone();
                    add(comments, ME, comment);
                }
                (200, json!({"id": 1, "state": "COMMENTED"}), None)
            }
            ("POST", ["issues", "7" | "9", "comments"]) => (201, add(comments, ME, body), None),
            ("PATCH", ["issues", "comments", id]) => {
                let comment = &mut comments[id.parse::<usize>().unwrap()];
                comment["body"] = body["body"].clone();
                (200, comment.clone(), None)
            }
            _ => (404, json!({"message": "Not Found"}), None),
        }
    }

    fn graphql(&self, request: &Value) -> Value {
        let tip = |name: &str| std::fs::read_to_string(self.origin.join(name)).unwrap().trim().to_owned();
        let variables = &request["variables"];
        let repository = match variables["pr_number"].as_u64().or(variables["number"].as_u64()) {
            None => return json!({"data": {"viewer": {"login": ME}}}),
            Some(7) => {
                let checks = json!([
                    {"__typename": "CheckRun", "name": "unit", "status": "COMPLETED", "conclusion": "FAILURE"},
                    {"__typename": "StatusContext", "context": "lint", "state": "SUCCESS"},
                ]);
                json!({"pullRequest": {
                    "id": "PR_7", "number": 7, "url": "http://github.localhost/o/r/pull/7", "title": "Allow users",
                    "body": "This is certainly fine", "baseRefName": "main", "baseRefOid": tip("refs/heads/main"),
                    "headRefName": "feature", "headRefOid": tip("refs/pull/7/head"),
                    "statusCheckRollup": {"nodes": [{"commit": {"statusCheckRollup": {"contexts": {"nodes": checks}}}}]},
                }})
            }
            Some(9) => json!({"hasIssuesEnabled": true, "issue": {
                "__typename": "Issue", "number": 9, "url": "http://github.localhost/o/r/issues/9",
                "title": "Export reports", "body": "Anyone may export.\r\nOnly owners may export.",
            }}),
            Some(number) => {
                let message = format!("Could not resolve to a PullRequest with the number of {number}.");
                return json!({"data": {"repository": {"hasIssuesEnabled": true}}, "errors": [{"type": "NOT_FOUND", "message": message}]});
            }
        };
        json!({"data": {"repository": repository}})
    }
}
