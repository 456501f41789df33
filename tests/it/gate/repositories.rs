//! Every shape of repository: blocked, reviewed as the block says, and let through.

use super::{on_feature, printed};
use crate::support::Sandbox;

/// Work on a new branch is stopped on its way into `trunk`, and to the remote if there is one.
fn whole_loop(sandbox: &Sandbox, trunk: &str) {
    sandbox.branch("work", trunk);
    sandbox.gainsay(&["gate"]).expect(2).says("has not been reviewed");
    sandbox.hook(&format!("git merge {trunk}")).expect(0);
    sandbox.unblocks(&format!("git checkout {trunk} && git merge --no-ff work"));
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox.git(&format!("checkout -q {trunk} && git merge -q --no-ff work"));
    if sandbox.sh("git config remote.origin.url").code == 0 {
        sandbox.hook("git push").expect(0);
        sandbox.git("push -q");
        sandbox.commit("late.txt", "late\n");
        sandbox.hook("git push").expect(2);
        sandbox.push_unblocks("git push");
    }
}

/// A repository with one commit and no remote.
fn made_with(options: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.git(&format!("init -q {options} && git init -q --bare {options} ../origin.git"));
    sandbox.commit("README.md", "# Demo\n");
    sandbox.gated()
}

fn first_push(sandbox: &Sandbox, trunk: &str) {
    sandbox.git("remote add origin ../origin.git");
    let push = format!("git push -u origin {trunk}");
    sandbox.hook(&push).expect(2);
    sandbox.push_unblocks(&push);
    whole_loop(sandbox, trunk);
}

#[test]
fn a_first_push_has_no_trunk_to_lean_on() {
    for trunk in ["main", "master", "trunk"] {
        first_push(&made_with(&format!("-b {trunk}")), trunk);
    }
}

#[test]
fn sha256() {
    first_push(&made_with("--object-format=sha256"), "main");
}

#[test]
fn reftable() {
    let sandbox = made_with("--ref-format=reftable");
    first_push(&sandbox, "main");
    sandbox.git("worktree add -q ../wt");
    sandbox.at("../wt").commit("wt.txt", "wt\n");
    sandbox.unblocks("git -C ../wt push origin HEAD");
}

#[test]
fn with_no_remote_the_first_branch_is_trunk() {
    for trunk in ["main", "stable"] {
        let sandbox = made_with(&format!("-b {trunk}"));
        sandbox.git("config --global remote.origin.prune true");
        whole_loop(&sandbox, trunk);
    }
}

fn cloned(options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.trunk_moves("mkdir docs src && echo a > docs/a && echo b > src/b");
    sandbox.git("-C ../origin.git config uploadpack.allowFilter true");
    sandbox.git(&format!("clone -q {options} file://{}/origin.git ../clone", sandbox.root.display()));
    sandbox.at("../clone").gated()
}

#[test]
fn shallow_sparse_and_partial_clones() {
    for options in
        ["--depth 1", "--sparse", "--filter=blob:none --sparse", "--filter=tree:0", "--origin work-remote"]
    {
        whole_loop(&cloned(options), "main");
    }
    let sandbox = cloned("");
    sandbox.git("sparse-checkout set --sparse-index src");
    whole_loop(&sandbox, "main");
}

#[test]
fn a_shallow_clone_without_the_fork_point_names_the_fetch() {
    let sandbox = on_feature();
    sandbox.git("push -q --no-verify origin feature");
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git(&format!(
        "clone -q --depth 1 --no-single-branch file://{}/origin.git ../clone",
        sandbox.root.display()
    ));
    let clone = sandbox.at("../clone").gated();
    let block = clone.hook("git merge origin/feature").expect(2);
    assert_eq!(printed(&block), "git fetch --unshallow");
    clone.obey(&block);
    clone.unblocks("git merge origin/feature");
}

#[test]
fn the_remotes_default_branch_is_trunk_whatever_its_name() {
    let sandbox = Sandbox::new();
    sandbox.git("-C ../origin.git branch -m main stable && git clone -q ../origin.git ../clone");
    whole_loop(&sandbox.at("../clone").gated(), "stable");
}

#[test]
fn in_a_fork_upstream_is_settled_and_other_remotes_are_not() {
    let sandbox = Sandbox::new().gated();
    for remote in ["upstream", "colleague"] {
        let commit = format!("echo x > {remote}.txt && git add -A && git commit -qm theirs");
        sandbox
            .sh(&format!("git clone -q ../origin.git ../{remote} && cd ../{remote} && {commit}"))
            .expect(0);
        sandbox.git(&format!("remote add -f {remote} ../{remote}"));
    }
    sandbox.hook("git pull upstream main && git push").expect(0);
    sandbox.git("pull -q upstream main && git push -q");
    sandbox.hook("git pull --no-rebase colleague main").expect(2);
    sandbox.unblocks("git merge colleague/main");
}

#[test]
fn a_release_branch_is_its_own_fork_point() {
    let sandbox = Sandbox::new().gated();
    sandbox.set("protected = ['release/*']");
    sandbox.branch("release/1", "main");
    sandbox.git("push -q --no-verify -u origin release/1");
    sandbox.branch("fix", "release/1");
    sandbox.take_prompts();
    sandbox.unblocks("git checkout release/1 && git merge fix && git push");
    assert!(!sandbox.take_sent().contains("release/1.txt"));
    sandbox.hook("git checkout main && git merge release/1").expect(0);
}

#[test]
fn a_stack_lands_one_branch_after_another() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.branch("upper", "feature");
    sandbox.reviewed("");
    sandbox.git("push -q origin feature:main");
    sandbox.git("push -q origin upper:main");
}

#[test]
fn each_worktree_is_judged_for_itself() {
    let sandbox = on_feature();
    sandbox.git("worktree add -q -b other ../wt main");
    let other = sandbox.at("../wt");
    other.commit("other.txt", "other\n");
    sandbox.reviewed("");
    other.hook("git -C ../repo push origin HEAD").expect(0);
    sandbox.sh("git -C ../wt push origin HEAD").expect(1).says("gainsay review --head other");
    sandbox.hook("GIT_DIR=../wt/.git git push origin HEAD").expect(2);
    sandbox.unblocks("cd ../wt && git push origin HEAD");

    other.write("other.txt", "not committed yet\n");
    sandbox.unblocks("cd ../wt && git commit -am more && git push origin HEAD");
    other.git("commit -qam more && git push -q origin HEAD");
}

#[test]
fn another_repository_or_a_submodule_is_reviewed_in_its_own_folder() {
    let sandbox = on_feature();
    sandbox.git("clone -q ../origin.git '../it is elsewhere'");
    sandbox.git("-c protocol.file.allow=always submodule add -q ../origin.git library");
    for dir in ["../it is elsewhere", "library"] {
        sandbox.at(dir).gated().commit("new.txt", "new\n");
        sandbox.unblocks(&format!("git -C '{dir}' push origin main"));
    }
    sandbox.git("add -A && git commit -qm library && git config diff.ignoreSubmodules all");
    sandbox.push_unblocks("git push origin feature");
    sandbox.at("library").commit("newer.txt", "newer\n");
    sandbox.gainsay(&["gate"]).expect(2);
}

#[test]
fn a_bare_repository_can_judge_a_revision() {
    let sandbox = on_feature();
    sandbox.git("push -q --no-verify origin feature");
    let bare = sandbox.at("../origin.git").gated();
    let judge = || bare.gainsay(&["gate", "--rev", "feature", "--onto", "main"]);
    bare.obey(&judge().expect(2));
    judge().expect(0);

    bare.git("init -q --bare ../mirror.git && git branch unreviewed $(git commit-tree -p feature -m x $(git mktree))");
    bare.git("push -q ../mirror.git feature");
    bare.push_unblocks("git push -q ../mirror.git unreviewed");
}

#[test]
fn replacements_and_grafts_change_nothing() {
    let sandbox = on_feature();
    sandbox.git("replace feature main");
    sandbox.verdict().expect(2);
    sandbox.git("replace -d feature");
    sandbox.write(".git/info/grafts", sandbox.git("rev-parse main feature").replace('\n', " ") + "\n");
    sandbox.verdict().expect(2);
}

#[test]
fn a_tag_comes_before_a_branch_of_the_same_name() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.branch("other", "main");
    sandbox.git("tag feature && git checkout -q main");
    sandbox.hook("git merge heads/feature").expect(0);
    sandbox.unblocks("git merge feature");
}

#[test]
fn what_git_would_store_is_what_counts() {
    let sandbox = on_feature();
    sandbox.git("config core.autocrlf true && git update-index --assume-unchanged README.md");
    sandbox.write("windows.txt", "one\r\ntwo\r\n");
    sandbox.write("README.md", "hidden from git\n");
    sandbox.unblocks("git add -A && git commit -m windows && git push origin HEAD");
    sandbox.git("add -A && git commit -qm windows && git push -q origin HEAD");
}

#[test]
fn a_ref_name_stays_text_in_the_printed_command() {
    let sandbox = on_feature();
    sandbox.git(r#"branch -m 'a;b$(false)&c' && git checkout -q main"#);
    sandbox.unblocks("git merge 'a;b$(false)&c'");
}
