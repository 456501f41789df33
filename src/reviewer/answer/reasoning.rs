//! A reasoning model's drafts are not its answer. Each family marks them in its own way, and some servers
//! put the opening mark in the prompt, so that only the closing one is printed.

use std::ops::Range;

const MARKS: [(&str, &str); 15] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<reflection>", "</reflection>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis", "<|channel|>final"),
    ("<|channel>thought", "<channel|>"),
    // The ollama CLI.
    ("Thinking...\n", "...done thinking."),
];

/// What follows the marked reasoning at the start. Nothing does, if the reasoning never ends.
pub fn after_marked(output: &str) -> &str {
    let mut rest = output;
    loop {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let start = start.strip_prefix("<|start|>assistant").unwrap_or(start);
        let opens = |open: &str| start.get(..open.len()).is_some_and(|head| head.eq_ignore_ascii_case(open));
        let Some((_, close)) = MARKS.iter().find(|(open, _)| opens(open)) else { return rest };
        let mut windows = start.as_bytes().windows(close.len());
        match windows.position(|window| window.eq_ignore_ascii_case(close.as_bytes())) {
            Some(at) => rest = &start[at + close.len()..],
            None => return "",
        }
    }
}

/// Where reasoning ends that has only its closing mark. A mark that the reviewer quotes, in one of
/// `objects` or in the middle of a sentence, ends nothing.
pub fn unopened_end(text: &str, objects: &[Range<usize>]) -> Option<usize> {
    let is_quoted = |start: usize, end: usize| {
        let next = text[end..].trim_start_matches([' ', '\t']);
        let leads_on =
            next.is_empty() || ["\n", "\r", "{", "```", "<|"].iter().any(|one| next.starts_with(one));
        let object = objects.get(objects.partition_point(|object| object.end <= start));
        object.is_some_and(|object| object.contains(&start)) || !(leads_on || text[..start].ends_with('\n'))
    };
    let ends = MARKS.iter().filter_map(|(_, close)| {
        let mut places = text.match_indices(close).map(|(start, _)| (start, start + close.len()));
        places.find(|(start, end)| !is_quoted(*start, *end)).map(|(_, end)| end)
    });
    ends.min()
}
