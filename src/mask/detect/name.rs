//! What a name says about the value that it is given.
//!
//! A name is read word by word, in any style of writing and in several languages. Its last noun
//! decides: `token_url` is a URL, and `url_token` is a token. The result is a [`NameKind`], and the
//! other rules ask for less evidence the higher it is.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::slices::{after, before, leading, range_in, trailing};

/// Every name that matters holds one of these, in lower case.
const STEMS: &str = "pass|pwd|pw |pw=|pw:|pw\"|secret|token|key|auth|cred|bearer|salt|cookie|sessionid|psk|_pat|pepper|\
    mnemonic|login|connect|hmac|senha|contrase|clave|chave|schluessel|kennwort|wachtwoord|haslo|heslo|salasana|\
    sifre|segredo|geheim|арол|密码|密钥|パスワード|비밀번호";
const LONGEST: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameKind {
    Ordinary,
    /// `user_id`, `checksum`, `public_key`: a random value is no secret.
    Harmless,
    /// `login`, `connect`: a password may stand near it.
    Login,
    /// `key`, `salt`, `auth`: a random value is masked, even in hex.
    Hint,
    /// `token`, `STRIPE_KEY`: a random value is a secret.
    Token,
    /// `client_secret`, `api_key`: any value is masked.
    Secret,
    /// As `Secret`, and people choose the value, so it may be short or have spaces.
    Password,
}

pub(super) struct Name<'a> {
    pub text: &'a str,
    pub kind: NameKind,
}

/// The names in a text that have to do with secrets, in order.
pub(super) fn find<'t>(text: &'t str, lower: &str) -> Vec<Name<'t>> {
    static MATCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(STEMS.split('|'));
        built.expect("the stems are few")
    });
    let mut names = Vec::new();
    let mut done = 0;
    for stem in MATCHER.find_iter(lower) {
        let at = stem.start();
        if at < done {
            continue;
        }
        let mut start = at - trailing(before(text, at, LONGEST), is_name_char).len();
        if start < at && text[..start].ends_with('\\') && text[start..].starts_with(['n', 't']) {
            start += 1;
        }
        done = at + leading(after(text, at, LONGEST), is_name_char).len();
        let name = Name::at(text, &text[start..done]);
        if name.kind > NameKind::Harmless {
            names.push(name);
        }
    }
    names
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

impl<'a> Name<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, kind: kind_of(text) }
    }

    /// In prose, as in `API key`, the word before a name belongs to it.
    fn at(whole: &str, text: &'a str) -> Self {
        let range = range_in(whole, text);
        let previous =
            before(whole, range.start, 12).strip_suffix(' ').map(|head| trailing(head, char::is_alphabetic));
        let belongs = |word: &&str| {
            ["api", "access", "secret", "license"].iter().any(|known| known.eq_ignore_ascii_case(word))
        };
        let start = previous.filter(belongs).map_or(range.start, |word| range_in(whole, word).start);
        Self { text, kind: kind_of(&whole[start..range.end]) }
    }

    /// Whether `value` only spells this name again, as in `RESET_PASSWORD = "auth/resetPassword"`.
    pub fn is_spelled_by(&self, value: &str) -> bool {
        let within = |part: &str, whole: &str| {
            words(part).all(|word| words(whole).any(|other| other.eq_ignore_ascii_case(word)))
        };
        let letters = |text: &str| words(text).collect::<String>().to_ascii_lowercase();
        within(value, self.text)
            || letters(self.text).ends_with(&letters(value))
            || (within(self.text, value) && words(value).count() <= words(self.text).count() + 1)
    }
}

/// Reads the words from left to right. The last noun says what the value is, and earlier ones temper it.
fn kind_of(name: &str) -> NameKind {
    let lower = name.to_ascii_lowercase();
    let is_constant = !name.contains(char::is_lowercase);
    let mut kind = NameKind::Ordinary;
    // The most that the words so far allow, as `public` and `fake` lower it.
    let mut ceiling = NameKind::Password;
    let mut previous = "";
    for word in words(name).map(|word| &lower[range_in(name, word)]) {
        let noun = kind_of_noun(word, previous, is_constant);
        kind = match noun {
            // Vault's `secret_id`, a session's id and a password's hash are worth hiding.
            NameKind::Harmless if matches!(previous, "secret" | "session" | "password") => NameKind::Hint,
            NameKind::Ordinary if is_form(word) => kind,
            NameKind::Ordinary if is_about(word) && kind > NameKind::Harmless => NameKind::Ordinary,
            NameKind::Ordinary if kind == NameKind::Harmless => NameKind::Ordinary,
            NameKind::Ordinary => kind.min(NameKind::Hint),
            NameKind::Hint | NameKind::Token | NameKind::Secret
                if ceiling == NameKind::Harmless && !lower.contains("secret") =>
            {
                NameKind::Harmless
            }
            NameKind::Hint if kind >= NameKind::Token => kind,
            _ => noun.min(ceiling.max(NameKind::Hint)),
        };
        match word {
            "public" | "pub" | "publishable" | "anon" => ceiling = NameKind::Harmless,
            "encrypted" | "hashed" | "sealed" | "fake" | "dummy" | "mock" | "example" | "invalid" => {
                ceiling = NameKind::Hint
            }
            // The topic of a switch, a label or an error, as in `require_password`.
            "is" | "has" | "use" | "require" | "requires" | "allow" | "enable" | "show" | "hide"
            | "existing" | "forgot" | "reset" | "change" | "confirm" | "enter" | "missing" | "no" | "err"
            | "error" | "errors" | "label" | "labels" | "pull" => ceiling = ceiling.min(NameKind::Token),
            _ => {}
        }
        previous = word;
    }
    kind
}

fn kind_of_noun(word: &str, previous: &str, is_constant: bool) -> NameKind {
    let word = match word.strip_suffix('s') {
        Some(singular) if !singular.ends_with('s') => singular,
        _ => word,
    };
    if let Some(head) = word.strip_suffix("key").or(word.strip_suffix("token")) {
        // `apikey` is written as one word.
        return match if head.is_empty() { previous } else { head } {
            "api" | "secret" | "private" | "priv" | "access" | "signing" | "encryption" | "master"
            | "license" | "app" | "application" | "client" | "account" | "auth" | "deploy" | "admin"
            | "service" | "hmac" | "jwt" | "aes" | "shared" | "preshared" | "subscription" | "consumer"
            | "refresh" | "oauth" | "bot" | "bearer" => NameKind::Secret,
            "pub" | "public" | "site" | "cache" | "gpg" | "recv" | "pgp" | "host" | "idempotency"
            | "primary" | "foreign" | "sort" | "partition" | "row" | "object" | "page" | "next"
            | "continuation" | "websocket" => NameKind::Harmless,
            "storage" | "routing" | "search" | "project" | "sync" | "cancel" | "cursor" | "message"
            | "group" => NameKind::Hint,
            _ if word.ends_with("token") || (is_constant && head.is_empty() && !previous.is_empty()) => {
                NameKind::Token
            }
            _ => NameKind::Hint,
        };
    }
    match word {
        "pass"
            if matches!(
                previous,
                "first"
                    | "second"
                    | "last"
                    | "render"
                    | "must"
                    | "should"
                    | "all"
                    | "proxy"
                    | "fastcgi"
                    | "uwsgi"
            ) =>
        {
            NameKind::Ordinary
        }
        "pass" | "pwd" | "pw" | "psk" | "passwd" | "passphrase" | "passcode" | "sshpass" | "dbpass"
        | "storepass" | "keypass" | "requirepass" | "masterauth" | "bindpw" | "rootpw" | "passwort"
        | "kennwort" | "wachtwoord" | "passe" | "senha" | "contrasena" | "contraseña" | "haslo" | "heslo"
        | "salasana" | "sifre" | "пароль" | "Пароль" | "密码" | "パスワード" | "비밀번호" => {
            NameKind::Password
        }
        _ if word.ends_with("password") || word.ends_with("passwd") => NameKind::Password,
        "secreto" | "segredo" | "geheim" | "geheimni" => NameKind::Secret,
        _ if word.ends_with("secret") => NameKind::Secret,
        "credential" | "cred" | "authorization" | "bearer" | "pepper" => NameKind::Token,
        "auth" | "pat" if is_constant || previous.is_empty() => NameKind::Token,
        "auth" | "pat" | "salt" | "cookie" | "sessionid" | "jsessionid" | "mnemonic" | "hmac" | "clave"
        | "chave" | "schluessel" | "密钥" => NameKind::Hint,
        "login" | "connect" | "connection" | "authenticate" | "authentication" | "chpasswd" => {
            NameKind::Login
        }
        "id" | "uuid" | "guid" | "sha" | "md" | "hash" | "hashe" | "digest" | "checksum" | "integrity"
        | "fingerprint" | "thumbprint" | "etag" | "commit" | "rev" | "revision" | "oid" | "signature"
        | "kid" | "model" | "serial" => NameKind::Harmless,
        _ => NameKind::Ordinary,
    }
}

/// Words after a noun that leave it what it is, as in `SECRET_KEY_BASE`.
fn is_form(word: &str) -> bool {
    matches!(
        word,
        "base"
            | "value"
            | "val"
            | "string"
            | "str"
            | "data"
            | "bytes"
            | "hex"
            | "b"
            | "v"
            | "raw"
            | "plain"
            | "prod"
            | "production"
            | "live"
            | "staging"
            | "dev"
            | "default"
            | "old"
            | "new"
            | "confirmation"
            | "phrase"
    )
}

/// Words after a noun that make the value something about it, as in `TOKEN_URL`.
fn is_about(word: &str) -> bool {
    matches!(
        word,
        "name"
            | "names"
            | "url"
            | "uri"
            | "endpoint"
            | "path"
            | "file"
            | "dir"
            | "type"
            | "kind"
            | "address"
            | "arn"
            | "ref"
            | "version"
            | "prefix"
            | "pattern"
            | "regex"
            | "re"
            | "chars"
            | "charset"
            | "alphabet"
            | "format"
            | "algorithm"
            | "length"
            | "field"
            | "sock"
    )
}

/// The words of a name in any style: `getAPIKey2` is `get`, `API` and `Key`.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphabetic()).flat_map(|mut run| {
        std::iter::from_fn(move || {
            let bytes = run.as_bytes();
            let starts_word = |&at: &usize| {
                bytes[at].is_ascii_uppercase()
                    && (bytes[at - 1].is_ascii_lowercase()
                        || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
            };
            let (word, rest) = run.split_at((1..run.len()).find(starts_word).unwrap_or(run.len()));
            run = rest;
            if word.is_empty() { None } else { Some(word) }
        })
    })
}
