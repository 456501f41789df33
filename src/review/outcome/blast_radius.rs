//! Who uses what changed, and what may make a revert unsafe.
//!
//! Both are for the person who reads the report, and neither bears on the verdict. A risk is known by
//! its path alone: words in the text would also be found in comments and tests.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::FileChange;

const MIGRATION_FOLDERS: [&str; 3] = ["migrations", "migration", "migrate"];
const SCHEMAS: [&str; 6] = [".proto", ".graphql", ".avsc", ".thrift", ".prisma", ".tf"];

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct BlastRadius {
    /// Uses of changed definitions in other files, found by word search.
    pub callers: Vec<Caller>,
    /// What may make a revert unsafe, judged from the changed paths.
    pub revert_risks: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Caller {
    pub symbol: String,
    pub file: String,
    pub line: usize,
}

impl BlastRadius {
    pub fn of(files: &[FileChange], callers: Vec<Caller>) -> Self {
        let risks =
            files.iter().filter_map(|file| Some(format!("{} {}", file.path, revert_risk(&file.path)?)));
        Self { callers, revert_risks: risks.collect() }
    }
}

fn revert_risk(path: &str) -> Option<&'static str> {
    if path.rsplit('/').skip(1).any(|folder| MIGRATION_FOLDERS.contains(&folder)) {
        Some("is a migration; a revert does not undo one that has run")
    } else if SCHEMAS.iter().any(|ending| path.ends_with(ending)) {
        Some("is a schema or infrastructure; others may come to rely on it before a revert")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::revert_risk;

    #[test]
    fn a_risk_is_known_by_a_folder_or_an_ending() {
        assert!(revert_risk("db/migrate/001_users.rb").is_some() && revert_risk("api/user.proto").is_some());
        assert_eq!(revert_risk("docs/migrating.md"), None);
        assert_eq!(revert_risk("bin/migrate"), None);
    }
}
