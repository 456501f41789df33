//! Knows a reviewer's statement that it never saw the change.
//!
//! A model that got no diff often says so, and then passes it. Such an answer is well formed and has no
//! finding, so only its words can keep it from counting towards a quorum.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Whether the reviewer says that it did not get to see the change. A caveat about other code is no excuse.
pub fn is_excuse(text: &str) -> bool {
    const UNABLE: &str = r"(?:(?:could|can|was|were)(?: ?not|n?(?:'|\xE2\x80\x99)t)(?: able to)?|unable to|not able to|failed to)";
    /// A sentence about what users or callers cannot do is about the code.
    const SPEAKER: &str =
        r"(?:^\W*|[.,:;!] +|\b(?:but|I|we|reviewer)(?:(?:'|\xE2\x80\x99)m| am| are| was| were)? (?:\w+ly )?)";
    const CHANGE: &str = r"(?:diff|patch|changes?|pull request|prompt|input)";
    static EXCUSE: LazyLock<Regex> = LazyLock::new(|| {
        let the =
            r"(?:(?:the|this|that|your|a|any) )?(?:(?:full|whole|entire|actual|provided|supplied|code) )?";
        let ending = r"\s*(?:[.,;:!(]|$|because|due|so\b|as\b|but\b|you\b|without|provided|under review)";
        let verbs = "read|access|see|open|review|view|load|retrieve|fetch|inspect|examine|analy[sz]e|parse";
        let patterns = [
            format!(r"{SPEAKER}{UNABLE} (?:\w+ly )?(?:{verbs})(?: or \w+)? {the}(?:diff\b|patch\b|(?:{CHANGE}|code|files?|it|this|anything){ending})"),
            format!(r"{SPEAKER}{UNABLE} (?:review|(?:complete|perform|do) {the}review){ending}"),
            format!(r"{SPEAKER}(?:did|have|do)(?: not?|n't) (?:\w+ly )?(?:read|see|review(?:ed)?|received?|(?:have )?access to) {the}{CHANGE}{ending}"),
            format!(r"\bno (?:diff|patch|changes|code) (?:was |were |has been )?(?:provided|attached|included|supplied|received)(?:{ending}| (?:to|for) review)"),
            format!(r"diff (?:is|was|seems|appears)(?: to be)? (?:empty|missing{ending}|unavailable|unreadable|truncated|not (?:provided|available))"),
            r"\b(?:diff|patch|changes?|review) could not be (?:read|reviewed|accessed|loaded|completed|performed)|review (?:was )?(?:skipped|not performed)".into(),
        ];
        Regex::new(&format!(r"(?im-u){}", patterns.join("|"))).expect("the pattern is valid")
    });
    // Most answers have no sentence around them, and need not pay for building the pattern.
    text.contains(' ') && EXCUSE.is_match(text.as_bytes())
}
