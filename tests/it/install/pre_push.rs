//! Real pushes, past whatever hooks were there before.

use crate::support::Sandbox;

/// The user's hook got the arguments and the line that git gives.
#[track_caller]
fn assert_recorded(sandbox: &Sandbox) {
    let recorded = sandbox.take_recording();
    let head = sandbox.git("rev-parse HEAD");
    assert!(
        recorded.starts_with("pre-push origin ../origin.git\n") && recorded.lines().count() == 2,
        "{recorded}"
    );
    assert!(recorded.contains(&format!(" {head} refs/heads/")), "{recorded}");
}

#[test]
fn an_existing_hook_of_any_kind_still_runs_under_its_own_name() {
    let arrangements = [
        "mv ../own .git/hooks/pre-push",
        "ln -s ../../../own .git/hooks/pre-push",
        "sed 1d ../own > .git/hooks/pre-push && chmod +x .git/hooks/pre-push",
        "sed '1s/$/ -eu/' ../own > .git/hooks/pre-push && chmod +x .git/hooks/pre-push",
        "mkdir .githooks && mv ../own .githooks/pre-push && git config core.hooksPath .githooks",
        "mkdir hooks && mv ../own hooks/pre-push && rm -r .git/hooks && ln -s ../hooks .git/hooks",
        "mkdir ~/hooks && mv ../own ~/hooks/pre-push && git config --global core.hooksPath '~/hooks'",
        "mkdir h && mv ../own h/pre-push && git config extensions.worktreeConfig true && git config --worktree core.hooksPath h",
    ];
    for arrangement in arrangements {
        let sandbox = Sandbox::new();
        sandbox.recording_hook("../own");
        sandbox
            .sh(&format!(
                "mkdir .git/hooks && {arrangement} && git add -A && git commit -qm hooks --allow-empty"
            ))
            .expect(0);
        let before = sandbox.everything();
        let home = super::tree(&sandbox.home);
        sandbox.install(&[]).says("ok       pre-push");
        super::assert_same(&super::tree(&sandbox.home), &home);
        sandbox.uninstall();
        sandbox.assert_is(&before);
        sandbox.install(&[]);
        assert_eq!(
            (sandbox.git("status --porcelain"), sandbox.take_recording()),
            Default::default(),
            "{arrangement}"
        );
        sandbox.assert_gates("git push");
        assert_recorded(&sandbox);
    }
}

#[test]
fn the_users_hook_can_still_refuse_and_gets_empty_input_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.executable(
        ".git/hooks/pre-push",
        "#!/usr/bin/env bash\necho \"got $(wc -l | tr -d ' ') lines\"; exit 1\n",
    );
    sandbox.install(&[]);
    sandbox.sh("git push").expect(1).says("got 0 lines");
    let many = "i=0; while [ $i -lt 900 ]; do i=$((i+1)); echo create refs/tags/t$i HEAD; done | git update-ref --stdin";
    sandbox.sh(&format!("{many} && git push --tags")).expect(1).says("got 900 lines");
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n");
    sandbox.install(&[]);
    sandbox.assert_gates("git push");
}

#[test]
fn with_a_hooks_path_other_hooks_run_and_the_gate_holds_everywhere() {
    let sandbox = Sandbox::new();
    sandbox.recording_hook(".githooks/pre-commit");
    sandbox.git("config core.hooksPath .githooks && git branch -q --track gone origin/main");
    sandbox.install(&[]);
    // Each of these rewrites .git/config around our lines.
    sandbox.git("branch -qD gone && git config core.hooksPath .githooks && git remote add other ../other");
    sandbox.git("commit -qm empty --allow-empty");
    assert_eq!(sandbox.take_recording(), "pre-commit \n");

    sandbox.git("worktree add -q ../linked");
    sandbox.at("../linked").assert_gates("git push origin HEAD");
    sandbox.sh("mv ../repo ../moved").expect(0);
    let moved = sandbox.at(sandbox.root.join("moved"));
    moved.assert_gates("git push origin main");

    moved.executable(".githooks/reference-transaction", "#!/bin/sh\n");
    moved.gainsay(&["doctor"]).says("reference-transaction: this hook of yours has no relay");
    moved.install(&[]).never_says("no relay");
    moved.uninstall();
    assert_eq!(moved.git("config core.hooksPath && git config remote.other.url"), ".githooks\n../other");
    assert!(!moved.read(".git/config").contains("gainsay"));
}

#[test]
fn a_push_from_inside_the_git_folder_is_gated() {
    let sandbox = Sandbox::new();
    sandbox.git("config core.hooksPath .githooks");
    sandbox.install(&[]);
    sandbox.assert_gates("cd .git && git push ../../origin.git main");
}

#[test]
fn a_rerun_follows_core_hooks_path_both_ways() {
    let sandbox = Sandbox::new();
    sandbox.install(&[]);
    let plain = sandbox.everything();
    sandbox.git("config core.hooksPath /dev/null");
    sandbox.gainsay(&["doctor"]).expect(1).says("pre-push: never reached");
    sandbox.install(&[]).says("ok       pre-push");
    sandbox.sh("printf '[core]\\nhooksPath = later\\n' >> .git/config").expect(0);
    sandbox.install(&[]).says("ok       pre-push");
    sandbox.git("config --unset-all core.hooksPath");
    sandbox.install(&[]);
    sandbox.assert_is(&plain);
}

#[test]
fn a_graphical_client_with_a_short_path_is_gated() {
    let sandbox = Sandbox::new();
    sandbox.install(&[]);
    sandbox.sh("mkdir ../short && cp -P ../bin/git ../short").expect(0);
    sandbox.assert_gates(&format!("PATH='{}/short' git push", sandbox.root.display()));
}

#[test]
fn a_missing_or_crashing_binary_stops_the_push() {
    let sandbox = Sandbox::new();
    sandbox.install(&[]);
    sandbox.commit("a", "a");
    sandbox.script("gainsay", "kill -9 $$");
    sandbox.sh("git push").expect(1);
    std::fs::remove_file(sandbox.bin.join("gainsay")).unwrap();
    sandbox.sh("git push").expect(1).says("`cargo install ");
}

#[test]
fn a_bare_clone_with_worktrees_and_a_submodule_are_gated() {
    let sandbox = Sandbox::new();
    let fetch = "git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*' && git fetch -q";
    sandbox.git(&format!(
        "clone -q --bare ../origin.git ../bare && cd ../bare && {fetch} && git worktree add -q tree"
    ));
    sandbox.git("-c protocol.file.allow=always submodule -q add \"$PWD/../origin.git\" module");
    for (folder, branch) in [("../bare/tree", "a"), ("module", "b")] {
        let worktree = sandbox.at(folder);
        worktree.install(&[]).says("Created .claude/settings.local.json");
        assert_eq!(worktree.git("status --porcelain"), "");
        worktree.assert_gates(&format!("git push origin HEAD:refs/heads/{branch}"));
    }
}

#[test]
fn ungated_branches_can_be_saved() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--ungated", "wip/**"]);
    sandbox.commit("a.py", "print(1)\n");
    sandbox.sh("git push origin HEAD:refs/heads/wip/a").expect(0);
    sandbox.sh("git push").expect(1);
}

#[test]
fn the_offer_to_gate_only_protected_branches_does_what_it_says() {
    let sandbox = Sandbox::new();
    let said = sandbox.install(&[]).stdout;
    let offer = said.lines().find(|line| line.contains("only protected branches")).unwrap();
    assert!(offer.contains("pushed unreviewed"), "{offer}");
    sandbox.sh(offer.split('`').nth(1).unwrap()).expect(0).never_says("only protected branches");
    sandbox.commit("a.py", "print(1)\n");
    sandbox.sh("git tag v1 && git push origin HEAD:refs/heads/topic/a v1").expect(0);
    sandbox.sh("git push origin main").expect(1).says("`gainsay review");
}
