//! What a blocked push tells its reader to run. Agents run it as it is printed.

use super::secrets::Maker;
use crate::support::{Sandbox, printed_command};

/// On a branch that needs no review, so that only the guard stands in the way.
fn ungated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure("ungated = ['wip/**']");
    sandbox.gainsay(&["install"]).expect(0);
    sandbox.git("switch -qc wip/a");
    sandbox
}

fn blocked(sandbox: &Sandbox, push: &str) -> String {
    sandbox.sh(push).expect(1).says("would publish").output()
}

fn rewrites(output: &str) -> Vec<&str> {
    let commands = output.split('`').skip(1).step_by(2);
    commands
        .filter(|command| {
            ["reset", "update-ref", "rebase", "amend", "git tag"].iter().any(|verb| command.contains(verb))
        })
        .collect()
}

#[test]
fn one_reset_takes_back_the_work_in_hand_and_keeps_the_files() {
    let sandbox = ungated();
    sandbox.commit("kept.txt", "before\n");
    sandbox.commit(".env", "OWNER=marigold\n");
    sandbox.commit("a.txt", &Maker::new(90).token());
    let output = blocked(&sandbox, "git push origin HEAD");
    assert!(rewrites(&output).iter().all(|line| *line == printed_command(&output, "git reset")), "{output}");
    sandbox.sh("echo staged > b.txt && git add b.txt && echo later > b.txt").expect(0);
    sandbox
        .sh(&format!("{} && {}", printed_command(&output, "git reset"), printed_command(&output, "git rm")))
        .expect(0);
    assert_eq!(sandbox.git("rev-list --count origin/main..") + &sandbox.read(".env"), "1OWNER=marigold\n");
    assert_eq!(sandbox.git("show :b.txt") + &sandbox.read("b.txt"), "stagedlater\n");
    sandbox.sh("echo work > a.txt && git add a.txt").expect(0);
    sandbox.commit(".gitignore", ".env\n");
    sandbox.git("push -q origin HEAD");
}

#[test]
fn a_first_commit_is_amended() {
    let sandbox = ungated();
    sandbox.git("checkout -q --orphan wip/b && git rm -qrf --ignore-unmatch .");
    sandbox.commit(".env", "OWNER=marigold\n");
    let output = blocked(&sandbox, "git push origin HEAD");
    sandbox
        .sh(&format!("{} && {}", printed_command(&output, "git rm"), printed_command(&output, "git commit")))
        .expect(0);
    sandbox.git("push -q origin HEAD");
    assert_eq!(sandbox.read(".env"), "OWNER=marigold\n");
}

#[test]
fn no_command_rewrites_what_is_published_or_shared_or_long_or_elsewhere() {
    let work = "git commit -q --allow-empty -m more";
    for (steps, push) in [
        (
            "git init -q --bare ../new.git && git push -q --no-verify origin HEAD".into(),
            "git push ../new.git HEAD",
        ),
        (
            "git remote set-branches origin main && git push -q --no-verify origin HEAD \
             && git clone -q --bare --single-branch -b main . ../new.git"
                .into(),
            "git push ../new.git HEAD",
        ),
        (format!("git branch other && {work}"), "git push origin HEAD"),
        (format!("git tag v1 && {work}"), "git push origin HEAD"),
        ([work; 25].join(" && "), "git push origin HEAD"),
        (format!("git switch -qc wip/b main && {work}"), "git push origin wip/a"),
        (
            format!("git switch -qc wip/b main && {work} && git switch -q - && git merge -q --no-edit wip/b"),
            "git push origin HEAD",
        ),
    ] {
        let sandbox = ungated();
        sandbox.commit(".env", "OWNER=marigold\n");
        sandbox.sh(&steps).expect(0);
        let output = blocked(&sandbox, push);
        assert_eq!(rewrites(&output), [""; 0], "{steps}");
        sandbox.sh(&printed_command(&output, "gainsay waive").replace("TEXT", "fake")).expect(0);
        sandbox.sh(push).expect(0);
    }
}

#[test]
fn no_command_rewrites_a_fetched_commit_or_a_tag() {
    let sandbox = ungated();
    let mut maker = Maker::new(92);
    sandbox.git("clone -q . ../theirs");
    sandbox.at("../theirs").commit("a.txt", &maker.token());
    sandbox.git("pull -q --ff-only ../theirs wip/a");
    assert_eq!(rewrites(&blocked(&sandbox, "git push origin HEAD")), [""; 0]);
    sandbox.git(&format!("tag -a v1 -m {} main", maker.token()));
    assert_eq!(rewrites(&blocked(&sandbox, "git push origin v1")), [""; 0]);
}

#[test]
fn commits_that_were_rebased_here_are_still_the_work_in_hand() {
    let sandbox = ungated();
    sandbox.commit(".env", "OWNER=marigold\n");
    sandbox.git("switch -q main && git commit -q --allow-empty -m on && git push -q --no-verify");
    sandbox.git("rebase -q main wip/a");
    sandbox.sh(printed_command(&blocked(&sandbox, "git push origin HEAD"), "git reset")).expect(0);
    assert_eq!(sandbox.git("rev-list --count origin/main.."), "0");
}

#[test]
fn a_reset_printed_in_one_worktree_moves_no_branch_in_another() {
    let sandbox = ungated();
    sandbox.git("worktree add -qb wip/b ../linked");
    let linked = sandbox.at("../linked");
    linked.commit("kept.txt", "before\n");
    linked.commit(".env", "OWNER=marigold\n");
    let before = sandbox.git("rev-parse HEAD");
    sandbox.sh(printed_command(&blocked(&linked, "git push origin HEAD"), "git -C")).expect(0);
    assert_eq!(sandbox.git("rev-parse HEAD"), before);
    assert_eq!(linked.git("rev-list --count origin/main.."), "1");
}

#[test]
fn a_first_push_of_many_fakes_takes_one_decision() {
    let sandbox = ungated();
    let mut maker = Maker::new(91);
    for n in 0..23 {
        sandbox.commit(&format!("tests/keys/{n}.py"), &maker.token());
    }
    sandbox.git("branch -qD main && git remote remove origin && git init -q --bare ../new.git && git remote add origin ../new.git");
    let output = blocked(&sandbox, "git push origin HEAD");
    assert_eq!(rewrites(&output), [""; 0]);
    assert!(
        output.contains("23 secrets") && output.contains("in tests/ ") && output.contains("`fixtures`"),
        "{output}"
    );
    let waive = printed_command(&output, "gainsay waive");
    let listed = sandbox.sh(&waive.replace("--reason TEXT", "--list")).expect(0).output();
    assert_eq!(listed.lines().count(), 23);

    // Waiving two by their own ids leaves the rest.
    let ids: Vec<_> = listed.lines().map(|line| &line[..9]).collect();
    sandbox.gainsay(&["waive", ids[0], ids[1], "--reason", "fakes"]).expect(0);
    assert!(blocked(&sandbox, "git push origin HEAD").contains("21 secrets"));

    // The group's id stands for what was shown, and not for what came later.
    sandbox.commit("late.py", &maker.token());
    sandbox.sh(&waive.replace("TEXT", "fakes")).expect(0);
    assert!(blocked(&sandbox, "git push origin HEAD").contains("1 secret."));
    sandbox.git("push -q origin HEAD~:refs/heads/wip/a");
}
