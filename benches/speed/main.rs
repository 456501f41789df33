//! Times each command beside its baseline, in one run. `docs/performance.md` has the method.
//!
//!     cargo bench --profile dist --bench speed -- [REPOSITORY...]
//!
//! Each repository is cloned first, and two of its own commits are reviewed. With none, a generated one of 1,300 files is used, and growth
//! and limits are measured too. `--history` measures only the agent hook against a long history, and
//! `--team` only the commands that read a team's notes.

#![allow(clippy::print_stdout)]

mod growth;
mod harness;
mod history;
mod team;

use std::path::{Path, PathBuf};

use gainsay::git::Repo;
use gainsay::store::{Stamp, Store};
use harness::{Bench, Row, row};
use serde_json::{Value, json};

impl Bench {
    fn reviews(&self) {
        let mut rows = Vec::new();
        if which::which("jury").is_ok() {
            rows.push(row("jury --mock --diff-file", &["jury", "--mock", "--diff-file", "../change.diff"]));
        }
        let path = self.sh("git diff HEAD --name-only --diff-filter=d | head -n 1");
        let command = r#"sh -c 'cat >/dev/null; echo "{\"verdict\":\"pass\",\"findings\":[]}"'"#;
        let commands = ["c", "d"].map(|name| shell_words::join(["--reviewer", &format!("{name}={command}")]));
        rows.extend([
            row("git status, then git grep -w", &["sh", "-c", "git status; git grep -w some_name || true"]),
            self.review("review --diff", "--diff ../change.diff"),
            self.review("review --file", &format!("--file {path}")),
            self.review("review --dry-run", "--dry-run"),
            self.review("review, by commands in a cached export", &commands.join(" ")),
            self.review("review", ""),
            Row { before: "", ..self.review("review, repeated", "") },
            self.gainsay("report --format html", "report --format html"),
            self.gainsay("stats", "stats"),
        ]);
        self.compare(&rows);
    }

    /// Each run starts from a copy of the store in which a finding blocks.
    fn rulings(&self) {
        std::fs::write(self.repo.join("odd.py"), "limit = len(rows) + 1\n").unwrap();
        let finding = json!({"file": "odd.py", "line": 1, "severity": "high", "claim": "It is off by one."});
        let answer = json!({"verdict": "fail", "findings": [finding]});
        let script = format!(
            "cat >/dev/null; [ $GAINSAY_PHASE = review ] && echo '{answer}' || echo '{}'",
            json!({"ruling": "upheld", "reason": "It is."})
        );
        std::fs::write(self.repo.join("../objector"), script).unwrap();
        let report = self.sh(r#"cp -a .git/gainsay ../passed
            gainsay review --format json --reviewer "a=sh $HOME/objector" --reviewer "b=sh $HOME/objector" || true
            cp -a .git/gainsay ../blocked"#);
        let report: Value = serde_json::from_str(&report).unwrap();
        let id = report["findings"][0]["id"].as_str().unwrap();
        let before = "rm -rf .git/gainsay; cp -a ../blocked .git/gainsay";
        self.compare(&[
            row("git status", &["git", "status"]),
            Row { before, exit: 1, ..self.gainsay("dispute", &format!("dispute {id} --reason timing")) },
            Row { before, ..self.gainsay("waive", &format!("waive {id} --reason timing")) },
        ]);
        self.sh("rm -rf odd.py .git/gainsay; cp -a ../passed .git/gainsay");
    }

    fn gates(&self) {
        self.sh("git commit -qam change");
        self.store_verdicts(10_000);
        let head = self.sh("git rev-parse HEAD");
        let tree = self.sh("git rev-parse HEAD^{tree}");
        std::fs::write(
            self.repo.join(".git/verdict.json"),
            format!(r#"{{"verdict":"pass","tree_hash":"{tree}"}}"#),
        )
        .unwrap();
        let shell = |name| row(name, &[concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/shell_gate.sh")]);
        let hook = |name, line| self.told(line, self.gainsay(name, "gate --hook agent"));
        let pushed =
            format!("refs/heads/bench-work {head} refs/heads/bench-work {}\n", "0".repeat(head.len()));
        let pre_push =
            self.gainsay("pre-push, a reviewed commit", "gate --hook pre-push origin ../origin.git");
        let installed = include_str!("../../hooks/agent-json.sh");
        let harmless = "cargo test 2>&1 | tail -20";
        let push = "git push origin bench-work";
        self.compare(&[
            row("true", &["true"]),
            hook("agent hook, a line that lands nothing", harmless),
            self.told(harmless, row("the same, as installed, with its shell", &["sh", "-c", installed])),
            hook("agent hook, a git line that lands nothing", "git add -A && git commit -m 'Fix the push'"),
            hook("agent hook, a reviewed push", push),
            Row { stdin: pushed, ..pre_push },
            self.gainsay("gate --rev --onto", "gate --rev HEAD --onto main"),
        ]);
        self.compare(&[
            row("true", &["true"]),
            self.told(harmless, shell("shell baseline, a line that lands nothing")),
        ]);
        self.compare(&[
            self.told(push, shell("shell baseline, a reviewed push")),
            row("git status", &["git", "status"]),
            self.gainsay("bare gate", "gate"),
            self.gainsay("status", "status"),
            Row {
                before: "rm -rf .git/gainsay/accepted",
                ..self.gainsay("accept", "accept HEAD~1 --reason timing")
            },
        ]);
    }

    fn installs(&self) {
        self.compare(&[
            row("git status", &["git", "status"]),
            self.gainsay("install", "install"),
            self.gainsay("doctor", "doctor"),
            self.gainsay("pause", "pause --for 1m --reason timing"),
            self.gainsay("generate", "generate settings"),
            self.gainsay("uninstall", "uninstall"),
        ]);
    }

    fn syncs(&self) {
        self.sh(r#"ssh-keygen -q -t ed25519 -N '' -f ../key; git config gpg.format ssh
            git config user.signingkey "$HOME/key""#);
        let before =
            "git update-ref -d refs/notes/gainsay; git -C ../origin.git update-ref -d refs/notes/gainsay";
        self.compare(&[
            row("git fetch", &["git", "fetch", "--dry-run", "origin"]),
            Row { before, ..self.gainsay("sync", "sync") },
        ]);
    }

    fn store_verdicts(&self, count: usize) {
        let repo = Repo::discover(&self.repo).unwrap();
        let store = Store::of(&repo);
        let real = store.stamps(repo.working_tree().unwrap()).unwrap().remove(0);
        for n in 0..count {
            let tree = gainsay::text::digest([n.to_string()])[..real.tree.kind().len_in_hex()].to_owned();
            store
                .stamp(&Stamp { change: tree[..32].into(), tree: tree.parse().unwrap(), ..real.clone() })
                .unwrap();
        }
    }
}

fn main() {
    let sources: Vec<_> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).map(PathBuf::from).collect();
    let sources: Vec<_> =
        sources.iter().map(|source| Some(source.canonicalize().expect("a repository"))).collect();
    for source in if sources.is_empty() { vec![None] } else { sources } {
        let bench = Bench::new(source.as_deref());
        let name = source
            .as_deref()
            .and_then(Path::file_name)
            .map_or("generated".into(), |name| name.to_string_lossy());
        let files = bench.sh("git ls-files | wc -l");
        let commits = bench.sh("git rev-list --count HEAD");
        println!("{name}: {files} files, {commits} commits\n");
        if std::env::args().any(|arg| arg == "--history") {
            history::measure(&bench);
            continue;
        }
        if std::env::args().any(|arg| arg == "--team") {
            team::measure(&bench);
            continue;
        }
        bench.compare(&[
            row("git log", &["git", "log", "-n", "20000"]),
            Row {
                exit: if source.is_some() { 0 } else { 5 },
                ..bench.gainsay("backtest --dry-run", "backtest --dry-run")
            },
        ]);
        let newest = bench.sh("git rev-parse HEAD");
        if bench.replay(&newest, 100_000..190_000) {
            bench.reviews();
        }
        assert!(bench.replay(&newest, 10_000..30_000), "no recent commit has a diff of 10 to 30 KB");
        bench.reviews();
        bench.rulings();
        bench.gates();
        bench.syncs();
        bench.installs();
        if source.is_none() {
            growth::measure();
        }
    }
}
