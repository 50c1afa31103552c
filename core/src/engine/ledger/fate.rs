//! What the ledger keeps of each written line.

/// The first thing that happened to a written line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Still on its branch, or the twin of a line that the mainline already had.
    NotLanded,
    LostBeforeLanding,
    Untouched,
    /// First moved, re-indented or removed at this landing.
    Touched {
        landing: u32,
        was_moved: bool,
    },
}

impl Fate {
    /// Whether the line reached the mainline.
    pub fn has_landed(self) -> bool {
        !matches!(self, Self::NotLanded | Self::LostBeforeLanding)
    }
}

/// A line's [`Fate`] and two flags. A run may write tens of millions of lines, so they share a word.
#[derive(Clone, Copy)]
pub(super) struct LineRecord(u32);

impl LineRecord {
    const IS_GONE: u32 = 1;
    const OPENS_FILE: u32 = 2;
    const FLAG_BITS: u32 = 2;

    /// A line that has not landed. It `opens_file` if it is its commit's first in its file.
    pub fn new(opens_file: bool) -> Self {
        Self(if opens_file { Self::OPENS_FILE } else { 0 })
    }

    pub fn opens_file(self) -> bool {
        self.0 & Self::OPENS_FILE != 0
    }

    /// Notes that it left the mainline. False if it had: a wrapped line has several pieces that can.
    pub fn leave(&mut self) -> bool {
        let was_there = self.0 & Self::IS_GONE == 0;
        self.0 |= Self::IS_GONE;
        was_there
    }

    pub fn fate(self) -> Fate {
        match self.0 >> Self::FLAG_BITS {
            0 => Fate::NotLanded,
            1 => Fate::LostBeforeLanding,
            2 => Fate::Untouched,
            code => Fate::Touched {
                landing: (code - 3) / 2,
                was_moved: (code - 3) % 2 == 1,
            },
        }
    }

    pub fn set_fate(&mut self, fate: Fate) {
        let code = match fate {
            Fate::NotLanded => 0,
            Fate::LostBeforeLanding => 1,
            Fate::Untouched => 2,
            Fate::Touched { landing, was_moved } => 3 + 2 * landing + u32::from(was_moved),
        };
        self.0 = code << Self::FLAG_BITS | self.0 & (Self::IS_GONE | Self::OPENS_FILE);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn a_record_keeps_its_parts_apart(landing in 0..1u32 << 28, was_moved: bool, opens: bool) {
            let mut record = LineRecord::new(opens);
            prop_assert_eq!(record.fate(), Fate::NotLanded);
            prop_assert!(record.leave());
            let touched = Fate::Touched { landing, was_moved };
            for fate in [touched, Fate::LostBeforeLanding, Fate::Untouched] {
                record.set_fate(fate);
                prop_assert_eq!((record.fate(), record.opens_file()), (fate, opens));
                prop_assert!(!record.leave());
            }
        }
    }
}
