//! The shell steps of the shipped workflows, in a checkout like the one that GitHub makes.

use super::team;
use crate::support::{Ran, Sandbox, run};

impl Sandbox {
    /// Runs the step with this name, on a pull request whose head is `head`.
    fn step(&self, workflow: &str, name: &str, head: &str, fork: &str) -> Ran {
        let printed = self.gainsay(&["generate", "workflow", workflow]).expect(0).stdout;
        let shipped = format!("{}/install/ci/{workflow}.yml", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(printed, std::fs::read_to_string(shipped).unwrap());
        let script =
            printed.split_once(&format!("- name: {name}\n")).unwrap().1.split_once("run: |\n").unwrap().1;
        let script: Vec<_> = script.lines().map_while(|line| line.strip_prefix("          ")).collect();

        let name = format!("../runner-{}", fastrand::u32(..));
        self.git(&format!("init -q {name}"));
        let runner = self.at(name);
        runner.git(&format!("remote add origin file://{}/origin.git", self.root.display()));
        runner.git("fetch -q origin && git checkout -q main");
        let mut command = runner.command("bash");
        command.args(["-e", "-c", &script.join("\n")]);
        command.envs([("TRUNK", "main"), ("TARGET", "main"), ("HEAD", head), ("FORK", fork)]);
        command.env("RUNNER_TEMP", &self.root).env("GITHUB_STEP_SUMMARY", self.root.join("summary"));
        run(command, "")
    }
}

#[test]
fn the_gate_workflow_takes_a_verdict_from_a_fork() {
    let author = team();
    author.git("clone -q --bare ../origin.git ../fork.git");
    author.commit("a.txt", "one\n");
    author.git("push -q ../fork.git feature && git push -q origin HEAD:refs/pull/1/head");
    let head = author.git("rev-parse HEAD");
    let check = || author.step("gate", "Check the verdict", &head, "../fork.git");
    check().expect(2).says("has not been reviewed");
    author.review(&[]).expect(0);
    author.gainsay(&["sync", "../fork.git"]).expect(0);
    check().expect(0);
}

#[test]
fn the_review_workflow_ends_as_the_review_does_and_leaves_sarif() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.git("push -q origin feature");
    let head = author.git("rev-parse HEAD");
    author.step("review", "Review", &head, "").expect(3);
    let panel = ["a", "b"].map(|name| author.answering(name, crate::support::PASS));
    author.write("../home/.config/gainsay/config.toml", format!("reviewers = {panel:?}"));
    author.step("review", "Review", &head, "").expect(0);
    assert!(author.read("../report/gainsay-report.sarif").contains("\"runs\""));
    author.step("review", "Review", &author.git("rev-parse main"), "").expect(0);
}
