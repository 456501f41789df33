//! `gainsay status`: words what `review::status` found, for a person or an agent.

use super::output::PlainFormat;
use crate::error::Result;
use crate::mask::Masked;
use crate::review::Workspace;
use crate::review::outcome::Report;
use crate::review::status::{self, BranchStatus, Judged};
use crate::store::Approval;
use crate::text::{count, one_line};
use crate::ui::Ui;

/// Show where this branch stands, what was sent to whom, and what to do next
///
/// It calls no model, and exits 0 whether or not the work may land. For an exit code, use `gate`.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay status
  gainsay status --format json")]
pub struct Args {
    /// How to print it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: PlainFormat,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let status = status::of(&Workspace::current()?)?;
    if args.format == PlainFormat::Json {
        ui.document(&Masked::json(&status));
        return Ok(0);
    }
    let BranchStatus {
        branch,
        forked_from,
        changed_files,
        working_tree,
        head,
        review,
        running,
        paused,
        next,
        ..
    } = status;
    let branch = branch.unwrap_or("no branch".into());
    let files = count(changed_files, "file");
    ui.say(format_args!("On {branch}, with {files} changed since the fork from {forked_from}."));
    show("The working tree", &working_tree, ui);
    if let Some(head) = &head {
        show("The last commit", head, ui);
    }
    if let Some(pause) = paused {
        ui.say(format_args!("Even so, the hooks let unreviewed work land: {pause}."));
    }
    if running {
        ui.say("A review is running.");
    }
    if let Some(report) = &review {
        show_review(report, ui);
    }
    for step in &next {
        ui.say(step);
    }
    Ok(0)
}

fn show_review(report: &Report, ui: &Ui) {
    ui.say(format_args!(
        "Its review at {:.19} was {}: {}.",
        report.time,
        report.verdict.as_str(),
        report.reason
    ));
    for finding in report.findings.iter().filter(|finding| finding.disposition.is_open()) {
        let place = finding.place();
        let severity = finding.severity.as_str();
        ui.say(one_line(&format!("  {} {severity} {place}: {}", finding.id, finding.claim)));
    }
    for reviewer in &report.reviewers {
        let sent = &reviewer.sent;
        let masked = count(sent.masked, "value");
        let account = match sent.bytes {
            0 => "nothing sent in that run".into(),
            bytes => format!("sent {bytes} bytes of {}, {masked} masked", count(sent.paths.len(), "file")),
        };
        ui.say(format_args!("  {}: {}; {account}", reviewer.name, reviewer.status));
    }
}

fn show(subject: &str, judged: &Judged, ui: &Ui) {
    let outcome = if judged.cleared { "it may land" } else { "the gate blocks it" };
    ui.say(format_args!("{subject} {}: {outcome}.", judged.reason));
    if let Some(approval) = &judged.accepted {
        show_approval("accepted", approval, ui);
    }
    for waiver in &judged.waivers {
        show_approval(&format!("{} in {} waived", waiver.id, waiver.path), &waiver.decision, ui);
    }
}

fn show_approval(what: &str, Approval { by, time, reason }: &Approval, ui: &Ui) {
    ui.say(one_line(&format!("  {what} by {by} at {time:.19}: {reason}")));
}
