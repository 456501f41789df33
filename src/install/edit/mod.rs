//! The few ways in which install changes a file. Each only inserts or replaces its own text, and
//! has an exact inverse.
//!
//! The files are other people's: settings, hook scripts and guides. Uninstall must give them back byte
//! for byte, with whatever was added meanwhile. So no file is parsed and written anew. Each kind of
//! edit finds its place in the text, and splices.

mod block;
mod content;
pub mod json;
mod json_text;
mod seal;
mod setting;
mod undo;

pub use block::{SHEBANG, find as find_block};
pub use content::Fault;
pub use undo::{Applied, Undo};

use self::content::utf8;
use crate::text;

#[derive(Debug, Clone)]
pub enum Edit {
    /// A whole file, kept up to date until someone else edits it. `comment` encloses a comment in it.
    File { text: String, comment: [&'static str; 2] },
    /// A whole file that is the user's from the start.
    Seed(&'static str),
    /// Marked lines, added at the end of a file and then left where they are.
    Block(String),
    /// Marked lines that must come last.
    Ending(String),
    /// Marked lines that a shell script runs first.
    Prelude(String),
    /// An entry in an agent's JSON settings.
    Hook(json::HookEntry),
    /// A top-level key in a TOML file.
    Setting { key: &'static str, value: String },
}

impl Edit {
    /// A whole file in which `#` starts a comment.
    pub fn file(text: impl Into<String>) -> Self {
        Self::File { text: text.into(), comment: ["#", ""] }
    }

    /// A whole JSON object. It can have no comment, so the line that marks it as ours is its last member.
    pub fn json_file(object: &serde_json::Value) -> Self {
        let whole = format!("{object:#}");
        let members = whole.strip_suffix("\n}").expect("an indented object ends so");
        Self::File { text: format!("{members},\n"), comment: ["  \"description\": \"", "\" }"] }
    }

    /// `earlier` is from the last time that this edit was applied to this file.
    pub fn apply(&self, content: Option<&[u8]>, earlier: Option<&Undo>) -> Result<Applied, Fault> {
        let known = earlier.cloned().unwrap_or_else(|| self.assumed_undo());
        let bytes = content.unwrap_or_default();
        Ok(match self {
            Self::File { text, comment } => match seal::update(content, text, *comment) {
                Some(sealed) => Applied::Done(sealed, Undo::File),
                None => Applied::Theirs,
            },
            Self::Seed(_) if content.is_some() => Applied::Theirs,
            Self::Seed(text) => Applied::Done(text.as_bytes().into(), self.assumed_undo()),
            Self::Block(lines) => block::append(bytes, lines, known)?,
            Self::Ending(lines) => block::append(&known.revert(bytes)?, lines, known)?,
            Self::Prelude(lines) => {
                block::prepend(&known.revert(content.unwrap_or(SHEBANG.as_bytes()))?, lines, known)
            }
            Self::Hook(entry) => {
                let (text, made) = json::add(utf8(bytes)?, entry)?;
                let undo = match made {
                    Some(made) => Undo::Hook { event: entry.event.into(), made },
                    None => known,
                };
                Applied::Done(text.into(), undo)
            }
            Self::Setting { key, value } => setting::set(utf8(bytes)?, key, value, earlier)?,
        })
    }

    /// Whether a file already is as this edit would leave it.
    pub fn is_made_in(&self, content: &[u8]) -> bool {
        matches!(self.apply(Some(content), None), Ok(Applied::Done(edited, _)) if edited == content)
    }

    /// How to undo this edit when nothing is known about the file as it was.
    pub fn assumed_undo(&self) -> Undo {
        match self {
            Self::File { .. } => Undo::File,
            Self::Seed(text) => Undo::Seed { digest: text::digest([text]) },
            Self::Block(_) | Self::Ending(_) | Self::Prelude(_) => Undo::BLOCK,
            Self::Hook(entry) => Undo::Hook { event: entry.event.into(), made: json::MadeContainers::ALL },
            Self::Setting { key, value } => {
                Undo::Setting { key: (*key).into(), value: value.clone(), previous: None }
            }
        }
    }
}

impl Undo {
    /// The file without what is ours. Whatever others have added since stays.
    pub fn revert(&self, content: &[u8]) -> Result<Vec<u8>, Fault> {
        Ok(match self {
            Self::File if seal::is_intact(content) => Vec::new(),
            Self::Seed { digest } if *digest == text::digest([content]) => Vec::new(),
            Self::File | Self::Seed { .. } => content.into(),
            Self::Block { added_newline } => block::remove(content, *added_newline),
            Self::Hook { event, made } => json::remove(content, event, *made)?,
            Self::Setting { key, value, previous } => {
                setting::restore(utf8(content)?, key, value, previous.as_deref())?.into()
            }
        })
    }

    pub fn finds_ours(&self, content: &[u8]) -> bool {
        self.revert(content).is_ok_and(|rest| rest != content)
    }

    pub fn is_same_edit(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Setting { key, .. }, Self::Setting { key: other, .. }) => key == other,
            (Self::Hook { event, .. }, Self::Hook { event: other, .. }) => event == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}
