//! Measures the guard on real repositories: how many of the last 300 commits it would refuse, and
//! how many lines of the newest tree it masks. It writes nothing to the repositories.
//!
//!     cargo run --release --example refusal_rate -- [--lines] REPOSITORY...
//!
//! `--lines` lists each masked line, as a reviewer would see it.

use std::path::Path;
use std::time::{Duration, Instant};

use gainsay::error::{Context, Result};
use gainsay::git::{ObjectId, Repo};
use gainsay::guard::Guard;
use gainsay::policy::Settings;
use gainsay::store::Store;
use gainsay::ui::Ui;

const COMMITS: &str = "300";

fn main() -> Result<()> {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg == "--lines");
    for path in paths {
        // The store lives in a repository, so an empty one stands in for the one being measured.
        let scratch = tempfile::tempdir().context("cannot make a scratch folder")?;
        gix::init_bare(scratch.path())?;
        let guard = Guard::new(&Settings::default(), &Store::of(&Repo::discover(scratch.path())?))?;
        let repo = Repo::discover(Path::new(&path))?;
        let listed = repo.git(&["rev-list", "--no-merges", "-n", COMMITS, "HEAD"])?;
        let commits = gainsay::text::decode(&listed).lines().map(str::parse).collect::<Result<Vec<_>, _>>();
        let commits: Vec<ObjectId> = commits.context("cannot list the commits")?;
        Ui.say(format_args!("{path} at {:.10}", commits[0].to_string()));
        refusals(&guard, &repo, &commits)?;
        masking(&guard, &repo, commits[0], !flags.is_empty())?;
    }
    Ok(())
}

fn refusals(guard: &Guard, repo: &Repo, commits: &[ObjectId]) -> Result<()> {
    let mut refused = 0;
    for &commit in commits {
        let refusals = guard.history(repo, &repo.parents(commit)?, &[commit])?;
        refusals.iter().for_each(|refusal| Ui.say(format_args!("  {refusal}")));
        refused += usize::from(!refusals.is_empty());
    }
    Ui.say(format_args!("  refused {refused} of {} commits", commits.len()));
    Ok(())
}

fn masking(guard: &Guard, repo: &Repo, commit: ObjectId, list: bool) -> Result<()> {
    let (mut lines, mut changed, mut bytes, mut spent) = (0, 0, 0, Duration::ZERO);
    for delta in repo.deltas(repo.empty_tree(), commit)? {
        let Some((mode, id)) = delta.new else { continue };
        let side = repo.side(mode, id)?;
        let Some(text) = side.text() else { continue };
        let start = Instant::now();
        let Some((masked, _)) = guard.source(&delta.path, text)? else { continue };
        spent += start.elapsed();
        bytes += text.len();
        for (index, (before, after)) in text.lines().zip(masked.lines()).enumerate() {
            lines += 1;
            changed += usize::from(before != after);
            if list && before != after {
                Ui.say(format_args!("  {}:{}: {:.200}", delta.path, index + 1, after.trim()));
            }
        }
    }
    let speed = bytes as f64 / 1e6 / spent.as_secs_f64();
    Ui.say(format_args!("  masked {changed} of {lines} lines, at {speed:.0} MB/s on one core"));
    Ok(())
}
