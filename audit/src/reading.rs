//! What a cohort's four measures say when they are read together.

use std::fmt;

use serde::Serialize;

use super::measures::Measures;

/// A measure is high at this many times that of the other changes.
const HIGH: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    AllHigh,
    CaughtBeforeReview,
    EscapesReview,
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AllHigh => "all four measures are high, which is the worst sign. Start with this work",
            Self::CaughtBeforeReview => {
                "much is rewritten in a normal number of rounds, so authors catch bad drafts themselves"
            }
            Self::EscapesReview => {
                "little is rewritten but many defects reopen, so look at tests and acceptance criteria"
            }
        })
    }
}

impl Reading {
    /// No figure is high by itself, so a cohort is read against all other changes. A thin cell says nothing.
    pub(super) fn of(own: &Measures, others: &Measures) -> Option<Self> {
        let cells = |measures: &Measures| {
            let Measures {
                rewriting,
                reverts,
                rounds,
                reopens,
                ..
            } = measures;
            [
                rewriting.share.filter(|_| !rewriting.thin),
                rounds.per_change.filter(|_| !rounds.thin),
                reverts.share.filter(|_| !reverts.thin),
                reopens.share.filter(|_| !reopens.thin),
            ]
        };
        let (own, others) = (cells(own), cells(others));
        let is_high = |cell: usize| {
            own[cell]
                .zip(others[cell])
                .map(|(own, others)| own > 0.0 && own >= HIGH * others)
        };
        match [0, 1, 2, 3].map(is_high) {
            [Some(true), Some(true), Some(true), Some(true)] => Some(Self::AllHigh),
            [Some(false), _, _, Some(true)] if own[0] <= others[0] => Some(Self::EscapesReview),
            [Some(true), Some(false), ..] => Some(Self::CaughtBeforeReview),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measures::{Reopens, Reverts, Rewriting, Rounds};

    fn measures([rewritten, rounds, reverted, reopened]: [f64; 4], thin: bool) -> Measures {
        Measures {
            merged_changes: 9,
            rewriting: Rewriting {
                share: Some(rewritten),
                thin,
                ..Rewriting::default()
            },
            rounds: Rounds {
                per_change: Some(rounds),
                thin,
                ..Rounds::default()
            },
            reverts: Reverts {
                share: Some(reverted),
                thin,
                ..Reverts::default()
            },
            reopens: Reopens {
                share: Some(reopened),
                thin,
                ..Reopens::default()
            },
        }
    }

    #[test]
    fn the_measures_are_read_together_and_against_the_rest() {
        let read = |own, thin| {
            Reading::of(
                &measures(own, thin),
                &measures([0.1, 1.0, 0.02, 0.1], false),
            )
        };
        assert_eq!(read([0.3, 2.0, 0.1, 0.3], false), Some(Reading::AllHigh));
        assert_eq!(
            read([0.3, 1.1, 0.0, 0.1], false),
            Some(Reading::CaughtBeforeReview)
        );
        assert_eq!(
            read([0.05, 1.0, 0.0, 0.4], false),
            Some(Reading::EscapesReview)
        );
        assert_eq!(
            (
                read([0.11, 1.0, 0.02, 0.1], false),
                read([0.3, 2.0, 0.1, 0.3], true)
            ),
            (None, None)
        );
    }
}
