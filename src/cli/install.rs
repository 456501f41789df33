//! `gainsay install`: installs, tells what changed, and ends with a short `doctor`.

use std::path::PathBuf;

use super::doctor;
use crate::error::Result;
use crate::git::Repo;
use crate::install::{self, Agent, InstallRequest, InstallSummary, Switch};
use crate::policy::{Posture, Settings, Trunk};
use crate::ui::Ui;

const CHOICE: &str = "To gate only protected branches: `gainsay install --ungated '**'`. Other branches and \
    tags are then pushed unreviewed, and a merge button on the forge can land them.";

/// Gate this clone's pushes and its agents' merges, and give the agents the review skill.
///
/// It is personal by default: no tracked file changes, and `git status` stays as it was. Other hooks
/// keep running. Run it again after an upgrade, or after adding a worktree or a hook manager.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay install                                     For you, in this clone
  gainsay install --team --agent claude --agent codex Files to commit
  gainsay install --reviewer claude --reviewer gemini Save the panel
  gainsay install --ahead                             Review each commit in the background
  gainsay install --ungated 'wip/**' --dry-run        See what would change")]
pub struct Args {
    /// An agent to set up; repeatable [default: Claude Code, and the others that are in use].
    #[arg(long = "agent", value_name = "AGENT", value_delimiter = ',', ignore_case = true)]
    agents: Vec<Agent>,
    /// Also write files to commit: the agents' hooks and skills, .gainsay.toml and a line in the agent guide.
    #[arg(long)]
    team: bool,
    /// Put the agents' hooks in your own settings, for any subfolder and worktree of each repository that asks.
    #[arg(long, conflicts_with_all = [
        "team", "skill_only", "design_skill", "ahead", "no_ahead", "reviewers", "egress", "invariants", "ungated",
    ])]
    user: bool,
    /// Install the skill and no gate.
    #[arg(long)]
    skill_only: bool,
    /// Also install the design-review skill.
    #[arg(long)]
    design_skill: bool,
    /// Have each commit start its review in the background, within the budget. This spends money unasked.
    #[arg(long, conflicts_with_all = ["skill_only", "no_ahead"])]
    ahead: bool,
    /// Take that out again, and stop the reviews that it has running.
    #[arg(long)]
    no_ahead: bool,
    /// Show the diff, and change nothing.
    #[arg(long)]
    dry_run: bool,
    /// Save the panel; repeatable, as for `review`.
    #[arg(long = "reviewer", value_name = "SPEC")]
    reviewers: Vec<String>,
    /// Save what reviewers may see, and where they may run.
    #[arg(long, value_name = "POSTURE")]
    egress: Option<Posture>,
    /// Save the file that holds the project's invariants.
    #[arg(long, value_name = "FILE")]
    invariants: Option<PathBuf>,
    /// Let remote branches that match be pushed without a verdict; repeatable.
    #[arg(long, value_name = "GLOB")]
    ungated: Vec<String>,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    if args.user {
        tell(&install::user::install(&args.agents, args.dry_run)?, "Already up to date.", ui);
        return Ok(0);
    }
    let repo = Repo::current()?;
    let saved = Trunk::find(&repo)?.settings;
    let settings = Settings {
        reviewers: if args.reviewers.is_empty() { &saved.reviewers } else { &args.reviewers }.clone(),
        egress: args.egress.unwrap_or(saved.egress),
        ..saved
    };
    if !install::doctor::has_quorum(&settings)? {
        ui.note("Warning: no quorum of reviewers is possible yet, so no review can pass. `gainsay doctor` says what to add.");
    }
    let request = InstallRequest {
        agents: args.agents.clone(),
        team: args.team,
        skill_only: args.skill_only,
        design_skill: args.design_skill,
        ahead: match (args.ahead, args.no_ahead) {
            (true, _) => Switch::On,
            (_, true) => Switch::Off,
            _ => Switch::Unchanged,
        },
        dry_run: args.dry_run,
        reviewers: args.reviewers.clone(),
        egress: args.egress,
        invariants: args.invariants.clone(),
        ungated: args.ungated.clone(),
    };
    let summary = install::install(&repo, &request, &settings)?;
    tell(&summary, "Already up to date.", ui);
    if args.dry_run {
        return Ok(0);
    }
    if !summary.changes.is_empty()
        && !args.skill_only
        && args.ungated.is_empty()
        && settings.ungated.patterns().is_empty()
    {
        ui.say(CHOICE);
    }
    ui.say("");
    doctor::examine(Some(&repo), doctor::Depth::Brief, ui);
    Ok(0)
}

pub(super) fn tell(summary: &InstallSummary, unchanged: &str, ui: &Ui) {
    if summary.changes.is_empty() {
        ui.say(unchanged);
    }
    for line in summary.changes.iter().chain(&summary.notes) {
        ui.say(line);
    }
}
