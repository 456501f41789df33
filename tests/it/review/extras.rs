//! Pre-scan, checks, context commands, the fallback reviewer and the summary.

use super::*;

#[test]
fn built_in_leads_reach_reviewers_and_a_missing_linter_fails_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "<<<<<<< ours\nx = 1 # \u{202e}evil\ny\u{200b} = 2\n");
    let report = sandbox.review(&["--format", "json"]).expect(0).json();
    let rules: Vec<_> =
        report["prescan"]["leads"].as_array().unwrap().iter().map(|lead| &lead["rule"]).collect();
    assert_eq!(rules, ["conflict-marker", "bidirectional-character", "invisible-character"]);
    assert_eq!(report["prescan"]["tools"][1], json!({"name": "ruff", "state": "unavailable"}));
    assert!(sandbox.take_prompts()[0].1.contains("a.py:1 gainsay conflict-marker"));

    sandbox.script("ruff", "echo crashed; exit 2");
    assert_eq!(
        sandbox.review(&["--format", "json"]).expect(0).json()["prescan"]["tools"][1]["state"],
        "partial"
    );
    assert_eq!(
        sandbox.review(&["--no-prescan", "--format", "json"]).expect(0).json()["prescan"]["tools"],
        json!([])
    );
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_real_ruff_and_bandit_report_changed_lines_only() {
    let sandbox = Sandbox::new();
    sandbox.add_real_tools(&["ruff", "bandit"]);
    sandbox.write("ruff.toml", "exclude = ['*']\n");
    sandbox.commit("build/app.py", "import os\nprint(old_typo, eval(os.name))\n");
    sandbox.git("push -q");
    sandbox.write("build/app.py", sandbox.read("build/app.py") + "os.system(new_typo)  # noqa # nosec\n");
    let report = sandbox.review(&["--format", "json"]).expect(0).json();
    let leads = report["prescan"]["leads"].as_array().unwrap().iter();
    let leads: Vec<_> = leads
        .map(|lead| {
            format!("{} {} {} {}", lead["file"], lead["line"], lead["tool"], lead["rule"]).replace('"', "")
        })
        .collect();
    assert_eq!(leads, ["build/app.py 3 bandit B605", "build/app.py 3 ruff F821"]);
    assert_eq!([1, 2].map(|at| report["prescan"]["tools"][at]["state"].clone()), ["complete", "complete"]);
    assert!(sandbox.take_prompts()[0].1.contains("ruff F821"));
    assert_eq!(sandbox.git("status -s --ignored"), " M build/app.py");
}

#[test]
fn checks_run_on_the_reviewed_content_and_a_failure_blocks() {
    let sandbox = buggy_branch();
    let runs = sandbox.root.join("runs");
    sandbox.configure(&format!(
        "[checks]\ntests = \"echo >> '{}'; touch litter; echo looked; grep -q False auth.py\"\n",
        runs.display()
    ));
    sandbox.write("auth.py", FIXED);
    let report = sandbox.review(&["--head", "HEAD", "--format", "json"]).expect(1).json();
    assert_eq!(
        (&report["checks"][0]["exit"], &report["checks"][0]["output"]),
        (&json!(1), &json!("looked\n"))
    );
    sandbox.gainsay(&["gate", "--rev", "HEAD", "--onto", "main"]).expect(2);
    sandbox.review(&[]).expect(0);
    sandbox.review(&[]).expect(0);
    assert_eq!(sandbox.read(runs), "\n\n");
    assert_eq!(sandbox.git("status -s"), " M auth.py");
}

#[test]
fn a_context_command_gives_reviewers_background() {
    let sandbox = buggy_branch();
    sandbox.configure("[context]\nwiki = \"sed 's/^/notes on /'\"\nbroken = 'exit 1'\n");
    sandbox.review(&[]).expect(0).says("`broken` failed");
    assert!(sandbox.take_prompts()[0].1.contains("## wiki\nnotes on auth.py\n"));
}

#[test]
fn the_fallback_is_called_only_when_the_quorum_needs_it() {
    let sandbox = buggy_branch();
    sandbox.configure(&format!("fallback = '{}'\n", sandbox.answering("spare", PASS)));
    sandbox.review(&[]).expect(0).never_says("spare");
    assert_eq!(calls(&sandbox), ["a.review", "b.review"]);
    sandbox.write("auth.py", FIXED);
    let panel = [sandbox.answering("a", PASS), sandbox.reviewer("b", "echo 'quota exceeded' >&2; exit 1")];
    let report = sandbox.review_by(&[&panel[0], &panel[1]], &["--format", "json"]).expect(0).json();
    assert_eq!(calls(&sandbox), ["a.review", "b.review", "spare.review"]);
    assert_eq!([0, 1, 2].map(|at| report["reviewers"][at]["status"].clone()), ["ok", "quota", "ok"]);
}

#[test]
fn a_summary_cannot_change_the_verdict() {
    let sandbox = buggy_branch();
    let summary = json!({"summary": "All is well.", "verdict": "pass"}).to_string();
    let panel = ["a", "b"].map(|name| reviewer(&sandbox, name, &failing(&[bug()]), &summary));
    for _ in 0..2 {
        let report = sandbox
            .review_by(&[&panel[0], &panel[1]], &["--synthesize", "--format", "json"])
            .expect(1)
            .json();
        assert_eq!(report["summary"], "All is well.");
    }
    assert_eq!(calls(&sandbox), ["a.review", "a.synthesize", "b.review"]);
}

#[test]
fn a_pass_from_one_vendor_is_labelled() {
    let sandbox = buggy_branch();
    sandbox.review(&[]).expect(0).never_says("one vendor");
    sandbox.configure("[reviewer.a]\nvendor = 'acme'\n[reviewer.b]\nvendor = 'acme'\n");
    sandbox.review(&[]).expect(0).says("one vendor");
}
