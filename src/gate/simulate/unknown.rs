//! Text that only running the line would reveal. A marker stands in its place, so that what is
//! around it stays readable: `repos/o/r/pulls/?/merge` is still a merge.

use super::options::is_among;

/// Private-use characters, which mean nothing to a shell.
pub const UNKNOWN: &str = "\u{e000}";
/// Unknown text that was made from text about landing. As a command, it may land.
pub const SUSPECT: &str = "\u{e001}";

pub const SHELLS: &str = "sh bash zsh dash ksh ash mksh fish";
const GIT_VERBS: [&str; 9] =
    ["push", "merge", "pull", "rebase", "cherry-pick", "am", "reset", "update-ref", "send-pack"];

/// The text, if no part of it is a marker.
pub fn known(text: &str) -> Option<&str> {
    if text.contains(UNKNOWN) || text.contains(SUSPECT) { None } else { Some(text) }
}

/// The marker for text that something unread makes from `inputs`.
pub fn derived_from<S: AsRef<str>>(inputs: impl IntoIterator<Item = S>) -> &'static str {
    let all = inputs.into_iter().fold(String::new(), |all, input| all + input.as_ref() + " ");
    if mentions_landing(&all) { SUSPECT } else { UNKNOWN }
}

pub fn is_landing_verb(word: &str) -> bool {
    GIT_VERBS.contains(&word)
}

/// Whether git's `help.autocorrect` might make such a verb of it.
pub fn resembles_landing_verb(word: &str) -> bool {
    word.len() < 20 && GIT_VERBS.iter().any(|verb| strsim::damerau_levenshtein(word, verb) <= verb.len() / 2)
}

/// The last resort for text that cannot be followed: whether it has the words of a landing.
pub fn mentions_landing(text: &str) -> bool {
    let text = text.replace("\\n", " ").replace(['\\', '\'', '"'], "").to_ascii_lowercase();
    if text.contains(SUSPECT) {
        return true;
    }
    // A verb counts only after the program that has it.
    let mut saw_git = false;
    let mut saw_forge = false;
    let mut saw_gainsay = false;
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-') {
        saw_git |= matches!(word, "git" | "hub");
        saw_forge |= matches!(word, "gh" | "glab" | "hub" | "gt" | "town");
        saw_gainsay |= word == "gainsay";
        let merges =
            matches!(word, "merge" | "merge-async" | "accept" | "mergepullrequest" | "submit" | "ship");
        let overrides = matches!(word, "accept" | "waive" | "pause" | "uninstall" | "--ungated");
        if (saw_git && is_landing_verb(word)) || (saw_forge && merges) || (saw_gainsay && overrides) {
            return true;
        }
    }
    false
}

/// Whether a line names nothing that lands or that runs text, and has no expansion that could.
pub fn is_plainly_harmless(line: &str) -> bool {
    const OTHERS: &str = "git gh glab hub gt graphite jj gainsay curl eval source xargs parallel";
    let is_literal = line.bytes().all(|byte| byte.is_ascii() && !b"$`\\*?[{".contains(&byte));
    let unquoted = line.replace(['\'', '"'], "").to_ascii_lowercase();
    let is_telling = |word| is_landing_verb(word) || is_among(word, OTHERS) || is_among(word, SHELLS);
    // A file that the line writes may be a script that it then runs.
    let may_write =
        unquoted.replace(">&", "").replace(">/dev/null", "").contains('>') || unquoted.contains("tee");
    is_literal
        && !(may_write || unquoted.contains("/dev/stdin") || unquoted.contains("<("))
        && !unquoted.split(|c: char| !c.is_ascii_alphanumeric()).any(is_telling)
}
