//! The text report is short, and still hides nothing that bears on the verdict.

use gainsay::report::Format;
use serde_json::{Value, json};

use super::{branch, full, render};

/// Six findings that block, as two reviewers put them, with their look-ups.
fn six(claim_words: usize, scenario_words: usize) -> Value {
    let mut report = full();
    let finding = |number: usize| {
        let mut finding = report["findings"][0].clone();
        finding["id"] = json!(format!("f000000{number}"));
        finding["file"] = json!(format!("src/billing/invoices/part{number}.py"));
        finding["claim"] = json!(format!("{}claim{number}", "wrong ".repeat(claim_words)));
        finding["scenario"] = json!(format!("{}scenario{number}", "first ".repeat(scenario_words)));
        finding["recommendation"] = json!("mend ".repeat(40));
        finding
    };
    let findings: Vec<_> = (1..=6).map(finding).collect();
    let look_up = json!({"tool": "read", "path": "src/routes.py", "side": "new", "bytes": 900, "masked": 0});
    let reviewer = |name: &str| {
        json!({"name": name, "status": "ok", "model": "some-model-5.5", "cost": 0.31, "could_look": true,
               "looked_up": vec![look_up.clone(); 30]})
    };
    let next = ["Fix what blocks, then run `gainsay review`.", &"If one is wrong, dispute it. ".repeat(5)];
    report = json!({
        "verdict": "fail", "reason": "6 blocking findings", "next": next, "findings": findings,
        "subject": "the working tree since its fork from main", "base": report["base"], "tree": report["tree"],
        "intent": "Do it. ".repeat(200), "reviewers": [reviewer("claude"), reviewer("codex")],
    });
    report
}

#[test]
fn six_findings_take_4_kb_and_each_can_be_fixed_from_it() {
    for (claim_words, scenario_words) in [(8, 10), (20, 35), (25, 50)] {
        let report = six(claim_words, scenario_words);
        let shown = render(&report, Format::Text);
        assert!(shown.len() <= 4_000, "{} bytes", shown.len());
        for finding in report["findings"].as_array().unwrap() {
            for key in ["id", "file", "claim", "scenario"] {
                assert!(shown.contains(finding[key].as_str().unwrap()), "no {key} in\n{shown}");
            }
        }
        assert!(shown.starts_with("Verified: 6 findings"));
        assert!(
            shown.contains("In full: `gainsay report --format markdown`\nfail: 6 blocking findings\nNext: ")
        );
        let whole = render(&report, Format::Markdown);
        assert!(whole.contains("The ban test is inverted") && whole.contains("Looked up by codex"));
    }
}

#[test]
fn long_winded_findings_are_cut_where_it_shows() {
    let shown = render(&six(25, 400), Format::Text);
    assert!(shown.len() <= 4_000, "{} bytes", shown.len());
    assert_eq!(shown.matches("first …\n").count(), 6);
}

#[test]
fn every_open_finding_is_listed_and_the_minor_ones_are_counted() {
    let mut report = full();
    let [blocking, minor] = [0, 3].map(|at| vec![report["findings"][at].clone(); 40]);
    report["findings"] = json!([blocking, minor].concat());
    let shown = render(&report, Format::Text);
    assert_eq!(shown.matches("with a live session").count(), 40);
    assert_eq!(shown.matches("f0000004").count(), 8);
    assert!(shown.contains("Advisory: 40 findings"));
}

#[test]
fn what_weakens_a_verdict_stays_visible() {
    let mut report = full();
    report["verdict"] = json!("pass");
    report["single_vendor"] = json!(true);
    report["reviewers"][0]["could_look"] = json!(false);
    report["reviewers"][0]["model_asked"] = json!("model-two");
    let shown = render(&report, Format::Text);
    let parts = "could not look|asked: model-two|one vendor|blob.bin|The proxy logs it|A test key|An outage|\
        c login|1 failed|It holds a migration|The invariants differ|gainsay waive s0000001|3 values masked";
    for part in parts.split('|') {
        assert_eq!(shown.matches(part).count(), 1, "{part} in\n{shown}");
    }
}

#[test]
fn a_clean_pass_is_three_lines_and_one_of_progress() {
    let ran = branch().review(&[]).expect(0);
    let labels: Vec<_> = ran.stdout.lines().filter_map(|line| line.split(':').next()).collect();
    assert_eq!(labels, ["Subject", "Reviewers", "pass"]);
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
}

#[test]
fn an_unknown_cost_is_never_shown_as_nothing() {
    for cost in [json!(null), json!(0.0), json!(0.0004)] {
        let mut report = full();
        report["reviewers"][0]["cost"] = cost;
        for format in super::PROSE {
            assert!(!render(&report, format).replace('\\', "").contains("$0.00"));
        }
    }
    let sandbox = branch();
    sandbox.review(&[]).expect(0);
    sandbox.gainsay(&["stats"]).expect(0).says("unknown").never_says("$");
    assert_eq!(sandbox.gainsay(&["stats", "--format", "json"]).json()["reviewers"][0]["cost"], Value::Null);

    let call = |cost: Value| {
        json!({"reviewer": "a", "phase": "review", "status": "ok", "seconds": 1.0, "cost": cost,
               "packet": "", "bytes": 1, "paths": []})
    };
    let log = json!({"format": 1, "calls": [call(json!(0.5)), call(json!(0.0))]});
    sandbox.write(".git/gainsay/calls/0.json", log.to_string());
    sandbox.gainsay(&["stats"]).expect(0).says("$0.50 for 1 of the calls");
}
