//! `gainsay log`: two lines for each review or override, newest first.

use std::num::NonZeroUsize;

use serde_json::json;

use super::output::PlainFormat;
use crate::error::Result;
use crate::mask::Masked;
use crate::review::Workspace;
use crate::review::log::{self, LogEntry, LogEvent};
use crate::store::Approval;
use crate::text::one_line;
use crate::ui::Ui;

/// List reviews, waivers, acceptances and pauses, with who, when and why
///
/// The newest come first. The team's are those of the last `gainsay sync`. Times are in UTC.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay log
  gainsay log --all --format json
  gainsay report r1a2b3c4           Show a review that is listed")]
pub struct Args {
    /// How many to list
    #[arg(long, short = 'n', value_name = "N", default_value = "30")]
    limit: NonZeroUsize,
    /// List all of them
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// How to print them
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: PlainFormat,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let limit = if args.all { usize::MAX } else { args.limit.get() };
    // One more, to know whether any are left out.
    let mut entries = log::latest(&Workspace::current()?, limit.saturating_add(1))?;
    let has_more = entries.len() > limit;
    entries.truncate(limit);
    if args.format == PlainFormat::Json {
        ui.document(&Masked::json(&json!({"format": 1, "entries": entries, "more": has_more})));
        return Ok(0);
    }
    if entries.is_empty() {
        ui.say("Nothing has been reviewed or decided here yet. For the team's, run `gainsay sync`.");
    }
    for entry in &entries {
        show(entry, ui);
    }
    if has_more {
        ui.note("There are more. Run `gainsay log --all`.");
    }
    Ok(0)
}

fn show(LogEntry { event, decision, signer, rejection }: &LogEntry, ui: &Ui) {
    let Approval { by, time, reason } = decision;
    let (word, what) = match event {
        LogEvent::Review { id, verdict, subject, .. } => (verdict.as_str(), format!("{id}, {subject}")),
        LogEvent::Waiver { id, path } => ("waiver", format!("{id} in {path}")),
        LogEvent::Acceptance { tree } => ("acceptance", format!("tree {}", tree.to_hex_with_len(10))),
        // The record that ends a pause runs until its own time.
        LogEvent::Pause { until } if until <= time => ("pause", "ended".into()),
        LogEvent::Pause { until } => ("pause", format!("until {}", to_the_minute(until))),
    };
    let who = match signer {
        Some(signer) if !by.contains(&format!("<{signer}>")) => format!("{by}, signed by {signer}"),
        _ => by.clone(),
    };
    ui.say(one_line(&format!("{}  {word:12}  {what}", to_the_minute(time))));
    ui.say(one_line(&format!("    {who}: {reason}")));
    if let Some(rejection) = rejection {
        ui.say(one_line(&format!("    {rejection}")));
    }
}

fn to_the_minute(time: &str) -> String {
    format!("{time:.16}").replace('T', " ")
}
