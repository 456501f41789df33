//! Lays out a prompt: our instructions, then everyone else's text inside fences.
//!
//! A diff, a finding or a rebuttal may hold words that are meant to steer the reviewer. Each such
//! section stands between two markers that carry a digest of the whole prompt, so no text can close its
//! own fence.

use crate::error::Result;
use crate::mask::Outbound;
use crate::reviewer::Sight;
use crate::text;

#[derive(Clone, Default)]
pub struct Draft {
    sections: Vec<PromptSection>,
}

#[derive(Clone)]
struct PromptSection {
    title: &'static str,
    body: String,
    trust: Trust,
}

#[derive(Clone, Copy, PartialEq)]
enum Trust {
    Ours,
    Untrusted,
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
        self.with(PromptSection { title, body: body.into(), trust: Trust::Ours })
    }

    pub fn untrusted(self, title: &'static str, body: impl Into<String>) -> Self {
        self.with(PromptSection { title, body: body.into(), trust: Trust::Untrusted })
    }

    fn with(mut self, section: PromptSection) -> Self {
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
        let render = |PromptSection { title, body, trust }: &PromptSection| {
            let title = if title.is_empty() { String::new() } else { format!("# {title}\n") };
            let body = body.trim_end_matches('\n');
            if *trust == Trust::Untrusted {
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

/// A sentence on how this reviewer can see more than its prompt, if it can.
pub fn how_to_look(sight: Sight) -> Option<&'static str> {
    match sight {
        Sight::Tools => {
            Some("You can `read`, `search` and `list` the whole repository, after the change or before it.")
        }
        Sight::Folder => {
            Some("If you have tools, your working folder is a copy of the repository after the change.")
        }
        Sight::PromptOnly => None,
    }
}
