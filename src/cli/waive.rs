//! `gainsay waive`: a person's override for findings and refusals, by their ids.

use super::values;
use crate::error::{Error, Result};
use crate::guard;
use crate::review::{self, Workspace};
use crate::store::{self, Approval};
use crate::text::one_line;
use crate::ui::Ui;

/// For a person: override a finding or a refusal, or vouch for a file that no model can read
///
/// Each waiver is recorded, is shown with the verdict, and lapses when the cited code changes. The
/// agent hook blocks an agent from running this.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay waive f1a2b3c4 --reason 'only administrators reach this page'
  gainsay waive g5d6e7f80 --list
  gainsay waive s0a1b2c3d s4e5f6a7b --reason 'made up for the tests'")]
pub struct Args {
    /// The id of a finding, a refusal, a group of refusals, or a file that no model can read
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Why they may stay
    #[arg(long, value_name = "TEXT", value_parser = values::reason, required_unless_present = "list")]
    reason: Option<String>,
    /// Print the refusals that the ids stand for, and waive nothing
    #[arg(long)]
    list: bool,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let workspace = Workspace::current()?;
    let mut ids = Vec::new();
    for id in args.ids.iter().map(|id| id.trim()) {
        match guard::recorded_group(&workspace.store, id)? {
            Some(group) => ids.extend(group.refusals.into_iter().map(|refusal| refusal.id)),
            None => ids.push(id.into()),
        }
    }
    match &args.reason {
        Some(reason) if !args.list => waive(&workspace, &ids, reason, ui)?,
        _ => list(&workspace, &ids, ui)?,
    }
    Ok(0)
}

fn list(workspace: &Workspace, ids: &[String], ui: &Ui) -> Result<()> {
    for id in ids {
        let unknown = || {
            Error::new(format!("{} is no refusal", one_line(id)))
                .hint("Run the review or the push again to see the ids.")
        };
        ui.say(guard::recorded_refusal(&workspace.store, id)?.ok_or_else(unknown)?);
    }
    Ok(())
}

fn waive(workspace: &Workspace, ids: &[String], reason: &str, ui: &Ui) -> Result<()> {
    let decision = Approval { by: workspace.user(), time: store::now(), reason: reason.into() };
    let mut latest = None;
    for id in ids {
        latest = review::waive(workspace, id, decision.clone())?.or(latest);
        match guard::recorded_refusal(&workspace.store, id)? {
            Some(refusal) => ui.say(format_args!("Waived {refusal}.")),
            None => ui.say(format_args!("Waived {id}.")),
        }
    }
    match latest {
        None => ui.say("Run the review or the push again."),
        Some(report) => {
            ui.say(format_args!("The verdict is now {}: {}.", report.verdict.as_str(), report.reason));
            for step in &report.next {
                ui.say(step);
            }
        }
    }
    Ok(())
}
