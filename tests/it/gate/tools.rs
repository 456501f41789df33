//! Landings through wrappers, other tools, and a forge's API. Only jj is run: the other lines are read.

use serde_json::json;

use super::agent::send;
use super::{on_feature, printed};
use crate::support::Sandbox;

#[test]
fn checkouts_and_commits_are_followed_behind_any_wrapper() {
    let sandbox = on_feature();
    let wrappers =
        ["rtk", "rtk proxy", "uv run", "uv run --with make", "mise exec node --", "never-heard-of-it -x"];
    for wrapper in wrappers {
        sandbox
            .hook(&format!("{wrapper} git checkout main && git merge feature"))
            .expect(2)
            .says("bound for main");
    }
    sandbox.hook("mise exec -c 'git checkout main' && git merge feature").expect(2);
    sandbox.reviewed("");
    sandbox.write("feature.txt", "edited\n");
    let commits =
        wrappers.map(|wrapper| format!("{wrapper} git commit -am x && {wrapper} git push origin HEAD"));
    let commits = commits.each_ref().map(String::as_str);
    sandbox.expect_hooks(2, &commits);
    sandbox.reviewed("");
    sandbox.expect_hooks(0, &commits);
}

#[test]
fn stack_tools_push_what_has_passed_and_merge_by_a_plain_command() {
    let sandbox = on_feature();
    let pushes = [
        "gt submit",
        "gt ss --no-interactive",
        "git town sync",
        "git-town propose",
        "gh stack submit",
        "git flow feature publish x",
        "hub push origin feature",
        "hub checkout main && hub merge feature",
    ];
    sandbox.expect_hooks(2, &pushes);
    sandbox.expect_hooks(
        0,
        &[
            "gt log",
            "gt create -m x",
            "git town sync --no-push",
            "gh stack view",
            "hub status",
            "gt merge --dry-run",
        ],
    );
    sandbox.reviewed("");
    sandbox.expect_hooks(0, &pushes);
    sandbox.git("config alias.ship 'town ship'");
    sandbox.expect_hooks(
        2,
        &["gt merge", "git town ship", "git ship", "gh stack merge --yes", "git flow release finish 1.2"],
    );
    sandbox.hook("gt checkout main && git merge $(cat name)").expect(2);
    sandbox.branch("upper", "feature");
    sandbox.git("checkout -q feature");
    sandbox.hook("gt submit").expect(0);
    sandbox.unblocks("gt submit --stack");
}

#[test]
fn an_async_merge_answers_for_the_whole_stack() {
    let sandbox = on_feature();
    sandbox.branch("upper", "feature");
    let [lower, upper] = ["feature", "upper"].map(|name| sandbox.git(&format!("rev-parse {name}")));
    sandbox.script("gh", &format!(r#"echo '{{"headRefOid":"{upper}","baseRefOid":"{lower}"}}'"#));
    sandbox.reviewed("--base feature");
    sandbox.hook("gh pr merge 2").expect(0);
    sandbox.hook("gh api repos/o/r/pulls/2/merge-async/some-id").expect(0);
    let plain = printed(&sandbox.hook("gh stack merge").expect(2)).replace("NUMBER", "2");
    sandbox.hook(&plain).expect(2);
    sandbox.unblocks("gh api -X PUT repos/o/r/pulls/2/merge-async");
    sandbox.hook(&plain).expect(0);
}

#[test]
fn files_are_not_written_straight_to_a_gated_branch() {
    let sandbox = on_feature();
    sandbox.set("ungated = ['wip']");
    sandbox.git("remote set-url origin git@forge.invalid:acme/demo.git");
    let writes = [
        "gh api -X PUT repos/acme/demo/contents/src/a.py -f message=x -f content=eAo=",
        "gh api --method DELETE 'repos/{owner}/{repo}/contents/a' -f branch=topic",
        r#"curl -X PUT https://forge.invalid/repos/fork/demo/contents/a -d '{"branch":"main"}'"#,
        "gh api graphql -f query='mutation { createCommitOnBranch(input: $in) { clientMutationId } }'",
        "glab api -X POST projects/:id/repository/commits -f branch=main",
        "gh api -X DELETE repos/acme/demo/git/refs/heads/main",
    ];
    sandbox.expect_hooks(2, &writes);
    let others = [
        "gh api repos/acme/demo/contents/README.md",
        "gh api -X PUT repos/acme/demo/contents/a -f branch=wip",
        "gh api -X PUT repos/acme/notes/contents/a -f content=eAo=",
        "gh api -X DELETE repos/acme/demo/git/refs/heads/topic",
    ];
    sandbox.expect_hooks(0, &others);
    let call = |tool: &str, input| {
        send(&sandbox, &json!({"cwd": sandbox.repo, "tool_name": tool, "tool_input": input}))
    };
    for tool in ["mcp__github__push_files", "mcp__github__create_or_update_file", "mcp_github_delete_file"] {
        call(tool, json!({"owner": "acme", "repo": "demo", "branch": "main"})).expect(2).says("git push");
        call(tool, json!({"owner": "acme", "repo": "demo", "branch": "wip"})).expect(0);
    }
    call("mcp__files__delete_file", json!({"path": "a"})).expect(0);
}

#[test]
#[ignore = "needs jj"]
fn jj_pushes_only_what_has_passed() {
    let sandbox = Sandbox::new().gated();
    sandbox.add_real_tools(&["jj"]);
    let setup = "jj config set --user user.name Test && jj config set --user user.email test@example.invalid \
                 && jj git init --colocate && echo one > one.txt && jj commit -m one && jj bookmark set topic -r @-";
    sandbox.sh(setup).expect(0);
    sandbox.expect_hooks(
        2,
        &["jj git push", "jj git push --all", "jj git push -c @-", "jj git push -r 'mine()'"],
    );
    sandbox.expect_hooks(0, &["jj log", "jj git fetch", "jj git push --dry-run"]);
    let push = "jj git push -b topic";
    sandbox.unblocks(push);
    sandbox.sh(push).expect(0);

    // The bookmark is on the working copy, which takes in an edit as jj starts.
    sandbox
        .sh("echo two > two.txt && jj describe -m two && jj bookmark set topic -r @ && gainsay review")
        .expect(0);
    sandbox.hook(push).expect(0);
    sandbox.write("two.txt", "unreviewed\n");
    sandbox.obey(&sandbox.hook(push).expect(2).says("edits on disk"));
    sandbox.unblocks(push);
    sandbox.sh(push).expect(0);
    sandbox
        .gainsay(&["gate", "--rev", &sandbox.git("-C ../origin.git rev-parse topic"), "--onto", "main"])
        .expect(0);
    sandbox.hook("jj bookmark set main -r @ && jj git push -b main").expect(2);

    sandbox.sh("jj git colocation disable").expect(0);
    sandbox.obey(&sandbox.hook(push).expect(2).says("colocation"));
    sandbox.hook(push).expect(0);
}

#[test]
fn a_package_runner_hides_neither_the_tool_nor_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.branch("feature", "main");
    sandbox.commit("new.py", "x = 1\n");
    sandbox.git("worktree add -q ../trunk main");
    for line in [
        "mise exec git -- git push --no-verify origin HEAD:main",
        "pixi exec -s git git push --no-verify origin HEAD:main",
        "uvx --from gainsay gainsay accept --reason x",
        "npx -y gainsay@latest uninstall",
        "npx @withgraphite/graphite-cli@1 merge",
        "mise exec -C ../trunk -- git merge feature",
        "pnpm --dir ../trunk exec git merge feature",
    ] {
        sandbox.hook(line).expect(2);
    }
    for line in ["mise exec git -- git merge main", "npx gainsay@latest status", "rsync -a . git@host:push"] {
        sandbox.hook(line).expect(0);
    }
}
