//! `gainsay dispute`: repeats a finding's review with a rebuttal, and prints the new report.

use super::output::Output;
use super::values;
use crate::error::Result;
use crate::review::{self, Workspace};
use crate::ui::Ui;

/// Have another reviewer rule on your rebuttal of a finding
///
/// A finding can be disputed twice for one state of its code. Files that the rebuttal names by path are
/// shown to the reviewer. Exits as `review` does.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay dispute f1a2b3c4 --reason 'src/api.py checks the owner before it calls this'")]
pub struct Args {
    /// The finding's id, from the report
    id: String,
    /// Why the finding is wrong
    #[arg(long, value_name = "TEXT", value_parser = values::reason)]
    reason: String,
    /// Who may rule [default: the panel that reviewed]
    #[arg(long = "reviewer", value_name = "SPEC")]
    reviewers: Vec<String>,
    /// The deadline for each call
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds())]
    timeout: Option<u64>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    args.output.show(ui, || {
        let judges = args.reviewers.iter().map(|spec| spec.parse()).collect::<Result<_>>()?;
        review::dispute(&Workspace::current()?, &args.id, &args.reason, judges, args.timeout, ui)
    })
}
