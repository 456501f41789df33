//! A scratch clone, and the timing of commands in it.

use std::fs::Permissions;
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Stands in for the client, so that a review takes the default path: two models, with look-ups on offer.
const CLAUDE: &str = r#"#!/bin/sh
cat >/dev/null
echo '{"type":"result","is_error":false,"structured_output":{"verdict":"pass","findings":[]}}'
"#;
/// All that is on PATH besides gainsay and that stand-in, so that no real client can be reached.
const TOOLS: &str = "git sh bash cat cp grep head jq mkdir mktemp rm seq sleep ssh-keygen wc yes";
const SETTINGS: &str = "\
# Real repositories hold test keys. The guard still looks for them, and masks in place of refusing.
fixtures = ['**']
reviewer.a.tool_free = true
reviewer.b.tool_free = true
";
const TIME_PER_GROUP: Duration = Duration::from_secs(4);

pub struct Bench {
    root: tempfile::TempDir,
    pub repo: PathBuf,
}

/// One timed command. `before` runs, untimed, ahead of each run.
#[derive(Clone, Default)]
pub struct Row {
    pub name: &'static str,
    pub argv: Vec<String>,
    pub stdin: String,
    pub before: &'static str,
    pub exit: i32,
}

pub fn row(name: &'static str, argv: &[&str]) -> Row {
    Row { name, argv: argv.iter().map(|&word| word.into()).collect(), ..Row::default() }
}

impl Bench {
    pub fn new(source: Option<&Path>) -> Self {
        let root = tempfile::tempdir().unwrap();
        let bench = Self { repo: root.path().join("repo"), root };
        std::fs::create_dir(&bench.repo).unwrap();
        bench.fill_path();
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
                  git clone -q --bare --shared . ../origin.git
                  git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main; git switch -qc bench-work");
        bench.sh("mkdir .git/gainsay");
        std::fs::write(bench.repo.join(".git/gainsay/config.toml"), SETTINGS).unwrap();
        bench
    }

    fn bin(&self) -> PathBuf {
        self.root.path().join("bin")
    }

    fn fill_path(&self) {
        std::fs::create_dir(self.bin()).unwrap();
        let binary = std::env::var("GAINSAY_BINARY").unwrap_or(env!("CARGO_BIN_EXE_gainsay").into());
        symlink(binary, self.bin().join("gainsay")).unwrap();
        for tool in TOOLS.split(' ') {
            symlink(which::which(tool).expect(tool), self.bin().join(tool)).unwrap();
        }
        std::fs::write(self.bin().join("claude"), CLAUDE).unwrap();
        std::fs::set_permissions(self.bin().join("claude"), Permissions::from_mode(0o755)).unwrap();
    }

    fn generate(&self) {
        for file in 0..1300 {
            let function =
                |n| format!("def step_{file}_{n}(rows):\n    return step_{}_{n}(rows[{n}:])\n\n", file / 3);
            let path = self.repo.join(format!("part{}/module{file}.py", file / 25));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, (0..120).map(function).collect::<String>()).unwrap();
        }
        self.sh("git init -q -b main && git add -A && git commit -qm base");
        for (round, files) in [100, 5].into_iter().enumerate() {
            for file in (0..1300).step_by(1300 / files) {
                let path = self.repo.join(format!("part{}/module{file}.py", file / 25));
                let mut text = std::fs::read_to_string(&path).unwrap();
                for n in (round..120).step_by(15) {
                    text = text.replace(&format!("rows[{n}:]"), &format!("rows[{n}:{file}]"));
                }
                std::fs::write(path, text).unwrap();
            }
            self.sh("git commit -qam edit");
        }
        self.sh("git gc -q");
    }

    /// Turns the newest commit whose diff has such a size into uncommitted work on top of trunk.
    pub fn replay(&self, newest: &str, bytes: Range<usize>) -> bool {
        let commits = self.sh(&format!("git rev-list --first-parent --min-parents=1 -n 1000 {newest}"));
        let fits = |commit: &&str| bytes.contains(&self.sh(&format!("git diff {commit}~ {commit}")).len());
        let Some(commit) = commits.lines().find(fits) else { return false };
        // The checkout must age, or git would distrust every timestamp in the index.
        self.sh(&format!(
            "git add -A; git reset -q --hard {commit}; git reset -q --soft HEAD~
             git update-ref refs/remotes/origin/main HEAD; git diff HEAD > ../change.diff; sleep 1.1; git status"
        ));
        let size = self.sh("git diff HEAD --shortstat");
        println!("  Commit {commit:.10}: {size}, {} bytes\n", self.sh("wc -c < ../change.diff"));
        true
    }

    fn command(&self, argv: &[String]) -> Command {
        let mut command = Command::new(self.program(&argv[0]));
        command.args(&argv[1..]).current_dir(&self.repo).env_clear().env("HOME", self.root.path());
        command.env("PATH", self.bin()).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    fn program(&self, name: &str) -> PathBuf {
        which::which_in(name, Some(self.bin()), &self.repo).or_else(|_| which::which(name)).expect(name)
    }

    pub fn sh(&self, script: &str) -> String {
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
        let program = self.program(&row.argv[0]).display().to_string();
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
    pub fn compare(&self, rows: &[Row]) {
        let mut times = vec![Vec::new(); rows.len()];
        let started = Instant::now();
        while times[0].len() < 7 || (started.elapsed() < TIME_PER_GROUP && times[0].len() < 1001) {
            for (row, times) in rows.iter().zip(&mut times) {
                times.push(self.once(row, &[]));
            }
        }
        for times in &mut times {
            times.sort();
        }
        let median = |at: usize| times[at][times[at].len() / 2].as_secs_f64() * 1000.0;
        for (at, row) in rows.iter().enumerate() {
            let ratio = median(at) / median(0);
            let peak = self.peak_memory(row).unwrap_or_default();
            println!("  {:44} {:9.2} ms {ratio:8.2} x {peak:>8}", row.name, median(at));
        }
        println!();
    }

    pub fn gainsay(&self, name: &'static str, args: &str) -> Row {
        Row {
            name,
            argv: [vec!["gainsay".into()], shell_words::split(args).unwrap()].concat(),
            ..Row::default()
        }
    }

    pub fn review(&self, name: &'static str, args: &str) -> Row {
        Row {
            before: "cd .git/gainsay; rm -rf answers changes findings reports scanned verdicts",
            ..self.gainsay(name, &format!("review {args}"))
        }
    }

    pub fn told(&self, line: &str, row: Row) -> Row {
        let payload =
            serde_json::json!({"cwd": self.repo, "tool_name": "Bash", "tool_input": {"command": line}});
        Row { stdin: payload.to_string(), ..row }
    }
}
