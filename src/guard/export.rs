//! The scrubbed copy of a tree in which `cloud+scrub` reviewers may read.

use std::collections::HashSet;
use std::path::Path;

use super::{Guard, screen};
use crate::change::Mode;
use crate::error::{Context, Result};
use crate::git::{ObjectId, Repo};
use crate::mask;
use crate::platform;

/// Files and folders that an agent takes settings or orders from.
const AGENT_NAMES: [&str; 20] = [
    ".git",
    ".agent",
    ".agents",
    ".claude",
    ".claude.json",
    ".codex",
    ".cursor",
    ".cursorrules",
    ".gemini",
    ".geminiignore",
    ".grok",
    ".mcp.json",
    "agent.md",
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "copilot-instructions.md",
    "gemini.md",
    "grok.md",
];
/// How many files are held in memory at once.
const BATCH: usize = 64;

/// What an export holds.
#[derive(Debug, Clone, Default)]
pub struct Export {
    pub paths: Vec<String>,
    pub bytes: usize,
    /// How many values were masked.
    pub masked: usize,
}

impl Guard {
    /// Writes the text files of `tree` into the empty folder `dir`, masked. Secret and withheld
    /// files, links, binaries and agents' own files are left out. Screen the change first, so that
    /// what it renamed or copied is known.
    pub fn export(&self, repo: &Repo, tree: ObjectId, dir: &Path) -> Result<Export> {
        let entries = repo.deltas(repo.empty_tree(), tree)?.into_iter();
        let mut files: Vec<_> = entries.filter_map(|delta| Some((delta.path, delta.new?))).collect();
        let hidden: HashSet<_> =
            files.iter().filter(|(path, _)| self.never_sends(path)).map(|(_, (_, id))| *id).collect();
        let read = |(mode, id)| Ok(repo.side(mode, id)?.text().map(String::from));

        // All is scanned before any is written, so that a value found in one file is masked in all.
        files.retain(|(_, (mode, _))| matches!(mode, Mode::File | Mode::Executable));
        let mut hits = Vec::new();
        for batch in files.chunks(BATCH) {
            let texts = batch.iter().map(|(_, entry)| read(*entry)).collect::<Result<Vec<_>>>()?;
            let named =
                batch.iter().zip(&texts).map(|((path, _), text)| (&**path, text.as_deref().unwrap_or("")));
            hits.extend(screen::scan_all(&named.collect::<Vec<_>>())?);
        }

        let mut export = Export::default();
        for ((path, entry), hits) in files.into_iter().zip(hits) {
            let is_barred = |part: &str| matches!(part, "" | "." | "..") || AGENT_NAMES.contains(&part);
            if path.to_lowercase().split('/').any(is_barred) || mask::scrub("", &path)?.1 > 0 {
                continue;
            }
            // Every empty file has the same id, and is no copy of anything.
            let is_safe =
                |text: &String| !hidden.contains(&entry.1) || (text.is_empty() && !self.never_sends(&path));
            let Some(text) = read(entry)?.filter(is_safe) else { continue };
            let (text, count) = mask::cover(&text, &hits);
            let target = dir.join(&path);
            platform::create_private_dir(target.parent().unwrap_or(dir))
                .and_then(|()| std::fs::write(&target, &text))
                .hint(format_args!("cannot export {path}"), "Free some space, or set TMPDIR.")?;
            export.paths.push(path);
            export.bytes += text.len();
            export.masked += count;
        }
        Ok(export)
    }
}
