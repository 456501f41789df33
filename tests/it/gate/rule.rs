//! The four clauses, bare `gate`, and `accept`.

use super::{numbered_lines, on_feature, printed};
use crate::support::Sandbox;

pub const FAIL: &str = r#"{"verdict":"fail","findings":[{"file":"feature.txt","line":1,"severity":"high",
    "invariant":"No data is lost","claim":"This line loses the user's data.","quote":"feature"}]}"#;

pub fn fails_review(sandbox: &Sandbox, args: &[&str]) {
    sandbox.review_by(&[&sandbox.answering("c", FAIL), &sandbox.answering("d", FAIL)], args).expect(1);
}

#[test]
fn bare_gate_follows_the_working_tree() {
    let sandbox = Sandbox::new().gated();
    sandbox.write("new.txt", "one\n");
    let block = sandbox.gainsay(&["gate"]).expect(2).says("has not been reviewed");
    assert_eq!((printed(&block), block.stdout.as_str()), ("gainsay review", ""));
    sandbox.obey(&block);
    assert_eq!(sandbox.gainsay(&["gate"]).expect(0).output(), "");

    sandbox.write("new.txt", "two\n");
    sandbox.gainsay(&["gate"]).expect(2).says("stale");
    sandbox.commit("new.txt", "one\n");
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox.git("push -q");
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox.commit("other.txt", "more\n");
    sandbox.gainsay(&["gate"]).expect(2);
}

#[test]
fn bare_gate_wants_a_verdict_even_on_trunk() {
    let sandbox = Sandbox::new().gated();
    sandbox.gainsay(&["gate"]).expect(2).says("gainsay accept");
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("pull -q");
    sandbox.obey(&sandbox.gainsay(&["gate"]).expect(2));
    sandbox.gainsay(&["gate"]).expect(0);
}

#[test]
fn a_failed_or_damaged_verdict_blocks() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox
        .sh("for file in .git/gainsay/verdicts/*/*.json; do echo '{\"format\":1,' > $file; done")
        .expect(0);
    sandbox.obey(&sandbox.gainsay(&["gate"]).expect(2));
    sandbox.verdict().expect(0);
    fails_review(&sandbox, &[]);
    sandbox.gainsay(&["gate"]).expect(2).says("failed its review");
    sandbox.verdict().expect(2).says("failed its review");
}

#[test]
fn git_errors_block() {
    Sandbox::empty().gainsay(&["gate"]).expect(2).says("repository");
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.gainsay(&["gate", "--rev", "nothing", "--onto", "main"]).expect(2).says("names no commit");
    sandbox.write(".git/index.lock", "");
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox.write(".git/index", "not an index");
    sandbox.gainsay(&["gate"]).expect(2);
    sandbox.sh("rm -rf .git/objects/??").expect(0);
    sandbox.verdict().expect(2);
    sandbox.hook("git push origin feature").expect(2);
}

#[test]
fn a_verdict_covers_only_what_is_above_a_cleared_base() {
    let sandbox = on_feature();
    sandbox.commit("second.txt", "second\n");
    sandbox.reviewed("--base HEAD~1");
    sandbox.verdict().expect(2).says("does not cover");
    sandbox.reviewed("--head HEAD~1");
    sandbox.verdict().expect(0);
}

#[test]
fn a_local_main_with_unpushed_commits_is_no_base() {
    let sandbox = Sandbox::new().gated();
    sandbox.commit("unpushed.txt", "unpushed\n");
    sandbox.branch("feature", "main");
    sandbox.reviewed("--base main");
    sandbox.unblocks("git push origin feature");
}

#[test]
fn work_that_undoes_itself_needs_no_verdict() {
    let sandbox = on_feature();
    sandbox.git("revert --no-edit HEAD");
    sandbox.verdict().expect(0);
}

/// A reviewed edit near the top of a file that trunk has too.
fn reviewed_edit() -> Sandbox {
    let sandbox = Sandbox::new().gated();
    sandbox.write("lines.txt", numbered_lines());
    sandbox.git("add -A && git commit -qm lines && git push -q --no-verify");
    sandbox.branch("feature", "main");
    sandbox.commit("lines.txt", &numbered_lines().replace("line 2\n", "ours\n"));
    sandbox.reviewed("");
    sandbox
}

#[test]
fn a_verdict_survives_a_clean_merge_rebase_or_squash() {
    let moves = [
        "echo theirs > theirs.txt",
        "sed 's/line 25/theirs/' lines.txt > new && mv new lines.txt",
        "git mv lines.txt renamed.txt",
        "echo feature > feature.txt",
    ];
    let joins = [
        "merge -q origin/main",
        "rebase -q origin/main",
        "checkout -q origin/main && git merge -q --squash feature && git commit -qm squash",
    ];
    let sandbox = reviewed_edit();
    let trunk = sandbox.git("rev-parse main");
    let feature = sandbox.git("rev-parse feature");
    for script in moves {
        sandbox.git(&format!("-C ../origin.git update-ref refs/heads/main {trunk}"));
        sandbox.trunk_moves(script);
        for join in joins {
            sandbox.git(&format!("checkout -qB feature {feature} && git {join}"));
            assert_eq!(sandbox.verdict().code, 0, "{script}; {join}");
            sandbox.gainsay(&["gate"]).expect(0);
        }
        sandbox.git(&format!("checkout -qB feature {feature}"));
    }
}

#[test]
fn work_that_was_reviewed_uncommitted_survives_a_pull() {
    let sandbox = Sandbox::new().gated();
    sandbox.write("ours.txt", "ours\n");
    sandbox.reviewed("");
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("pull -q && git add -A && git commit -qm ours && git push -q");
}

#[test]
fn replay_can_be_turned_off() {
    let sandbox = reviewed_edit();
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("rebase -q origin/main");
    sandbox.set("replay = false");
    sandbox.obey(&sandbox.verdict().expect(2));
    sandbox.verdict().expect(0);
}

#[test]
fn a_failure_at_the_new_fork_point_beats_a_replay() {
    let sandbox = reviewed_edit();
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("rebase -q origin/main");
    sandbox.set("replay = false");
    fails_review(&sandbox, &[]);
    sandbox.set("");
    sandbox.verdict().expect(2).says("failed its review");
}

#[test]
fn a_replay_is_exact_to_the_indentation() {
    let sandbox = reviewed_edit();
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("rebase -q origin/main");
    sandbox.write("lines.txt", numbered_lines().replace("line 2\n", "    ours\n"));
    sandbox.git("commit -qa --amend --no-edit");
    sandbox.verdict().expect(2);
}

#[test]
fn a_merge_that_is_not_the_clean_one_needs_a_review() {
    let sandbox = reviewed_edit();
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("merge -q -s ours origin/main");
    sandbox.verdict().expect(2);
    sandbox.git("reset -q --hard HEAD~1 && git merge -q --no-commit origin/main");
    sandbox.commit("extra.txt", "extra\n");
    sandbox.verdict().expect(2).says("is a merge");

    sandbox.trunk_moves("sed 's/^line 2$/theirs/' lines.txt > new && mv new lines.txt");
    sandbox.sh("git reset -q --hard HEAD~1 && git merge origin/main").expect(1);
    sandbox.gainsay(&["gate"]).expect(2).says("conflict");
    sandbox.git("checkout -q --ours lines.txt && git add -A");
    sandbox.obey(&sandbox.gainsay(&["gate"]).expect(2));
    sandbox.git("commit -q --no-edit");
    sandbox.verdict().expect(0);
}

#[test]
fn an_acceptance_is_recorded_and_covers_one_tree() {
    let sandbox = on_feature();
    sandbox.gainsay(&["accept"]).expect(2);
    sandbox.gainsay(&["accept", "--reason", " "]).expect(2);
    sandbox.gainsay(&["accept", "--reason", "the reviewers are down"]).expect(0);
    sandbox.verdict().expect(0);
    let record = sandbox.read(&sandbox.files_holding(".git/gainsay", "the reviewers are down")[0]);
    assert!(record.contains("test@example.invalid") && record.contains(r#""time":"2"#), "{record}");
    sandbox.commit("more.txt", "more\n");
    sandbox.verdict().expect(2).says("gainsay accept");
}

#[test]
fn broken_settings_let_only_accepted_work_land() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.configure("protected = [");
    sandbox.sh("git push origin feature").expect(1).says("config.toml");
    sandbox.hook("git push origin feature").expect(2).says("config.toml");
    sandbox.hook("git merge main && git checkout -b other && git status").expect(0);
    sandbox.gainsay(&["accept", "--reason", "settings are broken"]).expect(0);
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox.hook("git push origin feature").expect(0);
    sandbox.git("push -q origin feature");
}

#[test]
fn a_change_cannot_ungate_itself() {
    let sandbox = on_feature();
    sandbox.commit(".gainsay.toml", "ungated = ['*']\n");
    sandbox.sh("git push origin feature").expect(1);
}
