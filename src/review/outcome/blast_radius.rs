//! Who uses what changed, and what may make a revert unsafe.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::FileChange;
use crate::review::Subject;

const DESTRUCTIVE: [&str; 5] = ["DROP TABLE", "DROP COLUMN", "ALTER TABLE", "DELETE FROM", "TRUNCATE TABLE"];
const SCHEMAS: [&str; 6] = [".proto", ".graphql", ".avsc", ".thrift", ".prisma", ".tf"];

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct BlastRadius {
    /// Uses of changed definitions in other files, found by word search.
    pub callers: Vec<Caller>,
    /// What may make a revert unsafe, judged from the changed paths and statements.
    pub revert_risks: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Caller {
    pub symbol: String,
    pub file: String,
    pub line: usize,
}

impl BlastRadius {
    pub fn of(subject: &Subject, callers: Vec<Caller>) -> Self {
        if subject.is_prose() {
            return Self::default();
        }
        let risks =
            subject.files.iter().filter_map(|file| Some(format!("{} {}", file.path, revert_risk(file)?)));
        Self { callers, revert_risks: risks.collect() }
    }
}

fn revert_risk(file: &FileChange) -> Option<String> {
    let added = file.new_text().lines().enumerate().filter(|(number, _)| file.adds_line(*number));
    let added = added.map(|(_, line)| line).collect::<Vec<_>>().join("\n").to_ascii_uppercase();
    if let Some(statement) = DESTRUCTIVE.iter().find(|statement| added.contains(**statement)) {
        Some(format!("adds {statement}; a revert does not bring data back"))
    } else if file.path.split('/').any(|part| part.starts_with("migrat")) {
        Some("is a migration; a revert does not undo one that has run".into())
    } else if SCHEMAS.iter().any(|ending| file.path.ends_with(ending)) {
        Some("is a schema or infrastructure; others may come to rely on it before a revert".into())
    } else {
        None
    }
}
