//! Merges on GitHub and GitLab. What lands is the head that the forge has, not a local branch.

use std::cell::OnceCell;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::advice::Doubt;
use super::gate::{Destination, Landing};
use super::git::{Repos, Site};
use super::options::{Options, is_among};
use super::unknown::known;
use super::world::{Walked, World};
use crate::error::Error;
use crate::forge::Gh;
use crate::git::ObjectId;
use crate::process::{self, Finished, Job};

const DEADLINE: Duration = Duration::from_secs(8);
const GH: &str =
    "h|help R|repo= disable-auto match-head-commit= A|author-email= b|body= F|body-file= t|subject= auto";
const GLAB: &str = "h|help R|repo= sha= m|message= squash squash-message=";
const API: &str =
    "h|help X|method= request= f|raw-field= F|field= input= d|data= H|header= q|jq= t|template= hostname=";
const MUTATIONS: [&str; 5] = [
    "mergePullRequest",
    "enablePullRequestAutoMerge",
    "enqueuePullRequest",
    "mergeBranch",
    "mergeRequestAccept",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Forge {
    GitHub,
    GitLab,
}

pub struct Merge {
    pub forge: Forge,
    /// A number, URL or branch. With none, the checked-out branch's request.
    pub request: Option<String>,
    pub project: Option<String>,
    /// The head that the forge is told to insist on.
    pub head: Option<String>,
}

/// A request as the forge has it. A commit that this repository lacks is absent.
struct OnForge {
    head: Option<ObjectId>,
    base: Option<ObjectId>,
}

/// Follows `gh`, `glab` or `curl`.
pub fn run(program: &str, args: &[String], repos: &Repos, world: &mut World) -> Walked<()> {
    let forge = if program == "glab" { Forge::GitLab } else { Forge::GitHub };
    let options = Options::parse(args, if forge == Forge::GitLab { GLAB } else { GH });
    let merge = match options.operands[..] {
        _ if program == "curl" => api(args, world, false)?,
        ["api", ..] => api(args, world, true)?,
        _ if options.has("help") || options.value("disable-auto").is_some_and(|value| value != "false") => {
            None
        }
        ["pr" | "mr", "checkout" | "co", ..] | ["co", ..] => {
            world.disk.edited = true;
            if let Ok(mut site) = Site::at(repos, world) {
                site.stray();
            }
            None
        }
        ["pr" | "mr", verb, ..] if is_among(verb, "merge accept") || known(verb).is_none() => Some(Merge {
            forge,
            request: options.operand(2).map(Into::into),
            project: options.value("repo").map(Into::into).or_else(|| world.variable("GH_REPO")),
            head: options.value("match-head-commit").or(options.value("sha")).map(Into::into),
        }),
        _ => None,
    };
    merge.map_or(Ok(()), |merge| merge.judge(repos, world))
}

/// The merge that a call to the forge's API asks for.
fn api(args: &[String], world: &World, is_client: bool) -> Walked<Option<Merge>> {
    let options = Options::parse(args, API);
    let fields: Vec<_> =
        ["raw-field", "field", "data", "input"].iter().flat_map(|name| options.values(name)).collect();
    let files = fields.iter().filter_map(|field| world.written(field.rsplit('@').next()?));
    let body = files.fold(fields.join(" "), |body, file| body + " " + &file);
    let mut words = body.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let is_mutation = body.contains("mutation") && words.clone().any(|word| MUTATIONS.contains(&word));
    let head = words.find(|word| is_among(word, "sha expectedHeadOid")).and(words.next());
    let head = head.filter(|head| head.parse::<ObjectId>().is_ok()).map(String::from);
    let method = options.value("method").or(options.value("request"));
    let method = method.unwrap_or(if fields.is_empty() { "GET" } else { "POST" }).to_ascii_uppercase();
    if options.has("help") || is_among(&method, "GET HEAD") {
        return Ok(None);
    }
    for endpoint in &options.operands {
        let path: Vec<_> =
            endpoint.split('?').next().unwrap_or_default().trim_end_matches('/').split('/').collect();
        let (forge, project, request) = match path[..] {
            [.., owner, repo, "pulls", number, "merge"] => (Forge::GitHub, format!("{owner}/{repo}"), number),
            [.., project, "merge_requests", number, "merge"] => {
                (Forge::GitLab, project.replace("%2F", "/"), number)
            }
            [.., "graphql"] if is_mutation && head.is_some() => (Forge::GitHub, String::new(), ""),
            [.., "graphql"] if is_mutation => return Err(Doubt::ForgeWrite.into()),
            [.., "repos", _, _, "merges"] => return Err(Doubt::ForgeWrite.into()),
            _ if method == "PATCH" && endpoint.contains("/git/refs/heads/") => {
                return Err(Doubt::ForgeWrite.into());
            }
            [whole] if is_client && method == "PUT" && known(whole).is_none() => {
                return Err(Doubt::ForgeWrite.into());
            }
            _ => continue,
        };
        // The client fills in `{owner}` and `:id` from the current repository.
        let project = Some(project).filter(|project| !project.contains(['{', ':']));
        return Ok(Some(Merge { forge, request: Some(request.into()), project, head }));
    }
    Ok(None)
}

impl Merge {
    pub fn judge(&self, repos: &Repos, world: &mut World) -> Walked<()> {
        let dir = world.dir();
        let site = Site::at(repos, world)?;
        let asked = OnceCell::new();
        let on_forge = || asked.get_or_init(|| self.ask(&site, &dir)).as_ref();
        let source = match &self.head {
            // A branch of that name must not stand in for the id.
            Some(head) => {
                let head = known(head).ok_or(Doubt::Commit)?.to_ascii_lowercase();
                let found = site.repo().resolve(&head)?.or_else(|| site.repo().commit_of(head.parse().ok()?));
                found.filter(|id| id.to_string().starts_with(&head))
            }
            None if !self.is_known() => return Err(Doubt::ForgeWrite.into()),
            // A push earlier in the line is where the head will be, whatever the forge says now.
            None => match self.request.as_deref().or(site.branch()).and_then(|branch| site.pushed_to(branch))
            {
                Some(pushed) => Some(pushed),
                None => on_forge().ok_or_else(|| self.unanswered())?.head,
            },
        };
        let source = source.ok_or_else(|| self.unfetched())?;
        let land = |old| {
            let onto = Destination::Named("a merge on the forge".into());
            site.land(&[Landing { source: Some(source), named: source.to_string(), onto, old }])
        };
        // What the request's base has already does not land, though this clone may not know it as settled.
        land(None).or_else(|block| match on_forge().and_then(|request| request.base) {
            Some(base) => land(Some(base)),
            None => Err(block),
        })
    }

    fn is_known(&self) -> bool {
        self.request.iter().chain(&self.project).all(|word| known(word).is_some())
    }

    fn ask(&self, site: &Site, dir: &str) -> Option<OnForge> {
        let switched = site.branch().filter(|_| site.has_switched());
        let project = self.project.iter().flat_map(|project| ["--repo", project]);
        let which: Vec<_> = self.request.as_deref().or(switched).into_iter().chain(project).collect();
        let (head, branch, base) = match self.forge {
            _ if !self.is_known() || which.contains(&"") => return None,
            Forge::GitHub => {
                let pull = Gh::at(dir).within(DEADLINE).pull_request(&which).ok()?;
                let fetched =
                    || site.repo().reference(&format!("refs/remotes/origin/{}", pull.target)).ok()?;
                let base = pull.base.and_then(|base| site.repo().commit_of(base)).or_else(fetched);
                (pull.head(), pull.branch, base)
            }
            Forge::GitLab => {
                let mut command = Command::new("glab");
                command.current_dir(dir).args(["mr", "view"]).args(which).args(["--output", "json"]);
                let finished =
                    process::run(&mut command, &Job::within(DEADLINE)).ok().filter(Finished::succeeded)?;
                let answer: Value = serde_json::from_slice(&finished.stdout).ok()?;
                let branch = answer["source_branch"].as_str().unwrap_or_default();
                (answer["sha"].as_str()?.parse().ok()?, branch.into(), None)
            }
        };
        Some(OnForge { head: site.pushed_to(&branch).or(site.repo().commit_of(head)), base })
    }

    fn number(&self) -> Option<u64> {
        self.request.as_deref()?.rsplit(['/', '#', '!']).next()?.parse().ok()
    }

    fn unanswered(&self) -> Error {
        let (merge, pin) = match self.forge {
            Forge::GitHub => ("gh pr merge", "--match-head-commit"),
            Forge::GitLab => ("glab mr merge", "--sha"),
        };
        let number = self.number().map_or(String::new(), |number| format!(" {number}"));
        Error::new("blocked: the forge did not say which commit it would merge.").hint(format!(
            "On the branch to merge, name the commit yourself: `{merge}{number} {pin} \"$(git rev-parse HEAD)\"`."
        ))
    }

    fn unfetched(&self) -> Error {
        let folder = if self.forge == Forge::GitHub { "pull" } else { "merge-requests" };
        let number = self.number().map_or("NUMBER".into(), |number| number.to_string());
        Error::new("blocked: the forge would merge a commit that this clone lacks.")
            .hint(format!("Run `git fetch --all` (for a fork's branch, `git fetch origin {folder}/{number}/head`), then try again."))
    }
}
