//! Finds the one answer in what a reviewer printed. Reasoning and echoes of the prompt are dropped, and
//! the rest is split into whole JSON objects and prose. The remains of another answer in the prose, or a
//! second answer that differs, make it a failure: a guess could turn a cut-off failure into a pass.

use std::collections::HashSet;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::excuse::is_excuse;
use super::fields::{FAIL, Fields, is_one_of};
use super::lenient::Lenient;
use super::reasoning;
use crate::mask::mask_data;
use crate::reviewer::Failure;

/// Several times what any model can write.
const MAX_ANSWER_BYTES: usize = 2 << 20;
/// Objects past this many are left as prose, where an answer among them counts as a broken one.
const MAX_OBJECTS: usize = 1000;
const MAX_TEXT_CHARS: usize = 4000;
/// A line of the prompt that is this long does not turn up in an answer by chance.
const TELLING_LINE: usize = 24;
/// Output this short that holds no answer may be an error message.
const SHORT_MESSAGE: usize = 400;

/// The answer in `output`, masked and bounded. What `output` repeats of `prompt` does not count.
pub fn read_answer<A: Answer>(output: &str, prompt: &str) -> Result<A, Failure> {
    if output.trim().is_empty() {
        return Err(Failure::Silent);
    }
    if output.len() > prompt.len() + MAX_ANSWER_BYTES {
        return Err(Failure::Flooded);
    }
    let own_words = without_echo(reasoning::after_marked(output), prompt);
    let SplitOutput { objects, mut prose, .. } = without_unopened_reasoning(&own_words, A::KEYS)?;
    if holds_key(&prose, A::KEYS) {
        return Err(Failure::Unparseable);
    }
    let mut answer = None;
    for fields in objects.iter().filter(|fields| fields.all(A::KEYS).next().is_some()) {
        let next = A::from_fields(fields)?;
        if answer.as_ref().is_some_and(|earlier| *earlier != next) {
            return Err(Failure::Unparseable);
        }
        answer = Some(next);
    }
    prose.extend(objects.iter().flat_map(Fields::remarks).flat_map(|remark| ["\n", remark]));
    match answer {
        Some(answer) if !answer.is_adverse() && is_excuse(&prose) => Err(Failure::Declined),
        // Masked first: a secret that has been cut may no longer be recognised.
        Some(answer) => Ok(bounded(&mask_data(&answer))),
        None if output.len() > SHORT_MESSAGE => Err(Failure::Unparseable),
        None => Err(Failure::described_by(output)
            .filter(|failure| matches!(failure, Failure::Auth | Failure::Quota | Failure::Refused))
            .unwrap_or(Failure::Unparseable)),
    }
}

/// With no opening mark it is less sure that what comes first is a draft. So it is not dropped if it
/// objects and the rest does not.
fn without_unopened_reasoning(text: &str, keys: &str) -> Result<SplitOutput, Failure> {
    let pieces = split(text);
    let Some(end) = reasoning::unopened_end(text, &pieces.spans) else { return Ok(pieces) };
    let (drafts, rest) = text.split_at(end);
    if holds_objection(drafts, keys) && !holds_objection(rest, keys) {
        return Err(Failure::Unparseable);
    }
    Ok(split(rest))
}

/// Drops all from the prompt's first line to its last, however the lines are decorated, and then
/// any other line of the prompt, unless it is plain JSON.
fn without_echo(output: &str, prompt: &str) -> String {
    let prompt_lines = || prompt.lines().map(str::trim);
    let mut telling = prompt_lines().filter(|line| line.len() >= TELLING_LINE && !line.starts_with('{'));
    let first = telling.next();
    let last = telling.next_back();
    let output = if first.is_some() { output.replace(prompt.trim(), "\n") } else { output.into() };
    let mut lines: Vec<_> = output.split_inclusive('\n').collect();
    let repeats = |line: &str, original: Option<&str>| {
        let line = line.trim_end().as_bytes();
        original.is_some_and(|original| {
            line[line.len().saturating_sub(original.len())..].eq_ignore_ascii_case(original.as_bytes())
        })
    };
    let start = lines.iter().position(|line| repeats(line, first));
    let end = lines.iter().rposition(|line| repeats(line, last)).filter(|end| Some(*end) > start);
    if start.or(end).is_some() {
        lines.drain(start.unwrap_or(0)..end.map_or(lines.len(), |end| end + 1));
    }
    let is_decorated =
        |line: &&str| !line.starts_with(['{', '}', '[', ']', '"']) && line.contains(['{', '"']);
    let copied: HashSet<_> = prompt_lines().filter(is_decorated).collect();
    lines.into_iter().filter(|line| !copied.contains(line.trim())).collect()
}

#[derive(Default)]
struct SplitOutput {
    /// The whole JSON objects.
    objects: Vec<Fields>,
    /// Where each of them stands.
    spans: Vec<Range<usize>>,
    /// All the rest.
    prose: String,
}

fn split(text: &str) -> SplitOutput {
    let mut pieces = SplitOutput::default();
    let mut done = 0;
    while pieces.objects.len() < MAX_OBJECTS
        && let Some(offset) = text[done..].find('{')
    {
        let start = done + offset;
        match object_at_start_of(&text.as_bytes()[start..]) {
            Ok((fields, length)) => {
                pieces.prose.push_str(&text[done..start]);
                done = start + length;
                if !fields.is_empty() {
                    pieces.objects.push(fields);
                    pieces.spans.push(start..done);
                }
            }
            Err(length) => {
                // The byte that ended this object may begin the next.
                let end = text.floor_char_boundary(start + length - 1).max(start + 1);
                pieces.prose.push_str(&text[done..end]);
                done = end;
            }
        }
    }
    pieces.prose.push_str(&text[done..]);
    pieces
}

/// An object and its length, or else how far the text is strict JSON. A lenient reading that fails may
/// have taken the start of the real answer for the inside of a string, so its length says nothing.
fn object_at_start_of(text: &[u8]) -> Result<(Fields, usize), usize> {
    let mut unread = text;
    if let Ok(fields) = Fields::deserialize(&mut serde_json::Deserializer::from_reader(&mut unread)) {
        return Ok((fields, text.len() - unread.len()));
    }
    let mut lenient = Lenient::new(text);
    match Fields::deserialize(&mut serde_json::Deserializer::from_reader(&mut lenient)) {
        Ok(fields) => Ok((fields, text.len() - lenient.unread.len())),
        Err(_) => Err(text.len() - unread.len()),
    }
}

/// What follows each of `keys` where it stands in quotes before a colon.
fn after_keys<'a>(text: &'a str, keys: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(':').zip(text.split(':').skip(1)).filter_map(|(before, after)| {
        let key = before.trim_end().strip_suffix(['"', '\''])?.rsplit(['"', '\'']).next()?;
        if is_one_of(key, keys) { Some(after) } else { None }
    })
}

/// Whether prose holds the remains of a broken or cut-off answer.
fn holds_key(prose: &str, keys: &str) -> bool {
    after_keys(prose, keys).next().is_some()
}

/// Whether a text holds an answer, or the start of one, that fails a change, lists a finding or upholds one.
fn holds_objection(text: &str, keys: &str) -> bool {
    after_keys(text, keys).any(|value| {
        let value = value.trim_start();
        if let Some(list) = value.strip_prefix('[') {
            return list.trim_start().starts_with('{');
        }
        let ends_word = |c: char| !c.is_alphanumeric() && !"_- ".contains(c);
        let word = value.trim_start_matches(['"', '\'']).split(ends_word).next().unwrap_or_default();
        is_one_of(word, FAIL) || is_one_of(word, "upheld confirmed")
    })
}

fn bounded<A: Answer>(answer: &A) -> A {
    fn cut(value: &mut Value) {
        match value {
            Value::String(text) => {
                text.truncate(text.char_indices().nth(MAX_TEXT_CHARS).map_or(text.len(), |(at, _)| at))
            }
            Value::Array(items) => items.iter_mut().for_each(cut),
            Value::Object(fields) => fields.values_mut().for_each(cut),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(answer).expect("answers serialize");
    cut(&mut value);
    serde_json::from_value(value).expect("cutting keeps the shape")
}

pub trait Answer: Serialize + DeserializeOwned + PartialEq {
    /// `GAINSAY_PHASE`.
    const PHASE: &'static str;
    /// An object with one of these keys is meant as an answer.
    const KEYS: &'static str;

    /// Valid under OpenAI's strict mode.
    fn schema() -> Value;
    fn from_fields(fields: &Fields) -> Result<Self, Failure>;
    /// Whether it stands even beside a statement that the reviewer could not see everything.
    fn is_adverse(&self) -> bool;
}
