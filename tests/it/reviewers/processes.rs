//! Where a reviewer runs, what it inherits, and how it is ended.

use std::process::Stdio;

use super::{assert_status, changed, eventually, review, review_with};
use crate::support::{PASS, Sandbox};

/// Starts a child that ignores polite signals and holds the pipes, and notes its id.
const CHILD: &str =
    r#"(trap '' HUP INT TERM; exec sleep 600) & echo $! > "$HOME/id"; mv "$HOME/id" "$HOME/child""#;

fn assert_nothing_left(sandbox: &Sandbox) {
    let child = sandbox.read(sandbox.home.join("child")).trim().parse().unwrap();
    eventually("the child's end", || sandbox.has_ended(child));
    eventually("an empty TMPDIR", || sandbox.sh(r#"ls -A "$TMPDIR""#).expect(0).stdout.is_empty());
}

#[test]
fn a_deadline_ends_the_whole_group() {
    let sandbox = changed();
    let stalls = sandbox.reviewer("a", &format!("{CHILD}; wait"));
    assert_status(review_with(&sandbox, &stalls, &[], &["--timeout", "2"]), "timeout").says("--timeout");
    assert_nothing_left(&sandbox);
}

#[test]
fn a_child_that_keeps_the_pipe_costs_no_answer() {
    let sandbox = changed();
    review(&sandbox, &sandbox.reviewer("a", &format!("{CHILD}; echo '{PASS}'"))).expect(0);
    assert_nothing_left(&sandbox);
}

#[test]
fn no_signal_leaves_a_process_or_a_folder_behind() {
    for signal in ["INT", "TERM", "KILL"] {
        let sandbox = changed();
        let stalls = sandbox.reviewer("a", &format!("{CHILD}; wait"));
        let mut command = sandbox.command("gainsay");
        command.args(["review", "--reviewer", &stalls, "--reviewer", &sandbox.answering("b", PASS)]);
        let mut gainsay = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the reviewer's start", || sandbox.home.join("child").exists());
        sandbox.sh(&format!("kill -s {signal} {}", gainsay.id())).expect(0);
        assert!(!gainsay.wait().unwrap().success());
        assert_nothing_left(&sandbox);
    }
}

#[test]
fn a_review_under_nohup_survives_a_hang_up() {
    let sandbox = changed();
    let hangs_up = sandbox.reviewer("a", &format!("kill -s HUP $PPID; sleep 0.3; echo '{PASS}'"));
    let line =
        format!("exec gainsay review --reviewer '{hangs_up}' --reviewer '{}'", sandbox.answering("b", PASS));
    sandbox.sh(&format!("trap '' HUP; {line}")).expect(0);
}

#[test]
fn a_prompt_too_long_for_argv_arrives_and_need_not_be_read() {
    let sandbox = changed();
    sandbox.write(
        "long.py",
        (0..1300).map(|n| format!("n{n} = '{}'\n", "many words ".repeat(8))).collect::<String>(),
    );
    let deaf = sandbox.script("deaf", &format!("echo '{PASS}'"));
    review(&sandbox, &format!("a={}", deaf.display())).expect(0);
    let prompts = sandbox.take_prompts();
    let lengths: Vec<_> = prompts.iter().map(|(_, prompt)| prompt.len()).collect();
    assert!(
        prompts.iter().any(|(_, prompt)| prompt.len() > 128 << 10 && prompt.contains("n1299")),
        "{lengths:?}"
    );
}

#[test]
fn a_tool_free_reviewer_gets_an_empty_folder_and_only_allowed_variables() {
    let sandbox = changed();
    sandbox.configure("pass_env = ['FOR_ALL']\n[reviewer.a]\ntool_free = true\npass_env = ['MINE_*']");
    let git_dir = sandbox.repo.join(".git");
    let mut variables = vec![("GIT_DIR", git_dir.to_str().unwrap())];
    variables.extend(
        ["FOR_ALL", "MINE_1", "NO_PROXY", "DATABASE_URL", "ANTHROPIC_API_KEY"].map(|name| (name, "x")),
    );
    let looks = sandbox.reviewer("a", &format!(r#"env > ~/seen; ls -A > ~/folder; echo '{PASS}'"#));
    review_with(&sandbox, &looks, &variables, &[]).expect(0);
    let seen = sandbox
        .sh("cat ~/seen")
        .says("FOR_ALL=")
        .says("MINE_1=")
        .says("NO_PROXY=")
        .says("GAINSAY_PHASE=review");
    seen.never_says("GIT_DIR").never_says("DATABASE_URL").never_says("ANTHROPIC");
    assert_eq!(sandbox.read(sandbox.home.join("folder")), "");
}

#[test]
fn any_other_command_runs_in_the_export_unless_look_ups_are_off() {
    for (settings, listing) in [("", "README.md\nsrc\n"), ("egress = 'cloud-diff-only'", "")] {
        let sandbox = changed();
        sandbox.configure(settings);
        review(&sandbox, &sandbox.reviewer("a", &format!("ls -A > ~/folder; echo '{PASS}'"))).expect(0);
        assert_eq!(sandbox.read("../home/folder"), listing);
    }
}

#[test]
fn claude_gets_a_clouds_credentials_only_when_it_uses_that_cloud() {
    let sandbox = changed();
    sandbox.script("claude", "env > ~/seen");
    let variables =
        ["AWS_PROFILE", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CLAUDECODE"].map(|name| (name, "1"));
    review_with(&sandbox, "claude", &variables, &[]);
    sandbox
        .sh("cat ~/seen")
        .says("ANTHROPIC_API_KEY")
        .never_says("AWS")
        .never_says("OPENAI")
        .never_says("CLAUDECODE");
    let settings =
        "\u{feff}{\"env\": {\"CLAUDE_CODE_USE_BEDROCK\": 1, \"AWS_REGION\": \"r\", \"GH_TOKEN\": \"t\"}}\r\n";
    sandbox.write(sandbox.home.join(".claude/settings.json"), settings);
    review_with(&sandbox, "claude", &variables, &[]);
    sandbox
        .sh("cat ~/seen")
        .says("AWS_PROFILE=1")
        .says("AWS_REGION=r")
        .says("BEDROCK=1")
        .never_says("GH_TOKEN");
}

#[test]
fn copilot_gets_its_login_and_nothing_else_of_its_state() {
    let sandbox = changed();
    let state =
        r#"{"loggedInUsers": [{"login": "t"}], "authTokens": {"t": "x"}, "installedPlugins": ["theirs"]}"#;
    sandbox.write("../home/.copilot/config.json", format!("// This file is managed automatically.\n{state}"));
    sandbox.script("copilot", r#"cat "$COPILOT_HOME/config.json" > ~/seen"#);
    review(&sandbox, "copilot");
    sandbox.sh("cat ~/seen").says("loggedInUsers").says("authTokens").never_says("theirs");
}

#[test]
fn a_command_finds_the_files_that_it_names() {
    let sandbox = changed();
    sandbox.write("tools/my review.sh", format!("echo '{PASS}'\n"));
    review(&sandbox, "a=sh 'tools/my review.sh'").expect(0);
}
