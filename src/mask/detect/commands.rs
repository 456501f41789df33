//! Passwords that commands, statements and headers take by position.
//!
//! `mysql -pSECRET` has no name beside its secret, so a table says, for each command, which flag comes
//! before it. The value is then judged as if it had been given to a name such as `password`.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::certainty::judge;
use super::hit::{Hit, Rule};
use super::name::Name;
use super::shape::Shape;
use super::slices::{after, is_quote, leading, range_in};

/// How far after a command's name its password may start.
const REACH: usize = 300;

#[derive(Clone, Copy)]
enum Carries {
    Password,
    /// `user:password`.
    Login,
    /// `user password`.
    AfterUser,
    Token,
    Key,
}

/// A word in lower case, what then comes before the secret, and what kind of secret that is.
const CARRIERS: [(&str, &[&str], Carries); 15] = [
    ("curl ", &[" -u ", " -u", " --user ", " --user=", " --proxy-user "], Carries::Login),
    ("mysql", &[" -p"], Carries::Password),
    ("mariadb", &[" -p"], Carries::Password),
    ("mongosh ", &[" -p "], Carries::Password),
    ("sshpass ", &[" -p ", " -p"], Carries::Password),
    (" login ", &[" -p "], Carries::Password),
    ("net use ", &[" /user:", " /USER:"], Carries::AfterUser),
    ("sqlcmd ", &[" -P "], Carries::Password),
    ("redis-cli ", &[" -a "], Carries::Password),
    ("identified ", &[" BY ", " by "], Carries::Password),
    ("securestring ", &[" "], Carries::Password),
    ("machine ", &[" password "], Carries::Password),
    ("bearer ", &[" "], Carries::Token),
    ("authorization: ", &[" Basic ", " basic ", " Token ", " token ", " Bot ", " ApiKey "], Carries::Token),
    // "Basic" starts many a sentence, so what follows must be more telling.
    ("basic ", &[" "], Carries::Key),
];

pub(super) fn find(text: &str, lower: &str) -> Vec<Hit> {
    static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let built = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(CARRIERS.map(|(word, ..)| word));
        built.expect("the words are few")
    });
    let mut hits = Vec::new();
    let mut done = 0;
    for found in WORDS.find_iter(lower) {
        let (word, flags, carries) = CARRIERS[found.pattern().as_usize()];
        let command = command(after(text, found.start() + word.trim_end().len(), REACH));
        let Some((_, argument)) = flags.iter().find_map(|flag| command.split_once(flag)) else { continue };
        let start = range_in(text, argument).start;
        if start < done {
            continue;
        }
        let value = first_word(&text[start..]);
        let (implied_name, value) = match (carries, value.split_once(':')) {
            // Some services take the key as the user, with no password.
            (Carries::Login, Some((user, ""))) => ("token", user),
            (Carries::Login, Some((_, password))) => ("password", password),
            (Carries::Login, None) => continue,
            (Carries::AfterUser, _) => {
                let user = leading(argument, |c| c != ' ');
                ("password", first_word(argument[user.len()..].trim_start()))
            }
            (Carries::Token, _) => ("token", value),
            (Carries::Key, _) => ("key", value),
            (Carries::Password, _) => ("password", value),
        };
        let is_sentence = match word {
            "identified " => !argument.starts_with('\'') && !command.contains(" BY "),
            "securestring " => !argument.starts_with(is_quote),
            "machine " => Shape::of(value) == Shape::Words && !command.contains(" login "),
            _ => false,
        };
        let is_port = value.chars().all(|c| c.is_numeric() || c == ':');
        if !is_sentence
            && !is_port
            && let Some(certainty) = judge(&Name::new(implied_name), value)
        {
            let rule = if implied_name == "password" { Rule::PasswordArgument } else { Rule::Authorization };
            done = range_in(text, value).end;
            hits.push(Hit::new(range_in(text, value), rule, certainty));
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
