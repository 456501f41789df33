//! Reads model names: whether two of them mean one model, and who makes it.
//!
//! A quorum is of distinct models, and one model goes by many names: `opus`, `claude-opus-5-6`, a
//! Bedrock id. If two such names counted twice, a model would be its own second opinion.

/// The name without what providers add to it: a route, a region, a date, a release stage.
pub fn canonical(name: &str) -> String {
    let name = name.to_lowercase();
    let name = without_dashed_date(&name);
    let name = name.rsplit('/').next().unwrap_or_default();
    let name = name.rsplit("anthropic.").next().unwrap_or_default();
    let name = name
        .trim_end_matches("[1m]")
        .trim_end_matches("-v1:0")
        .trim_end_matches("-v2:0")
        .trim_end_matches("-v1");
    let is_date = |word: &str| word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_digit());
    let words = name.split(|c: char| !c.is_alphanumeric()).take_while(|word| *word != "preview");
    let mut words: Vec<_> =
        words.filter(|word| !is_date(word) && !matches!(*word, "" | "latest" | "001")).collect();
    // agy puts the effort in the name, after a version: "Claude Opus 4.6 (Thinking)".
    if words.len() > 2 && matches!(words.last(), Some(&("thinking" | "low" | "medium" | "high"))) {
        words.pop();
    }
    words.join("-")
}

/// OpenAI answers as `gpt-5.4-2026-03-05`.
fn without_dashed_date(name: &str) -> &str {
    let Some((start, date)) = name.split_at_checked(name.len().saturating_sub(11)) else { return name };
    let shape: String = date.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    if shape == "-0000-00-00" { start } else { name }
}

/// Who makes a model, where its name tells.
pub fn vendor(name: &str) -> Option<&'static str> {
    let name = canonical(name);
    let family = name.split('-').next()?.trim_end_matches(|c: char| c.is_ascii_digit());
    match family {
        "claude" | "fable" | "opus" | "sonnet" | "haiku" => Some("anthropic"),
        "gpt" | "o" | "codex" => Some("openai"),
        "gemini" | "gemma" => Some("google"),
        "grok" => Some("xai"),
        "deepseek" => Some("deepseek"),
        "glm" => Some("zai"),
        "kimi" => Some("moonshot"),
        "llama" => Some("meta"),
        "mai" | "phi" => Some("microsoft"),
        "minimax" => Some("minimax"),
        "mistral" | "codestral" | "devstral" => Some("mistral"),
        "qwen" => Some("alibaba"),
        _ => None,
    }
}

/// Whether a name says which model will answer. `auto` does not, and neither does an ARN.
pub fn is_definite(name: &str) -> bool {
    let leaves_the_choice = |word: &str| matches!(word, "auto" | "default" | "best" | "opusplan");
    !name.starts_with("arn:") && !canonical(name).split('-').any(leaves_the_choice)
}

/// Whether two names surely mean one model, or a model and its line.
pub fn is_same(a: &str, b: &str) -> bool {
    is_definite(a) && is_definite(b) && (satisfies(a, b) || satisfies(b, a))
}

/// Whether `observed` is a model that asking for `asked` may rightly give.
pub fn satisfies(asked: &str, observed: &str) -> bool {
    if !is_definite(asked) {
        return true;
    }
    let asked = canonical(asked);
    let observed = canonical(observed);
    let has = |name: &str, word: &str| name.split('-').any(|part| part == word);
    // A name with no version, such as `opus` or `flash`, stands for any model of that line.
    let names_the_line = !asked.contains(|c: char| c.is_ascii_digit())
        && asked.split('-').all(|word| has(&observed, word))
        && has(&asked, "lite") == has(&observed, "lite");
    asked.trim_end_matches("-0") == observed.trim_end_matches("-0") || names_the_line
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
            ("gpt-5.4", "gpt-5.4-2026-03-05"),
            ("Claude Opus 4.6 (Thinking)", "claude-opus-4-6"),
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
