//! Which new line took an old one's place.

use std::cmp::Reverse;

use super::bag::Bag;

/// A line that shares this much of another's tokens is a light edit of it.
pub const LIGHT_EDIT: f32 = 0.6;
/// In a long hunk, a line's successor is sought this many lines to either side of its own place.
const REACH: usize = 48;
/// Past this many lines, a hunk's reach shrinks.
const FULL_REACH_LINES: usize = 2_000;
/// In a table, every line is like every other. Each keeps only its best few.
const CANDIDATES: usize = 8;

/// An old and a new line that are alike. The best sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    differs_in_shape: bool,
    /// The bits of a positive float sort as the float does.
    share_bits: Reverse<u32>,
    distance: u8,
    from: u32,
    to: u32,
}

/// For each old line, the new line that took its place. Each new line takes at most one place.
///
/// Lines of one shape and lines that share at least `least` are paired first, best first. The rest
/// pair up in order.
pub(crate) fn successors(old: &[Bag], new: &[Bag], least: f32) -> Vec<Option<usize>> {
    if let ([_], [_]) = (old, new) {
        return vec![Some(0)];
    }
    let mut successors = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    for Candidate { from, to, .. } in candidates(old, new, least) {
        let successor = &mut successors[from as usize];
        if successor.is_none() && !is_taken[to as usize] {
            *successor = Some(to as usize);
            is_taken[to as usize] = true;
        }
    }
    let mut free = (0..new.len()).filter(|&to| !is_taken[to]);
    for successor in successors.iter_mut().filter(|to| to.is_none()) {
        *successor = free.next();
    }
    successors
}

fn candidates(old: &[Bag], new: &[Bag], least: f32) -> Vec<Candidate> {
    let reach = (REACH * FULL_REACH_LINES).div_ceil(old.len().max(FULL_REACH_LINES));
    let mut candidates = Vec::new();
    for (from, line) in old.iter().enumerate() {
        let place = from * new.len() / old.len();
        let first = candidates.len();
        let up_to_reach = new.iter().enumerate().take(place + reach + 1);
        for (to, other) in up_to_reach.skip(place.saturating_sub(reach)) {
            let differs_in_shape = !line.has_shape_of(other);
            if differs_in_shape && !line.may_share(other, least) {
                continue;
            }
            let share = line.share_in(other);
            if !differs_in_shape || share >= least {
                candidates.push(Candidate {
                    differs_in_shape,
                    share_bits: Reverse(share.to_bits()),
                    distance: place.abs_diff(to) as u8,
                    from: from as u32,
                    to: to as u32,
                });
            }
        }
        if candidates.len() > first + CANDIDATES {
            candidates[first..].select_nth_unstable(CANDIDATES);
            candidates.truncate(first + CANDIDATES);
        }
    }
    candidates.sort_unstable();
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bags(lines: &[&str]) -> Vec<Bag> {
        lines.iter().map(|line| Bag::of(line.as_bytes())).collect()
    }

    #[test]
    fn the_most_alike_lines_pair_first() {
        let old = bags(&["let a = one(x)", "let b = two(y)", "gone"]);
        let new = bags(&["let b = two(y, z)", "other"]);
        assert_eq!(successors(&old, &new, LIGHT_EDIT), [Some(1), Some(0), None]);
    }

    #[test]
    fn new_quotes_are_no_bump_of_a_neighbour() {
        let old = bags(&["a1 = 'x'", "a2 = 'x'"]);
        let new = bags(&["a1 = \"x\"", "a2 = \"x\""]);
        assert_eq!(successors(&old, &new, LIGHT_EDIT), [Some(0), Some(1)]);
    }
}
