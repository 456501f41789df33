//! Subjects other than a git change: patches, files, designs, pull requests and issues.

mod automatic;
mod designs;
mod files;
mod mock_github;
mod patches;
mod pull_requests;
mod real_gh;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, made_up_token};

fn finding(file: &str, line: usize, quote: &str) -> Value {
    json!({"file": file, "line": line, "severity": "high", "invariant": "It works",
           "claim": format!("`{quote}` on line {line} is wrong"), "quote": quote})
}

/// A JSON review by two reviewers who both raise these findings, and refute what they are asked about.
fn review_raising(sandbox: &Sandbox, findings: &[Value], args: &[&str]) -> Ran {
    let answer = json!({"verdict": "fail", "findings": findings});
    let ruling = json!({"ruling": "refuted", "reason": "It is not there"});
    let body =
        format!("if [ $GAINSAY_PHASE = review ]; then cat <<'END'\n{answer}\nEND\nelse echo '{ruling}'; fi");
    let panel = ["c", "d"].map(|name| sandbox.reviewer(name, &body));
    sandbox.review_by(&[&panel[0], &panel[1]], &[args, &["--format", "json"]].concat())
}

/// The first prompt since the last look.
fn prompt(sandbox: &Sandbox) -> String {
    sandbox.take_prompts().remove(0).1
}

/// The ways in which editors save one text.
fn as_saved(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    [
        text.replace('\n', "\r\n").into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
        windows.clone().into(),
    ]
}

fn write_user_settings(sandbox: &Sandbox, toml: &str) {
    let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    sandbox.write(sandbox.home.join(folder).join("gainsay/config.toml"), toml);
}
