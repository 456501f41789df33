//! What each client's real envelopes, and each way of failing, come to.

use std::path::Path;

use super::{assert_status, changed, entry, review, review_with};
use crate::support::{PASS, Sandbox, made_up_token};

/// Puts a script on PATH that prints what the real client once did, and then runs `ending`.
fn replay(sandbox: &Sandbox, capture: &str, ending: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/reviewers").join(capture);
    let print = |stream: &str| format!("[ ! -e '{0}.{stream}' ] || cat '{0}.{stream}'", path.display());
    let client = capture.split('-').next().unwrap();
    sandbox.script(client, &format!("{}\n{} >&2\n{ending}", print("stdout"), print("stderr")));
    client.into()
}

/// The timeout leaves no room for the longer of the pauses between retries.
fn expect_statuses(captures: &[(&str, &str, &str)]) {
    let sandbox = changed();
    for (capture, ending, status) in captures {
        let client = replay(&sandbox, capture, ending);
        assert_status(review_with(&sandbox, &client, &[], &["--timeout", "4"]), status)
            .never_says("127.0.0.1");
    }
}

#[test]
fn claude_failures_are_named() {
    expect_statuses(&[
        ("claude-401", "exit 1", "auth"),
        ("claude-noauth", "exit 1", "auth"),
        ("claude-429", "exit 1", "quota"),
        ("claude-credit", "exit 1", "quota"),
        ("claude-500", "exit 1", "unavailable"),
        ("claude-down", "exit 1", "offline"),
        ("claude-too-big", "exit 1", "too-large"),
        ("claude-prose", "", "unparseable"),
        ("claude-schema-retries", "exit 1", "unparseable"),
        ("claude-nothing", "echo \"error: unknown option '--safe-mode'\" >&2; exit 1", "outdated"),
    ]);
}

#[test]
fn codex_failures_are_named() {
    expect_statuses(&[
        ("codex-401", "exit 1", "auth"),
        ("codex-noauth", "exit 1", "auth"),
        ("codex-429", "exit 1", "quota"),
        ("codex-quota", "exit 1", "quota"),
        ("codex-500", "exit 1", "unavailable"),
        ("codex-down-bounded", "exit 1", "offline"),
        ("codex-down", "sleep 420", "offline"),
        ("codex-too-big", "exit 1", "too-large"),
        ("codex-prose", "", "unparseable"),
    ]);
}

#[test]
fn gemini_failures_are_named() {
    expect_statuses(&[
        ("gemini-401", "exit 145", "auth"),
        ("gemini-badkey", "exit 144", "auth"),
        ("gemini-noauth", "exit 41", "auth"),
        ("gemini-429", "exit 173", "quota"),
        ("gemini-quota", "exit 173", "quota"),
        ("gemini-500", "exit 244", "unavailable"),
        ("gemini-down", "exit 1", "offline"),
        ("gemini-too-big", "", "too-large"),
        ("gemini-empty", "", "unparseable"),
    ]);
}

#[test]
fn answers_come_with_their_model_tokens_and_cost() {
    for (capture, model, tokens, cost) in [
        ("claude-ok-hardened", Some("claude-opus-5-6"), 2100, Some(0.01)),
        ("claude-ok-stream", Some("served-other-model"), 1050, Some(0.0025)),
        ("codex-ok-tools", None, 4200, None),
        ("gemini-ok-router", Some("gemini-3.8-flash"), 1065, None),
    ] {
        let sandbox = changed();
        let ran =
            assert_status(review(&sandbox, &replay(&sandbox, capture, "")), "ok").says("check is inverted");
        let entry = entry(&ran);
        let usage = (entry["model"].as_str(), entry["tokens"].as_u64(), entry["cost"].as_f64());
        assert_eq!(usage, (model, Some(tokens), cost), "{capture}");
    }
}

#[test]
fn an_answer_counts_for_the_model_that_gave_it() {
    let sandbox = changed();
    replay(&sandbox, "claude-ok-stream", "");
    let ran = assert_status(review(&sandbox, "claude:sonnet"), "ok");
    let entry = entry(&ran);
    assert_eq!(
        [&entry["model"], &entry["model_asked"], &entry["effort"]],
        ["served-other-model", "sonnet", "high"]
    );
    sandbox.review_by(&["claude:sonnet", "claude:opus"], &[]).expect(3);
}

#[test]
fn a_change_of_effort_makes_answers_stale() {
    let sandbox = changed();
    let spec = sandbox.reviewer("a", &format!("echo $GAINSAY_EFFORT >> ~/efforts; echo '{PASS}'"));
    for settings in ["", "effort = 'high'", "effort = 'low'", "effort = 'low'\n[reviewer.a]\neffort = 'max'"]
    {
        sandbox.configure(settings);
        review(&sandbox, &spec).expect(0);
    }
    assert_eq!(sandbox.read("../home/efforts"), "high\nlow\nmax\n");
}

#[test]
fn an_unknown_failure_shows_one_masked_line() {
    let sandbox = changed();
    let secret = made_up_token();
    let body = format!("echo marmalade >&2; echo 'The region kestrel-7 is closed to {secret}.' >&2; exit 1");
    let ran = assert_status(review(&sandbox, &sandbox.reviewer("a", &body)), "error");
    ran.says("The region kestrel-7 is closed to [masked]").never_says("marmalade");
    assert_eq!(sandbox.files_holding(".git", &secret), [] as [&Path; 0]);
}

#[test]
fn a_commands_own_arguments_are_never_shown_in_its_last_line() {
    let sandbox = changed();
    let spec = sandbox.reviewer("a", r#"echo "no account for ${1#*=} in $2" >&2; exit 1"#);
    let ran = review(&sandbox, &format!("{spec} --as=marmalade-toast kestrel-7"));
    assert_status(ran, "error").says("no account for [masked] in [masked]");
}

#[test]
fn grok_gets_its_prompt_in_a_file_and_agy_on_stdin() {
    let sandbox = changed();
    let grok = r#"while [ "$1" != --prompt-file ]; do shift; done; grep -q 'given != stored' "$2" || exit 9"#;
    let envelope = format!(r#"{{"text":"","structuredOutput":{PASS},"modelUsage":{{"grok-build":{{}}}}}}"#);
    sandbox.script("grok", &format!("{grok}\necho '{envelope}'"));
    assert_eq!(entry(&review(&sandbox, "grok").expect(0))["model"], "grok-build");

    let sandbox = changed();
    sandbox.script("agy", r#"echo '{"status":"SUCCESS","response":""}'"#);
    assert_status(review(&sandbox, "agy"), "unparseable").says("needs permission");
    let envelope =
        format!(r#"{{"event":"result","result":{{"status":"SUCCESS","structured_output":{PASS}}}}}"#);
    sandbox.script("agy", &format!("grep -q 'given != stored' && echo '{envelope}'"));
    review(&sandbox, "agy").expect(0);
}

#[test]
fn a_custom_command_that_fails_gets_a_status_and_its_output_is_never_quoted() {
    let sandbox = changed();
    // Echoing this must not pass for an answer.
    sandbox.write("answer.json", format!("{PASS}\n"));
    for (body, status) in [
        ("true", "unparseable"),
        (r#"cat "$prompt""#, "unparseable"),
        (r#"grep -F '"findings":[]' "$prompt""#, "unparseable"),
        ("echo Looks marmalade to me", "unparseable"),
        (&format!("echo I could not read the diff, marmalade; echo '{PASS}'"), "unparseable"),
        (&format!("echo '{PASS}'; echo marmalade; exit 1"), "error"),
        ("echo 'marmalade: 401 Unauthorized' >&2; exit 1", "auth"),
        ("kill -9 $$", "error"),
        ("yes marmalade", "unparseable"),
        ("yes marmalade >&2", "unparseable"),
    ] {
        assert_status(review(&sandbox, &sandbox.reviewer("a", body)), status).never_says("marmalade");
    }
    assert_status(review(&sandbox, "a=no-such-program"), "missing");
    assert_status(review(&sandbox, "claude"), "missing").says("not on PATH");
    assert_eq!(sandbox.files_holding(".git", "marmalade"), [] as [&Path; 0]);
}

#[test]
fn only_passing_faults_are_retried_and_not_for_ever() {
    let sandbox = changed();
    let calls = || sandbox.take_prompts().iter().filter(|(name, _)| name == "a.review").count();
    assert_status(review(&sandbox, &sandbox.reviewer("a", "echo Out of quota >&2; exit 1")), "quota")
        .says("top up");
    assert_eq!(calls(), 1);
    let overloaded = "{ echo 529 overloaded >&2; exit 1; }";
    assert_status(review(&sandbox, &sandbox.reviewer("a", overloaded)), "unavailable");
    assert_eq!(calls(), 3);
    let recovers = format!(r#"mkdir "$HOME/tried" 2>/dev/null && {overloaded}; echo '{PASS}'"#);
    review(&sandbox, &sandbox.reviewer("a", &recovers)).expect(0);
    assert_eq!(calls(), 2);
}

#[test]
fn a_client_is_not_started_past_its_broken_settings_or_with_a_secret_to_add() {
    let sandbox = changed();
    for (client, file) in [
        ("claude", "settings.json"),
        ("codex", "config.toml"),
        ("gemini", "settings.json"),
        ("grok", "config.toml"),
        ("copilot", "settings.json"),
        ("opencode", "opencode.json"),
    ] {
        sandbox.script(client, "touch ~/started");
        sandbox.write(format!("../home/.{client}/{file}"), "{ model_provider = [");
        assert_status(review(&sandbox, client), "error").says("own settings file");
    }
    sandbox.write("../home/.codex/config.toml", "cli_auth_credentials_store = 'keyring'");
    sandbox.write("../home/.codex/AGENTS.md", format!("Use {}\n", made_up_token()));
    assert_status(review(&sandbox, "codex"), "error").says("AGENTS.md");
    assert!(!sandbox.home.join("started").exists());

    // An empty file is not a broken one.
    sandbox.write("../home/.claude/settings.json", "\n");
    assert_status(review(&sandbox, &replay(&sandbox, "claude-ok-hardened", "")), "ok");
}
