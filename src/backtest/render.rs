//! A backtest as text: the commits, the totals, each reviewer's share, and what to do next.
//!
//! Commit subjects and claims are other people's text, so every line is made safe for a terminal at the
//! end.

use super::choose::MAX_COMMITS;
use super::nearness::Nearness;
use super::results::{Estimate, Results, ReviewerScore, TestedCommit, TrialOutcome};
use crate::review::stats::dollars;
use crate::text::{count, one_line};

/// Lines are cut to about this width. JSON has the whole text.
const WIDTH: usize = 100;

pub fn text(results: &Results) -> String {
    if results.commits.is_empty() {
        return format!(
            "None of trunk's last {MAX_COMMITS} commits blames or reverts a change to code that is small enough to review.\n\
             A message counts if it says, for example, `Fixes: COMMIT` or `a regression from #12`.\n\
             In a shallow clone, run `git fetch --unshallow` first.\n"
        );
    }
    let mut lines = Vec::new();
    for (heading, is_blamed) in [("Blamed or reverted later:", true), ("Never blamed:", false)] {
        lines.push(heading.to_owned());
        lines
            .extend(results.commits.iter().filter(|commit| commit.is_blamed() == is_blamed).flat_map(commit));
        lines.push(String::new());
    }
    if results.blamed.reviewed + results.unblamed.reviewed > 0 {
        lines.extend(totals(results));
        lines.push(String::new());
        lines.extend(scores(&results.reviewers));
        lines.push(String::new());
    }
    lines.extend(next_steps(results));
    let lines: Vec<_> = lines.iter().map(|line| one_line(line)).collect();
    format!("{}\n", lines.join("\n").trim_end())
}

fn commit(commit: &TestedCommit) -> Vec<String> {
    let trial = &commit.trial;
    let outcome = match trial.outcome {
        TrialOutcome::Blocked => "blocked".into(),
        TrialOutcome::Passed => "passed".into(),
        TrialOutcome::Skipped => "skipped".into(),
        TrialOutcome::Unfinished => "unfinished".into(),
        TrialOutcome::ToDo if trial.planned_calls > 0 => count(trial.planned_calls, "call"),
        TrialOutcome::ToDo => "to do".into(),
    };
    let mut details = Vec::new();
    for fix in &commit.fixes {
        details.push(format!("{:.10} says: {}", fix.commit, cut(&fix.words, WIDTH - 31)));
    }
    if matches!(trial.outcome, TrialOutcome::Skipped | TrialOutcome::Unfinished) {
        details.push(trial.reason.clone());
    }
    for finding in &trial.findings {
        let weight = if finding.blocking { "blocks" } else { "does not block" };
        let place = match finding.place {
            Some(Nearness::FixedLines) => ", on the lines that the fix changed",
            _ if !finding.blocking => continue,
            Some(Nearness::FixedFile) => ", in a file that the fix changed",
            Some(Nearness::Elsewhere) => ", away from the fix",
            None => "",
        };
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        details.push(format!("{weight}{place}: {}{line}", finding.file));
        details.push(format!("  {}", cut(&finding.claim, WIDTH - 16)));
    }
    let mut lines =
        vec![format!("  {:.10}  {outcome:10}  {}", commit.commit, cut(&commit.subject, WIDTH - 26))];
    lines.extend(details.iter().map(|detail| format!("{:14}{detail}", "")));
    lines
}

fn totals(results: &Results) -> [String; 2] {
    let Results { blamed, unblamed, .. } = results;
    [
        format!(
            "Blocked {} of {}, {} of them on the lines that the fix changed.",
            blamed.blocked,
            count(blamed.reviewed, "blamed commit"),
            blamed.blocked_on_fix
        ),
        format!("Blocked {} of {}.", unblamed.blocked, count(unblamed.reviewed, "unblamed commit")),
    ]
}

fn scores(scores: &[ReviewerScore]) -> Vec<String> {
    let width = scores.iter().map(|score| score.name.len()).max().unwrap_or(0).max("reviewer".len());
    let mut lines = vec![format!(
        "{:width$}  blamed  on fix  alone  unblamed  calls  seconds     tokens      cost",
        "reviewer"
    )];
    for ReviewerScore { name, blamed, on_fix, alone, unblamed, calls, seconds, tokens, cost } in scores {
        let tokens = tokens.map_or("-".into(), |tokens| tokens.to_string());
        let cost = cost.and_then(dollars).unwrap_or("-".into());
        lines.push(format!(
            "{name:width$}  {blamed:6}  {on_fix:6}  {alone:5}  {unblamed:8}  {calls:5}  {seconds:7.0}  {tokens:>9}  {cost:>8}"
        ));
    }
    lines
}

fn next_steps(results: &Results) -> Vec<String> {
    let open: Vec<_> = results.commits.iter().filter(|commit| commit.trial.outcome.is_open()).collect();
    if open.is_empty() {
        return Vec::new();
    }
    let left = count(open.len(), "commit");
    let mut lines = Vec::new();
    match &results.estimate {
        Some(_) if results.panel.is_empty() => {
            lines.push("No reviewer was found, so the cost is not known. Run `gainsay doctor`.".into());
        }
        Some(estimate) => lines.extend(cost(&left, estimate)),
        None if open.iter().any(|commit| commit.trial.outcome == TrialOutcome::Unfinished) => {
            lines.push(format!(
                "{left} left, because too few reviewers answered. Run `gainsay doctor`, then this again."
            ));
            return lines;
        }
        None => lines.push(format!("{left} left.")),
    }
    if let Some(budget) = results.budget {
        let too_large = open.iter().filter(|commit| commit.trial.planned_calls > budget).count();
        lines.push(format!(
            "One run keeps to {}, and the next goes on from there. To do all at once, add `--yes`.",
            count(budget, "call")
        ));
        if too_large > 0 {
            lines.push(format!(
                "That budget is too small for {}: raise `--budget`.",
                count(too_large, "commit")
            ));
        }
    }
    lines
}

fn cost(commits: &str, estimate: &Estimate) -> [String; 2] {
    let calls = count(estimate.calls, "call");
    let kilobytes = estimate.prompt_bytes.div_ceil(1000);
    [
        format!(
            "Reviewing {commits} takes {calls} with {kilobytes} KB of prompts, and more for look-ups and rulings."
        ),
        match estimate.cost.and_then(dollars) {
            Some(cost) => {
                format!("At what these reviewers' calls have cost here so far, that is about {cost}.")
            }
            None => "Not every reviewer has reported a price here, so the cost in money is not known.".into(),
        },
    ]
}

fn cut(text: &str, most: usize) -> String {
    if text.chars().count() <= most { text.into() } else { format!("{text:.*}...", most - 3) }
}
