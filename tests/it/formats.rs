//! Records as a released gainsay stored them, in `tests/data/format-1`. Those files never change.

use crate::support::Sandbox;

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
