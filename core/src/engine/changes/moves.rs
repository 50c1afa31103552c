//! Matches blocks that a change removed with blocks that it added.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::file::Line;

/// A moved block has more letters and digits than this.
const WITHIN_FILE: u32 = 20;
const ACROSS_FILES: u32 = 40;
/// Of a line that was added many times, this many free copies are tried as the place of a block.
const TRIES: usize = 32;
const NO_COPY: u32 = u32::MAX;

/// One side's changed lines, from all files in order.
pub(super) struct Lines<'a> {
    pub lines: Vec<&'a Line>,
    /// Where each file's lines are.
    pub files: Vec<Range<usize>>,
    /// For each line, the line of the other side that it moved to or from.
    pub partner: Vec<Option<u32>>,
}

impl<'a> Lines<'a> {
    pub fn of(changed_by_file: impl Iterator<Item = &'a [Line]>) -> Self {
        let mut lines = Vec::new();
        let mut files = Vec::new();
        for changed in changed_by_file {
            files.push(lines.len()..lines.len() + changed.len());
            lines.extend(changed);
        }
        Self {
            partner: vec![None; lines.len()],
            lines,
            files,
        }
    }

    /// How many of a file's lines did not move.
    pub fn count_free(&self, file: usize) -> usize {
        self.files[file]
            .clone()
            .filter(|&index| self.is_free(index))
            .count()
    }

    pub fn file_of(&self, index: usize) -> usize {
        self.files.partition_point(|file| file.end <= index)
    }

    fn is_free(&self, index: usize) -> bool {
        self.partner[index].is_none()
    }

    /// A file's first line never continues, so no block crosses files or leaves the list.
    fn continues(&self, index: usize) -> bool {
        self.lines.get(index).is_some_and(|line| line.continues)
    }
}

/// Gives the lines that moved their partners: first within each file, then across files.
pub(super) fn find<'a>(removed: &mut Lines<'a>, added: &mut Lines<'a>) {
    let mut matcher = Matcher { removed, added };
    let file_count = matcher.removed.files.len();
    for file in 0..file_count {
        let from = matcher.removed.files[file].clone();
        let to = matcher.added.files[file].clone();
        matcher.match_blocks(from, to, WITHIN_FILE);
    }
    if file_count > 1 {
        let from = 0..matcher.removed.lines.len();
        let to = 0..matcher.added.lines.len();
        matcher.match_blocks(from, to, ACROSS_FILES);
    }
}

struct Matcher<'m, 'a> {
    removed: &'m mut Lines<'a>,
    added: &'m mut Lines<'a>,
}

/// Removed lines that equal as many added ones.
struct Block {
    from: Range<usize>,
    to: usize,
    weight: u32,
}

/// For each hash, a linked list of the added lines that have it, in order.
struct Copies {
    first: FxHashMap<u64, u32>,
    /// By line. Lines count from `start`.
    next: Vec<u32>,
    start: usize,
}

impl Copies {
    /// Replaces `places` with the first few free copies, and unlinks those that were taken.
    fn first_free(&mut self, hash: u64, added: &Lines<'_>, places: &mut Vec<usize>) {
        places.clear();
        let Some(first) = self.first.get_mut(&hash) else {
            return;
        };
        let mut copy = *first;
        while copy != NO_COPY && places.len() < TRIES {
            let place = self.start + copy as usize;
            copy = self.next[copy as usize];
            match places.last() {
                _ if added.is_free(place) => places.push(place),
                Some(previous) => self.next[previous - self.start] = copy,
                None => *first = copy,
            }
        }
    }
}

impl Matcher<'_, '_> {
    /// Matches the blocks that weigh more than `threshold`.
    fn match_blocks(&mut self, from: Range<usize>, to: Range<usize>, threshold: u32) {
        let seeds: Vec<_> = from
            .filter(|&index| self.removed.is_free(index) && self.removed.lines[index].weight > 0)
            .collect();
        if seeds.is_empty() || to.is_empty() {
            return;
        }
        let mut copies = self.copies_of(&seeds, to);
        let mut places = Vec::new();
        for seed in seeds {
            if !self.removed.is_free(seed) {
                continue;
            }
            copies.first_free(self.removed.lines[seed].hash, self.added, &mut places);
            let blocks = places
                .iter()
                .rev()
                .map(|&place| self.block_around(seed, place));
            if let Some(block) = blocks.max_by_key(|block| block.weight)
                && block.weight > threshold
            {
                for (from, to) in block.from.zip(block.to..) {
                    self.removed.partner[from] = Some(to as u32);
                    self.added.partner[to] = Some(from as u32);
                }
            }
        }
    }

    /// The free lines among `to` that equal one of `seeds`.
    fn copies_of(&self, seeds: &[usize], to: Range<usize>) -> Copies {
        let hashes = seeds.iter().map(|&index| self.removed.lines[index].hash);
        let mut copies = Copies {
            first: hashes.map(|hash| (hash, NO_COPY)).collect(),
            next: vec![NO_COPY; to.len()],
            start: to.start,
        };
        for index in to.rev().filter(|&index| self.added.is_free(index)) {
            if let Some(first) = copies.first.get_mut(&self.added.lines[index].hash) {
                let position = index - copies.start;
                copies.next[position] = std::mem::replace(first, position as u32);
            }
        }
        copies
    }

    /// The longest run of free, equal lines through one pair of equal lines.
    fn block_around(&self, from: usize, to: usize) -> Block {
        let mut before = 0;
        while self.both_continue(from - before, to - before)
            && self.fit(from - before - 1, to - before - 1)
        {
            before += 1;
        }
        let mut after = 1;
        while self.both_continue(from + after, to + after) && self.fit(from + after, to + after) {
            after += 1;
        }
        let lines = from - before..from + after;
        let weights = self.removed.lines[lines.clone()]
            .iter()
            .map(|line| u32::from(line.weight));
        Block {
            from: lines,
            to: to - before,
            weight: weights.fold(0, u32::saturating_add),
        }
    }

    fn both_continue(&self, from: usize, to: usize) -> bool {
        self.removed.continues(from) && self.added.continues(to)
    }

    fn fit(&self, from: usize, to: usize) -> bool {
        self.removed.is_free(from)
            && self.added.is_free(to)
            && self.removed.lines[from].hash == self.added.lines[to].hash
    }
}
