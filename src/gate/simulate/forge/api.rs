//! Reads a call to a forge's API: its method, its endpoint, and what can be seen of its body.
//!
//! `gh api` and `curl` can do all that `gh pr merge` can. A call that only reads is dropped at once,
//! and the rest are matched by their path, or by the mutation that a GraphQL body names.

use super::request::{ForgeRequest, Merge, Write};
use crate::gate::simulate::doubt::{Doubt, Forge, Walked};
use crate::gate::simulate::options::{Options, is_among};
use crate::gate::simulate::state::LineState;
use crate::gate::simulate::unknown::known;
use crate::git::ObjectId;

const SPEC: &str = "h|help X|method= request= f|raw-field= F|field= input= d|data= data-raw= data-binary= json= H|header= \
                    q|jq= t|template= hostname=";
const BODY_OPTIONS: [&str; 7] = ["raw-field", "field", "data", "data-raw", "data-binary", "json", "input"];
const MERGES: &str =
    "mergePullRequest enablePullRequestAutoMerge enqueuePullRequest mergeBranch mergeRequestAccept";
const COMMITS: &str = "createCommitOnBranch commitCreate";
const MOVES: &str = "updateRef updateRefs";

#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    Client,
    Curl,
}

/// The fields of a call, with the text of the files that the line wrote for it.
struct Body(Vec<String>);

impl Body {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric()))
            .filter(|word| !word.is_empty())
    }

    fn mutates(&self, names: &str) -> bool {
        self.0.iter().any(|part| part.contains("mutation")) && self.words().any(|word| is_among(word, names))
    }

    /// The commit that the forge is told to insist on.
    fn head(&self) -> Option<String> {
        let head = self.words().skip_while(|word| !is_among(word, "sha expectedHeadOid")).nth(1)?;
        head.parse::<ObjectId>().ok().map(|_| head.into())
    }

    /// A field that is given as `name=value`, or in a JSON object.
    fn field(&self, name: &str) -> Option<String> {
        self.0.iter().rev().find_map(|part| {
            match part.strip_prefix(name).and_then(|rest| rest.strip_prefix('=')) {
                Some(value) => Some(value.into()),
                None => {
                    Some(serde_json::from_str::<serde_json::Value>(part).ok()?.get(name)?.as_str()?.into())
                }
            }
        })
    }
}

pub fn read(args: &[String], state: &LineState, sender: Sender) -> Walked<Option<ForgeRequest>> {
    let options = Options::parse(args, SPEC);
    let fields: Vec<_> = BODY_OPTIONS.iter().flat_map(|name| options.values(name)).collect();
    let files = fields.iter().filter_map(|field| state.written(field.rsplit('@').next()?));
    let body =
        Body(fields.iter().map(ToString::to_string).chain(files.map(|text| text.to_string())).collect());
    let method = options.value("method").or(options.value("request"));
    let method = method.unwrap_or(if fields.is_empty() { "GET" } else { "POST" }).to_ascii_uppercase();
    if options.has("help") || is_among(&method, "GET HEAD") {
        return Ok(None);
    }
    for endpoint in &options.operands {
        if sender == Sender::Client && method == "PUT" && !endpoint.contains('/') && known(endpoint).is_none()
        {
            return Err(Doubt::ForgeWrite.into());
        }
        if let Some(request) = at_endpoint(endpoint, &method, &body)? {
            return Ok(Some(request));
        }
    }
    Ok(None)
}

fn at_endpoint(endpoint: &str, method: &str, body: &Body) -> Walked<Option<ForgeRequest>> {
    let path: Vec<_> =
        endpoint.split('?').next().unwrap_or_default().trim_end_matches('/').split('/').collect();
    // The client fills in `{owner}` and `:id` from the current repository.
    let project =
        |name: String| if name.contains(['{', ':']) { None } else { Some(name.replace("%2F", "/")) };
    let merge = |forge, name: String, number: &str, takes_stack| {
        let request = Some(number.into());
        ForgeRequest::Merge(Merge { forge, request, project: project(name), head: body.head(), takes_stack })
    };
    let write = |name: String, branch: Option<String>| Write { project: project(name), branch };
    let start = path.iter().position(|part| is_among(part, "repos projects")).unwrap_or(0);
    Ok(Some(match path[start..] {
        ["repos", owner, repo, "contents", _, ..] => {
            ForgeRequest::Content(write(format!("{owner}/{repo}"), body.field("branch")))
        }
        ["projects", name, "repository", "files", _, ..] | ["projects", name, "repository", "commits"] => {
            ForgeRequest::Content(write(name.into(), body.field("branch")))
        }
        [.., owner, repo, "pulls", number, verb @ ("merge" | "merge-async")] => {
            merge(Forge::GitHub, format!("{owner}/{repo}"), number, verb == "merge-async")
        }
        [.., name, "merge_requests", number, "merge"] => merge(Forge::GitLab, name.into(), number, false),
        [.., "graphql"] if body.mutates(COMMITS) => {
            ForgeRequest::Content(Write { project: None, branch: None })
        }
        [.., "graphql"] if body.mutates(MERGES) && body.head().is_some() => {
            merge(Forge::GitHub, String::new(), "", false)
        }
        [.., "graphql"] if body.mutates(MERGES) || body.mutates(MOVES) => {
            return Err(Doubt::ForgeWrite.into());
        }
        ["repos", _, _, "merges"] => return Err(Doubt::ForgeWrite.into()),
        _ if method == "PATCH" && endpoint.contains("/git/refs/heads/") => {
            return Err(Doubt::ForgeWrite.into());
        }
        ["repos", owner, repo, "git", "refs", "heads", ref branch @ ..] => {
            ForgeRequest::Branch(write(format!("{owner}/{repo}"), Some(branch.join("/"))))
        }
        ["repos", owner, repo, "git", "refs"] => {
            let branch = body.field("ref").map(|name| name.trim_start_matches("refs/heads/").into());
            ForgeRequest::Branch(write(format!("{owner}/{repo}"), branch))
        }
        _ => return Ok(None),
    }))
}
