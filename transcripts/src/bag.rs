//! Lines without their order.

use rustc_hash::FxHashMap;

use crate::hashing::LineHash;

/// How many copies there are of each line.
#[derive(Clone, Default)]
pub(crate) struct LineBag(FxHashMap<LineHash, u32>);

impl LineBag {
    /// Removes one copy, and says whether there was one.
    pub fn take(&mut self, line: LineHash) -> bool {
        let copies = self.0.get_mut(&line).filter(|copies| **copies > 0);
        copies.map(|copies| *copies -= 1).is_some()
    }

    pub fn copies(&self, line: LineHash) -> usize {
        self.0.get(&line).map_or(0, |&copies| copies as usize)
    }

    /// How many of `lines` it has a copy for.
    pub fn shared_with(&self, lines: &[LineHash]) -> usize {
        let present = lines.iter().filter(|line| self.0.contains_key(line));
        let wanted: Self = present.copied().collect();
        let shared = wanted
            .0
            .iter()
            .map(|(line, copies)| copies.min(&self.0[line]));
        shared.map(|&copies| copies as usize).sum()
    }
}

impl Extend<LineHash> for LineBag {
    fn extend<I: IntoIterator<Item = LineHash>>(&mut self, lines: I) {
        for line in lines {
            *self.0.entry(line).or_default() += 1;
        }
    }
}

impl FromIterator<LineHash> for LineBag {
    fn from_iter<I: IntoIterator<Item = LineHash>>(lines: I) -> Self {
        let mut bag = Self::default();
        bag.extend(lines);
        bag
    }
}
