//! A tracked finding as a report shows it, and as a later prompt lists it.
//!
//! Both are views of the same record, and neither decides anything. A prompt gets only the open
//! findings that this review may close, and the waived ones, so that they are not raised again.

use super::tracked::Tracked;
use crate::change::Version;
use crate::error::Result;
use crate::findings::{Citation, Cited, Disposition, Presence, Relation};
use crate::review::context::Review;
use crate::review::outcome::{Finding, Origin, SourceLine};
use crate::review::prompt::{Listed, OpenFinding};
use crate::text;

/// How many lines an excerpt has on each side of the cited one, and how much of each.
const EXCERPT_REACH: usize = 2;
const EXCERPT_LINE_BYTES: usize = 400;
const MAX_WAIVED: usize = 10;
/// Of each field of a finding that a prompt lists.
const LISTED_BYTES: usize = 400;

pub(super) fn finding(one: &Tracked, review: &Review) -> Result<Finding> {
    let Tracked { record, location, raised, .. } = one;
    let status = one.status();
    let claim = &record.claim;
    let line = line(one);
    let is_minor_and_old = !record.life.is_serious()
        && !one.observation().is_on_edit
        && raised.as_ref().is_some_and(|raised| raised.all_say_already_there);
    let rulings = record.rulings.iter().filter(|(block, _)| one.observation().has_block(*block));
    Ok(Finding {
        id: record.id.clone(),
        file: location.citation.path.clone(),
        line: line.map(|line| line + 1),
        severity: record.life.severity(),
        invariant: claim.first(|statement| &statement.invariant),
        claim: claim.lead().claim.clone(),
        disposition: status.disposition,
        blocking: status.disposition == Disposition::Verified,
        raised_by: claim.raised_by(),
        anchored: record.life.is_anchored(),
        old_side: matches!(location.citation.cited, Cited::Lines(Version::Old, _)),
        origin: if status.is_already_there || is_minor_and_old {
            Origin::PreExisting
        } else {
            Origin::Introduced
        },
        quote: claim.lead().quote.clone(),
        scenario: claim.first(|statement| &statement.scenario),
        recommendation: claim.first(|statement| &statement.recommendation),
        excerpt: excerpt(&location.citation, line, review)?,
        evidence: claim.statements.clone(),
        rulings: rulings.map(|(_, ruling)| ruling.clone()).collect(),
        awaits_ruling: status.question.is_some(),
        disputes_left: record.life.disputes_left(one.observation()),
        waiver: record.life.waiver(one.observation()).cloned(),
        teammate: None,
    })
}

/// The line that stands for a finding, counted from 0.
pub(super) fn line(one: &Tracked) -> Option<usize> {
    let named = one.raised.as_ref().and_then(|raised| raised.line);
    match (&one.location.citation.cited, one.observation().presence) {
        (Cited::Lines(_, lines), _) => Some(named.filter(|line| lines.contains(line)).unwrap_or(lines.start)),
        (Cited::Nothing, Presence::NeverFound) => one.record.claim.line.and_then(|line| line.checked_sub(1)),
        _ => one.location.number,
    }
}

/// `path:line`, or the path alone.
pub(super) fn place(citation: &Citation) -> String {
    match &citation.cited {
        Cited::Lines(_, lines) => format!("{}:{}", citation.path, lines.start + 1),
        Cited::WholeFile | Cited::Nothing => citation.path.clone(),
    }
}

fn excerpt(citation: &Citation, line: Option<usize>, review: &Review) -> Result<Vec<SourceLine>> {
    let (Cited::Lines(version, _), Some(line)) = (&citation.cited, line) else { return Ok(Vec::new()) };
    let has_own_base = review.subject.range.as_ref().is_some_and(|range| range.base != range.origin);
    if *version == Version::Old && has_own_base {
        return Ok(Vec::new());
    }
    let Some(source) = review.sources.get(&citation.path, *version)? else { return Ok(Vec::new()) };
    let shown = |number: usize| {
        let text = source.line(number)?;
        Some(SourceLine {
            line: number + 1,
            text: text[..text.floor_char_boundary(EXCERPT_LINE_BYTES)].into(),
        })
    };
    Ok((line.saturating_sub(EXCERPT_REACH)..=line + EXCERPT_REACH).filter_map(shown).collect())
}

pub(super) fn for_prompts<'t>(tracked: impl Iterator<Item = &'t Tracked>) -> Listed {
    let brief = |text: &str| text::one_line(&text[..text.floor_char_boundary(LISTED_BYTES)]).into_owned();
    let mut listed = Listed::default();
    for one in tracked {
        let Tracked { record, location, .. } = one;
        let path = &location.citation.path;
        let lead = record.claim.lead();
        if let Some(waiver) = record.life.waiver(one.observation()) {
            if listed.waived.len() < MAX_WAIVED {
                listed.waived.push(format!(
                    "- {path}: {} (waived: {})\n",
                    brief(&lead.claim),
                    brief(&waiver.reason)
                ));
            }
        } else if one.status().disposition.is_open()
            && !one.is_out_of_reach
            && location.relation != Relation::Inherited
        {
            let place = line(one).map_or(path.clone(), |line| format!("{path}:{}", line + 1));
            let edited = if one.observation().presence == Presence::Gone { ", since edited" } else { "" };
            let mut text = format!(
                "- {} ({}) at {place}: {}\n",
                record.id,
                record.life.severity().as_str(),
                brief(&lead.claim)
            );
            text +=
                &format!("  quote{edited}: {}\n  scenario: {}\n", brief(&lead.quote), brief(&lead.scenario));
            let paths = location.related.iter().chain([path]).cloned().collect();
            listed.open.push(OpenFinding { id: record.id.clone(), paths, text });
        }
    }
    listed
}
