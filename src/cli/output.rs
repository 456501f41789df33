//! How the commands that end in a report print it.

use crate::error::Result;
use crate::report::{self, Format};
use crate::review::outcome::Report;
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

impl Output {
    /// Prints what `work` reports, and returns its exit code. JSON is one object whatever happens.
    pub fn show(&self, ui: &Ui, work: impl FnOnce() -> Result<Report>) -> Result<u8> {
        let result = super::guarded(work);
        match &result {
            Ok(report) => ui.document(&report::render(report, self.format, ui.colour())),
            Err(error) if self.format == Format::Json => {
                ui.document(&report::render(&Report::of_error(error), self.format, false));
            }
            Err(_) => {}
        }
        result.map(|report| if report.dry_run { 0 } else { report.verdict.exit_code() })
    }
}

/// Keeps the promise of one JSON object when the arguments themselves are wrong.
pub fn answer_misuse(usage: &str, ui: &Ui) {
    let args: Vec<_> = std::env::args_os().map(|arg| arg.to_string_lossy().to_lowercase()).collect();
    if args.windows(2).any(|pair| pair == ["--format", "json"] || pair[1] == "--format=json") {
        let cause = usage.lines().next().unwrap_or_default().trim_start_matches("error: ");
        let error = crate::error::Error::new(cause).hint("Run `gainsay help`.");
        ui.document(&report::render(&Report::of_error(&error), Format::Json, false));
    }
}
