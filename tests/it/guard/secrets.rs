//! Made-up secrets of many kinds, built at run time so that none is committed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// In a form, `{a20}` is 20 random characters: `a` letters and digits, `u` upper case and digits,
/// `l` lower case and digits, `h` hex, `d` digits, `b` base64, `w` base64 for URLs, `p` a password
/// with signs, `s` the same with spaces, `j` what Django generates, `z` small letters, `c` capitals. `{-}` is nothing; it keeps other scanners from matching this file.
const TOKENS: [&str; 48] = [
    "ghp_{a36}",
    "gho_{a36}",
    "ghs_{a36}",
    "github_pat_{a22}_{a59}",
    "glpat-{a20}",
    "glrt-{a20}",
    "hf_{a34}",
    "sk-{a48}",
    "sk-proj-{w120}",
    "sk-ant-api03-{w93}AA",
    "sk-ant-api03-{a40}",
    "sk-or-v1-{h64}",
    "xai-{a80}",
    "gsk_{a52}",
    "pplx-{a48}",
    "r8_{a37}",
    "AKIA{u16}",
    "GEMINI_API_KEY=AIza{a35}",
    "GOCSPX-{a28}",
    "ya29.{w100}",
    "sk_live_{a24}",
    "rk_live_{a99}",
    "whsec_{a32}",
    "xoxb-{d12}-{d13}-{a24}",
    "xoxp-{d12}-{d12}-{d12}-{h32}",
    "xapp-1-{u11}-{d13}-{h64}",
    "SG.{a22}.{a43}",
    "npm_{a36}",
    "pypi-AgEIcHlwaS5vcmc{w70}",
    "shpat_{h32}",
    "dop_v1_{h64}",
    "dckr_pat_{a27}",
    "hvs.{a90}",
    "lin_api_{a40}",
    "ntn_{d11}{a35}",
    "dapi{h32}",
    "dp.pt.{a43}",
    "PMAK-{h24}-{h34}",
    "sbp_{h40}",
    "glsa_{a32}_{h8}",
    "tskey-auth-{a12}-{a32}",
    "AGE-SECRET-KEY-1{u58}",
    "ATATT3{w180}",
    "rubygems_{h48}",
    "pul-{h40}",
    "figd_{a40}",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIi{a40}.{a43}",
    "https://hooks.slack.com/services/T{u8}/B{u10}/{a24}",
];

/// Secrets that only what surrounds them gives away.
const IN_CONTEXT: [&str; 38] = [
    "DB_PASS={a16}",
    "export STRIPE_KEY={a32}",
    "aws_secret_access_key = {b40}",
    "password = \"{p20}\"",
    "  db_password: {a20}",
    "\"clientSecret\": \"{w40}\",",
    "const apiKey = '{h32}';",
    "const API_TOKEN: &str = \"{a32}\";",
    "var authToken string = `{h40}`",
    "token := \"{a30}\"",
    "'secret' => '{l32}',",
    "define('DB_PASSWORD', '{p20}');",
    "SECRET_KEY = os.environ.get(\"SECRET_KEY\", \"{a50}\")",
    "const key = process.env.API_KEY || \"{a32}\";",
    "config[\"api_key\"] = \"{h8}-{h4}-{h4}-{h4}-{h12}\"",
    "source.setPassword(\"{a18}\");",
    "<password>{a18}</password>",
    "<add key=\"ApiKey\" value=\"{a32}\" />",
    "- name: SMTP_PASSWORD\n  value: {a20}",
    "api_key: >-\n  {a40}",
    "SIGNING_SECRET = (\n    \"{a32}\"\n    \"{a32}\"\n)",
    "#define WIFI_PASSWORD \"{a16}\"",
    "ENV ACCESS_TOKEN {a32}",
    "//registry.example.org/:_authToken={h8}-{h4}-{h4}-{h4}-{h12}",
    "postgres://app:{a20}@db.internal:5432/app",
    "https://deploy:{a12}/{a8}@git.example.org/app.git",
    "redis://:{a24}@cache:6379/0",
    "app:{a20}@tcp(db:3306)/app",
    "Server=db;User Id=app;Password={a20};Encrypt=true",
    "AccountName=store;AccountKey={b86}==;",
    "https://api.example.org/v1/items?page=2&access_token={a32}&sort=asc",
    "Authorization: Bearer {a40}",
    "curl -H 'X-Api-Key: {h32}' https://api.example.org",
    "curl -u admin:{a20} https://example.org",
    "mysql -u root -p{a20} app",
    "deploy --password {a20} --force",
    "CREATE USER app WITH PASSWORD '{a20}';",
    "{\\\"refresh_token\\\":\\\"{a40}\\\"}",
];

const KEYS: [&str; 5] = [
    "-----BEGIN RSA PRIVATE{-} KEY-----\n{b64}\n{b64}\n{b64}\n{b14}==\n-----END RSA PRIVATE{-} KEY-----",
    "-----BEGIN OPENSSH PRIVATE{-} KEY-----\n{b70}\n{b70}\n{b30}\n-----END OPENSSH PRIVATE{-} KEY-----",
    "-----BEGIN PGP PRIVATE{-} KEY BLOCK-----\n\n{b64}\n{b64}\n-----END PGP PRIVATE{-} KEY BLOCK-----",
    "\"pem\": \"-----BEGIN PRIVATE{-} KEY-----\\n{b64}\\n{b64}\\n{b12}\\n-----END PRIVATE{-} KEY-----\\n\"",
    "pem = \"-----BEGIN EC PRIVATE{-} KEY-----\\n\" +\n  \"{b64}\\n\" +\n  \"{b64}\\n\" +\n  \"-----END EC PRIVATE{-} KEY-----\"",
];

#[derive(Debug, Clone)]
pub struct Secret {
    pub form: &'static str,
    /// One or more lines, as a file would hold them.
    pub text: String,
    /// The random parts, none of which may get out.
    pub parts: Vec<String>,
}

pub struct Maker(fastrand::Rng);

impl Maker {
    /// The guard remembers values, so tests that share a process need seeds of their own.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A fresh secret of every kind.
    pub fn every_kind(&mut self) -> Vec<Secret> {
        let mut all: Vec<_> =
            TOKENS.iter().chain(&IN_CONTEXT).chain(&KEYS).map(|form| self.fill(form)).collect();
        all.extend(["ghp_{a36}", "DB_PASSWORD={a20}\n", KEYS[0]].map(|form| {
            let plain = self.fill(form);
            let text = STANDARD.encode(plain.text);
            let parts = plain.parts.into_iter().chain([text[text.len() / 2..][..16].to_owned()]).collect();
            Secret { form: "base64", text, parts }
        }));
        all
    }

    pub fn token(&mut self) -> String {
        self.fill(TOKENS[0]).text
    }

    pub fn fill(&mut self, form: &'static str) -> Secret {
        let mut pieces = form.split('{');
        let mut text = pieces.next().unwrap().to_owned();
        let mut parts = Vec::new();
        for piece in pieces {
            let (hole, tail) = piece.split_once('}').unwrap_or((piece, ""));
            match hole.get(1..).and_then(|length| length.parse().ok()) {
                Some(length) => {
                    let part = self.random(hole.as_bytes()[0], length);
                    text += &format!("{part}{tail}");
                    if length >= 8 {
                        parts.push(part);
                    }
                }
                None if hole == "-" => text += tail,
                None => text += &format!("{{{piece}"),
            }
        }
        Secret { form, text, parts }
    }

    fn random(&mut self, class: u8, length: usize) -> String {
        let alphanumeric: String = ('0'..='9').chain('a'..='z').chain('A'..='Z').collect();
        let alphabet = match class {
            b'a' => alphanumeric,
            b'u' => ('2'..='7').chain('A'..='Z').collect(),
            b'l' => alphanumeric[..36].into(),
            b'h' => alphanumeric[..16].into(),
            b'z' => alphanumeric[10..36].into(),
            b'c' => alphanumeric[36..].into(),
            b'j' => alphanumeric[..36].to_owned() + "!@#$%^&*(-_=+)",
            b's' => alphanumeric + "!@#$%^&*()-_ []{}<>~`+=,.;:/?|",
            b'd' => alphanumeric[..10].into(),
            b'b' => alphanumeric + "+/",
            b'w' => alphanumeric + "-_",
            b'p' => alphanumeric + "!@#$%^&*()-_=+[]{}<>?,.;:",
            _ => panic!("no class {}", class as char),
        };
        (0..length).map(|_| char::from(*self.0.choice(alphabet.as_bytes()).unwrap())).collect()
    }
}

impl Secret {
    /// Whether any 12 characters in a row of a random part are in `text`.
    pub fn shows_in(&self, text: &str) -> bool {
        let pieces = |part: &'_ String| {
            let width = part.len().min(12);
            (0..=part.len() - width)
                .step_by(4)
                .chain([part.len() - width])
                .any(|at| text.contains(&part[at..at + width]))
        };
        self.parts.iter().any(pieces)
    }
}
