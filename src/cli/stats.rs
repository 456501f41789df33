//! `gainsay stats`: a table with one row for each reviewer.

use super::output::PlainFormat;
use crate::error::Result;
use crate::mask::Masked;
use crate::review::{Workspace, stats};
use crate::ui::Ui;

/// Show each reviewer's findings, time and cost over the last 180 days
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay stats
  gainsay stats --format json")]
pub struct Args {
    /// How to print them
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: PlainFormat,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let tallies = stats::tally(&Workspace::current()?.store)?;
    if args.format == PlainFormat::Json {
        ui.document(&Masked::json(&serde_json::json!({"format": 1, "reviewers": tallies})));
    } else if tallies.is_empty() {
        ui.say("No reviewer has been called here yet. Run `gainsay review`.");
    } else {
        let width = tallies.iter().map(|tally| tally.name.len()).max().unwrap_or(0).max("reviewer".len());
        ui.say(format_args!(
            "{:width$}  calls  failed  raised  upheld  dismissed  seconds     tokens      cost",
            "reviewer"
        ));
        for tally in &tallies {
            let stats::Tally { name, calls, failed_calls, raised, upheld, dismissed, seconds, .. } = tally;
            let tokens = if tally.tokens == 0 { "-".into() } else { tally.tokens.to_string() };
            ui.say(format_args!(
                "{name:width$}  {calls:5}  {failed_calls:6}  {raised:6}  {upheld:6}  {dismissed:9}  {seconds:7.0}  {tokens:>9}  {}",
                cost(tally)
            ));
        }
    }
    Ok(0)
}

fn cost(tally: &stats::Tally) -> String {
    match tally.cost.and_then(stats::dollars) {
        None => format!("{:>8}", "unknown"),
        Some(cost) if tally.priced_calls == tally.calls => format!("{cost:>8}"),
        Some(cost) => format!("{cost:>8} for {} of the calls", tally.priced_calls),
    }
}
