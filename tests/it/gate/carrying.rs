//! What a pass or an acceptance carries over to, and what it must not.

use super::rule::fails_review;
use super::{numbered_lines, on_feature};
use crate::support::Sandbox;

#[test]
fn a_pass_holds_without_the_stray_files_that_nothing_names() {
    for (stray, text, user, code) in [
        ("PLAN.md", "notes", "# The plan is elsewhere", 0),
        ("scratch/try.py", "print(1)", "x = 1", 0),
        ("PLAN.md", "notes", "open('PLAN.md')", 2),
        ("helper.py", "x = 1", "import helper", 2),
        ("checks/__init__.py", "x = 1", "import checks", 2),
        ("other.py", "def is_owner():\n    pass", "is_owner()", 2),
    ] {
        let sandbox = on_feature();
        sandbox.commit("app.py", &format!("{user}\n"));
        sandbox.write(stray, format!("{text}\n"));
        sandbox.write("kept.py", "y = 2\n");
        sandbox.reviewed("");
        sandbox.git("add kept.py && git commit -qm kept");
        assert_eq!(sandbox.verdict().code, code, "{stray}, {user}");
        sandbox.trunk_moves("echo theirs > theirs.txt");
        sandbox.git("rebase -q origin/main");
        assert_eq!(sandbox.verdict().code, code, "rebased: {stray}, {user}");
    }
}

#[test]
fn a_pass_does_not_hold_without_a_staged_file_or_after_a_finding() {
    let sandbox = on_feature();
    sandbox.write("PLAN.md", "notes\n");
    sandbox.git("add PLAN.md");
    sandbox.reviewed("");
    sandbox.verdict().expect(2);
    sandbox.git("reset -q");
    sandbox.reviewed("");
    sandbox.verdict().expect(0);
    fails_review(&sandbox, &["--since", "main"]);
    sandbox.verdict().expect(2).says("finding");
}

#[test]
fn a_device_over_a_tracked_file_and_an_own_worktree_are_no_change() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.git("worktree add -q .claude/worktrees/task -b task main");
    std::fs::remove_file(sandbox.repo.join("README.md")).unwrap();
    for name in ["README.md", ".bashrc"] {
        assert!(
            std::process::Command::new("mkfifo").arg(sandbox.repo.join(name)).status().unwrap().success()
        );
    }
    sandbox.gainsay(&["gate"]).expect(0);
}

/// `upper` edits the file that `feature` adds. Both have passed, and `upper` is checked out.
fn stack(upper_base: &str) -> Sandbox {
    let sandbox = on_feature();
    sandbox.commit("lines.txt", &numbered_lines());
    sandbox.reviewed("");
    sandbox.git("tag lower && git checkout -qb upper");
    sandbox.commit("lines.txt", &numbered_lines().replace("line 2\n", "upper\n"));
    sandbox.commit("upper.txt", "upper\n");
    sandbox.reviewed(upper_base);
    sandbox
}

#[test]
fn a_stack_is_restacked_with_no_review() {
    for upper_base in ["", "--base feature"] {
        let sandbox = stack(upper_base);
        for round in ["one", "two"] {
            sandbox.trunk_moves(&format!("echo theirs > {round}.txt"));
            sandbox.git("rebase -q --update-refs origin/main");
            sandbox.verdict().expect(0);
        }
        sandbox.git("tag -f lower feature && git checkout -q feature");
        sandbox.write("lines.txt", numbered_lines().replace("line 25\n", "amended\n"));
        sandbox.git("commit -qa --amend --no-edit && git rebase -q --onto feature lower upper");
        sandbox.verdict().expect(2);
        sandbox.reviewed("--head feature");
        sandbox.verdict().expect(0);
    }
}

#[test]
fn an_upper_branch_is_not_carried_to_where_the_lower_one_is_missing() {
    for upper_base in ["", "--base feature"] {
        let sandbox = on_feature();
        sandbox.reviewed("");
        sandbox.branch("upper", "feature");
        sandbox.reviewed(upper_base);
        sandbox.git("rebase -q --onto main feature upper");
        sandbox.verdict().expect(2);
    }
}

#[test]
fn squash_follows_squash_until_a_finding_opens() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    for name in ["second", "third"] {
        sandbox.branch(name, "main");
        sandbox.reviewed("");
    }
    sandbox.git("checkout -q main");
    for name in ["second", "feature", "third"] {
        sandbox.git(&format!("merge -q --squash {name} && git commit -qm {name}"));
        sandbox.verdict().expect(0);
    }
    sandbox.git("checkout -q feature");
    fails_review(&sandbox, &["--since", "main"]);
    sandbox.git("checkout -q main");
    sandbox.verdict().expect(2).says("finding");
}

#[test]
fn a_pass_follows_rebases_that_no_single_move_could_make() {
    let sandbox = Sandbox::new().gated();
    sandbox.write("lines.txt", numbered_lines());
    sandbox.git("add -A && git commit -qm lines && git push -q --no-verify && git checkout -qb feature");
    sandbox.commit("lines.txt", &numbered_lines().replace("line 2\n", "ours\n"));
    sandbox.reviewed("");
    for step in [
        "git mv lines.txt moved.txt",
        "sed '6,$s/.*/rewritten from end to end/' moved.txt > new && mv new moved.txt",
    ] {
        sandbox.trunk_moves(step);
        sandbox.git("rebase -q origin/main");
    }
    sandbox.verdict().expect(0);
}

#[test]
fn an_acceptance_survives_a_rebase_and_no_edit() {
    let sandbox = on_feature();
    sandbox.gainsay(&["accept", "--reason", "the reviewers are down"]).expect(0);
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("rebase -q origin/main");
    sandbox.verdict().expect(0);
    sandbox.gainsay(&["status"]).says("the reviewers are down");
    sandbox.commit("feature.txt", "edited\n");
    sandbox.verdict().expect(2);
}

#[test]
fn no_call_is_about_no_file() {
    let sandbox = on_feature();
    sandbox.commit("extra.txt", "extra\n");
    sandbox.reviewed("");
    sandbox.git("rm -q extra.txt && git commit -qm less");
    sandbox.take_prompts();
    sandbox.reviewed("");
    let prompts = sandbox.take_prompts();
    assert_eq!(prompts.len(), 2);
    for (name, prompt) in prompts {
        assert!(prompt.contains("- extra.txt") && prompt.contains("## feature.txt"), "{name}: {prompt}");
    }
}

#[test]
fn a_later_failure_that_cannot_be_compared_overrules_a_pass() {
    for (has_failed, code) in [(false, 0), (true, 2)] {
        let sandbox = Sandbox::new().gated();
        sandbox.write("lines.txt", numbered_lines());
        sandbox.git("add -A && git commit -qm lines && git push -q --no-verify && git checkout -qb feature");
        sandbox.commit("lines.txt", &numbered_lines().replace("line 2\n", "ours\n"));
        sandbox.reviewed("");
        sandbox.trunk_moves("sed 's/line 25/theirs/' lines.txt > new && mv new lines.txt");
        sandbox.git("rebase -q origin/main");
        if has_failed {
            // A failed check leaves no finding, so only its stamp can block.
            sandbox.set("[checks]\ntests = 'false'");
            sandbox.gainsay(&["review", "--full"]).expect(1);
            sandbox.set("");
        }

        // Trunk takes its edit back. The pass now moves with no merge of lines, and the failure needs one.
        sandbox.trunk_moves("git checkout -q HEAD~ lines.txt && echo theirs > theirs.txt");
        sandbox.git("rebase -q origin/main");
        let git = which::which("git").unwrap();
        sandbox.script("git", &format!("case \"$*\" in *merge-tree*) exit 128;; esac; exec {git:?} \"$@\""));
        sandbox.verdict().expect(code);
    }
}
