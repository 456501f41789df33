//! Real pushes under the real hook managers, installed before gainsay or after it.

use super::{assert_same, tree};
use crate::support::{PASS, Sandbox};

const PRE_COMMIT: &str = "repos:
- repo: local
  hooks:
  - {id: own, name: own, entry: ./own, language: system, stages: [pre-push], always_run: true, pass_filenames: false}
";

struct Manager {
    program: &'static str,
    /// A committed file, which runs `./own` before a push.
    settings: (&'static str, &'static str),
    install: &'static str,
}

impl Manager {
    fn repository(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.add_real_tools(&[self.program, "node"]);
        sandbox.recording_hook("own");
        sandbox.commit(self.settings.0, self.settings.1);
        sandbox.git("push -q && mkdir .git/hooks .git/info && git switch -qc feature");
        sandbox
    }

    #[track_caller]
    fn assert_both_run(&self, sandbox: &Sandbox) {
        sandbox.assert_gates("git push origin HEAD:refs/heads/feature");
        assert!(sandbox.take_recording().starts_with("own"));
        sandbox.gainsay(&["doctor"]).says("ok       pre-push");
        assert_eq!((sandbox.git("status --porcelain"), sandbox.take_recording()), Default::default());
    }

    /// Its settings are made to run `./own` after a commit, where they had it before a push.
    fn reviews_ahead_in_either_order(&self) {
        let [file, settings, install] = [self.settings.0, self.settings.1, self.install]
            .map(|text| text.replace("pre-push", "post-commit"));
        for comes_first in [true, false] {
            let sandbox = self.repository();
            sandbox.commit(&file, &settings);
            if comes_first {
                sandbox.sh(&install).expect(0);
            }
            sandbox.install_ahead(PASS, &[]);
            sandbox.sh(&install).expect(0);
            sandbox.take_recording();
            sandbox.assert_reviews_ahead();
            assert!(sandbox.take_recording().starts_with("own"));
            sandbox.uninstall();
            assert!(sandbox.files_holding(".", "ahead start").is_empty());
        }
    }

    fn works_in_either_order(&self) {
        self.reviews_ahead_in_either_order();

        let sandbox = self.repository();
        sandbox.sh(self.install).expect(0);
        let before = tree(&sandbox.repo);
        sandbox.install(&[]);
        sandbox.install(&[]).says("Already up to date");
        sandbox.uninstall();
        assert_same(&tree(&sandbox.repo), &before);

        sandbox.install(&[]);
        self.assert_both_run(&sandbox);
        // Managers skip their jobs when a push has no new files, and show them only its first ref.
        sandbox.commit("unreviewed.py", "print(0)\n");
        sandbox.git("push -q --no-verify origin HEAD");
        sandbox.sh("git push origin main:refs/heads/a HEAD:main").expect(1).says("`gainsay review");
        sandbox.git("worktree add -q ../linked main");
        sandbox.at("../linked").assert_gates("git push origin HEAD:refs/heads/linked");
        // As after each `npm install`.
        sandbox.sh(self.install).expect(0);
        self.assert_both_run(&sandbox);

        let sandbox = self.repository();
        sandbox.install(&[]);
        sandbox.sh(self.install).expect(0);
        self.assert_both_run(&sandbox);
        sandbox.uninstall();
        // A manager writes its own path into its hook, and that path may have our name in it.
        let tools = std::env::var("GAINSAY_TEST_TOOLS").unwrap();
        for file in sandbox.files_holding(".", "gainsay") {
            assert!(!sandbox.read(&file).replace(&tools, "").contains("gainsay"), "{}", file.display());
        }
        sandbox.commit("free.py", "print(0)\n");
        sandbox.sh("git push origin HEAD").expect(0);
        assert!(sandbox.take_recording().starts_with("own"));
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn husky() {
    Manager { program: "husky", settings: (".husky/pre-push", "./own\n"), install: "husky" }
        .works_in_either_order();
}

const LEFTHOOK: Manager = Manager {
    program: "lefthook",
    settings: ("lefthook.yml", "pre-push:\n  commands:\n    own:\n      run: ./own </dev/null\n"),
    install: "lefthook install",
};

#[test]
#[ignore = "needs .ci/tools"]
fn lefthook() {
    LEFTHOOK.works_in_either_order();
}

#[test]
#[ignore = "needs .ci/tools"]
fn lefthook_with_personal_settings_of_the_users_own() {
    for own in ["colors: false", "pre-push:\n  parallel: true\n"] {
        let sandbox = LEFTHOOK.repository();
        sandbox.write(".git/info/exclude", ".lefthook-local.yml\n");
        sandbox.write(".lefthook-local.yml", own);
        sandbox.install(&[]);
        sandbox.sh(LEFTHOOK.install).expect(0);
        LEFTHOOK.assert_both_run(&sandbox);
        sandbox.uninstall();
        assert_eq!(sandbox.read(".lefthook-local.yml"), own);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn pre_commit() {
    let settings = (".pre-commit-config.yaml", PRE_COMMIT);
    Manager { program: "pre-commit", settings, install: "pre-commit install -t pre-push" }
        .works_in_either_order();
}

#[test]
#[ignore = "needs .ci/tools"]
fn prek() {
    let settings = (".pre-commit-config.yaml", PRE_COMMIT);
    Manager { program: "prek", settings, install: "prek install -t pre-push" }.works_in_either_order();
}
