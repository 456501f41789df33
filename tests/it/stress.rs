//! Bad days: many runs at once, kills, a full disk, huge files. None may give a wrong pass or lose state.

use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::support::{PASS, Sandbox};

/// Configures two reviewers who fail any prompt with `BUG` on an added line.
fn with_panel(sandbox: &Sandbox) {
    let finding =
        json!({"file": "work.txt", "line": 1, "severity": "high", "claim": "It has a bug", "quote": "BUG"});
    let fail = json!({"verdict": "fail", "findings": [finding]});
    let body = format!("grep -q '1 + BUG' \"$prompt\" && echo '{fail}' || echo '{PASS}'");
    sandbox.configure(&format!("reviewers = {:?}\n", ["a", "b"].map(|name| sandbox.reviewer(name, &body))));
}

fn assert_state_is_whole(sandbox: &Sandbox) {
    for entry in walkdir::WalkDir::new(sandbox.repo.join(".git/gainsay")).into_iter().flatten() {
        if entry.path().extension().is_some_and(|extension| extension == "json") {
            let record: serde_json::Value = serde_json::from_str(&sandbox.read(entry.path())).unwrap();
            assert!(record["format"].is_u64(), "{}", entry.path().display());
        }
    }
}

#[test]
fn twenty_reviews_and_gates_at_once_across_worktrees() {
    let sandbox = Sandbox::new();
    with_panel(&sandbox);
    for n in 0..20 {
        sandbox.git(&format!("worktree add -q ../w{n}"));
    }
    std::thread::scope(|scope| {
        for n in 0..20 {
            let worktree = sandbox.at(format!("../w{n}"));
            let is_buggy = n % 2 == 1;
            scope.spawn(move || {
                worktree.write(
                    "work.txt",
                    format!("{} in worktree {n}\n", if is_buggy { "BUG" } else { "fine" }),
                );
                worktree.gainsay(&["gate"]).expect(2);
                worktree.gainsay(&["review"]).expect(i32::from(is_buggy));
                worktree.gainsay(&["gate"]).expect(if is_buggy { 2 } else { 0 });
            });
        }
    });
    assert_state_is_whole(&sandbox);
    assert_eq!(sandbox.take_prompts().len(), 40);
    let stats = sandbox.gainsay(&["stats", "--format", "json"]).expect(0).json();
    assert_eq!((&stats["reviewers"][0]["calls"], &stats["reviewers"][0]["upheld"]), (&json!(20), &json!(10)));
}

#[test]
fn the_same_review_started_many_times_is_paid_for_once() {
    let sandbox = Sandbox::new();
    with_panel(&sandbox);
    sandbox.write("work.txt", "fine\n");
    std::thread::scope(|scope| {
        for _ in 0..5 {
            scope.spawn(|| sandbox.gainsay(&["review"]).expect(0));
        }
    });
    assert_eq!(sandbox.take_prompts().len(), 2);
}

#[test]
fn a_review_killed_at_any_moment_never_passes_and_can_be_run_again() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(9);
    with_panel(&sandbox);
    let mut usual = Duration::ZERO;
    for round in 0..12 {
        sandbox.write("work.txt", format!("BUG number {round}\n"));
        let mut review = sandbox
            .command("gainsay")
            .arg("review")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(usual.mul_f64(random.f64()));
        review.kill().unwrap();
        review.wait().unwrap();
        assert_state_is_whole(&sandbox);
        sandbox.gainsay(&["gate"]).expect(2);
        let started = std::time::Instant::now();
        sandbox.gainsay(&["review"]).expect(1);
        usual = usual.max(started.elapsed());
    }
    let is_tidy = || std::fs::read_dir(sandbox.root.join("tmp")).unwrap().next().is_none();
    assert!((0..100).any(|_| is_tidy() || {
        std::thread::sleep(Duration::from_millis(50));
        false
    }));
}

/// Runs a script with mounts of its own.
fn with_mounts(sandbox: &Sandbox, script: &str) -> crate::support::Ran {
    let [unshare, mount] = ["unshare", "mount"].map(|tool| which::which(tool).unwrap().display().to_string());
    sandbox.sh(&format!(
        "{unshare} -rm sh -ec {}",
        shell_words::quote(&script.replace("mount ", &format!("{mount} ")))
    ))
}

#[test]
#[ignore = "needs Linux's user namespaces"]
fn a_read_only_git_folder_spends_nothing_and_still_gates() {
    let sandbox = Sandbox::new();
    with_panel(&sandbox);
    sandbox.write("work.txt", "fine\n");
    let read_only = |line: &str| with_mounts(&sandbox, &format!("mount --bind -o ro .git .git; {line}"));
    read_only("gainsay review").expect(2).says("cannot write");
    read_only("gainsay gate").expect(2).says("not been reviewed");
    read_only("gainsay review --dry-run").expect(0);
    assert!(sandbox.take_prompts().is_empty());
    sandbox.gainsay(&["review"]).expect(0);
    sandbox.git("add -A && git commit -qm work");
    read_only("gainsay gate && gainsay status").expect(0);
    read_only("echo refs/heads/main $(git rev-parse HEAD) refs/heads/main $(git rev-parse HEAD~) | gainsay gate --hook pre-push origin url").expect(0);
}

#[test]
#[ignore = "needs Linux's user namespaces"]
fn a_disk_that_fills_at_any_write_gives_no_wrong_pass() {
    let sandbox = Sandbox::new();
    with_panel(&sandbox);
    sandbox.write("work.txt", "BUG\n");
    let script = "cp .git/gainsay/config.toml ..
        for pages in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
            mount -t tmpfs -o size=$((pages * 4))k none .git/gainsay; cp ../config.toml .git/gainsay
            gainsay review >/dev/null || full=$?
            gainsay gate 2>/dev/null || gate=$?
            mount -t tmpfs -o remount,size=9m none .git/gainsay
            gainsay review >/dev/null || echo $full $gate $?
            full= gate=
        done";
    let ran = with_mounts(&sandbox, script).expect(0).says("cannot write").never_says("internal error");
    let outcomes: std::collections::BTreeSet<_> = ran.stdout.lines().collect();
    assert_eq!((ran.stdout.lines().count(), outcomes), (20, ["1 2 1", "2 2 1"].into()));
}

#[test]
fn a_file_too_large_to_read_is_never_a_pass() {
    let sandbox = Sandbox::new();
    sandbox.write("small.txt", "fine\n");
    sandbox.write("large.sql", "select 1;\n".repeat(1_700_000));
    let report = sandbox.review(&["--format", "json"]).expect(3).json();
    let file = &report["coverage"]["unreviewed"][0];
    assert_eq!((&file["path"], &file["reason"]), (&json!("large.sql"), &json!("too-large")));
    sandbox.configure("generated = ['*.sql']\n");
    sandbox.review(&[]).expect(0);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_stay_apart_and_are_reviewed() {
    let sandbox = Sandbox::new();
    sandbox.sh(r#"echo first > "$(printf 'a\377')"; echo second > "$(printf 'a\376')""#).expect(0);
    let report = sandbox.review(&["--format", "json"]).expect(0).json();
    assert_eq!(report["coverage"]["reviewed"], json!([r"a\xfe", r"a\xff"]));
    sandbox.git("add -A && git commit -qm odd");
    sandbox.gainsay(&["gate", "--rev", "HEAD", "--onto", "main"]).expect(0);
}
