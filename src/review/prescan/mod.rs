//! Cheap, offline looks at the changed lines, whose results reviewers get as leads.
//!
//! One look is built in, for what a model cannot see or is likely to miss: conflict markers and
//! invisible characters. `linters` runs the outside ones that are on PATH. A lead never blocks; a
//! reviewer must confirm it as a finding.

mod linters;

use std::collections::BTreeSet;

use super::outcome::{Lead, Prescan, Tool, ToolState};
use crate::change::FileChange;
use crate::mask::mask_data;

const BUILT_IN: &str = "gainsay";
/// More leads than this from one file are one problem.
const MAX_PER_FILE: usize = 25;

/// `files` are masked. `semgrep_rules` are the project's own, from its base commit.
pub fn run(files: &[&FileChange], semgrep_rules: Option<&[u8]>) -> Prescan {
    let mut leads: BTreeSet<_> = files.iter().flat_map(|file| built_in(file).take(MAX_PER_FILE)).collect();
    let mut tools = vec![Tool { name: BUILT_IN.into(), state: ToolState::Complete }];
    std::thread::scope(|scope| {
        let applicable = linters::ALL.iter().filter(|linter| files.iter().any(|file| linter.reads(file)));
        let running: Vec<_> = applicable
            .map(|linter| (linter.name, scope.spawn(|| linter.run(files, semgrep_rules))))
            .collect();
        for (name, run) in running {
            let (state, found) = run.join().expect("running a linter does not panic");
            tools.push(Tool { name: name.into(), state });
            leads.extend(found);
        }
    });
    let mut leads: Vec<_> = leads.into_iter().collect();
    leads.dedup_by(|a, b| (&a.file, a.line, &a.tool, &a.rule) == (&b.file, b.line, &b.tool, &b.rule));
    let by_file =
        leads.chunk_by(|a, b| a.file == b.file).flat_map(|leads| leads.iter().take(MAX_PER_FILE).cloned());
    Prescan { tools, leads: mask_data(&by_file.collect()) }
}

fn built_in(file: &FileChange) -> impl Iterator<Item = Lead> {
    let added = file.new_text().lines().enumerate().filter(|(at, _)| file.adds_line(*at));
    added.filter_map(|(at, line)| {
        let (rule, message) = fault_in(line)?;
        Some(Lead {
            file: file.path.clone(),
            line: at + 1,
            tool: BUILT_IN.into(),
            rule: rule.into(),
            message,
        })
    })
}

/// The name of the rule that a line breaks, and what to say of it.
fn fault_in(line: &str) -> Option<(&'static str, String)> {
    if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") {
        return Some(("conflict-marker", "a merge conflict marker was left in".into()));
    }
    if line.is_ascii() {
        return None;
    }
    let spelled = |c: char| format!("U+{:04X}", u32::from(c));
    if let Some(c) = line.chars().find(|c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')) {
        return Some((
            "bidirectional-character",
            format!("{} makes this line read differently than it runs", spelled(c)),
        ));
    }
    let c = line.chars().find(|&c| is_invisible(c))?;
    Some(("invisible-character", format!("{} is in this line but cannot be seen", spelled(c))))
}

/// The two joiners are left out: emoji and many scripts need them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{3164}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}
