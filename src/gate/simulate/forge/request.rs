//! What a forge can be asked to land, whether by its client, its API or an MCP tool.
//!
//! A merge lands a commit that can be named, and so can be judged. A write of files makes a commit that
//! nobody has seen, so on a gated branch it is always a doubt.

use crate::gate::landing::{Destination, Landing};
use crate::gate::simulate::changes::RefTip;
use crate::gate::simulate::doubt::{Doubt, Forge, Walked};
use crate::gate::simulate::forge_query::ForgeQuery;
use crate::gate::simulate::repos::{Repos, Route};
use crate::gate::simulate::state::LineState;
use crate::gate::simulate::unknown::known;
use crate::gate::simulate::view::RepoView;
use crate::git::ObjectId;

pub enum ForgeRequest {
    Merge(Merge),
    /// A commit that the forge makes of the files that it is sent.
    Content(Write),
    /// A branch is made or deleted, at a commit that the forge has.
    Branch(Write),
}

/// What lands is the head that the forge has, not a local branch.
pub struct Merge {
    pub forge: Forge,
    /// A number, URL or branch. With none, the checked-out branch's request.
    pub request: Option<String>,
    pub project: Option<String>,
    /// The head that the forge is told to insist on.
    pub head: Option<String>,
    /// Whether the requests below it in a stack are merged too.
    pub takes_stack: bool,
}

pub struct Write {
    pub project: Option<String>,
    /// With none, the default branch, or one that cannot be told.
    pub branch: Option<String>,
}

impl ForgeRequest {
    pub(in crate::gate::simulate) fn follow(&self, repos: &Repos, state: &mut LineState) -> Walked<()> {
        let dir = state.dir();
        let view = RepoView::at(repos, state)?;
        let (write, doubt) = match self {
            Self::Merge(merge) if merge.project.is_none() && repos.is_foreign(&view.project, &[])? => {
                return Ok(());
            }
            Self::Merge(merge) => return merge.follow(&view, dir),
            Self::Content(write) => (write, Doubt::ForgeContent),
            Self::Branch(write) => (write, Doubt::ForgeWrite),
        };
        let is_elsewhere = match write.project.as_deref() {
            Some(name) => known(name).is_some() && !repos.may_be_gated(&view.project, name),
            None => repos.is_foreign(&view.project, &[])?,
        };
        let lands = match (write.branch.as_deref().and_then(known), self) {
            (None, _) => true,
            (Some(branch), Self::Branch(_)) => view.project.protects(branch)?,
            (Some(branch), _) => {
                view.project.is_gated(&format!("refs/heads/{}", branch.trim_start_matches("refs/heads/")))?
            }
        };
        if lands && !is_elsewhere { Err(doubt.into()) } else { Ok(()) }
    }
}

impl Merge {
    fn follow(&self, view: &RepoView, dir: String) -> Walked<()> {
        let query = self.query(view, dir);
        let source = self.source(view, query.as_ref())?;
        let source = source.ok_or(Doubt::ForgeAhead { forge: self.forge, number: self.number() })?;
        let onto = Destination::Named("a merge on the forge".into());
        let landing = Landing { source: Some(source), named: source.to_string(), onto, old: None };
        // A stack's base is the request below it, which lands as well.
        view.land(vec![landing], Route::Forge(if self.takes_stack { None } else { query }))
    }

    /// Nothing if this clone lacks the commit.
    fn source(&self, view: &RepoView, query: Option<&ForgeQuery>) -> Walked<Option<ObjectId>> {
        let repo = view.repo();
        if let Some(head) = &self.head {
            let head = known(head).ok_or(Doubt::Commit)?.to_ascii_lowercase();
            let found = repo.resolve(&head)?.or_else(|| repo.commit_of(head.parse().ok()?));
            // A branch of that name must not stand in for the id.
            return Ok(found.filter(|id| id.to_string().starts_with(&head)));
        }
        if !self.is_known() {
            return Err(Doubt::ForgeWrite.into());
        }
        // A push earlier in the line is where the head will be, whatever the forge says now.
        let mut pushed = self.request.as_deref().or(view.branch()).and_then(|branch| view.pushed_to(branch));
        if pushed.is_none() {
            let answer = query.and_then(ForgeQuery::answer).ok_or_else(|| self.silence())?;
            pushed = view.pushed_to(&answer.branch);
            if pushed.is_none() {
                return Ok(repo.commit_of(answer.head));
            }
        }
        Ok(Some(pushed.and_then(RefTip::id).ok_or(Doubt::Commit)?))
    }

    fn query(&self, view: &RepoView, dir: String) -> Option<ForgeQuery> {
        let mut which = Vec::from_iter(self.request.clone());
        if which.is_empty() && view.has_switched() {
            which.extend(view.branch().map(String::from));
        }
        if let Some(project) = &self.project {
            which.extend(["--repo".into(), project.clone()]);
        }
        if !self.is_known() || which.iter().any(String::is_empty) {
            return None;
        }
        Some(ForgeQuery::new(self.forge, dir, which))
    }

    fn is_known(&self) -> bool {
        self.request.iter().chain(&self.project).all(|word| known(word).is_some())
    }

    fn number(&self) -> Option<u64> {
        self.request.as_deref()?.rsplit(['/', '#', '!']).next()?.parse().ok()
    }

    fn silence(&self) -> Doubt {
        let number = self.number();
        if self.takes_stack {
            Doubt::StackSilent { number }
        } else {
            Doubt::ForgeSilent { forge: self.forge, number }
        }
    }
}
