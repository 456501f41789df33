use std::path::PathBuf;

use super::output::Output;
use crate::error::{Context, Result};
use crate::review::{self, Request, Selector, Workspace};
use crate::settings::Posture;
use crate::ui::Ui;

/// Send a change to independent models, check their findings, and stamp the verdict
///
/// By default the change is everything from the fork point to the working tree, untracked files
/// included. Exits 0 for pass or exempt, 1 fail, 2 error, 3 inconclusive, 4 refused by the guard,
/// 5 nothing to review.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay review                    Review this branch with the CLIs on PATH
  gainsay review --head feature     Review a branch that is not checked out
  gainsay review --dry-run          See what would be sent
  gainsay review --reviewer claude:opus --reviewer claude:sonnet")]
pub struct Args {
    #[command(flatten)]
    subject: SubjectArgs,

    /// claude, codex, gemini, grok or agy, each also as NAME:MODEL; ollama:MODEL; or NAME=COMMAND
    #[arg(long = "reviewer", value_name = "SPEC", help_heading = "Panel")]
    reviewers: Vec<String>,
    /// What must always hold in this project [default: INVARIANTS.md or its kin, from the base]
    #[arg(long, value_name = "FILE", help_heading = "Panel")]
    invariants: Option<PathBuf>,
    /// Use only these lenses. Leaving out a usual one makes the review partial
    #[arg(long = "lens", value_name = "NAME", value_delimiter = ',', help_heading = "Panel")]
    lenses: Vec<String>,
    /// All lenses in one call to each reviewer (the default)
    #[arg(long, conflicts_with = "full", help_heading = "Panel")]
    quick: bool,
    /// One call to each reviewer for each lens
    #[arg(long, help_heading = "Panel")]
    full: bool,
    /// Run no linter
    #[arg(long, help_heading = "Panel")]
    no_prescan: bool,
    /// Have one reviewer write a summary paragraph. It cannot change the verdict
    #[arg(long, help_heading = "Panel")]
    synthesize: bool,
    /// What reviewers may see, and where they may run
    #[arg(long, value_enum, value_name = "POSTURE", help_heading = "Panel")]
    egress: Option<Posture>,

    /// The deadline for each call [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds(), help_heading = "Spending")]
    timeout: Option<u64>,
    /// How many calls to make at once [default: 4]
    #[arg(long, value_name = "N", help_heading = "Spending")]
    max_agents: Option<std::num::NonZeroUsize>,
    /// Go ahead even if that takes more calls than the budget
    #[arg(long, short, help_heading = "Spending")]
    yes: bool,
    /// Print the range and the masked prompts, and start no reviewer
    #[arg(long, help_heading = "Spending")]
    dry_run: bool,

    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Subject")]
struct SubjectArgs {
    /// Start from where the change left REF, not from the fork point
    #[arg(long, value_name = "REF", conflicts_with = "since")]
    base: Option<String>,
    /// Review a commit, not the working tree
    #[arg(long, value_name = "REV", group = "subject")]
    head: Option<String>,
    /// Review what is staged
    #[arg(long, group = "subject")]
    staged: bool,
    /// Review only what came after REV. This gives the gate no verdict
    #[arg(long, value_name = "REV", group = "subject")]
    since: Option<String>,
}

impl SubjectArgs {
    fn selector(&self) -> Selector {
        let base = self.base.clone();
        match self {
            Self { head: Some(revision), .. } => Selector::Head { revision: revision.clone(), base },
            Self { since: Some(revision), .. } => Selector::Since(revision.clone()),
            Self { staged: true, .. } => Selector::Staged { base },
            Self { .. } => Selector::Working { base },
        }
    }
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    args.output.show(ui, || {
        let request = Request {
            subject: args.subject.selector(),
            reviewers: args.reviewers.clone(),
            invariants: args
                .invariants
                .as_ref()
                .map(std::path::absolute)
                .transpose()
                .context("--invariants")?,
            lenses: args.lenses.clone(),
            full: args.full,
            no_prescan: args.no_prescan,
            egress: args.egress,
            timeout: args.timeout,
            max_agents: args.max_agents.map(usize::from),
            yes: args.yes,
            dry_run: args.dry_run,
            synthesize: args.synthesize,
            dispute: None,
        };
        review::run(&Workspace::current()?, &request, ui)
    })
}
