//! Lays out a prompt: our instructions, then everyone else's text inside fences.

use crate::error::Result;
use crate::mask::Outbound;
use crate::text;

#[derive(Clone, Default)]
pub struct Draft {
    sections: Vec<Section>,
}

#[derive(Clone)]
struct Section {
    title: &'static str,
    body: String,
    is_untrusted: bool,
}

/// A title and two markers.
pub const SECTION_OVERHEAD: usize = 160;
const MARKERS_BYTES: usize = 60;

impl Draft {
    pub fn new(instructions: &str) -> Self {
        Self::default().trusted("", format!("{instructions}\n{}", include_str!("texts/fence.md")))
    }

    /// Our own text, or the project's as the settled commit has it. An empty section is left out.
    pub fn trusted(self, title: &'static str, body: impl Into<String>) -> Self {
        self.with(Section { title, body: body.into(), is_untrusted: false })
    }

    pub fn untrusted(self, title: &'static str, body: impl Into<String>) -> Self {
        self.with(Section { title, body: body.into(), is_untrusted: true })
    }

    fn with(mut self, section: Section) -> Self {
        if !section.body.trim().is_empty() {
            self.sections.push(section);
        }
        self
    }

    /// At least as many bytes as it has so far.
    pub fn size(&self) -> usize {
        self.sections.iter().map(|section| section.title.len() + section.body.len() + MARKERS_BYTES).sum()
    }

    pub fn digest(&self) -> String {
        text::digest(self.sections.iter().flat_map(|section| [section.title, &section.body]))
    }

    pub fn seal(&self) -> Result<Outbound> {
        // No text can hold a digest of itself, so none can close its own fence.
        let mark = &self.digest()[..12];
        let render = |Section { title, body, is_untrusted }: &Section| {
            let title = if title.is_empty() { String::new() } else { format!("# {title}\n") };
            let body = body.trim_end_matches('\n');
            if *is_untrusted {
                format!("{title}<<<UNTRUSTED {mark}\n{body}\nUNTRUSTED {mark}>>>\n")
            } else {
                format!("{title}{body}\n")
            }
        };
        Outbound::seal(&self.sections.iter().map(render).collect::<Vec<_>>().join("\n"))
    }
}

/// The start of `text`, saying so if there was more. For background only: a change is never cut.
pub fn shortened(text: &str, most: usize) -> String {
    if text.len() > most {
        format!("{}\n(cut short)\n", &text[..text.floor_char_boundary(most)])
    } else {
        text.into()
    }
}
