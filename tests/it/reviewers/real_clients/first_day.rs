//! A new user with one client and no settings.

use super::{Mock, for_each_client, point_at, world};
use crate::support::run;

for_each_client!(one_client_goes_from_install_to_a_push: claude codex gemini grok copilot);

fn one_client_goes_from_install_to_a_push(client: &str) {
    let sandbox = world(client);
    let mock = Mock::passing(&sandbox);
    let shell = |line: &str| {
        let mut command = sandbox.command("sh");
        point_at(command.args(["-c", line]), &mock.url);
        run(command, "")
    };
    shell("gainsay install").expect(0).never_says("no quorum");
    sandbox.git("add -A && git commit -qm change");
    assert_ne!(shell("git push -q").says("`gainsay review").code, 0);
    let report = shell("gainsay review --format json").expect(0).json();
    assert_eq!(report["single_vendor"], client != "copilot");
    shell("git push -q").expect(0);
    assert_eq!(mock.requests().len(), 2);
}
