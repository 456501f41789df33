//! Groups findings that describe one defect, with no model call.

use std::collections::BTreeMap;

/// How alike two claims must be, from 0 to 1.
pub const THRESHOLD: f64 = 0.29;

const FILLER: &str = "a an the is are was be been being to of in on for and or not no but if it its this that with as by \
    at from when which where while can could will would should may might does do has have instead than rather into so \
    because cause causes caused causing lead leads leading potential potentially result results resulting without due \
    now use uses used using only also there their they them these those any all make makes making even still";
/// Words that reviewers use about any defect.
const GENERIC: &str = "error errors fail fails failure failing value values call calls called calling function method \
    code check checks return returns returned missing incorrect incorrectly wrong issue data new set user users runtime \
    logic behavior behaviour handle handling test tests case cases add added";

/// A claim as weighted word stems, of length 1.
pub struct Terms(BTreeMap<String, f64>);

impl Terms {
    pub fn of(claim: &str) -> Self {
        let mut weights = BTreeMap::new();
        for word in super::outline::words(claim) {
            let parts = split_identifier(word);
            for part in parts.iter().filter(|part| !FILLER.split(' ').any(|filler| filler == *part)) {
                // One long identifier must not outweigh the rest of the claim.
                let weight = match (GENERIC.split(' ').any(|generic| generic == part), parts.len()) {
                    (true, _) => 0.5,
                    (false, 1) => 1.0,
                    (false, _) => 0.7,
                };
                let known = weights.entry(stem(part)).or_insert(weight);
                *known = f64::max(*known, weight);
            }
        }
        let length = weights.values().map(|weight| weight * weight).sum::<f64>().sqrt();
        weights.values_mut().for_each(|weight| *weight /= length);
        Self(weights)
    }

    pub fn likeness(&self, other: &Self) -> f64 {
        self.0.iter().filter_map(|(stem, weight)| Some(weight * other.0.get(stem)?)).sum()
    }
}

fn split_identifier(word: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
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
    let endings = ["ing", "ed", "es", "s", "e"].iter().filter(|_| word.len() > 4);
    endings.into_iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word).chars().take(6).collect()
}

/// Groups the indices of `sources`, most alike first. Two findings from one source stay apart, and
/// likeness is never chained through a third.
pub fn group<S: PartialEq>(sources: &[S], likeness: impl Fn(usize, usize) -> f64) -> Vec<Vec<usize>> {
    let pairs = (0..sources.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let scored = pairs.filter(|&(a, b)| sources[a] != sources[b]).map(|(a, b)| (likeness(a, b), a, b));
    let mut alike: Vec<_> = scored.filter(|(score, ..)| *score >= THRESHOLD).collect();
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut groups: Vec<_> = (0..sources.len()).map(|index| vec![index]).collect();
    let mut group_of: Vec<_> = (0..sources.len()).collect();
    for (_, a, b) in alike {
        let (kept, joining) = (group_of[a].min(group_of[b]), group_of[a].max(group_of[b]));
        if groups[kept].iter().all(|&x| groups[joining].iter().all(|&y| sources[x] != sources[y])) {
            let moved = std::mem::take(&mut groups[joining]);
            moved.iter().for_each(|&index| group_of[index] = kept);
            groups[kept].extend(moved);
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}
