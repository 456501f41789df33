//! Design documents and the sources that they rest on, read whole and together.
//!
//! A design is judged against its sources, so they cannot be split between prompts. That is why there
//! is a limit on their number and size.

use std::collections::BTreeSet;

use super::Subject;
use super::disk::{self, NamedFiles};
use crate::change::{Content, Mode};
use crate::error::{Error, Result};
use crate::review::outcome::Kind;

const MAX_DOCUMENTS: usize = 8;
const MAX_BYTES: usize = 512 << 10;

pub fn subject(disk: &NamedFiles, documents: &[String], sources: &[String]) -> Result<Subject> {
    let locate =
        |named: &[String]| named.iter().map(|path| disk.locate(path)).collect::<Result<BTreeSet<_>>>();
    let documents = locate(documents)?;
    let sources = &locate(sources)? - &documents;
    if documents.len() + sources.len() > MAX_DOCUMENTS {
        return Err(Error::new(format!(
            "a design review takes at most {MAX_DOCUMENTS} documents, sources included"
        ))
        .hint("Name fewer, or review the design in parts."));
    }
    let names: Vec<_> = documents.iter().map(|path| disk.spell(path)).collect();
    let mut subject = Subject::new(Kind::Design, format!("the design in {}", names.join(", ")));
    let mut held = 0;
    for path in documents.iter().chain(&sources) {
        // With no design to go with them, sources are nothing to review.
        if sources.contains(path) && subject.files.is_empty() {
            break;
        }
        let mut file = disk.read(path)?;
        let side = file.new.as_mut().expect("a file on disk has a new side");
        side.mode = Mode::File;
        let is_too_large = matches!(side.content, Content::TooLarge(_));
        held += file.new_text().len();
        if is_too_large || held > MAX_BYTES {
            return Err(Error::new(format!("the documents are over {} KB together", MAX_BYTES >> 10))
                .hint("Name fewer sources, or review the design in parts."));
        }
        if !disk::is_blank(&file) {
            if sources.contains(path) {
                subject.references.push(file.path.clone());
            }
            subject.files.push(file);
        }
    }
    Ok(subject)
}
