//! Real pushes through the pre-push hook, and the agent hook's reading of the same lines.

use super::{on_feature, printed};
use crate::support::{Ran, Sandbox, made_up_token};

/// Both hooks block the line. Gives pre-push's answer.
#[track_caller]
fn blocked(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.hook(line).expect(2);
    sandbox.sh(line).expect(1).says("gainsay:")
}

#[track_caller]
fn passes(sandbox: &Sandbox, line: &str) {
    sandbox.hook(line).expect(0);
    sandbox.sh(line).expect(0);
}

fn as_a_person(sandbox: &Sandbox, block: &Ran) {
    assert!(printed(block).starts_with("gainsay accept"), "{}", block.stderr);
    sandbox.obey(block);
}

#[test]
fn the_pushed_commit_is_judged_and_not_the_disk() {
    let sandbox = on_feature();
    sandbox.write("feature.txt", "fixed on disk only\n");
    sandbox.reviewed("");
    let block = blocked(&sandbox, "git push origin feature");
    assert_eq!(printed(&block), "gainsay review --head feature");
    sandbox.obey(&block);
    sandbox.write("unrelated.txt", "staged after the review\n");
    sandbox.git("add -A");
    passes(&sandbox, "git push origin feature");
    sandbox.git("commit -qm again");
    blocked(&sandbox, "git push origin feature").says("stale").says("unrelated.txt");
}

#[test]
fn every_source_of_a_push_is_judged() {
    let sandbox = on_feature();
    sandbox.git("tag -a v1 -m one");
    sandbox.branch("other", "main");
    sandbox.reviewed("");
    let hash = sandbox.git("rev-parse feature");
    let by_hash = format!("origin {hash}:refs/heads/new");
    for args in [
        "origin feature:main",
        "--all",
        "--tags",
        "--mirror",
        "origin other v1",
        "../origin.git feature",
        &by_hash,
    ] {
        blocked(&sandbox, &format!("git push {args}")).never_says(&hash[..7]);
    }
    sandbox.push_unblocks("git push --tags");
    passes(&sandbox, "git push --all");
}

#[test]
fn many_tags_hide_nothing() {
    let sandbox = on_feature();
    sandbox
        .sh("for a in 1 2 3 4 5; do for b in 1 2 3 4 5; do git tag v$a.$b main; done; done; git tag v3.9")
        .expect(0);
    blocked(&sandbox, "git push --tags").says("v3.9");
    sandbox.git("tag -d v3.9");
    passes(&sandbox, "git push --tags");
}

#[test]
fn the_push_configuration_is_honoured() {
    let sandbox = on_feature();
    sandbox.git("push -qu --no-verify origin main:refs/heads/feature && git checkout -q main");
    sandbox.git("branch -u origin/main");
    for setting in [
        "remote.origin.push refs/heads/feature:refs/heads/main",
        "push.default matching",
        "remote.origin.mirror true",
    ] {
        sandbox.git(&format!("config {setting}"));
        blocked(&sandbox, "git push");
        sandbox.git(&format!("config --unset {}", setting.split(' ').next().unwrap()));
    }
    sandbox.set("ungated = ['feature']");
    sandbox.git("checkout -q feature && git branch -u origin/main && git config push.default upstream");
    blocked(&sandbox, "git push").says("main on origin");
    blocked(&sandbox, "git push origin feature");
    passes(&sandbox, "git push origin feature:feature");
}

#[test]
fn notes_ungated_refs_and_deletions_are_no_landings() {
    let sandbox = on_feature();
    sandbox.set("ungated = ['wip/*', 'main']");
    sandbox.git("notes add -m note");
    for args in ["refs/notes/commits", "HEAD:wip/one", "--delete wip/one"] {
        passes(&sandbox, &format!("git push origin {args}"));
    }
    blocked(&sandbox, "git push origin HEAD:main");
}

#[test]
fn dropping_commits_from_a_protected_branch_takes_a_person() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.trunk_moves("echo theirs > theirs.txt");
    passes(&sandbox, "git push --force origin feature");
    let block = blocked(&sandbox, "git push --force origin feature:main").says("drop commits");
    as_a_person(&sandbox, &block);
    passes(&sandbox, "git push --force origin feature:main");

    // That acceptance is not a licence to come back here.
    sandbox.trunk_moves("echo later > later.txt");
    as_a_person(&sandbox, &blocked(&sandbox, "git push origin +feature:main"));
    passes(&sandbox, "git push origin +feature:main");
}

#[test]
fn commits_that_were_never_fetched_are_not_dropped_either() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.sh("git clone -q ../origin.git ../theirs && cd ../theirs && git commit -q --allow-empty -m theirs && git push -q").expect(0);
    blocked(&sandbox, "git push --force origin feature:main").says("drop commits");
}

#[test]
fn deleting_a_protected_branch_takes_a_person() {
    let sandbox = on_feature();
    sandbox.set("protected = ['release/*']");
    passes(&sandbox, "git push origin main:refs/heads/release/1");
    blocked(&sandbox, "git push --prune origin 'refs/heads/rel*:refs/heads/rel*'");
    as_a_person(&sandbox, &blocked(&sandbox, "git push origin :release/1").says("deleted"));
    passes(&sandbox, "git push origin :release/1");
}

#[test]
fn a_secret_in_any_pushed_commit_stops_the_push() {
    let sandbox = on_feature();
    sandbox.set("ungated = ['wip']");
    sandbox.commit("client.py", &format!("token = '{}'\n", made_up_token()));
    sandbox.git("rm -q client.py && git commit -qm remove");
    sandbox.gainsay(&["accept", "--reason", "in a hurry"]).expect(0);
    for target in ["feature", "HEAD:wip"] {
        sandbox
            .sh(&format!("git push origin {target}"))
            .expect(1)
            .says("client.py")
            .never_says(&made_up_token());
        for push in ["git push --no-verify", "git -c core.hooksPath=/dev/null push", "HUSKY=0 git push"] {
            sandbox
                .hook(&format!("{push} origin {target}"))
                .expect(2)
                .says("client.py")
                .never_says(&made_up_token());
        }
    }
    // What the remote has is not published again.
    sandbox.git("push -q --no-verify origin feature");
    sandbox.git("push -q origin HEAD:wip");
}

#[test]
fn a_secret_in_a_message_or_in_a_commit_of_the_same_line_stops_it_too() {
    let sandbox = Sandbox::new().gated();
    sandbox.set("ungated = ['wip']");
    sandbox.git(&format!("tag -a v1 -m 'use {}'", made_up_token()));
    sandbox.sh("git push origin v1").expect(1).says("secret").never_says(&made_up_token());
    sandbox.hook("git push --no-verify origin v1").expect(2).never_says(&made_up_token());
    sandbox.write("client.py", format!("token = '{}'\n", made_up_token()));
    sandbox.hook("git add -A && git commit -m x && git push --no-verify origin HEAD:wip").expect(2);
    sandbox.write("client.py", "token = None\n");
    sandbox.hook("git add -A && git commit -m x && git push --no-verify origin HEAD:wip").expect(0);
}

#[test]
fn unreadable_ref_lines_block() {
    let sandbox = on_feature();
    let args = ["gate", "--hook", "pre-push", "origin", "../origin.git"];
    sandbox.gainsay_with_input(&args, "").expect(0);
    sandbox.gainsay_with_input(&args, "refs/heads/feature 123\n").expect(2);
    let unknown = "1".repeat(40);
    let zeros = "0".repeat(40);
    sandbox.gainsay_with_input(&args, format!("HEAD {unknown} refs/heads/x {zeros}\n")).expect(2);
}
