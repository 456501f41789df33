//! What a file with a secret's name turns out to hold. All such files are withheld, but only one that
//! may hold a secret in the clear is a reason to refuse.

use super::env_lines::setting;
use super::{Guard, env_lines, names};
use crate::change::{Content, Mode, Side};
use crate::error::Result;
use crate::mask;

/// How encrypted files begin: git-crypt, OpenSSL (transcrypt too), Ansible, age, PGP and PKCS #8.
const ENCRYPTED: [&[u8]; 8] = [
    b"\0GITCRYPT",
    b"Salted__",
    b"U2FsdGVk",
    b"$ANSIBLE_VAULT;",
    b"age-encryption.org/",
    b"-----BEGIN AGE ENCRYPTED",
    b"-----BEGIN PGP MESSAGE",
    b"-----BEGIN ENCRYPTED",
];
/// How files begin that only share an extension with keys: slides, images, and PICO-8's games.
const OTHER_FORMATS: [&[u8]; 6] =
    [b"PK\x03\x04", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"pico-8 cartridge"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Nothing,
    Ciphertext,
    SomethingElse,
    Plaintext,
}

impl Guard {
    /// Whether this content, at this path, is withheld as a secret file.
    pub(super) fn is_secret_side(&self, path: &str, side: &Side) -> bool {
        let is_public = || side.text().is_some_and(|text| names::holds_only_public_blocks(path, text));
        side.content != Content::Submodule
            && (self.secret_files.matches_path(path) || (names::is_secret(path) && !is_public()))
    }

    /// What a side holds, if it is a secret file.
    pub(super) fn holds(&self, path: &str, side: &Side) -> Result<Option<Holds>> {
        if !self.is_secret_side(path, side) {
            return Ok(None);
        }
        let bytes = match &side.content {
            _ if side.mode == Mode::Link => return Ok(Some(Holds::Nothing)),
            Content::Text(text) => text.as_bytes(),
            Content::Binary(bytes) => bytes,
            _ => return Ok(Some(Holds::Plaintext)),
        };
        let starts_with = |openings: &[&[u8]]| openings.iter().any(|opening| bytes.starts_with(opening));
        let text = side.text().unwrap_or_default();
        // Those who list a file in `secret_files` know better than its looks.
        let goes_by_looks = !self.secret_files.matches_path(path);
        let holds = if starts_with(&ENCRYPTED)
            || text.contains("\nProc-Type: 4,ENCRYPTED")
            || has_only_encrypted_values(text)
        {
            Holds::Ciphertext
        } else if side.text().is_some() && env_lines::statements(text).all(sets_nothing) {
            Holds::Nothing
        } else if goes_by_looks
            && (starts_with(&OTHER_FORMATS)
                || names::is_trust_store(path)
                || mask::is_catalog(path)
                || is_plainly_no_secret(path, text)?)
        {
            Holds::SomethingElse
        } else {
            Holds::Plaintext
        };
        Ok(Some(holds))
    }

    /// Remembers the values in a secret file, so that they are masked wherever else they turn up.
    pub(super) fn learn_secret_file(&self, path: &str, text: &str) -> Result<()> {
        mask::scan(path, text)?;
        for (name, value) in text.lines().filter_map(|line| line.split_once(['=', ':'])) {
            mask::remember_setting(name.trim_matches([' ', '"']), value.trim_matches([' ', '"', '\'', ',']));
        }
        // `.netrc` puts only white space between a name and its value.
        let words = text.split(|c: char| c.is_whitespace() || "=:\"',".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        for pair in words.windows(2) {
            // Anywhere else, such a value may be an object's id.
            let is_long_hex = pair[1].len() >= 32 && pair[1].bytes().all(|byte| byte.is_ascii_hexdigit());
            if is_long_hex || pair[0] == "password" {
                mask::remember_setting("password", pair[1]);
            }
        }
        if path.contains("pgpass") {
            for password in text.lines().filter_map(|line| line.splitn(5, ':').nth(4)) {
                mask::remember_setting("password", password);
            }
        }
        // A file that is one word, as Rails' `master.key` is, has no name for its value.
        if !text.trim().contains([' ', '\n', '=']) {
            mask::remember_setting("secret", text.trim());
        }
        Ok(())
    }
}

fn sets_nothing(line: &str) -> bool {
    let is_reference = |value: &str| {
        value.strip_prefix('$').is_some_and(|name| env_lines::is_constant(name.trim_matches(['{', '}'])))
    };
    let is_no_value = |value: &str| value.is_empty() || is_reference(value);
    // A line of base64 ends in `=` too.
    matches!(line, "{}" | "[]")
        || (env_lines::sets_variable(line) && setting(line).is_some_and(|(_, value)| is_no_value(value)))
}

/// As sops and dotenvx leave a file.
fn has_only_encrypted_values(text: &str) -> bool {
    let is_sealed = |line: &str| {
        setting(line).is_some_and(|(name, value)| {
            value.is_empty()
                || mask::is_sealed(value)
                || name.starts_with("sops_")
                || name.starts_with("DOTENV_PUBLIC_KEY")
        })
    };
    let has_sealed_value =
        env_lines::statements(text).filter_map(setting).any(|(_, value)| mask::is_sealed(value));
    let is_sops_document = ["\"mac\": \"ENC[", " mac: ENC["].iter().any(|seal| text.contains(seal));
    is_sops_document || (has_sealed_value && env_lines::statements(text).all(is_sealed))
}

/// Prose, a script, a schema or a translation: it sets no variable, and has nothing to mask. A file of
/// single words may be a list of passwords.
fn is_plainly_no_secret(path: &str, text: &str) -> Result<bool> {
    let lines = || env_lines::statements(text);
    let has_phrases = lines().any(|line| line.contains(' '));
    let is_dotenv_in_yaml =
        lines().any(|line| line.split_once(':').is_some_and(|(name, _)| env_lines::is_constant(name)));
    Ok(has_phrases
        && !is_dotenv_in_yaml
        && lines().all(|line| setting(line).is_none())
        && mask::scan(path, text)?.is_empty())
}
