//! What the text report says. People and agents read it on every review, so it holds only what they
//! act on: what blocks, then the rest, then any gap in the review. `terminal` ends it with the verdict.
//!
//! It is written at the richest [`Detail`] that keeps it short. An open finding always has its id, place,
//! claim and scenario.

use super::findings::{self, approval};
use super::page::{Block, Entry, Line, Page, Section, code, phrase, prose, sentence, words};
use super::terminal::Terminal;
use super::{content, terminal};
use crate::review::outcome::{Disposition, Finding, Origin, Report, ReviewerReport};
use crate::review::stats::dollars;
use crate::reviewer::Status;
use crate::text::count;

/// The size to keep to, for up to [`USUAL_FINDINGS`]. More open findings get more room.
const MAX_BYTES: usize = 3_900;
const USUAL_FINDINGS: usize = 6;
/// How many findings of one group are listed, where none of them needs anything done.
const MAX_MINOR: usize = 8;
const MAX_LEADS: usize = 3;
const MAX_INTENT_BYTES: usize = 100;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    /// Long texts are cut to this many bytes.
    Cut(usize),
    /// A minor finding is its claim alone.
    Claims,
    Scenarios,
    /// The line that an open finding accuses.
    Quotes,
    Recommendations,
    /// The lines around that line, and the rule that it breaks.
    Sources,
}

pub fn page(report: &Report) -> Page {
    use Detail::{Claims, Cut, Quotes, Recommendations, Scenarios, Sources};
    let open = report.findings.iter().filter(|finding| finding.disposition.is_open()).count();
    let room = MAX_BYTES * open.max(USUAL_FINDINGS) / USUAL_FINDINGS;
    for detail in [Sources, Recommendations, Quotes, Scenarios, Claims, Cut(600), Cut(450), Cut(350)] {
        let page = page_at(report, detail);
        // A dry run's prompts, advice and a check's output are long whatever we do to the findings.
        let findings_alone = Page { sections: finding_sections(report, detail), ..content::head(report) };
        let size =
            terminal::page(&Page { facts: page.facts.clone(), ..findings_alone }, Terminal::default()).len();
        if size <= room {
            return page;
        }
    }
    page_at(report, Cut(280))
}

fn page_at(report: &Report, detail: Detail) -> Page {
    let failed_checks = report.checks.iter().filter(|check| !check.passed());
    let mut sections =
        vec![content::refusals(report), Section::of_blocks("Checks", failed_checks.flat_map(content::check))];
    sections.extend(finding_sections(report, detail));
    sections.extend([content::advice(report), content::summary(report)]);
    sections.extend(report.prompts.iter().map(content::prompt));
    sections.retain(|section| !section.is_empty());
    Page { sections, facts: facts(report), ..content::head(report) }
}

fn finding_sections(report: &Report, detail: Detail) -> Vec<Section> {
    let mut sections = Vec::new();
    for (mut section, findings) in findings::groups(report) {
        let is_always_listed = |finding: &Finding| finding.disposition.is_open() || finding.waiver.is_some();
        let listed = if is_always_listed(findings[0]) { findings.len() } else { MAX_MINOR };
        section.entries = findings.iter().take(listed).map(|finding| entry(finding, detail)).collect();
        if findings.len() > listed {
            section.gist = section.gist.words(format!("; the first {listed}"));
        }
        sections.push(section);
    }
    sections
}

fn entry(finding: &Finding, detail: Detail) -> Entry {
    let is_open = finding.disposition.is_open();
    let said = |text: &str| match detail {
        Detail::Cut(most) => prose(&cut(text, most)),
        _ => prose(text),
    };
    let whole = findings::entry(finding);
    let source = if is_open && detail == Detail::Sources { whole.source } else { None };
    let mut blocks = Vec::new();
    // Without a place, the quote is the only way to the code.
    if is_open && source.is_none() && (detail >= Detail::Quotes || !finding.anchored) {
        blocks.push(Block::field("Code", code(cut(finding.quote.trim().lines().next().unwrap_or(""), 160))));
    }
    if is_open && detail == Detail::Sources {
        blocks.push(Block::field("Breaks", said(&finding.invariant)));
    }
    let is_advisory = finding.disposition == Disposition::Advisory;
    if is_open || (is_advisory && detail >= Detail::Scenarios) {
        blocks.push(Block::field("Scenario", said(scenario(finding))));
    }
    if (is_open || is_advisory) && detail >= Detail::Recommendations {
        blocks.push(Block::field("Fix", said(&finding.recommendation)));
    }
    // Why a dispute failed is the answer to the command that was just run.
    if let Some(last) = finding.rulings.last()
        && (detail >= Detail::Recommendations || last.rebuttal.is_some())
    {
        blocks.push(Block::field("Ruling", findings::ruling(last, said(&last.reason))));
    }
    blocks.push(finding.waiver.as_ref().and_then(|waiver| Block::field("Waived", approval(waiver))));
    Entry {
        title: phrase(&said(&finding.claim).to_string()),
        facts: id_and_place(finding),
        source,
        blocks: blocks.into_iter().flatten().collect(),
        ..whole
    }
}

/// The reviewer whose claim was kept may have given none, and another may.
fn scenario(finding: &Finding) -> &str {
    let others = finding.evidence.iter().map(|statement| &statement.scenario);
    [&finding.scenario].into_iter().chain(others).find(|text| !text.trim().is_empty()).map_or("", |text| text)
}

fn id_and_place(finding: &Finding) -> Line {
    let mut line = code(finding.id.as_str());
    if !finding.file.is_empty() {
        line = line.words(" ").code(finding.place());
    }
    if !finding.anchored {
        line = line.words(", not found there");
    } else if finding.old_side {
        line = line.words(", a removed line");
    } else if finding.origin == Origin::PreExisting {
        line = line.words(", pre-existing");
    }
    if finding.awaits_ruling {
        line = line.words(", awaits a ruling");
    }
    line
}

/// Whatever a reader must know to weigh the verdict.
fn facts(report: &Report) -> Vec<Block> {
    let mut facts = content::subject(report);
    let intent = report.intent.as_deref().unwrap_or("");
    facts.push(Block::field("Intent", phrase(&cut(intent, MAX_INTENT_BYTES))));
    let reviewers: Vec<_> = report.reviewers.iter().map(reviewer).collect();
    facts.push(Block::field("Reviewers", words(reviewers.join(", "))));
    facts.extend(content::remedies(report));
    if report.single_vendor && report.verdict.passes() && !report.reason.contains("one vendor") {
        facts.push(Block::field("Note", words("All the models that answered come from one vendor.")));
    }
    if !report.dry_run {
        facts.extend(content::unreviewed(report));
    }
    let risks = report.blast_radius.revert_risks.iter();
    facts.push(Block::names("Revert risks", risks));
    let leads = &report.prescan.leads;
    let label = match leads.len() {
        ..=MAX_LEADS => "Unchecked leads".into(),
        all => format!("Unchecked leads ({MAX_LEADS} of {all})"),
    };
    facts.push(Block::list(label, leads.iter().take(MAX_LEADS).map(content::lead)));
    for waiver in content::other_waivers(report) {
        let line = code(&waiver.id).words(" in ").code(&waiver.path).words(", ");
        facts.push(Block::field("Waived", line.then(approval(&waiver.decision))));
    }
    facts.push(content::acceptance(report));
    facts.extend(content::notes(report));
    if !report.findings.is_empty() || !report.fixed.is_empty() || leads.len() > MAX_LEADS {
        let command = match &report.id {
            Some(id) if report.recalled => format!("`gainsay report {id} --format markdown`"),
            _ => "`gainsay report --format markdown`".into(),
        };
        facts.push(Block::field("In full", sentence(&command)));
    }
    facts.into_iter().flatten().collect()
}

fn reviewer(one: &ReviewerReport) -> String {
    let mut details = Vec::new();
    if one.status != Status::Ok {
        details.push(one.status.to_string());
    }
    details.extend(one.model.clone());
    details.extend(one.model_asked.as_ref().map(|asked| format!("asked: {asked}")));
    if one.could_look == Some(false) {
        details.push("could not look".into());
    }
    if one.cached && one.sent.bytes == 0 {
        details.push("stored".into());
    }
    if one.sent.masked > 0 {
        details.push(format!("{} masked", count(one.sent.masked, "value")));
    }
    details.extend(one.cost.and_then(dollars));
    if details.is_empty() { one.name.clone() } else { format!("{} ({})", one.name, details.join(", ")) }
}

/// At the end of a word, where there is one.
fn cut(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(most)];
    let end = start.rfind(' ').filter(|space| *space > most / 2).unwrap_or(start.len());
    format!("{} …", &start[..end])
}
