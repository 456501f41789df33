//! The wording of findings and refusals.
//!
//! Every format shows a finding from the same [`Entry`], so that they cannot disagree about it.

use super::page::{Block, Entry, Line, Section, Source, TAB, Tone, code, phrase, prose, sentence, words};
use crate::guard::Refusal;
use crate::review::outcome::{Disposition, Finding, Origin, Report, RulingRecord, Statement};
use crate::store::Approval;
use crate::text;

const GROUPS: [(Disposition, &str, &str); 8] = [
    (Disposition::Verified, "Verified", "blocking until fixed, refuted or waived"),
    (Disposition::HumanDecision, "Awaiting a person", "serious, and not settled by the reviewers"),
    (Disposition::Disputed, "Disputed", "refuted with evidence, so not blocking"),
    (Disposition::Intended, "Intended", "what the change is for, so not blocking"),
    (Disposition::Advisory, "Advisory", "minor or already there, so not blocking"),
    (Disposition::Waived, "Waived", "overridden by a person"),
    (Disposition::Rejected, "Rejected", "about code that was not found, so not blocking"),
    (Disposition::Fixed, "Fixed", "raised earlier, and now ruled fixed"),
];

/// The findings of each disposition that has any, with an empty section to hold them.
pub fn groups(report: &Report) -> Vec<(Section, Vec<&Finding>)> {
    let mut groups = Vec::new();
    for (disposition, title, meaning) in GROUPS {
        let all = report.findings.iter().chain(&report.fixed);
        let findings: Vec<_> = all.filter(|finding| finding.disposition == disposition).collect();
        if !findings.is_empty() {
            let gist = words(format!("{}, {meaning}", text::count(findings.len(), "finding")));
            groups.push((Section { title, gist, ..Section::default() }, findings));
        }
    }
    groups
}

pub fn meaning(disposition: Disposition) -> &'static str {
    GROUPS.iter().find(|(listed, ..)| *listed == disposition).map_or("", |(.., meaning)| meaning)
}

pub fn entry(finding: &Finding) -> Entry {
    let origin = match finding.origin {
        _ if !finding.anchored => "its place was not found",
        Origin::Introduced if finding.old_side => "introduced, on a removed line",
        Origin::Introduced => "introduced",
        Origin::PreExisting => "pre-existing",
    };
    let awaits = if finding.awaits_ruling { ", awaits a ruling" } else { "" };
    let disposition = finding.disposition.as_str();
    let raised_by = finding.raised_by.join(", ");
    let mut facts = code(finding.id.as_str());
    if !finding.file.is_empty() {
        facts = facts.words(" · ").code(finding.place());
    }
    let facts = facts.words(format!(" · {disposition}{awaits} · {origin} · raised by {raised_by}"));

    let source = source(finding);
    let mut blocks = Vec::new();
    if source.is_none() {
        blocks.extend(Block::field("Quotes", code(finding.quote.trim())));
    }
    blocks.extend(Block::field("Breaks", prose(&finding.invariant)));
    blocks.extend(Block::field("Scenario", prose(&finding.scenario)));
    blocks.extend(Block::field("Recommendation", prose(&finding.recommendation)));
    for statement in &finding.evidence {
        blocks.extend(difference(finding, statement));
    }
    for record in &finding.rulings {
        if let Some(rebuttal) = &record.rebuttal {
            blocks.extend(Block::field("Rebuttal", prose(rebuttal)));
        }
        blocks.extend(Block::field("Ruling", ruling(record, prose(&record.reason))));
    }
    if let Some(waiver) = &finding.waiver {
        blocks.extend(Block::field("Waived", approval(waiver)));
    }
    Entry {
        tone: match finding.disposition {
            Disposition::Verified => Tone::Bad,
            Disposition::HumanDecision => Tone::Warning,
            Disposition::Fixed => Tone::Good,
            _ => Tone::Quiet,
        },
        label: finding.severity.as_str(),
        title: phrase(&finding.claim),
        facts,
        source,
        blocks,
    }
}

pub fn refusal(refusal: &Refusal) -> Entry {
    let place = refusal.line.map_or_else(|| refusal.path.clone(), |line| format!("{}:{line}", refusal.path));
    // The one waiver for a group is among the report's next steps.
    let remedy = match refusal.group {
        Some(_) => [refusal.fix(), refusal.fixtures_hint().unwrap_or_default()].join(" "),
        None => refusal.remedy(),
    };
    let mut facts = code(&refusal.id);
    if let Some(commit) = &refusal.commit {
        facts = facts.words(" · in commit ").code(format!("{commit:.10}"));
    }
    Entry {
        tone: Tone::Bad,
        label: "secret",
        title: code(place).words(format!(" ({})", refusal.rule)),
        facts,
        source: None,
        blocks: Vec::from_iter(Block::field("Remedy", sentence(&remedy))),
    }
}

pub fn approval(Approval { by, time, reason }: &Approval) -> Line {
    words(format!("by {by} on {time:.10}: ")).then(prose(reason))
}

/// A fixed finding has none: its lines are gone.
fn source(finding: &Finding) -> Option<Source> {
    if finding.disposition == Disposition::Fixed {
        return None;
    }
    let marked = finding.excerpt.iter().position(|shown| Some(shown.line) == finding.line)?;
    let lines =
        finding.excerpt.iter().map(|shown| text::one_line(&shown.text.trim_end().replace('\t', TAB)).into());
    Some(Source { first_line: finding.excerpt[0].line, lines: lines.collect(), marked })
}

/// What one reviewer said that the finding does not say already.
fn difference(finding: &Finding, evidence: &Statement) -> Option<Block> {
    let severity = (finding.severity.as_str(), evidence.severity.as_str());
    let parts = [
        ("Claim", (&*finding.claim, &*evidence.claim)),
        ("Severity", severity),
        ("Quotes", (&finding.quote, &evidence.quote)),
        ("Breaks", (&finding.invariant, &evidence.invariant)),
        ("Scenario", (&finding.scenario, &evidence.scenario)),
        ("Recommendation", (&finding.recommendation, &evidence.recommendation)),
    ];
    let differing =
        parts.into_iter().filter(|(_, (shown, own))| !own.trim().is_empty() && own.trim() != shown.trim());
    let items = differing.map(|(label, (_, own))| words(format!("{label}: ")).then(prose(own)));
    Block::list(format!("As {} put it", evidence.reviewer), items)
}

pub fn ruling(record: &RulingRecord, reason: Line) -> Line {
    let mut line = words(format!("{} by {}", record.ruling.as_str(), record.by));
    if !reason.is_empty() {
        line = line.words(": ").then(reason);
    }
    match &record.evidence {
        Some(place) => line.words(" (see ").code(place).words(")"),
        None => line,
    }
}
