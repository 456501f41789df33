//! What a file's name says about how to read the values in it.
//!
//! `password: hunter` is a secret in YAML and a typed parameter in code, and in a translation it is a
//! label. The name is the only cheap way to tell these apart.

use super::random;

/// What a file's name says about its content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    /// A word with no quotes is a value after any name.
    Settings,
    /// It is one in `name=word`.
    Shell,
    /// It is one in `NAME=word`.
    Code,
    /// Checksums or translations, listed under names that say nothing about them.
    Catalog,
    /// A prompt, a message or a record, which is full of object ids and digests.
    NoFile,
}

impl FileKind {
    pub(super) fn of(path: &str) -> Self {
        if path.is_empty() {
            return Self::NoFile;
        }
        let path = path.to_ascii_lowercase();
        let is_catalog = random::parts(&path).any(|word| {
            matches!(word, "locale" | "locales" | "i18n" | "l10n" | "lang" | "translations" | "checksums")
        });
        match path.rsplit('.').next().unwrap_or_default() {
            "lock" | "lockfile" | "sum" | "resolved" | "po" | "xliff" | "xlf" | "arb" | "xcstrings"
            | "strings" | "ftl" => Self::Catalog,
            "json" | "yml" | "yaml" | "properties" | "js" | "ts" | "php"
                if is_catalog || path.contains("-lock.") =>
            {
                Self::Catalog
            }
            "yml" | "yaml" | "ini" | "cfg" | "conf" | "cnf" | "properties" | "npmrc" | "env" => {
                Self::Settings
            }
            "sh" | "bash" | "zsh" | "envrc" => Self::Shell,
            _ => Self::Code,
        }
    }
}

/// Whether a path is that of a translation or a list of checksums.
pub fn is_catalog(path: &str) -> bool {
    FileKind::of(path) == FileKind::Catalog
}
