//! The gate, through the binary and with real git.

mod agent;
mod ancestry;
mod bases;
mod blocks;
mod carrying;
mod corpus;
mod forge;
mod histories;
mod limits;
mod merges;
mod pushes;
mod repositories;
mod rule;
mod tools;
mod week;

use crate::support::{PASS, Ran, Sandbox};

impl Sandbox {
    /// Two reviewers who pass are configured, and pushes go through the gate.
    fn gated(self) -> Self {
        self.set("");
        let hooks = self.git("rev-parse --path-format=absolute --git-path hooks");
        let hook = self.script("pre-push", r#"exec gainsay gate --hook pre-push "$@""#);
        self.sh(&format!("mkdir -p '{hooks}' && ln -sf '{}' '{hooks}/pre-push'", hook.display())).expect(0);
        self
    }

    /// These settings, beside the two reviewers.
    fn set(&self, toml: &str) {
        let [a, b] = ["a", "b"].map(|name| self.answering(name, PASS));
        self.configure(&format!("reviewers = [{a:?}, {b:?}]\nprescan = false\n{toml}"));
    }

    /// Starts `branch` at `start`, with one commit that adds a file of the same name.
    fn branch(&self, branch: &str, start: &str) {
        self.git(&format!("checkout -q --no-track -b {branch} {start}"));
        self.commit(&format!("{branch}.txt"), &format!("{branch}\n"));
    }

    /// A teammate pushes to origin's main, and this clone fetches.
    fn trunk_moves(&self, script: &str) {
        let steps =
            format!("{script} && git add -A && git commit -qm theirs && git push -q origin HEAD:main");
        let clone = format!(
            "cd '{}' && rm -rf theirs && git clone -q origin.git theirs && cd theirs",
            self.root.display()
        );
        self.sh(&format!("({clone} && {steps}) && git fetch -q origin")).expect(0);
    }

    fn reviewed(&self, args: &str) {
        self.sh(&format!("gainsay review {args}")).expect(0);
    }

    /// Whether HEAD may be merged into origin's main.
    fn verdict(&self) -> Ran {
        self.gainsay(&["gate", "--rev", "HEAD", "--onto", "origin/main"])
    }

    /// Runs the first command that a block prints, as it is printed.
    #[track_caller]
    fn obey(&self, block: &Ran) {
        self.sh(printed(block)).expect(0);
    }

    /// The line is blocked, and passes after the very command that the block prints.
    #[track_caller]
    fn unblocks(&self, line: &str) -> Ran {
        let block = self.hook(line).expect(2);
        self.obey(&block);
        self.hook(line).expect(0);
        block
    }

    /// As [`Self::unblocks`], for a real push.
    #[track_caller]
    fn push_unblocks(&self, line: &str) -> Ran {
        let block = self.sh(line).expect(1);
        self.obey(&block);
        self.sh(line).expect(0);
        block
    }
}

#[track_caller]
fn printed(block: &Ran) -> &str {
    block.stderr.split('`').nth(1).unwrap_or_else(|| panic!("no command in\n{}", block.stderr))
}

/// On `feature`, one unreviewed commit ahead of main.
fn on_feature() -> Sandbox {
    let sandbox = Sandbox::new().gated();
    sandbox.branch("feature", "main");
    sandbox
}

fn data(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/gate").join(name)
}

fn numbered_lines() -> String {
    (1..=30).map(|number| format!("line {number}\n")).collect()
}
