//! Real pushes with the real Git LFS, adopted before gainsay or after it.

use crate::support::Sandbox;

const ADOPT: &str = "git lfs track '*.bin' && git add .gitattributes";
const INSTALL: &str = "gainsay install";
const PUSH: &str = "git push origin HEAD";

fn repository(steps: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_real_tools(&["git-lfs"]);
    sandbox.git("lfs install --skip-repo && git remote set-url origin \"file://$PWD/../origin.git\"");
    for step in steps {
        sandbox.sh(step).expect(0);
    }
    sandbox
}

fn uploaded(sandbox: &Sandbox) -> usize {
    let found = walkdir::WalkDir::new(sandbox.root.join("origin.git/lfs/objects")).into_iter().flatten();
    found.filter(|entry| entry.file_type().is_file()).count()
}

/// A blocked push uploads nothing, and a reviewed one uploads the file. Gives the number of uploaders run.
#[track_caller]
fn assert_uploads(sandbox: &Sandbox) -> usize {
    let before = uploaded(sandbox);
    sandbox.commit("large.bin", &format!("content {before}\n"));
    sandbox.commit("work.py", &format!("print({before})\n"));
    sandbox.sh(PUSH).expect(1).says("`gainsay review");
    assert_eq!(uploaded(sandbox), before);
    sandbox.review(&[]).expect(0);
    let trace = sandbox.sh(&format!("GIT_TRACE=1 {PUSH}")).expect(0).output();
    assert_eq!(uploaded(sandbox), before + 1);
    trace.matches("exec: git-lfs pre-push").count()
}

#[test]
#[ignore = "needs .ci/tools"]
fn content_is_uploaded_once_in_either_order_and_after_uninstall() {
    let arrangements = [":", "git config core.hooksPath .git/own", "git config lfs.storage ../../elsewhere"];
    for arrangement in arrangements {
        for [first, second] in [[INSTALL, ADOPT], [ADOPT, INSTALL]] {
            let sandbox = repository(&[arrangement, first, second]);
            assert_eq!(assert_uploads(&sandbox), 1, "{arrangement}, then {first}");
            sandbox.gainsay(&["doctor"]).says("ok       pre-push").never_says("Git LFS");
            sandbox.commit("large.bin", "committed under the gate\n");
            sandbox.uninstall().never_says("Warning");
            assert!(
                sandbox.read(sandbox.git("rev-parse --git-path hooks/pre-push")).contains("git lfs pre-push")
            );
            sandbox.sh(PUSH).expect(0);
            assert_eq!(uploaded(&sandbox), 2);
        }
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_hook_of_the_users_own_and_a_linked_worktree() {
    let sandbox = repository(&[]);
    sandbox.executable(".git/hooks/pre-push", "#!/bin/sh -eu\n# git lfs pre-push\ngrep -q refs/heads/\n");
    sandbox.install(&[]);
    sandbox.git("worktree add -q ../linked");
    let linked = sandbox.at("../linked");
    linked.sh(ADOPT).expect(0);
    assert_uploads(&linked);
    sandbox.uninstall().says("`git lfs update --manual`");
}

#[test]
#[ignore = "needs .ci/tools"]
fn lfs_install_complains_of_our_hook_and_uploads_work_all_the_same() {
    let sandbox = repository(&["git config --global --remove-section filter.lfs", INSTALL]);
    sandbox.sh("git lfs install").expect(2).says("Hook already exists");
    sandbox.sh(ADOPT).expect(0);
    assert_uploads(&sandbox);
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_push_stops_if_the_content_cannot_be_uploaded() {
    let sandbox = repository(&[INSTALL, ADOPT]);
    sandbox.commit("large.bin", "content\n");
    sandbox.review(&[]).expect(0);
    let remote = sandbox.git("ls-remote origin");
    sandbox.sh(&format!("touch ../origin.git/lfs && {PUSH}")).expect(1).never_says("gainsay");
    assert_eq!(sandbox.git("ls-remote origin"), remote);
}

#[test]
#[ignore = "needs .ci/tools"]
fn under_hook_managers() {
    let managers = [
        ("husky", "husky"),
        (
            "lefthook",
            "echo 'pre-push: {commands: {own: {run: \"true\"}}}' > lefthook.yml && lefthook install",
        ),
        (
            "pre-commit",
            "echo 'repos: []' > .pre-commit-config.yaml && git add -A && pre-commit install -t pre-push",
        ),
    ];
    for (program, set_up) in managers {
        let sandbox = repository(&[]);
        sandbox.add_real_tools(&[program, "node"]);
        sandbox.sh(&format!("{INSTALL} && {set_up} && {INSTALL} && {ADOPT} && git add -A")).expect(0);
        assert_uploads(&sandbox);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn doctor_finds_a_hook_that_uploads_nothing_or_that_lfs_has_replaced() {
    let sandbox = repository(&[INSTALL, ADOPT]);
    sandbox.executable(".git/hooks/pre-push", super::upgrade::FIRST_PRE_PUSH);
    sandbox.commit("early.bin", "early\n");
    sandbox.review(&[]).expect(0);
    sandbox.sh(PUSH).expect(0);
    assert_eq!(uploaded(&sandbox), 0);
    sandbox.gainsay(&["doctor"]).says("does not upload large files").says("`git lfs push --all ");
    sandbox.install(&[]).never_says("Git LFS");
    sandbox.git("lfs push --all origin");
    assert_eq!(uploaded(&sandbox), 1);

    sandbox.git("lfs install --force");
    sandbox.gainsay(&["doctor"]).says("never reached");
    sandbox.install(&[]);
    assert_eq!(assert_uploads(&sandbox), 1);
}
