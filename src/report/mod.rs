//! A review's result, in every format.
//!
//! `content` and `findings` choose and word the sections, as a `page::Page`, and `brief` does so for the
//! text report. The formats only lay that out.

mod brief;
mod content;
mod findings;
mod folder;
mod html;
mod json;
mod markdown;
mod page;
mod sarif;
mod terminal;

pub use folder::Folder;
pub use json::schema;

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

pub fn render(report: &Report, format: Format, colour: bool) -> Masked {
    render_within(report, format, colour, None)
}

/// As [`render`], with text wrapped to a terminal's width.
pub fn render_within(report: &Report, format: Format, colour: bool, width: Option<usize>) -> Masked {
    Masked::render(report, |report| match format {
        Format::Text => terminal::page(&brief::page(report), colour, width),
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
