//! Text that only running the line would reveal. A marker stands in its place, so that what is
//! around it stays readable: `repos/o/r/pulls/?/merge` is still a merge.

/// Private-use characters, which mean nothing to a shell.
pub const UNKNOWN: &str = "\u{e000}";
/// Unknown text that was made from text about landing. As a command, it may land.
pub const SUSPECT: &str = "\u{e001}";

const GIT_VERBS: [&str; 9] =
    ["push", "merge", "pull", "rebase", "cherry-pick", "am", "reset", "update-ref", "send-pack"];

pub fn known(text: &str) -> Option<&str> {
    (!text.contains(UNKNOWN) && !text.contains(SUSPECT)).then_some(text)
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
    let (mut git, mut forge, mut gainsay) = (false, false, false);
    text.contains(SUSPECT)
        || text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').any(|word| {
            git |= word == "git";
            forge |= matches!(word, "gh" | "glab");
            gainsay |= word == "gainsay";
            (git && is_landing_verb(word))
                || (forge && matches!(word, "merge" | "accept" | "mergepullrequest"))
                || (gainsay && matches!(word, "accept" | "waive"))
        })
}

/// Whether a line names no program that lands, and has no expansion or appending that could spell one.
pub fn is_plainly_harmless(line: &str) -> bool {
    const LANDERS: [&str; 5] = ["git", "gh", "glab", "gainsay", "curl"];
    let is_literal =
        line.bytes().all(|byte| byte.is_ascii() && !b"$`\\*?[{%".contains(&byte)) && !line.contains(">>");
    let unquoted = line.replace(['\'', '"'], "").to_ascii_lowercase();
    is_literal
        && !unquoted
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(|word| LANDERS.contains(&word) || is_landing_verb(word))
}
