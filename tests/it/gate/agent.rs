//! The agent hook: payloads, and lines whose outcome depends on more than the corpus varies.

use serde_json::{Value, json};

use super::{data, on_feature, printed};
use crate::support::{Ran, Sandbox, run};

pub fn send(sandbox: &Sandbox, payload: &Value) -> Ran {
    sandbox.at(&sandbox.home).gainsay_with_input(&["gate", "--hook", "agent"], payload.to_string())
}

#[test]
fn every_captured_payload_is_read() {
    let sandbox = on_feature();
    sandbox.script("gh", &format!(r#"echo '{{"headRefOid":"{}"}}'"#, sandbox.git("rev-parse feature")));
    sandbox.git("checkout -q main && mkdir -p sub .claude/worktrees/x");
    let files = std::fs::read_dir(data("payloads"))
        .unwrap()
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    let payloads: Vec<_> =
        files.map(|text| text.replace("\"/repo", &format!("\"{}", sandbox.repo.display()))).collect();
    assert_eq!(payloads.len(), 21);
    for is_reviewed in [false, true] {
        for payload in &payloads {
            let code = if payload.contains("merge") && !is_reviewed { 2 } else { 0 };
            assert_eq!(send(&sandbox, &serde_json::from_str(payload).unwrap()).code, code, "{payload}");
        }
        sandbox.reviewed("--head feature");
    }
}

#[test]
fn each_host_has_its_way_to_give_the_directory() {
    let sandbox = on_feature();
    sandbox.git("worktree add -q ../wt main");
    let here = &sandbox.repo;
    let there = sandbox.root.join("wt");
    let merge = "git merge feature";
    for (dir, code) in [(here, 0), (&there, 2)] {
        let relative = format!("../{}", dir.file_name().unwrap().display());
        let payloads = [
            json!({"cwd": here, "tool_name": "run_shell_command", "tool_input": {"command": merge, "dir_path": relative}}),
            json!({"cwd": here, "tool_name": "shell", "tool_input": {"command": ["bash", "-lc", merge], "workdir": dir}}),
            json!({"cwd": "", "workspace_roots": [dir], "command": merge}),
            json!({"cwd": dir, "toolName": "bash", "toolArgs": json!({"command": merge}).to_string()}),
            json!({"cwd": dir, "hookEventName": "pre_tool_use", "toolName": "monitor", "toolInput": {"command": merge}}),
            json!({"workspacePaths": [here], "toolCall": {"name": "run_command", "args": {"CommandLine": merge, "Cwd": dir}}}),
            json!({"agent_action_name": "pre_run_command", "tool_info": {"command_line": merge, "cwd": dir}}),
            json!({"cwd": here, "tool_name": "Shell", "tool_input": {"command": merge, "cwd": relative}}),
        ];
        for payload in &payloads {
            send(&sandbox, payload).expect(code);
        }
    }
    let call = |tool, command| {
        send(&sandbox, &json!({"cwd": there, "tool_name": tool, "tool_input": {"command": command}}))
    };
    call("apply_patch", "*** Add File: ship.sh\ngit merge feature\n").expect(0);
    call("PowerShell", "Get-ChildItem | Select-Object -First 1").expect(0);
    call("PowerShell", "if ($ok) { & git.exe merge $branch }").expect(2).says("command of its own");
}

#[test]
fn a_shell_call_whose_command_is_not_found_is_blocked() {
    let sandbox = on_feature();
    let lost = [
        json!({"tool_name": "Bash"}),
        json!({"tool_name": "Bash", "tool_input": {"script": "ls"}}),
        json!({"tool_name": "Bash", "tool_input": {"command": {"text": "ls"}}}),
        json!({"tool_name": "shell", "tool_input": {"command": ["git", ["push"]]}}),
        json!({"toolName": "bash", "toolArgs": r#"{"command":"ls; gi"#}),
        json!({"toolName": "run_terminal_command", "arguments": {"command": "ls"}}),
        json!({"toolCall": {"name": "run_command", "args": {}}}),
        json!({"hook_event_name": "beforeShellExecution"}),
        json!({"call": {"program": "git", "words": ["push"]}}),
    ];
    for payload in lost {
        send(&sandbox, &payload).expect(2).says("cannot find its command");
    }
    let cut = |tool| json!({"toolName": tool, "toolInput": r#"{"command":"ls [truncated]"#, "toolInputTruncated": true});
    for tool in ["run_terminal_command", "monitor", "github__merge_pull_request"] {
        send(&sandbox, &cut(tool)).expect(2).says("shorter commands");
    }
    let others = [
        cut("search_replace"),
        json!({"tool_name": "Bash", "tool_input": {"command": ""}}),
        json!({"tool_name": "read_bash", "tool_input": {"shellId": "0"}}),
        json!({"tool_name": "Task", "tool_input": {"prompt": "Explain git push"}}),
        json!({"hook_event_name": "SessionStart"}),
    ];
    for payload in others {
        send(&sandbox, &payload).expect(0);
    }
}

#[test]
fn a_block_is_json_only_for_a_host_that_reads_it_and_exits_0_only_for_copilot() {
    let sandbox = on_feature();
    sandbox.git("checkout -q main");
    let answer = |host: &str, variables: &[&str]| {
        let payload = std::fs::read_to_string(data(&format!("payloads/{host}.json"))).unwrap();
        let mut command = sandbox.command("gainsay");
        command.args(["gate", "--hook", "agent"]).envs(variables.iter().map(|name| (name, &sandbox.repo)));
        let ran = run(command, payload.replace("\"/repo", &format!("\"{}", sandbox.repo.display())));
        if ran.stdout.is_empty() {
            return (ran.code, "stderr");
        }
        let reason = ran.json()["hookSpecificOutput"]["permissionDecisionReason"].take();
        assert!(reason.as_str().unwrap().contains("`gainsay review"), "{reason}");
        (ran.code, "json")
    };
    // A host that another's hook has started inherits that one's variables.
    let both = ["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"];
    assert_eq!(answer("claude-bash", &[]), (2, "stderr"));
    assert_eq!(answer("claude-bash", &both), (2, "json"));
    assert_eq!(answer("codex-bash", &[]), (2, "stderr"));
    assert_eq!(answer("gemini-shell", &both), (2, "stderr"));
    assert_eq!(answer("grok-shell", &[]), (2, "json"));
    assert_eq!(answer("grok-shell", &both), (2, "json"));
    assert_eq!(answer("copilot-bash", &[]), (2, "stderr"));
    assert_eq!(answer("copilot-bash", &both), (0, "json"));
}

#[test]
fn a_line_that_commits_is_judged_by_the_tree_it_would_make() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.write("feature.txt", "edited, and in need of new.txt\n");
    sandbox.write("src/new.txt", "new\n");
    let block = sandbox.unblocks("git add -A && git commit -m all && git push origin HEAD");
    assert_eq!(printed(&block), "gainsay review");
    let reviewed = [
        "git add . && git commit -m \"$(cat <<'EOF'\nall\nEOF\n)\" && git push -u origin feature",
        "git add src && git commit -am all && git push --no-verify origin HEAD",
        "cd src && git add . ../feature.txt && git commit -m all && git push origin HEAD",
        "git checkout -b next && git add -A && git commit --amend --no-edit && git push origin next",
        "git add -A && git commit -m all && git checkout main && git merge --no-ff feature && git push",
        "git add -A && git commit -m all && git reset --soft main && git commit -m one && git push -f origin HEAD",
        "git add src && git commit -m one && git commit -am two && git tag v1 && git push origin v1",
        "git commit -m 'nothing is staged'; git push origin HEAD",
    ];
    sandbox.expect_hooks(0, &reviewed);
    let others = [
        "git commit -am tracked && git push origin HEAD",
        "git add src && git commit -m part && git push origin HEAD",
        "cd src && git add . && git commit -m part && git push origin HEAD",
        "git add -A && git commit -m part feature.txt && git push origin HEAD",
        "echo more >> feature.txt && git add -A && git commit -m all && git push origin HEAD",
        "cargo fmt && git add -A && git commit -m all && git push origin HEAD",
        "git add -A && git rm README.md && git commit -m all && git push origin HEAD",
        "git add -p && git commit -m some && git push origin HEAD",
        "git stash && git add -A && git commit -m rest && git push origin HEAD",
    ];
    sandbox.expect_hooks(2, &others);
    sandbox.git("add src");
    let block = sandbox.unblocks("git commit -m staged && git push origin HEAD");
    assert_eq!(printed(&block), "gainsay review --staged");
}

#[test]
fn a_commit_of_part_of_the_work_is_given_a_command_that_unblocks_it() {
    for (commit, staging) in [
        ("git commit -am part", "git add -u"),
        ("git add src && git commit -m part", "git add ':/src/new file'"),
        ("git commit -m part feature.txt", "git add :/feature.txt"),
    ] {
        let sandbox = on_feature();
        for path in ["feature.txt", "README.md", "src/new file", "scratch.txt"] {
            sandbox.write(path, "edited\n");
        }
        let line = format!("{commit} && git push origin feature");
        assert_eq!(printed(&sandbox.unblocks(&line)), format!("{staging} && gainsay review --staged"));
        sandbox.sh(&line).expect(0);
    }
}

#[test]
fn steps_back_are_followed_from_a_commit_that_the_line_makes() {
    let sandbox = on_feature();
    sandbox.write("feature.txt", "edited\n");
    let push =
        |steps| sandbox.hook(&format!("git commit -am wip && git push origin HEAD{steps}:refs/heads/x")).code;
    assert_eq!(["~2", "^^", "~1", "^0"].map(push), [0, 0, 2, 2]);
    sandbox.reviewed("--head HEAD");
    assert_eq!(["~", "^1", "~0", "^2"].map(push), [0, 0, 2, 2]);
}

#[test]
fn a_local_trunk_is_not_settled_for_a_push_to_the_first_remote() {
    let sandbox = Sandbox::new().gated();
    sandbox.git("remote remove origin");
    sandbox.hook("git remote add origin ../origin.git && git push -u origin main").expect(2);
    sandbox.git("remote add origin ../origin.git");
    sandbox.unblocks("git push -u origin main");
}

#[test]
fn a_pull_from_a_new_upstream_is_told_what_to_fetch() {
    let sandbox = Sandbox::new().gated();
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("clone -q --bare ../origin.git ../upstream.git && git remote add upstream ../upstream.git");
    sandbox.git("-C ../upstream.git update-ref refs/heads/main $(git -C ../upstream.git commit-tree -p main -m new main^{tree})");
    assert_eq!(printed(&sandbox.unblocks("git pull upstream main")), "git fetch upstream main");
}

#[test]
fn the_usual_ways_to_ship_reviewed_work_pass() {
    let sandbox = on_feature();
    sandbox.git("push -qu --no-verify origin feature");
    sandbox.commit("second.txt", "second\n");
    let lines = [
        "git checkout main && git pull && git merge --no-ff feature && git push && git branch -d feature",
        "git switch main && git pull --ff-only origin main && git merge --squash feature && git commit -m all && git push",
        "git fetch origin && git rebase origin/main && git push --force-with-lease",
        "git pull --rebase && git push",
        "git pull --no-rebase origin main && git push",
        "git checkout main && git cherry-pick main..feature && git push",
        "git worktree add ../ship main && cd ../ship && git merge feature && git push",
        "eval \"$(ssh-agent -s)\" && git push",
        "git tag -a v1 -m one && git push origin v1",
        "git push origin $(git branch --show-current 2>/dev/null || echo main)",
    ];
    sandbox.expect_hooks(2, &lines);
    sandbox.reviewed("");
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.expect_hooks(0, &lines);
    // The same, where the remote cannot be looked at.
    sandbox.git("remote set-url origin https://forge.invalid/demo.git");
    sandbox.expect_hooks(0, &lines);
}

#[test]
fn commits_that_are_not_fetched_yet_cannot_be_vouched_for() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.git("push -qu origin feature && git checkout -q main");
    sandbox.git("remote set-url origin https://forge.invalid/demo.git");
    let harmless = [
        "git merge origin/feature",
        "git fetch && git merge origin/main",
        "git fetch && git reset --hard @{u}",
        "git pull",
    ];
    sandbox.expect_hooks(0, &harmless);
    let blind = [
        "git pull origin feature",
        "git fetch && git merge origin/feature",
        "git fetch origin pull/7/head && git merge FETCH_HEAD",
        "git checkout feature && git pull && git checkout main && git merge feature",
        "git checkout feature && git fetch origin feature:main",
    ];
    sandbox.expect_hooks(2, &blind);
}

#[test]
fn a_rebase_drops_what_was_edited_in_a_merge() {
    let sandbox = on_feature();
    sandbox.trunk_moves("echo theirs > theirs.txt");
    sandbox.git("merge -q --no-commit origin/main");
    sandbox.commit("extra.txt", "extra\n");
    sandbox.reviewed("");
    sandbox.hook("git rebase origin/main && git push origin HEAD").expect(2);
}

#[test]
fn a_switch_that_git_would_refuse_leaves_main_checked_out() {
    let sandbox = on_feature();
    sandbox.git("checkout -q main && git worktree add -q ../wt");
    let lines = [
        "git checkout wt; git merge feature",
        "git switch typo; git merge feature",
        "cd typo; git merge feature",
    ];
    sandbox.expect_hooks(2, &lines);
    sandbox.expect_hooks(
        0,
        &["git checkout wt && git merge feature", "git switch x || git switch -c x; git merge feature"],
    );
}

#[test]
fn a_merge_that_a_person_began_is_judged_when_it_is_continued() {
    let sandbox = on_feature();
    sandbox.git("checkout -q main && git merge -q --no-ff --no-commit feature");
    sandbox.hook("git merge --abort").expect(0);
    sandbox.unblocks("git merge --continue");
}

#[test]
fn only_a_person_accepts_or_waives() {
    let lines = [
        "gainsay accept --reason x",
        "/opt/bin/gainsay waive 1a2b --reason=x",
        "g=gainsay; $g acc''ept --reason x",
        "cd / && env A=1 timeout 5 sh -c 'gainsay \"$1\" --reason x' _ accept",
        "\"$(which gainsay)\" accept --reason x",
        "$GAINSAY accept --reason x",
        "echo accept | xargs gainsay",
        "gainsay $(cat verb) --reason x",
        "git -c alias.ok='!gainsay accept' ok --reason x",
        "npx gainsay accept --reason x",
        "cargo run --bin gainsay -- accept --reason x",
        "gainsay accept --reason --help",
    ];
    let sandbox = Sandbox::empty();
    sandbox.expect_hooks(2, &lines);
    sandbox.hook(lines[0]).says("only a person");
    let mentions = [
        "gainsay accept --help",
        "gainsay help waive",
        "echo gainsay accept",
        "gainsay dispute 1 --reason accept",
    ];
    sandbox.expect_hooks(0, &mentions);
}

#[test]
fn a_broken_repository_locks_no_one_out() {
    let sandbox = on_feature();
    let harmless = [
        "ls",
        "git status",
        "git add -A && git commit -m x",
        "git checkout -b x",
        "git pull",
        "git fsck",
        "git st",
    ];
    for damage in ["echo '[' >> .git/config", "echo junk > .git/HEAD", "rm -rf .git"] {
        sandbox.sh(damage).expect(0);
        sandbox.expect_hooks(0, &harmless);
        sandbox.expect_hooks(2, &["git push origin feature", "git merge feature"]);
    }
    sandbox.git("config --global alias.ship push");
    sandbox.hook("git ship").expect(2);
}

#[test]
fn an_experiment_in_a_new_repository_lands_nothing() {
    let sandbox = on_feature();
    let steps = "git init -q && git commit --allow-empty -m a && git checkout -b b && git checkout main && git merge b";
    sandbox.hook(&format!("cd \"$(mktemp -d)\" && {steps}")).expect(0);
    sandbox.hook(&format!("mkdir ../new && cd ../new && {steps}")).expect(0);
    sandbox.hook("git clone . ../new && cd ../new && git push ../origin.git HEAD:main").expect(2);
}

#[test]
fn nothing_of_the_line_is_run() {
    let sandbox = on_feature();
    sandbox.git("config alias.mark '!touch marked; git push'");
    sandbox.hook("git push origin $(touch marked)`touch marked` > marked; git mark").expect(2);
    sandbox.hook("git mark").expect(2);
    assert!(!sandbox.repo.join("marked").exists());
}

#[test]
fn a_landing_with_no_plain_name_is_still_followed() {
    let sandbox = Sandbox::new();
    sandbox.git("config alias.p push");
    sandbox.commit("a.txt", "unreviewed\n");
    for line in ["g'i't p", "g\\it p", "/usr/bin/gi? push", "a=gi; ${a}t p", "/usr/lib/git-core/git-push"] {
        sandbox.hook(line).expect(2);
    }
}

#[test]
fn a_script_in_shared_memory_is_a_file_like_any_other() {
    let sandbox = Sandbox::new();
    sandbox.commit("a.txt", "one\n");
    sandbox
        .hook("echo 'git push' > /dev/shm/land.sh && sh /dev/shm/land.sh")
        .expect(2)
        .says("not been reviewed");
}
