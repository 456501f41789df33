//! What of the user's own settings for a client is used: the provider, the login, the model and the effort.

use serde_json::json;

use super::{KEY, Mock, for_each_client, world};
use crate::reviewers::{assert_status, entry, review_with};
use crate::support::{Sandbox, run};

for_each_client!(the_provider_login_and_model_in_its_own_settings_are_used: claude codex gemini grok opencode);
for_each_client!(the_effort_is_high_or_the_users_own_if_that_is_higher: claude codex grok copilot opencode);

fn the_provider_login_and_model_in_its_own_settings_are_used(client: &str) {
    let sandbox = world(client);
    let finding = json!({"file": "src/auth.py", "line": 2, "severity": "Minor", "claim": "It is inverted."});
    let answer = json!({"verdict": "pass", "findings": [finding]});
    let mock = Mock::playing(&sandbox, json!([{"text": answer.to_string()}]));
    let url = &mock.url;
    let model = match client {
        "claude" => "claude-sonnet-5-6",
        "gemini" => "gemini-2.5-pro",
        _ => "our-model",
    };
    let (file, settings) = match client {
        "claude" => {
            let helper = format!("echo {KEY}");
            let settings =
                json!({"env": {"ANTHROPIC_BASE_URL": url}, "apiKeyHelper": helper, "model": model});
            (".claude/settings.json", settings.to_string())
        }
        "codex" => (
            ".codex/config.toml",
            format!(
                "model = '{model}'\nmodel_provider = 'ours'\nsandbox_mode = 'danger-full-access'\n\
                 [model_providers.ours]\nname = 'ours'\nbase_url = '{url}'\nenv_key = 'OUR_KEY'"
            ),
        ),
        "gemini" => (
            ".gemini/.env",
            format!("GEMINI_API_KEY={KEY}\nGOOGLE_GEMINI_BASE_URL={url}\nGEMINI_MODEL={model}\n"),
        ),
        "grok" => (
            ".grok/config.toml",
            format!(
                "models.default = 'ours'\n[model.ours]\nmodel = '{model}'\nbase_url = '{url}'\nenv_key = 'OUR_KEY'"
            ),
        ),
        _ => {
            let options = json!({"baseURL": url, "apiKey": "{env:OUR_KEY}"});
            let ours = json!({"npm": "@ai-sdk/openai-compatible", "options": options, "models": {model: {}}});
            let settings = json!({"model": format!("ours/{model}"), "provider": {"ours": ours}});
            (".config/opencode/opencode.jsonc", settings.to_string())
        }
    };
    sandbox.write(sandbox.home.join(file), settings);
    let ran =
        review_with(&sandbox, client, &[("OUR_KEY", KEY), ("OPENCODE_DISABLE_MODELS_FETCH", "true")], &[]);
    assert_eq!(entry(&ran.expect(0).says("It is inverted."))["model"], model);
}

fn the_effort_is_high_or_the_users_own_if_that_is_higher(client: &str) {
    let sandbox = world(client);
    let mock = Mock::passing(&sandbox);
    // Each review is a new call only because a change of effort makes the stored answer stale.
    let assert_asks_for = |effort: &str, calls: usize| {
        mock.review(client).expect(0);
        let requests = mock.requests();
        assert_eq!(requests.len(), calls);
        assert!(requests[calls - 1].contains(&format!("effort\":\"{effort}\"")), "not {effort}");
    };
    choose_effort(&sandbox, client, "low");
    assert_asks_for("high", 1);
    let highest = if client == "opencode" { "max" } else { "xhigh" };
    choose_effort(&sandbox, client, highest);
    assert_asks_for(highest, 2);
}

fn choose_effort(sandbox: &Sandbox, client: &str, effort: &str) {
    let (file, settings) = match client {
        "claude" => {
            let settings = json!({"effortLevel": "max", "modelSettings": {"opus": {"effortLevel": effort}}});
            (".claude/settings.json", settings.to_string())
        }
        "codex" => (".codex/config.toml", format!("model_reasoning_effort = '{effort}'")),
        "grok" => (".grok/config.toml", format!("models.default_reasoning_effort = '{effort}'")),
        "copilot" => (".copilot/settings.json", json!({"effortLevel": effort}).to_string()),
        _ => {
            let picker = json!({"variant": {"anthropic/claude-sonnet-4-6": effort}});
            (".local/state/opencode/model.json", picker.to_string())
        }
    };
    sandbox.write(sandbox.home.join(file), settings);
}

#[test]
#[ignore = "needs .ci/tools"]
fn an_effort_that_the_model_does_not_take_is_lowered() {
    let sandbox = world("grok");
    sandbox.configure("effort = 'max'");
    let mock = Mock::passing(&sandbox);
    mock.review("grok").expect(0).says("asking for less");
    assert!(mock.requests()[0].contains(r#""effort":"xhigh""#));
}

#[test]
#[ignore = "needs .ci/tools"]
fn codex_keeps_its_stored_login() {
    for store in ["file", "auto"] {
        let sandbox = world("codex");
        let mock = Mock::passing(&sandbox);
        let settings = format!(
            "cli_auth_credentials_store = '{store}'\nmodel_provider = 'ours'\n\
             [model_providers.ours]\nname = 'ours'\nbase_url = '{}'\nrequires_openai_auth = true",
            mock.url
        );
        sandbox.write("../home/.codex/config.toml", settings);
        assert_status(review_with(&sandbox, "codex", &[], &[]), "auth");
        sandbox.sh(&format!("echo {KEY} | codex login --with-api-key")).expect(0);
        review_with(&sandbox, "codex", &[], &[]).expect(0);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn claude_bills_its_subscription_and_not_a_key_that_the_user_rejected() {
    let sandbox = world("claude");
    let mock = Mock::passing(&sandbox);
    let login = json!({"accessToken": KEY, "expiresAt": 1_u64 << 43, "scopes": ["user:inference"]});
    sandbox.write("../home/.claude/.credentials.json", json!({"claudeAiOauth": login}).to_string());
    let key = "another-key-that-the-mock-will-not-take";
    let variables = [("ANTHROPIC_BASE_URL", &*mock.url), ("ANTHROPIC_API_KEY", key)];
    assert_status(review_with(&sandbox, "claude", &variables, &[]), "auth");
    let answers = json!({"customApiKeyResponses": {"rejected": [&key[key.len() - 20..]]}});
    sandbox.write("../home/.claude.json", answers.to_string());
    review_with(&sandbox, "claude", &variables, &[]).expect(0);
}

#[test]
#[ignore = "needs .ci/tools"]
fn inside_claude_code_its_token_can_be_given_under_another_name() {
    let sandbox = world("claude");
    let mock = Mock::passing(&sandbox);
    let mut variables = vec![("ANTHROPIC_BASE_URL", &*mock.url), ("CLAUDECODE", "1")];
    assert_status(review_with(&sandbox, "claude", &variables, &[]), "auth")
        .says("GAINSAY_CLAUDE_OAUTH_TOKEN");
    variables.push(("GAINSAY_CLAUDE_OAUTH_TOKEN", KEY));
    review_with(&sandbox, "claude", &variables, &[]).expect(0);
}

#[test]
#[ignore = "needs .ci/tools"]
fn gemini_needs_only_a_key_to_reach_another_address() {
    let sandbox = world("gemini");
    let mock = Mock::passing(&sandbox);
    sandbox.write("../home/.gemini/settings.json", r#"{"privacy": {"usageStatisticsEnabled": false}}"#);
    let variables = [("GOOGLE_GEMINI_BASE_URL", &*mock.url), ("GEMINI_API_KEY", KEY)];
    review_with(&sandbox, "gemini", &variables, &[]).expect(0);
}

#[test]
#[ignore = "needs .ci/tools"]
fn vertex_is_reached_when_gemini_is_set_to_use_it() {
    let sandbox = world("gemini");
    let mock = Mock::passing(&sandbox);
    let settings = json!({"security": {"auth": {"selectedType": "vertex-ai"}}});
    sandbox.write("../home/.gemini/settings.json", settings.to_string());
    let variables = [("GOOGLE_VERTEX_BASE_URL", &*mock.url), ("GOOGLE_API_KEY", KEY)];
    review_with(&sandbox, "gemini", &variables, &[]).expect(0);
}

#[test]
#[ignore = "needs .ci/tools"]
fn grok_keeps_its_stored_login() {
    let sandbox = world("grok");
    let mock = Mock::passing(&sandbox);
    let variables = [("GROK_XAI_API_BASE_URL", &*mock.url), ("GROK_CLI_CHAT_PROXY_BASE_URL", &*mock.url)];
    assert_status(review_with(&sandbox, "grok", &variables, &[]), "auth");
    assert!(mock.requests().is_empty());
    let mut login = sandbox.command("grok");
    login.arg("login").envs(variables).env("GROK_AUTH_PROVIDER_COMMAND", format!("echo {KEY}"));
    run(login, "").expect(0);
    review_with(&sandbox, "grok", &variables, &[]).expect(0);
}

#[test]
#[ignore = "needs .ci/tools"]
fn opencode_keeps_its_stored_login_and_takes_no_provider_that_the_user_has_not_chosen() {
    let sandbox = world("opencode");
    let mock = Mock::passing(&sandbox);
    // Its own hosted provider needs no login.
    let settings = json!({"provider": {"opencode": {"options": {"baseURL": mock.url}}}});
    sandbox.write("../home/.config/opencode/opencode.json", settings.to_string());
    let variables = [("OPENCODE_DISABLE_MODELS_FETCH", "true")];
    assert_status(review_with(&sandbox, "opencode", &variables, &[]), "auth").says("opencode auth login");
    assert!(mock.requests().is_empty());

    let settings = json!({"provider": {"anthropic": {"options": {"baseURL": mock.url}}}});
    sandbox.write("../home/.config/opencode/opencode.json", settings.to_string());
    let login = json!({"anthropic": {"type": "api", "key": KEY}});
    sandbox.write("../home/.local/share/opencode/auth.json", login.to_string());
    review_with(&sandbox, "opencode:anthropic/claude-sonnet-4-6", &variables, &[]).expect(0);
}
