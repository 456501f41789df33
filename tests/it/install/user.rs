//! The hook that is the user's, or the plugin's: it acts only where it was asked.

use serde_json::json;

use super::ALL_AGENTS;
use crate::support::{Ran, Sandbox, run};

const SETTINGS: &str = "../home/.claude/settings.json";

/// With unreviewed work on `main`, and the user's hook.
fn with_users_hook() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit("sub/a.py", "print(1)\n");
    sandbox.install(&["--user"]);
    sandbox
}

fn run_hook(sandbox: &Sandbox, input: &str) -> Ran {
    let home = sandbox.at(sandbox.root.join("repo"));
    let mut command = sandbox.command("sh");
    command.args(["-c", &home.hook_command(SETTINGS)]);
    run(command, input)
}

fn hook(sandbox: &Sandbox, line: &str) -> Ran {
    run_hook(
        sandbox,
        &json!({"cwd": sandbox.repo, "tool_name": "Bash", "tool_input": {"command": line}}).to_string(),
    )
}

const BLOCKED_LINES: [&str; 6] = [
    "git push",
    "git push $(cat where)",
    "git push origin HEAD:main; if",
    "gh pr merge 7",
    "gainsay accept --reason mine",
    "git remote add other ../origin.git && git push other HEAD:main",
];

#[test]
fn a_repository_that_has_not_asked_is_left_alone() {
    let sandbox = with_users_hook();
    for folder in [".", "sub", "../tmp"] {
        for line in BLOCKED_LINES {
            assert_eq!(hook(&sandbox.at(folder), line).expect(0).output(), "", "{line}");
        }
    }
    run_hook(&sandbox, "{").expect(0);
    assert!(!sandbox.repo.join(".git/gainsay").exists());
    sandbox.install(&["--skill-only", "--egress", "cloud-diff-only"]);
    hook(&sandbox, "git push").expect(0);
}

#[test]
fn one_that_has_asked_is_gated_in_any_subfolder_and_later_worktree() {
    for asking in ["gainsay install", "touch .gainsay.toml && git add -A && git commit -qm ask"] {
        let sandbox = with_users_hook();
        sandbox.sh(&format!("{asking} && git worktree add -q -b later ../later")).expect(0);
        for line in BLOCKED_LINES {
            hook(&sandbox, line).expect(2);
        }
        run_hook(&sandbox, "{").expect(2);
        for folder in ["sub", "../later/sub"] {
            hook(&sandbox.at(folder), "git push origin HEAD:main").expect(2).says("`gainsay review");
        }
    }
}

#[test]
fn what_counts_is_where_the_command_acts() {
    let sandbox = with_users_hook();
    sandbox.git("clone -q . ../unasked && git -C ../unasked commit -q --allow-empty -m more");
    let unasked = sandbox.at("../unasked");
    unasked.commit("b.py", "print(2)\n");
    sandbox.install(&[]);
    hook(&sandbox, "git -C ../unasked push origin HEAD:other").expect(0);
    for line in [
        "git -C ../repo push",
        "cd ../repo && git push $(cat where)",
        "cd ../repo && gainsay accept --reason x",
    ] {
        hook(&unasked, line).expect(2);
    }
}

#[test]
fn a_missing_binary_blocks_only_where_it_was_asked_for() {
    let sandbox = with_users_hook();
    sandbox.git("clone -q . ../unasked");
    sandbox.install(&[]);
    sandbox.sh("rm ../bin/gainsay").expect(0);
    hook(&sandbox.at("../unasked"), "git push").expect(0);
    hook(&sandbox.at("sub"), "git push").expect(2).says("gainsay is missing");
    hook(&sandbox.at("sub"), "ls").expect(0);
}

#[test]
fn uninstall_leaves_the_users_files_as_they_were() {
    let sandbox = Sandbox::empty();
    sandbox.write(SETTINGS, "{\r\n\t\"model\": \"opus\"\r\n}\r\n");
    sandbox.write("../home/.config/other/file", "");
    let files = || {
        let mut files = sandbox.everything();
        files.retain(|path, _| !path.starts_with("home/.local") && !path.starts_with("home/Library"));
        files
    };
    let before = files();
    sandbox.install(&["--user", ALL_AGENTS, "--dry-run"]).says("--if-asked");
    assert_eq!(files(), before);
    sandbox.install(&["--user", ALL_AGENTS]).says(".codex/hooks.json").says("`/hooks`");
    sandbox.install(&["--user"]).says("Already up to date.");
    sandbox.gainsay(&["uninstall", "--user"]).expect(0);
    super::assert_same(&files(), &before);
}

#[test]
fn doctor_counts_it_for_a_later_worktree() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--agent", "gemini"]);
    sandbox.git("worktree add -q -b later ../later");
    let doctor = || sandbox.at("../later").gainsay(&["doctor"]);
    doctor().says("no hook in this worktree");
    sandbox.install(&["--user", "--agent", "gemini"]);
    doctor().says("for every repository that asks").never_says("no hook in this worktree");
}

#[test]
fn the_plugin_has_the_programs_version() {
    let manifest: serde_json::Value =
        serde_json::from_str(include_str!("../../../plugin/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_repository_that_cannot_be_opened_is_gated_if_its_files_ask() {
    for (asking, code) in [("true", 0), ("gainsay install", 2), ("touch .gainsay.toml", 2)] {
        let sandbox = with_users_hook();
        sandbox.sh(&format!("{asking} && echo '[' >> .git/config")).expect(0);
        hook(&sandbox.at("sub"), "git push").expect(code);
        hook(&sandbox.at("sub"), "git status").expect(0);
    }
}
