//! `gainsay sync`: what it publishes, and that people who race lose nothing.

use super::{NOTES, team};
use crate::support::{Sandbox, made_up_token};

#[test]
fn a_second_sync_changes_nothing() {
    let author = team();
    // This kind of key never signs the same way twice, and trunk does not list it.
    author.sh("ssh-keygen -q -t ecdsa -N '' -f ~/other").expect(0);
    for (key, path) in [("one", "a.txt"), ("other", "b.txt")] {
        author.sign_as(key);
        author.share(path);
        let before = (author.remote_notes(), author.git("for-each-ref"));
        author.sync().expect(0).says("published 0 notes, fetched 0 notes");
        assert_eq!((author.remote_notes(), author.git("for-each-ref")), before);
    }
}

#[test]
fn nothing_is_published_about_work_that_is_not_pushed() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.review(&[]).expect(0);
    let refs = author.git("ls-remote origin");
    author.sync().expect(0).says("published 0 notes").says("is not pushed");
    assert_eq!(author.git("ls-remote origin"), refs);
    author.gainsay(&["sync", "--head", "feature"]).expect(0).says("published 1 note,");
}

#[test]
fn work_that_went_straight_to_trunk_is_published() {
    let author = team();
    for path in ["a.txt", "b.txt"] {
        author.commit(path, "one\n");
        author.review(&[]).expect(0);
        author.git("push -q origin HEAD:main");
    }
    author.sync().expect(0).says("published 2 notes");
}

#[test]
fn a_verdict_on_a_pull_request_from_a_fork_is_published() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.review(&[]).expect(0);
    author.git("push -q origin HEAD:refs/pull/1/head && git checkout -q main");
    author.sync().expect(0).says("published 1 note,");
}

#[test]
fn shallow_and_partial_clones_get_whole_notes() {
    let author = team();
    author.share("a.txt");
    author.git("-C ../origin.git config uploadpack.allowFilter true");
    for (name, option) in [("shallow", "--depth=2 --no-single-branch"), ("partial", "--filter=blob:none")] {
        author.git(&format!("clone -q {option} file://{}/origin.git ../{name}", author.root.display()));
        let clone = author.at(format!("../{name}"));
        clone.sync().expect(0);
        clone.judge("origin/feature").expect(0);
    }
}

#[test]
fn a_shallow_clone_of_one_branch_is_led_to_a_pass() {
    let author = team();
    author.share("a.txt");
    author.git(&format!("clone -q --depth=1 -b feature file://{}/origin.git ../ci", author.root.display()));
    let clone = author.at("../ci");
    clone.sync().expect(0);
    let step = "git remote set-branches origin '*' && git fetch --unshallow origin && git remote set-head origin --auto";
    clone.judge("HEAD").expect(2).says(&format!("`{step}`"));
    clone.sh(step).expect(0);
    clone.judge("HEAD").expect(0);
}

#[test]
fn people_who_sync_at_once_lose_nothing() {
    let author = team();
    author.git("push -q origin feature");
    let people = ["a", "b", "c", "d", "e"].map(|name| {
        let person = author.teammate("two");
        person.commit(name, "one\n");
        person.review(&[]).expect(0);
        person.git(&format!("push -q origin HEAD:refs/heads/{name}"));
        // And all of them write to one commit's note.
        person.gainsay(&["accept", "origin/main", "--reason", name]).expect(0);
        person
    });
    std::thread::scope(|scope| {
        for person in &people {
            scope.spawn(|| person.sync().expect(0));
        }
    });
    let clone = author.fresh_clone();
    clone.sync().expect(0).says("fetched 6 notes");
    for name in ["a", "b", "c", "d", "e"] {
        clone.judge(&format!("origin/{name}")).expect(0);
        assert_eq!(clone.note().matches(&format!("\"reason\":\"{name}\"")).count(), 1);
    }
}

#[test]
fn a_lost_race_is_run_again() {
    let author = team();
    let other = author.teammate("two");
    other.commit("b.txt", "one\n");
    other.review(&[]).expect(0);
    other.git("push -q origin HEAD:refs/heads/other");
    // The other person's sync lands between this one's fetch and its push.
    let real = which::which("git").unwrap();
    let body = format!(
        "case \" $* \" in *' push '*:refs/notes/*) mkdir ~/raced 2>/dev/null && (cd {} && gainsay sync);; esac\n\
         exec {} \"$@\"",
        other.repo.display(),
        real.display()
    );
    author.script("git", &body);
    author.share("a.txt").says("published 1 note, fetched 1 note");
    assert_eq!(author.git(&format!("-C ../origin.git {NOTES} list")).lines().count(), 2);
}

#[test]
fn a_failure_holds_for_every_commit_with_its_tree_until_its_signer_waives_it() {
    let author = team();
    author.share("a.txt");
    let other = author.teammate("two");
    // Another commit, with the same tree.
    other.git(
        "checkout -q feature && git commit -q --amend -m reworded && git push -q origin HEAD:refs/heads/b",
    );
    other.review_badly("a.txt", "high", &[]).expect(1);
    other.sync().expect(0);
    author.ci().expect(2).says("failed its review");
    author.sync().expect(0);
    author.judge("HEAD").expect(2).says("failed its review");

    let id = other.gainsay(&["report", "--format", "json"]).json()["findings"][0]["id"].clone();
    other.gainsay(&["waive", id.as_str().unwrap(), "--reason", "It is meant"]).expect(0);
    other.sync().expect(0);
    assert!(other.note().contains("It is meant"));
    author.ci().expect(0);
}

#[test]
fn other_notes_and_foreign_lines_are_kept() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.git(&format!("{NOTES} add -m 'by hand' HEAD && git notes add -m private HEAD"));
    let other = author.fresh_clone();
    other.sh("printf '\\377\\0{' > ../junk").expect(0);
    other.git(&format!("{NOTES} add -C $(git hash-object -w ../junk) HEAD"));
    other.push_notes().expect(0);
    let private = author.git("rev-parse refs/notes/commits");
    author.review(&[]).expect(0);
    author.publish();
    author.ci().expect(0);
    assert!(author.note().starts_with("by hand\n{"));
    assert_eq!(author.git("rev-parse refs/notes/commits"), private);
    assert!(!author.remote_notes().contains("commits"));
    assert_eq!(author.git(&format!("-C ../origin.git {NOTES} list")).lines().count(), 2);
    author.sync().expect(0).says("published 0 notes, fetched 0 notes");
}

#[test]
fn notes_from_two_remotes_add_up_here_and_do_not_cross() {
    let author = team();
    author.git("clone -q --bare ../origin.git ../fork.git");
    author.share("a.txt");
    let other = author.teammate("two");
    other.commit("b.txt", "one\n");
    other.review(&[]).expect(0);
    other.git("push -q ../fork.git HEAD:refs/heads/other");
    other.sync().expect(0);
    other.gainsay(&["sync", "../fork.git"]).expect(0).says("published 1 note,");
    assert_eq!(author.git(&format!("-C ../fork.git {NOTES} list")).lines().count(), 1);

    let clone = author.fresh_clone();
    clone.git("fetch -q ../fork.git other:other");
    clone.sync().expect(0);
    clone.gainsay(&["sync", "../fork.git"]).expect(0);
    clone.judge("origin/feature").expect(0);
    clone.judge("other").expect(0);
}

#[test]
fn what_cannot_publish_still_fetches_and_says_what_to_do() {
    let author = team();
    author.fresh_clone().sync().expect(0).says("published 0 notes, fetched 0 notes");
    author.share("a.txt");
    let other = author.fresh_clone();
    other.commit("b.txt", "one\n");
    other.review(&[]).expect(0);
    other.git("push -q origin HEAD:refs/heads/other");
    other.sync().expect(2).says("fetched 1 note").says("`git config gpg.format ssh");
    other.judge("origin/feature").expect(0);

    other.git("config gpg.format ssh && git config user.signingKey ~/missing");
    other.sync().expect(2).says("does not exist");
    other.sign_as("two");
    other.git("-C ../origin.git config receive.hideRefs refs/notes");
    other.sync().expect(2).says("were not published").says("write access");
    author.ci().expect(0);
}

#[test]
fn a_remote_that_is_missing_is_named_without_its_password() {
    let author = Sandbox::new();
    author.gainsay(&["sync", "nowhere"]).expect(2).says("cannot read nowhere").says("`git remote -v`");
    author.gainsay(&["sync", "file://me:hunter@/nowhere"]).expect(2).never_says("hunter");
    author.git("remote remove origin");
    author.sync().expect(2).says("`git remote add origin URL`");
}

#[test]
fn sync_runs_no_pre_push_hook_and_pushes_nothing_else() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.review(&[]).expect(0);
    author.git("push -q origin feature && git tag -a -m tag v1 && git config push.followTags true");
    author.script("pre-push", "exit 1");
    author.git("config core.hooksPath ../bin");
    author.sync().expect(0).says("published 1 note,");
    assert_eq!(author.git("ls-remote --tags origin"), "");
    // Nor does our own hook take a signature for a secret, when the notes are pushed by hand.
    author.script("pre-push", "exec gainsay gate --hook pre-push \"$@\"");
    author.git("push -q origin refs/notes/gainsay:refs/notes/copy");
}

#[test]
fn a_secret_in_a_reason_is_not_published() {
    let author = team();
    let secret = made_up_token();
    author.commit("a.txt", "one\n");
    author.gainsay(&["accept", "--reason", &format!("with {secret}")]).expect(0);
    author.publish();
    assert!(author.note().contains("acceptance") && !author.note().contains(&secret[4..]));
    author.ci().expect(0);
}

#[test]
fn other_kinds_of_repository_sync_too() {
    for option in ["--object-format=sha256", "--ref-format=reftable"] {
        let author = Sandbox::empty();
        author.git(&format!("init -q {option} && git init -q --bare {option} ../origin.git"));
        author.sign_as("one");
        author.commit(".gainsay.signers", &author.signer("one"));
        author.git("remote add origin ../origin.git && git push -q origin main && git checkout -qb feature");
        author.share("a.txt");
        author.share("b.txt");
        author.ci().expect(0);
        author.enforce();
        author.git("push -q origin HEAD:main");
    }
}
