//! Scores the merging of duplicate findings on recorded reviews. `docs/review.md` has the method.
//!
//!     cargo bench --profile dist --bench merging -- FINDINGS.jsonl

#![allow(clippy::print_stdout)]

use std::collections::{BTreeMap, BTreeSet};

use gainsay::review::merge::{WordVector, group};

/// The projects on which the weights and the threshold were chosen.
const TUNED_ON: [&str; 2] = ["discourse", "sentry"];

#[derive(serde::Deserialize)]
struct Row {
    pr: String,
    text: String,
    /// Absent on the rows that are the known defects themselves.
    tool: Option<String>,
    #[serde(default)]
    golden: BTreeSet<String>,
    #[serde(default)]
    not_golden: BTreeSet<String>,
}

#[derive(Default, Clone, Copy)]
struct Score {
    duplicates: usize,
    merged_rightly: usize,
    merged_wrongly: usize,
}

/// Whether two findings are known to be duplicates, or known to be distinct.
fn label(a: &Row, b: &Row) -> Option<bool> {
    let excludes = |a: &Row, b: &Row| {
        !a.golden.is_empty() && (!b.golden.is_empty() || a.golden.is_subset(&b.not_golden))
    };
    if a.golden.is_disjoint(&b.golden) {
        (excludes(a, b) || excludes(b, a)).then_some(false)
    } else {
        Some(true)
    }
}

fn score(findings: &[&(Row, WordVector)], score: &mut Score) {
    let tools: Vec<_> = findings.iter().map(|(row, _)| &row.tool).collect();
    let groups = group(&tools, |a, b| findings[a].1.likeness(&findings[b].1), |_, _| true);
    for (a, b) in
        (0..findings.len()).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| tools[a] != tools[b])
    {
        let is_merged = groups.iter().any(|group| group.contains(&a) && group.contains(&b));
        let label = label(&findings[a].0, &findings[b].0);
        score.duplicates += usize::from(label == Some(true));
        score.merged_rightly += usize::from(is_merged && label == Some(true));
        score.merged_wrongly += usize::from(is_merged && label == Some(false));
    }
}

fn main() {
    let Some(path) = std::env::args().skip(1).find(|arg| !arg.starts_with('-')) else {
        return println!("merging: skipped; give the path of findings.jsonl");
    };
    let mut by_pr = BTreeMap::<_, Vec<_>>::new();
    let mut tools = BTreeSet::new();
    for line in std::fs::read_to_string(path).expect("a readable file").lines() {
        let row: Row = serde_json::from_str(line).expect("a row of findings.jsonl");
        if let Some(tool) = &row.tool {
            tools.insert(tool.clone());
            let terms = WordVector::of(&row.text);
            by_pr.entry(row.pr.clone()).or_default().push((row, terms));
        }
    }
    let tools = Vec::from_iter(tools);
    let trios = (0..tools.len()).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let mut scores = BTreeMap::<_, Score>::new();
    for trio in trios {
        for (pr, findings) in &by_pr {
            let is_in_trio =
                |(row, _): &&(Row, WordVector)| trio.iter().any(|&at| row.tool.as_ref() == Some(&tools[at]));
            let findings: Vec<_> = findings.iter().filter(is_in_trio).collect();
            let part =
                if TUNED_ON.iter().any(|project| pr.starts_with(project)) { "tuned on" } else { "held out" };
            for part in [part, "all"] {
                score(&findings, scores.entry(part).or_default());
            }
        }
    }
    for (part, Score { duplicates, merged_rightly, merged_wrongly }) in scores {
        let percent = |whole: usize| 100.0 * merged_rightly as f64 / whole as f64;
        println!(
            "{part:8}  precision {:.1}  recall {:.1}",
            percent(merged_rightly + merged_wrongly),
            percent(duplicates)
        );
    }
}
