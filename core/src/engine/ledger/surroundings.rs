//! Whose lines each commit found in and around its hunks.

use std::ops::Range;

use super::state::{LineId, State, UNOWNED};
use crate::engine::changes::{Change, Content, FileChange};
use crate::model::Hunk;

/// How many lines are noted on each side of a hunk that removes nothing.
const REACH: u32 = 12;

/// The old lines at all hunks of one change, in the order of [`spots`].
#[derive(Default)]
pub struct Surroundings(Box<[LineId]>);

/// The old lines at one hunk. [`UNOWNED`] stands for a blank line or one older than the lookback.
pub struct Place<'a> {
    pub file: &'a FileChange,
    pub hunk: &'a Hunk,
    /// One for each line that the hunk removes, in order.
    pub removed: &'a [LineId],
    /// The lines on each side, nearest first, if the hunk only adds.
    pub above: &'a [LineId],
    pub below: &'a [LineId],
}

/// A hunk, with the numbers of the old lines beside it that are noted.
struct Spot<'a> {
    file: &'a FileChange,
    hunk: &'a Hunk,
    above: Range<u32>,
    below: Range<u32>,
}

impl Surroundings {
    pub(super) fn of(change: &Change, before: &State<'_>) -> Self {
        let mut ids = Vec::new();
        for file in &change.files {
            let lines = before.old_lines(file);
            for spot in spots(file) {
                let removed = file.removed_in(spot.hunk).iter().map(|gone| gone.line);
                for line in removed.chain(spot.above.rev()).chain(spot.below) {
                    ids.push(lines.get(line as usize).copied().unwrap_or(UNOWNED));
                }
            }
        }
        Self(ids.into())
    }

    /// `change` is the one that these were noted for.
    pub fn places<'a>(&'a self, change: &'a Change) -> impl Iterator<Item = Place<'a>> {
        let mut rest = &self.0[..];
        change.files.iter().flat_map(spots).map_while(move |spot| {
            Some(Place {
                file: spot.file,
                hunk: spot.hunk,
                removed: rest.split_off(..spot.file.removed_in(spot.hunk).len())?,
                above: rest.split_off(..spot.above.len())?,
                below: rest.split_off(..spot.below.len())?,
            })
        })
    }
}

/// Each hunk that writes or removes counted lines, if the file was there before.
fn spots(file: &FileChange) -> impl Iterator<Item = Spot<'_>> {
    let old = file
        .old
        .as_ref()
        .filter(|old| old.content == Content::Counted);
    file.hunks.iter().filter_map(move |hunk| {
        let only_adds = file.removed_in(hunk).is_empty();
        if only_adds && file.written_in(hunk).is_empty() {
            return None;
        }
        let reach = if only_adds { REACH } else { 0 };
        Some(Spot {
            file,
            hunk,
            above: hunk.old.start.saturating_sub(reach)..hunk.old.start,
            below: hunk.old.end..old?.lines.min(hunk.old.end + reach),
        })
    })
}
