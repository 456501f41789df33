//! Puts landings in one repository to the rule, and gathers the facts that a block is worded from.
//!
//! The rule knows commits. What depends on the destination is decided here: whether it is gated at all,
//! what it holds already, and whether history would be dropped from it.

use std::collections::HashSet;
use std::path::Path;

use super::landing::{Destination, Landing};
use super::project::Project;
use super::words::{self, Adviser, Blocked, LaterBase};
use crate::clearance::{Candidate, Clearance, Cleared, Decision, Reason};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::policy::{Published, Trunk};
use crate::store::Store;
use crate::team::Team;
use crate::ui::Ui;

/// Up to this many refs or commits are handled one by one; for more, one wider look is cheaper.
pub(super) const FEW: usize = 16;

/// Who is asking.
#[derive(Clone, Copy, PartialEq)]
pub enum Asker<'a> {
    /// A person or a script wants to know whether something has passed, so a pause changes nothing.
    Question,
    PrePush,
    /// With the folder in which printed commands will be run, which may be outside this worktree.
    AgentHook(&'a Path),
    Server,
}

pub struct Gate<'a> {
    project: &'a Project,
    pub(super) repo: &'a Repo,
    pub(super) store: Store,
    asker: Asker<'a>,
    /// The team's notes, where a push brings newer ones than the ref has.
    pub(super) notes: Option<ObjectId>,
}

impl<'a> Gate<'a> {
    pub fn new(project: &'a Project, asker: Asker<'a>) -> Self {
        Self { project, repo: &project.repo, store: Store::of(&project.repo), asker, notes: None }
    }

    pub(super) fn trunk(&self) -> Result<&'a Trunk> {
        self.project.trunk()
    }

    /// Bare `gate`.
    pub fn judge_working_tree(&self) -> Result<()> {
        let candidate = Candidate::on_head(self.repo, self.repo.working_tree()?)?;
        let clearance = self.clearance()?;
        match clearance.judge_bare(&candidate)? {
            Decision::Cleared(_) => Ok(()),
            Decision::Blocked(reason) => {
                Err(self.adviser()?.on_working_tree(&blocked(&clearance, candidate, reason, None)?))
            }
        }
    }

    /// `gate --rev --onto`: a merge of `rev` into `onto`, which need not exist yet.
    pub fn judge_revision(&self, rev: &str, onto: &str) -> Result<()> {
        let source = Some(self.repo.commit_named(rev)?);
        let branch = onto.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
        if !self.project.is_gated(&format!("refs/heads/{}", branch.trim_start_matches("origin/")))? {
            return Ok(());
        }
        let old =
            self.repo.resolve(onto)?.or(self.repo.reference(&format!("refs/remotes/origin/{branch}"))?);
        self.judge(&Landing { source, named: rev.into(), onto: Destination::Named(onto.into()), old })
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

    pub fn judge(&self, landing: &Landing) -> Result<()> {
        if let Destination::Remote { full_name, forced, .. } = &landing.onto {
            if !self.project.is_gated(full_name)? {
                return Ok(());
            }
            if let Some(branch) = full_name.strip_prefix("refs/heads/")
                && (*forced || landing.source.is_none())
                && self.project.protects(branch)?
            {
                self.keeps_history(landing, branch)?;
            }
        }
        let Some(source) = landing.source else { return Ok(()) };
        let Err(block) = self.judge_content(landing, source) else { return Ok(()) };
        match (self.asker, self.store.pause_in_force()) {
            // An agent's host takes any output for an answer.
            (Asker::AgentHook(_), Some(_)) => Ok(()),
            (Asker::PrePush, Some(pause)) => {
                Ui.note(words::let_through(landing, &pause));
                Ok(())
            }
            _ => Err(block),
        }
    }

    /// The commits that a configured remote, or one on this machine, has tags for. Nothing if it cannot be asked.
    pub(super) fn tagged_on(&self, remote: &str) -> Option<HashSet<ObjectId>> {
        match self.configured_url(remote) {
            Some(url) => self.repo.tagged_at(&url),
            None if self.is_folder(remote) => self.repo.tagged_at(remote),
            None => None,
        }
    }

    pub(super) fn configured_url(&self, remote: &str) -> Option<String> {
        ["pushurl", "url"].iter().find_map(|key| self.repo.config(&format!("remote.{remote}.{key}")))
    }

    pub(super) fn is_folder(&self, remote: &str) -> bool {
        self.repo.workdir().is_some_and(|root| root.join(remote).is_dir())
    }

    fn judge_content(&self, landing: &Landing, source: ObjectId) -> Result<()> {
        let clearance = self.clearance()?;
        let candidate = Candidate::of_commit(self.repo, source)?;
        if clearance.is_plainly_cleared(&candidate)? {
            return self.name_overrides(&clearance, &candidate, &[]);
        }
        let mut held = Vec::from_iter(landing.old.and_then(|old| self.repo.commit_of(old)));
        let mut published = Vec::new();
        match self.unprotected_remote(landing)? {
            Some(_) if self.asker == Asker::Server => held.extend(self.gated_branches_here()?),
            Some(remote) => published = self.trunk()?.published(self.repo, Some(remote))?,
            None => {}
        }
        held.extend(published.iter().map(|branch| branch.tip));
        let Decision::Blocked(reason) = clearance.judge(&candidate, &held)? else {
            return self.name_overrides(&clearance, &candidate, &held);
        };
        let base = self.later_base(&clearance, &candidate, &published, &held)?;
        Err(self.block(&clearance, landing, &blocked(&clearance, candidate, reason, base)?)?)
    }

    /// Whoever reads a green check must be able to tell a person's override from a review.
    fn name_overrides(&self, clearance: &Clearance, candidate: &Candidate, held: &[ObjectId]) -> Result<()> {
        if matches!(self.asker, Asker::Question | Asker::Server) {
            for line in words::relied_on(&clearance.overrides(candidate, held)?) {
                Ui.say(line);
            }
        }
        Ok(())
    }

    /// The remote, if this is a push to an unprotected branch. That answers only for what is new there.
    fn unprotected_remote<'l>(&self, landing: &'l Landing) -> Result<Option<&'l str>> {
        if let Destination::Remote { remote, full_name, .. } = &landing.onto
            && let Some(branch) = full_name.strip_prefix("refs/heads/")
            && !self.project.protects(branch)?
        {
            return Ok(Some(remote));
        }
        Ok(None)
    }

    fn gated_branches_here(&self) -> Result<Vec<ObjectId>> {
        let mut tips = Vec::new();
        for name in self.repo.ref_names("refs/heads/")? {
            if self.project.is_gated(&name)? {
                tips.extend(self.repo.reference(&name)?);
            }
        }
        Ok(tips)
    }

    /// A base from which a review would lift the block, and leave out what others have published.
    fn later_base(
        &self,
        clearance: &Clearance,
        candidate: &Candidate,
        published: &[Published],
        held: &[ObjectId],
    ) -> Result<Option<LaterBase>> {
        let Some(commit) = candidate.commit else { return Ok(None) };
        if published.is_empty() {
            return Ok(None);
        }
        let fork = clearance.fork(candidate)?;
        let Some((branch, shared)) = Published::nearest(self.repo, published, commit, fork)? else {
            return Ok(None);
        };
        // The answers of an earlier review are not paid for again, and a whole verdict lands anywhere.
        if let Some(Cleared::Verdict(_)) = clearance.grounds_of(shared)? {
            return Ok(None);
        }
        if clearance.would_clear_from(shared, candidate, held)? {
            return Ok(Some(LaterBase::Branch { name: branch.name.clone(), commit: shared }));
        }
        // Trunk has been merged in since, so the base is that merge.
        for (steps, earlier) in self.repo.first_parents(commit, shared, FEW)?.into_iter().enumerate().skip(1)
        {
            if self.repo.parents(earlier)?.len() > 1
                && clearance.would_clear_from(earlier, candidate, held)?
            {
                return Ok(Some(LaterBase::Ancestor { steps, commit: earlier }));
            }
        }
        Ok(None)
    }

    fn block(&self, clearance: &Clearance, landing: &Landing, blocked: &Blocked) -> Result<Error> {
        let team = clearance.team();
        let rejections = || team.rejections(blocked.commit());
        if self.asker == Asker::Server {
            return Ok(words::on_server(landing, &blocked.reason, &rejections()?));
        }
        let error = self.adviser()?.on_landing(landing, blocked);
        // A push is the author's own, and needs no note. A merge may be anyone's.
        Ok(match landing.onto {
            Destination::Named(_) if team.exists()? && !matches!(blocked.reason, Reason::Dissent(_)) => {
                words::on_notes(error, &rejections()?)
            }
            _ => error,
        })
    }

    fn keeps_history(&self, landing: &Landing, branch: &str) -> Result<()> {
        let old = landing.old.and_then(|old| self.repo.commit_of(old));
        let (commit, reason) = match (landing.source, old) {
            (_, None) if landing.old.is_none() => return Ok(()),
            (Some(source), Some(old)) if self.repo.is_ancestor(old, source)? => return Ok(()),
            (Some(source), _) => (source, Reason::Rewinds),
            (None, Some(old)) if self.is_finished_release(branch, old)? => return Ok(()),
            (None, Some(old)) => (old, Reason::Deletes),
            (None, None) => return Err(words::not_fetched(landing)),
        };
        let clearance = self.clearance()?;
        if clearance.may_force(commit)? {
            return Ok(());
        }
        match &self.trunk()?.fault {
            Some(fault) if !self.trunk()?.protects(branch) => Err(fault.clone()),
            _ => {
                let candidate = Candidate::of_commit(self.repo, commit)?;
                Err(self.block(
                    &clearance,
                    landing,
                    &Blocked { candidate, fork: commit, reason, base: None, teammates_pass: None },
                )?)
            }
        }
    }

    /// git-flow deletes `release/1.2` once it is merged. That drops no commit, so it takes no person.
    fn is_finished_release(&self, branch: &str, tip: ObjectId) -> Result<bool> {
        let trunk = self.trunk()?;
        if !trunk.may_be_retired(branch) {
            return Ok(false);
        }
        let mut lasting = Vec::from_iter(trunk.tip);
        for other in trunk.published(self.repo, None)? {
            if trunk.protects(other.branch()) && !trunk.may_be_retired(other.branch()) {
                lasting.push(other.tip);
            }
        }
        self.repo.is_reachable(tip, &lasting)
    }

    fn clearance(&self) -> Result<Clearance<'_>> {
        let trunk = self.trunk()?;
        let team = match self.notes {
            Some(tip) => Team::with_notes(self.repo, trunk, self.repo.notes_at(Some(tip))),
            None => Team::new(self.repo, trunk),
        };
        Ok(Clearance::with_team(self.repo, trunk, &self.store, team))
    }

    fn adviser(&self) -> Result<Adviser<'_>> {
        let caller = if let Asker::AgentHook(dir) = self.asker { Some(dir) } else { None };
        Ok(Adviser::new(self.repo, self.trunk()?, &self.store, caller))
    }
}

fn blocked(
    clearance: &Clearance,
    candidate: Candidate,
    reason: Reason,
    base: Option<LaterBase>,
) -> Result<Blocked> {
    let fork = clearance.fork(&candidate)?;
    Ok(Blocked { teammates_pass: clearance.teammates_pass_below(&candidate)?, candidate, fork, reason, base })
}
