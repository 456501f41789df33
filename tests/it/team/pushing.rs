//! A push takes its verdict along, or says that it has not.

use super::team;
use crate::support::Sandbox;

fn ready_to_push() -> Sandbox {
    let author = team();
    author.gainsay(&["install"]).expect(0);
    author.commit("a.txt", "one\n");
    author.review(&[]).expect(0);
    author
}

fn is_sync_due(sandbox: &Sandbox) -> bool {
    sandbox.gainsay(&["status", "--format", "json"]).json()["sync_due"] == true
}

#[test]
fn the_verdict_is_there_before_the_commit() {
    let author = ready_to_push();
    author.enforce();
    assert!(is_sync_due(&author));
    author.sh("git push origin feature").expect(0).says("published 1 note to origin");
    assert!(!is_sync_due(&author));
    author.ci().expect(0);
    author.sh("git push origin HEAD:main").expect(0).never_says("gainsay");
}

#[test]
fn a_push_that_cannot_publish_goes_through_and_says_so() {
    let author = ready_to_push();
    author.git("config --unset user.signingKey");
    author.sh("git push origin feature").expect(0).says("`gainsay sync` is due").says("no SSH signing key");
    author.gainsay(&["status"]).says("`gainsay sync` is due.");
    author.sign_as("one");
    author.sync().expect(0);
    author.gainsay(&["status"]).expect(0).never_says("sync");
}

#[test]
fn nothing_is_published_unasked_to_another_remote_or_against_the_setting() {
    let author = ready_to_push();
    author.git("clone -q --bare ../origin.git ../mirror.git && git remote add mirror ../mirror.git");
    author.sh("git push mirror feature").expect(0).says("`gainsay sync mirror` is due");
    author.configure("auto_sync = false\n");
    author.sh("git push origin feature").expect(0).says("`gainsay sync` is due");
    assert_eq!(author.remote_notes() + &author.git("ls-remote mirror 'refs/notes/*'"), "");
}

#[test]
fn a_blocked_push_and_a_lone_users_push_publish_nothing() {
    let author = ready_to_push();
    author.commit("b.txt", "one\n");
    author.sh("git push origin feature").expect(1);
    assert_eq!(author.remote_notes(), "");

    let alone = Sandbox::new();
    alone.gainsay(&["install"]).expect(0);
    alone.commit("a.txt", "one\n");
    alone.review(&[]).expect(0);
    alone.sh("git push").expect(0).never_says("gainsay");
    assert_eq!(alone.remote_notes(), "");
}

#[test]
fn a_failure_that_the_push_fetches_stops_it() {
    let author = ready_to_push();
    author.git("push -q origin feature");
    let colleague = author.colleague();
    colleague.review_badly("a.txt", "high", &[]).expect(1).says("run `gainsay sync`");
    colleague.sync().expect(0);
    author.commit("b.txt", "two\n");
    author.review(&[]).expect(0);
    author.sh("git push origin HEAD:main").expect(1).says("failed its review by two@example.invalid");
}

#[test]
fn so_does_one_of_work_whose_pass_is_published_already() {
    let author = ready_to_push();
    author.git("push -q origin feature");
    let colleague = author.colleague();
    colleague.review_badly("a.txt", "high", &[]).expect(1);
    colleague.sync().expect(0);

    author.git("switch -q main && git merge -q feature");
    author.sh("git push origin main").expect(1).says("failed its review by two@example.invalid");
}

#[test]
fn a_push_that_cannot_fetch_the_notes_says_so() {
    let author = ready_to_push();
    author.git("push -q origin feature && mv ../origin.git ../away.git");
    let line =
        format!("HEAD {} refs/heads/main {}\n", author.git("rev-parse HEAD"), author.git("rev-parse main"));
    let hook = ["gate", "--hook", "pre-push", "origin", "../origin.git"];
    author.gainsay_with_input(&hook, line).expect(0).says("a newer failure is not known here");
}
