//! An install or uninstall that is killed, fails half-way, or races with another.

use std::path::Path;
use std::process::Stdio;

use super::{ALL_AGENTS, LOCAL, assert_same, tree};
use crate::support::Sandbox;

const INSTALL: [&str; 4] = ["install", ALL_AGENTS, "--team", "--egress=local-only"];

fn lived_in() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(LOCAL, "{\"hooks\": { }}");
    sandbox.write("CLAUDE.md", "# Guide");
    sandbox.git("config core.hooksPath .githooks");
    sandbox
}

/// Kills the command as soon as `sign` has appeared or gone. Returns whether that cut it short.
fn kill_at(sandbox: &Sandbox, args: &[&str], sign: &str) -> bool {
    let sign = sandbox.repo.join(sign);
    let was_there = sign.exists();
    let mut child =
        sandbox.command("gainsay").args(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while sign.exists() == was_there && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    !child.wait().unwrap().success()
}

#[test]
fn after_a_kill_either_command_brings_the_files_to_its_own_end_state() {
    let sandbox = lived_in();
    let before = tree(&sandbox.repo);
    sandbox.gainsay(&INSTALL).expect(0);
    // The ledger may list its records in another order, and have a half-written copy beside it.
    let is_state = |path: &Path| path.starts_with(".git/gainsay") && !path.ends_with("config.toml");
    let files = || tree(&sandbox.repo).into_iter().filter(|(path, _)| !is_state(path)).collect();
    let installed = files();
    sandbox.uninstall();
    let signs = [".git/gainsay", ".git/info", ".agents", ".git/gainsay-hooks/pre-commit"];
    let mut cut_short = 0;
    for sign in signs {
        for installs_next in [true, false] {
            for killed in [&INSTALL[..], &["uninstall"]] {
                if killed != INSTALL {
                    sandbox.gainsay(&INSTALL).expect(0);
                }
                cut_short += usize::from(kill_at(&sandbox, killed, sign));
                sandbox.json(LOCAL);
                if installs_next {
                    sandbox.gainsay(&INSTALL).expect(0);
                    assert_same(&files(), &installed);
                }
                sandbox.uninstall();
                assert_same(&tree(&sandbox.repo), &before);
            }
        }
    }
    assert!(cut_short > 0);
}

#[test]
fn a_write_that_fails_can_be_taken_up_again_or_undone() {
    for goes_on in [true, false] {
        let sandbox = lived_in();
        let before = sandbox.everything();
        sandbox.write(".agents", "a file where a folder must go");
        sandbox.gainsay(&INSTALL).expect(2).says("cannot write").says("run this again");
        std::fs::remove_file(sandbox.repo.join(".agents")).unwrap();
        if goes_on {
            sandbox.gainsay(&INSTALL).expect(0).says("ok       pre-push");
        }
        sandbox.uninstall();
        sandbox.assert_is(&before);
    }
}

#[test]
fn installs_that_race_equal_one() {
    let sandbox = lived_in();
    let before = sandbox.everything();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| sandbox.gainsay(&INSTALL).expect(0));
        }
    });
    assert_eq!(sandbox.read(LOCAL).matches("gate --hook").count(), 1);
    sandbox.uninstall();
    sandbox.assert_is(&before);
}
