//! What the real clients make of a provider's refusals.

use serde_json::json;

use super::{CANARY, Mock, for_each_client, review_at, world};
use crate::reviewers::{assert_status, entry};
use crate::support::{PASS, made_up_token};

for_each_client!(a_refused_key_and_a_dead_server_are_named);
for_each_client!(an_unknown_fault_shows_its_last_line);
for_each_client!(a_refusal_by_policy_is_named: claude codex grok copilot opencode);
for_each_client!(an_answer_is_kept_under_the_model_that_gave_it: claude grok);

fn a_refused_key_and_a_dead_server_are_named(client: &str) {
    let sandbox = world(client);
    let mock = Mock::playing(&sandbox, json!([{"status": 401, "text": CANARY}]));
    assert_status(mock.review(client), "auth").never_says(CANARY);
    let closed = mock.url.clone();
    drop(mock);
    assert_status(review_at(&sandbox, client, &closed), "offline");
    assert_eq!(sandbox.sh(r#"ls -A "$TMPDIR""#).expect(0).stdout, "");
}

fn an_unknown_fault_shows_its_last_line(client: &str) {
    let sandbox = world(client);
    let secret = made_up_token();
    let steps = json!([{"status": 400, "text": format!("The region kestrel-7 is closed to {secret}.")}]);
    assert_status(Mock::playing(&sandbox, steps).review(client), "error")
        .says("kestrel-7")
        .never_says(&secret);
}

fn a_refusal_by_policy_is_named(client: &str) {
    let sandbox = world(client);
    let steps = json!([{"text": "", "stop": "refusal"}]);
    assert_status(Mock::playing(&sandbox, steps).review(client), "refused");
}

fn an_answer_is_kept_under_the_model_that_gave_it(client: &str) {
    let sandbox = world(client);
    let spec = if client == "claude" { "claude:opus" } else { "grok:grok-4.6" };
    let ran = Mock::playing(&sandbox, json!([{"text": PASS, "model": "its-heir-2"}])).review(spec);
    assert_eq!(entry(&ran.expect(0))["model"], "its-heir-2");
}

#[test]
#[ignore = "needs .ci/tools"]
fn gemini_asks_its_strongest_model_and_falls_back_when_that_is_out_of_quota() {
    let sandbox = world("gemini");
    let model = |ran| entry(&ran)["model"].as_str().unwrap().to_owned();
    let mock = Mock::passing(&sandbox);
    assert!(model(mock.review("gemini").expect(0)).contains("-pro"));
    assert_eq!(mock.requests().len(), 1);

    let sandbox = world("gemini");
    let violation = json!({"quotaId": "GenerateRequestsPerDayPerProjectPerModel"});
    let details =
        json!([{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]);
    let used_up = json!({"for": "-pro", "status": 429, "text": "You exceeded your current quota.", "error": {"details": details}});
    let mock = Mock::playing(&sandbox, json!([used_up, {"text": PASS}]));
    assert!(model(mock.review("gemini").expect(0)).contains("-flash"));
    assert_status(mock.review("gemini:pro"), "quota");
}
