//! The names of files that hold secrets in plain text. `docs/egress.md` lists them too.
//!
//! Such a file is withheld whatever it holds, because no detector knows every value. Templates such as
//! `.env.example`, public halves of keys and encrypted copies are told apart by the words in their
//! names.

const NAMES: [&str; 15] = [
    ".netrc",
    "_netrc",
    ".pgpass",
    ".pypirc",
    ".git-credentials",
    ".htpasswd",
    ".vault-token",
    ".s3cfg",
    ".secrets",
    ".credentials.json",
    "credentials.json",
    "credentials.tfrc.json",
    "application_default_credentials.json",
    "service-account.json",
    "kubeconfig",
];
const IN_FOLDERS: [&str; 6] = [
    ".aws/credentials",
    ".cargo/credentials.toml",
    ".docker/config.json",
    ".gem/credentials",
    ".kube/config",
    ".streamlit/secrets.toml",
];
const EXTENSIONS: [&str; 9] = ["env", "p8", "p12", "pfx", "ppk", "jks", "keystore", "keytab", "tfstate"];
/// Names that take a suffix, as in `.env.local` or `id_rsa_work`.
const STEMS: [&str; 6] = [".env", ".dev.vars", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const BACKUPS: [&str; 7] = ["~", ".bak", ".backup", ".old", ".orig", ".save", " copy"];

const TEMPLATE_WORDS: [&str; 10] =
    ["example", "examples", "sample", "template", "tmpl", "tpl", "dist", "default", "defaults", "schema"];
/// Endings that make a name something else: a public half, ciphertext, a program or a page.
const OTHER_ENDINGS: [&str; 18] = [
    "pub",
    "enc",
    "encrypted",
    "gpg",
    "age",
    "sops",
    "vault",
    "md",
    "js",
    "mjs",
    "cjs",
    "ts",
    "py",
    "rb",
    "go",
    "rs",
    "php",
    "j2",
];
/// Words in the name of a `.pem` or `.key` file that say it is not a private key.
const PUBLIC_WORDS: [&str; 16] = [
    "pub",
    "pubkey",
    "public",
    "publickey",
    "cert",
    "certs",
    "certificate",
    "crt",
    "csr",
    "ca",
    "cacert",
    "cacerts",
    "chain",
    "fullchain",
    "roots",
    "dhparam",
];

pub(super) fn is_secret(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let path = BACKUPS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(&path);
    let name = file_name(path);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_stem = |stem: &&str| {
        name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '_']))
    };
    let in_folder =
        |tail: &&str| path.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    let listed = NAMES.contains(&name)
        || IN_FOLDERS.iter().any(in_folder)
        // Android's debug key is the same for everyone.
        || (EXTENSIONS.contains(&extension) && name != "debug.keystore")
        || (STEMS.iter().any(has_stem) && !OTHER_ENDINGS.contains(&extension))
        || (matches!(extension, "pem" | "key") && !is_named_public(name));
    listed && !is_template(name)
}

/// Whether the name says that the file shows the form of a secret file, without the values.
pub(super) fn is_template(path: &str) -> bool {
    words(&file_name(path).to_ascii_lowercase()).any(|word| TEMPLATE_WORDS.contains(&word))
}

/// A Java keystore that is named as one of other people's certificates.
pub(super) fn is_trust_store(path: &str) -> bool {
    words(&file_name(path).to_ascii_lowercase())
        .any(|word| matches!(word, "truststore" | "trust" | "cacerts"))
}

fn is_named_public(name: &str) -> bool {
    let says = |list: &[&str]| words(name).any(|word| list.contains(&word));
    says(&["pub", "public"]) || (says(&PUBLIC_WORDS) && !says(&["key", "private", "priv"]))
}

/// Certificates and public keys share their extensions with private keys. Where the content is at
/// hand anyway, it settles which one a file is.
pub(super) fn holds_only_public_blocks(path: &str, text: &str) -> bool {
    let mut labels = text.lines().filter_map(|line| line.strip_prefix("-----BEGIN ")).peekable();
    let has_public_blocks = labels.peek().is_some()
        && labels.all(|label| {
            ["CERTIFICATE", "PUBLIC", "PARAMETERS", "CRL"].iter().any(|kind| label.contains(kind))
        });
    let mut records =
        text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(';')).peekable();
    let has_public_records = records.peek().is_some()
        && records
            .all(|line| line.starts_with("ssh-") || line.split_whitespace().any(|word| word == "DNSKEY"));
    matches!(words(&path.to_ascii_lowercase()).last(), Some("pem" | "key"))
        && (has_public_blocks || has_public_records)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphabetic())
}
