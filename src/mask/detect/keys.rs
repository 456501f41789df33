//! Private keys: whole, in strings, or only the part that a patch shows. A key is the lines of base64
//! that follow its header or precede its footer, whatever quotes and signs stand between them.

use std::ops::Range;

use memchr::memmem::find_iter;

use super::hit::{Certainty, Hit, Rule};
use super::random;
use super::slices::{after, before, is_base64, range_in, runs};

const PUTTY_LABEL: &str = "Private-Lines: ";
const LABELS: [&str; 3] = ["PRIVATE KEY", "OpenVPN Static key", PUTTY_LABEL];
/// The most visible characters between two lines of a key: quotes, `+`, or an encrypted key's headers.
const WIDEST_GAP: usize = 120;
/// Enough for a 16,384-bit key with deep indentation.
const LONGEST_KEY: usize = 32 << 10;

pub(super) fn find(text: &str) -> Vec<Hit> {
    let mut labels: Vec<_> =
        LABELS.iter().flat_map(|label| find_iter(text.as_bytes(), label.as_bytes())).collect();
    labels.sort_unstable();
    let mut hits = Vec::new();
    for (index, &at) in labels.iter().enumerate() {
        let marker = before(text, at, 24);
        // Neither search goes past the next label, which keeps the whole scan linear.
        let parts = if marker.contains("END ") && !marker.contains("BEGIN ") {
            let previous_label = if index == 0 { 0 } else { labels[index - 1] };
            lines_before_footer(text, at, previous_label)
        } else if marker.contains("BEGIN ") || text[at..].starts_with(PUTTY_LABEL) {
            let next_label = labels.get(index + 1).copied().unwrap_or(text.len());
            lines_after_header(text, at, next_label)
        } else {
            continue;
        };
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { continue };
        let around = [marker, after(text, at, 48), before(text, first.start, WIDEST_GAP + 48)];
        let is_encrypted = around.iter().any(|stretch| stretch.contains("ENCRYPTED"));
        let is_usable = parts.iter().map(Range::len).sum::<usize>() >= 40 && !is_encrypted;
        let certainty = if is_usable { Certainty::Sure } else { Certainty::Likely };
        hits.push(Hit::new(
            first.start..last.end + short_last_line(&text[last.end..]),
            Rule::PrivateKey,
            certainty,
        ));
        // Each line on its own too, so that it is known when it turns up alone.
        hits.extend(parts.into_iter().map(|part| Hit::new(part, Rule::PrivateKey, Certainty::Likely)));
    }
    hits
}

fn lines_after_header(text: &str, label: usize, next_label: usize) -> Vec<Range<usize>> {
    let mut body = after(text, label, LONGEST_KEY.min(next_label - label));
    for marker in ["END ", "BEGIN "] {
        body = body.split(marker).next().unwrap_or(body);
    }
    adjoining(text, label, lines(text, label..label + body.len()).into_iter())
}

fn lines_before_footer(text: &str, label: usize, previous_label: usize) -> Vec<Range<usize>> {
    let body = before(text, label, LONGEST_KEY.min(label - previous_label));
    let body = body.rsplit_once("END ").map_or(body, |(body, _footer)| body);
    // What is before an earlier footer belongs to another block.
    let body = range_in(text, body.rsplit("END ").next().unwrap_or(body));
    let mut parts = adjoining(text, body.end, lines(text, body).into_iter().rev());
    parts.reverse();
    parts
}

/// The runs within `range` that could be lines of a key.
fn lines(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let found = runs(&text[range.clone()], 16, is_base64).map(|run| {
        let start = range.start + run.start;
        start + usize::from(text[..start].ends_with('\\'))..range.start + run.end
    });
    let stands_alone = |run: &Range<usize>| {
        let starts_line = before(text, run.start, 80).trim_end_matches([' ', '\t']).ends_with('\n');
        (starts_line && text[run.end..].starts_with(['\r', '\n'])) || text[..run.start].ends_with("\\n")
    };
    let is_body = |run: &Range<usize>| {
        let line = &text[run.clone()];
        line.contains(char::is_alphanumeric)
            && (random::is_odder_than(line, 12)
                || line.len() >= 60
                || line.starts_with("MII")
                || stands_alone(run))
    };
    found.filter(is_body).collect()
}

/// The lines that follow one another closely, starting from the marker at `from`.
fn adjoining(text: &str, mut from: usize, lines: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let is_close = |line: &Range<usize>| {
        let (gap, far_end) =
            if line.start >= from { (from..line.start, line.end) } else { (line.end..from, line.start) };
        from = far_end;
        text[gap].bytes().filter(|byte| !byte.is_ascii_whitespace()).count() <= WIDEST_GAP
    };
    lines.take_while(is_close).collect()
}

/// How far a last line that is too short to tell by itself reaches into `rest`.
fn short_last_line(rest: &str) -> usize {
    let Some((tail, _)) = after(rest, 0, WIDEST_GAP).split_once("---") else { return 0 };
    let blanked = tail.replace("\\n", "  ").replace("\\r", "  ");
    let is_one_line =
        blanked.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1).count() <= 4;
    if !is_one_line {
        return 0;
    }
    blanked.rfind(|c: char| c.is_ascii_alphanumeric() || c == '=').map_or(0, |end| end + 1)
}
