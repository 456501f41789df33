//! How the commands that end in a report print it.
//!
//! A script that asked for JSON gets one JSON object whatever happens: for an error, for wrong
//! arguments, and for an interrupt.

use std::borrow::Cow;
use std::path::PathBuf;

use super::panics;
use crate::error::{Error, Result};
use crate::report::{self, Format, ReportFolder, Terminal};
use crate::review::outcome::Report;
use crate::ui::Ui;
use crate::{platform, process};

/// For the commands that print no report.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PlainFormat {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Output {
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Also write the report to DIR, in every format
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Output {
    /// Prints what `work` reports, and returns the verdict's exit code, even if its files cannot be written.
    pub fn show(&self, ui: &Ui, work: impl FnOnce() -> Result<Report>) -> Result<u8> {
        let (report, written) = self.deliver(ui, work)?;
        if let Err(error) = written {
            ui.error(&error);
        }
        Ok(if report.dry_run { 0 } else { report.verdict.exit_code() })
    }

    /// Prints and writes what `work` reports. An error is a report too, except as text, where stderr
    /// tells it. Returns the report, and how writing its files went.
    pub fn deliver(&self, ui: &Ui, work: impl FnOnce() -> Result<Report>) -> Result<(Report, Result<()>)> {
        let mut folder = None;
        let attempt = || {
            panics::guarded(|| {
                folder = self.out.as_deref().map(ReportFolder::prepare).transpose()?;
                work()
            })
        };
        let result = match self.format {
            Format::Json => {
                process::with_last_words(|| print_as_json(&Error::new("interrupted"), &Ui), attempt)
            }
            _ => attempt(),
        };
        let report = result.as_ref().map_or_else(|error| Cow::Owned(Report::of_error(error)), Cow::Borrowed);
        if result.is_ok() || self.format != Format::Text {
            ui.document(&report::render_for(
                &report,
                self.format,
                Terminal { colour: ui.colour(), width: platform::terminal_width() },
            ));
        }
        let written = folder.map_or(Ok(()), |folder| folder.write(&report));
        result.map(|report| (report, written))
    }
}

/// Keeps the promise of one JSON object when the arguments themselves are wrong.
pub fn answer_misuse(usage: &str, ui: &Ui) {
    let args: Vec<_> = std::env::args_os().map(|arg| arg.to_string_lossy().to_lowercase()).collect();
    if args.windows(2).any(|pair| pair == ["--format", "json"] || pair[1] == "--format=json") {
        let cause = usage.lines().next().unwrap_or_default().trim_start_matches("error: ");
        print_as_json(&Error::new(cause).hint("Run `gainsay help`."), ui);
    }
}

fn print_as_json(error: &Error, ui: &Ui) {
    ui.document(&report::render(&Report::of_error(error), Format::Json));
}
