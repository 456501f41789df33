//! Groups findings that describe one defect, with no model call.
//!
//! Each claim becomes a vector of weighted word stems, and two claims are as alike as their vectors.
//! Pairs are then joined, the most alike first. A wrong join could verify a finding on one model's
//! word, so the threshold leans to keeping claims apart. `benches/merging.rs` measures both kinds of
//! error.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

/// How alike two claims must be, from 0 to 1.
pub const THRESHOLD: f64 = 0.323;
/// A match counts only if it is this close to the best that either side has in the other's source.
const NEARLY: f64 = 0.9;

const FILLER: &str = "a an the is are was be been being to of in on for and or not no but if it its this that with as by \
    at from when which where while can could will would should may might does do has have instead than rather into so \
    because cause causes caused causing lead leads leading potential potentially result results resulting without due \
    now use uses used using only also there their they them these those any all make makes making even still";
/// Words that reviewers use about any defect.
const GENERIC: &str = "error errors fail fails failure failing value values call calls called calling function method \
    code check checks return returns returned missing incorrect incorrectly wrong issue data new set user users runtime \
    logic behavior behaviour handle handling test tests case cases add added";

/// A claim as weighted word stems and pairs of them, scaled to length 1.
pub struct WordVector(BTreeMap<String, f64>);

impl WordVector {
    pub fn of(claim: &str) -> Self {
        let mut weights = BTreeMap::<String, f64>::new();
        let mut previous = None;
        for (at, (stem, weight)) in crate::source::words(claim).flat_map(weighted_stems).enumerate() {
            // A claim names the defect first, and its consequences, which many defects share, later.
            let weight = weight / (1.0 + 0.03 * at as f64);
            let pair =
                previous.replace(stem.clone()).map(|previous| (format!("{previous} {stem}"), 0.3 * weight));
            for (term, weight) in pair.into_iter().chain([(stem, weight)]) {
                weights.entry(term).and_modify(|known| *known = known.max(weight)).or_insert(weight);
            }
        }
        let length = weights.values().map(|weight| weight * weight).sum::<f64>().sqrt();
        for weight in weights.values_mut() {
            *weight /= length;
        }
        Self(weights)
    }

    pub fn likeness(&self, other: &Self) -> f64 {
        self.0.iter().filter_map(|(stem, weight)| Some(weight * other.0.get(stem)?)).sum()
    }
}

fn weighted_stems(word: &str) -> Vec<(String, f64)> {
    let is_in = |list: &str, part: &str| list.split(' ').any(|listed| listed == part);
    let parts = split_identifier(word);
    // One long identifier must not outweigh the rest of the claim.
    let usual = if parts.len() > 1 { 0.7 } else { 1.0 };
    let telling = parts.iter().filter(|part| !is_in(FILLER, part));
    telling.map(|part| (stem(part), if is_in(GENERIC, part) { 0.5 } else { usual })).collect()
}

fn split_identifier(word: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in word.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push('_');
        }
        after_lower = c.is_lowercase() || c.is_numeric();
        spaced.extend(c.to_lowercase());
    }
    spaced.split('_').filter(|part| !part.is_empty()).map(Into::into).collect()
}

fn stem(word: &str) -> String {
    if word.len() <= 4 {
        return word.into();
    }
    ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending))
        .unwrap_or(word)
        .chars()
        .take(6)
        .collect()
}

/// Groups the indices of `sources`, most alike first. Two findings from one source join only through
/// a third that matches both about equally, and only if `may_share` allows it.
pub fn group<S: Eq + Hash>(
    sources: &[S],
    likeness: impl Fn(usize, usize) -> f64,
    may_share: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let pairs = (0..sources.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let scored = pairs.filter(|&(a, b)| sources[a] != sources[b]).map(|(a, b)| (likeness(a, b), a, b));
    let mut alike: Vec<_> = scored.filter(|(score, ..)| *score >= THRESHOLD).collect();
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut groups: Vec<_> = (0..sources.len()).map(|index| vec![index]).collect();
    let mut group_of = (0..sources.len()).collect::<Vec<_>>();
    let mut best = HashMap::new();
    for (score, a, b) in alike {
        let bests = [(a, b), (b, a)].map(|(one, other)| *best.entry((one, &sources[other])).or_insert(score));
        let kept = group_of[a].min(group_of[b]);
        let joining = group_of[a].max(group_of[b]);
        if kept == joining || score < NEARLY * bests[0].max(bests[1]) {
            continue;
        }
        let mut across = groups[kept].iter().flat_map(|&x| groups[joining].iter().map(move |&y| (x, y)));
        let fits = |(x, y): (usize, usize)| {
            if sources[x] == sources[y] { may_share(x, y) } else { likeness(x, y) >= THRESHOLD }
        };
        if across.clone().all(|(x, y)| sources[x] != sources[y]) || across.all(fits) {
            let moved = std::mem::take(&mut groups[joining]);
            for &index in &moved {
                group_of[index] = kept;
            }
            groups[kept].extend(moved);
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}
