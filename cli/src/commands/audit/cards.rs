//! The page's picture of its one comparison: two bars for each measure.

use git_rework_audit::{CohortComparison, Summary};
use git_rework_core::model::words::{percent, points};

use super::gaps::{NamedGap, SideLeads, judged_gaps};
use super::lists::Lists;
use crate::render::{Style, Text};

pub(super) struct GapCard {
    pub title: String,
    pub meters: [Meter; 2],
    pub verdict: String,
}

pub(super) struct Meter {
    pub name: Text,
    pub rate: Text,
    /// In percent of the longest bar of all cards.
    pub length: u8,
    /// The class that gives it its colour.
    pub colour: &'static str,
}

impl GapCard {
    /// Several comparisons are left to the tables.
    pub fn all_of(summary: &Summary, lists: &Lists<'_>) -> Vec<Self> {
        let [comparison] = &summary.comparisons[..] else {
            return Vec::new();
        };
        let gaps = judged_gaps(comparison);
        let rates = gaps.iter().flat_map(|it| [it.gap.rate, it.gap.other_rate]);
        let longest = rates.flatten().fold(f64::EPSILON, f64::max);
        gaps.iter()
            .map(|gap| Self::of(gap, longest, comparison, lists))
            .collect()
    }

    fn of(
        named: &NamedGap<'_>,
        longest: f64,
        comparison: &CohortComparison,
        lists: &Lists<'_>,
    ) -> Self {
        let gap = named.gap;
        let names = [&comparison.cohort, &comparison.against];
        let rates = [gap.rate, gap.other_rate].map(Option::unwrap_or_default);
        let leads = SideLeads::both(named, comparison, lists);
        let [low, high] = [gap.low, gap.high].map(points);
        Self {
            title: format!("For like work: {}", named.name),
            meters: [0, 1].map(|side| Meter {
                name: Style::Foreign.of(names[side]),
                rate: leads[side].affected.on(percent(rates[side])),
                length: (rates[side] / longest * 100.0) as u8,
                colour: ["agent", "unmarked"][side],
            }),
            verdict: format!(
                "Verdict: {}. The 95% interval of the gap is {low} to {high} points.",
                gap.verdict
            ),
        }
    }
}
