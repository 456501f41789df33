//! Times each command beside its baseline, in one run. `docs/performance.md` has the method.
//!
//!     cargo bench --bench speed -- [REPOSITORY...]
//!
//! Each repository is cloned first. With none, a generated one of 1,300 files is used.

#![allow(clippy::print_stdout)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use gainsay::repo::Repo;
use gainsay::store::{Stamp, Store};

const REVIEWER: &str = r#"sh -c 'cat >/dev/null; echo "{\"verdict\":\"pass\",\"findings\":[]}"'"#;
const TIME_PER_GROUP: Duration = Duration::from_secs(4);

struct Bench {
    root: tempfile::TempDir,
    repo: PathBuf,
    binary: String,
}

/// One timed command. `before` runs, untimed, ahead of each run.
#[derive(Clone, Default)]
struct Row {
    name: &'static str,
    argv: Vec<String>,
    stdin: String,
    before: &'static str,
    exit: i32,
}

fn row(name: &'static str, argv: &[&str]) -> Row {
    Row { name, argv: argv.iter().map(|&word| word.into()).collect(), ..Row::default() }
}

impl Bench {
    fn new(source: Option<&Path>) -> Self {
        let root = tempfile::tempdir().unwrap();
        let binary = std::env::var("GAINSAY_BINARY").unwrap_or(env!("CARGO_BIN_EXE_gainsay").into());
        let bench = Self { repo: root.path().join("repo"), root, binary };
        std::fs::create_dir(&bench.repo).unwrap();
        let identity =
            "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n[safe]\ndirectory = *\n";
        std::fs::write(bench.root.path().join(".gitconfig"), identity).unwrap();
        match source {
            Some(source) => {
                drop(bench.sh(&format!("git clone -q {} .", shell_words::quote(&source.to_string_lossy()))))
            }
            None => bench.generate(),
        }
        bench.sh("git update-ref refs/remotes/origin/main HEAD; git config remote.origin.url ../origin.git
                  git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main; git switch -qc bench-work");
        // Real repositories hold test keys. The guard still looks for them, and masks in place of refusing.
        bench.sh("mkdir .git/gainsay; echo 'fixtures = [\"**\"]' > .git/gainsay/config.toml");
        bench
    }

    fn generate(&self) {
        for file in 0..1300 {
            let function =
                |n| format!("def step_{file}_{n}(rows):\n    return step_{}_{n}(rows[{n}:])\n\n", file / 3);
            let path = self.repo.join(format!("part{}/module{file}.py", file / 25));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, (0..120).map(function).collect::<String>()).unwrap();
        }
        self.sh("git init -q -b main && git add -A && git commit -qm base && git gc -q");
    }

    /// Edits the middle of `files` source files, for about 3.75 KB of diff each.
    fn edit(&self, files: usize) {
        let listing = self.sh("git ls-files '*.c' '*.go' '*.py' '*.rs' '*.ts' '*.java'");
        let is_sizeable =
            |path: &PathBuf| path.metadata().is_ok_and(|file| (6_000..60_000).contains(&file.len()));
        let paths: Vec<_> = listing.lines().map(|path| self.repo.join(path)).filter(is_sizeable).collect();
        for path in paths.iter().step_by((paths.len() / files).max(1)).take(files) {
            let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
            let mut offset = 0;
            let edited = text.split_inclusive('\n').map(|line| {
                offset += line.len();
                let is_chosen = (text.len() / 2..text.len() / 2 + 1_550).contains(&offset);
                if is_chosen { line.replace('\n', " \n") } else { line.into() }
            });
            std::fs::write(path, edited.collect::<String>()).unwrap();
        }
    }

    fn command(&self, argv: &[String]) -> Command {
        let mut command = Command::new(which::which(&argv[0]).unwrap());
        command.args(&argv[1..]).current_dir(&self.repo).env_clear().env("HOME", self.root.path());
        let path =
            format!("{}:/usr/local/bin:/usr/bin:/bin", Path::new(&self.binary).parent().unwrap().display());
        command.env("PATH", path).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    fn sh(&self, script: &str) -> String {
        let output = self.command(&["sh", "-ec", script].map(Into::into)).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    fn once(&self, row: &Row, wrapper: &[String]) -> Duration {
        if !row.before.is_empty() {
            self.sh(row.before);
        }
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(row.stdin.as_bytes()).unwrap();
        drop(writer);
        let program = which::which(&row.argv[0]).unwrap().display().to_string();
        let mut command = self.command(&[wrapper, &[program], &row.argv[1..]].concat());
        command.stdin(reader).stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        let status = command.status().unwrap();
        assert_eq!(status.code(), Some(row.exit), "{}", row.name);
        started.elapsed()
    }

    /// By GNU time, which counts the largest of a process and its children.
    fn peak_memory(&self, row: &Row) -> Option<String> {
        let file = self.root.path().join("peak");
        which::which("time").ok().filter(|_| cfg!(target_os = "linux"))?;
        self.once(row, &["time", "-f", "%M", "-o", file.to_str()?].map(Into::into));
        let kilobytes: f64 = std::fs::read_to_string(file).ok()?.lines().last()?.parse().ok()?;
        Some(format!("{:.0} MB", kilobytes / 1024.0))
    }

    /// Runs the rows in turn, so that they share the machine's mood. The first is the baseline.
    fn compare(&self, rows: &[Row]) {
        let (mut times, started) = (vec![Vec::new(); rows.len()], Instant::now());
        while times[0].len() < 7 || (started.elapsed() < TIME_PER_GROUP && times[0].len() < 1001) {
            rows.iter().zip(&mut times).for_each(|(row, times)| times.push(self.once(row, &[])));
        }
        times.iter_mut().for_each(|times| times.sort());
        let median = |at: usize| times[at][times[at].len() / 2].as_secs_f64() * 1000.0;
        for (at, row) in rows.iter().enumerate() {
            let (ratio, peak) = (median(at) / median(0), self.peak_memory(row).unwrap_or_default());
            println!("  {:44} {:9.2} ms {ratio:8.2} x {peak:>8}", row.name, median(at));
        }
        println!();
    }

    fn gainsay(&self, name: &'static str, args: &str) -> Row {
        Row {
            name,
            argv: [vec![self.binary.clone()], shell_words::split(args).unwrap()].concat(),
            ..Row::default()
        }
    }

    fn review(&self, name: &'static str, args: &str) -> Row {
        let panel = ["a", "b"]
            .map(|name| format!("--reviewer {}", shell_words::quote(&format!("{name}={REVIEWER}"))));
        Row {
            before: "rm -rf .git/gainsay/*/",
            ..self.gainsay(name, &format!("review {} {args}", panel.join(" ")))
        }
    }

    fn told(&self, line: &str, row: Row) -> Row {
        let payload =
            serde_json::json!({"cwd": self.repo, "tool_name": "Bash", "tool_input": {"command": line}});
        Row { stdin: payload.to_string(), ..row }
    }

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
        let shell = |name| row(name, &[concat!(env!("CARGO_MANIFEST_DIR"), "/benches/shell_gate.sh")]);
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
        let real = store.stamps(repo.working_tree().unwrap()).remove(0);
        for n in 0..count {
            let tree = gainsay::text::digest([n.to_string()])[..real.tree.len()].to_owned();
            store.stamp(&Stamp { change: tree[..32].into(), tree, ..real.clone() }).unwrap();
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
    }
}
