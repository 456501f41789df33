//! A week of pull-request work in one clone, with the installed hooks and real git.
//!
//! Each landing goes through the agent hook and is then run. The script says which must be blocked, and
//! which files the printed review may send: those that nobody has reviewed, and no others.

use std::collections::BTreeSet;

use super::printed;
use crate::support::Sandbox;

struct Week(Sandbox);

impl Week {
    fn run(&self, script: &str) {
        self.0.sh(script).expect(0);
    }

    /// Commits a file whose content names it, so that a prompt shows whether it was sent.
    fn work(&self, name: &str) {
        self.0.write(format!("{name}.py"), format!("value = 'text_of_{name}'\n"));
        self.run(&format!("git add {name}.py && git commit -qm {name}"));
    }

    /// A colleague, whose clone has no gate, adds a commit to a branch of `remote`.
    fn colleague(&self, remote: &str, start: &str, branch: &str, name: &str) {
        self.run(&format!(
            "rm -rf ../theirs && git clone -q -b {start} ../{remote}.git ../theirs && cd ../theirs \
             && echo \"value = 'text_of_{name}'\" > {name}.py && git add -A && git commit -qm {name} \
             && git push -q origin HEAD:refs/heads/{branch}"
        ));
        self.run(&format!("git fetch -q {remote}"));
    }

    #[track_caller]
    fn lands(&self, line: &str) {
        self.0.hook(line).expect(0);
        self.run(line);
        assert_eq!(self.0.take_prompts(), [], "{line}");
    }

    #[track_caller]
    fn lands_after_review(&self, line: &str, unreviewed: &[&str]) {
        let block = self.0.hook(line).expect(2);
        assert!(printed(&block).starts_with("gainsay review"), "{}", block.stderr);
        self.0.obey(&block);
        let prompts: String = self.0.take_prompts().into_iter().map(|(_, prompt)| prompt).collect();
        let added = prompts
            .lines()
            .filter(|line| line.split("value").next().is_some_and(|start| start.contains('+')));
        let sent: BTreeSet<_> =
            added.filter_map(|line| line.split("text_of_").nth(1)?.split('\'').next()).collect();
        assert!(!prompts.is_empty(), "{line}");
        assert_eq!(sent, unreviewed.iter().copied().collect(), "{line}");
        self.lands(line);
    }
}

#[test]
fn every_block_is_for_unreviewed_content_and_needs_no_person() {
    let week = Week(Sandbox::new());
    week.0.set("");
    week.run(
        "git clone -q --bare ../origin.git ../upstream.git && git remote add -f upstream ../upstream.git",
    );
    week.colleague("origin", "main", "7-2-stable", "old_release");
    week.colleague("origin", "main", "develop", "next_release");
    week.run("gainsay install");
    stacked_branches(&week);
    git_flow_and_a_release(&week);
    a_backport(&week);
    a_colleagues_branch(&week);
    a_fork(&week);
    a_bump_a_binary_and_a_submodule(&week);
}

fn stacked_branches(week: &Week) {
    week.run("git checkout -qb lower main && git worktree add -q .claude/worktrees/task -b task main");
    week.0.write("PLAN.md", "1. Do it\n");
    week.work("lower");
    week.run("gainsay review");
    week.0.take_prompts();
    week.lands("git push -qu origin lower");
    week.run("git checkout -qb upper");
    week.work("upper");
    week.lands_after_review("git push -qu origin upper", &["upper"]);

    week.run("git tag was_lower lower && git checkout -q lower && echo '# checked' >> lower.py && git commit -qa --amend -m lower");
    week.lands_after_review("git push -qf origin lower", &["lower"]);
    week.colleague("origin", "main", "main", "monday");
    week.run(
        "git rebase -q origin/main && git rebase -q --onto lower was_lower upper && git tag -d was_lower",
    );
    week.lands("git push -qf origin lower upper");

    week.lands("git checkout -q main && git pull -q && git merge -q --squash lower && git commit -qm lower");
    week.run("git rebase -q --onto main lower upper");
    week.lands("git checkout -q main && git merge -q --squash upper && git commit -qm upper && git push -q");
    week.lands("git push -q origin :lower :upper");
}

fn git_flow_and_a_release(week: &Week) {
    week.lands("git checkout -q develop && git checkout -qb feature/search");
    week.work("search");
    week.lands_after_review(
        "git checkout -q develop && git merge -q --no-ff feature/search && git push -q",
        &["search"],
    );
    week.lands("git checkout -qb release/1.2 develop && git push -qu origin release/1.2");
    week.work("version");
    week.lands_after_review("git push -q", &["version"]);
    week.lands("git checkout -q main && git merge -q --no-ff release/1.2 && git tag -a v1.2 -m 1.2");
    week.run("git -C ../origin.git tag v0.9 7-2-stable && git fetch -q --tags");
    week.lands("git push -q origin main --tags");
    week.lands("git checkout -q develop && git merge -q --no-ff main && git push -q");
    week.lands("git push -q origin :release/1.2");
}

fn a_backport(week: &Week) {
    week.run("git checkout -qb fix main");
    week.work("fix");
    week.lands_after_review("git checkout -q main && git merge -q fix && git push -q", &["fix"]);
    week.run("git checkout -qb backport origin/7-2-stable && git cherry-pick fix");
    week.run("echo '# for the old code' >> fix.py && git commit -qa --amend --no-edit");
    week.lands_after_review("git push -q origin backport", &["fix"]);
    week.lands("git push -q origin backport:7-2-stable");
}

fn a_colleagues_branch(week: &Week) {
    week.colleague("origin", "main", "topic", "theirs");
    week.run("git checkout -q topic");
    week.work("help");
    week.lands_after_review("git push -q", &["help"]);
    week.work("more_help");
    week.lands_after_review("git push -q origin HEAD:refs/heads/topic-help", &["more_help"]);
    week.colleague("origin", "topic", "topic", "theirs_too");
    week.lands("git pull -q --rebase && git push -q");
    week.colleague("origin", "main", "main", "thursday");
    week.lands("git merge -q origin/main && git push -q");
    week.work("last_help");
    week.lands_after_review("git push -q", &["last_help"]);
    let block = week.0.hook("git push origin HEAD:main").expect(2);
    assert!(!printed(&block).contains("--base"), "{}", block.stderr);
}

fn a_fork(week: &Week) {
    week.colleague("upstream", "main", "main", "from_upstream");
    week.lands("git checkout -q main && git pull -q && git merge -q upstream/main && git push -q");
    week.run("git checkout -q --no-track -b offer upstream/main");
    week.work("offer");
    week.lands_after_review("git push -q origin offer", &["offer"]);
}

fn a_bump_a_binary_and_a_submodule(week: &Week) {
    week.run("git checkout -qb chores main");
    week.0.write("Cargo.lock", "[[package]]\nname = \"left-pad\"\nversion = \"1.3.0\"\n");
    week.run("git add Cargo.lock && git commit -qm bump");
    week.lands_after_review("git push -q origin chores", &[]);
    week.0.write("samples.bin", [0, 159, 146, 150, 0, 7].repeat(500));
    week.run("git add samples.bin && git commit -qm samples");
    week.lands_after_review("git push -q origin chores", &[]);
    week.run("git -c protocol.file.allow=always submodule add -q ../upstream.git library && git commit -qm library");
    week.lands_after_review("git push -q origin chores", &[]);
    week.lands("git checkout -q main && git merge -q --no-ff chores && git push -q");
}
