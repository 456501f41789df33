//! One top-level key of a TOML file.
//!
//! The parser only finds the value, which is then replaced in the text. The value that it replaced goes
//! into the ledger, and comes back on uninstall unless someone has changed ours.

use std::ops::Range;

use toml_edit::Document;

use super::content::{Fault, line_end, line_number, line_start, next_line, spliced};
use super::undo::{Applied, Undo};

pub fn set(text: &str, key: &str, value: &str, earlier: Option<&Undo>) -> Result<Applied, Fault> {
    let document = parse(text)?;
    let span = span(&document, key);
    let found = span.clone().map(|span| &text[span]);
    let previous = match earlier {
        Some(Undo::Setting { value: ours, previous, .. }) if found == Some(ours) => previous.clone(),
        _ if found == Some(value) => return Ok(Applied::Theirs),
        _ => found.map(Into::into),
    };
    let changed = match span {
        Some(span) => spliced(text, span, value),
        None => {
            // After a table's header, the key would belong to that table.
            let has_tables = document.iter().any(|(_, item)| !item.is_value());
            let at =
                if has_tables || !text.ends_with('\n') { line_start(text.as_bytes(), 0) } else { text.len() };
            spliced(text, at..at, &format!("{key} = {value}{}", line_end(text.as_bytes())))
        }
    };
    Ok(Applied::Done(changed.into(), Undo::Setting { key: key.into(), value: value.into(), previous }))
}

/// A value that someone has changed since is theirs, and stays.
pub fn restore(text: &str, key: &str, ours: &str, previous: Option<&str>) -> Result<String, Fault> {
    let Some(span) = span(&parse(text)?, key).filter(|span| text[span.clone()] == *ours) else {
        return Ok(text.into());
    };
    let line = line_start(text.as_bytes(), span.start)..next_line(text.as_bytes(), span.end);
    Ok(match previous {
        Some(previous) => spliced(text, span, previous),
        None => spliced(text, line, ""),
    })
}

fn parse(text: &str) -> Result<Document<&str>, Fault> {
    Document::parse(text).map_err(|error| {
        format!("line {} is not valid TOML", line_number(text, error.span().map_or(0, |span| span.start)))
    })
}

fn span(document: &Document<&str>, key: &str) -> Option<Range<usize>> {
    document.get(key)?.as_value()?.span()
}
