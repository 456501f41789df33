//! A review's result, in every format.

use std::fmt::Write;

use crate::egress::Masked;
use crate::review::outcome::Report;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn render(report: &Report, format: Format, _colour: bool) -> Masked {
    match format {
        Format::Json => Masked::json(report),
        Format::Text => Masked::render(report, |report| crate::text::inert(&text(report)).into()),
    }
}

fn text(report: &Report) -> String {
    let mut out = format!("{}: {}\n", report.verdict.as_str(), report.reason);
    for refusal in &report.refusals {
        let _ = writeln!(out, "{refusal}\n  {}", refusal.remedy());
    }
    for finding in &report.findings {
        let (severity, disposition) = (finding.severity.as_str(), finding.disposition.as_str());
        let _ =
            writeln!(out, "{} {severity} {disposition} {}: {}", finding.id, finding.place(), finding.claim);
    }
    for line in
        report.next.iter().chain(&report.notes).chain(report.prompts.iter().map(|prompt| &prompt.text))
    {
        let _ = writeln!(out, "{line}");
    }
    out
}
