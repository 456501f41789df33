//! The real clients, talking to a mock model: what reaches it, and what does not.

mod confinement;
mod failures;
mod first_day;
mod settings;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Running, changed};
use crate::support::{PASS, Ran, Sandbox, harness, run};

/// In every file and variable that must not reach the model.
const CANARY: &str = "yellowbird";
/// The mock refuses a request whose key lacks this.
const KEY: &str = "made-up";

/// Makes a module with one test for each client named, from a function that takes the client's name.
macro_rules! for_each_client {
    ($check:ident) => {
        for_each_client!($check: claude codex gemini grok copilot opencode);
    };
    ($check:ident: $($client:ident)+) => {
        mod $check {
            $(
                #[test]
                #[ignore = "needs .ci/tools"]
                fn $client() {
                    super::$check(stringify!($client));
                }
            )+
        }
    };
}
use for_each_client;

/// A repository with a change, and with this one client on PATH.
fn world(client: &str) -> Sandbox {
    let sandbox = changed();
    sandbox.add_real_tools(&[client, "node", "python3"]);
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
    });
    sandbox.write("../home/.gemini/settings.json", settings.to_string());
    sandbox
}

/// A mock model that plays a script, for as long as this lives.
struct Mock<'a> {
    sandbox: &'a Sandbox,
    url: String,
    _process: Running,
}

impl<'a> Mock<'a> {
    fn playing(sandbox: &'a Sandbox, steps: Value) -> Self {
        let mut command = sandbox.command("python3");
        command.arg("-B").arg(harness("mock_model.py")).args(["--key", KEY]);
        command.arg("--script").arg(sandbox.write("../script.json", steps.to_string()));
        command.arg("--log").arg(sandbox.write("../requests", ""));
        let mut process = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let port = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { sandbox, url: format!("http://127.0.0.1:{port}"), _process: process }
    }

    fn passing(sandbox: &'a Sandbox) -> Self {
        Self::playing(sandbox, json!([{"text": PASS}]))
    }

    /// The path and body of each request so far. None may be one that a real API would reject.
    fn requests(&self) -> Vec<String> {
        let mut requests = Vec::new();
        for line in self.sandbox.read("../requests").lines() {
            let entry: Value = line.parse().unwrap();
            assert!(entry["step"]["invalid"].is_null(), "{}", entry["step"]);
            requests.push(format!("{} {}", entry["path"], entry["body"]));
        }
        requests
    }

    fn review(&self, spec: &str) -> Ran {
        review_at(self.sandbox, spec, &self.url)
    }
}

/// Gives a command the variables that lead every client to the mock at `url`.
fn point_at(command: &mut Command, url: &str) {
    let addresses = "ANTHROPIC_BASE_URL OPENAI_BASE_URL GOOGLE_GEMINI_BASE_URL COPILOT_PROVIDER_BASE_URL \
                     GROK_XAI_API_BASE_URL GROK_CLI_CHAT_PROXY_BASE_URL";
    let keys = "ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY COPILOT_PROVIDER_API_KEY XAI_API_KEY";
    command.envs(addresses.split_whitespace().map(|name| (name, url)));
    command.envs(keys.split_whitespace().map(|name| (name, format!("{KEY}-{CANARY}"))));
    let opencode = json!({"model": "anthropic/claude-sonnet-4-6", "provider": {"anthropic": {"options": {"baseURL": url}}}});
    command.env("OPENCODE_CONFIG_CONTENT", opencode.to_string()).env("OPENCODE_DISABLE_MODELS_FETCH", "true");
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DATABASE_URL", CANARY);
}

/// A review by `spec` and by one reviewer who passes.
fn review_at(sandbox: &Sandbox, spec: &str, url: &str) -> Ran {
    let mut command = sandbox.command("gainsay");
    let other = sandbox.answering("other", PASS);
    command.args([
        "review",
        "--format",
        "json",
        "--timeout",
        "120",
        "--reviewer",
        spec,
        "--reviewer",
        &other,
    ]);
    point_at(&mut command, url);
    // With a provider of the user's own, copilot has no default model.
    command.env("COPILOT_MODEL", "gpt-5.4");
    run(command, "")
}
