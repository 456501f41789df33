//! Who reviews, and who counts as a second opinion.

use super::{assert_status, changed, review};
use crate::support::{PASS, Sandbox, run};

/// A claude that passes, always with the same model.
fn install_claude(sandbox: &Sandbox) {
    let envelope =
        serde_json::json!({"type": "result", "result": PASS, "modelUsage": {"claude-opus-5-6": {}}});
    sandbox.script("claude", &format!("touch ~/started; echo '{envelope}'"));
}

#[test]
fn the_default_panel_is_three_vendors() {
    let sandbox = changed();
    for client in ["agy", "grok", "gemini", "codex"] {
        sandbox.script(client, "true");
    }
    let names = || {
        let report = sandbox.gainsay(&["review", "--format", "json"]).expect(3).json();
        report["reviewers"].as_array().unwrap().iter().map(|entry| entry["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(names(), ["codex", "gemini", "grok"]);
    install_claude(&sandbox);
    assert_eq!(names(), ["claude", "codex", "gemini"]);
}

#[test]
fn with_one_client_or_none_it_says_how_to_get_a_second_opinion() {
    let sandbox = changed();
    sandbox.gainsay(&["review"]).expect(3).says("Install two of");
    install_claude(&sandbox);
    sandbox
        .gainsay(&["review"])
        .expect(3)
        .says("`gainsay review --reviewer claude:opus --reviewer claude:sonnet`");
}

#[test]
fn two_names_for_one_model_are_one_opinion() {
    let sandbox = changed();
    install_claude(&sandbox);
    sandbox.review_by(&["claude", "claude:opus"], &[]).expect(3);
    sandbox.review_by(&["claude", "Claude"], &[]).expect(2).says("named twice");
    review(&sandbox, "claude").expect(0);
}

#[test]
fn a_relative_path_entry_cannot_supply_a_reviewer() {
    let sandbox = changed();
    install_claude(&sandbox);
    sandbox.sh("mv ../bin/claude .").expect(0);
    let mut command = sandbox.command("gainsay");
    command.args(["review", "--reviewer", "claude", "--reviewer", "a=claude"]);
    command.env("PATH", format!(".::{}", sandbox.bin.display()));
    run(command, "").expect(3).says("missing");
    assert!(!sandbox.home.join("started").exists());
}

#[test]
fn a_bad_spec_is_explained() {
    let sandbox = changed();
    for (spec, cause) in [
        ("claud", "not one that gainsay knows"),
        ("ollama", "needs a model"),
        ("claude:", "no model name"),
        ("claude:--bare", "no model name"),
        ("a=", "is empty"),
        ("a=llm 'marmalade", "never closed"),
        ("llm --key=marmalade", "reviewer's name"),
    ] {
        review(&sandbox, spec).expect(2).says(cause).never_says("marmalade");
    }
}

#[test]
fn local_only_starts_nothing_that_can_leave() {
    let sandbox = changed();
    install_claude(&sandbox);
    sandbox.configure("egress = 'local-only'\n[reviewer.other]\nlocal = true\n[reviewer.mine]\nlocal = true");
    for spec in ["claude", "a=claude"] {
        assert_ne!(review(&sandbox, spec).says("local-only").code, 0);
    }
    assert!(!sandbox.home.join("started").exists());
    assert_status(review(&sandbox, &sandbox.answering("mine", PASS)), "ok").expect(0);
}
