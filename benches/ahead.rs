//! Times the wait at a commit and at the push, with and without `--ahead`, in a clone of a repository:
//!
//!     cargo bench --profile dist --bench ahead -- REPOSITORY
//!
//! The reviewers are scripts that take a fixed time. `docs/install.md` has the figures.

#![allow(clippy::print_stdout)]

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const RUNS: usize = 5;
const REVIEWER: &str = r#"cat >/dev/null; sleep 3; echo '{"verdict": "pass", "findings": []}'"#;
const SET_UP: &str =
    "git config --global user.name Bench; git config --global user.email bench@example.invalid
    git config --global safe.directory '*'
    git clone -q --bare \"$1\" ../origin.git; git clone -q ../origin.git .; git switch -qc work
    mkdir .git/gainsay; printf 'reviewer.%s.tool_free = true\\n' a b > .git/gainsay/config.toml";

fn main() {
    let Some(source) = std::env::args().skip(1).find(|arg| !arg.starts_with('-')) else {
        return println!("Name a repository: cargo bench --profile dist --bench ahead -- REPOSITORY");
    };
    let source = &Path::new(&source).canonicalize().expect("a repository");
    println!(
        "| Installed | Commit | From the wish to push until it is done | News hook |\n|---|---|---|---|"
    );
    measure(source, "nothing", None, "git push -q origin HEAD");
    measure(source, "`install`", Some(""), "gainsay review && git push -q origin HEAD");
    measure(source, "`install --ahead`", Some("--ahead"), "git push -q origin HEAD");
}

fn measure(source: &Path, name: &str, install_flags: Option<&str>, push: &str) {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    std::fs::create_dir(home.join("repo")).unwrap();
    std::fs::write(home.join("reviewer"), REVIEWER).unwrap();
    time(home, &format!("set -- {}; {SET_UP}", shell_words::quote(&source.to_string_lossy())));
    if let Some(flags) = install_flags {
        let panel = r#"--reviewer "a=sh $HOME/reviewer a" --reviewer "b=sh $HOME/reviewer b""#;
        time(home, &format!("gainsay install {flags} {panel}"));
    }
    let mut commits = Vec::new();
    let mut pushes = Vec::new();
    let mut hooks = Vec::new();
    for run in 0..RUNS {
        time(home, &format!("echo 'x = {run}' > file{run}.py; git add -A"));
        commits.push(time(home, "git commit -qm change"));
        // The review has had time once no worker holds this.
        if let Ok(workers) = File::open(home.join("repo/.git/gainsay/ahead.lock")) {
            workers.lock().unwrap();
            hooks.push(time(
                home,
                r#"echo '{"cwd": ".", "hook_event_name": "PostToolUse"}' | gainsay ahead news"#,
            ));
        }
        pushes.push(time(home, push));
    }
    println!("| {name} | {} | {} | {} |", median(commits), median(pushes), median(hooks));
}

/// In milliseconds. The script must succeed, so a push that the gate blocks is never timed.
fn time(home: &Path, script: &str) -> f64 {
    let binary = std::env::var("GAINSAY_BINARY").unwrap_or(env!("CARGO_BIN_EXE_gainsay").into());
    let path = format!("{}:/usr/local/bin:/usr/bin:/bin", Path::new(&binary).parent().unwrap().display());
    let mut command = Command::new("/bin/sh");
    command.args(["-ec", script]).current_dir(home.join("repo")).stdin(Stdio::null());
    command.env_clear().env("HOME", home).env("PATH", path).env("GIT_CONFIG_NOSYSTEM", "1");
    let started = Instant::now();
    let output = command.output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    started.elapsed().as_secs_f64() * 1000.0
}

fn median(mut times: Vec<f64>) -> String {
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).map_or("-".into(), |time| format!("{time:.0} ms"))
}
