//! Reads source text in any language, without a parser: where its definitions are (`outline`), and
//! what is left of it without comments and meaningless white space (`syntax`, `code`).

mod code;
mod layout;
mod mark;
mod outline;
mod syntax;

pub use code::{Code, CodeLine, TextScope};
pub use layout::lines_by_meaning;
pub use mark::Mark;
pub use outline::{Definition, Outline, indent, is_word_char, words};

/// Text with no white space at all, which is the part that models copy faithfully.
pub fn squash(text: &str) -> String {
    text.split_whitespace().collect()
}
