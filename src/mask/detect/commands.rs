//! Passwords that commands, statements and headers take by position.

use super::name::Name;
use super::shape::Shape;
use super::verdict::judge;
use super::{Hit, after, is_quote, leading, range_in};

/// How far after a command's name its password may start.
const REACH: usize = 300;

/// A word in lower case, what then comes before the password, and whether `user:` does too.
const CARRIERS: [(&str, &[&str], bool); 14] = [
    ("curl ", &[" -u ", " -u", " --user ", " --user=", " --proxy-user "], true),
    ("mysql", &[" -p"], false),
    ("mariadb", &[" -p"], false),
    ("mongosh ", &[" -p "], false),
    ("sshpass ", &[" -p ", " -p"], false),
    (" login ", &[" -p "], false),
    ("sqlcmd ", &[" -P "], false),
    ("redis-cli ", &[" -a "], false),
    ("identified ", &[" BY ", " by "], false),
    ("securestring ", &[" "], false),
    ("machine ", &[" password "], false),
    ("bearer ", &[" "], false),
    ("authorization: ", &[" Basic ", " basic ", " Token ", " token ", " Bot ", " ApiKey "], false),
    ("basic ", &[" "], false),
];

pub(super) fn find(text: &str, lower: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (word, flags, has_user) in CARRIERS {
        let mut done = 0;
        for at in memchr::memmem::find_iter(lower.as_bytes(), word.as_bytes()) {
            if at < done {
                continue;
            }
            let command = command(after(text, at + word.trim_end().len(), REACH));
            let Some((_, argument)) = flags.iter().find_map(|flag| command.split_once(flag)) else {
                continue;
            };
            let is_sentence =
                word == "identified " && !argument.starts_with('\'') && !command.contains(" BY ");
            if is_sentence || (word == "securestring " && !argument.starts_with(is_quote)) {
                continue;
            }
            let argument = first_word(&text[range_in(text, argument).start..]);
            done = range_in(text, argument).end;
            let (name, value) = match argument.split_once(':') {
                // Some services take the key as the user, with no password.
                Some((user, "")) if has_user => ("token", user),
                Some((_, password)) if has_user => ("password", password),
                None if has_user => continue,
                _ if matches!(word, "bearer " | "authorization: ") => ("token", argument),
                // "Basic" starts many a sentence, so what follows must be more telling.
                _ if word == "basic " => ("key", argument),
                _ => ("password", argument),
            };
            let is_port = value.chars().all(|c| c.is_numeric() || c == ':');
            let is_prose =
                word == "machine " && Shape::of(value) == Shape::Words && !command.contains(" login ");
            if let Some(sure) = judge(&Name::new(name), value).filter(|_| !is_port && !is_prose) {
                let rule = if name == "password" { "password-argument" } else { "authorization" };
                hits.push(Hit::new(range_in(text, value), rule, sure));
            }
        }
    }
    hits
}

/// Up to the end of the line, through continued lines, or to the next command.
fn command(text: &str) -> &str {
    let continues = |at: usize| text[..at].trim_end_matches('\r').ends_with('\\');
    let mut ends = text.match_indices(['\n', '|', '&']).map(|(at, _)| at);
    &text[..ends.find(|&at| !continues(at)).unwrap_or(text.len())]
}

fn first_word(text: &str) -> &str {
    match text.chars().next().filter(|&c| is_quote(c)) {
        Some(quote) => leading(&text[1..], |c| c != quote && c != '\n'),
        None => leading(text, |c| !c.is_whitespace() && !is_quote(c) && c != '\\')
            .trim_end_matches([',', ';', ')', '.']),
    }
}
