//! A review's result, in every format.
//!
//! `content` and `findings` choose and word the sections, as a `page::Page`, and `brief` does so for the
//! text report. The formats only lay that out.

mod brief;
mod content;
mod findings;
mod folder;
mod formats;
mod html;
mod json;
mod markdown;
mod page;
mod sarif;
mod terminal;

pub use folder::ReportFolder;
pub use formats::{Format, markdown_comment, markdown_finding, render, render_for};
pub use json::schema;
pub use terminal::Terminal;
