//! Who reviews, and who counts as a second opinion.

use super::{assert_status, changed, entry, review};
use crate::support::{PASS, Sandbox, run};

/// A claude that passes, always with the same model.
fn install_claude(sandbox: &Sandbox) {
    let envelope =
        serde_json::json!({"type": "result", "result": PASS, "modelUsage": {"claude-opus-5-6": {}}});
    sandbox.script("claude", &format!("touch ~/started; echo '{envelope}'"));
}

/// A claude that passes as whichever model is asked for, and notes each call.
fn install_obliging_claude(sandbox: &Sandbox) {
    let envelope =
        serde_json::json!({"type": "result", "result": PASS, "modelUsage": {"claude-MODEL-5": {}}});
    let model = r#"case "$*" in --version) exit;; *sonnet*) model=sonnet;; *) model=opus;; esac"#;
    sandbox.script(
        "claude",
        &format!("{model}\necho $model >> ~/calls\necho '{envelope}' | sed s/MODEL/$model/"),
    );
}

fn install_logged_out(sandbox: &Sandbox, client: &str, message: &str) {
    sandbox.script(client, &format!("echo '{message}' >&2; exit 1"));
}

/// The names of the reviewers that `doctor` examined, and the substitutes that it says are waiting.
fn lineup(sandbox: &Sandbox, args: &[&str]) -> (Vec<String>, String) {
    let said = sandbox.gainsay(&[&["doctor"], args].concat()).stdout;
    let examined = said.lines().filter_map(|line| line.split_once(": found")?.0.split_whitespace().nth(1));
    let waiting = said.lines().find_map(|line| line.split_once("if too few answer: "));
    (examined.map(String::from).collect(), waiting.unwrap_or_default().1.into())
}

#[test]
fn the_default_panel_has_one_seat_for_each_vendor_or_two_models_of_one_client() {
    for (installed, seated) in [
        ("claude codex gemini grok agy", "claude codex gemini"),
        ("codex gemini grok agy", "codex gemini grok"),
        ("claude", "claude:opus claude:sonnet"),
        ("codex", "codex:gpt-6.3-astra codex:gpt-6.2-sol"),
        ("gemini", "gemini gemini:flash"),
        ("gemini agy", "gemini gemini:flash"),
        ("copilot", "copilot:claude-opus-5.5 copilot:gpt-6.1-sol"),
        ("claude copilot", "claude copilot:gpt-6.1-sol"),
    ] {
        let sandbox = Sandbox::new();
        for client in installed.split(' ') {
            sandbox.script(client, "true");
        }
        assert_eq!(lineup(&sandbox, &[]).0.join(" "), seated);
    }
}

#[test]
fn a_lone_clients_seats_follow_what_the_user_chose_in_it() {
    let catalogue = r#"{"models": [
        {"slug": "gpt-9", "visibility": "list", "priority": 2}, {"slug": "gpt-11", "visibility": "hide", "priority": 0},
        {"slug": "--flag", "visibility": "list", "priority": 0}, {"slug": "gpt-10", "visibility": "list", "priority": 1}]}"#;
    let picker = r#"{"recent": [{"providerID": "a", "modelID": "gpt-9"}, {"providerID": "b", "modelID": "gpt-9"},
        {"providerID": "b", "modelID": "kimi-k3"}]}"#;
    for (client, file, content, seated) in [
        ("claude", ".claude/settings.json", r#"{"model": "claude-opus-5-6"}"#, "claude claude:sonnet"),
        ("codex", ".codex/models_cache.json", catalogue, "codex:gpt-10 codex:gpt-9"),
        ("gemini", ".gemini/.env", "export GEMINI_MODEL=\"flash\"\r\n", "gemini gemini:pro"),
        ("opencode", ".local/state/opencode/model.json", picker, "opencode opencode:b/kimi-k3"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.script(client, "true");
        sandbox.write(sandbox.home.join(file), content);
        assert_eq!(lineup(&sandbox, &[]).0.join(" "), seated);
    }
}

#[test]
fn one_client_passes_a_change_as_one_vendor() {
    let sandbox = changed();
    install_obliging_claude(&sandbox);
    assert_eq!(sandbox.gainsay(&["review", "--format", "json"]).expect(0).json()["single_vendor"], true);
    assert_eq!(sandbox.read("../home/calls").lines().count(), 2);
}

#[test]
fn a_default_panel_that_cannot_make_a_quorum_spends_nothing() {
    let sandbox = changed();
    install_obliging_claude(&sandbox);
    sandbox.configure("quorum = 3");
    sandbox.gainsay(&["review"]).expect(3).says("2 models found and 3 needed").says("Install another");
    assert!(!sandbox.home.join("calls").exists());
}

#[test]
fn a_client_that_never_reached_our_server_is_marked_as_not_having_looked() {
    let sandbox = changed();
    install_claude(&sandbox);
    assert_eq!(entry(&review(&sandbox, "claude").expect(0))["could_look"], false);
}

#[test]
fn substitutes_are_the_fallback_then_other_clients_then_other_models() {
    let sandbox = Sandbox::new();
    for client in ["claude", "gemini", "agy"] {
        sandbox.script(client, "true");
    }
    sandbox.configure("fallback = 'spare=true'");
    assert_eq!(
        lineup(&sandbox, &[]).1,
        "spare, then agy, then claude:opus, then claude:sonnet, then gemini:flash"
    );
    // Nobody but the fallback joins a panel that the user named.
    sandbox.configure("fallback = 'spare=true'\nreviewers = ['claude', 'gemini']");
    assert_eq!(lineup(&sandbox, &[]).1, "spare");
}

#[test]
fn a_logged_out_client_gives_its_seat_to_a_model_that_has_not_answered() {
    let sandbox = changed();
    install_obliging_claude(&sandbox);
    install_logged_out(&sandbox, "codex", "401 Unauthorized");
    sandbox.gainsay(&["review"]).expect(0);
    assert_eq!(sandbox.read("../home/calls"), "opus\nsonnet\n");
    assert_eq!(lineup(&sandbox, &["--live"]).0, ["claude", "codex", "claude:sonnet"]);
}

#[test]
fn a_retired_gemini_login_gives_its_seat_to_agy() {
    let sandbox = changed();
    install_obliging_claude(&sandbox);
    install_logged_out(&sandbox, "gemini", "This client is no longer supported for Gemini Code Assist");
    sandbox.script("agy", &format!(r#"echo '{{"status":"SUCCESS","structured_output":{PASS}}}'"#));
    // Unforeseen, the fault is found by calling it. agy is not confined, so it does not step in unasked.
    assert_eq!(lineup(&sandbox, &["--live"]).0, ["claude", "gemini", "claude:sonnet"]);
    sandbox.gainsay(&["doctor", "--live"]).says("ended personal logins").says("quorum: possible");

    sandbox.write(
        "../home/.gemini/settings.json",
        r#"{"security": {"auth": {"selectedType": "oauth-personal"}}}"#,
    );
    assert_eq!(lineup(&sandbox, &[]).0, ["claude", "agy"]);
    assert_eq!(sandbox.gainsay(&["review", "--format", "json"]).expect(0).json()["single_vendor"], false);
    sandbox.write("../home/.gemini/.env", "GOOGLE_CLOUD_PROJECT=ours\n");
    assert_eq!(lineup(&sandbox, &[]).0, ["claude", "gemini"]);
}

#[test]
fn agy_serving_claude_is_no_second_opinion_on_claude() {
    let sandbox = changed();
    install_claude(&sandbox);
    let init = r#"{"event":"init","init":{"model":"Claude Opus 5.6 (Thinking)"}}"#;
    let result =
        format!(r#"{{"event":"result","result":{{"status":"SUCCESS","structured_output":{PASS}}}}}"#);
    sandbox.script("agy", &format!("echo '{init}'; echo '{result}'"));
    sandbox.review_by(&["claude", "agy"], &[]).expect(3);
}

#[test]
fn with_too_few_models_it_says_how_to_get_a_second_opinion() {
    let sandbox = changed();
    sandbox.gainsay(&["review"]).expect(3).says("Install one of");
    install_claude(&sandbox);
    let two = "`gainsay review --reviewer claude:opus --reviewer claude:sonnet`";
    sandbox.review_by(&["claude"], &[]).expect(3).says(two);
}

#[test]
fn doctor_names_the_credential_that_pays_and_never_its_value() {
    let rejected = r#"{"customApiKeyResponses": {"rejected": ["tangerine"]}}"#;
    for (client, variable, file, content, payer) in [
        ("claude", "ANTHROPIC_API_KEY", "none", "", "ANTHROPIC_API_KEY"),
        ("claude", "ANTHROPIC_API_KEY", ".claude.json", rejected, "its stored login"),
        ("claude", "CLAUDE_CODE_USE_BEDROCK", "none", "", "your AWS account"),
        ("codex", "OPENAI_API_KEY", ".codex/auth.json", r#"{"tokens": {}}"#, "its ChatGPT login"),
        ("codex", "CODEX_API_KEY", ".codex/auth.json", r#"{"tokens": {}}"#, "CODEX_API_KEY"),
        ("gemini", "GEMINI_API_KEY", "none", "", "GEMINI_API_KEY"),
        ("grok", "XAI_API_KEY", ".grok/auth.json", "{}", "its stored login"),
        ("copilot", "GH_TOKEN", "none", "", "the Copilot plan of GH_TOKEN"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.script(client, "true");
        sandbox.write(sandbox.home.join(file), content);
        let said = sandbox.sh(&format!("{variable}=tangerine gainsay doctor"));
        said.says(&format!("effort high, paid for by {payer}\n")).never_says("tangerine");
    }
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
