//! What each kind of result says.

use gainsay::report::Format;
use serde_json::json;

use super::{PROSE, branch, each_verdict, full, objection, render, sarif_run};

#[test]
fn every_verdict_ends_the_text_and_leads_the_other_formats() {
    each_verdict(|sandbox, args, word, code| {
        let ran = sandbox.gainsay(&[args, &["--out", "../out"]].concat()).expect(code);
        let file = |extension| sandbox.read(format!("../out/gainsay-report.{extension}"));
        let text = file("txt");
        let last = text.lines().rfind(|line| !line.starts_with("Next: ")).unwrap();
        assert!(last.starts_with(&format!("{word}: ")), "{text}");
        assert_eq!(ran.stdout, if word == "error" { String::new() } else { file("txt") });
        assert!(file("md").starts_with(&format!("## gainsay {word}: ")));
        assert!(file("html").contains(&format!("<title>gainsay {word}: ")));
        let is_complete = matches!(word, "pass" | "fail" | "empty" | "exempt");
        assert!(file("sarif").contains(&format!("\"executionSuccessful\": {is_complete}")), "{word}");
        assert_eq!(file("sarif").contains("\"results\""), !matches!(word, "error" | "dry run"));
    });
}

#[test]
fn report_repeats_the_last_review_and_exits_0() {
    let sandbox = branch();
    sandbox.gainsay(&["report"]).expect(2).says("`gainsay review`");
    assert_eq!(sandbox.gainsay(&["report", "--format", "json"]).expect(2).json()["verdict"], "error");

    let panel = ["a", "b"].map(|name| sandbox.answering(name, objection("auth.py", "A banned user gets in")));
    let first = sandbox.review_by(&[&panel[0], &panel[1]], &[]).expect(1);
    assert!(first.stdout.contains("\nfail: 1 blocking finding\nNext: Fix what blocks"));
    let first = first.says("3 |         return True\n      |         ^^^^^^^^^^^\n");
    sandbox.take_prompts();
    assert_eq!(sandbox.gainsay(&["report"]).expect(0).stdout, first.stdout);
    assert!(sandbox.take_prompts().is_empty());

    sandbox.gainsay(&["accept", "--reason", "an outage"]).expect(0);
    sandbox.gainsay(&["report", "--format", "MD"]).expect(0).says("**Accepted:**").says("an outage");
}

#[test]
fn json_is_one_object_after_an_interrupt() {
    let sandbox = branch();
    sandbox.script("stop", "kill $(cat \"$1\"); sleep 60");
    let pid = sandbox.root.join("pid").display().to_string();
    let ran =
        sandbox.sh(&format!("echo $$ > {pid}; exec gainsay review --format json --reviewer 'a=stop {pid}'"));
    assert_eq!(ran.json()["reason"], "interrupted");
}

#[test]
fn a_dry_run_shows_the_range_and_the_very_prompt() {
    let sandbox = branch();
    let dry = sandbox.review(&["--dry-run"]).expect(0).never_says("inconclusive");
    let dry = dry.says(&sandbox.git("rev-parse main")).says(&sandbox.git("rev-parse HEAD^{tree}"));
    sandbox.review(&[]).expect(0);
    assert!(dry.stdout.contains(&sandbox.take_prompts()[0].1));
}

#[test]
fn every_part_of_a_full_report_is_shown_once() {
    let parts = "f0000001|f0000002|f0000003|f0000004|f0000005|f0000006|f0000007|Banned users are refused|\
        with a live session|Refuse instead|The ban test is inverted|Severity: critical|awaits a ruling|\
        The caller checks it|routes.py:2|Only owners reach this|pre-existing|on a removed line|The proxy logs it|\
        cache.keep()|It is tested now|conf.py:4|gainsay waive s0000001|A test key|An outage|routes.py:12|\
        It holds a migration|bandit unavailable|(ruff F401) os is unused|make test|1 failed|\
        Build the small version|Buy one|It may be slow|Both free and paid|Who owns it|A ban holds at once|\
        blob.bin|model-one|12.3 s|4567|$0.09|2 files, 9876 bytes, 3 masked|c login|The invariants differ|\
        access check is inverted";
    for format in [Format::Markdown, Format::Html] {
        let shown = render(&full(), format);
        for part in parts.split('|') {
            assert_eq!(shown.matches(part).count(), 1, "{part} in\n{shown}");
        }
    }
}

#[test]
fn a_stale_review_is_headed_as_one() {
    let report = json!({"verdict": "inconclusive", "reason": "the head moved", "stale": true});
    assert!(render(&report, Format::Text).starts_with("stale: "));
    assert_eq!(sarif_run(&report)["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn a_design_shows_its_fingerprint() {
    let fingerprint = gainsay::text::digest(["a design"]);
    let report = json!({"verdict": "pass", "kind": "design", "fingerprint": fingerprint});
    for format in PROSE {
        assert!(render(&report, format).contains(&fingerprint));
    }
}

#[test]
fn sarif_raises_errors_only_for_what_blocks_and_no_alert_for_what_is_dismissed() {
    let run = sarif_run(&full());
    let rows = run["results"].as_array().unwrap().iter().map(|result| {
        let line = &result["locations"][0]["physicalLocation"]["region"]["startLine"];
        json!([result["ruleId"], result["level"], line])
    });
    let expected = json!([
        ["verified", "error", 3],
        ["human-decision", "warning", 10],
        ["advisory", "note", 20],
        ["secret", "error", 4],
        ["lead", "note", 1],
    ]);
    let dismissed = run["properties"]["findings"].as_array().unwrap().iter().map(|one| &one["disposition"]);
    assert_eq!(dismissed.collect::<Vec<_>>(), ["disputed", "waived", "rejected"]);
    assert_eq!(json!(rows.collect::<Vec<_>>()), expected);
    assert_eq!(run["properties"]["reviewers"][0]["tokens"], 4567);
}

#[test]
fn every_sarif_result_has_a_file_and_a_line() {
    let mut report = full();
    let finding = &mut report["findings"][1];
    finding["file"] = "".into();
    finding["line"] = json!(null);
    finding["anchored"] = false.into();
    let run = sarif_run(&report);
    let place = &run["results"][1]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], report["coverage"]["reviewed"][0]);
    assert_eq!(place["region"]["startLine"], 1);
}
