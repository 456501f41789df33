//! Random histories, made by real git. Every edit writes a line that occurs nowhere else, so what
//! the reviewers were shown can be told apart from what they were not, without the gate's help.
//! Many blocks are first met with a review that does not pass, and what is printed then must work too.

use std::collections::HashSet;

use super::merges::with_files;
use super::printed;
use crate::support::{Ran, Sandbox};

const BRANCHES: [&str; 3] = ["main", "left", "right"];

/// Faults the first changed file that the prompt names.
const FAULT: &str = r#"[ $GAINSAY_PHASE = review ] || exit 1
file=$(grep -Ewo 'new[0-9]+|one/a' "$prompt" | head -n 1)
echo '{"verdict":"fail","findings":[{"file":"'${file:-top}'","severity":"high","claim":"This file loses data."}]}'"#;

/// How a review can end without a pass, and what the next block must say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Setback {
    Failure,
    Undecided,
    NoQuorum,
    Refusal,
}

impl Setback {
    const ALL: [Self; 4] = [Self::Failure, Self::Undecided, Self::NoQuorum, Self::Refusal];

    fn arrange(self, sandbox: &Sandbox) {
        match self {
            Self::Failure => drop([sandbox.reviewer("a", FAULT), sandbox.reviewer("b", FAULT)]),
            Self::Undecided => drop(sandbox.reviewer("a", FAULT)),
            Self::NoQuorum => drop(sandbox.reviewer("a", "exit 1")),
            Self::Refusal => sandbox.set("egress = 'local-only'"),
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Failure => "failed its review",
            Self::Undecided => "awaits a fix or a person",
            Self::NoQuorum => "could not finish",
            Self::Refusal => "was refused",
        }
    }
}

struct History {
    sandbox: Sandbox,
    random: fastrand::Rng,
    /// Edits that a reviewer has seen, or that a teammate put on trunk.
    vouched: HashSet<String>,
    log: Vec<String>,
    passed: usize,
    blocked: usize,
    setbacks: HashSet<Setback>,
}

fn edits_in(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.starts_with("mark"))
        .filter(|word| word.ends_with('x'))
        .map(Into::into)
}

impl History {
    fn run(&mut self, script: &str) -> bool {
        self.log.push(script.into());
        let succeeded = self.sandbox.sh(script).code == 0;
        self.vouched.extend(self.sandbox.take_prompts().iter().flat_map(|(_, prompt)| edits_in(prompt)));
        succeeded
    }

    fn edit(&mut self) -> (String, String) {
        let mark = format!("mark{}x", self.log.len());
        let file = self.random.choice(["top", "one/a"]).unwrap();
        let line = self.random.usize(1..10) * 3;
        let script = if self.random.bool() {
            format!("echo {mark} > new{}", self.log.len())
        } else {
            format!("sed '{line}s/.*/{mark}/' {file} > edited && mv edited {file}")
        };
        (script, mark)
    }

    fn step(&mut self) {
        let other = self.random.choice(BRANCHES).unwrap();
        let source = self.random.choice(["origin/main", other]).unwrap();
        let (edit, mark) = self.edit();
        let commit = "git add -A && git commit -qm work";
        let script = match self.random.u8(..20) {
            0..=2 => format!("{edit} && {commit}"),
            3 => format!("{edit} && git add -A && git commit -q --amend --no-edit"),
            4 | 5 => format!("{edit} && gainsay review; {commit}"),
            6 => "gainsay review --base HEAD~1".into(),
            7 => format!("gainsay review --head {other}"),
            8 | 9 => format!("git checkout -q {other}"),
            10 => format!("git rebase -q {source} || git rebase --abort"),
            // Behind the agent hook's back, and with an edit in the merge or a conflict taken as it is.
            11 => format!("git merge -q --no-ff --no-commit {source}; {edit}; {commit}"),
            12 => format!("git merge -q -X ours {source} || git merge --abort"),
            13 | 14 => {
                self.log.push(format!("theirs: {edit}"));
                self.vouched.insert(mark);
                return self.sandbox.trunk_moves(&edit);
            }
            15 => return self.land(&format!("git push -qf origin {other}:refs/heads/shared")),
            16 => return self.land(&format!("git checkout -q main && git merge -q {other}")),
            17 => return self.land("git pull -q --rebase origin main && git push -q origin HEAD:main"),
            18 => return self.land(&format!(
                "git checkout -q main && git merge --squash {other} && git commit -qm squash && git push -q"
            )),
            _ => return self.land(&format!("git push -q origin {other}:main")),
        };
        self.run(&script);
    }

    /// Lands as an agent would: past its hook, doing what a block says.
    fn land(&mut self, line: &str) {
        let block = self.sandbox.hook(line);
        if block.code == 2 && block.stderr.contains("command of its own") {
            for step in line.split(" && ") {
                assert_ne!(step, line, "{}\n{:#?}", block.stderr, self.log);
                self.land(step);
            }
            return;
        }
        if block.code == 0 {
            self.passed += 1;
        } else {
            self.blocked += 1;
            self.lift(line, &block);
            // A line may hold a second landing, with a block of its own.
            if line.contains("--squash") && self.sandbox.hook(line).stderr != block.stderr {
                return self.land(line);
            }
            assert_eq!(self.sandbox.hook(line).code, 0, "{line}\n{}\n{:#?}", block.stderr, self.log);
        }
        let before = self.edits_at("main");
        self.log.push(line.into());
        // pre-push agrees with what the agent hook foresaw.
        let ran = self.sandbox.sh(line);
        assert!(!ran.stderr.contains("gainsay:"), "{}\n{:#?}", ran.stderr, self.log);
        if ran.code != 0 {
            self.run("git rebase --abort; git reset -q --hard");
        }
        let local = self.edits_at("main").into_iter().filter(|edit| !before.contains(edit));
        let landed = local.chain(self.edits_at("origin/main")).chain(self.edits_at("origin/shared"));
        let unseen: Vec<_> = landed.filter(|edit| !self.vouched.contains(edit)).collect();
        assert!(unseen.is_empty(), "{unseen:?} landed unseen\n{:#?}", self.log);
    }

    /// Runs the printed review. Where that does not pass, does what the next block says.
    fn lift(&mut self, line: &str, block: &Ran) {
        let setback = Setback::ALL[self.blocked % Setback::ALL.len()];
        self.log.push(format!("{setback:?}"));
        setback.arrange(&self.sandbox);
        let mut has_passed = self.run(printed(block));
        self.sandbox.set("");
        // Each open finding is waived by itself.
        for _ in 0..8 {
            if has_passed {
                return;
            }
            let block = self.sandbox.hook(line);
            assert!(!block.stderr.contains("not been reviewed"), "{}\n{:#?}", block.stderr, self.log);
            if block.stderr.contains(setback.words()) {
                self.setbacks.insert(setback);
            }
            let waiver = block.stderr.split('`').find(|piece| piece.starts_with("gainsay waive"));
            has_passed =
                block.code == 0 || self.run(waiver.unwrap_or_else(|| printed(&block))) && waiver.is_none();
        }
        panic!("{line} is a dead end\n{:#?}", self.log);
    }

    fn edits_at(&self, revision: &str) -> Vec<String> {
        edits_in(&self.sandbox.sh(&format!("git grep -h mark {revision}")).stdout).collect()
    }
}

/// `GAINSAY_HISTORIES` sets how many.
#[test]
fn nothing_unseen_lands_and_the_printed_command_always_unblocks() {
    let mut passed = 0;
    let mut blocked = 0;
    let mut setbacks = HashSet::new();
    for seed in 0..std::env::var("GAINSAY_HISTORIES").map_or(4, |count| count.parse().unwrap()) {
        let sandbox = with_files().gated();
        let random = fastrand::Rng::with_seed(seed);
        sandbox.git("branch right && git checkout -qb left");
        let log = vec![format!("seed {seed}")];
        let mut history =
            History { sandbox, random, vouched: HashSet::new(), log, passed, blocked, setbacks };
        for _ in 0..40 {
            history.step();
        }
        (passed, blocked) = (history.passed, history.blocked);
        setbacks = history.setbacks;
    }
    assert_eq!(setbacks, HashSet::from(Setback::ALL));
    assert!(passed >= 5 && blocked >= 5, "{passed} passed, {blocked} blocked");
}
