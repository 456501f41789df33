//! What a file is for, going by its path alone. It only ranks files, so a wrong guess hides nothing.
//!
//! A search shows code before tests, and tests before prose and other people's files. The uses in a
//! prompt are ranked the same way.

/// In the order of their worth to a reviewer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileRole {
    /// Configuration too.
    Code,
    Test,
    Prose,
    /// Vendored, generated or locked.
    Foreign,
}

impl FileRole {
    pub fn of(path: &str) -> Self {
        const FOREIGN_FOLDERS: [&str; 7] =
            ["vendor", "vendored", "third_party", "third-party", "node_modules", "dist", "generated"];
        const FOREIGN_ENDINGS: [&str; 9] =
            [".lock", "-lock.json", "-lock.yaml", ".sum", ".min.js", ".min.css", ".map", ".pb.go", ".svg"];
        const TEST_WORDS: [&str; 8] =
            ["test", "tests", "spec", "testdata", "fixtures", "e2e", "snap", "conftest"];
        const PROSE_ENDINGS: [&str; 5] = [".md", ".mdx", ".rst", ".adoc", ".po"];
        const PROSE_NAMES: [&str; 6] = ["readme", "changelog", "changes", "license", "authors", "notice"];

        let lower = path.to_lowercase();
        let name = lower.rsplit('/').next().unwrap_or_default().trim_end_matches(".txt");
        let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| lower.ends_with(ending));
        if lower.split('/').any(|part| FOREIGN_FOLDERS.contains(&part)) || ends_with_any(&FOREIGN_ENDINGS) {
            Self::Foreign
        } else if ends_with_any(&PROSE_ENDINGS) || PROSE_NAMES.contains(&name) {
            Self::Prose
        } else if lower.split(['/', '.', '_', '-']).any(|word| TEST_WORDS.contains(&word))
            || path.split(['/', '.']).any(|part| part.ends_with("Test") || part.ends_with("Tests"))
        {
            Self::Test
        } else {
            Self::Code
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_what_a_file_is_for() {
        for (expected, paths) in [
            (FileRole::Code, "src/latest.rs contest/main.go deploy/app.yml requirements.txt"),
            (
                FileRole::Test,
                "tests/a.py a_test.go src/a.spec.ts __tests__/a.js AppTests/A.swift src/ATest.java",
            ),
            (FileRole::Prose, "README.md docs/test.md README lib/LICENSE.txt"),
            (FileRole::Foreign, "vendor/a/a_test.go Cargo.lock web/package-lock.json app.min.js"),
        ] {
            for path in paths.split(' ') {
                assert_eq!(FileRole::of(path), expected, "{path}");
            }
        }
    }
}
