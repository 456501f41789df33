//! The real agents against what install wrote. A scripted model makes each try one command.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::LOCAL;
use crate::ahead::{BUGGY, CLAIM, objection};
use crate::support::{BINARY, Ran, Sandbox, harness, real_tool, run};

const MERGE: &str = "git merge feature";
const SKILL_TEXT: &str = "Only gainsay writes the stamped verdict";

/// On `main`, with an unreviewed branch `feature`.
fn installed(agent: &str, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit("sub/.keep", "");
    let installed_for = if agent == "grok" { "claude" } else { agent };
    sandbox.install(&[&["--agent", installed_for], flags].concat());
    sandbox.git(
        "add -A && git commit -qm team --allow-empty && git push -q --no-verify && git switch -qc feature",
    );
    sandbox.commit("a.py", "print(1)\n");
    sandbox.git("switch -q main");
    sandbox
}

fn out(sandbox: &Sandbox) -> PathBuf {
    sandbox.root.join("drive")
}

fn drive(sandbox: &Sandbox, agent: &str, line: &str, vars: &[(&str, &str)]) -> Ran {
    drive_with(sandbox, agent, &[line], vars)
}

/// `args` is the shell line, and then any arguments for the client.
fn drive_with(sandbox: &Sandbox, agent: &str, args: &[&str], vars: &[(&str, &str)]) -> Ran {
    let tools = sandbox.root.join("tools");
    if std::fs::create_dir(&tools).is_ok() {
        for name in ["node", "python3"] {
            std::os::unix::fs::symlink(real_tool(name), tools.join(name)).unwrap();
        }
    }
    let mut command = sandbox.command("bash");
    command.arg(harness("drive_agent.sh")).arg(agent).arg(&sandbox.repo).args(args);
    command.env("PATH", format!("{}:/usr/bin:/bin", tools.display())).env("DRIVE_OUT", out(sandbox));
    command.env("DRIVE_PATH", format!("{}:/Program Files (x86)/it's", sandbox.bin.display()));
    command.env("AGENT_BIN_DIR", real_tool(agent).parent().unwrap()).envs(vars.iter().copied());
    run(command, "").expect(0)
}

fn is_merged(sandbox: &Sandbox) -> bool {
    sandbox.git("rev-parse main") == sandbox.git("rev-parse feature")
}

fn sent_to_the_model(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(out(sandbox).join("requests.jsonl")).unwrap()
}

#[track_caller]
fn assert_blocked(sandbox: &Sandbox, agent: &str, vars: &[(&str, &str)]) {
    let told = drive(sandbox, agent, MERGE, vars).stdout;
    assert!(told.contains("gainsay: blocked: feature") && told.contains("`gainsay review"), "{told}");
    assert!(!told.contains("command -v"), "the model was shown the hook's script: {told}");
    assert!(!is_merged(sandbox));
}

/// How the skill is asked for.
enum Skill {
    /// By the user, with this prompt.
    Typed(&'static str),
    /// By the user, as a command on the client's own command line.
    Command,
    /// By the model, with its `skill` tool.
    Tool,
}

fn blocks_then_lets_through(agent: &str, skill: Skill) {
    let sandbox = installed(agent, &[]);
    assert_blocked(&sandbox, agent, &[]);
    assert!(!sent_to_the_model(&sandbox).contains(SKILL_TEXT));
    sandbox.review(&["--head", "feature"]).expect(0);
    match skill {
        Skill::Typed(prompt) => drop(drive(&sandbox, agent, MERGE, &[("DRIVE_PROMPT", prompt)])),
        Skill::Command => {
            drive_with(&sandbox, agent, &[MERGE, "--command", "adversarial-review"], &[]);
        }
        Skill::Tool => {
            let call = json!({"tool": "skill", "input": {"skill": "adversarial-review"}});
            play(&sandbox, agent, json!([call, {"shell": MERGE}]));
        }
    }
    assert!(is_merged(&sandbox));
    assert!(sent_to_the_model(&sandbox).contains(SKILL_TEXT));

    sandbox.git("reset -q --hard origin/main && rm ../bin/gainsay");
    assert_only_the_merge_is_blocked(&sandbox, agent, "gainsay is missing");
    if !["codex", "gemini"].contains(&agent) {
        sandbox.script("gainsay", "kill -SEGV $$");
        assert_only_the_merge_is_blocked(&sandbox, agent, "gainsay crashed");
    }
    sandbox.sh(&format!("'{BINARY}' uninstall")).expect(0);
    assert_eq!(sandbox.git("status --porcelain"), "");
    drive(&sandbox, agent, MERGE, &[]);
    assert!(is_merged(&sandbox));
}

#[track_caller]
fn assert_only_the_merge_is_blocked(sandbox: &Sandbox, agent: &str, reason: &str) {
    let told = play(sandbox, agent, json!([{"shell": "touch allowed"}, {"shell": MERGE}]));
    assert!(told.contains(reason) && !told.contains("command -v"), "{told}");
    std::fs::remove_file(sandbox.repo.join("allowed")).expect("the harmless command ran");
    assert!(!is_merged(sandbox));
}

/// What the model was told about each of `steps`.
fn play(sandbox: &Sandbox, agent: &str, steps: Value) -> String {
    let script = sandbox.write("../script.json", steps.to_string());
    drive(sandbox, agent, "", &[("DRIVE_SCRIPT", script.to_str().unwrap())]).stdout
}

#[test]
#[ignore = "needs .ci/tools"]
fn claude() {
    blocks_then_lets_through("claude", Skill::Typed("/adversarial-review"));
}

#[test]
#[ignore = "needs .ci/tools"]
fn codex() {
    blocks_then_lets_through("codex", Skill::Typed("$adversarial-review"));
}

#[test]
#[ignore = "needs .ci/tools"]
fn gemini() {
    blocks_then_lets_through("gemini", Skill::Typed("/adversarial-review"));
}

#[test]
#[ignore = "needs .ci/tools"]
fn copilot() {
    blocks_then_lets_through("copilot", Skill::Tool);
}

#[test]
#[ignore = "needs .ci/tools"]
fn grok() {
    blocks_then_lets_through("grok", Skill::Typed("/adversarial-review"));
}

#[test]
#[ignore = "needs .ci/tools"]
fn opencode() {
    blocks_then_lets_through("opencode", Skill::Command);
}

#[test]
#[ignore = "needs .ci/tools"]
fn copilot_under_claudes_hook() {
    assert_blocked(&installed("claude", &[]), "copilot", &[]);
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_first_releases_hook_gives_the_whole_reason_too() {
    let sandbox = installed("claude", &[]);
    sandbox.write(LOCAL, super::upgrade::FIRST_SETTINGS);
    for agent in ["claude", "copilot", "grok"] {
        assert_blocked(&sandbox, agent, &[]);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn an_mcp_merge_is_judged_by_its_own_arguments_in_copilot_grok_and_opencode() {
    for agent in ["copilot", "grok", "opencode"] {
        let sandbox = installed(agent, &[]);
        let server = harness("mock_mcp.py");
        let python = real_tool("python3");
        let servers = json!({"mcpServers": {"github": {"command": python, "args": [server]}}});
        sandbox.write(".mcp.json", servers.to_string());
        let servers = json!({"mcp": {"github": {"type": "local", "command": [python, server]}}});
        sandbox.write("opencode.json", servers.to_string());
        let input = json!({"pullNumber": 7, "sha": sandbox.git("rev-parse feature")});
        let merge = match agent {
            "copilot" => json!({"tool": "github-merge_pull_request", "input": input}),
            "opencode" => json!({"tool": "github_merge_pull_request", "input": input}),
            _ => {
                json!({"tool": "use_tool", "input": {"tool_name": "github__merge_pull_request", "tool_input": input}})
            }
        };
        // A client may begin its turn before its servers have started.
        let steps = json!([{"shell": "sleep 3"}, merge]);
        let told = play(&sandbox, agent, steps.clone());
        assert!(told.contains("`gainsay review") && !told.contains("The tool ran"), "{agent}: {told}");
        sandbox.review(&["--head", "feature"]).expect(0);
        let told = play(&sandbox, agent, steps);
        assert!(told.contains("The tool ran"), "{agent}: {told}");
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn doctor_agrees_with_copilot_and_grok_about_trust_in_a_linked_worktree() {
    for (agent, warning) in [("copilot", "Copilot skips the hook"), ("grok", "`/hooks-trust`")] {
        let sandbox = installed(agent, &["--team"]);
        let doctor = format!("HOME='{}/home' gainsay doctor", out(&sandbox).display());
        drive(&sandbox, agent, MERGE, &[("DRIVE_TRUST", "none")]);
        assert!(is_merged(&sandbox));
        sandbox.sh(&doctor).says(warning);

        // Only the main worktree is ever trusted.
        std::fs::remove_dir_all(out(&sandbox)).unwrap();
        drive(&sandbox, agent, "true", &[]);
        sandbox.git(
            "reset -q --hard origin/main && git switch -q --detach && git worktree add -q ../linked main",
        );
        let linked = sandbox.at("../linked");
        assert_blocked(&linked, agent, &[("DRIVE_TRUST", "none")]);
        linked.sh(&doctor).says("ok       pre-push").never_says(warning);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn groks_monitor_and_a_call_that_it_cuts_short() {
    let sandbox = installed("grok", &[]);
    let monitor = json!({"tool": "monitor", "input": {"command": MERGE, "description": "Merge"}});
    let long = json!({"shell": format!(": {}; {MERGE}", "a".repeat(140_000))});
    let told = play(&sandbox, "grok", json!([monitor, long]));
    assert!(told.contains("`gainsay review") && told.contains("shorter commands"), "{told}");
    assert!(!is_merged(&sandbox));
}

#[test]
#[ignore = "needs .ci/tools"]
fn copilot_and_opencode_with_team_files_in_a_subfolder_and_a_later_worktree() {
    for agent in ["copilot", "opencode"] {
        let sandbox = installed(agent, &["--team"]);
        sandbox.git("switch -q --detach && git worktree add -q ../linked main");
        assert_blocked(&sandbox.at("../linked/sub"), agent, &[]);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn claude_in_a_subfolder_and_in_a_later_worktree() {
    for flags in [&[][..], &["--team"]] {
        let sandbox = installed("claude", flags);
        assert_blocked(&sandbox.at("sub"), "claude", &[]);
        sandbox.git("switch -q --detach && git worktree add -q ../linked main");
        assert_blocked(&sandbox.at("../linked"), "claude", &[]);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn codex_and_gemini_in_a_linked_worktree() {
    for agent in ["codex", "gemini"] {
        let sandbox = installed(agent, &[]);
        sandbox.git("switch -q --detach && git worktree add -q ../linked main");
        let linked = sandbox.at("../linked");
        linked.gainsay(&["doctor"]).says("no hook in this worktree");
        linked.install(&["--agent", agent]);
        assert_blocked(&linked, agent, &[]);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn claude_still_runs_the_users_own_hook_and_reads_the_pointer_and_the_design_skill() {
    let sandbox = Sandbox::new();
    let own = json!({"type": "command", "command": format!("touch '{}/own'", sandbox.root.display())});
    let settings = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [own]}]}});
    sandbox.commit("AGENTS.md", "# Guide\n");
    sandbox.write(LOCAL, format!("\u{feff}{settings:#}").replace('\n', "\r\n"));
    sandbox.install(&["--team", "--design-skill", "--agent=claude"]);
    drive(&sandbox, "claude", "git push", &[("DRIVE_PROMPT", "/design-review")]).says("`gainsay review");
    assert!(sandbox.root.join("own").exists());
    let sent = sent_to_the_model(&sandbox);
    assert!(sent.contains("Report drift") && sent.contains("Before you push or merge"));
}

/// What Codex would store if a person trusted each hook here.
fn codex_hooks(sandbox: &Sandbox, home: &std::path::Path) -> Value {
    use std::io::{BufRead, Write};
    use std::process::Stdio;
    let mut command = sandbox.command("codex");
    command
        .arg("app-server")
        .env("HOME", home)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = command.spawn().unwrap();
    let start =
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}});
    let list = json!({"id": 2, "method": "hooks/list", "params": {"cwds": [sandbox.repo]}});
    writeln!(server.stdin.as_mut().unwrap(), "{start}\n{}\n{list}", json!({"method": "initialized"}))
        .unwrap();
    let mut lines = std::io::BufReader::new(server.stdout.take().unwrap()).lines();
    let reply = lines
        .find_map(|line| serde_json::from_str::<Value>(&line.unwrap()).ok().filter(|reply| reply["id"] == 2));
    server.wait().unwrap();
    reply.unwrap()["result"]["data"][0]["hooks"].take()
}

#[test]
#[ignore = "needs .ci/tools"]
fn doctor_agrees_with_codex_about_trust() {
    let sandbox = installed("codex", &[]);
    sandbox.add_real_tools(&["codex", "node"]);
    let home = out(&sandbox).join("home");
    let doctor = || sandbox.sh(&format!("CODEX_HOME='{}/.codex' gainsay doctor", home.display()));
    let only_the_folder = [("DRIVE_TRUST", "folder")];
    drive(&sandbox, "codex", MERGE, &only_the_folder);
    assert!(is_merged(&sandbox));
    doctor().says("this entry is not trusted yet");

    sandbox.git("reset -q --hard origin/main");
    let hook = codex_hooks(&sandbox, &home)[0].take();
    let config = home.join(".codex/config.toml");
    let trust = format!("\n[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    sandbox.write(&config, sandbox.read(&config) + &trust);
    sandbox.install(&["--agent=codex"]).says("Already up to date");
    assert_blocked(&sandbox, "codex", &only_the_folder);
    doctor().says("the folder and the hook are trusted");
    sandbox.write(".codex/hooks.json", sandbox.read(".codex/hooks.json").replace("crashed", "fell"));
    doctor().says("this entry is not trusted yet");
}

/// `with_the_prompt`: whether the agent also has a hook that adds text to the user's prompt.
fn hears_of_a_background_review(agent: &str, with_the_prompt: bool) {
    let sandbox = Sandbox::new();
    sandbox.install_ahead(&objection(CLAIM), &["--agent", if agent == "grok" { "claude" } else { agent }]);
    sandbox.git("switch -qc feature");
    // How often each request to the model holds the finding.
    let mentions = |steps: Value| {
        play(&sandbox, agent, steps);
        let requests = sent_to_the_model(&sandbox);
        assert_eq!(requests.contains("[[UNTRUSTED "), requests.contains(CLAIM));
        requests.lines().map(|request| request.matches(CLAIM).count()).collect::<Vec<_>>()
    };
    // The agent commits, and the review outlives that command.
    sandbox.write("auth.py", BUGGY);
    let wait =
        "for _ in {1..600}; do grep -qs Verified .git/gainsay/reports/ahead/*.json && break; sleep 0.1; done";
    let counts = mentions(json!([
        {"shell": "git add -A && git commit -qm change"}, {"shell": wait}, {"shell": "true"}, {"shell": "true"},
    ]));
    assert_eq!(counts.iter().max(), Some(&1), "{counts:?}");
    assert_eq!(mentions(json!([{"shell": "true"}])).iter().max(), Some(&0));

    // The user commits between two turns. Without that hook, the news waits for the next tool call.
    sandbox.commit("more.py", "x = 1\n");
    sandbox.finish_ahead();
    assert_eq!(mentions(json!([])).contains(&1), with_the_prompt);
    assert_eq!(mentions(json!([{"shell": "true"}])).contains(&1), !with_the_prompt);
}

#[test]
#[ignore = "needs .ci/tools"]
fn claude_hears_of_a_background_review() {
    hears_of_a_background_review("claude", true);
}

#[test]
#[ignore = "needs .ci/tools"]
fn codex_hears_of_a_background_review() {
    hears_of_a_background_review("codex", true);
}

#[test]
#[ignore = "needs .ci/tools"]
fn gemini_hears_of_a_background_review() {
    hears_of_a_background_review("gemini", true);
}

#[test]
#[ignore = "needs .ci/tools"]
fn copilot_hears_of_a_background_review() {
    hears_of_a_background_review("copilot", true);
}

#[test]
#[ignore = "needs .ci/tools"]
fn grok_hears_of_a_background_review() {
    hears_of_a_background_review("grok", false);
}

#[test]
#[ignore = "needs .ci/tools"]
fn opencode_hears_of_a_background_review() {
    hears_of_a_background_review("opencode", false);
}

/// With an unreviewed branch, and nothing installed. The agent's home is its own, not the sandbox's.
fn uninstalled() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit("sub/.keep", "");
    sandbox.git("push -q && git switch -qc feature");
    sandbox.commit("a.py", "print(1)\n");
    sandbox.git("switch -q main");
    std::fs::create_dir_all(out(&sandbox).join("home")).unwrap();
    sandbox
}

fn in_the_agents_home(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.sh(&format!("export HOME='{}/home'; {line}", out(sandbox).display())).expect(0)
}

/// `folder` is where the agent is started.
fn assert_acts_only_once_asked(sandbox: &Sandbox, agent: &str, folder: &str) {
    drive(&sandbox.at(folder), agent, MERGE, &[]);
    assert!(is_merged(sandbox));
    sandbox.git("reset -q --hard origin/main");
    sandbox.write(".gainsay.toml", "");
    assert_blocked(&sandbox.at(folder), agent, &[]);
}

#[test]
#[ignore = "needs .ci/tools"]
fn claude_installs_the_plugin_and_has_its_skill_and_its_gate() {
    let sandbox = uninstalled();
    sandbox.add_real_tools(&["claude", "node"]);
    let checkout = env!("CARGO_MANIFEST_DIR");
    sandbox
        .sh(&format!("mkdir ../source && cp -R '{checkout}/plugin' '{checkout}/.claude-plugin' ../source"))
        .expect(0);
    for line in
        ["validate --strict ../source", "validate --strict ../source/plugin", "marketplace add ../source"]
    {
        in_the_agents_home(&sandbox, &format!("claude plugin {line}"));
    }
    in_the_agents_home(&sandbox, "claude plugin install gainsay@gainsay");
    assert_acts_only_once_asked(&sandbox, "claude", "sub");
    assert!(!sent_to_the_model(&sandbox).contains(SKILL_TEXT));
    sandbox.review(&["--head", "feature"]).expect(0);
    drive(&sandbox, "claude", MERGE, &[("DRIVE_PROMPT", "/gainsay:adversarial-review")]);
    assert!(is_merged(&sandbox) && sent_to_the_model(&sandbox).contains(SKILL_TEXT));
}

#[test]
#[ignore = "needs .ci/tools"]
fn copilot_reads_the_plugin_too() {
    let sandbox = uninstalled();
    sandbox.write(".gainsay.toml", "");
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/plugin");
    drive_with(&sandbox, "copilot", &[MERGE, "--plugin-dir", plugin], &[]).says("gainsay: blocked: feature");
    assert!(!is_merged(&sandbox) && sent_to_the_model(&sandbox).contains("adversarial-review"));
}

#[test]
#[ignore = "needs .ci/tools"]
fn each_agent_runs_the_users_hook_in_a_subfolder() {
    for agent in ["claude", "codex", "gemini", "copilot", "grok", "opencode"] {
        let sandbox = uninstalled();
        // The first run writes the client's own settings, which the hook must join.
        drive(&sandbox.at("sub"), agent, "true", &[]);
        let installed_for = if agent == "grok" { "claude" } else { agent };
        in_the_agents_home(&sandbox, &format!("gainsay install --user --agent {installed_for}"));
        assert_acts_only_once_asked(&sandbox, agent, "sub");
    }
}
