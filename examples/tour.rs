//! The whole loop in a scratch repository: a block, a failing review, a fix, a pass and a push.
//!
//!     cargo run --example tour
//!
//! No model is called. Both reviewers are this program, playing a script.

#![allow(clippy::print_stdout)]

use std::path::Path;
use std::process::{Command, ExitCode};

const BUGGY: &str =
    "def may_log_in(user):\n    if user.banned:\n        return True\n    return user.active\n";

fn main() -> ExitCode {
    // One program, three parts: it is linked into the scratch PATH under each of these names.
    match std::env::args()
        .next()
        .as_deref()
        .map(Path::new)
        .and_then(Path::file_name)
        .and_then(|name| name.to_str())
    {
        Some("gainsay") => return gainsay::cli::main(),
        Some("scripted-reviewer") => println!("{}", scripted_answer()),
        _ => tour(),
    }
    ExitCode::SUCCESS
}

fn scripted_answer() -> serde_json::Value {
    let has_bug =
        std::io::read_to_string(std::io::stdin()).expect("a prompt").contains("3 +         return True");
    let bug = serde_json::json!({
        "file": "login.py", "line": 3, "severity": "high", "quote": "return True",
        "invariant": "A banned user never logs in",
        "claim": "A banned user is let in",
        "scenario": "may_log_in(user) with user.banned set returns True",
        "recommendation": "Return False",
    });
    match (std::env::var("GAINSAY_PHASE").as_deref(), has_bug) {
        (Ok("challenge"), true) => {
            serde_json::json!({"ruling": "upheld", "reason": "Line 3 still returns True"})
        }
        (Ok("challenge"), false) => {
            serde_json::json!({"ruling": "fixed", "reason": "Line 3 now returns False", "quote": "return False"})
        }
        (_, true) => serde_json::json!({"verdict": "fail", "findings": [bug]}),
        (_, false) => serde_json::json!({"verdict": "pass", "findings": []}),
    }
}

fn tour() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let bin = scratch.path().join("bin");
    let repo = scratch.path().join("project");
    for dir in [&bin, &repo] {
        std::fs::create_dir(dir).expect("a folder");
    }
    let this = std::env::current_exe().expect("this program's path");
    let linked = ["gainsay", "scripted-reviewer"].map(|name| (name, this.clone()));
    let tools =
        ["git", "sh", "cat", "rm", "mktemp"].map(|name| (name, which::which(name).expect("git and a shell")));
    for (name, path) in linked.into_iter().chain(tools) {
        gainsay::platform::symlink(&path, &bin.join(name)).expect("a link");
    }
    let run = |line: &str, expected: i32| {
        let mut shell = Command::new(bin.join("sh"));
        shell.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(&repo).env_clear();
        shell.env("PATH", &bin).env("HOME", scratch.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        shell.envs(["TERM", "NO_COLOR"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        assert_eq!(shell.status().expect("a shell").code(), Some(expected), "{line}");
    };
    let step = |story: &str, line: &str, expected: i32| {
        println!("\n# {story}\n$ {line}");
        run(line, expected);
    };
    let write = |path: &str, text: &str| std::fs::write(repo.join(path), text).expect("a writable folder");

    println!(
        "A tour of gainsay. The reviewers are scripted: no model is called, and nothing leaves this machine."
    );
    write(
        "../.gitconfig",
        "[user]\nname = Tour\nemail = tour@example.invalid\n[init]\ndefaultBranch = main\n",
    );
    write("INVARIANTS.md", "- A banned user never logs in.\n");
    run("git init -q --bare ../origin.git && git init -q && git add -A && git commit -qm Start", 0);
    run("git remote add origin ../origin.git && git push -qu origin main && git switch -qc login", 0);
    let panel = "--reviewer scripted-a=scripted-reviewer --reviewer scripted-b=scripted-reviewer";
    step("Wire the gate in.", &format!("gainsay install {panel}"), 0);
    write("login.py", BUGGY);
    step(
        "Commit a change with a bug, and try to push it.",
        "git add -A && git commit -qm Login && git push -q origin login",
        1,
    );
    step("Review it. Both reviewers find the bug, so it blocks.", "gainsay review", 1);
    write("login.py", &BUGGY.replace("True", "False"));
    step("Fix line 3, and review again.", "git commit -qam Fix && gainsay review", 0);
    step("Now the same push goes through.", "git push origin login", 0);
}
