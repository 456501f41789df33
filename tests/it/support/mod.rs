//! A throw-away world for each test: its own home, PATH, repository and remote.
//!
//! The helpers refuse to check nothing. A claim that something is absent fails if there was nowhere to
//! look: no prompt, no folder, or a command that is not known to have run.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_gainsay");
pub const PASS: &str = r#"{"verdict":"pass","findings":[]}"#;

/// The only programs on a test's PATH, so that it can never reach an agent CLI on this machine.
const TOOLS: &str = "git sh bash cat env sleep printf echo true false grep sed tr head tail wc ls mkdir rm mv cp \
                     touch chmod ln dirname basename mktemp yes tee sort cut uname kill ps date ssh-keygen";

pub struct Sandbox {
    pub root: PathBuf,
    /// The folder in which commands run.
    pub repo: PathBuf,
    pub home: PathBuf,
    /// All of PATH. It holds `gainsay` too.
    pub bin: PathBuf,
    _keep: std::sync::Arc<tempfile::TempDir>,
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    /// -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// Whether a test has seen that it did its work, by its exit code or by its words.
    is_checked: bool,
}

impl Sandbox {
    /// An empty folder in place of a repository.
    pub fn empty() -> Self {
        let keep = tempfile::tempdir().unwrap();
        let root = keep.path().canonicalize().unwrap();
        let [repo, home, bin, _] = ["repo", "home", "bin", "tmp"].map(|name| {
            std::fs::create_dir(root.join(name)).unwrap();
            root.join(name)
        });
        for tool in TOOLS.split_whitespace() {
            let path = which::which(tool).unwrap_or_else(|_| panic!("the tests need `{tool}` on PATH"));
            symlink(path, bin.join(tool)).unwrap();
        }
        symlink(BINARY, bin.join("gainsay")).unwrap();
        let git_config = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n\
                          [core]\neditor = true\n[maintenance]\nauto = false\n[gc]\nauto = 0\n";
        std::fs::write(home.join(".gitconfig"), git_config).unwrap();
        Self { root, repo, home, bin, _keep: keep.into() }
    }

    /// A repository on `main` with one commit, pushed to the bare `origin.git` beside it.
    pub fn new() -> Self {
        let sandbox = Self::empty();
        sandbox.write("README.md", "# Demo\n");
        sandbox.sh("git init -q --template= --bare ../origin.git && git init -q --template= && git add -A \
                    && git commit -qm base && git remote add origin ../origin.git && git push -qu origin main")
            .expect(0);
        sandbox
    }

    /// The same world, seen from another folder. `dir` is relative to the current one.
    pub fn at(&self, dir: impl AsRef<Path>) -> Self {
        let root = self.root.clone();
        let home = self.home.clone();
        let bin = self.bin.clone();
        Self { root, repo: self.repo.join(dir), home, bin, _keep: self._keep.clone() }
    }

    /// A command with nothing of this machine's environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(self.bin.join(program));
        command.current_dir(&self.repo).env_clear().stdin(Stdio::null());
        command.env("PATH", &self.bin).env("HOME", &self.home).env("TMPDIR", self.root.join("tmp"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CEILING_DIRECTORIES", &self.root);
        command
    }

    pub fn gainsay(&self, args: &[&str]) -> Ran {
        self.gainsay_with_input(args, "")
    }

    pub fn gainsay_with_input(&self, args: &[&str], stdin: impl Into<Vec<u8>>) -> Ran {
        let mut command = self.command("gainsay");
        command.args(args);
        run(command, stdin)
    }

    pub fn sh(&self, script: &str) -> Ran {
        let mut command = self.command("sh");
        command.args(["-c", script]);
        run(command, "")
    }

    /// Runs `git LINE` through the shell, and returns what it printed. It must succeed.
    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        self.sh(&format!("git {line}")).expect(0).stdout.trim_end().into()
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.repo.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.repo.join(path)).unwrap()
    }

    /// Writes one file, and commits everything.
    pub fn commit(&self, path: &str, content: &str) {
        self.write(path, content);
        self.git("add -A && git commit -qm change");
    }

    /// Writes this clone's settings file.
    pub fn configure(&self, toml: &str) {
        self.write(Path::new(&self.git("rev-parse --git-common-dir")).join("gainsay/config.toml"), toml);
    }

    /// Puts a shell script on PATH.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        // Written by a child: a file that this process has open for writing cannot be executed.
        let path = self.bin.join(name);
        let mut command = self.command("sh");
        command.args(["-c", r#"rm -f "$0" && cat > "$0""#]).arg(&path);
        run(command, format!("#!/bin/sh\n{body}\n")).expect(0);
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// A scripted reviewer that keeps each prompt in `$prompt` and then runs `body`. Returns its SPEC.
    pub fn reviewer(&self, name: &str, body: &str) -> String {
        let dir = self.root.join("prompts");
        std::fs::create_dir_all(&dir).unwrap();
        let keep = format!(
            "prompt=$(mktemp '{}'/\"{name}.$GAINSAY_PHASE.XXXXXX\"); cat > \"$prompt\"",
            dir.display()
        );
        format!("{name}={}", self.script(&format!("reviewer-{name}"), &format!("{keep}\n{body}")).display())
    }

    /// A scripted reviewer that always gives this answer.
    pub fn answering(&self, name: &str, answer: impl std::fmt::Display) -> String {
        self.reviewer(name, &format!("cat <<'ANSWER'\n{answer}\nANSWER"))
    }

    /// Takes the prompts that scripted reviewers got since the last call, as (`NAME.PHASE`, prompt).
    pub fn take_prompts(&self) -> Vec<(String, String)> {
        let entries = std::fs::read_dir(self.root.join("prompts")).into_iter().flatten();
        let mut prompts: Vec<_> = entries
            .map(|entry| {
                let path = entry.unwrap().path();
                let prompt = std::fs::read_to_string(&path).unwrap();
                std::fs::remove_file(&path).unwrap();
                (path.file_stem().unwrap().to_string_lossy().into_owned(), prompt)
            })
            .collect();
        prompts.sort();
        prompts
    }

    /// Takes those prompts as one text. There must be some.
    #[track_caller]
    pub fn take_sent(&self) -> String {
        let prompts = self.take_prompts();
        assert!(!prompts.is_empty(), "no reviewer was called");
        prompts.into_iter().map(|(_, prompt)| prompt).collect()
    }

    /// `gainsay review` by these reviewers.
    pub fn review_by(&self, specs: &[&str], args: &[&str]) -> Ran {
        let panel = specs.iter().flat_map(|spec| ["--reviewer", spec]);
        self.gainsay(&["review"].into_iter().chain(panel).chain(args.iter().copied()).collect::<Vec<_>>())
    }

    /// `gainsay review` by two reviewers who pass.
    pub fn review(&self, args: &[&str]) -> Ran {
        self.review_by(&[&self.answering("a", PASS), &self.answering("b", PASS)], args)
    }

    /// Asserts the agent hook's exit code for each line, and lists all that have another.
    #[track_caller]
    pub fn expect_hooks(&self, code: i32, lines: &[&str]) {
        let wrong: Vec<_> =
            lines.iter().map(|line| (line, self.hook(line))).filter(|(_, ran)| ran.code != code).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    /// What the agent hook makes of a shell line.
    pub fn hook(&self, line: &str) -> Ran {
        let payload = json!({
            "hook_event_name": "PreToolUse", "cwd": self.repo, "tool_name": "Bash", "tool_input": {"command": line},
        });
        self.gainsay_with_input(&["gate", "--hook", "agent"], payload.to_string())
    }

    /// Whether a process is gone, or only waits to be reaped. `ps` must list its own shell, so that a `ps`
    /// which is missing or broken cannot pass for a dead process.
    pub fn has_ended(&self, pid: u32) -> bool {
        let listing = self.sh(&format!("ps -o pid= -o stat= -p {pid},$$")).expect(0).stdout;
        assert!(!listing.trim().is_empty());
        let mut rows = listing.lines().filter_map(|row| row.trim().split_once(' '));
        !rows.any(|(id, state)| id == pid.to_string() && !state.trim().starts_with('Z'))
    }

    /// The files under `dir`, which must exist, that hold `needle`.
    pub fn files_holding(&self, dir: impl AsRef<Path>, needle: &str) -> Vec<PathBuf> {
        let files = walkdir::WalkDir::new(self.repo.join(dir)).into_iter().map(Result::unwrap);
        files
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path)
            .filter(|path| memchr::memmem::find(&std::fs::read(path).unwrap(), needle.as_bytes()).is_some())
            .collect()
    }
}

pub fn run(command: Command, stdin: impl Into<Vec<u8>>) -> Ran {
    let mut command = assert_cmd::Command::from_std(command);
    let output = command.write_stdin(stdin).timeout(Duration::from_secs(300)).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let stderr = text(&output.stderr);
    // A panic exits 2, and so would pass for a block.
    assert!(!stderr.contains("gainsay: internal error"), "{stderr}");
    Ran { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr, is_checked: false }
}

#[track_caller]
pub fn eventually(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting for: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The first command in backticks that starts with `start`.
#[track_caller]
pub fn printed_command<'a>(output: &'a str, start: &str) -> &'a str {
    output
        .split('`')
        .find(|part| part.starts_with(start))
        .unwrap_or_else(|| panic!("no `{start}` in {output}"))
}

/// In GitHub's form, and the same each time.
pub fn made_up_token() -> String {
    let mut random = fastrand::Rng::with_seed(7);
    "ghp_".chars().chain((0..36).map(|_| random.alphanumeric())).collect()
}

impl Ran {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr);
        Self { is_checked: true, ..self }
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.output().contains(text), "no {text:?} in\n{}", self.output());
        Self { is_checked: true, ..self }
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(self.is_checked, "a command that failed says nothing either: call `expect` or `says` first");
        assert!(!self.output().contains(text), "{text:?} in\n{}", self.output());
        self
    }

    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in\n{}", self.output()))
    }
}

/// A real outside program from the private folder that `.ci/tools` fills. Tests that need one are
/// `#[ignore]`d, and `.ci/run` runs them with no network but loopback.
pub fn real_tool(name: &str) -> PathBuf {
    let interfaces = std::fs::read_to_string("/proc/net/route").expect("real clients run on Linux only");
    assert!(
        interfaces.lines().count() <= 1,
        "run this through .ci/offline, so that no client can reach a network"
    );
    let dir = std::env::var_os("GAINSAY_TEST_TOOLS")
        .expect("set GAINSAY_TEST_TOOLS to the folder given to .ci/tools");
    let path = Path::new(&dir).join("bin").join(name);
    assert!(path.exists(), "{} is missing: run .ci/tools", path.display());
    path
}

impl Sandbox {
    /// Puts real outside programs on this sandbox's PATH.
    pub fn add_real_tools(&self, names: &[&str]) {
        for name in names {
            symlink(real_tool(name), self.bin.join(name)).unwrap();
        }
    }
}

/// A file of `tests/harness`.
pub fn harness(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/harness").join(name)
}
