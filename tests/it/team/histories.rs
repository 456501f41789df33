//! Whatever passes the author's gate passes in a clone that has only the notes.

use super::team;

#[test]
fn a_verdict_on_a_cleared_base() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.gainsay(&["accept", "--reason", "Looked at by hand"]).expect(0);
    author.commit("b.txt", "one\n");
    author.review(&["--base", "HEAD~1"]).expect(0);
    author.publish().says("published 2 notes");
    author.ci().expect(0);
}

#[test]
fn a_rebase_of_work_that_was_never_pushed() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.commit("b.txt", "one\n");
    author.review(&[]).expect(0);
    // Trunk takes part of the change, so the original cannot be rebuilt from the result.
    author.land("a.txt", "one\n");
    author.land("c.txt", "one\n");
    author.git("tag original && git rebase -q origin/main");
    author.publish();
    author.ci().expect(0);
    author.review(&[]).expect(0).says("carried over");
    author.sync().expect(0).says("published 0 notes");

    author.review_badly("b.txt", "high", &["--head", "original"]).expect(1);
    author.sync().expect(0).says("published 1 note,");
    author.ci().expect(2);
}

#[test]
fn a_replay_counts_only_while_trunk_allows_it() {
    let author = team();
    author.share("a.txt");
    author.land("b.txt", "one\n");
    author.git("rebase -q origin/main");
    author.publish();
    author.ci().expect(0);
    author.land(".gainsay.toml", "replay = false\n");
    author.ci().expect(2);
}

#[test]
fn a_pass_without_its_stray_file_and_a_rebased_acceptance_reach_the_team() {
    let author = team();
    author.land(".gainsay.toml", "replay = false\n");
    author.git("rebase -q origin/main");
    author.commit("a.txt", "one\n");
    author.write("PLAN.md", "notes\n");
    author.review(&[]).expect(0);
    author.publish();
    author.ci().expect(0);

    let author = team();
    author.commit("a.txt", "one\n");
    author.gainsay(&["accept", "--reason", "the reviewers are down"]).expect(0);
    author.land("b.txt", "one\n");
    author.git("rebase -q origin/main");
    author.publish();
    author.ci().expect(0);
}

#[test]
fn commits_that_a_forge_makes_need_no_note_of_their_own() {
    let author = team();
    author.share("a.txt");
    author.land("b.txt", "one\n");
    for making in [
        "checkout -q --detach origin/feature && git commit -q --amend -m reworded",
        "checkout -q --detach origin/feature && git rebase -q origin/main",
        "checkout -q --detach origin/main && git merge -q --no-ff origin/feature",
        "checkout -q --detach origin/main && git merge -q --squash origin/feature && git commit -qm squashed",
    ] {
        let clone = author.fresh_clone();
        clone.git(making);
        clone.sync().expect(0).says("published 0 notes");
        clone.judge("HEAD").expect(0);
        clone.commit("a.txt", "two\n");
        clone.judge("HEAD").expect(2);
    }
}

#[test]
fn a_merge_of_two_peoples_work() {
    let author = team();
    let other = author.teammate("two");
    other.share("b.txt");
    author.commit("a.txt", "one\n");
    author.review(&[]).expect(0);
    author.land("c.txt", "one\n");
    author.git("rebase -q origin/main && git merge -q origin/feature");
    author.judge("HEAD").expect(2);
    author.sync().expect(0);
    author.judge("HEAD").expect(0);
    author.publish();
    author.ci().expect(0);
}
