//! The cached walk against git's own answers, on random histories.

use std::collections::BTreeSet;

use gainsay::git::{ObjectId, Repo};

use crate::support::{Sandbox, run};

const COMMITS: usize = 60;

/// With commits that are days apart, that share a second, and whose clock is an hour behind.
fn random_history(random: &mut fastrand::Rng) -> (Sandbox, Vec<ObjectId>) {
    let mut stream = String::new();
    let mut now = 1_000_000_000;
    for mark in 1..=COMMITS {
        now += random.choice([0, 0, 60, 300_000]).unwrap();
        let time = now - random.choice([0, 0, 0, 3600]).unwrap();
        stream += &format!(
            "commit refs/heads/b{mark}\nmark :{mark}\ncommitter T <> {time} +0000\ndata 3\n{mark:03}\n"
        );
        let near = mark.saturating_sub(8).max(1)..mark;
        if mark > 1 && mark != COMMITS / 2 {
            stream += &format!("from :{}\n", random.usize(near.clone()));
            if random.u8(..3) == 0 {
                stream += &format!("merge :{}\n", random.usize(near));
            }
        }
    }
    let sandbox = Sandbox::new();
    let mut import = sandbox.command("git");
    import.args(["fast-import", "--quiet"]);
    run(import, stream).expect(0);
    let tips = sandbox.git("for-each-ref --format='%(objectname)' 'refs/heads/b*'");
    let commits = tips.lines().map(|id| id.parse().unwrap()).collect();
    (sandbox, commits)
}

#[test]
fn merge_bases_are_gits() {
    for seed in 0..4 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (sandbox, commits) = random_history(random);
        if seed % 2 == 1 {
            sandbox.git("commit-graph write --reachable");
        }
        let repo = Repo::discover(&sandbox.repo).unwrap();
        let ids = |text: String| text.lines().map(|id| id.parse().unwrap()).collect::<BTreeSet<ObjectId>>();
        for _ in 0..40 {
            let one = commits[random.usize(..COMMITS)];
            let others: Vec<_> = (0..random.usize(1..5)).map(|_| commits[random.usize(..COMMITS)]).collect();
            let listed = others.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
            let bases = ids(sandbox.sh(&format!("git merge-base --all {one} {listed}")).stdout);
            assert_eq!(BTreeSet::from_iter(repo.merge_bases(one, &others).unwrap()), bases, "seed {seed}");
            assert_eq!(repo.is_reachable(one, &others).unwrap(), bases.contains(&one), "seed {seed}");
            let between = ids(sandbox.git(&format!("rev-list {one}")));
            let between = &between - &ids(sandbox.git(&format!("rev-list {listed}")));
            assert_eq!(
                BTreeSet::from_iter(repo.commits_between(&others, &[one]).unwrap()),
                between,
                "seed {seed}"
            );
        }
    }
}
