//! Times each command beside its baseline, in one run. `docs/performance.md` has the method.
//!
//!     cargo bench --bench speed -- [REPOSITORY...]
//!
//! Each repository is cloned first. With none, a generated one of 1,300 files is used, and growth
//! and limits are measured too.

#![allow(clippy::print_stdout)]

mod growth;
mod harness;

use std::path::{Path, PathBuf};

use gainsay::git::Repo;
use gainsay::store::{Stamp, Store};
use harness::{Bench, Row, row};

impl Bench {
    fn reviews(&self) {
        let path = self.sh("git diff > ../change.diff; git diff --name-only | head -n 1");
        println!(
            "  The change: {}, {} bytes\n",
            self.sh("git diff --shortstat"),
            self.sh("wc -c < ../change.diff")
        );
        let search = "git status >/dev/null; git grep -w some_name >/dev/null || true";
        let mut rows = vec![row("git status, then git grep -w", &["sh", "-c", search])];
        if which::which("jury").is_ok() {
            rows.push(row("jury --mock --diff-file", &["jury", "--mock", "--diff-file", "../change.diff"]));
        }
        rows.extend([
            self.review("review --diff", "--diff ../change.diff"),
            self.review("review --file", &format!("--file {path}")),
            self.review("review --dry-run", "--dry-run"),
            self.review("review", ""),
            Row { before: "", ..self.review("review, repeated", "") },
            self.gainsay("report --format html", "report --format html"),
            self.gainsay("stats", "stats"),
        ]);
        self.compare(&rows);
    }

    fn gates(&self) {
        self.sh("git commit -qam change");
        self.store_verdicts(10_000);
        let (head, tree) = (self.sh("git rev-parse HEAD"), self.sh("git rev-parse HEAD^{tree}"));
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
        let (harmless, push) = ("cargo test 2>&1 | tail -20", "git push origin bench-work");
        self.compare(&[
            row("true", &["true"]),
            hook("agent hook, a line that lands nothing", harmless),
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
        self.compare(&[
            row("git status", &["git", "status"]),
            self.gainsay("install", "install --reviewer a=true --reviewer b=true"),
            self.gainsay("doctor", "doctor"),
            self.gainsay("uninstall", "uninstall"),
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
        println!("{name}: {} files\n", bench.sh("git ls-files | wc -l"));
        // Let the checkout age, or git would distrust every timestamp in the index.
        bench.sh("sleep 1.1; git status");
        bench.edit(200);
        bench.compare(&[bench.review("review, ten times the files", "--yes")]);
        bench.sh("git checkout -q . && sleep 1.1 && git status");
        bench.edit(20);
        bench.reviews();
        bench.gates();
        if source.is_none() {
            growth::measure();
        }
    }
}
