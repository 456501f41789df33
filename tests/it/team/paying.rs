//! Work that one person has had reviewed is not paid for by the next.

use super::team;
use crate::support::Sandbox;

fn reviewed_work() -> Sandbox {
    let author = team();
    author.commit("first.txt", "heron\n");
    author.review(&[]).expect(0);
    author.publish();
    author.take_prompts();
    author
}

#[test]
fn each_person_pays_for_their_own_commits() {
    let author = reviewed_work();
    let colleague = author.colleague();
    colleague.commit("second.txt", "egret\n");
    colleague.review(&[]).expect(0).says("which a teammate's review passed");
    assert!(!author.take_sent().contains("heron"));
    colleague.publish();
    author.ci().expect(0);

    // With no sync: `git pull` is all that people do.
    author.git("pull -q origin feature");
    author.write("third.txt", "ibis\n");
    author.review(&[]).expect(0);
    assert!(!author.take_sent().contains("egret"));
    author.git("add -A && git commit -qm third");
    author.publish();
    author.ci().expect(0);
}

#[test]
fn it_holds_after_a_rebase_or_a_merge_of_trunk() {
    for catching_up in ["rebase", "merge"] {
        let author = reviewed_work();
        author.land("other.txt", "one\n");
        let colleague = author.colleague();
        colleague.git(&format!("{catching_up} -q origin/main"));
        colleague.commit("second.txt", "egret\n");
        colleague.review(&[]).expect(0);
        assert!(!author.take_sent().contains("heron"));
        colleague.land("later.txt", "one\n");
        colleague.git(&format!("{catching_up} -q origin/main"));
        colleague.review(&[]).expect(0).says("carried over");
        colleague.publish();
        author.ci().expect(0);
    }
}

#[test]
fn such_a_review_is_the_one_that_a_block_and_status_speak_of_and_its_waiver_counts() {
    let author = reviewed_work();
    let colleague = author.colleague();
    colleague.commit("second.txt", "one\n");
    let report = colleague.review_badly("second.txt", "high", &["--format", "json"]).expect(1).json();
    let id = report["findings"][0]["id"].as_str().unwrap();
    colleague.gainsay(&["status"]).says(id);
    colleague.judge("HEAD").expect(2).says("It is wrong");
    colleague.gainsay(&["waive", id, "--reason", "It is meant"]).expect(0);
    colleague.publish();
    author.ci().expect(0).says("It is meant");
}

#[test]
fn work_that_has_not_passed_for_the_team_is_reviewed_whole() {
    let author = reviewed_work();
    let colleague = author.colleague();
    colleague.commit("second.txt", "egret\n");
    colleague.review(&["--base", "origin/main"]).expect(0);
    assert!(author.take_sent().contains("heron"));

    author.land(".gainsay.signers", &author.signer("two"));
    let colleague = author.colleague();
    colleague.commit("second.txt", "egret\n");
    colleague.review(&[]).expect(0);
    assert!(author.take_sent().contains("heron"));
}
