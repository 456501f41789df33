//! The commands that read a team's notes, as failed reviews of other work pile up in them.

use std::collections::{BTreeMap, BTreeSet};

use gainsay::git::{NOTES_REF, NoteAddition, Repo};
use serde_json::json;

use crate::harness::{Bench, Row, row};

const JOIN: &str = r#"ssh-keygen -q -t ed25519 -N '' -f ../key
    git config gpg.format ssh; git config user.signingkey "$HOME/key"
    echo "bench@example.invalid $(cat ../key.pub)" > .gainsay.signers
    git add -f .gainsay.signers; git commit -qm signers; git push -qf origin HEAD:refs/heads/main"#;

pub fn measure(bench: &Bench) {
    bench.sh(JOIN);
    let failure = publish_a_failure(bench);
    bench.sh("git reset -q --hard origin/main; seq 500 > work.txt; git add work.txt; git commit -qm work
              gainsay review; git push -qf origin bench-work; gainsay sync; git branch -f passed
              seq 9 > more.txt; git add more.txt; git commit -qm more; gainsay review; cp -a .git/gainsay ../unpublished");
    let pushed = format!(
        "refs/heads/bench-work {} refs/heads/bench-work {}\n",
        bench.sh("git rev-parse HEAD"),
        bench.sh("git rev-parse passed")
    );
    let in_ci = "cd .git/gainsay; rm -rf answers changes findings reports verdicts latest.json";
    let unpublished = "rm -rf .git/gainsay; cp -a ../unpublished .git/gainsay
        git update-ref refs/notes/gainsay refs/before; git -C ../origin.git update-ref refs/notes/gainsay $(git rev-parse refs/before)";
    for failures in [1, 100, 1000] {
        println!("  With {failures} failed reviews in the notes\n");
        bench.sh(
            "git rev-parse -q --verify refs/before && git update-ref refs/notes/gainsay refs/before || true",
        );
        repeat(bench, &failure, failures - 1);
        bench.sh("git update-ref refs/before refs/notes/gainsay; git push -qf origin refs/notes/gainsay; git gc -q");
        let pre_push =
            bench.gainsay("pre-push, which publishes", "gate --hook pre-push origin ../origin.git");
        bench.compare(&[
            row("git fetch", &["git", "fetch", "--dry-run", "origin"]),
            Row {
                before: in_ci,
                ..bench.gainsay("gate --rev --onto, by a note", "gate --rev passed --onto origin/main")
            },
            Row { before: in_ci, ..bench.gainsay("review of a commit on a teammate's", "review") },
            Row { before: unpublished, stdin: pushed.clone(), ..pre_push },
            bench.gainsay("status", "status"),
            bench.gainsay("log", "log"),
        ]);
    }
}

/// Returns its note, with the keys under which the index has it.
fn publish_a_failure(bench: &Bench) -> NoteAddition {
    let finding = json!({"file": "odd.py", "line": 1, "severity": "high", "claim": "It is off by one."});
    let script = format!("cat >/dev/null; echo '{}'", json!({"verdict": "fail", "findings": [finding]}));
    std::fs::write(bench.repo.join("../objector"), script).unwrap();
    bench.sh(r#"for n in $(seq 50); do echo "limit_$n = len(rows) + $n"; done > odd.py; git add odd.py; git commit -qm odd
        gainsay review --reviewer "a=sh $HOME/objector" --reviewer "b=sh $HOME/objector" || gainsay sync --head HEAD"#);
    let index = bench.sh("git ls-tree -r --name-only refs/notes/gainsay index");
    let key = |path: &str| Some(path.rsplit('/').next()?.split_once('-')?.0.to_owned());
    let keys: BTreeSet<_> = index.lines().filter_map(key).collect();
    NoteAddition { lines: vec![bench.sh("git notes --ref gainsay show HEAD")], keys }
}

/// Copies a note to made-up commits. Each copy has a time of its own, so that git cannot share their blobs.
fn repeat(bench: &Bench, note: &NoteAddition, copies: usize) {
    let repo = Repo::discover(&bench.repo).unwrap();
    let mut additions = BTreeMap::new();
    for copy in 0..copies {
        let commit = gainsay::text::digest([copy.to_string()])[..40].parse().unwrap();
        let lines = vec![note.lines[0].replacen(r#""time":"2"#, &format!(r#""time":"1{copy}"#), 1)];
        additions.insert(commit, NoteAddition { lines, keys: note.keys.clone() });
    }
    let tip = repo.notes().unwrap().with(&additions, None).unwrap().tip.unwrap();
    bench.sh(&format!("git update-ref {NOTES_REF} {tip}"));
}
