//! `install`, `doctor` and `uninstall`, beside whatever else is in a clone.

mod agent_hook;
mod ahead;
mod doctor;
mod files;
mod interrupted;
mod manners;
mod packaged;
mod pre_push;
mod real_agents;
mod real_lfs;
mod real_managers;
mod round_trip;
mod team;
mod upgrade;
mod user;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Ran, Sandbox};

const LOCAL: &str = ".claude/settings.local.json";
const SKILL: &str = ".claude/skills/adversarial-review/SKILL.md";
const ALL_AGENTS: &str = "--agent=claude,codex,gemini,copilot,opencode";

/// Each path's mode, and its content or its link's target.
type Tree = BTreeMap<PathBuf, String>;

fn tree(root: &Path) -> Tree {
    let entries = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap);
    let described = entries.map(|entry| {
        let content = match entry.file_type() {
            kind if kind.is_symlink() => format!("-> {:?}", std::fs::read_link(entry.path()).unwrap()),
            kind if kind.is_file() => std::fs::read(entry.path()).unwrap().escape_ascii().to_string(),
            _ => String::new(),
        };
        let mode = entry.path().symlink_metadata().unwrap().permissions().mode();
        (entry.path().strip_prefix(root).unwrap().into(), format!("{mode:o} {content}"))
    });
    described.collect()
}

impl Sandbox {
    /// Everything in the sandbox, the home folder and `.git` included.
    fn everything(&self) -> Tree {
        tree(&self.root)
    }

    #[track_caller]
    fn assert_is(&self, expected: &Tree) {
        assert_same(&self.everything(), expected);
    }

    #[track_caller]
    fn install(&self, args: &[&str]) -> Ran {
        self.gainsay(&[&["install"], args].concat()).expect(0)
    }

    #[track_caller]
    fn uninstall(&self) -> Ran {
        self.gainsay(&["uninstall"]).expect(0)
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_str(self.read(path).trim_start_matches('\u{feff}')).unwrap()
    }

    /// The command of the last hook in a file of Claude Code's or Codex's.
    fn hook_command(&self, path: &str) -> String {
        let settings = self.json(path);
        let group = settings["hooks"]["PreToolUse"].as_array().unwrap().last().unwrap();
        group["hooks"][0]["command"].as_str().unwrap().into()
    }

    fn executable(&self, path: &str, content: &str) {
        let mut command = self.command("sh");
        command.args(["-c", r#"mkdir -p "$(dirname "$0")" && cat > "$0" && chmod 755 "$0""#, path]);
        crate::support::run(command, content).expect(0);
    }

    /// A hook of the user's that records its arguments and input in `ran`, beside the repository.
    fn recording_hook(&self, path: &str) {
        let ran = self.root.join("ran");
        self.executable(
            path,
            &format!("#!/bin/sh\n{{ echo \"${{0##*/}} $*\"; cat; }} >> '{}'\nexit 0\n", ran.display()),
        );
    }

    /// What the recording hooks got since the last call.
    fn take_recording(&self) -> String {
        let recorded = std::fs::read_to_string(self.root.join("ran")).unwrap_or_default();
        let _ = std::fs::remove_file(self.root.join("ran"));
        recorded
    }

    /// Commits new work, and shows that `push` is blocked until that work has been reviewed.
    #[track_caller]
    fn assert_gates(&self, push: &str) {
        self.commit("work.py", &format!("print({})\n", fastrand::u64(..)));
        let remote = self.git("ls-remote origin");
        let blocked = self.sh(push).says("`gainsay review");
        assert_ne!(blocked.code, 0);
        assert_eq!(self.git("ls-remote origin"), remote);
        self.review(&[]).expect(0);
        self.take_recording();
        self.sh(push).expect(0);
        assert!(self.git("ls-remote origin").contains(&self.git("rev-parse HEAD")));
    }
}

#[track_caller]
fn assert_same(found: &Tree, expected: &Tree) {
    for path in found.keys().chain(expected.keys()) {
        assert_eq!(found.get(path), expected.get(path), "{}", path.display());
    }
}
