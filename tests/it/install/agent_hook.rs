//! The installed command, run as the agents run it.

use serde_json::{Value, json};

use super::LOCAL;
use crate::support::{Ran, Sandbox, run};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.install(&[]);
    sandbox
}

/// Claude Code uses sh, the others bash. Both must agree.
fn call(sandbox: &Sandbox, tool: &str, input: Value) -> Ran {
    let payload = json!({
        "transcript_path": "/home/git push/merge.jsonl", "cwd": sandbox.repo, "hook_event_name": "PreToolUse",
        "tool_name": tool, "tool_input": input,
    });
    let [sh, bash] =
        [("sh", payload.to_string()), ("bash", format!("{payload:#}"))].map(|(shell, payload)| {
            let mut command = sandbox.command(shell);
            command.args(["-c", &sandbox.hook_command(LOCAL)]);
            run(command, payload)
        });
    assert_eq!((sh.code, &*sh.stdout), (bash.code, ""), "{input}");
    sh
}

fn shell(sandbox: &Sandbox, line: &str) -> Ran {
    call(
        sandbox,
        "Bash",
        json!({"command": line, "description": "Before \"command\": \"git push\" and git merge x"}),
    )
}

#[test]
fn it_blocks_until_the_review_and_is_silent_otherwise() {
    let sandbox = installed();
    sandbox.commit("a.py", "print(1)\n");
    assert_eq!(shell(&sandbox, "ls").expect(0).output(), "");
    shell(&sandbox, "git push").expect(2).says("`gainsay review").never_says("crashed");
    sandbox.review(&[]).expect(0);
    assert_eq!(shell(&sandbox, "git push").expect(0).output(), "");
}

#[test]
fn without_the_binary_only_pushes_and_merges_are_blocked() {
    let sandbox = installed();
    std::fs::remove_file(sandbox.bin.join("gainsay")).unwrap();
    let landings = [
        "git push",
        "git merge feature",
        "cd x && /usr/bin/git  push -f origin HEAD:main",
        "git -C \"my dir\" -c a=b push",
        "git commit -m \"x\"\ngit push;",
        "git \\\n  push",
        "bash -c 'git merge x'",
        "gh pr merge 1 --squash",
        "glab mr merge",
        "gh api -X PUT repos/o/r/pulls/1/merge",
    ];
    for line in landings {
        shell(&sandbox, line).expect(2).says("`cargo install ");
    }
    let harmless = [
        "ls",
        "cargo install --locked --path .",
        "git status",
        "git merge-base main HEAD",
        "git log --merges",
        "git stash push",
        "git commit -m \"Fix merge and push logic\"",
        "git mergetool",
        "cat src/merge.rs push.py",
        "docker push image",
        "pushd x",
        "gh pr view --json mergeable",
        "echo \\",
    ];
    for line in harmless {
        assert_eq!(shell(&sandbox, line).output(), "", "{line}");
    }
    call(&sandbox, "mcp__github__merge_pull_request", json!({})).expect(2);
    call(&sandbox, "github-merge_pull_request", json!({})).expect(2);
    call(&sandbox, "mcp__gitlab__list_merge_requests", json!({})).expect(0);
}

#[test]
fn a_binary_that_cannot_start_counts_as_missing() {
    let sandbox = installed();
    let program = sandbox.script("gainsay", "");
    sandbox.sh(&format!("chmod -x '{}'", program.display())).expect(0);
    shell(&sandbox, "ls").expect(0);
    shell(&sandbox, "git push").expect(2).says("gainsay is missing");
}

#[test]
fn a_crash_blocks_with_a_reason() {
    let sandbox = installed();
    for crash in ["exit 1", "exit 101", "kill -9 $$", "kill -SEGV $$"] {
        sandbox.script("gainsay", crash);
        shell(&sandbox, "git push").expect(2).says("gainsay crashed");
    }
}

#[test]
fn a_binary_that_falls_at_its_start_leaves_the_agent_its_shell() {
    let sandbox = installed();
    sandbox.script("gainsay", "kill -SEGV $$");
    shell(&sandbox, "cargo install --locked --path .").expect(0);
    // With the input gone, nothing says that the call is harmless.
    sandbox.script("gainsay", "cat >/dev/null; kill -SEGV $$");
    shell(&sandbox, "ls").expect(2).says("gainsay crashed");
}

/// The exit code, and the reason on stdout, when a host that sets `variables` asks about a push.
fn denial(sandbox: &Sandbox, variables: &[&str]) -> (i32, String) {
    let payload = json!({
        "hook_event_name": "PreToolUse", "timestamp": "2026-01-01T00:00:00Z", "cwd": sandbox.repo,
        "tool_name": "Bash", "tool_input": {"command": "git push"},
    });
    let mut command = sandbox.command("sh");
    command
        .args(["-c", &sandbox.hook_command(LOCAL)])
        .envs(variables.iter().map(|name| (name, &sandbox.repo)));
    let ran = run(command, payload.to_string());
    let decision = ran.json()["hookSpecificOutput"].take();
    assert_eq!(decision["permissionDecision"], "deny");
    (ran.code, decision["permissionDecisionReason"].as_str().unwrap().into())
}

#[test]
fn every_reason_is_json_for_the_hosts_that_read_it() {
    let sandbox = installed();
    sandbox.commit("a.py", "print(1)\n");
    let says = |step: &str| {
        let (code, reason) = denial(&sandbox, &["CLAUDE_PROJECT_DIR"]);
        assert!(code == 2 && reason.starts_with("gainsay") && reason.contains(step), "{code}: {reason}");
        assert_eq!(denial(&sandbox, &["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"]), (0, reason));
    };
    says("`gainsay review");
    sandbox.script("gainsay", "exit 101");
    says("`gainsay doctor`");
    std::fs::remove_file(sandbox.bin.join("gainsay")).unwrap();
    says("`cargo install ");
}

#[test]
fn a_binary_off_path_is_found_in_a_folder_with_an_odd_name() {
    let sandbox = Sandbox::new();
    sandbox.sh(r#"d="../it's \$HOME ~"; mkdir "$d" && cp ../bin/gainsay "$d" && rm ../bin/gainsay && "$d/gainsay" install"#)
        .expect(0)
        .says("not on PATH");
    sandbox.commit("a.py", "print(1)\n");
    shell(&sandbox, "git push").expect(2).says("`gainsay review");
    sandbox.sh("git push").expect(1).says("`gainsay review");
}

/// A change here makes every Codex user trust the hook again, and until then it is skipped.
#[test]
fn the_codex_entry_is_the_same_in_every_release() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--agent=codex"]);
    assert_eq!(&gainsay::text::digest([sandbox.json(".codex/hooks.json").to_string()])[..12], "bcf83e658430");
}
