//! What a cohort's four measures say when they are read together.

use std::fmt;

use serde::Serialize;

use super::measures::Measures;

/// A measure is high at this many times that of the other changes.
const HIGH: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MeasurePattern {
    AllHigh,
    CaughtBeforeReview,
    EscapesReview,
}

impl fmt::Display for MeasurePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AllHigh => {
                "all four measures are high, which is the worst sign. Start with this work"
            }
            Self::CaughtBeforeReview => {
                "much is rewritten in a normal number of rounds, so authors catch bad drafts \
                 themselves"
            }
            Self::EscapesReview => {
                "little is rewritten but many defects reopen, so look at tests and acceptance \
                 criteria"
            }
        })
    }
}

/// The four rates. One that is thin says nothing, and is `None`.
#[derive(Clone, Copy)]
struct Rates {
    rewriting: Option<f64>,
    rounds: Option<f64>,
    reverts: Option<f64>,
    reopens: Option<f64>,
}

impl Rates {
    fn of(
        Measures {
            rewriting,
            reverts,
            rounds,
            reopens,
            ..
        }: &Measures,
    ) -> Self {
        Self {
            rewriting: rewriting.share.filter(|_| !rewriting.thin),
            rounds: rounds
                .as_ref()
                .filter(|it| !it.thin)
                .and_then(|it| it.per_change),
            reverts: reverts.counts.share.filter(|_| !reverts.thin),
            reopens: reopens
                .as_ref()
                .filter(|it| !it.thin)
                .and_then(|it| it.share),
        }
    }
}

impl MeasurePattern {
    /// No figure is high by itself, so a cohort is read against all other changes.
    pub(super) fn of(own: &Measures, others: &Measures) -> Option<Self> {
        Self::of_rates(Rates::of(own), Rates::of(others))
    }

    fn of_rates(own: Rates, others: Rates) -> Option<Self> {
        let much_rewriting = is_high(own.rewriting, others.rewriting)?;
        let many_rounds = is_high(own.rounds, others.rounds);
        let many_reverts = is_high(own.reverts, others.reverts) == Some(true);
        let many_reopens = is_high(own.reopens, others.reopens) == Some(true);
        if much_rewriting && many_rounds == Some(true) && many_reverts && many_reopens {
            Some(Self::AllHigh)
        } else if own.rewriting <= others.rewriting && many_reopens {
            Some(Self::EscapesReview)
        } else if much_rewriting && many_rounds == Some(false) {
            Some(Self::CaughtBeforeReview)
        } else {
            None
        }
    }
}

fn is_high(own: Option<f64>, others: Option<f64>) -> Option<bool> {
    let (own, others) = own.zip(others)?;
    Some(own > 0.0 && own >= HIGH * others)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rates(figures: [f64; 4]) -> Rates {
        let [rewriting, rounds, reverts, reopens] = figures.map(Some);
        Rates {
            rewriting,
            rounds,
            reverts,
            reopens,
        }
    }

    fn read(own: Rates) -> Option<MeasurePattern> {
        MeasurePattern::of_rates(own, rates([0.1, 1.0, 0.02, 0.1]))
    }

    #[test]
    fn the_measures_are_read_together_and_against_the_rest() {
        let worst = rates([0.3, 2.0, 0.1, 0.3]);
        assert_eq!(read(worst), Some(MeasurePattern::AllHigh));
        assert_eq!(
            read(rates([0.3, 1.1, 0.0, 0.1])),
            Some(MeasurePattern::CaughtBeforeReview)
        );
        assert_eq!(
            read(rates([0.05, 1.0, 0.0, 0.4])),
            Some(MeasurePattern::EscapesReview)
        );
        assert_eq!(read(rates([0.11, 1.0, 0.02, 0.1])), None);
        assert_eq!(
            read(Rates {
                rounds: None,
                ..worst
            }),
            None
        );
    }
}
