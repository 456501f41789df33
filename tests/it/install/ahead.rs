//! What `--ahead` writes, beside other people's hooks, and how it goes again.

use super::{ALL_AGENTS, LOCAL, assert_same, tree};
use crate::support::{PASS, Sandbox};

impl Sandbox {
    /// Shows that a commit is reviewed once, and a rebase once more, with no further command.
    #[track_caller]
    pub(super) fn assert_reviews_ahead(&self) {
        self.commit("work.py", &format!("print({})\n", fastrand::u64(..)));
        assert_eq!(self.finish_ahead().len(), 2);
        self.git("rebase -qf HEAD~ --exec 'echo x = 1 >> work.py; git commit -qa --amend --no-edit'");
        assert_eq!(self.finish_ahead().len(), 2);
        self.git("push -q origin HEAD");
        self.gainsay(&["doctor"]).says("ok       --ahead");
    }
}

#[test]
fn no_ahead_and_uninstall_each_leave_things_as_they_were() {
    let sandbox = Sandbox::new();
    sandbox.recording_hook(".git/hooks/post-commit");
    sandbox.write(".git/info/exclude", "# mine\n");
    sandbox.write(LOCAL, "{\n\t\"hooks\": {\n\t\t\"PostToolUse\": [{\"hooks\": []}]\n\t}\n}\n");
    let files = || {
        let mut files = tree(&sandbox.repo);
        files.retain(|path, _| !path.starts_with(".git/gainsay"));
        files
    };
    let bare = files();
    sandbox.install(&[ALL_AGENTS]);
    let gated = files();
    let status = sandbox.git("status --porcelain");

    sandbox.install(&["--ahead"]);
    assert_eq!(sandbox.git("status --porcelain"), status);
    assert_eq!(sandbox.json(LOCAL)["hooks"]["PostToolUse"].as_array().unwrap().len(), 2);
    sandbox.install(&[]).says("Already up to date");
    sandbox.install(&["--no-ahead"]).never_says("--ahead");
    assert_same(&files(), &gated);

    for loses_the_ledger in [false, true] {
        sandbox.install(&["--ahead", ALL_AGENTS]);
        if loses_the_ledger {
            sandbox.sh("rm .git/gainsay/install.json").expect(0);
        }
        sandbox.uninstall();
        assert_same(&files(), &bare);
    }
}

#[test]
fn the_users_own_hooks_still_run_with_gits_input() {
    for folder in [".git/hooks", "../shared-hooks"] {
        let sandbox = Sandbox::new();
        for name in ["post-commit", "post-rewrite"] {
            sandbox.recording_hook(&format!("{folder}/{name}"));
        }
        if folder != ".git/hooks" {
            sandbox.git(&format!("config core.hooksPath {folder}"));
        }
        sandbox.install_ahead(PASS, &[]);
        sandbox.git("switch -qc feature");
        sandbox.assert_reviews_ahead();
        let recorded = sandbox.take_recording();
        assert!(recorded.starts_with("post-commit") && recorded.contains("post-rewrite amend\n"));
        assert!(recorded.contains(&sandbox.git("rev-parse HEAD")), "{recorded}");
    }
}

#[test]
fn a_hook_in_another_language_is_left_alone() {
    let sandbox = Sandbox::new();
    let script = "#!/usr/bin/env true\nnot a shell script\n";
    sandbox.executable(".git/hooks/post-commit", script);
    sandbox.install(&[]);
    sandbox.install_ahead(PASS, &[]);
    sandbox.git("switch -qc feature");
    sandbox.assert_reviews_ahead();
    assert_eq!(sandbox.read(".git/hooks/post-commit"), script);
    sandbox.install(&["--no-ahead"]);
    sandbox.assert_gates("git push origin HEAD");
}

#[test]
fn the_teams_files_get_none_of_it() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--team", "--ahead", ALL_AGENTS]);
    for step in ["add -A", "commit -qm team -n && gainsay install"] {
        sandbox.git(step);
        sandbox.sh("git grep --cached 'gainsay ahead'").expect(1);
    }
    assert_eq!(sandbox.git("status --porcelain"), "");
    sandbox.gainsay(&["doctor"]).says("Codex learns of findings only at the gate");
    sandbox.finish_ahead();
}

#[test]
fn doctor_finds_a_displaced_hook_and_a_missing_binary_breaks_nothing() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--ahead"]);
    sandbox.recording_hook(".git/hooks/post-rewrite");
    sandbox.gainsay(&["doctor"]).expect(1).says("post-rewrite hook does not start a review");

    let command = sandbox.json(LOCAL)["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].clone();
    sandbox.script("gainsay", "exit 2");
    assert_eq!(sandbox.sh(command.as_str().unwrap()).expect(0).output(), "");
    sandbox.sh("rm ../bin/gainsay").expect(0);
    assert_eq!(sandbox.sh(command.as_str().unwrap()).expect(0).output(), "");
    assert_eq!(sandbox.sh("git commit -q --allow-empty -m change").expect(0).output(), "");
}
