//! Lines that were wrapped into one.
//!
//! A line of a file holds one number. When several are joined, the first is their *host*, and the
//! others share its fate from then on.

use rustc_hash::FxHashMap;

use super::state::{LineId, State, UNOWNED};
use crate::engine::changes::Change;

/// By host, the lines that were joined to it.
#[derive(Default)]
pub(super) struct Joins(FxHashMap<LineId, Vec<LineId>>);

impl Joins {
    /// Takes in the joins that `change` makes to the state `before` it.
    pub fn note(&mut self, change: &Change, before: &State<'_>) {
        for file in &change.files {
            let old = before.old_lines(file);
            for group in file.rewrapped.chunk_by(|a, b| a.to == b.to) {
                let numbers = group
                    .iter()
                    .filter_map(|rewrap| old.get(rewrap.from as usize));
                let mut owned = numbers.copied().filter(|&line| line != UNOWNED);
                let Some(host) = owned.next() else { continue };
                for line in owned.filter(|&line| line != host) {
                    self.0.entry(host).or_default().push(line);
                }
            }
        }
    }

    /// Calls `change` for `line`, and wherever it returns true, for the lines joined to that one.
    pub fn spread(&self, line: LineId, mut change: impl FnMut(LineId) -> bool) -> bool {
        if !change(line) {
            return false;
        }
        let mut waiting = self.guests(line).to_vec();
        while let Some(guest) = waiting.pop() {
            if change(guest) {
                waiting.extend(self.guests(guest));
            }
        }
        true
    }

    fn guests(&self, host: LineId) -> &[LineId] {
        self.0.get(&host).map_or(&[], Vec::as_slice)
    }
}
