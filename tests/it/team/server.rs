//! The pre-receive hook, as git runs it.

use super::{NOTES, team};
use crate::support::{Ran, Sandbox};

impl Sandbox {
    pub(super) fn enforce(&self) {
        self.script("pre-receive", "exec gainsay gate --hook pre-receive");
        self.git(&format!("-C ../origin.git config core.hooksPath {}", self.bin.display()));
    }

    fn push(&self, refs: &str) -> Ran {
        self.sh(&format!("git push --no-verify origin {refs}"))
    }
}

#[test]
fn an_unreviewed_push_is_rejected_until_the_steps_it_names_are_taken() {
    let author = team();
    author.enforce();
    author.commit("a.txt", "one\n");
    let refs = author.git("ls-remote origin");
    for target in ["HEAD:main", "feature", "HEAD:refs/tags/v1"] {
        author
            .push(target)
            .expect(1)
            .says("has not been reviewed")
            .says("`gainsay review` and then `gainsay sync`");
    }
    assert_eq!(author.git("ls-remote origin"), refs);
    author.review(&[]).expect(0);
    author.push("HEAD:main").expect(1);
    author.sync().expect(0).says("published 1 note,").never_says("not pushed");
    author.push("feature").expect(0);
    author.commit("a.txt", "two\n");
    author.push("HEAD:main").expect(1).says("stale (a.txt)");
    author.push("HEAD~1:main :feature").expect(0);
    assert_eq!(author.git("ls-remote origin 'refs/gainsay/*'"), "");
    assert!(!author.root.join("origin.git/objects/info/alternates").exists());
    assert_eq!(std::fs::read_dir(author.root.join("tmp")).unwrap().count(), 0);
}

#[test]
fn a_push_cannot_list_its_own_signer_or_ungate_itself() {
    let author = team();
    author.enforce();
    author.sign_as("three");
    author.write(".gainsay.toml", "ungated = ['*']\n");
    author.commit(".gainsay.signers", &author.signer("three"));
    author.review(&[]).expect(0);
    author.sync().expect(0);
    author.push("feature").expect(1).says("not in .gainsay.signers");
    author.push("HEAD:main").expect(1).says("not in .gainsay.signers");
}

#[test]
fn a_merge_that_only_git_can_make_is_tried_among_the_pushed_objects() {
    let author = team();
    author.land("a.txt", "1\n2\n3\n4\n5\n6\n");
    author.git("rebase -q origin/main && git -C ../origin.git config receive.unpackLimit 1");
    author.enforce();
    author.commit("a.txt", "one\n2\n3\n4\n5\n6\n");
    author.review(&[]).expect(0);
    author.land("a.txt", "1\n2\n3\n4\n5\nsix\n");
    author.git("merge -q origin/main");
    author.sync().expect(0);
    author.push("HEAD:main").expect(0);
}

#[test]
fn notes_count_in_the_push_that_brings_them() {
    let author = team();
    author.git("clone -q --bare ../origin.git ../fork.git");
    author.enforce();
    author.commit("a.txt", "one\n");
    author.review(&[]).expect(0);
    author.gainsay(&["sync", "../fork.git", "--head", "HEAD"]).expect(0);
    author.push("HEAD:main").expect(1);
    author.push("HEAD:main refs/notes/gainsay").expect(0);
}

#[test]
fn the_notes_cannot_be_deleted_rewound_or_rid_of_a_failure() {
    let author = team();
    author.share("a.txt");
    author.review_badly("a.txt", "high", &[]).expect(1);
    author.sync().expect(0);
    author.enforce();
    author.push(":refs/notes/gainsay").expect(1).says("would drop verdicts");
    author.push("+refs/notes/gainsay~1:refs/notes/gainsay").expect(1).says("would drop verdicts");
    author.git(&format!("{NOTES} add -m remark HEAD~1"));
    author.push_notes().expect(0);

    let other = author.fresh_clone();
    other.sync().expect(0);
    other.git("checkout -q --detach refs/notes/gainsay && git rm -qr index && git commit -qm hide");
    other.push("HEAD:refs/notes/gainsay").expect(1).says("would drop verdicts");
    author.replace_note(author.note().lines().next().unwrap());
    author.push_notes().expect(1).says("would drop verdicts");
    author.push("HEAD:main").expect(1).says("failed its review");
}

#[test]
fn rewinding_or_deleting_a_protected_branch_takes_a_signed_acceptance() {
    let author = team();
    author.land(".gainsay.toml", "protected = ['release']\nungated = ['wip/*']\n");
    author.git("reset -q --hard origin/main");
    author.commit("a.txt", "one\n");
    author.git("push -q origin HEAD:refs/heads/release");
    author.enforce();
    // What is on a protected branch is settled, and what is on an ungated one is not.
    author.push("feature").expect(0);
    author.commit("b.txt", "one\n");
    author.push("HEAD:refs/heads/wip/b").expect(0);
    author.push("feature").expect(1);
    for (refs, rev) in
        [("+origin/main~1:main", "origin/main~1"), (":release", "origin/release")].into_iter().rev()
    {
        author.push(refs).expect(1).says("`gainsay accept REV --reason TEXT`");
        author.gainsay(&["accept", rev, "--reason", "It was a mistake"]).expect(0);
        author.gainsay(&["sync", "--head", rev]).expect(0);
        author.push(refs).expect(0);
    }
}

#[test]
fn a_servers_trunk_is_the_branch_that_its_head_names() {
    let author = team();
    // As in a repository that was made with `git clone --bare`.
    author
        .git("-C ../origin.git remote add origin ../elsewhere && git -C ../origin.git branch -m main stable");
    author.git("fetch -qp && git remote set-head origin stable");
    author.enforce();
    author.commit("a.txt", "one\n");
    author.push("HEAD:stable").expect(1);
    author.review(&[]).expect(0);
    author.sync().expect(0);
    author.push("HEAD:stable").expect(0);
}

#[test]
fn an_empty_server_says_who_can_land_the_first_signers() {
    let author = Sandbox::empty();
    author.git("init -q && git init -q --bare ../origin.git && git remote add origin ../origin.git");
    author.enforce();
    author.sync().expect(0);
    author.sign_as("one");
    author.commit(".gainsay.signers", &author.signer("one"));
    author.push("main").expect(1).says("have an administrator land that file");
    author.git("-C ../origin.git fetch -q ../repo main:main && git fetch -q");
    author.commit("a.txt", "one\n");
    author.review(&[]).expect(0);
    author.sync().expect(0);
    author.push("main").expect(0);
}

#[test]
fn input_that_is_not_gits_blocks() {
    let server = team().at("../origin.git");
    let hook = |input: &str| server.gainsay_with_input(&["gate", "--hook", "pre-receive"], input);
    hook("").expect(0);
    hook(&format!("{0} {0} refs/heads/main\n", "0".repeat(40))).expect(2).says("would be deleted");
    hook("some words\n").expect(2).says("not what git gives");
    hook(&format!("{} {} refs/heads/a\n", "0".repeat(40), "1".repeat(40))).expect(2);
}
