//! `clean_merge` beside real git, over random pairs of changes.

use gainsay::git::Repo;

use super::numbered_lines;
use crate::support::Sandbox;

/// A shell command that changes something, or fails harmlessly.
fn random_edit(random: &mut fastrand::Rng) -> String {
    let file = random.choice(["top", "one/a", "one/b", "two/deep/c"]).unwrap();
    let line = random.usize(1..8) * 2;
    let word = random.usize(..1000);
    match random.u8(..10) {
        0 => format!("rm -f {file}"),
        1 => format!("mv {file} moved{}", word % 2),
        2 => format!("mv one renamed{}", word % 2),
        3 => format!("chmod +x {file}"),
        4 | 5 => format!("echo {word} > {file}.new"),
        _ => format!("test -f {file} && sed '{line}s/.*/edit {word}/' {file} > edited && mv edited {file}"),
    }
}

pub fn with_files() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in ["top", "one/a", "one/b", "two/deep/c"] {
        sandbox.write(file, numbered_lines().replace("line", file));
    }
    sandbox.git("add -A && git commit -qm files && git push -q");
    sandbox
}

#[test]
fn a_clean_merge_is_the_one_that_git_makes() {
    let sandbox = with_files();
    let mut outcomes = [0, 0];
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        for side in ["ours", "theirs"] {
            let edits = [random_edit(&mut random), random_edit(&mut random)].join("; ");
            sandbox.git(&format!(
                "checkout -qfB {side} main; {edits}; git add -A; git commit -q --allow-empty -m {side}"
            ));
        }
        let objects = sandbox.git("count-objects");
        let repo = Repo::discover(&sandbox.repo).unwrap();
        let [base, ours, theirs] = ["main", "ours", "theirs"].map(|name| repo.commit_named(name).unwrap());
        let found = repo.clean_merge(base, ours, theirs).unwrap();
        assert!(
            found.is_none_or(|tree| repo.changes(base, tree).is_ok())
                && objects == sandbox.git("count-objects")
        );
        let by_git = sandbox.sh("git checkout -q ours && git merge theirs >&2 && git rev-parse HEAD^{tree}");
        assert_eq!(found.map_or(String::new(), |tree| tree.to_string()), by_git.stdout.trim(), "seed {seed}");
        outcomes[usize::from(found.is_some())] += 1;
    }
    assert!(outcomes.iter().all(|count| *count >= 5), "{outcomes:?}");
}
