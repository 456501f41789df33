//! Where the current branch stands with the gate, and why.
//!
//! It asks the gate's own rule about the working tree, and about the last commit where that differs. No
//! model is called, and nothing is written.

use serde::{Deserialize, Serialize};

use super::outcome::{Report, Verdict};
use super::{Workspace, stored};
use crate::clearance::{Candidate, Clearance, Cleared, Decision, Reason};
use crate::error::Result;
use crate::git::Repo;
use crate::policy::{Activation, Trunk};
use crate::share::Sharer;
use crate::store::{Approval, Pause, ReportKey, Waiver};

#[derive(Serialize, Deserialize)]
pub struct BranchStatus {
    pub format: u32,
    pub branch: Option<String>,
    pub trunk: String,
    /// The protected branch that has the fork point.
    #[serde(default)]
    pub forked_from: String,
    /// The fork point.
    pub base: String,
    /// The working tree's id.
    pub tree: String,
    pub changed_files: usize,
    /// Whether the working tree may land.
    #[serde(flatten)]
    pub working_tree: Judged,
    /// The last commit, where the working tree differs from it.
    pub head: Option<Judged>,
    /// The stored review of this very tree and base.
    pub review: Option<Report>,
    /// Whether a review of the working tree or of the last commit is running now.
    #[serde(default)]
    pub running: bool,
    /// The pause that is in force.
    #[serde(default)]
    pub paused: Option<Pause>,
    /// Whether the team's notes lack a verdict on the last commit, or a decision, that this clone has.
    #[serde(default)]
    pub sync_due: bool,
    pub next: Vec<String>,
    pub activation: Activation,
}

#[derive(Serialize, Deserialize)]
pub struct Judged {
    pub cleared: bool,
    /// The predicate of a sentence about it.
    pub reason: String,
    pub accepted: Option<Approval>,
    pub waivers: Vec<Waiver>,
}

pub fn of(workspace: &Workspace) -> Result<BranchStatus> {
    let repo = workspace.repo()?;
    let trunk = Trunk::find(repo)?;
    let clearance = Clearance::new(repo, &trunk, &workspace.store);
    let working = Candidate::on_head(repo, repo.working_tree()?)?;
    let base = trunk.fork_point(repo, &repo.next_parents()?)?;
    let decision = clearance.judge(&working, &[])?;
    let head = match repo.head()? {
        Some(head) if working.commit.is_none() => {
            Some(judged(clearance.judge(&Candidate::of_commit(repo, head)?, &[])?))
        }
        _ => None,
    };
    let store = &workspace.store;
    let bases: Vec<_> = clearance.teammates_pass_below(&working)?.into_iter().chain([base]).collect();
    let reports = bases
        .iter()
        .filter_map(|&base| stored::stored_report(store, &ReportKey::of_range(working.tree, base)));
    let review = reports.max_by(|a, b| a.time.cmp(&b.time));
    let committed = repo.head()?.map(|head| repo.tree_of(head)).transpose()?;
    let running = committed.into_iter().chain([working.tree]).any(|tree| store.is_being_reviewed(tree));
    let mut next = match (&decision, store.last_review(working.tree, &bases)) {
        (Decision::Cleared(_), _) => Vec::new(),
        (Decision::Blocked(Reason::Dissent(dissent)), _) => dissent.steps(),
        _ if running => vec!["Run `gainsay review`: it waits for the one that is running.".into()],
        (_, Some(past)) if !past.verdict.passes() && !past.next.is_empty() => past.next,
        _ => vec!["Run `gainsay review`.".into()],
    };
    let sync_due = Sharer { repo, trunk: &trunk, store }.is_due(repo.head()?.as_slice())?;
    if sync_due {
        next.push(step_to_share(repo, &trunk)?.into());
    }
    Ok(BranchStatus {
        format: 1,
        branch: repo.branch()?,
        forked_from: trunk.branch_of(repo, base)?,
        base: base.to_string(),
        tree: working.tree.to_string(),
        changed_files: repo.deltas(base, working.tree)?.len(),
        working_tree: judged(decision),
        head,
        review,
        running,
        paused: workspace.store.pause_in_force(),
        sync_due,
        next,
        activation: trunk.settings.activation,
        trunk: trunk.name.clone(),
    })
}

fn step_to_share(repo: &Repo, trunk: &Trunk) -> Result<&'static str> {
    let is_pushed = match repo.head()? {
        Some(head) => repo.is_pushed(head)?,
        None => false,
    };
    Ok(if is_pushed {
        "The team lacks a verdict or decision of this clone's, so `gainsay sync` is due."
    } else if trunk.settings.auto_sync {
        "The verdict is not published yet. A push publishes it, or says that `gainsay sync` is due."
    } else {
        "The verdict is not published yet, so `gainsay sync` is due after the push."
    })
}

fn judged(decision: Decision) -> Judged {
    let cleared = matches!(decision, Decision::Cleared(_));
    let mut accepted = None;
    let mut waivers = Vec::new();
    let reason = match decision {
        Decision::Blocked(reason) => reason.to_string(),
        Decision::Cleared(Cleared::Settled) => "brings nothing new".into(),
        Decision::Cleared(Cleared::CleanMerge) => "is a clean merge of commits that passed".into(),
        Decision::Cleared(Cleared::AcceptedReplay { original, .. }) => {
            accepted = Some(original.decision);
            "is a clean replay of a change that a person accepted".into()
        }
        Decision::Cleared(Cleared::Accepted(acceptance)) => {
            accepted = Some(acceptance.decision);
            "was accepted by a person".into()
        }
        Decision::Cleared(Cleared::Verdict(stamp)) => {
            waivers = stamp.waivers;
            if stamp.verdict == Verdict::Exempt { "is exempt from review" } else { "passed its review" }
                .into()
        }
        Decision::Cleared(Cleared::Replay { original: stamp, .. }) => {
            waivers = stamp.waivers;
            "is a clean replay of a change that passed, so the verdict is carried over".into()
        }
    };
    Judged { cleared, reason, accepted, waivers }
}
