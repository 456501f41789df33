//! Tokens that their form gives away. The library wants each provider's exact length and alphabet,
//! so a table of prefixes adds those that are of a newer form, or from a provider it does not know.

use std::ops::Range;

use super::hit::{Certainty, Hit, Rule};
use super::slices::{
    after, before, is_base64, is_token_char, leading, line_after, line_before, range_in, trailing,
};
use super::{library, random};
use crate::error::Result;

/// A rule's name, and the prefixes that it covers.
const PREFIXES: [(&str, &str); 24] = [
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"),
    ("gitlab-token", "glpat- gldt- glrt- glptt- glcbt- gloas- GR1348941"),
    ("anthropic-token", "sk-ant-"),
    ("api-key", "sk- sk_ gsk_ xai- pplx- r8_ nvapi- tvly-"),
    ("stripe-token", "rk_live_ rk_test_ whsec_"),
    ("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-"),
    ("huggingface-token", "hf_"),
    ("npm-token", "npm_"),
    ("pypi-token", "pypi-"),
    ("aws-access-key", "AKIA ASIA"),
    ("google-token", "AIza ya29. GOCSPX-"),
    ("sendgrid-token", "SG."),
    ("shopify-token", "shpat_ shpss_ shpca_ shppa_"),
    ("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_"),
    ("docker-token", "dckr_pat_ dckr_oat_"),
    ("vault-token", "hvs. hvb. hvr."),
    ("age-key", "AGE-SECRET-KEY-1"),
    ("tailscale-key", "tskey-"),
    ("planetscale-token", "pscale_"),
    ("square-token", "sq0atp- sq0csp-"),
    ("grafana-token", "glsa_ glc_"),
    ("atlassian-token", "ATATT3 ATBB"),
    ("jwt", "eyJhbGci eyJ0eXAi eyJraWQi"),
    (
        "provider-token",
        "lin_api_ sl. ntn_ figd_ sbp_ sntrys_ sntryu_ dp.pt. dp.st. PMAK- NRAK- pul- xkeysib- rubygems_ nfp_ AKCp LTAI \
         pat-na1- pat-eu1- CCIPAT_ shippo_live_",
    ),
];
/// No provider's token is without a run that is this long.
const SHORTEST: usize = 16;
/// A longer run is encoded data, in which any short prefix turns up by chance.
const LONGEST: usize = 4096;

/// `odd_runs` are the runs that may have been generated.
pub(super) fn find(text: &str, odd_runs: &[Range<usize>]) -> Result<Vec<Hit>> {
    let candidates = || odd_runs.iter().filter(|run| (SHORTEST..=LONGEST).contains(&run.len()));
    let mut hits = Vec::new();
    for stretch in surroundings(text, candidates()) {
        for mut hit in library::providers(&text[stretch.clone()])? {
            hit.range = stretch.start + hit.range.start..stretch.start + hit.range.end;
            hits.push(hit);
        }
    }
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let mut done = 0;
    for run in candidates() {
        // Dots join the parts of some tokens, and a slash ends any.
        let mut start = done.max(run.start - trailing(before(text, run.start, 24), is_part).len());
        while start < run.end {
            let word = leading(after(text, start, LONGEST), is_part);
            hits.extend(by_prefix(text, word.trim_end_matches('.')));
            done = start + word.len();
            start = text.ceil_char_boundary(done + 1);
        }
    }
    for hit in hits.iter_mut().filter(|hit| hit.is_sure()) {
        let head = before(text, hit.range.start, 32);
        let is_inside_data = head.len() == 32
            && head.bytes().all(|byte| is_base64(byte) && byte != b'=')
            && random::is_random(head);
        if is_inside_data || !is_generated(&text[hit.range.clone()]) {
            hit.certainty = Certainty::Likely;
        }
    }
    Ok(hits)
}

/// The library is slow, so it is shown only the lines of the runs. Some formats need a word nearby.
fn surroundings<'a>(text: &str, runs: impl Iterator<Item = &'a Range<usize>>) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for run in runs {
        let start = run.start - line_before(text, run.start).len();
        let reach = run.end + line_after(text, run.end).len();
        let end = reach + leading(after(text, reach, LONGEST), is_token_char).len();
        match stretches.last_mut() {
            Some(last) if start <= last.end + 1 => last.end = last.end.max(end),
            _ => stretches.push(start..end),
        }
    }
    stretches
}

fn by_prefix(text: &str, word: &str) -> Option<Hit> {
    if word.len() < 19 {
        return None;
    }
    // An escape such as `\n` or `%20` runs into the token that follows it.
    let escape = match text.as_bytes()[..range_in(text, word).start].last() {
        Some(b'\\') => 1,
        Some(b'%') => 2,
        _ => 0,
    };
    let token = &word[escape..];
    let (rule, body) = PREFIXES.iter().find_map(|(rule, prefixes)| {
        let mut prefixes = prefixes.as_bytes().split(|byte| *byte == b' ');
        let prefix = prefixes.find(|prefix| token.as_bytes().starts_with(prefix))?;
        Some((*rule, &token[prefix.len()..]))
    })?;
    let is_whole = match rule {
        // Without its signature a JWT opens nothing.
        "jwt" => body.split('.').nth(2).is_some_and(|signature| signature.len() >= 20),
        "aws-access-key" => token.len() == 20 && !token.contains(char::is_lowercase),
        _ => body.len() >= 20,
    };
    let certainty = if is_whole { Certainty::Sure } else { Certainty::Likely };
    let is_token = random::parts(body).any(|part| part.len() >= 10) && is_generated(body);
    if !is_token {
        return None;
    }
    Some(Hit::new(range_in(text, token), Rule::Format(rule.into()), certainty))
}

/// `ASIAPACIFICSOUTHEAST` has the form of an AWS key, and a line of `grep -b` that of Telegram's.
fn is_generated(token: &str) -> bool {
    let is_aws_id = token.len() <= 20
        && !token.contains(char::is_lowercase)
        && random::has_digit(token)
        && random::variety(token) >= 8;
    is_aws_id
        || random::is_hex(token)
        || random::parts(token).any(random::is_hex)
        || random::is_random(token.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':'))
}
