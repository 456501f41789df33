//! How a ref or a remote is spelled in a block.
//!
//! These names come from the user's repository and go into commands that an agent will run. So they are
//! quoted, kept on one line, and never include a URL, which may hold a password.

use shell_words::quote;

use crate::gate::landing::Destination;
use crate::text::one_line;

/// A ref name as one shell word. `~` means nothing to a shell inside a word.
pub(super) fn word(name: &str) -> String {
    if quote(&name.replace('~', "")).starts_with('\'') { quote(name).into() } else { name.into() }
}

pub(super) fn destination(onto: &Destination) -> String {
    let name = match onto {
        Destination::Named(name) => name.clone(),
        Destination::Remote { remote, full_name, .. } => {
            // A URL may hold a password.
            let remote = if remote.contains([':', '/', '@']) { "the remote" } else { remote };
            format!("{} on {remote}", full_name.trim_start_matches("refs/heads/").trim_start_matches("refs/"))
        }
    };
    one_line(&name).into()
}
