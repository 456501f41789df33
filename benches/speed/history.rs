//! The agent hook on a long history with no commit-graph file, old release branches and a full store.

use crate::harness::{Bench, Row, row};

const AHEAD: usize = 2_000;
const OLD_REVIEWS: usize = 16;
const PUSH: &str = "git push origin bench-work";

pub fn measure(bench: &Bench) {
    bench.sh("rm -rf .git/objects/info/commit-graph*; git config fetch.writeCommitGraph false");
    let first_parents: usize = bench.sh("git rev-list --count --first-parent HEAD").parse().unwrap();
    let tip = bench.sh("git rev-parse HEAD");
    let review = |args: &str| bench.sh(&shell_words::join(bench.review("", args).argv));

    // Real passes on old bases, each to the same file, and a release branch at each.
    for step in 1..=OLD_REVIEWS {
        let back = first_parents * step / (OLD_REVIEWS + 1);
        bench.sh(&format!(
            "git update-ref refs/remotes/origin/{step}-0-stable {tip}~{back}; git read-tree {tip}~{back}
             git update-index --add --cacheinfo 100644,$(echo 'step = {step}' | git hash-object -w --stdin),bench.py
             git branch -f old $(git commit-tree -p {tip}~{back} -m old $(git write-tree))"
        ));
        review("--head old");
    }
    bench.sh("git reset -q --hard; echo 'step = 0' > bench.py; git add bench.py; git commit -qm new; sleep 1.1; git status");
    review("");
    bench.store_verdicts(10_000);
    bench.sh("echo 'step = -1' > bench.py; git commit -qa --amend -m new; sleep 1.1; git status");
    compare(bench, "one commit ahead, blocked", 2);
    review("");
    compare(bench, "one commit ahead, reviewed", 0);

    // Trunk goes back, so that the branch is the project's own latest work, merges and all.
    let is_far_enough = |back: &usize| {
        bench.sh(&format!("git rev-list --count {tip}~{back}..{tip}")).parse::<usize>().unwrap() >= AHEAD
    };
    let back = (10..first_parents).step_by(10).find(is_far_enough).expect("a history of over 2,000 commits");
    bench.sh(&format!(
        "git for-each-ref --format='delete %(refname)' --contains {tip}~{back} refs/remotes | grep -v HEAD | git update-ref --stdin
         git update-ref refs/remotes/origin/main {tip}~{back}"
    ));
    compare(bench, "2,000 commits ahead, blocked", 2);
    bench.sh("gainsay accept --reason timing");
    bench.sh("echo 'step = -2' > bench.py; git commit -qam more; sleep 1.1; git status");
    review("--base HEAD~1");
    compare(bench, "2,000 commits ahead, reviewed in two parts", 0);
}

fn compare(bench: &Bench, name: &'static str, exit: i32) {
    bench.compare(&[
        row("git merge-base", &["git", "merge-base", "HEAD", "origin/main"]),
        Row { exit, ..bench.told(PUSH, bench.gainsay(name, "gate --hook agent")) },
    ]);
}
