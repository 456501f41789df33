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
use gainsay::mask::MASK;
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
    let mut scanned = 0;
    for &commit in commits {
        // As if it were pushed alone, to a remote that has its parent.
        match guard.push(repo, &repo.parents(commit)?, &[commit], &|_| ()) {
            Ok(refusals) => {
                for refusal in &refusals {
                    Ui.say(format_args!("  {refusal}"));
                }
                refused += usize::from(!refusals.is_empty());
                scanned += 1;
            }
            Err(error) => {
                Ui.say(format_args!("  left out {}: {}", commit.to_hex_with_len(10), error.cause()))
            }
        }
    }
    Ui.say(format_args!("  refused {refused} of {scanned} commits"));
    Ok(())
}

fn masking(guard: &Guard, repo: &Repo, commit: ObjectId, list: bool) -> Result<()> {
    let mut lines = 0;
    let mut changed = 0;
    let mut bytes = 0;
    let mut spent = Duration::ZERO;
    for delta in repo.deltas(repo.empty_tree(), commit)? {
        let Some((mode, id)) = delta.new.filter(|(_, id)| repo.has_object(*id)) else { continue };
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
                // Of a long line, the part with the first mask.
                let start = after.floor_char_boundary(after.find(MASK).unwrap_or(0).saturating_sub(100));
                Ui.say(format_args!("  {}:{}: {:.200}", delta.path, index + 1, after[start..].trim()));
            }
        }
    }
    let speed = bytes as f64 / 1e6 / spent.as_secs_f64();
    Ui.say(format_args!("  masked {changed} of {lines} lines, at {speed:.0} MB/s on one core"));
    Ok(())
}
