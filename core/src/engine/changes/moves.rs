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
    pub fn of(files: impl Iterator<Item = &'a [Line]>) -> Self {
        let mut lines = Vec::new();
        let files = files
            .map(|file| {
                lines.extend(file);
                lines.len() - file.len()..lines.len()
            })
            .collect();
        Self {
            partner: vec![None; lines.len()],
            lines,
            files,
        }
    }

    fn is_free(&self, index: usize) -> bool {
        self.partner[index].is_none()
    }
}

pub(super) fn find(removed: &mut Lines<'_>, added: &mut Lines<'_>) {
    for file in 0..removed.files.len() {
        match_blocks(
            removed,
            removed.files[file].clone(),
            added,
            added.files[file].clone(),
            WITHIN_FILE,
        );
    }
    if removed.files.len() > 1 {
        match_blocks(
            removed,
            0..removed.lines.len(),
            added,
            0..added.lines.len(),
            ACROSS_FILES,
        );
    }
}

fn match_blocks(
    removed: &mut Lines<'_>,
    from: Range<usize>,
    added: &mut Lines<'_>,
    to: Range<usize>,
    threshold: u32,
) {
    let anchors: Vec<_> = from
        .filter(|&index| removed.is_free(index) && removed.lines[index].weight > 0)
        .collect();
    if anchors.is_empty() || to.is_empty() {
        return;
    }
    // Each list is in reverse, so that copies which have been taken fall off its end.
    let mut copies: FxHashMap<u64, Vec<usize>> = anchors
        .iter()
        .map(|&index| (removed.lines[index].hash, Vec::new()))
        .collect();
    for index in to.rev().filter(|&index| added.is_free(index)) {
        if let Some(places) = copies.get_mut(&added.lines[index].hash) {
            places.push(index);
        }
    }
    for anchor in anchors {
        let Some(places) = copies
            .get_mut(&removed.lines[anchor].hash)
            .filter(|_| removed.is_free(anchor))
        else {
            continue;
        };
        let mut tried = Vec::new();
        while tried.len() < TRIES
            && let Some(place) = places.pop()
        {
            tried.extend(added.is_free(place).then_some(place));
        }
        places.extend(tried.iter().rev());
        let blocks = tried
            .iter()
            .rev()
            .map(|&place| block_around(removed, anchor, added, place));
        if let Some(block) = blocks
            .max_by_key(|block| block.weight)
            .filter(|block| block.weight > threshold)
        {
            for (from, to) in block.from.zip(block.to..) {
                (removed.partner[from], added.partner[to]) = (Some(to as u32), Some(from as u32));
            }
        }
    }
}

struct Block {
    from: Range<usize>,
    to: usize,
    weight: u32,
}

/// The longest run of free, equal lines through one pair of equal lines.
fn block_around(removed: &Lines<'_>, from: usize, added: &Lines<'_>, to: usize) -> Block {
    let fits = |from: usize, to: usize| {
        removed.is_free(from)
            && added.is_free(to)
            && removed.lines[from].hash == added.lines[to].hash
    };
    // A file's first line never continues, so no block crosses files or leaves the lists.
    let continues = |from: usize, to: usize| {
        removed.lines.get(from).is_some_and(|line| line.continues)
            && added.lines.get(to).is_some_and(|line| line.continues)
    };
    let before = (0..)
        .take_while(|step| {
            continues(from - step, to - step) && fits(from - step - 1, to - step - 1)
        })
        .count();
    let after = (1..)
        .take_while(|step| continues(from + step, to + step) && fits(from + step, to + step))
        .count();
    let lines = from - before..from + after + 1;
    let weight = removed.lines[lines.clone()]
        .iter()
        .fold(0, |sum: u32, line| sum.saturating_add(line.weight));
    Block {
        from: lines,
        to: to - before,
        weight,
    }
}
