//! Measures a panel on a project's own history.
//!
//! `choose` finds commits that later ones blame or revert, and as many that none does. `trial` puts each
//! through the ordinary review, in a store of its own. This file takes them in turn within the budget,
//! `results` counts, and `render` words it. `docs/backtest.md` is the manual.

mod blame;
mod choose;
mod nearness;
mod render;
mod results;
mod trial;

pub use render::text;
pub use results::Results;

use self::choose::Pick;
use self::results::{Estimate, FixedBy, ReviewerScore, TestedCommit, Totals, Trial, TrialOutcome};
use self::trial::Trials;
use crate::error::{Error, Result};
use crate::policy::Trunk;
use crate::review::{Request, Workspace, stats};
use crate::ui::Ui;

/// After this many commits in a row without a quorum, more calls would only fail the same way.
const MAX_UNFINISHED_IN_A_ROW: usize = 2;

pub struct BacktestRequest {
    /// How each commit is reviewed. Its subject is filled in for each.
    pub request: Request,
    /// How many blamed commits to take.
    pub commits: usize,
    pub budget: Budget,
}

#[derive(Clone, Copy)]
pub enum Budget {
    /// The `call_budget` setting.
    Usual,
    Calls(usize),
    Unlimited,
}

pub fn run(workspace: Workspace, backtest: &BacktestRequest, ui: &Ui) -> Result<Results> {
    let repo = workspace.repo()?;
    let trunk = Trunk::find(repo)?;
    let tip = trunk.tip.ok_or_else(|| {
        Error::new(format!("this clone has no history of {}", trunk.name))
            .hint("Run `git fetch`, and try again.")
    })?;
    let budget = match backtest.budget {
        Budget::Usual => Some(trunk.settings.call_budget),
        Budget::Calls(calls) => Some(calls),
        Budget::Unlimited => None,
    };
    let chosen = choose::choose(repo, tip, backtest.commits)?;
    let past_calls = stats::tally(&workspace.store)?;
    let mut trials = Trials::new(workspace, &backtest.request, trunk.settings, ui)?;

    let (outcomes, estimate) = if backtest.request.dry_run {
        if let Err(refused) = trials.refuse_secret_files_in_reach() {
            ui.note(format_args!("A real run would not start: {refused}"));
        }
        let (outcomes, estimate) = estimate_cost(&mut trials, &chosen, &past_calls)?;
        (outcomes, Some(estimate))
    } else {
        (review_all(&mut trials, &chosen, budget, ui)?, None)
    };
    let commits: Vec<_> = chosen.iter().zip(outcomes).map(|(pick, trial)| tested(pick, trial)).collect();
    Ok(Results {
        format: 1,
        dry_run: backtest.request.dry_run,
        panel: trials.panel,
        budget,
        blamed: Totals::of(commits.iter().filter(|commit| commit.is_blamed())),
        unblamed: Totals::of(commits.iter().filter(|commit| !commit.is_blamed())),
        reviewers: ReviewerScore::of_all(&commits),
        estimate,
        commits,
    })
}

/// Reviews each commit that is still to do, if the calls that it plans fit in what is left of the budget.
fn review_all(trials: &mut Trials, chosen: &[Pick], budget: Option<usize>, ui: &Ui) -> Result<Vec<Trial>> {
    let mut calls_left = budget.unwrap_or(usize::MAX);
    let mut unfinished_in_a_row = 0;
    let mut outcomes = Vec::new();
    for (index, pick) in chosen.iter().enumerate() {
        let mut trial = trials.recall(pick)?;
        if trial.outcome.is_open() && calls_left > 0 && unfinished_in_a_row < MAX_UNFINISHED_IN_A_ROW {
            trials.plan(pick, &mut trial)?;
            if trial.outcome.is_open() && trial.planned_calls <= calls_left {
                ui.note(format_args!("Commit {} of {}: {}", index + 1, chosen.len(), pick.commit.subject()));
                calls_left = calls_left.saturating_sub(trials.review(pick, &mut trial)?);
                unfinished_in_a_row =
                    if trial.outcome == TrialOutcome::Unfinished { unfinished_in_a_row + 1 } else { 0 };
            }
        }
        outcomes.push(trial);
    }
    Ok(outcomes)
}

fn estimate_cost(
    trials: &mut Trials,
    chosen: &[Pick],
    past_calls: &[stats::Tally],
) -> Result<(Vec<Trial>, Estimate)> {
    let mut outcomes = Vec::new();
    let mut planned = Vec::new();
    for pick in chosen {
        let mut trial = trials.recall(pick)?;
        if trial.outcome.is_open() {
            planned.extend(trials.plan(pick, &mut trial)?);
        }
        outcomes.push(trial);
    }
    let usual_cost = |reviewer: &str| {
        let calls = outcomes.iter().flat_map(|trial| &trial.calls).filter(|call| call.reviewer == reviewer);
        let costs: Vec<_> = calls.filter_map(|call| call.cost).collect();
        if !costs.is_empty() {
            return Some(costs.iter().sum::<f64>() / costs.len() as f64);
        }
        let past = past_calls.iter().find(|past| past.name == reviewer)?;
        Some(past.cost? / past.priced_calls as f64)
    };
    let estimate = Estimate {
        calls: planned.len(),
        prompt_bytes: planned.iter().map(|call| call.prompt_bytes).sum(),
        cost: planned.iter().map(|call| usual_cost(&call.reviewer)).sum(),
    };
    Ok((outcomes, estimate))
}

fn tested(pick: &Pick, trial: Trial) -> TestedCommit {
    let fixes = pick.fixes.iter().map(|fix| FixedBy {
        commit: fix.commit.id.to_string(),
        subject: fix.commit.subject().into(),
        charge: fix.charge,
        words: fix.words.clone(),
    });
    TestedCommit {
        commit: pick.commit.id.to_string(),
        subject: pick.commit.subject().into(),
        changed_lines: pick.changed_lines,
        fixes: fixes.collect(),
        trial,
    }
}
