//! `gainsay pause`: a person's override for this clone, which ends by itself.

use jiff::{SignedDuration, Timestamp};

use super::values;
use crate::error::Result;
use crate::git::Repo;
use crate::mask::Masked;
use crate::store::{Approval, Pause, Store};
use crate::ui::Ui;

const LONGEST: SignedDuration = SignedDuration::from_hours(24);

/// For a person: let unreviewed work land from this clone for a stated time
///
/// Who, when, why and until when are recorded, and `status` shows them. Verdicts and waivers stay.
/// Secrets and rewinds of a protected branch are still stopped, and a server or CI still wants a verdict.
/// The agent hook blocks an agent from starting a pause.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay pause --for 30m --reason 'The reviewers are down'
  gainsay pause --end")]
pub struct Args {
    /// How long, such as 30m or 2h. At most 24h.
    #[arg(long = "for", value_name = "TIME", value_parser = length, required_unless_present = "end")]
    length: Option<SignedDuration>,
    /// Why.
    #[arg(long, value_name = "TEXT", value_parser = values::reason, required_unless_present = "end")]
    reason: Option<String>,
    /// End the pause now. An agent may do this.
    #[arg(long, conflicts_with = "length")]
    end: bool,
}

fn length(text: &str) -> Result<SignedDuration, &'static str> {
    match text.trim().to_lowercase().parse::<SignedDuration>() {
        Ok(length) if length.is_positive() && length <= LONGEST => Ok(length),
        _ => Err("give a time between 1s and 24h, such as 30m"),
    }
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let repo = Repo::current()?;
    let store = Store::of(&repo);
    if args.end && store.pause_in_force().is_none() {
        ui.say("The gate is not paused.");
        return Ok(0);
    }
    let reason = Masked::text(args.reason.as_deref().unwrap_or("ended early")).as_str().into();
    let now = Timestamp::now();
    let until = format!("{:.3}", now + args.length.unwrap_or_default());
    let pause = Pause { until, decision: Approval { by: repo.user(), time: format!("{now:.3}"), reason } };
    store.pause(&pause)?;
    if args.end {
        ui.say("The pause has ended.");
    } else {
        ui.say(format_args!(
            "Paused until {:.19}Z. To end it sooner, run `gainsay pause --end`.",
            pause.until
        ));
    }
    Ok(0)
}
