//! What the export must hold.
//!
//! Most files need no mask, and a [`Survey`] remembers which, by path and content. The few that hold a
//! secret are scanned on every run: their values are never stored, and the guard must know them to mask
//! them in other files. When the values that it knows change, the other files are searched for them
//! again, which is much faster than a scan.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::contents::{ExportPlan, Planned};
use super::records::{recall, record_path, remember, writing};
use crate::change::{MAX_FILE_BYTES, Version};
use crate::error::Result;
use crate::git::{ObjectReader, TreeFile};
use crate::review::lookup::Library;
use crate::review::lookup::library::Text;
use crate::{mask, text};

/// Files and folders that an agent takes settings or orders from.
const AGENT_NAMES: [&str; 28] = [
    ".git",
    ".agent",
    ".agents",
    ".aider.conf.yml",
    ".claude",
    ".claude.json",
    ".clinerules",
    ".codex",
    ".cursor",
    ".cursorrules",
    ".gemini",
    ".geminiignore",
    ".grok",
    ".mcp.json",
    ".opencode",
    ".qwen",
    ".windsurf",
    ".windsurfrules",
    "agent.md",
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "copilot-instructions.md",
    "gemini.md",
    "grok.md",
    "opencode.json",
    "opencode.jsonc",
];
/// The same, where the last part alone is an ordinary name.
const AGENT_FOLDERS: [&str; 5] =
    [".github/agents/", ".github/copilot/", ".github/hooks/", ".github/instructions/", ".github/skills/"];

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Survey {
    rules: String,
    /// A salted digest of the known values, none of which is in a plain file.
    known: String,
    /// The size of each file that needs no mask, and `None` for each that is not text.
    files: HashMap<String, Option<usize>>,
}

enum Form {
    Plain {
        bytes: usize,
    },
    Masked {
        text: String,
        values: usize,
    },
    NotText,
    /// Left out this time, for a reason that may pass.
    Skipped,
}

impl ExportPlan {
    pub fn make(library: &Library) -> Result<Self> {
        let path = record_path(library, "survey");
        let rules = library.sieve()?.rules();
        let earlier: Survey = recall(&path);
        let earlier = if earlier.rules == rules { earlier } else { Survey::default() };

        let files = library.files(Version::New)?.iter().filter(|file| is_exported(&file.path));
        let files: Vec<_> = files.map(|file| (file, key(&file.path, file.id.as_slice()))).collect();
        // All is scanned before any is settled, so that a value found in one file is masked in all.
        let forms = library.for_each(&files, |reader, (file, key)| match earlier.files.get(key) {
            Some(&Some(bytes)) => Ok(Form::Plain { bytes }),
            Some(None) => Ok(Form::NotText),
            None => scan(library, reader, file),
        })?;
        let known = mask::known_digest(&library.store.salt()?);
        let files: Vec<_> = files.into_iter().zip(forms).collect();
        let corrections = library.for_each(&files, |reader, ((file, key), form)| {
            if known == earlier.known && earlier.files.contains_key(key) {
                return Ok(None);
            }
            with_known_values_masked(library, reader, file, form)
        })?;

        let mut survey = Survey { rules, known, files: HashMap::new() };
        let mut plan = Self { files: Vec::new(), bytes: 0, masked: 0 };
        for (((file, key), form), correction) in files.into_iter().zip(corrections) {
            plan.add(file, key, correction.unwrap_or(form), &mut survey);
        }
        if survey != earlier {
            writing(remember(&path, &survey))?;
        }
        Ok(plan)
    }

    fn add(&mut self, file: &TreeFile, plain_key: String, form: Form, survey: &mut Survey) {
        match form {
            Form::Plain { bytes } => {
                survey.files.insert(plain_key.clone(), Some(bytes));
                self.bytes += bytes;
                self.files.push(Planned { file: file.clone(), key: plain_key, masked_text: None });
            }
            Form::Masked { text, values } => {
                self.bytes += text.len();
                self.masked += values;
                let key = key(&file.path, text.as_bytes());
                self.files.push(Planned { file: file.clone(), key, masked_text: Some(text) });
            }
            Form::NotText => {
                survey.files.insert(plain_key, None);
            }
            Form::Skipped => {}
        }
    }
}

pub(super) fn key(path: &str, content: &[u8]) -> String {
    text::digest([path.as_bytes(), content])[..32].into()
}

fn scan(library: &Library, reader: &ObjectReader, file: &TreeFile) -> Result<Form> {
    let text = match library.unmasked(reader, file, MAX_FILE_BYTES)? {
        Text::Is(text) => text,
        Text::Binary => return Ok(Form::NotText),
        Text::TooLarge | Text::Absent | Text::Hidden => return Ok(Form::Skipped),
    };
    Ok(match library.sieve()?.mask(library.guard, &file.path, &text)? {
        None => Form::Skipped,
        Some((_, 0)) => Form::Plain { bytes: text.len() },
        Some((text, values)) => Form::Masked { text, values },
    })
}

/// A better form for the file, if it still holds a value that the guard now knows.
fn with_known_values_masked(
    library: &Library,
    reader: &ObjectReader,
    file: &TreeFile,
    form: &Form,
) -> Result<Option<Form>> {
    let ((text, more), values) = match form {
        Form::Masked { text, values } => (mask::cover(text, &[]), *values),
        Form::Plain { .. } => match library.unmasked(reader, file, MAX_FILE_BYTES)? {
            Text::Is(text) => (mask::cover(&text, &[]), 0),
            _ => return Ok(Some(Form::Skipped)),
        },
        Form::NotText | Form::Skipped => return Ok(None),
    };
    Ok(if more == 0 { None } else { Some(Form::Masked { text, values: values + more }) })
}

/// A tree can name `..`, though git would never check that out.
fn is_exported(path: &str) -> bool {
    let path = path.to_lowercase();
    let is_barred = |part: &str| matches!(part, "" | "." | "..") || AGENT_NAMES.contains(&part);
    !path.split('/').any(is_barred) && !AGENT_FOLDERS.iter().any(|folder| path.starts_with(folder))
}
