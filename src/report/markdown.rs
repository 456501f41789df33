//! GitHub-flavoured Markdown, cut to a size if need be.

use std::fmt::Write;

use super::page::{Block, Entry, FEW, Line, Page, Section, Source, Span};
use crate::text::count;

/// Enough for the line that says how much was left out.
const NOTICE_BYTES: usize = 100;
const LONG_RUN: usize = 40;

/// Markdown in pieces, any of which can be left out without changing how the others render.
type Pieces = Vec<String>;

pub fn page(page: &Page, limit: usize) -> String {
    let mut head = vec![format!("## gainsay {}: {}\n\n", page.word, line(&page.reason))];
    head.extend(page.next.iter().map(|step| format!("**Next:** {}\n\n", line(step))));
    head.extend(page.facts.iter().flat_map(block));
    fit([head].into_iter().chain(page.sections.iter().map(section)).collect(), limit)
}

pub fn finding(finding: &Entry, limit: usize) -> String {
    fit(vec![entry(finding, "")], limit)
}

/// Small groups stay whole, and the large ones share what room is left.
fn fit(mut groups: Vec<Pieces>, mut room: usize) -> String {
    let size = |pieces: &Pieces| pieces.iter().map(String::len).sum::<usize>();
    let mut by_size: Vec<_> = groups.iter_mut().collect();
    by_size.sort_by_cached_key(|pieces| size(pieces));
    for (waiting, pieces) in (1..=by_size.len()).rev().zip(by_size) {
        if size(pieces) > room / waiting {
            let mut share = (room / waiting).saturating_sub(NOTICE_BYTES);
            let before = pieces.len();
            pieces.retain(|piece| share.checked_sub(piece.len()).map(|left| share = left).is_some());
            let left_out = count(before - pieces.len(), "more item");
            pieces.push(format!("\n_{left_out} did not fit. Run `gainsay report` for everything._\n\n"));
        }
        room = room.saturating_sub(size(pieces));
    }
    format!("{}\n", groups.concat().concat().trim_end())
}

fn section(section: &Section) -> Pieces {
    let gist = if section.gist.is_empty() { String::new() } else { format!(": {}", line(&section.gist)) };
    let mut pieces = vec![format!("### {}{gist}\n\n", section.title)];
    pieces.extend(section.blocks.iter().flat_map(block));
    pieces.extend(section.entries.iter().map(|one| entry(one, "#### ").concat()));
    pieces
}

fn entry(entry: &Entry, heading: &str) -> Pieces {
    let mut pieces = vec![format!("{heading}**{}:** {}\n\n", entry.label, line(&entry.title))];
    if !entry.facts.is_empty() {
        pieces.push(format!("{}\n\n", line(&entry.facts)));
    }
    pieces.extend(entry.source.as_ref().map(source));
    pieces.extend(entry.blocks.iter().flat_map(block));
    pieces
}

fn source(source: &Source) -> String {
    let width = (source.first_line + source.lines.len() - 1).to_string().len();
    let rows = source.rows().map(|(number, is_marked, text)| {
        format!("{} {number:width$} | {text}\n", if is_marked { '>' } else { ' ' })
    });
    fenced(&rows.collect::<String>())
}

fn block(block: &Block) -> Pieces {
    match block {
        Block::Field(label, value) => vec![format!("**{}:** {}\n\n", line(label), line(value))],
        Block::List(label, items) => {
            let items = items.iter().map(|item| format!("- {}\n", line(item)));
            [format!("**{}:**\n\n", line(label))].into_iter().chain(items).chain(["\n".into()]).collect()
        }
        Block::Names(label, names) => {
            let listed = names.iter().map(|name| code(name)).collect::<Vec<_>>().join(", ");
            let label = line(label);
            let total = names.len();
            match total {
                ..=FEW => vec![format!("**{label}:** {listed}\n\n")],
                _ => vec![
                    format!("**{label}:** {total} in all\n\n"),
                    format!("<details><summary>Show them</summary>\n\n{listed}\n\n</details>\n\n"),
                ],
            }
        }
        Block::Table(rows) => {
            // A pipe ends a cell even inside code.
            let cell = |cell: &Line| format!("| {} ", line(cell).replace('|', "\\|"));
            let mut lines: Vec<_> = rows.iter().map(|row| row.iter().map(cell).collect::<String>()).collect();
            lines.insert(1, "|---".repeat(rows[0].len()));
            vec![lines.join("|\n") + "|\n\n"]
        }
        Block::Output(text) | Block::Verbatim(text) => vec![fenced(text)],
    }
}

fn line(line: &Line) -> String {
    let mut out = String::new();
    for span in &line.0 {
        let piece = match span {
            Span::Words(text) => text.split(' ').map(word).collect::<Vec<_>>().join(" "),
            Span::Code(text) | Span::Command(text) => code(text),
            Span::Break => "<br>".into(),
        };
        // Two fences that touched would be read as one.
        if out.ends_with('`') && piece.starts_with('`') {
            out.push(' ');
        }
        out.push_str(&piece);
    }
    // What would begin a list, a rule or indented code, were the line to start a paragraph.
    let out = out.trim_start();
    let (digits, rest) = out.split_at(out.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    let is_marker = match digits {
        "" => rest.starts_with("+") || rest.starts_with("- ") || rest.starts_with("--"),
        _ => matches!(rest.split([' ', '\t']).next(), Some("." | ")")),
    };
    format!("{digits}{}{rest}", if is_marker { "\\" } else { "" })
}

/// GitHub finds mentions, references, addresses and emoji after it has undone escapes, so only code
/// keeps those as text.
fn word(word: &str) -> String {
    let lower = word.to_ascii_lowercase();
    let precedes =
        |mark: &str, next: fn(char) -> bool| lower.split(mark).skip(1).any(|rest| rest.starts_with(next));
    let is_live = precedes("@", |_| true)
        || ["#", "gh-"].iter().any(|mark| precedes(mark, |c| c.is_ascii_digit()))
        || ["://", "www."].iter().any(|mark| lower.contains(mark))
        || lower
            .split(':')
            .skip(1)
            .collect::<Vec<_>>()
            .split_last()
            .is_some_and(|(_, inner)| inner.iter().any(|name| !name.is_empty()));
    if is_live {
        return code(word);
    }
    word.chars().fold(String::new(), |mut out, c| {
        let _ = match c {
            '<' => write!(out, "&lt;"),
            '>' => write!(out, "&gt;"),
            '&' => write!(out, "&amp;"),
            '`' => write!(out, "&#96;"),
            '\\' | '*' | '_' | '[' | ']' | '~' | '#' | '$' => write!(out, "\\{c}"),
            _ => write!(out, "{c}"),
        };
        out
    })
}

fn code(text: &str) -> String {
    let (fence, text) = fence(text, 1);
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

fn fenced(text: &str) -> String {
    let (fence, text) = fence(text, 3);
    format!("{fence}text\n{}\n{fence}\n\n", text.strip_suffix('\n').unwrap_or(&text))
}

/// More backticks than any run of them in the text, and that text. GitHub's parser does not count
/// very long runs, so those are spelled out.
fn fence(text: &str, at_least: usize) -> (String, String) {
    let text = text.replace(&"`".repeat(LONG_RUN), &"\\u{60}".repeat(LONG_RUN));
    ("`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max)), text)
}
