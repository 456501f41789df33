//! GitHub-flavoured Markdown, cut to a size if need be.
//!
//! Models wrote much of the text, and GitHub acts on what it finds in a comment. So every word is
//! escaped, or set as code where an escape would not stop a mention or a link.

use super::page::{Block, Entry, FEW, Line, Page, Section, Source, Span};
use crate::text::count;

/// Enough for the line that says how much was left out.
const NOTICE_BYTES: usize = 100;
const LONG_RUN: usize = 40;

/// Markdown in pieces, any of which can be left out without changing how the others render.
type Chunks = Vec<String>;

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
fn fit(mut groups: Vec<Chunks>, mut room: usize) -> String {
    let mut by_size: Vec<_> = groups.iter_mut().collect();
    by_size.sort_by_cached_key(|chunks| size(chunks));
    let mut waiting = by_size.len();
    for chunks in by_size {
        let share = room / waiting;
        if size(chunks) > share {
            cut_down(chunks, share);
        }
        room = room.saturating_sub(size(chunks));
        waiting -= 1;
    }
    format!("{}\n", groups.concat().concat().trim_end())
}

fn size(chunks: &[String]) -> usize {
    chunks.iter().map(String::len).sum()
}

/// Drops each chunk for which no room is left, and says how many that were.
fn cut_down(chunks: &mut Chunks, room: usize) {
    let mut room = room.saturating_sub(NOTICE_BYTES);
    let mut left_out = 0;
    for chunk in std::mem::take(chunks) {
        if chunk.len() <= room {
            room -= chunk.len();
            chunks.push(chunk);
        } else {
            left_out += 1;
        }
    }
    let left_out = count(left_out, "more item");
    chunks.push(format!("\n_{left_out} did not fit. Run `gainsay report` for everything._\n\n"));
}

fn section(section: &Section) -> Chunks {
    let gist = if section.gist.is_empty() { String::new() } else { format!(": {}", line(&section.gist)) };
    let mut chunks = vec![format!("### {}{gist}\n\n", section.title)];
    chunks.extend(section.blocks.iter().flat_map(block));
    chunks.extend(section.entries.iter().map(|one| entry(one, "#### ").concat()));
    chunks
}

fn entry(entry: &Entry, heading: &str) -> Chunks {
    let mut chunks = vec![format!("{heading}**{}:** {}\n\n", entry.label, line(&entry.title))];
    if !entry.facts.is_empty() {
        chunks.push(format!("{}\n\n", line(&entry.facts)));
    }
    chunks.extend(entry.source.as_ref().map(source));
    chunks.extend(entry.blocks.iter().flat_map(block));
    chunks
}

fn source(source: &Source) -> String {
    let width = (source.first_line + source.lines.len() - 1).to_string().len();
    let rows = source.rows().map(|(number, is_marked, text)| {
        format!("{} {number:width$} | {text}\n", if is_marked { '>' } else { ' ' })
    });
    fenced(&rows.collect::<String>())
}

fn block(block: &Block) -> Chunks {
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
        let chunk = match span {
            Span::Words(text) => text.split(' ').map(word).collect::<Vec<_>>().join(" "),
            Span::Code(text) | Span::Command(text) => code(text),
            Span::Break => "<br>".into(),
        };
        // Two fences that touched would be read as one.
        if out.ends_with('`') && chunk.starts_with('`') {
            out.push(' ');
        }
        out.push_str(&chunk);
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

fn word(word: &str) -> String {
    if github_acts_on(word) {
        return code(word);
    }
    let mut escaped = String::new();
    for c in word.chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '`' => escaped.push_str("&#96;"),
            '\\' | '*' | '_' | '[' | ']' | '~' | '#' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// GitHub finds these after it has undone escapes, so only code keeps them as text.
fn github_acts_on(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    let has_after =
        |mark: &str, next: fn(char) -> bool| lower.split(mark).skip(1).any(|rest| rest.starts_with(next));
    let is_mention = has_after("@", |_| true);
    let is_reference = has_after("#", |c| c.is_ascii_digit()) || has_after("gh-", |c| c.is_ascii_digit());
    let is_address = lower.contains("://") || lower.contains("www.");
    let parts: Vec<_> = lower.split(':').collect();
    let is_emoji = match &parts[..] {
        [_, between_colons @ .., _] => between_colons.iter().any(|name| !name.is_empty()),
        _ => false,
    };
    is_mention || is_reference || is_address || is_emoji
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
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    ("`".repeat(at_least.max(longest_run + 1)), text)
}
