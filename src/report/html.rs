//! One self-contained page, with no script and nothing to fetch.
//!
//! The template escapes every value, and its content security policy forbids scripts besides.

use askama::Template;

use super::page::{Block, FEW, Page, Span, Tone};

#[derive(Template)]
#[template(path = "page.html", whitespace = "suppress")]
struct Html<'a> {
    page: &'a Page,
}

pub fn page(page: &Page) -> String {
    Html { page }.render().expect("writing to a string cannot fail") + "\n"
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Warning => "warning",
            Self::Quiet => "quiet",
        }
    }
}
