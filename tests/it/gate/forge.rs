//! Merges on a forge, with a scripted client that knows one request.

use serde_json::json;

use super::agent::send;
use super::{on_feature, printed};
use crate::support::Sandbox;

fn forge_has(sandbox: &Sandbox, head: &str) {
    let log = format!("echo \"$*\" > '{}/asked'", sandbox.root.display());
    sandbox.script("gh", &format!(r#"{log}; echo '{{"headRefOid":"{head}","headRefName":"feature"}}'"#));
    sandbox.script("glab", &format!(r#"{log}; echo '{{"sha":"{head}","source_branch":"feature"}}'"#));
}

#[test]
fn the_head_on_the_forge_is_judged() {
    let sandbox = on_feature();
    forge_has(&sandbox, &sandbox.git("rev-parse HEAD"));
    sandbox.unblocks("gh pr merge --squash");
    let asked = [
        (
            "gh pr merge -b 9 7 -R acme/demo",
            "pr view 7 --repo acme/demo --json url,headRefOid,headRefName,baseRefName,baseRefOid\n",
        ),
        (
            "gh api -X PUT repos/{owner}/{repo}/pulls/7/merge",
            "pr view 7 --json url,headRefOid,headRefName,baseRefName,baseRefOid\n",
        ),
        ("glab mr merge 7", "mr view 7 --output json\n"),
    ];
    for (line, question) in asked {
        sandbox.hook(line).expect(0);
        assert_eq!(sandbox.read("../asked"), question);
    }
    // The request moves on, while the reviewed commit stays checked out.
    sandbox.branch("moved", "feature");
    sandbox.git("checkout -q feature");
    forge_has(&sandbox, &sandbox.git("rev-parse moved"));
    for (line, _) in &asked {
        sandbox.hook(line).expect(2);
    }
    sandbox.hook("gh pr merge 7 --match-head-commit \"$(git rev-parse HEAD)\"").expect(0);
    sandbox.hook("git push -f origin feature && gh pr merge 7").expect(0);
    sandbox.unblocks("gh pr merge 7");
}

#[test]
fn a_head_that_is_not_here_is_fetched_first() {
    let sandbox = Sandbox::new().gated();
    sandbox.git("clone -q ../origin.git ../theirs");
    let theirs = sandbox.at("../theirs");
    theirs.branch("feature", "main");
    theirs.git("push -q origin feature");
    forge_has(&sandbox, &theirs.git("rev-parse HEAD"));
    sandbox.obey(&sandbox.hook("gh pr merge 7").expect(2).says("lacks"));
    sandbox.unblocks("gh pr merge 7");
}

#[test]
fn a_forge_that_does_not_answer_is_no_dead_end() {
    let sandbox = on_feature();
    sandbox.reviewed("");
    sandbox.hook("gh pr merge 7").expect(2);
    for answer in ["exit 1", "echo 42", "echo '{\"headRefOid\":\"main\"}'"] {
        sandbox.script("gh", answer);
        let block = sandbox.hook("gh pr merge 7").expect(2);
        sandbox.hook(printed(&block)).expect(0);
    }
    sandbox.hook("git push -u origin HEAD && gh pr create --fill && gh pr merge --auto").expect(0);
}

#[test]
fn mcp_tools_that_merge_are_told_from_those_that_do_not() {
    let sandbox = on_feature();
    let head = sandbox.git("rev-parse HEAD");
    let call = |tool| {
        send(
            &sandbox,
            &json!({"cwd": sandbox.repo, "tool_name": tool, "tool_input": {"number": 7, "sha": head}}),
        )
    };
    let merging = [
        "mcp__github__merge_pull_request",
        "mcp__gitlab__merge_merge_request",
        "mcp_lab_accept_merge_request",
    ];
    for tool in
        ["mcp__gitlab__create_merge_request", "mcp__gitlab__get_merge_request", "mcp__pdf__merge_files"]
    {
        call(tool).expect(0);
    }
    for tool in &merging {
        call(tool).expect(2);
    }
    sandbox.reviewed("");
    for tool in &merging {
        call(tool).expect(0);
    }
}
