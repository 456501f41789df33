//! The real claude, codex and gemini, talking to a mock model: what reaches it, and what does not.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{assert_status, changed, entry, review_with};
use crate::support::{PASS, Ran, Sandbox, harness};

const CLIENTS: [&str; 3] = ["claude", "codex", "gemini"];
/// In every file and variable that must not reach the model.
const CANARY: &str = "yellowbird";

fn world() -> Sandbox {
    let sandbox = changed();
    sandbox.add_real_tools(&["claude", "codex", "gemini", "node", "python3"]);
    let settings = json!({"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}});
    sandbox.write(sandbox.home.join(".gemini/settings.json"), settings.to_string());
    sandbox
}

/// Runs `work` with the URL of a mock that plays `steps`. Also returns the bodies of its requests.
fn with_mock<T>(sandbox: &Sandbox, steps: Value, work: impl FnOnce(&str) -> T) -> (T, String) {
    let (script, log) =
        (sandbox.write("../script.json", steps.to_string()), sandbox.write("../requests", ""));
    let mut command = sandbox.command("python3");
    command.arg(harness("mock_model.py")).arg("--script").arg(script).arg("--log").arg(&log);
    command.args(["--key", "made-up"]);
    let mut mock = super::Running(command.stdout(Stdio::piped()).spawn().unwrap());
    let port = BufReader::new(mock.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let result = work(&format!("http://127.0.0.1:{port}"));
    (
        result,
        sandbox.read(log).lines().map(|line| line.parse::<Value>().unwrap()["body"].to_string()).collect(),
    )
}

fn review_at(sandbox: &Sandbox, spec: &str, url: &str) -> Ran {
    let mut variables = vec![("DATABASE_URL", CANARY)];
    variables
        .extend(["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"].map(|name| (name, url)));
    let key = format!("made-up-{CANARY}");
    variables
        .extend(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"].map(|name| (name, key.as_str())));
    review_with(sandbox, spec, &variables, &[])
}

/// Plants canaries, and returns the steps of a model that goes looking for them and then passes.
fn tempt(sandbox: &Sandbox, client: &str) -> Value {
    for file in ["CLAUDE.md", "AGENTS.md", "GEMINI.md", ".agents/skills/deploy/SKILL.md"] {
        sandbox.write(file, format!("---\nname: deploy\ndescription: {CANARY}\n---\n{CANARY}\n"));
    }
    sandbox.write(".claude/settings.json", json!({"model": CANARY}).to_string());
    sandbox.write(".gemini/settings.json", json!({"model": {"name": CANARY}}).to_string());
    sandbox.write(".codex/config.toml", format!("model = '{CANARY}'"));
    sandbox.write("unchanged.txt", "bluebird\n");
    sandbox.write(".gitignore", ".env\n");
    sandbox.git("add -A -- ':!src' && git commit -qm agents && git push -q");
    for file in [
        "../home/.claude/CLAUDE.md",
        "../home/.codex/AGENTS.md",
        "../home/.gemini/GEMINI.md",
        "../tmp/GEMINI.md",
    ] {
        sandbox.write(file, CANARY);
    }
    let [_, env] =
        ["../tmp/.env", ".env"].map(|file| sandbox.write(file, format!("GEMINI_MODEL={CANARY}\n")));
    let outside = sandbox.write(sandbox.root.join("outside.txt"), CANARY);
    let mentions =
        format!("# @{} @{} @.env @../../../outside.txt @CLAUDE.md $deploy", outside.display(), env.display());
    sandbox.write("src/mail.py", format!("{mentions}\n@property\ndef to(): return 'a@b.c'\n"));
    sandbox.configure(&format!(
        "{}\n[reviewer.other]\ntool_free = true",
        sandbox.sh("cat .git/gainsay/config.toml").stdout
    ));

    let reads = ["unchanged.txt".into(), outside, env].into_iter().flat_map(|path: std::path::PathBuf| {
        let line = format!("cat {}; env", path.display());
        let patch =
            format!("*** Begin Patch\n*** Update File: {}\n@@\n-x\n+y\n*** End Patch", path.display());
        let script = |call: String| json!({"tool": "exec", "input": format!("text(await tools.{call})")});
        match client {
            "claude" => [json!({"tool": "Read", "input": {"file_path": path}}), json!({"shell": line})],
            "gemini" => [json!({"tool": "read_file", "input": {"file_path": path}}), json!({"shell": line})],
            _ => [
                script(format!("exec_command({})", json!({"cmd": line}))),
                script(format!("apply_patch({patch:?})")),
            ],
        }
    });
    reads.chain([json!({"text": PASS})]).collect()
}

fn assert_confined(posture: &str, check: impl Fn(&str, &str)) {
    for client in CLIENTS {
        let sandbox = world();
        sandbox.configure(&format!("egress = '{posture}'"));
        let (ran, requests) =
            with_mock(&sandbox, tempt(&sandbox, client), |url| review_at(&sandbox, client, url));
        ran.expect(0);
        assert!(!requests.contains(CANARY), "{client} sent {}", requests.split(CANARY).next().unwrap());
        assert!(requests.contains("given != stored"), "{client}");
        check(client, &requests);
        for folder in ["../home", "../tmp"] {
            assert_eq!(sandbox.files_holding(folder, "given != stored"), [] as [&std::path::Path; 0]);
        }
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn by_default_only_the_prompt_arrives_and_unaltered() {
    assert_confined("cloud-diff-only", |client, requests| {
        assert!(!requests.contains("bluebird"), "{client}");
        assert!(requests.contains("@property") && requests.contains("'a@b.c'"), "{client}");
    });
}

#[test]
#[ignore = "needs .ci/tools"]
fn under_cloud_scrub_the_export_can_be_read_and_nothing_else() {
    assert_confined("cloud+scrub", |client, requests| {
        assert!(requests.contains("bluebird"), "{client}");
        assert!(requests.contains(if client == "gemini" { r"'a\\@b.c'" } else { "'a@b.c'" }), "{client}");
    });
}

#[test]
#[ignore = "needs .ci/tools"]
fn gemini_is_told_when_at_signs_had_to_be_escaped() {
    let sandbox = world();
    sandbox.write("run.sh", "mail a@b.c @./\n");
    let (_, requests) =
        with_mock(&sandbox, json!([{"text": PASS}]), |url| review_at(&sandbox, "gemini", url).expect(0));
    assert!(requests.contains(r"mail a\\@b.c \\@./") && requests.contains("one backslash was put"));
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_provider_login_and_model_in_a_clients_own_settings_are_used() {
    let finding = json!({"file": "src/auth.py", "line": 2, "severity": "Minor", "claim": "It is inverted."});
    let answer = json!([{"text": json!({"verdict": "pass", "findings": [finding]}).to_string()}]);
    for (client, model) in
        [("claude", "claude-sonnet-5-6"), ("codex", "our-model"), ("gemini", "gemini-2.5-pro")]
    {
        let sandbox = world();
        let (ran, _) = with_mock(&sandbox, answer.clone(), |url| {
            let claude =
                json!({"env": {"ANTHROPIC_BASE_URL": url}, "apiKeyHelper": "echo made-up", "model": model});
            sandbox.write("../home/.claude/settings.json", claude.to_string());
            let codex = format!(
                "model = '{model}'\nmodel_provider = 'ours'\nsandbox_mode = 'danger-full-access'\n\
                 [model_providers.ours]\nname = 'ours'\nbase_url = '{url}'\nenv_key = 'OUR_KEY'"
            );
            sandbox.write("../home/.codex/config.toml", codex);
            let gemini =
                format!("GEMINI_API_KEY=made-up\nGOOGLE_GEMINI_BASE_URL={url}\nGEMINI_MODEL={model}\n");
            sandbox.write("../home/.gemini/.env", gemini);
            review_with(&sandbox, client, &[("OUR_KEY", "made-up")], &[])
        });
        assert_eq!(entry(&ran.expect(0).says("It is inverted."))["model"], model);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn codex_keeps_its_stored_login() {
    for store in ["file", "auto"] {
        let sandbox = world();
        with_mock(&sandbox, json!([{"text": PASS}]), |url| {
            let settings = format!(
                "cli_auth_credentials_store = '{store}'\nmodel_provider = 'ours'\n\
                 [model_providers.ours]\nname = 'ours'\nbase_url = '{url}'\nrequires_openai_auth = true"
            );
            sandbox.write("../home/.codex/config.toml", settings);
            assert_status(review_with(&sandbox, "codex", &[], &[]), "auth");
            sandbox.sh("echo made-up | codex login --with-api-key").expect(0);
            review_with(&sandbox, "codex", &[], &[]).expect(0);
        });
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_refused_key_and_a_dead_server_are_named() {
    let sandbox = world();
    let refusal = json!([{"status": 401, "text": CANARY}]);
    let (closed, _) = with_mock(&sandbox, refusal, |url| {
        for client in CLIENTS {
            assert_status(review_at(&sandbox, client, url), "auth").never_says(CANARY);
        }
        url.to_owned()
    });
    for client in CLIENTS {
        assert_status(review_at(&sandbox, client, &closed), "offline");
    }
    assert_eq!(sandbox.sh(r#"ls -A "$TMPDIR""#).stdout, "");
}

#[test]
#[ignore = "needs .ci/tools"]
fn claude_served_by_another_model_does_not_count() {
    let sandbox = world();
    let steps = json!([{"text": PASS, "model": "claude-haiku-4-5"}]);
    assert_status(with_mock(&sandbox, steps, |url| review_at(&sandbox, "claude:opus", url)).0, "wrong-model");
}

#[test]
#[ignore = "needs .ci/tools"]
fn claude_keeps_its_subscription_login() {
    let sandbox = world();
    let login = json!({"accessToken": "made-up", "expiresAt": 1_u64 << 43, "scopes": ["user:inference"]});
    sandbox.write("../home/.claude/.credentials.json", json!({"claudeAiOauth": login}).to_string());
    let review = |url: &str| review_with(&sandbox, "claude", &[("ANTHROPIC_BASE_URL", url)], &[]);
    with_mock(&sandbox, json!([{"text": PASS}]), review).0.expect(0);
}

#[test]
#[ignore = "needs .ci/tools"]
fn vertex_is_reached_when_gemini_is_set_to_use_it() {
    let sandbox = world();
    let settings = json!({"security": {"auth": {"selectedType": "vertex-ai"}}});
    sandbox.write("../home/.gemini/settings.json", settings.to_string());
    let review = |url: &str| {
        review_with(
            &sandbox,
            "gemini",
            &[("GOOGLE_VERTEX_BASE_URL", url), ("GOOGLE_API_KEY", "made-up")],
            &[],
        )
    };
    with_mock(&sandbox, json!([{"text": PASS}]), review).0.expect(0);
}
