//! Reports in every format.

mod files;
mod hostile;
mod schemas;
mod size;
mod text;
mod verdicts;

use gainsay::report::{self, Format};
use gainsay::review::outcome::Report;
use serde_json::{Value, json};

use crate::support::{PASS, Sandbox};

/// The formats that people read.
const PROSE: [Format; 3] = [Format::Text, Format::Markdown, Format::Html];

/// A report with something in every field.
fn full() -> Value {
    serde_json::from_str(include_str!("full.json")).unwrap()
}

fn parse(report: &Value) -> Report {
    serde_json::from_value(report.clone()).unwrap()
}

fn render(report: &Value, format: Format) -> String {
    report::render(&parse(report), format).as_str().into()
}

fn sarif_run(report: &Value) -> Value {
    serde_json::from_str::<Value>(&render(report, Format::Sarif)).unwrap()["runs"][0].take()
}

/// A branch with one commit that adds `auth.py`.
fn branch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git("switch -qc feature");
    sandbox.commit(
        "auth.py",
        "def allowed(user):\n    if user.banned:\n        return True\n    return user.active\n",
    );
    sandbox
}

/// An answer that fails line 3 of `file`.
fn objection(file: &str, claim: &str) -> Value {
    json!({"verdict": "fail", "findings": [{"file": file, "line": 3, "severity": "high",
           "invariant": "Banned users are refused", "claim": claim, "quote": "return True"}]})
}

/// Reviews so as to reach each verdict in turn, and hands over the arguments that do it.
fn each_verdict(mut visit: impl FnMut(&Sandbox, &[&str], &str, i32)) {
    let sandbox = branch();
    let bug = objection("auth.py", "A banned user is allowed in");
    let [a, b] = ["a", "b"].map(|name| sandbox.answering(name, PASS));
    let [c, d] = ["c", "d"].map(|name| sandbox.answering(name, &bug));
    let broken = sandbox.reviewer("broken", "exit 1");
    let mut review = |one: &str, other: &str, more: &[&str], word, code| {
        visit(&sandbox, &[&["review", "--reviewer", one, "--reviewer", other], more].concat(), word, code);
    };
    review(&a, &b, &["--dry-run"], "dry run", 0);
    review(&a, &broken, &[], "inconclusive", 3);
    review(&a, &b, &[], "pass", 0);
    review(&c, &d, &[], "fail", 1);
    review(&a, &b, &["--head", "main"], "empty", 5);
    review(&a, &b, &["--head", "nowhere"], "error", 2);
    sandbox.git("switch -qc logo main");
    sandbox.write("logo.png", b"\x89PNG\0");
    review(&a, &b, &[], "exempt", 0);
    sandbox.write(".env", "A=1\n");
    review(&a, &b, &[], "refused", 4);
}
