use crate::error::Result;
use crate::git::Repo;
use crate::review::{Workspace, archive};
use crate::store::{self, Decision};
use crate::ui::Ui;

/// For a person: override one finding or one refusal of the guard
///
/// The waiver is recorded, is shown with the verdict, and lapses when the cited code changes. The
/// agent hook blocks an agent from running this.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay waive f1a2b3c4 --reason 'only administrators reach this page'")]
pub struct Args {
    /// The id of the finding or refusal
    id: String,
    /// Why it may stay
    #[arg(long, value_name = "TEXT", value_parser = super::reason)]
    reason: String,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let workspace = Workspace::current()?;
    let by = workspace.repo().map_or_else(|_| std::env::var("USER").unwrap_or_default(), Repo::user);
    let decision = Decision { by, time: store::now(), reason: args.reason.clone() };
    match archive::waive(&workspace, args.id.trim(), decision)? {
        None => ui.say(format_args!("Waived {}. Run the review or the push again.", args.id)),
        Some(record) => {
            let report = record.report;
            ui.say(format_args!(
                "Waived {}. The verdict is now {}: {}.",
                args.id,
                report.verdict.as_str(),
                report.reason
            ));
            report.next.iter().for_each(|step| ui.say(step));
        }
    }
    Ok(0)
}
