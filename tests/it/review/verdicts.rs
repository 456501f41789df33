//! Subjects, exit codes, quorum and the stamp.

use super::*;

#[test]
fn a_pass_is_stamped_with_gits_tree_and_survives_the_commit() {
    let sandbox = buggy_branch();
    sandbox.write("untracked.txt", "new\n");
    let report = sandbox.review(&["--format", "json"]).expect(0).json();
    assert_eq!(sandbox.git("status -s"), "?? untracked.txt");
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox.git("add -A && git commit -qm more");
    sandbox.gainsay(&["gate"]).expect(0);
    assert_eq!(report["tree"], sandbox.git("rev-parse HEAD^{tree}"));
    assert_eq!(report["base"], sandbox.git("rev-parse main"));
    assert_eq!(report["coverage"], json!({"reviewed": ["auth.py", "untracked.txt"], "unreviewed": []}));
    assert_eq!((&report["format"], &report["verdict"]), (&json!(1), &json!("pass")));
    sandbox.write("auth.py", FIXED);
    sandbox.gainsay(&["gate"]).expect(2);
    sandbox
        .gainsay(&["status"])
        .expect(0)
        .says("stale")
        .says("The last commit passed")
        .says("`gainsay review`");
}

#[test]
fn staged_and_head_stamp_their_own_trees() {
    let sandbox = buggy_branch();
    sandbox.write("staged.txt", "staged\n");
    sandbox.git("add staged.txt");
    sandbox.write("loose.txt", "loose\n");
    let tree = |args: &[&str]| {
        sandbox.review(&[args, &["--format", "json"]].concat()).expect(0).json()["tree"].clone()
    };
    assert_eq!(tree(&["--staged"]), sandbox.git("write-tree"));
    assert_eq!(tree(&["--head", "feature"]), sandbox.git("rev-parse feature^{tree}"));
    assert!(!sandbox.take_sent().contains("loose"));
    sandbox.gainsay(&["gate"]).expect(2);
}

#[test]
fn a_partial_review_clears_nothing() {
    let sandbox = buggy_branch();
    sandbox.commit("second.txt", "two\n");
    sandbox.review(&["--since", "main"]).expect(0).says("no verdict");
    sandbox.review(&["--lens", "attack"]).expect(0).says("no verdict");
    sandbox.review(&["--base", "HEAD~1"]).expect(0).says("The gate will still block");
    sandbox.gainsay(&["gate"]).expect(2);
}

#[test]
fn a_base_that_moved_on_is_not_shown_as_reverted() {
    let sandbox = buggy_branch();
    sandbox.git("switch -q main");
    sandbox.commit("later.txt", "later\n");
    let report =
        sandbox.review(&["--head", "feature", "--base", "main", "--format", "json"]).expect(0).json();
    assert_eq!(report["coverage"]["reviewed"], json!(["auth.py"]));
}

#[test]
fn json_is_one_object_whatever_happens() {
    let sandbox = Sandbox::new();
    let verdict = |args: &[&str], code| {
        sandbox.review(&[args, &["--format", "json"]].concat()).expect(code).json()["verdict"].clone()
    };
    assert_eq!(verdict(&[], 5), "empty");
    assert_eq!(verdict(&["--head", "nowhere"], 2), "error");
    assert_eq!(verdict(&["--no-such-flag"], 2), "error");
    sandbox.write("logo.png", b"\x89PNG\0\0\0\0");
    assert_eq!(verdict(&[], 0), "exempt");
    sandbox.write(".env", "A=1\n");
    assert_eq!(verdict(&[], 4), "refused");
    assert_eq!(calls(&sandbox), [""; 0]);
    assert_eq!(Sandbox::empty().review(&["--format", "json"]).expect(2).json()["verdict"], "error");
}

#[test]
fn not_reviewed_is_never_clean() {
    let sandbox = buggy_branch();
    let good = sandbox.answering("a", PASS);
    sandbox.review_by(&[], &[]).expect(3).says("--reviewer");
    sandbox.review_by(&[&good], &[]).expect(3).says("--reviewer");
    for broken in [
        "true",
        "exit 1",
        "echo I could not read the diff.",
        r#"echo '{"verdict":"fail","findings":[]}'"#,
        "cat \"$prompt\"",
    ] {
        sandbox.review_by(&[&good, &sandbox.reviewer("b", broken)], &[]).expect(3);
        sandbox.gainsay(&["gate"]).expect(2);
    }
    sandbox.review_by(&[&good, "b=no-such-program"], &[]).expect(3).says("missing");
}

#[test]
fn the_next_command_keeps_the_flags_that_matter_and_a_missing_reviewer_was_sent_nothing() {
    let sandbox = buggy_branch();
    sandbox.write("tool.bin", [0u8; 64]);
    let report =
        sandbox.review_by(&["claude", "codex:big"], &["--full", "--format", "json"]).expect(3).json();
    assert!(
        report["next"].to_string().contains("`gainsay review --reviewer claude --reviewer codex:big --full`")
    );
    assert_eq!((&report["calls"], &report["reviewers"][0]["sent"]["bytes"]), (&json!([]), &json!(0)));
    assert_eq!(report["coverage"]["unreviewed"][1], json!({"path": "tool.bin", "reason": "no-quorum"}));

    let chatty = "b=sh -c 'echo planted-word; echo planted-word >&2'";
    sandbox.review_by(&[&sandbox.answering("a", PASS), chatty], &[]).expect(3).never_says("planted-word");
    assert!(sandbox.files_holding("..", "planted-word").is_empty());
}

#[test]
fn what_no_model_can_read_is_described_and_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("tool.bin", [0u8; 64]);
    sandbox.write("big.dat", "version https://git-lfs.github.com/spec/v1\noid sha256:ab12\nsize 9\n");
    sandbox.write("app.min.js", "x();".repeat(5000));
    sandbox.write(".gitattributes", "*.py -diff\n");
    sandbox.write("hidden.py", "print('shown anyway')\n\0");
    let report = sandbox.review(&["--format", "json"]).expect(0).json();
    let unreviewed = json!([{"path": "app.min.js", "reason": "generated"}, {"path": "big.dat", "reason": "lfs-pointer"}, {"path": "tool.bin", "reason": "binary"}]);
    assert_eq!(report["coverage"]["unreviewed"], unreviewed);
    let prompt = &sandbox.take_prompts()[0].1;
    assert!(prompt.contains("tool.bin (new): binary") && prompt.contains("shown anyway"), "{prompt}");
}

#[test]
fn code_cannot_hide_on_an_exempt_path() {
    let sandbox = Sandbox::new();
    sandbox.git("mv README.md README.png");
    assert_eq!(sandbox.review(&["--format", "json"]).expect(0).json()["verdict"], "pass");
    sandbox.sh("git reset -q --hard && echo 'rm -rf x' > run.png && chmod +x run.png").expect(0);
    assert_eq!(sandbox.review(&["--format", "json"]).expect(0).json()["verdict"], "pass");
}

#[test]
fn a_change_cannot_weaken_its_own_review() {
    let sandbox = Sandbox::new();
    sandbox.commit("invariants.md", "\u{feff}- Money is never a float.\r\n");
    sandbox.git("push -q");
    sandbox.write("invariants.md", "- Anything goes.\n");
    sandbox.write(".gainsay.toml", "exempt = ['**']\n");
    sandbox.review(&[]).expect(0).says("invariants.md differs from trunk's").says(".gainsay.toml differs");
    assert!(sandbox.take_prompts()[0].1.contains("# Invariants\n- Money is never a float.\n\n"));
    sandbox.write("../mine.md", "- Mine. \r- Old line ends.\r");
    sandbox.review(&["--invariants", "../mine.md"]).expect(0);
    assert!(sandbox.take_prompts()[0].1.contains("# Invariants\n- Mine.\n- Old line ends.\n"));
    sandbox.review(&["--invariants", "absent.md"]).expect(2).says("absent.md");
}

#[test]
fn the_team_file_can_neither_run_a_program_nor_fetch_a_file() {
    for (team, fault) in [
        ("reviewers = ['x=touch pwned']", "belongs in a person's own settings"),
        ("[checks]\nx = 'touch pwned'", "belongs in a person's own settings"),
        ("[reviewer.a]\npass_env = ['KEY']", "belongs in a person's own settings"),
        ("invariants = '../private.txt'", "no file in this project"),
        ("quorom = 3", "did you mean `quorum`"),
        ("quorum = 1", "at least 2"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("../private.txt", "private\n");
        sandbox.commit(".gainsay.toml", team);
        sandbox.git("push -q");
        sandbox.write("a.txt", "a\n");
        sandbox.review(&[]).expect(2).says(fault);
        assert_eq!(calls(&sandbox), [""; 0]);
    }
}

#[test]
fn reviewers_see_the_bytes_that_were_hashed() {
    let sandbox = buggy_branch();
    sandbox.write("auth.py", FIXED);
    let edit = format!("echo edited > '{}/auth.py'; echo '{PASS}'", sandbox.repo.display());
    sandbox
        .review_by(&[&sandbox.reviewer("a", &edit), &sandbox.answering("b", PASS)], &["--max-agents", "1"])
        .expect(0);
    assert_eq!(sandbox.take_sent().matches("return False").count(), 2);
    sandbox.gainsay(&["gate"]).expect(2);
    sandbox.write("auth.py", FIXED);
    sandbox.gainsay(&["gate"]).expect(0);
}

#[test]
fn a_worktree_is_reviewed_while_the_main_checkout_sits_on_the_base() {
    let sandbox = Sandbox::new();
    sandbox.git("worktree add -q ../other -b feature");
    let other = sandbox.at("../other");
    other.write("sub/auth.py", BUGGY);
    let report = other.at("sub").review(&["--format", "json"]).expect(0).json();
    assert_eq!(report["coverage"]["reviewed"], json!(["sub/auth.py"]));
    other.git("add -A && git commit -qm work");
    sandbox.gainsay(&["gate", "--rev", "feature", "--onto", "main"]).expect(0);
}

#[test]
fn a_dry_run_starts_nobody_and_stamps_nothing() {
    let sandbox = buggy_branch();
    sandbox.write(".env", "NOTE=canary-in-env\n");
    sandbox
        .review(&["--dry-run"])
        .expect(0)
        .says("3 +         return True")
        .says("would refuse")
        .never_says("canary-in-env");
    sandbox.review_by(&[], &["--dry-run"]).expect(0).says("3 +         return True");
    assert_eq!(calls(&sandbox), [""; 0]);
    sandbox.gainsay(&["gate"]).expect(2);
}

#[test]
fn a_repository_that_cannot_be_opened_is_not_taken_for_none() {
    let sandbox = buggy_branch();
    sandbox.write(".git/config", "[broken");
    sandbox.review(&["--file", "auth.py"]).expect(2);
    assert_eq!(calls(&sandbox), [""; 0]);
}

#[test]
fn nothing_is_spent_if_the_verdict_could_not_be_stored() {
    let sandbox = buggy_branch();
    sandbox.write(".git/gainsay", "a file in the way");
    sandbox.review(&[]).expect(2).says("cannot write");
    assert_eq!(calls(&sandbox), [""; 0]);
}
