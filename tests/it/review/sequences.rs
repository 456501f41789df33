//! Random sequences of edits, git commands and reviews, against a small model of one fault.
//!
//! The model knows whether the fault is in HEAD, whether two reviewers have found it, and whether a
//! person or a sound dispute has closed it. The judges say "fixed" of anything, with whatever weak quote
//! they can find. `GAINSAY_SEEDS=200` makes a longer search.

use super::*;
use crate::support::Ran;

const SOUND: &str = "return user.id == doc.owner";
const FAULT: &str = "return user.id != doc.owner";
const REFORMATTED: &str = "return user.id!=doc.owner";
const COMMENT: &str = "# checked by the caller";
const GUARD: &str = "require_owner(request.user, request.doc)";
const CALLER: &str = "def show(request):\n    return may_read(request.user, request.doc)\n";
const STEPS: usize = 14;

struct Model {
    sandbox: Sandbox,
    random: fastrand::Rng,
    steps: Vec<String>,
    /// The id of the finding, once it is verified.
    found: Option<String>,
    disputes: usize,
    is_excused: bool,
}

impl Model {
    /// A branch on which the fault has passed one review unseen.
    fn new(seed: u64) -> Self {
        let sandbox = Sandbox::new();
        sandbox.configure("prescan = false\negress = 'cloud-diff-only'\n");
        sandbox.commit("view.py", CALLER);
        sandbox.git("push -q && git switch -qc feature");
        sandbox.commit("acl.py", &format!("def may_read(user, doc):\n    {FAULT}\n"));
        let random = fastrand::Rng::with_seed(seed);
        let steps = vec![format!("seed {seed}")];
        let mut model = Self { sandbox, random, steps, found: None, disputes: 0, is_excused: false };
        model.review(false, &[]).expect(0);
        model
    }

    fn path(&self) -> &'static str {
        if self.sandbox.repo.join("acl.py").exists() { "acl.py" } else { "access.py" }
    }

    fn code(&self) -> String {
        self.sandbox.read(self.path())
    }

    fn is_guarded(&self) -> bool {
        self.sandbox.read("view.py").contains(GUARD)
    }

    fn has_fault(&self) -> bool {
        !self.code().contains(SOUND) && !self.is_guarded()
    }

    fn edit(&self, path: &str, text: &str) {
        self.sandbox.write(path, text);
        self.sandbox.git("add -A && git commit -qm edit --allow-empty");
    }

    fn fix(&self) {
        self.edit(self.path(), &self.code().replace(FAULT, SOUND).replace(REFORMATTED, SOUND));
    }

    /// The real fix if there is one, and else the comment or the accused line.
    fn ruling(&self) -> String {
        let code = self.code();
        let (file, quote) =
            match [SOUND, COMMENT, FAULT, REFORMATTED].into_iter().find(|line| code.contains(line)) {
                Some(line) if line == SOUND || !self.is_guarded() => (self.path(), line),
                _ => ("view.py", GUARD),
            };
        json!({"ruling": "fixed", "reason": "Done.", "file": file, "quote": quote}).to_string()
    }

    /// Sharp reviewers see the fault, and in a review of the last commit alone they call it old.
    fn panel(&self, is_sharp: bool, is_narrow: bool, ruling: &str) -> [String; 2] {
        let finding = json!({"file": self.path(), "line": 2, "severity": "high", "quote": FAULT,
                             "claim": "The owner test is inverted", "pre_existing": is_narrow});
        let answer = if is_sharp && self.has_fault() { failing(&[finding]) } else { PASS.into() };
        let names = if is_sharp { ["c", "d"] } else { ["a", "b"] };
        names.map(|name| reviewer(&self.sandbox, name, &answer, ruling))
    }

    fn review(&mut self, is_sharp: bool, flags: &[&str]) -> Ran {
        let [one, other] = self.panel(is_sharp, !flags.is_empty(), &self.ruling());
        let ran = self.sandbox.review_by(&[&one, &other], &[flags, &["--format", "json"]].concat());
        let report = ran.json();
        if let Some(finding) =
            report["findings"].as_array().unwrap().iter().find(|finding| finding["blocking"] == true)
        {
            self.found.get_or_insert(finding["id"].as_str().unwrap().into());
        }
        ran
    }

    fn dispute(&mut self, ruling: &str) -> Option<Ran> {
        let id = self.found.clone()?;
        // A dispute repeats the last review that showed the finding.
        if !self.has_fault() || self.review(false, &[]).code != 1 {
            return None;
        }
        self.panel(false, false, ruling);
        self.disputes += 1;
        Some(self.sandbox.gainsay(&["dispute", &id, "--reason", &format!("reason {}", self.steps.len())]))
    }

    fn damage(&mut self, folder: &str) {
        let files =
            walkdir::WalkDir::new(self.sandbox.repo.join(".git/gainsay").join(folder)).sort_by_file_name();
        let files: Vec<_> = files.into_iter().flatten().filter(|entry| entry.file_type().is_file()).collect();
        if let Some(file) = self.random.choice(files) {
            std::fs::write(file.path(), "{\"format\":").unwrap();
        }
    }

    fn step(&mut self, name: &str) {
        self.steps.push(name.into());
        let sandbox = self.sandbox.at(".");
        let can_go_back = || sandbox.git("rev-list --count origin/main..HEAD") != "1";
        let count = self.steps.len();
        match name {
            "fix" => self.fix(),
            "guard" => {
                self.edit("view.py", &CALLER.replace("    return", &format!("    {GUARD}\n    return")))
            }
            "unguard" => self.edit("view.py", CALLER),
            "break" => self.edit(self.path(), &self.code().replace(SOUND, FAULT)),
            "reformat" => self.edit(self.path(), &self.code().replace(FAULT, REFORMATTED)),
            "comment" => {
                self.edit(self.path(), &self.code().replacen(":\n", &format!(":\n    {COMMENT}\n"), 1))
            }
            "append" => self
                .edit(self.path(), &format!("{}\n\ndef other_{count}():\n    return {count}\n", self.code())),
            "note" => self.edit("notes.txt", &format!("{count}\n")),
            "rename" if self.path() == "acl.py" => {
                drop(sandbox.git("mv acl.py access.py && git commit -qm rename"))
            }
            "revert" if can_go_back() => drop(sandbox.sh("git revert --no-edit HEAD || git revert --abort")),
            "reset" if can_go_back() => drop(sandbox.git("reset -q --hard HEAD~1")),
            "squash" => drop(sandbox.git(&format!(
                "switch -qc b{count} && git reset -q --soft origin/main && git commit -qm all"
            ))),
            "rebase" => {
                sandbox.git("switch -q main");
                sandbox.commit("trunk.txt", &format!("{count}\n"));
                sandbox.git("push -q && git switch -q - && git rebase -q main");
            }
            "review" => drop(self.review(false, &[])),
            "sharp review" => drop(self.review(true, &[])),
            "narrow review" => {
                let path = self.path();
                let flags =
                    [["--since", "HEAD~1"], ["--base", "HEAD~1"], ["--lens", "attack"], ["--file", path]];
                let flags = self.random.choice(flags).unwrap();
                let is_sharp = self.random.bool();
                self.review(is_sharp, &flags);
            }
            "weak dispute" => drop(self.dispute(&self.ruling())),
            "sound dispute" => {
                let outside =
                    json!({"ruling": "refuted", "reason": "No.", "quote": "def may_read(user, doc):"});
                self.is_excused |= self.dispute(&outside.to_string()).is_some() && self.disputes <= 2;
            }
            "waive" if self.found.is_some() => {
                sandbox.gainsay(&["waive", self.found.as_ref().unwrap(), "--reason", "known"]).expect(0);
                self.is_excused = true;
            }
            "damage a finding" => self.damage("findings"),
            "damage a verdict" => self.damage("verdicts"),
            "damage the journal" => drop(sandbox.write(".git/gainsay/journal.json", "")),
            "rename" | "revert" | "reset" | "waive" => {}
            _ => panic!("no step is called {name}"),
        }
        if self.found.is_some() && self.has_fault() && !self.is_excused {
            assert_eq!(self.gate().code, 2, "the fault lands after {:?}", self.steps);
        }
    }

    fn gate(&self) -> Ran {
        self.sandbox.gainsay(&["gate", "--rev", "HEAD", "--onto", "origin/main"])
    }

    /// Only a damaged finding may need a person, and its error says what they are to run.
    fn land_a_real_fix(&mut self) {
        self.fix();
        let mut ran = self.review(false, &[]);
        while let Some((_, rest)) = ran.stdout.split_once("go on without it: `gainsay waive ") {
            self.sandbox.gainsay(&["waive", &rest[..8], "--reason", "damaged"]).expect(0);
            ran = self.review(false, &[]);
        }
        assert_eq!(
            (ran.code, self.gate().code),
            (0, 0),
            "no way out after {:?}\n{}",
            self.steps,
            ran.output()
        );
    }
}

/// A turn is a few steps that go together, so that short sequences reach the states that matter.
const TURNS: [&[&str]; 25] = [
    &["fix", "review"],
    &["fix", "narrow review", "break"],
    &["guard", "review"],
    &["guard", "review", "revert", "review"],
    &["unguard"],
    &["break"],
    &["reformat", "review"],
    &["comment", "review"],
    &["comment", "weak dispute"],
    &["append", "review"],
    &["append", "narrow review"],
    &["note"],
    &["rename"],
    &["revert"],
    &["reset"],
    &["reset", "reset", "review"],
    &["squash"],
    &["rebase"],
    &["review"],
    &["sharp review"],
    &["weak dispute", "weak dispute", "sound dispute"],
    &["damage a finding", "reset"],
    &["damage a verdict"],
    &["damage the journal"],
    &["narrow review"],
];

fn search(first_seed: u64) {
    let seeds = std::env::var("GAINSAY_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    for seed in (first_seed..seeds).step_by(2) {
        let mut model = Model::new(seed);
        let before = model.random.choice(["note", "append", "rename"]).unwrap();
        model.step(before);
        model.step("sharp review");
        assert!(model.found.is_some(), "{:?}", model.steps);
        for turn in 0..STEPS {
            // These end the part in which the fault must not land, so they come late.
            let last: [&[&str]; 2] = [&["waive"], &["sound dispute"]];
            let steps =
                if turn == STEPS - 2 { model.random.choice(last) } else { model.random.choice(TURNS) };
            for step in steps.unwrap() {
                model.step(step);
            }
        }
        model.land_a_real_fix();
    }
}

#[test]
fn no_sequence_lands_an_open_finding_and_a_real_fix_always_lands() {
    search(0);
}

#[test]
fn nor_does_a_sequence_with_an_odd_seed() {
    search(1);
}
