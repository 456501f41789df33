//! Tells which reports are of one fault: among the answers of a round, and against what is remembered.
//!
//! The words of two claims decide (`merge`), weighed by where the two point.

use std::ops::Range;

use super::merge::{self, THRESHOLD, WordVector};
use crate::error::Result;
use crate::findings::{Citation, Cited, Claim, Disposition};
use crate::review::round::Raised;
use crate::review::sources::Sources;
use crate::source::words;

/// Findings further apart than this, in different definitions, are about different code.
const NEAR_LINES: usize = 10;
/// Claims that quote the same lines need this much less in common.
const SAME_LINES: f64 = 2.0;
/// To take a closed finding's history would clear a new one, so that needs a closer match.
const CLOSED_THRESHOLD: f64 = THRESHOLD * 1.3;

/// Each group has its leading report first: the most severe one that is anchored.
pub fn group<'r>(raised: &'r [Raised], sources: &Sources) -> Result<Vec<Vec<&'r Raised>>> {
    let mut raised: Vec<_> = raised.iter().collect();
    raised.sort_by_key(|one| &one.reviewer);
    let reports = raised.iter().map(|one| Pointed::of(&one.finding.claim, &one.citation, sources));
    let reports: Vec<_> = reports.collect::<Result<_>>()?;
    let likeness = |a: usize, b: usize| reports[a].likeness(&reports[b]);
    let answers: Vec<_> = raised.iter().map(|one| &one.answer).collect();
    // A reviewer that cites two lines means two findings, however alike it words them.
    let groups = merge::group(&answers, likeness, |a, b| raised[a].line == raised[b].line);
    let ordered = |group: Vec<usize>| {
        let mut group: Vec<_> = group.into_iter().map(|position| raised[position]).collect();
        group.sort_by_key(|one| {
            (one.citation.cited == Cited::Nothing, std::cmp::Reverse(one.finding.severity))
        });
        group
    };
    Ok(groups.into_iter().map(ordered).collect())
}

/// How well a group of reports fits a remembered finding that is now at `place`. Nothing if it does not.
pub fn fit(
    group: &[&Raised],
    claim: &Claim,
    place: &Citation,
    disposition: Disposition,
    sources: &Sources,
) -> Result<Option<f64>> {
    let cited = &group[0].citation;
    let mut best = None;
    for (one, earlier) in
        group.iter().flat_map(|one| claim.statements.iter().map(move |earlier| (one, earlier)))
    {
        // The very same report, which a judge may have placed better than its reviewer did.
        let is_repeat = one.finding.claim == earlier.claim && one.finding.quote == earlier.quote;
        if is_repeat && (cited.cited == Cited::Nothing || place == cited) {
            return Ok(Some(f64::INFINITY));
        }
        if place.path != cited.path {
            continue;
        }
        let new = Pointed::of(&one.finding.claim, cited, sources)?;
        let old = Pointed::of(&earlier.claim, place, sources)?;
        let in_words = new.all_words.likeness(&old.all_words);
        let (likeness, needed) = match (disposition.is_open(), &place.cited) {
            (true, Cited::Nothing) => (in_words, THRESHOLD),
            (true, _) => (new.likeness(&old), THRESHOLD),
            (false, _) if new.closeness(&old) == 1.0 => (in_words, CLOSED_THRESHOLD),
            (false, _) => continue,
        };
        if likeness >= best.unwrap_or(needed).max(needed) {
            best = Some(likeness);
        }
    }
    Ok(best)
}

/// A claim, and where it points.
struct Pointed<'a> {
    claim: &'a str,
    all_words: WordVector,
    /// Without the name and the parameters of the definition that it is in. Any two claims about one
    /// line share those, also when they describe two faults.
    own_vector: WordVector,
    citation: &'a Citation,
    block: Range<usize>,
}

impl<'a> Pointed<'a> {
    fn of(claim: &'a str, citation: &'a Citation, sources: &Sources) -> Result<Self> {
        let mut block = 0..0;
        let mut own_words: Vec<_> = words(claim).collect();
        if let Cited::Lines(version, lines) = &citation.cited
            && let Some(source) = sources.get(&citation.path, *version)?
        {
            block = source.outline().context(lines.start);
            let head =
                source.outline().around(lines.start).and_then(|around| source.line(around.lines.start));
            own_words.retain(|word| words(head.unwrap_or_default()).all(|shared| shared != *word));
        }
        Ok(Self {
            claim,
            all_words: WordVector::of(claim),
            own_vector: WordVector::of(&own_words.join(" ")),
            citation,
            block,
        })
    }

    fn likeness(&self, other: &Self) -> f64 {
        let closeness = self.closeness(other);
        if self.claim == other.claim {
            closeness
        } else if closeness == 1.0 && matches!(self.citation.cited, Cited::Lines(..)) {
            SAME_LINES * self.own_vector.likeness(&other.own_vector)
        } else {
            closeness * self.all_words.likeness(&other.all_words)
        }
    }

    /// From 0 for another file to 1 for the same place.
    fn closeness(&self, other: &Self) -> f64 {
        match (&self.citation.cited, &other.citation.cited) {
            _ if self.citation.path != other.citation.path => 0.0,
            (Cited::Lines(own_side, own), Cited::Lines(other_side, others)) => {
                if own_side == other_side && own.start < others.end && others.start < own.end {
                    1.0
                } else if own.start.abs_diff(others.start) <= NEAR_LINES || self.block.contains(&others.start)
                {
                    0.95
                } else {
                    0.5
                }
            }
            (own, others) if own == others => 1.0,
            _ => 0.5,
        }
    }
}
