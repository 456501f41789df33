//! Passwords in URLs of any scheme, and URLs that are themselves the secret.
//!
//! A password in a URL is always masked. It refuses only if it is plainly generated, or if the host is
//! one that the world can reach: `postgres://app:app@db` is in nearly every compose file.

use memchr::memmem::find_iter;

use super::certainty::is_surely_generated;
use super::hit::{Certainty, Hit, Rule};
use super::shape::Shape;
use super::slices::{after, before, is_quote, is_token_char, leading, range_in};

const LONGEST_AUTHORITY: usize = 512;
/// Hosts and paths after which a webhook's secret comes.
const WEBHOOKS: [&str; 6] = [
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "webhook.office.com/",
    "hooks.zapier.com/hooks/",
    "api.telegram.org/bot",
];
const STAND_INS: [&str; 6] = ["pass", "pwd", "pw", "token", "x-oauth-basic", "mypassword"];
/// A password that a person chose is sure only at a host that the world can reach.
const PUBLIC_DOMAINS: [&str; 6] = [".com", ".net", ".org", ".io", ".co", ".cloud"];

pub(super) fn find(text: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut done = 0;
    for at in find_iter(text.as_bytes(), b"://") {
        let url = leading(after(text, at + 3, LONGEST_AUTHORITY), |c| !c.is_whitespace() && !is_quote(c));
        let url = url.split("://").next().unwrap_or(url);
        if let Some((value, certainty)) = credential(url) {
            hits.push(Hit::new(range_in(text, value), Rule::PasswordInUrl, certainty));
        }
        if at < done {
            continue;
        }
        let Some((_, path)) = WEBHOOKS.iter().find_map(|hook| url.split_once(hook)) else { continue };
        let path = leading(path, |c| is_token_char(c) || matches!(c, '@' | ':'));
        if path.split(['/', ':']).any(|part| Shape::of(part) != Shape::Placeholder && part.len() >= 16) {
            done = range_in(text, path).end;
            let certainty = if is_surely_generated(path) { Certainty::Sure } else { Certainty::Likely };
            hits.push(Hit::new(range_in(text, path), Rule::WebhookUrl, certainty));
        }
    }
    // Go's MySQL driver has no scheme: `user:password@tcp(host)/name`.
    for at in find_iter(text.as_bytes(), b"@tcp(") {
        let user = before(text, at, 128).rsplit(|c: char| c.is_whitespace() || is_quote(c)).next();
        let found = user.and_then(|user| password(user.split_once(':')?.1, after(text, at, 24)));
        if let Some((value, certainty)) = found {
            hits.push(Hit::new(range_in(text, value), Rule::PasswordInUrl, certainty));
        }
    }
    hits
}

/// The secret in what follows `://`.
fn credential(url: &str) -> Option<(&str, Certainty)> {
    // People leave `@`, `/` and `#` in passwords unescaped, so the host starts at the last `@`
    // before the first `/` that follows an `@`.
    let first = url.find('@')?;
    let authority = &url[..first + leading(&url[first..], |c| !matches!(c, '/' | ',')).len()];
    let (user_info, host) = authority.rsplit_once('@')?;
    let (user, secret) = user_info.split_once(':').unwrap_or((user_info, ""));
    let port = leading(secret, |c| c.is_ascii_digit() || matches!(c, '$' | '{' | '}'));
    if user.contains(['/', '?', '[']) || (!port.is_empty() && secret[port.len()..].starts_with(['/', '?'])) {
        return None;
    }
    if let Some(found) = password(secret, host) {
        return Some(found);
    }
    let is_token = user.len() >= 20 && Shape::of(user) == Shape::Random;
    if is_token { Some((user, Certainty::Likely)) } else { None }
}

fn password<'t>(value: &'t str, host: &str) -> Option<(&'t str, Certainty)> {
    let shape = Shape::of(value);
    if shape == Shape::Placeholder || STAND_INS.contains(&value) {
        return None;
    }
    let host = leading(host, |c| !matches!(c, ':' | '?'));
    let is_reachable =
        PUBLIC_DOMAINS.iter().any(|domain| host.ends_with(domain)) && !host.contains("example");
    let is_telling =
        !["secret", "pass", "hunter", "%", "\\"].iter().any(|sign| value.to_ascii_lowercase().contains(sign));
    let is_chosen = is_reachable && is_telling && value.contains(char::is_numeric);
    let is_sure = value.len() >= 10 && (is_chosen || (shape == Shape::Random && is_surely_generated(value)));
    Some((value, if is_sure { Certainty::Sure } else { Certainty::Likely }))
}
