//! Puts landings in one repository to the rule, and turns a refusal into a reason and a next step.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::PathBuf;

use super::advice::{self, Advice};
use crate::clearance::{Candidate, Clearance, Reason, Ruling};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::policy::Trunk;
use crate::store::Store;
use crate::team::Team;

/// Up to this many refs or commits are handled one by one; for more, one wider look is cheaper.
pub(super) const FEW: usize = 16;

#[derive(Debug, Clone)]
pub struct Landing {
    /// The commit that would land. A deletion has none.
    pub source: Option<ObjectId>,
    /// What the user called it.
    pub named: String,
    pub onto: Destination,
    /// What the destination holds now. This repository may lack it.
    pub old: Option<ObjectId>,
}

#[derive(Debug, Clone)]
pub enum Destination {
    /// A protected local branch, a pull request's base, or what a script names.
    Named(String),
    Remote {
        remote: String,
        full_name: String,
        forced: bool,
    },
}

pub struct Gate {
    pub repo: Repo,
    pub(super) store: Store,
    trunk: OnceCell<Result<Trunk>>,
    /// Where printed commands will be run, if that may be outside this worktree.
    caller: Option<PathBuf>,
    is_server: bool,
    /// The team's notes, where a push brings newer ones than the ref has.
    pub(super) notes: Option<ObjectId>,
}

impl Gate {
    pub fn new(repo: Repo, caller: Option<PathBuf>) -> Self {
        Self { store: Store::of(&repo), repo, trunk: OnceCell::new(), caller, is_server: false, notes: None }
    }

    pub(super) fn on_server(repo: Repo) -> Self {
        Self { trunk: Trunk::of_server(&repo).into(), is_server: true, ..Self::new(repo, None) }
    }

    pub fn trunk(&self) -> Result<&Trunk> {
        self.trunk.get_or_init(|| Trunk::despite_settings(&self.repo)).as_ref().map_err(Error::clone)
    }

    /// With broken settings, any branch may be.
    pub fn protects(&self, branch: &str) -> Result<bool> {
        Ok(self.trunk()?.protects(branch) || self.trunk()?.fault.is_some())
    }

    /// Whether a push to this remote ref is a landing.
    pub fn is_gated(&self, full_name: &str) -> Result<bool> {
        let ungated = &self.trunk()?.settings.ungated;
        Ok(match full_name.strip_prefix("refs/heads/") {
            Some(branch) => {
                self.protects(branch)? || !(ungated.matches_name(branch) || ungated.matches_name(full_name))
            }
            None => !full_name.starts_with("refs/notes/") && !ungated.matches_name(full_name),
        })
    }

    /// Bare `gate`.
    pub fn judge_working_tree(&self) -> Result<()> {
        let candidate = Candidate::on_head(&self.repo, self.repo.working_tree()?)?;
        match self.clearance()?.judge_bare(&candidate)? {
            Ruling::Cleared(_) => Ok(()),
            Ruling::Blocked(reason) => Err(self.advice()?.on_working_tree(&reason)),
        }
    }

    /// `gate --rev --onto`: a merge of `rev` into `onto`, which need not exist yet.
    pub fn judge_revision(&self, rev: &str, onto: &str) -> Result<()> {
        let source = Some(self.repo.commit_named(rev)?);
        let branch = onto.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
        if !self.is_gated(&format!("refs/heads/{}", branch.trim_start_matches("origin/")))? {
            return Ok(());
        }
        let old =
            self.repo.resolve(onto)?.or(self.repo.reference(&format!("refs/remotes/origin/{branch}"))?);
        self.judge(&Landing { source, named: rev.into(), onto: Destination::Named(onto.into()), old })
    }

    pub fn judge(&self, landing: &Landing) -> Result<()> {
        let old = landing.old.and_then(|old| self.repo.commit_of(old));
        if let Destination::Remote { full_name, forced, .. } = &landing.onto {
            if !self.is_gated(full_name)? {
                return Ok(());
            }
            if let Some(branch) = full_name.strip_prefix("refs/heads/")
                && (*forced || landing.source.is_none())
                && self.protects(branch)?
            {
                self.keeps_history(landing, branch, old)?;
            }
        }
        let Some(source) = landing.source else { return Ok(()) };
        let clearance = self.clearance()?;
        match clearance.judge(&Candidate::of_commit(&self.repo, source)?, old.as_slice())? {
            Ruling::Cleared(_) => Ok(()),
            Ruling::Blocked(_) if !self.is_server && self.store.pause_in_force().is_some() => Ok(()),
            Ruling::Blocked(reason) => Err(self.block(&clearance, landing, source, &reason)?),
        }
    }

    fn block(
        &self,
        clearance: &Clearance,
        landing: &Landing,
        commit: ObjectId,
        reason: &Reason,
    ) -> Result<Error> {
        let team = clearance.team();
        if self.is_server {
            return Ok(advice::on_server(landing, reason, &team.objections(commit)?));
        }
        let error = self.advice()?.on_landing(landing, commit, reason);
        // A push is the author's own, and needs no note. A merge may be anyone's.
        Ok(match landing.onto {
            Destination::Named(_) if team.exists() => advice::on_notes(error, &team.objections(commit)?),
            _ => error,
        })
    }

    /// Judges the refs of one push.
    pub fn judge_all(&self, landings: &[Landing]) -> Result<()> {
        if landings.len() <= FEW {
            return landings.iter().try_for_each(|landing| self.judge(landing));
        }
        // One walk finds which of a thousand tags are settled.
        let sources: Vec<_> = landings.iter().filter_map(|landing| landing.source).collect();
        let new: HashSet<_> =
            self.repo.commits_between(&self.trunk()?.settled, &sources)?.into_iter().collect();
        let is_harmless =
            |landing: &&Landing| landing.old.is_none() && landing.source.is_some_and(|id| !new.contains(&id));
        landings.iter().filter(|landing| !is_harmless(landing)).try_for_each(|landing| self.judge(landing))
    }

    fn keeps_history(&self, landing: &Landing, branch: &str, old: Option<ObjectId>) -> Result<()> {
        let (commit, reason) = match (landing.source, old) {
            (_, None) if landing.old.is_none() => return Ok(()),
            (Some(source), Some(old)) if self.repo.is_ancestor(old, source)? => return Ok(()),
            (Some(source), _) => (source, Reason::Rewinds),
            (None, Some(old)) => (old, Reason::Deletes),
            (None, None) => return Err(advice::not_fetched(landing)),
        };
        let clearance = self.clearance()?;
        if clearance.may_force(commit)? {
            return Ok(());
        }
        match &self.trunk()?.fault {
            Some(fault) if !self.trunk()?.protects(branch) => Err(fault.clone()),
            _ => Err(self.block(&clearance, landing, commit, &reason)?),
        }
    }

    fn clearance(&self) -> Result<Clearance<'_>> {
        let (repo, trunk) = (&self.repo, self.trunk()?);
        let team = match self.notes {
            Some(tip) => Team::with_notes(repo, trunk, repo.notes_at(Some(tip))),
            None => Team::new(repo, trunk),
        };
        Ok(Clearance::with_team(repo, trunk, &self.store, team))
    }

    fn advice(&self) -> Result<Advice<'_>> {
        Ok(Advice { repo: &self.repo, trunk: self.trunk()?, caller: self.caller.as_deref() })
    }
}
