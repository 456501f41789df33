//! `--out DIR`.

use super::{branch, objection};

#[test]
fn files_in_the_checkout_do_not_spoil_the_verdict() {
    let sandbox = branch();
    for _ in 0..2 {
        sandbox.review(&["--out", "build/reports"]).expect(0);
        assert_eq!(sandbox.git("status --porcelain"), "");
        sandbox.gainsay(&["gate"]).expect(0);
    }
    assert!(sandbox.read("build/reports/gainsay-report.html").starts_with("<!doctype html>"));
}

#[test]
fn a_folder_that_cannot_be_written_costs_no_call() {
    let sandbox = branch();
    let ran = sandbox
        .review(&["--out", "auth.py/x", "--format", "json"])
        .expect(2)
        .says("cannot write to auth.py/x");
    assert_eq!(ran.json()["verdict"], "error");
    assert!(sandbox.take_prompts().is_empty());
}

#[test]
fn a_folder_lost_during_the_review_loses_neither_the_report_nor_the_exit_code() {
    let sandbox = branch();
    let answer = objection("auth.py", "A banned user gets in");
    let out = sandbox.root.join("out");
    let spoiler = sandbox.reviewer("a", &format!("rm -r '{0}'; touch '{0}'; echo '{answer}'", out.display()));
    let ran = sandbox.review_by(&[&spoiler, &sandbox.answering("b", &answer)], &["--out", "../out"]);
    ran.expect(1).says("A banned user gets in").says("`gainsay report --out DIR`");
    sandbox.gainsay(&["report", "--out", "../other"]).expect(0);
    assert!(sandbox.read("../other/gainsay-report.md").contains("A banned user gets in"));
}

#[test]
fn other_files_are_kept_and_links_are_not_followed() {
    let sandbox = branch();
    sandbox.write("../out/report.md", "mine");
    sandbox.sh("ln -s report.md ../out/gainsay-report.md").expect(0);
    sandbox.review(&["--out", "../out"]).expect(0);
    assert_eq!(sandbox.read("../out/report.md"), "mine");
    assert!(sandbox.read("../out/gainsay-report.md").starts_with("## gainsay pass"));
}
