//! `gainsay report`: prints a stored report in any format.

use super::output::Output;
use crate::error::Result;
use crate::review::{self, Workspace};
use crate::ui::Ui;

/// Print the last review's report again, or an earlier one, or one finding
///
/// Calls no reviewer. Exits 0 whatever the verdict, or 2 if there is no such report.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay report --format markdown
  gainsay report f1a2b3c4           One finding, alone
  gainsay report --out reports      Also write it as files, in every format")]
pub struct Args {
    /// The id of a review, from `gainsay log`, or of a finding [default: the last review]
    id: Option<String>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let (_, written) = args.output.deliver(ui, || {
        let workspace = Workspace::current()?;
        match &args.id {
            Some(id) => review::recall(&workspace, id),
            None => review::last_report(&workspace),
        }
    })?;
    written.map(|()| 0)
}
