//! The earlier studies' tables: shares of reworked commits, with their own samples and intervals.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use strum::VariantArray;

use crate::figures::stats::median;
use crate::figures::stats::proportions::{self, Fraction};
use crate::model::time::{DAY, month_name};
use crate::model::{Name, PathClass, Row, Rule};
use crate::pipeline::Sample;

const NEWEST: usize = 400;
const PER_CLASS: usize = 100;
const LEAST_IN_MONTH: u64 = 10;
const LEAST_IN_CLASS: u64 = 5;
/// Gaps up to this size were reported as neither positive nor negative.
const NEAR_ZERO: f64 = 0.05;

/// The share of each class's commits that meet a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    pub name: String,
    pub agent: Fraction,
    pub human: Fraction,
    pub gap: Option<f64>,
    pub two_proportion: Option<[f64; 2]>,
    pub bootstrap: Option<[f64; 2]>,
}

/// Cells that have both classes, and their mean gap weighted by size.
#[derive(Clone, Debug, Serialize)]
pub struct Cells {
    pub gap: Option<f64>,
    pub cells: usize,
    pub agent_higher: usize,
    pub agent_lower: usize,
    pub agent_commits: u64,
    pub human_commits: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct RepositoryStudy {
    pub repository: Name,
    /// `r1` over every commit, the two samples, and every commit but the bots'.
    pub samples: Vec<Contrast>,
    /// How much later the per-class sample's median agent commit is than its median other commit.
    pub calendar_offset_days: Option<f64>,
    pub month_matched: Cells,
    pub months: Vec<Contrast>,
    pub within_author: Cells,
    /// The two classes, of those with five agent commits or more, where agents' `r1` is highest.
    pub top_classes: Vec<Contrast>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Signs {
    pub rule: Rule,
    pub positive: usize,
    pub negative: usize,
    pub within_5_points: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Studies {
    /// Measured commits, of those sampled: agents', then others'.
    pub measured_of_sampled: [Fraction; 2],
    pub median_hours_to_rework: [Option<f64>; 2],
    pub rules: Vec<Contrast>,
    pub path_classes: Vec<Contrast>,
    pub signs: Vec<Signs>,
    pub repositories: Vec<RepositoryStudy>,
}

impl Studies {
    pub(super) fn of(rows: &[Row]) -> Self {
        let rows: Vec<_> = rows.iter().filter(|row| row.is_window_over()).collect();
        let class = |is_agent: bool| {
            rows.iter()
                .filter(move |row| row.role.is_agent() == is_agent)
        };
        let by_repository = grouped(&rows, |row| Some(row.repository.clone()));
        let r3_part = |name: &str, wanted: (bool, bool)| {
            Contrast::of(name, &rows, |row| {
                let losses = || row.losses_in_window();
                Some(
                    (
                        losses().any(|loss| loss.touches_tests),
                        losses().any(|loss| loss.fix_word),
                    ) == wanted,
                )
            })
        };
        let mut rules: Vec<_> = Rule::VARIANTS
            .iter()
            .map(|&rule| Contrast::of(rule, &rows, |row| row.meets(rule)))
            .collect();
        let parts = [
            r3_part("r3, test path only", (true, false)),
            r3_part("r3, fix word only", (false, true)),
            r3_part("r3, both", (true, true)),
        ];
        rules.splice(Rule::R4 as usize..Rule::R4 as usize, parts);
        let signs = |&rule: &Rule| {
            let gaps: Vec<_> = by_repository
                .values()
                .filter_map(|rows| Contrast::of("", rows, |row| row.meets(rule)).gap)
                .collect();
            let count = |holds: fn(f64) -> bool| gaps.iter().filter(|&&gap| holds(gap)).count();
            let (positive, negative) =
                (count(|gap| gap > NEAR_ZERO), count(|gap| gap < -NEAR_ZERO));
            Signs {
                rule,
                positive,
                negative,
                within_5_points: gaps.len() - positive - negative,
            }
        };
        Self {
            measured_of_sampled: [true, false]
                .map(|is_agent| Fraction::of(class(is_agent).map(|row| row.is_measured()))),
            median_hours_to_rework: [true, false].map(|is_agent| {
                median(
                    class(is_agent)
                        .filter_map(|row| row.hours_to_first_rework())
                        .collect(),
                )
            }),
            rules: rules.into_par_iter().map(Contrast::bootstrapped).collect(),
            path_classes: by_class(&rows),
            signs: Rule::VARIANTS.iter().map(signs).collect(),
            repositories: by_repository
                .par_iter()
                .map(|(name, rows)| RepositoryStudy::of(name, rows))
                .collect(),
        }
    }
}

impl RepositoryStudy {
    fn of(repository: &Name, rows: &[&Row]) -> Self {
        let sample = |sample: Sample| sample.of(rows.to_vec(), |row| row.role.is_agent());
        let per_class = sample(Sample::PerClass(PER_CLASS));
        let middle = |is_agent: bool| {
            median(
                per_class
                    .iter()
                    .filter(|row| row.role.is_agent() == is_agent)
                    .map(|row| row.landed_at.seconds() as f64)
                    .collect(),
            )
        };
        let without_bots: Vec<_> = rows
            .iter()
            .copied()
            .filter(|row| row.role.is_agent() || !row.automated)
            .collect();
        // The studies' samples cannot be drawn from rows that are a sample already.
        let mut samples = match rows.first().and_then(|row| row.run.sample.as_ref()) {
            Some(taken) => vec![Contrast::r1(taken, rows)],
            None => vec![
                Contrast::r1("every commit", rows),
                Contrast::r1(format!("newest {NEWEST}"), &sample(Sample::Newest(NEWEST))),
                Contrast::r1(format!("newest {PER_CLASS} per class"), &per_class),
            ],
        };
        samples.push(Contrast::r1("bots excluded", &without_bots));
        let by_month = grouped(rows, |row| Some(row.landed_at.month()));
        let months: Vec<_> = by_month
            .iter()
            .map(|(&month, rows)| Contrast::r1(month_name(month), rows))
            .collect();
        let authors: Vec<_> = grouped(rows, |row| Some(row.author_key))
            .values()
            .map(|rows| Contrast::r1("", rows))
            .collect();
        let mut top_classes = by_class(rows);
        top_classes.retain(|class| class.agent.of >= LEAST_IN_CLASS);
        top_classes.sort_by(|a, b| {
            b.agent
                .share
                .unwrap_or(0.0)
                .total_cmp(&a.agent.share.unwrap_or(0.0))
        });
        top_classes.truncate(2);
        Self {
            repository: repository.clone(),
            samples: samples.into_iter().map(Contrast::bootstrapped).collect(),
            calendar_offset_days: middle(true)
                .zip(middle(false))
                .map(|(agent, human)| (agent - human) / DAY as f64),
            month_matched: Cells::of(&months, LEAST_IN_MONTH),
            within_author: Cells::of(&authors, 1),
            months,
            top_classes,
        }
    }
}

impl Contrast {
    fn of(name: impl ToString, rows: &[&Row], meets: impl Fn(&Row) -> Option<bool>) -> Self {
        let [agent, human] = [true, false].map(|is_agent| {
            Fraction::of(
                rows.iter()
                    .filter(|row| row.is_measured() && row.role.is_agent() == is_agent)
                    .filter_map(|row| meets(row)),
            )
        });
        let gap = agent
            .share
            .zip(human.share)
            .map(|(agent, human)| agent - human);
        Self {
            name: name.to_string(),
            agent,
            human,
            gap,
            two_proportion: proportions::two_proportion(agent, human),
            bootstrap: None,
        }
    }

    fn r1(name: impl ToString, rows: &[&Row]) -> Self {
        Self::of(name, rows, |row| row.meets(Rule::R1))
    }

    fn bootstrapped(self) -> Self {
        Self {
            bootstrap: proportions::bootstrap(self.agent, self.human),
            ..self
        }
    }
}

impl Cells {
    fn of(contrasts: &[Contrast], least: u64) -> Self {
        let cells = || {
            contrasts
                .iter()
                .filter(|cell| cell.agent.of.min(cell.human.of) >= least)
        };
        let (agent_commits, human_commits): (u64, u64) = (
            cells().map(|cell| cell.agent.of).sum(),
            cells().map(|cell| cell.human.of).sum(),
        );
        let weighted: f64 = cells()
            .filter_map(|cell| Some(cell.gap? * (cell.agent.of + cell.human.of) as f64))
            .sum();
        Self {
            gap: (agent_commits > 0).then(|| weighted / (agent_commits + human_commits) as f64),
            cells: cells().count(),
            agent_higher: cells().filter(|cell| cell.gap > Some(0.0)).count(),
            agent_lower: cells().filter(|cell| cell.gap < Some(0.0)).count(),
            agent_commits,
            human_commits,
        }
    }
}

fn by_class(rows: &[&Row]) -> Vec<Contrast> {
    grouped::<PathClass>(rows, |row| row.path_class)
        .iter()
        .map(|(class, rows)| Contrast::r1(class, rows))
        .collect()
}

fn grouped<'a, K: Ord>(
    rows: &[&'a Row],
    key: impl Fn(&Row) -> Option<K>,
) -> BTreeMap<K, Vec<&'a Row>> {
    let mut groups: BTreeMap<K, Vec<&Row>> = BTreeMap::new();
    rows.iter()
        .filter_map(|&row| Some((key(row)?, row)))
        .for_each(|(key, row)| groups.entry(key).or_default().push(row));
    groups
}
