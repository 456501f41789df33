//! Reads which earlier changes a commit message holds responsible for a fault.
//!
//! A wrong accusation makes a panel look blind, while a missed one only leaves a commit out. So the
//! words of blame must stand right next to the name of the change. "Since abc1234" and "follow-up to
//! #12" accuse nobody, and "introduced in" does only when what was introduced is called a fault.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// How a message names another change.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ChangeRef {
    /// The start of a commit's id, in lower case.
    Commit(String),
    PullRequest(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Charge {
    Blames,
    Reverts,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Accusation {
    pub name: ChangeRef,
    pub charge: Charge,
    /// The words that say so.
    pub words: String,
}

const NAME: &str = r"(?:\b(?<commit>[0-9a-f]{7,64})|\B#(?<number>[0-9]{1,9}))\b";
/// What may stand between the words of blame and the name.
const LEAD_IN: &str = r"[\s(`]*(?:(?:the )?(?:commit|pr|pull request)[\s:(`]*)?";
const FAULT: &str =
    r"(?:bug|regression|defect|crash|segfault|panic|leak|race|deadlock|breakage|flaw|mistake)";

/// In each, `@` stands for the name. They are tried on one paragraph, with single spaces.
const WORDINGS: [(Charge, &str); 10] = [
    (Charge::Reverts, r"\bthis reverts @"),
    (Charge::Reverts, r"^(?:[*-] )?(?:\w+(?:\([^)]*\))?: )?reverts? @"),
    (Charge::Reverts, r#"^revert ".*\(@\)""#),
    (Charge::Blames, r"\b(?:regression|breakage|fallout)s? (?:from|in|since|by|after) @"),
    (Charge::Blames, r"\b(?:regressed|broke|broken|bisected|bisects) (?:by|in|since|with|to) @"),
    (Charge::Blames, r"\bFAULTs?\b(?: [\w'-]+){0,4}[ ,(]+(?:introduced|caused|shipped) (?:by|in|with) @"),
    (
        Charge::Blames,
        r"\b(?:failed|failing|fails|crashed|crashes|crashing|panics|hangs)(?: [\w-]+){0,2} since @",
    ),
    (Charge::Blames, r"\broot cause(?: is| was| located)?:? @"),
    (Charge::Blames, r"@`?(?: \([^)]*\))?,? (?:\w+ly )?(?:broke|regressed)\b"),
    (Charge::Blames, r"@`?(?: \([^)]*\))?,? (?:\w+ly )?(?:introduced|caused) an? (?:[\w-]+ ){0,2}FAULT\b"),
];

static PATTERNS: LazyLock<Vec<(Charge, Regex)>> = LazyLock::new(|| {
    let patterns = WORDINGS.map(|(charge, wording)| {
        let wording =
            wording.replace(" @", &format!(" {LEAD_IN}@")).replace('@', NAME).replace("FAULT", FAULT);
        (charge, compile(&wording))
    });
    patterns.into()
});
/// With a number, this trailer names an issue.
static TRAILER: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?m)^fixes: +(?:commit )?(?<commit>[0-9a-f]{7,64})\b"));
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"(?:\b(?:not|no|never|nor|than|without|avoids?|would|could)|n't)(?: [\w-]+){0,2} ?$")
});
static ANY_NAME: LazyLock<Regex> = LazyLock::new(|| compile(NAME));

/// Word boundaries are ASCII, because with Unicode ones the fast engine gives up at each dash or arrow.
fn compile(pattern: &str) -> Regex {
    let pattern =
        pattern.replace(r"\b", r"(?-u:\b)").replace(r"\B", r"(?-u:\B)").replace(r"\w", "[[:word:]]");
    Regex::new(&format!("(?i){pattern}")).expect("the patterns are valid")
}

pub fn accusations(message: &str) -> Vec<Accusation> {
    let accusation = |charge, found: &regex::Captures| Accusation {
        name: name(found),
        charge,
        words: found[0].trim().into(),
    };
    let mut accusations: Vec<_> =
        TRAILER.captures_iter(message).map(|found| accusation(Charge::Blames, &found)).collect();
    for paragraph in message.replace('\r', "").split("\n\n").filter(|paragraph| ANY_NAME.is_match(paragraph))
    {
        let paragraph = Vec::from_iter(paragraph.split_whitespace()).join(" ");
        for (charge, pattern) in PATTERNS.iter() {
            for found in pattern.captures_iter(&paragraph) {
                let words = found.get_match();
                // "Reverts #12's new wording" takes back only a part, and often for taste.
                let is_partial = *charge == Charge::Reverts && paragraph[words.end()..].starts_with('\'');
                let is_denied = DENIAL.is_match(&paragraph[..words.start()])
                    || words.as_str().contains(" not ")
                    || words.as_str().contains("n't ");
                if !is_partial && !is_denied {
                    accusations.push(accusation(*charge, &found));
                }
            }
        }
    }
    accusations
}

/// Every change that the message names, for whatever reason.
pub fn mentions(message: &str) -> impl Iterator<Item = ChangeRef> {
    ANY_NAME.captures_iter(message).map(|found| name(&found))
}

/// The pull request that a commit landed, as GitHub writes it for a squash and for a merge.
pub fn landed_pull_request(subject: &str) -> Option<u64> {
    let number = match subject.strip_prefix("Merge pull request #") {
        Some(rest) => rest.split(' ').next()?,
        None => subject.trim_end().strip_suffix(')')?.rsplit_once("(#")?.1,
    };
    number.parse().ok()
}

fn name(found: &regex::Captures) -> ChangeRef {
    match found.name("commit") {
        Some(commit) => ChangeRef::Commit(commit.as_str().to_ascii_lowercase()),
        None => ChangeRef::PullRequest(found["number"].parse().expect("nine digits fit")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn charges(message: &str) -> Vec<(Charge, ChangeRef)> {
        accusations(message).into_iter().map(|accusation| (accusation.charge, accusation.name)).collect()
    }

    #[test]
    fn words_of_blame_next_to_a_name_accuse_it() {
        for (charge, message) in [
            (
                Charge::Reverts,
                "Undo it\r\n\r\nThis reverts commit abc1234, reversing changes made to def5678.",
            ),
            (Charge::Blames, "Mend it\n\nFixes: ABC1234 (\"Add a cache\")"),
            (Charge::Blames, "Mend it\n\nThe bug was\nintroduced in commit `abc1234`."),
            (Charge::Blames, "Mend it\n\nabc1234 (Add a cache) accidentally broke logins."),
            (Charge::Blames, "abc1234 introduced a subtle race."),
        ] {
            assert_eq!(charges(message), [(charge, ChangeRef::Commit("abc1234".into()))], "{message}");
        }
        for (charge, message) in [
            (Charge::Reverts, "Revert \"Add a cache (#12)\" (#15)"),
            (Charge::Reverts, "chore(web): revert #12"),
            (Charge::Blames, "Fix a regression from PR #12 (#15)"),
            (Charge::Blames, "Root cause: #12 dropped the check."),
            (Charge::Blames, "The job has failed on main since #12."),
            (Charge::Blames, "Logins have been broken since #12."),
        ] {
            assert_eq!(charges(message), [(charge, ChangeRef::PullRequest(12))], "{message}");
        }
    }

    #[test]
    fn other_mentions_accuse_nobody() {
        for message in [
            "Fix the regression (#12)",
            "Fixes: #12",
            "The root cause of #12 is the cache.",
            "Since abc1234 the cache is shared.",
            "Use the helper introduced in #12.",
            "This is not a regression from #12.",
            "The bug wasn't introduced by #12.",
            "The bug was not introduced by #12.",
            "Add a regression test for #12",
            "Broken by other/project#12",
            "Reverts #12's wording",
        ] {
            assert_eq!(charges(message), [], "{message}");
        }
    }
}
