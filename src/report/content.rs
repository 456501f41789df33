//! Which sections a full report has, in what order and in what words. `brief` shares some of them.
//!
//! A section with nothing to say is empty, and is left out. So each function here can be written as if
//! its part of the report were always there.

use std::collections::{BTreeMap, HashSet};

use super::findings::{self, approval};
use super::page::{Block, Entry, Line, Page, Section, Tone, code, phrase, prose, sentence, words};
use crate::change::Version;
use crate::git::ObjectId;
use crate::review::lookup::{LookUp, LookUpTool};
use crate::review::outcome::{Advice, Check, Lead, Prompt, Report, ReviewerReport, ToolState, Verdict};
use crate::review::stats::dollars;
use crate::store::Waiver;
use crate::text::count;

pub fn page(report: &Report) -> Page {
    let mut sections = vec![refusals(report), summary(report), advice(report)];
    for (section, findings) in findings::groups(report) {
        sections.push(Section { entries: findings.into_iter().map(findings::entry).collect(), ..section });
    }
    sections.extend([waivers(report), Section::of_blocks("Checks", report.checks.iter().flat_map(check))]);
    sections.extend([blast_radius(report), prescan(report), coverage(report), reviewers(report)]);
    sections.extend(report.prompts.iter().map(prompt));
    sections.retain(|section| !section.is_empty());

    let mut facts = vec![acceptance(report)];
    facts.extend(subject(report));
    facts.push(Block::field("Intent", prose(report.intent.as_deref().unwrap_or(""))));
    facts.extend(notes(report));
    Page { facts: facts.into_iter().flatten().collect(), sections, ..head(report) }
}

/// A page with only the verdict and the next steps.
pub fn head(report: &Report) -> Page {
    let (tone, word, reason) = headline(report);
    let next = report.next.iter().map(|step| sentence(step)).collect();
    Page { tone, word, reason, next, facts: Vec::new(), sections: Vec::new() }
}

pub fn refusals(report: &Report) -> Section {
    Section::of_entries("Refusals", report.refusals.iter().map(findings::refusal))
}

pub fn summary(report: &Report) -> Section {
    let paragraph = prose(report.summary.as_deref().unwrap_or(""));
    Section::of_blocks("Summary", [Block::field("A reviewer wrote", paragraph)])
}

pub fn advice(report: &Report) -> Section {
    Section::of_entries("Advice", report.advice.iter().map(one_reviewers_advice))
}

fn headline(report: &Report) -> (Tone, &'static str, Line) {
    let word = report.verdict.as_str();
    let reason = &report.reason;
    if report.dry_run {
        return (Tone::Quiet, "dry run", sentence(reason.trim_start_matches("a dry run: ")));
    }
    if report.stale {
        return (Tone::Warning, "stale", sentence(reason));
    }
    let tone = match report.verdict {
        Verdict::Pass | Verdict::Exempt => Tone::Good,
        Verdict::Fail | Verdict::Refused | Verdict::Error => Tone::Bad,
        Verdict::Inconclusive => Tone::Warning,
        Verdict::Empty => Tone::Quiet,
    };
    (tone, word, sentence(reason))
}

pub fn acceptance(report: &Report) -> Option<Block> {
    Block::field("Accepted", words("whatever the verdict, ").then(approval(report.accepted.as_ref()?)))
}

pub fn subject(report: &Report) -> Vec<Option<Block>> {
    if report.verdict == Verdict::Empty {
        return Vec::new();
    }
    let subject = words(&report.subject);
    let (Some(base), Some(tree)) = (report.base, report.tree) else {
        let fingerprint = code(report.fingerprint.as_deref().unwrap_or(""));
        return vec![Block::field("Subject", subject), Block::field("Fingerprint", fingerprint)];
    };
    let id = |id: ObjectId| if report.dry_run { id.to_string() } else { id.to_hex_with_len(10).to_string() };
    let range = words(" (base ").code(id(base)).words(", tree ").code(id(tree)).words(")");
    vec![Block::field("Subject", subject.then(range))]
}

pub fn notes(report: &Report) -> impl Iterator<Item = Option<Block>> {
    report.notes.iter().map(|note| Block::field("Note", sentence(note)))
}

fn one_reviewers_advice(Advice { reviewer, counsel }: &Advice) -> Entry {
    let lists = [
        ("Alternatives", &counsel.alternatives),
        ("Risks", &counsel.risks),
        ("Contradictions", &counsel.contradictions),
        ("Open decisions", &counsel.open_decisions),
        ("Acceptance criteria", &counsel.acceptance_criteria),
    ];
    let lists = lists.map(|(label, items)| Block::list(label, items.iter().map(|item| prose(item))));
    let recommendation = Block::field("Recommendation", prose(&counsel.recommendation));
    Entry {
        tone: Tone::Quiet,
        label: "advice",
        title: words(format!("from {reviewer}")),
        facts: Line::default(),
        source: None,
        blocks: [recommendation].into_iter().chain(lists).flatten().collect(),
    }
}

/// Those that no finding shows.
pub fn other_waivers(report: &Report) -> impl Iterator<Item = &Waiver> {
    let shown: HashSet<_> = report
        .findings
        .iter()
        .filter(|finding| finding.waiver.is_some())
        .map(|finding| finding.id.as_str())
        .collect();
    report.waivers.iter().filter(move |waiver| !shown.contains(waiver.id.as_str()))
}

fn waivers(report: &Report) -> Section {
    let fields = other_waivers(report).map(|waiver| {
        Block::field(&waiver.id, code(&waiver.path).words(", waived ").then(approval(&waiver.decision)))
    });
    Section::of_blocks("Waivers", fields)
}

pub fn check(check: &Check) -> [Option<Block>; 2] {
    let outcome = match check.exit {
        Some(0) => "passed".into(),
        Some(exit) => format!("failed with exit {exit}"),
        None => "did not finish".into(),
    };
    let outcome = words(format!("{outcome} in {:.1} s (", check.seconds)).code(&check.command).words(")");
    [Block::field(&check.name, outcome), Block::output(&check.output)]
}

fn blast_radius(report: &Report) -> Section {
    let callers = report.blast_radius.callers.iter();
    let uses = callers.map(|caller| format!("{}:{} ({})", caller.file, caller.line, caller.symbol));
    let risks = report.blast_radius.revert_risks.iter().map(|risk| sentence(risk));
    let section = Section::of_blocks(
        "Blast radius",
        [Block::names("Callers", uses), Block::list("Revert risks", risks)],
    );
    let was_searched = report.tree.is_some() && !report.reviewers.is_empty();
    if was_searched && report.blast_radius.revert_risks.is_empty() {
        let gist = if section.is_empty() {
            "no caller or revert risk was found"
        } else {
            "no revert risk was found"
        };
        return Section { gist: words(gist), ..section };
    }
    section
}

fn prescan(report: &Report) -> Section {
    let states = [
        (ToolState::Complete, "complete"),
        (ToolState::Partial, "partial"),
        (ToolState::Unavailable, "unavailable"),
    ];
    let mut groups = Vec::new();
    for (state, word) in states {
        let tools = report.prescan.tools.iter().filter(|tool| tool.state == state);
        let names: Vec<_> = tools.map(|tool| tool.name.as_str()).collect();
        if !names.is_empty() {
            groups.push(format!("{} {word}", names.join(", ")));
        }
    }
    let leads = Block::list("Unchecked leads", report.prescan.leads.iter().map(lead));
    Section { gist: words(groups.join("; ")), ..Section::of_blocks("Pre-scan", [leads]) }
}

pub fn lead(lead: &Lead) -> Line {
    let place = code(format!("{}:{}", lead.file, lead.line));
    place.words(format!(" ({} {}) ", lead.tool, lead.rule)).then(phrase(&lead.message))
}

pub fn unreviewed(report: &Report) -> impl Iterator<Item = Option<Block>> {
    let mut omitted = BTreeMap::<_, Vec<_>>::new();
    for file in &report.coverage.unreviewed {
        omitted.entry(file.reason.describe()).or_default().push(&file.path);
    }
    omitted.into_iter().map(|(reason, paths)| Block::names(format!("Not reviewed ({reason})"), paths))
}

fn coverage(report: &Report) -> Section {
    if report.dry_run {
        return Section::default();
    }
    let reviewed = &report.coverage.reviewed;
    let (gist, names) = match &reviewed[..] {
        [] if report.coverage.unreviewed.is_empty() => (Line::default(), None),
        [first, rest @ ..] if rest.len() < 3 => {
            (rest.iter().fold(words("reviewed ").code(first), |line, path| line.words(", ").code(path)), None)
        }
        _ => {
            (words(format!("reviewed {}", count(reviewed.len(), "file"))), Block::names("Reviewed", reviewed))
        }
    };
    Section { gist, ..Section::of_blocks("Coverage", unreviewed(report).chain([names])) }
}

fn reviewers(report: &Report) -> Section {
    type Cell = fn(&ReviewerReport) -> Option<String>;
    const COLUMNS: [(&str, Cell); 8] = [
        ("reviewer", |one| Some(one.name.clone())),
        ("status", |one| Some(format!("{}{}", one.status, if one.cached { " (stored)" } else { "" }))),
        ("model", model),
        ("time", |one| Some(format!("{:.1} s", one.seconds))),
        ("tokens", |one| one.tokens.map(|tokens| tokens.to_string())),
        ("cost", |one| one.cost.and_then(dollars)),
        ("sent", |one| Some(sent(one))),
        ("look-ups", look_ups),
    ];
    let everyone = &report.reviewers;
    let mut rows = vec![COLUMNS.iter().map(|(heading, _)| words(heading)).collect()];
    rows.extend(
        everyone
            .iter()
            .map(|one| COLUMNS.iter().map(|(_, cell)| words(cell(one).as_deref().unwrap_or("-"))).collect()),
    );

    let mut recipients = BTreeMap::<_, Vec<_>>::new();
    for one in everyone {
        recipients.entry(&one.sent.paths).or_default().push(&*one.name);
    }
    let sent = recipients
        .into_iter()
        .map(|(paths, names)| Block::names(format!("Sent to {}", names.join(", ")), paths));
    let looked_up = everyone.iter().map(|one| {
        let requests = one.looked_up.iter().filter(|look_up| look_up.tool != LookUpTool::Export);
        Block::names(format!("Looked up by {}", one.name), requests.map(look_up))
    });
    let table = if everyone.is_empty() { None } else { Some(Block::Table(rows)) };
    Section::of_blocks("Reviewers", [table].into_iter().chain(remedies(report)).chain(sent).chain(looked_up))
}

/// What to do about each reviewer that failed, unless a next step says so.
pub fn remedies(report: &Report) -> impl Iterator<Item = Option<Block>> {
    report.reviewers.iter().map(|one| {
        let remedy = one.remedy.as_ref()?;
        if report.next.iter().any(|step| step.contains(remedy)) {
            return None;
        }
        Block::field(format!("Reviewer {} ({})", one.name, one.status), sentence(remedy))
    })
}

fn model(reviewer: &ReviewerReport) -> Option<String> {
    let mut details = Vec::new();
    details.extend(reviewer.model_asked.as_ref().map(|asked| format!("asked: {asked}")));
    details.extend(reviewer.effort.as_ref().map(|effort| format!("{effort} effort")));
    match &reviewer.model {
        _ if details.is_empty() => reviewer.model.clone(),
        Some(model) => Some(format!("{model} ({})", details.join(", "))),
        None => Some(details.join(", ")),
    }
}

fn look_ups(reviewer: &ReviewerReport) -> Option<String> {
    if !reviewer.could_look? {
        return Some("could not look".into());
    }
    if reviewer.looked_up.iter().any(|look_up| look_up.tool == LookUpTool::Export) {
        return Some("had a masked copy".into());
    }
    Some(reviewer.looked_up.len().to_string())
}

fn look_up(look_up: &LookUp) -> String {
    let path = look_up.path.as_deref().filter(|path| !path.is_empty());
    let mut text = match (look_up.tool, &look_up.pattern, path) {
        (_, Some(pattern), Some(path)) => format!("/{pattern}/ in {path}"),
        (_, Some(pattern), None) => format!("/{pattern}/"),
        (LookUpTool::List, ..) => format!("the list of {}", path.unwrap_or(".")),
        _ => path.unwrap_or_default().into(),
    };
    if let Some([first, last]) = look_up.lines {
        text += &format!(":{first}-{last}");
    }
    if look_up.side == Version::Old {
        text += " (old)";
    }
    text
}

fn sent(ReviewerReport { sent, .. }: &ReviewerReport) -> String {
    match sent.bytes {
        0 => "nothing".into(),
        bytes => {
            format!("{}, {}, {} masked", count(sent.paths.len(), "file"), count(bytes, "byte"), sent.masked)
        }
    }
}

pub fn prompt(prompt: &Prompt) -> Section {
    let whom =
        if prompt.reviewers.is_empty() { "a new reviewer".into() } else { prompt.reviewers.join(", ") };
    Section {
        gist: words(format!("for {whom}, {}", count(prompt.text.len(), "byte"))),
        ..Section::of_blocks("Prompt", [Some(Block::verbatim(&prompt.text))])
    }
}
