//! GitHub's and GitLab's clients, and calls to their APIs.
//!
//! A merge on the forge runs no git hook, so the agent hook is all that gates it. A client's command
//! and an API call are both read into a [`ForgeRequest`], which says what lands.

mod api;
mod request;

pub use request::{ForgeRequest, Merge, Write};

use super::doubt::{Doubt, Forge, Walked};
use super::options::{Options, is_among};
use super::repos::Repos;
use super::state::LineState;
use super::unknown::known;
use super::view::RepoView;

const GH: &str = "h|help R|repo= disable-auto match-head-commit= A|author-email= b|body= F|body-file= t|subject= auto \
                  merge-method= head-sha=";
const GLAB: &str = "h|help R|repo= sha= m|message= squash squash-message=";

/// Follows `gh`, `hub`, `glab` or `curl`.
pub fn run(program: &str, args: &[String], repos: &Repos, state: &mut LineState) -> Walked<()> {
    let forge = if program == "glab" { Forge::GitLab } else { Forge::GitHub };
    let options = Options::parse(args, if forge == Forge::GitLab { GLAB } else { GH });
    let is_undoing = options.value("disable-auto").is_some_and(|value| value != "false");
    let request = match options.operands[..] {
        _ if program == "curl" => api::read(args, state, api::Sender::Curl)?,
        ["api", ..] => api::read(args, state, api::Sender::Client)?,
        _ if options.has("help") || is_undoing => None,
        ["pr" | "mr", "checkout" | "co", ..] | ["co", ..] => {
            state.disk.edited = true;
            if let Ok(mut view) = RepoView::at(repos, state) {
                view.switch_to_unknown();
            }
            None
        }
        // Its number may be a stack's or a request's, and with none it takes the branches above as well.
        ["stack", "merge", ..] => return Err(Doubt::StackSilent { number: None }.into()),
        ["pr" | "mr", verb, ..] if is_among(verb, "merge accept") || known(verb).is_none() => {
            let head = ["match-head-commit", "sha", "head-sha"].iter().find_map(|name| options.value(name));
            Some(ForgeRequest::Merge(Merge {
                forge,
                request: options.operand(2).map(Into::into),
                project: options.value("repo").map(Into::into).or_else(|| state.variable("GH_REPO")),
                head: head.map(Into::into),
                takes_stack: false,
            }))
        }
        _ => None,
    };
    match request {
        Some(request) => request.follow(repos, state),
        None => Ok(()),
    }
}
