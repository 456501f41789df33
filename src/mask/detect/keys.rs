//! Private keys: whole, in strings, or only the part that a patch shows. A key is the lines of base64
//! that follow its header or precede its footer, whatever quotes and signs stand between them.

use std::ops::Range;

use memchr::memmem::find_iter;

use super::{Certainty, Hit, after, before, is_base64, random, runs};

const RULE: &str = "private-key";
const LABELS: [&str; 3] = ["PRIVATE KEY", "OpenVPN Static key", "Private-Lines: "];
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
        let parts = if marker.contains("END ") && !marker.contains("BEGIN ") {
            let from = index.checked_sub(1).map_or(0, |index| labels[index]);
            let body = before(text, at, LONGEST_KEY.min(at - from));
            let body = body.rsplit_once("END ").map_or(body, |(body, _)| body);
            let body = body.rsplit("END ").next().unwrap_or(body);
            let start = super::range_in(text, body).start;
            let mut parts =
                adjoining(text, start + body.len(), lines(text, start..start + body.len()).into_iter().rev());
            parts.reverse();
            parts
        } else if marker.contains("BEGIN ") || text[at..].starts_with(LABELS[2]) {
            let until = labels.get(index + 1).map_or(text.len(), |&next| next);
            let body = after(text, at, LONGEST_KEY.min(until - at));
            let body =
                ["END ", "BEGIN "].iter().fold(body, |body, stop| body.split(stop).next().unwrap_or(body));
            adjoining(text, at, lines(text, at..at + body.len()).into_iter())
        } else {
            continue;
        };
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { continue };
        let around = [marker, after(text, at, 48), before(text, first.start, WIDEST_GAP + 48)];
        let is_encrypted = around.iter().any(|stretch| stretch.contains("ENCRYPTED"));
        let is_usable = parts.iter().map(Range::len).sum::<usize>() >= 40 && !is_encrypted;
        let certainty = if is_usable { Certainty::Sure } else { Certainty::Likely };
        hits.push(Hit::new(first.start..last.end + short_last_line(&text[last.end..]), RULE, certainty));
        // Each line on its own too, so that it is known when it turns up alone.
        hits.extend(parts.into_iter().map(|part| Hit::new(part, RULE, Certainty::Likely)));
    }
    hits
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
    let end = blanked.rfind(|c: char| c.is_ascii_alphanumeric() || c == '=');
    end.filter(|_| is_one_line).map_or(0, |end| end + 1)
}
