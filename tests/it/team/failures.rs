//! A teammate's failure stands, whatever the author's own reviewers say.

use serde_json::{Value, json};

use super::{NOTES, team};
use crate::support::{PASS, Ran, Sandbox};

const ACCUSED: &str = "return user.role != 'guest'";
const CODE: &str = "def may_delete(user, page):\n    log(user, page)\n    return user.role != 'guest'\n";
const GUARDED: &str = "def may_delete(user, page):\n    require_owner(user, page)\n    log(user, page)\n    return user.role != 'guest'\n";
const CLAIM: &str = "Any member can delete any page";

struct Disagreement {
    author: Sandbox,
    colleague: Sandbox,
    id: String,
}

/// The author's pass is published, and so is a colleague's failure of the same commit.
fn disagreement() -> Disagreement {
    let author = team();
    author.commit("acl.py", CODE);
    author.review(&[]).expect(0);
    author.publish();
    let colleague = author.colleague();
    let id = fail(&colleague).json()["findings"][0]["id"].as_str().unwrap().to_owned();
    colleague.sync().expect(0);
    author.sync().expect(0);
    Disagreement { author, colleague, id }
}

fn fail(sandbox: &Sandbox) -> Ran {
    let finding = json!({"file": "acl.py", "line": 3, "severity": "high", "claim": CLAIM, "quote": ACCUSED});
    let answer = json!({"verdict": "fail", "findings": [finding]});
    let panel = [sandbox.answering("c", &answer), sandbox.answering("d", &answer)];
    sandbox.review_by(&[&panel[0], &panel[1]], &["--format", "json"]).expect(1)
}

/// Two reviewers who find nothing, and give this ruling when they are asked for one.
fn judges(sandbox: &Sandbox, ruling: &Value) -> [String; 2] {
    let body = format!("case $GAINSAY_PHASE in review) echo '{PASS}';; *) echo '{ruling}';; esac");
    ["e", "f"].map(|name| sandbox.reviewer(name, &body))
}

fn refuter(sandbox: &Sandbox) -> String {
    let quote = "log(user, page)";
    let ruling =
        json!({"ruling": "refuted", "reason": "It is logged", "file": "acl.py", "line": 2, "quote": quote});
    judges(sandbox, &ruling)[0].clone()
}

#[test]
fn the_authors_reviews_do_not_erase_it() {
    let Disagreement { author, id, .. } = disagreement();
    let report = author.review(&["--format", "json"]).expect(3).json();
    let shown = &report["findings"][0];
    assert_eq!(json!([shown["id"], shown["file"], shown["line"]]), json!([id, "acl.py", 3]));
    assert_eq!(shown["teammate"], "two@example.invalid");
    let others = ["x", "y"].map(|name| author.answering(name, PASS));
    author.review_by(&[&others[0], &others[1]], &["--full"]).expect(3);
    author.gainsay(&["dispute", &id, "--reason", "No"]).expect(2).says("a teammate's finding");
    author.gainsay(&["status"]).says(&format!("`gainsay waive {id} "));
    author.hook("git push origin HEAD:main").expect(2).says(&id);
    author.publish();
    author.ci().expect(2).says(&format!("by two@example.invalid, whose high finding {id} at acl.py:3"));
}

#[test]
fn its_note_has_no_claim_and_no_source() {
    let Disagreement { author, id, .. } = disagreement();
    let note = author.note();
    assert!(note.contains(&id) && note.contains(r#""file":"acl.py","line":3,"severity":"high""#), "{note}");
    for private in [CLAIM, "guest", "may_delete", "user.role"] {
        assert!(!note.contains(private), "{private} in {note}");
    }
}

#[test]
fn it_follows_its_code_through_any_history() {
    let Disagreement { author, id, .. } = disagreement();
    let failed = author.git("rev-parse HEAD");
    author.land("other.txt", "one\n");
    for step in [
        "echo more > more.txt && git add -A && git commit -qm more",
        "echo 'LIMIT = 3' >> acl.py && git commit -qam appended",
        "sed -i.old 's/log(/audit(/' acl.py && rm acl.py.old && git commit -qa --amend -m edited",
        "git mv acl.py rights.py && git commit -q --amend -m moved",
        "git rebase -q origin/main",
        "git merge -q origin/main",
    ] {
        // An author who has not fetched the failure gets a pass, which must not count for anyone who has.
        author.git(&format!("reset -q --hard {failed} && git update-ref -d refs/notes/gainsay && {step}"));
        author.review(&[]).expect(0);
        author.publish();
        author.ci().expect(2).says(&id);
    }
}

#[test]
fn an_edit_to_its_lines_needs_only_a_review_and_a_revert_brings_it_back() {
    let Disagreement { author, id, .. } = disagreement();
    author.commit("acl.py", &CODE.replace(ACCUSED, "return user == page.owner"));
    author.review(&[]).expect(0);
    author.publish();
    author.ci().expect(0);
    author.commit("acl.py", &format!("{CODE}# as it was\n"));
    author.review(&[]).expect(3).says(&id);
}

#[test]
fn it_and_its_closing_are_published_from_a_checkout_with_a_stray_file() {
    let author = team();
    author.commit("acl.py", CODE);
    author.review(&[]).expect(0);
    author.publish();
    let colleague = author.colleague();
    colleague.write("PLAN.md", "notes\n");
    let report = fail(&colleague).says("run `gainsay sync`").json();
    let id = report["findings"][0]["id"].as_str().unwrap();
    colleague.sync().expect(0).never_says("not pushed");
    author.ci().expect(2).says(id);
    colleague
        .gainsay(&["dispute", id, "--reason", "See line 2", "--reviewer", &refuter(&colleague)])
        .expect(0);
    colleague.sync().expect(0).never_says("not pushed");
    author.ci().expect(0);
}

#[test]
fn it_does_not_block_other_work() {
    let Disagreement { author, .. } = disagreement();
    author.git("reset -q --hard origin/main");
    author.share("a.txt");
    author.ci().expect(0);
}

#[test]
fn its_signer_closes_it_by_a_dispute() {
    let Disagreement { author, colleague, id } = disagreement();
    let judge = refuter(&colleague);
    colleague
        .gainsay(&["dispute", &id, "--reason", "See line 2", "--reviewer", &judge])
        .expect(0)
        .says("`gainsay sync`");
    colleague.judge("HEAD").expect(0);
    author.ci().expect(2);
    colleague.sync().expect(0);
    author.ci().expect(0);
    author.sync().expect(0);
    author.share("more.txt");
    author.ci().expect(0);
}

#[test]
fn a_fix_around_its_lines_is_its_signers_to_confirm() {
    let Disagreement { author, colleague, id } = disagreement();
    author.commit("acl.py", GUARDED);
    author.review(&[]).expect(3).says(&id);
    author.publish();
    colleague.git("pull -q");
    let quote = "require_owner(user, page)";
    let panel = judges(
        &colleague,
        &json!({"ruling": "fixed", "reason": "Guarded", "file": "acl.py", "line": 2, "quote": quote}),
    );
    colleague.review_by(&[&panel[0], &panel[1]], &[]).expect(0);
    colleague.sync().expect(0);
    author.ci().expect(0);

    author.sync().expect(0);
    author.commit("acl.py", &GUARDED.replace("log(", "audit("));
    author.review(&[]).expect(0);
    author.write("more.txt", "one\n");
    author.commit("acl.py", CODE);
    author.review(&[]).expect(3).says(&id);
}

#[test]
fn the_authors_own_closing_of_the_same_finding_is_not_its_signers() {
    let Disagreement { author, id, .. } = disagreement();
    assert_eq!(fail(&author).json()["findings"][0]["id"], id);
    let judge = refuter(&author);
    author.gainsay(&["dispute", &id, "--reason", "See line 2", "--reviewer", &judge]).expect(3);
    author.publish();
    author.ci().expect(2).says(&id);
}

#[test]
fn a_listed_persons_waiver_closes_it_for_everyone_and_the_check_names_that() {
    let Disagreement { author, colleague, id } = disagreement();
    let stranger = author.teammate("unlisted");
    stranger.sync().expect(0);
    stranger.gainsay(&["waive", &id, "--reason", "Trust me"]).expect(0);
    stranger.sync().expect(0).says("not in .gainsay.signers");
    author.ci().expect(2);
    colleague.sync().expect(0);
    colleague.judge("HEAD").expect(2);

    author.review(&[]).expect(3);
    author
        .gainsay(&["waive", &id, "--reason", "Members are staff"])
        .expect(0)
        .says("The verdict is now pass");
    author.judge("HEAD").expect(0);
    author.sync().expect(0);
    let check = author.ci().expect(0);
    assert_eq!(check.stdout.lines().count(), 1, "{}", check.stdout);
    check.says(&format!("a waiver of {id} in acl.py, by Test")).says("Members are staff");

    colleague.sync().expect(0).says(&format!("has waived your finding {id}"));
    colleague.judge("HEAD").expect(0).says("Members are staff");
    colleague.sync().expect(0).says("published 0 notes").never_says("waived");
}

#[test]
fn the_check_names_an_acceptance_below_a_pass_and_none_that_has_landed() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.gainsay(&["accept", "--reason", "Read on paper\n::error::forged"]).expect(0);
    author.commit("b.txt", "one\n");
    author.review(&["--base", "HEAD~1"]).expect(0);
    author.publish();
    author.ci().expect(0).says("an acceptance without review, by Test").says("Read on paper\\n::error");
    author.git("push -q origin HEAD~1:main");
    assert_eq!(author.ci().expect(0).output(), "");
}

#[test]
fn a_failed_check_stands_for_that_tree_until_its_signer_passes_it() {
    let author = team();
    author.share("a.txt");
    let colleague = author.colleague();
    colleague.configure("[checks]\ntests = 'test -e ~/mended'\n");
    colleague.review(&[]).expect(1);
    colleague.sync().expect(0);
    author.sync().expect(0);
    author.review(&[]).expect(3).says("failed its review by two@example.invalid");
    author.sync().expect(0);
    author.ci().expect(2);
    colleague.write("../home/mended", "");
    colleague.review(&[]).expect(0);
    colleague.judge("HEAD").expect(0);
    colleague.sync().expect(0);
    author.ci().expect(0);
}

#[test]
fn a_field_that_is_given_twice_cannot_turn_a_signed_failure_into_a_pass() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.configure("[checks]\ntests = 'false'\n");
    author.review(&[]).expect(1);
    author.publish();
    let reader = author.colleague();
    let verdict = r#""verdict":"fail""#;
    let note = reader.note();
    for both in [format!(r#""verdict":"pass",{verdict}"#), format!(r#"{verdict},"verdict":"pass""#)] {
        reader.replace_note(&note.replacen(verdict, &both, 1));
        reader.judge("HEAD").expect(2).says("damaged");
    }
}

#[test]
fn a_failure_that_cannot_be_read_blocks_until_a_person_accepts() {
    let Disagreement { author, .. } = disagreement();
    let note = author.note();
    let (pass, failure) = note.split_once('\n').unwrap();
    let newer = failure.replacen(r#""format":1"#, r#""format":2"#, 1);
    for damaged in [&failure[..failure.len() / 2], &failure[failure.len() / 2..], &newer, "garbage"] {
        author.replace_note(&format!("{pass}\n{damaged}\n"));
        author.judge("HEAD").expect(2).says("has a note that is damaged");
    }
    author.review(&[]).expect(3).says("has a note that is damaged");
    author.commit("more.txt", "one\n");
    author.review(&[]).expect(3).says("has a note that is damaged");
    author.gainsay(&["accept", "--reason", "The note is lost"]).expect(0);
    author.judge("HEAD").expect(0);
}

#[test]
fn notes_whose_objects_are_gone_block_until_they_are_fetched_afresh() {
    let Disagreement { author, id, .. } = disagreement();
    let remedy = "git update-ref -d refs/notes/gainsay && gainsay sync";
    let blob = author.git(&format!("{NOTES} list HEAD"));
    let [tree, commit] =
        ["^{tree}", ""].map(|peel| author.git(&format!("rev-parse refs/notes/gainsay{peel}")));
    for object in [blob, tree, commit] {
        std::fs::remove_file(author.repo.join(format!(".git/objects/{}/{}", &object[..2], &object[2..])))
            .unwrap();
        author.judge("HEAD").expect(2).says("notes cannot be read").says(&format!("{remedy}`"));
        author.sh(remedy).expect(0);
        author.judge("HEAD").expect(2).says(&id);
    }
}

#[test]
fn so_does_a_ref_that_is_no_commit() {
    let Disagreement { author, id, .. } = disagreement();
    for content in ["junk".to_owned(), author.git("rev-parse HEAD:acl.py")] {
        author.write(".git/refs/notes/gainsay", format!("{content}\n"));
        let block = author.judge("HEAD").expect(2).says("notes cannot be read").stderr;
        author.sh(block.split('`').nth(1).unwrap()).expect(0);
        author.judge("HEAD").expect(2).says(&id);
    }
}
