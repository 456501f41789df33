//! A scratch clone, and the timing of commands in it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const REVIEWER: &str = r#"sh -c 'cat >/dev/null; echo "{\"verdict\":\"pass\",\"findings\":[]}"'"#;
const TIME_PER_GROUP: Duration = Duration::from_secs(4);

pub struct Bench {
    root: tempfile::TempDir,
    pub repo: PathBuf,
    binary: String,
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
    pub fn edit(&self, files: usize) {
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
    pub fn compare(&self, rows: &[Row]) {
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

    pub fn gainsay(&self, name: &'static str, args: &str) -> Row {
        Row {
            name,
            argv: [vec![self.binary.clone()], shell_words::split(args).unwrap()].concat(),
            ..Row::default()
        }
    }

    pub fn review(&self, name: &'static str, args: &str) -> Row {
        let panel = ["a", "b"]
            .map(|name| format!("--reviewer {}", shell_words::quote(&format!("{name}={REVIEWER}"))));
        Row {
            before: "rm -rf .git/gainsay/*/",
            ..self.gainsay(name, &format!("review {} {args}", panel.join(" ")))
        }
    }

    pub fn told(&self, line: &str, row: Row) -> Row {
        let payload =
            serde_json::json!({"cwd": self.repo, "tool_name": "Bash", "tool_input": {"command": line}});
        Row { stdin: payload.to_string(), ..row }
    }
}
