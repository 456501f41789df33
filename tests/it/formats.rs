//! Records as releases stored them, in `tests/data/format-1` and `format-2`. Those files never change.

use crate::support::{PASS, Ran, Sandbox};

const TREE: &str = "80ae79d649e9568554f5ee707703f883bad55360";

/// The repository in which the records were made, with these of them in place.
fn with_records(records: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox
        .sh("git init -q && echo a > a.txt && git add -A && git commit -qm a && git switch -qc x")
        .expect(0);
    sandbox.write("a.txt", "bad line\n");
    let base = sandbox.git("rev-parse HEAD");
    for (file, name) in records {
        let record = sandbox.read(format!("{}/tests/data/format-1/{file}.json", env!("CARGO_MANIFEST_DIR")));
        sandbox
            .write(format!(".git/gainsay/{name}.json").replace("BASE", &base), record.replace("BASE", &base));
    }
    sandbox
}

#[test]
fn a_verdict_and_an_acceptance_still_clear_their_tree() {
    with_records(&[]).gainsay(&["gate"]).expect(2);
    for (file, name, reason) in [
        ("verdict", format!("verdicts/{TREE}/BASE"), "known"),
        ("acceptance", format!("accepted/{TREE}"), "urgent"),
    ] {
        let sandbox = with_records(&[(file, &name)]);
        sandbox.gainsay(&["gate"]).expect(0);
        sandbox.gainsay(&["status"]).expect(0).says(reason);
    }
}

#[test]
fn a_waiver_still_covers_its_finding() {
    let sandbox = with_records(&[("finding", "findings/f113c479"), ("waiver", "waivers/f113c479")]);
    let answer =
        r#"{"verdict":"fail","findings":[{"file":"a.txt","line":1,"severity":"high","claim":"Bad"}]}"#;
    sandbox
        .review_by(&[&sandbox.answering("a", answer), &sandbox.answering("b", answer)], &[])
        .expect(0)
        .says("known");
}

#[test]
fn a_ledger_still_says_what_install_made() {
    let sandbox = with_records(&[("ledger", "install")]);
    // Only the ledger tells that these folders are ours to remove.
    std::fs::create_dir_all(sandbox.repo.join(".claude/skills/adversarial-review")).unwrap();
    sandbox.gainsay(&["uninstall"]).expect(0);
    assert!(!sandbox.repo.join(".claude").exists() && !sandbox.repo.join(".git/gainsay").exists());
}

/// What a release left after reviewing each branch of `history.sh`, for each format of findings.
const WEEKS: [&str; 2] = ["format-1/week/store.json", "format-2/week.json"];

fn after(week: &str) -> Sandbox {
    let data = format!("{}/tests/data", env!("CARGO_MANIFEST_DIR"));
    let sandbox = Sandbox::empty();
    sandbox.sh(&format!("sh '{data}/format-1/week/history.sh'")).expect(0);
    let store: serde_json::Map<_, _> = serde_json::from_str(&sandbox.read(format!("{data}/{week}"))).unwrap();
    for (name, record) in store {
        sandbox.write(format!(".git/gainsay/{name}"), record.to_string());
    }
    sandbox
}

/// Reviews a branch with reviewers who find nothing, and uphold whatever they are asked about.
fn review_branch(sandbox: &Sandbox, branch: &str) -> Ran {
    let body = format!(r#"[ $GAINSAY_PHASE = review ] && echo '{PASS}' || echo '{{"ruling":"upheld"}}'"#);
    sandbox.git(&format!("switch -q {branch}"));
    sandbox.review_by(&[&sandbox.reviewer("a", &body), &sandbox.reviewer("b", &body)], &["--format", "json"])
}

#[test]
fn what_was_cleared_stays_cleared_through_a_later_edit() {
    for week in WEEKS {
        let sandbox = after(week);
        for branch in ["passed", "waived", "accepted", "disputed", "guarded", "fixed"] {
            sandbox.gainsay(&["gate", "--rev", branch, "--onto", "origin/main"]).expect(0);
        }
        for (branch, shown) in [
            ("waived", "known and safe"),
            ("disputed", "log raises"),
            ("guarded", "\"pass\""),
            ("fixed", "\"pass\""),
        ] {
            sandbox.git(&format!("switch -q {branch}"));
            sandbox.commit("later.txt", "later\n");
            review_branch(&sandbox, branch).expect(0).says(shown);
            sandbox.gainsay(&["gate"]).expect(0);
        }
        assert!(sandbox.take_prompts().iter().all(|(call, _)| call.ends_with(".review")));
        sandbox.gainsay(&["stats"]).expect(0);
    }
}

#[test]
fn an_open_finding_keeps_its_id_outranks_an_older_pass_and_can_be_waived() {
    for week in WEEKS {
        let sandbox = after(week);
        sandbox.git("switch -q open");
        let stored = sandbox.gainsay(&["status", "--format", "json"]).expect(0).json();
        let id = stored["review"]["findings"][0]["id"].as_str().unwrap();
        sandbox.gainsay(&["gate", "--rev", "open~1", "--onto", "origin/main"]).expect(2).says(id);
        assert_eq!(review_branch(&sandbox, "open").expect(1).json()["findings"][0]["id"], id);

        for sandbox in [sandbox, after(week)] {
            sandbox.gainsay(&["waive", id, "--reason", "known"]).expect(0).says("now pass");
            sandbox.gainsay(&["gate", "--rev", "open", "--onto", "origin/main"]).expect(0);
        }
    }
}

#[test]
fn a_finding_that_was_fixed_opens_again_when_the_fix_is_undone() {
    for week in WEEKS {
        let sandbox = after(week);
        for branch in ["guarded", "fixed"] {
            sandbox.git(&format!("switch -q {branch} && git revert --no-edit HEAD"));
            sandbox.commit("later.txt", "later\n");
            review_branch(&sandbox, branch).expect(1);
        }
    }
}
