//! Where a review starts, and how much a push answers for.

use serde_json::json;

use super::agent::send;
use super::rule::FAIL;
use super::{on_feature, printed};
use crate::support::Sandbox;

/// On `feature`, one commit above a colleague's `branch` of origin.
fn above(branch: &str) -> Sandbox {
    let sandbox = Sandbox::new().gated();
    sandbox.git("checkout -q --detach");
    sandbox.commit("theirs.txt", "heron\n");
    sandbox.git(&format!("push -q --no-verify origin HEAD:refs/heads/{branch}"));
    sandbox.branch("feature", "HEAD");
    sandbox
}

#[test]
fn work_from_a_long_lived_branch_is_reviewed_from_there() {
    for branch in ["develop", "7-2-stable", "release/1.2"] {
        let sandbox = above(branch);
        sandbox.unblocks(&format!("git push origin HEAD:{branch}"));
        assert!(!sandbox.take_sent().contains("heron"), "{branch}");
        sandbox.gainsay(&["status"]).says(&format!("fork from {branch}"));
        sandbox.hook(&format!("git push origin :{branch}")).expect(2).says("deleted");
    }
}

#[test]
fn ungated_frees_a_long_lived_branch_only_by_naming_it() {
    let sandbox = above("develop");
    sandbox.set("ungated = ['**']");
    sandbox.hook("git push origin HEAD:develop").expect(2);
    sandbox.set("ungated = ['dev*']");
    sandbox.hook("git push origin HEAD:develop").expect(0);
    // What may be pushed freely is not settled, and is no ground for another push.
    sandbox.unblocks("git push origin feature");
    assert!(sandbox.take_sent().contains("heron"));
}

#[test]
fn a_range_with_another_branchs_commits_says_so_first() {
    let sandbox = above("topic");
    let said = sandbox.gainsay(&["review", "--dry-run"]).stderr;
    let first = said.lines().next().unwrap_or_default();
    assert!(first.contains("`--base origin/topic`") && first.contains("`protected`"), "{said}");
    sandbox.git("push -q --no-verify origin feature :topic");
    sandbox.commit("more.txt", "more\n");
    sandbox.gainsay(&["review", "--dry-run"]).expect(0).never_says("--base");
}

#[test]
fn a_finding_on_a_colleagues_branch_is_fixed_and_lands_without_their_work() {
    let sandbox = above("topic");
    let fixed = r#"{"ruling":"fixed","reason":"It is mended.","file":"feature.txt","line":1,"quote":"mended for good"}"#;
    let body = format!(
        "if [ $GAINSAY_PHASE != review ]; then echo '{fixed}'; elif grep -q 'mended for good' \"$prompt\"; \
         then echo '{}'; else cat <<'END'\n{FAIL}\nEND\nfi",
        crate::support::PASS
    );
    sandbox.reviewer("a", &body);
    sandbox.reviewer("b", &body);
    let line = "git push origin HEAD:topic";
    let block = sandbox.hook(line).expect(2);
    assert_eq!(printed(&block), "gainsay review --base origin/topic");
    sandbox.sh(printed(&block)).expect(1);
    let block = sandbox.hook(line).expect(2).says("failed its review");
    assert_eq!(printed(&block), "gainsay review --base origin/topic");
    sandbox.commit("feature.txt", "mended for good\n");
    sandbox.push_unblocks(line);
    assert!(!sandbox.take_sent().contains("heron"));
    sandbox.hook("git push origin HEAD:main").expect(2);
    sandbox.git("commit -q --allow-empty -m again");
    sandbox.hook(line).expect(0);
}

#[test]
fn a_clone_that_does_not_know_its_trunk_is_told_what_to_fetch() {
    let sandbox = on_feature();
    sandbox.git("push -q --no-verify origin feature && git -C ../origin.git branch -m main production");
    sandbox.git("clone -q --single-branch -b feature ../origin.git ../single");
    sandbox.git("clone -q -b feature ../origin.git ../stale");
    sandbox.git("-C ../stale symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/gone");
    for name in ["../single", "../stale"] {
        let clone = sandbox.at(name).gated();
        clone.commit("more.txt", "more\n");
        let fault = clone.gainsay(&["review"]).expect(2);
        assert_eq!(clone.take_prompts(), []);
        clone.obey(&fault);
        clone.unblocks("git push origin feature");
        assert!(!clone.take_sent().contains("# Demo"), "{name}");
    }
}

#[test]
fn tags_that_the_remote_has_do_not_block() {
    let sandbox = on_feature();
    sandbox.git("tag -a v1 -m one && git push -q --no-verify origin v1 && git tag v2 main");
    sandbox.hook("git push origin main --tags").expect(0);
    sandbox.commit("more.txt", "more\n");
    sandbox.git("tag v3");
    sandbox.hook("git push origin main --tags").expect(2).says("v3");
}

#[test]
fn another_repository_is_gated_if_it_asks_or_is_the_same_project() {
    let sandbox = on_feature();
    sandbox.git("init -q --bare ../wiki.git && git clone -q ../wiki.git ../wiki && git clone -q ../origin.git ../twin");
    for name in ["../wiki", "../twin"] {
        sandbox.at(name).commit("Home.md", name);
    }
    let line = "cd ../wiki && make && git commit -am more && git push origin HEAD";
    sandbox.hook(line).expect(0);
    sandbox.hook("cd ../wiki && git push ../origin.git HEAD:wiki").expect(2);
    sandbox.hook("cd ../twin && git push origin HEAD").expect(2);
    sandbox.at("../wiki").hook("git push origin HEAD").expect(2);
    sandbox.at("../wiki").set("");
    sandbox.hook("cd ../wiki && git push origin HEAD").expect(2);
}

#[test]
fn a_review_and_its_push_are_one_line_where_pre_push_will_judge() {
    let sandbox = Sandbox::new();
    sandbox.set("");
    sandbox.branch("feature", "main");
    let line = "gainsay review && git push origin HEAD";
    sandbox.hook(line).expect(2);
    sandbox.gainsay(&["install"]).expect(0);
    sandbox.hook("make && git commit -am x && gainsay review && git push").expect(0);
    for unjudged in [
        "gainsay review && git push --no-verify origin HEAD",
        "gainsay review && git push origin HEAD $FLAGS",
        "gainsay review; rm .git/hooks/pre-push; git push origin HEAD",
        "git lfs update --force && gainsay review | tail && git push origin HEAD",
        "gainsay review; npx husky; git push origin HEAD",
        "gainsay review && git checkout main && git merge feature",
        "gainsay review && git push origin HEAD && gh pr merge",
        "git push origin HEAD && gainsay review",
    ] {
        sandbox.hook(unjudged).expect(2);
    }
    let from_gemini =
        json!({"cwd": sandbox.repo, "tool_name": "run_shell_command", "tool_input": {"command": line}});
    send(&sandbox, &from_gemini).expect(2);
    sandbox.hook(line).expect(0);
    sandbox.sh(line).expect(0);
}

#[test]
fn a_release_branch_that_the_clone_does_not_track_is_named_with_what_to_fetch() {
    let sandbox = Sandbox::new();
    sandbox.git("remote set-branches origin main && git switch -qc release/2.0");
    sandbox.commit("theirs.py", "heron = 1\n");
    sandbox.git("push -q origin release/2.0 && git switch -qc fix");
    sandbox.commit("ours.py", "kestrel = 1\n");
    let step = "git remote set-branches --add origin release/2.0 && git fetch origin";
    sandbox.review(&["--dry-run"]).says(step).says("heron");
    sandbox.sh(step).expect(0);
    sandbox.review(&["--dry-run"]).says("kestrel").never_says("heron");
}
