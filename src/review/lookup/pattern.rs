//! Matches a pattern against masked text, without masking the whole repository first.
//!
//! If a search could match a secret, a model could spell it out by asking for one more letter each
//! time. So only masked text decides what is a hit. But masking is a hundred times slower than
//! matching, so a second, looser pattern runs over the unmasked text and picks the files worth masking.
//!
//! That choice must not show in the result, or `KEY=(\[masked\]|a)` would tell whether the key starts
//! with `a`. It cannot, because the loose pattern picks every file whose masked text has a hit:
//!
//! - The exact pattern sees each mask as one character, [`STAND_IN`].
//! - Wherever the exact pattern could take that character, the loose one takes any text.
//! - The loose pattern has no `^`, `$` or `\b`, which next to a mask would depend on the value.

use regex::Regex;
use regex_syntax::hir::{Capture, Class, Dot, Hir, HirKind, Repetition};

use crate::error::{Error, Result};
use crate::mask::MASK;

/// Unicode's "object replacement character".
const STAND_IN: &str = "\u{fffc}";

pub struct Pattern {
    exact: Regex,
    loose: Regex,
}

impl Pattern {
    pub fn literal(text: &str) -> Result<Self> {
        Self::regex(&regex::escape(text))
    }

    pub fn regex(pattern: &str) -> Result<Self> {
        // So that a line copied from an answer is found again.
        let pattern = pattern.replace(&regex::escape(MASK), STAND_IN);
        let parsed = regex_syntax::parse(&pattern).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => Error::new(error.kind()),
            regex_syntax::Error::Translate(error) => Error::new(error.kind()),
            _ => Error::new("it cannot be read"),
        })?;
        let compile = |pattern: &str| Regex::new(pattern).map_err(|_| Error::new("it is too complex"));
        Ok(Self { exact: compile(&pattern)?, loose: compile(&loosened(&parsed).to_string())? })
    }

    /// False only if the text has no hit once it is masked.
    pub fn may_match(&self, unmasked: &str) -> bool {
        self.loose.is_match(unmasked)
    }

    /// About where the first hit in a masked line starts.
    pub fn find(&self, line: &str) -> Option<usize> {
        if line.contains(MASK) {
            self.exact.find(&line.replace(MASK, STAND_IN)).map(|found| found.start())
        } else {
            self.exact.find(line).map(|found| found.start())
        }
    }
}

fn loosened(pattern: &Hir) -> Hir {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => Hir::empty(),
        HirKind::Literal(literal) => {
            let mut parts = Vec::new();
            for (index, part) in String::from_utf8_lossy(&literal.0).split(STAND_IN).enumerate() {
                if index > 0 {
                    parts.push(any_text());
                }
                parts.push(Hir::literal(part.as_bytes()));
            }
            Hir::concat(parts)
        }
        HirKind::Class(class) if takes_stand_in(class) => any_text(),
        HirKind::Class(_) => pattern.clone(),
        HirKind::Repetition(repetition) => {
            Hir::repetition(repetition.with(grouped(loosened(&repetition.sub))))
        }
        HirKind::Capture(capture) => loosened(&capture.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(loosened).collect()),
        HirKind::Alternation(choices) => Hir::alternation(choices.iter().map(loosened).collect()),
    }
}

/// Without brackets of its own, `(?:a+)?` would be printed as `a+?`, which means something else.
fn grouped(pattern: Hir) -> Hir {
    Hir::capture(Capture { index: 1, name: None, sub: Box::new(pattern) })
}

fn takes_stand_in(class: &Class) -> bool {
    match class {
        Class::Unicode(class) => {
            STAND_IN.chars().all(|c| class.iter().any(|range| (range.start()..=range.end()).contains(&c)))
        }
        // The parser allows these only for ASCII.
        Class::Bytes(_) => false,
    }
}

/// No mask crosses a line's end.
fn any_text() -> Hir {
    let sub = Box::new(Hir::dot(Dot::AnyCharExceptLF));
    Hir::repetition(Repetition { min: 1, max: None, greedy: true, sub })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hit_in_masked_text_is_never_lost_to_the_value_behind_the_mask() {
        let pieces = [
            "K",
            "=",
            "a",
            "7",
            " ",
            ".",
            ".*",
            ".?",
            r"\w",
            r"\W",
            r"\S+",
            "[^a]",
            r"[\[a]",
            r"\[masked\]",
            "sked",
            r"\b",
            r"\B",
            "^",
            "$",
            "|",
            "(a|.)",
            "(?:.{2})",
            "(?i)k",
            r"(?-u:\B)",
            "(?:a+)?",
            STAND_IN,
        ];
        let mut random = fastrand::Rng::with_seed(14);
        let mut hits = 0;
        for _ in 0..400 {
            let source: String =
                (0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let pattern = Pattern::regex(&source).unwrap();
            for line in ["K=@", "K=@ a", "@", "a@7", "@=@"] {
                if pattern.find(&line.replace('@', MASK)).is_none() {
                    continue;
                }
                hits += 1;
                for value in ["a", "Zq81", "-é-", MASK] {
                    assert!(pattern.may_match(&line.replace('@', value)), "{source} on {line} with {value}");
                }
            }
        }
        assert!(hits > 300, "only {hits} cases tested anything");
    }

    #[test]
    fn a_pattern_reaches_across_a_mask() {
        let line = "url = postgres://app:[masked]@db/main";
        assert!(Pattern::regex("postgres://.*@db").unwrap().find(line).is_some());
        assert!(Pattern::literal(line).unwrap().find(line).is_some());
    }
}
