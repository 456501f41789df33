//! Chooses the layout for a format. Each is given a report that has been masked as data, so no escape
//! or line break that a layout adds can hide a secret from the mask.

use super::terminal::Terminal;
use super::{brief, content, findings, html, json, markdown, page, sarif, terminal};
use crate::mask::Masked;
use crate::review::outcome::{Finding, Report};

/// The most that a GitHub comment holds, less room for a marker and a line or two of the caller's.
const COMMENT_BYTES: usize = 65_536 - 1_024;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "txt")]
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Html,
    Sarif,
}

/// With no colour and no wrapping, as for a file or a pipe.
pub fn render(report: &Report, format: Format) -> Masked {
    render_for(report, format, Terminal::default())
}

/// As [`render`], with the text format fitted to a terminal.
pub fn render_for(report: &Report, format: Format, terminal: Terminal) -> Masked {
    Masked::render(report, |report| match format {
        Format::Text => terminal::page(&brief::page(report), terminal),
        Format::Json => json::pretty(report),
        Format::Markdown => markdown::page(&content::page(report), usize::MAX),
        Format::Html => html::page(&content::page(report)),
        Format::Sarif => json::pretty(&sarif::log(report)),
    })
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
