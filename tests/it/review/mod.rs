//! The review pipeline, through the binary.

mod challenge;
mod closing;
mod cost;
mod coverage;
mod dependencies;
mod extras;
mod memory;
mod packets;
mod rules;
mod sequences;
mod verdicts;

use serde_json::{Value, json};

use crate::support::{PASS, Sandbox};

const BUGGY: &str = "def allowed(user):\n    if user.banned:\n        return True\n    return user.active\n";
const FIXED: &str = "def allowed(user):\n    if user.banned:\n        return False\n    return user.active\n";

/// A branch with one commit that adds `auth.py`, with its bug on line 3.
fn buggy_branch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git("switch -qc feature");
    sandbox.commit("auth.py", BUGGY);
    sandbox
}

fn bug() -> Value {
    json!({"file": "auth.py", "line": 3, "severity": "high", "invariant": "Banned users are refused",
           "claim": "A banned user is allowed in", "quote": "return True"})
}

/// `base` with some of its fields replaced.
fn with(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

fn failing(findings: &[Value]) -> String {
    json!({"verdict": "fail", "findings": findings}).to_string()
}

fn ruling(ruling: &str) -> String {
    json!({"ruling": ruling, "reason": "I traced it"}).to_string()
}

fn ruling_with_evidence(ruling: &str) -> String {
    json!({"ruling": ruling, "reason": "I traced it", "file": "auth.py", "line": 2, "quote": "if user.banned:"}).to_string()
}

fn fixed(file: &str, quote: &str) -> String {
    json!({"ruling": "fixed", "reason": "I traced it", "file": file, "quote": quote}).to_string()
}

/// The ruling on [`FIXED`].
fn real_fix() -> String {
    fixed("auth.py", "return False")
}

/// A reviewer with one answer for each phase. Making it again changes its mind, not its identity.
fn reviewer(sandbox: &Sandbox, name: &str, review: &str, challenge: &str) -> String {
    let say = |answer: &str| format!("cat <<'ANSWER'\n{answer}\nANSWER\n");
    sandbox.reviewer(
        name,
        &format!("if [ $GAINSAY_PHASE = review ]; then\n{}else\n{}fi", say(review), say(challenge)),
    )
}

/// Reviews as JSON, with `a` giving this answer, and `b` passing and ruling so.
#[track_caller]
fn review(sandbox: &Sandbox, answer: &str, challenge: &str, code: i32) -> Value {
    let panel = [reviewer(sandbox, "a", answer, challenge), reviewer(sandbox, "b", PASS, challenge)];
    sandbox.review_by(&[&panel[0], &panel[1]], &["--format", "json"]).expect(code).json()
}

/// The calls since the last look, as `NAME.PHASE`.
fn calls(sandbox: &Sandbox) -> Vec<String> {
    sandbox.take_prompts().into_iter().map(|(call, _)| call).collect()
}
