//! A review's result, in every format.

mod content;
mod findings;
mod markdown;
mod page;

use std::fmt::Write;

use crate::egress::Masked;
use crate::review::outcome::{Finding, Report};

/// The most that a GitHub comment holds, less room for a marker and a line or two of the caller's.
const COMMENT_BYTES: usize = 65_536 - 1_024;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

pub fn render(report: &Report, format: Format, _colour: bool) -> Masked {
    match format {
        Format::Json => Masked::json(report),
        Format::Markdown => {
            Masked::render(report, |report| markdown::page(&content::page(report), usize::MAX))
        }
        Format::Text => Masked::render(report, |report| crate::text::inert(&text(report)).into()),
    }
}

/// The report as a comment on GitHub. Where it is too long, it says what was left out.
pub fn markdown_comment(report: &Report) -> Masked {
    Masked::render(report, |report| markdown::page(&content::page(report), COMMENT_BYTES))
}

/// One finding as an inline comment, where its source is in view already.
pub fn markdown_finding(finding: &Finding) -> Masked {
    Masked::render(finding, |finding| {
        markdown::finding(&page::Entry { source: None, ..findings::entry(finding) }, COMMENT_BYTES)
    })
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
