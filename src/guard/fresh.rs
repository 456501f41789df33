//! Picks out the lines that a version of a file adds, so that a history is not scanned once for each edit.
//!
//! This is no diff. A line that the old version has anywhere holds nothing new, so order does not matter.

use std::collections::HashSet;
use std::ops::Range;

use foldhash::fast::RandomState;
use memchr::{memchr, memrchr};

/// How much is kept before a new line, for a value's name or a key's header, and after it, for a footer.
const BYTES_BEFORE: usize = 224;
const BYTES_AFTER: usize = 64;

/// The lines of `new` that none of `earlier` has, with what surrounds them.
pub(super) fn excerpt(new: &[u8], earlier: &[&[u8]]) -> Vec<u8> {
    let mut fresh = Vec::from_iter(std::iter::once(0..new.len()));
    for old in earlier {
        let (in_old, in_new) = differing_parts(old, new);
        // Lines are seldom shorter on average, so the set need not grow.
        let mut had = HashSet::with_capacity_and_hasher(in_old.len() / 24, RandomState::default());
        had.extend(lines(old, in_old).map(|line| &old[line]));
        let within = fresh.iter().map(|range| range.start.max(in_new.start)..range.end.min(in_new.end));
        fresh = within
            .flat_map(|range| lines(new, range))
            .filter(|line| !had.contains(&new[line.clone()]))
            .collect();
    }
    let mut excerpt = Vec::new();
    let mut done = 0;
    for range in fresh {
        let start = range.start.saturating_sub(BYTES_BEFORE).max(done);
        let end = new.len().min(range.end + BYTES_AFTER);
        if start > done {
            excerpt.push(b'\n');
        }
        excerpt.extend(&new[start..end]);
        done = end;
    }
    excerpt
}

/// The whole lines that are left of each version when their common start and end are taken off.
fn differing_parts(old: &[u8], new: &[u8]) -> (Range<usize>, Range<usize>) {
    const BLOCK: usize = 64;
    let same_start =
        BLOCK * old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let start = memrchr(b'\n', &new[..same_start]).map_or(0, |at| at + 1);
    let ends = old[start..].rchunks_exact(BLOCK).zip(new[start..].rchunks_exact(BLOCK));
    let same_end = BLOCK * ends.take_while(|(a, b)| a == b).count();
    let end = memchr(b'\n', &new[new.len() - same_end..]).map_or(0, |at| same_end - at - 1);
    (start..old.len() - end, start..new.len() - end)
}

fn lines(text: &[u8], mut range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        if range.is_empty() {
            return None;
        }
        let start = range.start;
        range.start = memchr(b'\n', &text[range.clone()]).map_or(range.end, |at| start + at + 1);
        Some(start..range.start)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_that_no_earlier_version_has_is_in_the_excerpt() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let base: Vec<_> = (0..random.usize(..200))
                .map(|n| format!("line {n} {}\n", "x".repeat(random.usize(..90))))
                .collect();
            let mut edited = || {
                let mut lines = base.clone();
                for _ in 0..random.usize(..4).min(lines.len()) {
                    let at = random.usize(..lines.len());
                    lines[at] = if random.bool() {
                        format!("{} {}", random.u32(..), lines[at])
                    } else {
                        String::new()
                    };
                }
                lines.concat()
            };
            let [new, first, second] = [(); 3].map(|()| edited());
            let shown =
                String::from_utf8(excerpt(new.as_bytes(), &[first.as_bytes(), second.as_bytes()])).unwrap();
            let fresh: Vec<_> = new
                .lines()
                .filter(|line| !first.lines().chain(second.lines()).any(|old| old == *line))
                .collect();
            assert!(fresh.iter().all(|line| shown.contains(line)));
            assert!(shown.len() <= fresh.len() * (BYTES_BEFORE + BYTES_AFTER + 140));
        }
    }
}
