//! What a personal install writes, what it refuses to touch, and what uninstall keeps.

use serde_json::json;

use super::{ALL_AGENTS, LOCAL, SKILL};
use crate::support::Sandbox;

#[test]
fn a_personal_install_leaves_status_clean_in_every_worktree() {
    let sandbox = Sandbox::new();
    sandbox.git("worktree add -q ../linked");
    sandbox.write("sub/dir/.keep", "");
    sandbox.commit("a", "a");
    let before = sandbox.everything();
    sandbox.at("sub/dir").install(&[ALL_AGENTS, "--design-skill"]);
    for worktree in [sandbox.at("."), sandbox.at("../linked")] {
        assert_eq!(worktree.git("status --porcelain"), "");
        assert!(worktree.hook_command(".codex/hooks.json").contains("gainsay gate --hook agent"));
        assert!(
            worktree.read(".agents/skills/design-review/SKILL.md").contains("--automatic --conversation")
        );
    }
    sandbox.at("../linked").uninstall().says("Removed .codex/hooks.json");
    sandbox.assert_is(&before);
    sandbox.uninstall().says("Nothing to remove");
    sandbox.assert_is(&before);
}

#[test]
fn by_default_only_claude_and_the_agents_in_use_are_set_up() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.home.join(".codex")).unwrap();
    sandbox
        .install(&[])
        .says("Created .codex/hooks.json")
        .says("`/hooks`")
        .never_says(".gemini")
        .never_says("design");
    assert_eq!(std::fs::read_dir(sandbox.home.join(".codex")).unwrap().count(), 0);
    assert!(sandbox.read(SKILL).starts_with("---\nname: adversarial-review\n"));
}

#[test]
fn skill_only_installs_no_gate() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--skill-only", ALL_AGENTS]).says(SKILL);
    assert!(sandbox.files_holding(".", "gate --hook").is_empty());
    sandbox.install(&[]).says("Created .gemini/settings.json");
    sandbox.install(&["--skill-only"]).says("Already up to date");
}

#[test]
fn a_dry_run_shows_the_diff_and_nothing_else_of_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write(LOCAL, r#"{"env":{"PASSWORD":"tangerine"}}"#);
    let before = sandbox.everything();
    sandbox
        .install(&["--dry-run"])
        .says("+++ .git/hooks/pre-push")
        .says("PreToolUse")
        .never_says("tangerine");
    sandbox.assert_is(&before);
    sandbox.install(&[]);
    assert_eq!(sandbox.files_holding("..", "tangerine"), [sandbox.repo.join("..").join("repo").join(LOCAL)]);
    let installed = sandbox.everything();
    sandbox.gainsay(&["uninstall", "--dry-run"]).expect(0).says("+++ /dev/null").never_says("tangerine");
    sandbox.assert_is(&installed);
}

#[test]
fn a_file_that_its_agent_would_not_load_stops_the_install() {
    let cases: [(&str, &[u8], &str); 13] = [
        (LOCAL, b"{\"a\": \"tangerine\",\n}", "line 1"),
        (LOCAL, b"{\"a\": 1} // tangerine", "no comments"),
        (LOCAL, b"{\"a\": ", "not valid JSON"),
        (LOCAL, b"[]", "JSON object"),
        (LOCAL, b"{\"hooks\": []}", "`hooks` is not an object"),
        (LOCAL, b"{\"hooks\": {\"PreToolUse\": {}}}", "not a list"),
        (LOCAL, b"{\"model\": 5}", "`model` has the wrong type"),
        (LOCAL, b"{\"hooks\": {\"Stop\": [{\"hooks\": [{\"timeout\": \"5\"}]}]}}", "not a number"),
        (LOCAL, b"\xff\xfe{\0}\0", "UTF-8"),
        (".codex/hooks.json", b"{\"version\": 1}", "top-level key"),
        (".codex/hooks.json", b"\xef\xbb\xbf{}", "byte order mark"),
        (".gemini/settings.json", b"\xef\xbb\xbf{}", "byte order mark"),
        (".gemini/settings.json", &[b'['; 100_000], "not valid JSON"),
    ];
    for (file, content, fault) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(file, content);
        let before = sandbox.everything();
        sandbox.gainsay(&["install", ALL_AGENTS]).expect(2).says(file).says(fault).never_says("tangerine");
        sandbox.uninstall();
        sandbox.assert_is(&before);
    }
}

#[test]
fn bad_choices_stop_the_install() {
    let sandbox = Sandbox::new();
    let before = sandbox.everything();
    for flag in ["--reviewer=clod", "--invariants=absent.md", "--ungated=a[", "--egress=open", "--agent=vim"]
    {
        sandbox.gainsay(&["install", flag]).expect(2);
    }
    sandbox.at("../home").gainsay(&["install"]).expect(2).says("inside a repository");
    sandbox.assert_is(&before);
}

#[test]
fn choices_are_saved_and_what_they_replaced_comes_back() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/rules.md", "Never lose data.\n");
    sandbox.configure("egress = 'cloud+scrub' # mine\n");
    sandbox.at("docs").install(&["--reviewer=claude", "--egress=cloud-diff-only", "--invariants=rules.md"]);
    sandbox.install(&["--reviewer=claude:opus", "--reviewer=x=run 'a \"b\"'", "--egress=local-only"]);
    sandbox
        .install(&[])
        .says("local-only")
        .says("invariants = \"docs/rules.md\"")
        .says("[\"claude:opus\", \"x=...\"]");
    sandbox.sh("echo 'timeout = 5' >> .git/gainsay/config.toml").expect(0);
    sandbox.uninstall().says("Kept your own settings");
    assert_eq!(sandbox.read(".git/gainsay/config.toml"), "egress = 'cloud+scrub' # mine\ntimeout = 5\n");
}

#[test]
fn uninstall_keeps_what_the_user_added_since() {
    let sandbox = Sandbox::new();
    sandbox.install(&[ALL_AGENTS]);
    let theirs = json!({"type": "command", "command": "true"});
    let mut claude = sandbox.json(LOCAL);
    claude["permissions"] = json!({"allow": ["Read"]});
    claude["hooks"]["PreToolUse"].as_array_mut().unwrap().push(json!({"hooks": [theirs]}));
    sandbox.write(LOCAL, claude.to_string());
    let mut codex = sandbox.json(".codex/hooks.json");
    codex["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().insert(0, theirs.clone());
    sandbox.write(".codex/hooks.json", format!("{codex:#}"));
    sandbox.write(
        ".gemini/settings.json",
        sandbox.read(".gemini/settings.json").replacen('{', "{\"ui\": 1, // mine", 1),
    );
    sandbox.write(".agents/skills/mine/SKILL.md", "mine");
    sandbox
        .sh(&format!(
            "echo mine >> {SKILL}; echo '*.log' >> .git/info/exclude; echo true >> .git/hooks/pre-push"
        ))
        .expect(0);
    sandbox.install(&[]).says("Already up to date").says(&format!("Kept {SKILL}"));
    sandbox.uninstall().says(&format!("Kept {SKILL}"));
    let expected =
        json!({"hooks": {"PreToolUse": [{"hooks": [theirs]}]}, "permissions": {"allow": ["Read"]}});
    assert_eq!(sandbox.json(LOCAL), expected);
    assert_eq!(sandbox.json(".codex/hooks.json")["hooks"]["PreToolUse"][0]["hooks"], json!([theirs]));
    assert_eq!(sandbox.read(".gemini/settings.json"), "{\"ui\": 1 // mine\n  \n}\n");
    assert_eq!(sandbox.read(".git/info/exclude"), "*.log\n");
    assert_eq!(sandbox.read(".git/hooks/pre-push"), "#!/bin/sh\ntrue\n");
    assert!(sandbox.read(SKILL).ends_with("mine\n"));
    assert_eq!(sandbox.git("ls-files --others .agents"), ".agents/skills/mine/SKILL.md");
}

#[test]
fn uninstall_removes_the_verdicts() {
    let sandbox = Sandbox::new();
    sandbox.install(&[]);
    sandbox.write("a.py", "print(1)\n");
    sandbox.review(&[]).expect(0);
    sandbox.uninstall().says("verdicts");
    assert!(!sandbox.repo.join(".git/gainsay").exists());
}

#[test]
fn an_older_entry_is_updated_where_it_stands() {
    let sandbox = Sandbox::new();
    sandbox.install(&[]);
    let mut settings = sandbox.json(LOCAL);
    settings["hooks"]["PreToolUse"].as_array_mut().unwrap().push(json!({"hooks": []}));
    sandbox.write(LOCAL, format!("{settings:#}").replace("crashed", "fell").replace("|Monitor", ""));
    sandbox
        .sh("sed 's/is missing/is absent/' .git/hooks/pre-push > ../old && cat ../old > .git/hooks/pre-push")
        .expect(0);
    sandbox.gainsay(&["doctor"]).says("out of date");
    sandbox.install(&[]).says("Updated .git/hooks/pre-push");
    assert_eq!(sandbox.read(LOCAL), format!("{settings:#}"));
}

#[test]
fn a_ledger_of_the_first_format_is_followed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".old/skills/x.md",
        "old\n# From gainsay install, which updates this file until you edit it: SEAL\n"
            .replace("SEAL", &gainsay::text::digest(["old\n"])[..8]),
    );
    let record = json!({
        "place": {"root": "main", "path": ".old/skills/x.md"},
        "shared": false, "created": true, "folders": 2, "undo": {"kind": "file"},
    });
    let ledger = json!({"format": 1, "parts": {"agents": ["codex"], "later": 1}, "records": [record]});
    sandbox.write(".git/gainsay/install.json", ledger.to_string());
    sandbox.install(&["--agent=claude"]).says("Removed .old/skills/x.md").says("Created .agents/skills");
    assert!(!sandbox.repo.join(".old").exists());
}

#[test]
fn uninstall_works_after_a_move_and_without_the_ledger() {
    for mishap in ["true", "rm -r .git/gainsay"] {
        let sandbox = Sandbox::new();
        sandbox.sh("mkdir .git/hooks .git/info && git config core.hooksPath x").expect(0);
        let before = super::tree(&sandbox.repo);
        sandbox.install(&[ALL_AGENTS]);
        sandbox.sh(&format!("{mishap} && mv ../repo ../moved")).expect(0);
        let moved = Sandbox::at(&sandbox, sandbox.root.join("moved"));
        moved.uninstall();
        super::assert_same(&super::tree(&moved.repo), &before);
    }
}

#[test]
fn a_tracked_file_is_never_changed_by_a_personal_install() {
    let sandbox = Sandbox::new();
    sandbox.write("shared.json", "{}\n");
    sandbox.sh("mkdir .codex && ln -s ../shared.json .codex/hooks.json").expect(0);
    sandbox.commit(".gemini/settings.json", "{}\n");
    let before = sandbox.everything();
    sandbox.gainsay(&["install", "--agent=gemini"]).expect(2).says("`gainsay install --team`");
    sandbox.assert_is(&before);
    sandbox.install(&[]).says("shared.json is tracked").says(".gemini/settings.json is tracked");
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn linked_folders_and_dangling_links_stay_links() {
    let sandbox = Sandbox::new();
    sandbox.write(".agents/skills/.keep", "");
    sandbox.sh("mkdir .claude && ln -s ../.agents/skills .claude/skills").expect(0);
    sandbox.commit("a", "a");
    sandbox.sh(&format!("ln -s ../../home/absent/local.json {LOCAL}")).expect(0);
    let before = sandbox.everything();
    sandbox.install(&[ALL_AGENTS]);
    assert!(sandbox.hook_command("../home/absent/local.json").contains("gainsay"));
    assert!(sandbox.read(SKILL).contains("gainsay review"));
    sandbox.uninstall();
    sandbox.assert_is(&before);
}

#[test]
fn a_committed_link_cannot_choose_which_file_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("../home/notes", "mine\n");
    sandbox.sh("ln -s ../home/notes CLAUDE.md && git add -A && git commit -qm link").expect(0);
    sandbox.install(&["--team"]).says("Skipped CLAUDE.md");
    assert_eq!(sandbox.read("../home/notes"), "mine\n");
}

#[test]
fn one_file_reached_by_two_names_is_edited_once() {
    let sandbox = Sandbox::new();
    sandbox.write(LOCAL, "{}");
    sandbox.write("AGENTS.md", "# Guide");
    sandbox.git(
        "worktree add -q ../linked && ln -s ../repo/.claude ../linked/.claude && ln -s AGENTS.md CLAUDE.md",
    );
    let before = sandbox.everything();
    sandbox.install(&["--team", ALL_AGENTS]);
    assert_eq!(sandbox.read("AGENTS.md").lines().count(), 2);
    sandbox.install(&["--team"]).says("Already up to date");
    sandbox.uninstall();
    sandbox.assert_is(&before);
}

#[test]
fn status_stays_clean_when_a_gitignore_brings_skills_back() {
    let sandbox = Sandbox::new();
    sandbox.commit(".gitignore", ".claude/*\n!.claude/skills/\n!.claude/skills/**\n");
    let before = super::tree(&sandbox.repo.join(".git"));
    sandbox.install(&[]);
    sandbox.install(&[]).says("Already up to date");
    assert_eq!(sandbox.git("--no-optional-locks status --porcelain"), "");
    sandbox.install(&["--team"]).says("`git add --force ");
    assert_eq!(sandbox.git("ls-files --others --exclude-standard .claude"), SKILL);
    sandbox.uninstall();
    assert!(!sandbox.repo.join(".claude").exists());
    super::assert_same(&super::tree(&sandbox.repo.join(".git")), &before);
}

#[test]
fn claude_is_gated_when_its_personal_file_has_been_committed() {
    let sandbox = Sandbox::new();
    sandbox.commit(LOCAL, "{}\n");
    sandbox.install(&["--agent=claude"]).says("ok       Claude Code: the hook in .claude/settings.json");
    assert_eq!(sandbox.git("status --porcelain"), "");
    sandbox.install(&["--agent=claude", "--team"]);
    assert_eq!(sandbox.hook_command(LOCAL), sandbox.hook_command(".claude/settings.json"));
}

#[test]
fn hard_links_stay_linked_and_a_shared_hook_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(LOCAL, "{}");
    sandbox.executable(".git/hooks/pre-push", "#!/bin/sh\n");
    sandbox.sh(&format!("ln {LOCAL} ../twin && ln .git/hooks/pre-push ../hook")).expect(0);
    sandbox.install(&[]).says("ok       pre-push");
    assert_eq!((sandbox.read("../twin"), &*sandbox.read("../hook")), (sandbox.read(LOCAL), "#!/bin/sh\n"));
    sandbox.uninstall();
    assert_eq!(sandbox.read("../twin"), "{}");
}

#[test]
fn uninstall_in_a_copy_leaves_the_originals_worktrees_alone() {
    let sandbox = Sandbox::new();
    sandbox.git("worktree add -q ../linked");
    sandbox.install(&[]);
    sandbox.sh("cp -R . ../copy").expect(0);
    sandbox.at("../copy").uninstall().never_says("linked");
    assert!(sandbox.hook_command(&format!("../linked/{LOCAL}")).contains("gainsay"));
}
