//! `gainsay backtest`: turns the flags into a request and a budget, and prints the results.

use std::num::NonZeroUsize;

use super::output::PlainFormat;
use super::values;
use crate::backtest::{self, BacktestRequest, Budget};
use crate::error::Result;
use crate::mask::Masked;
use crate::policy::Posture;
use crate::review::{Request, Workspace};
use crate::ui::Ui;

/// Measure a panel on this project's own history
///
/// Reviews commits of trunk that later ones blame or revert, and as many that none does. The
/// checkout and the gate's records are left alone. A run stops at the budget, and the next goes on
/// from there. Exits 0 when it is complete, 2 on an error, 3 when commits are left, and 5 when no
/// commit is blamed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay backtest --dry-run          See the commits, and the cost
  gainsay backtest                    Review as many as the budget allows
  gainsay backtest --commits 30 --yes
  gainsay backtest --reviewer claude:opus --reviewer codex")]
pub struct Args {
    /// How many blamed commits to take
    #[arg(long, value_name = "N", default_value = "10")]
    commits: NonZeroUsize,
    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: PlainFormat,

    /// A reviewer, as for `gainsay review`
    #[arg(long = "reviewer", value_name = "SPEC", help_heading = "Panel")]
    reviewers: Vec<String>,
    /// One call to each reviewer for each lens
    #[arg(long, help_heading = "Panel")]
    full: bool,
    /// What reviewers may see, and where they may run
    #[arg(long, value_enum, value_name = "POSTURE", help_heading = "Panel")]
    egress: Option<Posture>,

    /// The most calls for this run [default: the `call_budget` setting]
    #[arg(long, value_name = "CALLS", conflicts_with = "yes", help_heading = "Spending")]
    budget: Option<NonZeroUsize>,
    /// Review every commit, however many calls that takes
    #[arg(long, short, help_heading = "Spending")]
    yes: bool,
    /// The deadline for each call [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds(), help_heading = "Spending")]
    timeout: Option<u64>,
    /// List the commits and the cost, and start no reviewer
    #[arg(long, help_heading = "Spending")]
    dry_run: bool,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let request = Request {
        reviewers: args.reviewers.iter().map(|spec| spec.parse()).collect::<Result<_>>()?,
        full: args.full,
        egress: args.egress,
        timeout: args.timeout,
        yes: args.yes,
        dry_run: args.dry_run,
        ..Request::default()
    };
    let budget = match args.budget {
        Some(calls) => Budget::Calls(calls.get()),
        None if args.yes => Budget::Unlimited,
        None => Budget::Usual,
    };
    let options = BacktestRequest { request, commits: args.commits.get(), budget };
    let results = backtest::run(Workspace::current()?, &options, ui)?;
    ui.document(&match args.format {
        PlainFormat::Text => Masked::render(&results, backtest::text),
        PlainFormat::Json => Masked::json(&results),
    });
    Ok(results.exit_code())
}
