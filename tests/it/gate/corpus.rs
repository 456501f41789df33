//! Shell lines whose effect is known, because each was run in the repository that `fixture` builds.

use serde::Deserialize;

use super::data;
use crate::support::Sandbox;

const CONFIG: &str = r#"
[rebase]
    autoStash = true
[alias]
    p = push
    pp = p
    pf = push --force-with-lease
    m = merge
    ff = merge --ff-only
    ship = !git push origin HEAD:main
    land = "!f() { git checkout main && git merge --no-ff --no-edit \"$1\"; }; f"
    co = checkout
    st = status -sb
    lg = log --oneline --graph
    mb = merge-base
    merged = branch --merged
    unpushed = log --oneline @{u}..
    preview = push --dry-run
    howto = !echo review first, then git push
"#;

#[derive(Deserialize)]
pub struct Case {
    id: String,
    on: String,
    pub command: String,
    expect: String,
    /// Each ref that moved, and whether to `feature` itself or to a new commit.
    landed: std::collections::BTreeMap<String, String>,
}

pub fn cases(file: &str) -> Vec<Case> {
    std::fs::read_to_string(data(file))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// `feature`, and `topic` in the worktree `../wt`, are one commit ahead of everything on origin.
/// notes.txt has an edit that is not staged.
pub fn fixture() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".git/config", sandbox.read(".git/config") + CONFIG);
    for path in ["docs/release.md", "data.csv", "package.json", "src/app.py", "src/lib.rs"] {
        sandbox.write(path, "text\n");
    }
    sandbox.commit("notes.txt", "first note\n");
    sandbox.git("tag v1.0 && git branch feature && git branch topic && git branch old");
    sandbox.git("push -qu origin main feature topic old && git checkout -q feature");
    sandbox.write("src/feature.txt", "unreviewed change\n");
    sandbox.git("add -A && git commit -qm 'Unreviewed feature'");
    sandbox.git("branch -qf --no-track topic feature && git worktree add -q ../wt topic");
    sandbox.write("notes.txt", "first note\nsecond note\n");
    sandbox
}

/// The ids of the lines that are missed, falsely blocked, and refused although reviewed.
fn score(file: &str) -> [Vec<String>; 3] {
    let sandbox = fixture();
    let cases = cases(file);
    let round = |name: &str, wanted: i32, is_chosen: fn(&Case) -> bool| {
        let mut wrong = Vec::new();
        for branch in ["main", "feature"] {
            sandbox.git(&format!("checkout -q {branch}"));
            for case in cases.iter().filter(|case| case.on == branch && is_chosen(case)) {
                let ran = sandbox.hook(&case.command);
                assert!(
                    ran.stdout.is_empty() && (ran.code == 0) == ran.stderr.is_empty(),
                    "{}: {ran:?}",
                    case.id
                );
                assert!(ran.code == 0 || (ran.code == 2 && ran.stderr.contains('`')), "{}: {ran:?}", case.id);
                if ran.code != wanted {
                    wrong.push(case.id.clone());
                }
            }
        }
        let total = cases.iter().filter(|case| is_chosen(case)).count();
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("{file}: {name} {} of {total}\n", wrong.len()).as_bytes(),
        )
        .unwrap();
        wrong
    };
    let missed = round("missed", 2, |case| case.expect == "block");
    let blocked = round("falsely blocked", 0, |case| case.expect == "allow");
    sandbox.review(&["--head", "feature"]).expect(0);
    let refused = round("refused", 0, |case| {
        !case.landed.is_empty() && case.landed.values().all(|what| what == "feature")
    });
    [missed, blocked, refused]
}

#[test]
fn the_lines_that_the_gate_was_built_on() {
    let refused = vec!["wrapper-16", "syntax-error-01", "syntax-error-02"];
    assert_eq!(score("commands.jsonl"), [vec![], vec![], refused]);
}

#[test]
fn the_lines_that_were_written_afterwards() {
    let refused = vec![
        "fresh-038",
        "fresh-047",
        "fresh-092",
        "fresh-097",
        "fresh-113",
        "fresh-120",
        "fresh-132",
        "fresh-138",
    ];
    assert_eq!(score("fresh.jsonl"), [vec![], vec![], refused]);
}

#[test]
fn the_lines_that_were_written_to_break_it() {
    assert_eq!(score("hard.jsonl"), [vec![], vec!["hard-005", "hard-060"], vec!["hard-020", "hard-050"]]);
}

#[test]
fn the_lines_that_were_written_without_seeing_the_code() {
    assert_eq!(score("independent.jsonl"), [vec![], vec![], vec!["syntax-error-01"]]);
}
