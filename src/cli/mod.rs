//! The command line. Each command is one file: an argument struct whose comments are its help, and one
//! function that calls the library and prints.
//!
//! A command returns its exit code or an error. Every error, and every panic, ends here as exit 2,
//! which is the only code that all hook hosts block on.

mod accept;
mod ahead;
mod backtest;
mod dispute;
mod doctor;
mod gate;
mod generate;
mod install;
mod log;
mod output;
mod panics;
mod pause;
mod relay;
mod report;
mod review;
mod stats;
mod status;
mod sync;
mod uninstall;
mod values;
mod waive;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::error::Result;
use crate::reviewer::tools::RELAY_COMMAND;
use crate::ui::Ui;

const FAILURE: u8 = 2;

/// Independent models review your change, and nothing lands until that exact content has passed.
#[derive(Parser)]
#[command(
    name = "gainsay",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  gainsay install     Gate this clone's pushes and its agents' merges
  gainsay review      Review everything since the fork point
  gainsay status      See where this branch stands"
)]
enum Command {
    Review(Box<review::Args>),
    Install(install::Args),
    Status(status::Args),
    Doctor(doctor::Args),
    Report(report::Args),
    Dispute(dispute::Args),
    Waive(waive::Args),
    Accept(accept::Args),
    Pause(pause::Args),
    Gate(gate::Args),
    Log(log::Args),
    Sync(sync::Args),
    Stats(stats::Args),
    Backtest(backtest::Args),
    Uninstall(uninstall::Args),
    Generate(generate::Args),
    #[command(hide = true)]
    Ahead(ahead::Args),
    #[command(name = RELAY_COMMAND, hide = true)]
    Relay(relay::Args),
}

pub fn main() -> ExitCode {
    panics::hide_messages();
    let code = panics::guarded(|| run(&Ui)).unwrap_or_else(|error| {
        Ui.error(&error);
        FAILURE
    });
    crate::process::finish();
    ExitCode::from(code)
}

fn run(ui: &Ui) -> Result<u8> {
    // The hooks run before every tool call and push, so they skip building the full parser.
    if let Some(args) = gate::Args::from_hook_line(std::env::args_os().skip(1)) {
        return gate::run(&args, ui);
    }
    match Command::try_parse() {
        Err(usage) => Ok(explain(&usage, ui)),
        Ok(Command::Review(args)) => review::run(&args, ui),
        Ok(Command::Gate(args)) => gate::run(&args, ui),
        Ok(Command::Install(args)) => install::run(&args, ui),
        Ok(Command::Uninstall(args)) => uninstall::run(&args, ui),
        Ok(Command::Status(args)) => status::run(&args, ui),
        Ok(Command::Report(args)) => report::run(&args, ui),
        Ok(Command::Log(args)) => log::run(&args, ui),
        Ok(Command::Doctor(args)) => doctor::run(&args, ui),
        Ok(Command::Dispute(args)) => dispute::run(&args, ui),
        Ok(Command::Waive(args)) => waive::run(&args, ui),
        Ok(Command::Accept(args)) => accept::run(&args, ui),
        Ok(Command::Pause(args)) => pause::run(&args, ui),
        Ok(Command::Stats(args)) => stats::run(&args, ui),
        Ok(Command::Backtest(args)) => backtest::run(&args, ui),
        Ok(Command::Sync(args)) => sync::run(&args, ui),
        Ok(Command::Generate(args)) => generate::run(&args, Command::command(), ui),
        Ok(Command::Ahead(args)) => ahead::run(&args, ui),
        Ok(Command::Relay(args)) => relay::run(&args),
    }
}

/// Prints help, the version, or what is wrong with the arguments.
fn explain(usage: &clap::Error, ui: &Ui) -> u8 {
    let text = usage.to_string();
    if usage.use_stderr() {
        ui.note(text.trim_end());
        output::answer_misuse(&text, ui);
        return FAILURE;
    }
    ui.say(text.trim_end());
    0
}
