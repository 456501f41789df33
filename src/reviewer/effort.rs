//! How hard a reviewer thinks. Clients default to a low effort, which suits a chat and not a review,
//! so gainsay always names one. It never lowers what the user chose in the client itself.

use crate::policy::Effort;

/// Every word that some client takes, from least to most.
const LADDER: [&str; 9] = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"];

/// The higher of our setting and the user's choice in the client. A word that is no effort is passed over.
pub fn at_least(wanted: Effort, chosen: Option<String>) -> String {
    let rung = |word: &str| LADDER.iter().position(|known| known.eq_ignore_ascii_case(word.trim()));
    let highest = rung(wanted.as_str()).max(chosen.as_deref().and_then(rung));
    LADDER[highest.expect("every setting is on the ladder")].into()
}

#[cfg(test)]
mod tests {
    use super::{Effort, at_least};

    #[test]
    fn the_higher_effort_wins() {
        for (chosen, asked) in [("low", "high"), ("XHigh", "xhigh"), ("ultra", "ultra"), ("auto", "high")] {
            assert_eq!(at_least(Effort::High, Some(chosen.into())), asked);
        }
        assert_eq!(at_least(Effort::Low, None), "low");
    }
}
