//! The shell steps of the shipped workflows, in a checkout like the one that GitHub makes.

use super::team;
use crate::support::{PASS, Ran, Sandbox, run};

/// One job's machine.
struct Runner {
    checkout: Sandbox,
    workflow: String,
    variables: Vec<(&'static str, String)>,
}

impl Runner {
    /// For a pull request whose head is `head`.
    fn new(author: &Sandbox, workflow: &str, head: &str) -> Self {
        let printed = author.gainsay(&["generate", "workflow", workflow]).expect(0).stdout;
        let shipped = format!("{}/install/ci/{workflow}.yml", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(printed, std::fs::read_to_string(shipped).unwrap());
        let name = format!("../runner-{}", fastrand::u32(..));
        author.git(&format!("init -q {name}"));
        let checkout = author.at(name);
        checkout.git(&format!("remote add origin file://{}/origin.git", author.root.display()));
        checkout.git("fetch -q origin && git checkout -q main");
        let temp = checkout.repo.join(".git").display().to_string();
        let variables = vec![
            ("TRUNK", "main".into()),
            ("TARGET", "main".into()),
            ("HEAD", author.git(&format!("rev-parse {head}"))),
            ("GITHUB_STEP_SUMMARY", format!("{temp}/summary")),
            ("GITHUB_OUTPUT", format!("{temp}/output")),
            ("RUNNER_TEMP", temp),
        ];
        Self { checkout, workflow: printed, variables }
    }

    fn with(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    fn with_reviewers(self) -> Self {
        let panel = ["a", "b"].map(|name| self.checkout.answering(name, PASS));
        self.checkout.configure(&format!("reviewers = {panel:?}\n"));
        self
    }

    fn step(&self, name: &str) -> Ran {
        let step = self.workflow.split_once(&format!("- name: {name}\n")).unwrap().1;
        let script = step.split_once("run: |\n").unwrap().1;
        let script: Vec<_> = script.lines().map_while(|line| line.strip_prefix("          ")).collect();
        let mut command = self.checkout.command("bash");
        command.args(["-e", "-c", &script.join("\n")]).envs(self.variables.clone());
        run(command, "")
    }

    /// Whether the review workflow's first step lets the others be skipped.
    fn is_cleared(&self) -> bool {
        self.step("Check the verdict").expect(0);
        std::fs::read_to_string(self.checkout.repo.join(".git/output"))
            .is_ok_and(|output| output == "cleared=true\n")
    }
}

#[test]
fn both_workflows_take_a_verdict_from_a_fork() {
    let author = team();
    author.git("clone -q --bare ../origin.git ../fork.git");
    author.commit("a.txt", "one\n");
    author.git("push -q ../fork.git feature && git push -q origin HEAD:refs/pull/1/head");
    let check = |workflow| {
        Runner::new(&author, workflow, "HEAD").with("FORK", "../fork.git").step("Check the verdict")
    };
    check("gate").expect(2).says("has not been reviewed");
    check("review").expect(1).says("A fork gets no keys");
    author.review(&[]).expect(0);
    author.gainsay(&["sync", "../fork.git"]).expect(0);
    check("gate").expect(0);
    check("review").expect(0);
}

#[test]
fn the_review_workflow_pays_only_for_a_commit_that_no_laptop_made() {
    let author = team();
    author.share("first.txt");
    assert!(Runner::new(&author, "review", "HEAD").is_cleared());
    author.commit("suggested.txt", "one\n");
    author.git("push -q origin feature");
    author.take_prompts();

    let runner = Runner::new(&author, "review", "HEAD");
    assert!(!runner.is_cleared());
    runner.step("Review").expect(3);
    let runner = runner.with_reviewers();
    runner.step("Review").expect(0);
    let prompt = &author.take_prompts()[0].1;
    assert!(prompt.contains("suggested.txt") && !prompt.contains("first.txt"));
    assert!(runner.checkout.read(".git/report/gainsay-report.sarif").contains("\"runs\""));
}

#[test]
fn the_review_workflow_does_not_reroll_a_teammates_failure() {
    let author = team();
    author.share("a.txt");
    let colleague = author.colleague();
    colleague.review_badly("a.txt", "high", &[]).expect(1);
    colleague.sync().expect(0);
    let runner = Runner::new(&author, "review", "HEAD").with_reviewers();
    assert!(!runner.is_cleared());
    runner.step("Review").expect(3);
}

#[test]
fn the_review_workflow_can_be_told_to_trust_no_note() {
    let author = team();
    author.share("first.txt");
    author.share("second.txt");
    author.take_prompts();
    let runner = Runner::new(&author, "review", "HEAD").with("TRUST", "never").with_reviewers();
    assert!(!runner.is_cleared());
    runner.step("Review").expect(0);
    assert!(author.take_prompts()[0].1.contains("first.txt"));
}
