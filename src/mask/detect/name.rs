//! What a name says about the value that it is given.

/// Every name that matters holds one of these, in lower case.
pub(super) const STEMS: [&str; 17] = [
    "pass", "pw", "secret", "token", "key", "auth", "cred", "bearer", "salt", "cookie", "sess", "sig", "psk",
    "_pat", "mnemonic", "pepper", "seed",
];

const PASSWORDS: [&str; 9] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "requirepass",
    "masterauth",
    "bindpw",
    "rootpw",
    "mnemonic",
];
/// These have other meanings too, as in `render_pass`.
const SHORT_PASSWORDS: [&str; 5] = ["pass", "pwd", "pw", "psk", "sshpass"];
const NOT_A_PASSWORD: [&str; 14] = [
    "first", "second", "last", "next", "render", "compiler", "must", "should", "all", "proxy", "fastcgi",
    "uwsgi", "grpc", "old",
];
/// Words that make a key or a token a credential.
const QUALIFIERS: [&str; 28] = [
    "api",
    "secret",
    "private",
    "priv",
    "access",
    "signing",
    "encryption",
    "master",
    "license",
    "app",
    "application",
    "client",
    "account",
    "auth",
    "deploy",
    "admin",
    "service",
    "hmac",
    "jwt",
    "aes",
    "shared",
    "preshared",
    "subscription",
    "consumer",
    "refresh",
    "oauth",
    "bot",
    "bearer",
];
/// Words that make one harmless.
const HARMLESS: [&str; 32] = [
    "public",
    "pub",
    "publishable",
    "site",
    "cache",
    "gpg",
    "pgp",
    "host",
    "idempotency",
    "primary",
    "foreign",
    "sort",
    "partition",
    "row",
    "object",
    "storage",
    "routing",
    "page",
    "next",
    "continuation",
    "cursor",
    "sync",
    "cancel",
    "cancellation",
    "websocket",
    "search",
    "project",
    "group",
    "message",
    "i18n",
    "translation",
    "hash",
];
/// Words that make it the topic of a switch, a label or an error, as in `require_password`.
const TOPICS: [&str; 27] = [
    "is",
    "has",
    "use",
    "require",
    "requires",
    "allow",
    "enable",
    "show",
    "hide",
    "ask",
    "existing",
    "forgot",
    "reset",
    "change",
    "confirm",
    "enter",
    "invalid",
    "missing",
    "incorrect",
    "no",
    "err",
    "error",
    "errors",
    "labels",
    "messages",
    "label",
    "pull",
];
/// Words after a secret's name that leave it one, as in `SECRET_KEY_BASE`.
const TRAILERS: [&str; 22] = [
    "base",
    "value",
    "val",
    "string",
    "str",
    "data",
    "bytes",
    "hex",
    "b",
    "v",
    "raw",
    "plain",
    "prod",
    "production",
    "live",
    "staging",
    "dev",
    "default",
    "old",
    "new",
    "confirmation",
    "phrase",
];
/// Words after it that make the value something about the secret.
const ABOUT: [&str; 34] = [
    "id",
    "ids",
    "name",
    "names",
    "url",
    "uri",
    "endpoint",
    "path",
    "file",
    "dir",
    "type",
    "kind",
    "sha",
    "digest",
    "checksum",
    "fingerprint",
    "address",
    "arn",
    "ref",
    "version",
    "prefix",
    "pattern",
    "regex",
    "re",
    "chars",
    "characters",
    "charset",
    "alphabet",
    "format",
    "algorithm",
    "length",
    "field",
    "sock",
    "commit",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Ordinary,
    /// `key`, `salt`, `cookie`: a random value is masked.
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
    pub kind: Kind,
}

impl<'a> Name<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::after("", text)
    }

    /// The name that follows `head`. In prose, as in `API key`, its first word is there.
    pub fn after(head: &str, text: &'a str) -> Self {
        let previous =
            head.strip_suffix(' ').and_then(|head| head.rsplit(|c: char| !c.is_alphanumeric()).next());
        let previous = previous.filter(|word| {
            ["api", "access", "secret", "license"].iter().any(|known| known.eq_ignore_ascii_case(word))
        });
        let owned: Vec<_> = previous.into_iter().chain(words(text)).map(str::to_ascii_lowercase).collect();
        let all: Vec<_> = owned.iter().map(String::as_str).collect();
        let is_constant = !text.contains(char::is_lowercase);
        let kind_at = |at: usize| {
            let kind = kind_of(all[at], &all[..at], is_constant);
            let kind =
                if all[..at].iter().any(|word| TOPICS.contains(word)) { kind.min(Kind::Token) } else { kind };
            match &all[at + 1..] {
                rest if rest.iter().all(|word| TRAILERS.contains(word)) => kind,
                // Vault's `secret_id` is the secret itself.
                ["id"] if matches!(all[at], "secret" | "session") => Kind::Hint,
                rest if rest.iter().any(|word| ABOUT.contains(word)) => Kind::Ordinary,
                _ => kind.min(Kind::Hint),
            }
        };
        Self { text, kind: (0..all.len()).map(kind_at).max().unwrap_or(Kind::Ordinary) }
    }

    /// Whether `value` only spells this name again, as in `RESET_PASSWORD = "auth/resetPassword"`.
    pub fn is_spelled_by(&self, value: &str) -> bool {
        let within = |part: &str, whole: &str| {
            words(part).all(|word| words(whole).any(|other| other.eq_ignore_ascii_case(word)))
        };
        let letters = |text: &str| words(text).collect::<String>().to_ascii_lowercase();
        let count = words(value).count();
        within(value, self.text)
            || letters(self.text).ends_with(&letters(value))
            || (within(self.text, value) && count <= words(self.text).count() + 1)
    }
}

fn kind_of(word: &str, earlier: &[&str], is_constant: bool) -> Kind {
    let follows = |list: &[&str]| earlier.last().is_some_and(|last| list.contains(last));
    let singular = word.strip_suffix('s').unwrap_or(word);
    // `apikey` and `authtoken` are written as one word.
    let glued = |noun: &str| singular.strip_suffix(noun).map(|head| (head, QUALIFIERS.contains(&head)));
    if PASSWORDS.iter().any(|noun| word.ends_with(noun) || singular == *noun) || word == "dbpass" {
        // An instruction's mnemonic is one word, and a wallet's is judged as a phrase.
        return if word == "mnemonic" { Kind::Hint } else { Kind::Password };
    }
    if SHORT_PASSWORDS.contains(&word) {
        return if follows(&NOT_A_PASSWORD) { Kind::Token } else { Kind::Password };
    }
    if word.ends_with("secret") {
        return Kind::Secret;
    }
    if let Some((head, qualified)) = glued("key").or(glued("token")) {
        let is_public = earlier.iter().any(|word| matches!(*word, "publishable" | "public" | "pub"));
        return match () {
            () if follows(&HARMLESS) || HARMLESS.contains(&head) => Kind::Ordinary,
            () if is_public && !follows(&["secret"]) => Kind::Ordinary,
            () if qualified || follows(&QUALIFIERS) => Kind::Secret,
            () if singular.ends_with("token") || (is_constant && head.is_empty() && !earlier.is_empty()) => {
                Kind::Token
            }
            () => Kind::Hint,
        };
    }
    match singular {
        "secret" | "credential" | "cred" | "auth" | "authorization" | "bearer" | "pepper" => Kind::Token,
        "signature" if follows(&["amz", "goog"]) => Kind::Hint,
        "pat" if is_constant => Kind::Token,
        "salt" | "cookie" | "session" | "sessionid" | "jsessionid" | "phpsessid" | "sig" | "pat" | "seed" => {
            Kind::Hint
        }
        _ => Kind::Ordinary,
    }
}

/// The words of a name in any style: `getAPIKey2` is `get`, `API` and `Key`.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|mut run| {
        std::iter::from_fn(move || {
            let bytes = run.as_bytes();
            let starts_word = |&at: &usize| {
                bytes[at].is_ascii_uppercase()
                    && (bytes[at - 1].is_ascii_lowercase()
                        || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
            };
            let (word, rest) = run.split_at((1..run.len()).find(starts_word).unwrap_or(run.len()));
            run = rest;
            (!word.is_empty()).then_some(word)
        })
    })
}
