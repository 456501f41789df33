//! Anchoring, merging and the one challenge round.

use super::*;

fn disposition(report: &Value) -> (&str, bool) {
    (report["findings"][0]["disposition"].as_str().unwrap(), report["findings"][0]["blocking"] == true)
}

#[test]
fn two_reviewers_who_agree_need_no_challenge() {
    let sandbox = buggy_branch();
    let reworded = with(
        bug(),
        json!({"claim": "allowed() lets banned users through", "line": 2, "quote": null, "severity": "critical"}),
    );
    let panel = [sandbox.answering("a", failing(&[bug()])), sandbox.answering("b", failing(&[reworded]))];
    let report = sandbox.review_by(&[&panel[0], &panel[1]], &["--format", "json"]).expect(1).json();
    assert_eq!(calls(&sandbox), ["a.review", "b.review"]);
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(disposition(&report), ("verified", true));
    let finding = &report["findings"][0];
    assert_eq!((&finding["raised_by"], &finding["severity"]), (&json!(["a", "b"]), &json!("critical")));
    assert_eq!(finding["evidence"].as_array().unwrap().len(), 2);
    sandbox.gainsay(&["gate"]).expect(2).says("failed");
}

#[test]
fn each_ruling_leads_to_its_disposition() {
    let invented = with(bug(), json!({"file": "nowhere.py", "quote": "launch_missiles()"}));
    let false_evidence = json!({"ruling": "refuted", "reason": "guarded", "file": "auth.py", "line": 2, "quote": "assert not banned"});
    for (finding, challenge, code, expected) in [
        (bug(), ruling("upheld"), 1, ("verified", true)),
        (bug(), ruling_with_evidence("refuted"), 0, ("disputed", false)),
        (bug(), ruling("refuted"), 3, ("human-decision", false)),
        (bug(), false_evidence.to_string(), 3, ("human-decision", false)),
        (bug(), ruling("fixed"), 3, ("human-decision", false)),
        (bug(), "No idea.".into(), 3, ("human-decision", false)),
        (invented.clone(), ruling("upheld"), 3, ("human-decision", false)),
        (invented.clone(), ruling("refuted"), 0, ("rejected", false)),
        (invented.clone(), "No idea.".into(), 3, ("human-decision", false)),
        (invented, ruling_with_evidence("upheld"), 1, ("verified", true)),
    ] {
        let sandbox = buggy_branch();
        let report = review(&sandbox, &failing(std::slice::from_ref(&finding)), &challenge, code);
        assert_eq!(disposition(&report), expected, "{challenge}");
        assert_eq!(calls(&sandbox), ["a.review", "b.challenge", "b.review"]);
        // Running again rerolls nothing. Only a ruling that never came is asked for again.
        let again = review(&sandbox, &failing(&[finding]), &challenge, code);
        assert_eq!(again["findings"][0]["id"], report["findings"][0]["id"]);
        assert_eq!(calls(&sandbox).len(), usize::from(challenge == "No idea."), "{challenge}");
    }
}

#[test]
fn a_critical_finding_is_dismissed_only_if_its_raiser_agrees() {
    for (raisers_ruling, code) in [(ruling("upheld"), 3), (ruling_with_evidence("refuted"), 0)] {
        let sandbox = buggy_branch();
        let raiser = reviewer(
            &sandbox,
            "a",
            &failing(&[with(bug(), json!({"severity": "critical"}))]),
            &raisers_ruling,
        );
        let judge = reviewer(&sandbox, "b", PASS, &ruling_with_evidence("refuted"));
        for expected in [&["a.challenge", "a.review", "b.challenge", "b.review"][..], &[]] {
            sandbox.review_by(&[&raiser, &judge], &[]).expect(code);
            assert_eq!(calls(&sandbox), expected);
        }
    }
}

#[test]
fn a_drifted_line_or_path_is_corrected_from_the_quote() {
    for drift in [
        json!({"line": 40}),
        json!({"file": "b/auth.py", "line": null}),
        json!({"file": "src/wrong.py", "line": 1}),
        json!({"file": "/home/x/repo/auth.py:9", "line": null, "quote": "3 +         return  True"}),
        json!({"quote": "```python\nreturn True\n...\nreturn user.active\n```", "line": 3}),
        json!({"quote": "return true;"}),
    ] {
        let report = review(&buggy_branch(), &failing(&[with(bug(), drift.clone())]), &ruling("upheld"), 1);
        let finding = &report["findings"][0];
        assert_eq!(finding["file"], "auth.py", "{drift}");
        assert!(matches!(finding["line"].as_u64(), Some(3 | 4)), "{drift}: {finding}");
    }
}

#[test]
fn a_name_with_control_characters_may_be_cited_in_either_spelling() {
    for cited in ["odd\x1b.py", "odd\\u{1b}.py"] {
        let sandbox = Sandbox::new();
        sandbox.write("odd\x1b.py", BUGGY);
        review(
            &sandbox,
            &failing(&[with(bug(), json!({"file": cited, "quote": null}))]),
            &ruling("upheld"),
            1,
        );
    }
}

#[test]
fn a_finding_may_cite_a_removed_line() {
    let sandbox = buggy_branch();
    sandbox.git("push -q origin HEAD:main");
    sandbox.write("auth.py", "def allowed(user):\n    return user.active\n");
    let report = review(
        &sandbox,
        &failing(&[with(bug(), json!({"quote": "if user.banned:", "line": 2}))]),
        &ruling("upheld"),
        1,
    );
    assert_eq!(
        (&report["findings"][0]["old_side"], &report["findings"][0]["line"]),
        (&json!(true), &json!(2))
    );
    sandbox.commit("other.txt", "unrelated\n");
    review(&sandbox, PASS, &ruling("fixed"), 1);
}

#[test]
fn the_challenger_sees_one_finding_and_its_code() {
    let sandbox = buggy_branch();
    sandbox.commit("other.py", "def elsewhere():\n    return 1 / 0\n");
    let second = json!({"file": "other.py", "line": 2, "severity": "high", "claim": "Divides by zero"});
    review(&sandbox, &failing(&[bug(), second]), &ruling("upheld"), 1);
    let prompts: Vec<_> =
        sandbox.take_prompts().into_iter().filter(|(call, _)| call == "b.challenge").collect();
    assert_eq!(prompts.len(), 2);
    for (_, prompt) in prompts {
        let sees = ["banned user is allowed", "return True", "Divides by zero", "1 / 0"]
            .map(|text| prompt.contains(text));
        assert!(sees == [true, true, false, false] || sees == [false, false, true, true], "{prompt}");
    }
}

#[test]
fn the_challenger_is_not_of_the_authors_vendor_where_it_can_be() {
    let sandbox = buggy_branch();
    sandbox.configure("[reviewer.b]\nvendor = 'anthropic'\n");
    let panel = [("a", failing(&[bug()])), ("b", PASS.into()), ("c", PASS.into())].map(|(name, answer)| {
        format!("--reviewer '{}'", reviewer(&sandbox, name, &answer, &ruling("upheld")))
    });
    sandbox.sh(&format!("CLAUDECODE=1 gainsay review {}", panel.join(" "))).expect(1);
    assert_eq!(calls(&sandbox), ["a.review", "b.review", "c.challenge", "c.review"]);
}

#[test]
fn minor_findings_are_shown_and_not_challenged_unless_the_path_is_high_risk() {
    let medium = failing(&[with(bug(), json!({"severity": "medium"}))]);
    let sandbox = buggy_branch();
    assert_eq!(disposition(&review(&sandbox, &medium, "", 0)), ("advisory", false));
    assert_eq!(calls(&sandbox), ["a.review", "b.review"]);
    sandbox.configure("high_risk = ['auth.*']\n");
    let report = review(&sandbox, &medium, &ruling("upheld"), 1);
    // One reviewer saying it through three lenses is still one vote.
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(
        calls(&sandbox),
        ["a.review", "a.review", "a.review", "b.challenge", "b.review", "b.review", "b.review"]
    );
}

#[test]
fn only_what_the_change_caused_blocks() {
    let old = format!("{BUGGY}\n\ndef limit():\n    return 10\n");
    let caller = json!({"file": "page.py", "line": 2, "severity": "high", "claim": "Indexes past the end", "quote": "rows[limit()]"});
    let said_to_be_old = with(bug(), json!({"pre_existing": true}));
    let edited = with(said_to_be_old.clone(), json!({"quote": "return 99", "line": 8}));
    for (finding, challenge, code, origin) in [
        (said_to_be_old.clone(), "pre-existing", 0, "pre-existing"),
        (said_to_be_old, "upheld", 1, "introduced"),
        (bug(), "upheld", 1, "introduced"),
        (caller, "upheld", 1, "introduced"),
        (edited, "pre-existing", 3, "introduced"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("page.py", "def last(rows):\n    return rows[limit()]\n");
        sandbox.commit("auth.py", &old);
        sandbox.git("push -q");
        sandbox.write("auth.py", old.replace("10", "99"));
        assert_eq!(
            review(&sandbox, &failing(&[finding]), &ruling(challenge), code)["findings"][0]["origin"],
            origin
        );
        sandbox.write("unrelated.txt", "more\n");
        review(&sandbox, PASS, &ruling("fixed"), code);
    }
}
