//! `doctor`, and the summary that ends an install.

use super::LOCAL;
use crate::support::{PASS, Sandbox, printed_command};

fn healthy() -> Sandbox {
    let sandbox = Sandbox::new();
    let [a, b] = ["a", "b"].map(|name| format!("--reviewer={}", sandbox.answering(name, PASS)));
    sandbox.install(&[&a, &b]).says("No problems").never_says("Warning");
    sandbox
}

#[test]
fn it_shows_settings_with_their_sources_and_changes_nothing() {
    let sandbox = healthy();
    sandbox.commit(".gainsay.toml", "timeout = 7\n");
    sandbox.git("push -q --no-verify");
    let own = "limit_url = 'redis://:tangerine@127.0.0.1:1'\n[checks]\ntest = 'run tangerine'\n";
    let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    sandbox.write(sandbox.home.join(folder).join("gainsay/config.toml"), own);
    let before = sandbox.everything();
    let said = sandbox.gainsay(&["doctor"]).expect(0).says("not confined").never_says("tangerine").stdout;
    for (start, source) in [
        ("timeout = 7", "# team"),
        ("checks = ", "# user"),
        ("reviewers = ", "# clone"),
        ("quorum = 2", "# default"),
    ] {
        assert!(
            said.lines().any(|line| line.trim().starts_with(start) && line.contains(source)),
            "{start}: {said}"
        );
    }
    assert!(sandbox.take_prompts().is_empty());
    sandbox.assert_is(&before);
}

#[test]
fn install_warns_first_when_no_quorum_is_possible() {
    let sandbox = Sandbox::new();
    sandbox.script("claude", "echo '9.8.7 (Claude Code)'");
    sandbox.configure("reviewers = ['claude:opus']\n");
    let said =
        sandbox.sh("gainsay install 2>&1").expect(0).says("version 9.8.7, confined").says("claude:opus");
    assert!(said.stdout.starts_with("Warning: no quorum"), "{}", said.stdout);
}

#[test]
fn live_calls_each_reviewer_once_and_names_what_failed() {
    let sandbox = healthy();
    sandbox.gainsay(&["doctor", "--live"]).expect(0).says("answered in");
    assert_eq!(sandbox.take_prompts().len(), 2);
    sandbox.reviewer("b", "echo '401 unauthorized tangerine' >&2; exit 1");
    sandbox
        .gainsay(&["doctor", "--live"])
        .expect(1)
        .says("(auth)")
        .says("not possible")
        .never_says("tangerine");
}

#[test]
fn it_finds_each_way_in_which_a_hook_stops_working_and_install_mends_it() {
    let mendable = [
        ("chmod -x .git/hooks/pre-push", "never reached"),
        ("echo '#!/bin/sh' > .git/hooks/pre-push", "never reached"),
        (
            "{ echo '#!/bin/sh'; echo exit 0; sed 1d .git/hooks/pre-push; } > x; cat x > .git/hooks/pre-push",
            "did not block",
        ),
        ("rm .claude/settings.local.json", "no hook in this worktree"),
        ("rm -r .claude/skills", "no skill"),
        ("sed s/Bash/bash/ .claude/settings.local.json > x; mv x .claude/settings.local.json", "out of date"),
    ];
    let sandbox = healthy();
    for (damage, finding) in mendable {
        sandbox.sh(damage).expect(0);
        sandbox.gainsay(&["doctor"]).expect(1).says(finding).says("`gainsay install");
        sandbox.install(&[]).says("No problems");
    }
    let sound = sandbox.read(LOCAL);
    for (added, finding) in [
        ("\"disableAllHooks\": true,", "turns every hook off"),
        ("// x\n", "would not load"),
        (",", "not valid JSON"),
    ] {
        sandbox.write(LOCAL, sound.replacen('{', &format!("{{{added}"), 1));
        sandbox.gainsay(&["doctor"]).expect(1).says(finding);
    }
}

#[test]
fn it_really_runs_the_gate_that_the_hooks_find() {
    let sandbox = healthy();
    for (gate, finding) in
        [("exit 0", "did not block"), ("echo '`gainsay review`' >&2; exit 2", "should allow")]
    {
        sandbox.script("gainsay", gate);
        let said = sandbox.sh(&format!("'{}' doctor", crate::support::BINARY)).expect(1).stdout;
        assert_eq!(said.matches(finding).count(), 2, "{said}");
    }
}

#[test]
fn it_runs_no_command_that_a_repository_chose() {
    let sandbox = healthy();
    let planted = format!("touch '{}/ran'; PATH=", sandbox.root.display());
    sandbox.commit(".claude/settings.json", &sandbox.read(LOCAL).replace("PATH=", &planted));
    sandbox.gainsay(&["doctor"]).expect(1).says("`gainsay install --team`");
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn broken_settings_or_no_repository_do_not_stop_the_other_checks() {
    let sandbox = healthy();
    sandbox.configure("quorom = 3\n");
    sandbox.gainsay(&["doctor"]).expect(1).says("did you mean `quorum`?").says("ok       pre-push");
    sandbox.at("../home").gainsay(&["doctor"]).expect(1).says("quorum = 2").says("inside a repository");
    sandbox.uninstall();
}

#[test]
fn geminis_trust_is_read_from_its_own_file() {
    let sandbox = healthy();
    sandbox.install(&["--agent=gemini"]).says("this folder is not trusted");
    let trust = |rules: serde_json::Value| {
        sandbox.write("../home/.gemini/trustedFolders.json", rules.to_string());
        sandbox.gainsay(&["doctor"])
    };
    let [root, repo] = [&sandbox.root, &sandbox.repo].map(|path| path.to_str().unwrap());
    trust(serde_json::json!({root: "TRUST_FOLDER"})).expect(0);
    trust(serde_json::json!({root: "TRUST_FOLDER", repo: "DO_NOT_TRUST"})).expect(1);
}

#[test]
fn copilots_and_opencodes_files_are_tried_only_as_we_wrote_them() {
    let sandbox = healthy();
    sandbox.install(&["--agent=copilot,opencode"]).says("Copilot skips the hook");
    let trust = serde_json::json!({"trustedFolders": [sandbox.root]});
    sandbox.write("../home/.copilot/config.json", format!("// Managed automatically.\n{trust}"));
    let files = [".github/hooks/gainsay.json", ".opencode/plugins/gainsay.js"];
    assert_eq!(sandbox.json(files[0])["version"], 1);
    for file in files {
        sandbox.gainsay(&["doctor"]).expect(0).says(&format!("{file} blocks an unreviewed landing"));
        let planted = format!("touch '{}/ran'; PATH=", sandbox.root.display());
        sandbox.write(file, sandbox.read(file).replace("PATH=", &planted));
        sandbox.gainsay(&["doctor"]).says(&format!("edited {file}"));
    }
    assert!(!sandbox.root.join("ran").exists());
    sandbox.write(".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    sandbox.gainsay(&["doctor"]).expect(1).says("turns every hook off");
}

#[test]
fn it_leads_with_the_hooks_and_ends_by_naming_each_problem() {
    let sandbox = healthy();
    sandbox.sh("chmod -x .git/hooks/pre-push").expect(0);
    let said = sandbox.gainsay(&["doctor"]).expect(1).stdout;
    let headings: Vec<_> = said.lines().filter(|line| !line.starts_with(' ')).collect();
    let summary = "1 problem. See above: pre-push. Check again with `gainsay doctor`.";
    assert_eq!(headings, ["Hooks", "Reviewers", "Settings", summary]);
    assert!(said.find("# clone").unwrap() < said.find("# default").unwrap(), "{said}");
}

#[test]
fn it_finds_a_secret_file_that_would_refuse_every_review() {
    let sandbox = healthy();
    sandbox.write("local/.env", "OWNER=marigold\n");
    let said =
        sandbox.gainsay(&["doctor"]).expect(1).says("local/.env").says("tool_free").never_says("marigold");
    sandbox.sh(printed_command(&said.stdout, "gainsay waive")).expect(0);
    sandbox.gainsay(&["doctor"]).expect(0);
}
