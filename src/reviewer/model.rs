//! Tells whether two model names mean one model.

/// The name without what providers add to it: a route, a region, a date, a release stage.
pub fn canonical(name: &str) -> String {
    let name = name.to_lowercase();
    let name = name.rsplit('/').next().unwrap_or_default();
    let name = name.rsplit("anthropic.").next().unwrap_or_default();
    let name = name
        .trim_end_matches("[1m]")
        .trim_end_matches("-v1:0")
        .trim_end_matches("-v2:0")
        .trim_end_matches("-v1");
    let is_date = |word: &str| word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_digit());
    let words = name.split(|c: char| !c.is_alphanumeric()).take_while(|word| *word != "preview");
    let words: Vec<_> =
        words.filter(|word| !is_date(word) && !matches!(*word, "" | "latest" | "001")).collect();
    words.join("-")
}

/// Whether `observed` is a model that asking for `asked` may rightly give.
pub fn satisfies(asked: &str, observed: &str) -> bool {
    // An ARN does not say which model is behind it.
    if asked.starts_with("arn:") {
        return true;
    }
    let (asked, observed) = (canonical(asked), canonical(observed));
    let has = |name: &str, word: &str| name.split('-').any(|part| part == word);
    let leaves_the_choice = ["auto", "default", "best", "opusplan"].iter().any(|word| has(&asked, word));
    // A name with no version, such as `opus` or `flash`, stands for any model of that line.
    let names_the_line = !asked.contains(|c: char| c.is_ascii_digit())
        && asked.split('-').all(|word| has(&observed, word))
        && has(&asked, "lite") == has(&observed, "lite");
    asked.trim_end_matches("-0") == observed.trim_end_matches("-0") || leaves_the_choice || names_the_line
}

#[cfg(test)]
mod tests {
    use super::satisfies;

    #[test]
    fn providers_spell_one_model_in_many_ways() {
        for (asked, observed) in [
            ("opus", "claude-opus-5-6"),
            ("sonnet[1m]", "claude-sonnet-4-5-20250929"),
            ("claude-sonnet-4-0", "claude-sonnet-4-20250514"),
            ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5-20250929"),
            ("claude-sonnet-4-5@20250929", "anthropic/claude-sonnet-4.5"),
            ("gemini-3.1-pro-preview", "gemini-3.1-pro-preview-customtools"),
            ("auto", "gemini-3.8-flash"),
            ("llama3", "llama3:latest"),
        ] {
            assert!(satisfies(asked, observed), "{asked} {observed}");
        }
    }

    #[test]
    fn a_smaller_or_older_model_is_another_model() {
        for (asked, observed) in [
            ("opus", "claude-sonnet-5-6"),
            ("claude-opus-4-1", "claude-opus-4-20250514"),
            ("gemini-2.5-pro", "gemini-2.5-flash"),
            ("flash", "gemini-3.5-flash-lite"),
            ("gpt-5", "gpt-5-mini"),
            ("qwen3:32b", "qwen3:4b"),
        ] {
            assert!(!satisfies(asked, observed), "{asked} {observed}");
        }
    }
}
