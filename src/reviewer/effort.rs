//! How hard a reviewer thinks. Clients default to a low effort, which suits a chat and not a review,
//! so gainsay always names one. It never lowers what the user chose in the client itself.

use crate::policy::Effort;

/// Every word that some client takes, from least to most.
const LADDER: [&str; 9] = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"];

/// The higher of our setting and the user's choice in the client. A word that is no effort is passed over.
pub fn at_least(configured: Effort, chosen: impl IntoIterator<Item = String>) -> String {
    let highest = rung(configured.as_str()).max(chosen.into_iter().filter_map(|word| rung(&word)).max());
    LADDER[highest.expect("every setting is on the ladder")].into()
}

/// What to ask of a model that does not take `effort`. Every model that has the control takes `high`.
pub fn lowered(effort: &str) -> Option<&'static str> {
    let below = LADDER[rung(effort)?.checked_sub(1)?];
    if rung(below) >= rung("high") { Some(below) } else { None }
}

fn rung(word: &str) -> Option<usize> {
    LADDER.iter().position(|known| known.eq_ignore_ascii_case(word.trim()))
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
