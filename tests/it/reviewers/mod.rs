//! Running one reviewer.

mod answers;
mod limits;
mod ollama;
mod panel;
mod processes;
mod real_clients;
mod statuses;

use std::process::Child;

use serde_json::Value;

use crate::support::{PASS, Ran, Sandbox, eventually, run};

/// A process that is killed when the test is done with it.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A repository with a change to review.
fn changed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/auth.py", "def check(given, stored):\n    return given != stored\n");
    sandbox
}

/// A review by `spec` and by one reviewer who passes, with these variables set.
fn review_with(sandbox: &Sandbox, spec: &str, variables: &[(&str, &str)], args: &[&str]) -> Ran {
    let mut command = sandbox.command("gainsay");
    let other = sandbox.answering("other", PASS);
    command.args(["review", "--format", "json", "--reviewer", spec, "--reviewer", &other]).args(args);
    command.envs(variables.iter().copied());
    run(command, "")
}

fn review(sandbox: &Sandbox, spec: &str) -> Ran {
    review_with(sandbox, spec, &[], &[])
}

/// The report's entry for the reviewer under test.
#[track_caller]
fn entry(ran: &Ran) -> Value {
    let report = ran.json();
    let found = report["reviewers"].as_array().unwrap().iter().find(|entry| entry["name"] != "other");
    found.unwrap_or_else(|| panic!("no reviewer in\n{}", ran.output())).clone()
}

#[track_caller]
fn assert_status(ran: Ran, status: &str) -> Ran {
    assert_eq!(entry(&ran)["status"], status, "{}", ran.output());
    if status == "ok" { ran } else { ran.expect(3) }
}
