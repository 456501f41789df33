//! `gainsay backtest`, on a small history with two faults.

use serde_json::{Value, json};

use crate::support::{PASS, Ran, Sandbox, printed_command};

fn code(last_line: &str) -> String {
    let filler: String = (1..=10).map(|number| format!("LIMIT_{number} = {number}\n")).collect();
    format!("{filler}{last_line}\n")
}

fn commit(sandbox: &Sandbox, path: &str, content: &str, message: &str) -> String {
    sandbox.write(path, content);
    sandbox.write("../message", message);
    sandbox.git("add -A && git commit -qF ../message && git rev-parse HEAD")
}

/// One commit is blamed by its pull request, and its fix comes after its lines have moved. Another is
/// reverted. A third is blamed, but changes only prose.
fn history() -> Sandbox {
    let sandbox = Sandbox::new();
    commit(&sandbox, "first.py", &code("first = 1"), "Add the first part");
    commit(&sandbox, "acl.py", &code("allowed = kestrel"), "Add access control (#7)");
    commit(&sandbox, "second.py", &code("second = 2"), "Add the second part");
    let prose = commit(&sandbox, "README.md", "# Wrong\n", "Reword the title");
    let moved = "import os\n".repeat(8);
    commit(&sandbox, "acl.py", &format!("{moved}{}", code("allowed = kestrel")), "Import more");
    commit(&sandbox, "cache.py", "cache = {}\n", "Add a cache");
    sandbox.git("revert --no-edit HEAD");
    let message = format!("Check the owner (#9)\n\nThis was a regression from #7.\n\nFixes: {prose:.9}");
    commit(&sandbox, "acl.py", &format!("{moved}{}", code("allowed = owner")), &message);
    sandbox.git("push -q");
    sandbox
}

/// A reviewer who accuses one line of `acl.py` in the commit that adds it, and upholds any finding.
fn accuser(sandbox: &Sandbox, name: &str, line: usize, quote: &str) -> String {
    let finding = json!({"verdict": "fail", "findings": [{
        "file": "acl.py", "line": line, "quote": quote, "severity": "high", "invariant": "Only owners may read",
        "claim": "Anyone is allowed.", "scenario": "A stranger asks.", "recommendation": "Check the owner.",
    }]});
    let script = format!(
        "if [ \"$GAINSAY_PHASE\" != review ]; then echo '{UPHELD}'\n\
         elif grep -q kestrel \"$prompt\" && ! grep -q 'import os' \"$prompt\"; then echo '{finding}'\n\
         else echo '{PASS}'; fi"
    );
    sandbox.reviewer(name, &script)
}

const UPHELD: &str = r#"{"ruling":"upheld","reason":"It is so."}"#;

fn backtest(sandbox: &Sandbox, panel: &[String], args: &[&str]) -> Ran {
    let panel = panel.iter().flat_map(|spec| ["--reviewer", spec]);
    sandbox.gainsay(&["backtest"].into_iter().chain(panel).chain(args.iter().copied()).collect::<Vec<_>>())
}

fn passing(sandbox: &Sandbox) -> [String; 2] {
    ["a", "b"].map(|name| sandbox.answering(name, PASS))
}

fn column<'a>(results: &'a Value, key: &str) -> Vec<&'a str> {
    results["commits"].as_array().unwrap().iter().map(|commit| commit[key].as_str().unwrap()).collect()
}

#[test]
fn a_dry_run_lists_the_commits_and_the_cost_and_leaves_no_trace() {
    let sandbox = history();
    let results = backtest(&sandbox, &passing(&sandbox), &["--dry-run", "--format", "json"]).expect(0).json();
    let subjects = ["Add access control (#7)", "Add the second part", "Add a cache", "Check the owner (#9)"];
    assert_eq!(column(&results, "subject"), subjects);
    assert_eq!(results["commits"][2]["fixes"][0]["charge"], "reverts");
    assert_eq!(results["commits"][0]["fixes"][0]["words"], "regression from #7");
    assert_eq!(results["estimate"]["calls"], 8);
    backtest(&sandbox, &passing(&sandbox), &["--dry-run", "--commits", "1"])
        .expect(0)
        .says("2 commits takes 4 calls");
    assert!(sandbox.take_prompts().is_empty() && !sandbox.repo.join(".git/gainsay").exists());
}

#[test]
fn it_reports_what_was_blocked_where_and_by_whom() {
    let sandbox = history();
    let judge =
        sandbox.reviewer("b", &format!("[ $GAINSAY_PHASE = review ] && echo '{PASS}' || echo '{UPHELD}'"));
    let panel = [accuser(&sandbox, "a", 11, "allowed = kestrel"), judge];
    let results = backtest(&sandbox, &panel, &["--format", "json"]).expect(0).json();
    assert_eq!(column(&results, "outcome"), ["blocked", "passed", "passed", "passed"]);
    assert_eq!(results["blamed"], json!({"chosen": 2, "reviewed": 2, "blocked": 1, "blocked_on_fix": 1}));
    assert_eq!(results["unblamed"]["blocked"], 0);
    let share =
        |at: usize| ["blamed", "on_fix", "alone", "calls"].map(|key| results["reviewers"][at][key].clone());
    assert_eq!([share(0), share(1)], [[1, 1, 1, 4], [0, 0, 0, 5]]);

    sandbox.take_prompts();
    backtest(&sandbox, &panel, &[]).expect(0).says("Blocked 1 of 2 blamed commits, 1 of them on the lines");
    assert!(sandbox.take_prompts().is_empty());

    // Another panel starts fresh, and its block is for another line.
    let panel = ["c", "d"].map(|name| accuser(&sandbox, name, 2, "LIMIT_2 = 2"));
    backtest(&sandbox, &panel, &[])
        .expect(0)
        .says("0 of them")
        .says("in a file that the fix changed: acl.py:2");
}

#[test]
fn the_checkout_and_the_gates_records_stay_as_they_were() {
    let sandbox = history();
    sandbox.write("acl.py", "work in progress\n");
    let state =
        "git status --porcelain; git for-each-ref; git count-objects; cat acl.py; cat .git/index | wc -c";
    let before = sandbox.sh(state).stdout;
    backtest(&sandbox, &["a", "b"].map(|name| accuser(&sandbox, name, 11, "allowed = kestrel")), &[])
        .expect(0);
    assert_eq!(sandbox.sh(state).stdout, before);
    let stored = sandbox.sh("ls .git/gainsay | grep -v exports").stdout;
    assert_eq!(stored, "backtest\n");
}

#[test]
fn it_keeps_to_the_budget_and_goes_on_from_there() {
    let sandbox = history();
    sandbox.configure("call_budget = 5");
    backtest(&sandbox, &passing(&sandbox), &["--budget", "1"]).expect(3).says("too small for 4 commits");
    assert!(sandbox.take_prompts().is_empty());
    backtest(&sandbox, &passing(&sandbox), &[]).expect(3).says("2 commits left").says("`--yes`");
    assert_eq!(sandbox.take_prompts().len(), 4);
    backtest(&sandbox, &passing(&sandbox), &[]).expect(0).says("Blocked 0 of 2 blamed");
    assert_eq!(sandbox.take_prompts().len(), 4);
}

#[test]
fn a_commit_without_a_quorum_counts_neither_way_and_is_tried_again() {
    let sandbox = history();
    let panel = [sandbox.answering("a", PASS), sandbox.reviewer("b", "exit 1")];
    let results = backtest(&sandbox, &panel, &["--format", "json"]).expect(3).json();
    assert_eq!(column(&results, "outcome"), ["unfinished", "unfinished", "to-do", "to-do"]);
    assert_eq!(results["blamed"]["reviewed"], 0);
    sandbox.take_prompts();
    backtest(&sandbox, &passing(&sandbox), &[]).expect(0);
    assert_eq!(sandbox.take_prompts().iter().filter(|(name, _)| name == "a.review").count(), 2);
}

#[test]
fn old_commits_get_todays_settings_and_none_of_todays_rules() {
    let sandbox = history();
    sandbox.write("INVARIANTS.md", "- Never allow a heron.\n");
    commit(&sandbox, gainsay::policy::TEAM_FILE, "withheld = ['acl.py']\n", "Set the policy");
    sandbox.git("push -q");
    sandbox.configure("[context]\nlatest = 'echo heron'\n[checks]\nnever = 'false'");
    backtest(&sandbox, &passing(&sandbox), &[]).says("Blocked 0 of");
    let sent: String = sandbox.take_prompts().into_iter().map(|(_, prompt)| prompt).collect();
    assert!(sent.contains("second = 2") && !sent.contains("kestrel") && !sent.contains("heron"), "{sent}");
}

#[test]
fn a_merged_pull_request_is_reviewed_whole_and_gives_no_partner() {
    let sandbox = Sandbox::new();
    sandbox.git("switch -qc topic");
    commit(&sandbox, "a.py", "a = 1\n", "Add a");
    commit(&sandbox, "b.py", "b = 1\n", "Add b");
    sandbox.git("switch -q main && git merge -q --no-ff -m 'Merge pull request #3 from topic' topic");
    commit(&sandbox, "NEWS.md", "Sorry.\n", "Say that #3 broke the build");
    sandbox.git("push -q");
    let results = backtest(&sandbox, &passing(&sandbox), &["--dry-run", "--format", "json"]).expect(0).json();
    assert_eq!(column(&results, "subject"), ["Merge pull request #3 from topic"]);
    assert_eq!(results["commits"][0]["changed_lines"], 2);
}

#[test]
fn a_history_without_blame_says_what_would_count() {
    let sandbox = Sandbox::new();
    backtest(&sandbox, &passing(&sandbox), &[]).expect(5).says("`Fixes: COMMIT`");
}

#[test]
fn a_secret_file_in_reach_stops_the_run_with_its_remedy_until_it_is_waived() {
    let sandbox = history();
    sandbox.write("local/.env", "OWNER=marigold\n");
    backtest(&sandbox, &passing(&sandbox), &["--dry-run"])
        .expect(0)
        .says("would not start")
        .says("local/.env");
    let refused = backtest(&sandbox, &passing(&sandbox), &[]).expect(2).says("local/.env").says("tool_free");
    assert_eq!(sandbox.take_prompts(), []);

    sandbox.sh(printed_command(&refused.stderr, "gainsay waive")).expect(0);
    backtest(&sandbox, &passing(&sandbox), &[]).expect(0).says("Blocked 0 of 2 blamed");
}
