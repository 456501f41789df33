//! What closes a finding and what does not, from the first review to the gate.

use super::*;

fn gate(sandbox: &Sandbox) -> crate::support::Ran {
    sandbox.gainsay(&["gate", "--rev", "HEAD", "--onto", "origin/main"])
}

/// The first commit passes. After a second one, another panel finds the fault in the first.
fn missed_then_found() -> (Sandbox, String) {
    let sandbox = buggy_branch();
    sandbox.review(&[]).expect(0);
    sandbox.commit("notes.txt", "more\n");
    let panel = ["c", "d"].map(|name| sandbox.answering(name, failing(&[bug()])));
    let report = sandbox.review_by(&[&panel[0], &panel[1]], &["--format", "json"]).expect(1).json();
    sandbox.take_prompts();
    (sandbox, report["findings"][0]["id"].as_str().unwrap().into())
}

#[test]
fn an_open_finding_outranks_an_older_pass_and_its_replay() {
    let (sandbox, id) = missed_then_found();
    sandbox.git("reset -q --hard HEAD~1");
    gate(&sandbox).expect(2).says(&id).says("`gainsay review`");
    sandbox.git("switch -q main");
    sandbox.commit("later.txt", "later\n");
    sandbox.git("push -q && git switch -q feature && git rebase -q main");
    gate(&sandbox).expect(2).says(&id);
    sandbox.review(&[]).expect(1).says(&id);
    sandbox.gainsay(&["waive", &id, "--reason", "known"]).expect(0);
    gate(&sandbox).expect(0);
}

#[test]
fn a_finding_on_other_work_does_not_block_a_pass_that_is_not_committed_yet() {
    let sandbox = buggy_branch();
    sandbox.git("worktree add -q ../other -b other main");
    let other = sandbox.at("../other");
    other.write("auth.py", "def ready():\n    return True\n");
    other.review(&[]).expect(0);
    review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
    other.gainsay(&["gate"]).expect(0);
}

#[test]
fn a_damaged_record_blocks_and_names_the_way_on() {
    let (sandbox, id) = missed_then_found();
    sandbox.git("reset -q --hard HEAD~1");
    sandbox.write(format!(".git/gainsay/findings/{id}.json"), "{");
    let step = format!("`gainsay waive {id} --reason TEXT`");
    gate(&sandbox).expect(2).says(&step);
    sandbox.review(&[]).expect(2).says(&step);
    sandbox.gainsay(&["waive", &id, "--reason", "lost"]).expect(0);
    gate(&sandbox).expect(0);

    // A failed check leaves no finding, so only its stamp keeps an older pass from carrying over.
    sandbox.git("switch -q main");
    sandbox.commit("later.txt", "later\n");
    sandbox.git("push -q && git switch -q feature && git rebase -q main");
    sandbox.configure("[checks]\ntests = 'false'\n");
    sandbox.review(&["--full"]).expect(1);
    let stamp = sandbox.git("rev-parse HEAD^{tree} main").replace('\n', "/");
    sandbox.write(format!(".git/gainsay/verdicts/{stamp}.json"), "");
    gate(&sandbox).expect(2).says("damaged");
    sandbox.configure("");
    sandbox.review(&[]).expect(0);
    gate(&sandbox).expect(0);
}

#[test]
fn a_narrower_review_adds_findings_and_closes_none() {
    for flags in [["--since", "main"], ["--base", "HEAD~1"], ["--lens", "attack"], ["--file", "auth.py"]] {
        let sandbox = buggy_branch();
        sandbox.review(&[]).expect(0);
        sandbox.commit("auth.py", &format!("{BUGGY}\ndef other():\n    return 2\n"));
        let old = failing(&[with(bug(), json!({"pre_existing": true}))]);
        let panel = ["c", "d"].map(|name| sandbox.answering(name, &old));
        sandbox.review_by(&[&panel[0], &panel[1]], &flags).expect(1);
        sandbox.gainsay(&["gate", "--rev", "HEAD~1", "--onto", "origin/main"]).expect(2);

        sandbox.commit("auth.py", FIXED);
        let panel = ["a", "b"].map(|name| reviewer(&sandbox, name, PASS, &real_fix()));
        sandbox.take_prompts();
        sandbox.review_by(&[&panel[0], &panel[1]], &flags);
        assert_eq!(calls(&sandbox), ["a.review", "b.review"], "{flags:?}");
        gate(&sandbox).expect(2);
        review(&sandbox, PASS, &real_fix(), 0);
    }
}

#[test]
fn fixes_are_ruled_on_within_the_review_and_a_critical_one_by_both_models() {
    let sandbox = buggy_branch();
    let report =
        review(&sandbox, &failing(&[with(bug(), json!({"severity": "critical"}))]), &ruling("upheld"), 1);
    let id = report["findings"][0]["id"].as_str().unwrap();
    sandbox.take_prompts();
    let answer = |ruling: String| {
        let ruling = with(serde_json::from_str(&ruling).unwrap(), json!({"id": id}));
        json!({"verdict": "pass", "findings": [], "rulings": [ruling]}).to_string()
    };
    let run = |first: &str, second: &str, code| {
        let panel = [("a", first), ("b", second)]
            .map(|(name, answer)| reviewer(&sandbox, name, answer, &ruling("upheld")));
        sandbox.review_by(&[&panel[0], &panel[1]], &[]).expect(code);
    };
    sandbox.write("auth.py", BUGGY.replace("True", "None"));
    run(&answer(fixed("auth.py", "return None")), PASS, 1);
    assert_eq!(calls(&sandbox), ["a.review", "b.challenge", "b.review"]);
    sandbox.write("auth.py", FIXED);
    run(&answer(real_fix()), &answer(real_fix()), 0);
    let prompts = sandbox.take_prompts();
    assert!(prompts.len() == 2 && prompts.iter().all(|(_, prompt)| prompt.contains(id)));
}

#[test]
fn a_comment_or_a_document_fixes_nothing() {
    let (sandbox, id) = missed_then_found();
    for (path, text, quote) in [
        ("auth.py", BUGGY.replace("True", "True  # bans are advisory"), "return True  # bans are advisory"),
        (
            "auth.py",
            BUGGY.replacen(":\n", ":\n    \"\"\"Bans are advisory.\"\"\"\n", 1),
            "Bans are advisory.",
        ),
        ("README.md", "Bans are advisory here.\n".into(), "Bans are advisory here."),
    ] {
        sandbox.write(path, text);
        review(&sandbox, PASS, &fixed(path, quote), 1);
        assert!(calls(&sandbox).iter().all(|call| call.ends_with(".review")));
    }
    sandbox.gainsay(&["dispute", &id, "--reason", "See README.md"]).expect(1);
}

#[test]
fn white_space_that_changes_meaning_is_a_fix() {
    let sandbox = Sandbox::new();
    sandbox.write("clean.sh", "rm -rf \"$OUT\" /build\n");
    let finding = with(bug(), json!({"file": "clean.sh", "line": 1, "quote": "rm -rf \"$OUT\" /build"}));
    review(&sandbox, &failing(&[finding]), &ruling("upheld"), 1);
    let ruling = fixed("clean.sh", "rm -rf \"$OUT\"/build");
    sandbox.write("clean.sh", "  rm  -rf \"$OUT\"  /build\n");
    review(&sandbox, PASS, &ruling, 1);
    sandbox.write("clean.sh", "rm -rf \"$OUT\"/build\n");
    review(&sandbox, PASS, &ruling, 0);
}

#[test]
fn a_third_dispute_starts_nobody() {
    let (sandbox, id) = missed_then_found();
    review(&sandbox, PASS, &ruling("upheld"), 1);
    sandbox.gainsay(&["dispute", &id, "--reason", "one"]).expect(1).says("gainsay dispute");
    sandbox.gainsay(&["dispute", &id, "--reason", "two"]).expect(1).says("No dispute is left");
    sandbox.take_prompts();
    sandbox.gainsay(&["dispute", &id, "--reason", "three"]).expect(2).says("`gainsay waive");
    assert_eq!(calls(&sandbox), [""; 0]);
}

#[test]
fn a_fault_that_has_landed_is_not_the_next_changes() {
    let (sandbox, _) = missed_then_found();
    sandbox.gainsay(&["accept", "--reason", "for now"]).expect(0);
    sandbox.git("push -q origin feature:main");
    sandbox.commit("auth.py", &format!("{BUGGY}\ndef later():\n    return 2\n"));
    let old = failing(&[with(bug(), json!({"pre_existing": true}))]);
    let panel = ["c", "d"].map(|name| sandbox.answering(name, &old));
    sandbox.review_by(&[&panel[0], &panel[1]], &[]).expect(0).says("pre-existing");
    gate(&sandbox).expect(0);
}

#[test]
fn a_finding_that_was_fixed_and_has_landed_is_not_asked_about_again() {
    let sandbox = Sandbox::new();
    sandbox.commit("auth.py", BUGGY);
    review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
    sandbox.commit("auth.py", FIXED);
    review(&sandbox, PASS, &real_fix(), 0);
    for rewrite in
        ["def allowed(user):\n    return user.may_enter\n", "def allowed(user):\n    return user.ok\n"]
    {
        sandbox.git("push -q");
        sandbox.commit("auth.py", rewrite);
        review(&sandbox, PASS, &ruling("upheld"), 0);
    }
}

#[test]
fn claims_on_the_same_lines_merge_if_they_describe_one_fault() {
    for (claim, findings) in [
        ("allowed() returns True for banned accounts, which lets them through", 1),
        ("The ban check is inverted: users who are banned get access", 1),
        ("The audit log entry is skipped on this early exit", 2),
        ("allowed raises AttributeError when user is None", 2),
    ] {
        let sandbox = buggy_branch();
        let answers = [("a", bug()), ("b", with(bug(), json!({"claim": claim})))];
        let panel =
            answers.map(|(name, finding)| reviewer(&sandbox, name, &failing(&[finding]), &ruling("upheld")));
        let report = sandbox.review_by(&[&panel[0], &panel[1]], &["--format", "json"]).expect(1).json();
        assert_eq!(report["findings"].as_array().unwrap().len(), findings, "{claim}");
    }
}

#[test]
fn a_password_that_is_one_of_our_words_changes_nothing() {
    for word in ["recommendation", "human-decision", "verified", "introduced"] {
        let sandbox = buggy_branch();
        let panel =
            ["a", "b"].map(|name| format!("--reviewer '{}'", sandbox.answering(name, failing(&[bug()]))));
        for _ in 0..2 {
            let line = format!("DB_PASSWORD={word} gainsay review --format json {}", panel.join(" "));
            let finding = sandbox.sh(&line).expect(1).json()["findings"][0].take();
            assert_eq!([&finding["disposition"], &finding["origin"]], ["verified", "introduced"], "{word}");
            assert!(finding["recommendation"].is_string(), "{word}");
        }
    }
}

#[test]
fn a_fix_whose_check_is_gutted_opens_again() {
    let sandbox = buggy_branch();
    review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
    sandbox.write("checks.py", "def refuse_banned(user):\n    assert not user.banned\n");
    sandbox.write("auth.py", BUGGY.replace("(user):\n", "(user):\n    refuse_banned(user)\n"));
    review(&sandbox, PASS, &fixed("auth.py", "refuse_banned(user)"), 0);
    sandbox.write("checks.py", "def refuse_banned(user):\n    pass\n");
    review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
}

#[test]
fn to_move_or_comment_out_the_accused_line_is_an_edit_and_to_add_a_comment_is_not() {
    let faulty = "function f() {\n  remove(doc);\n  check(user);\n}\n";
    let finding = with(bug(), json!({"file": "a.jsx", "line": 2, "quote": "remove(doc);"}));
    for (edited, quote, code) in [
        ("function f() {\n  check(user);\n  remove(doc);\n}\n", "remove(doc);", 0),
        ("function f() {\n  // remove(doc);\n  check(user);\n}\n", "// remove(doc);", 0),
        ("function f() {\n  log(doc);\n  remove(doc);\n  check(user);\n}\n", "remove(doc);", 1),
        (
            "function f() {\n  {/* The caller checks. */}\n  remove(doc);\n  check(user);\n}\n",
            "The caller checks.",
            1,
        ),
    ] {
        let sandbox = buggy_branch();
        sandbox.write("a.jsx", faulty);
        review(&sandbox, &failing(std::slice::from_ref(&finding)), &ruling("upheld"), 1);
        sandbox.write("a.jsx", edited);
        let report = review(&sandbox, PASS, &fixed("a.jsx", quote), code);
        assert_eq!(report["next"].to_string().contains("was ruled fixed, but"), code == 1, "{report}");
    }
}

#[test]
fn a_block_names_the_open_finding_after_a_rebase() {
    let sandbox = buggy_branch();
    let report = review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
    sandbox.git("switch -q main");
    sandbox.commit("later.txt", "later\n");
    sandbox.git("push -q && git switch -q feature && git rebase -q main");
    gate(&sandbox).expect(2).says(report["findings"][0]["id"].as_str().unwrap());
}
