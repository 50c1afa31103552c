//! Matches blocks that a change removed with blocks that it added.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::file::Line;

/// A moved block has more letters and digits than this.
const WITHIN_FILE: u32 = 20;
const ACROSS_FILES: u32 = 40;
/// Of a line that was added many times, this many free copies are tried as the place of a block.
const TRIES: usize = 32;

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
        for seed in seeds {
            if self.removed.is_free(seed)
                && let Some(places) = copies.get_mut(&self.removed.lines[seed].hash)
                && let Some(block) = self.heaviest_block(seed, places)
                && block.weight > threshold
            {
                for (from, to) in block.from.zip(block.to..) {
                    self.removed.partner[from] = Some(to as u32);
                    self.added.partner[to] = Some(from as u32);
                }
            }
        }
    }

    /// By hash, the free lines among `to` that equal one of `seeds`.
    ///
    /// Each list is in reverse, so that copies which have been taken fall off its end.
    fn copies_of(&self, seeds: &[usize], to: Range<usize>) -> FxHashMap<u64, Vec<usize>> {
        let mut copies: FxHashMap<u64, Vec<usize>> = seeds
            .iter()
            .map(|&index| (self.removed.lines[index].hash, Vec::new()))
            .collect();
        for index in to.rev().filter(|&index| self.added.is_free(index)) {
            if let Some(places) = copies.get_mut(&self.added.lines[index].hash) {
                places.push(index);
            }
        }
        copies
    }

    /// Tries the first few `places` of a seed's copies, and drops those that are taken.
    fn heaviest_block(&self, seed: usize, places: &mut Vec<usize>) -> Option<Block> {
        let mut tried = Vec::new();
        while tried.len() < TRIES
            && let Some(place) = places.pop()
        {
            if self.added.is_free(place) {
                tried.push(place);
            }
        }
        tried.reverse();
        places.extend(&tried);
        tried
            .into_iter()
            .map(|place| self.block_around(seed, place))
            .max_by_key(|block| block.weight)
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
            .map(|line| line.weight);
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
