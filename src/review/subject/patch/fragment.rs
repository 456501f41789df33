//! What a patch shows of one file: some of its lines, with gaps between them.
//!
//! A series may patch one file several times, and reviewers should see the net change. [`compose`]
//! works that out from the patches alone, since the files are not at hand.

use crate::change::{Hunk, Sides};

/// Stands for each line that a patch does not hold, so that the others keep their numbers. It is
/// white space to the guard, is never shown, and nothing can anchor to it.
pub const UNKNOWN_LINE: &str = "\u{b}";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PatchLine<'a> {
    /// This many unchanged lines that the patch does not hold.
    Gap(usize),
    Kept(&'a str),
    Removed(&'a str),
    Added(&'a str),
}

/// The net effect of two patches to one file. Nothing if the later one is not about what the earlier leaves.
pub fn compose<'a>(earlier: Vec<PatchLine<'a>>, later: &[PatchLine<'a>]) -> Option<Vec<PatchLine<'a>>> {
    use PatchLine::{Added, Gap, Kept, Removed};
    let mut net = Vec::new();
    let mut rest = earlier;
    rest.reverse();
    for &piece in later {
        let mut needed = match piece {
            Gap(lines) => lines,
            Kept(_) | Removed(_) => 1,
            Added(_) => {
                net.push(piece);
                continue;
            }
        };
        while needed > 0 {
            let next = rest.pop().unwrap_or(Gap(needed));
            let taken = match next {
                Gap(lines) => {
                    if lines > needed {
                        rest.push(Gap(lines - needed));
                    }
                    lines.min(needed)
                }
                Removed(_) => 0,
                Kept(_) | Added(_) => 1,
            };
            needed -= taken;
            match (next, piece) {
                (Gap(_), Gap(_)) => net.push(Gap(taken)),
                (Removed(_), _) | (_, Gap(_)) => net.push(next),
                (Kept(was) | Added(was), Kept(is) | Removed(is)) if was.trim_end() != is.trim_end() => {
                    return None;
                }
                (Added(_), Removed(_)) => {}
                (Added(_), _) => net.push(next),
                _ => net.push(piece),
            }
        }
    }
    net.extend(rest.into_iter().rev());
    Some(net)
}

/// Both sides as text, every line at its real number, and the edits between them.
pub fn unfold(pieces: &[PatchLine]) -> (Sides<String>, Vec<Hunk>) {
    let mut texts = Sides::<String>::default();
    let mut hunks = Vec::<Hunk>::new();
    let mut old = 0;
    let mut new = 0;
    for piece in pieces {
        let (line, removed, added) = match *piece {
            PatchLine::Gap(lines) => (UNKNOWN_LINE, lines, lines),
            PatchLine::Kept(line) => (line, 1, 1),
            PatchLine::Removed(line) => (line, 1, 0),
            PatchLine::Added(line) => (line, 0, 1),
        };
        let line = format!("{line}\n");
        texts.old += &line.repeat(removed);
        texts.new += &line.repeat(added);
        if removed != added {
            let open = hunks.pop_if(|last| (last.old.end, last.new.end) == (old, new));
            let (old_start, new_start) = open.map_or((old, new), |open| (open.old.start, open.new.start));
            hunks.push(Hunk { old: old_start..old + removed, new: new_start..new + added });
        }
        old += removed;
        new += added;
    }
    (texts, hunks)
}
