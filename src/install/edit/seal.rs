//! Files that are wholly ours end in a digest of the rest. Any release, in any clone, can then tell
//! one that it may replace or remove from one that a person has edited.

use crate::text;

const LABEL: &str = " From gainsay install, which updates this file until you edit it: ";

/// The content that the file should have, or `None` if it is someone else's.
pub fn update(content: Option<&[u8]>, text: &str, [open, close]: [&str; 2]) -> Option<Vec<u8>> {
    let sealed = format!("{text}{open}{LABEL}{}{close}\n", digest(text));
    match content {
        Some(content) if normal(content) == sealed => Some(content.into()),
        Some(content) if !is_intact(content) => None,
        _ => Some(sealed.into()),
    }
}

pub fn is_intact(content: &[u8]) -> bool {
    let text = normal(content);
    let (body, last) = text.split_at(text.trim_end().rfind('\n').map_or(0, |newline| newline + 1));
    last.contains(&format!("{LABEL}{}", digest(body)))
}

/// A checkout may have changed the line endings.
fn normal(content: &[u8]) -> String {
    text::decode(content).replace("\r\n", "\n")
}

fn digest(body: &str) -> String {
    text::digest([body])[..8].into()
}
