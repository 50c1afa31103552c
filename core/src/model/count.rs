//! Plain sums of lines.

use serde::Serialize;

use super::Row;

/// Lines added and lost by some measured commits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct LineCount {
    pub commits: usize,
    pub added: u64,
    pub lost: u64,
    /// Lost of added. `None` without lines.
    pub loss: Option<f64>,
}

impl LineCount {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let mut count = Self::default();
        count.add_rows(rows);
        count
    }

    /// Adds the measured ones.
    pub fn add_rows<'a>(&mut self, rows: impl IntoIterator<Item = &'a Row>) {
        for (added, lost) in rows.into_iter().filter_map(Row::counts) {
            self.add(added, lost);
        }
    }

    /// Adds one commit.
    pub fn add(&mut self, added: u32, lost: u32) {
        self.commits += 1;
        self.added += u64::from(added);
        self.lost += u64::from(lost);
        self.loss = share(self.lost, self.added);
    }

    pub fn kept(&self) -> u64 {
        self.added.saturating_sub(self.lost)
    }

    pub fn survival(&self) -> Option<f64> {
        share(self.kept(), self.added)
    }
}

/// `part` of `whole`, unless there is no whole.
pub fn share(part: impl TryInto<u64>, whole: impl TryInto<u64>) -> Option<f64> {
    let (part, whole) = (part.try_into().ok()?, whole.try_into().ok()?);
    (whole > 0).then(|| part as f64 / whole as f64)
}
