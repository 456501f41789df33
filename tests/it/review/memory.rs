//! Unchanged work is never paid for twice, and an open finding is never forgotten.

use super::*;

/// A branch whose review has failed, and the finding's id.
fn failed_branch() -> (Sandbox, String) {
    let sandbox = buggy_branch();
    let id = review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1)["findings"][0]["id"]
        .as_str()
        .unwrap()
        .into();
    sandbox.take_prompts();
    (sandbox, id)
}

#[test]
fn a_clean_change_takes_two_calls_and_a_repeat_or_a_rebase_none() {
    let sandbox = buggy_branch();
    sandbox.review(&[]).expect(0);
    assert_eq!(calls(&sandbox), ["a.review", "b.review"]);
    sandbox.review(&[]).expect(0);
    sandbox.git("switch -q main");
    sandbox.commit("later.txt", "later\n");
    sandbox.git("push -q && git switch -q feature && git rebase -q main");
    sandbox.review(&[]).expect(0).says("carried over");
    assert_eq!(calls(&sandbox), [""; 0]);
    sandbox.gainsay(&["gate"]).expect(0);
}

#[test]
fn a_one_line_fix_in_twenty_files_sends_under_a_tenth() {
    let sandbox = buggy_branch();
    for file in 0..19 {
        let function =
            |n| format!("def step_{file}_{n}(rows):\n    return [row for row in rows if row.size > {n}]\n\n");
        sandbox.write(format!("m{file}.py"), (0..50).map(function).collect::<String>());
    }
    let bytes = || sandbox.take_prompts().iter().map(|(_, prompt)| prompt.len()).sum::<usize>();
    review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
    let first = bytes();
    sandbox.write("auth.py", FIXED);
    let report = review(&sandbox, PASS, &real_fix(), 0);
    assert!(bytes() * 10 <= first);
    assert_eq!(report["coverage"]["reviewed"].as_array().unwrap().len(), 20);
}

#[test]
fn a_later_review_sends_what_differs_with_the_files_that_use_it() {
    let sandbox = buggy_branch();
    sandbox.write("view.py", "def page(user):\n    return allowed(user) and 'marker-view'\n");
    sandbox.write("apart.py", "def apart():\n    return 'marker-apart'\n");
    sandbox.review(&[]).expect(0);
    let sent = |expected: [bool; 2]| {
        let prompts = sandbox.take_prompts();
        assert_eq!(prompts.len(), 2);
        assert_eq!(
            ["+     return allowed(user) and 'marker-view", "marker-apart"]
                .map(|text| prompts[0].1.contains(text)),
            expected
        );
        prompts[0].1.clone()
    };
    sent([true, true]);
    sandbox.write("auth.py", FIXED);
    sandbox.review(&[]).expect(0);
    sent([true, false]);
    sandbox.sh("rm auth.py").expect(0);
    sandbox.review(&[]).expect(0);
    assert!(sent([true, false]).contains("without their edits\n- auth.py"));
    sandbox.review(&[]).expect(0);
    assert_eq!(calls(&sandbox), [""; 0]);
}

#[test]
fn a_retry_calls_only_who_is_missing() {
    let sandbox = buggy_branch();
    let a = sandbox.answering("a", PASS);
    // The second reviewer kills the review once the first has answered.
    let killer =
        sandbox.reviewer("b", "until ls \"$STORE\"/answers/units/*.json; do sleep 0.05; done; kill -9 $PPID");
    sandbox.configure("pass_env = ['STORE']\n");
    sandbox
        .sh(&format!("STORE=\"$PWD/.git/gainsay\" gainsay review --reviewer '{a}' --reviewer '{killer}'"))
        .expect(137);
    sandbox.gainsay(&["gate"]).expect(2);
    sandbox.take_prompts();
    sandbox.review(&[]).expect(0);
    assert_eq!(calls(&sandbox), ["b.review"]);
}

#[test]
fn a_pass_without_a_broken_third_reviewer_is_not_retried() {
    let sandbox = buggy_branch();
    let panel = [sandbox.answering("a", PASS), sandbox.answering("b", PASS), sandbox.reviewer("c", "exit 1")];
    let run = || sandbox.review_by(&[&panel[0], &panel[1], &panel[2]], &[]).expect(0);
    run();
    sandbox.take_prompts();
    run();
    run();
    assert_eq!(calls(&sandbox), [""; 0]);
}

#[test]
fn other_invariants_or_another_model_make_answers_stale() {
    let sandbox = buggy_branch();
    sandbox.review(&[]).expect(0);
    sandbox.take_prompts();
    sandbox
        .review_by(
            &[&sandbox.answering("a", PASS), &format!("{} --model two", sandbox.answering("b", PASS))],
            &[],
        )
        .expect(0);
    assert_eq!(calls(&sandbox), ["b.review"]);
    sandbox.write("../rules.md", "- New rule.\n");
    sandbox.review(&["--invariants", "../rules.md"]).expect(0);
    assert_eq!(calls(&sandbox), ["a.review", "b.review"]);
}

#[test]
fn a_blocking_finding_survives_all_but_a_fix() {
    let (sandbox, id) = failed_branch();
    // From here on the reviewers see nothing wrong, and would call anything fixed.
    let still_blocks = |step: &str| {
        sandbox.sh(step).expect(0);
        let report = review(&sandbox, PASS, &ruling("fixed"), 1);
        assert_eq!(
            (&report["findings"][0]["id"], &report["findings"][0]["blocking"]),
            (&json!(id), &json!(true)),
            "{step}"
        );
        assert!(calls(&sandbox).iter().all(|call| call.ends_with(".review")), "{step}");
        report["findings"][0].clone()
    };
    still_blocks("true");
    still_blocks("echo unrelated > notes.txt && git add -A && git commit -qm unrelated");
    assert_eq!(
        still_blocks("(echo; sed 's/    /  /g; s/$/ /' auth.py) > ../t && mv ../t auth.py")["line"],
        4
    );
    assert_eq!(still_blocks("git mv auth.py access.py")["file"], "access.py");
    still_blocks(
        "git commit -qam moved && git switch -qc other && git reset -q --soft main && git commit -qm squashed",
    );
    sandbox.review_by(&[&sandbox.answering("c", PASS), &sandbox.answering("d", PASS)], &[]).expect(1);

    sandbox.write("access.py", FIXED);
    assert_eq!(review(&sandbox, PASS, "Unsure.", 1)["findings"][0]["excerpt"], json!([]));
    let report = review(&sandbox, PASS, &real_fix(), 0);
    assert_eq!((&report["fixed"][0]["id"], &report["findings"]), (&json!(id), &json!([])));
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox.take_prompts();
    still_blocks("git checkout -q access.py");
}

#[test]
fn an_edit_that_is_no_fix_is_upheld_once() {
    let (sandbox, _) = failed_branch();
    sandbox.write("auth.py", BUGGY.replace("True", "1 == 1"));
    review(&sandbox, PASS, &ruling("upheld"), 1);
    assert_eq!(calls(&sandbox), ["a.review", "b.challenge", "b.review"]);
    review(&sandbox, PASS, &ruling("fixed"), 1);
    assert_eq!(calls(&sandbox), [""; 0]);
    sandbox.write("auth.py", FIXED);
    review(&sandbox, PASS, &real_fix(), 0);
}

#[test]
fn a_fix_by_indentation_or_in_a_function_it_calls_gets_its_ruling() {
    let sandbox = buggy_branch();
    sandbox.write(
        "auth.py",
        "def allowed(user):\n    for role in user.roles:\n        check_role(role)\n        return True\n",
    );
    sandbox.write("roles.py", "def check_role(role):\n    pass\n");
    review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
    sandbox.write("roles.py", "def check_role(role):\n    assert role.valid\n");
    sandbox.take_prompts();
    review(&sandbox, PASS, &ruling("upheld"), 1);
    assert!(
        sandbox
            .take_prompts()
            .iter()
            .any(|(call, prompt)| call == "b.challenge" && prompt.contains("role.valid"))
    );
    sandbox.write("auth.py", sandbox.read("auth.py").replace("        return", "    return"));
    review(&sandbox, PASS, &fixed("auth.py", "return True"), 0);
}

#[test]
fn a_finding_stays_with_its_own_work() {
    let (sandbox, id) = failed_branch();
    sandbox.git("switch -qc unrelated main");
    sandbox.commit("auth.py", "def login(name):\n    return name.strip()\n");
    review(&sandbox, PASS, &ruling("upheld"), 0);

    sandbox.git("switch -q feature");
    sandbox.gainsay(&["accept", "--reason", "for now"]).expect(0);
    sandbox.git("push -q origin feature:main");
    sandbox.commit("auth.py", &format!("{BUGGY}\ndef later():\n    return 2\n"));
    let report = review(&sandbox, PASS, &ruling("upheld"), 0);
    assert!(!report.to_string().contains(&id));
}

#[test]
fn a_dispute_gets_one_ruling_for_each_rebuttal() {
    let (sandbox, id) = failed_branch();
    let dispute = |reason: &str, challenge: &str| {
        reviewer(&sandbox, "b", PASS, challenge);
        sandbox.gainsay(&["dispute", &id, "--reason", reason])
    };
    dispute("It is fine", &ruling("refuted")).expect(1);
    assert_eq!(calls(&sandbox), ["b.challenge"]);
    dispute("it is fine.", &ruling_with_evidence("refuted")).expect(1);
    assert_eq!(calls(&sandbox), [""; 0]);
    dispute("README.md says that bans are advisory", &ruling_with_evidence("refuted")).expect(0);
    let prompt = &sandbox.take_prompts()[0].1;
    assert!(prompt.contains("bans are advisory") && prompt.contains("# Demo"), "{prompt}");
    sandbox.gainsay(&["gate"]).expect(0);
    dispute("once more", &ruling("upheld")).expect(0).says("no reviewer was asked");
    sandbox.commit("notes.txt", "unrelated\n");
    assert_eq!(review(&sandbox, PASS, &ruling("upheld"), 0)["findings"][0]["disposition"], "disputed");
    sandbox.gainsay(&["dispute", "f0000000", "--reason", "x"]).expect(2).says("gainsay report");

    let stats = sandbox.gainsay(&["stats", "--format", "json"]).expect(0).json();
    let row = |at: usize| {
        ["calls", "raised", "upheld", "dismissed"].map(|key| stats["reviewers"][at][key].as_u64().unwrap())
    };
    assert_eq!([row(0), row(1)], [[2, 1, 0, 1], [5, 0, 0, 0]]);
}

#[test]
fn a_waiver_clears_at_once_is_told_to_reviewers_and_lapses_with_its_code() {
    let (sandbox, id) = failed_branch();
    sandbox.gainsay(&["waive", "../salt", "--reason", "x"]).expect(2);
    sandbox.gainsay(&["waive", &id, "--reason", " "]).expect(2);
    sandbox.gainsay(&["waive", &id, "--reason", "bans are handled upstream"]).expect(0).says("now pass");
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox
        .gainsay(&["status"])
        .expect(0)
        .says("bans are handled upstream")
        .says("Test <test@example.invalid>");

    sandbox.write("auth.py", format!("import os\n{BUGGY}"));
    let report = review(
        &sandbox,
        &failing(&[with(bug(), json!({"claim": "Banned users are allowed"}))]),
        &ruling("upheld"),
        0,
    );
    assert_eq!(
        (&report["findings"][0]["disposition"], &report["waivers"][0]["id"]),
        (&json!("waived"), &json!(id))
    );
    assert!(sandbox.take_prompts()[0].1.contains("bans are handled upstream"));

    sandbox.write("auth.py", format!("import sys\n{BUGGY}"));
    let another = with(bug(), json!({"claim": "The audit log entry is skipped on this early exit"}));
    review(&sandbox, &failing(&[another]), &ruling_with_evidence("refuted"), 0);
    assert!(calls(&sandbox).contains(&"b.challenge".into()));

    sandbox.write("auth.py", BUGGY.replace("True", "True or 1"));
    review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
    assert!(!sandbox.take_prompts()[0].1.contains("handled upstream"));
}

#[test]
fn a_lapsed_waiver_reopens_its_finding_though_nobody_raises_it() {
    let (sandbox, id) = failed_branch();
    sandbox.gainsay(&["waive", &id, "--reason", "for now"]).expect(0);
    sandbox.write("auth.py", BUGGY.replace("True", "1 == 1"));
    assert_eq!(review(&sandbox, PASS, &ruling("upheld"), 1)["findings"][0]["id"], json!(id));
    sandbox.write("auth.py", FIXED);
    assert_eq!(review(&sandbox, PASS, &real_fix(), 0)["waivers"], json!([]));
}

#[test]
fn a_finding_follows_its_code_when_a_file_is_split() {
    let rest = "\ndef name(user):\n    first = user.first\n    last = user.last\n    full = first + last\n    return full\n";
    for rest_goes_to in ["auth.py", "names.py"] {
        let sandbox = buggy_branch();
        sandbox.write("auth.py", format!("{BUGGY}{rest}"));
        review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
        sandbox.sh("rm auth.py").expect(0);
        sandbox.write(rest_goes_to, rest);
        sandbox.write("rules.py", BUGGY);
        assert_eq!(review(&sandbox, PASS, &ruling("upheld"), 1)["findings"][0]["file"], "rules.py");
        sandbox.write("rules.py", FIXED);
        review(&sandbox, PASS, &real_fix(), 0);
        sandbox.write("ready.py", "def ready():\n    return True\n");
        review(&sandbox, PASS, &ruling("upheld"), 0);
    }
}

#[test]
fn a_finding_does_not_jump_to_code_that_was_alike_all_along() {
    for (step, answer) in
        [("rm auth.py", ruling("upheld")), ("echo 'pass' > auth.py", fixed("auth.py", "pass"))]
    {
        let sandbox = buggy_branch();
        sandbox.write("sibling.py", BUGGY);
        review(&sandbox, &failing(&[bug()]), &ruling("upheld"), 1);
        sandbox.sh(step).expect(0);
        review(&sandbox, PASS, &answer, 0);
    }
}

#[test]
fn putting_back_a_removed_line_is_a_fix() {
    let sandbox = buggy_branch();
    let guarded = "def pay(user):\n    require_admin(user)\n    return 1\n";
    sandbox.git("switch -q main");
    sandbox.commit("pay.py", guarded);
    sandbox.git("push -q && git switch -qc unguarded");
    sandbox.write("pay.py", "def pay(user):\n    return 1\n");
    let removal = with(bug(), json!({"file": "pay.py", "line": 2, "quote": "require_admin(user)"}));
    review(&sandbox, &failing(&[removal]), &ruling("upheld"), 1);
    sandbox.write("pay.py", guarded.replace('1', "2"));
    review(&sandbox, PASS, &fixed("pay.py", "require_admin(user)"), 0);
}

#[test]
fn a_fix_in_a_cited_file_that_was_not_under_review_gets_its_ruling() {
    let sandbox = Sandbox::new();
    let caller = "def page(user):\n    return allowed(user)\n";
    sandbox.commit("view.py", caller);
    sandbox.git("push -q && git switch -qc feature");
    sandbox.commit("auth.py", BUGGY);
    let broken = with(bug(), json!({"file": "view.py", "line": 2, "quote": "return allowed(user)"}));
    review(&sandbox, &failing(&[broken]), &ruling("upheld"), 1);
    sandbox.write("view.py", caller.replace("    return", "    assert user\n    return"));
    review(&sandbox, PASS, &ruling("upheld"), 1);
    sandbox.write("view.py", caller.replace("    return", "    assert not user.banned\n    return"));
    review(&sandbox, PASS, &fixed("view.py", "assert not user.banned"), 0);
}

#[test]
fn a_pass_is_not_carried_over_a_finding_that_awaits_a_person() {
    let sandbox = buggy_branch();
    sandbox.review(&[]).expect(0);
    let raiser = sandbox.answering("c", failing(&[bug()]));
    sandbox.review_by(&[&raiser], &[]).expect(3);
    sandbox.git("switch -q main");
    sandbox.commit("later.txt", "later\n");
    sandbox.git("push -q && git switch -q feature && git rebase -q main");
    review(&sandbox, PASS, &ruling("upheld"), 1);
}

#[test]
fn a_fix_on_one_branch_does_not_close_the_finding_on_another() {
    let (sandbox, id) = failed_branch();
    sandbox.git("switch -qc mended");
    sandbox.commit("auth.py", FIXED);
    review(&sandbox, PASS, &real_fix(), 0);
    sandbox.git("switch -q feature");
    sandbox.gainsay(&["dispute", &id, "--reason", "x"]).expect(2).says("gainsay review");
    sandbox.write("auth.py", format!("{BUGGY}# more\n"));
    review(&sandbox, PASS, &ruling("upheld"), 1);
}

#[test]
fn a_finding_follows_a_renamed_file_of_short_lines() {
    let sandbox = buggy_branch();
    sandbox.write("flag.txt", "on\n");
    let finding = with(bug(), json!({"file": "flag.txt", "line": 1, "quote": "on"}));
    review(&sandbox, &failing(&[finding]), &ruling("upheld"), 1);
    sandbox.sh("mv flag.txt switch.txt").expect(0);
    assert_eq!(review(&sandbox, PASS, &ruling("fixed"), 1)["findings"][0]["file"], "switch.txt");
}

#[test]
fn a_dropped_file_is_asked_about_even_if_the_record_of_it_is_damaged() {
    let sandbox = buggy_branch();
    sandbox.commit("needed.py", "LIMIT = 3\n");
    sandbox.review(&[]).expect(0);
    sandbox.take_prompts();
    sandbox
        .sh("rm needed.py && for file in .git/gainsay/answers/extents/*.json; do echo '{' > $file; done")
        .expect(0);
    sandbox.review(&[]).expect(0);
    assert!(sandbox.take_sent().contains("files whose names were lost"));
}
