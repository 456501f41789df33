//! Times the scan of a first push against `kingfisher scan`. `docs/egress.md` has the method.
//!
//!     cargo bench --profile dist --bench first_push -- [--kingfisher PROGRAM] CLONE...
//!
//! It removes gainsay's record of scans from each clone, so give it clones made for the purpose.

#![allow(clippy::print_stdout)]

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

/// The first run of each fills the caches, and the best of the rest counts.
const RUNS: usize = 4;

#[derive(Clone, Copy)]
struct Seconds {
    wall: f64,
    cpu: f64,
}

fn main() {
    let mut args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let kingfisher = args
        .iter()
        .position(|arg| arg == "--kingfisher")
        .map(|at| args.drain(at..at + 2).next_back().unwrap());
    let scratch = tempfile::tempdir().unwrap();
    let remote = scratch.path().join("empty.git");
    gix::init_bare(&remote).unwrap();
    for clone in &args {
        let mut ours = Vec::new();
        let mut theirs = Vec::new();
        // In turns, so that other load on the machine falls on both.
        for _ in 0..RUNS {
            ours.push(first_push(Path::new(clone), &remote, scratch.path()));
            theirs.extend(kingfisher.as_ref().map(|program| scan(program, clone, scratch.path())));
        }
        let ours = best(&ours);
        println!("{clone}: gainsay {:.2} s, {:.2} s of CPU", ours.wall, ours.cpu);
        if kingfisher.is_some() {
            let theirs = best(&theirs);
            let shares = format!("{:.2} and {:.2}", ours.wall / theirs.wall, ours.cpu / theirs.cpu);
            println!(
                "{clone}: kingfisher {:.2} s, {:.2} s of CPU; gainsay takes {shares} of that",
                theirs.wall, theirs.cpu
            );
        }
    }
}

fn first_push(clone: &Path, remote: &Path, home: &Path) -> Seconds {
    let repo = gix::open(clone).unwrap();
    let head = repo.head_id().unwrap();
    let line = format!("HEAD {head} refs/heads/main {}\n", head.kind().null());
    let _ = std::fs::remove_dir_all(repo.common_dir().join("gainsay/scanned"));
    let mut hook = Command::new(env!("CARGO_BIN_EXE_gainsay"));
    hook.args(["gate", "--hook", "pre-push", "new"]).arg(remote).current_dir(clone).env("HOME", home);
    timed(|| {
        let mut hook = hook.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(line.as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || said.contains("blocked: "), "the scan did not finish: {said}");
    })
}

fn scan(kingfisher: &str, clone: &str, home: &Path) -> Seconds {
    let mut scan = Command::new(kingfisher);
    scan.args(["scan", clone, "--no-validate", "--no-update-check"]).env("HOME", home);
    // It exits with 200 when it has found something.
    timed(|| assert!(matches!(scan.output().unwrap().status.code(), Some(0 | 200))))
}

fn timed(work: impl FnOnce()) -> Seconds {
    let cpu = cpu_of_children();
    let start = Instant::now();
    work();
    Seconds { wall: start.elapsed().as_secs_f64(), cpu: cpu_of_children() - cpu }
}

/// User and system time, which Linux counts in hundredths of a second. Elsewhere it is not known.
fn cpu_of_children() -> f64 {
    let Ok(stat) = std::fs::read_to_string("/proc/self/stat") else { return f64::NAN };
    let (_, fields) = stat.rsplit_once(") ").unwrap();
    fields.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

fn best(runs: &[Seconds]) -> Seconds {
    let least = |part: fn(&Seconds) -> f64| runs[1..].iter().map(part).fold(f64::NAN, f64::min);
    Seconds { wall: least(|run| run.wall), cpu: least(|run| run.cpu) }
}
