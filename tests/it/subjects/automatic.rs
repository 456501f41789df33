//! `review --automatic`: where it may run, and its budget.

use super::write_user_settings;
use crate::support::{PASS, Ran, Sandbox, run};

fn allowed(budget: usize) -> Sandbox {
    let sandbox = Sandbox::empty();
    let settings =
        format!("activation = 'auto'\nautomatic_budget = {budget}\nautomatic_projects = ['~/../repo']");
    write_user_settings(&sandbox, &settings);
    for n in 0..8 {
        sandbox.write(format!("{n}.md"), format!("# Plan {n}\n"));
    }
    sandbox
}

fn review(sandbox: &Sandbox, design: &str, conversation: &str) -> Ran {
    sandbox.review(&["--design", design, "--automatic", "--conversation", conversation])
}

#[test]
fn runs_only_where_and_when_allowed() {
    let sandbox = allowed(3);
    sandbox.write("../repo-other/plan.md", "# Plan\n");
    review(&sandbox.at("../repo-other"), "plan.md", "one").expect(2).says("automatic_projects");
    review(&sandbox, "../repo-other/plan.md", "one").expect(2).says("automatic_projects");
    sandbox.review(&["--design", "0.md", "--automatic"]).expect(2).says("--conversation");
    write_user_settings(&sandbox, "activation = 'auto'\nautomatic_projects = ['.']");
    review(&sandbox, "0.md", "one").expect(2).says("automatic_projects");
    write_user_settings(&sandbox, "activation = 'suggest'\nautomatic_projects = ['/']");
    review(&sandbox, "0.md", "one").expect(2).says("activation");
    assert!(sandbox.take_prompts().is_empty());
}

#[test]
fn an_attempt_is_spent_once_and_never_refunded() {
    let sandbox = allowed(2);
    sandbox.review(&["--design", "0.md", "--automatic", "--conversation", "one", "--dry-run"]).expect(0);
    let broken = ["x", "y"].map(|name| sandbox.reviewer(name, "exit 1"));
    let mut command = sandbox.command("gainsay");
    command.args([
        "review",
        "--design",
        "0.md",
        "--automatic",
        "--reviewer",
        &broken[0],
        "--reviewer",
        &broken[1],
    ]);
    command.env("CLAUDE_CODE_SESSION_ID", "one");
    run(command, "").expect(3);
    for conversation in ["one", "two"] {
        review(&sandbox, "0.md", conversation).expect(2).says("has had its automatic review");
    }
    review(&sandbox, "1.md", "one").expect(0).says("2 of the 2");
    review(&sandbox, "2.md", "one").expect(2).says("has used its budget");
    review(&sandbox, "2.md", "two").expect(0);
    sandbox.review(&["--design", "0.md"]).expect(0);
}

#[test]
fn of_calls_that_race_for_the_last_attempt_exactly_one_runs() {
    for (budget, designs) in [(1, [0, 1, 2, 3, 4, 5]), (6, [0; 6])] {
        let sandbox = allowed(budget);
        let panel = ["a", "b"].map(|name| sandbox.answering(name, PASS));
        let review = |n: usize| {
            let args = ["--design", &format!("{n}.md"), "--automatic", "--conversation", "one"];
            sandbox.review_by(&[&panel[0], &panel[1]], &args).code
        };
        let mut codes = std::thread::scope(|scope| {
            designs.map(|n| scope.spawn(move || review(n))).map(|racer| racer.join().unwrap())
        });
        codes.sort();
        assert_eq!((codes, sandbox.take_prompts().len()), ([0, 2, 2, 2, 2, 2], 2));
    }
}
