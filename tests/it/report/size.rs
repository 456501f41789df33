//! Reports of many findings.

use gainsay::report::{self, Format};
use serde_json::{Value, json};

use super::{full, parse, render};

fn with_findings(count: usize) -> Value {
    let mut report = full();
    let first = report["findings"][0].clone();
    report["findings"].as_array_mut().unwrap().splice(..1, vec![first; count]);
    report
}

#[test]
fn a_comment_that_is_too_long_keeps_every_section_and_says_what_it_left_out() {
    let comment = report::markdown_comment(&parse(&with_findings(200)));
    let comment = comment.as_str();
    assert!((60_000..=64_512).contains(&comment.len()), "{}", comment.len());
    let shown = comment.matches("`f0000001`").count();
    assert!(comment.contains(&format!("_{} more items did not fit.", 200 - shown)));
    assert!(["**Next:**", "f0000002", "blob.bin", "model-one"].iter().all(|part| comment.contains(part)));
}

#[test]
fn a_comment_that_fits_is_whole() {
    assert_eq!(report::markdown_comment(&parse(&full())).as_str(), render(&full(), Format::Markdown));
}

#[test]
fn an_inline_comment_fits_and_keeps_its_claim() {
    let mut report = full();
    report["findings"][0]["scenario"] = json!("<&> ".repeat(10_000));
    let comment = report::markdown_finding(&parse(&report).findings[0]);
    assert!(comment.as_str().starts_with("**high:** A banned user is allowed in"));
    assert!(comment.as_str().contains("Refuse instead") && comment.as_str().len() < 65_536);
}

#[test]
fn the_terminal_view_counts_the_paths_that_it_leaves_out() {
    let paths: Vec<_> = (100..400).map(|number| format!("src/file{number}.py")).collect();
    let files: Vec<_> = paths.iter().map(|path| json!({"path": path, "reason": "binary"})).collect();
    let report = json!({"verdict": "pass", "coverage": {"unreviewed": files}});
    assert!(render(&report, Format::Text).contains("src/file110.py and 289 more\n"));
    assert!(render(&report, Format::Markdown).contains("src/file399.py"));
}
