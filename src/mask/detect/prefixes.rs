//! Tokens known by how they start. The library wants each provider's exact length and alphabet,
//! so it misses a token that is cut short, of a newer form, or from a provider it does not know.

use super::name::words;
use super::shape::{self, Shape};
use super::{Hit, after, before, is_token_char, leading, runs};

/// A rule's name, and the prefixes that it covers.
const PREFIXES: [(&str, &[&str]); 24] = [
    ("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"]),
    ("gitlab-token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "GR1348941"]),
    ("anthropic-token", &["sk-ant-"]),
    ("api-key", &["sk-", "sk_", "gsk_", "xai-", "pplx-", "r8_", "nvapi-", "tvly-"]),
    ("stripe-token", &["rk_live_", "rk_test_", "whsec_"]),
    ("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xapp-"]),
    ("huggingface-token", &["hf_"]),
    ("npm-token", &["npm_"]),
    ("pypi-token", &["pypi-"]),
    ("aws-access-key", &["AKIA", "ASIA"]),
    ("google-token", &["AIza", "ya29.", "GOCSPX-"]),
    ("sendgrid-token", &["SG."]),
    ("shopify-token", &["shpat_", "shpss_", "shpca_", "shppa_"]),
    ("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"]),
    ("docker-token", &["dckr_pat_", "dckr_oat_"]),
    ("vault-token", &["hvs.", "hvb.", "hvr."]),
    ("age-key", &["AGE-SECRET-KEY-1"]),
    ("tailscale-key", &["tskey-"]),
    ("planetscale-token", &["pscale_"]),
    ("square-token", &["sq0atp-", "sq0csp-"]),
    ("grafana-token", &["glsa_", "glc_"]),
    ("atlassian-token", &["ATATT3", "ATBB"]),
    ("jwt", &["eyJhbGci", "eyJ0eXAi", "eyJraWQi"]),
    (
        "provider-token",
        &[
            "lin_api_",
            "sl.",
            "ntn_",
            "figd_",
            "sbp_",
            "sntrys_",
            "sntryu_",
            "dp.pt.",
            "dp.st.",
            "PMAK-",
            "NRAK-",
            "pul-",
            "xkeysib-",
            "rubygems_",
            "nfp_",
            "AKCp",
            "LTAI",
            "pat-na1-",
            "pat-eu1-",
            "CCIPAT_",
            "shippo_live_",
        ],
    ),
];
/// Words with which providers in general start a token, as in `acme_live_…`.
const TOKEN_WORDS: [&str; 10] =
    ["sk", "live", "pat", "key", "tok", "token", "secret", "api", "apikey", "prod"];
const SHORTEST: usize = 19;

pub(super) fn find(text: &str) -> Vec<Hit> {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let mut hits = Vec::new();
    for run in runs(text, SHORTEST, is_part) {
        let word = text[run.clone()].trim_end_matches('.');
        // An escape such as `\n` or `%20` runs into the token that follows it.
        let escape = match text.as_bytes()[..run.start].last() {
            Some(b'\\') => 1,
            Some(b'%') => 2,
            _ => 0,
        };
        if !word.split(['_', '-', '.']).any(|part| {
            part.len() >= 8 && part.contains(|c: char| !c.is_ascii_lowercase()) || part.len() >= 16
        }) {
            continue;
        }
        if before(text, run.start, 8).ends_with("sha256=") {
            continue;
        }
        let inner = word.match_indices(['_', '-', '.']).map(|(at, _)| at + 1);
        // Letters may run into a prefix such as `ghp_` or `glpat-`.
        let glued =
            inner.clone().take(2).flat_map(|at| (4..=7).filter_map(move |length| at.checked_sub(length)));
        let mut starts = [0, escape].into_iter().chain(inner.clone().take(8)).chain(glued);
        let known = starts.find_map(|at| Some((at, by_prefix(word.get(at..)?, at == 0 || at == escape)?)));
        match known {
            Some((at, (rule, sure))) => {
                hits.push(Hit::new(run.start + at..run.start + word.len(), rule, sure))
            }
            None if has_token_form(word) || has_provider_form(word, before(text, run.start, 3)) => {
                hits.push(Hit::new(run.start..run.start + word.len(), "token-like", false))
            }
            None => {}
        }
    }
    hits.extend(variables(text));
    hits
}

fn by_prefix(token: &str, stands_alone: bool) -> Option<(&'static str, bool)> {
    let first = *token.as_bytes().first()?;
    let (rule, body) = PREFIXES.iter().find_map(|(rule, prefixes)| {
        let mut likely = prefixes.iter().filter(|prefix| prefix.as_bytes()[0] == first);
        Some((*rule, after(likely.find_map(|prefix| token.strip_prefix(prefix))?, 0, 256)))
    })?;
    let longest_part = shape::longest_part(body);
    let is_odd = match Shape::of(body) {
        Shape::Random => longest_part >= 10,
        Shape::Mixed => stands_alone && longest_part >= 16 && !shape::is_common(body),
        Shape::Words | Shape::Placeholder => false,
    };
    // Without its signature a JWT opens nothing, and AWS's ids have one length.
    let is_whole = match rule {
        "jwt" => token.matches('.').count() >= 2,
        "aws-access-key" => token.len() == 20 && !token.contains(char::is_lowercase),
        _ => body.len() >= 20,
    };
    let is_id = rule == "aws-access-key" && is_whole && body.contains(char::is_numeric);
    // In a long encoded blob, a short prefix turns up by chance.
    let is_chance = !stands_alone && (token.len() - body.len() < 4 || rule == "aws-access-key");
    let sure = is_whole && stands_alone && Shape::of(body) == Shape::Random && !shape::is_made_up(body);
    (body.len() >= 16 && (is_odd || is_id) && !is_chance).then_some((rule, sure))
}

fn has_token_form(word: &str) -> bool {
    word.rsplit_once(['_', '-']).is_some_and(|(prefix, body)| {
        (prefix.len() <= 24 && body.len() >= 20 && !body.contains('.'))
            && words(prefix).any(|word| TOKEN_WORDS.contains(&word))
            && !shape::is_object_id(body)
            && body.contains(char::is_numeric)
            && shape::is_random(body)
            && Shape::of(word) == Shape::Random
    })
}

/// Forms with too short a prefix to be sure of: Twilio's, Meta's, Google's refresh tokens, and the
/// id-dot-secret of Discord, Airtable and others.
fn has_provider_form(word: &str, head: &str) -> bool {
    let is_random = |part: &str, shortest| part.len() >= shortest && Shape::of(part) == Shape::Random;
    let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let id_and_secret = word.split_once('.').zip(word.rsplit_once('.'));
    word.strip_prefix("SK").is_some_and(|body| body.len() == 32 && is_hex(body))
        || (word.starts_with("EAA") && is_random(word, 80) && !head.ends_with(['+', '/']))
        || (head == "1//" && is_random(word, 40))
        || id_and_secret.is_some_and(|((id, _), (_, secret))| {
            is_random(id, 16)
                && !is_hex(id)
                && is_random(secret, 24)
                && secret.contains(char::is_numeric)
                && shape::longest_part(secret) >= 12
        })
}

/// `NAME=value` at the start of a line, as in a copy of `.env`: whatever the name, a long random
/// value in both letter cases is seldom anything but a key.
fn variables(text: &str) -> impl Iterator<Item = Hit> {
    text.lines().filter_map(move |line| {
        let line = line.strip_prefix("export ").unwrap_or(line);
        let name = leading(line, |c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let value = line[name.len()..].strip_prefix('=')?.trim_end().trim_matches(['"', '\'']);
        let is_about = words(name)
            .any(|word| ["ID", "SHA", "HASH", "CHECKSUM", "PUBLIC", "PUBLISHABLE"].contains(&word));
        let is_mixed = [char::is_uppercase, char::is_lowercase, char::is_numeric]
            .iter()
            .all(|class| value.contains(class));
        let is_key = name.len() >= 2
            && value.len() >= 20
            && is_mixed
            && !is_about
            && value.chars().all(|c| is_token_char(c) && c != '.');
        (is_key && Shape::of(value) == Shape::Random)
            .then(|| Hit::new(super::range_in(text, value), "token-like", false))
    })
}
