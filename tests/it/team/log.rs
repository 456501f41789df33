//! `gainsay log`, and `gainsay report ID`.

use serde_json::{Value, json};

use super::team;
use crate::support::Sandbox;

fn entries(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.gainsay(&["log", "--all", "--format", "json"]).expect(0).json()["entries"]
        .as_array()
        .unwrap()
        .clone()
}

/// A failed review, its waiver, an acceptance and a pause, in that order. Returns the finding's id.
fn eventful_day(author: &Sandbox) -> String {
    author.commit("a.txt", "one\n");
    let report = author.review_badly("a.txt", "high", &["--format", "json"]).expect(1).json();
    let id = report["findings"][0]["id"].as_str().unwrap();
    author.publish();
    author.gainsay(&["waive", id, "--reason", "It is meant"]).expect(0);
    author.commit("b.txt", "two\n");
    author.gainsay(&["accept", "--reason", "An outage"]).expect(0);
    author.gainsay(&["pause", "--for", "5m", "--reason", "A migration"]).expect(0);
    author.publish();
    id.into()
}

#[test]
fn it_lists_each_of_this_clones_decisions_once_the_newest_first() {
    let author = team();
    author.gainsay(&["log"]).expect(0).says("Nothing has been");
    eventful_day(&author);
    let own = entries(&author).into_iter().filter(|entry| entry["signer"].is_null());
    let listed: Vec<_> = own.map(|entry| json!([entry["kind"], entry["reason"], entry["by"]])).collect();
    let by = "Test <test@example.invalid>";
    let review = json!(["review", "2 models reviewed 1 file, and nothing blocks", by]);
    let [pause, acceptance, waiver] =
        [("pause", "A migration"), ("acceptance", "An outage"), ("waiver", "It is meant")]
            .map(|(kind, reason)| json!([kind, reason, by]));
    assert_eq!(listed, [pause, acceptance, waiver, review]);
    // The failure that the waiver turned into a pass lives on in the notes.
    assert_eq!(entries(&author).len(), 5);
    author
        .gainsay(&["log", "-n", "1"])
        .says("A migration")
        .never_says("An outage")
        .says("`gainsay log --all`");
}

#[test]
fn a_teammate_sees_them_under_the_signers_name_and_can_open_each_review() {
    let author = team();
    let finding = eventful_day(&author);
    let colleague = author.colleague();
    let log = colleague.gainsay(&["log"]).expect(0).says("signed by one@example.invalid");
    for reason in ["A migration", "An outage", "It is meant"] {
        assert_eq!(log.stdout.matches(reason).count(), 1, "{}", log.stdout);
    }
    let failure = entries(&colleague).into_iter().find(|entry| entry["verdict"] == "fail").unwrap();
    for id in [failure["id"].as_str().unwrap(), &finding] {
        colleague.gainsay(&["report", id]).expect(0).says(&finding).says("a.txt:1").never_says("It is wrong");
    }
    author.land(".gainsay.signers", &author.signer("two"));
    author.colleague().gainsay(&["log"]).says("its signer is not in").never_says("signed by");
}

#[test]
fn report_shows_an_earlier_review_or_one_finding() {
    let sandbox = Sandbox::new();
    sandbox.commit("a.txt", "one\n");
    let first = sandbox.review_badly("a.txt", "low", &["--format", "json"]).expect(0).json();
    sandbox.git("reset -q --hard origin/main");
    sandbox.commit("b.txt", "two\n");
    sandbox.review(&[]).expect(0);
    let id = first["id"].as_str().unwrap();
    sandbox.gainsay(&["log"]).says(id);
    let again = sandbox.gainsay(&["report", &id.to_uppercase(), "--format", "json"]).expect(0).json();
    assert_eq!((&again["tree"], &again["findings"]), (&first["tree"], &first["findings"]));
    let finding = first["findings"][0]["id"].as_str().unwrap();
    sandbox.gainsay(&["report", finding]).expect(0).says("It is wrong").says(&format!("gainsay report {id}"));
    for unknown in ["r0000000", "f0000000", "../last", ""] {
        sandbox.gainsay(&["report", unknown]).expect(2).says("`gainsay log`");
    }
}

#[test]
fn a_reason_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.commit("a.txt", "one\n");
    sandbox.gainsay(&["accept", "--reason", "fine\u{1b}[2J\n2020-01-01 00:00  pass"]).expect(0);
    let log = sandbox.gainsay(&["log"]).expect(0).never_says("\u{1b}");
    assert_eq!(log.stdout.lines().count(), 2);
}
