//! SARIF 2.1.0, for code scanning and editors.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value, json};

use super::{content, findings, terminal};
use crate::guard::Refusal;
use crate::review::outcome::{Disposition, Finding, Lead, Report, Verdict};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const SECRET: (&str, &str) = ("secret", "The guard found a secret, so nothing was sent");
const LEAD: (&str, &str) = ("lead", "A linter's result on a changed line: unchecked, and never blocking");

pub fn log(report: &Report) -> Value {
    let (mut rules, mut results) = (BTreeMap::new(), Vec::new());
    let all = report.findings.iter().map(finding).chain(report.refusals.iter().map(refusal));
    for ((rule, meaning), mut result) in all.chain(report.prescan.leads.iter().map(lead)) {
        rules.entry(rule).or_insert_with(|| json!({"id": rule, "shortDescription": {"text": meaning}}));
        result["ruleId"] = rule.into();
        results.push(result);
    }

    let is_complete =
        matches!(report.verdict, Verdict::Pass | Verdict::Exempt | Verdict::Fail | Verdict::Empty)
            && !report.stale;
    let page = content::page(report);
    let notice = |level, text: String| json!({"level": level, "message": message(&text)});
    let mut notices =
        vec![notice(if is_complete { "note" } else { "error" }, format!("{}: {}", page.word, page.reason))];
    notices.extend(page.next.iter().map(|step| notice("note", step.to_string())));

    let mut rest = json!(report);
    rest.as_object_mut().expect("a report is an object").shift_remove("findings");
    let mut run = json!({
        "tool": {"driver": {
            "name": "gainsay", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.into_values()),
        }},
        "invocations": [{"executionSuccessful": is_complete, "toolExecutionNotifications": notices}],
    });
    // An empty list would say that the code was looked at and found clean.
    if !(report.dry_run || report.verdict == Verdict::Error) {
        run["results"] = results.into();
    }
    run["properties"] = rest;
    json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
}

/// A rule's id and meaning, and a result under it.
type Ruled = ((&'static str, &'static str), Value);

fn finding(finding: &Finding) -> Ruled {
    let (level, is_suppressed) = match finding.disposition {
        Disposition::Verified => ("error", false),
        Disposition::HumanDecision => ("warning", false),
        Disposition::Advisory => ("note", false),
        _ => ("note", true),
    };
    let line = finding.line.filter(|_| finding.anchored && !finding.old_side);
    let mut result = result(level, &terminal::message(&findings::entry(finding)), &finding.file, line);
    result["partialFingerprints"] = json!({"gainsayId/v1": finding.id});
    let meaning = findings::meaning(finding.disposition);
    let suppression = json!({"kind": "external", "status": "accepted", "justification": meaning});
    result["suppressions"] = Vec::from_iter(is_suppressed.then_some(suppression)).into();
    result["properties"] = json!(finding);
    ((finding.disposition.as_str(), meaning), result)
}

fn refusal(refusal: &Refusal) -> Ruled {
    let mut result =
        result("error", &terminal::message(&findings::refusal(refusal)), &refusal.path, refusal.line);
    result["partialFingerprints"] = json!({"gainsayId/v1": refusal.id});
    (SECRET, result)
}

fn lead(lead: &Lead) -> Ruled {
    (LEAD, result("note", &content::lead(lead).to_string(), &lead.file, Some(lead.line)))
}

fn result(level: &str, text: &str, path: &str, line: Option<usize>) -> Value {
    let mut place = json!({"artifactLocation": artifact(path)});
    if let Some(line) = line.filter(|&line| line > 0) {
        place["region"] = json!({"startLine": line});
    }
    let locations = Vec::from_iter((!path.is_empty()).then(|| json!({"physicalLocation": place})));
    json!({"level": level, "message": message(text), "locations": locations, "suppressions": []})
}

fn artifact(path: &str) -> Value {
    let encoded = path.trim_start_matches('/').bytes().fold(String::new(), |mut uri, byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
        let _ = if is_plain { write!(uri, "{}", byte as char) } else { write!(uri, "%{byte:02X}") };
        uri
    });
    if path.starts_with('/') {
        json!({"uri": format!("file:///{encoded}")})
    } else {
        json!({"uri": encoded, "uriBaseId": "%SRCROOT%"})
    }
}

/// In a message, braces are placeholders and square brackets make links (sections 3.11.5 and 3.11.6).
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))})
}
