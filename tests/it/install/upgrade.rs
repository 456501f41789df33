//! A clone as the first release left it. The files in `first_release/` are what it wrote.

use serde_json::json;

use super::LOCAL;
use crate::support::{Sandbox, run};

pub const FIRST_SETTINGS: &str = include_str!("first_release/settings.json");
pub const FIRST_PRE_PUSH: &str = include_str!("first_release/pre-push");
const FIRST_LEDGER: &str = include_str!("first_release/ledger.json");

fn install_as_the_first_release(sandbox: &Sandbox) {
    sandbox.install(&[]);
    sandbox.write(LOCAL, FIRST_SETTINGS);
    sandbox.executable(".git/hooks/pre-push", FIRST_PRE_PUSH);
    sandbox.write(".git/gainsay/install.json", FIRST_LEDGER);
}

#[test]
fn its_hooks_still_gate() {
    let sandbox = Sandbox::new();
    install_as_the_first_release(&sandbox);
    sandbox.gainsay(&["doctor"]).says("an earlier release's").never_says("PROBLEM  Claude");
    sandbox.assert_gates("git push");
    sandbox.commit("a.py", "print(1)\n");
    let payload = json!({"cwd": sandbox.repo, "tool_name": "Bash", "tool_input": {"command": "git push"}});
    let mut hook = sandbox.command("sh");
    hook.args(["-c", &sandbox.hook_command(LOCAL)]);
    run(hook, payload.to_string()).expect(2).says("`gainsay review");
}

#[test]
fn install_brings_them_up_to_date_and_uninstall_removes_them() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir -p .git/hooks .git/info && touch .git/info/exclude").expect(0);
    let before = sandbox.everything();
    sandbox.install(&[]);
    let fresh = [LOCAL, ".git/hooks/pre-push"].map(|file| (file, sandbox.read(file)));
    install_as_the_first_release(&sandbox);
    sandbox.install(&[]).says("Updated").never_says("earlier release");
    for (file, content) in fresh {
        assert_eq!(sandbox.read(file), content);
    }
    sandbox.uninstall();
    sandbox.assert_is(&before);
}

#[test]
fn a_committed_entry_waits_for_a_team_install() {
    let sandbox = Sandbox::new();
    sandbox.commit(".claude/settings.json", FIRST_SETTINGS);
    sandbox.install(&[]).says("`gainsay install --team`").never_says("PROBLEM  Claude");
    assert_eq!(sandbox.git("status --porcelain"), "");
    sandbox.install(&["--team"]).never_says("earlier release");
    assert_eq!(sandbox.read(".claude/settings.json"), sandbox.read(LOCAL));
}

#[test]
fn so_does_a_team_entry_that_is_not_committed_yet() {
    let sandbox = Sandbox::new();
    sandbox.install(&["--team"]);
    sandbox.write(".claude/settings.json", FIRST_SETTINGS);
    sandbox.gainsay(&["doctor"]).says("`gainsay install --team`");
    sandbox.install(&["--team"]).never_says("earlier release");
}
