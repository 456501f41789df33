//! `install --team`.

use super::{ALL_AGENTS, LOCAL, SKILL};
use crate::support::{BINARY, Sandbox};

fn teammate(sandbox: &Sandbox) -> Sandbox {
    sandbox.git(
        "add -A && git commit -qm team && git push -q --no-verify && git clone -q ../origin.git ../mate",
    );
    sandbox.at("../mate")
}

#[test]
fn what_is_to_be_committed_names_no_path_of_this_machine() {
    let sandbox = Sandbox::new();
    sandbox.commit("AGENTS.md", "# Guide\r\n");
    // Off PATH, the personal files do need its path.
    std::fs::remove_file(sandbox.bin.join("gainsay")).unwrap();
    let panel = format!("--reviewer=a={}/a --reviewer=claude", sandbox.root.display());
    sandbox
        .sh(&format!("'{BINARY}' install --team {ALL_AGENTS} {panel} --egress local-only"))
        .expect(0)
        .says("`git add ");
    sandbox.git("add -A");
    let staged = sandbox.git("diff --cached");
    let folder = BINARY.rsplit_once('/').unwrap().0;
    assert!(!staged.contains(sandbox.root.to_str().unwrap()) && !staged.contains(folder), "{staged}");
    assert!(sandbox.hook_command(LOCAL).contains(folder));
    assert_eq!(sandbox.git("diff --cached --numstat AGENTS.md"), "1\t0\tAGENTS.md");
    assert!(sandbox.read("AGENTS.md").ends_with("-->\r\n") && !staged.contains(LOCAL));
    assert!(sandbox.read(".gainsay.toml").ends_with("\negress = \"local-only\"\n"));
    assert!(sandbox.read(".git/gainsay/config.toml").contains("local-only"));
}

#[test]
fn every_line_of_the_template_is_a_valid_setting() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--team"]);
    let template = sandbox.read(".gainsay.toml");
    let settings: Vec<_> =
        template.lines().filter(|line| line.contains(" = ")).map(|line| &line[2..]).collect();
    assert!(settings.contains(&"ungated = [\"wip/**\"]"));
    gainsay::policy::Settings::of_team(Some(settings.join("\n").as_bytes())).unwrap();
}

#[test]
fn going_from_personal_to_team_shows_the_files_to_commit() {
    let sandbox = Sandbox::new();
    sandbox.git("worktree add -q ../linked");
    let before = sandbox.everything();
    sandbox.install(&[]);
    sandbox.install(&["--team"]);
    sandbox.install(&[]).says("Already up to date");
    let expected = [".claude/settings.json", SKILL, ".gainsay.toml", "CLAUDE.md"];
    assert_eq!(sandbox.git("ls-files --others --exclude-standard"), expected.join("\n"));
    assert_eq!(sandbox.at("../linked").git("ls-files --others --exclude-standard"), "");
    assert_eq!(sandbox.hook_command(LOCAL), sandbox.hook_command(".claude/settings.json"));
    sandbox.uninstall();
    sandbox.assert_is(&before);
}

#[test]
fn a_teammate_installs_and_uninstalls_without_touching_the_teams_files() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--team", ALL_AGENTS]);
    let mate = teammate(&sandbox);
    let before = super::tree(&mate.repo);
    mate.install(&[ALL_AGENTS]).says("Created .git/hooks/pre-push").never_says("Skipped");
    mate.install(&["--team"]).says("Already up to date");
    mate.uninstall().says("it is the team's");
    super::assert_same(&super::tree(&mate.repo), &before);
    assert_eq!(mate.git("status --porcelain"), "");
}

#[test]
fn whoever_installed_for_the_team_can_take_it_out_after_committing() {
    let sandbox = Sandbox::new();
    sandbox.commit("CLAUDE.md", "# Guide");
    sandbox.install(&["--team", "--ungated=wip/**"]);
    sandbox.commit("CLAUDE.md", &sandbox.read("CLAUDE.md"));
    sandbox.install(&[]).says("Already up to date");
    sandbox.uninstall();
    assert_eq!(sandbox.git("add -A && git diff --cached HEAD~"), "");
}
