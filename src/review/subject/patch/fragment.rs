//! What a patch shows of one file: some of its lines, with gaps between them.

use super::UNKNOWN_LINE;
use crate::change::Hunk;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Piece<'a> {
    /// This many unchanged lines that the patch does not hold.
    Gap(usize),
    Kept(&'a str),
    Removed(&'a str),
    Added(&'a str),
}

/// The net effect of two patches to one file. Nothing if the later one is not about what the earlier leaves.
pub fn compose<'a>(earlier: Vec<Piece<'a>>, later: &[Piece<'a>]) -> Option<Vec<Piece<'a>>> {
    use Piece::{Added, Gap, Kept, Removed};
    let mut net = Vec::new();
    let mut rest = earlier;
    rest.reverse();
    for &piece in later {
        let mut wanted = match piece {
            Gap(lines) => lines,
            Kept(_) | Removed(_) => 1,
            Added(_) => {
                net.push(piece);
                continue;
            }
        };
        while wanted > 0 {
            let next = rest.pop().unwrap_or(Gap(wanted));
            let taken = match next {
                Gap(lines) => {
                    if lines > wanted {
                        rest.push(Gap(lines - wanted));
                    }
                    lines.min(wanted)
                }
                Removed(_) => 0,
                Kept(_) | Added(_) => 1,
            };
            wanted -= taken;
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
pub fn unfold(pieces: &[Piece]) -> ([String; 2], Vec<Hunk>) {
    let mut texts = [String::new(), String::new()];
    let mut hunks = Vec::<Hunk>::new();
    let mut old = 0;
    let mut new = 0;
    for piece in pieces {
        let (line, removed, added) = match *piece {
            Piece::Gap(lines) => (UNKNOWN_LINE, lines, lines),
            Piece::Kept(line) => (line, 1, 1),
            Piece::Removed(line) => (line, 1, 0),
            Piece::Added(line) => (line, 0, 1),
        };
        for (text, times) in texts.iter_mut().zip([removed, added]) {
            (0..times).for_each(|_| text.extend([line, "\n"]));
        }
        if removed != added {
            let open = hunks.pop_if(|last| (last.old.end, last.new.end) == (old, new));
            let (old_start, new_start) = open.map_or((old, new), |open| (open.old.start, open.new.start));
            hunks.push(Hunk { old: old_start..old + removed, new: new_start..new + added });
        }
        (old, new) = (old + removed, new + added);
    }
    (texts, hunks)
}
