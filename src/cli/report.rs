use super::output::Output;
use crate::error::Result;
use crate::review::{self, Workspace};
use crate::ui::Ui;

/// Print the last review's report again, in any format
///
/// Calls no reviewer. Exits 0 whatever the verdict, or 2 if nothing has been reviewed here.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay report --format markdown
  gainsay report --out reports      Also write it as files, in every format")]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let (_, written) = args.output.deliver(ui, || review::last_report(&Workspace::current()?))?;
    written.map(|()| 0)
}
