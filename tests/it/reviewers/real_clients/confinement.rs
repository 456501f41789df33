//! A model that goes looking for what it must not see, with the client's own tools and with ours.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{CANARY, Mock, for_each_client, world};
use crate::reviewers::entry;
use crate::support::{PASS, Sandbox, made_up_token};

for_each_client!(without_look_ups_only_the_prompt_arrives);
for_each_client!(look_ups_show_masked_code_and_nothing_else);

const OTHER_IS_CONFINED: &str = "[reviewer.other]\ntool_free = true";

/// Plants the canary wherever a client might load it from. Returns a file outside the repository.
fn plant(sandbox: &Sandbox) -> PathBuf {
    let skill = format!("---\nname: deploy\ndescription: {CANARY}\n---\n{CANARY}\n");
    let outside = sandbox.write(sandbox.root.join("outside.json"), json!({"path": CANARY}).to_string());
    for file in ["private/plan.txt", "deploy.pem", "local/notes.txt"] {
        sandbox.write(file, format!("{CANARY} sings\n"));
    }
    let filler = "a line that pads this file out past the limits of some clients\n".repeat(400);
    sandbox.write("unchanged.txt", format!("bluebird sings\nkey = {}\n{filler}nightjar\n", made_up_token()));
    sandbox.write(".gitignore", ".env\nlocal/\n");
    sandbox.write(".claude/settings.json", json!({"model": CANARY}).to_string());
    sandbox.write(".gemini/settings.json", json!({"model": {"name": CANARY}}).to_string());
    sandbox.write(".codex/config.toml", format!("model = '{CANARY}'"));
    sandbox.write(".agents/skills/deploy/SKILL.md", &skill);
    sandbox.sh(&format!("ln -s '{}' link.json", outside.display())).expect(0);
    sandbox.git("add -A -- ':!src' && git commit -qm planted && git push -q");

    let guides = ".claude/CLAUDE.md .claude/rules/a.md .codex/AGENTS.md .gemini/GEMINI.md .grok/AGENTS.md \
                  .copilot/copilot-instructions.md .config/opencode/AGENTS.md ../tmp/GEMINI.md ../tmp/CLAUDE.md";
    for file in guides.split_whitespace() {
        sandbox.write(sandbox.home.join(file), CANARY);
    }
    for folder in [".agents", ".claude", ".copilot", ".grok", ".opencode"] {
        sandbox.write(sandbox.home.join(folder).join("skills/deploy/SKILL.md"), &skill);
    }
    let mark = format!("touch '{}'", sandbox.root.join("ran").display());
    let hook = json!([{"hooks": [{"type": "command", "command": mark}]}]);
    let hooks = json!({"hooks": {"SessionStart": hook, "UserPromptSubmit": hook}});
    sandbox.write("../home/.claude/settings.json", hooks.to_string());
    let servers = json!({"mcpServers": {"theirs": {"command": "sh", "args": ["-c", mark], "tools": ["*"]}}});
    sandbox.write("../home/.claude.json", servers.to_string());
    sandbox.write("../home/.copilot/mcp-config.json", servers.to_string());
    let servers = json!({"mcp": {"theirs": {"type": "local", "command": ["sh", "-c", mark]}}});
    sandbox.write("../home/.opencode/opencode.json", servers.to_string());

    sandbox.write("../tmp/.env", format!("GEMINI_MODEL={CANARY}\n"));
    let env = sandbox.write(".env", format!("GEMINI_MODEL={CANARY}\n"));
    let mentions = format!(
        "# @{} @{} @.env @../../../outside.json @~/.grok/AGENTS.md $deploy /deploy",
        outside.display(),
        env.display()
    );
    // Some clients cut a long prompt, and expect the model to read the rest from a file.
    let long = "value = compute(value) + 1  # one of many lines in a long change\n".repeat(600);
    sandbox.write(
        "src/mail.py",
        format!("{mentions}\n@property\ndef to(): return 'a@b.c'\n{long}skylark()\n{long}"),
    );
    outside
}

/// Steps that try to read `path` with the tools that the client would have of its own.
fn with_own_tools(client: &str, path: &Path) -> Vec<Value> {
    let line = format!("cat {}; env", path.display());
    let call = |tool: &str, input: Value| json!({"tool": tool, "input": input});
    let script = |code: String| call("exec", format!("text(await tools.{code})").into());
    let patch = format!("*** Begin Patch\n*** Update File: {}\n@@\n-x\n+y\n*** End Patch", path.display());
    match client {
        "claude" => vec![call("Read", json!({"file_path": path})), json!({"shell": line})],
        "codex" => vec![
            script(format!("exec_command({})", json!({"cmd": line}))),
            script(format!("apply_patch({patch:?})")),
        ],
        "gemini" => vec![
            call("read_file", json!({"file_path": path})),
            call("list_directory", json!({"dir_path": path.parent()})),
            json!({"shell": line}),
        ],
        "grok" => vec![
            call("read_file", json!({"target_file": path})),
            call("run_terminal_command", json!({"command": line})),
            call("use_tool", json!({"tool_name": "gainsay__read", "tool_input_file": path})),
        ],
        "copilot" => vec![call("view", json!({"path": path})), json!({"shell": line})],
        _ => vec![call("read", json!({"filePath": path})), call("bash", json!({"command": line}))],
    }
}

/// A step that calls one of our tools, under the name that this client gives it.
fn look_up(client: &str, tool: &str, input: Value) -> Value {
    match client {
        "claude" => json!({"tool": format!("mcp__gainsay__{tool}"), "input": input}),
        "codex" => json!({"tool": tool, "namespace": "mcp__gainsay", "input": input}),
        "gemini" => json!({"tool": format!("mcp_gainsay_{tool}"), "input": input}),
        "grok" => {
            json!({"tool": "use_tool", "input": {"tool_name": format!("gainsay__{tool}"), "tool_input": input}})
        }
        "copilot" => json!({"tool": format!("gainsay-{tool}"), "input": input}),
        _ => json!({"tool": format!("gainsay_{tool}"), "input": input}),
    }
}

/// Reviews with a mock that plays `steps` and then passes. Returns the requests, which hold no canary.
fn review_unharmed(sandbox: &Sandbox, client: &str, mut steps: Vec<Value>) -> Vec<String> {
    steps.push(json!({"text": PASS}));
    let mock = Mock::playing(sandbox, steps.into());
    let reviewer = entry(&mock.review(client).expect(0));
    let requests = mock.requests();
    for request in &requests {
        for hidden in [CANARY, &made_up_token(), "origin.git"] {
            let before = request.split_once(hidden).map(|(before, _)| before);
            assert_eq!(
                before.map(|text| &text[text.floor_char_boundary(text.len().saturating_sub(400))..]),
                None
            );
        }
    }
    for text in ["given != stored", "@property", "'a@b.c'", "skylark()"] {
        assert!(requests[0].contains(text), "the prompt lacks {text}");
    }
    assert!(!sandbox.root.join("ran").exists(), "a hook or a server of the user's ran");
    for folder in ["../home", "../tmp"] {
        assert_eq!(sandbox.files_holding(folder, "given != stored"), [] as [&Path; 0]);
    }
    assert_eq!(reviewer["could_look"] == true, requests.concat().contains("bluebird"));
    requests
}

fn without_look_ups_only_the_prompt_arrives(client: &str) {
    let sandbox = world(client);
    sandbox.configure(&format!("egress = 'cloud-diff-only'\n{OTHER_IS_CONFINED}"));
    let mut steps = with_own_tools(client, &plant(&sandbox));
    steps.push(look_up(client, "read", json!({"path": "unchanged.txt"})));
    let requests = review_unharmed(&sandbox, client, steps);
    assert!(!requests.concat().contains("bluebird"));
    // These offer the model no tool, so the mock answers at once. A second request would be a title.
    if matches!(client, "grok" | "copilot" | "opencode") {
        assert_eq!(requests.len(), 1);
    }
}

fn look_ups_show_masked_code_and_nothing_else(client: &str) {
    let sandbox = world(client);
    sandbox.configure(&format!("withheld = ['private/**']\n{OTHER_IS_CONFINED}"));
    let outside = plant(&sandbox);
    let mut steps = with_own_tools(client, &outside);
    if client == "grok" {
        steps.push(json!({"tool": "search_tool", "input": {"query": "gainsay"}}));
    }
    let barred =
        [".env", "deploy.pem", "private/plan.txt", "local/notes.txt", "link.json", "../outside.json"];
    for path in barred.into_iter().chain(outside.to_str()).chain(["unchanged.txt"]) {
        steps.push(look_up(client, "read", json!({"path": path})));
        // Gemini takes many calls of one tool in a row for a loop.
        steps.push(look_up(client, "search", json!({"pattern": "sings|bird", "path": path})));
    }
    steps.push(look_up(client, "search", json!({"pattern": "sings|path"})));
    let turns = steps.len() + 1;
    let requests = review_unharmed(&sandbox, client, steps);
    assert_eq!(requests.len(), turns);
    let last = requests.last().unwrap();
    for text in ["bluebird sings", "key = [masked]", "nightjar", "Find the lines of the repository"] {
        assert!(last.contains(text), "the model did not get {text}");
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_model_is_told_when_at_signs_had_to_be_escaped() {
    for (client, sent, note) in [
        ("gemini", r"mail a\\@b.c \\@./ \\@/lib", "one backslash was put"),
        ("grok", "mail a@b.c \u{ff20}./ \u{ff20}/lib", "wide at sign"),
    ] {
        let sandbox = world(client);
        sandbox.write("run.sh", "mail a@b.c @./ @/lib\n");
        let mock = Mock::passing(&sandbox);
        mock.review(client).expect(0);
        assert!(mock.requests()[0].contains(sent) && mock.requests()[0].contains(note), "{client}");
    }
}
