//! `review --design`.

use serde_json::json;

use super::{as_saved, finding, prompt, review_raising};
use crate::support::{PASS, Sandbox};

const DESIGN: &str = "# Cache\n\nEntries never expire.\nEach node keeps its own copy.\n";

#[test]
fn reviewers_get_the_snapshot_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "exempt = ['*.md']\ngenerated = ['*.py']\negress = 'cloud+scrub'\ncontext.log = 'echo history'",
    );
    sandbox.commit("other.py", "unrelated = 1\n");
    sandbox.write("plan.md", DESIGN);
    sandbox.write("cache.py", "def get(key): ...\n");
    let report =
        sandbox.review(&["--design", "plan.md", "--with", "cache.py", "--format", "json"]).expect(0).json();
    assert_eq!((&report["verdict"], &report["coverage"]["reviewed"]), (&json!("pass"), &json!(["plan.md"])));
    assert_eq!(report["fingerprint"].as_str().unwrap().len(), 64);
    let sent = prompt(&sandbox);
    for expected in
        ["comprehension:", "design:", "readiness:", "3   Entries never expire.", "cache.py (a source)"]
    {
        assert!(sent.contains(expected), "no {expected:?} in\n{sent}");
    }
    assert!(["unrelated", "history", "If you have tools"].iter().all(|word| !sent.contains(word)), "{sent}");
    sandbox.gainsay(&["gate"]).expect(2);

    sandbox.review(&["--design", "plan.md", "--lens", "readiness"]).expect(0).says("only through readiness");
    assert!(!prompt(&sandbox).contains("comprehension:"));
}

#[test]
fn every_quote_is_checked() {
    let sandbox = Sandbox::empty();
    sandbox.write("plan.md", DESIGN);
    let findings =
        [finding("plan.md", 1, "Entries never expire."), finding("plan.md", 4, "Passwords are logged")];
    let report = review_raising(&sandbox, &findings, &["--design", "plan.md"]).expect(1).json();
    let [real, invented] = [0, 1].map(|at| &report["findings"][at]);
    assert_eq!((&real["line"], &real["disposition"]), (&json!(3), &json!("verified")));
    assert_eq!(invented["disposition"], "human-decision");
}

#[test]
fn the_fingerprint_follows_the_text_and_not_how_it_was_saved() {
    let sandbox = Sandbox::empty();
    let fingerprint = |bytes: &[u8]| {
        sandbox.write("plan.md", bytes);
        sandbox.review(&["--design", "plan.md", "--format", "json"]).expect(0).json()["fingerprint"].clone()
    };
    let clean = fingerprint(DESIGN.as_bytes());
    for saved in &as_saved(DESIGN) {
        assert_eq!(fingerprint(saved), clean);
    }
    assert_eq!(fingerprint(format!("{DESIGN}\n \n").as_bytes()), clean);
    assert_eq!(sandbox.take_prompts().len(), 2);
    assert_ne!(fingerprint(DESIGN.replace("never", "soon").as_bytes()), clean);
}

#[test]
fn a_partial_review_is_never_clean() {
    let sandbox = Sandbox::new();
    sandbox.configure("withheld = ['private.md']");
    for path in ["plan.md", "private.md"] {
        sandbox.write(path, DESIGN);
    }
    sandbox.write("diagram.png", [0u8; 64]);
    sandbox.review(&["--design", "plan.md", "diagram.png"]).expect(3).says("diagram.png (binary)");
    sandbox.review(&["--design", "plan.md", "--with", "private.md"]).expect(3).says("private.md (withheld)");
    assert!(sandbox.take_prompts().is_empty());
    let panel = [sandbox.answering("a", PASS), sandbox.reviewer("b", "exit 1")];
    sandbox.review_by(&[&panel[0], &panel[1]], &["--design", "plan.md"]).expect(3);
}

#[test]
fn limits_are_stated() {
    let sandbox = Sandbox::empty();
    let names: Vec<_> = (0..9).map(|n| format!("{n}.md")).collect();
    for name in &names {
        sandbox.write(name, DESIGN);
    }
    let with = |count: usize| {
        let sources = names[1..count].iter().flat_map(|name| ["--with", name]);
        sandbox.review(&["--design", "0.md"].into_iter().chain(sources).collect::<Vec<_>>())
    };
    with(9).expect(2).says("at most 8 documents");
    sandbox.write("long.md", DESIGN.repeat(10_000));
    sandbox.review(&["--design", "long.md"]).expect(2).says("over 512 KB");
    sandbox.write("blank.md", " \n");
    sandbox.review(&["--design", "blank.md", "--with", "0.md"]).expect(5);
    sandbox.review(&["--file", "0.md", "--with", "1.md"]).expect(2).says("--design");
    assert!(sandbox.take_prompts().is_empty());
    with(8).expect(0);
}
