//! Lines that left the mainline. Most go in blocks, and are kept as such.

use super::site::Site;
use super::state::LineId;

/// A line that left the mainline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loss {
    pub line: LineId,
    /// The commit that really removed it, which may be on a branch.
    pub remover: u32,
    pub site: Site,
}

/// Losses to one remover whose lines follow each other, as do their sites.
#[derive(Clone, Copy, Debug)]
pub struct LossRun {
    pub first: Loss,
    pub length: u32,
}

impl LossRun {
    pub fn iter(self) -> impl Iterator<Item = Loss> {
        (0..self.length).map(move |step| self.at(step))
    }

    /// Takes in `loss`, if that is the next one.
    pub(super) fn extend(&mut self, loss: Loss) -> bool {
        let is_next = self.at(self.length) == loss;
        self.length += u32::from(is_next);
        is_next
    }

    fn at(self, step: u32) -> Loss {
        let mut loss = self.first;
        loss.line += step;
        loss.site.index += step;
        loss
    }
}
