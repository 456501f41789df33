//! SARIF 2.1.0, for code scanning and editors.
//!
//! GitHub ignores `suppressions`, so a finding that is dismissed is no result at all. It rejects a whole
//! upload for one result with no location, so every result has a file and a line.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{content, findings, terminal};
use crate::guard::Refusal;
use crate::review::outcome::{Disposition, Finding, Lead, Report, Verdict};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const SECRET: SarifRule =
    SarifRule { id: "secret", meaning: "The guard found a secret, so nothing was sent" };
const LEAD: SarifRule =
    SarifRule { id: "lead", meaning: "A linter's result on a changed line: unchecked, and never blocking" };

/// A kind of result. A finding's rule is its disposition.
struct SarifRule {
    id: &'static str,
    meaning: &'static str,
}

pub fn log(report: &Report) -> Value {
    let findings = report.findings.iter().filter_map(|one| finding(one, report));
    let refusals = report.refusals.iter().map(refusal);
    let leads = report.prescan.leads.iter().map(lead);
    let mut rules = BTreeMap::new();
    let mut results = Vec::new();
    for (SarifRule { id, meaning }, mut result) in findings.chain(refusals).chain(leads) {
        rules.entry(id).or_insert_with(|| json!({"id": id, "shortDescription": {"text": meaning}}));
        result["ruleId"] = id.into();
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
    let dismissed = report.findings.iter().filter(|finding| level(finding.disposition).is_none());
    rest["findings"] = json!(dismissed.collect::<Vec<_>>());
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

/// Nothing for a finding that is dismissed.
fn level(disposition: Disposition) -> Option<&'static str> {
    match disposition {
        Disposition::Verified => Some("error"),
        Disposition::HumanDecision => Some("warning"),
        Disposition::Advisory => Some("note"),
        Disposition::Disputed
        | Disposition::Intended
        | Disposition::Waived
        | Disposition::Rejected
        | Disposition::Fixed => None,
    }
}

fn finding(finding: &Finding, report: &Report) -> Option<(SarifRule, Value)> {
    let level = level(finding.disposition)?;
    let line = if finding.anchored && !finding.old_side { finding.line } else { None };
    // One that names no file is about the whole change.
    let unread = report.coverage.unreviewed.iter().map(|file| &file.path);
    let mut paths = [&finding.file].into_iter().chain(&report.coverage.reviewed).chain(unread);
    let path = paths.find(|path| !path.is_empty()).unwrap_or(&finding.file);
    let mut result = result(level, &terminal::message(&findings::entry(finding)), path, line);
    result["partialFingerprints"] = json!({"gainsayId/v1": finding.id});
    result["properties"] = json!(finding);
    let rule =
        SarifRule { id: finding.disposition.as_str(), meaning: findings::meaning(finding.disposition) };
    Some((rule, result))
}

fn refusal(refusal: &Refusal) -> (SarifRule, Value) {
    let mut result =
        result("error", &terminal::message(&findings::refusal(refusal)), &refusal.path, refusal.line);
    result["partialFingerprints"] = json!({"gainsayId/v1": refusal.id});
    (SECRET, result)
}

fn lead(lead: &Lead) -> (SarifRule, Value) {
    (LEAD, result("note", &content::lead(lead).to_string(), &lead.file, Some(lead.line)))
}

fn result(level: &str, text: &str, path: &str, line: Option<usize>) -> Value {
    let place =
        json!({"artifactLocation": artifact(path), "region": {"startLine": line.unwrap_or(1).max(1)}});
    json!({"level": level, "message": message(text), "locations": [{"physicalLocation": place}]})
}

fn artifact(path: &str) -> Value {
    let path = if path.is_empty() { "." } else { path };
    let mut encoded = String::new();
    for byte in path.trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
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
