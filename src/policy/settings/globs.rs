//! Lists of globs, for paths and for branch names.
//!
//! One list can be matched in two ways. Paths match as in `.gitignore`, which is what people expect to
//! type. Branch names match whole.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `*` stays within one folder and `**` crosses folders.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
#[schemars(inline, description = "")]
pub struct Globs {
    patterns: Vec<String>,
    // Compiled on first use: the gate loads every list and needs few.
    for_paths: OnceLock<GlobSet>,
    for_names: OnceLock<GlobSet>,
}

impl Globs {
    pub fn built_in(patterns: &[&str]) -> Self {
        Self { patterns: patterns.iter().map(|&pattern| pattern.into()).collect(), ..Self::default() }
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// Matches as `.gitignore` does, in any letter case: a pattern with no slash applies in every
    /// folder, and one that names a folder covers all that is in it.
    pub fn matches_path(&self, path: &str) -> bool {
        let compile = || {
            let spellings = self.patterns.iter().flat_map(|pattern| {
                let pattern = pattern.trim_end_matches('/');
                let rooted = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
                    Some(rest) => rest.to_owned(),
                    None if pattern.contains('/') => pattern.to_owned(),
                    None => format!("**/{pattern}"),
                };
                [format!("{rooted}/**"), rooted]
            });
            set(spellings.map(|pattern| glob(&pattern).case_insensitive(true).build()))
        };
        !self.patterns.is_empty() && self.for_paths.get_or_init(compile).is_match(path)
    }

    /// Matches a whole name, such as a branch's.
    pub fn matches_name(&self, name: &str) -> bool {
        let compile = || set(self.patterns.iter().map(|pattern| glob(pattern).build()));
        !self.patterns.is_empty() && self.for_names.get_or_init(compile).is_match(name)
    }
}

fn glob(pattern: &str) -> GlobBuilder<'_> {
    let mut builder = GlobBuilder::new(pattern);
    builder.literal_separator(true);
    builder
}

fn set(globs: impl Iterator<Item = Result<Glob, globset::Error>>) -> GlobSet {
    GlobSet::new(globs.map(|glob| glob.expect("checked when loaded"))).expect("valid globs make a set")
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let patterns: Vec<String> = patterns.iter().map(|pattern| pattern.trim().into()).collect();
        for pattern in patterns.iter().map(|pattern| pattern.trim_end_matches('/')) {
            if pattern.is_empty() {
                return Err("a glob is empty; remove it, or write `**` for everything".into());
            }
            // Taken literally, it would leave the path that it excepts in the list.
            if pattern.starts_with('!') {
                return Err("a glob cannot start with `!`; list only what should match".into());
            }
            glob(pattern).build().map_err(|error| error.to_string())?;
        }
        Ok(Self { patterns, ..Self::default() })
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.patterns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_match_as_in_gitignore() {
        let globs = Globs::built_in(&["*.pem", "vendor/", "/top.txt", "src/*.gen.rs"]);
        for path in ["a.pem", "deep/er/A.PEM", "vendor/x/y.c", "lib/vendor/z", "top.txt", "src/a.gen.rs"] {
            assert!(globs.matches_path(path), "{path}");
        }
        for path in ["a.pem.md", "vendored/x", "sub/top.txt", "src/sub/a.gen.rs"] {
            assert!(!globs.matches_path(path), "{path}");
        }
    }

    #[test]
    fn slips_are_refused_or_mended_never_misread() {
        let globs = |pattern: &str| Globs::try_from(vec![pattern.to_owned()]);
        assert!(["!docs/api.md", "", " "].map(globs).iter().all(Result::is_err));
        assert!(globs(" private.txt ").unwrap().matches_path("private.txt"));
    }

    #[test]
    fn names_match_whole() {
        let globs = Globs::built_in(&["wip/**", "develop"]);
        assert!(globs.matches_name("wip/a/b") && globs.matches_name("develop"));
        assert!(!globs.matches_name("x/develop") && !globs.matches_name("Develop"));
    }
}
