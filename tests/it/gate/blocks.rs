//! What a block says of a review that is running or has ended, and a person's pause.

use super::rule::{FAIL, fails_review};
use super::{on_feature, printed};
use crate::support::{PASS, Sandbox, printed_command};

const PUSH: &str = "git push origin feature";

#[test]
fn a_running_review_is_named_and_joined() {
    let sandbox = on_feature();
    let root = sandbox.root.display();
    sandbox.reviewer(
        "a",
        &format!("touch '{root}/started'; until [ -e '{root}/go' ]; do sleep 0.05; done; echo '{PASS}'"),
    );
    let mut review =
        sandbox.command("gainsay").arg("review").stdout(std::process::Stdio::null()).spawn().unwrap();
    sandbox.sh("until [ -e ../started ]; do sleep 0.05; done").expect(0);
    let block = sandbox.hook(PUSH);
    let status = sandbox.gainsay(&["status"]);
    sandbox.write("../go", "");
    sandbox.obey(&block.expect(2).says("being reviewed now"));
    status.says("is running");
    assert!(review.wait().unwrap().success());
    assert_eq!(sandbox.take_prompts().len(), 2);
    sandbox.hook(PUSH).expect(0);
}

#[test]
fn a_failure_names_its_finding_and_a_command_for_where_the_caller_is() {
    let sandbox = on_feature();
    sandbox.write("PLAN.md", "notes\n");
    fails_review(&sandbox, &[]);
    sandbox.hook(PUSH).expect(2).says("failed its review").says("in feature.txt").says("gainsay dispute");
    sandbox.sh("rm PLAN.md").expect(0);
    fails_review(&sandbox, &[]);
    sandbox.git("checkout -q main");
    assert_eq!(printed(&sandbox.hook(PUSH).expect(2)), "gainsay review --head feature");
}

#[test]
fn what_awaits_a_person_is_not_called_unreviewed() {
    let sandbox = on_feature();
    sandbox.answering("a", FAIL);
    sandbox.sh("gainsay review").expect(3);
    let block = sandbox.hook(PUSH).expect(2).says("awaits a fix or a person");
    sandbox.sh(printed_command(&block.stderr, "gainsay waive")).expect(0);
    sandbox.hook(PUSH).expect(0);
}

#[test]
fn a_refusal_and_a_missing_quorum_are_told_apart() {
    let sandbox = on_feature();
    sandbox.reviewer("a", "exit 1");
    sandbox.sh("gainsay review").expect(3);
    sandbox.hook(PUSH).expect(2).says("could not finish").says("fewer than 2");
    sandbox.set("egress = 'local-only'");
    sandbox.sh("gainsay review").expect(4);
    sandbox.hook(PUSH).expect(2).says("was refused").says("local-only");
}

#[test]
fn a_pause_lets_work_land_for_its_time_and_stays_on_record() {
    let sandbox = on_feature();
    for wrong in
        ["--for 25h --reason x", "--for 0s --reason x", "--for soon --reason x", "--for 1h", "--reason x"]
    {
        sandbox.sh(&format!("gainsay pause {wrong}")).expect(2);
    }
    sandbox.sh("gainsay pause --for 30m --reason 'an outage'").expect(0);
    assert_eq!(sandbox.hook(PUSH).expect(0).output(), "");
    sandbox.sh(PUSH).expect(0).says("an outage").says("test@example.invalid");
    sandbox.gainsay(&["status"]).says("an outage");
    sandbox.verdict().expect(2);
    sandbox.hook("git push origin :main").expect(2);

    sandbox.sh("gainsay pause --end").expect(0);
    sandbox.hook("git push origin feature:main").expect(2);
    assert_eq!(sandbox.files_holding(".git/gainsay/pauses", "an outage").len(), 1);
    sandbox.sh("gainsay pause --for 1s --reason brief && sleep 1.1").expect(0);
    sandbox.hook("git push origin feature:main").expect(2);
}

#[test]
fn an_agent_may_not_pause_weaken_or_remove_the_gate() {
    let sandbox = Sandbox::new();
    sandbox.configure("egress = 'cloud-diff-only'");
    let for_people = "pause --for 1h --reason x,uninstall,install --ungated=x,install --reviewer a=true,\
                      install --egress cloud+scrub,install --invariants /dev/null,install --skill-only,install $FLAGS";
    for arguments in for_people.split(',') {
        sandbox.hook(&format!("gainsay {arguments}")).expect(2).says("only a person");
    }
    let for_anyone = "pause --end,uninstall --dry-run,install,install --agent codex --reviewer claude,install --egress local-only";
    for arguments in for_anyone.split(',') {
        sandbox.hook(&format!("gainsay {arguments}")).expect(0);
    }
}
